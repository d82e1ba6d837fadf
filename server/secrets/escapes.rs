//! Decodes escapes such as `\_` and `&#95;` before a scan. They hide a secret from a pattern, but not from a reader.

use std::borrow::Cow;

use crate::syntax::{Slice, Span};

/// Text with the escapes of Markdown, YAML, JSON and HTML decoded, and the way back to where it was written.
pub struct Unescaped<'a> {
    pub text: Cow<'a, str>,
    /// For each escape, in order: the offset of its end in `text`, and the same in the text as it was written.
    ends: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    /// With `joins_lines`, a backslash at the end of a line continues it, as in a quoted YAML value.
    pub fn new(written: &'a str, joins_lines: bool) -> Self {
        let mut text = String::new();
        let mut ends = Vec::new();
        // How much of `written` has been copied to `text`.
        let mut done = 0;
        for at in memchr::memchr2_iter(b'\\', b'&', written.as_bytes()) {
            // This mark is inside the escape that was just decoded, as the second backslash of `\\` is.
            if at < done {
                continue;
            }
            let rest = written.after(at);
            if joins_lines && (rest.starts_with("\\\n") || rest.starts_with("\\\r")) {
                text.push_str(Span::new(done, at).of(written));
                done = written.len() - rest.after(1).trim_start().len();
            } else if let Some((meant, len)) = backslash_escape(rest).or_else(|| entity(rest)) {
                text.push_str(Span::new(done, at).of(written));
                text.push(meant);
                done = at + len;
            } else {
                continue;
            }
            ends.push((text.len(), done));
        }
        let text = if ends.is_empty() { written.into() } else { (text + written.after(done)).into() };
        Self { text, ends }
    }

    /// Returns where `span` of the decoded text stands in the written one.
    pub fn written(&self, span: Span) -> Span {
        let [start, end] = [span.start(), span.end()].map(|offset| {
            let passed = self.ends.partition_point(|(end, _)| *end <= offset);
            let last = passed.checked_sub(1).and_then(|index| self.ends.get(index));
            last.map_or(offset, |(decoded, written)| written + offset - decoded)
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

/// Like `backslash_escape`, for `&#95;` and its kind.
fn entity(rest: &str) -> Option<(char, usize)> {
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
