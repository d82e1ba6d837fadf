//! Reads the shape of an index before a fold: its main sections, and what its owner has marked to stay.
//!
//! A fold moves lines out of an overlong `MEMORY.md` into other files.

use crate::note::Note;
use crate::syntax::Span;
use crate::syntax::text::{join_overlapping, line_at, lines_from};

/// Returns the positions, among the index's headings, of those at the outermost level below the title.
pub(super) fn outermost_sections(index: &Note) -> Vec<usize> {
    let headings = &index.markdown.headings;
    // The first heading is a title if it outranks all the others. If it is the only one, it must be a `#`.
    let has_title = headings.first().is_some_and(|first| {
        headings.iter().skip(1).all(|heading| heading.level > first.level)
            && (first.level == 1 || headings.len() > 1)
    });
    let below_title = || headings.iter().enumerate().skip(has_title.into());
    let level = below_title().map(|(_, heading)| heading.level).min();
    below_title()
        .filter(|(_, heading)| Some(heading.level) == level)
        .map(|(heading_index, _)| heading_index)
        .collect()
}

/// Returns the text that each `<!-- memls-keep -->` marks to stay. The comment marks its own line or, if it is alone
/// there, also the next line that is not blank. If the marked line is a heading, its whole section is marked.
pub(super) fn marked_to_keep(index: &Note) -> Vec<Span> {
    let mut marked = Vec::new();
    for &comment in &index.markdown.comments {
        let text = index.slice(comment).trim();
        if !text.trim_start_matches("<!--").trim_start().starts_with("memls-keep") {
            continue;
        }
        let mut line = line_at(&index.text, comment.start());
        if line.text.trim() == text {
            line = lines_from(&index.text, line.next).find(|below| !below.is_blank()).unwrap_or(line);
        }
        let heading = index.markdown.headings.iter().position(|heading| heading.span.overlaps(line.span()));
        let covered = heading.map_or(line.span(), |heading| index.markdown.section(&index.text, heading));
        marked.push(covered.join(comment.trimmed(&index.text)));
    }
    join_overlapping(marked)
}
