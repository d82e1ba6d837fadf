//! Reads the rows of a Markdown table, one line at a time. Each cell is a slice of its line, so that it can be located
//! in the text and edited alone.

use super::{Slice, Span};

/// Whether the line opens with `|`, as the rows of nearly every table do.
pub fn is_row(line: &str) -> bool {
    line.trim_start().starts_with('|')
}

/// Whether the line is the one between a table's header and its other rows, such as `|---|:-:|`.
pub fn is_delimiter_row(line: &str) -> bool {
    line.contains('-') && without_quote_marks(line).chars().all(|c| "|-: \t".contains(c))
}

/// Returns the cells of a row, trimmed. The `|` at each end of the row is optional, and `\|` divides no cells.
pub fn cells(row: &str) -> Vec<&str> {
    let row = without_quote_marks(row).trim();
    let row = row.strip_prefix('|').unwrap_or(row);
    let mut cells = Vec::new();
    let mut start = 0;
    for (at, _) in row.match_indices('|').filter(|&(at, _)| !row.before(at).ends_with('\\')) {
        cells.push(Span::new(start, at).of(row).trim());
        start = at + 1;
    }
    if start < row.len() {
        cells.push(row.after(start).trim());
    }
    cells
}

/// A table may stand inside a block quote.
fn without_quote_marks(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_has_the_same_cells_however_it_is_written() {
        for row in ["| a | | c |", "|a||c", "a | | c", "  | a |  | c |\t", "> | a | | c |"] {
            assert_eq!(cells(row), ["a", "", "c"], "{row}");
        }
    }

    #[test]
    fn an_escaped_bar_stays_in_its_cell() {
        assert_eq!(cells(r"| a \| b | c \|"), [r"a \| b", r"c \|"]);
    }

    #[test]
    fn a_delimiter_row_has_dashes_and_no_words() {
        for row in ["|---|:-:|", "- | -", "> | --- |"] {
            assert!(is_delimiter_row(row), "{row}");
        }
        for row in ["| | |", "| - | a |", ""] {
            assert!(!is_delimiter_row(row), "{row}");
        }
    }
}
