//! Compares the command that a note names with one that an agent runs.
//!
//! The pattern `git push --force` has a program, the *operand* `push` and an option. A command matches if it runs that
//! program, its operands start with the pattern's, and it has each of the pattern's options anywhere. So
//! `git -C web push origin main -f` matches, and `git push --force-with-lease` does not.
//!
//! A pattern comes from a trigger or from a *pin*, in which a note names the one right command for a task.

use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use crate::syntax::shell_wrappers::{layers, program_name};
use crate::syntax::text::one_line;

/// The most letters after a single `-` that are read as one option each. `-xdff` is four options,
/// while a longer word such as `-auto-approve` or `-delete` is one.
const MAX_JOINED_OPTIONS: usize = 4;
/// These take their operands in any order, as in `make clean deploy`.
const UNORDERED_PROGRAMS: [&str; 2] = ["make", "rm"];
/// With one of these options a command changes nothing.
const HARMLESS_OPTIONS: [&str; 2] = ["--help", "--dry-run"];
/// A command also changes nothing if one of these follows the pattern's operands, as `list` follows `git stash`.
const HARMLESS_SUBCOMMANDS: [&str; 2] = ["list", "show"];

/// What stands for a placeholder such as `<file>` in the words that `CommandPattern::of_pin` is given.
pub(super) const PLACEHOLDER: &str = "PLACEHOLDER";

/// A word that means the same to `program` as the usual one.
struct Synonym {
    program: &'static str,
    word: &'static str,
    usual: &'static str,
}

const SYNONYMS: &[Synonym] = &[
    Synonym { program: "git", word: "-f", usual: "--force" },
    Synonym { program: "git", word: "-A", usual: "--all" },
    Synonym { program: "npm", word: "i", usual: "install" },
    Synonym { program: "npm", word: "add", usual: "install" },
    Synonym { program: "pnpm", word: "i", usual: "install" },
    Synonym { program: "docker", word: "--volumes", usual: "-v" },
    Synonym { program: "docker-compose", word: "--volumes", usual: "-v" },
    Synonym { program: "rm", word: "-R", usual: "-r" },
    Synonym { program: "rm", word: "--recursive", usual: "-r" },
    Synonym { program: "rm", word: "--force", usual: "-f" },
];

/// What git's `-n` is short for, after each of these subcommands.
const GIT_N_OPTIONS: [(&str, &str); 4] =
    [("commit", "--no-verify"), ("clean", "--dry-run"), ("push", "--dry-run"), ("add", "--dry-run")];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CommandPattern {
    /// The program's name, without its folder.
    program: String,
    operands: Vec<OperandPattern>,
    options: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum OperandPattern {
    Exact(String),
    /// `db:*` and `release/<name>` stand for any word that starts so, and `<file>` for any word at all.
    Prefix(String),
    /// A pin's operand with placeholders, part by part between its slashes. `repos/OWNER` is `[Some("repos"), None]`.
    Template(Vec<Option<String>>),
}

/// Why a text is no pattern. The messages quote nothing.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum PatternError {
    #[error("it names no command")]
    Empty,
    #[error("a quote is not closed")]
    OpenQuote,
    #[error("a pipe, a list or a redirection is not one command")]
    NotOneCommand,
    #[error("a variable before a command is not matched")]
    Variable,
}

/// A hash of a program, alone or with one operand. A pattern can match only a command that has its key, so a cache of
/// keys tells which notes are worth reading, and holds no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CommandKey(u64);

impl CommandKey {
    fn new(program: &str, operand: Option<&str>) -> Self {
        Self(Xxh3DefaultBuilder.hash_one((program, operand)))
    }

    /// Returns the key of every pattern that could match `words`.
    pub fn all_of(words: &[String]) -> Vec<Self> {
        let mut keys = Vec::new();
        for invocation in layers(words).filter_map(Invocation::of) {
            keys.push(Self::new(invocation.program, None));
            keys.extend(
                invocation.operands.iter().map(|operand| Self::new(invocation.program, Some(operand.text))),
            );
        }
        keys
    }
}

impl CommandPattern {
    pub fn parse(text: &str) -> Result<Self, PatternError> {
        let mut words = shlex::split(&one_line(text)).ok_or(PatternError::OpenQuote)?;
        // `...` and `[options]` stand for further words, which any command may have.
        words.retain(|word| !matches!(word.as_str(), "..." | "…") && !word.starts_with('['));
        if words.iter().any(|word| is_shell_syntax(word)) {
            return Err(PatternError::NotOneCommand);
        }
        if words.first().is_some_and(|word| word.contains('=')) {
            return Err(PatternError::Variable);
        }
        let invocation = Invocation::of(&words).ok_or(PatternError::Empty)?;
        Ok(Self {
            program: invocation.program.to_owned(),
            operands: invocation.operands.iter().map(|operand| OperandPattern::of(operand.text)).collect(),
            options: invocation.options,
        })
    }

    /// Reads a pin's command, which is an example to fill in. So the value of an option is left open, and so is a
    /// placeholder such as `OWNER`, `{owner}`, `:owner` or `$OWNER`.
    pub(super) fn of_pin(words: &[String]) -> Option<Self> {
        let mut invocation = Invocation::of(words)?;
        // An operand after an option is dropped, as it is probably the option's value. One with a slash is kept, as it
        // may be what the command acts on, as in `gh api --paginate repos/OWNER/REPO`.
        invocation.operands.retain(|operand| !operand.follows_option || operand.text.contains('/'));
        // `--parallel=4` was also recorded as `--parallel`, which stays.
        invocation.options.retain(|option| !option.contains('='));
        Some(Self {
            program: invocation.program.to_owned(),
            operands: invocation
                .operands
                .iter()
                .map(|operand| OperandPattern::of_pin(operand.text))
                .collect(),
            options: invocation.options,
        })
    }

    pub(super) fn without_options(&self) -> Self {
        Self { options: Vec::new(), ..self.clone() }
    }

    pub fn key(&self) -> CommandKey {
        match self.operands.first() {
            Some(OperandPattern::Exact(operand)) => CommandKey::new(&self.program, Some(operand)),
            _ => CommandKey::new(&self.program, None),
        }
    }

    /// Whether `words`, a program and its arguments, run this command, even through a wrapper such as `sudo`.
    pub fn matches(&self, words: &[String]) -> bool {
        layers(words)
            .filter_map(Invocation::of)
            .any(|invocation| self.further_operands(&invocation).is_some())
    }

    /// Like `matches`, but not if the command only looks, as `git stash list` and `git push --dry-run` do.
    pub fn matches_for_real(&self, words: &[String]) -> bool {
        layers(words).filter_map(Invocation::of).any(|invocation| {
            let Some(further) = self.further_operands(&invocation) else { return false };
            // An option that the pattern itself names is what the note is about, so it excuses nothing.
            let is_harmless =
                |option: &String| HARMLESS_OPTIONS.contains(&&**option) && !self.options.contains(option);
            !invocation.options.iter().any(is_harmless)
                && !further.first().is_some_and(|operand| HARMLESS_SUBCOMMANDS.contains(&operand.text))
        })
    }

    /// Returns the operands that follow the pattern's own. `None` if the invocation does not match.
    fn further_operands<'a>(&self, invocation: &'a Invocation) -> Option<&'a [Operand<'a>]> {
        let has_options = self.options.iter().all(|option| invocation.options.contains(option));
        if invocation.program != self.program || !has_options {
            return None;
        }
        let is_unordered = UNORDERED_PROGRAMS.contains(&invocation.program);
        let mut operands = invocation.operands.iter();
        for wanted in &self.operands {
            // An operand that does not match may be passed over if it could be an option's value, or if order is free.
            let may_skip = |operand: &Operand| operand.follows_option || is_unordered;
            let next = operands.find(|operand| wanted.matches(operand.text) || !may_skip(operand))?;
            if !wanted.matches(next.text) {
                return None;
            }
        }
        Some(operands.as_slice())
    }
}

/// Whether the word joins or redirects commands, or runs one within another. A word with both `<` and `>`, such as
/// `<file>`, is a placeholder and no redirection.
fn is_shell_syntax(word: &str) -> bool {
    let is_redirection = word.contains('<') != word.contains('>');
    let is_quoted_text = word.contains(' ');
    !is_quoted_text
        && (is_redirection || word.contains(['|', ';']) || word.ends_with('&') || word.contains("$("))
}

impl OperandPattern {
    fn of(word: &str) -> Self {
        // In `git add *` and `rm -rf /*` the star is no wildcard of the pattern's. The note means a literal `*`.
        let before_star = word.strip_suffix('*').filter(|start| !start.is_empty() && !start.ends_with('/'));
        match before_star.or(word.split_once('<').map(|(start, _)| start)) {
            Some(start) => Self::Prefix(start.to_owned()),
            None => Self::Exact(word.to_owned()),
        }
    }

    fn of_pin(word: &str) -> Self {
        let is_placeholder = |part: &str| {
            let is_in_capitals = part.contains(char::is_uppercase) && !part.contains(char::is_lowercase);
            is_in_capitals || part.starts_with(':') || part.contains(['$', '{']) || part.contains(PLACEHOLDER)
        };
        if !path_parts(word).any(is_placeholder) {
            Self::Exact(word.to_owned())
        } else if word.contains('/') {
            Self::Template(
                path_parts(word)
                    .map(|part| Some(part.to_owned()).filter(|_| !is_placeholder(part)))
                    .collect(),
            )
        } else {
            Self::Prefix(String::new())
        }
    }

    fn matches(&self, operand: &str) -> bool {
        match self {
            Self::Exact(word) => operand == word,
            Self::Prefix(start) => operand.starts_with(start),
            Self::Template(parts) => {
                let fits =
                    |(wanted, part): (&Option<String>, &str)| wanted.as_ref().is_none_or(|it| it == part);
                parts.len() == path_parts(operand).count() && parts.iter().zip(path_parts(operand)).all(fits)
            }
        }
    }
}

/// A command's words, sorted into operands and options, each in its usual spelling.
struct Invocation<'a> {
    program: &'a str,
    operands: Vec<Operand<'a>>,
    options: Vec<String>,
}

struct Operand<'a> {
    text: &'a str,
    /// Whether it may be the value of the option before it, as `web` is in `git -C web stash`. Only the program knows.
    follows_option: bool,
}

impl<'a> Invocation<'a> {
    fn of(words: &'a [String]) -> Option<Self> {
        let (program, arguments) = words.split_first()?;
        let mut invocation =
            Self { program: program_name(program), operands: Vec::new(), options: Vec::new() };
        let mut follows_option = false;
        for word in arguments {
            // `+nightly` is an option of Cargo's. A word with a space is quoted text, such as a message.
            let is_option = word.len() > 1 && word.starts_with(['-', '+']) && !word.contains(' ');
            if is_option {
                invocation.add_option(word);
            } else {
                let text = usual_spelling(invocation.program, bare_path(word));
                invocation.operands.push(Operand { text, follows_option });
            }
            let takes_no_value = word.contains('=') || word.starts_with("--no-");
            follows_option = is_option && !takes_no_value;
        }
        invocation.use_usual_forms();
        Some(invocation)
    }

    /// Deals with the synonyms that depend on a subcommand.
    fn use_usual_forms(&mut self) {
        let operands: Vec<&str> = self.operands.iter().map(|operand| operand.text).collect();
        match (self.program, operands.as_slice()) {
            // `npm test` is short for `npm run test`.
            ("npm" | "pnpm" | "yarn", ["run", "test" | "start", ..]) => _ = self.operands.remove(0),
            ("git", _) if self.options.iter().any(|option| option == "-n") => {
                let meaning = GIT_N_OPTIONS.iter().find(|(subcommand, _)| operands.contains(subcommand));
                self.options.extend(meaning.map(|(_, option)| option.to_string()));
            }
            _ => {}
        }
    }

    fn add_option(&mut self, word: &str) {
        let program = self.program;
        let letters =
            word.strip_prefix('-').filter(|letters| letters.chars().all(|c| c.is_ascii_alphabetic()));
        let mut add = |option: &str| self.options.push(usual_spelling(program, option).to_owned());
        match letters {
            Some(letters) if letters.len() <= MAX_JOINED_OPTIONS => {
                letters.chars().for_each(|letter| add(&format!("-{letter}")));
            }
            // `--parallel=4` also counts as `--parallel`.
            _ => [word].into_iter().chain(word.split_once('=').map(|(name, _)| name)).for_each(add),
        }
    }
}

fn usual_spelling<'a>(program: &str, word: &'a str) -> &'a str {
    let synonym = SYNONYMS.iter().find(|synonym| synonym.program == program && synonym.word == word);
    synonym.map_or(word, |synonym| synonym.usual)
}

/// Returns `repos` and `shop` for `/repos/shop?page=2`.
fn path_parts(word: &str) -> impl Iterator<Item = &str> {
    word.split('?').next().unwrap_or(word).trim_start_matches('/').split('/')
}

/// Returns `./dist/` as `dist`. `/` and `.` stay as they are.
fn bare_path(word: &str) -> &str {
    let word = word.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(word);
    word.strip_prefix("./").unwrap_or(word)
}
