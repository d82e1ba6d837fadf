//! Go to definition, find references and rename. Each starts from the `Subject` under the cursor.

use std::path::PathBuf;

use super::preview::anchor_place;
use super::{citations, code_paths};
use crate::dialect::tags;
use crate::note::{Form, Link, Note, PublicText};
use crate::refactor::moves::in_tree;
use crate::refactor::{Plan, Refusal, rename};
use crate::syntax::Span;
use crate::syntax::paths::{join, without_extension};
use crate::workspace::{Destination, NoteId, Tree, Workspace};

/// What is under the cursor.
pub enum Subject<'a> {
    Link(&'a Link),
    Tag(Span),
    /// The value of `name` in the front matter.
    Name(Span),
    /// Anywhere else: the note itself.
    Note,
}

pub fn subject<'a>(tree: &Tree, note: &'a Note, offset: usize) -> Subject<'a> {
    if let Some(link) = note.link_at(offset) {
        return Subject::Link(link);
    }
    let tags = tags::spans_in(note, tree.dialect(&note.card));
    if let Some(tag) = tags.into_iter().find(|tag| tag.touches(offset)) {
        return Subject::Tag(tag);
    }
    match note.value("name") {
        Some(name) if name.span.touches(offset) => Subject::Name(name.span),
        _ => Subject::Note,
    }
}

/// A file and a place in it. The place is the start of the file where nothing more exact is known.
#[derive(Debug, PartialEq)]
pub struct FileSpan {
    pub path: PathBuf,
    pub span: Span,
}

/// Returns the file that a link leads to. `None` if the link is broken.
pub fn file_of(tree: &Tree, note: &Note, link: &Link) -> Option<PathBuf> {
    match tree.destination(note, link) {
        Destination::Note(id) => Some(tree.note(id).path.clone()),
        Destination::File(path) => Some(path),
        Destination::Missing => None,
    }
}

/// Returns the file that a link leads to, and the heading that the link names in it.
pub fn target_of(tree: &Tree, note: &Note, link: &Link) -> Option<FileSpan> {
    match tree.destination(note, link) {
        Destination::Note(id) => Some(heading_or_start(tree.note(id), note.slice(link.fragment))),
        Destination::File(path) => Some(FileSpan { path, span: Span::at(0) }),
        Destination::Missing => None,
    }
}

/// Like `target_of`, for use at start-up, before the tree's notes have been read. Returns `None` unless the answer
/// is certain without them.
pub fn target_without_tree(tree: &Tree, note: &Note, link: &Link) -> Option<FileSpan> {
    let name = link.target(note).text;
    match link.form {
        // A `#heading` can be found only once its note has been read.
        _ if !link.fragment.is_empty() => None,
        // A path names its file, whatever the other notes hold.
        Form::Path | Form::Import => target_of(tree, note, link),
        // `[[pool]]`, or `mem:pool` as the Serena toolkit writes it, may match several notes. The best match has
        // `name: pool` and lies in the linking note's folder. If `pool.md` there has that name, no unread note can win.
        Form::Wiki | Form::Mem if !name.contains(['/', '\\']) => {
            let path = tree.path_of(&join(note.card.folder(), &format!("{name}.md")));
            let beside = tree.read_note(&path, tree.disk.read(&path)?);
            (*beside.card.name == name).then_some(FileSpan { path, span: Span::at(0) })
        }
        _ => None,
    }
}

/// Returns the note that a link leads to, in its own tree or in another.
pub fn linked_note<'a>(
    workspace: &'a Workspace,
    tree: &'a Tree,
    note: &Note,
    link: &Link,
) -> Option<(&'a Tree, NoteId)> {
    match tree.destination(note, link) {
        Destination::Note(id) => Some((tree, id)),
        // The file is no note of this tree, but may be a note of another.
        Destination::File(path) => workspace.find_markdown(&path),
        Destination::Missing => None,
    }
}

/// Where the thing under the cursor is defined.
pub enum Definition {
    Places(Vec<FileSpan>),
    /// A file of the project, which is not read, and a zero-based line in it.
    Line(PathBuf, u32),
}

/// Returns the first of these that is at `offset`: a linked note, a file of the project, any other linked file, or a
/// decision record cited as `ADR-052`. A tag is defined nowhere, so for a tag this returns its uses.
pub fn definition(workspace: &Workspace, tree: &Tree, note: &Note, offset: usize) -> Definition {
    let places = match subject(tree, note, offset) {
        Subject::Link(link) => {
            let target = linked_note(workspace, tree, note, link);
            target
                .map(|(tree, id)| heading_or_start(tree.note(id), note.slice(link.fragment)))
                .into_iter()
                .collect()
        }
        Subject::Tag(tag) => tag_uses(tree, note.slice(tag)),
        Subject::Name(_) | Subject::Note => Vec::new(),
    };
    if !places.is_empty() {
        return Definition::Places(places);
    }
    if let Some((path, line)) = code_paths::definition(tree, note, offset) {
        return Definition::Line(path, line);
    }
    if let Some(target) = note.link_at(offset).and_then(|link| target_of(tree, note, link)) {
        return Definition::Places(vec![target]);
    }
    let cited = citations::citation_at(note, offset).into_iter();
    let records = cited.flat_map(|(_, number)| citations::records(workspace, tree, note, number));
    Definition::Places(records.map(|(tree, id)| heading_or_start(tree.note(id), /* fragment */ "")).collect())
}

/// Returns the heading that `fragment` names, or else the start of the note.
fn heading_or_start(note: &Note, fragment: &str) -> FileSpan {
    FileSpan { path: note.path.clone(), span: anchor_place(note, fragment).unwrap_or(Span::at(0)) }
}

fn tag_uses(tree: &Tree, tag: &str) -> Vec<FileSpan> {
    let mut uses = Vec::new();
    for note in tree.ids_by_path().into_iter().map(|id| tree.note(id)) {
        let tags = tags::spans_in(note, tree.dialect(&note.card)).into_iter();
        uses.extend(
            tags.filter(|span| note.slice(*span) == tag)
                .map(|span| FileSpan { path: note.path.clone(), span }),
        );
    }
    uses
}

/// Returns the uses of the tag at `offset`, or the links to the note that is linked there, or else the links to this
/// note.
/// `with_declaration` is LSP's option to list the linked note itself too.
pub fn references(
    workspace: &Workspace,
    tree: &Tree,
    id: NoteId,
    offset: usize,
    with_declaration: bool,
) -> Vec<FileSpan> {
    let note = tree.note(id);
    let wanted = match subject(tree, note, offset) {
        Subject::Tag(tag) => return tag_uses(tree, note.slice(tag)),
        Subject::Link(link) => linked_note(workspace, tree, note, link),
        _ => Some((tree, id)),
    };
    let Some((tree, wanted)) = wanted else { return Vec::new() };
    let target = tree.note(wanted);
    let outside = workspace.links_from_other_trees(tree, &target.path).into_iter();
    let links = tree.backlinks(wanted).into_iter().chain(outside.map(|(_, note, link)| (note, link)));
    let declaration =
        with_declaration.then(|| FileSpan { path: target.path.clone(), span: target.headline() });
    declaration
        .into_iter()
        .chain(links.map(|(source, link)| FileSpan { path: source.path.clone(), span: link.span }))
        .collect()
}

/// What a rename changes: a note's file name, the `name` in its front matter, or a tag throughout the tree.
enum RenameTarget<'a> {
    File(NoteId),
    Name(NoteId),
    Tag(&'a str),
}

/// Returns the span that a rename at `offset` starts from, the present name, and what is renamed.
fn rename_target<'a>(tree: &'a Tree, id: NoteId, offset: usize) -> Option<(Span, &'a str, RenameTarget<'a>)> {
    let note = tree.note(id);
    match subject(tree, note, offset) {
        Subject::Tag(tag) => Some((tag, note.slice(tag), RenameTarget::Tag(note.slice(tag)))),
        Subject::Name(name) => Some((name, note.slice(name), RenameTarget::Name(id))),
        Subject::Link(link) => {
            let target = tree.follow(note, link)?;
            let card = tree.card(target);
            let written = note.slice(link.path);
            // If the link spells the target's `name` and not its file's stem, the `name` is renamed. Otherwise the
            // file is.
            let is_name = link.form != Form::Path && *card.name == *written && card.stem() != written;
            // The span must hold the cursor, so it is the whole link if the cursor is on the link's label.
            let span = if link.path.touches(offset) { link.path } else { link.span };
            if is_name {
                return Some((span, written, RenameTarget::Name(target)));
            }
            Some((span, card.stem(), RenameTarget::File(target)))
        }
        Subject::Note => Some((Span::at(offset), note.card.stem(), RenameTarget::File(id))),
    }
}

/// Returns the text that a rename at `offset` would replace, and the name to offer for editing.
pub fn prepare_rename(tree: &Tree, id: NoteId, offset: usize) -> Option<(Span, PublicText)> {
    let (span, name, _) = rename_target(tree, id, offset)?;
    // The name is raw text of the note, so any secret in it is redacted.
    Some((span, PublicText::from_outside(tree.settings.scanner.redact(name))))
}

/// Plans the rename of the tag, `name` or file at `offset`. A new file name with a slash is a path from the tree's
/// root.
pub fn rename(tree: &Tree, id: NoteId, offset: usize, new: &str) -> Plan {
    let new = new.trim();
    match rename_target(tree, id, offset) {
        Some((.., RenameTarget::Tag(old))) => rename::rename_tag(tree, old, new),
        Some((.., RenameTarget::Name(id))) => rename::rename_name(tree, id, new),
        Some((.., RenameTarget::File(id))) => {
            let folder = if new.contains('/') { "" } else { tree.card(id).folder() };
            in_tree::move_note(tree, id, &join(folder, &format!("{}.md", without_extension(new))))
        }
        None => Err(Refusal::LinkLeadsNowhere),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_link_is_followed_without_its_tree_only_where_no_other_note_could_win() {
        let fixture = Fixture::new(
            "
            //- .claude/memory/a.md
            [[pool]] [[cache]] [c](cache.md) [p](pool.md#size)
            //- .claude/memory/pool.md
            ---
            name: pool
            ---
            //- .claude/memory/cache.md
            Outranked.
            //- .claude/memory/redis.md
            ---
            name: cache
            ---
            ",
        );
        let (workspace, path) = (fixture.workspace(), fixture.path(".claude/memory/a.md"));
        let (whole, id) = workspace.find(&path).unwrap();
        let note = whole.note(id);
        let (alone, _) = Tree::of_obvious_memory(&workspace.layout, &path, note.text.clone()).unwrap();
        let early: Vec<_> = note.links.iter().map(|link| target_without_tree(&alone, note, link)).collect();
        let late = |link: usize| target_of(whole, note, &note.links[link]);
        assert_eq!(early, [late(0), None, late(2), None]);
        assert_eq!(early.iter().flatten().count(), 2);
    }
}
