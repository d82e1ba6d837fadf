//! Keeps each link leading where it did, when `memls adopt` copies the notes of one tree (the source) into another.

use super::NewRels;
use crate::change::edits::apply_edits;
use crate::change::{Change, Edit};
use crate::note::{Form, Kind, Link, Note, Target};
use crate::refactor::link_edits::{path_edit, replace_link_name};
use crate::refactor::mentions;
use crate::syntax::paths::{file_name, is_markdown, parent_of, relative, relative_to, without_extension};
use crate::workspace::{Destination, Tree};

/// Rewrites the source's notes for their new places.
pub(super) struct Relinker<'a> {
    pub source: &'a Tree,
    /// The receiving tree, with the copies in it.
    pub merged: &'a Tree,
    /// Each source file's path in the receiving tree. It differs if the name was taken, or the copy has moved.
    pub new_rels: &'a NewRels,
}

impl Relinker<'_> {
    /// Returns the path in the receiving tree of the source file at `rel`.
    fn new_rel_of<'a>(&'a self, rel: &'a str) -> &'a str {
        self.new_rels.get(rel).map_or(rel, String::as_str)
    }

    /// Returns the text of the note's copy, with its links and its mentions of renamed notes brought up to date.
    pub(super) fn text_of_copy(&self, note: &Note) -> String {
        // A transcript records what was said, so it is never rewritten.
        if note.card.kind == Kind::Transcript {
            return note.text.to_string();
        }
        let mut edits: Vec<Edit> = note.links.iter().filter_map(|link| self.edit_for(note, link)).collect();
        let renamed = self.new_rels.iter().filter(|(rel, new_rel)| rel != new_rel);
        let renamed =
            renamed.filter_map(|(rel, new_rel)| Some((self.source.at(rel)?, new_rel.as_str()))).collect();
        edits.extend(mentions::Mentions::of(self.source, &renamed).rewrite(note));
        apply_edits(&note.text, &edits)
    }

    /// Returns the edit that `link` needs in the copy, if any.
    fn edit_for(&self, note: &Note, link: &Link) -> Option<Edit> {
        let copy_rel = self.new_rel_of(note.rel());
        let path = match self.source.destination(note, link) {
            Destination::Note(id) => {
                return edit_leading_to(
                    self.merged,
                    note,
                    copy_rel,
                    link,
                    self.new_rel_of(&self.source.card(id).rel),
                );
            }
            Destination::File(path) if link.form == Form::Path => path,
            _ => return None,
        };
        // The link is to a file that is not a note. Such a file is copied too if it lies within the source, and
        // otherwise stays where it is.
        let target = match self.source.rel_of(&path) {
            // The copy has the same path in its tree, so the link still leads to it.
            Some(rel) if self.new_rel_of(&rel) == rel => return None,
            Some(rel) => self.merged.path_of(self.new_rel_of(&rel)),
            None => path,
        };
        Some(path_edit(note, link, &relative_to(parent_of(&self.merged.path_of(copy_rel)), &target)))
    }
}

/// Spells out the receiving tree's own links that an adopted note's name would otherwise take over. `[[cache]]`
/// becomes `[[db/cache]]` if it would now lead to an adopted `cache.md`.
pub(super) fn disambiguate_existing_links(tree: &Tree, merged: &Tree) -> Change {
    let mut change = Change::default();
    for note in tree.notes().filter(|note| note.card.kind != Kind::Transcript) {
        // As in `text_of_copy`, a transcript is never rewritten. In other notes, each link must lead to the same note
        // in `merged` as it did in `tree`, the receiving tree before the copies.
        let edit =
            |link| edit_leading_to(merged, note, note.rel(), link, &tree.card(tree.follow(note, link)?).rel);
        change.edit(note, note.links.iter().filter_map(edit));
    }
    change
}

/// Returns the edit that makes `link` of `note` lead to `target_rel`. `from` is the note's path in `merged`. `None` if
/// the link needs no edit, or no spelling would work.
fn edit_leading_to(merged: &Tree, note: &Note, from: &str, link: &Link, target_rel: &str) -> Option<Edit> {
    let old = link.target(note).text;
    // If the target is a copy that has been deleted, the link must lead nowhere, and not to a note of the same name.
    let target = merged.at(target_rel);
    let leads_there =
        |text: &str| merged.resolve(from, &Target { form: link.form, text: text.into() }) == target;
    // A link by number, such as `ADR-007`, has no longer spelling to change to.
    if leads_there(&old) || link.form == Form::Number {
        return None;
    }
    if matches!(link.form, Form::Path | Form::Import) {
        return Some(path_edit(note, link, &relative(note.card.folder(), target_rel)));
    }
    // The shortest spelling that leads to the right note is used.
    [file_name(target_rel).to_owned(), target_rel.to_owned(), format!("./{target_rel}")].iter().find_map(
        |path| {
            let text = if is_markdown(&old) { path } else { without_extension(path) };
            leads_there(text).then(|| replace_link_name(note, link, text))
        },
    )
}
