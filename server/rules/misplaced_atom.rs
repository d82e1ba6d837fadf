//! The `misplaced-atom` rule, which finds an atom of the refine format in a file where its type is not looked for. A
//! type's *home* is the one file for it: `_user.md` for `:preference`, and `_backlog.md` for `:backlog`. The other
//! types have none, and go in a file for their topic.

use super::prelude::*;
use crate::dialect::refine::ATOM_TYPES;
use crate::refactor::route::move_lines;
use crate::syntax::text::lines_from;

pub static RULE: Rule = Rule {
    name: "misplaced-atom",
    severity: Severity::Warning,
    applies: Applies::Dialects(|dialect| *dialect == refine::DIALECT),
    summary: "An atom in the wrong file for its type.",
    details: "Preferences are read from `_user.md` and the backlog from `_backlog.md`; facts and \
        context belong in topic files.",
    fix: "Safe when its home is `_user.md` or `_backlog.md`: move it there, word for word.",
    example: "
//- memory/refine/exports.md
## Exports
- Likes short answers `:preference` (2026-06-17)
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { note, id, .. } = *cx;
    let name = note.card.file_name();
    for atom in refine::atoms(note) {
        // A missing or unknown type is left to `malformed-atom`.
        let Some(atom_type) =
            vocabulary::words(ATOM_TYPES).find(|known_type| Some(*known_type) == atom.atom_type)
        else {
            continue;
        };
        let span = atom.span;
        match refine::file_for_type(atom_type) {
            Some(home) if home != name => {
                // The home lies directly in the `refine/` folder that this note is under.
                let above_refine = note.rel().before(note.rel().rfind("refine/").unwrap_or(0));
                let rel = format!("{above_refine}refine/{home}");
                let fix = Fix::planned(public!("Move it to {}", home), move |tree| {
                    move_lines(tree, tree.note(id), whole_item(tree.note(id), span), &rel)
                });
                let message =
                    public!("A :{} is looked for in {}, so it is missed here. Move it.", atom_type, home);
                cx.report(span, message).fix(fix.rated_safe());
            }
            // The atom belongs under a topic, but this file is the home of another type.
            None if vocabulary::words(ATOM_TYPES)
                .any(|known_type| refine::file_for_type(known_type) == Some(name)) =>
            {
                let message = public!(
                    "A :{} is looked for under its topic, so it is missed here. Move it to a topic file.",
                    atom_type
                );
                cx.report(span, message);
            }
            _ => {}
        }
    }
}

/// Returns the atom with all that is indented under it, even after a blank line.
fn whole_item(note: &Note, atom: Span) -> Span {
    let below = lines_from(&note.text, atom.end()).take_while(|line| line.is_blank() || line.indent() > 0);
    below.filter(|line| !line.is_blank()).fold(atom, |all, line| all.join(line.span()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_atom_moves_to_its_home() {
        let files = "//- memory/refine/a.md\n- A `:fact` (d)\n- B `:preference` (d)\n\
            // < warning: A :preference is looked for in _user.md, so it is missed here. Move it.\n\
            //- memory/refine/_user.md\n- C `:preference` (d)\n- D `:fact` (d)\n\
            // < warning: A :fact is looked for under its topic, so it is missed here. Move it to a topic file.\n";
        check_marks(&RULE, files);
        check_fix(
            &RULE,
            "//- memory/refine/a.md\n- B `:backlog` (d)\n\
             // < warning: A :backlog is looked for in _backlog.md, so it is missed here. Move it.\n\n  More on B.\n\nProse.\n",
            Safety::Safe,
            "# Backlog\n\n- B `:backlog` (d)\n\n  More on B.\n",
        );
    }
}
