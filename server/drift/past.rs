//! Tells what a note says of the past from what it says of today. Only a claim about today can go stale.

use super::word_lists::{self as lists, has_phrase, has_word};
use crate::host::Purpose;
use crate::note::{Card, Kind, Note};
use crate::syntax::paths::{name_of, parent_of, without_extension};
use crate::syntax::text::{after_bullet, line_at, lines_above, lines_from, one_line};
use crate::syntax::words::{date_shape, is_among, words};
use crate::syntax::{Slice, Span};

/// Whether the whole note is history or a decision, by its status, its kind or its name.
pub fn tells_of_the_past(card: &Card) -> bool {
    !card.status.is_current()
        // A recap is the summary of one session with an agent.
        || card.is_recap
        || matches!(card.kind, Kind::Record | Kind::RecordIndex | Kind::Transcript)
        // An ordinary note with `kind: decision` in its front matter tells, like a record, what was chosen then.
        || &*card.note_kind == "decision"
        || card.is_under("decisions")
        // An instruction file applies today, whatever its folder is called.
        || (card.kind != Kind::Instruction && without_extension(&card.rel).split('/').any(is_history_name))
}

/// Whether the name of a file or folder shows history. `changelog`, `deploy_log` and `session-12` do, but in
/// `session_cookies` the session is only the subject.
fn is_history_name(name: &str) -> bool {
    // A word such as `session` or `log` may be a note's subject, unless it is the whole name or the name has a number.
    let cannot_be_subject = words(name).count() == 1 || name.contains(|c: char| c.is_ascii_digit());
    let is_a_log = words(name).last().is_some_and(|last| is_among(last, lists::HISTORY_LAST_WORDS));
    is_a_log
        || words(name).any(|word| {
            is_among(word, lists::HISTORY_NAMES)
                || (cannot_be_subject && is_among(word, lists::HISTORY_OR_SUBJECT))
        })
}

/// Whether an agent keeps the file as memory, and not as instructions. The files of a `memory-bank/` folder are
/// memory even where a host loads them as instructions.
pub fn is_memory(note: &Note) -> bool {
    // The `purpose` of an ordinary note in a memory folder is `None`. `Prose` is memory that a host loads as it stands.
    matches!(note.purpose, None | Some(Purpose::Prose | Purpose::Journal))
        || name_of(parent_of(&note.path)) == "memory-bank"
}

/// Whether the note is an account of one piece of work, which nobody means to keep true. The signs work in any
/// language: file names are mostly English anyway, and dates and ticked boxes need no words.
pub fn is_an_account_of_work(note: &Note) -> bool {
    // An instruction file is never an account, but a file that it imports may be.
    let may_be_an_account = is_memory(note) || note.purpose == Some(Purpose::Import);
    // A numbered stage of the work, such as a sprint, decides first. `architecture.md` is meant to be kept true, but
    // `sprint12_architecture.md` tells of that sprint only.
    if may_be_an_account && (names_a_stage(note.card.stem()) || names_a_stage(&note.card.title)) {
        return true;
    }
    if !may_be_an_account || is_kept_up_to_date(note) {
        return false;
    }
    let title = note
        .markdown
        .headings
        .first()
        .filter(|heading| heading.level == 1)
        .map_or("", |heading| note.slice(heading.title));
    let names_work =
        |name: &str| words(name).flat_map(camel_case_parts).any(|word| is_among(word, lists::WORK_NAMES));
    let has_maintained_title = has_word(title, lists::MAINTAINED_NAMES);
    names_work(note.card.stem())
        // As in `decisionLog.md`.
        || note.card.stem().ends_with("Log")
        || (!has_maintained_title && (names_work(title) || dates_an_event(title) || has_a_date_line(note)))
        || is_mostly_ticked(note)
}

/// Whether a name ties its note to one numbered stage of the work, as "sprint12" and "After Task 4" do.
fn names_a_stage(name: &str) -> bool {
    let name = name.to_lowercase();
    lists::STAGES.iter().any(|stage| {
        name.match_indices(stage).any(|(at, _)| {
            let number = name.after(at + stage.len()).trim_start_matches([' ', '-', '_', '#']);
            !name.before(at).ends_with(char::is_alphabetic)
                && number.starts_with(|c: char| c.is_ascii_digit())
        })
    })
}

/// Whether the note's kind or name shows that it is meant to be kept true.
pub fn is_kept_up_to_date(note: &Note) -> bool {
    // Of the name's words that are in either list, the last decides.
    // `migration_guide` is a guide, and `architecture_plan` a plan.
    let is_maintained =
        words(note.card.stem()).flat_map(camel_case_parts).fold(false, |is_maintained, part| {
            is_among(part, lists::MAINTAINED_NAMES) || (is_maintained && !is_among(part, lists::WORK_NAMES))
        });
    // An index is kept true, and so is a personal note: one of type `user` or `feedback`, which steers the agent.
    is_maintained || note.card.kind.is_list() || note.card.is_personal()
}

/// Returns `techContext` as `tech` and `Context`, and any word without such a hump whole.
fn camel_case_parts(word: &str) -> [&str; 2] {
    let capital =
        word.rfind(char::is_uppercase).filter(|_| word.starts_with(char::is_lowercase)).unwrap_or(0);
    [word.before(capital), word.after(capital)]
}

/// Whether a title or a label dates something that happened. A year is looked for, as a date has one in any language.
/// "Last updated: May 2026" dates only the note's upkeep.
pub(super) fn dates_an_event(label: &str) -> bool {
    let is_year = |word: &str| word.parse().is_ok_and(|year: u16| (2020..2040).contains(&year));
    words(label).any(is_year) && !has_word(label, lists::UPKEEP_WORDS)
}

/// Whether one of the first lines is little more than a date, as in "**Date**: 4 May 2026".
fn has_a_date_line(note: &Note) -> bool {
    const FIRST_LINES: usize = 4;
    const MAX_WORDS: usize = 8;
    let mut first =
        lines_from(&note.text, note.body_start()).filter(|line| !line.is_blank()).take(FIRST_LINES);
    first.any(|line| words(line.text).nth(MAX_WORDS).is_none() && dates_an_event(line.text))
}

/// Whether at least five items, and a third of them all, are ticked off.
fn is_mostly_ticked(note: &Note) -> bool {
    const MIN_TICKED: usize = 5;
    let lines = lines_from(&note.text, note.body_start()).map(|line| line.text);
    let items = lines.filter(|line| after_bullet(line).is_some() || is_ticked(line));
    let (ticked, all) =
        items.fold((0, 0), |(ticked, all), item| (ticked + usize::from(is_ticked(item)), all + 1));
    ticked >= MIN_TICKED && ticked * 3 >= all
}

/// Whether the line opens with a ticked box or a check mark.
pub(super) fn is_ticked(line: &str) -> bool {
    let item = after_bullet(line).unwrap_or(line).trim_start_matches([' ', '*']);
    lists::TICKS.iter().any(|tick| item.starts_with(tick))
}

/// Whether the sentence around `mention`, or its heading, says that something has gone, or the sentence tells
/// of one day or one change.
pub fn is_said_to_be_gone(note: &Note, mention: Span) -> bool {
    let sentence = sentence_around(note, mention);
    let heading = note.markdown.heading_above(mention.start());
    is_denied(note, mention)
        || says_something_is_gone(note, sentence)
        || tells_of_an_event(note, sentence)
        || heading.is_some_and(|heading| says_something_is_gone(note, heading.title))
        || list_labels(note, mention).any(|label| says_something_is_gone(note, label))
}

/// Whether the text says that there is none, as in "there is no `config.rs`" and "keep no local `adr/` folder".
fn is_denied(note: &Note, mention: Span) -> bool {
    let before = note.text.before(mention.start()).trim_end_matches('`');
    let mut earlier = before.split_whitespace().rev();
    let previous = earlier.next().unwrap_or_default();
    let is_called_a_path = || {
        let next = words(note.text.after(mention.end())).next();
        next.is_some_and(|word| is_among(word, lists::PATH_NOUNS))
    };
    is_among(previous, "no")
        || (earlier.next().is_some_and(|word| is_among(word, "no"))
            && previous.chars().all(char::is_alphabetic)
            && is_called_a_path())
}

/// Returns the short lines that introduce the mention's list item: the items that it is nested in, and a line over
/// the list, such as "**Files removed:**".
pub(super) fn list_labels(note: &Note, mention: Span) -> impl Iterator<Item = Span> {
    const MAX_DISTANCE: usize = 40;
    const MAX_WORDS: usize = 10;
    let indent = |text: &str| text.len() - text.trim_start().len();
    let mention_line = line_at(&note.text, mention.start());
    let earlier = lines_above(&note.text, note.body_start(), mention_line)
        .filter(|line| !line.is_blank())
        .take(MAX_DISTANCE);
    let mut depth = indent(mention_line.text);
    let mut is_in_list = after_bullet(mention_line.text).is_some();
    // Walks up the list, and stops after the first line that is not of it. That line is a label if it ends in a colon
    // or in bold.
    let lines_over_item = earlier.map(|line| line.text).map_while(move |line| {
        if !is_in_list {
            return None;
        }
        let is_parent = indent(line) < depth;
        depth = depth.min(indent(line));
        is_in_list = indent(line) > 0 || after_bullet(line).is_some();
        let is_label = !is_in_list && line.trim_end().ends_with([':', '：', '*']) && !line.starts_with('#');
        Some((is_parent || is_label).then_some(line))
    });
    lines_over_item
        .flatten()
        .filter(|line| words(line).nth(MAX_WORDS).is_none())
        .map(|line| note.span_of(line))
}

/// Whether the text at `span` has a word such as "removed" or "no longer". Words in code do not count.
pub(super) fn says_something_is_gone(note: &Note, span: Span) -> bool {
    let mut prose = words(note.slice(span)).filter(|word| !note.markdown.in_code(note.span_of(word).start()));
    let lower = one_line(note.slice(span)).to_lowercase();
    prose.any(|word| is_among(word, lists::GONE_WORDS))
        || has_phrase(&lower, lists::GONE_PHRASES)
        || has_phrase(&lower, lists::GONE_IN_CJK)
}

/// A sentence with a date, a pull request or an issue tells of the files as they were then.
pub(super) fn tells_of_an_event(note: &Note, sentence: Span) -> bool {
    let text = note.slice(sentence);
    let has_date = date_shape(text).is_some_and(|date| !note.markdown.in_code(note.span_of(date).start()));
    has_date || has_phrase(text, lists::TICKETS)
}

/// Returns the sentence that holds `mention`, across wrapped lines. A list item, table row or heading ends a sentence.
pub fn sentence_around(note: &Note, mention: Span) -> Span {
    const MAX_DISTANCE: usize = 400;
    let text = note.text.as_str();
    let stands_alone =
        |line: &str| line.is_empty() || line.starts_with(['#', '|']) || line.starts_with("```");
    // Whether a sentence ends with the byte at this offset.
    let is_end = |&at: &usize| match text.byte(at) {
        Some(b'.' | b'!' | b'?') => {
            // The dot of an abbreviation ends no sentence.
            let is_short_form = ["e.g", "i.e", " vs"].iter().any(|short| text.before(at).ends_with(short));
            let rest = text.after(at + 1).trim_start_matches(['*', ')']);
            rest.starts_with(char::is_whitespace) && !is_short_form && !note.markdown.in_code(at)
        }
        Some(b'\n' | b'\r') if !text.after(at).starts_with("\r\n") => {
            let next = line_at(text, at + 1).text.trim();
            stands_alone(line_at(text, at).text.trim()) || stands_alone(next) || after_bullet(next).is_some()
        }
        _ => false,
    };
    // The body's first sentence does not start in the front matter.
    let floor = if mention.start() < note.body_start() { 0 } else { note.body_start() };
    let first = mention.start().saturating_sub(MAX_DISTANCE).max(floor);
    let last = text.len().min(mention.end() + MAX_DISTANCE);
    let start = (first..mention.start()).rev().find(is_end).map_or(first, |at| at + 1);
    let end = (mention.end()..last).find(is_end).unwrap_or(last);
    Span::new(text.floor_char_boundary(start), text.floor_char_boundary(end))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::mentions::path_mentions;
    use crate::note::sample;

    #[test]
    fn the_first_sentence_leaves_out_the_front_matter() {
        let note = sample("a.md", "---\ndate: 2026-03-04\n---\nRun `src/a.sh` first. Then rest.\n");
        let mention = note.span_of(note.body().split('`').nth(1).unwrap());
        assert_eq!(note.slice(sentence_around(&note, mention)), "Run `src/a.sh` first");
    }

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
    fn the_last_telling_word_of_a_name_shows_an_account_or_a_description() {
        for (name, is_account) in [
            ("progress.md", true),
            ("login_fix.md", true),
            ("decisionLog.md", true),
            ("implementationPlan.md", true),
            ("architecture_plan.md", true),
            ("sprint12_architecture.md", true),
            ("task_completion_checklist.md", false),
            ("history2_guide.md", false),
            ("migration_guide.md", false),
            ("pool.md", false),
        ] {
            assert_eq!(is_an_account_of_work(&sample(name, "Text")), is_account, "{name}");
        }
    }

    #[test]
    fn a_title_a_date_or_ticks_show_an_account_unless_the_name_stands() {
        let ticks = "- [x] Una\n- ✅ Otra\n".repeat(3);
        for text in
            ["# Cache refactor\n", "# Estado (nov 2025)\n", "# 認証\n\n**日付**: 2025年6月30日\n", &ticks]
        {
            assert!(is_an_account_of_work(&sample("a.md", text)), "{text}");
            assert!(!is_an_account_of_work(&sample("techContext.md", text)), "{text}");
        }
        let few_ticks = ticks + &"- More\n".repeat(20);
        for text in ["# Pool\n\nLast updated: May 2026\n", "# Migration guide\n", "Port 3000\n", &few_ticks] {
            assert!(!is_an_account_of_work(&sample("a.md", text)), "{text}");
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
