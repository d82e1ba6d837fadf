//! The `missing-archive-note` rule, which finds a note in Open Forge's `archived/` folder that does not say why it is
//! there. Open Forge calls each of its notes a record, and so do this rule's texts.

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "missing-archive-note",
    severity: Severity::Hint,
    // Only Open Forge has states, which are folders such as `emerging/` and `archived/`.
    applies: Applies::Dialects(|dialect| dialect.has_states),
    summary: "An archived record that gives no reason and no successor.",
    details: "Whoever finds it later cannot tell why it no longer holds, or what does.",
    fix: "Choice: add a line for the reason. `memls archive` writes the whole trail.",
    example: "
//- memory/archived/weekly.md
---
description: Ship weekly
tags: [Memory, Contextual]
---
Every Tuesday.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    // Any of these, anywhere in the note, is taken for an explanation. That errs on the side of silence.
    const REASON_WORDS: [&str; 8] =
        ["reason", "because", "why", "replaced", "replacement", "supersede", "archived", "no longer"];
    let note = cx.note;
    let is_archived = open_forge::state_of(note.rel()) == Some("archived");
    // A folder's entrypoint or README describes the folder, and was not itself archived. `is_listed_note` is false for
    // an entrypoint, and for the other files that Open Forge does not list, such as hidden ones.
    if !is_archived || !open_forge::is_listed_note(&note.card) || note.card.is_readme() {
        return;
    }
    let text = note.text.to_lowercase();
    if !REASON_WORDS.iter().any(|word| text.contains(word)) {
        let needs_blank_line = true;
        let edit = Edit::append(&note.text, "**Reason:**", needs_blank_line);
        let fix = Fix::edits("Add a line for the reason", [edit]);
        cx.report(
            note.headline(),
            "This record does not say why it was archived or what replaced it. Add that.",
        )
        .fix(fix);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_stated_reason_will_do() {
        check_fix(
            &RULE,
            "//- memory/emerging/a.md\nA\n//- memory/archived/b.md\nB\n\
             // < hint: This record does not say why it was archived or what replaced it. Add that.\n\
             //- memory/archived/c.md\nReplaced by a.\n",
            Safety::Choice,
            "B\n\n**Reason:**\n",
        );
    }
}
