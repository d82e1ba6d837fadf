//! Runs an operation that writes, and prints what it wrote. Every such command ends here, and so has `--dry-run`.

use super::args::WriteOptions;
use super::console::{CliResult, print, print_line, print_warnings};
use super::output::diff;
use crate::engine::Target;
use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::ops::{self, Operation, Warning};

impl WriteOptions {
    /// Returns the options for a command that has neither `--root` nor `--home`.
    pub fn from_dry_run(dry_run: bool) -> Self {
        Self { dry_run, ..Self::default() }
    }

    /// Returns which memory the command is to work on, as `--root` and `--home` say.
    pub fn target(&self) -> Target {
        Target { root: self.root.clone(), home: self.home }
    }
}

/// Carries out the operation, or previews it under `--dry-run`. Prints its files, remarks and warnings.
pub fn run(environment: &Environment, operation: &dyn Operation, options: &WriteOptions) -> CliResult {
    let written = ops::run(environment, operation, &options.target(), options.dry_run)?;
    let render = if options.dry_run { diff::unified } else { diff::listing };
    print(&PublicText::render(&*written.files, render))?;
    // A file that could not be read, or trouble with the history, goes to standard error. Other warnings tell what the
    // change leaves to do, and are a part of its result.
    let is_about_input = |warning: &Warning| matches!(warning, Warning::NotRead(..) | Warning::History(_));
    let (about_input, about_change): (Vec<_>, Vec<_>) =
        written.warnings.into_iter().partition(is_about_input);
    print_warnings(&about_input);
    written.remarks.into_iter().try_for_each(print_line)?;
    for warning in about_change {
        print_line(public!("{}", warning))?;
    }
    if written.can_undo {
        print_line("`memls undo` takes this back.")?;
    }
    if options.dry_run {
        print_line("Dry run: nothing was written.")?;
    }
    Ok(())
}
