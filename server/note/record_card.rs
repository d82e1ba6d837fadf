//! What other notes may know of a decision record, which is what its row in the log's index shows.

use super::record::{is_partial, labelled_value, record_heading};
use super::record_likelihood::RecordLikelihood;
use super::{Mask, Note, PublicText, public};
use crate::syntax::Span;
use crate::syntax::dates::date_in;
use crate::syntax::text::one_line;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordCard {
    /// The whole first heading, which a link to the record takes as its text.
    pub heading: PublicText,
    /// The heading without its number.
    pub title: PublicText,
    pub status: PublicText,
    /// As `YYYY-MM-DD` if it can be read as a date, and else as written.
    pub date: PublicText,
    /// The tags in one line, with commas between them.
    pub tags: PublicText,
    /// How sure it is that the file is a record, and not a note about a record, such as a review.
    pub likelihood: RecordLikelihood,
}

impl RecordCard {
    /// Reads the fields through `mask`. The front matter's `title` stands in for a missing heading, and a field that
    /// the record lacks is empty.
    pub(super) fn of(note: &Note, mask: &Mask) -> Self {
        let public = |span: Span| mask.public(span).map(one_line);
        let field = |label| labelled_value(note, label).map(public).unwrap_or_default();
        let front_title = note.value("title").map(|title| mask.public_value(&title));
        let parsed_heading = record_heading(note);
        // `parsed_heading` is `None` if the first heading is a section such as `## Status`, which is no title.
        let heading = note
            .markdown
            .headings
            .first()
            .filter(|_| parsed_heading.is_some())
            .map(|heading| public(heading.title));
        let listed_tags = PublicText::join(note.list("tags").iter().map(|tag| mask.public_value(tag)), ", ");
        let date = field("Date");
        Self {
            heading: heading.or(front_title.clone()).unwrap_or_default(),
            title: parsed_heading
                .map(|heading| public(note.span_of(heading.title)))
                .or(front_title)
                .unwrap_or_default(),
            status: field("Status").map(plain_status),
            date: date_in(&date).map_or(date, |day| public!("{}", day)),
            tags: if listed_tags.is_empty() { field("Tags") } else { listed_tags },
            likelihood: RecordLikelihood::of(note),
        }
    }

    /// Whether its status says that the whole record is superseded. "Accepted (was superseded)" does not. Nor does
    /// "Partly superseded by ADR-6". "Superceded" is a common misspelling.
    pub fn says_superseded(&self) -> bool {
        let status = self.status.to_lowercase();
        // memls keeps the earlier status in brackets when it supersedes a record: `Superseded by 6 (was Accepted)`.
        let current = status.split("(was").next().unwrap_or_default();
        (current.contains("superseded") || current.contains("superceded"))
            && !is_partial(current.split(" by ").next().unwrap_or_default())
    }
}

/// Returns the status without emphasis or a tick box, and with each link as its text. `[x] **Superseded** by
/// [6](0006.md)` gives `Superseded by 6`. Braces, as in `{accepted}`, are left over from the template of MADR, a
/// common format for records.
fn plain_status(status: &str) -> String {
    let mut parts = status.trim_start_matches("[x] ").split("](");
    let mut text = parts.next().unwrap_or_default().to_owned();
    text.extend(parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest)));
    text.replace(['[', '*'], "").trim_matches(['_', '{', '}']).to_owned()
}
