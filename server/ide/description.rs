//! The `Hover` type, and the hover that describes a note, which is shown for a link to it and for its path.

use super::budget::budget;
use crate::note::{PublicText, public, with_commas};
use crate::syntax::Span;
use crate::workspace::{NoteId, Tree, successors};

/// What the editor shows in a pop-up at the cursor.
#[derive(Debug)]
pub struct Hover {
    /// The text under the cursor that it is about.
    pub span: Span,
    pub title: PublicText,
    pub paragraphs: Vec<PublicText>,
}

/// Describes a note: its title, description, type, status and size, and what supersedes it.
/// `span` is the text under the cursor, which may be in another note.
pub(super) fn about_note(tree: &Tree, id: NoteId, span: Span) -> Hover {
    let note = tree.note(id);
    let card = tree.card(id);
    // A private note's size is not shown. The size is shown beside a limit only if the dialect sets that limit.
    let size = match budget(tree, note) {
        _ if card.is_private => "private".into(),
        Some(budget) if budget.is_hard_limit => public!("{}", budget),
        _ => public!("{} bytes", with_commas(note.body().len())),
    };
    // Only a decision record has a status to show, such as "accepted".
    let status = card.record.as_ref().map(|record| record.status.clone()).unwrap_or_default();
    // A card is displayed as its path, so the line reads like "db/pool.md · project · 120 bytes".
    let details = [public!("{}", card), card.note_type.clone(), status, size];
    let mut paragraphs = vec![
        card.description.clone(),
        PublicText::join(details.iter().filter(|part| !part.is_empty()), " · "),
    ];
    // The note that replaces it, then the one that replaces that, and so on.
    let chain = PublicText::join(successors(tree, id).into_iter().map(|id| tree.card(id)), " → ");
    if !chain.is_empty() {
        paragraphs.push(public!("Superseded by {}", chain));
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    Hover { span, title: card.title.clone(), paragraphs }
}
