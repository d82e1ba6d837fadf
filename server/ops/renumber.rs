//! Gives a decision record the next free number: in its name, its heading, its links and its index.

use std::path::PathBuf;

use super::error::{Error, Result};
use super::{Operation, Planned};
use crate::engine::{Scope, Snapshot, Target};
use crate::refactor::numbering::renumber;

pub struct Renumber {
    pub record: PathBuf,
}

impl Operation for Renumber {
    fn open(&self, target: &Target) -> Result<Snapshot> {
        Ok(Snapshot::for_writing(target, std::slice::from_ref(&self.record))?)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let (tree, id) = scope.note_at(scope.paths.first().ok_or(Error::NoNote)?)?;
        let mut planned = Planned::across_trees(scope, tree, renumber(tree, id)?, &[])?;
        planned.remarks.push("Where text gives only the old number, check which record it means.".into());
        Ok(planned)
    }
}
