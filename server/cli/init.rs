//! `memls init`, which shows its change and asks before it writes.

use super::args::{InitArgs, Writing};
use super::commands::write;
use super::console::{CliError, Exit, complain, confirm, is_interactive, print, say};
use super::text_report;
use crate::engine::Target;
use crate::host::Environment;
use crate::note::PublicText;
use crate::ops;
use crate::ops::init::Init;

pub fn run(environment: &Environment, args: InitArgs) -> Exit {
    let request = Init { agents: args.agent, git: args.git, removes: args.remove };
    let sets_up_agents = !request.removes && (!request.git || !request.agents.is_empty());
    let offer = if sets_up_agents && !args.dry_run { ops::setup::model::offer(environment) } else { None };
    // --yes answers for the set-up alone. Whatever stays untrusted is named when the command ends.
    if sets_up_agents && !args.yes && !args.dry_run && is_interactive() {
        super::trust::offer(environment)?;
    }
    if !args.yes && !args.dry_run {
        let preview = ops::run(environment, &request, &Target::default(), true)?;
        print(&PublicText::render(&*preview.files, text_report::diff))?;
        if preview.files.is_empty() {
            return preview.remarks.into_iter().chain(offer).try_for_each(say);
        }
        if !is_interactive() {
            complain(
                "Nothing was written, as there is no terminal to ask at. Add --yes to make these changes.",
            );
            return Err(CliError::Findings);
        }
        if confirm("Make these changes? [y/N] ")? != Some(true) {
            return say("Nothing was written.");
        }
    }
    write(environment, &request, &Writing { dry_run: args.dry_run, ..Writing::default() })?;
    offer.map_or(Ok(()), say)
}
