//! The short, masked texts that stand for a passage's meaning. Its vector is the mean of theirs.

use xxhash_rust::xxh3::xxh3_64;

use crate::note::{Mask, Note};
use crate::syntax::text::one_line;
use crate::syntax::{Slice, Span};

/// More of a note finds no more answers, and takes longer to index.
const MOST_BYTES: usize = 600;

/// A hash of a gist's texts.
pub type GistId = u64;

pub struct Gist {
    pub texts: Vec<String>,
}

impl Gist {
    /// Takes what the note is called and how it is described, then the start of its body. An entry has only its text.
    pub(super) fn of(note: &Note, mask: &Mask, entry: Option<Span>) -> Self {
        let mut texts = Vec::new();
        if entry.is_none() {
            let title = note.card.title.replace(['-', '_'], " ");
            texts.push(opening(&format!("{title}. {}", note.card.description)));
        }
        // Marks and hidden text are left out, so more is read than is kept.
        let text = note.slice(entry.unwrap_or(note.span_of(note.body()))).before(8 * MOST_BYTES);
        let public: String =
            mask.public_parts(note.span_of(text)).iter().map(|part| note.slice(*part)).collect();
        texts.push(opening(&public.replace(['*', '`', '#', '|'], "")));
        texts.retain(|text| text.contains(char::is_alphabetic));
        Self { texts }
    }

    pub fn id(&self) -> GistId {
        xxh3_64(self.texts.join("\n").as_bytes())
    }
}

/// Returns the first words, on one line.
fn opening(text: &str) -> String {
    let line = one_line(text);
    let most = line.before(MOST_BYTES);
    most.before(most.rfind(' ').filter(|_| most.len() < line.len()).unwrap_or(most.len())).to_owned()
}
