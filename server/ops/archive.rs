//! Moves notes to the archive, with the reason.

use std::path::PathBuf;

use super::error::{Error, Result};
use super::{Operation, Planned};
use crate::engine::{Scope, Snapshot, Target};
use crate::refactor::archive::archive;

pub struct Archive {
    pub notes: Vec<PathBuf>,
    pub reason: String,
    pub replaced_by: Option<PathBuf>,
}

impl Operation for Archive {
    fn open(&self, target: &Target) -> Result<Snapshot> {
        if self.reason.trim().is_empty() {
            return Err(Error::EmptyReason);
        }
        Ok(Snapshot::for_writing(target, &[&self.notes, self.replaced_by.as_slice()].concat())?)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let (tree, mut ids) = scope.notes(self.notes.len() + usize::from(self.replaced_by.is_some()))?;
        let successor = ids.pop_if(|_| self.replaced_by.is_some());
        Planned::across_trees(scope, tree, archive(tree, &ids, &self.reason, successor)?, &ids)
    }
}
