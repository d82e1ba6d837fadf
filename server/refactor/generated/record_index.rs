//! Rebuilds the table that lists a folder of `ADR-NNN` decision records: which rows it has, and in what order.
//! `record_row` sees to the cells.
//!
//! ```text
//! | #       | Title        | Status   | Notes   |
//! |---------|--------------|----------|---------|
//! | ADR-001 | Use Postgres | Accepted | Ask Ops |
//! ```
//!
//! A column that memls cannot fill from a record, such as `Notes`, is `Column::HandFilled`: its cells are the owner's.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::rebuild::{Rebuild, RebuildScope, replace_lines};
use super::record_row::{
    as_archived, cells_in, is_worded_by_hand, lists_records, names_record, new_row, number_of, updated_row,
    without_copied_cells,
};
use crate::change::Change;
use crate::dialect::adr::{self, Column, Table};
use crate::note::links::means_none;
use crate::note::{Card, Kind, Note, record};
use crate::refactor::{cards_under, new_file};
use crate::syntax::Span;
use crate::syntax::paths::{file_name, join, name_of};
use crate::workspace::{Flag, Key, Tree, must_not_be_listed_in};

struct Row {
    /// The number of its record, if it has one.
    number: Option<u32>,
    text: String,
}

/// Creates an empty index for each `ADR-NNN` log that has none.
pub fn create_missing(tree: &Tree) -> Change {
    let records = cards_under(tree, Key::Flag(Flag::Record));
    let logs: BTreeSet<&str> =
        records.filter(|card| adr::label(card).is_some() && !card.is_archived()).map(Card::folder).collect();
    let is_index = |name: &str| name.eq_ignore_ascii_case(adr::INDEX_FILE);
    let mut change = Change::default();
    for log in logs {
        let rel = join(log, adr::INDEX_FILE);
        let has_index = tree.disk.children(&tree.path_of(log)).iter().any(|path| is_index(name_of(path)));
        if !has_index && !tree.is_taken(&tree.path_of(&rel)) {
            change.extend(new_file(tree, &rel, adr::NEW_INDEX));
        }
    }
    change
}

/// Compares the index's tables with the records beside it. Rows are brought up to date, and each record without one
/// gets a row in the first table, unless it is private or git ignores it but not the index. `None` if the index is
/// not one that memls keeps.
///
/// `rebuild_scope` is `Full` if the user asked for the rebuild, and then any stale row may go. It is `Only(paths)`
/// if the rebuild is a side effect of a change to those files, and then only their rows may go.
pub(super) fn rebuild(tree: &Tree, index: &Note, rebuild_scope: RebuildScope) -> Option<Rebuild> {
    let mut tables = adr::tables(index);
    // A numbered list of something else may stand above the log's table.
    tables.drain(..tables.iter().position(lists_records).unwrap_or(0));
    // The records named `ADR-NNN` that have no row yet, by number.
    let mut unlisted: BTreeMap<u32, VecDeque<&Card>> = BTreeMap::new();
    let beside_index = cards_under(tree, Key::Folder(index.card.folder()));
    let records: Vec<&Card> = beside_index.filter(|card| card.kind == Kind::Record).collect();
    for card in records.iter().filter(|card| adr::label(card).is_some()) {
        unlisted.entry(record::number_of(card.file_name()).unwrap_or(0)).or_default().push_back(card);
    }
    // If the records have other names, such as `0007-title.md`, the owner keeps the index by hand. With no records at
    // all, the index is rebuilt only if its text looks like a log's index.
    if unlisted.is_empty() && (!records.is_empty() || !record::has_index_table(&index.text)) {
        return None;
    }
    let first = tables.first()?;
    let anchor = first.header.span();
    // `anchor` is where a finding about the index goes, and `extent` grows to cover all of its tables.
    let mut rebuild = Rebuild { anchor, extent: anchor, ..Rebuild::default() };
    // Even a full rebuild removes no row from a hand-written table. `Only(&[])` names no file, so it lets no row go.
    let rows_of = |table| {
        let rebuild_scope = match rebuild_scope {
            RebuildScope::Full if is_hand_written(table, first, &unlisted) => RebuildScope::Only(&[]),
            _ => rebuild_scope,
        };
        surviving_rows(tree, index, table, rebuild_scope, &mut unlisted, &mut rebuild)
    };
    let mut all_rows: Vec<Vec<Row>> = tables.iter().map(rows_of).collect();
    let mut is_kept_out = must_not_be_listed_in(tree, &index.card);
    let mut new_rows = Vec::new();
    for (number, cards) in unlisted {
        let public = cards.into_iter().filter(|card| !card.is_private && !is_kept_out(card));
        new_rows.extend(public.map(|card| Row { number: Some(number), text: new_row(tree, first, card) }));
    }
    rebuild.added = new_rows.len();
    if let Some(rows) = all_rows.first_mut() {
        rebuild.is_reordered = insert_in_order(rows, new_rows);
    }
    for (table, rows) in tables.iter().zip(all_rows) {
        let extent = Span::new(table.delimiter.end(), table.rows.last().unwrap_or(&table.delimiter).end());
        let lines: Vec<String> = rows.into_iter().map(|row| row.text).collect();
        rebuild.edits.extend(replace_lines(index, extent, &lines));
        rebuild.extent = rebuild.extent.join(extent);
    }
    Some(rebuild)
}

/// Whether a table below the `first` is the owner's, such as a list of plans: it has other columns, or it lists no
/// record that still lacks a row.
fn is_hand_written(table: &Table, first: &Table, unlisted: &BTreeMap<u32, VecDeque<&Card>>) -> bool {
    let mut numbers = table.rows.iter().filter_map(|row| number_of(table, row.text));
    let lists_a_record = numbers.any(|number| unlisted.get(&number).is_some_and(|cards| !cards.is_empty()));
    table.header.start != first.header.start && (table.columns != first.columns || !lists_a_record)
}

/// Adds `new_rows` and sorts the rows by number. Returns true if the existing rows were out of order.
fn insert_in_order(rows: &mut Vec<Row>, new_rows: Vec<Row>) -> bool {
    let numbered_end = rows.iter().rposition(|row| row.number.is_some()).map_or(0, |at| at + 1);
    // A row without a number, such as `| **Web** | | |`, heads a group if numbered rows follow it. Only the owner knows
    // which group a record belongs in. So nothing is sorted, and new rows follow the highest number.
    if rows.iter().take(numbered_end).any(|row| row.number.is_none()) {
        let newest = rows.iter().enumerate().max_by_key(|(_, row)| row.number).map_or(0, |(at, _)| at + 1);
        rows.splice(newest..newest, new_rows);
        return false;
    }
    let numbers = || rows.iter().filter_map(|row| row.number);
    // If the rows run from newest to oldest, that order is the owner's choice, and it stays.
    let is_descending = numbers().next() > numbers().next_back() && numbers().rev().is_sorted();
    let was_out_of_order = !is_descending && !numbers().is_sorted();
    rows.extend(new_rows);
    let direction = if is_descending { -1 } else { 1 };
    rows.sort_by_key(|row| row.number.map_or(i64::MAX, |number| direction * i64::from(number)));
    was_out_of_order
}

/// Every number that the index of `folder` has a row for, whether or not the record is written yet.
pub fn listed_numbers(tree: &Tree, folder: &str) -> Vec<u32> {
    let index = tree.at(&join(folder, adr::INDEX_FILE)).map(|id| tree.note(id));
    let tables = index.map(adr::tables).unwrap_or_default();
    tables.iter().flat_map(|table| table.rows.iter().filter_map(|row| number_of(table, row.text))).collect()
}

/// Returns the rows that stay, brought up to date, and takes their records out of `unlisted`.
fn surviving_rows<'t>(
    tree: &Tree,
    index: &Note,
    table: &Table,
    rebuild_scope: RebuildScope,
    unlisted: &mut BTreeMap<u32, VecDeque<&'t Card>>,
    rebuild: &mut Rebuild,
) -> Vec<Row> {
    let mut surviving = Vec::new();
    for row in &table.rows {
        // A row in private text counts as having no number, so it is kept as it is.
        let number = number_of(table, row.text).filter(|_| !index.is_private_at(row.span()));
        let has_manual_cell = || cells_in(table, row.text, Column::HandFilled).any(|cell| !means_none(cell));
        let is_row_for =
            |card: &Card| row.text.contains(card.file_name()) || (card.is_archived() && has_manual_cell());
        // Whether the row is for a record of this number in another folder, and so must stay. Either the row has that
        // record's file name, or the record is archived and the row has a cell that the owner filled in.
        let is_elsewhere = |number| {
            cards_under(tree, Key::Number(number))
                .any(|card| card.folder() != index.card.folder() && is_row_for(card))
        };
        let has_manual_words = |number| {
            let mut records = cards_under(tree, Key::Number(number)).filter(|card| card.kind == Kind::Record);
            let record = records.find(|card| card.folder() == index.card.folder() || card.is_archived());
            has_manual_cell() || is_worded_by_hand(tree, table, row.text, record)
        };
        // A full rebuild may remove any row. Otherwise `rebuild_scope` must name a file with the row's number.
        let may_remove =
            |number| rebuild_scope.covers(|rel| record::number_of(file_name(rel)) == Some(number));
        // Whether the change that causes this rebuild is archiving the row's record.
        let is_being_archived = |number| {
            let RebuildScope::Only(rels) = rebuild_scope else { return false };
            cards_under(tree, Key::Number(number))
                .any(|card| card.is_archived() && rels.contains(&&*card.rel))
        };
        // After a merge, two records may share a number. The row takes the one that it names, or else the first.
        let take_matching_record = |cards: &mut VecDeque<&'t Card>| {
            cards.remove(cards.iter().position(|card| names_record(table, row.text, card)).unwrap_or(0))
        };
        // The pair is the row's number, and the record beside the index that has it, if any.
        match number.map(|number| (number, unlisted.get_mut(&number).and_then(take_matching_record))) {
            // A private record's row goes, apart from the owner's cells.
            Some((record_number, Some(card))) if card.is_private && may_remove(record_number) => {
                let left = has_manual_cell().then(|| without_copied_cells(table, row.text));
                rebuild.removed_as_private += usize::from(left.as_deref() != Some(row.text));
                surviving.extend(left.map(|text| Row { number, text }));
            }
            Some((_, Some(card))) if !card.is_private => {
                let updated = updated_row(tree, table, row.text, card, rebuild_scope, rebuild);
                rebuild.changed += usize::from(updated != row.text);
                surviving.push(Row { number, text: updated });
            }
            // The record is gone, and the row says nothing that a rebuild could not have written.
            Some((record_number, None))
                if !is_elsewhere(record_number)
                    && may_remove(record_number)
                    && !has_manual_words(record_number) =>
            {
                rebuild.removed_as_stale += 1
            }
            Some((record_number, None)) if is_being_archived(record_number) => {
                surviving.push(Row { number, text: as_archived(table, row.text) })
            }
            _ => surviving.push(Row { number, text: row.text.to_owned() }),
        }
    }
    surviving
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;
    use crate::refactor::archive::archive;
    use crate::refactor::generated::rebuild_all;
    use crate::refactor::new_record::new_record;

    const RECORDS: &str = "//- memory/adr/ADR-001-a.md\n# ADR-001: A\n**Status:** Accepted\n//- memory/adr/ADR-002-b.md\n# ADR-002: B\n**Status:** Accepted\n";

    fn with_rows(rows: &str) -> Fixture {
        Fixture::new(&format!(
            "{RECORDS}//- memory/adr/INDEX.md\n| # | Status | Notes |\n|---|---|---|\n{rows}"
        ))
    }

    fn rows(fixture: &Fixture) -> String {
        fixture.read("memory/adr/INDEX.md").split_inclusive('\n').skip(2).collect()
    }

    #[test]
    fn a_new_record_leaves_a_reserved_row_its_number_and_every_remark() {
        let fixture = with_rows(
            "| ADR-001 | Accepted (legal signed) | |\n| ADR-002 | Accepted | |\n| ADR-003 | Reserved | Drafting |\n",
        );
        let (tree, old) = fixture.note("memory/adr/ADR-001-a.md");
        fixture.apply(&new_record(&tree, "C", &[], &[old]).unwrap());
        assert_eq!(
            rows(&fixture),
            "| ADR-001 | Superseded (was Accepted (legal signed)) | |\n| ADR-002 | Accepted | |\n\
             | ADR-003 | Reserved | Drafting |\n| ADR-004 | Accepted | — |\n"
        );
    }

    #[test]
    fn an_archived_record_keeps_its_row_only_for_the_owners_cell() {
        let fixture = with_rows("| ADR-001 | Accepted | Ask Ops |\n| ADR-002 | Accepted | — |\n");
        let (tree, first) = fixture.note("memory/adr/ADR-001-a.md");
        fixture.apply(&archive(&tree, &[first, tree.at("adr/ADR-002-b.md").unwrap()], "Old", None).unwrap());
        assert_eq!(rows(&fixture), "| ADR-001 | Archived (was Accepted) | Ask Ops |\n");
        assert_eq!(fixture.problems(), [""; 0]);
    }

    #[test]
    fn groups_stay_as_they_are_and_an_ignored_record_gets_no_row() {
        let fixture = with_rows(
            "| **Web** | | |\n| ADR-002 | Accepted | |\n| **Data** | | |\n| ADR-001 | Accepted | |\n",
        );
        fixture.write(".gitignore", "*-local.md\n");
        fixture.write("memory/adr/ADR-003-local.md", "# ADR-003: Walnut\n**Status:** Accepted\n");
        assert!(rebuild_all(&fixture.note("memory/adr/INDEX.md").0).is_empty());
    }

    #[test]
    fn a_new_row_joins_the_newest_and_other_tables_are_not_the_logs() {
        let others = "| **Retired** | | |\n| ADR-001 | Accepted | |\n\n| # | Question |\n|---|---|\n| 4521 | Shard? |\n";
        let fixture = with_rows(&format!("| ADR-002 | Accepted | |\n{others}"));
        fixture.apply(&new_record(&fixture.note("memory/adr/INDEX.md").0, "C", &[], &[]).unwrap());
        assert_eq!(rows(&fixture), format!("| ADR-002 | Accepted | |\n| ADR-003 | Accepted | — |\n{others}"));
        assert_eq!(fixture.problems(), [""; 0]);
    }

    fn rebuilt(index: &str) -> String {
        let fixture = Fixture::new(&format!("{RECORDS}//- memory/adr/INDEX.md\n{index}"));
        fixture.apply(&rebuild_all(&fixture.note("memory/adr/INDEX.md").0));
        assert!(rebuild_all(&fixture.note("memory/adr/INDEX.md").0).is_empty());
        fixture.read("memory/adr/INDEX.md")
    }

    const TABLE: &str = "| # | Title | Status | Notes |\n|---|---|---|---|\n";

    #[test]
    fn a_rebuild_drops_only_rows_that_it_could_have_written() {
        let surviving = "| 001 | A | Accepted | |\n| 001 | Amended for billing | Accepted | |\n| 002 | B | Accepted | |\n\
            | 003 | C | Reserved | |\n| 004 | D | Accepted | Ask Ops |\n| 005 | E (on paper) | Accepted | |\n";
        assert_eq!(
            rebuilt(&format!("{TABLE}{surviving}| 006 | Gone | Accepted | — |\n")),
            format!("{TABLE}{surviving}")
        );
    }

    #[test]
    fn hand_written_tables_above_and_below_stay() {
        let index = format!(
            "| # | Question |\n|---|---|\n| 7 | Why? |\n\n{TABLE}| 001 | A | Accepted | |\n| 002 | B | Accepted | |\n\n\
             {TABLE}| 009 | Planned | Proposed | |\n\n| # | Title |\n|---|---|\n| 2 | B |\n| 8 | Essay |\n"
        );
        assert_eq!(rebuilt(&index), index);
    }

    #[test]
    fn the_owners_wording_stays_beside_the_records() {
        let rows = "| 001 | All (but billing) | Proposed until May | |\n| 002 | [Ours](ADR-002-b.md) | Proposed | |\n";
        let expected = "| 001 | A (was All (but billing)) | Accepted (was Proposed until May) | |\n\
            | 002 | [B](ADR-002-b.md) (was Ours) | Accepted | |\n";
        assert_eq!(rebuilt(&format!("{TABLE}{rows}")), format!("{TABLE}{expected}"));
    }

    #[test]
    fn a_private_records_row_keeps_only_the_owners_cell() {
        let rows = format!("{TABLE}| 001 | A | Accepted | |\n| 002 | B | Accepted | |\n");
        let private =
            "//- memory/adr/ADR-003-c.md\n---\nprivate: true\n---\n# ADR-003: Walnut\n**Status:** Accepted\n";
        let index = rebuilt(&format!("{rows}| 003 | Walnut | Accepted | Ask Ops |\n{private}"));
        assert_eq!(index, format!("{rows}| 003 | — | — | Ask Ops |\n"));
    }
}
