//! The `capture` dialect: short notes whose front matter has a `type`, a `scope` and a `relevance`, filed in folders by
//! kind.
//!
//! ```yaml
//! name: Tile format
//! description: Tiles are served as vectors
//! type: project
//! kind: decision
//! scope: [maps]
//! relevance: when-touching-maps
//! ```
//!
//! Two special notes are of this dialect too. A tier rule is a coding guideline in a folder such as
//! `architectural-rules/`, and a recap is the summary of one session.

use super::budget::{Budget, PresetLookup};
use super::vocabulary::{COMMON_KEYS, NAMED_KEYS, Term};
use super::{Dialect, Loader};
use crate::note::{Card, FrontMatterStyle, Kind, Note};
use crate::syntax::words::slug;

pub static DIALECT: Dialect = Dialect {
    name: "capture",
    recognises: |card| card.kind == Kind::TierRule || card.style == FrontMatterStyle::Capture,
    keys: &[NAMED_KEYS, COMMON_KEYS, CAPTURE_KEYS],
    required_keys,
    default_kind: "lesson",
    // The program that loads these notes silently leaves out one whose front matter is broken.
    loader: Loader::DropsNote,
    budget,
    // The agent finds notes of this dialect through `MEMORY.md`.
    is_indexed: true,
    max_summary_chars: Some(150),
    folder_for,
    ..Dialect::BASE
};

const CAPTURE_KEYS: &[Term] = &[
    Term::new("kind", "What sort of knowledge this is; a lesson if left out"),
    Term::new("scope", "Tags for the areas that the note applies to"),
    Term::new("relevance", "When the note is loaded"),
    Term::new("relations", "Typed links to other notes"),
];

/// The most that one note's body may hold, and the size that it should aim for.
const MAX_BODY_BYTES: usize = 1_000;
const PREFERRED_BODY_BYTES: usize = 600;

/// The limits on all the notes with `relevance: always` together, which are loaded into every prompt.
pub const MAX_ALWAYS_ON_FILES: usize = 20;
pub const MAX_ALWAYS_ON_BYTES: usize = 60_000;

/// Returns the front-matter keys that the note must have. Tier rules and recaps need fewer than other notes.
fn required_keys(card: &Card) -> &'static [&'static str] {
    match card.kind {
        Kind::TierRule => &["name", "description"],
        _ if card.is_recap => &["name", "description", "type", "scope"],
        _ => &["name", "description", "type", "scope", "relevance"],
    }
}

/// Returns the note's size limit. A note should be one short fact. A tier rule lists many facts, so it has only the
/// general limit for a large note.
fn budget(note: &Note, _: PresetLookup) -> Option<Budget> {
    Some(match note.card.kind {
        Kind::TierRule => Budget::large(note),
        _ => Budget { preferred: Some(PREFERRED_BODY_BYTES), ..Budget::bytes(note, MAX_BODY_BYTES) },
    })
}

/// Returns the folder for a new note: that of its `kind`, such as `lessons`, or else that of its `type`. A tier rule
/// goes in a sub-folder for its `scope`, and a recap in `sessions`.
fn folder_for(note_type: &str, kind: Option<&str>, scope: &str) -> String {
    match (kind, note_type) {
        (Some("architectural-rule"), _) => format!("architectural-rules/{scope}"),
        (Some(kind @ ("lesson" | "decision" | "preference" | "warning")), _) => format!("{kind}s"),
        (_, "session-recap") => "sessions".to_owned(),
        _ => slug(note_type),
    }
}
