//! The `private-leak` rule, which finds a line of a public index that gives away what a private note says.

use super::prelude::*;
use crate::syntax::text::overlaps_any;
use crate::workspace::{leaks, private_summaries};

pub static RULE: Rule = Rule {
    name: "private-leak",
    severity: Severity::Error,
    applies: Applies::Notes,
    topic: Topic::PrivateLeak,
    // `Hint` is the lowest severity, so the hook refuses any write that adds such a line.
    min_severity_to_block_agent: Some(Severity::Hint),
    summary: "A public index that shows the title or description of a private note.",
    details: "The index is loaded in every session, which undoes the note's `private: true`. The line \
        is withheld from all of memls's output. So is a line that sums the note up in other words, which is \
        an info, as those words may be harmless. A bare link passes.",
    fix: "Unsafe: remove the line. For other words, that is a choice.",
    example: "
//- memory/MEMORY.md
- [Salary review](pay.md) — what was agreed in March
//- memory/pay.md
---
name: Salary review
private: true
---
The figures.
",
    check,
    ..Rule::BASE
};

/// `leaks` finds the lines that repeat a private note's title or description, which are errors. `private_summaries`
/// finds the entries that say anything of a private note, in whatever words. Such an entry is an info, unless it is a
/// leak too.
fn check(cx: &mut Check) {
    let note = cx.note;
    let leaked: Vec<Span> = leaks(cx.tree, note).into_iter().map(|(line, _)| line).collect();
    for (line, _) in private_summaries(cx.tree, note) {
        if !overlaps_any(&leaked, line) {
            let message =
                "This line tells every session about a private note. Remove it if it gives that away.";
            // With no rating, the fix is a choice, which only the editor offers.
            let fix = Fix::edits("Remove the line", [Edit::delete_lines(&note.text, line)]);
            cx.report(line, message).severity(Severity::Info).fix(fix);
        }
    }
    for line in leaked {
        let fix = Fix::edits("Remove the line", [Edit::delete_lines(&note.text, line)]).rated_unsafe();
        let message =
            "This line shows the title or description of a private note to every session. Remove it.";
        cx.report(line, message).fix(fix);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRIVATE: &str = "//- memory/pay.md\n---\nname: Walnut\ndescription: What the whole team is paid this year\nprivate: true\n---\n";

    #[test]
    fn a_title_beside_a_link_or_a_description_anywhere_is_a_leak() {
        let index = "//- memory/MEMORY.md\n- a\n- [walnut](pay.md)\n\
            // < error: This line shows the title or description of a private note to every session. Remove it.\n\
            - What the whole team is paid this year.\n\
            // < error: This line shows the title or description of a private note to every session. Remove it.\n";
        check_fix(&RULE, &format!("{index}{PRIVATE}"), Safety::Unsafe, "- a\n- What");
    }

    #[test]
    fn a_bare_link_a_chance_word_and_private_text_are_fine() {
        check_marks(
            &RULE,
            &format!(
                "//- memory/MEMORY.md\n- [Private](pay.md)\n- The desk is walnut\n- <private>[Walnut](pay.md)</private>\n{PRIVATE}"
            ),
        );
    }

    #[test]
    fn a_summary_in_other_words_is_an_info() {
        let index = "//- memory/MEMORY.md\n- [Pay](pay.md) — everyone's salary\n\
            // < info: This line tells every session about a private note. Remove it if it gives that away.\n";
        check_marks(&RULE, &format!("{index}{PRIVATE}"));
    }

    #[test]
    fn a_wrapped_entry_goes_whole() {
        let index = "//- memory/MEMORY.md\n- a\n- [Pay](pay.md): what the whole team\n\
            // < error: This line shows the title or description of a private note to every session. Remove it.\n  is paid this year\n- b\n";
        check_fix(&RULE, &format!("{index}{PRIVATE}"), Safety::Unsafe, "- a\n- b\n");
    }

    #[test]
    fn of_another_item_only_the_line_that_leaks_goes() {
        let index = "//- memory/MEMORY.md\n- Team facts\n  [Walnut](pay.md)\n\
             // < error: This line shows the title or description of a private note to every session. Remove it.\n  Never on Fridays\n";
        check_fix(&RULE, &format!("{index}{PRIVATE}"), Safety::Unsafe, "- Team facts\n  Never on Fridays\n");
    }

    #[test]
    fn a_title_that_notes_share_leaks_beside_the_file_name_of_any_of_them() {
        let index = "//- memory/MEMORY.md\n- Walnut is in other.md\n- Walnut is in raise.md\n\
             // < error: This line shows the title or description of a private note to every session. Remove it.\n";
        check_marks(
            &RULE,
            &format!("{index}{PRIVATE}{}//- memory/other.md\n", PRIVATE.replace("pay.md", "raise.md")),
        );
    }
}
