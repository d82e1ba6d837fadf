//! Moves notes to the archive, with the reason.

use std::path::PathBuf;

use super::error::NotesError;
use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::ops::error::Result;
use crate::ops::operation::options_for_writing;
use crate::ops::{Operation, Planned};
use crate::refactor::Located;
use crate::refactor::archive::archive;

pub struct Archive {
    pub notes: Vec<PathBuf>,
    pub reason: String,
    /// The note to read instead, if there is one.
    pub replaced_by: Option<PathBuf>,
}

impl Operation for Archive {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        if self.reason.trim().is_empty() {
            return Err(NotesError::EmptyReason.into());
        }
        options_for_writing(environment, target, &[&self.notes, self.replaced_by.as_slice()].concat())
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let (tree, mut ids) = scope.notes()?;
        // `open_options` named the replacement last, after the notes to archive.
        let successor = ids.pop_if(|_| self.replaced_by.is_some());
        let change = archive(tree, &ids, &self.reason, successor)?;
        let retired: Vec<Located> = ids.iter().map(|&id| Located { tree, id }).collect();
        // `retired` lets the plan warn of any line that still leads the agent to an archived note.
        Planned::of_refactoring(scope, tree, change, &retired)
    }
}
