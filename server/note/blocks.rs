//! Cuts a part of a note into blocks: the list items, paragraphs, tables and code fences that can each be moved or
//! found on their own.

use crate::note::Note;
use crate::syntax::Span;
use crate::syntax::text::{after_bullet, line_at, lines_in, span_at};

/// Returns the whole lines of each outermost list item, paragraph, table or fence. A comment stays with
/// what it follows, and headings belong to no block.
pub fn blocks(note: &Note, within: Span) -> Vec<Span> {
    let mut blocks: Vec<Span> = Vec::new();
    // Whether a blank line, or a heading, has come since the last line of a block.
    let mut after_gap = true;
    let mut after_heading = true;
    for line in lines_in(&note.text, within) {
        let is_inside =
            |spans| span_at(spans, line.start).is_some_and(|span: Span| span.start() < line.start);
        // The line is in the middle of a fence, a comment or a private block, none of which may be cut.
        let is_continued =
            is_inside(&note.markdown.code) || is_inside(&note.markdown.comments) || is_inside(&note.private);
        let headings = &note.markdown.headings;
        // This is the first heading that ends after the line starts, and so the only one that can be on the line.
        let heading = headings.get(headings.partition_point(|heading| heading.span.end() <= line.start));
        let is_item = after_bullet(line.text).is_some();
        // A heading inside a list item or a quotation, as in `- # Title` or `> # Title`, is a part of that block. So is
        // a heading indented by two or more, the width of the `- ` of an item above it.
        let is_nested = is_continued || is_item || line.indent() >= 2 || line.text.starts_with(['>', '*']);
        if line.is_blank() {
            after_gap = true;
        } else if !is_nested && heading.is_some_and(|heading| heading.span.overlaps(line.span())) {
            after_heading = true;
        } else {
            // A comment such as `<!-- @category: bugfix -->` describes the block above it, even across a blank line.
            let is_marker = line.text.starts_with("<!-- @");
            // The line joins the last block if it is indented, or follows it directly and starts no new item.
            let is_attached = is_continued || is_marker || line.indent() > 0 || !(after_gap || is_item);
            match blocks.last_mut().filter(|_| is_attached && !after_heading) {
                Some(last) => *last = last.join(line.whole()),
                None => blocks.push(line.whole()),
            }
            (after_gap, after_heading) = (false, false);
        }
    }
    blocks
}

/// Returns `span` without the blank lines at each end.
pub fn without_outer_blank_lines(note: &Note, span: Span) -> Span {
    let mut lines = lines_in(&note.text, span).filter(|line| !line.is_blank()).map(|line| line.whole());
    let first = lines.next().unwrap_or(Span::at(span.end()));
    lines.last().map_or(first, |last| first.join(last))
}

/// Returns what stands below the heading at `index`, up to the next heading of its level or above.
pub fn section_body(note: &Note, index: usize) -> Span {
    let heading_end =
        note.markdown.headings.get(index).map_or(0, |heading| line_at(&note.text, heading.span.end()).next);
    without_outer_blank_lines(note, Span::new(heading_end, note.markdown.section(&note.text, index).end()))
}
