//! The `always-on-budget` rule, which adds up the notes that load in every prompt. In the `capture` dialect, a note
//! asks for that with `relevance: always` in its front matter.

use super::prelude::*;
use crate::dialect::capture::{MAX_ALWAYS_ON_BYTES, MAX_ALWAYS_ON_FILES};
use crate::note::with_commas;

pub static RULE: Rule = Rule {
    name: "always-on-budget",
    severity: Severity::Warning,
    applies: super::DIALECTS_WITH_MEMORY_MD,
    summary: "Too many, or too large, notes with `relevance: always`.",
    details: "They are paid for in every prompt, and should stay within 20 files and 60,000 bytes. It \
        is shown once, on the index.",
    fix: "None: give some of them a narrower `relevance`.",
    // In an example, `(N times) text` stands for N lines of that text.
    example: "
//- memory/MEMORY.md
- [Style](style.md)
//- memory/style.md
---
scope: [global]
relevance: always
---
(3000 times) One more rule of style.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    // The budget is the whole tree's, so it is reported once, on `MEMORY.md`.
    if cx.note.card.kind != Kind::Index {
        return;
    }
    let notes = crate::loading::always_on(cx.tree);
    let bytes: usize = notes.iter().map(|note| note.text.len()).sum();
    if notes.len() <= MAX_ALWAYS_ON_FILES && bytes <= MAX_ALWAYS_ON_BYTES {
        return;
    }
    let used = public!("{} and {} bytes", counted(notes.len(), "note"), with_commas(bytes));
    let budget = public!("{} and {}", MAX_ALWAYS_ON_FILES, with_commas(MAX_ALWAYS_ON_BYTES));
    let message = public!(
        "Every prompt pays for {}, over the budget of {}. Narrow the relevance of some.",
        used,
        budget
    );
    cx.report(cx.note.headline(), message);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twenty_fit_and_a_superseded_one_does_not_count() {
        let notes = |count, more| {
            (0..count)
                .map(|n| {
                    format!("//- memory/{more}{n}.md\n---\nscope: a\nrelevance: always\n{more}: x\n---\n")
                })
                .collect::<String>()
        };
        check_marks(
            &RULE,
            &format!("//- memory/MEMORY.md\n# M\n{}{}", notes(20, "a"), notes(1, "superseded_by")),
        );
        check_marks(
            &RULE,
            &format!(
                "//- memory/MEMORY.md\n# M\n\
            // < warning: Every prompt pays for 21 notes and 840 bytes, over the budget of 20 and 60,000. Narrow the relevance of some.\n\
            {}",
                notes(21, "a")
            ),
        );
    }
}
