//! The comments that carry meaning: `<!-- @key: value -->` and `memls-ignore`.

use super::Note;
use crate::syntax::Span;
use crate::syntax::text::{after_bullet, line_at, lines_above, lines_in, rest_of_line, span_at};

/// A comment such as `<!-- @category: bugfix -->`, with which the ConKeeper plugin classifies the list item or
/// paragraph above it.
#[derive(Clone, Copy, Debug)]
pub struct Marker<'a> {
    pub span: Span,
    pub key: &'a str,
    pub value: &'a str,
}

/// Returns what stands between `<!--` and `-->`, trimmed.
pub fn comment_text(note: &Note, comment: Span) -> &str {
    let text = note.slice(comment);
    text.strip_prefix("<!--").and_then(|text| text.strip_suffix("-->")).unwrap_or_default().trim()
}

pub fn markers(note: &Note) -> impl Iterator<Item = Marker<'_>> {
    note.markdown.comments.iter().filter_map(|&span| {
        let (key, value) = comment_text(note, span).strip_prefix('@')?.split_once(':')?;
        Some(Marker { span, key: key.trim(), value: value.trim() })
    })
}

/// Returns the list item or paragraph that the marker at `offset` describes. The span is empty if none is above it.
pub fn entry_above(note: &Note, offset: usize) -> Span {
    const MAX_LINES: usize = 40;
    let marker_line = line_at(&note.text, offset);
    let mut entry: Option<Span> = None;
    // Walks up from the marker, past blank lines and other comments, to a bullet, a heading or the paragraph's top.
    for line in std::iter::once(marker_line)
        .chain(lines_above(&note.text, note.body_start(), marker_line))
        .take(MAX_LINES)
    {
        let is_content = !line.is_blank() && !line.text.trim_start().starts_with("<!--");
        if is_content {
            entry = Some(entry.map_or(line.span(), |entry| entry.join(line.span())));
        }
        let starts_entry = is_content && (after_bullet(line.text).is_some() || line.text.starts_with('#'));
        if starts_entry || (!is_content && entry.is_some()) {
            break;
        }
    }
    entry.unwrap_or(Span::at(offset))
}

/// A `memls-ignore` comment. A finding is dropped if the comment names its rule and the finding starts in `covers`.
#[derive(Debug)]
pub struct Ignore<'a> {
    pub covers: Span,
    /// The names of the rules as written, with commas between them.
    pub rules: &'a str,
}

impl Ignore<'_> {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.rules.split(|c: char| c == ',' || c.is_whitespace()).filter(|name| !name.is_empty())
    }
}

/// Returns each `<!-- memls-ignore: rule, rule -->` and `<!-- memls-ignore-file: rule -->`. In front matter they are
/// YAML comments, as in `# memls-ignore: rule`.
pub fn ignores(note: &Note) -> Vec<Ignore<'_>> {
    let text = note.text.as_str();
    if !text.contains("memls-ignore") {
        return Vec::new();
    }
    let in_front = lines_in(text, note.front.inner)
        .filter_map(|line| Some((line.span(), line.text.trim().strip_prefix('#')?.trim())));
    let in_body = note.markdown.comments.iter().map(|&span| (span, comment_text(note, span)));
    let mut ignores = Vec::new();
    for (span, comment) in in_front.chain(in_body) {
        if let Some(rules) = comment.strip_prefix("memls-ignore-file:") {
            ignores.push(Ignore { covers: Span::new(0, text.len()), rules: rules.trim() });
        } else if let Some(rules) = comment.strip_prefix("memls-ignore:") {
            ignores.push(Ignore { covers: ignored_span(note, span), rules: rules.trim() });
        }
    }
    ignores
}

/// Returns what an ignore comment covers: its own line if it shares that with text, or else the next line.
fn ignored_span(note: &Note, comment: Span) -> Span {
    const MAX_LINES_BETWEEN: usize = 8;
    let line = line_at(&note.text, comment.start());
    if line.text.trim() != note.slice(comment).trim() {
        return line.span();
    }
    let mut next = rest_of_line(&note.text, line.next);
    // Passes over further ignore comments, and over blank lines, which formatters put after a comment.
    for _ in 0..MAX_LINES_BETWEEN {
        let is_ignore = next.text.contains("memls-ignore:") && next.text.trim_start().starts_with(['<', '#']);
        if !next.is_blank() && !is_ignore {
            break;
        }
        next = rest_of_line(&note.text, next.next);
    }
    // A comment inside a code fence would be mere code, so a comment above a fence covers the whole fence.
    let fence = span_at(&note.markdown.code, next.start + next.indent());
    // The ignore comments in between are covered too, as they can have findings of their own.
    let below = Span::new(line.next, next.end());
    fence.map_or(below, |fence| fence.join(below))
}
