//! The scan that needs no settings. One pass finds every keyword, such as `ghp_`, `password` or `curl `, and each
//! keyword hands its place to the code that knows that kind of credential.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::commands::COMMANDS;
use super::keywords::{Hit, Keywords};
use super::patterns::PATTERNS;
use super::{Secret, assignments, labels, public_keys, tables, urls};
use crate::syntax::Span;
use crate::syntax::text::line_at;

/// What to look for where a keyword is found. A number is an index into `PATTERNS` or `COMMANDS`.
#[derive(Clone, Copy)]
enum Trigger {
    /// A token with a shape of its own, such as `ghp_…`.
    Pattern(usize),
    /// A value after an English name, such as `password`.
    Assignment,
    /// A value after a name in another language, such as `Passwort`.
    Label,
    /// A password among the arguments of a program, such as `curl`.
    Command(usize),
    /// The password of a URL.
    Url,
}

static KEYWORDS: LazyLock<Keywords<Trigger>> = LazyLock::new(|| {
    let mut triggers = Vec::new();
    for (index, pattern) in PATTERNS.iter().enumerate() {
        triggers.extend(pattern.keywords.iter().map(|word| (*word, Trigger::Pattern(index))));
    }
    triggers.extend(assignments::KEYWORDS.map(|word| (word, Trigger::Assignment)));
    triggers.extend(labels::PASSWORDS.iter().chain(&labels::KEYS).map(|word| (*word, Trigger::Label)));
    for (index, command) in COMMANDS.iter().enumerate() {
        triggers.extend(command.programs.iter().map(|word| (*word, Trigger::Command(index))));
    }
    triggers.push(("://", Trigger::Url));
    Keywords::new(triggers)
});

/// The regex of each of `PATTERNS`, compiled when its keyword is first seen.
static COMPILED: [OnceLock<Option<Regex>>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];

/// Returns the secrets that the built-in patterns and names find, the most specific first.
pub fn scan(text: &str) -> Vec<Secret> {
    // `by_context` has the secrets that are known by the name before them, or by their place in a URL.
    let mut by_context = Vec::<Secret>::new();
    let mut in_tables = Vec::new();
    let mut in_commands = Vec::new();
    // A pattern is only marked here. Its regex runs once over the whole text, after this loop.
    let mut triggered = [false; PATTERNS.len()];
    // The offset up to which tables have been read, so that a table with many keywords is read once.
    let mut tables_read_to = 0;
    KEYWORDS.for_each_hit(text, |Hit { start: at, keyword: word, value: trigger }| {
        let keyword = Span::sized(at, word.len());
        // A keyword inside the secret that was just found, or before it, starts no other secret.
        let is_new = by_context.last().is_none_or(|last| last.span.end() <= at);
        match trigger {
            Trigger::Pattern(index) => {
                if let (Some(pattern), Some(flag)) = (PATTERNS.get(index), triggered.get_mut(index)) {
                    // `may_start` is a cheap test of the text at the keyword, which spares most texts the regex.
                    *flag = *flag || pattern.may_start(text, at, word);
                }
            }
            Trigger::Command(index) => {
                in_commands.extend(
                    COMMANDS.get(index).into_iter().flat_map(|command| command.passwords(text, keyword)),
                );
            }
            Trigger::Assignment | Trigger::Label if is_new => {
                by_context.extend(match trigger {
                    Trigger::Label => labels::after_label(text, keyword),
                    _ => assignments::in_assignment(text, keyword),
                });
                // The keyword may also be the heading of a table's column.
                if at >= tables_read_to {
                    let line = line_at(text, at);
                    let (secrets, end) = tables::below(text, line).unwrap_or((Vec::new(), line.next));
                    in_tables.extend(secrets);
                    tables_read_to = end;
                }
            }
            Trigger::Url if is_new => by_context.extend(urls::in_url(text, at)),
            _ => {}
        }
    });
    let mut secrets = Vec::new();
    for ((pattern, compiled), is_triggered) in PATTERNS.iter().zip(&COMPILED).zip(triggered) {
        if is_triggered && let Some(regex) = compiled.get_or_init(|| pattern.compile()) {
            secrets.extend(pattern.find(regex, text));
        }
    }
    // The most specific kinds come first, as the scanner joins overlapping secrets under the first one's name.
    let mut secrets = [secrets, in_commands, by_context, in_tables].concat();
    // Some keys look like secrets but are meant to be published.
    secrets.retain(|secret| !public_keys::is_public(text, secret));
    secrets
}
