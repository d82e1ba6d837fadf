//! Tells whether a note that mentions a path or a name claims that the project has it today. Examples, plans and
//! accounts of past work do not. A *label* is a heading, or a short line such as "**Files added:**" over a list.

use super::past::{
    dates_an_event, is_an_account_of_work, is_kept_up_to_date, is_memory, is_ticked, list_labels,
    says_something_is_gone, sentence_around, tells_of_an_event, tells_of_the_past,
};
use super::word_lists::{self as lists, has_phrase, has_word};
use crate::note::{Kind, Note, record};
use crate::syntax::text::{Line, after_bullet, line_at, lines_above, one_line};
use crate::syntax::words::{date_shape, is_among, words};
use crate::syntax::{Slice, Span, table};

/// Whether the note as a whole speaks of today, and is no history, decision or account of work.
pub fn speaks_of_today(note: &Note) -> bool {
    // Any note in a folder of decision records tells of its own day. An instruction file there, such as `AGENTS.md`,
    // still holds today.
    let is_among_decisions =
        note.card.kind != Kind::Instruction && note.path.parent().is_some_and(record::is_log_folder);
    !tells_of_the_past(&note.card)
        && !is_among_decisions
        && !is_a_report(note)
        && !is_an_account_of_work(note)
}

/// Whether the note is a dated report, such as "Review (2026-02-07)", which lists the files of its day. An index, or
/// a file that a host loads (it has a `purpose`), is never one.
fn is_a_report(note: &Note) -> bool {
    let title = note.markdown.headings.first().filter(|heading| heading.level == 1);
    let description: &str = &note.card.description;
    let is_dated = title.is_some_and(|heading| date_shape(note.slice(heading.title)).is_some())
        || date_shape(description).is_some_and(|date| description.starts_with(date));
    is_dated && note.purpose.is_none() && !note.card.kind.is_list()
}

/// Whether the note stays true even if the mentioned path or name is gone, as in an example or an account of past work.
pub fn makes_no_claim(note: &Note, mention: Span) -> bool {
    let sentence = sentence_around(note, mention);
    let before_mention = note.slice(Span::new(sentence.start(), mention.start())).to_lowercase();
    let lower_sentence = note.slice(sentence).to_lowercase();
    // `is_memory` is false for an instruction file, a skill or a host's rule. In those files a label such as
    // "Completed" may head a step to follow, so only a label with a date or an event shows an account of past work.
    let is_an_account = || {
        if !is_memory(note) {
            return enclosing_labels(note, mention).any(|label| is_dated(note, label));
        }
        reports_past_work(&before_mention, &lower_sentence)
            || tells_of_a_mistake(note, &before_mention)
            || is_ticked(line_at(&note.text, mention.start()).text)
            || enclosing_labels(note, mention).any(|label| introduces_work(note, label))
    };
    has_phrase(&before_mention, lists::EXAMPLE_PHRASES)
        // Such as "if present" or "to be created".
        || has_phrase(&lower_sentence, lists::DOUBT_PHRASES)
        || is_rejected(&before_mention)
        || enclosing_labels(note, mention).any(|label| forbids_making(note.slice(label)))
        || is_quoted(note, mention)
        || is_in_a_column_of_the_past(note, mention)
        || shows_how_to_name(note, mention, sentence)
        || is_an_account()
}

/// Whether the mention is what to avoid, as in "Use `a`, not `b`".
fn is_rejected(before_mention: &str) -> bool {
    // The mention stands in backticks, so this is the text before its opening one.
    let Some((before_code, _)) = before_mention.rsplit_once('`') else { return false };
    ends_with_any(before_code, lists::REJECTIONS)
}

/// Whether a label stands over what must not exist, as "Never create files in" does.
fn forbids_making(label: &str) -> bool {
    let label = label.to_lowercase();
    has_phrase(&label, lists::FORBIDDING_PHRASES) || has_word(&label, lists::FORBIDDING_WORDS)
}

/// Whether the mention is inside quotation marks, as in a sample of what to say.
fn is_quoted(note: &Note, mention: Span) -> bool {
    const MAX_DISTANCE: usize = 400;
    let before = note.text.before(mention.start()).after(mention.start().saturating_sub(MAX_DISTANCE));
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let mut marks = line.rmatches('"').map(|mark| note.span_of(mark).start());
    // A mark that opens a quotation has a space before it. One that closes it, or stands for inches, has none.
    let last = marks.find(|&at| !note.markdown.in_code(at));
    last.is_some_and(|at| at >= note.body_start() && note.text.before(at).ends_with([' ', '\n']))
}

/// Whether the name is listed as an environment variable. A library or a host may read such a variable, so the
/// name need not occur in the project's own code.
pub fn is_an_environment_variable(note: &Note, name: Span) -> bool {
    let mut contexts = enclosing_labels(note, name).chain([sentence_around(note, name)]);
    // Such a variable's name is in capitals.
    !note.slice(name).contains(char::is_lowercase)
        && contexts.any(|context| has_word(note.slice(context), lists::ENVIRONMENT_WORDS))
}

/// Whether the mention is in a table, under a heading such as "Old path" or "Before".
fn is_in_a_column_of_the_past(note: &Note, mention: Span) -> bool {
    const MAX_ROWS_ABOVE: usize = 99;
    let is_row = |line: &Line| table::is_row(line.text);
    let mention_line = line_at(&note.text, mention.start());
    if !is_row(&mention_line) {
        return false;
    }
    let holds_mention = |cell: &&str| note.span_of(cell).touches(mention.start());
    let Some(column) = table::cells(mention_line.text).iter().position(holds_mention) else { return false };
    let above = lines_above(&note.text, note.body_start(), mention_line).take(MAX_ROWS_ABOVE);
    let Some(header) = above.take_while(is_row).last() else { return false };
    let Some(&heading) = table::cells(header.text).get(column) else { return false };
    says_something_is_gone(note, note.span_of(heading)) || has_word(heading, lists::PAST_COLUMNS)
}

/// Whether the mention cites a line, as `a.rs:12` does, in a memory note that is not meant to be kept true. Such a
/// citation is evidence of what was once seen there, and no claim about today.
pub fn cites_a_line(note: &Note, mention: Span) -> bool {
    let after = note.text.after(mention.end()).strip_prefix(':');
    after.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        && is_memory(note)
        && !is_kept_up_to_date(note)
}

/// Whether the sentence tells where to put something new. That place need not exist yet. "Write designs to `docs/`"
/// and "Add tests (`tests/`)" both do.
pub fn is_a_destination(note: &Note, mention: Span) -> bool {
    let before_mention =
        note.slice(Span::new(sentence_around(note, mention).start(), mention.start())).to_lowercase();
    let Some((before_code, _)) = before_mention.rsplit_once(['`', '[']) else { return false };
    let orders_new_files =
        || opens_with_any(before_code, lists::CREATING_VERBS) && note.slice(mention).ends_with('/');
    (ends_with_any(before_code, &["to", "into"]) && has_word(before_code, lists::WRITING_VERBS))
        || (before_code.ends_with('(') && orders_new_files())
}

/// Whether the first word of `text` is in `list`. An item's number is no word.
fn opens_with_any(text: &str, list: &str) -> bool {
    words(text).find(|word| word.contains(char::is_alphabetic)).is_some_and(|first| is_among(first, list))
}

/// Whether the last whole words of `text` are one of `endings`.
fn ends_with_any(text: &str, endings: &[&str]) -> bool {
    let text = one_line(text);
    let text = text.trim_end_matches([' ', '*']);
    endings
        .iter()
        .any(|ending| text.strip_suffix(ending).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric)))
}

/// Whether the mention illustrates a naming convention, which it does as well once the file or name is gone.
fn shows_how_to_name(note: &Note, mention: Span, sentence: Span) -> bool {
    let mut contexts = enclosing_labels(note, mention).chain(parent_item(note, mention)).chain([sentence]);
    contexts.any(|span| {
        let text = note.slice(span);
        let mut prose = words(text).filter(|word| !note.markdown.in_code(note.span_of(word).start()));
        // 命名 is "naming" in Chinese and Japanese.
        prose.any(|word| word.eq_ignore_ascii_case("naming")) || text.contains("命名")
    })
}

/// Returns the line under which the mention's line is indented.
fn parent_item(note: &Note, mention: Span) -> Option<Span> {
    const MAX_DISTANCE: usize = 30;
    let line = line_at(&note.text, mention.start());
    let indent = |text: &str| text.len() - text.trim_start().len();
    let mut earlier = note.text.before(line.start).lines().rev().take(MAX_DISTANCE);
    earlier
        .find(|above| !above.trim().is_empty() && indent(above) < indent(line.text))
        .map(|parent| note.span_of(parent))
}

/// Whether the sentence tells what someone did, as "Added `a.rs`" does. Both texts are in lower case.
fn reports_past_work(before_mention: &str, sentence: &str) -> bool {
    let opens_with_past_verb = |text| opens_with_any(text, lists::REPORTING_VERBS);
    // The verb may also follow a label, as in "Login: added `a.rs`". The lists have phrases such as "extracted from"
    // (`ORIGINS`), "first seen" (`SIGHTINGS`), "this session" (`OCCASIONS`) and "(new)" (`CHANGE_MARKS`).
    opens_with_past_verb(before_mention)
        || before_mention
            .split_once(':')
            .is_some_and(|(label, rest)| !label.contains('`') && opens_with_past_verb(rest))
        || lists::ORIGINS.iter().any(|origin| {
            before_mention.strip_suffix(origin).is_some_and(|rest| !rest.ends_with(char::is_alphabetic))
        })
        || has_phrase(before_mention, lists::SIGHTINGS)
        || has_phrase(sentence, lists::OCCASIONS)
        || has_phrase(sentence, lists::CHANGE_MARKS)
}

/// Whether a note of lessons tells here what was once done, as in "**Haste** — Left two drafts in `tmp/`".
fn tells_of_a_mistake(note: &Note, before_mention: &str) -> bool {
    let names: [&str; 3] = [note.card.stem(), &note.card.title, &note.card.description];
    if !names.iter().flat_map(|name| name.split('_')).any(|name| has_word(name, lists::LESSON_WORDS)) {
        return false;
    }
    let clause = before_mention.rsplit(['—', '–', ':']).next().unwrap_or_default();
    let mut opening =
        words(clause).filter(|word| word.contains(char::is_alphabetic) && !is_among(word, "i we"));
    let Some(verb) = opening.next() else { return false };
    // "Need" and "proceed" are no past tenses.
    let is_past =
        (verb.ends_with("ed") && !verb.ends_with("eed")) || is_among(verb, lists::IRREGULAR_PAST_VERBS);
    is_past && !opening.next().is_some_and(|next| is_among(next, lists::PREPOSITIONS))
}

/// Returns the labels that apply to the mention: the headings that enclose it (but not the note's title), the labels
/// over its list, and the label that opens its line.
fn enclosing_labels(note: &Note, mention: Span) -> impl Iterator<Item = Span> {
    let mut level = u8::MAX;
    let earlier =
        note.markdown.headings.iter().rev().filter(move |heading| heading.span.start() <= mention.start());
    let enclosing = earlier.filter(move |heading| {
        let encloses = heading.level < level;
        level = level.min(heading.level);
        encloses && heading.level > 1
    });
    let line = line_at(&note.text, mention.start()).text;
    let line = after_bullet(line).unwrap_or(line);
    // A label may open the line itself, as in `**Login**: …` or `Evidence: …`.
    let label = match line.strip_prefix("**") {
        Some(rest) => rest.split_once("**"),
        None => line.split_once(": ").filter(|(label, _)| !label.contains(' ')),
    };
    enclosing
        .map(|heading| heading.title)
        .chain(list_labels(note, mention))
        .chain(label.map(|(label, _)| note.span_of(label)))
}

/// Whether the label stands over an account of work, finished or planned.
fn introduces_work(note: &Note, label: Span) -> bool {
    let text = note.slice(label).to_lowercase();
    let says_so = has_word(&text, lists::WORK_WORDS) || has_phrase(&text, lists::WORK_PHRASES);
    is_dated(note, label) || (says_so && !has_word(&text, lists::STILL_TRUE_WORDS))
}

/// Whether the label ties its lines to one day or one change. "Keys (updated 2026-01-02)" does not.
fn is_dated(note: &Note, label: Span) -> bool {
    let text = note.slice(label);
    (tells_of_an_event(note, label) || dates_an_event(text)) && !has_word(text, lists::STILL_TRUE_WORDS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::drift::mentions::path_mentions;
    use crate::note::sample;

    fn claimed(text: &str) -> Vec<String> {
        let note = sample("a.md", text);
        let claims = path_mentions(&note).filter(|it| !makes_no_claim(&note, it.span));
        claims.map(|it| it.path.to_owned()).collect()
    }

    #[test]
    fn a_section_of_finished_work_ends_at_the_next_heading_of_its_level() {
        let text = "## Completed\n\n### Forms\n\n`a.rs`\n\n## Layout\n\n`b.rs`\n\n## Audit, 2026-01-02\n\n`c.rs`\n\n\
            ## When a task is completed\n\n`d.rs`\n\n## Keys (updated 2026-01-02)\n\n`e.rs`\n";
        assert_eq!(claimed(text), ["b.rs", "d.rs", "e.rs"]);
    }

    #[test]
    fn accounts_examples_and_doubts_claim_nothing() {
        let text = "- **Step 2 completed:** Tested. See `a.rs`\n- Evidence: `b.rs`\n- Added `c.rs`\n- Run `d.sh` if present\n\
            - One such as `e.rs`\n- It was ported from `f.rs`\n- It is exported from `g.rs`\n- **Pool:** `h.rs`\n";
        assert_eq!(claimed(text), ["g.rs", "h.rs"]);
    }

    #[test]
    fn a_list_of_changed_files_claims_nothing() {
        assert_eq!(claimed("## Files changed\n\n- `a.rs`\n\n## Key files\n\n- `b.rs`\n"), ["b.rs"]);
    }

    #[test]
    fn a_first_sighting_or_a_marked_change_claims_nothing() {
        let text = "First seen in `a.rs`. Start in `b.rs`.\n\n- `c.rs` (new), `d.rs` (modified)\n- `e.rs` (new users)\n\n\
            ## Key changes\n\n`f.rs`\n\n## Review notes\n\n`g.rs`\n";
        assert_eq!(claimed(text), ["b.rs", "e.rs"]);
    }

    #[test]
    fn a_year_a_tick_or_a_plan_claims_nothing() {
        let text = "## 2025年6月30日: 移行\n\n`a.rs`\n\n## Next steps\n\n`b.rs`\n\n## Files\n\n- [x] `c.rs`\n- [ ] Run `d.sh`\n";
        assert_eq!(claimed(text), ["d.sh"]);
    }

    #[test]
    fn a_label_over_a_list_or_a_parent_item_may_show_an_account() {
        let text = "**Files created:**\n\n- `a.rs`\n- `b.rs`\n\nEntry points:\n- `c.rs`\n- 2026-01-02\n  - `d.rs`\n\
            - Core\n  - `e.rs`\n- **Login**: Rewrote `f.rs`\n";
        assert_eq!(claimed(text), ["c.rs", "e.rs"]);
    }

    #[test]
    fn a_column_of_old_paths_claims_nothing() {
        let text = "| Old path | New path |\n|---|---|\n| `a.rs` | `b.rs` |\n| `c.rs` | `d.rs` |\n\n`e.rs`\n";
        assert_eq!(claimed(text), ["b.rs", "d.rs", "e.rs"]);
    }

    #[test]
    fn a_wrong_way_or_a_condition_claims_nothing() {
        let text =
            "- **Wrong**: `a.rs` calls the mailer\n- **Right**: `b.rs` does\n- If `c.rs` exists, stop\n";
        assert_eq!(claimed(text), ["b.rs"]);
    }

    #[test]
    fn what_must_not_be_made_claims_nothing() {
        assert_eq!(claimed("## Never create files in\n\n- `a/`\n\n## Never edit\n\n- `b.rs`\n"), ["b.rs"]);
    }

    #[test]
    fn line_ends_make_no_difference() {
        let text = "## Done\n\n`a.rs`\n\n## Map\n\nFiles created:\n- `b.rs`\n\n| Old | New |\n|-|-|\n| `c.rs` | `d.rs` |\n\n\
            Fixed it\n\n`e.rs`\n\n```sh\nnode f.js\n```\n";
        for ending in ["\n", "\r\n", "\r"] {
            assert_eq!(claimed(&text.replace('\n', ending)), ["d.rs", "e.rs", "f.js"], "{ending:?}");
        }
    }

    #[test]
    fn a_quotation_claims_nothing() {
        assert_eq!(
            claimed("Say \"`a.rs` can panic\" and read `b.rs`. A 5\" screen uses `c.rs`.\n"),
            ["b.rs", "c.rs"]
        );
    }

    #[test]
    fn an_environment_variable_is_in_capitals_and_listed_as_one() {
        let note = sample("a.md", "## Environment\n\n`APP_KEY` `load_key`\n\n## Limits\n\n`MOST_KEYS`\n");
        let names = note.markdown.code_spans(&note.text);
        let variables: Vec<_> =
            names.filter(|it| is_an_environment_variable(&note, note.span_of(it))).collect();
        assert_eq!(variables, ["APP_KEY"]);
    }

    #[test]
    fn what_to_avoid_claims_nothing() {
        let text = "- `a.rs`, **not** `b.rs`\n- Use `c.rs` instead\n  of `./d.rs`\n- Do not edit `e.rs`\n- The knot `f.rs`\n";
        assert_eq!(claimed(text), ["a.rs", "c.rs", "e.rs", "f.rs"]);
    }

    #[test]
    fn examples_of_naming_claim_nothing() {
        let text = "## File naming\n\n`a.rs`\n\n## Rules\n\n1. **Naming**:\n   - Tests: `b.rs`\n2. Layout:\n   - `c.rs`\n\n\
            See `naming.rs`.\n";
        assert_eq!(claimed(text), ["c.rs", "naming.rs"]);
    }

    #[test]
    fn in_an_instruction_file_only_a_dated_section_is_an_account() {
        let text = "## Faster lists (2026-02-19)\n\n`a.rs`\n\n## Completed\n\n`b.rs`\n\n## Keys (updated 2026-01-02)\n\n`c.rs`\n";
        let mut note = sample("a.md", text);
        note.purpose = Some(crate::host::Purpose::Instructions);
        let claims = path_mentions(&note).filter(|it| !makes_no_claim(&note, it.span));
        assert_eq!(claims.map(|it| it.path).collect::<Vec<_>>(), ["b.rs", "c.rs"]);
    }

    #[test]
    fn a_destination_follows_a_verb_of_writing() {
        let note =
            sample("a.md", "Write designs to `a/`. Go to `b/`. Write tests as in `c/`. Add tests (`d/`).\n");
        let places = path_mentions(&note).filter(|it| is_a_destination(&note, it.span));
        assert_eq!(places.map(|it| it.path).collect::<Vec<_>>(), ["a/", "d/"]);
    }

    #[test]
    fn a_report_is_known_by_its_date() {
        for (text, is_of_today) in [
            ("# Review (2026-02-07)\n", false),
            ("---\nname: a\ndescription: 2026-02-07, kept the kit\n---\n", false),
            ("---\nname: a\ndescription: The layout since 2026-02-07\n---\n", true),
        ] {
            assert_eq!(speaks_of_today(&sample("a.md", text)), is_of_today, "{text}");
        }
    }

    #[test]
    fn a_past_mistake_or_a_file_that_must_not_return_claims_nothing() {
        let text = "# Lessons\n\n- **Haste** — Left two drafts in `a/`\n- **Keys** — Defined in `b.rs`\n\
            - Delete `c.rs` if it reappears\n- Always run `d.sh`\n";
        assert_eq!(claimed(text), ["b.rs", "d.sh"]);
    }
}
