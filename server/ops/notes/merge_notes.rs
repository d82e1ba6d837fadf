//! Merges notes into one of them, and archives the others.

use std::path::PathBuf;

use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::loading::subagent_of;
use crate::ops::error::Result;
use crate::ops::operation::options_for_writing;
use crate::ops::select::SelectError;
use crate::ops::{Operation, Planned};
use crate::refactor::merge::merge;
use crate::write::warnings::Warning;

pub struct MergeNotes {
    pub notes: Vec<PathBuf>,
    /// The note that stays. It may be among `notes` too.
    pub into: PathBuf,
}

impl Operation for MergeNotes {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        options_for_writing(environment, target, &[&self.notes, std::slice::from_ref(&self.into)].concat())
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut others = scope.named_notes_of_any_tree()?;
        // `open_options` put `into` after `notes`, so the last named note is the one that stays.
        let survivor = others.pop().ok_or(SelectError::NoNote)?;
        // A note that is named twice is merged once, where it was first named.
        others.sort_by_key(|note| scope.named.notes.iter().position(|path| path == note.path()));
        others.dedup_by_key(|note| note.path());
        // If the survivor is the only note named, it stays in the list, so that `merge` refuses to merge it into
        // itself.
        if others.len() > 1 {
            others.retain(|note| note.path() != survivor.path());
        }
        let change = merge(scope.workspace, &others, survivor)?;
        // A note passed as `retired` gets a warning if agents are still led to it. The merged notes are not passed, as
        // the merge redirects their incoming links to the survivor.
        let mut planned = Planned::of_refactoring(scope, survivor.tree, change, /* retired */ &[])?;
        for other in others {
            // Warns if text from outside the repository enters a file that git may commit.
            planned.warn_if_published(scope, other.path(), survivor.path());
            // Each subagent loads only its own memory, so the agent that had this note would no longer see its text.
            if subagent_of(other.tree) != subagent_of(survivor.tree) {
                planned
                    .warnings
                    .push(Warning::LeavesAgent(scope.name(other.path()), scope.name(survivor.path())));
            }
        }
        Ok(planned)
    }
}
