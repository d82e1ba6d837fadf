//! The `broken-anchor` rule, which finds a link such as `[size](pool.md#size)` whose file has no such heading.

use super::examples::{is_page_of_a_skill, markdown_samples};
use super::prelude::*;
use crate::drift::code_paths::is_in_project;
use crate::drift::samples::{is_hedged, is_sample_file, may_be_third_party};
use crate::syntax::anchors::{Anchors, is_implicit};
use crate::syntax::paths::is_markdown;
use crate::syntax::text::span_at;
use crate::syntax::words::{anchor, is_one_of};

pub static RULE: Rule = Rule {
    name: "broken-anchor",
    severity: Severity::Warning,
    applies: Applies::NotesAndInstructions,
    summary: "A Markdown link whose `#anchor` is not in the linked file.",
    details: "The section was renamed or removed, so the reader must guess which part was meant. Headings count, \
        numbered as GitHub numbers repeated ones, and so do HTML's `id` and `name`, and `{#id}`. Letter case and \
        punctuation are not compared. `#top`, line anchors such as `#L10`, footnotes and examples are exempt. It is an \
        info in a note that is not current, a skill or a subagent's definition.",
    fix: "Choice: the nearest heading.",
    example: "
//- memory/deploy.md
Mind [the pool's size](pool.md#size).
//- memory/pool.md
## Limits
Twenty per worker.
",
    check,
    ..Rule::BASE
};

/// The anchors that examples of a link use.
const SAMPLE_ANCHORS: [&str; 8] =
    ["anchor", "fragment", "heading", "link", "section", "section-name", "slug", "url"];

/// The file that a link leads to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Linked {
    Note(NoteId),
    /// A Markdown file of the project that is no note of this tree.
    File(PathBuf),
}

fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    let mut anchors_by_file: BTreeMap<Linked, Option<Anchors>> = BTreeMap::new();
    let samples = LazyCell::new(|| markdown_samples(note));
    for link in note.links.iter().filter(|link| link.form == Form::Path && !link.fragment.is_empty()) {
        let fragment = note.slice(link.fragment);
        if is_implicit(fragment) {
            continue;
        }
        let Some(linked) = linked_file(tree, note, link) else { continue };
        let anchors = anchors_by_file.entry(linked.clone()).or_insert_with(|| anchors_of(tree, &linked));
        let is_dead = anchors.as_ref().is_some_and(|anchors| anchors.offset_of(fragment).is_none());
        if !is_dead || is_sample(tree, note, link) || span_at(&samples, link.span.start()).is_some() {
            continue;
        }
        let file = if link.path.is_empty() { "This file".into() } else { cx.quote(link.path) };
        let message =
            public!("{} has no heading for '#{}'. Correct the link.", file, cx.quote(link.fragment));
        let choices = cx.choices_if_editor_asks(link.span, || nearest_headings(cx, link, &linked));
        let may_be_installed = may_be_third_party(note) || is_page_of_a_skill(tree, note);
        let severity = if status(tree, id).is_current() && !may_be_installed {
            Severity::Warning
        } else {
            Severity::Info
        };
        cx.report(link.fragment, message).fixes(choices).severity(severity);
    }
}

/// Returns `None` for a missing file, which `broken-link` reports, and for one that is not Markdown or lies outside
/// the project.
fn linked_file(tree: &Tree, note: &Note, link: &Link) -> Option<Linked> {
    if !link.path.is_empty() && !is_markdown(&link.target(note).text) {
        return None;
    }
    match tree.destination(note, link) {
        Destination::Note(id) => Some(Linked::Note(id)),
        Destination::File(path) => is_in_project(tree, &path).then_some(Linked::File(path)),
        Destination::Missing => None,
    }
}

/// Returns `None` if the file cannot be read.
fn anchors_of(tree: &Tree, linked: &Linked) -> Option<Anchors> {
    match linked {
        Linked::Note(id) if tree.card(*id).is_unreadable => None,
        Linked::Note(id) => Some(tree.anchors(*id)),
        Linked::File(path) => Some(Anchors::of(&tree.disk.text(path)?)),
    }
}

/// Whether the link only shows how to write one, or is in an imported file that is not Markdown.
fn is_sample(tree: &Tree, note: &Note, link: &Link) -> bool {
    let fragment = note.slice(link.fragment);
    let is_placeholder = fragment.contains(['{', '<', '[', '*', '$']) || is_one_of(fragment, &SAMPLE_ANCHORS);
    let is_example = || {
        is_hedged(note, link.span)
            || is_quoted(note, link)
            || tree.project.as_ref().is_some_and(|project| is_sample_file(note, project))
    };
    is_placeholder
        || note.card.is_template()
        || !crate::host::is_memory_or_rule_name(note.card.file_name())
        || (note.card.kind == Kind::Instruction && is_example())
}

/// Whether the link is in words that the agent is to say, as in `Answer: "See [the sources](#sources)"`.
fn is_quoted(note: &Note, link: &Link) -> bool {
    let line = crate::syntax::text::line_at(&note.text, link.span.start());
    note.slice(Span::new(line.start, link.span.start())).matches('"').count() % 2 == 1
}

fn nearest_headings(cx: &Check, link: &Link, linked: &Linked) -> Vec<Fix> {
    const MAX_CHOICES: usize = 3;
    let tree = cx.tree;
    let titles = match linked {
        Linked::Note(id) => crate::ide::public_headings(tree, tree.note(*id)),
        Linked::File(path) => {
            let text = tree.disk.text(path).unwrap_or_default();
            crate::ide::public_headings(tree, &Note::of_text(&text, &cx.settings.scanner))
        }
    };
    // A title with a link or a tag in it has another anchor than its source text gives.
    let plain_titles = titles.iter().filter(|title| !title.contains(['[', '<', '{']));
    let anchors = plain_titles.map(|title| title.map(anchor));
    let nearest = by_likeness(cx.note.slice(link.fragment), anchors).into_iter().take(MAX_CHOICES);
    nearest.map(|name| Fix::replace(public!("Point at #{}", name), link.fragment, &*name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_heading_is_offered_in_a_note_and_in_any_other_file() {
        for (file, path) in [("memory/pool.md", "pool.md"), ("docs/pool.md", "../docs/pool.md")] {
            let files = format!(
                "//- memory/a.md\n[s]({path}#pool-sise)\n\
                 // < warning: {path} has no heading for '#pool-sise'. Correct the link.\n\
                 //- {file}\n# Limits\n## Pool size\n"
            );
            check_fix(&RULE, &files, Safety::Choice, "#pool-size)");
        }
    }

    #[test]
    fn a_repeated_heading_has_only_as_many_numbers_as_repeats() {
        check_marks(
            &RULE,
            "//- memory/a.md\n## Steps\n## Steps\n[a](#steps) [b](#steps-1)\n[c](#steps-2)\n\
             // < warning: This file has no heading for '#steps-2'. Correct the link.\n",
        );
    }

    #[test]
    fn every_way_to_make_an_anchor_counts() {
        let target = "# 🚀 Build &amp; ship\n## 1. [Pool](x.md) `Vec<u8>`\n## Limits {#quota}\n## Größe\n\
            ## [Beta][b] ![badge](b.svg)\n\nTwo\nlines\n===\n\n<a name='retry'></a> <p id=bare>\n\
            <h2 align=\"center\">Big <b>title</b></h2>\n\n<rules>\n## In a block\n</rules>\n\n> ## Quoted\n";
        let fragments = "-build--ship 1-pool-vecu8 quota limits gr%C3%B6%C3%9Fe beta- two-lines retry bare \
            user-content-retry big-title in-a-block Quoted top L10 L3-L9 fn-1 ^abc :~:text=ship {name} anchor";
        let links: String = fragments.split(' ').map(|name| format!("[x](b.md#{name})\n")).collect();
        check_marks(
            &RULE,
            &format!(
                "//- memory/a.md\n{links}[y](gone.md#a) [z](../a.rs#main)\n//- a.rs\n//- memory/b.md\n{target}"
            ),
        );
    }

    #[test]
    fn only_a_change_of_anchors_has_the_linking_notes_checked_again() {
        let (mut tree, id, _) = crate::fixture::Fixture::new("//- memory/a.md\n# $0Size\nTen.\n").at_cursor();
        let path = tree.note(id).path.clone();
        let mut is_touched_by = |text: &str| {
            tree.take_touched();
            tree.put_text(&path, text.to_owned().into());
            tree.take_touched().keys.contains(&Key::Anchors(id).hashed())
        };
        assert!(!is_touched_by("First.\n\n# Size\nTwenty.\n"));
        assert!(is_touched_by("First.\n\n# Limits\nTwenty.\n"));
    }

    #[test]
    fn a_link_in_words_to_say_is_an_example() {
        check_marks(&RULE, "//- AGENTS.md\nAnswer: \"See [the books](#books)\".\n");
    }
}
