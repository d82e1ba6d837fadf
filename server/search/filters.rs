//! Narrows a search by type, tag, date and place. To add a filter on something that a note says, give it a `Class` in
//! `terms.rs`, list its values in `Source::for_each_label`, and add a field here and its check in `allow`.
//!
//! A *document* is a whole note, or one item of a dialect whose items are found one by one, such as an atom. Its type,
//! kind, scope, category and tags are its *labels*, each indexed as a hash, or *term*.

use std::path::PathBuf;

use jiff::civil::Date;
use rustc_hash::FxHashSet;

use super::indexed_file::{Document, IndexedFile};
use super::terms::Class;

#[derive(Clone, Debug, Default)]
pub struct Filters {
    /// The note's `type`, such as `feedback`, or an atom's, such as `fact`.
    pub note_type: Option<String>,
    /// The note's kind, or its dialect's default. A record's is `decision`.
    pub kind: Option<String>,
    /// One of the values of `scope` in the front matter.
    pub scope: Option<String>,
    /// The value of an item's `@category` comment.
    pub category: Option<String>,
    pub tag: Option<String>,
    /// The first day to keep. With this or `before`, a note with no date is left out.
    pub since: Option<Date>,
    /// The first day to leave out.
    pub before: Option<Date>,
    /// Whether to include superseded and archived notes. `order.rs` applies this field, and `allow` does not.
    pub all: bool,
    pub status: Option<crate::note::Status>,
    /// Keeps only what lies at or under this path.
    pub under: Option<PathBuf>,
    /// Keeps only these notes.
    pub among: Option<FxHashSet<PathBuf>>,
    /// A note to leave out: the one that the query was made from.
    pub except: Option<PathBuf>,
}

impl Filters {
    /// Whether the document passes every filter that is set.
    pub(super) fn allow(&self, file: &IndexedFile, document: &Document) -> bool {
        let labels = [
            (Class::Type, &self.note_type),
            (Class::Kind, &self.kind),
            (Class::Scope, &self.scope),
            (Class::Tag, &self.tag),
            (Class::Category, &self.category),
        ];
        let has_label = |(class, wanted): (Class, &Option<String>)| {
            // A user may write a value as the note does: `:fact` for an atom's type, or `#deploy` for a tag.
            let term = wanted.as_ref().map(|value| class.term(value.trim_start_matches([':', '#'])));
            term.is_none_or(|term| document.has(term))
        };
        let path = file.path.as_path();
        self.under.as_ref().is_none_or(|folder| path.starts_with(folder))
            && self.among.as_ref().is_none_or(|notes| notes.contains(path))
            && self.except.as_deref() != Some(path)
            && self.status.is_none_or(|status| file.status == status)
            && labels.into_iter().all(has_label)
            && self.allows_day(file.date_of(document))
    }

    /// Whether the day passes `since` and `before`.
    pub(super) fn allows_day(&self, day: Option<Date>) -> bool {
        let period = self.since.unwrap_or(Date::MIN)..self.before.unwrap_or(Date::MAX);
        self.since.or(self.before).is_none() || day.is_some_and(|day| period.contains(&day))
    }
}
