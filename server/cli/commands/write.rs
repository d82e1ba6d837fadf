//! The commands that write, retire and rearrange notes. The function `supersede` is the model for a new one.

use crate::cli::args::{
    ArchiveArgs, IndexArgs, MergeArgs, MoveArgs, New, NoteArgs, RefineArgs, RefineStep, RenumberArgs,
    SupersedeArgs, SyncArgs, UnarchiveArgs,
};
use crate::cli::console::{
    CliResult, ask, eprint_line, fail_if, is_interactive, print, print_line, standard_input,
};
use crate::cli::output::diff;
use crate::cli::writing;
use crate::dialect::tiers::Tier;
use crate::host::Environment;
use crate::note::PublicText;
use crate::ops;
use crate::ops::notes::archive::Archive;
use crate::ops::notes::merge_notes::MergeNotes;
use crate::ops::notes::move_note::Move;
use crate::ops::notes::new_note::{NewNote, WriteNote};
use crate::ops::notes::renumber::Renumber;
use crate::ops::notes::supersede::Supersede;
use crate::ops::notes::unarchive::Unarchive;
use crate::ops::routines::refine::Refine;
use crate::ops::routines::sync::{Answer, Sync};

pub fn new(environment: &Environment, what: New) -> CliResult {
    match what {
        New::Note(args) => {
            let NoteArgs { name, description, note_type, kind, scope, relevance, state, redact, .. } = args;
            // With `--tier`, the note is a coding guideline, and the tier picks the folder of guidelines that it goes
            // to.
            let tier = Tier::ALL.into_iter().find(|tier| Some(tier.name()) == args.tier.as_deref());
            let body = standard_input()?;
            let note =
                NewNote { name, description, note_type, kind, scope, relevance, state, tier, body, redact };
            writing::run(environment, &WriteNote { note, supersedes: args.supersedes }, &args.options)
        }
        New::Adr { title, tags, supersedes, options } => writing::run(
            environment,
            &ops::notes::new_record::WriteRecord { title, tags, supersedes },
            &options,
        ),
        New::Pin { verb, command, why, replace, options } => writing::run(
            environment,
            &ops::notes::new_pin::NewPin { verb: &verb, command: &command, why: &why, replace },
            &options,
        ),
        New::Recap { date, redact, options } => writing::run(
            environment,
            &ops::notes::new_recap::WriteRecap { summary: standard_input()?, date, redact },
            &options,
        ),
    }
}

pub fn supersede(environment: &Environment, args: SupersedeArgs) -> CliResult {
    let operation = Supersede { notes: args.notes };
    writing::run(environment, &operation, &args.options)
}

pub fn merge(environment: &Environment, args: MergeArgs) -> CliResult {
    let operation = MergeNotes { notes: args.notes, into: args.into };
    writing::run(environment, &operation, &args.options)
}

pub fn move_note(environment: &Environment, args: MoveArgs) -> CliResult {
    let operation = Move { from: args.from, to: args.to };
    writing::run(environment, &operation, &args.options)
}

pub fn archive(environment: &Environment, args: ArchiveArgs) -> CliResult {
    let operation = Archive { notes: args.notes, reason: args.reason, replaced_by: args.replaced_by };
    writing::run(environment, &operation, &args.options)
}

pub fn unarchive(environment: &Environment, args: UnarchiveArgs) -> CliResult {
    writing::run(environment, &Unarchive { notes: args.notes }, &args.options)
}

pub fn renumber(environment: &Environment, args: RenumberArgs) -> CliResult {
    let operation = Renumber { record: args.record };
    writing::run(environment, &operation, &args.options)
}

/// Updates the indexes. With `--check` it only shows what is stale, and exits 1 if anything is.
pub fn index(environment: &Environment, args: IndexArgs) -> CliResult {
    let request = ops::notes::index::Index { paths: args.paths, fit: args.fit };
    if !args.check {
        return writing::run(environment, &request, &args.options);
    }
    let ops::notes::index::StaleIndexes { stale, verdict, is_current } =
        request.check(environment, &args.options.target())?;
    print(&PublicText::render(&*stale, diff::unified))?;
    print_line(verdict)?;
    fail_if(!is_current)
}

/// Answers the lines of ConKeeper's queue of corrections, from the flags or by asking, and carries the answers out.
pub fn sync(environment: &Environment, args: &SyncArgs) -> CliResult {
    // `--auto` only records the time of the sync and answers no line, so the queue is not read here.
    let mut sync =
        if args.auto { Sync::default() } else { Sync::with_queue(environment, &args.options.target())? };
    // A value of `--accept` is the number of a line in the queue, as in `2`, or also its file, as in `2=glossary.md`.
    for accepted in &args.accept {
        let (number, file) = accepted.split_once('=').unzip();
        sync.answer(number.unwrap_or(accepted), Answer::Accept(file))?;
    }
    // A file after the number means nothing for a rejected line, and is ignored.
    for rejected in &args.reject {
        sync.answer(rejected.split('=').next().unwrap_or(rejected), Answer::Reject)?;
    }
    if args.accept.is_empty() && args.reject.is_empty() && is_interactive() {
        ask_about_queue(&mut sync)?;
    }
    writing::run(environment, &sync, &args.options)
}

/// Asks about each line in turn. A line that gets no usable answer stays in the queue.
fn ask_about_queue(sync: &mut Sync) -> CliResult {
    for (number, line) in (1..).zip(sync.numbered_lines()) {
        print_line(line)?;
        let Some(typed) = ask("   [a]ccept, [r]eject, a file name, or Enter to leave it: ")? else { break };
        let answer = match typed.as_str() {
            "" => continue,
            // With no file named, the correction goes to the file that is suggested for it.
            "a" | "accept" | "y" => Answer::Accept(None),
            "r" | "reject" => Answer::Reject,
            file => Answer::Accept(Some(file)),
        };
        if sync.answer(&format!("{number}"), answer).is_err() {
            eprint_line(
                "   That is not a Markdown file in the memory folder, so the line stays in the queue.",
            );
        }
    }
    Ok(())
}

pub fn refine(environment: &Environment, args: RefineArgs) -> CliResult {
    let operation = match args.step {
        RefineStep::Prepare if args.sessions => Refine::PrepareFromSessions,
        RefineStep::Prepare => Refine::Prepare,
        RefineStep::Commit => Refine::Commit,
    };
    writing::run(environment, &operation, &args.options)
}
