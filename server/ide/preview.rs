//! The place that a link's `#fragment` names, and the start of a linked note or section, which the hover over a link
//! shows.

use crate::note::blocks::blocks;
use crate::note::{Kind, Note, PublicText};
use crate::syntax::Span;
use crate::syntax::anchors::Anchors;
use crate::syntax::paths::is_markdown;
use crate::syntax::text::{one_line, shorten};
use crate::workspace::{Tree, mask_in_tree};

const MAX_PARAGRAPHS: usize = 5;
const MAX_PARAGRAPH_CHARS: usize = 300;

/// Whether the editor may quote the file away from its own buffer. A tree also holds imported source files, and raw
/// conversations.
pub(super) fn is_quotable(note: &Note) -> bool {
    is_markdown(note.rel())
        && !note.card.is_private
        && !matches!(note.card.kind, Kind::Inbox | Kind::Transcript)
}

/// Returns the first public paragraphs and list items of the section that `fragment` names, or else of the note.
pub(super) fn preview(tree: &Tree, note: &Note, fragment: &str) -> Vec<PublicText> {
    if !is_quotable(note) {
        return Vec::new();
    }
    let mask = mask_in_tree(tree, note);
    let span = section(note, fragment).unwrap_or(Span::new(note.body_start(), note.text.len()));
    let shown = blocks(note, span)
        .into_iter()
        .map(|block| mask.public(block).map(|text| shorten(&one_line(text), MAX_PARAGRAPH_CHARS)));
    shown.filter(|text| !text.is_empty()).take(MAX_PARAGRAPHS).collect()
}

/// Returns the title of the heading that `fragment` names, or the place of an anchor that is no heading.
pub(super) fn anchor_place(note: &Note, fragment: &str) -> Option<Span> {
    if fragment.is_empty() {
        return None;
    }
    // `Anchors` also takes a comment in a code block for a heading, so a true heading is tried first.
    if let Some(heading) = note.heading_for(fragment) {
        return Some(heading.title);
    }
    let offset = Anchors::of(&note.text).offset_of(fragment)?;
    let heading = note.markdown.headings.iter().find(|heading| heading.span.contains(offset));
    Some(heading.map_or(Span::at(offset), |heading| heading.title))
}

/// Returns the section that holds the anchor.
fn section(note: &Note, fragment: &str) -> Option<Span> {
    let anchor = anchor_place(note, fragment)?.start();
    let index = note.markdown.headings.iter().rposition(|heading| heading.span.start() <= anchor)?;
    Some(note.markdown.section(&note.text, index))
}
