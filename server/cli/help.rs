//! `--help`: the commands grouped by what a person wants, each with an example, and its details last.

use clap::{Command, CommandFactory};

use super::args::Arguments;

/// Each group's title, and examples of its commands, less the leading `memls`. A command's examples stand together.
const GROUPS: [(&str, &[&str]); 6] = [
    (
        "Check",
        &[
            "status",
            "check",
            "check --home --fix",
            "review --limit 5",
            "context --agent claude",
            "triggers --replay",
            "rules broken-link",
        ],
    ),
    (
        "Find",
        &[
            "search 'why is the pool so small'",
            "search --about src/db/pool.ts",
            "search --sessions 'how do we number invoices'",
            "sessions --limit 5",
            "sessions show last",
            "view --port 8080 --no-open",
            "projects --format json",
        ],
    ),
    (
        "Write",
        &[
            "new note --name pool --type project --description 'Keep the pool at twenty' < body.md",
            "new adr 'Queue the exports'",
            "new pin test --command 'make test' --why 'It builds the fixtures first'",
            "new recap < summary.xml",
            "supersede memory/old.md memory/new.md",
            "merge memory/connections.md --into memory/pool.md",
            "move memory/pool.md memory/db/",
            "archive memory/freeze.md --reason 'The stock-take is over'",
            "unarchive memory/archive/freeze.md",
            "renumber docs/adr/0007-queue.md",
            "index --fit 80",
            "sync --accept 1 --accept 2=glossary.md --reject 3",
            "refine prepare",
            "refine prepare --sessions",
        ],
    ),
    (
        "Get back",
        &["undo --dry-run", "restore memory/pool.md", "history memory/pool.md --diff", "adopt ../old-name"],
    ),
    (
        "Set up",
        &[
            "init",
            "init --agent claude codex",
            "init --git",
            "trust",
            "trust --revoke",
            "model fetch",
            "model status",
            "model remove",
            "completions bash",
        ],
    ),
    (
        "Servers, which other programs start",
        &["lsp", "mcp /path/to/project", "hook < event.json", "merge-driver base.md ours.md theirs.md"],
    ),
];

fn examples() -> impl Iterator<Item = &'static str> {
    GROUPS.into_iter().flat_map(|(_, examples)| examples.iter().copied())
}

/// Returns the commands that the examples show, each once.
fn names_in(examples: &[&'static str]) -> Vec<&'static str> {
    let mut names: Vec<&str> = examples.iter().filter_map(|example| example.split(' ').next()).collect();
    names.dedup();
    names
}

/// Returns the parser with its help. That is slow to build, so only a request for help uses it.
pub fn command() -> Command {
    let command =
        Arguments::command().mut_subcommands(|subcommand| with_examples_and_details(subcommand, &[]));
    // In a format string, `{style}` turns a style on and `{style:#}` turns it off.
    let heading = *command.get_styles().get_header();
    let literal = *command.get_styles().get_literal();
    let mut listing = String::new();
    for (title, examples) in GROUPS {
        listing += &format!("{heading}{title}:{heading:#}\n");
        for name in names_in(examples) {
            let about =
                command.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            listing += &format!("  {literal}{name:<12}{literal:#}  {about}\n");
        }
        listing.push('\n');
    }
    // Doubled braces, as in `{{usage}}`, are placeholders that clap fills in.
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{heading}Options:{heading:#}\n{{options}}\n\n\
         Start with `memls init`, then `memls check`. `memls help COMMAND` tells more."
    ))
}

/// Adds a command's examples. Clap would print its whole doc comment first, so all but the summary moves to the end.
/// `parents` are the commands above it, such as `new` for `new pin`.
fn with_examples_and_details(command: Command, parents: &[&str]) -> Command {
    let name = command.get_name().to_owned();
    let words = [parents, &[name.as_str()]].concat();
    let heading = *command.get_styles().get_header();

    let mut help = format!("{heading}Examples:{heading:#}");
    for example in examples() {
        if example.split(' ').take(words.len()).eq(words.iter().copied()) {
            help += &format!("\n  memls {example}");
        }
    }
    let comment = command.get_long_about().map(ToString::to_string).unwrap_or_default();
    // `-h` shows `after_help`, and `--help` shows `after_long_help`.
    let mut command = command.long_about(None).after_help(help.clone());
    if let Some((_summary, details)) = comment.split_once("\n\n") {
        let details = details.replace("\n\n", "\n\n  ");
        command = command.after_long_help(format!("{help}\n\n{heading}Details:{heading:#}\n  {details}"));
    }
    command.mut_subcommands(|subcommand| with_examples_and_details(subcommand, &words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = Arguments::command();
        let declared: Vec<&str> = command.get_subcommands().map(Command::get_name).collect();
        let listed: Vec<&str> = GROUPS.into_iter().flat_map(|(_, examples)| names_in(examples)).collect();
        assert_eq!(listed, declared);
    }

    #[test]
    fn every_example_parses() {
        for example in examples() {
            let without_input = example.split(" < ").next().unwrap();
            let parts = without_input.split('\'').enumerate();
            let words =
                parts.flat_map(
                    |(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
                );
            let parsed = command().try_get_matches_from(["memls"].into_iter().chain(words));
            assert!(parsed.is_ok(), "{example}: {parsed:?}");
        }
    }

    #[test]
    fn every_command_has_a_short_summary_and_an_example() {
        let mut commands: Vec<Command> = command().get_subcommands().cloned().collect();
        while let Some(command) = commands.pop() {
            let name = command.get_name();
            let summary = command.get_about().unwrap().to_string();
            assert!(summary.len() <= 80, "{name}: {summary}");
            assert!(command.get_after_help().unwrap().to_string().contains("\n  memls "), "{name}");
            commands.extend(command.get_subcommands().cloned());
        }
    }

    #[test]
    fn details_come_last_and_only_in_the_long_help() {
        let help =
            |flag| command().try_get_matches_from(["memls", "new", "pin", flag]).unwrap_err().to_string();
        let (short, long) = (help("-h"), help("--help"));
        assert!(short.contains("memls new pin test") && !short.contains("memls new adr"), "{short}");
        assert!(!short.contains("Details:"), "{short}");

        let places = ["Pin the one right", "Usage:", "Examples:", "Details:", "--replace changes"];
        assert!(places.map(|text| long.find(text).unwrap()).is_sorted(), "{long}");
    }
}
