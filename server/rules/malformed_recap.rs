//! The `malformed-recap` rule, which checks a recap's file name, `type` and `date`. A recap is a note of the `capture`
//! dialect in which an agent sums up one session.

use super::prelude::*;
use crate::syntax::dates::date_in;
use crate::syntax::words::date_shape;

pub static RULE: Rule = Rule {
    name: "malformed-recap",
    severity: Severity::Warning,
    applies: Applies::Dialects(|dialect| *dialect == capture::DIALECT),
    // Its safe fix overwrites a misspelt type.
    safe_fix_may_drop_words: true,
    summary: "A session recap whose file name, `type` or `date` is off.",
    details: "Recaps are found by their place, `sessions/YYYY-MM-DD-slug.md`, and by `type: \
        session-recap` and `date`. A file with no front matter is never a recap.",
    fix: "Safe where one answer exists: the type, or a missing date that the file name gives.",
    example: r#"
//- memory/sessions/2026-03-02-exports.md
---
name: Exports
description: "Sped up exports"
type: session-recap
scope: [project-shop]
---
## Request
Speed up exports.
"#,
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    // Nothing needs to find an archived recap, and another rule reports broken front matter (`block_faults`).
    if !note.card.is_recap || note.card.is_archived() || !note.front.block_faults.is_empty() {
        return;
    }
    if let Some(value) = note.value("type").filter(|value| value.text != "session-recap") {
        // `session_recap` is surely a slip, but a type such as `project` may be meant, so a person must choose that
        // fix.
        let is_misspelt = ["recap", "session"].iter().any(|word| value.text.to_lowercase().contains(word));
        let fix = Fix::replace("Change to 'session-recap'", value.span, "session-recap");
        let message = "A recap with another type is taken for a lasting note. Make it session-recap.";
        cx.report(value.span, message).fix(if is_misspelt { fix.rated_safe() } else { fix });
    }
    let Some(date) = leading_date(note.card.stem()).filter(|_| note.card.is_under("sessions")) else {
        let message =
            "A recap is looked for as sessions/YYYY-MM-DD-slug.md, so this one is missed. Rename it.";
        cx.report(note.headline(), message);
        return;
    };
    let title = public!("Set the date to {}", PublicText::from_outside(date));
    let fix = Fix::edits(title, [front::set(note, "date", date)]);
    let Some(value) = note.value("date") else {
        let message = "This recap has no date, so it sorts nowhere. Add the one in its file name.";
        cx.report(note.headline(), message).fix(fix.rated_safe());
        return;
    };
    let message = match date_in(&value.text) {
        written if written == date_in(date) => return,
        Some(_) => "This date is not the one in the file name. Make the two agree.",
        None => "This cannot be read as one certain day. Write it as YYYY-MM-DD.",
    };
    cx.report(value.span, message).fix(fix);
}

/// Returns the date that the text starts with, as `2026-03-02-exports` does. `None` if the calendar has no such day.
fn leading_date(text: &str) -> Option<&str> {
    date_shape(text.before("YYYY-MM-DD".len())).filter(|date| date.parse::<jiff::civil::Date>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_date_and_name_are_each_checked() {
        check_fix(
            &RULE,
            "//- memory/sessions/2026-03-02-a.md\n---\ntype: session_recap\n\
             // < warning: A recap with another type is taken for a lasting note. Make it session-recap.\n\
             date: 2026-03-03\n\
             // < warning: This date is not the one in the file name. Make the two agree.\n\
             ---\n",
            Safety::Safe,
            "type: session-recap",
        );
        check_marks(
            &RULE,
            "//- memory/a.md\n---\n\
            // < warning: A recap is looked for as sessions/YYYY-MM-DD-slug.md, so this one is missed. Rename it.\n\
            type: session-recap\n---\n",
        );
    }

    #[test]
    fn the_date_may_have_any_spelling_that_is_certain() {
        let recap = "//- memory/sessions/2026-03-02-a.md\n---\ntype: session-recap\ndate:";
        check_marks(&RULE, &format!("{recap} 2 March 2026\n---\n"));
        let mark = "// < warning: This cannot be read as one certain day. Write it as YYYY-MM-DD.";
        check_marks(&RULE, &format!("{recap} 02/03/2026\n{mark}\n---\n"));
    }

    #[test]
    fn a_plain_session_log_is_not_a_recap() {
        check_marks(
            &RULE,
            "//- memory/sessions/a.md\n## Request\n## Learned\n//- memory/sessions/2026-03-02-b.md\n---\ntype: session-recap\ndate: 2026-03-02T10:00\n---\n",
        );
    }

    #[test]
    fn a_missing_date_is_taken_from_the_file_name() {
        check_fix(
            &RULE,
            "//- memory/sessions/2026-03-02-a.md\n---\n\
             // < warning: This recap has no date, so it sorts nowhere. Add the one in its file name.\n\
             type: session-recap\n---\n",
            Safety::Safe,
            "date: 2026-03-02",
        );
    }
}
