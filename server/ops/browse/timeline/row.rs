//! What the timeline shows of one note.

use std::path::Path;

use super::dated_note::DatedNote;
use super::index_text;
use crate::engine::Scope;
use crate::note::{Mask, Note, PublicText, summary};
use crate::ops::browse::facets::types_of;
use crate::ops::lookup::find_served;
use crate::syntax::Span;
use crate::syntax::text::shorten;
use crate::workspace::{mask_in_tree, status};

const MAX_SECTION_LEN: usize = 600;
/// A *recap* is a note that summarises one session. Its row shows the text under these headings.
const RECAP_SECTIONS: [&str; 4] = ["Request", "Learned", "Completed", "Next steps"];

pub struct TimelineRow {
    pub path: PublicText,
    pub title: PublicText,
    pub summary: PublicText,
    /// The time of day, if the file was saved on the day under which the row is listed.
    pub time: Option<PublicText>,
    pub change_badge: Option<&'static str>,
    /// Short badges, such as `private`, `decision` or `superseded`.
    pub labels: Vec<PublicText>,
    /// The title and the Markdown of each excerpt: a recap's `RECAP_SECTIONS`, or an index's latest lines.
    pub sections: Vec<(&'static str, PublicText)>,
}

impl TimelineRow {
    /// Returns `None` if the note has gone, or is not one that the viewer may show.
    pub(super) fn new(scope: &Scope, path: &Path, dated: &DatedNote) -> Option<Self> {
        let (tree, id) = find_served(scope, path)?;
        let note = tree.note(id);
        let status = status(tree, id);
        let card = &note.card;
        let mask = mask_in_tree(tree, note);
        let mut labels = Vec::new();
        if card.is_private {
            labels.push("private".into());
        }
        labels.extend(types_of(card));
        // Every recap has the status "history", so that would say nothing.
        if !status.is_current() && !card.is_recap {
            labels.push(status.name().into());
        }
        let mut sections = Vec::new();
        if card.is_recap {
            let titled = |title| Some((title, section(note, &mask, title)?));
            sections.extend(RECAP_SECTIONS.into_iter().filter_map(titled));
        } else if let Some(first_text) = &dated.first_index_text {
            sections.extend(index_text::latest_lines(note, &mask, first_text));
        }
        let time = dated.saved_time().filter(|time| Some(time.date()) == dated.day);
        Some(Self {
            path: scope.name(path),
            // Most indexes are headed "Memory", or not at all.
            title: if card.kind.is_list() { card.path_part(|path| path) } else { card.title.clone() },
            // The excerpts show the text already, so no paragraph stands in for a missing description.
            summary: if sections.is_empty() { summary(note, &mask) } else { card.description.clone() },
            time: time.map(|time| PublicText::from_outside(time.strftime("%H:%M"))),
            change_badge: dated.change_badge,
            labels,
            sections,
        })
    }
}

/// Returns the start of the text under a heading.
fn section(note: &Note, mask: &Mask, title: &str) -> Option<PublicText> {
    let mut headings = note.markdown.headings.iter();
    let heading = headings
        .find(|heading| note.slice(heading.title).eq_ignore_ascii_case(title) && !mask.hides(heading.span))?;
    let end =
        headings.find(|later| later.level <= heading.level).map_or(note.text.len(), |next| next.span.start());
    // `shown` leaves a mark where text is hidden, while `public`, as in `summary`, leaves private text out.
    let parts = note.markdown.outside_comments(Span::new(heading.span.end(), end));
    let text = PublicText::join(parts.into_iter().map(|part| mask.shown(part)), "")
        .map(|text| shorten(text.trim(), MAX_SECTION_LEN));
    (!text.is_empty()).then_some(text)
}
