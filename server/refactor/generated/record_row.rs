//! Reads and writes one row of a table of decision records, such as `| 007 | Use Postgres | Accepted |`.
//!
//! A cell is either a copy of something in the record, which may be rewritten, or the owner's own words, which stay.
//!
//! A column that memls cannot fill from a record, such as `Notes`, is `Column::HandFilled`. Throughout, `wanted` is
//! what a cell would hold if it were written afresh.

use super::rebuild::{Rebuild, RebuildScope};
use crate::change::{Edit, edits};
use crate::dialect::adr::{self, Column, Table};
use crate::note::links::means_none;
use crate::note::{Card, Role, record};
use crate::refactor::wording::{plain_words, says_more_than};
use crate::syntax::table;
use crate::syntax::words::date_in;
use crate::syntax::{Slice, Span};
use crate::workspace::{Tree, related};

/// What an empty cell shows.
const NOTHING: &str = "—";
/// What sets the owner's remark off from a cell's value.
const REMARK_MARKS: [&str; 4] = [" (", " — ", " - ", "; "];

/// The words of a status that was copied from a record. Any other word was put in the table by hand.
const STATUS_WORDS: &str =
    "proposed draft accepted approved implemented rejected deprecated superseded by adr";

/// Whether a numbered table lists records: it has a column such as Title or Status, or says "ADR" somewhere.
pub fn lists_records(table: &Table) -> bool {
    table.columns.iter().any(|column| !matches!(column, Column::Number | Column::HandFilled))
        || table.rows.iter().chain([&table.header]).any(|row| row.text.contains("ADR"))
}

pub fn cells_in<'a>(table: &Table, row: &'a str, column: Column) -> impl Iterator<Item = &'a str> {
    let cells = table::cells(row).into_iter().zip(&table.columns);
    cells.filter(move |(_, cell_column)| **cell_column == column).map(|(cell, _)| cell)
}

/// Returns the number of the record that a row is for.
pub fn number_of(table: &Table, row: &str) -> Option<u32> {
    let cell = cells_in(table, row, Column::Number).next()?;
    record::number_in(plain_words(cell).trim())
}

/// Whether a row has the record's file name or title.
pub fn names_record(table: &Table, row: &str, card: &Card) -> bool {
    let title = Column::Title.cell(card, /* successors */ "");
    row.contains(card.file_name())
        || cells_in(table, row, Column::Title).any(|cell| agrees(Column::Title, cell, &title))
}

/// Whether a row has words that no rebuild could have written, and so must not be dropped. This is asked of a row that
/// is about to be removed. `record` is the record with the row's number, which may still exist if this row is a
/// duplicate or the record is archived.
pub(super) fn is_worded_by_hand(tree: &Tree, table: &Table, row: &str, record: Option<&Card>) -> bool {
    let successors = record.map(|card| successors(tree, card)).unwrap_or_default();
    let cells = table::cells(row);
    let has_extra_cell = cells.iter().skip(table.columns.len()).any(|cell| !means_none(cell));
    has_extra_cell
        || cells.into_iter().zip(&table.columns).any(|(cell, &column)| match record {
            Some(card) => is_hand_worded_cell(column, cell, &column.cell(card, &successors), card.stem()),
            // With the record gone there is no title to compare, so only a remark shows the owner's hand.
            None if column == Column::Title => REMARK_MARKS.iter().any(|mark| cell.contains(mark)),
            None => is_hand_worded_cell(column, cell, /* wanted */ "", /* stem */ ""),
        })
}

/// Whether a cell has words of the owner's, and is not just an outdated copy. `stem` is the record's file name without
/// `.md`. It usually keeps the record's first title, so its words count as copied too.
fn is_hand_worded_cell(column: Column, cell: &str, wanted: &str, stem: &str) -> bool {
    let without_numbers = || cell.replace(char::is_numeric, " ");
    match column {
        // `UNREADABLE` is what memls itself writes for a title that it cannot read.
        _ if means_none(cell) || cell == adr::UNREADABLE || !says_more_than(cell, wanted) => false,
        Column::Title => says_more_than(cell, &format!("{wanted} {stem}")),
        // A tag is one word, so a space shows a remark.
        Column::Tags => cell.split(',').any(|tag| tag.trim().contains(' ')),
        Column::Status => says_more_than(&without_numbers(), STATUS_WORDS),
        // A copy in these columns has only figures and `ADR`, as in `ADR-008`.
        Column::Number | Column::Date | Column::Successor => says_more_than(&without_numbers(), "adr"),
        Column::HandFilled => true,
    }
}

/// Empties the cells that were copied from a record which is now private.
pub(super) fn without_copied_cells(table: &Table, row: &str) -> String {
    let cells = table::cells(row).into_iter().zip(&table.columns);
    let copied = cells.filter(|(_, column)| !matches!(column, Column::Number | Column::HandFilled));
    let edits: Vec<Edit> = copied.map(|(cell, _)| Edit::replace(Span::locate(row, cell), NOTHING)).collect();
    edits::apply_edits(row, &edits)
}

/// Turns the status `Accepted` into `Archived (was Accepted)`, for a row that stays after its record is archived.
pub(super) fn as_archived(table: &Table, row: &str) -> String {
    const ARCHIVED: &str = "Archived";
    let stale = cells_in(table, row, Column::Status).next().filter(|cell| !cell.starts_with(ARCHIVED));
    let edit = stale.map(|cell| Edit::replace(Span::locate(row, cell), format!("{ARCHIVED} (was {cell})")));
    edits::apply_edits(row, edit.as_slice())
}

/// Returns the records that supersede this one, as in `ADR-008, ADR-009`.
fn successors(tree: &Tree, card: &Card) -> String {
    let named = related(tree, card, Role::SupersededBy).into_iter().map(|id| tree.card(id));
    named
        .map(|successor| adr::label(successor).unwrap_or_else(|| successor.file_name().to_owned()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Returns a fresh row for the record, with a cell for each of the table's columns.
pub(super) fn new_row(tree: &Tree, table: &Table, card: &Card) -> String {
    let successors = successors(tree, card);
    let cells = table.columns.iter().map(|column| column.cell(card, &successors));
    let cells = cells.map(|cell| if cell.is_empty() { NOTHING.to_owned() } else { cell });
    format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
}

/// Rewrites the cells that disagree with the record. A cell that the owner worded keeps those words in brackets, as in
/// `Accepted (was On hold)`. Adds to `rebuild.overwritten_wordings` each changed cell that the owner may have worded.
///
/// Nothing is removed here. `rebuild_scope` only tells why the table is rebuilt: it is `Full` if the user asked for a
/// rebuild, and `Only` if the rebuild is a side effect of another change, such as archiving a record.
pub(super) fn updated_row(
    tree: &Tree,
    table: &Table,
    row: &str,
    card: &Card,
    rebuild_scope: RebuildScope,
    rebuild: &mut Rebuild,
) -> String {
    let successors = successors(tree, card);
    let mut edits = Vec::new();
    let mut changed_columns = Vec::new();
    for (cell, &column) in table::cells(row).into_iter().zip(&table.columns) {
        let wanted = column.cell(card, &successors);
        if agrees(column, cell, &wanted) {
            continue;
        }
        // A title that is a link keeps its target, and whatever follows that.
        let link = cell.strip_prefix('[').and_then(|rest| rest.split_once("]("));
        let link = link.filter(|_| column == Column::Title);
        let old = link.map_or(cell, |(text, _)| text);
        let is_hand_worded = is_hand_worded_cell(column, old, &wanted, card.stem());
        let is_free_text = matches!(column, Column::Title | Column::Tags);
        // A title or tags that the owner worded are rewritten only if the user asked for the rebuild.
        let is_side_effect = matches!(rebuild_scope, RebuildScope::Only(_));
        if is_hand_worded && is_free_text && is_side_effect {
            continue;
        }
        // A tag that only the table has looks like an outdated copy, but the owner may have added it.
        let loses_a_tag = column == Column::Tags && !means_none(cell) && says_more_than(cell, &wanted);
        rebuild.overwritten_wordings += usize::from(is_hand_worded || loses_a_tag);
        let new = link.map_or(wanted.clone(), |(_, target)| format!("[{wanted}]({target}"));
        let text = if is_hand_worded { format!("{new} (was {old})") } else { new };
        edits.push(Edit::replace(Span::locate(row, cell), text));
        changed_columns.push(column);
    }
    rebuild.retitled += usize::from(changed_columns == [Column::Title]);
    edits::apply_edits(row, &edits)
}

/// Whether a cell says what its record does, with or without a remark after it.
fn agrees(column: Column, cell: &str, wanted: &str) -> bool {
    // Both are in lower case, without markup, and with spaces around each word, so only whole words match below.
    let cell_words = plain_words(cell);
    let wanted_words = plain_words(wanted);
    let remarks = REMARK_MARKS.iter().flat_map(|mark| cell.match_indices(mark));
    // Each way to read the cell: up to one of its remarks, or whole.
    let mut values = remarks.map(|(at, _)| cell.before(at)).chain([cell]);
    match column {
        // The row was matched to its record by this number.
        Column::Number => true,
        // The record's title could not be read, so any title in the table is better.
        Column::Title if wanted == adr::UNREADABLE => !means_none(cell),
        Column::Title => values.any(|title| plain_words(title) == wanted_words),
        // If the record has no tags, any in the table stay.
        Column::Tags => {
            wanted.is_empty()
                || values.any(|tags| !says_more_than(tags, wanted) && !says_more_than(wanted, tags))
        }
        // Either may be the longer: `Superseded` agrees with `Superseded by ADR-008`.
        Column::Status => {
            cell_words.starts_with(&wanted_words)
                || (!cell_words.trim().is_empty() && wanted_words.starts_with(&cell_words))
        }
        Column::Date if date_in(cell).is_some() && date_in(cell) == date_in(wanted) => true,
        // The cell may say more. If nothing is wanted, as in the owner's own column, any cell agrees.
        _ => cell_words.contains(&wanted_words),
    }
}
