//! The `malformed-atom` rule, which checks the bullets of the refine format. A sound atom is ``- Exports stream in
//! pages `:fact` (2026-06-17)``: a statement, a type and a date.

use super::prelude::*;
use crate::dialect::refine::{ATOM_TYPES, Atom};
use crate::dialect::today;
use crate::syntax::dates::date_in;
use crate::syntax::words::date_shape;

pub static RULE: Rule = Rule {
    name: "malformed-atom",
    severity: Severity::Warning,
    applies: Applies::Dialects(|dialect| *dialect == refine::DIALECT),
    summary: "A bullet under `refine/` with no type, an unknown type, or no real date.",
    details: "An atom is a statement, its type in backticks (`:fact`, `:context`, `:preference` or \
        `:backlog`), and the date on which it became true, in brackets. Without them it cannot \
        be filed or aged.",
    fix: "Choice: add or change the type, or date it today.",
    example: "
//- memory/refine/exports.md
## Exports
- Exports stream in pages (2026-06-17)
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    for atom in refine::atoms(cx.note) {
        match atom.atom_type {
            None => report_no_type(cx, &atom),
            Some(typed) if vocabulary::meaning(ATOM_TYPES, typed).is_none() => report_unknown_type(cx, typed),
            Some(_) => check_date(cx, &atom),
        }
    }
}

fn report_no_type(cx: &mut Check, atom: &Atom) {
    // The type goes before the date, which is added too if there is none.
    let (statement, date) = match atom.statement.rsplit_once(" (") {
        Some((head, tail)) if date_shape(tail).is_some() || date_in(tail).is_some() => (head, String::new()),
        _ => (atom.statement, format!(" ({})", today())),
    };
    let end = Span::at(cx.note.span_of(statement).end());
    let mark_as = |name| Fix::replace(public!("Mark as :{}", name), end, format!(" `:{name}`{date}"));
    // The atom has no misspelt type to rank the choices by, so the empty string stands in for one.
    let choices = cx.choices_if_editor_asks(atom.span, || types_like(/* typed */ "").map(mark_as));
    let message = "This atom has no type, so it cannot be filed. Add one, such as `:fact`.";
    cx.report(atom.span, message).fixes(choices);
}

fn report_unknown_type(cx: &mut Check, typed: &str) {
    let span = cx.note.span_of(typed);
    let change_to = |name| Fix::replace(public!("Change to :{}", name), span, name);
    let choices = cx.choices_if_editor_asks(span, || types_like(typed).map(change_to));
    let message =
        public!("':{}' is not a type of atom. Use :fact, :context, :preference or :backlog.", cx.quote(span));
    cx.report(span, message).fixes(choices);
}

/// Returns every type of atom, the most like `typed` first.
fn types_like(typed: &str) -> impl Iterator<Item = &'static str> {
    by_likeness(typed, vocabulary::words(ATOM_TYPES)).into_iter()
}

/// Reports an atom whose tail, the text after its type, has no date or an impossible one such as `2026-02-30`.
fn check_date(cx: &mut Check, atom: &Atom) {
    if date_in(atom.tail).is_some() {
        return;
    }
    let (span, edit) = match date_shape(atom.tail) {
        // `date_shape` finds any `YYYY-MM-DD`. `date_in` rejects some real days, such as those before 1970, and
        // such a day is not reported.
        Some(date) if date.parse::<jiff::civil::Date>().is_ok() => return,
        Some(date) => (cx.note.span_of(date), Edit::replace(cx.note.span_of(date), today())),
        None => (atom.span, Edit::insert(cx.note.span_of(atom.tail).start(), format!(" ({})", today()))),
    };
    let message = "This atom has no real date, so nobody can tell how old it is. Write one as (YYYY-MM-DD).";
    cx.report(span, message).fix(Fix::edits("Date it today", [edit]));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn type_and_date_are_each_needed() {
        let atoms = "- A (2026-06-17)\n\
            // < warning: This atom has no type, so it cannot be filed. Add one, such as `:fact`.\n\
            - B `:fcat` (2026-06-17)\n\
            // < warning: ':fcat' is not a type of atom. Use :fact, :context, :preference or :backlog.\n\
            - C `:fact` (2026-02-30)\n\
            // < warning: This atom has no real date, so nobody can tell how old it is. Write one as (YYYY-MM-DD).\n\
            - D `:fact`\n\
            // < warning: This atom has no real date, so nobody can tell how old it is. Write one as (YYYY-MM-DD).\n";
        check_fix(
            &RULE,
            &format!("//- memory/refine/a.md\n{atoms}"),
            Safety::Choice,
            "- A `:fact` (2026-06-17)\n",
        );
    }

    #[test]
    fn words_by_the_date_wrapped_lines_and_details_are_fine() {
        check_marks(
            &RULE,
            "//- memory/refine/a.md\n- Use `:wq` to\n  leave `:context` (seen 2026-06-17) [anchor: vim]\n  - a detail\n- B `:fact` (17 June 2026)\n```\n- code\n```\n",
        );
    }
}
