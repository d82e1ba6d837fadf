//! `memls hook`, `mcp` and `merge-driver`, which other programs start. `memls lsp` goes straight to `lsp/`.

use std::process::ExitCode;

use crate::cli::args::{McpArgs, MergeDriverArgs};
use crate::cli::console::{CliResult, eprint_line, fail_if, print, standard_input};
use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::ops::notes::merge_driver::MergeDriver;

/// Always exits 0: any other code would block the agent's tool or alarm its user.
pub fn hook(environment: &Environment) -> ExitCode {
    let warn = |problem: PublicText| eprint_line(public!("memls hook: {}", problem));
    let answer = || -> CliResult {
        let output = crate::hook::respond(environment, &standard_input()?)?;
        output.history_warning.into_iter().for_each(warn);
        print(&output.reply)
    };
    // Not even a panic may change the exit code, or show a backtrace to the user.
    std::panic::set_hook(Box::new(move |_| warn("an internal error; the event was let through".into())));
    if let Ok(Err(error)) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(answer)) {
        warn(PublicText::from_outside(error));
    }
    ExitCode::SUCCESS
}

pub fn mcp(environment: &Environment, args: McpArgs) -> CliResult {
    Ok(crate::mcp::run(environment, args.folder.as_deref())?)
}

/// Exits 1 if a conflict is left, as git expects of a merge driver.
pub fn merge_driver(args: MergeDriverArgs) -> CliResult {
    let MergeDriverArgs { base, ours, theirs, labels, marker_size } = args;
    let is_clean = MergeDriver { base, ours, theirs, labels, marker_size }.run()?;
    fail_if(!is_clean)
}
