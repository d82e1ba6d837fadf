//! Compares the table of decision records in a log's README with the records, for the rule that reports it as
//! outdated. Its owner or another tool keeps the table, so memls never rewrites it.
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
use crate::workspace::{Key, Tree, kept_out_of};

/// Where a table disagrees with its records.
pub struct Stale<'a> {
    /// The first table's header row, where a finding is shown.
    pub header: Span,
    /// The records in force that have no row.
    pub unlisted: Vec<&'a Card>,
    /// Each outdated status cell, with its record.
    pub statuses: Vec<(Span, &'a Card)>,
}

/// Returns `None` if all is well, or the note is no README that sets out to list every record beside it.
pub fn compare<'a>(tree: &'a Tree, readme: &Note) -> Option<Stale<'a>> {
    const MIN_ROWS: usize = 3;
    const MIN_LISTED_PER_UNLISTED: usize = 3;
    if !readme.card.is_readme() {
        return None;
    }
    let tables = adr::tables(readme);
    let header = tables.first()?.header.span();
    // A record that git ignores must not be listed in a README that git tracks. Nor must a private one.
    let mut is_kept_out = kept_out_of(tree, &readme.card);
    // The records for which no row has been found yet.
    let mut by_number: BTreeMap<u32, Vec<&Card>> = BTreeMap::new();
    for card in cards_under(tree, Key::Folder(readme.card.folder())) {
        if let Some(number) = record::number_of(card.file_name())
            && card.kind == Kind::Record
            && !card.is_private
            && !is_kept_out(card)
        {
            by_number.entry(number).or_default().push(card);
        }
    }
    let mut listed = 0;
    let mut statuses = Vec::new();
    for (table, row) in tables.iter().flat_map(|table| table.rows.iter().map(move |row| (table, row.text))) {
        // A numbered row may count anything, so it must also name its record.
        let is_named = |card: &&Card| row.contains(card.file_name()) || row.contains("ADR");
        let Some(number) = number_of(table, row) else { continue };
        if !by_number.get(&number).is_some_and(|cards| cards.iter().any(is_named)) {
            continue;
        }
        listed += 1;
        // If two records share the number, it is not known whose status the row gives.
        if let Some(&[card]) = by_number.remove(&number).as_deref() {
            let stale = cells_in(table, row, Column::Status).find(|cell| is_left_behind(cell, card));
            statuses.extend(stale.map(|cell| (readme.span_of(cell), card)));
        }
    }
    // A short table, or one that leaves out many records, is only a selection, and is not reported.
    let is_whole = listed >= MIN_ROWS && listed >= MIN_LISTED_PER_UNLISTED * by_number.len();
    let mut unlisted: Vec<&Card> = by_number.into_values().flatten().collect();
    // A retired record need not be listed, nor one that the README mentions outside the table.
    unlisted.retain(|card| card.status.is_current() && !readme.text.contains(card.file_name()));
    (is_whole && !(unlisted.is_empty() && statuses.is_empty())).then_some(Stale {
        header,
        unlisted,
        statuses,
    })
}

/// Whether the cell is one word for an earlier stage than its record's, such as `Proposed` for an accepted one.
/// With more words, the owner may have said why.
fn is_left_behind(cell: &str, card: &Card) -> bool {
    let stage = |text: &str| match words(text).next()?.to_lowercase().as_str() {
        "draft" | "proposed" => Some(0),
        "accepted" => Some(1),
        "rejected" | "deprecated" | "superseded" => Some(2),
        _ => None,
    };
    let actual = card.record.as_ref().and_then(|record| stage(&record.status));
    words(cell).count() == 1 && stage(cell).zip(actual).is_some_and(|(listed, actual)| listed < actual)
}
