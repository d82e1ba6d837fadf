//! Puts a line into an instruction file where it takes effect, and takes it out again without a trace.
//!
//! Such a line starts with a *label*, by which it is found again:
//!
//! ```text
//! Project memory (added by memls init): @.claude/memory/MEMORY.md
//! ```

use crate::change::Edit;
use crate::change::edits::apply_edits;
use crate::host::is_memory_or_rule_name;
use crate::note::Note;
use crate::secrets::Scanner;
use crate::syntax::Span;
use crate::syntax::paths::file_name;
use crate::syntax::text::{Line, content_start, lines, with_line_ending_of, without_bom};

/// What follows the path in a line that asks an agent to read a file.
pub const REQUEST_END: &str = "` before you start.";

/// Returns the lines of `text` that do not start in a code fence, a comment or private text.
pub fn effective_lines<'a>(text: &'a str, scanner: &Scanner) -> Vec<&'a str> {
    // The added `-->` makes a comment that is never closed count as a comment up to the end of the file.
    let note = Note::of_text(&format!("{text}\n-->"), scanner);
    let counts = |line: &Line| note.markdown.is_prose(line.start) && !note.is_private_at(line.span());
    lines(text).filter(counts).map(|line| without_bom(line.text)).collect()
}

/// Adds `line` at the end, or at the top if the text ends in an unclosed fence, comment or private block.
/// Returns `None` if the line would be among the `effective_lines` in neither place.
pub fn with_line(text: &str, line: &str, scanner: &Scanner) -> Option<String> {
    let insert = |at, added: String| Edit::insert(at, with_line_ending_of(text, &added));
    let at_end = if is_blank(text) {
        // The text starts with a blank line, so that `has_only_lines_of_init` does not conclude that `init` made this file.
        insert(text.len(), format!("\n{line}\n"))
    } else {
        Edit::append_block(text, line)
    };
    let at_top = insert(Note::of_text(text, scanner).body_start(), format!("{line}\n\n"));
    let mut results = [at_end, at_top].into_iter().map(|edit| apply_edits(text, &[edit]));
    results.find(|result| effective_lines(result, scanner).contains(&line))
}

/// Whether the line starts with `label` and has no words of the user's. After its label, `init` writes only an import,
/// or a request that ends in `REQUEST_END`.
fn is_as_written(line: &str, label: &str) -> bool {
    let line = without_bom(line).trim_end();
    let Some((_, rest)) = line.split_once("): ").filter(|_| line.starts_with(label)) else { return false };
    match rest.strip_prefix('@') {
        Some(path) => is_memory_or_rule_name(file_name(path)) && !path.replace("\\ ", "").contains(' '),
        None => {
            let path = rest.strip_prefix("read `").and_then(|rest| rest.strip_suffix(REQUEST_END));
            path.is_some_and(|path| !path.contains('`'))
        }
    }
}

/// Whether `init` made the file: its first line is one of its own with one of the `labels`, and so is every other with
/// any text.
pub fn has_only_lines_of_init(text: &str, labels: &[&str]) -> bool {
    let is_marked = |line: &str| labels.iter().any(|label| is_as_written(line, label));
    lines(text).next().is_some_and(|first| is_marked(first.text))
        && lines(text).all(|line| is_marked(line.text) || line.is_blank())
}

pub fn has_line(text: &str, label: &str) -> bool {
    lines(text).any(|line| without_bom(line.text).starts_with(label))
}

/// Takes out each line that starts with `label`, with the blank line that was added beside it. A line to which the user
/// has added words stays.
pub fn without_lines(text: &str, label: &str) -> String {
    let all: Vec<Line> = lines(text).collect();
    let Some(at) = all.iter().rposition(|line| is_as_written(line.text, label)) else {
        return text.to_owned();
    };
    // A byte-order mark stays, even if the first line goes.
    let start = |line: &Line| line.start.max(content_start(text));
    let span = match all.split_at(at) {
        // Added at the end: the line goes with the blank line above it.
        ([.., last, gap], [line, below @ ..])
            if gap.is_blank() && below.first().is_none_or(Line::is_blank) =>
        {
            Span::new(last.end(), line.end())
        }
        // Added to a file that was blank.
        ([gap], [line]) if is_blank(gap.text) => Span::new(gap.end(), line.next),
        // Added at the top: it goes with the blank line below it.
        (above, [line, gap, ..]) if gap.is_blank() && is_top(above) => Span::new(start(line), gap.next),
        // Someone has written around it since, so only the line goes.
        (_, [line, ..]) => Span::new(start(line), line.next),
        (_, []) => return text.to_owned(),
    };
    // That was the last such line. Any others are taken out in the same way.
    without_lines(&apply_edits(text, &[Edit::delete(span)]), label)
}

/// Whether the lines above a place end with front matter, or hold no text.
fn is_top(above: &[Line]) -> bool {
    above.last().is_none_or(|line| is_blank(line.text) || line.text.trim_end() == "---")
}

fn is_blank(text: &str) -> bool {
    without_bom(text).trim().is_empty()
}
