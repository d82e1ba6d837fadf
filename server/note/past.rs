//! Tells what a note says of the past from what it says of today. Only the second can go stale.

use super::{Card, Kind, Note};
use crate::syntax::paths::without_extension;
use crate::syntax::text::{after_bullet, line_at, one_line};
use crate::syntax::words::{date_shape, words};
use crate::syntax::{Slice, Span};

/// A note with one of these words in its name, or in that of its folder, records what happened.
const HISTORY_NAMES: &str = "changelog journal diary postmortem retro retrospective retrospectives handoff handoffs \
    completed approved resolved shipped archived";
/// These may be a note's subject too, as in `session_cookies.md`. They count only alone, or beside a number.
const HISTORY_OR_SUBJECT: &str = "session sessions history log logs archive adr adrs round";

/// Words such as "was", "not" and "new" are left out: they stand by more paths that should exist than by gone ones.
const GONE_WORDS: &str = "removed removal deleted deletion moved rename renamed replaced replaces dropped gone former formerly \
    previously old legacy retire retired superseded supersedes obsolete deprecated migrated relocated \
    absent stale originally";
const GONE_PHRASES: [&str; 7] =
    ["no longer", "used to", "not exist", "n't exist", "never existed", "split into", "merged into"];
/// The same in Chinese, Japanese and Korean, where they stand inside longer runs of letters.
const GONE_IN_CJK: [&str; 11] =
    ["删除", "已删", "刪除", "移除", "退役", "废弃", "旧", "削除", "廃止", "삭제", "제거"];

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| word.eq_ignore_ascii_case(listed))
}

/// Whether the whole note is history or a decision, by its status, its kind or its name.
pub fn tells_of_the_past(card: &Card) -> bool {
    !card.status.is_current()
        || card.is_recap
        || matches!(card.kind, Kind::Record | Kind::RecordIndex | Kind::Transcript)
        || &*card.note_kind == "decision"
        || card.is_under("decisions")
        || (card.kind != Kind::Instruction && without_extension(&card.rel).split('/').any(is_history_name))
}

fn is_history_name(name: &str) -> bool {
    let is_no_subject = words(name).count() == 1 || name.contains(|c: char| c.is_ascii_digit());
    let is_a_log = words(name).last().is_some_and(|last| is_among(last, "log history"));
    is_a_log
        || words(name).any(|word| {
            is_among(word, HISTORY_NAMES) || (is_no_subject && is_among(word, HISTORY_OR_SUBJECT))
        })
}

/// Whether the sentence around `mention`, or its heading, says that something has gone, or the sentence tells
/// of one day or one change.
pub fn is_said_to_be_gone(note: &Note, mention: Span) -> bool {
    let sentence = sentence_around(note, mention);
    let before = note.text.before(mention.start()).trim_end_matches('`').trim_end();
    let is_denied =
        before.rsplit(char::is_whitespace).next().is_some_and(|word| word.eq_ignore_ascii_case("no"));
    let heading = note.markdown.headings.iter().rfind(|it| it.span.start() <= mention.start());
    is_denied
        || has_sign_of_going(note, sentence)
        || tells_of_an_event(note, sentence)
        || heading.is_some_and(|it| has_sign_of_going(note, it.title))
}

/// Words in code do not count.
fn has_sign_of_going(note: &Note, span: Span) -> bool {
    let mut prose = words(note.slice(span)).filter(|word| !note.markdown.in_code(note.span_of(word).start()));
    let lower = one_line(note.slice(span)).to_lowercase();
    prose.any(|word| is_among(word, GONE_WORDS))
        || GONE_PHRASES.iter().chain(&GONE_IN_CJK).any(|it| lower.contains(it))
}

/// A sentence with a date, a pull request or an issue tells of the files as they were then.
pub(super) fn tells_of_an_event(note: &Note, sentence: Span) -> bool {
    let text = note.slice(sentence);
    let has_date = date_shape(text).is_some_and(|date| !note.markdown.in_code(note.span_of(date).start()));
    has_date || ["PR #", "Issue #", "issue #"].iter().any(|it| text.contains(it))
}

/// Returns the sentence that holds `mention`, across wrapped lines. An item, a row or a heading ends one.
pub fn sentence_around(note: &Note, mention: Span) -> Span {
    const FARTHEST: usize = 400;
    let text = note.text.as_str();
    let stands_alone =
        |line: &str| line.is_empty() || line.starts_with(['#', '|']) || line.starts_with("```");
    // Whether a sentence ends with the byte at this offset.
    let is_end = |&at: &usize| match text.byte(at) {
        Some(b'.' | b'!' | b'?') => {
            let is_short_form = ["e.g", "i.e", " vs"].iter().any(|it| text.before(at).ends_with(it));
            let rest = text.after(at + 1).trim_start_matches(['*', ')']);
            rest.starts_with(char::is_whitespace) && !is_short_form && !note.markdown.in_code(at)
        }
        Some(b'\n') => {
            let next = line_at(text, at + 1).text.trim();
            stands_alone(line_at(text, at).text.trim()) || stands_alone(next) || after_bullet(next).is_some()
        }
        _ => false,
    };
    let (first, last) = (mention.start().saturating_sub(FARTHEST), text.len().min(mention.end() + FARTHEST));
    let start = (first..mention.start()).rev().find(is_end).map_or(first, |at| at + 1);
    let end = (mention.end()..last).find(is_end).unwrap_or(last);
    Span::new(text.floor_char_boundary(start), text.floor_char_boundary(end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::mentions::path_mentions;
    use crate::note::sample;

    #[test]
    fn a_name_shows_history_unless_it_is_the_subject() {
        for (name, is_past) in [
            ("session-12.md", true),
            ("log/a.md", true),
            ("review-log.md", true),
            ("db_postmortem.md", true),
            ("session_cookies.md", false),
        ] {
            assert_eq!(tells_of_the_past(&sample(name, "Text").card), is_past, "{name}");
        }
    }

    #[test]
    fn only_a_mentions_own_sentence_can_say_that_it_is_gone() {
        let text = "We removed the loader, which lived in\n`a.rs`. Use `b.rs` and `old/c.rs`.\n\n\
            - `d.rs` no\n  longer exists\n- `e.rs` was new\n- PR #7 fixed `f.rs`\n- `g.rs` 已删除\n\n# Retired\n\n`h.rs`\n";
        let note = sample("a.md", text);
        let gone = path_mentions(&note).filter(|it| is_said_to_be_gone(&note, it.span));
        assert_eq!(gone.map(|it| it.path).collect::<Vec<_>>(), ["a.rs", "d.rs", "f.rs", "g.rs", "h.rs"]);
    }
}
