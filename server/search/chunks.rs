//! The short, masked texts that stand for a passage's meaning. The model gives each a vector.

use xxhash_rust::xxh3::xxh3_64;

use crate::note::{Mask, Note};
use crate::syntax::text::one_line;
use crate::syntax::{Slice, Span};

/// A hash of a chunk's text.
pub type ChunkId = u64;

const CHUNK_BYTES: usize = 600;
const MOST_BODY_CHUNKS: usize = 2;

pub fn chunk_id(text: &str) -> ChunkId {
    xxh3_64(text.as_bytes())
}

/// Returns what the note is called and how it is described, then the start of its body. An entry has only its text.
pub(super) fn chunks(note: &Note, mask: &Mask, entry: Option<Span>) -> Vec<String> {
    let mut chunks = Vec::new();
    if entry.is_none() {
        let title = note.card.title.replace(['-', '_'], " ");
        chunks.push(format!("{title}. {}", note.card.description).trim_end().before(CHUNK_BYTES).to_owned());
    }
    // Marks and hidden text are left out, so more is read than is kept.
    let text =
        note.slice(entry.unwrap_or(note.span_of(note.body()))).before(4 * CHUNK_BYTES * MOST_BODY_CHUNKS);
    let public: String = mask.public_parts(note.span_of(text)).iter().map(|part| note.slice(*part)).collect();
    let plain = one_line(&public.replace(['*', '`', '#', '|'], ""));
    let mut rest = plain.as_str();
    for _ in 0..MOST_BODY_CHUNKS {
        let most = rest.before(CHUNK_BYTES);
        let end = most.rfind(' ').filter(|_| most.len() < rest.len()).unwrap_or(most.len());
        chunks.push(rest.before(end).to_owned());
        rest = rest.after(end).trim_start();
    }
    chunks.retain(|chunk| chunk.contains(char::is_alphabetic));
    chunks
}
