//! Reads a decision record (ADR) in any of the common styles: its number, title and status. A log is a folder of
//! records.
//!
//! The styles differ most in where a label such as `Status` stands:
//!
//! ```text
//! status: accepted                            in front matter (MADR)
//! **Status:** Accepted | **Date:** 2026-01-01 on a line (ConKeeper)
//! | Status | Accepted |                       in a table
//! ## Status                                   as a heading, with the value below (Nygard)
//! ```

use std::path::Path;

use super::Note;
use crate::syntax::paths::{is_markdown, name_of, parent_of, stem};
use crate::syntax::text::{Line, after_bullet, lines_from, lines_in, strip_prefix_any_case};
use crate::syntax::words::{date_shape, words};
use crate::syntax::{Slice, Span, table};

/// Whether the text says that only a part of a record is meant, as "partly superseded" does. Links are skipped, as
/// "part" may be in a record's title.
pub(super) fn is_partial(text: &str) -> bool {
    const PARTIAL: [&str; 5] = ["part", "parts", "partly", "partial", "partially"];
    let mut parts = text.split('[');
    let before_links = parts.next().into_iter();
    // Each further part starts inside a link, which ends at `.md)`.
    let outside_links = before_links.chain(parts.filter_map(|part| Some(part.split_once(".md)")?.1)));
    outside_links.flat_map(words).any(|word| PARTIAL.iter().any(|partial| word.eq_ignore_ascii_case(partial)))
}

/// Whether the folder is named as a log is. It may be hidden, as `.decisions` is.
pub fn is_log_folder(folder: &Path) -> bool {
    let names = ["adr", "adrs", "decisions", "architecture-decision-record", "architecture-decision-records"];
    let folder_name = name_of(folder).trim_start_matches(['.', '_']);
    names.iter().any(|name| folder_name.eq_ignore_ascii_case(name))
}

/// Whether a heading names one of the sections that records of any style have.
pub(super) fn is_usual_section(heading: &str) -> bool {
    const SECTIONS: [&str; 10] = [
        "context",
        "context and problem statement",
        "decision",
        "decision drivers",
        "decision outcome",
        "rationale",
        "consequences",
        "alternatives",
        "alternatives considered",
        "considered options",
    ];
    let title = heading.trim_matches(|c: char| !c.is_alphabetic());
    SECTIONS.iter().any(|section| title.eq_ignore_ascii_case(section))
}

/// The digits of `ADR-007-title.md`.
pub fn prefixed_digits(name: &str) -> Option<&str> {
    leading_digits(strip_prefix_any_case(stem(name), "ADR-")?)
}

/// Returns the `0007` of `0007-title`. Digits that run into a word, as in `2fa`, are no number.
fn leading_digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = text.before(text.len() - rest.len());
    if !digits.is_empty() && (rest.is_empty() || rest.starts_with(['-', '_', ' '])) {
        Some(digits)
    } else {
        None
    }
}

/// The digits that number a record's file. A date is not a number.
pub fn digits_of(name: &str) -> Option<&str> {
    const MAX_DIGITS: usize = 6;
    let digits = prefixed_digits(name).or_else(|| leading_digits(stem(name)))?;
    let from_digits = name.after(Span::locate(name, digits).start());
    if digits.len() <= MAX_DIGITS && date_shape(from_digits.before("YYYY-MM-DD".len())).is_none() {
        Some(digits)
    } else {
        None
    }
}

pub fn number_of(name: &str) -> Option<u32> {
    digits_of(name)?.parse().ok()
}

/// Accepts `template.md`, `0000-adr-template.md` or a README, but not a record about templates.
pub fn is_template_name(name: &str) -> bool {
    let words = stem(name).trim_start_matches(|c: char| !c.is_alphabetic()).to_ascii_lowercase();
    // The name may hold nothing but these words and numbers, so `0004-template-engine.md` is a record.
    let is_filler = |word: &str| {
        matches!(word, "adr" | "madr" | "template" | "readme" | "decision" | "record")
            || word.bytes().all(|b| b.is_ascii_digit())
    };
    (words.contains("template") || words.contains("readme"))
        && words.split(['-', '_', ' ', '.']).all(is_filler)
}

/// Whether the file is named and placed like a record. Its contents may still show that it is not one.
pub fn is_record_path(path: &Path) -> bool {
    let name = name_of(path);
    // A record lies in a log or one folder below it. Files in `sessions/` are numbered too, but tell of sessions.
    let in_log =
        || path.ancestors().skip(1).take(2).any(is_log_folder) && name_of(parent_of(path)) != "sessions";
    let is_numbered =
        || prefixed_digits(name).is_some() || (leading_digits(stem(name)).is_some() && in_log());
    is_markdown(name) && is_numbered() && !is_template_name(name)
}

/// Whether the text looks like a log's index: it has a row such as `| ADR-007 |`, or the usual heading.
pub fn has_index_table(text: &str) -> bool {
    text.contains("| ADR-") || text.contains("# Decision Index")
}

/// A record's first heading. `# ADR-7: Queues` has the number `7` and the title `Queues`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecordHeading<'a> {
    /// The digits as they are written.
    pub number: Option<&'a str>,
    pub title: &'a str,
}

/// Reads the first heading. `None` if the record has no title, and opens with a section such as `## Status`.
pub fn record_heading(note: &Note) -> Option<RecordHeading<'_>> {
    let first = note.markdown.headings.first().filter(|heading| heading.level <= 2)?;
    let heading = note.slice(first.title);
    // These three are sections at either level. The other usual sections count only at level 2, as a heading of level 1
    // is normally the title.
    let is_section =
        ["status", "context", "decision"].iter().any(|section| heading.eq_ignore_ascii_case(section));
    // `## 1. Context` numbers a section, not the record.
    if is_section || (first.level == 2 && is_usual_section(heading)) {
        return None;
    }
    let prefixed =
        strip_prefix_any_case(heading, "ADR").map(|rest| rest.trim_start_matches(['-', ' ', '#', '_']));
    let from_digits = prefixed.unwrap_or(heading);
    let rest = from_digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = from_digits.before(from_digits.len() - rest.len());
    // A number is set off from the title. "2 replicas per zone" and "3.11 as the baseline" only start with a figure.
    let is_set_off = [": ", " - ", " — ", " – "].iter().any(|mark| rest.starts_with(mark));
    // Digits that are set off may still belong to the title, as in "404 - pages" or "2024: freeze". They are the
    // record's number only if they start with a zero, or exceed the number in the file's name by at most this much.
    const MAX_AHEAD: u32 = 10;
    let is_in_range = number_of(note.card.file_name()).is_none_or(|in_name| {
        digits.starts_with('0')
            || digits.parse().is_ok_and(|number: u32| number <= in_name.saturating_add(MAX_AHEAD))
    });
    // `# 0007 Queues` has no mark after its number, but the file's name shows that it is one.
    let repeats_name =
        digits.starts_with('0') && rest.starts_with(' ') && digits_of(note.card.file_name()) == Some(digits);
    // `# ADR-7 Queues` and `# 7. Queues` are always numbered, whatever the file's name.
    let is_number =
        prefixed.is_some() || rest.starts_with(". ") || (is_set_off && is_in_range) || repeats_name;
    if digits.is_empty() || !is_number {
        return Some(RecordHeading { number: None, title: heading });
    }
    Some(RecordHeading {
        number: Some(digits),
        title: rest.trim_start_matches([':', '.', '-', '—', '–', ' ']),
    })
}

/// Finds the value of a label such as `Status`: in front matter, after the label on a line, in a table,
/// or first under a heading.
pub fn labelled_value(note: &Note, label: &str) -> Option<Span> {
    /// Labels stand at the top of a record. Further down, `Status:` is about something else.
    const MAX_LINES: usize = 40;
    let in_front = note.value(label).or_else(|| note.value(&label.to_lowercase())).map(|value| value.span);
    let head = lines_from(&note.text, note.body_start()).take(MAX_LINES);
    let on_line = || {
        head.filter(|line| note.markdown.is_prose(line.start + line.indent()))
            .find_map(|line| after_label(line.text, label))
    };
    let in_section =
        || section_lines(note, label).next().map(|line| after_bullet(line.text).unwrap_or(line.text).trim());
    let in_body = || below_label(note, label, MAX_LINES).or_else(on_line).or_else(in_section);
    in_front.or_else(|| in_body().map(|value| note.span_of(value)))
}

/// The value in a table's column of that name, or on the line below the bare label in bold.
fn below_label<'a>(note: &'a Note, label: &str, max_lines: usize) -> Option<&'a str> {
    let is_label = |text: &str| text.trim_matches(['*', '_', ':', ' ', '\\']).eq_ignore_ascii_case(label);
    let head: Vec<&str> =
        lines_from(&note.text, note.body_start()).take(max_lines).map(|line| line.text).collect();
    // These are the labels that records commonly have. They serve only to tell a header row from a label and its value.
    let labels = ["date", "status", "tags", "author", "authors", "deciders"];
    let is_known = |cell: &&&str| labels.contains(&cell.trim_matches(['*', ' ']).to_lowercase().as_str());
    let value = head.windows(3).find_map(|lines| match *lines {
        [header, delimiter, row] if header.starts_with('|') && table::is_delimiter_row(delimiter) => {
            let headings = table::cells(header);
            let column = headings.iter().position(|heading| is_label(heading))?;
            // In a table of two columns, the first row may be a label and its value, as in `| Status | Accepted |`. It
            // is a header only if both cells are labels.
            let is_header = headings.len() != 2 || headings.iter().filter(is_known).count() > 1;
            table::cells(row).get(column).copied().filter(|_| is_header)
        }
        [bold, value, _] if bold.starts_with("**") && is_label(bold) => Some(value),
        _ => None,
    });
    value.map(str::trim).filter(|value| !value.is_empty())
}

/// Returns the value in `**Status:** Accepted | …` or `| Status | Accepted |`, for the label `Status`.
fn after_label<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    const MAX_LINE_BYTES: usize = 2048;
    // In a table of more than two columns, the next cell is another label.
    let is_pair = || line.starts_with('|') && table::cells(line).len() <= 2;
    // Several labels may share a line, parted by `|` or `·`.
    let mut parts = line.before(MAX_LINE_BYTES).split(['|', '·']);
    while let Some(part) = parts.next() {
        let part = part.trim_start_matches(|c: char| !c.is_alphanumeric());
        let Some(rest) = strip_prefix_any_case(part, label) else { continue };
        let rest = rest.trim_start_matches(['*', '_', ' ']);
        let value = rest.strip_prefix([':', '：']).unwrap_or_default();
        // The bold may close after the colon. A label with no value is the first cell of a row, or else is skipped.
        let value = match value.strip_prefix("**").or(value.strip_prefix("__")).unwrap_or(value).trim() {
            "" if rest.trim_matches([':', '*', ' ']).is_empty() && is_pair() => parts.next()?.trim(),
            "" => continue,
            value => value,
        };
        // A backslash at the end is Markdown's line break.
        return Some(value.trim_end_matches('\\').trim_end()).filter(|value| !value.is_empty());
    }
    None
}

/// The lines with something on them under the heading `title`.
pub fn section_lines<'a>(note: &'a Note, title: &str) -> impl Iterator<Item = Line<'a>> + use<'a> {
    let below = note.markdown.heading_named(&note.text, title).and_then(|index| {
        let end = note.markdown.headings.get(index + 1).map_or(note.text.len(), |next| next.span.start());
        Some(Span::new(note.markdown.headings.get(index)?.span.end(), end))
    });
    lines_in(&note.text, below.unwrap_or_default())
        .filter(|line| !line.is_blank() && note.markdown.is_prose(line.start + line.indent()))
}

/// The number in `ADR-007`, `ADR 7` or `0007`.
pub fn number_in(name: &str) -> Option<u32> {
    strip_prefix_any_case(name, "ADR").unwrap_or(name).trim_start_matches(['-', ' ', '_']).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    #[test]
    fn the_status_is_read_in_every_style() {
        for text in [
            "# 1. T\n\n## Status\n\n<!-- pick one -->\nAccepted\n",
            "# T\n\n- Status: Accepted\n",
            "# T\n\n**Date:** 2026-01-01 | **Status:** Accepted | **Tags:** a\n",
            "# T\n\n**Status**: **Accepted**\n",
            "# T\n\n| Status | Accepted |\n",
            "# T\n\n| Status | Date |\n|---|---|\n| Accepted | 2026-01-01 |\n",
            "# T\n\n## 1. Status\n\n- [x] Accepted\n",
            "# T\n\n**Status**  \nAccepted\n\n",
            "---\nstatus: \"{Accepted}\"\n---\n# T\n",
        ] {
            let record = sample("decisions/0001-t.md", text).card.record.unwrap();
            assert_eq!((&*record.title, &*record.status), ("T", "Accepted"), "{text}");
        }
    }

    #[test]
    fn dates_and_templates_are_not_numbers() {
        assert_eq!(
            ["0007-a.md", "ADR-010-20260302-0915-a.md", "20260302-a.md", "2026-03-02-a.md"].map(number_of),
            [Some(7), Some(10), None, None]
        );
        assert!(
            !is_record_path(Path::new("adr/0000-TEMPLATE.md"))
                && is_record_path(Path::new("adr/0004-template-engine.md"))
        );
    }
}
