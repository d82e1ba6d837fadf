//! The rules: one file each, with its text, its check, its fixes and its tests. `RULES` lists them, and `Rule` says
//! what each must give. The other modules serve them all:
//!
//! - `absent`: tells a missing file from one that only this checkout lacks.
//! - `check`: runs the rules on a note, and applies the settings to their findings.
//! - `examples`: tells text that a note shows as an example from text that it means.
//! - `finding`: what a rule reports, and the fixes that it offers.
//! - `fixer`: applies many fixes at once, for `--fix`.
//! - `guard`: keeps a command from writing what memls would call an error.
//! - `harm`: holds back a bulk fix that would drop words or expose them.
//! - `harness`: what the rules' tests call.
//! - `ignore`: `memls-ignore` comments.
//! - `manual`: the rules' text as Markdown.
//! - `unlinked_names`: the missing notes that an index names without a link.

mod absent;
mod check;
mod examples;
mod finding;
pub mod fixer;
pub mod guard;
pub mod harm;
#[cfg(test)]
pub mod harness;
mod ignore;
mod link_bases;
pub mod manual;
mod near_files;
mod sample_passwords;
mod set_aside;
mod unlinked_names;

mod always_on_budget;
mod body_over_budget;
mod broken_anchor;
mod broken_import;
mod broken_link;
mod broken_override;
mod broken_relation;
mod conflict_marker;
mod duplicate_adr_number;
mod duplicate_atom;
mod duplicate_index_entry;
mod duplicate_memory;
mod duplicate_passage;
mod elided_content;
mod empty_note;
mod expired_note;
mod file_skipped;
mod hidden_text;
mod index_truncated;
mod instructions_drift;
mod invalid_category;
mod invalid_front_matter;
mod invalid_paths;
mod invalid_tag;
mod invalid_trigger;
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

pub use broken_link::RULE as BROKEN_LINK;
pub use check::{Check, Options, check_note, check_tree};
pub use duplicate_memory::RULE as DUPLICATE_MEMORY;
pub use expired_note::RULE as EXPIRED_NOTE;
pub use finding::{Decoration, Finding, Fix, Safety};
pub use stale_path::RULE as STALE_PATH;

use crate::dialect::Dialect;
use crate::drift::names::WantedNames;
use crate::workspace::{Severity, Tree};

/// Every rule, in the order of the manual.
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
    &broken_anchor::RULE,
    &unresolved_wikilink::RULE,
    &superseded_in_index::RULE,
    &links_superseded::RULE,
    &duplicate_index_entry::RULE,
    &long_index_line::RULE,
    &always_on_budget::RULE,
    &missing_field::RULE,
    &empty_note::RULE,
    &duplicate_memory::RULE,
    &duplicate_passage::RULE,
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
    &invalid_trigger::RULE,
    &unknown_rule::RULE,
];

/// All that is known of a rule. Other code asks these fields, and never compares a rule's name with a literal.
/// The text serves `memls rules`, the manual and the editor.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub severity: Severity,
    pub applies: Applies,
    pub topic: Topic,
    /// Whether the rule can run on a note before the rest of the tree has been read.
    pub needs_only_the_file: bool,
    /// Whether the rule needs git's history. No check asks git itself, so such a rule reports nothing until a caller
    /// has fetched git's answers with `wanted_names(…).gather(…)`.
    pub needs_git_history: bool,
    /// Whether a finding marks the line at which its file passes a limit on size. That line changes with any edit above
    /// it, so `check --since` compares how much text lies beyond it.
    pub marks_a_size_limit: bool,
    /// The hook refuses an agent's write that adds a finding of this severity or above. With `None`, it never does.
    pub min_severity_to_block_agent: Option<Severity>,
    /// Whether memls's own commands refuse a write that adds a finding of this rule, even one that is not an error.
    /// They always refuse to add an error.
    blocks_commands: bool,
    /// Whether the offer to ignore a finding adds a comment for the whole file, and not one above the line.
    needs_file_wide_ignore: bool,
    /// Whether its safe fix may drop words, because it corrects a misspelt key or tag, or an outdated copy of what a
    /// file or its name says. Any other safe fix that drops a word is held back.
    safe_fix_may_drop_words: bool,
    /// Whether its fix edits only `<private>` tags. Any other fix in private text is left for a person to choose.
    fix_edits_only_tags: bool,
    /// Whether a finding may remain after one of its fixes of `Safety::Choice` is applied.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests' harness asks"))]
    choice_may_leave_finding: bool,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// Why it matters, and what is exempt.
    pub details: &'static str,
    /// What its fixes do, and how safe they are.
    pub fix: &'static str,
    /// Files that show the fault. A line `//- path` starts each file, and `(N times) text` stands for N lines.
    pub example: &'static str,
    check: fn(&mut Check),
}

/// What a rule's findings are about, for the code that treats some of them specially. `memls review` sorts by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// No code treats these findings specially.
    General,
    /// Each finding's span is that of one of `Note::secrets`, and its fix redacts it.
    Secret,
    /// A public file shows words of a private note, and the fix removes them.
    PrivateLeak,
    /// Only this topic's fixes can be applied in bulk to a file with a merge conflict.
    MergeConflict,
    /// `MEMORY.md` is too long for the agent to load all of it.
    TruncatedIndex,
    /// The agent never sees some other file, or a part of it.
    NotLoaded,
    /// The text was once true, and no longer is.
    Outdated,
    /// Nothing leads the agent to the note.
    Unreachable,
    /// One line takes too much of the room in an index.
    LongIndexLine,
    /// The finding points at a second note with nearly the same words.
    NearCopy,
    /// The finding points at a second note that says the opposite.
    Contradiction,
}

/// The files that a rule is run on.
#[derive(Clone, Copy, Debug)]
pub enum Applies {
    /// Even the transcripts of sessions, and files that could not be parsed.
    EveryFile,
    NotesAndInstructions,
    /// Notes, and the instruction files whose host reads front matter as YAML.
    Yaml,
    Notes,
    /// The rule applies to the notes of the dialects that pass this test.
    Dialects(fn(&Dialect) -> bool),
    /// The rule is run on notes and instruction files, and its check skips the files that do not concern it. The text
    /// tells the manual which files do.
    Files(&'static str),
}

/// What the title of the fix that adds an ignore comment starts with.
pub const IGNORE_VERB: &str = "Ignore ";

/// The dialects in which `MEMORY.md` lists the notes.
const DIALECTS_WITH_MEMORY_MD: Applies = Applies::Dialects(|dialect| dialect.is_indexed);

impl Rule {
    /// The defaults that a rule starts from.
    const BASE: Self = Self {
        name: "",
        severity: Severity::Warning,
        applies: Applies::Notes,
        topic: Topic::General,
        needs_only_the_file: false,
        needs_git_history: false,
        marks_a_size_limit: false,
        min_severity_to_block_agent: None,
        blocks_commands: false,
        needs_file_wide_ignore: false,
        safe_fix_may_drop_words: false,
        fix_edits_only_tags: false,
        choice_may_leave_finding: false,
        summary: "",
        details: "",
        fix: "",
        example: "",
        check: |_| {},
    };
}

/// Returns what rules need from git's history: whether the code has lost the functions and types that notes mention.
/// Trees that turn those rules off are left out.
pub fn wanted_names<'a>(trees: impl Iterator<Item = &'a Tree>) -> WantedNames {
    let needs_history = |tree: &&Tree| {
        // A rule's setting is `None` if it is turned off.
        RULES.iter().any(|rule| rule.needs_git_history && tree.settings.rules.get(rule.name) != Some(&None))
    };
    WantedNames::of(trees.filter(needs_history))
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
    pub(super) use super::{Applies, Check, Decoration, Finding, Fix, Rule, Safety, Topic};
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
        Destination, Key, NoteId, Severity, Tree, mask_in_tree, status, successors,
    };
}
