//! Tells when a command *departs* from a pin: it does the pin's task, but not in the pinned way. A *pin* is memory's
//! one right command for a task. It is a code block under a heading, the *verb*, that names the task.
//!
//! | The pin | A command that departs from it |
//! |---|---|
//! | `gh api repos/OWNER/REPO/pulls/N/comments --paginate` | The same without `--paginate` |
//! | `uv run pytest` | `pytest`, without the program that sets it up |
//! | `make check`, under the heading `test` | `cargo test` or `npm run test` |

use std::sync::LazyLock;

use regex::Regex;

use super::command_pattern::PLACEHOLDER;
use super::{CommandKey, CommandPattern};
use crate::dialect::pins::{Pin, inside_fence};
use crate::note::Note;
use crate::syntax::paths::file_name;
use crate::syntax::shell;
use crate::syntax::shell_wrappers::innermost;
use crate::syntax::words::is_among;

/// The programs whose first operand is a task's name.
const TASK_RUNNERS: &str =
    "bazel bun cargo deno dotnet go gradle gradlew just make mise mix mvn npm pnpm rake swift task yarn";
/// These programs are ignored in a pin. They only prepare for its command, or are too common to identify its task.
const HELPER_PROGRAMS: &str = ". cd echo export set source test";
/// After one of these subcommands comes another program, as in `bundle exec rspec`.
const LAUNCHING_SUBCOMMANDS: &str = "exec run";

/// Matches a placeholder such as `<file>`, which is replaced before parsing, as the shell reads it as two redirections.
static ANGLE_PLACEHOLDER: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"<\w[\w -]*>").ok());

pub struct PinnedCommand {
    /// The commands in the pin's code block.
    right_ways: Vec<CommandPattern>,
    /// The commands that do the same task in any way. They include the pin's own commands without their options, so a
    /// command that follows the pin matches too.
    other_ways: Vec<CommandPattern>,
}

impl PinnedCommand {
    /// Returns `None` if the pin has no command, or a private one.
    pub fn of(note: &Note, pin: &Pin) -> Option<Self> {
        let block = pin.command.filter(|block| !note.is_private_at(*block))?;
        let script = ANGLE_PLACEHOLDER
            .as_ref()?
            .replace_all(&inside_fence(note.slice(block)), PLACEHOLDER)
            .into_owned();
        let verb = note.slice(pin.verb).trim_matches('`').to_lowercase();
        let mut pinned = Self { right_ways: Vec::new(), other_ways: Vec::new() };
        // A command after a pipe, such as `jq`, only shapes the output.
        for command in shell::commands(&script, &[]).iter().filter(|command| !command.is_piped) {
            // `innermost` strips the wrappers that only run another command.
            pinned.add(innermost(&command.words), &verb);
        }
        if pinned.right_ways.is_empty() { None } else { Some(pinned) }
    }

    /// Adds one command of the pin to `right_ways`, and the other ways to do its task to `other_ways`.
    fn add(&mut self, words: &[String], verb: &str) {
        let Some(program) = words.first().filter(|program| !is_among(program, HELPER_PROGRAMS)) else {
            return;
        };
        let Some(right_way) = CommandPattern::of_pin(words) else { return };
        self.other_ways.push(right_way.without_options());
        self.right_ways.push(right_way);
        // If `bundle exec rspec` is pinned, a bare `rspec` does the same task.
        let launched = words.iter().skip_while(|word| !is_among(word, LAUNCHING_SUBCOMMANDS)).nth(1);
        let launched = launched.filter(|name| !name.starts_with('-') && !is_among(name, HELPER_PROGRAMS));
        let mut others = Vec::from_iter(launched.cloned());
        // The pin's own runner is left out, as `npm test` is only another spelling of a pinned `npm run test`.
        let is_pinned_runner =
            |runner: &str| runner == file_name(program) && words.iter().any(|word| word == verb);
        for runner in TASK_RUNNERS.split(' ').filter(|runner| !is_pinned_runner(runner)) {
            others.extend([format!("{runner} {verb}"), format!("{runner} run {verb}")]);
        }
        // With an empty verb, a pattern would be a bare `cargo`, which matches every cargo command.
        if !verb.is_empty() {
            self.other_ways.extend(others.iter().filter_map(|other| CommandPattern::parse(other).ok()));
        }
    }

    /// Returns the keys of which a command must have one to follow the pin, or to depart from it.
    pub fn keys(&self) -> impl Iterator<Item = CommandKey> {
        self.other_ways.iter().map(CommandPattern::key)
    }

    pub fn is_followed_by(&self, words: &[String]) -> bool {
        self.right_ways.iter().any(|pattern| pattern.matches(words))
    }

    /// Whether `words`, a program and its arguments, do the pin's task in any way. A command that only looks, such as
    /// one with `--dry-run`, does not count.
    pub fn is_task_of(&self, words: &[String]) -> bool {
        self.other_ways.iter().any(|pattern| pattern.matches_for_real(words))
    }
}
