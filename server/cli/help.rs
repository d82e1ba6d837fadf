//! `--help`: the commands grouped by what a person wants, and an example for each.

use clap::{Command, CommandFactory};

use super::args::Arguments;

/// Each group's title, and an example of each of its commands, less the leading `memls`.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Check", &["check --home --fix", "review --limit 5", "context --agent claude", "rules broken-link"]),
    ("Find", &["search 'why is the pool so small'", "view --no-open", "projects --format json"]),
    (
        "Write",
        &[
            "new adr 'Queue the exports'",
            "supersede memory/old.md memory/new.md",
            "merge memory/connections.md --into memory/pool.md",
            "move memory/pool.md memory/db/",
            "archive memory/freeze.md --reason 'The stock-take is over'",
            "renumber docs/adr/0007-queue.md",
            "index --fit 80",
            "sync --auto",
            "refine prepare",
        ],
    ),
    (
        "Get back",
        &["undo --dry-run", "restore memory/pool.md", "history memory/pool.md --diff", "adopt ../old-name"],
    ),
    ("Set up", &["init --agent codex", "model fetch", "completions bash"]),
    (
        "Servers, which other programs start",
        &["lsp --stdio", "mcp .", "hook", "merge-driver base.md ours.md theirs.md"],
    ),
];

fn name_in(example: &str) -> &str {
    example.split(' ').next().unwrap_or_default()
}

/// Returns the parser with its help. Only a request for help pays for building that.
pub fn command() -> Command {
    let mut command = Arguments::command();
    let (heading, literal) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut listing = String::new();
    for (title, examples) in GROUPS {
        listing += &format!("{heading}{title}:{heading:#}\n");
        for example in examples {
            let name = name_in(example);
            let about =
                command.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default();
            listing += &format!("  {literal}{name:<12}{literal:#}  {about}\n");
            command = command.mut_subcommand(name, |it| {
                it.after_help(format!("{heading}Example:{heading:#}\n  memls {example}"))
            });
        }
        listing.push('\n');
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{heading}Options:{heading:#}\n{{options}}\n\n\
         Start with `memls init`, then `memls check`. `memls help COMMAND` tells more."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn examples() -> impl Iterator<Item = &'static str> {
        GROUPS.into_iter().flat_map(|(_, examples)| examples.iter().copied())
    }

    #[test]
    fn every_command_is_in_one_group() {
        let command = Arguments::command();
        let mut declared: Vec<&str> = command.get_subcommands().map(Command::get_name).collect();
        let mut listed: Vec<&str> = examples().map(name_in).collect();
        declared.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, declared);
    }

    #[test]
    fn every_example_parses() {
        for example in examples() {
            let parts = example.split('\'').enumerate();
            let words =
                parts.flat_map(
                    |(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
                );
            let parsed = command().try_get_matches_from(["memls"].into_iter().chain(words));
            assert!(parsed.is_ok(), "{example}: {parsed:?}");
        }
    }
}
