//! Turns scored passages into the list of results: applies the filters and the notes' statuses, and keeps one passage
//! of each note, or a few of a note that holds many lessons.
//!
//! A *document* is a whole note, or one item of a dialect whose items are found one by one, such as an atom. A
//! passage's *topic* numbers its section or long list item, which stands for one lesson.

use std::cmp::{Ordering, Reverse};

use rustc_hash::FxHashMap;

use super::filters::Filters;
use super::indexed_file::Document;
use super::rank::{Located, Scored};

/// The most hits from one note of many lessons.
const MAX_PER_DOCUMENT: usize = 3;
/// The share of its score that a note's second or third passage keeps, so that the passage comes after other notes that
/// are nearly as good.
const FURTHER_PASSAGE_SHARE: f32 = 0.8;

/// A passage that was found, and the document that is shown for it: its own, or that of its successor.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub matched: Scored<'a>,
    pub shown: Located<'a>,
    /// Whether a better passage of the same document was found too.
    pub is_further: bool,
}

impl<'a> Found<'a> {
    /// Applies the filters, and the policy on status: unless `filters.all` is set, a superseded note gives way to its
    /// successor, and a retired one is left out. `in_force` is the file that stands for a note: itself, its last
    /// successor, or none.
    fn new(matched: Scored<'a>, filters: &Filters) -> Option<Self> {
        let mut shown = matched.source;
        if !filters.all && shown.file.in_force != Some(shown.file.id) {
            shown.file = shown.tree.file(shown.file.in_force?)?;
            // A successor has no documents if it is not searched, and then nothing is shown.
            shown.document = shown.file.documents.first()?;
        }
        if !filters.allow(shown.file, shown.document) {
            return None;
        }
        Some(Self { matched, shown, is_further: false })
    }

    pub fn is_successor(&self) -> bool {
        self.shown.file.id != self.matched.source.file.id
    }
}

/// Returns the results: the best first, and of equals the newest. A document gives its best passage. A document that
/// holds many lessons may give more passages, each from another topic, unless it is shown in place of a note that it
/// supersedes.
pub fn in_order<'a>(passages: impl IntoIterator<Item = Scored<'a>>, filters: &Filters) -> Vec<Found<'a>> {
    let mut found: Vec<Found> =
        passages.into_iter().filter_map(|passage| Found::new(passage, filters)).collect();
    found.sort_by(best_first);
    // A document has no id, so its address tells it from the others.
    let mut topics_shown: FxHashMap<*const Document, Vec<Option<u32>>> = FxHashMap::default();
    found.retain_mut(|result| {
        let document = result.shown.document;
        let topics = topics_shown.entry(document).or_default();
        let topic = document.passages.get(result.matched.position).map(|passage| passage.topic);
        if !topics.is_empty() {
            let is_new_lesson =
                topics.len() < MAX_PER_DOCUMENT && !topics.contains(&topic) && !result.is_successor();
            if !is_new_lesson || !document.has_many_topics() {
                return false;
            }
            result.is_further = true;
            result.matched.score *= FURTHER_PASSAGE_SHARE;
        }
        topics.push(topic);
        true
    });
    // The scores of further passages were lowered.
    found.sort_by(best_first);
    found
}

fn best_first(a: &Found, b: &Found) -> Ordering {
    let newest = |found: &Found| Reverse(found.shown.file.date_of(found.shown.document));
    let by_score = b.matched.score.total_cmp(&a.matched.score);
    by_score
        .then_with(|| newest(a).cmp(&newest(b)))
        .then_with(|| a.shown.file.path.as_os_str().cmp(b.shown.file.path.as_os_str()))
}
