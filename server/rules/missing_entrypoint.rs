//! The `missing-entrypoint` rule, which checks that each folder of an Open Forge tree has one entrypoint, such as
//! `ideas/_ideas.md`. Open Forge calls each of its notes a record, and keeps them in *state* folders such as
//! `emerging/`, which say how settled a note is.

use super::prelude::*;
use super::unknown_state::has_state;
use crate::refactor::generated::entrypoint;
use crate::refactor::new_entrypoint;

pub static RULE: Rule = Rule {
    name: "missing-entrypoint",
    severity: Severity::Warning,
    applies: Applies::Dialects(|dialect| dialect.has_states),
    summary: "A folder with records and no entrypoint, or with two, in a tree that uses them.",
    details: "The agent finds records only through the entrypoint of their folder. It is shown on the \
        folder's first record.",
    fix: "Safe: create it, and list it in the one above.",
    example: "
//- memory/emerging/_emerging.md
## Entries
//- memory/emerging/ideas/shard.md
Perhaps shard by region.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let tree = cx.tree;
    let card = &cx.note.card;
    // A tree may do without entrypoints altogether, and its root needs none.
    if !tree.traits().has_entrypoints || card.folder().is_empty() {
        return;
    }
    let folder = card.folder().to_owned();
    // The folder has an entrypoint, so only a second one is a fault.
    if let [first, others @ ..] = entrypoint::of_folder(tree, &folder).as_slice() {
        if others.contains(&cx.id) {
            let message = public!(
                "{} is this folder's entrypoint already, and the agent reads only one. Merge the two.",
                tree.card(*first).path_part(file_name)
            );
            cx.report(cx.note.headline(), message);
        }
        return;
    }
    // A README, or a note of another dialect in the same folder, does not call for an entrypoint.
    let needs_listing = |&&id: &&NoteId| {
        let card = tree.card(id);
        open_forge::is_listed_note(card) && !card.is_readme() && tree.dialect(card) == cx.dialect
    };
    // A folder outside the state folders is left to `unknown-state`. Any other is reported once, on its first note.
    if !has_state(cx) || tree.lookup(Key::Folder(&folder)).iter().find(needs_listing) != Some(&cx.id) {
        return;
    }
    // This is the same folder again, as `PublicText` that a message can hold.
    let folder = card.path_part(crate::syntax::paths::folder);
    let message = public!("{}/ has no entrypoint, so the agent never finds its records. Create one.", folder);
    let fix = Fix::planned("Create the entrypoint", move |tree| new_entrypoint::create(tree, &folder));
    cx.report(cx.note.headline(), message).fix(fix.rated_safe());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_reported_once_and_listed_in_the_one_above() {
        let files = "//- memory/emerging/_emerging.md\n## Entries\n//- memory/emerging/ideas/a.md\nA\n\
            // < warning: emerging/ideas/ has no entrypoint, so the agent never finds its records. Create one.\n\
            //- memory/emerging/ideas/b.md\nB\n";
        check_fix(
            &RULE,
            files,
            Safety::Safe,
            "## Entries\n\n- [Records on ideas](ideas/_ideas.md) - #Memory\n",
        );
    }

    #[test]
    fn two_are_one_too_many_and_a_tree_with_none_is_fine() {
        check_marks(
            &RULE,
            "//- memory/emerging/_emerging.md\n## Entries\n//- memory/emerging/index.md\n## Entries\n\
             // < warning: _emerging.md is this folder's entrypoint already, and the agent reads only one. Merge the two.\n",
        );
        check_marks(&RULE, "//- memory/emerging/a.md\nA\n");
    }
}
