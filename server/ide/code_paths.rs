//! Go to definition and hover for a path that a note mentions, such as `src/db.rs:12`. Only a linked Markdown file is
//! read here, as any other may hold secrets that the mask does not know.

use std::path::{Path, PathBuf};

use super::description::{Hover, about_note};
use super::notes_about::notes_about;
use super::preview::{anchor_place, preview};
use crate::drift::code_paths::{project_files, read_page, resolve_path};
use crate::drift::mentions::{Mention, path_mentions};
use crate::note::{Note, PublicText, list_some, public, with_commas};
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::{Slice, Span};
use crate::workspace::{Tree, Workspace, mask_in_tree};

/// How many other notes, or how many moves and deletions, one hover lists.
const MAX_NAMED: usize = 5;

/// Returns the file named at `offset`, and the zero-based line that a suffix such as `:12` or `#setup` gives. A
/// folder gives `None`, as an editor cannot open one.
pub fn definition(tree: &Tree, note: &Note, offset: usize) -> Option<(PathBuf, u32)> {
    let (span, path) = file_at(tree, note, offset).filter(|(_, path)| !tree.disk.is_folder(path))?;
    if let Some(link) = note.link_at(offset)
        && let Some(page) = read_page(tree, &path)
        && let Some(place) = anchor_place(&page, note.slice(link.fragment))
    {
        let line = LineIndex::new(&page.text, Unit::Char).line(place.start());
        return Some((path, u32::try_from(line).ok()?));
    }
    let line = line_suffix(note, span).and_then(|(_, digits)| digits.parse::<u32>().ok());
    Some((path, line.unwrap_or(1).saturating_sub(1)))
}

/// Describes the path at `offset`. A note is described as a link to it would be. Any other file gets its size and the
/// other notes that name it, a linked Markdown file a preview too, and a missing file what git knows of it. `None` in
/// private text.
pub fn hover(workspace: &Workspace, tree: &Tree, note: &Note, offset: usize) -> Option<Hover> {
    let Some((span, path)) = file_at(tree, note, offset) else {
        return about_gone(tree, note, mention_at(note, offset)?);
    };
    if mask_in_tree(tree, note).hides(span) {
        return None;
    }
    // `find_markdown` finds a note, but not a source file that is in a tree only because `CLAUDE.md`, say, imports it.
    if let Some((tree, id)) = workspace.find_markdown(&path) {
        return Some(about_note(tree, id, span));
    }
    // Paths are shown from the top of the project that the notes are about, even if they are kept in the home folder.
    let project = tree.described_project().unwrap_or(&tree.root);
    let size = usize::try_from(tree.disk.stamp(&path).size()).unwrap_or(usize::MAX);
    let mut paragraphs = vec![if tree.disk.is_folder(&path) {
        "Folder".into()
    } else {
        public!("{} bytes", with_commas(size))
    }];
    let others = notes_about(workspace, &path)
        .into_iter()
        .map(|about| about.note)
        .filter(|other| other.path != note.path);
    let mut names: Vec<PublicText> = others.map(|other| short_name(tree, project, other)).collect();
    names.sort();

    if !names.is_empty() {
        paragraphs.push(public!("Also named in {}", list_some(&names, MAX_NAMED)));
    }
    if let Some(link) = note.link_at(offset)
        && let Some(page) = read_page(tree, &path)
    {
        paragraphs.extend(preview(tree, &page, note.slice(link.fragment)));
    }
    Some(Hover { span, title: PublicText::path(project, &path), paragraphs })
}

/// Returns the path of `other` from the root of `tree` if it lies in that dedicated memory folder, and otherwise from
/// the project's top.
fn short_name(tree: &Tree, project: &Path, other: &Note) -> PublicText {
    let is_own = tree.is_dedicated && other.path.starts_with(&tree.root);
    PublicText::path(if is_own { &tree.root } else { project }, &other.path)
}

/// Says in which commit a path that is not on disk was moved or deleted. `None` if git does not know, or if some file
/// of the project still ends with that path, as `db.rs` may mean `src/db.rs`.
fn about_gone(tree: &Tree, note: &Note, mention: Mention) -> Option<Hover> {
    let title = mask_in_tree(tree, note).unhidden(mention.span)?;
    let files = project_files(tree).filter(|files| files.ending_with(mention.path).next().is_none())?;
    let sentences = files.gone(mention.path).take(MAX_NAMED).map(|change| {
        let [from, commit] = [change.from, change.commit].map(PublicText::from_outside);
        match change.to {
            Some(to) => public!("{} moved to {} in {}", from, PublicText::from_outside(to), commit),
            None => public!("{} was deleted in {}", from, commit),
        }
    });
    let paragraphs: Vec<PublicText> = sentences.collect();
    (!paragraphs.is_empty()).then_some(Hover { span: mention.span, title, paragraphs })
}

/// Returns the path at `offset`, in a link or in code, and the file or folder that it names.
fn file_at(tree: &Tree, note: &Note, offset: usize) -> Option<(Span, PathBuf)> {
    let linked = note.link_at(offset).and_then(|link| {
        let (_base_folder, file) = tree.linked_file(note, link)?;
        Some((link.path, file))
    });
    linked.or_else(|| {
        let mention = mention_at(note, offset)?;
        Some((mention.span, resolve_path(tree, note, mention.path)?))
    })
}

/// Returns the path that is written at `offset`. The cursor may also be on a `./` before it or a `:12` after it.
fn mention_at(note: &Note, offset: usize) -> Option<Mention<'_>> {
    path_mentions(note).find(|mention| {
        let dot = if note.text.before(mention.span.start()).ends_with("./") { "./".len() } else { 0 };
        let end = line_suffix(note, mention.span).map_or(mention.span.end(), |(suffix, _)| suffix.end());
        Span::new(mention.span.start() - dot, end).touches(offset)
    })
}

/// Returns the `:12`, `:L12` or `#L12` after `path`, and its digits.
fn line_suffix(note: &Note, path: Span) -> Option<(Span, &str)> {
    let after = note.text.after(path.end());
    let rest = [":L", "#L", ":"].into_iter().find_map(|mark| after.strip_prefix(mark))?;
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next().filter(|digits| !digits.is_empty())?;
    Some((Span::new(path.end(), note.span_of(digits).end()), digits))
}
