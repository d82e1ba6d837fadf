//! Adds and removes single lines of `MEMORY.md`, which is the user's own text and is never regenerated.
//!
//! A *list* is `MEMORY.md` or a *sub-index*: a further index that it links, such as `MEMORY-more.md`. The host
//! loads `MEMORY.md` only up to a limit, and the point where it stops is the *cut*.
//!
//! `placement` chooses where a new line goes, `removal` takes a retired note's lines out, and `shorten` moves the
//! words of a long line into its note.

mod placement;
mod removal;
mod shorten;

pub(super) use placement::at_end;
pub use removal::{remove_entries, replace_entries, retire_entries, unique_summaries, unlink_entries};
pub use shorten::Shortening;

use std::path::Path;

use placement::{insertion, suitability};

use super::generated::record_index;
use super::{generated, new_file};
use crate::change::{Change, Edit, FileChange};
use crate::dialect::claude::{self, LineStyle, NEARLY_FULL};
use crate::note::{Card, INDEX_NAME, Kind, PublicText, comments};
use crate::refactor::{Draft, Plan, Refusal};
use crate::syntax::paths::relative;
use crate::workspace::{NoteId, Tree, must_not_be_listed_in, status, sub_indexes, unreached, update_reach};

/// Returns the list that takes a new line: `MEMORY.md`, or once that is nearly full the sub-index whose title suits
/// the note best. `None` if there is no `MEMORY.md`, or if it is nearly full and has no sub-index.
fn list_for(tree: &Tree, card: &Card) -> Option<NoteId> {
    let id = tree.index()?;
    if claude::load(tree.note(id), tree.settings.index_limits).percent < NEARLY_FULL {
        return Some(id);
    }
    // The note may be a sub-index, which must not list itself.
    let lists = sub_indexes(tree, tree.note(id)).filter(|&list| tree.card(list).rel != card.rel);
    // A list that is in force wins over one that is superseded or archived, however well that suits.
    lists.max_by_key(|&list| (tree.card(list).status.is_current(), suitability(&tree.card(list).title, card)))
}

fn add_line(tree: &Tree, list: NoteId, card: &Card) -> Change {
    let list = tree.note(list);
    let line = LineStyle::of(list).line(card, &relative(list.card.folder(), &card.rel));
    Change::editing(list, [insertion(tree, list, card, &line)])
}

/// Lists a note wherever there is room, and makes `MEMORY.md` if there is none. The change is empty if a host
/// keeps this tree's `MEMORY.md` as prose or generates it, if git ignores the note but not the list, or if the index
/// would go past the cut.
pub(super) fn list_note(tree: &Tree, card: &Card) -> Change {
    let overflows = |file: &FileChange| {
        let index = tree.read_note(&file.path, Ok(file.new_text().into()));
        claude::load(&index, tree.settings.index_limits).cut.is_some()
    };
    if !tree.takes_index() {
        return Change::default();
    }
    // With no sub-index, a nearly full `MEMORY.md` still takes the line, if it fits before the cut.
    let Some(list) = list_for(tree, card).or(tree.index()) else {
        let line = LineStyle::default().line(card, &card.rel);
        return new_file(tree, INDEX_NAME, &format!("# Memory\n\n{line}\n"));
    };
    if must_not_be_listed_in(tree, tree.card(list))(card) {
        return Change::default();
    }
    let change = add_line(tree, list, card);
    // A line past the cut would only look like one that the agent sees.
    if Some(list) == tree.index() && change.files.iter().any(overflows) { Change::default() } else { change }
}

/// Gives a note an index line if nothing leads to it, unless it is private.
pub(super) fn list_if_unreachable(draft: &mut Draft, id: NoteId) -> Plan<()> {
    update_reach(&mut draft.tree);
    // `unreached` is `None` for a note that is reachable, or need not be.
    if unreached(&draft.tree, id).is_none() || draft.tree.card(id).is_private {
        return Ok(());
    }
    draft.step(|tree| Ok(list_note(tree, tree.card(id))))
}

/// Adds a line for one note, or refuses if no list has room.
pub fn add_missing_note(tree: &Tree, id: NoteId) -> Plan {
    let card = tree.card(id);
    // The refusal suggests a command. It names the folder in full, as it is not known where the user will run it.
    let full = || Refusal::IndexFull(PublicText::argument(Path::new(""), &tree.root));
    let list = list_for(tree, card).ok_or_else(full)?;
    Ok(add_line(tree, list, card))
}

/// Counts the unreachable notes that got no line.
pub struct LeftOut {
    pub for_lack_of_room: usize,
    /// Git ignores these notes and tracks the index, so a line would commit words from an ignored note.
    pub ignored_by_git: usize,
}

/// Rebuilds the generated indexes, and creates the one that a folder of decision records lacks. Then adds a line for
/// each note that `MEMORY.md` does not lead to.
pub fn bring_up_to_date(tree: &Tree) -> Plan<(Change, LeftOut)> {
    let mut draft = Draft::of(tree);
    draft.step(|tree| Ok(record_index::create_missing(tree)))?;
    draft.step(|tree| Ok(generated::rebuild_all(tree)))?;
    let mut missing = tree.ids_by_path();
    missing.retain(|&id| unreached(tree, id).is_some() && should_get_line(tree, id));
    // `must_not_be_listed_in` returns a predicate, which is true of a note that git ignores while it tracks the index.
    let mut is_kept_out = tree.index().map(|index| must_not_be_listed_in(tree, tree.card(index)));
    let ignored_by_git = missing
        .extract_if(.., |id| is_kept_out.as_mut().is_some_and(|is_kept_out| is_kept_out(tree.card(*id))))
        .count();
    let for_lack_of_room = add_lines(&mut draft, &missing)?;
    Ok((draft.finish(), LeftOut { for_lack_of_room, ignored_by_git }))
}

/// Adds a line for each note, and returns how many found no room. `MEMORY.md` takes one line at a time, as each
/// fills it further. A sub-index has no limit, so lines that only extend its list are gathered into one step.
fn add_lines(draft: &mut Draft, ids: &[NoteId]) -> Plan<usize> {
    let mut batched = Change::default();
    let mut left_out = 0;
    for &id in ids {
        let tree = &draft.tree;
        let Some(list) = list_for(tree, tree.card(id)) else {
            left_out += 1;
            continue;
        };
        if Some(list) != tree.index()
            && let change = add_line(tree, list, tree.card(id))
            && change.files.iter().flat_map(|file| &file.edits).all(Edit::adds_an_item)
        {
            batched.extend(change);
        } else {
            draft.apply(std::mem::take(&mut batched))?;
            draft.step(|tree| Ok(add_line(tree, list, tree.card(id))))?;
        }
    }
    draft.apply(batched).map(|()| left_out)
}

/// The name of the rule that reports a note with no line. Where it is off or ignored, no line is added either.
pub const MISSING_NOTE_RULE: &str = "missing-from-index";

/// Whether the note should get a line: it belongs in the index, and no setting or comment has turned
/// `MISSING_NOTE_RULE` off for it.
fn should_get_line(tree: &Tree, id: NoteId) -> bool {
    let note = tree.note(id);
    // A `memls-ignore` comment counts if it covers the head of the note, where the rule reports.
    let mut ignores =
        comments::ignores(note).into_iter().filter(|ignore| ignore.covers.touches(note.headline().start()));
    let is_ignored = ignores.any(|ignore| ignore.names().any(|name| name == MISSING_NOTE_RULE));
    // A rule's setting is `None` if it is turned off.
    !is_ignored
        && tree.settings_for(&note.path).rules.get(MISSING_NOTE_RULE) != Some(&None)
        && belongs_in_index(tree, id)
}

/// Whether the note is worth a line. An empty or a superseded one is not, and other rules report those.
pub fn belongs_in_index(tree: &Tree, id: NoteId) -> bool {
    let note = tree.note(id);
    (note.has_front_matter() || !note.body().is_empty()) && status(tree, id).is_current()
}

/// Whether the note is `MEMORY.md`, or a list of current notes that is likewise kept by hand. A name such as
/// `_db.md` is an Open Forge entrypoint's, which is generated.
pub fn is_current_hand_kept_index(card: &Card) -> bool {
    let is_list = matches!(card.kind, Kind::Index | Kind::SubIndex);
    is_list && card.status.is_current() && !card.stem().starts_with('_')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn indexed(index: &str) -> String {
        let fixture = Fixture::new(&format!(
            "//- memory/MEMORY.md\n{index}\n//- memory/fresh.md\n---\nname: N\ndescription: D\ntype: feedback\n---\nText\n"
        ));
        fixture.apply(&bring_up_to_date(&fixture.note("memory/fresh.md").0).unwrap().0);
        fixture.read("memory/MEMORY.md").replace("- [N](fresh.md) — D", "NEW")
    }

    #[test]
    fn a_line_goes_under_the_heading_that_fits() {
        assert_eq!(
            indexed("# M\n## Feedback\n- [a](a.md)\n  more\n## Project\n- [b](b.md)"),
            "# M\n## Feedback\n- [a](a.md)\n  more\nNEW\n## Project\n- [b](b.md)\n"
        );
        assert_eq!(indexed("# M\n\nProse."), "# M\n\nProse.\n\nNEW\n");
    }

    #[test]
    fn a_list_that_runs_newest_first_takes_it_at_the_top() {
        assert!(indexed("- [a](a.md) — 2026-03-02\n- [b](b.md) — 2026-01-01").starts_with("NEW\n"));
    }

    #[test]
    fn a_line_never_lands_in_private_text() {
        assert_eq!(indexed("# M\n<private>\n- [a](a.md)"), "# M\nNEW\n\n<private>\n- [a](a.md)\n");
    }

    #[test]
    fn a_nearly_full_index_is_left_alone() {
        assert!(!indexed(&"- fact\n".repeat(185)).contains("NEW"));
    }

    #[test]
    fn many_notes_go_into_a_sub_index_as_one_list_and_an_ignored_one_stays_out() {
        let notes: String =
            ["a", "b", "c", "local"].map(|name| format!("//- .claude/memory/n-{name}.md\nText\n")).concat();
        let fixture = Fixture::new(&format!(
            "//- .gitignore\n*-local.md\n//- .claude/memory/MEMORY.md\n{}- [More](MEMORY-more.md)\n//- .claude/memory/MEMORY-more.md\n# More\n{notes}",
            "- fact\n".repeat(185)
        ));
        let outcome = bring_up_to_date(&fixture.note(".claude/memory/MEMORY.md").0).unwrap();
        fixture.apply(&outcome.0);
        assert_eq!(
            fixture.read(".claude/memory/MEMORY-more.md"),
            "# More\n\n- [n-a](n-a.md)\n- [n-b](n-b.md)\n- [n-c](n-c.md)\n"
        );
        assert_eq!((outcome.1.ignored_by_git, outcome.1.for_lack_of_room), (1, 0));
    }
}
