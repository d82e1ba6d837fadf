//! `Finding`, which is what a rule reports, and `Fix`, which is a way to repair it.

use std::path::PathBuf;
use std::sync::Arc;

use super::Rule;
use crate::change::{Change, Edit};
use crate::note::Note;
use crate::note::PublicText;
use crate::refactor::{Plan, check_allowed};
use crate::syntax::{Span, escape};
use crate::workspace::{Severity, Tree};

/// One fault, at `span` in the note that was checked.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub span: Span,
    pub message: PublicText,
    /// What lies behind this finding and others, said for them all, as in "The folder 'db' does not exist". It is
    /// needed only where their messages differ.
    pub cause: Option<PublicText>,
    pub related: Vec<Related>,
    /// The best first.
    pub fixes: Vec<Fix>,
    pub decoration: Decoration,
    /// Whether no agent or command may add this fault, though its severity is low. A doubtful password is such a one.
    pub always_blocks_writes: bool,
}

/// Another place that a finding points at, such as the first of two copies.
#[derive(Clone, Debug)]
pub struct Related {
    pub path: PathBuf,
    pub span: Span,
    pub message: &'static str,
}

/// How an editor should draw the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decoration {
    Underlined,
    StruckThrough,
    /// Underlined, with this further text dimmed.
    Dimming(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// Keeps every word and has one right answer.
    Safe,
    /// Removes or reinterprets text.
    Unsafe,
    /// One of several answers, offered in the editor only.
    Choice,
}

/// How a fix gets its change.
#[derive(Clone)]
enum Repair {
    /// Edits to the finding's own note.
    Edits(Vec<Edit>),
    /// A change to any files of the tree, worked out only when it is asked for.
    Planned(Arc<dyn Fn(&Tree) -> Plan + Send + Sync>),
}

#[derive(Clone)]
pub struct Fix {
    pub title: PublicText,
    pub safety: Safety,
    repair: Repair,
}

impl std::fmt::Debug for Fix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} ({:?})", self.title, self.safety)
    }
}

impl Fix {
    /// Makes a fix that edits the finding's own note. Every fix is a `Choice` until it is rated otherwise.
    pub fn edits(title: impl Into<PublicText>, edits: impl IntoIterator<Item = Edit>) -> Self {
        let repair = Repair::Edits(edits.into_iter().collect());
        Self { title: title.into(), safety: Safety::Choice, repair }
    }

    pub fn replace(title: impl Into<PublicText>, span: Span, text: impl Into<String>) -> Self {
        Self::edits(title, [Edit::replace(span, text)])
    }

    /// Makes a fix that may change any file of the tree. `plan` runs only when the fix is chosen.
    pub fn planned(
        title: impl Into<PublicText>,
        plan: impl Fn(&Tree) -> Plan + Send + Sync + 'static,
    ) -> Self {
        Self { title: title.into(), safety: Safety::Choice, repair: Repair::Planned(Arc::new(plan)) }
    }

    pub fn rated(self, safety: Safety) -> Self {
        Self { safety, ..self }
    }

    pub fn rated_safe(self) -> Self {
        self.rated(Safety::Safe)
    }

    pub fn rated_unsafe(self) -> Self {
        self.rated(Safety::Unsafe)
    }

    /// Whether it only adds a `memls-ignore` comment. Such a fix is known by the first word of its title.
    pub fn adds_ignore_comment(&self) -> bool {
        self.title.starts_with(super::IGNORE_VERB)
    }

    /// Returns the edits, if they are all to the finding's own note.
    pub fn ready_edits(&self) -> Option<&[Edit]> {
        match &self.repair {
            Repair::Edits(edits) => Some(edits),
            Repair::Planned(_) => None,
        }
    }

    /// Returns the change that the fix makes, where `note` is the finding's note. It is refused if it cannot be
    /// planned, or touches a file that memls may not write.
    pub fn change(&self, tree: &Tree, note: &Note) -> Plan {
        let change = match &self.repair {
            Repair::Edits(edits) => Change::editing(note, edits.clone()),
            Repair::Planned(plan) => plan(tree)?,
        };
        change.files.iter().try_for_each(|file| check_allowed(tree, file))?;
        Ok(change)
    }
}

impl Finding {
    /// Whether the hook refuses an agent's write that adds this finding.
    pub fn blocks_agent(&self) -> bool {
        self.always_blocks_writes
            || self.rule.min_severity_to_block_agent.is_some_and(|least| self.severity >= least)
    }

    /// Whether memls's own commands refuse a write that adds this finding.
    pub(super) fn blocks_commands(&self) -> bool {
        self.always_blocks_writes || self.severity == Severity::Error || self.rule.blocks_commands
    }

    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    pub fn cause(&mut self, cause: Option<PublicText>) -> &mut Self {
        self.cause = cause.map(|cause| cause.map(|text| escape::controls(text).into_owned()));
        self
    }

    pub fn fixes(&mut self, fixes: impl IntoIterator<Item = Fix>) -> &mut Self {
        self.fixes.extend(fixes);
        self
    }

    pub fn fix(&mut self, fix: Fix) -> &mut Self {
        self.fixes([fix])
    }

    pub fn related(&mut self, note: &Note, span: Span, message: &'static str) -> &mut Self {
        self.related.push(Related { path: note.path.clone(), span, message });
        self
    }

    /// Like `related`, pointing at the first line of `note` that says something, such as its name or title.
    pub fn related_note(&mut self, note: &Note, message: &'static str) -> &mut Self {
        self.related(note, note.headline(), message)
    }

    /// Whether the fix that `--fix` would take (see `bulk_fix`) has exactly this safety.
    pub fn has_fix(&self, safety: Safety) -> bool {
        self.bulk_fix().is_some_and(|fix| fix.safety == safety)
    }

    /// Returns the first fix that is not a `Choice`, which is the one that `--fix` can apply.
    pub fn bulk_fix(&self) -> Option<&Fix> {
        self.fixes.iter().find(|fix| fix.safety != Safety::Choice)
    }
}
