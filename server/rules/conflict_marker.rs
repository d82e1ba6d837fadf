//! The `conflict-marker` rule, which finds a merge conflict that git left in a file.

use super::prelude::*;
use crate::note::conflicts;
use crate::refactor::git_merge::keep_both::{KeptBoth, keep_both};

pub static RULE: Rule = Rule {
    name: "conflict-marker",
    severity: Severity::Error,
    applies: Applies::NotesAndInstructions,
    topic: Topic::MergeConflict,
    needs_only_the_file: true,
    summary: "An unresolved merge conflict.",
    details: "The agent reads both sides as if both were true. It takes all three of git's markers, so \
        a heading underlined with `=` is fine.",
    fix: "Unsafe, in an index: keep both sides' entries. It is a choice if they word one entry in two ways, \
        or differ in prose. `memls init --git` prevents most such conflicts.",
    // `(N times) text` stands for N lines of that text. Here it keeps the markers from starting a line, where they
    // would look like a real conflict in this file.
    example: "
//- memory/pool.md
(1 times) <<<<<<< HEAD
Ten per worker.
(1 times) =======
Twenty per worker.
(1 times) >>>>>>> main
",
    check,
    ..Rule::BASE
};

/// Reports each conflict at its first marker. Only in an index is there a fix, as both sides' entries can stand
/// together. If the sides word one entry differently, a person must choose that fix.
fn check(cx: &mut Check) {
    let note = cx.note;
    for opening in conflicts(note) {
        // `is_list` covers every sort of index except Open Forge's index of a folder, which is known by its path.
        let is_index = note.card.kind.is_list() || open_forge::is_entrypoint(note.rel());
        let kept_both = if is_index { keep_both(&note.text, opening) } else { None };
        let Some(KeptBoth { edit, may_disagree }) = kept_both else {
            let message =
                "This merge conflict is unresolved, so the agent reads both sides as true. Keep one.";
            cx.report(opening, message);
            continue;
        };
        let fix = Fix::edits("Keep both sides' entries", [edit]);
        if may_disagree {
            let message = "This merge conflict is unresolved. Keep both sides' entries, and settle what they word differently.";
            cx.report(opening, message).fix(fix);
        } else {
            let message =
                "This merge conflict is unresolved. Keep both sides' entries, or their notes are not found.";
            cx.report(opening, message).fix(fix.rated_unsafe());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOTH: &str =
        "This merge conflict is unresolved. Keep both sides' entries, or their notes are not found.";

    fn index(advice: &str, ours: &str, base: Option<&str>, theirs: &str) -> String {
        let [open, old, middle, close] = ["<", "|", "=", ">"].map(|mark| mark.repeat(7));
        let base = base.map(|base| format!("{old} base\n{base}")).unwrap_or_default();
        format!(
            "//- memory/a.md\n//- memory/b.md\n//- memory/MEMORY.md\n# M\n{open} x\n\
             // < error: {advice}\n{ours}{base}{middle}\n{theirs}{close} y\nEnd\n"
        )
    }

    #[test]
    fn an_index_keeps_both_sides_entries_but_not_what_one_removed() {
        let [a, b, old] = ["- [A](a.md)\n", "- [B](b.md)\n", "- [Old](old.md)\n"];
        let expected = format!("# M\n{a}{b}End");
        check_fix(&RULE, &index(BOTH, a, None, b), Safety::Unsafe, &expected);
        check_fix(&RULE, &index(BOTH, a, Some(old), &[old, b].concat()), Safety::Unsafe, &expected);
    }

    #[test]
    fn two_wordings_are_left_to_a_person() {
        let advice = "This merge conflict is unresolved. Keep both sides' entries, and settle what they word differently.";
        let [ten, six] = ["- [A](a.md) ten\n", "- [A](a.md) six\n"];
        check_fix(&RULE, &index(advice, ten, None, six), Safety::Choice, &[ten, six].concat());
        check_fix(&RULE, &index(advice, ten, Some(six), ""), Safety::Choice, &format!("{ten}End"));
    }

    #[test]
    fn only_all_three_markers_outside_code_count() {
        let conflict =
            |mark| format!("{} a\n{mark}x\n{}\ny\n{} b\n", "<".repeat(7), "=".repeat(7), ">".repeat(7));
        check_marks(
            &RULE,
            &format!(
                "//- CLAUDE.md\nTitle\n=======\n```\n{}```\n{}",
                conflict(""),
                conflict(
                    "// < error: This merge conflict is unresolved, so the agent reads both sides as true. Keep one.\n"
                )
            ),
        );
    }
}
