//! Compares the table of decision records in a log's README with the records, for the rule that reports it as
//! outdated. A person or another tool maintains the table, so memls never rewrites it.
//!
//! ```text
//! | ADR                       | Title        | Status   |
//! |---------------------------|--------------|----------|
//! | [0001](0001-postgres.md)  | Use Postgres | Accepted |
//! ```

use std::collections::BTreeMap;

use super::cards_under;
use super::generated::record_row::{cells_in, number_of};
use crate::dialect::adr::{self, Column};
use crate::note::{Card, Kind, Note, record};
use crate::syntax::Span;
use crate::syntax::words::words;
use crate::workspace::{Key, Tree, must_not_be_listed_in};

/// Where a table disagrees with its records.
pub struct OutdatedTable<'a> {
    /// The first table's header row, where a finding is shown.
    pub header: Span,
    /// The records in force that have no row.
    pub unlisted: Vec<&'a Card>,
    pub outdated_statuses: Vec<StatusCell<'a>>,
}

pub struct StatusCell<'a> {
    pub span: Span,
    pub record: &'a Card,
}

/// Returns `None` if all is well, or the note is no README that sets out to list every record beside it.
pub fn compare<'a>(tree: &'a Tree, readme: &Note) -> Option<OutdatedTable<'a>> {
    const MIN_ROWS: usize = 3;
    const MIN_LISTED_PER_UNLISTED: usize = 3;
    if !readme.card.is_readme() {
        return None;
    }
    let tables = adr::tables(readme);
    let header = tables.first()?.header.span();
    // A record that git ignores must not be listed in a README that git tracks. Nor must a private one.
    let mut is_kept_out = must_not_be_listed_in(tree, &readme.card);
    let mut without_row: BTreeMap<u32, Vec<&Card>> = BTreeMap::new();
    for card in cards_under(tree, Key::Folder(readme.card.folder())) {
        if let Some(number) = record::number_of(card.file_name())
            && card.kind == Kind::Record
            && !card.is_private
            && !is_kept_out(card)
        {
            without_row.entry(number).or_default().push(card);
        }
    }
    let mut listed = 0;
    let mut outdated_statuses = Vec::new();
    for (table, row) in tables.iter().flat_map(|table| table.rows.iter().map(move |row| (table, row.text))) {
        // A number alone may be that of a step in some other table, so the row must also have the record's file name
        // or the word `ADR`.
        let is_named = |card: &&Card| row.contains(card.file_name()) || row.contains("ADR");
        let Some(number) = number_of(table, row) else { continue };
        if !without_row.get(&number).is_some_and(|cards| cards.iter().any(is_named)) {
            continue;
        }
        listed += 1;
        // If two records share the number, it is not known whose status the row gives.
        if let Some(&[card]) = without_row.remove(&number).as_deref() {
            let stale = cells_in(table, row, Column::Status).find(|cell| is_outdated_status(cell, card));
            outdated_statuses
                .extend(stale.map(|cell| StatusCell { span: readme.span_of(cell), record: card }));
        }
    }
    // A short table, or one that leaves out many records, is only a selection, and is not reported.
    let is_meant_as_full_list = listed >= MIN_ROWS && listed >= MIN_LISTED_PER_UNLISTED * without_row.len();
    let mut unlisted: Vec<&Card> = without_row.into_values().flatten().collect();
    // A retired record need not be listed, nor one that the README mentions outside the table.
    unlisted.retain(|card| card.status.is_current() && !readme.text.contains(card.file_name()));
    let is_outdated = !unlisted.is_empty() || !outdated_statuses.is_empty();
    (is_meant_as_full_list && is_outdated).then_some(OutdatedTable { header, unlisted, outdated_statuses })
}

/// The stages of a record's life, in order.
#[derive(PartialEq, PartialOrd)]
enum Stage {
    Proposed,
    Accepted,
    Retired,
}

/// Whether the cell is one word for an earlier stage than its record's, such as `Proposed` for an accepted one.
/// A longer cell is left alone, as its words may explain the difference.
fn is_outdated_status(cell: &str, card: &Card) -> bool {
    let stage = |text: &str| match words(text).next()?.to_lowercase().as_str() {
        "draft" | "proposed" => Some(Stage::Proposed),
        "accepted" => Some(Stage::Accepted),
        "rejected" | "deprecated" | "superseded" => Some(Stage::Retired),
        _ => None,
    };
    let actual = card.record.as_ref().and_then(|record| stage(&record.status));
    words(cell).count() == 1 && stage(cell).zip(actual).is_some_and(|(listed, actual)| listed < actual)
}
