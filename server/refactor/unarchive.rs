//! Brings notes back from the archive. Each returns to its folder, gets an index line again, and loses the closing
//! lines that say when and why it was archived:
//!
//! ```text
//! **Archived:** 2026-03-02, from pool.md
//! **Reason:** The database moved
//! ```

use jiff::civil::Date;

use super::archive::{ARCHIVED_LABEL, REASON_LABEL};
use super::moves::in_tree;
use super::{Draft, Plan, Refusal, index, note_at, states};
use crate::change::Edit;
use crate::dialect::open_forge;
use crate::note::{ARCHIVE_FOLDERS, Kind, Note};
use crate::syntax::paths::is_markdown;
use crate::syntax::text::{Line, lines_from, overlaps_any};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree};

/// The state of an Open Forge note that does not say which state it had.
const DEFAULT_STATE: &str = "emerging";

/// Brings the archived note at `rel` back, and returns its id in the draft.
pub fn unarchive_in(draft: &mut Draft, rel: &str) -> Plan<NoteId> {
    let tree = &draft.tree;
    let note = tree.note(note_at(tree, rel)?);
    let is_content = matches!(note.card.kind, Kind::Note | Kind::Record) && !open_forge::is_entrypoint(rel);
    if !note.card.is_archived() || !is_content {
        return Err(Refusal::NotArchived(note.card.to_string()));
    }
    let state = former_state(tree, note);
    let to = state.map_or_else(|| without_archive_folders(rel), |state| open_forge::in_state(rel, state));
    if tree.is_taken(&tree.path_of(&to)) {
        return Err(Refusal::FormerPathTaken(to));
    }
    draft.edit(rel, remove_closing_lines)?;
    match state {
        Some(state) => _ = states::change_states_in(draft, &[rel], state)?,
        None => in_tree::move_in(draft, rel, &to)?,
    }
    let id = note_at(&draft.tree, &to)?;
    list_again(draft, id)?;
    Ok(id)
}

/// Returns the Open Forge state that the note returns to. `None` if it had none.
fn former_state(tree: &Tree, note: &Note) -> Option<&'static str> {
    if !tree.traits().has_states || open_forge::state_of(note.rel()) != Some("archived") {
        return None;
    }
    match archived_line(note).and_then(|line| line.text.split_once(", from ")) {
        Some((_, former_rel)) => open_forge::state_of(former_rel),
        None => Some(DEFAULT_STATE),
    }
}

/// Returns `db/pool.md` for `archive/db/pool.md`.
fn without_archive_folders(rel: &str) -> String {
    rel.split('/').filter(|name| !ARCHIVE_FOLDERS.contains(name)).collect::<Vec<_>>().join("/")
}

/// Returns the first of the closing lines. One in a code block is only an example, and one without the date and the
/// former path is the user's own.
fn archived_line(note: &Note) -> Option<Line<'_>> {
    lines_from(&note.text, note.body_start())
        .filter(|line| is_as_archive_writes_it(line.text) && !overlaps_any(&note.markdown.code, line.span()))
        .last()
}

fn is_as_archive_writes_it(line: &str) -> bool {
    let date_and_path = line.strip_prefix(ARCHIVED_LABEL).and_then(|rest| rest.split_once(", from "));
    date_and_path
        .is_some_and(|(date, path)| date.trim().parse::<Date>().is_ok() && is_markdown(path.trim_end()))
}

/// Removes the date and the reason. The other closing lines stay, as they name a successor or hold the only copy of an
/// index line's words. So does a line with a `<`, which may open or close private text.
fn remove_closing_lines(note: &Note) -> Vec<Edit> {
    let Some(first) = archived_line(note) else { return Vec::new() };
    let paragraph: Vec<Line> =
        lines_from(&note.text, first.start).take_while(|line| !line.is_blank()).collect();
    // The reason is written as the last line. One that goes on below has been added to, and stays whole.
    let reason = paragraph.last().filter(|line| line.text.starts_with(REASON_LABEL)).map(|line| line.start);
    let is_removed =
        |line: &Line| (line.start == first.start || Some(line.start) == reason) && !line.text.contains('<');
    match paragraph.last() {
        // The blank line above the paragraph goes with it.
        Some(last) if paragraph.iter().all(is_removed) => {
            let end_of_text_above = note.text.before(first.start).trim_end_matches(['\r', '\n']).len();
            vec![Edit::delete(Span::new(end_of_text_above, last.end()))]
        }
        _ => paragraph.into_iter().filter(is_removed).map(|line| Edit::delete(line.whole())).collect(),
    }
}

/// Gives the note a line in `MEMORY.md`, unless it is superseded or private, or an index lists it already.
fn list_again(draft: &mut Draft, id: NoteId) -> Plan<()> {
    let tree = &draft.tree;
    let is_listed = tree
        .backlinks(id)
        .iter()
        .any(|(source, _)| source.card.kind.is_list() && source.card.status.is_current());
    if is_listed || tree.index().is_none() || tree.card(id).is_private || !index::belongs_in_index(tree, id) {
        return Ok(());
    }
    // Decision records and Open Forge notes have generated indexes, which the move has rebuilt.
    if tree.card(id).kind == Kind::Record || tree.traits().has_states {
        return index::list_if_unreachable(draft, id);
    }
    draft.step(|tree| Ok(index::list_note(tree, tree.card(id))))
}
