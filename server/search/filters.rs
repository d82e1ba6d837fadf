//! Narrows a search by type, tag, date and place.

use std::path::PathBuf;

use jiff::civil::Date;

use super::Collection;
use super::catalog::Row;
use super::terms::Class;

#[derive(Clone, Debug, Default)]
pub struct Filters {
    pub note_type: Option<String>,
    pub kind: Option<String>,
    pub scope: Option<String>,
    pub category: Option<String>,
    pub tag: Option<String>,
    pub since: Option<Date>,
    pub before: Option<Date>,
    /// Whether to include superseded and archived notes.
    pub all: bool,
    pub status: Option<crate::note::Status>,
    /// Keeps only what lies at or under this path.
    pub under: Option<PathBuf>,
    /// A note to leave out: the one that the query was made from.
    pub except: Option<PathBuf>,
}

impl Filters {
    pub(super) fn allow(&self, collection: &Collection, row: &Row) -> bool {
        let labels = [
            (Class::Type, &self.note_type),
            (Class::Kind, &self.kind),
            (Class::Scope, &self.scope),
            (Class::Tag, &self.tag),
            (Class::Category, &self.category),
        ];
        let has_label = |(class, wanted): (Class, &Option<String>)| {
            let term = wanted.as_ref().map(|it| class.term(it.trim_start_matches([':', '#'])));
            term.is_none_or(|term| collection.catalog.has(row, term))
        };
        let (path, period) =
            (collection.path_of(row), self.since.unwrap_or(Date::MIN)..self.before.unwrap_or(Date::MAX));
        self.under.as_ref().is_none_or(|folder| path.starts_with(folder))
            && self.except.as_deref() != Some(path)
            && self.status.is_none_or(|status| row.status == status)
            && labels.into_iter().all(has_label)
            && (self.since.or(self.before).is_none() || row.date.is_some_and(|date| period.contains(&date)))
    }
}
