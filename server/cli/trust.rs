//! `memls trust`, which lists what a repository asks for and remembers the answer.

use super::args::{TrustArgs, Writing};
use super::commands::write;
use super::console::{CliError, Exit, complain, confirm, say};
use crate::host::Environment;
use crate::note::public;
use crate::ops::setup::trust::{ChangeTrust, find_untrusted};
use crate::trust::OutsidePath;
use crate::workspace::describe_outside_path;

pub fn run(environment: &Environment, args: TrustArgs) -> Exit {
    if args.revoke {
        return record(environment, &ChangeTrust::Revoke);
    }
    let paths = find_untrusted(environment, &args.paths)?;
    if paths.is_empty() {
        return say("Nothing here waits for your trust.");
    }
    list(environment, &paths)?;
    let answer = if args.yes { Some(true) } else { confirm(QUESTION)? };
    match answer {
        Some(true) => record(environment, &ChangeTrust::Grant(paths)),
        Some(false) => say("Nothing was trusted."),
        None => {
            complain("Nothing was trusted, as no answer came. Add --yes to trust these paths.");
            Err(CliError::Findings)
        }
    }
}

/// Asks about the paths that wait for trust, if there are any, as a part of `init`.
pub fn offer(environment: &Environment) -> Exit {
    let paths = find_untrusted(environment, &[])?;
    if paths.is_empty() {
        return Ok(());
    }
    list(environment, &paths)?;
    if confirm(QUESTION)? == Some(true) { record(environment, &ChangeTrust::Grant(paths)) } else { Ok(()) }
}

const QUESTION: &str = "Trust these paths? [y/N] ";

fn list(environment: &Environment, paths: &[OutsidePath]) -> Exit {
    say("Files that git tracks here lead to places that did not come with the repository:")?;
    paths.iter().try_for_each(|path| say(public!("  {}", describe_outside_path(&environment.cwd, path))))?;
    say("If you trust them, memls may read, record and change the memory there, and show it to your agents.")
}

fn record(environment: &Environment, change: &ChangeTrust) -> Exit {
    write(environment, change, &Writing::default())?;
    environment.trust.forget_answers();
    Ok(())
}
