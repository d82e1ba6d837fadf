//! Merges notes into one of them, the survivor. The others go to the archive whole, so no word can be lost.
//!
//! `pieces` cuts a note into blocks that can be compared, `body` adds those that the survivor lacks, and `fields`
//! does the same for front matter.

mod body;
mod fields;
mod pieces;

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::archive::archive;
use super::draft::Drafts;
use super::mentions::Mentions;
use super::portable_paths::{describe_location, enters_repository, portable_path_for};
use super::redirect::{redirect, shows_only_name, target_of, text_relinked_for, unlink};
use super::{Located, Plan, Refusal, front, generated, index};
use crate::change::{Change, Edit, FileOutcome};
use crate::dialect::claude;
use crate::note::{Kind, Link, Note, Role, conflicts};
use crate::syntax::paths::display;
use crate::syntax::text::{after_bullet, line_at, rest_of_line};
use crate::workspace::{Tree, Workspace};

/// Adds to `survivor` the text that only `others` have, points the links to `others` at `survivor`, and archives
/// `others`.
pub fn merge(workspace: &Workspace, others: &[Located], survivor: Located) -> Plan {
    check_mergeable(survivor)?;
    // Text must not be merged into a note that is superseded or archived.
    survivor.require_in_force()?;
    let mut drafts = Drafts::default();
    for &other in others {
        check_pair(other, survivor)?;
        copy_text(&mut drafts, other, survivor)?;
    }
    for &other in others {
        redirect_to_survivor(workspace, &mut drafts, other, survivor, others)?;
    }
    for &other in others {
        archive_merged(workspace, &mut drafts, other, survivor)?;
    }
    index::list_if_unreachable(drafts.of(survivor.tree), survivor.id)?;
    generated::rebuild_around(drafts.of(survivor.tree), &[survivor.note().rel()])?;
    Ok(drafts.finish())
}

/// Refuses anything but an ordinary note with no merge conflict and no unclosed block.
fn check_mergeable(located: Located) -> Plan<()> {
    located.require_plain_note("be merged")?;
    let note = located.note();
    if conflicts(note).into_iter().next().is_some() {
        return Err(Refusal::Conflicted(located.owned_rel()));
    }
    body::merge_blocker(note)
        .map_or(Ok(()), |fault| Err(Refusal::FixBeforeMerging(located.owned_rel(), fault)))
}

/// Refuses to merge `other` if that would revive retired text, or show private or git-ignored text to more people.
fn check_pair(other: Located, survivor: Located) -> Plan<()> {
    if other.path() == survivor.path() {
        return Err(Refusal::MergesItself(other.owned_rel()));
    }
    check_mergeable(other)?;
    // A superseded or archived note is not "in force", and is refused unless the survivor is what replaced it.
    let mut successors = other.note().relations(Role::SupersededBy);
    if !successors
        .any(|link| target_of(other.tree, other.note(), link).is_some_and(|path| path == survivor.path()))
    {
        other.require_in_force()?;
    }
    if other.note().card.is_private && !survivor.note().card.is_private {
        return Err(Refusal::MergesPrivateNote(other.owned_rel(), survivor.owned_rel()));
    }
    let layout = &survivor.tree.layout;
    // `exposes` means that git ignores `other` but not the survivor.
    if layout.exposes(other.path(), survivor.path()) {
        let name = |located: Located| {
            display(located.tree.project.as_deref().unwrap_or(&located.tree.root), located.path())
        };
        return Err(Refusal::WouldExpose(name(other), name(survivor)));
    }
    // Text in `<private>` tags must not enter a repository, where git may commit it.
    if !other.note().private.is_empty() && enters_repository(layout, other.path(), survivor.path()) {
        return Err(Refusal::PublishesHiddenText(other.owned_rel()));
    }
    Ok(())
}

/// Adds to the survivor what `other` has and it lacks, with links rewritten for the survivor's folder.
fn copy_text(drafts: &mut Drafts, other: Located, survivor: Located) -> Plan<()> {
    // Relations such as `supersedes` stay with the archived note, so their links need no rewriting.
    let should_rewrite = |link: &Link| link.role == Role::Plain;
    let text = text_relinked_for(other.tree, other.note(), survivor.tree, survivor.path(), should_rewrite)?;
    // The rewritten text is parsed under the settings of `other`'s tree, as those settings say what is a secret in it.
    let source = other.tree.read_note(other.path(), Ok(text.into()));
    let draft = drafts.of(survivor.tree);
    draft.step(|tree| {
        let note = tree.note(survivor.id);
        let mut change = Change::editing(note, body::additions(&source, note)?);
        // A file that receives text is written first, so a killed process cannot lose the text.
        change.amend_file(note, |file| file.receives_text = true);
        Ok(change)
    })?;
    fields::copy_to_survivor(draft, &source, survivor.note().rel())
}

/// Points the links to `other`, and the mentions of it, at the survivor. `merged` are all the notes that are being
/// merged into the survivor, including `other`.
fn redirect_to_survivor(
    workspace: &Workspace,
    drafts: &mut Drafts,
    other: Located,
    survivor: Located,
    merged: &[Located],
) -> Plan<()> {
    drafts.of(other.tree).step(|tree| Ok(drop_repeated_items(tree, other, survivor, merged)))?;
    // The survivor must not link to itself. So its links to `other` become plain words, as do its links to itself,
    // which may have come with the copied text. A link to a heading, which has a `fragment`, stays a link.
    drafts.of(survivor.tree).step(|tree| {
        let note = tree.note(survivor.id);
        let would_be_self_link = |link: &&Link| {
            target_of(tree, note, link).is_some_and(|path| path == other.path() || path == survivor.path())
                && link.fragment.is_empty()
        };
        let edits = note
            .links
            .iter()
            .filter(would_be_self_link)
            .filter_map(|link| unlink(note, link, /* remark */ ""));
        Ok(Change::editing(note, edits))
    })?;
    // The survivor's links were dealt with above, and the merged notes go to the archive with their words unchanged.
    let keeps_its_text = |note: &Note| {
        note.path == survivor.path() || merged.iter().any(|located| located.path() == note.path)
    };
    redirect(workspace, drafts, other.path(), survivor.path(), |tree, source, link| {
        // A tree that has no shareable path to the survivor keeps its link to the archived note, which tells where
        // its text went. So does a two-sided relation such as `supersedes`, which is about that note itself.
        let has_portable_path = portable_path_for(tree, survivor.path()).is_some();
        has_portable_path
            && !link.role.affects_target()
            && !keeps_its_text(source)
            && !is_removed_by_archiving(tree, source, link, survivor)
    })?;
    // Mentions, which are names in prose without a link, can only be rewritten within one tree.
    if !other.shares_tree(survivor) {
        return Ok(());
    }
    drafts.of(other.tree).step(|tree| {
        let mentions = Mentions::of(tree, &BTreeMap::from([(other.id, survivor.note().rel())]));
        let mut change = Change::default();
        // A transcript records what was said, and stays as it is.
        for note in
            tree.notes().filter(|note| note.card.kind != Kind::Transcript && note.read_error.is_none())
        {
            // The index line of `other` is left as it is, for archiving to remove.
            let is_line_of_other = |offset| {
                let mut entries = claude::entries(note).filter(|entry| entry.whole.contains(offset));
                entries.any(|entry| tree.follow(note, entry.link) == Some(other.id))
            };
            if !keeps_its_text(note) {
                change.edit(
                    note,
                    mentions.rewrite(note).into_iter().filter(|edit| !is_line_of_other(edit.span.start())),
                );
            }
        }
        Ok(change)
    })
}

/// Removes each "see also" item that holds only the name of `other`, where it would repeat a link to the survivor. In
/// the survivor, an item that names the survivor goes too.
fn drop_repeated_items(tree: &Tree, other: Located, survivor: Located, merged: &[Located]) -> Change {
    let mut change = Change::default();
    let ids: Vec<_> = [other, survivor].iter().filter_map(|located| tree.at_path(located.path())).collect();
    for note in tree.referrers_of_any(&ids).into_iter().map(|id| tree.note(id)) {
        let leads_to = |link: &Link, located: Located| {
            target_of(tree, note, link).is_some_and(|path| path == located.path())
        };
        let is_survivor = note.path == survivor.path();
        let has_survivor = is_survivor || note.links.iter().any(|link| leads_to(link, survivor));
        // An index's lines are left to archiving, and the merged notes go to the archive unchanged.
        if note.card.kind != Kind::Note
            || !has_survivor
            || merged.iter().any(|located| located.path() == note.path)
        {
            continue;
        }
        for link in &note.links {
            let only_names = |located: Located| {
                leads_to(link, located) && shows_only_name(note, link, located.note().rel())
            };
            let line = line_at(&note.text, link.span.start());
            // The item holds nothing but the link, and has no lines indented under it.
            let is_whole_item = after_bullet(line.text)
                .is_some_and(|item| item.trim() == note.slice(link.span))
                && rest_of_line(&note.text, line.next).indent() <= line.indent();
            if is_whole_item
                && link.fragment.is_empty()
                && (only_names(other) || (is_survivor && only_names(survivor)))
            {
                change.edit(note, [Edit::delete(line.whole())]);
            }
        }
    }
    change
}

/// Whether `link` is that of an index line which archiving removes, or replaces with the survivor's own.
fn is_removed_by_archiving(tree: &Tree, list: &Note, link: &Link, survivor: Located) -> bool {
    // Archiving rebuilds a generated index, such as a table of decision records. `extent` is its generated lines.
    if generated::rebuild(tree, list).is_some_and(|rebuilt| rebuilt.extent.covers(link.span)) {
        return true;
    }
    // Archiving otherwise edits only a hand-kept index of current notes, and only a line for a note of its own tree.
    if !index::is_current_hand_kept_index(&list.card) || tree.follow(list, link).is_none() {
        return false;
    }
    let Some(entry) = claude::entries(list).find(|entry| entry.link.span == link.span) else { return false };
    let is_listed = list
        .links
        .iter()
        .any(|other_link| target_of(tree, list, other_link).is_some_and(|path| path == survivor.path()));
    // Archiving cannot write a new entry in a table, or for a survivor in another tree. In those cases the old entry
    // is kept and pointed at the survivor.
    let can_be_replaced = tree.root == survivor.tree.root && !entry.line.text.starts_with('|');
    // `is_alone` means that the line has no other link and no items under it.
    entry.is_alone && !list.is_private_at(entry.whole) && (is_listed || can_be_replaced)
}

/// Archives `other`. Links in other trees that still lead to `other` are pointed at its place in the archive.
fn archive_merged(workspace: &Workspace, drafts: &mut Drafts, other: Located, survivor: Located) -> Plan<()> {
    let draft = drafts.of(other.tree);
    let successor = other.shares_tree(survivor).then_some(survivor.id);
    // Archiving records a successor only within the tree, so a survivor in another tree is recorded here.
    if successor.is_none()
        && other.note().relations(Role::SupersededBy).next().is_none()
        && let Some(path) = portable_path_for(other.tree, survivor.path())
    {
        draft.edit(other.note().rel(), |note| front::add_value(note, "superseded_by", &path))?;
    }
    let reason = format!("Merged into {}", describe_location(other.tree, survivor.path()));
    let change = archive(&draft.tree, &[other.id], &reason, successor)?;
    let archived: Option<PathBuf> = change.files.iter().find_map(|file| match &file.outcome {
        FileOutcome::MovesTo(to) if file.path == other.path() => Some(to.clone()),
        _ => None,
    });
    draft.apply(change)?;
    let Some(archived) = archived else { return Ok(()) };
    redirect(workspace, drafts, other.path(), &archived, |tree, _, _| tree.root != other.tree.root)
}
