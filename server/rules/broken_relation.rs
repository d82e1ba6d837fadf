//! The `broken-relation` rule, which finds a relation whose target is missing. A relation is a link with a meaning,
//! such as `supersedes: daily.md` in front matter, or `Supersedes ADR-7` in a decision record.

use super::prelude::*;
use crate::drift::stale_paths::ProjectCode;
use crate::note::links::is_sentence;
use crate::syntax::paths::{is_markdown, stem};
use crate::syntax::text::span_at;

pub static RULE: Rule = Rule {
    name: "broken-relation",
    severity: Severity::Error,
    applies: Applies::Notes,
    summary: "A relation or `superseded_by` whose target does not exist.",
    details: "An agent that follows it finds nothing, and a note whose successor is missing is retired with nothing in \
        its place. A target is tried from the tree's root, the note's folder, the root's parent and the project, and \
        as a wiki name. A sentence in place of a name is left alone. What a note supersedes need not exist, if git \
        shows that it was deleted or its name is in another memory folder.",
    fix: "Choice: the likely file, or remove the relation.",
    example: "
//- memory/weekly.md
---
name: weekly
description: We ship weekly
type: project
superseded_by: daily.md
---
Every Tuesday.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    let sentences = LazyCell::new(|| sentence_values(note));
    // A `Form::Value` link is a front-matter value. A value that is a sentence names no file, unless it ends in `.md`
    // or opens with a file's name.
    let is_prose = |link: &Link| {
        let Some(sentence) = span_at(&sentences, link.path.start()).filter(|_| link.form == Form::Value)
        else {
            return false;
        };
        let path = note.slice(link.path);
        !is_markdown(path) || (path.contains(' ') && sentence.end() > link.path.end())
    };
    // A `Plain` link is an ordinary one, and no relation.
    for link in note.links.iter().filter(|link| link.role != Role::Plain) {
        let target = link.target(note).text;
        // A target such as `ADR-7` also leads nowhere if two records have that number. `duplicate-adr-number` reports
        // that.
        let is_ambiguous =
            || record::number_in(&target).is_some_and(|number| !tree.lookup(Key::Number(number)).is_empty());
        let is_missing = tree.destination(note, link) == Destination::Missing;
        if !is_missing || is_prose(link) || is_ambiguous() || may_lie_elsewhere(note, link) {
            continue;
        }
        // It is fine to delete a note that was replaced, except in a decision log, which keeps its records.
        let was_deleted =
            || ProjectCode::of(tree).is_some_and(|code| code.has_deleted(&format!("{}.md", stem(&target))));
        if link.role == Role::Supersedes
            && note.card.kind != Kind::Record
            && (is_in_another_memory_folder(cx, &target) || was_deleted())
        {
            continue;
        }
        let choices = cx.choices_if_editor_asks(link.span, || {
            let mut fixes = fixes_to_likely_notes(cx, link);
            if note.front.span.covers(link.span)
                && let Some(edit) = front::remove_value(note, link.path)
            {
                fixes.push(Fix::edits("Remove the relation", [edit]));
            }
            fixes
        });
        let name = cx.quote(link.path);
        let message =
            public!("'{}' names no file, so this relation leads nowhere. Correct it or remove it.", name);
        cx.report(link.span, message).fixes(choices);
    }
}

/// Whether the target seems to name a note of another memory folder, as `auto-memory/pool` does. Such a name has no
/// `.md`, and starts with a folder that this tree does not have. `./` and `../` are ordinary paths.
fn is_in_another_memory_folder(cx: &Check, target: &str) -> bool {
    let first_folder =
        target.split_once('/').map(|(first, _)| first).filter(|folder| !folder.starts_with('.'));
    !is_markdown(target) && first_folder.is_some_and(|folder| !cx.tree.disk.exists(&cx.tree.path_of(folder)))
}

/// Whether a decision record names a document that is no record, as in `Supersedes: PRD-list.md`. A record may replace
/// a plan or a specification, and a bare file name does not say which folder that document is in.
fn may_lie_elsewhere(note: &Note, link: &Link) -> bool {
    let name = note.slice(link.path);
    // A numbered name means a record of this log. The three tests are for `0001-gone.md`, `ADR-001-gone.md` and `ADR
    // 1`.
    let is_numbered = name.starts_with(|c: char| c.is_ascii_digit())
        || record::digits_of(name).is_some()
        || record::number_in(name).is_some();
    note.card.kind == Kind::Record && link.form == Form::Value && !name.contains('/') && !is_numbered
}

/// Returns a fix for each note that the link may have meant.
pub(super) fn fixes_to_likely_notes(cx: &Check, link: &Link) -> Vec<Fix> {
    cx.likely_notes(&link.target(cx.note).text).into_iter().map(|id| point_at(cx, link, id)).collect()
}

/// Returns the fix that makes the link lead to the note `id`.
pub(super) fn point_at(cx: &Check, link: &Link, id: NoteId) -> Fix {
    Fix::edits(public!("Point at {}", cx.tree.card(id)), [link_edits::retarget(cx.tree, cx.note, link, id)])
}

/// Returns the front-matter values that are prose and no name, as in `supersedes: the plan we made`, in order. In a
/// bracketed list, only a quoted item counts as prose.
fn sentence_values(note: &Note) -> Vec<Span> {
    let written = note.front.fields.iter().enumerate().filter(|(_, field)| !field.raw.is_empty());
    let values = written.flat_map(|(index, field)| {
        let is_list = note.slice(field.raw).starts_with('[');
        note.front.values(&note.text, index).into_iter().filter(move |value| {
            // `outer` includes the quotes, and `span` does not.
            let is_quoted = value.outer != value.span;
            !is_list || is_quoted
        })
    });
    values.filter(|value| is_sentence(&value.text)).map(|value| value.span).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_likely_file_is_offered() {
        let files = "//- memory/a.md\n---\nrelations:\n  - type: supports\n    target: pool.md\n\
            //          ^^^^^^^ error: 'pool.md' names no file, so this relation leads nowhere. Correct it or remove it.\n\
            ---\n//- memory/db/pools.md\nText\n";
        check_fix(&RULE, files, Safety::Choice, "target: db/pools.md");
    }

    #[test]
    fn every_way_of_naming_a_file_resolves() {
        let values = "[b.md, db/b, memory/db/b.md, Bee, '[[b]]', ../README.md, none]";
        check_marks(
            &RULE,
            &format!(
                "//- README.md\n//- memory/db/a.md\n---\ncontradicts: {values}\nsupersedes: the plan we made, mostly\n---\n//- memory/db/b.md\n---\nname: bee\n---\n"
            ),
        );
    }

    #[test]
    fn a_record_may_replace_a_document_elsewhere_and_a_review_replaces_nothing() {
        check_marks(
            &RULE,
            "//- plans/PRD-list.md\n//- memory/ADR-002-b.md\n# Critique of ADR-002\n\n- Supersedes ADR-9 too soon\n\
             //- adr/0002-a.md\n# A\n\nSupersedes: PRD-list.md\n\nSupersedes 0001-gone.md\n\
             // < error: '0001-gone.md' names no file, so this relation leads nowhere. Correct it or remove it.\n",
        );
    }

    #[test]
    fn what_was_superseded_may_be_deleted_or_in_another_memory_folder() {
        let files = "//- memory/old/style.md\nA\n//- memory/daily.md\nB\n\
            //- memory/new.md\n---\nsupersedes: [old/style, daily.md, never.md, home/pool]\n---\n";
        let fixture = crate::fixture::Fixture::new(files);
        for step in ["init", "add .", "commit -m one", "rm -r memory/old memory/daily.md", "commit -m two"] {
            fixture.git(step);
        }
        let found = crate::rules::harness::findings(&fixture);
        let broken = found.iter().filter(|(_, it)| it.rule.name == RULE.name);
        assert_eq!(Vec::from_iter(broken.map(|(_, it)| it.message.split(' ').next())), [Some("'never.md'")]);
    }

    #[test]
    fn a_sentence_that_speaks_of_a_part_of_a_file_is_left_alone() {
        check_marks(&RULE, "//- memory/a.md\n---\nsupersedes: the second half of plan.md as drafted\n---\n");
    }
}
