//! Writes a new decision record (ADR) in the style of its log's latest. An empty log gets the style of the ConKeeper
//! plugin:
//!
//! ```text
//! # ADR-007: Queues
//!
//! **Status:** Accepted | **Date:** 2026-03-02
//!
//! ## Context
//! ```

use super::adr::label;
use crate::note::{Note, record};
use crate::syntax::text::line_at;
use crate::syntax::{Slice, Span, escape, yaml};

/// Returns the text of a new record with the number `digits`. It copies the style of the `latest_record` of
/// its log: the form of the heading, where the status stands, and the sections. With no such record, or one that is
/// private or has no title, it takes ConKeeper's style. `digits` is `None` if the log's files have no numbers.
pub fn new_record_text(
    latest_record: Option<&Note>,
    digits: Option<&str>,
    title: &str,
    tags: &[String],
    today: &str,
) -> String {
    let title = escape::inline(title);
    // A bar separates the facts on the status line, so a tag cannot hold one.
    let tag_list = escape::inline(&tags.join(", ").replace('|', "/"));
    let Some(latest_record) = latest_record.filter(|latest_record| {
        !latest_record.card.is_private && record::record_heading(latest_record).is_some()
    }) else {
        let digits = digits.unwrap_or_default();
        let sections = sections_of(None);
        let tags = if tags.is_empty() { String::new() } else { format!(" | **Tags:** {tag_list}") };
        let facts = format!("**Status:** Accepted | **Date:** {today}{tags}");
        return format!("# ADR-{digits}: {title}\n\n{facts}\n{sections}");
    };
    // The heading keeps the latest record's form. After `# 9. A` comes `# 10. New`, and after `# ADR-041: A` comes
    // `# ADR-042: New`.
    let heading =
        match (record::record_heading(latest_record), digits, latest_record.markdown.headings.first()) {
            (
                Some(record::RecordHeading { number: Some(old), title: old_title }),
                Some(digits),
                Some(heading),
            ) => {
                let old = latest_record.span_of(old);
                let old_title = latest_record.span_of(old_title);
                // `digits` is padded for the file's name, but a heading may be unpadded, as `# 9. A` is in `0009-a.md`.
                // A heading's number that is as long as `digits` does not show this, so the padding stays.
                let is_padded = latest_record.slice(old).starts_with('0') || old.len() == digits.len();
                let number = if is_padded { digits } else { digits.trim_start_matches('0') };
                let prefix = latest_record.slice(Span::new(heading.title.start(), old.start()));
                let separator = latest_record.slice(Span::new(old.end(), old_title.start()));
                format!("{prefix}{number}{separator}{title}")
            }
            _ => title,
        };
    let status = record::labelled_value(latest_record, "Status");
    let is_lower = status.is_some_and(|span| latest_record.slice(span).starts_with(char::is_lowercase));
    let accepted = if is_lower { "accepted" } else { "Accepted" };
    let labels = [("Status", accepted), ("Date", today), ("Tags", &tag_list)];
    let labels = labels.into_iter().filter(|(_, value)| !value.is_empty());
    let sections = sections_of(Some(latest_record));
    let status_line = status.map(|span| line_at(&latest_record.text, span.start()).text.trim_start());
    let has_section = latest_record.markdown.heading_named(&latest_record.text, "Status").is_some();
    // The latest record has its status in front matter, or has none.
    if status.is_none_or(|span| latest_record.front.span.covers(span)) {
        let tags: Vec<String> = tags.iter().map(|tag| yaml::scalar(tag)).collect();
        let tags = if tags.is_empty() { String::new() } else { format!("tags: [{}]\n", tags.join(", ")) };
        return format!("---\nstatus: accepted\ndate: {today}\n{tags}---\n# {heading}\n{sections}");
    }
    // The latest record has a `## Status` section, or else a line such as `- **Status:** Accepted`, whose bullet, bold
    // and separator are copied.
    let facts = match status_line.unwrap_or_default() {
        _ if has_section => {
            // The first label, the status, is skipped because it is written as a `## Status` section.
            let others = labels.skip(1).map(|(label, value)| format!("{label}: {value}\n\n"));
            format!("{}## Status\n\n{accepted}", others.collect::<String>())
        }
        line => {
            let bullet = ["- ", "* "].into_iter().find(|bullet| line.starts_with(bullet)).unwrap_or_default();
            let rest = line.after(bullet.len()).trim_start();
            // The three forms are `**Status**:`, `**Status:**` and `Status:`.
            let (open, close) = match rest.strip_prefix("**").and_then(|bold| bold.split_once("**")) {
                Some((_, after)) if after.starts_with(':') => ("**", "**:"),
                Some(_) => ("**", ":**"),
                None => ("", ":"),
            };
            let separator =
                if !open.is_empty() && line.contains('|') { " | ".into() } else { format!("\n{bullet}") };
            let facts: Vec<String> =
                labels.map(|(label, value)| format!("{open}{label}{close} {value}")).collect();
            format!("{bullet}{}", facts.join(&separator))
        }
    };
    format!("# {heading}\n\n{facts}\n{sections}")
}

/// Returns the new record's empty sections. It copies those headings of `latest_record` that come from a known
/// template, such as `## Context`, and no heading that is peculiar to that record.
fn sections_of(latest_record: Option<&Note>) -> String {
    const CONKEEPER: [&str; 6] =
        ["Context", "Decision", "Rationale", "Consequences", "Alternatives Considered", "Superseded By"];
    // MADR is a widely used template, Markdown Architectural Decision Records.
    const MADR: [&str; 5] = [
        "Context and Problem Statement",
        "Decision Drivers",
        "Considered Options",
        "Decision Outcome",
        "Pros and Cons of the Options",
    ];
    let is_usual =
        |title: &&str| CONKEEPER.iter().chain(&MADR).any(|usual| usual.eq_ignore_ascii_case(title));
    let mut titles: Vec<&str> = Vec::new();
    if let Some(latest_record) = latest_record {
        let headings = latest_record.markdown.headings.iter().filter(|heading| heading.level == 2);
        titles.extend(headings.map(|heading| latest_record.slice(heading.title)).filter(is_usual));
    }
    // With too few to copy, records named `ADR-…` get ConKeeper's sections, and others the classic three.
    if titles.len() < 2 {
        let is_conkeepers = latest_record.is_none_or(|latest_record| label(&latest_record.card).is_some());
        titles = if is_conkeepers { CONKEEPER.to_vec() } else { vec!["Context", "Decision", "Consequences"] };
    }
    let body = |title: &str| if title.eq_ignore_ascii_case("Superseded By") { "\nNone\n" } else { "" };
    titles.iter().map(|title| format!("\n## {title}\n{}", body(title))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    fn after(name: &str, text: &str, digits: &str) -> String {
        new_record_text(Some(&sample(name, text)), Some(digits), "New", &[], "2026-03-02")
    }

    #[test]
    fn a_new_record_takes_its_logs_style() {
        assert!(
            after("adr/0009-a.md", "# 9. A\n\n## Status\n\nAccepted\n", "0010")
                .starts_with("# 10. New\n\nDate: 2026-03-02\n\n## Status\n\nAccepted\n\n## Context\n")
        );
        assert!(
            after("adr/0009-a.md", "# A\n\n* Status: proposed\n", "0010")
                .starts_with("# New\n\n* Status: accepted\n* Date: 2026-03-02\n")
        );
        assert!(
            after("adr/0009-a.md", "---\nstatus: x\n---\n# A\n", "0010")
                .starts_with("---\nstatus: accepted\ndate: 2026-03-02\n---\n# New\n")
        );
        assert!(
            after("ADR-041-a.md", "# ADR-041: A\n\n**Status:** Old | **Date:** x\n", "042")
                .starts_with("# ADR-042: New\n\n**Status:** Accepted | **Date:** 2026-03-02\n")
        );
    }

    #[test]
    fn a_new_record_writes_its_labels_as_the_log_does() {
        for form in ["- **LABEL:** ", "* **LABEL**: ", "**LABEL**: ", "- LABEL: ", "LABEL: "] {
            let [status, date] = ["Status", "Date"].map(|label| form.replace("LABEL", label));
            let text = after("adr/0009-a.md", &format!("# ADR-0009: A\n\n{status}Proposed\n"), "0010");
            assert!(
                text.starts_with(&format!("# ADR-0010: New\n\n{status}Accepted\n{date}2026-03-02\n\n")),
                "{text}"
            );
        }
    }
}
