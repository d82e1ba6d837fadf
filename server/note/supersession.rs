//! Reads which records a decision record says that it replaces, or is replaced by. Running prose never counts.
//!
//! A claim is read from the status (`Status: Superseded by [6](0006-queues.md)`), from a line that opens with it (`-
//! Supersedes ADR-1 and ADR-2`), or from a `## Superseded By` or `## Supersedes` section.

use super::Note;
use super::links::{Form, Link, Role, is_external, means_none};
use super::record::{is_partial, labelled_value, section_lines};
use crate::syntax::paths::is_markdown;
use crate::syntax::text::{after_bullet, line_at, lines_from, strip_prefix_any_case};
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};

/// Whether the status says that the record has not been accepted. A proposal replaces nothing until it is accepted, and
/// a rejected or withdrawn one never does.
fn is_undecided(status: &str) -> bool {
    let first = words(status).next().unwrap_or_default();
    let states = ["proposed", "draft", "pending", "rejected", "withdrawn"];
    states.iter().any(|state| first.eq_ignore_ascii_case(state))
}

/// How far past its phrase a claim is read, so that a huge line stays quick.
const MAX_CLAIM_BYTES: usize = 2048;

/// The words that open a claim, with the common misspelling.
const PHRASES: [(&str, Role); 5] = [
    ("superseded by", Role::SupersededBy),
    ("superceded by", Role::SupersededBy),
    ("superseded-by", Role::SupersededBy),
    ("supersedes", Role::Supersedes),
    ("supercedes", Role::Supersedes),
];

/// Marks each of `links` that a claim names as `Supersedes` or `SupersededBy`. A record that a claim names without a
/// link, such as `ADR-6`, is added to `links`.
pub(super) fn add_supersessions(note: &Note, links: &mut Vec<Link>) {
    let status = labelled_value(note, "Status").unwrap_or_default();
    // `link_records` looks links up by their position.
    links.sort_by_key(|link| link.span);
    let mut added = Vec::new();
    for (role, text) in claims(note, status) {
        link_records(note, role, text.before(MAX_CLAIM_BYTES), links, &mut added);
    }
    links.extend(added);
    if is_undecided(note.slice(status)) {
        for link in links.iter_mut().filter(|link| link.role == Role::Supersedes) {
            link.role = Role::Related;
        }
    }
}

/// Returns each statement of a supersession: its role, and the text that should name the other records.
fn claims(note: &Note, status: Span) -> Vec<(Role, &str)> {
    let mut claims = Vec::new();
    if !status.is_empty() {
        let status_line = note.slice(Span::new(status.start(), line_at(&note.text, status.end()).end()));
        // The status may be the lines of a `## Status` section, or the rest of the line after a `Status:` label.
        for text in section_lines(note, "Status").map(|line| line.text).chain([status_line]) {
            let lower = text.to_ascii_lowercase();
            for (phrase, role) in PHRASES {
                // "Partly superseded by" leaves the record in force.
                if let Some(at) = lower.find(phrase)
                    && !is_partial(lower.before(at))
                {
                    claims.push((role, text.after(at + phrase.len())));
                }
            }
        }
    }
    // A line that only continues a paragraph is prose, even if it happens to wrap just before "supersedes". A claim
    // stands after a blank line, a heading or a `Label: value` line, or is set off by a bullet, a quote or emphasis.
    let mut starts_block = true;
    for line in lines_from(&note.text, note.body_start()) {
        let is_marked = line.text.starts_with(['*', '>', '_']) || after_bullet(line.text).is_some();
        if (starts_block || is_marked) && note.markdown.is_prose(line.start + line.indent()) {
            let content = line.text.trim_start_matches(|c: char| !c.is_alphanumeric());
            for (phrase, role) in PHRASES {
                claims.extend(strip_prefix_any_case(content, phrase).map(|rest| (role, rest)));
            }
        }
        starts_block = line.is_blank() || line.text.starts_with('#') || line.text.contains(": ");
    }
    for (title, role) in [("Superseded By", Role::SupersededBy), ("Supersedes", Role::Supersedes)] {
        for line in section_lines(note, title) {
            claims.push((role, after_bullet(line.text).unwrap_or(line.text)));
        }
    }
    claims
}

/// Gives `role` to the records that `text` starts by naming. Any words before the first name make it prose. If a name
/// is already one of `links`, that link gets the role. Any other name becomes a new link in `added`.
fn link_records(note: &Note, role: Role, text: &str, links: &mut [Link], added: &mut Vec<Link>) {
    // "Supersedes part of ADR-3" and "Supersedes: none" replace no record.
    if is_partial(text) || means_none(text) {
        return;
    }
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches([' ', ':', '*', '_', ',', '&']);
        rest = rest.strip_prefix("and ").unwrap_or(rest);
        let start = note.span_of(rest).start();
        let next = links.partition_point(|link| link.span.start() < start);
        let existing = links.get_mut(next).filter(|link| link.span.start() == start);
        let Some(link) = existing.as_deref().copied().or_else(|| leading_record(note, role, rest)) else {
            return;
        };
        rest = rest.after(link.span.end() - start);
        // In "Supersedes ADR-3 section 2", the rest of ADR-3 still holds. But "Superseded by ADR-3 section 2" only
        // says where the replacement is, and this record is replaced in full.
        if role == Role::Supersedes && narrows_claim(rest) {
            return;
        }
        match existing {
            Some(existing) => existing.role = role,
            None => added.push(link),
        }
    }
}

/// Whether the words after a record's name pick out a part of it, as `section 2` or the label `D-3` does.
fn narrows_claim(after_name: &str) -> bool {
    const PARTS: [&str; 10] =
        ["section", "sections", "clause", "item", "point", "only", "regarding", "where", "insofar", "for"];
    let mut following = after_name.split([' ', '*', '_', '`']).filter(|word| !word.is_empty());
    let Some(word) = following.next() else { return false };
    let is_label = word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.contains(|c: char| c == '-' || c.is_ascii_digit())
        && !word.contains(char::is_lowercase)
        // `ADR-4` is the next record, and no label of a part.
        && !word.starts_with("ADR");
    // "for cost reasons" says why, not how much.
    let gives_reason = following.take(4).any(|word| word.starts_with("reason"));
    is_label || (PARTS.contains(&word) && !gives_reason)
}

/// Reads the record that `text` opens with as a link: `[6](0006-queues.md)`, `0006-queues.md` or `ADR-6`.
fn leading_record(note: &Note, role: Role, text: &str) -> Option<Link> {
    // Front matter holds links too, which the Markdown reader does not see.
    if let Some((_, tail)) = text.strip_prefix('[').and_then(|rest| rest.split_once("](")) {
        let (target, _) = tail.split_once(')').filter(|(target, _)| !is_external(target))?;
        // The link ends with the `)` after its target.
        let span = Span::new(note.span_of(text).start(), note.span_of(target).end() + 1);
        return Some(Link::new(note, Form::Path, role, span, target));
    }
    let text = text.trim_start_matches('[');
    let word = text.split([' ', ',', ')', ']', '"']).next()?.trim_end_matches('.');
    if is_markdown(word) && !is_external(word) {
        // A bare file name is resolved as a value in front matter is.
        return Some(Link::new(note, Form::Value, role, note.span_of(word), word));
    }
    let digits = strip_prefix_any_case(text, "ADR")?.trim_start_matches(['-', ' ', '_']);
    let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let name = text.before(text.len() - after.len());
    // "ADR-003's cache policy" and "ADR-003 §2" name only a part of the record, so they give no link.
    let is_whole = !after.starts_with(['\'', '’']) && !after.trim_start().starts_with('§');
    if after.len() < digits.len() && is_whole {
        Some(Link::new(note, Form::Number, role, note.span_of(name), name))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    fn roles(text: &str) -> Vec<(Role, String)> {
        let card = sample("decisions/0005-t.md", text).card;
        card.relations.iter().map(|(role, target)| (*role, target.text.to_string())).collect()
    }

    #[test]
    fn supersession_is_read_where_it_is_stated() {
        assert_eq!(
            roles("## Status\n\n✅ Superseded by [6](0006-u.md)\n"),
            [(Role::SupersededBy, "0006-u.md".into())]
        );
        assert_eq!(
            roles("---\nstatus: superseded by ADR-0006\n---\n"),
            [(Role::SupersededBy, "ADR-0006".into())]
        );
        assert_eq!(roles("# T\n\n* Supersedes ADR-1 and [2](0002-b.md)\n").len(), 2);
        assert_eq!(roles("# T\n\nSupersedes ADR-1 for cost reasons\n").len(), 1);
        assert_eq!(roles("# T\n\n## Superseded By\nADR-9\n").len(), 1);
    }

    #[test]
    fn prose_and_partial_claims_leave_a_record_in_force() {
        for text in [
            "This\nsupersedes ADR-1 in spirit.",
            "Supersedes our thinking in ADR-1",
            "- Status: partly superseded by ADR-6",
            "Supersedes ADR-1 (in part)",
            "Supersedes ADR-1 **D-3** from now on",
            "Supersedes [ADR-1](0001-a.md) section 2",
            "Supersedes ADR-1 for mobile clients",
            "- Status: proposed\n- Supersedes ADR-1",
            "## Superseded By\n\nNone",
        ] {
            assert_eq!(roles(text), [], "{text}");
        }
    }
}
