//! Gives a decision record the next free number: in its file name, its heading, the links to it and its index.

use std::path::PathBuf;

use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::ops::error::Result;
use crate::ops::operation::options_for_writing;
use crate::ops::{Operation, Planned};
use crate::refactor::renumber::renumber;

pub struct Renumber {
    pub record: PathBuf,
}

impl Operation for Renumber {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        options_for_writing(environment, target, std::slice::from_ref(&self.record))
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let (tree, id) = scope.first_named_note()?;
        // No note is superseded or archived by this change.
        let retired = [];
        let mut planned = Planned::of_refactoring(scope, tree, renumber(tree, id)?, &retired)?;
        planned.remarks.push("Where text gives only the old number, check which record it means.".into());
        Ok(planned)
    }
}
