//! `memls supersede`: records that one note replaces others, in the new note and in each old one.

use std::path::PathBuf;

use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::ops::error::Result;
use crate::ops::operation::options_for_writing;
use crate::ops::select::SelectError;
use crate::ops::{Operation, Planned};
use crate::refactor::supersede::supersede;

pub struct Supersede {
    /// Each old note, then the new one.
    pub notes: Vec<PathBuf>,
}

impl Operation for Supersede {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        options_for_writing(environment, target, &self.notes)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        // The scope has the notes that `open_options` named, in that order. They may be in different trees.
        let mut olds = scope.named_notes_of_any_tree()?;
        let new = olds.pop().ok_or(SelectError::NoNote)?;
        // The old notes are passed again as the retired ones, to warn of any line that still leads the agent to them.
        Planned::of_refactoring(scope, new.tree, supersede(&olds, new)?, &olds)
    }
}
