//! Rates whether a file that is named like a decision record is one. Reviews, debates and essays borrow a record's
//! number, so the name alone does not settle it.

use super::Note;
use super::record::{
    RecordHeading, digits_of, is_usual_section, labelled_value, prefixed_digits, record_heading,
};
use crate::syntax::paths::{name_of, parent_of};
use crate::syntax::{Slice, Span};

/// Words that name a piece of writing about a decision.
const COMMENTARY: &str = "review critique debate discussion feedback comment analysis research finding note \
    summary report assessment audit advisory retrospective plan checklist guide implementation progress completion";
/// The words of `COMMENTARY` that leave little doubt as the name of a folder (`reviews/`) or as a whole title.
const SURE_COMMENTARY: &str =
    "review critique debate discussion feedback analysis research retrospective plan report";
/// Words that name an addition to a record, which keeps that record's number on purpose.
const SUPPLEMENTS: &str = "amendment addendum appendix annex supplement errata";
/// The first words of a status that a decision has. A review is more likely "Done".
const DECISION_STATES: &str =
    "accepted proposed superseded superceded deprecated rejected draft approved adopted decided implemented";

/// How well a file's contents bear out that it is a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordLikelihood {
    /// It is a review, a note or an essay.
    NotARecord,
    /// It may be a record, or be about the record of its number. The `malformed-adr` rule then decides by the other
    /// files of its folder.
    Doubtful,
    /// Nothing speaks against it, but it has neither a status nor a record's sections.
    #[default]
    NameOnly,
    /// It has a status or a record's sections, and nothing speaks against it.
    Clear,
}

impl RecordLikelihood {
    /// Weighs the signs of a record (a status, sections such as "Context", a numbered heading) against the signs of
    /// writing about one (a word such as "review", a heading that cites a record). The tests below show each case.
    pub fn of(note: &Note) -> Self {
        let name = note.card.file_name();
        let heading = first_heading(note);
        let status = labelled_value(note, "Status").map(|span| note.slice(span));
        let has_sections = has_usual_sections(note);
        let has_status_or_sections = status.is_some() || has_sections;
        let is_labelled = has_label_in_heading(note);
        // The file is named like `ADR-007-queues.md`, rather than `0007-queues.md`.
        let has_adr_prefix = prefixed_digits(name).is_some();
        // The heading talks about a record, as `Security review of ADR-7` does.
        let heading_cites_record = !is_labelled && cites_a_record(heading);

        // The chapters of a guide are numbered `01-overview.md`, while logs use three digits or more.
        let is_chapter = !has_adr_prefix && digits_of(name).is_some_and(|digits| digits.len() < 3);
        if is_chapter && !has_status_or_sections && !is_labelled {
            return Self::NotARecord;
        }
        // The status is one that a decision has, even if that is only "Proposed" or "Draft".
        let has_decision_status = status.is_some_and(|status| {
            words_of(status).next().is_some_and(|first| is_listed_or_plural(first, DECISION_STATES))
        });
        let has_all_signs = has_decision_status && has_sections && !heading_cites_record;
        // `reviews/ADR-007-queues.md` is a review, unless it has everything that a record has.
        if has_adr_prefix
            && !has_all_signs
            && has_listed_word(name_of(parent_of(&note.path)), SURE_COMMENTARY)
        {
            return Self::NotARecord;
        }
        let is_commentary =
            has_listed_word(note.card.stem(), COMMENTARY) || has_listed_word(heading, COMMENTARY);
        // `Review of ADR-7` is about a record, unless the file has both a decision's status and a record's sections.
        let is_about_a_record =
            is_commentary && heading_cites_record && !(has_decision_status && has_sections);
        // `ADR-7 Audit trail` may be a record's own heading, which `Audit of ADR-7` is not.
        let opens_with_number = record_heading(note).is_some_and(|heading| heading.number.is_some());
        if is_about_a_record && !(opens_with_number && (has_decision_status || has_sections)) {
            return Self::NotARecord;
        }
        // `ADR-007-x.md` with the title `Debate log`, and none of a record's sections, only borrows the number.
        if !has_sections && has_adr_prefix && is_titled_as_commentary(note) {
            return Self::NotARecord;
        }
        // What is left of the signs of commentary is too weak to rule a record out.
        let is_doubtful = is_about_a_record
            || (is_commentary && !has_sections)
            || (heading_cites_record && !has_status_or_sections);
        if is_doubtful || is_supplement(note) {
            Self::Doubtful
        } else if has_status_or_sections {
            Self::Clear
        } else {
            Self::NameOnly
        }
    }
}

/// Whether the heading opens with a number as its label, as `ADR-7: Queues` does. In `ADR-7 revisited`
/// the number is the subject.
pub fn has_label_in_heading(note: &Note) -> bool {
    let Some(RecordHeading { number: Some(digits), title }) = record_heading(note) else { return false };
    let between = note.slice(Span::new(note.span_of(digits).end(), note.span_of(title).start()));
    // A label is set off by a mark with a space (`: `, ` - `) or by a colon. A space alone, or the hyphen of
    // `ADR-7-v2`, is not enough.
    title.is_empty() || (between.contains(' ') && !between.trim().is_empty()) || between == ":"
}

fn first_heading(note: &Note) -> &str {
    note.markdown.headings.first().map_or("", |heading| note.slice(heading.title))
}

/// Whether the text names a record by its number.
fn cites_a_record(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let after_prefix = |at: usize| lower.after(at + "adr".len()).trim_start_matches(['-', ' ', '_', '#']);
    lower.match_indices("adr").any(|(at, _)| after_prefix(at).starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether the title says only what sort of writing this is, as `ADR-7: Debate log` does.
fn is_titled_as_commentary(note: &Note) -> bool {
    let title = record_heading(note).map_or("", |heading| heading.title);
    // "Note" and "comment" may open such a title, though as a folder's name they prove too little. "Log" and
    // "round" may only follow, as in `Debate log` and `Review round 2`.
    let mut words = words_of(title);
    words.next().is_some_and(|first| {
        is_listed_or_plural(first, SURE_COMMENTARY) || is_listed_or_plural(first, "note comment")
    }) && words.all(|word| is_listed_or_plural(word, COMMENTARY) || is_listed_or_plural(word, "log round"))
}

/// Whether the note adds to the record of its number, or is a later version of that record, as `ADR-7-v2: Queues` is.
fn is_supplement(note: &Note) -> bool {
    let title = record_heading(note).map_or("", |heading| heading.title);
    let is_version =
        title.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    has_listed_word(note.card.stem(), SUPPLEMENTS)
        || (!has_label_in_heading(note) && (is_version || has_listed_word(title, SUPPLEMENTS)))
}

/// Whether it has at least two sections such as "Context" and "Decision". Any essay may have one.
fn has_usual_sections(note: &Note) -> bool {
    let headings = note.markdown.headings.iter();
    headings.filter(|heading| is_usual_section(note.slice(heading.title))).nth(1).is_some()
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn has_listed_word(text: &str, list: &str) -> bool {
    words_of(text).any(|word| is_listed_or_plural(word, list))
}

/// Whether the word is in the list, in any letter case and in the singular or the plural.
fn is_listed_or_plural(word: &str, list: &str) -> bool {
    let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word) || listed.eq_ignore_ascii_case(singular))
}

#[cfg(test)]
mod tests {
    use super::RecordLikelihood::{self, Clear, Doubtful, NameOnly, NotARecord};
    use crate::note::sample;

    const WHOLE: &str = "Status: Accepted\n\n## Context\n\n## Decision\n";

    #[test]
    fn the_contents_tell_a_record_from_writing_about_one() {
        for (path, heading, body, expected) in [
            ("adr/ADR-007-queues.md", "ADR-007: Queues", "Status: Accepted", Clear),
            ("adr/ADR-007-queues.md", "ADR 007 Queues", "Status: Accepted", Clear),
            ("adr/ADR-007-code-review.md", "ADR-007: Code review", WHOLE, Clear),
            ("adr/ADR-007-audit-trail.md", "ADR 007 Audit trail", WHOLE, Clear),
            ("research/ADR-007-queues.md", "ADR-007: Queues", WHOLE, Clear),
            ("adr/01-queues.md", "Queues", WHOLE, Clear),
            ("adr/0007-queues.md", "Queues", "", NameOnly),
            ("adr/ADR-007-code-review.md", "ADR-007: Code review", "", Doubtful),
            ("adr/ADR-007-amendment.md", "ADR-007: Two queues", WHOLE, Doubtful),
            ("adr/ADR-007-audit.md", "ADR-007 Audit trail", "Status: Accepted", Doubtful),
            ("adr/ADR-007-v2.md", "ADR-007-v2: Queues", WHOLE, Doubtful),
            ("adr/ADR-007-b.md", "ADR-007 Implementation: Queues", "", NotARecord),
            ("adr/ADR-007-gaps.md", "ADR-007 Gaps", "", Doubtful),
            ("adr/ADR-007-security.md", "Security review of ADR-007", "Status: Approved", NotARecord),
            ("adr/ADR-007-b.md", "ADR-007: Debate log", "Status: Accepted", NotARecord),
            ("reviews/ADR-007-queues.md", "ADR-007: Queues", "Status: Done", NotARecord),
            ("plans/ADR-007-rollout.md", "ADR-007: Rollout", "", NotARecord),
            ("decisions/01-overview.md", "Overview", "", NotARecord),
        ] {
            let note = sample(path, &format!("# {heading}\n\n{body}"));
            assert_eq!(RecordLikelihood::of(&note), expected, "{path}: {heading}");
            assert_eq!(note.card.record.is_none(), expected == NotARecord, "{path}: {heading}");
        }
    }
}
