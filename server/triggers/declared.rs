//! Reads the triggers that comments declare:
//!
//! ```markdown
//! This is a pnpm workspace. <!-- memls-never: npm install, yarn add -->
//! The client is generated. <!-- memls-never-edit: src/client/** -->
//! Lint first. <!-- memls-before: git commit; needs: make lint -->
//! ```

use super::{CommandPattern, Effect, PatternError, Prerequisite, Trigger};
use crate::note::Note;
use crate::note::comments::comment_text;
use crate::syntax::paths::{path_glob, stays_below};
use crate::syntax::text::strip_prefix_any_case;
use crate::syntax::words::{by_likeness, likeness};
use crate::syntax::{Slice, Span};

pub const NEVER: &str = "memls-never";
pub const NEVER_EDIT: &str = "memls-never-edit";
pub const BEFORE: &str = "memls-before";
const KEYWORDS: [&str; 3] = [NEVER, NEVER_EDIT, BEFORE];

/// A part of a comment that was meant to declare a trigger, and does not.
#[derive(Debug)]
pub struct Malformed {
    pub span: Span,
    pub problem: Problem,
}

/// What is wrong with a comment. The messages quote nothing of the note, so they cannot show its private text.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("its keyword is misspelt")]
    Keyword { nearest: &'static str },
    #[error("a colon must follow its keyword")]
    NoColon,
    #[error(transparent)]
    Command(#[from] PatternError),
    #[error("it names no path")]
    NoPath,
    #[error("its glob is malformed")]
    Glob,
    #[error("its path leads out of the project")]
    PathOutside,
    #[error("only `needs:` may follow a semicolon, and only in {BEFORE}")]
    Clause,
}

/// Returns each trigger that a comment declares, or what is wrong with the comment.
pub fn triggers(note: &Note) -> impl Iterator<Item = Result<Trigger, Malformed>> {
    note.markdown.comments.iter().flat_map(move |&comment| match read_comment(note, comment) {
        Ok(triggers) => triggers.into_iter().map(Ok).collect(),
        Err(malformed) => vec![Err(malformed)],
    })
}

/// Whether a comment can hold `command` as it is. These marks would end the comment or the command early.
pub fn can_declare(command: &str) -> bool {
    !["-->", ";", ", "].iter().any(|mark| command.contains(mark))
}

/// Returns a trigger for each *subject* of the comment: each command or glob in the list after the keyword. A comment
/// that starts with no keyword, nor a misspelling of one, has no triggers.
fn read_comment(note: &Note, comment: Span) -> Result<Vec<Trigger>, Malformed> {
    let text = comment_text(note, comment);
    let typed = text.split([':', ' ', '\t', '\r', '\n']).next().unwrap_or_default();
    let Some(keyword) = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(typed)) else {
        return match nearest_keyword(typed) {
            Some(nearest) => {
                Err(Malformed { span: note.span_of(typed), problem: Problem::Keyword { nearest } })
            }
            None => Ok(Vec::new()),
        };
    };
    let malformed = |problem| Malformed { span: comment, problem };
    let value = value_of(text, keyword).ok_or(malformed(Problem::NoColon))?;
    let mut clauses = value.split(';');
    let subjects = clauses.next().unwrap_or_default();
    let mut needs = Vec::new();
    for clause in clauses.map(str::trim).filter(|clause| !clause.is_empty()) {
        let needed =
            value_of(clause, "needs").filter(|_| keyword == BEFORE).ok_or(malformed(Problem::Clause))?;
        for text in list_items(needed) {
            let command = CommandPattern::parse(text).map_err(|error| malformed(error.into()))?;
            needs.push(Prerequisite { command, span: note.span_of(text) });
        }
    }
    let trigger = |subject: &str| {
        let effect = effect(keyword, subject, &needs).map_err(malformed)?;
        Ok(Trigger { effect, subject: note.span_of(subject), source: comment })
    };
    list_items(subjects).map(trigger).collect()
}

/// Returns the effect of a trigger on `subject`. `needs` are the commands that `memls-before` wants run first.
fn effect(keyword: &str, subject: &str, needs: &[Prerequisite]) -> Result<Effect, Problem> {
    match keyword {
        NEVER => Ok(Effect::Never(CommandPattern::parse(subject)?)),
        BEFORE => Ok(Effect::Before { command: CommandPattern::parse(subject)?, needs: needs.to_vec() }),
        // The remaining keyword is `NEVER_EDIT`, whose subject is a glob.
        _ if subject.is_empty() => Err(Problem::NoPath),
        // As in an ignore file, a leading slash means the project's top.
        _ if subject.starts_with('~') || !stays_below(subject.trim_start_matches('/')) => {
            Err(Problem::PathOutside)
        }
        _ => path_glob(subject).map(Effect::NeverEdit).map_err(|_| Problem::Glob),
    }
}

/// Returns what follows `key:` at the start of `text`.
fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    strip_prefix_any_case(text, key)?.trim_start().strip_prefix(':')
}

/// Splits at each comma that white space follows, which leaves `*.{js,ts}` whole. An item may stand in backticks.
fn list_items(list: &str) -> impl Iterator<Item = &str> {
    // Each trigger of a comment has a copy of all its needs, so without a limit the cost would be quadratic.
    const MAX_ITEMS: usize = 100;
    let list = list.trim();
    let commas = list.match_indices(',').map(|(at, _)| at);
    let separators = commas.filter(|at| list.after(at + 1).starts_with(char::is_whitespace));
    let mut start = 0;
    separators.take(MAX_ITEMS - 1).chain([list.len()]).map(move |end| {
        let item = list.before(end).after(start);
        start = end + 1;
        item.trim().trim_matches('`')
    })
}

/// Returns the keyword that `typed` is a misspelling of, as `memls-nevr` and `memls_never` are.
fn nearest_keyword(typed: &str) -> Option<&'static str> {
    // Any word that starts with `memls-` is much like a keyword, so only the part after that start must be this alike.
    const MIN_LIKENESS: f64 = 0.8;
    let rest = strip_prefix_any_case(typed, "memls")?.trim_start_matches(['-', '_']);
    let nearest = by_likeness(typed, KEYWORDS).into_iter().next()?;
    let is_near = likeness(rest, nearest.trim_start_matches("memls-")) >= MIN_LIKENESS;
    if is_near { Some(nearest) } else { None }
}
