//! Reads the sentences that plainly forbid a command of two words or more. They take three forms:
//!
//! ```markdown
//! Never run `git stash` or `git reset --hard` here.
//! `npm install` is forbidden.
//!
//! Do not run:
//! - `make deploy`
//! ```
//!
//! A rule that holds only at times or for one purpose makes no trigger, as the hook cannot tell when that is. So both
//! the words before the commands and those after them must be ones that `english.rs` knows.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::english::{self, Wording};
use super::word_lists as lists;
use super::{CommandPattern, Effect, Trigger};
use crate::drift::past::sentence_around;
use crate::note::Note;
use crate::syntax::paths::file_name;
use crate::syntax::text::{Line, after_bullet, line_at, lines_above, lines_in, one_line};
use crate::syntax::words::is_among;
use crate::syntax::{Slice, Span};

/// What forbids a run of code spans, such as "`git stash` or `git reset --hard`".
struct Ban {
    /// `Running` if the ban has a verb such as "run", which shows that each code span is a command.
    wording: Wording,
    /// The text above a Markdown list or table that states the ban, such as "Do not run:". `None` if the ban is in the
    /// same sentence as the code spans.
    label: Option<Span>,
}

pub(super) fn triggers(note: &Note) -> Vec<Trigger> {
    let text = note.text.as_str();
    let is_inline = |span: &Span| span.of(text).starts_with('`') && !span.of(text).starts_with("```");
    let spans: Vec<Span> = note.markdown.code.iter().copied().filter(is_inline).collect();
    let program_counts = LazyCell::new(|| count_programs(note, &spans));
    let mut triggers = Vec::new();
    for list in spans.chunk_by(|a, b| is_list_separator(Span::new(a.end(), b.start()).of(text))) {
        // This test is the cheapest, and most code spans fail it.
        if !list.iter().any(|span| program_of(code_in(note, *span)).is_some()) {
            continue;
        }
        let whole = list.iter().copied().reduce(Span::join).unwrap_or_default();
        let Some(ban) = ban_on(note, whole) else { continue };
        for &source in list {
            let code = code_in(note, source);
            let is_command = program_of(code).is_some()
                && (ban.wording == Wording::Running || is_surely_a_command(code, &program_counts));
            if is_command && let Ok(command) = CommandPattern::parse(code) {
                let exceptions = exceptions(note, &spans, whole, source, &command);
                let effect = Effect::Prose { command, exceptions, label: ban.label };
                triggers.push(Trigger { effect, subject: note.span_of(code), source });
            }
        }
    }
    triggers
}

fn code_in(note: &Note, span: Span) -> &str {
    note.slice(span).trim_matches('`').trim()
}

/// Whether the text between two code spans makes them one list, as `, or ` does.
fn is_list_separator(gap: &str) -> bool {
    const MAX_BYTES: usize = 24;
    let is_mark = |c: char| c.is_whitespace() || matches!(c, ',' | '/' | '*' | '>');
    // A star on a new line is the bullet of another item.
    let leaves_paragraph = || gap.matches('\n').count() > 1 || (gap.contains('\n') && gap.contains('*'));
    gap.len() <= MAX_BYTES
        && matches!(gap.trim_matches(is_mark), "" | "or" | "nor" | "and")
        && !leaves_paragraph()
}

/// Returns the first word of the code, if it has more words and that one could be a program.
fn program_of(code: &str) -> Option<&str> {
    let (program, _) = code.split_once(char::is_whitespace)?;
    let is_name = program.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '/' | '-' | '_'));
    Some(program).filter(|_| is_name && !program.starts_with('-'))
}

fn count_programs<'a>(note: &'a Note, spans: &[Span]) -> FxHashMap<&'a str, usize> {
    let mut counts = FxHashMap::default();
    for program in spans.iter().filter_map(|span| program_of(code_in(note, *span))) {
        *counts.entry(program).or_default() += 1;
    }
    counts
}

/// Whether the program is a known one or a script. A project's own tool counts if it has a subcommand, and either an
/// option, as in `bd sync --force`, or several mentions in the note.
fn is_surely_a_command(code: &str, program_counts: &FxHashMap<&str, usize>) -> bool {
    const MIN_MENTIONS: usize = 3;
    let mut words = code.split_whitespace();
    let program = words.next().unwrap_or_default();
    if is_among(file_name(program), lists::PROGRAMS) || program.starts_with("./") || program.ends_with(".sh")
    {
        return true;
    }
    let has_subcommand = words.next().is_some_and(|word| word.starts_with(char::is_lowercase));
    let is_familiar =
        program_counts.get(program) >= Some(&MIN_MENTIONS) && !is_among(program, lists::KEYWORDS);
    has_subcommand && (is_familiar || words.any(|word| word.starts_with("--")))
}

/// Returns the sentence around `code`, from its first word. A line that opens with a capital starts a sentence even if
/// the line above has no full stop.
pub(super) fn sentence_of(note: &Note, code: Span) -> Span {
    let sentence = sentence_around(note, code);
    let start = sentence.start().max(note.body_start());
    let opens_with_capital =
        |line: &Line| line.text.trim_start_matches([' ', '*', '>']).starts_with(char::is_uppercase);
    let lines = lines_in(&note.text, Span::new(start, code.start()));
    let start = lines.filter(opens_with_capital).last().map_or(start, |line| line.start);
    // In "**Stop.** Never…", the stars after the full stop close the sentence before.
    let text = note.slice(Span::new(start, sentence.end()));
    note.span_of(text.strip_prefix("** ").unwrap_or(text))
}

/// Returns what forbids `commands`, a list of code spans, at all times.
fn ban_on(note: &Note, commands: Span) -> Option<Ban> {
    let sentence = sentence_of(note, commands);
    let before = note.slice(Span::new(sentence.start(), commands.start()));
    let after = note.slice(Span::new(commands.end(), sentence.end()));
    if let Some(wording) = english::standing_ban(before, after) {
        return Some(Ban { wording, label: None });
    }
    if !opens_item(note, commands.start()) || !english::leaves_rule_standing(after) {
        return None;
    }
    labels_over(note, line_at(&note.text, commands.start())).into_iter().find_map(|label| {
        Some(Ban { wording: english::standing_ban_in_label(label)?, label: Some(note.span_of(label)) })
    })
}

/// Whether the code at `offset` opens a list item or a table's row, with at most a word such as "Run" before it.
fn opens_item(note: &Note, offset: usize) -> bool {
    const MAX_LEAD_BYTES: usize = 80;
    let above = note.text.before(offset).after(offset.saturating_sub(MAX_LEAD_BYTES));
    let Some((_, lead)) = above.rsplit_once(['\n', '\r']) else { return false };
    let in_first_cell = lead.trim_start().strip_prefix('|').filter(|cell| !cell.contains('|'));
    after_bullet(lead).or(in_first_cell).is_some_and(english::is_only_fillers)
}

/// Returns the texts that may say what a list item or a table's row is, the nearest first: the first column's title,
/// the line over the list or table, and a heading directly over that line.
fn labels_over<'a>(note: &'a Note, item: Line<'a>) -> Vec<&'a str> {
    const MAX_LINES_ABOVE: usize = 30;
    let above = lines_above(&note.text, note.body_start(), item).take(MAX_LINES_ABOVE);
    let mut above = above.filter(|line| !line.is_blank() && line.indent() <= item.indent()).peekable();
    let is_sibling = |line: &Line| {
        line.indent() == item.indent()
            && (after_bullet(line.text).is_some() || line.text.trim_start().starts_with('|'))
    };
    let first_sibling = std::iter::from_fn(|| above.next_if(is_sibling)).last();
    let column_title =
        first_sibling.and_then(|row| row.text.trim_start().strip_prefix('|')?.split('|').next());
    let mut labels = Vec::from_iter(column_title);
    // A ban above a table covers the first column only if its title says "command". A column titled "Do" or "Use"
    // may hold the advice, so then only the title itself is judged.
    if column_title.is_some_and(|title| !title.to_lowercase().contains("command")) {
        return labels;
    }
    let Some(label) = above.next() else { return labels };
    labels.push(label.text);
    let is_introduction = !label.text.starts_with('#') && after_bullet(label.text).is_none();
    if is_introduction && !english::may_give_advice(label.text) {
        labels.extend(above.next().map(|line| line.text).filter(|text| text.starts_with('#')));
    }
    labels
}

/// Returns the forms of `forbidden` that are allowed. "Never run `pnpm install` without `--frozen`" allows the command
/// with that option, and a nearby "Use `git stash list`" allows that form of `git stash`.
///
/// `source` is the code span of `forbidden`. `list` covers the run of code spans that `source` is in. `spans` are all
/// of the note's inline code spans.
fn exceptions(
    note: &Note,
    spans: &[Span],
    list: Span,
    source: Span,
    forbidden: &CommandPattern,
) -> Vec<CommandPattern> {
    const MAX_DISTANCE: usize = 300;
    let option = english::required_option(note.text.after(list.end()).before(MAX_DISTANCE));
    let mut allowed = Vec::from_iter(option.map(|option| format!("{} {option}", code_in(note, source))));
    let first = spans.partition_point(|span| span.end() + MAX_DISTANCE < source.start());
    let near = spans.iter().skip(first).take_while(|span| span.start() < source.end() + MAX_DISTANCE);
    for &span in near.filter(|span| !list.covers(**span)) {
        let code = code_in(note, span);
        let is_recommended =
            || english::recommends(note.slice(Span::new(sentence_of(note, span).start(), span.start())));
        if shlex::split(&one_line(code)).is_some_and(|words| forbidden.matches(&words)) && is_recommended() {
            allowed.push(code.to_owned());
        }
    }
    allowed
        .iter()
        .filter_map(|text| CommandPattern::parse(text).ok())
        .filter(|pattern| pattern != forbidden)
        .collect()
}
