//! The `body-over-budget` rule, which finds a note whose text after the front matter is too long. Each dialect sets
//! its own budget, in bytes or tokens.
//!
//! The rule's text names dialects of `docs/formats/`. `capture` is that of typed memories, a *preset* is the size of
//! budget that a user of ConKeeper chose, and a *tier rule* is a coding guideline in a folder of such rules.

use super::prelude::*;
use crate::dialect::budget::Budget;
use crate::ide::budget::budget;
use crate::note::with_commas;
use crate::refactor::split;
use crate::syntax::text::line_at;

pub static RULE: Rule = Rule {
    name: "body-over-budget",
    severity: Severity::Warning,
    applies: Applies::Notes,
    // Splitting off one section need not be enough, so the tests of its fixes allow the finding to stay.
    choice_may_leave_finding: true,
    marks_a_size_limit: true,
    summary: "A body longer than its dialect allows.",
    details: "Every byte of a note is paid for each time it is read. A `capture` note may have 1,000 \
        bytes (a hint from 600). ConKeeper's files and `ADR-NNN` records have the token budget \
        of their preset, at four characters a token. A `claude` note, a tier rule or a record \
        with no budget gets an info past 8,000 bytes. `body-bytes` sets one budget for all. \
        Indexes and history have none.",
    fix: "Choice: split a section into a linked note.",
    // `(N times) text` stands for N lines of that text.
    example: r#"
//- memory/pool.md
---
name: pool
description: "Pool sizes"
type: project
scope: [db]
relevance: on-demand
---
Twenty per worker.

## Load tests
(30 times) Another run, with the same result as before.
"#,
    check,
    ..Rule::BASE
};

/// How many of the note's sections are offered for splitting off.
const MAX_CHOICES: usize = 4;

/// Marks the line where the budget runs out. It is a warning past a limit that the dialect or the settings demand, an
/// info past one that is only advice, and a hint past the smaller size that the dialect prefers.
fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    let Some(budget) = budget(tree, note) else { return };
    let (limit, severity) = match budget {
        Budget { used, limit, is_hard_limit, .. } if used > limit => {
            (limit, if is_hard_limit { Severity::Warning } else { Severity::Info })
        }
        Budget { used, preferred: Some(size), .. } if used > size => (size, Severity::Hint),
        _ => return,
    };
    // A note that is no longer current is seldom read.
    if !status(tree, id).is_current() {
        return;
    }
    let excess = note.body().after(budget.bytes_within(note.body(), limit));
    let start = note.span_of(excess).trimmed(&note.text).start();
    let span = Span::new(start, line_at(&note.text, start).end());
    let size = public!("The body is {} {}", with_commas(budget.used), budget.unit);
    // For a hint, `limit` is the preferred size, and the message gives the real limit too.
    let limit_in_message = with_commas(if severity == Severity::Hint { budget.limit } else { limit });
    let message = match severity {
        Severity::Warning => {
            public!(
                "{}, over its budget of {}, which runs out here. Shorten it or split it.",
                size,
                limit_in_message
            )
        }
        Severity::Hint => {
            public!(
                "{}; past {} it nears its budget of {}. Shorten it if you can.",
                size,
                limit,
                limit_in_message
            )
        }
        _ => public!(
            "{}, past the {} where a note gets costly to read. Consider splitting it.",
            size,
            limit_in_message
        ),
    };
    let choices = cx.choices_if_editor_asks(span, || {
        let parts = split::parts(tree, note).into_iter().take(MAX_CHOICES);
        parts.map(|part| Fix::planned(part.action_title(), move |tree| split::split(tree, id, &part)))
    });
    cx.report(span, message).severity(severity).fixes(choices);
}

#[cfg(test)]
mod tests {
    use super::*;

    const TYPED: &str = "//- memory/a.md\n---\nscope: a\nkind: lesson\n---\n";

    #[test]
    fn the_line_where_the_budget_runs_out_is_marked() {
        let files = format!(
            "{TYPED}{}\n## More\n{}\n\
             // < warning: The body is 1,064 bytes, over its budget of 1,000, which runs out here. Shorten it or split it.\n\
             last\n",
            "記".repeat(300),
            "word ".repeat(30)
        );
        check_fix(&RULE, &files, Safety::Choice, "## More\nSee [More](a-more.md).\n");
        check_marks(
            &RULE,
            &format!(
                "{TYPED}\n{}\n\
            // < hint: The body is 1,000 bytes; past 600 it nears its budget of 1,000. Shorten it if you can.\n\n",
                "a".repeat(1000)
            ),
        );
    }

    #[test]
    fn a_record_has_a_token_budget_only_beside_conkeepers_settings() {
        let record = format!("//- memory/decisions/ADR-001-a.md\n{}\n", "記".repeat(2001));
        check_marks(&RULE, &record);
        check_marks(
            &RULE,
            &format!(
                "{record}// < warning: The body is 501 tokens, over its budget of 500, which runs out here. Shorten it or split it.\n\
                //- memory/.memory-config.md\n---\nother: 1\n---\n"
            ),
        );
    }

    #[test]
    fn indexes_history_and_plain_notes_have_no_budget() {
        let long = "word ".repeat(2000);
        check_marks(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n{long}\n//- .claude/memory/2026-01-02-log.md\n{long}\n//- memory-bank/a.md\n{long}\n"
            ),
        );
    }

    #[test]
    fn a_note_with_no_firm_budget_gets_an_info() {
        check_marks(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n//- .claude/memory/a.md\n{}\n\
                 // < info: The body is 8,001 bytes, past the 8,000 where a note gets costly to read. Consider splitting it.\n",
                "a".repeat(8001)
            ),
        );
    }
}
