//! Chooses and formats the number of a decision record, for a new record and for a renumbered one.

use super::cards_under;
use super::generated::record_index;
use crate::note::record;
use crate::workspace::{Flag, Key, Tree};

/// Returns the number for the next record of the log in `folder`, as in `0010` after `0009`. `example_digits` is
/// the number of an existing record, and gives the width to pad to. A number that only the log's index lists
/// counts as taken.
pub fn next_digits(tree: &Tree, folder: &str, example_digits: &str) -> String {
    let records = cards_under(tree, Key::Flag(Flag::Record));
    // An archived record has left the log's folder, but keeps its number.
    let log_records = records.filter(|card| card.folder() == folder || card.is_archived());
    let file_numbers = log_records.filter_map(|card| record::number_of(card.file_name()));
    let highest = file_numbers.chain(record_index::listed_numbers(tree, folder)).max().unwrap_or(0);
    format!("{:0width$}", u64::from(highest) + 1, width = example_digits.len())
}

/// Returns `digits`, padded with zeros only if `old` is. So `0010` becomes `010` if `old` is `007`, and `10` if it is
/// `7`.
pub fn padded_like(old: &str, digits: &str) -> String {
    let width = if old.starts_with('0') { old.len() } else { 1 };
    format!("{:0>width$}", digits.trim_start_matches('0'))
}
