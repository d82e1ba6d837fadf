//! `memls-ignore` comments: the findings that they cover, and the fix that writes one.
//!
//! `<!-- memls-ignore: broken-link -->` covers its own line or, standing alone, the next. In front matter it is
//! written `# memls-ignore: broken-link`. `<!-- memls-ignore-file: broken-link -->` covers the whole file.

use super::{Finding, Fix};
use crate::change::Edit;
use crate::note::comments::{Ignore, ignores};
use crate::note::{Note, public};
use crate::syntax::Span;
use crate::syntax::text::{line_at, span_at};

/// Removes each finding that starts in text covered by an ignore comment for its rule.
pub(super) fn drop_ignored(note: &Note, findings: &mut Vec<Finding>) {
    let (for_file, for_lines): (Vec<Ignore>, Vec<Ignore>) =
        ignores(note).into_iter().partition(|ignore| ignore.covers.len() == note.text.len());
    findings.retain(|finding| !is_ignored(finding, &for_file, &for_lines));
}

/// `for_file` has the comments that cover the whole file. `for_lines` has the others, and must be in the order of the
/// text, as a binary search finds the ones that cover the finding.
fn is_ignored(finding: &Finding, for_file: &[Ignore], for_lines: &[Ignore]) -> bool {
    let at = finding.span.start();
    let first = for_lines.partition_point(|ignore| ignore.covers.end() < at);
    let near = for_lines.iter().skip(first).take_while(|ignore| ignore.covers.start() <= at);
    for_file.iter().chain(near).any(|ignore| ignore.names().any(|name| name == finding.rule.name))
}

/// Returns the fix that adds a comment for the finding, in a place where it changes no meaning. The comment names
/// only the rule, so ignoring a secret never stores it.
pub(super) fn ignore_comment(note: &Note, finding: &Finding) -> Fix {
    let text = note.text.as_str();
    let name = finding.rule.name;
    // A comment on one line cannot silence some rules. For `load-truncated`, it would move the line that is reported.
    if finding.rule.needs_file_wide_ignore {
        return ignore_in_file(note, name);
    }
    // In code the comment would be mere text, so it goes above the code's start.
    let start = span_at(&note.markdown.code, finding.span.start()).map_or(finding.span.start(), Span::start);
    let line = line_at(text, start);
    let indent = " ".repeat(line.indent());
    // Within a YAML value of several lines, a comment could become a part of the value.
    let in_value =
        note.front.fields.iter().any(|field| field.raw.contains(start) && field.raw.start() < line.start);
    // `front.inner` is the lines between the two `---`, and `front.span` takes in those two as well.
    let edit = if note.front.inner.contains(start) && !in_value {
        Edit::above(text, start, &format!("{indent}# memls-ignore: {name}"))
    } else if note.front.span.contains(start) || note.body().is_empty() {
        // A comment can go neither above a `---` nor inside a value, and an empty body has no line to mark.
        return ignore_in_file(note, name);
    } else if line.text.starts_with('|') {
        // A comment of its own between two rows would end the table.
        Edit::insert(line.end(), format!(" <!-- memls-ignore: {name} -->"))
    } else {
        Edit::above(text, start, &format!("{indent}<!-- memls-ignore: {name} -->"))
    };
    Fix::edits(public!("Ignore {} on this line", name), [edit])
}

/// Returns the fix that adds a comment for the whole file: below the front matter, or else as a last paragraph.
fn ignore_in_file(note: &Note, name: &'static str) -> Fix {
    let comment = format!("<!-- memls-ignore-file: {name} -->");
    // The span ends where the body starts, so its last byte is on the line of the closing `---`.
    let below_front = || Edit::below(&note.text, note.front.span.end() - 1, &comment);
    let edit = if note.has_front_matter() { below_front() } else { Edit::append_block(&note.text, &comment) };
    Fix::edits(public!("Ignore {} in this file", name), [edit])
}

#[cfg(test)]
mod tests {
    use crate::rules::harness::check_marks;
    use crate::rules::{broken_link, unquoted_description};

    #[test]
    fn a_comment_covers_its_line_the_next_or_the_file() {
        check_marks(
            &broken_link::RULE,
            "
            //- memory/a.md
            [a](x.md) <!-- memls-ignore: secret, broken-link -->
            [b](x.md)
            // < warning: 'x.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
            <!-- memls-ignore: broken-link -->

            [c](x.md)
            `<!-- memls-ignore: broken-link -->` [d](x.md)
            // < warning: 'x.md' does not exist, so the agent finds nothing there. Correct the link or remove it.
            //- memory/b.md
            [a](x.md)
            <!-- memls-ignore-file: broken-link -->
            ",
        );
        check_marks(
            &unquoted_description::RULE,
            "//- memory/a.md\n---\n# memls-ignore: unquoted-description\ndescription: a: b\n---\n",
        );
    }
}
