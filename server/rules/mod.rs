//! The rules: one file each, with its text, its check, its fixes and its tests.

mod check;
mod finding;
pub mod fixer;
pub mod guard;
pub mod harm;
#[cfg(test)]
pub mod harness;
mod ignore;
pub mod manual;

mod always_on_budget;
mod body_over_budget;
mod broken_import;
mod broken_link;
mod broken_override;
mod broken_relation;
mod conflict_marker;
mod duplicate_adr_number;
mod duplicate_atom;
mod duplicate_index_entry;
mod duplicate_memory;
mod elided_content;
mod empty_note;
mod evidence;
mod expired_note;
mod file_skipped;
mod hidden_text;
mod index_truncated;
mod instructions_drift;
mod invalid_category;
mod invalid_front_matter;
mod invalid_paths;
mod invalid_tag;
mod invalid_value;
mod links_superseded;
mod load_truncated;
mod long_index_line;
mod malformed_adr;
mod malformed_atom;
mod malformed_private;
mod malformed_recap;
mod misplaced_atom;
mod missing_archive_note;
mod missing_entrypoint;
mod missing_field;
mod missing_from_index;
mod not_loaded;
mod one_way_supersedes;
mod open_contradiction;
mod outdated_adr_table;
mod pending_correction;
mod pin_without_why;
mod private_leak;
mod secret;
mod stale_command;
mod stale_index;
mod stale_name;
mod stale_path;
mod state_mismatch;
mod superseded_in_index;
mod supersedes_cycle;
mod tool_residue;
mod unknown_rule;
mod unknown_state;
mod unquoted_description;
mod unquoted_value;
mod unresolved_wikilink;

pub use check::{Check, Options, check_note, check_tree};
pub use evidence::WantedEvidence;
pub use finding::{Decoration, Finding, Fix, Safety};

use crate::dialect::Dialect;
use crate::workspace::Severity;

pub static RULES: &[&Rule] = &[
    &unquoted_description::RULE,
    &unquoted_value::RULE,
    &invalid_front_matter::RULE,
    &invalid_value::RULE,
    &invalid_category::RULE,
    &body_over_budget::RULE,
    &secret::RULE,
    &one_way_supersedes::RULE,
    &broken_relation::RULE,
    &supersedes_cycle::RULE,
    &stale_index::RULE,
    &outdated_adr_table::RULE,
    &file_skipped::RULE,
    &index_truncated::RULE,
    &missing_from_index::RULE,
    &broken_link::RULE,
    &unresolved_wikilink::RULE,
    &superseded_in_index::RULE,
    &links_superseded::RULE,
    &duplicate_index_entry::RULE,
    &long_index_line::RULE,
    &always_on_budget::RULE,
    &missing_field::RULE,
    &empty_note::RULE,
    &duplicate_memory::RULE,
    &open_contradiction::RULE,
    &stale_path::RULE,
    &stale_name::RULE,
    &stale_command::RULE,
    &expired_note::RULE,
    &conflict_marker::RULE,
    &elided_content::RULE,
    &tool_residue::RULE,
    &hidden_text::RULE,
    &malformed_private::RULE,
    &private_leak::RULE,
    &invalid_tag::RULE,
    &duplicate_adr_number::RULE,
    &malformed_adr::RULE,
    &pending_correction::RULE,
    &state_mismatch::RULE,
    &unknown_state::RULE,
    &missing_entrypoint::RULE,
    &missing_archive_note::RULE,
    &malformed_atom::RULE,
    &misplaced_atom::RULE,
    &duplicate_atom::RULE,
    &malformed_recap::RULE,
    &pin_without_why::RULE,
    &broken_override::RULE,
    &broken_import::RULE,
    &not_loaded::RULE,
    &instructions_drift::RULE,
    &load_truncated::RULE,
    &invalid_paths::RULE,
    &unknown_rule::RULE,
];

/// A rule's text is written here once, and serves `memls rules`, the manual and the editor.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    pub applies: Applies,
    pub summary: &'static str,
    /// Why it matters, and what is exempt.
    pub details: &'static str,
    pub fix: &'static str,
    /// Files that show the fault, in the tests' fixture format.
    pub example: &'static str,
    check: fn(&mut Check),
}

#[derive(Clone, Copy, Debug)]
pub enum Applies {
    /// Transcripts too.
    EveryFile,
    NotesAndInstructions,
    /// Notes, and the instruction files whose host reads front matter as YAML.
    Yaml,
    Notes,
    /// The rule applies to the notes of the dialects that pass this test.
    Dialects(fn(&Dialect) -> bool),
    /// The rule applies to the files named here, which it picks out itself.
    Files(&'static str),
}

/// What the title of the fix that adds an ignore comment starts with.
pub const IGNORE_VERB: &str = "Ignore ";

const INDEXED: Applies = Applies::Dialects(|dialect| dialect.is_indexed);

impl Rule {
    /// Whether it reports nothing until `WantedEvidence` has been gathered.
    pub fn is_slow(&self) -> bool {
        self.name == stale_name::RULE.name
    }

    /// Whether it can be judged before the rest of the tree has been read.
    pub fn needs_only_the_file(&self) -> bool {
        let others = [&invalid_category::RULE, &malformed_private::RULE];
        matches!(self.applies, Applies::EveryFile | Applies::NotesAndInstructions | Applies::Yaml)
            || others.iter().any(|rule| rule.name == self.name)
    }
}

pub fn names() -> Vec<&'static str> {
    RULES.iter().map(|rule| rule.name).collect()
}

pub fn named(name: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name)
}

/// What many rule files use.
mod prelude {
    pub(super) use std::cell::LazyCell;
    pub(super) use std::collections::{BTreeMap, BTreeSet};
    pub(super) use std::path::{Path, PathBuf};

    #[cfg(test)]
    pub(super) use super::harness::{check_fix, check_marks};
    pub(super) use super::{Applies, Check, Decoration, Finding, Fix, Rule, Safety};
    pub(super) use crate::change::{Change, Edit};
    pub(super) use crate::dialect::{
        Loader, adr, capture, claude, conkeeper, open_forge, refine, vocabulary,
    };
    pub(super) use crate::note::{Card, Form, Kind, Link, Note, PublicText, Role, counted, public, record};
    pub(super) use crate::refactor::{front, index, link_edits};
    pub(super) use crate::syntax::paths::file_name;
    pub(super) use crate::syntax::words::{by_likeness, likeness};
    pub(super) use crate::syntax::{Slice, Span};
    pub(super) use crate::workspace::{
        Destination, Key, NoteId, Severity, Tree, mask_of, status, successors,
    };
}
