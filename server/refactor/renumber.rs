//! Gives a decision record the next free number, as after two branches have used the same one.

use super::generated::record_row::{cells_in, lists_records, names_record, number_of};
use super::moves::in_tree;
use super::numbering::{next_digits, padded_like};
use super::{Plan, Refusal, cards_under, generated, plan_in_draft};
use crate::change::{Change, Edit};
use crate::dialect::adr::{self, Column};
use crate::note::{Card, Form, Kind, Note, conflicts, record};
use crate::syntax::paths::join;
use crate::syntax::{Slice, Span};
use crate::workspace::{Key, NoteId, Tree};

/// Gives a record the next free number: in its file name, its heading and every link to it.
pub fn renumber(tree: &Tree, id: NoteId) -> Plan {
    let card = tree.card(id);
    let name = card.file_name();
    let old = record::digits_of(name).filter(|_| card.kind == Kind::Record);
    let old = old.ok_or_else(|| Refusal::NoNumber(name.into()))?;
    // The new number is padded like the old one, as in `0010` for `0007`.
    let digits = next_digits(tree, card.folder(), old);
    let at = Span::locate(name, old);
    let to = join(card.folder(), &[name.before(at.start()), &digits, name.after(at.end())].concat());
    // Each step sees the tree as the earlier steps left it. The last step rebuilds the indexes that list the record.
    plan_in_draft(tree, |draft| {
        draft.step(|tree| renumber_row(tree, card, &digits))?;
        draft.step(|tree| Ok(renumber_text(tree, id, &digits)))?;
        in_tree::move_in(draft, &card.rel, &to)?;
        generated::rebuild_around(draft, &[&card.rel, &to])
    })
}

/// Puts a record's new number in its row of the log's index. Otherwise the later rebuild of the index would make a
/// new row, without the cells that a person filled in. If two records share the old number, the row must also have
/// the file name or title of `card`. Does nothing if the index has no such row.
fn renumber_row(tree: &Tree, card: &Card, digits: &str) -> Plan {
    let index = tree.at(&join(card.folder(), adr::INDEX_FILE)).map(|id| tree.note(id));
    let (Some(index), Some(number)) = (index, record::number_of(card.file_name())) else {
        return Ok(Change::default());
    };
    if !conflicts(index).is_empty() {
        return Err(Refusal::Conflicted(index.rel().into()));
    }
    let is_only_one_with_number =
        cards_under(tree, Key::Number(number)).filter(|other| other.folder() == card.folder()).count() == 1;
    let tables = adr::tables(index);
    let mut rows = tables
        .iter()
        .filter(|table| lists_records(table))
        .flat_map(|table| table.rows.iter().map(move |row| (table, row.text)));
    let record_row = rows.find(|(table, row)| {
        number_of(table, row) == Some(number) && (is_only_one_with_number || names_record(table, row, card))
    });
    let cell = record_row.and_then(|(table, row)| cells_in(table, row, Column::Number).next());
    let old = cell.and_then(|cell| cell.split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty()));
    Ok(Change::editing(index, old.map(|old| Edit::replace(index.span_of(old), padded_like(old, digits)))))
}

/// Puts the new number in the record's heading, in references such as `ADR-007`, and in the text of links such as
/// `[7. Use Postgres](0007-postgres.md)`.
fn renumber_text(tree: &Tree, id: NoteId, digits: &str) -> Change {
    let note = tree.note(id);
    let in_heading = record::record_heading(note).and_then(|heading| heading.number);
    let renumber = |note: &Note, old: &str| Edit::replace(note.span_of(old), padded_like(old, digits));
    let mut change = Change::editing(note, in_heading.map(|old| renumber(note, old)));
    for (source, link) in tree.editable_backlinks(id) {
        let label = match link.form {
            // In `[7. Use Postgres](0007-postgres.md)`, this is all that stands before the path.
            Form::Path => source.slice(Span::new(link.span.start(), link.path.start())),
            // A reference such as `ADR-007` is its own label.
            _ if record::number_in(source.slice(link.path)).is_some() => source.slice(link.path),
            _ => continue,
        };
        let number = label.split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty());
        let is_old_number = |run: &&str| run.parse().ok() == record::number_of(note.card.file_name());
        // A label with `.md` is a file name. The later step that moves the file rewrites such a label.
        let old = number.filter(|run| is_old_number(run) && !label.contains(".md"));
        change.edit(source, old.map(|old| renumber(source, old)));
    }
    change
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn renumbering_reaches_the_heading_and_the_text_of_links() {
        let fixture = Fixture::new(
            "//- adr/0007-a.md\n# 7. A\n//- adr/0007-b.md\n# 7. B\n//- adr/0009-c.md\nSee [7. B](0007-b.md), [7. A](0007-a.md).\n",
        );
        let (tree, id) = fixture.note("adr/0007-b.md");
        fixture.apply(&renumber(&tree, id).unwrap());
        assert_eq!(fixture.read("adr/0010-b.md"), "# 10. B\n");
        assert_eq!(fixture.read("adr/0009-c.md"), "See [10. B](0010-b.md), [7. A](0007-a.md).\n");
    }
}
