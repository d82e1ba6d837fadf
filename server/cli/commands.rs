//! Turns each command's arguments into a request, and prints its result.

use std::io::IsTerminal;

use serde_json::json;

use super::args::*;
use super::console::{CliError, Exit, ask, complain, is_interactive, print, say, standard_input};
use super::{first_screen, formats, text_report};
use crate::dialect::tiers::Tier;
use crate::engine::{OpenOptions, Target};
use crate::host::Environment;
use crate::note::{PublicText, counted, public};
use crate::ops::check::{Check, Checked};
use crate::ops::context::Context;
use crate::ops::notes::new_note::{NewNote, WriteNote};
use crate::ops::routines::sync::{Answer, Sync};
use crate::ops::{self, Operation, Warning};
use crate::rules::Safety;
use crate::search::Filters;
use crate::workspace::Severity;

/// About a screenful.
const MAX_PER_RULE: usize = 8;

impl Writing {
    fn target(&self) -> Target {
        Target { root: self.root.clone(), home: self.home }
    }
}

fn warn(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| complain(public!("{}", warning)));
}

fn fail_if(has_failed: bool) -> Exit {
    if has_failed { Err(CliError::Findings) } else { Ok(()) }
}

/// Carries out any operation that writes.
pub fn write(environment: &Environment, operation: &dyn Operation, writing: &Writing) -> Exit {
    report(ops::run(environment, operation, &writing.target(), writing.dry_run)?, writing.dry_run)
}

/// Says what was written, or in a dry run would be.
pub fn report(mut written: ops::Written, is_dry_run: bool) -> Exit {
    let render = if is_dry_run { text_report::diff } else { text_report::listing };
    print(&PublicText::render(&*written.files, render))?;
    // What is wrong with the input goes to standard error. What the change leaves to do is a part of its result.
    warn(
        &written
            .warnings
            .extract_if(.., |it| matches!(it, Warning::NotRead(..) | Warning::History(_)))
            .collect::<Vec<_>>(),
    );
    let warnings = written.warnings.iter().map(|warning| public!("{}", warning));
    written.remarks.into_iter().chain(warnings).try_for_each(say)?;
    if written.can_undo {
        say("`memls undo` takes this back.")?;
    }
    if is_dry_run { say("Dry run: nothing was written.") } else { Ok(()) }
}

pub fn check(environment: &Environment, args: CheckArgs) -> Exit {
    let is_for_people = matches!(args.format, CheckFormat::Text | CheckFormat::Github);
    let shows_excerpts = args.format == CheckFormat::Text && !args.statistics;
    let is_first_screen = shows_excerpts && !args.all && std::io::stdout().is_terminal();
    let max_per_rule = if is_first_screen { first_screen::MAX_PER_RULE } else { MAX_PER_RULE };
    let request = Check {
        scope: OpenOptions::of_paths(args.paths, args.home),
        select: args.select,
        ignore: args.ignore,
        level: args.level,
        default_level: if is_for_people { Severity::Warning } else { Severity::Hint },
        fail_on: args.fail_on.severity(),
        fix: (args.fix || args.diff).then_some(if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe }),
        is_dry_run: args.diff,
        baseline: args.baseline,
        write_baseline: args.write_baseline,
        counts_fixes: is_for_people,
        excerpts_per_rule: if args.all { usize::MAX } else { max_per_rule } * usize::from(shows_excerpts),
    };
    let (checked, warnings) = request.run(environment, &super::progress::Bar::new())?;
    warn(&warnings);
    let report = match checked {
        Checked::Report(report) => report,
        Checked::Fixes(files, count) => {
            print(&PublicText::render(&*files, text_report::diff))?;
            let would_apply = public!("Would apply {}.", counted(count, "fix"));
            complain(if files.is_empty() { "Nothing to fix.".into() } else { would_apply });
            return fail_if(!files.is_empty());
        }
        Checked::Recorded(count, can_undo) => {
            let file = PublicText::from_outside(request.write_baseline.unwrap_or_default().display());
            let undo = if can_undo { " `memls undo` takes this back." } else { "" };
            return say(public!("Recorded {} in {}.{}", counted(count, "finding"), file, undo));
        }
    };
    match report.nothing_found.clone() {
        Some(advice) if args.format == CheckFormat::Text => return say(advice),
        Some(advice) => complain(advice),
        None => {}
    }
    let render = match args.format {
        CheckFormat::Text | CheckFormat::Github if args.statistics => text_report::statistics,
        CheckFormat::Text if is_first_screen => first_screen::render,
        CheckFormat::Text => text_report::findings,
        CheckFormat::Json if args.statistics => |report: &_| formats::json(report, true),
        CheckFormat::Json => |report: &_| formats::json(report, false),
        CheckFormat::Github => formats::github,
        CheckFormat::Sarif => formats::sarif,
    };
    print(&PublicText::render(&report, render))?;
    fail_if(report.has_failed)
}

pub fn index(environment: &Environment, args: IndexArgs) -> Exit {
    let request = ops::notes::index::Index { paths: args.paths, fit: args.fit };
    if !args.check {
        return write(environment, &request, &args.writing);
    }
    let ops::notes::index::Checked { stale, verdict, is_current } =
        request.check(environment, &args.writing.target())?;
    print(&PublicText::render(&*stale, text_report::diff))?;
    say(verdict)?;
    fail_if(!is_current)
}

pub fn merge(driver: &ops::notes::merge_driver::MergeDriver) -> Exit {
    fail_if(!driver.run()?)
}

pub fn rules(name: Option<&str>) -> Exit {
    print(&ops::check::explain::explain(name)?)
}

pub fn context(environment: &Environment, args: ContextArgs) -> Exit {
    if args.cursor {
        let writing = Writing { dry_run: args.dry_run, ..Writing::default() };
        return write(environment, &ops::context::cursor_rule::CursorRule { path: args.path }, &writing);
    }
    let context = ops::context::Request { path: args.path, agent: args.agent, subagent: args.subagent }
        .run(environment)?;
    warn(&context.warnings);
    print(&match args.format {
        _ if args.print => PublicText::render(&context, Context::loaded_text),
        PlainFormat::Text => PublicText::render(&context, Context::report),
        PlainFormat::Json => PublicText::render(&context, |context| formats::pretty(&context.json())),
    })
}

pub fn search(environment: &Environment, args: SearchArgs) -> Exit {
    let SearchArgs { note_type, kind, scope, category, tag, since, before, all, like, home, limit, .. } =
        args;
    let filters = Filters { note_type, kind, scope, category, tag, since, before, all, ..Filters::default() };
    // With --like there are no words, so a lone argument is the path.
    let path = args.path.or(args.query.as_ref().filter(|_| like.is_some()).map(Into::into));
    let words = args.query.unwrap_or_default();
    let question =
        ops::search::Question { words, about: args.about, filters, skip: 0, limit, lexical: args.lexical };
    let search = ops::search::Search { question, like, path, home, all_projects: args.all_projects };
    let results = search.run(environment, &super::progress::Bar::new())?;
    warn(&results.warnings);
    match (args.format, results.nothing_found) {
        (PlainFormat::Json, _) => print(&PublicText::render(&results.hits, |hits| {
            formats::pretty(&json!({"version": 1, "hits": hits}))
        })),
        (_, Some(advice)) => say(advice),
        _ if limit == Some(0) => say("Nothing is listed, as --limit is 0."),
        _ if results.hits.is_empty() && results.lacks_model => {
            say("Nothing matches these words. To search by meaning too, run `memls model fetch`.")
        }
        _ if results.hits.is_empty() => say("Nothing matches."),
        _ => print(&PublicText::render(&*results.hits, text_report::hits)),
    }
}

pub fn new(environment: &Environment, what: New) -> Exit {
    match what {
        New::Note(args) => {
            let NoteArgs { name, description, note_type, kind, scope, relevance, state, redact, .. } = args;
            let tier = Tier::ALL.into_iter().find(|tier| Some(tier.name()) == args.tier.as_deref());
            let body = standard_input()?;
            let note =
                NewNote { name, description, note_type, kind, scope, relevance, state, tier, body, redact };
            write(environment, &WriteNote { note, supersedes: args.supersedes }, &args.writing)
        }
        New::Adr { title, tags, supersedes, writing } => {
            write(environment, &ops::notes::new_record::WriteRecord { title, tags, supersedes }, &writing)
        }
        New::Pin { verb, command, why, replace, writing } => write(
            environment,
            &ops::notes::new_pin::NewPin { verb: &verb, command: &command, why: &why, replace },
            &writing,
        ),
        New::Recap { date, redact, writing } => write(
            environment,
            &ops::notes::new_recap::WriteRecap { summary: standard_input()?, date, redact },
            &writing,
        ),
    }
}

pub fn sync(environment: &Environment, args: &SyncArgs) -> Exit {
    let mut sync =
        if args.auto { Sync::default() } else { Sync::with_queue(environment, &args.writing.target())? };
    for accepted in &args.accept {
        let (number, file) = accepted.split_once('=').unzip();
        sync.answer(number.unwrap_or(accepted), Answer::Accept(file))?;
    }
    for rejected in &args.reject {
        sync.answer(rejected.split('=').next().unwrap_or(rejected), Answer::Reject)?;
    }
    if args.accept.is_empty() && args.reject.is_empty() && is_interactive() {
        ask_about_queue(&mut sync)?;
    }
    write(environment, &sync, &args.writing)
}

fn ask_about_queue(sync: &mut Sync) -> Exit {
    for (number, line) in (1..).zip(sync.numbered_lines()) {
        say(line)?;
        let Some(typed) = ask("   [a]ccept, [r]eject, a file name, or Enter to leave it: ")? else { break };
        let answer = match typed.as_str() {
            "" => continue,
            "a" | "accept" | "y" => Answer::Accept(None),
            "r" | "reject" => Answer::Reject,
            file => Answer::Accept(Some(file)),
        };
        if sync.answer(&format!("{number}"), answer).is_err() {
            complain("   That is no Markdown file of the tree; the line stays.");
        }
    }
    Ok(())
}
