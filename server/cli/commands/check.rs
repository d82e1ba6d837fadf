//! `memls status`, `check`, `review`, `context`, `triggers` and `rules`. Each turns its arguments into a request of `ops/`, and prints the
//! result.

use std::io::IsTerminal;

use crate::cli::args::{
    CheckArgs, CheckFormat, ContextArgs, PlainFormat, ReviewArgs, RulesArgs, StatusArgs, TriggersArgs,
    WriteOptions,
};
use crate::cli::console::{CliResult, eprint_line, fail_if, print, print_line, print_warnings};
use crate::cli::output::{self, diff, findings, first_screen, formats, review};
use crate::cli::progress::Bar;
use crate::cli::writing;
use crate::engine::OpenOptions;
use crate::host::Environment;
use crate::note::{PublicText, counted, public};
use crate::ops;
use crate::ops::check::causes::Excerpts;
use crate::ops::check::{Check, CheckOutcome};
use crate::ops::context::Context;
use crate::ops::review::{DismissFolder, Review};
use crate::ops::status::Status;
use crate::rules::Safety;
use crate::workspace::Severity;

/// How many findings of one rule are shown without `--all`, when the output is not a terminal. A terminal gets the
/// lower `first_screen::MAX_PER_RULE`.
const MAX_PER_RULE: usize = 8;

/// Prints the findings. With `--diff` it prints the diff of the fixes instead, and with `--write-baseline` how many
/// findings were recorded. Exits 1 if a finding reaches `--fail-on`, or if `--diff` has something to show.
pub fn check(environment: &Environment, args: CheckArgs) -> CliResult {
    // GitHub's format counts too, as it becomes annotations that people read.
    let is_for_people =
        matches!(args.format, CheckFormat::Text | CheckFormat::Github | CheckFormat::Markdown);
    let shows_excerpts = args.format == CheckFormat::Text && !args.statistics;
    // On a terminal, the short report shows only the worst findings.
    let is_first_screen =
        shows_excerpts && !args.all && args.since.is_none() && std::io::stdout().is_terminal();
    let max_per_rule = if is_first_screen { first_screen::MAX_PER_RULE } else { MAX_PER_RULE };
    let excerpts = if !shows_excerpts {
        Excerpts::None
    } else if args.all {
        Excerpts::All
    } else {
        Excerpts::PerRule(max_per_rule)
    };
    let safety = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let request = Check {
        open_options: OpenOptions::of_paths(args.paths, args.home),
        select: args.select,
        ignore: args.ignore,
        level: args.level,
        // A program gets every finding, and can filter them itself.
        default_level: if is_for_people { Severity::Warning } else { Severity::Hint },
        fail_on: args.fail_on.severity(),
        fix: if args.fix || (args.diff && args.write_baseline.is_none()) { Some(safety) } else { None },
        is_dry_run: args.diff,
        baseline: args.baseline,
        write_baseline: args.write_baseline,
        since: args.since,
        is_first_screen,
        is_for_people,
        excerpts,
    };
    let (checked, warnings) = request.run(environment, &Bar::new())?;
    print_warnings(&warnings);
    let report = match checked {
        CheckOutcome::Report(report) => *report,
        CheckOutcome::Fixes { files, count } => {
            print(&PublicText::render(&*files, diff::unified))?;
            let would_apply = public!("Would apply {}.", counted(count, "fix"));
            eprint_line(if files.is_empty() { "Nothing to fix.".into() } else { would_apply });
            return fail_if(!files.is_empty());
        }
        CheckOutcome::WouldRecord { files, count } => {
            print(&PublicText::render(&*files, diff::unified))?;
            eprint_line(public!("Would record {}.", counted(count, "finding")));
            return Ok(());
        }
        CheckOutcome::Recorded { count, can_undo } => {
            let file = PublicText::from_outside(request.write_baseline.unwrap_or_default().display());
            let undo = if can_undo { " `memls undo` takes this back." } else { "" };
            return print_line(public!("Recorded {} in {}.{}", counted(count, "finding"), file, undo));
        }
    };
    // `nothing_found` is set if there was no memory to check. Its advice goes to standard error where a program may
    // read the output.
    match report.nothing_found.clone() {
        Some(advice) if args.format == CheckFormat::Text => return print_line(advice),
        Some(advice) => eprint_line(advice),
        None => {}
    }
    let render = match args.format {
        CheckFormat::Text | CheckFormat::Github | CheckFormat::Markdown if args.statistics => {
            findings::statistics
        }
        CheckFormat::Text if is_first_screen => first_screen::render,
        CheckFormat::Text => findings::findings,
        CheckFormat::Json if args.statistics => {
            |report: &_| formats::json(report, /* with_statistics */ true)
        }
        CheckFormat::Json => |report: &_| formats::json(report, /* with_statistics */ false),
        CheckFormat::Github => formats::github,
        CheckFormat::Markdown => formats::markdown,
        CheckFormat::Sarif => formats::sarif,
    };
    print(&PublicText::render(&report, render))?;
    fail_if(report.has_failed)
}

/// Lists the items that need a decision, or with `--dismiss` sets some aside.
pub fn review(environment: &Environment, args: ReviewArgs) -> CliResult {
    let options = WriteOptions::from_dry_run(args.dry_run);
    if let Some(folder) = args.dismiss_folder {
        return writing::run(environment, &DismissFolder { folder, kinds: args.kind }, &options);
    }
    let review = Review { paths: args.paths, home: args.home };
    let (mut list, warnings) = review.run(environment, &Bar::new())?;
    print_warnings(&warnings);
    if !args.dismiss.is_empty() {
        return writing::run(environment, &list.dismiss(&args.dismiss)?, &options);
    }
    if !args.restore.is_empty() {
        return writing::run(environment, &list.restore(&args.restore)?, &options);
    }
    if !args.kind.is_empty() {
        list.keep_only(&args.kind);
    }
    // `--dismissed` lists the items that were set aside earlier.
    let items = if args.dismissed { &list.dismissed } else { &list.items };
    let (shown, rest) = items.split_at(args.limit.min(items.len()));
    match (args.format, &list.nothing_found) {
        (PlainFormat::Json, _) => print(&PublicText::render(&(&list, shown, rest), review::json)),
        (_, Some(advice)) => print_line(advice.clone()),
        _ => {
            if !args.dismissed && args.kind.is_empty() {
                print(&PublicText::render(&list, review::lead))?;
            }
            print(&PublicText::render(&(shown, args.dismissed), |&(items, is_dismissed)| {
                items.iter().map(|item| review::text(item, is_dismissed)).collect()
            }))?;
            let summary = if args.dismissed { review::dismissed_summary } else { review::summary };
            summary(&list, rest).into_iter().try_for_each(print_line)
        }
    }
}

/// Prints what each agent loads, or with `--cursor` writes that into a Cursor rule.
pub fn context(environment: &Environment, args: ContextArgs) -> CliResult {
    if args.cursor {
        let options = WriteOptions::from_dry_run(args.dry_run);
        return writing::run(
            environment,
            &ops::context::cursor_rule::CursorRule { path: args.path },
            &options,
        );
    }
    let context = ops::context::Request { path: args.path, agent: args.agent, subagent: args.subagent }
        .run(environment)?;
    print_warnings(&context.warnings);
    print(&match args.format {
        // `--print` shows the loaded text itself, in place of the report on it.
        _ if args.print => PublicText::render(&context, Context::loaded_text),
        PlainFormat::Text => PublicText::render(&context, Context::report),
        PlainFormat::Json => PublicText::render(&context, |context| formats::pretty_json(&context.json())),
    })
}

pub fn triggers(environment: &Environment, args: &TriggersArgs) -> CliResult {
    let request = ops::context::triggers::Request { path: args.path.clone(), replays: args.replay };
    let list = ops::context::triggers::list(environment, &request, &Bar::new())?;
    print_warnings(&list.warnings);
    match args.format {
        PlainFormat::Json => print(&PublicText::render(&(list.is_off, &list.rows), |(is_off, rows)| {
            formats::pretty_json(&serde_json::json!({"version": 1, "enabled": !is_off, "triggers": rows}))
        })),
        PlainFormat::Text if list.is_off => print_line("The settings turn triggers off."),
        PlainFormat::Text if list.rows.is_empty() => print_line(
            "Memory here stops no command. `memls help triggers` tells how to write a rule that does.",
        ),
        PlainFormat::Text => {
            print(&PublicText::render(&*list.rows, output::triggers::text))?;
            if args.replay {
                print_line(public!("Replayed {}.", counted(list.replayed_sessions, "session")))?;
            }
            Ok(())
        }
    }
}

pub fn status(environment: &Environment, args: &StatusArgs) -> CliResult {
    let status = ops::status::status(environment, &Bar::new())?;
    print_warnings(&status.warnings);
    print(&match args.format {
        PlainFormat::Text => PublicText::render(&status, output::status::text),
        PlainFormat::Json => {
            PublicText::render(&status, |Status { agents, search, activity, next, .. }| {
                formats::pretty_json(&serde_json::json!({
                    "version": 1, "agents": agents, "search": search, "activity": activity, "next": next,
                }))
            })
        }
    })
}

pub fn rules(args: RulesArgs) -> CliResult {
    print(&ops::check::explain::explain(args.rule.as_deref())?)
}
