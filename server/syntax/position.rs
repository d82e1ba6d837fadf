//! Turns byte offsets into the lines and columns that editors and terminals show.

use super::text::{Slice, content_start, lines_from};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    Byte,
    /// UTF-16 code units, which LSP counts unless the editor agrees to another unit.
    #[default]
    Utf16,
    Char,
}

impl Unit {
    /// Returns the length of `text` in this unit.
    pub fn measure(self, text: &str) -> usize {
        match self {
            Self::Byte => text.len(),
            _ if text.is_ascii() => text.len(),
            Self::Utf16 => text.encode_utf16().count(),
            Self::Char => text.chars().count(),
        }
    }

    /// Returns the length in bytes of the first `columns` of `text`, rounded down to a whole character.
    pub fn advance(self, text: &str, columns: usize) -> usize {
        let mut used = 0;
        let past = text.char_indices().find(|&(_, c)| {
            used += self.measure(c.encode_utf8(&mut [0; 4]));
            used > columns
        });
        past.map_or(text.len(), |(at, _)| at)
    }
}

/// An offset, and the column that was worked out for it.
#[derive(Clone, Copy, Default)]
struct ColumnAt {
    offset: usize,
    column: usize,
}

/// The starts of a text's lines, found once, so that many offsets can be looked up quickly.
pub struct LineIndex<'a> {
    text: &'a str,
    /// The offset at which each line starts.
    starts: Vec<usize>,
    unit: Unit,
    /// The last result of `position`. The next look-up on the same line measures from there, so many findings on one
    /// long line cost one pass over it.
    last_answer: std::cell::Cell<ColumnAt>,
}

impl<'a> LineIndex<'a> {
    /// Indexes a file on disk. Editors show no byte-order mark, so it takes no column.
    pub fn new(text: &'a str, unit: Unit) -> Self {
        Self::starting_at(text, content_start(text), unit)
    }

    /// Like `new`, but the first line's columns count from the offset `start`, so the caller decides whether a
    /// byte-order mark takes one.
    pub fn starting_at(text: &'a str, start: usize, unit: Unit) -> Self {
        // Each line ending starts another line, even at the very end of the text.
        let later = lines_from(text, start).filter(|line| line.next > line.end()).map(|line| line.next);
        Self {
            text,
            starts: std::iter::once(start).chain(later).collect(),
            unit,
            last_answer: Default::default(),
        }
    }

    /// Returns the line that holds `offset`, counted from 0.
    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// Returns the line and column of `offset`, both counted from 0.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line(offset);
        let start = self.starts.get(line).copied().unwrap_or(0);
        let between = |from: usize, to: usize| self.unit.measure(self.text.before(to).after(from));
        // If the last offset was on this line, only the text between the two is measured, forwards or backwards.
        let last = self.last_answer.get();
        let column = if last.offset > start && last.offset <= offset {
            last.column + between(last.offset, offset)
        } else if offset > start && last.offset > offset && self.line(last.offset) == line {
            last.column.saturating_sub(between(offset, last.offset))
        } else {
            between(start, offset)
        };
        self.last_answer.set(ColumnAt { offset, column });
        (line, column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_follow_the_unit_in_any_order() {
        let text = "\u{feff}x\r\n😀記é!";
        for (unit, columns) in [(Unit::Byte, [9, 4, 7]), (Unit::Utf16, [4, 2, 3]), (Unit::Char, [3, 1, 2])] {
            let index = LineIndex::new(text, unit);
            assert_eq!([15, 10, 13].map(|offset| index.position(offset).1), columns);
            assert_eq!(index.position(4), (0, 1));
        }
    }

    #[test]
    fn a_column_inside_a_character_or_past_the_end_is_clamped() {
        assert_eq!(Unit::Utf16.advance("😀a", 1), 0);
        assert_eq!(Unit::Utf16.advance("😀a", 2), 4);
        assert_eq!(Unit::Utf16.advance("😀a", 99), 5);
    }
}
