//! Renames that move no file: a note's `name`, and a tag.

use super::front;
use super::link_edits::replace_link_name;
use crate::change::{Change, Edit};
use crate::dialect::tags;
use crate::note::{Form, Kind, Target};
use crate::refactor::{Plan, Refusal};
use crate::syntax::paths::stem;
use crate::syntax::words::slug;
use crate::workspace::{NoteId, Tree};

/// Changes the `name` in a note's front matter, and the links that use it. Links by file name stay. Refuses a name
/// that a wiki link could not hold, or that leads to another note.
pub fn rename_name(tree: &Tree, id: NoteId, name: &str) -> Plan {
    let note = tree.note(id);
    if name.trim().is_empty() || name.contains(|c: char| c.is_control() || "[]|#/".contains(c)) {
        return Err(Refusal::UnlinkableName);
    }
    let by_new_name = Target { form: Form::Wiki, text: name.into() };
    if let Some(other) = tree.resolve(note.rel(), &by_new_name).filter(|&other| other != id) {
        return Err(Refusal::NameTaken(tree.card(other).to_string()));
    }
    let Some(old) = note.value("name") else { return Err(Refusal::NoName) };
    let mut change = Change::editing(note, [front::replace_text(note, old.span, name)]);
    // These are all the links to the note but those in transcripts.
    for (source, link) in tree.editable_backlinks(id) {
        let written = source.slice(link.path);
        let normalised = |text: &str| slug(text).replace('_', "-");
        // A link uses the `name` if it spells the name exactly, or if it cannot be using the file's name. A link that
        // matches the end of the file's stem, as `[[pool-size]]` matches `project_pool_size.md`, uses the file's name.
        let uses_name =
            written == old.text || !normalised(note.card.stem()).ends_with(&normalised(stem(written)));
        // Only `[[name]]` and a front-matter value such as `superseded_by: name` can use a name.
        if matches!(link.form, Form::Wiki | Form::Value) && uses_name {
            change.edit(source, [replace_link_name(source, link, name)]);
        }
    }
    Ok(change)
}

/// Renames a tag in every note but transcripts. Refuses if a note that uses it has a format that does not allow the
/// new one.
pub fn rename_tag(tree: &Tree, old: &str, new: &str) -> Plan {
    let new = new.trim_start_matches('#');
    let mut change = Change::default();
    let notes = tree.ids_by_path().into_iter().map(|id| tree.note(id));
    // A transcript is a record of what was said, and stays as it is.
    for note in notes.filter(|note| note.card.kind != Kind::Transcript) {
        let dialect = tree.dialect(&note.card);
        let mut uses = tags::spans_in(note, dialect);
        uses.retain(|span| note.slice(*span) == old);
        if !uses.is_empty() && !(dialect.is_tag)(new) {
            return Err(Refusal::InvalidTag(note.rel().into()));
        }
        change.edit(note, uses.into_iter().map(|span| Edit::replace(span, new)));
    }
    Ok(change)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_new_name_reaches_links_by_name_alone() {
        let fixture = Fixture::new(
            "//- memory/a.md\n---\nname: Old Name\n---\n//- memory/b.md\n[[old-name|x]] [[a]] [[Old Name#h]]\n",
        );
        let (tree, id) = fixture.note("memory/a.md");
        assert!(rename_name(&tree, id, "b").is_err());
        fixture.apply(&rename_name(&tree, id, "New: one").unwrap());
        assert_eq!(fixture.read("memory/a.md"), "---\nname: \"New: one\"\n---\n");
        assert_eq!(fixture.read("memory/b.md"), "[[New: one|x]] [[a]] [[New: one#h]]\n");
    }

    #[test]
    fn a_tag_is_renamed_in_every_place() {
        let fixture = Fixture::new("//- memory/a.md\n---\nscope: db, dbx\n---\ndb\n<!-- @tag: db -->\n");
        fixture.apply(&rename_tag(&fixture.note("memory/a.md").0, "db", "sql").unwrap());
        assert_eq!(fixture.read("memory/a.md"), "---\nscope: sql, dbx\n---\ndb\n<!-- @tag: sql -->\n");
    }
}
