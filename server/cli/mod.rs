//! The command line: parses the arguments, calls an operation of `ops/`, and prints its result.
//!
//! | Module | Job |
//! |---|---|
//! | `args` | Declares every command and flag |
//! | `help` | Lays out `--help`, with examples |
//! | `commands` | One function for each command |
//! | `writing` | Runs an operation that writes, and prints what it wrote |
//! | `output` | Turns results into text or JSON |
//! | `console` | Standard input, output and error |
//! | `progress` | The progress bar |
//!
//! To add a command, follow the list in `ops/mod.rs`.

mod args;
mod commands;
mod console;
mod help;
mod output;
mod progress;
mod writing;

use std::io::IsTerminal;
use std::process::ExitCode;

use args::{Arguments, Command};
use clap::Parser;
use commands::{check, find, get_back, servers, set_up, write};
use console::{CliError, CliResult, eprint_line, print};

use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::workspace::skipped_notice;

/// Runs the `memls` command with this process's arguments.
pub fn run() -> ExitCode {
    let environment = &Environment::of_process();
    // The command's name follows the program's.
    let is_command = |name: &str| std::env::args_os().nth(1).is_some_and(|argument| argument == name);
    let asks_for_help = || std::env::args_os().any(|argument| argument == "--help" || argument == "-h");
    // The hook runs on an agent's every write, so it does not pay for building the parser.
    if is_command("hook") && !asks_for_help() {
        return servers::hook(environment, servers::agent_argument().as_deref());
    }
    if asks_for_help() || is_command("help") {
        // `help::command` is the parser with the examples added. It prints the help and exits, unless `--help` is some
        // flag's value.
        help::command().get_matches();
    }
    match Arguments::parse().command {
        Some(command) => dispatch(environment, command),
        None if std::io::stdin().is_terminal() => {
            let help = PublicText::from_outside(help::command().render_help().ansi());
            finish(environment, print(&help))
        }
        // An editor may start the language server with no argument.
        None => crate::lsp::run(environment),
    }
}

fn dispatch(environment: &Environment, command: Command) -> ExitCode {
    let outcome = match command {
        Command::Status(args) => check::status(environment, &args),
        Command::Check(args) => check::check(environment, args),
        Command::Review(args) => check::review(environment, args),
        Command::Context(args) => check::context(environment, args),
        Command::Triggers(args) => check::triggers(environment, &args),
        Command::Rules(args) => check::rules(args),

        Command::Search(args) => find::search(environment, *args),
        Command::Sessions(args) => find::sessions(environment, args),
        Command::View(args) => find::view(environment, args),
        Command::Projects(args) => find::projects(environment, args),

        Command::New(args) => write::new(environment, *args),
        Command::Supersede(args) => write::supersede(environment, args),
        Command::Merge(args) => write::merge(environment, args),
        Command::Move(args) => write::move_note(environment, args),
        Command::Archive(args) => write::archive(environment, args),
        Command::Unarchive(args) => write::unarchive(environment, args),
        Command::Renumber(args) => write::renumber(environment, args),
        Command::Index(args) => write::index(environment, args),
        Command::Sync(args) => write::sync(environment, &args),
        Command::Refine(args) => write::refine(environment, args),

        Command::Undo(args) => get_back::undo(environment, args),
        Command::Restore(args) => get_back::restore(environment, args),
        Command::History(args) => get_back::history(environment, args),
        Command::Adopt(args) => get_back::adopt(environment, args),

        Command::Init(args) => set_up::init(environment, args),
        Command::Trust(args) => set_up::trust(environment, args),
        Command::Model(action) => set_up::model(environment, action),
        Command::Completions(args) => set_up::completions(args),

        // `lsp` and `hook` skip `finish`, as their exit codes are fixed by LSP and by the agents' hook protocols.
        Command::Lsp(_) => return crate::lsp::run(environment),
        Command::Hook(args) => return servers::hook(environment, args.agent.as_deref()),
        Command::Mcp(args) => servers::mcp(environment, args),
        Command::MergeDriver(args) => servers::merge_driver(args),
    };
    finish(environment, outcome)
}

/// Prints the paths that were skipped as untrusted, and the error if there is one. The exit code is 1 for findings
/// and refusals, and 2 for any other error.
fn finish(environment: &Environment, outcome: CliResult) -> ExitCode {
    for path in environment.trust.refused_paths() {
        eprint_line(public!("warning: {}", skipped_notice(&environment.cwd, &path)));
    }
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The command has printed why it fails, as `check` does with its findings.
        Err(CliError::AlreadyReported) => ExitCode::FAILURE,
        Err(error) => {
            eprint_line(public!("error: {}", PublicText::from_outside(&error)));
            let is_refusal = matches!(error, CliError::Operation(cause) if cause.is_refusal());
            ExitCode::from(if is_refusal { 1 } else { 2 })
        }
    }
}
