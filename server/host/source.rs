//! The types in which a `Host` says which files it loads at start, how much of each, and within which limits.
//! `loading` turns them into what reaches the model.

use std::path::PathBuf;

use crate::syntax::position::Unit;

/// The `Source::reason` of a file such as `CLAUDE.md` or `AGENTS.md`.
pub const INSTRUCTIONS_REASON: &str = "instructions";

/// A file that a host loads at start, if it exists.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    /// Why the file loads, as the label that `memls context` shows beside it, such as "instructions".
    pub reason: &'static str,
    pub part: Part,
    pub limit: Option<Limit>,
    /// A limit on the total size of all the sources that share this same limit. They use it up in loading order.
    pub shared_limit: Option<Limit>,
    /// Whether the host also loads the files that this one names with `@path`.
    pub has_imports: bool,
}

/// How much of a file reaches the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Whole,
    /// All but the front matter.
    Body,
    /// All but the front matter and block comments.
    Uncommented,
    /// What Claude Code loads of a `MEMORY.md`: the `Uncommented` text, up to its limits for an index.
    Index,
    /// Only the `name` and `description` of the front matter, as for a skill.
    Summary,
}

/// A limit on how much of a file a host loads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// The key under `[budget]` that changes it.
    pub setting: &'static str,
    /// The description of that key in the JSON schema of `memls.toml`.
    pub about: &'static str,
    /// The limit, counted in `unit`.
    pub max: usize,
    pub unit: Unit,
    pub overflow: Overflow,
}

/// What the host drops of a file that is over its limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overflow {
    /// The end of the file is cut off.
    End,
    /// The host puts a notice of about `marker` units in place of the middle. Of the room that is left,
    /// `head_percent` goes to the start of the file, and the rest to its end.
    Middle { head_percent: usize, marker: usize },
    /// The file loads whole, but the host saves no new memories to it. Hermes does this.
    NewEntries,
}

impl Source {
    pub fn new(path: PathBuf, reason: &'static str, part: Part) -> Self {
        Self { path, reason, part, limit: None, shared_limit: None, has_imports: false }
    }

    pub fn instructions(path: PathBuf) -> Self {
        Self::new(path, INSTRUCTIONS_REASON, Part::Whole)
    }

    /// A host's rule file that applies in every session, such as a Cursor rule with `alwaysApply`.
    pub fn rule(path: PathBuf) -> Self {
        Self::new(path, "always-on rule", Part::Body)
    }

    /// Gives the file a limit of its own.
    pub fn within(self, limit: Limit) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Gives the file a limit that it shares with others.
    pub fn sharing(self, limit: Limit) -> Self {
        Self { shared_limit: Some(limit), ..self }
    }

    pub fn with_imports(self) -> Self {
        Self { has_imports: true, ..self }
    }
}
