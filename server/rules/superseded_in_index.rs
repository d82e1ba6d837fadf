//! The `superseded-in-index` rule, which finds a replaced note that the agent is still sent to, by an index or an
//! instruction file. In its texts, a line's "hook" is the entry's summary.

use super::prelude::*;
use crate::drift::code_paths::resolve_directly;
use crate::drift::mentions::path_mentions;
use crate::drift::past::{is_said_to_be_gone, sentence_around};
use crate::syntax::paths::{is_markdown, name_of, parent_of};

pub static RULE: Rule = Rule {
    name: "superseded-in-index",
    severity: Severity::Warning,
    applies: Applies::Files("the dialects that have an index, and instruction files"),
    topic: Topic::Outdated,
    summary: "An index line for a superseded note, or an instruction that cites one.",
    details: "The line's hook is loaded in every session, so the agent keeps hearing what was replaced. A note is \
        superseded if it has `superseded_by`, or a `status` such as `superseded`, `deprecated` or `obsolete`. An \
        instruction file cites a note by a link, an import or a path in backticks. A sentence that says it is \
        superseded, or names its successor too, is exempt. Citing a note whose `status` is only `archived` is an info. \
        It is a hint if only the index line calls the note superseded.",
    fix: "Unsafe: remove the line, and put the successor's in its place if that has none. Words that \
        only the line had move to the end of a note that has a successor.",
    example: "
//- .claude/memory/MEMORY.md
- [Daily](daily.md) — we ship daily
//- .claude/memory/daily.md
---
superseded_by: weekly.md
---
Every morning.
//- .claude/memory/weekly.md
Every Tuesday.
",
    check,
    ..Rule::BASE
};

/// Reports each entry for a superseded note. There is a fix only if the entry `is_alone`: it links to nothing else
/// and has no items under it, so that nothing else goes with its line.
fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    if note.card.kind == Kind::Instruction {
        return check_instructions(cx);
    }
    check_lines_that_say_superseded(cx);
    // A dialect `is_indexed` if the agent finds its notes through `MEMORY.md`. Only a current, hand-kept index is
    // checked, as superseded notes belong in an archive's index.
    if !cx.dialect.is_indexed || !index::is_current_hand_kept_index(&note.card) {
        return;
    }
    for entry in claude::entries(note) {
        let Some(old) = tree.follow(note, entry.link).filter(|&id| tree.card(id).says_superseded()) else {
            continue;
        };
        // `successors` follows "superseded by" from note to note, so its last note is the one in force.
        let Some(new) = successors(tree, old).pop() else {
            // No successor was found. A note that `is_retired` names no successor, so its line can simply go. If the
            // note names a successor that is missing, the line is the only trace of the subject, and stays.
            if tree.card(old).is_retired() {
                let fix =
                    Fix::planned("Remove the line", move |tree| Ok(index::replace_entries(tree, old, None)));
                let message = "This note's status retires it, but its line is still loaded in every session. Remove it.";
                let finding = cx.report(entry.link.span, message);
                if entry.is_alone {
                    finding.fix(fix.rated_unsafe());
                }
            }
            continue;
        };
        // Unlike `replace_entries`, this also moves the words that only the line had to the end of the old note.
        let fix = Fix::planned("Replace the line with the successor's", move |tree| {
            Ok(index::retire_entries(tree, old, new))
        });
        let message = public!(
            "This note is superseded by {}, but its line is still loaded in every session. Remove it.",
            tree.card(new)
        );
        let finding = cx.report(entry.link.span, message);
        if entry.is_alone {
            finding.fix(fix.rated_unsafe());
        }
    }
}

/// Reports each entry that calls its note superseded, where the note does not say so. Such a line misleads nobody, so
/// this is a hint. It has no fix, as the note would be current again without the line.
fn check_lines_that_say_superseded(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    if note.card.called_superseded.is_empty() || !index::is_current_hand_kept_index(&note.card) {
        return;
    }
    for entry in claude::entries(note) {
        let Some(card) = tree.follow(note, entry.link).map(|id| tree.card(id)) else { continue };
        let is_called_superseded = note.card.called_superseded.contains(&entry.link.target(note));
        if is_called_superseded && !card.says_superseded() && !card.is_archived() {
            let message = "Only this line says that the note is superseded. Retire the note with `memls supersede` or `memls archive`.";
            cx.report(entry.link.span, message).severity(Severity::Hint);
        }
    }
}

/// Reports each link, import or path in backticks that leads to a superseded note, unless its sentence says that the
/// note is gone or names the successor too.
fn check_instructions(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    let links = note.links.iter().filter(|link| matches!(link.form, Form::Path | Form::Import));
    let mut cited: Vec<_> = links.map(|link| (link.span, link.target(note).text)).collect();
    // A path that is one word of a command, as in `cat docs/old.md`, is not taken for a citation.
    for mention in path_mentions(note).filter(|mention| !mention.is_in_command) {
        // A link's text often repeats its path, and the link is in `cited` already.
        if note.link_at(mention.span.start()).is_none() {
            cited.push((mention.span, mention.path.into()));
        }
    }
    for (span, target) in cited.into_iter().filter(|(_, target)| is_markdown(target)) {
        let Some(old) = resolve_directly(tree, note, &target).and_then(|path| superseded_note(tree, &path))
        else {
            continue;
        };
        let successor = old.card.targets(Role::SupersededBy).next().map(|target| target.text.as_ref());
        let sentence = note.slice(sentence_around(note, span));
        // A file that names itself sends the agent nowhere.
        if old.path == note.path
            || is_said_to_be_gone(note, span)
            || successor.is_some_and(|name| sentence.contains(file_name(name)))
        {
            continue;
        }
        // The successor is named only if it is found from the old note's folder, and that note is public.
        let successor_path =
            successor.filter(|_| !old.card.is_private).map(|name| parent_of(&old.path).join(name));
        let message = match successor_path.filter(|path| tree.disk.exists(path)) {
            Some(new) => public!(
                "This is superseded by {}, but the agent is still sent to it. Cite that instead.",
                PublicText::from_outside(name_of(&new))
            ),
            None => "This is no longer in force, but the agent is still sent to it. Cite what is.".into(),
        };
        // A plan or a specification is `archived` once its work is done, and may still be cited for its details.
        let is_only_done = successor.is_none()
            && old.value("status").is_some_and(|status| status.text.eq_ignore_ascii_case("archived"));
        cx.report(span, message).severity(if is_only_done { Severity::Info } else { Severity::Warning });
    }
}

/// Reads the file from the disk, as it is seldom in the tree of the instructions. `None` if it is in force.
fn superseded_note(tree: &Tree, path: &Path) -> Option<Note> {
    // A status stands near the top. A file is parsed only if its top has a retiring word, so that a keystroke does not
    // parse every linked file.
    const MAX_HEAD_BYTES: usize = 4096;
    let text = tree.disk.text(path)?;
    if !crate::note::has_retiring_word(text.before(MAX_HEAD_BYTES)) {
        return None;
    }
    let note = Note::read(path.to_owned(), name_of(path), Ok(text), &tree.settings.scanner);
    // A template's status is only a placeholder.
    if note.card.says_superseded() && !note.card.is_template() { Some(note) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTES: &str =
        "//- .claude/memory/old.md\n---\nsuperseded_by: new.md\n---\n//- .claude/memory/new.md\n# New\n";

    #[test]
    fn the_successor_takes_the_line_unless_it_has_one() {
        check_fix(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n- [Old](old.md)\n\
                // < warning: This note is superseded by new.md, but its line is still loaded in every session. Remove it.\n\
                - z\n{NOTES}"
            ),
            Safety::Unsafe,
            "- [New](new.md)\n- z\n",
        );
        check_fix(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n- a\n- [[old]]\n\
                // < warning: This note is superseded by new.md, but its line is still loaded in every session. Remove it.\n\
                - [[new]]\n{NOTES}"
            ),
            Safety::Unsafe,
            "- a\n- [[new]]\n",
        );
    }

    #[test]
    fn a_status_is_enough_without_a_successor() {
        check_fix(
            &RULE,
            "//- .claude/memory/MEMORY.md\n- a\n- [Old](old.md)\n\
             // < warning: This note's status retires it, but its line is still loaded in every session. Remove it.\n\
             - z\n//- .claude/memory/old.md\n---\nstatus: deprecated\nsuperseded_by: null\n---\nText.\n",
            Safety::Unsafe,
            "- a\n- z\n",
        );
    }

    #[test]
    fn an_instruction_that_cites_a_superseded_decision_of_another_tree_is_told() {
        check_marks(
            &RULE,
            "//- docs/adr/0004-poll.md\n# 4. Poll\n\n## Status\n\nSuperseded by [9. Push](0009-push.md)\n\
             //- docs/adr/0009-push.md\n# 9. Push\n\n## Status\n\nAccepted\n\nSupersedes [4. Poll](0004-poll.md)\n\
             //- memory/daily.md\n---\nstatus: deprecated\n---\nText.\n\
             //- CLAUDE.md\nFollow [`docs/adr/0004-poll.md`](docs/adr/0004-poll.md).\n\
             // < warning: This is superseded by 0009-push.md, but the agent is still sent to it. Cite that instead.\n\
             Read `memory/daily.md`.\n\
             // < warning: This is no longer in force, but the agent is still sent to it. Cite what is.\n\
             Follow [9](docs/adr/0009-push.md) over [4](docs/adr/0004-poll.md).\n\
             [4](docs/adr/0004-poll.md) is superseded.\n",
        );
    }

    #[test]
    fn an_archive_index_and_a_passing_link_are_fine() {
        check_marks(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n- [[new]] replaces [[old]]\n//- .claude/memory/MEMORY-archive.md\n- [[old]]\n{NOTES}"
            ),
        );
    }

    #[test]
    fn every_retiring_status_counts_for_an_instruction() {
        for status in ["replaced", "withdrawn"] {
            check_marks(
                &RULE,
                &format!(
                    "//- memory/daily.md\n---\nstatus: {status}\n---\nText.\n//- CLAUDE.md\nRead `memory/daily.md`.\n\
                     // < warning: This is no longer in force, but the agent is still sent to it. Cite what is.\n"
                ),
            );
        }
    }

    #[test]
    fn a_note_that_its_line_calls_superseded_is_so_and_needs_no_warning() {
        let notes: String = ["a", "b", "c", "d"].map(|name| format!("//- memory/{name}.md\nText\n")).concat();
        let mark = "// < hint: Only this line says that the note is superseded. Retire the note with `memls supersede` or `memls archive`.";
        let files = format!(
            "//- memory/MEMORY.md\n- [A](a.md) — **SUPERSEDED** by [B](b.md)\n{mark}\n- [C (superseded)](c.md)\n{mark}\n\
             - [D](d.md) — superseded flags and their successors\n{notes}"
        );
        check_marks(&RULE, &files);
        let fixture = crate::fixture::Fixture::new(&files);
        let statuses = ["a", "b", "c", "d"].map(|name| {
            let (tree, id) = fixture.note(&format!("memory/{name}.md"));
            status(&tree, id).name()
        });
        assert_eq!(statuses, ["superseded", "current", "superseded", "current"]);
    }

    #[test]
    fn an_archived_plan_may_still_be_cited() {
        check_marks(
            &RULE,
            "//- docs/plan.md\n---\nstatus: archived\n---\nText.\n//- CLAUDE.md\nDetails: `docs/plan.md`\n\
             // < info: This is no longer in force, but the agent is still sent to it. Cite what is.\n",
        );
    }
}
