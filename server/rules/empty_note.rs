//! The `empty-note` rule, which finds a note with no front matter and no text.

use super::prelude::*;
use crate::change::FileOutcome;
use crate::workspace::{Usage, working_file_usage};

pub static RULE: Rule = Rule {
    name: "empty-note",
    severity: Severity::Warning,
    applies: Applies::Notes,
    summary: "A file with nothing in it.",
    details: "It is usually a write that failed, and the agent opens it for nothing. A blank \
        `MEMORY.md` or corrections queue is fine, and so is a file that a skill or an instruction file has the \
        agent empty, such as an inbox. One that they or a hook only read is an info.",
    fix: "Choice: delete it, with its index line. A line with words of its own stays, without the link.",
    example: "
//- memory/pool.md
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { note, id, .. } = *cx;
    // The index starts out blank, and so do three files of the ConKeeper plugin: its queue of the user's corrections,
    // its settings, and its list of what got in the way (`friction.md`).
    let may_be_blank = note.card.kind == Kind::Index
        || matches!(note.rel(), conkeeper::QUEUE | conkeeper::CONFIG | "friction.md");
    if note.has_front_matter() || !note.body().is_empty() || may_be_blank {
        return;
    }
    let usage = working_file_usage(cx.tree, note);
    if usage == Some(Usage::Emptied) {
        return;
    }
    let delete = Fix::planned("Delete the note and its index line", move |tree| {
        let mut change = index::unlink_entries(tree, id);
        change.amend_file(tree.note(id), |file| file.outcome = FileOutcome::Deleted);
        Ok(change)
    });
    let message = "This note is empty, so whatever it was meant to hold is lost. Write it or delete it.";
    // A file that is opened by name may only be waiting for its first entry.
    let severity = if usage.is_some() { Severity::Info } else { Severity::Warning };
    cx.report(note.headline(), message).severity(severity).fix(delete);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleting_takes_the_index_line_too() {
        check_fix(
            &RULE,
            "//- memory/MEMORY.md\n- x\n- [A](a.md)\n- y\n//- memory/a.md\n\n\
             // < warning: This note is empty, so whatever it was meant to hold is lost. Write it or delete it.\n\
             //- .claude/memory/MEMORY.md\n",
            Safety::Choice,
            "- x\n- y\n",
        );
    }

    #[test]
    fn a_line_that_is_all_that_is_left_stays() {
        check_fix(
            &RULE,
            "//- memory/MEMORY.md\n- [Deploys](a.md) — never on Fridays\n//- memory/a.md\n\n\
             // < warning: This note is empty, so whatever it was meant to hold is lost. Write it or delete it.\n\
             //- .claude/memory/MEMORY.md\n",
            Safety::Choice,
            "- Deploys — never on Fridays\n",
        );
    }

    #[test]
    fn only_a_file_that_the_agent_is_told_to_empty_may_be_blank() {
        check_marks(
            &RULE,
            "//- .claude/commands/mail.md\nAnswer `memory/{name}/mail.md` and clear it.\nRead `memory/plan.md`.\n\
             //- memory/ann/mail.md\n//- memory/plan.md\n\n\
             // < info: This note is empty, so whatever it was meant to hold is lost. Write it or delete it.\n",
        );
    }

    #[test]
    fn a_file_that_a_hook_reads_may_be_waiting_for_an_entry() {
        check_marks(
            &RULE,
            "//- .claude/hooks/start.sh\ncat \"$PROJECT/.claude/memory/todo.md\"\n//- .claude/memory/todo.md\n\n\
             // < info: This note is empty, so whatever it was meant to hold is lost. Write it or delete it.\n",
        );
    }
}
