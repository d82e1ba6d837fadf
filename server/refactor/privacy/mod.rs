//! Marks a note as private with `private: true`, or a part of one with `<private>` tags. The submodule `keep` copies
//! such marks into an earlier version of a file, so that bringing that version back reveals nothing.

mod keep;

pub use keep::{carry_over_private_marks, loses_private_marks, private_lines_of};

use super::{front, generated, plan_in_draft};
use crate::change::{Change, Edit};
use crate::note::privacy::{CLOSE, OPEN, scan_text};
use crate::note::{INDEX_NAME, Note};
use crate::refactor::{Plan, Refusal};
use crate::syntax::escape::inline;
use crate::syntax::text::{after_bullet, join_overlapping, line_at, span_at};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree, leaks, private_summaries};

/// Like `escape::inline`, for words that a user or an agent has typed. Escaping a `<private>` tag would make its text
/// public, so each private block gets a sound pair of tags.
pub(super) fn inline_keeping_private(text: &str) -> String {
    let mut parts = Vec::new();
    let mut copied_to = 0;
    for block in scan_text(text).blocks {
        parts.push(inline(Span::new(copied_to, block.start()).of(text)));
        parts.push(format!("{OPEN}{}{CLOSE}", inline(&without_tags(block.of(text)))));
        copied_to = block.end();
    }
    parts.push(inline(text.after(copied_to)));
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

fn without_tags(text: &str) -> String {
    text.replace(OPEN, "").replace(CLOSE, "")
}

/// Sets `private: true`. The note leaves the generated indexes, and its lines in hand-written ones are put in
/// private tags.
pub fn mark_note(tree: &Tree, id: NoteId) -> Plan {
    plan_in_draft(tree, |draft| {
        draft.edit(&tree.card(id).rel, |note| vec![front::set(note, "private", "true")])?;
        generated::rebuild_around(draft, &[&tree.card(id).rel])?;
        // `MEMORY.md` is searched even if it has no link to the note, as it may still show the note's words.
        let lists = tree.backlinks(id).into_iter().map(|(source, _)| source.rel()).chain([INDEX_NAME]);
        // The lines that reveal the note are the user's own words, so they are wrapped in tags and not removed.
        lists.filter_map(|rel| tree.at(rel)).try_for_each(|list| {
            draft.step(|tree| {
                let list = tree.note(list);
                // These are the lines that show a private note's title or description, and the entries that describe a
                // private note in their own words. Each line comes with the id of the note that it reveals.
                let all = leaks(tree, list).into_iter().chain(private_summaries(tree, list));
                let lines = all.filter(|(_, leaked)| *leaked == id).map(|(line, _)| line).collect();
                // A bullet stays outside the tags, as in `- <private>…</private>`.
                let item = |line| after_bullet(list.slice(line)).map_or(line, |item| list.span_of(item));
                let items = join_overlapping(lines).into_iter().map(item);
                Ok(Change::editing(list, items.flat_map(wrap)))
            })
        })
    })
}

fn wrap(span: Span) -> [Edit; 2] {
    [Edit::insert(span.start(), OPEN), Edit::insert(span.end(), CLOSE)]
}

/// Wraps a selection in private tags. If it spans several lines, each tag gets a line of its own. A tag has no effect
/// within code or an HTML comment, so a selection that starts or ends in one is widened to cover all of it.
pub fn mark_text(note: &Note, selection: Span) -> Plan {
    let selection = selection.trimmed(&note.text);
    let code_at = |offset| span_at(&note.markdown.code, offset).or(span_at(&note.markdown.comments, offset));
    let ends = [selection.start(), selection.end().saturating_sub(1)];
    let span = ends.into_iter().filter_map(code_at).fold(selection, Span::join).trimmed(&note.text);
    // There is nothing to mark in a blank selection, in the front matter, or in text that is private already.
    if span.is_empty() || span.start() < note.body_start() || note.is_private_at(span) {
        return Err(Refusal::NothingToMark);
    }
    if line_at(&note.text, span.start()).span().covers(span) {
        return Ok(Change::editing(note, wrap(span)));
    }
    let edits = [Edit::above(&note.text, span.start(), OPEN), Edit::below(&note.text, span.end(), CLOSE)];
    Ok(Change::editing(note, edits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn marking_a_note_leaves_no_leak_and_loses_no_word() {
        let fixture = Fixture::new(
            "//- memory/MEMORY.md\n- [Walnut](a.md) — pay\n//- memory/a.md\n---\nname: Walnut\ndescription: pay\ntype: user\n---\nText\n",
        );
        let (tree, id) = fixture.note("memory/a.md");
        fixture.apply(&mark_note(&tree, id).unwrap());
        assert_eq!(fixture.read("memory/MEMORY.md"), "- <private>[Walnut](a.md) — pay</private>\n");
        assert!(fixture.note("memory/a.md").0.card(id).is_private);
        assert_eq!(fixture.problems(), [""; 0]);
    }

    #[test]
    fn a_selection_in_a_fence_makes_the_whole_fence_private() {
        let note = crate::note::sample("a.md", "```\ncode\n```\n");
        assert_eq!(
            mark_text(&note, Span::new(4, 6)).unwrap().files[0].new_text(),
            "<private>\n```\ncode\n```\n</private>\n"
        );
    }
}
