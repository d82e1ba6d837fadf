//! The ignore files that bear on a folder, the nearest first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;

#[derive(Clone, Default)]
pub(super) struct Ignores(Option<Arc<(Arc<Gitignore>, Ignores)>>);

impl Ignores {
    /// For a folder below, with a list of its own.
    pub fn with(self, own: Arc<Gitignore>) -> Self {
        if own.is_empty() { self } else { Self(Some(Arc::new((own, self)))) }
    }

    pub fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let lists = std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref());
        let verdict = lists.map(|(list, _)| list.matched(path, is_folder)).find(|it| !it.is_none());
        verdict.is_some_and(|it| it.is_ignore())
    }
}

type Texts = Vec<Arc<String>>;

/// Compiling a list takes far longer than reading it, so each is kept while its text stays the same.
#[derive(Default)]
pub(super) struct IgnoreLists(Mutex<BTreeMap<PathBuf, (Texts, Arc<Gitignore>)>>);

impl IgnoreLists {
    pub fn compiled(&self, folder: &Path, texts: Texts) -> Arc<Gitignore> {
        // A walk meets each list once, and a large project has thousands.
        const MOST_KEPT: usize = 64;
        if let Some((_, list)) = self.0.lock().get(folder).filter(|(known, _)| *known == texts) {
            return list.clone();
        }
        let mut builder = GitignoreBuilder::new(folder);
        let lines = texts.iter().flat_map(|text| text.trim_start_matches('\u{feff}').lines());
        lines.for_each(|line| drop(builder.add_line(None, line)));
        let list = Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()));
        let mut kept = self.0.lock();
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        kept.insert(folder.to_owned(), (texts, list.clone()));
        list
    }
}
