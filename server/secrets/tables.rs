//! Finds credentials in a Markdown table, in a column with a heading such as "Password" or "API key".
//!
//! ```text
//! | User | Password           |
//! |------|--------------------|
//! | app  | <value> (staging)  |
//! ```

use super::Secret;
use super::assignments::{ValueContext, ValueName, secret_at};
use super::labels;
use super::values::is_space;
use crate::syntax::Slice;
use crate::syntax::table::{cells, is_delimiter_row};
use crate::syntax::text::{Line, lines_from};

/// Returns the secrets in the rows below `header`, and the offset in `text` at which the table ends. `None` if the line
/// `header` is not a table's first row.
pub fn below(text: &str, header: Line) -> Option<(Vec<Secret>, usize)> {
    if !header.text.contains('|') {
        return None;
    }
    let mut rows = lines_from(text, header.next).take_while(|line| line.text.contains('|'));
    let delimiter = rows.next().filter(|line| is_delimiter_row(line.text))?;
    let names: Vec<Option<ValueName>> = cells(header.text).into_iter().map(name_of_column).collect();
    let mut secrets = Vec::new();
    let mut end = delimiter.next;
    for row in rows {
        for (cell, name) in cells(row.text).into_iter().zip(&names) {
            // A cell of several words, such as `ask the team`, is prose. One word and a remark in parentheses, as in
            // the example above, is still a value.
            let is_one_value = cell.split_once(is_space).is_none_or(|(_, rest)| rest.starts_with('('));
            if let Some(name) = name
                && is_one_value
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

/// Returns what a column with this heading holds. `None` if that is no credential.
fn name_of_column(heading: &str) -> Option<ValueName> {
    // `**Password** (staging)` becomes `Password`.
    let heading = heading.split('(').next()?.trim_matches(|c: char| !c.is_alphanumeric());
    let heading = heading.to_lowercase();
    // A column such as "Forgot password" is about a feature.
    if ["forgot", "reset", "change", "require"].iter().any(|verb| heading.starts_with(verb)) {
        return None;
    }
    // The last word decides, as in "Admin password". `labels` knows the words of other languages.
    match heading.rsplit([' ', '_', '-', '/']).next()? {
        "password" | "passwords" | "passwd" | "passphrase" | "pwd" | "pw" => Some(ValueName::Password),
        // A `Key` keeps the whole name, such as `stripe api key`, by which `secret_at` judges whether it is secret.
        "key" | "token" | "secret" => Some(ValueName::Key(heading)),
        _ => labels::name_of(&heading),
    }
}
