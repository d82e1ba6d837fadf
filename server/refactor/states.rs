//! Takes a note of the Open Forge format from one state, such as `emerging`, to another. A state is a folder and a tag.

use super::moves::in_tree;
use super::status_tag::retag;
use super::{generated, plan_in_draft};
use crate::dialect::open_forge;
use crate::refactor::{Draft, Plan};
use crate::workspace::{NoteId, Tree};

/// Moves the note to the state's folder, sets its tag, and rebuilds the entrypoints of the old folder and the new.
/// From `app/emerging/a.md`, the state `crystallized` gives `app/crystallized/a.md` with the tag `CurrentTruth`.
pub fn change_state(tree: &Tree, id: NoteId, state: &str) -> Plan {
    plan_in_draft(tree, |draft| change_states_in(draft, &[&tree.card(id).rel], state).map(drop))
}

/// Like `change_state`, for several notes within a draft. `rels` are their paths from the tree's root, and their new
/// paths are returned. A note that is already in the state's folder only has its tag set.
pub(super) fn change_states_in(draft: &mut Draft, rels: &[&str], state: &str) -> Plan<Vec<String>> {
    let mut new_rels = Vec::new();
    let mut moves = Vec::new();
    for &rel in rels {
        draft.edit(rel, |note| retag(note, open_forge::status_tag(state)))?;
        let to = open_forge::in_state(rel, state);
        if to != rel {
            moves.push(in_tree::Move { from: rel.to_owned(), to: to.clone() });
        }
        new_rels.push(to);
    }
    in_tree::move_all_in(draft, &moves)?;
    generated::rebuild_around(draft, &new_rels.iter().map(String::as_str).collect::<Vec<_>>())?;
    Ok(new_rels)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn promoting_moves_retags_and_rebuilds_every_entrypoint() {
        let fixture = Fixture::new(
            "
            //- memory/app/emerging/_emerging.md
            ---
            description: Ideas
            ---
            ## Entries

            - [Shard](shard.md) - #Memory #Contextual - applies to [db](db.sql)
            //- memory/app/emerging/shard.md
            ---
            open-forge:
              description: Shard
              tags: [Memory, Contextual]
            ---
            Text.
            ",
        );
        let (tree, id) = fixture.note("memory/app/emerging/shard.md");
        fixture.apply(&change_state(&tree, id, "crystallized").unwrap());
        assert!(
            fixture.read("memory/app/crystallized/shard.md").contains("  tags: [Memory, CurrentTruth]\n")
        );
        assert!(fixture.read("memory/app/crystallized/_crystallized.md").ends_with(
            "\n\n- [Shard](shard.md) - #Memory #CurrentTruth - applies to [db](../emerging/db.sql)\n"
        ));
        assert!(
            fixture.read("memory/app/emerging/_emerging.md").ends_with("\n\n- none - No entries - #Empty\n")
        );
        assert_eq!(fixture.problems(), [""; 0]);
    }

    #[test]
    fn the_lines_of_other_files_are_left_to_their_owner() {
        let lines = "- [Rule](../crystallized/rule.md) - read this first\n- [Soon](soon.md)\n";
        let fixture = Fixture::new(&format!(
            "//- memory/emerging/_emerging.md\n## Entries\n\n{lines}- [a](a.md)\n//- memory/emerging/a.md\n//- memory/crystallized/rule.md\n"
        ));
        let (tree, id) = fixture.note("memory/emerging/a.md");
        fixture.apply(&change_state(&tree, id, "working").unwrap());
        assert_eq!(fixture.read("memory/emerging/_emerging.md"), format!("## Entries\n\n{lines}"));
    }
}
