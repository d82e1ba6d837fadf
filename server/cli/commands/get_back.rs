//! The commands that get text back: `memls undo`, `restore`, `history` and `adopt`, which copies in the notes of
//! another memory folder. Each turns its arguments into a request of `ops/`, and prints the result.

use crate::cli::args::{AdoptArgs, HistoryArgs, PlainFormat, RestoreArgs, UndoArgs, WriteOptions};
use crate::cli::console::{CliResult, eprint_line, print, print_line};
use crate::cli::output::{self, formats};
use crate::cli::writing;
use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::ops::history::restore::Restore;
use crate::ops::history::undo::Undo;
use crate::ops::history::{ListChanges, forget, take_over};
use crate::ops::notes::adopt::Adopt;

pub fn undo(environment: &Environment, args: UndoArgs) -> CliResult {
    // `is_dry_run` here only chooses between "Would undo" and "Undid". The options keep a dry run from writing.
    let operation = Undo::Last { is_dry_run: args.dry_run };
    writing::run(environment, &operation, &WriteOptions::from_dry_run(args.dry_run))
}

pub fn restore(environment: &Environment, args: RestoreArgs) -> CliResult {
    let operation = Restore { path: args.path, at: args.at };
    writing::run(environment, &operation, &WriteOptions::from_dry_run(args.dry_run))
}

/// Lists the recorded changes, unless `--forget` or `--moved-from` asks to change the history itself.
pub fn history(environment: &Environment, args: HistoryArgs) -> CliResult {
    if let Some(path) = args.forget {
        return print_line(forget(environment, &path)?);
    }
    // The project used to be at `old`, and takes over the history that was recorded there.
    if let Some(old) = args.moved_from {
        return print_line(take_over(environment, &old)?);
    }
    let listing =
        ListChanges { path: args.path, with_diffs: args.diff, limit: args.limit }.run(environment)?;
    listing.warning.iter().for_each(|warning| eprint_line(public!("warning: {}", warning)));
    match args.format {
        PlainFormat::Json => {
            print(&PublicText::render(&listing, |listing| formats::pretty_json(&serde_json::json!(listing))))
        }
        // `older` counts the changes that `--limit` left out.
        PlainFormat::Text if listing.changes.is_empty() && listing.older == 0 => {
            print_line("No change is recorded.")
        }
        PlainFormat::Text => print(&PublicText::render(&listing, output::history::text)),
    }
}

pub fn adopt(environment: &Environment, args: AdoptArgs) -> CliResult {
    let AdoptArgs { folder, root, home, dry_run } = args;
    writing::run(environment, &Adopt { folder }, &WriteOptions { root, home, dry_run })
}
