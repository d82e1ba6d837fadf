//! The formats that memory is written in, called dialects. Each is described by one `Dialect`, and other code asks its
//! fields. `docs/formats/` has each format's own page.
//!
//! - `adr`: decision records.
//! - `claude`: Claude Code's auto memory, and its `MEMORY.md`.
//! - `capture`: notes like Claude Code's that also have a scope and a relevance.
//! - `conkeeper`: the fixed files of the ConKeeper plugin.
//! - `open_forge`: notes in folders by state, such as `emerging/`.
//! - `refine`: transcripts, and the atoms distilled from them.
//!
//! The other modules define no `Dialect`:
//!
//! - `budget` limits a note's size.
//! - `new_record` writes a decision record in the style of the other records in its folder.
//! - `pins` reads the list of the one right command for each task.
//! - `recap` reads a model's summary of a session.
//! - `serena` judges the `mem:name` links of the Serena toolkit.
//! - `tags` collects a note's tags.
//! - `tiers` describes the folders of coding guidelines that override one another.
//! - `traits` picks the dialect of a note that shows none.
//! - `vocabulary` lists the keys and values, with their meanings.

pub mod adr;
pub mod budget;
pub mod capture;
pub mod claude;
pub mod conkeeper;
pub mod new_record;
pub mod open_forge;
pub mod pins;
pub mod recap;
pub mod refine;
pub mod serena;
pub mod tags;
pub mod tiers;
mod traits;
pub mod vocabulary;

pub use traits::{Census, Traits, TreeFacts, Vote};

use budget::{Budget, PresetLookup};
use vocabulary::{COMMON_KEYS, NAMED_KEYS, Term};

use crate::note::{Card, Kind, Note};
use crate::syntax::Span;

/// A note is of the first dialect whose `recognises` is true of it, or else of the first whose `claims` is.
pub static DIALECTS: &[&Dialect] = &[
    &adr::DIALECT,
    &PLAIN,
    &capture::DIALECT,
    &claude::DIALECT,
    &refine::DIALECT,
    &open_forge::DIALECT,
    &conkeeper::DIALECT,
];

/// Markdown in no particular format. Journals, instruction files and the list of commands (`Kind::Pins`) are always
/// of this dialect.
pub static PLAIN: Dialect = Dialect {
    name: "plain",
    recognises: |card| card.is_journal || matches!(card.kind, Kind::Instruction | Kind::Pins),
    ..Dialect::BASE
};

/// The first text of a new file.
pub struct Template {
    pub name: &'static str,
    /// The text has `$0` where the cursor goes.
    pub text: String,
}

#[derive(Debug)]
pub struct Dialect {
    pub name: &'static str,
    /// Whether a note is of this dialect by itself, in any tree.
    pub recognises: fn(&Card) -> bool,
    /// Whether a note shows that its whole tree uses this dialect.
    pub marks_tree: fn(&Card) -> bool,
    /// Whether a note that no dialect recognises is of this dialect, given that `marks_tree` is true of a note of its
    /// tree. `Traits` sum up what the tree's notes show.
    pub claims: fn(&Card, Traits) -> bool,
    /// Its front-matter keys, in groups that dialects share.
    pub keys: &'static [&'static [Term]],
    pub required_keys: fn(&Card) -> &'static [&'static str],
    /// The `kind` of a note that names none.
    pub default_kind: &'static str,
    pub loader: Loader,
    /// Returns the note's size against its limit, if the dialect sets one. A preset is a named set of limits,
    /// such as ConKeeper's `economy`.
    pub budget: fn(&Note, PresetLookup) -> Option<Budget>,
    /// Whether the agent finds its notes through `MEMORY.md`.
    pub is_indexed: bool,
    /// The most characters that may follow the link in a line of `MEMORY.md`.
    pub max_summary_chars: Option<usize>,
    /// Whether its notes lie in state folders with entrypoints, are archived by a change of state, and have `#Tags`.
    pub has_states: bool,
    /// Whether its list items are marked with comments such as `<!-- @category: bugfix -->`.
    pub has_marker_comments: bool,
    /// Whether a tag is well formed.
    pub is_tag: fn(&str) -> bool,
    /// Splits a note into the items that search finds one by one. If it returns no spans, the note is searched whole.
    /// These items are not the entries of an index.
    pub search_items: fn(&Note) -> Vec<Span>,
    /// Returns what an empty file starts as, if the dialect has a template of its own.
    pub template: fn(&Card) -> Option<Template>,
    /// Returns the folder for a new note, from the `type`, `kind` and first `scope` of its front matter.
    pub folder_for: fn(&str, Option<&str>, &str) -> String,
}

/// What the loader, the program that reads notes of a dialect for the agent, does with faulty front matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loader {
    /// It stops with an error, or nothing is known of it.
    Fails,
    /// It reads what it can, and lets any key hold any value.
    Forgives,
    /// It leaves the note out without a word.
    DropsNote,
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Dialect {
    /// The defaults that a dialect starts from.
    const BASE: Self = Self {
        name: "",
        recognises: |_| false,
        marks_tree: |_| false,
        claims: |_, _| false,
        keys: &[NAMED_KEYS, COMMON_KEYS],
        required_keys: |_| &[],
        default_kind: "",
        loader: Loader::Fails,
        budget: |_, _| None,
        is_indexed: false,
        max_summary_chars: None,
        has_states: false,
        has_marker_comments: false,
        is_tag: tags::is_plain_tag,
        search_items: |_| Vec::new(),
        template: |_| None,
        folder_for: |_, _, _| String::new(),
    };

    pub fn keys(&self) -> Vec<Term> {
        self.keys.concat()
    }

    pub fn has_key(&self, key: &str) -> bool {
        vocabulary::meaning(&self.keys(), key).is_some()
    }

    /// Whether this dialect is one that a note may get just for showing no sign of any other.
    pub fn is_fallback(&self) -> bool {
        *self == PLAIN || *self == claude::DIALECT
    }
}

/// Whether the file lists other notes for the agent, in any dialect.
pub fn is_index(card: &Card) -> bool {
    card.kind.is_list() || open_forge::is_entrypoint(&card.rel)
}

/// Returns the local date as `YYYY-MM-DD`, for new notes.
pub fn today() -> String {
    jiff::ZonedDateTime::now().date().to_string()
}
