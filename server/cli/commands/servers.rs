//! `memls hook`, `mcp` and `merge-driver`, which other programs start. `memls lsp` goes straight to `lsp/`.

use std::process::ExitCode;

use crate::cli::args::{McpArgs, MergeDriverArgs};
use crate::cli::console::{CliResult, eprint_line, fail_if, json_object_input, print};
use crate::host::{self, Environment};
use crate::note::{PublicText, public};
use crate::ops::notes::merge_driver::MergeDriver;

/// Returns the value of the hook's `--agent`, without the cost of building clap's parser. Other arguments are ignored,
/// as the hook's command line in the host's settings may have been written by a colleague's newer memls.
pub fn agent_argument() -> Option<String> {
    let arguments = std::env::args_os().filter_map(|argument| argument.into_string().ok());
    let mut from_flag = arguments.skip_while(|argument| !argument.starts_with("--agent"));
    match from_flag.next()?.split_once('=') {
        Some((_, name)) => Some(name.to_owned()),
        None => from_flag.next(),
    }
}

/// Always exits 0: any other code would block the agent's tool or alarm its user. So an `agent` that memls has no hook
/// for is no error, and memls then works out the host from the JSON on standard input.
pub fn hook(environment: &Environment, agent: Option<&str>) -> ExitCode {
    let agent = agent.and_then(host::by_name).filter(|host| !host.events.is_empty());
    let warn = |problem: PublicText| eprint_line(public!("memls hook: {}", problem));
    let answer = || -> CliResult {
        let output = crate::hook::respond(environment, agent, &json_object_input()?)?;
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
