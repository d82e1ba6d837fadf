//! `memls init`, `trust`, `model` and `completions`.

use clap::CommandFactory;

use crate::cli::args::{Arguments, CompletionsArgs, InitArgs, ModelAction, TrustArgs, WriteOptions};
use crate::cli::console::{
    CliError, CliResult, Confirmation, confirm, eprint_line, is_interactive, print, print_line,
};
use crate::cli::output::diff;
use crate::cli::progress::Bar;
use crate::cli::writing;
use crate::engine::Target;
use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::ops;
use crate::ops::init::Init;
use crate::ops::setup::model;
use crate::ops::setup::trust::{ChangeTrust, find_untrusted};
use crate::trust::OutsidePath;
use crate::workspace::describe_outside_path;

/// Shows its change and asks before it writes, unless given `--yes`.
pub fn init(environment: &Environment, args: InitArgs) -> CliResult {
    let request = Init { agents: args.agent, git: args.git, removes: args.remove };
    // `--git` with no agent named sets up git alone.
    let sets_up_agents = !request.removes && (!request.git || !request.agents.is_empty());
    let model_advice =
        if sets_up_agents && !args.dry_run { ops::setup::model::advice_to_fetch(environment) } else { None };
    // `--yes` agrees to the set-up, but does not trust paths outside the repository. Any path that stays untrusted is
    // named when the command ends.
    if sets_up_agents && !args.yes && !args.dry_run && is_interactive() {
        offer_trust(environment)?;
    }
    if !args.yes && !args.dry_run {
        let is_dry_run = true;
        let preview = ops::run(environment, &request, &Target::default(), is_dry_run)?;
        print(&PublicText::render(&*preview.files, diff::unified))?;
        if preview.files.is_empty() {
            return preview.remarks.into_iter().chain(model_advice).try_for_each(print_line);
        }
        if !is_interactive() {
            eprint_line(
                "Nothing was written, as there is no terminal to ask at. Add --yes to make these changes.",
            );
            return Err(CliError::AlreadyReported);
        }
        if confirm("Make these changes? [y/N] ")? != Confirmation::Yes {
            return print_line("Nothing was written.");
        }
    }
    writing::run(environment, &request, &WriteOptions::from_dry_run(args.dry_run))?;
    if sets_up_agents && !args.dry_run {
        ops::sessions::advice_to_refine(environment).map_or(Ok(()), print_line)?;
    }
    model_advice.map_or(Ok(()), print_line)
}

/// Lists the paths outside the repository that its files lead to, and remembers whether the user trusts them.
pub fn trust(environment: &Environment, args: TrustArgs) -> CliResult {
    if args.revoke {
        return record_trust(environment, &ChangeTrust::Revoke);
    }
    let paths = find_untrusted(environment, &args.paths)?;
    if paths.is_empty() {
        return print_line("Nothing here waits for your trust.");
    }
    list_untrusted(environment, &paths)?;
    let answer = if args.yes { Confirmation::Yes } else { confirm(TRUST_QUESTION)? };
    match answer {
        Confirmation::Yes => record_trust(environment, &ChangeTrust::Grant(paths)),
        Confirmation::No => print_line("Nothing was trusted."),
        Confirmation::NoAnswer => {
            eprint_line("Nothing was trusted, as no answer came. Add --yes to trust these paths.");
            Err(CliError::AlreadyReported)
        }
    }
}

/// Asks about the paths that wait for trust, if there are any, as a part of `init`.
fn offer_trust(environment: &Environment) -> CliResult {
    let paths = find_untrusted(environment, &[])?;
    if paths.is_empty() {
        return Ok(());
    }
    list_untrusted(environment, &paths)?;
    if confirm(TRUST_QUESTION)? == Confirmation::Yes {
        record_trust(environment, &ChangeTrust::Grant(paths))
    } else {
        Ok(())
    }
}

const TRUST_QUESTION: &str = "Trust these paths? [y/N] ";

fn list_untrusted(environment: &Environment, paths: &[OutsidePath]) -> CliResult {
    print_line("Files that git tracks here lead to places that did not come with the repository:")?;
    paths
        .iter()
        .try_for_each(|path| print_line(public!("  {}", describe_outside_path(&environment.cwd, path))))?;
    print_line(
        "If you trust them, memls may read, record and change the memory there, and show it to your agents.",
    )
}

/// Saves the user's answer, and drops what this run has cached about trust, which no longer holds.
fn record_trust(environment: &Environment, change: &ChangeTrust) -> CliResult {
    writing::run(environment, change, &WriteOptions::default())?;
    environment.trust.forget_answers();
    Ok(())
}

pub fn model(environment: &Environment, action: ModelAction) -> CliResult {
    let lines = match action {
        ModelAction::Fetch => model::fetch(environment, &Bar::new())?,
        ModelAction::Status => model::status(environment)?,
        ModelAction::Remove => model::remove(environment)?,
    };
    lines.into_iter().try_for_each(print_line)
}

pub fn completions(args: CompletionsArgs) -> CliResult {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Arguments::command(), "memls", &mut script);
    print(&PublicText::from_outside(String::from_utf8_lossy(&script)))
}
