//! `memls history`, `undo` and `restore`.

use super::args::{HistoryArgs, PlainFormat, RestoreArgs};
use super::commands::report;
use super::console::{Exit, complain, print, say};
use super::{formats, text_report};
use crate::engine::Target;
use crate::host::Environment;
use crate::note::{PublicText, counted, public};
use crate::ops;
use crate::ops::history::restore::Restore;
use crate::ops::history::undo::Undo;
use crate::ops::history::{FileRow, ListChanges, Listing, forget, take_over};
use crate::syntax::escape::controls;

pub fn history(environment: &Environment, args: HistoryArgs) -> Exit {
    if let Some(path) = args.forget {
        return say(forget(environment, &path)?);
    }
    if let Some(old) = args.moved_from {
        return say(take_over(environment, &old)?);
    }
    let listing =
        ListChanges { path: args.path, with_diffs: args.diff, limit: args.limit }.run(environment)?;
    listing.warning.iter().for_each(|warning| complain(public!("warning: {}", warning)));
    match args.format {
        PlainFormat::Json => {
            print(&PublicText::render(&listing, |it| formats::pretty(&serde_json::json!(it))))
        }
        PlainFormat::Text if listing.changes.is_empty() && listing.older == 0 => {
            say("No change is recorded.")
        }
        PlainFormat::Text => print(&PublicText::render(&listing, text)),
    }
}

pub fn undo(environment: &Environment, is_dry_run: bool) -> Exit {
    report(ops::run(environment, &Undo::Last { is_dry_run }, &Target::default(), is_dry_run)?, is_dry_run)
}

pub fn restore(environment: &Environment, args: RestoreArgs) -> Exit {
    let restore = Restore { path: args.path, at: args.at };
    report(ops::run(environment, &restore, &Target::default(), args.dry_run)?, args.dry_run)
}

fn text(listing: &Listing) -> String {
    let mut text = String::new();
    for change in &listing.changes {
        let undone = if change.undone { " (undone)" } else { "" };
        text += &format!("{}  {}  {}{undone}\n", change.id, change.local_time, controls(&change.by));
        for FileRow { path, action, moved_from, added, removed, diff } in &change.files {
            let from = moved_from.as_ref().map(|from| format!("{} to ", controls(from))).unwrap_or_default();
            text += &format!("  {action} {from}{}  +{added} -{removed}\n", controls(path));
            text += &text_report::coloured(diff.as_deref().unwrap_or_default(), "    ");
        }
    }
    if listing.older > 0 {
        text += &format!("And {}; --limit lists more.\n", counted(listing.older, "older change"));
    }
    text
}
