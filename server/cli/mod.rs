//! The command line: parse, call an operation, print.

mod args;
mod commands;
mod console;
mod first_screen;
mod formats;
mod help;
mod history;
mod init;
mod model;
mod progress;
mod projects;
mod review;
mod text_report;
mod trust;
mod view;

use std::io::IsTerminal;
use std::process::ExitCode;

use args::*;
use clap::{CommandFactory, Parser};
use console::{CliError, Exit, complain, print};

use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::ops::notes::archive::Archive;
use crate::ops::notes::move_note::Move;
use crate::ops::notes::supersede::Supersede;
use crate::ops::routines::refine::Refine;
use crate::workspace::skipped_notice;

/// Runs the `memls` command with this process's arguments.
pub fn run() -> ExitCode {
    let environment = &Environment::of_process();
    // The hook runs on an agent's every write, so it does not pay for building the parser.
    let asks_for_help = || std::env::args_os().any(|it| it == "--help" || it == "-h");
    if std::env::args_os().nth(1).is_some_and(|it| it == "hook") && !asks_for_help() {
        return hook(environment);
    }
    if asks_for_help() || std::env::args_os().nth(1).is_some_and(|it| it == "help") {
        // This prints the help and exits, unless `--help` is some flag's value.
        help::command().get_matches();
    }
    let outcome = match Arguments::parse().command {
        None if std::io::stdin().is_terminal() => {
            print(&PublicText::from_outside(help::command().render_help().ansi()))
        }
        None | Some(Command::Lsp(_)) => return crate::lsp::run(environment),
        Some(Command::Hook(_)) => return hook(environment),
        Some(Command::Mcp(McpArgs { folder })) => {
            crate::mcp::run(environment, folder.as_deref()).map_err(CliError::from)
        }
        Some(Command::Check(args)) => commands::check(environment, args),
        Some(Command::Review(args)) => review::run(environment, args),
        Some(Command::View(ViewArgs { path, no_open, port, home, all_projects })) => {
            view::run(environment, path, port, !no_open, home, all_projects)
        }
        Some(Command::Index(args)) => commands::index(environment, args),
        Some(Command::Init(args)) => init::run(environment, args),
        Some(Command::Trust(args)) => trust::run(environment, args),
        Some(Command::Rules(RulesArgs { rule })) => commands::rules(rule.as_deref()),
        Some(Command::Context(args)) => commands::context(environment, args),
        Some(Command::Search(args)) => commands::search(environment, *args),
        Some(Command::Model(action)) => model::run(environment, action),
        Some(Command::Projects(ProjectsArgs { format })) => projects::run(environment, format),
        Some(Command::Adopt(AdoptArgs { folder, root, home, dry_run })) => commands::write(
            environment,
            &crate::ops::notes::adopt::Adopt { folder },
            &Writing { root, home, dry_run },
        ),
        Some(Command::New(what)) => commands::new(environment, *what),
        Some(Command::Supersede(SupersedeArgs { notes, writing })) => {
            commands::write(environment, &Supersede { notes }, &writing)
        }
        Some(Command::Merge(MergeArgs { notes, into, writing })) => commands::write(
            environment,
            &crate::ops::notes::merge_notes::MergeNotes { notes, into },
            &writing,
        ),
        Some(Command::Move(MoveArgs { from, to, writing })) => {
            commands::write(environment, &Move { from, to }, &writing)
        }
        Some(Command::Renumber(RenumberArgs { record, writing })) => {
            commands::write(environment, &crate::ops::notes::renumber::Renumber { record }, &writing)
        }
        Some(Command::MergeDriver(MergeDriverArgs { base, ours, theirs, labels, marker_size })) => {
            commands::merge(&crate::ops::notes::merge_driver::MergeDriver {
                base,
                ours,
                theirs,
                labels,
                marker_size,
            })
        }
        Some(Command::Archive(ArchiveArgs { notes, reason, replaced_by, writing })) => {
            commands::write(environment, &Archive { notes, reason, replaced_by }, &writing)
        }
        Some(Command::History(args)) => history::history(environment, args),
        Some(Command::Undo(UndoArgs { dry_run })) => history::undo(environment, dry_run),
        Some(Command::Restore(args)) => history::restore(environment, args),
        Some(Command::Sync(args)) => commands::sync(environment, &args),
        Some(Command::Refine(RefineArgs { step, writing })) => match step {
            RefineStep::Prepare => commands::write(environment, &Refine::Prepare, &writing),
            RefineStep::Commit => commands::write(environment, &Refine::Commit, &writing),
        },
        Some(Command::Completions(CompletionsArgs { shell })) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "memls", &mut script);
            print(&PublicText::from_outside(String::from_utf8_lossy(&script)))
        }
    };
    for path in environment.trust.skipped() {
        complain(public!("warning: {}", skipped_notice(&environment.cwd, &path)));
    }
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(CliError::Findings) => ExitCode::FAILURE,
        Err(failure) => {
            complain(public!("error: {}", PublicText::from_outside(&failure)));
            let is_refusal = matches!(failure, CliError::Operation(error) if error.is_refusal());
            ExitCode::from(if is_refusal { 1 } else { 2 })
        }
    }
}

/// Always exits 0: any other code would block the agent's tool or alarm its user.
fn hook(environment: &Environment) -> ExitCode {
    let warn = |problem: PublicText| complain(public!("memls hook: {}", problem));
    let answer = || -> Exit {
        let output = crate::hook::respond(environment, &console::standard_input()?)?;
        output.history_warning.into_iter().for_each(warn);
        print(&output.reply)
    };
    std::panic::set_hook(Box::new(move |_| warn("an internal error; the event was let through".into())));
    if let Ok(Err(failure)) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(answer)) {
        warn(PublicText::from_outside(failure));
    }
    ExitCode::SUCCESS
}
