//! `memls context --cursor`: writes what a project's other agents load into a Cursor rule,
//! `.cursor/rules/memls-context.mdc`, which Cursor loads in every session.

use std::path::PathBuf;

use crate::change::Change;
use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::note::{CURSOR_RULE, public};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned, context};
use crate::write::cursor_rule::{generate, has_rule, path_in};

pub struct CursorRule {
    /// The folder that the agent starts in.
    pub path: Option<PathBuf>,
}

impl Operation for CursorRule {
    fn open_options(&self, _: &Environment, _: &Target) -> Result<OpenOptions> {
        Ok(context::open_options(&self.path))
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let folder = context::start_folder(scope);
        let project = scope.workspace.layout.project_of(&folder);
        // `generate` makes the rule as it would be after some other change. Here there is no other change.
        let no_pending_change = Change::default();
        let generated = generate(scope, &project, Some(&folder), &no_pending_change)?;
        let mut remarks = Vec::new();
        // There is a file to write only if its text would change.
        if generated.file.is_none() {
            remarks.push(public!("{} is up to date.", CURSOR_RULE));
        }
        for name in generated.ignored.iter().map(|path| scope.name(path)) {
            remarks.push(public!(
                "{} is left out, as git ignores it. To include it, ignore {} too.",
                name,
                CURSOR_RULE
            ));
        }
        Ok(Planned::new(Change { files: generated.file.into_iter().collect() }, remarks))
    }
}

/// Returns the change that brings the Cursor rule up to date, for `memls index`. It is empty if the project has no
/// generated Cursor rule, or if that is outside the paths asked for.
pub fn rebuild(scope: &Scope) -> Result<Change> {
    let project = scope.workspace.layout.project_of(&context::start_folder(scope));
    if !scope.is_asked_for(&path_in(&project)) || !has_rule(scope, &project) {
        return Ok(Change::default());
    }
    // Given no start folder, `generate` keeps the one that the existing rule names.
    let no_pending_change = Change::default();
    let generated = generate(scope, &project, None, &no_pending_change)?;
    Ok(Change { files: generated.file.into_iter().collect() })
}
