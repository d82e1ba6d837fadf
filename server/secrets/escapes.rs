//! Decodes escapes such as `\_` and `&#95;` before a scan. They hide a secret from a pattern, but not from a reader.

use std::borrow::Cow;

use crate::syntax::{Slice, Span};

/// Text with the escapes of Markdown, YAML, JSON and HTML decoded, and a map from its offsets to the original's.
pub struct Unescaped<'a> {
    pub text: Cow<'a, str>,
    /// One for each escape, in order.
    ends: Vec<EscapeEnd>,
}

/// The offset just past one escape, in the decoded text and in the text as it was written.
struct EscapeEnd {
    in_decoded: usize,
    in_written: usize,
}

/// What a backslash at the end of a line means.
#[derive(Clone, Copy, PartialEq)]
pub enum TrailingBackslash {
    /// The line continues on the next, as in a quoted YAML value.
    JoinsLines,
    Literal,
}

impl<'a> Unescaped<'a> {
    pub fn new(written: &'a str, backslash: TrailingBackslash) -> Self {
        let joins_lines = backslash == TrailingBackslash::JoinsLines;
        let mut text = String::new();
        let mut ends = Vec::new();
        // How much of `written` has been copied to `text`.
        let mut copied_to = 0;
        for at in memchr::memchr2_iter(b'\\', b'&', written.as_bytes()) {
            // This mark is inside the escape that was just decoded, as the second backslash of `\\` is.
            if at < copied_to {
                continue;
            }
            let rest = written.after(at);
            if joins_lines && (rest.starts_with("\\\n") || rest.starts_with("\\\r")) {
                text.push_str(Span::new(copied_to, at).of(written));
                copied_to = written.len() - rest.after(1).trim_start().len();
            } else if let Some((meant, len)) = backslash_escape(rest).or_else(|| entity(rest)) {
                text.push_str(Span::new(copied_to, at).of(written));
                text.push(meant);
                copied_to = at + len;
            } else {
                continue;
            }
            ends.push(EscapeEnd { in_decoded: text.len(), in_written: copied_to });
        }
        let text = if ends.is_empty() { written.into() } else { (text + written.after(copied_to)).into() };
        Self { text, ends }
    }

    /// Returns where `span` of the decoded text stands in the written one.
    pub fn span_as_written(&self, span: Span) -> Span {
        let [start, end] = [span.start(), span.end()].map(|offset| {
            let passed = self.ends.partition_point(|end| end.in_decoded <= offset);
            let last = passed.checked_sub(1).and_then(|index| self.ends.get(index));
            last.map_or(offset, |end| end.in_written + offset - end.in_decoded)
        });
        Span::new(start, end)
    }
}

/// Returns the character that the escape at the start of `rest` stands for, and the escape's length.
fn backslash_escape(rest: &str) -> Option<(char, usize)> {
    // `\x5f`, `\u005f` and `\U0000005f` give a character's code in hex. Markdown's `\_` stands for the mark itself.
    let digits = match rest.strip_prefix('\\')?.chars().next()? {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        mark if mark.is_ascii_punctuation() => return Some((mark, 2)),
        _ => return None,
    };
    Some((char_from_digits(rest.get(2..2 + digits)?, 16)?, 2 + digits))
}

/// Like `backslash_escape`, for an HTML entity such as `&#95;` or `&amp;`.
fn entity(rest: &str) -> Option<(char, usize)> {
    // The `;` must come this soon after the `&`, so that a stray `&` does not start a search of the whole text.
    const MAX_ENTITY_BYTES: usize = 8;
    let (name, _) = rest.strip_prefix('&')?.before(MAX_ENTITY_BYTES).split_once(';')?;
    let meant = match name {
        "amp" => '&',
        "quot" => '"',
        "nbsp" => ' ',
        "lowbar" => '_',
        _ => match name.strip_prefix("#x") {
            Some(digits) => char_from_digits(digits, 16)?,
            None => char_from_digits(name.strip_prefix('#')?, 10)?,
        },
    };
    Some((meant, name.len() + "&;".len()))
}

/// Returns the character with this code. `None` for a control character, whose escape is left as it is written.
fn char_from_digits(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok()?).filter(|c| !c.is_control())
}
