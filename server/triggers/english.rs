//! Judges the English around a command: whether the words before the command forbid it, and whether the words after it
//! limit that ban to some occasions. A ban with no such limit is *standing*. This module works on plain text, which
//! `prose.rs` picks out of the Markdown.

use super::word_lists as lists;
use crate::syntax::words::is_among;
use crate::syntax::{Slice, Span};

/// These part a sentence more strongly than a comma does. `|` parts the cells of a table.
const STRONG_BREAKS: [char; 8] = [';', ':', '(', ')', '|', '—', '–', '→'];

/// How a sentence names the commands that it forbids.
#[derive(Clone, Copy, PartialEq)]
pub enum Wording {
    /// It says "run" or the like, so each code span is a command.
    Running,
    /// It says "use" or nothing, so a code span may be any code.
    Other,
}

fn letters_of(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphabetic())
}

/// Returns the words in lower case, without the marks around them. A list's number is no word.
fn plain_words(text: &str) -> Vec<String> {
    let words = text.split_whitespace().map(letters_of).filter(|word| !word.is_empty());
    words.map(|word| word.to_lowercase().replace('’', "'")).collect()
}

/// Returns the words after the last comma, ` - ` or one of `STRONG_BREAKS`. A colon at the very end, as in "Never
/// run:", does not count.
fn last_clause(text: &str) -> Vec<String> {
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, ':' | '*' | '_'));
    let clause = text.rsplit(|c| c == ',' || STRONG_BREAKS.contains(&c)).next().unwrap_or_default();
    plain_words(clause.rsplit(" - ").next().unwrap_or_default())
}

fn is_filler(word: &str) -> bool {
    is_among(word, lists::FILLERS) || is_among(word, lists::RUNNING_VERBS)
}

/// Whether the text says nothing by itself, as "- Run" and "The following commands" do.
pub fn is_only_fillers(text: &str) -> bool {
    plain_words(text).iter().all(|word| is_filler(word))
}

fn opens_with_general_phrase(words: &[String]) -> bool {
    let text = words.join(" ");
    lists::GENERAL_PHRASES.iter().any(|phrase| text.starts_with(phrase))
}

/// Whether the words start as "in CI" does, and not as "in this repo".
fn opens_with_limit(words: &[String]) -> bool {
    words.first().is_some_and(|word| is_among(word, lists::LIMITING_OPENERS))
        && !opens_with_general_phrase(words)
}

/// Whether the text ends inside quotation marks, where a rule is only an example, or in `~~`, where it is withdrawn.
fn is_quoted_or_struck(before: &str) -> bool {
    let is_open = |mark: &str| before.matches(mark).count() % 2 == 1;
    is_open("\"") || is_open("~~") || before.matches('“').count() > before.matches('”').count()
}

/// Whether the start of a sentence keeps its rule from standing, as "If the server is up," and "In CI," do.
fn limits_what_follows(before: &str) -> bool {
    let words = plain_words(before.rsplit(';').next().unwrap_or_default());
    opens_with_limit(&words)
        || words.iter().any(|word| is_among(word, lists::CONDITIONS))
        || is_quoted_or_struck(before)
}

/// Returns how the sentence forbids what stands between `before` and `after`. `None` unless it does so at all times.
pub fn standing_ban(before: &str, after: &str) -> Option<Wording> {
    if limits_what_follows(before) {
        return None;
    }
    // The ban either follows the command, as in "`git stash` is forbidden", or precedes it, as in "Never run".
    match after_is_forbidden(after) {
        Some(rest) if last_clause(before).iter().all(|word| is_filler(word)) => {
            Some(Wording::Other).filter(|_| leaves_rule_standing(rest))
        }
        _ => wording_of_ban(before).filter(|_| leaves_rule_standing(after)),
    }
}

/// Like `standing_ban`, for the line over a list: "Never run these without asking:", "The following are forbidden:" or
/// "## Forbidden commands (always)".
pub fn standing_ban_in_label(label: &str) -> Option<Wording> {
    let sentence = label.rsplit(". ").next().unwrap_or_default();
    // The label is judged as if a command stood in it, as in "Never run these `…` without asking". That gap is before
    // the first of these words, or else at the end.
    let lower_case = sentence.to_ascii_lowercase();
    let gaps = [" are ", " without ", " unless ", " ("].into_iter().filter_map(|mark| lower_case.find(mark));
    let gap = gaps.min().unwrap_or(sentence.len());
    standing_ban(sentence.before(gap), sentence.after(gap))
}

/// Reads the end of `before` as a ban on what follows, such as "you must never run". `None` if it is none.
fn wording_of_ban(before: &str) -> Option<Wording> {
    let clause = last_clause(before);
    let mut words: Vec<&str> = clause.iter().map(String::as_str).collect();
    let mut wording = Wording::Other;
    while let Some(filler) = words.pop_if(|word| is_filler(word)) {
        if is_among(filler, lists::RUNNING_VERBS) {
            wording = Wording::Running;
        }
    }
    let opening = lists::NEGATIONS.iter().find_map(|negation| words.strip_suffix(*negation))?;
    // The ban must address the agent: "Never run" and "You must never run" do, and "Hooks must not run" does not.
    let subject = opening.iter().rfind(|word| !is_among(word, lists::AUXILIARIES));
    Some(wording).filter(|_| subject.is_none_or(|word| is_among(word, lists::ADDRESSEES)))
}

/// Returns what follows "is strictly forbidden", "are never allowed" or the like, if `after` starts so.
fn after_is_forbidden(after: &str) -> Option<&str> {
    let words = after.split_whitespace().map(letters_of).filter(|word| !word.is_empty());
    let mut words = words.filter(|word| !is_among(word, lists::AUXILIARIES));
    words.next().filter(|verb| is_among(verb, "is are"))?;
    let last_word = match words.next()? {
        negation if is_among(negation, "not never") => {
            words.next().filter(|word| is_among(word, lists::ALLOWED_WORDS))?
        }
        word => Some(word).filter(|word| is_among(word, lists::FORBIDDEN_WORDS))?,
    };
    Some(after.after(Span::locate(after, last_word).end()))
}

/// Whether the rest of the sentence leaves the rule as one for all times: ", since others work here" does, and "while
/// the server runs" does not.
pub fn leaves_rule_standing(after: &str) -> bool {
    let rest = after.split(STRONG_BREAKS).next().unwrap_or_default();
    let rest = rest.split(" - ").next().unwrap_or_default().split(" -- ").next().unwrap_or_default();
    // The words right after the command must not narrow the ban, as "on main" does. Nor may the next clause, as in ",
    // in CI".
    let mut clauses = rest.split(',').map(plain_words);
    let mut next_words = clauses.next().unwrap_or_default();
    next_words.drain(..next_words.iter().take_while(|word| is_among(word, lists::NEUTRAL_WORDS)).count());
    let is_general = next_words.first().is_none_or(|word| is_among(word, lists::GENERAL_WORDS))
        || opens_with_general_phrase(&next_words);
    let is_limited_later = clauses.next().is_some_and(|words| opens_with_limit(&words));
    // The rule ends where its reason starts, as at "because". Up to there it must have no condition, and no exception
    // other than a person's permission ("unless asked") or an option ("without `--frozen`").
    let mut words = plain_words(rest);
    words.truncate(words.iter().take_while(|word| !is_among(word, lists::ENDINGS)).count());
    let has_any = |list| words.iter().any(|word| is_among(word, list));
    let names_permission =
        words.iter().any(|word| lists::PERMISSION_STEMS.iter().any(|stem| word.starts_with(stem)));
    let has_exception = has_any(lists::EXCEPTIONS) && !names_permission && required_option(after).is_none();
    is_general && !is_limited_later && !has_any(lists::CONDITIONS) && !has_exception
}

/// Returns the option in "without `--frozen`", if `after` starts so.
pub fn required_option(after: &str) -> Option<&str> {
    let code = after.trim_start_matches([' ', '*']).strip_prefix("without `")?;
    Some(code.split_once('`')?.0).filter(|option| option.starts_with('-'))
}

/// Whether the end of `before` recommends what follows, as "Use" does and "Do not use" does not.
pub fn recommends(before: &str) -> bool {
    last_clause(before).iter().any(|word| is_among(word, lists::RECOMMENDING_WORDS))
        && wording_of_ban(before).is_none()
}

/// Whether a line between a forbidding heading and a list, such as "Use these:", may mean that the list holds
/// recommended commands and not forbidden ones.
pub fn may_give_advice(line: &str) -> bool {
    plain_words(line)
        .iter()
        .any(|word| is_among(word, lists::RECOMMENDING_WORDS) || is_among(word, lists::ALLOWED_WORDS))
}
