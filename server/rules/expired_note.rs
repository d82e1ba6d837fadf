//! The `expired-note` rule, which finds a note whose front matter gives a last day that has passed.

use super::prelude::*;
use crate::syntax::dates::date_in;

pub static RULE: Rule = Rule {
    name: "expired-note",
    severity: Severity::Warning,
    applies: Applies::NotesAndInstructions,
    topic: Topic::Outdated,
    needs_only_the_file: true,
    summary: "A note past its own `valid_until` or `expires` date.",
    details: "The agent goes on obeying it. The note holds through the day that it names, in local time. \
        An archived or superseded note is exempt, and so is a value that is more than a date.",
    fix: "None. Archive the note with `memls archive`, or give it a later date.",
    example: "
//- memory/freeze.md
---
valid_until: 2020-01-31
---
Hold every merge.
",
    check,
    ..Rule::BASE
};

/// The ways in which people spell the front-matter key for a note's last valid day.
const EXPIRY_KEYS: [&str; 6] =
    ["valid_until", "valid-until", "validUntil", "expires", "expires_at", "expires_on"];
/// A date has at most this many words, as in `31 January 2020`. A longer value holds a condition, such as `the audit
/// of 2020-01-31 is closed`, and cannot be judged.
const MAX_DATE_WORDS: usize = 3;

fn check(cx: &mut Check) {
    let note = cx.note;
    let Some(value) = EXPIRY_KEYS.iter().find_map(|key| note.value(key)) else { return };
    let Some(last_day) = date_in(&value.text) else { return };
    // Superseded and archived notes are exempt: those are the statuses above `History`. A note with the status
    // `History` is still reported, since a date in the file name is enough to give that status. A session's log, under
    // `sessions/`, is exempt as it only tells of the past, and a template is exempt as its date is a sample.
    let is_retired = status(cx.tree, cx.id) > crate::note::Status::History || note.card.is_under("sessions");
    let has_passed = last_day < jiff::ZonedDateTime::now().date();
    let is_condition = value.text.split_whitespace().count() > MAX_DATE_WORDS;
    if !has_passed || is_condition || is_retired || note.card.is_template() {
        return;
    }
    let message = public!(
        "This held only until {}, but the agent still takes it as true. Retire it, or give it a later date.",
        cx.quote(value.span)
    );
    cx.report(value.span, message);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notes_and_instructions_expire() {
        for (file, key) in [
            ("memory/a.md", "valid_until"),
            ("memory/2020-01-02-a.md", "expires"),
            (".claude/rules/a.md", "expires"),
        ] {
            check_marks(
                &RULE,
                &format!(
                    "//- {file}\n---\n{key}: '2020-01-31'\n\
                     // < warning: This held only until 2020-01-31, but the agent still takes it as true. Retire it, or give it a later date.\n\
                     ---\nHold every merge.\n"
                ),
            );
        }
    }

    #[test]
    fn what_still_holds_or_is_already_retired_is_left_alone() {
        let note = |file: &str, front: &str| format!("//- memory/{file}.md\n---\n{front}\n---\nText.\n");
        let files = [
            note("later", "expires: 2099-01-01"),
            note("never", "expires: never"),
            note("condition", "valid_until: the audit of 2020-01-31 is closed"),
            note("archive/a", "expires: 2020-01-31"),
            note("replaced", "expires: 2020-01-31\nsuperseded_by: later.md"),
        ];
        check_marks(&RULE, &files.concat());
    }
}
