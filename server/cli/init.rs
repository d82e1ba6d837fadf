//! `memls init`, which shows its change and asks before it writes.

use super::args::{InitArgs, Writing};
use super::commands::write;
use super::console::{Exit, Failure, ask, complain, is_interactive, print, say};
use super::text_report;
use crate::engine::Target;
use crate::note::PublicText;
use crate::ops::{self, init::Init};

pub fn run(args: InitArgs) -> Exit {
    let request = Init { agents: args.agent, git: args.git, removes: args.remove };
    let sets_up_agents = !request.removes && (!request.git || !request.agents.is_empty());
    let offer = if sets_up_agents && !args.dry_run { ops::model::offer() } else { None };
    if !args.yes && !args.dry_run {
        let preview = ops::run(&request, &Target::default(), true)?;
        print(&PublicText::render(&*preview.files, text_report::diff))?;
        if preview.files.is_empty() {
            return preview.remarks.into_iter().chain(offer).try_for_each(say);
        }
        if !is_interactive() {
            complain(
                "Nothing was written, as there is no terminal to ask at. Add --yes to make these changes.",
            );
            return Err(Failure::Findings);
        }
        let answer = ask("Make these changes? [y/N] ")?.unwrap_or_default().to_lowercase();
        if !matches!(&*answer, "y" | "yes") {
            return say("Nothing was written.");
        }
    }
    write(&request, &Writing { dry_run: args.dry_run, ..Writing::default() })?;
    offer.map_or(Ok(()), say)
}
