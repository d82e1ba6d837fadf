//! Credentials in a table, where the heading of their column gives them away.

use super::Secret;
use super::assignments::{Name, ValueContext, secret_at};
use super::values::is_space;
use crate::syntax::Slice;
use crate::syntax::table::{cells, is_delimiter_row};
use crate::syntax::text::{Line, lines_from};

/// Returns the secrets of the table that `header` opens, and where it ends. `None` if it opens no table.
pub fn below(text: &str, header: Line) -> Option<(Vec<Secret>, usize)> {
    if !header.text.contains('|') {
        return None;
    }
    let mut rows = lines_from(text, header.next).take_while(|line| line.text.contains('|'));
    let delimiter = rows.next().filter(|line| is_delimiter_row(line.text))?;
    let names: Vec<Option<Name>> = cells(header.text).into_iter().map(Name::of_heading).collect();
    let mut secrets = Vec::new();
    let mut end = delimiter.next;
    for row in rows {
        for (cell, name) in cells(row.text).into_iter().zip(&names) {
            // A cell of several words describes something, unless the rest is a remark.
            let remark = cell.split_once(is_space).map_or("(", |(_, rest)| rest);
            if let Some(name) = name
                && remark.starts_with('(')
                && !cell.is_empty()
            {
                let value = cell.before(super::assignments::MAX_LEN);
                secrets.extend(secret_at(text, value, name, ValueContext::Column));
            }
        }
        end = row.next;
    }
    Some((secrets, end))
}
