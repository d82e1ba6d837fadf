//! Records, on both sides, that one note replaces others.

use std::path::PathBuf;

use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::ops::error::Result;
use crate::ops::operation::for_writing;
use crate::ops::select::SelectError;
use crate::ops::{Operation, Planned};
use crate::refactor::across;
use crate::refactor::supersede::supersede;

pub struct Supersede {
    /// Each old note, then the new one.
    pub notes: Vec<PathBuf>,
}

impl Operation for Supersede {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        for_writing(environment, target, &self.notes)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut olds = scope.notes_of_any_tree()?;
        let new = olds.pop().ok_or(SelectError::NoNote)?;
        if olds.iter().any(|old| !old.shares_tree(new)) {
            return Planned::between_trees(scope, across::supersede(scope.workspace, &olds, new)?, &olds);
        }
        let olds: Vec<_> = olds.iter().map(|old| old.id).collect();
        Planned::across_trees(scope, new.tree, supersede(new.tree, &olds, new.id)?, &olds)
    }
}
