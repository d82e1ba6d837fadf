//! A *trigger* is a rule in a note that the hook can hold an agent to, before a command or an edit. This module reads
//! triggers from a note's text and matches them. It does no I/O: `loading/triggers/` decides which of them hold for an
//! agent, and `hook/triggers/` acts on them.
//!
//! - `prose` reads a sentence such as "Never run `git stash`".
//! - `english` judges the words of such a sentence, by those in `word_lists`.
//! - `declared` reads a comment such as `<!-- memls-never: npm install -->`.
//! - `command_pattern` matches a command.
//! - `passage` finds the text to quote for a trigger.
//! - `pinned` tells when a command differs from a *pin*, which records how that command is to be run. A pin stops
//!   nothing, and is only quoted afterwards.

mod command_pattern;
pub mod declared;
mod english;
mod passage;
mod pinned;
mod prose;
mod word_lists;

pub use command_pattern::{CommandKey, CommandPattern, PatternError};
pub use passage::passage;
pub use pinned::PinnedCommand;

use std::iter::successors;

use crate::note::Note;
use crate::note::comments::ignores;
use crate::syntax::Span;
use crate::syntax::shell::SimpleCommand;
use crate::syntax::shell_wrappers::run_in_environment;
use crate::syntax::text::{join_overlapping, overlaps_any};

/// The names by which `<!-- memls-ignore: trigger -->` turns a trigger off.
pub const IGNORE_NAMES: [&str; 2] = ["trigger", "triggers"];

#[derive(Clone, Debug)]
pub struct Trigger {
    pub effect: Effect,
    /// The command or the glob, as it is written.
    pub subject: Span,
    /// The code span or the comment that holds `subject`.
    pub source: Span,
}

#[derive(Clone, Debug)]
pub enum Effect {
    /// A sentence forbids the command, which is stopped once. `exceptions` are the forms of it that the text nearby
    /// recommends, as `cargo test -p shop` may be where `cargo test` is forbidden. `label` is the line that forbids a
    /// whole list, such as "Never run:".
    Prose { command: CommandPattern, exceptions: Vec<CommandPattern>, label: Option<Span> },
    /// The command is refused every time.
    Never(CommandPattern),
    /// An edit of the files that match is refused every time.
    NeverEdit(globset::Glob),
    /// Without `needs`, the command is stopped once, to show the passage. With `needs`, it is stopped after an edit,
    /// until each of those commands has succeeded again.
    Before { command: CommandPattern, needs: Vec<Prerequisite> },
}

/// A command that must succeed before another one may run.
#[derive(Clone, Debug)]
pub struct Prerequisite {
    pub command: CommandPattern,
    pub span: Span,
}

impl Prerequisite {
    /// Whether one of `commands` runs the prerequisite. A dry run does not count.
    pub fn is_among(&self, commands: &[SimpleCommand]) -> bool {
        Self::forms_of(commands).any(|words| self.command.matches_for_real(words))
    }

    /// Returns the words of each command, and of any command that it wraps in a tool's environment. `uv run pytest`
    /// gives both itself and `pytest`, so it meets the prerequisite `pytest`.
    pub fn forms_of(commands: &[SimpleCommand]) -> impl Iterator<Item = &[String]> {
        commands
            .iter()
            .flat_map(|command| successors(Some(command.words.as_slice()), |words| run_in_environment(words)))
    }
}

impl Trigger {
    /// Whether the trigger comes from a comment, and not from a sentence.
    pub fn is_declared(&self) -> bool {
        !matches!(self.effect, Effect::Prose { .. })
    }

    /// Returns what `memls triggers` calls its kind.
    pub fn kind(&self) -> &'static str {
        match self.effect {
            Effect::Prose { .. } => "prose",
            Effect::Never(_) => "never",
            Effect::NeverEdit(_) => "never-edit",
            Effect::Before { .. } => "before",
        }
    }

    /// Returns the command that it watches for. `None` if it watches for edits.
    pub fn command(&self) -> Option<&CommandPattern> {
        match &self.effect {
            Effect::Prose { command, .. } | Effect::Never(command) | Effect::Before { command, .. } => {
                Some(command)
            }
            Effect::NeverEdit(_) => None,
        }
    }

    pub fn needs(&self) -> &[Prerequisite] {
        match &self.effect {
            Effect::Before { needs, .. } => needs,
            _ => &[],
        }
    }

    /// Whether `command` is the one that the trigger watches for. A command of a script with a syntax error is not, as
    /// its words may have been split wrongly.
    pub fn is_fired_by(&self, command: &SimpleCommand) -> bool {
        let words = &command.words;
        !command.is_in_broken_script
            && match &self.effect {
                // Unlike `matches`, `matches_for_real` lets a harmless form pass, such as `git push --dry-run`.
                Effect::Prose { command: forbidden, exceptions, .. } => {
                    forbidden.matches_for_real(words)
                        && !exceptions.iter().any(|allowed| allowed.matches(words))
                }
                _ => self.command().is_some_and(|pattern| pattern.matches(words)),
            }
    }
}

/// Returns the note's triggers in the order of its text, but for those that are private or ignored.
pub fn of_note(note: &Note) -> Vec<Trigger> {
    let mut triggers = prose::triggers(note);
    triggers.extend(declared::triggers(note).filter_map(Result::ok));
    if triggers.is_empty() {
        return triggers;
    }
    let ignores =
        ignores(note).into_iter().filter(|ignore| ignore.names().any(|name| IGNORE_NAMES.contains(&name)));
    let ignored = join_overlapping(ignores.map(|ignore| ignore.covers).collect());
    triggers.retain(|trigger| !note.is_private_at(trigger.source) && !overlaps_any(&ignored, trigger.source));
    triggers.sort_by_key(|trigger| trigger.source);
    triggers
}

#[cfg(test)]
mod tests;
