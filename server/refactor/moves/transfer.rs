//! Moves a note to any tree. When it changes trees, its index line goes with it and its links become paths.

use super::in_tree::{check_new_name, move_note};
use crate::change::{Change, Edit, FileOutcome, edits};
use crate::dialect::open_forge;
use crate::note::PublicText;
use crate::refactor::draft::Drafts;
use crate::refactor::generated::entrypoint;
use crate::refactor::portable_paths::enters_repository;
use crate::refactor::redirect::{redirect, text_relinked_for};
use crate::refactor::wording::says_more_than;
use crate::refactor::{Draft, Located, Plan, Refusal, generated, index, new_entrypoint, note_at, status_tag};
use crate::syntax::escape::inline;
use crate::syntax::paths::folder;
use crate::workspace::{Tree, Workspace};

/// Moves the note `from` to the path `to`, relative to the root of `tree`. `tree` is the note's own tree or another,
/// which may still be empty. Between trees, the note is created and listed in the new tree, references to it are
/// redirected, and it is deleted from the old tree. A move that would bring private text or a secret into a
/// repository is refused.
pub fn move_to(workspace: &Workspace, from: Located, tree: &Tree, to: &str) -> Plan {
    if tree.root == from.tree.root {
        return move_note(tree, from.id, to);
    }
    from.require_plain_note("move to another memory folder")?;
    check_new_name(to)?;
    let note = from.note();
    let new_path = tree.path_of(to);
    if (!note.private.is_empty() || !note.secrets.is_empty())
        && enters_repository(&tree.layout, from.path(), &new_path)
    {
        return Err(Refusal::PublishesHiddenText(from.owned_rel()));
    }
    let mut drafts = Drafts::default();
    let every_link = |_: &crate::note::Link| true;
    let text = text_relinked_for(from.tree, note, tree, &new_path, every_link)?;
    let draft = drafts.of(tree);
    draft.apply(Change::creating(new_path.clone(), text))?;
    // A name such as `MEMORY.md` would make it something other than a note.
    if draft.tree.card(note_at(&draft.tree, to)?).kind != note.card.kind {
        return Err(Refusal::NameWithAnotherJob(to.into()));
    }
    // In the Open Forge format, a folder such as `emerging/` is a state, which the note's tag must match.
    if let Some(state) = open_forge::state_of(to).filter(|_| tree.traits().has_states) {
        draft.edit(to, |note| status_tag::retag(note, open_forge::status_tag(state)))?;
    }
    new_entrypoint::ensure(draft, folder(to))?;
    generated::rebuild_around(draft, &[to])?;
    // The note's line in the old index, or in its Open Forge entrypoint, is about to go. Words that only that line
    // has must move with the note.
    let old_summary = index::unique_summaries(from.tree, &[from.id]).into_values().flatten();
    let entrypoint_words = entrypoint::ending_of(from.tree, from.id, note.card.folder());
    let old_summary: Vec<String> =
        old_summary.chain([entrypoint_words]).filter(|words| !words.trim().is_empty()).collect();
    // An empty tree gets a new index. A tree that already has notes but no index is not given one.
    let takes_line = tree.index().is_some() || tree.is_empty();
    add_index_line(draft, to, &old_summary.join("; "), takes_line)?;

    drafts.of(from.tree).step(|tree| Ok(index::remove_entries(tree, &[from.id])))?;
    // Links in a generated index are left to its rebuild.
    redirect(workspace, &mut drafts, from.path(), &new_path, |tree, source, link| {
        !generated::rebuild(tree, source).is_some_and(|list| list.extent.covers(link.span))
    })?;
    let draft = drafts.of(from.tree);
    draft.step(|tree| {
        let mut change = Change::default();
        change.amend_file(tree.note(from.id), |file| file.outcome = FileOutcome::Deleted);
        Ok(change)
    })?;
    generated::rebuild_around(draft, &[note.rel()])?;

    // To each tree the note is new or gone, but to the user and the history it is one file that moves.
    let mut change = drafts.finish();
    let created = change.files.extract_if(.., |file| file.path == new_path).last();
    if let Some(created) = created {
        change.amend_file(note, |file| {
            file.edits = edits::between(&note.text, &created.new_text());
            file.outcome = FileOutcome::MovesTo(new_path.clone());
        });
    }
    Ok(change)
}

/// Gives the note at `rel` its index line. `old_summary` is what only its old line had, and goes to the end of the
/// note if the new line cannot hold it. There is no new line unless `takes_line` is set, nor for a private,
/// superseded or archived note.
fn add_index_line(draft: &mut Draft, rel: &str, old_summary: &str, takes_line: bool) -> Plan<()> {
    let mut card = draft.tree.card(note_at(&draft.tree, rel)?).clone();
    // The new line is worded from the card's description, so this copy of the card gets the old line's words.
    if !old_summary.is_empty() {
        card.description = PublicText::from_outside(old_summary);
    }
    // `Superseded` and `Archived` are the last two in the order of `Status`.
    let is_listed = takes_line && !card.is_private && card.status < crate::note::Status::Superseded;
    let line = if is_listed { index::list_note(&draft.tree, &card) } else { Change::default() };
    let line_text: String =
        line.files.iter().flat_map(|file| &file.edits).map(|edit| edit.text.as_str()).collect();
    draft.apply(line)?;
    if !says_more_than(old_summary, &line_text) {
        return Ok(());
    }
    draft.edit(rel, |note| {
        vec![Edit::append_block(&note.text, &format!("**The index said:** {}", inline(old_summary)))]
    })
}
