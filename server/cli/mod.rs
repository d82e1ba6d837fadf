//! The command line: parse, call, print.

mod aftermath;
mod args;
mod baseline;
mod check;
mod console;
mod context;
mod diff;
mod formats;
mod new;
mod refine;
mod reshape;
mod search;
mod sight;
mod sync;
mod text_report;
mod write;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::change::Refusal;
use crate::refactor::state_file::Damaged;
use crate::rules::{self, RULES};
use crate::workspace::settings::suggestion;
use args::{Arguments, Command};
use console::{complain, print};

/// Why a command did not end with 0.
#[derive(Debug)]
enum Failure {
    /// Exit 1, with nothing more to say.
    Findings,
    /// Exit 1.
    Refused(String),
    /// Exit 2: a wrong call, bad settings, a damaged state file or an unreadable path.
    Wrong(String),
}

type Exit<T = ()> = Result<T, Failure>;

impl From<Refusal> for Failure {
    fn from(Refusal(reason): Refusal) -> Self {
        Self::Refused(reason)
    }
}

impl From<Damaged> for Failure {
    fn from(Damaged(reason): Damaged) -> Self {
        Self::Wrong(reason)
    }
}

/// Runs the `memls` command with this process's arguments.
pub fn run() -> ExitCode {
    // The hook runs on an agent's every write, so it does not pay for building the parser.
    if std::env::args_os().nth(1).is_some_and(|it| it == "hook")
        && !std::env::args_os().any(|it| it == "--help" || it == "-h")
    {
        return hook();
    }
    let outcome = match Arguments::parse().command {
        None if std::io::stdin().is_terminal() => {
            print(&Arguments::command().render_help().ansi().to_string())
        }
        None | Some(Command::Lsp { .. }) => return crate::lsp::run(),
        Some(Command::Hook) => return hook(),
        Some(Command::Check(args)) => check::run(&args),
        Some(Command::Index(args)) => reshape::index(&args),
        Some(Command::Rules { rule }) => explain(rule.as_deref()),
        Some(Command::Context(args)) => context::run(&args),
        Some(Command::Search(args)) => search::run(&args),
        Some(Command::New(what)) => new::run(&what),
        Some(Command::Supersede { notes, writing }) => reshape::supersede(&notes, &writing),
        Some(Command::Move { from, to, writing }) => reshape::move_note(&from, &to, &writing),
        Some(Command::Archive(args)) => reshape::archive(&args),
        Some(Command::Sync(args)) => sync::run(&args),
        Some(Command::Refine { step, writing }) => refine::run(step, &writing),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "memls", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    };
    let (code, reason) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Findings) => return ExitCode::FAILURE,
        Err(Failure::Refused(reason)) => (1, reason),
        Err(Failure::Wrong(reason)) => (2, reason),
    };
    complain(&format!("error: {reason}"));
    ExitCode::from(code)
}

/// Always 0: any other code would block the agent's tool or alarm its user.
fn hook() -> ExitCode {
    std::panic::set_hook(Box::new(|_| complain("memls hook: an internal error; the event was let through")));
    drop(std::panic::catch_unwind(|| {
        match console::standard_input()
            .map_err(|_| "standard input is not text".to_owned())
            .and_then(|it| crate::hook::respond(&it))
        {
            Ok(response) => {
                response.warnings.iter().for_each(|warning| complain(&format!("memls hook: {warning}")));
                response.reply.into_iter().for_each(|reply| drop(print(&format!("{reply}\n"))));
            }
            Err(reason) => complain(&format!("memls hook: {reason}")),
        }
    }));
    ExitCode::SUCCESS
}

fn rule_named(name: &str) -> Exit<&'static rules::Rule> {
    rules::named(name)
        .ok_or_else(|| Failure::Wrong(format!("unknown rule `{name}`{}", suggestion(name, rules::names()))))
}

fn explain(rule: Option<&str>) -> Exit {
    match rule {
        Some(name) => print(&rule_named(name)?.explanation()),
        None => print(
            &RULES
                .iter()
                .map(|it| format!("{:<22} {:<8} {}\n", it.name, it.severity.name(), it.summary))
                .collect::<String>(),
        ),
    }
}
