//! Moves notes into the archive. Each gets a few closing lines that say where it came from and why it was archived.
//!
//! ```text
//! **Archived:** 2026-03-02, from pool.md
//! **Replaced by:** [Pool limits](../limits.md)
//! **The index said:** never above twenty
//! **Reason:** The database moved
//! ```

use super::moves::in_tree;
use super::privacy::inline_keeping_private;
use super::{index, note_at, plan_in_draft, refuse_secrets, states, supersede};
use crate::change::Edit;
use crate::dialect::{open_forge, today};
use crate::note::{Card, Kind, Note};
use crate::refactor::{Draft, Plan, Refusal};
use crate::syntax::escape;
use crate::syntax::paths::relative;
use crate::workspace::{NoteId, Tree};

/// The labels of the first and the last of the closing lines.
pub(super) const ARCHIVED_LABEL: &str = "**Archived:**";
pub(super) const REASON_LABEL: &str = "**Reason:**";

/// Whether it is an ordinary note or a decision record that is not archived yet. Indexes of any kind must stay.
pub fn can_archive(card: &Card) -> bool {
    let is_content = matches!(card.kind, Kind::Note | Kind::Record) && !open_forge::is_entrypoint(&card.rel);
    is_content && !card.is_archived()
}

/// Archives the notes. If `reason` is empty, the closing lines end in a label for the user to fill in.
pub fn archive(tree: &Tree, ids: &[NoteId], reason: &str, successor: Option<NoteId>) -> Plan {
    refuse_secrets(tree, "the reason", reason, "Take it out")?;
    if let Some(card) = ids.iter().map(|&id| tree.card(id)).find(|card| !can_archive(card)) {
        let refusal = if card.is_archived() { Refusal::ArchivedAlready } else { Refusal::NotArchivable };
        return Err(refusal(card.to_string()));
    }
    if successor.is_some_and(|successor| ids.contains(&successor)) {
        return Err(Refusal::SuccessorArchived);
    }
    let successor = successor.map(|id| tree.card(id));
    plan_in_draft(tree, |draft| {
        let rels: Vec<&str> = ids.iter().map(|&id| tree.note(id).rel()).collect();
        // What the index lines say beyond each note's name and description. The closing lines keep these words. They
        // are read now, as `unlist_and_move` removes the index lines.
        let mut index_summaries = index::unique_summaries(tree, ids);
        let archived_rels = unlist_and_move(draft, &rels, successor)?;
        // The closing lines are added after the move, which would otherwise rewrite the old paths that they record.
        for (&id, to) in ids.iter().zip(archived_rels) {
            let summaries = index_summaries.remove(&id).unwrap_or_default();
            draft.edit(&to, |note| {
                let link = successor.map(|successor| link_to(tree, note, successor));
                let closing_lines = closing_lines(&tree.card(id).rel, &summaries, reason, link);
                vec![Edit::append_block(&note.text, &closing_lines)]
            })?;
        }
        Ok(())
    })
}

/// Marks the notes as superseded by `successor` if there is one, takes them out of the index, and moves them to the
/// archive. Returns their new paths.
fn unlist_and_move(draft: &mut Draft, rels: &[&str], successor: Option<&Card>) -> Plan<Vec<String>> {
    if let Some(successor) = successor {
        rels.iter().try_for_each(|rel| supersede::supersede_to_archive(draft, rel, &successor.rel))?;
    }
    draft.step(|tree| {
        let ids = rels.iter().map(|rel| note_at(tree, rel)).collect::<Plan<Vec<_>>>()?;
        Ok(index::remove_entries(tree, &ids))
    })?;
    // In the Open Forge format, a note's state is its folder, and `archived` is one of the states.
    if draft.tree.traits().has_states {
        return states::change_states_in(draft, rels, "archived");
    }
    let moves: Vec<_> = rels
        .iter()
        .map(|&rel| in_tree::Move { from: rel.to_owned(), to: format!("archive/{rel}") })
        .collect();
    in_tree::move_all_in(draft, &moves)?;
    Ok(moves.into_iter().map(|note_move| note_move.to).collect())
}

/// Returns a link from an archived note to its successor. If git ignores the successor but not the archived note, the
/// link shows the file's stem, so that the title is not committed.
fn link_to(tree: &Tree, from: &Note, successor: &Card) -> String {
    let would_expose_title = tree.layout.exposes(&tree.path_of(&successor.rel), &from.path);
    let title = if would_expose_title { successor.stem() } else { &successor.title };
    let path = escape::destination(&relative(from.card.folder(), &successor.rel)).to_string();
    format!("[{}]({path})", escape::inline(title))
}

/// Returns the lines that the top of this file shows. `summaries` are what the note's index lines said.
fn closing_lines(
    old_rel: &str,
    summaries: &[String],
    reason: &str,
    successor_link: Option<String>,
) -> String {
    let mut lines = format!("{ARCHIVED_LABEL} {}, from {}\n", today(), escape::inline(old_rel));
    if let Some(link) = successor_link {
        lines += &format!("**Replaced by:** {link}\n");
    }
    for summary in summaries {
        lines += &format!("**The index said:** {}\n", escape::inline(summary));
    }
    format!("{lines}{REASON_LABEL} {}", inline_keeping_private(reason)).trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn in_a_flat_tree_several_notes_leave_the_index_and_keep_their_links() {
        let fixture = Fixture::new(
            "
            //- .claude/memory/MEMORY.md
            - [A](a.md) — one
              and more
            - [B](b.md) — two
            - [C](c.md) — three
            //- .claude/memory/a.md
            See [b](b.md).
            //- .claude/memory/b.md
            B.
            //- .claude/memory/c.md
            C, after [a](a.md).
            ",
        );
        let (tree, a) = fixture.note(".claude/memory/a.md");
        fixture.apply(
            &archive(&tree, &[a, tree.at("b.md").unwrap()], "Done\n# [x](y.md)", tree.at("c.md")).unwrap(),
        );
        assert_eq!(fixture.read(".claude/memory/MEMORY.md"), "- [C](c.md) — three\n");
        let archived = fixture.read(".claude/memory/archive/a.md").replace(&today(), "DAY");
        let closing_lines = "**Archived:** DAY, from a.md\n**Replaced by:** [c](../c.md)\n**The index said:** one and more\n**Reason:** Done # \\[x\\](y.md)\n";
        assert_eq!(archived, format!("---\nsuperseded_by: c.md\n---\nSee [b](b.md).\n\n{closing_lines}"));
        assert_eq!(fixture.problems(), [""; 0]);
    }

    #[test]
    fn the_trail_keeps_a_title_and_a_private_notes_line() {
        let fixture = Fixture::new(
            "//- memory/MEMORY.md\n- [Never on Fridays](a.md)\n- [Walnut](b.md) — ninety\n//- memory/a.md\nA\n\
             //- memory/b.md\n---\nname: Walnut\nprivate: true\n---\n",
        );
        let (tree, a) = fixture.note("memory/a.md");
        fixture.apply(&archive(&tree, &[a, tree.at("b.md").unwrap()], "Old", None).unwrap());
        assert!(fixture.read("memory/archive/a.md").contains("**The index said:** Never on Fridays\n"));
        assert!(fixture.read("memory/archive/b.md").contains("**The index said:** Walnut: ninety\n"));
    }
}
