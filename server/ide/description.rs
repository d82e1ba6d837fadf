//! What a hover holds, and the one for a note. `hover.rs` and `code_paths.rs` both show it.

use super::budget::budget;
use crate::note::{PublicText, public, with_commas};
use crate::syntax::Span;
use crate::workspace::{NoteId, Tree, successors};

#[derive(Debug)]
pub struct Hover {
    /// The text under the cursor that it is about.
    pub span: Span,
    pub title: PublicText,
    pub paragraphs: Vec<PublicText>,
}

/// Describes a note: its title, description, type, status and size, and what supersedes it.
pub(super) fn about_note(tree: &Tree, id: NoteId, span: Span) -> Hover {
    let note = tree.note(id);
    let card = tree.card(id);
    let size = match budget(tree, note) {
        _ if card.is_private => "private".into(),
        Some(budget) if budget.is_hard_limit => public!("{}", budget),
        _ => public!("{} bytes", with_commas(note.body().len())),
    };
    let status = card.record.as_ref().map(|record| record.status.clone()).unwrap_or_default();
    let facts = [public!("{}", card), card.note_type.clone(), status, size];
    let mut paragraphs =
        vec![card.description.clone(), PublicText::join(facts.iter().filter(|fact| !fact.is_empty()), " · ")];
    let chain = PublicText::join(successors(tree, id).into_iter().map(|id| tree.card(id)), " → ");
    if !chain.is_empty() {
        paragraphs.push(public!("Superseded by {}", chain));
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    Hover { span, title: card.title.clone(), paragraphs }
}
