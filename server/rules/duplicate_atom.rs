//! The `duplicate-atom` rule, which finds a fact that is written twice. In the refine format an atom is a bullet with
//! a statement, a type and a date, as the example below shows.

use super::prelude::*;
use crate::dialect::refine::normalized_statement;

pub static RULE: Rule = Rule {
    name: "duplicate-atom",
    severity: Severity::Warning,
    applies: Applies::Dialects(|dialect| *dialect == refine::DIALECT),
    summary: "One statement in two places.",
    details: "A fact has one home, or a correction reaches only one copy. Statements are compared \
        without letter case and punctuation, across `refine/`, the bullets of `MEMORY.md` and \
        the descriptions of notes. It is shown on each atom.",
    fix: "Choice: remove this one.",
    example: "
//- memory/refine/exports.md
- The queue is Redis `:fact` (2026-06-17)
//- memory/refine/queue.md
- The queue is Redis `:fact` (2026-06-18)
",
    check,
    ..Rule::BASE
};

/// Reports each public atom that has a copy. The message names the first place that has one: another file's atoms,
/// this file's, or else a bullet of `MEMORY.md` or a note's description.
fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    if !refine::holds_atoms(&note.card) {
        return;
    }
    let public_atoms = refine::atoms(note).into_iter().filter(|atom| !note.is_private_at(atom.span));
    let atoms: Vec<_> = public_atoms.map(|atom| (normalized_statement(atom.statement), atom.span)).collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (statement, _) in &atoms {
        *counts.entry(statement).or_default() += 1;
    }
    // A statement of nothing but punctuation is empty once normalised, and two empty ones are not copies.
    for (statement, span) in atoms.iter().filter(|(statement, _)| !statement.is_empty()) {
        let copy_location =
            if let Some(&other) = tree.lookup(Key::Atom(statement)).iter().find(|&&id| id != cx.id) {
                public!("{}", tree.card(other))
            } else if counts.get(statement.as_str()).is_some_and(|count| *count > 1) {
                "this file".into()
            } else if let Some(other) = tree.index().and_then(|_| tree.stating(statement)) {
                // `stating` finds the statement in a bullet of `MEMORY.md` or in a current note's description. It is
                // asked only if the tree has a `MEMORY.md`, which `tree.index()` returns.
                public!("{}", tree.card(other))
            } else {
                continue;
            };
        let message = public!(
            "The same statement is in {}, so a correction would reach only one. Keep one.",
            copy_location
        );
        cx.report(*span, message)
            .fix(Fix::edits("Remove this copy", [Edit::delete_lines(&note.text, *span)]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_are_found_within_a_file_and_in_the_index() {
        let atoms = "- One. `:fact` (d)\n\
            // < warning: The same statement is in this file, so a correction would reach only one. Keep one.\n\
            - one `:context` (d)\n\
            // < warning: The same statement is in this file, so a correction would reach only one. Keep one.\n\
            - Two `:fact` (d)\n\
            // < warning: The same statement is in MEMORY.md, so a correction would reach only one. Keep one.\n\
            - Two more `:fact` (d)\n";
        check_marks(&RULE, &format!("//- memory/MEMORY.md\n- Two\n//- memory/refine/a.md\n{atoms}"));
    }

    #[test]
    fn a_copy_in_another_file_is_shown_on_both() {
        check_marks(
            &RULE,
            "//- memory/refine/a.md\n- One `:fact` (d)\n\
             // < warning: The same statement is in refine/b.md, so a correction would reach only one. Keep one.\n\
             //- memory/refine/b.md\n- One `:fact` (d)\n\
             // < warning: The same statement is in refine/a.md, so a correction would reach only one. Keep one.\n",
        );
    }

    #[test]
    fn a_description_is_a_copy_too() {
        check_marks(
            &RULE,
            "//- memory/MEMORY.md\n//- memory/b.md\n---\ndescription: One, two\ntype: project\n---\n\
             //- memory/refine/a.md\n- one two `:fact` (d)\n\
             // < warning: The same statement is in b.md, so a correction would reach only one. Keep one.\n",
        );
    }
}
