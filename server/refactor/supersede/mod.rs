//! Writes that one note replaces another, on both sides. The back pointer is `superseded_by` in the old note, and the
//! forward pointer is `supersedes` in the new one. A decision record says the same in its status.
//!
//! `between_trees` handles two notes that are in different trees.

pub mod between_trees;

use super::draft::Drafts;
use super::{Located, front, generated, index, note_at, plan_in_draft};
use crate::change::{Change, Edit};
use crate::dialect::adr;
use crate::note::links::means_none;
use crate::note::{Card, Kind, Note, Role, record};
use crate::refactor::{Draft, Plan, Refusal};
use crate::syntax::paths::relative;
use crate::syntax::text::{after_bullet, line_at, lines_from, rest_of_line};
use crate::syntax::{Slice, escape, yaml};
use crate::workspace::{Key, NoteId, Tree, direct_successors, related, supersedes_through_chain};
use between_trees::supersede_between_trees;

/// Makes `old` say that `new` replaces it. The front-matter key is `superseded_by`, unless `old` already has another
/// spelling of that key. A decision record that has none of the spellings says it in its text instead.
pub fn add_superseded_by(tree: &Tree, old: NoteId, new: NoteId) -> Change {
    let old = tree.note(old);
    let new = tree.card(new);
    let keys = ["superseded-by", "supersededBy", "superseded_by"];
    let edits = match keys.into_iter().find(|key| old.field_index(key).is_some()) {
        None if old.card.kind == Kind::Record => mark_record_superseded(old, &record_link(tree, old, new)),
        key => front::add_value(old, key.unwrap_or("superseded_by"), &new.rel),
    };
    Change::editing(old, edits)
}

/// Makes `old` name each of the notes that replace it.
pub fn add_all_superseded_by(tree: &Tree, old: NoteId, successors: &[NoteId]) -> Plan {
    plan_in_draft(tree, |draft| {
        successors.iter().try_for_each(|&new| draft.step(|tree| Ok(add_superseded_by(tree, old, new))))
    })
}

/// Returns how `from` refers to the record `to`: normally a link with its title. If git ignores `to` but not
/// `from`, the title must stay out. So must the file name, which repeats the title, where a number such as
/// `ADR-007` is enough.
fn record_link(tree: &Tree, from: &Note, to: &Card) -> String {
    let path = relative(from.card.folder(), &to.rel);
    if !tree.layout.exposes(&tree.path_of(&to.rel), &from.path) {
        return adr::link(to, &path);
    }
    let is_unique_number = |number| tree.lookup(Key::Number(number)).len() == 1;
    // The digits keep the file name's leading zeros. A number is enough only if no other record has it.
    match record::digits_of(to.file_name()) {
        Some(digits) if record::number_of(to.file_name()).is_some_and(is_unique_number) => {
            format!("ADR-{digits}")
        }
        _ => format!("[{}]({})", escape::inline(to.stem()), escape::destination(&path)),
    }
}

/// Turns the status `Accepted` into `Superseded by <link> (was Accepted)`, so no word is lost. If the record has a
/// "Superseded By" section, the link goes there instead. With neither, a paragraph below the title says it.
fn mark_record_superseded(old: &Note, link: &str) -> Vec<Edit> {
    let text = old.text.as_str();
    let heading_index = old.markdown.heading_named(text, "Superseded By");
    let section = heading_index.and_then(|heading_index| old.markdown.headings.get(heading_index));
    let in_section = section.map(|heading| match record::section_lines(old, "Superseded By").next() {
        // A placeholder such as "None" gives way to the link.
        Some(line) if means_none(after_bullet(line.text).unwrap_or(line.text)) => {
            Edit::replace(old.span_of(after_bullet(line.text).unwrap_or(line.text).trim()), link)
        }
        Some(line) => Edit::above(text, line.start, &format!("{link}\n")),
        None => Edit::below(text, heading.span.end(), &format!("\n{link}")),
    });
    let Some(status) = record::labelled_value(old, "Status") else {
        return vec![in_section.unwrap_or_else(|| below_title(old, &format!("Superseded by {link}")))];
    };
    let old_status = old.slice(status);
    // The link is written once: in the section if there is one, and otherwise in the status.
    let by = if in_section.is_some() { String::new() } else { format!(" by {link}") };
    let verb = if old_status.starts_with(char::is_lowercase) { "superseded" } else { "Superseded" };
    let says_so_already = old_status.trim_matches(['*', '.', ' ']).eq_ignore_ascii_case("superseded");
    let new_status =
        if says_so_already { format!("{verb}{by}") } else { format!("{verb}{by} (was {old_status})") };
    // A status in front matter is quoted, as a link in it could break the YAML.
    let in_status = match old.value("status").or_else(|| old.value("Status")) {
        Some(value) => Edit::replace(value.outer, yaml::quoted(&new_status)),
        None => Edit::replace(status, new_status),
    };
    in_section.into_iter().chain([in_status]).collect()
}

fn below_title(note: &Note, paragraph: &str) -> Edit {
    let Some(title) = note.markdown.headings.first().filter(|heading| heading.level == 1) else {
        return Edit::append_block(&note.text, paragraph);
    };
    let next_line = rest_of_line(&note.text, line_at(&note.text, title.span.end()).next);
    let gap = if next_line.is_blank() { "" } else { "\n" };
    Edit::below(&note.text, title.span.end(), &format!("\n{paragraph}{gap}"))
}

/// Makes `new` say that it replaces `old`. A record says so in its text. A note uses the key `supersedes`, or an
/// item under `relations` if the note already writes it so, or if more of the tree's notes do so than use the key.
pub fn add_supersedes(tree: &Tree, new: NoteId, old: NoteId) -> Change {
    let new = tree.note(new);
    let old = tree.card(old);
    if new.card.kind == Kind::Record && new.field_index("supersedes").is_none() {
        return Change::editing(new, [supersedes_line_in_record(new, &record_link(tree, new, old))]);
    }
    let uses_key = |note: &Note| note.field_index("supersedes").is_some();
    let uses_relation = |note: &Note| {
        let has_relation = !uses_key(note) && note.relations(Role::Supersedes).next().is_some();
        has_relation && note.field_index("relations").is_some()
    };
    let count = |uses: &dyn Fn(&Note) -> bool| tree.notes().filter(|note| uses(note)).count();
    let is_the_habit = || uses_relation(new) || count(&uses_relation) > count(&uses_key);
    let wants_relation = !uses_key(new) && new.has_front_matter() && is_the_habit();
    if wants_relation && let Some(edit) = front::add_relation(new, "supersedes", &old.rel) {
        return Change::editing(new, [edit]);
    }
    Change::editing(new, front::add_value(new, "supersedes", &old.rel))
}

/// Adds "Supersedes <link>" below the record's status: as a list item if the status is one, and otherwise as a
/// paragraph.
fn supersedes_line_in_record(new: &Note, link: &str) -> Edit {
    let claim = format!("Supersedes {link}");
    // A status in front matter can have no prose below it, so it counts as none.
    let Some(status) = record::labelled_value(new, "Status").filter(|status| !new.front.span.covers(*status))
    else {
        return below_title(new, &claim);
    };
    let line = line_at(&new.text, status.start());
    if let Some(item) = after_bullet(line.text) {
        let bullet = line.text.before(line.text.len() - item.len());
        return Edit::below(&new.text, line.start, &format!("{bullet}{claim}"));
    }
    let paragraph =
        lines_from(&new.text, line.start).take_while(|line| !line.is_blank() && !line.text.starts_with('#'));
    Edit::below(&new.text, paragraph.last().unwrap_or(line).start, &format!("\n{claim}"))
}

/// Writes both pointers, takes each old note out of the index and puts the new one in.
pub fn supersede(old_notes: &[Located], new: Located) -> Plan {
    let mut drafts = Drafts::default();
    for &old in old_notes {
        if old.shares_tree(new) {
            supersede_in(drafts.of(new.tree), old.note().rel(), new.note().rel())?;
        } else {
            supersede_between_trees(&mut drafts, old, new)?;
        }
    }
    Ok(drafts.finish())
}

/// Does what `supersede` does, for two notes of one draft.
pub fn supersede_in(draft: &mut Draft, old_rel: &str, new_rel: &str) -> Plan<()> {
    let (old, new) = write_pointers(draft, old_rel, new_rel)?;
    // The old note's index line gives way to the new note's, and any words that only the old line had move to the
    // end of the old note.
    draft.step(|tree| Ok(index::retire_entries(tree, old, new)))?;
    generated::rebuild_around(draft, &[old_rel, new_rel])
}

/// Like `supersede_in`, for a note that is being archived. `supersede_in` copies the words of the old note's index line
/// to the end of that note. Archiving does so itself, so here the line is only replaced.
pub fn supersede_to_archive(draft: &mut Draft, old_rel: &str, new_rel: &str) -> Plan<()> {
    let (old, new) = write_pointers(draft, old_rel, new_rel)?;
    draft.step(|tree| Ok(index::replace_entries(tree, old, Some(new))))?;
    generated::rebuild_around(draft, &[old_rel, new_rel])
}

/// Writes whichever pointer is missing, and returns the old note and the new one. Refuses a cycle, a second
/// successor, and files such as `MEMORY.md` that cannot be superseded.
fn write_pointers(draft: &mut Draft, old_rel: &str, new_rel: &str) -> Plan<(NoteId, NoteId)> {
    let old = note_at(&draft.tree, old_rel)?;
    let new = note_at(&draft.tree, new_rel)?;
    let tree = &draft.tree;
    if old == new {
        return Err(Refusal::SupersedesItself(old_rel.into()));
    }
    if supersedes_through_chain(tree, old, new) {
        return Err(Refusal::Cycle(old_rel.into(), new_rel.into()));
    }
    if let Some(&other) = direct_successors(tree, old).iter().find(|&&successor| successor != new) {
        return Err(Refusal::SupersededAlready(old_rel.into(), tree.card(other).to_string()));
    }
    for card in [tree.card(old), tree.card(new)] {
        // A `TierRule` is a coding guideline for agents, and a `SubIndex` is a list of notes other than `MEMORY.md`.
        if !matches!(card.kind, Kind::Note | Kind::Record | Kind::TierRule | Kind::SubIndex) {
            return Err(Refusal::CannotSupersede(card.to_string()));
        }
    }
    if !related(tree, tree.card(old), Role::SupersededBy).contains(&new) {
        draft.step(|tree| Ok(add_superseded_by(tree, old, new)))?;
    }
    if !related(&draft.tree, draft.tree.card(new), Role::Supersedes).contains(&old) {
        draft.step(|tree| Ok(add_supersedes(tree, new, old)))?;
    }
    Ok((old, new))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::workspace::successors;

    fn supersede(tree: &Tree, old_notes: &[NoteId], new: NoteId) -> Plan {
        let old_notes: Vec<Located> = old_notes.iter().map(|&id| Located { tree, id }).collect();
        super::supersede(&old_notes, Located { tree, id: new })
    }

    fn retired(old: &str) -> String {
        let fixture = Fixture::new(&format!(
            "//- adr/0001-a.md\n{old}\n//- adr/0002-b.md\n# 2. Partial [b]\n\n- Status: accepted\n"
        ));
        let (tree, old) = fixture.note("adr/0001-a.md");
        fixture.apply(&supersede(&tree, &[old], tree.at("0002-b.md").unwrap()).unwrap());
        assert_eq!(fixture.problems(), [""; 0]);
        assert!(fixture.read("adr/0002-b.md").ends_with("- Status: accepted\n- Supersedes [A](0001-a.md)\n"));
        let (tree, old) = fixture.note("adr/0001-a.md");
        assert_eq!(successors(&tree, old).len(), 1);
        fixture
            .read("adr/0001-a.md")
            .replace(r"[2. Partial \[b\]](0002-b.md)", "LINK")
            .replace(r"[2. Partial \\[b\\]](0002-b.md)", "LINK")
    }

    #[test]
    fn a_record_is_retired_in_its_own_style() {
        assert_eq!(
            retired("# A\n\n## Status\n\nAccepted"),
            "# A\n\n## Status\n\nSuperseded by LINK (was Accepted)\n"
        );
        assert_eq!(
            retired("---\nstatus: accepted\n---\n# A"),
            "---\nstatus: \"superseded by LINK (was accepted)\"\n---\n# A\n"
        );
        assert_eq!(
            retired("# A\n**Status:** Accepted | x\n## Superseded By\nNone"),
            "# A\n**Status:** Superseded (was Accepted) | x\n## Superseded By\nLINK\n"
        );
        assert_eq!(retired("# A\nText"), "# A\n\nSuperseded by LINK\n\nText\n");
    }

    #[test]
    fn the_form_that_the_tree_uses_is_written_and_a_ring_is_refused() {
        let fixture = Fixture::new(
            "
            //- memory/a.md
            ---
            superseded_by: b.md
            ---
            //- memory/b.md
            ---
            relations:
              - type: supersedes
                target: a.md
            ---
            //- memory/c.md
            ---
            type: project
            ---
            ",
        );
        let (tree, c) = fixture.note("memory/c.md");
        let [a, b] = ["a.md", "b.md"].map(|rel| tree.at(rel).unwrap());
        assert!(supersede(&tree, &[b], a).unwrap_err().to_string().contains("ring"));
        assert!(supersede(&tree, &[a], c).unwrap_err().to_string().contains("already superseded by b.md"));
        fixture.apply(&supersede(&tree, &[b], c).unwrap());
        assert_eq!(
            fixture.read("memory/c.md"),
            "---\ntype: project\nrelations:\n  - type: supersedes\n    target: b.md\n---\n"
        );
    }

    #[test]
    fn the_old_note_takes_the_words_that_only_its_index_line_had() {
        let fixture = Fixture::new(
            "//- memory/MEMORY.md\n- [A](a.md) — never on Fridays\n- [B](b.md)\n//- memory/a.md\nOld.\n//- memory/b.md\nNew.\n",
        );
        let (tree, old) = fixture.note("memory/a.md");
        fixture.apply(&supersede(&tree, &[old], tree.at("b.md").unwrap()).unwrap());
        assert_eq!(fixture.read("memory/MEMORY.md"), "- [B](b.md)\n");
        assert!(fixture.read("memory/a.md").ends_with("Old.\n\n**The index said:** never on Fridays\n"));
    }

    #[test]
    fn an_ignored_record_is_named_by_its_number_alone() {
        for (ignored, tracked) in [("0001-walnut.md", "0002-hazel.md"), ("0002-hazel.md", "0001-walnut.md")] {
            let fixture = Fixture::new(&format!(
                "//- .gitignore\n{ignored}\n//- memory/adr/0001-walnut.md\n# 1. Walnut\n\n- Status: accepted\n\
                 //- memory/adr/0002-hazel.md\n# 2. Hazel\n\n- Status: accepted\n"
            ));
            let (tree, old) = fixture.note("memory/adr/0001-walnut.md");
            fixture.apply(&supersede(&tree, &[old], tree.at("adr/0002-hazel.md").unwrap()).unwrap());
            let text = fixture.read(&format!("memory/adr/{tracked}")).to_lowercase();
            assert!(
                text.contains(&format!("adr-{}", ignored.before(4)))
                    && !text.contains(ignored.after(5).before(5)),
                "{text}"
            );
            assert_eq!(fixture.problems(), [""; 0]);
        }
    }
}
