//! A tree's collection, kept in step with the tree and with the cache.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::cache::CacheFile;
use crate::drift::mentions::path_mentions;
use crate::drift::stale_paths::{Code, StalePath};
use crate::note::Note;
use crate::progress::Progress;
use crate::search::{Catalog, Collection, Row, Vectors};
use crate::syntax::paths::{parent_of, with_forward_slashes};
use crate::vcs;
use crate::workspace::{Layout, ListedTree, Tree};

pub(super) struct CachedIndex {
    pub collection: Collection,
    layout: Arc<Layout>,
    /// That of the tree that was catalogued, if it was read. No note is kept, so a server holds no old text.
    revision: Option<u64>,
    is_catalog_saved: bool,
    /// Whether the catalog is newer than the one in the cache was.
    pub is_rebuilt: bool,
}

impl CachedIndex {
    /// Takes the catalog from the cache if no file has changed, and else reads the tree.
    pub fn of_listed(layout: &Arc<Layout>, listed: ListedTree, progress: &dyn Progress) -> Self {
        let mut stored = Self::empty(layout, &listed.root);
        let (stamps, earlier) = (listed.fingerprint(layout), stored.cached_catalog());
        if stamps.is_some() && stamps == earlier.stamps {
            stored.collection.catalog = earlier;
        } else {
            let tree = listed.read(layout);
            stored.rebuild(&tree, &listed.files, earlier, progress);
            stored.collection.catalog.stamps = stamps;
            stored.is_catalog_saved = false;
            // Freeing a large tree takes longer than the search.
            std::thread::spawn(move || drop(tree));
        }
        stored.collection.files = listed.files;
        stored
    }

    /// Catalogs a tree that has been read. `earlier` is returned if it is of the same notes.
    pub fn of_tree(tree: &Tree, earlier: Option<Self>) -> Self {
        let (mut stored, catalog) = match earlier {
            Some(earlier) if earlier.revision == Some(tree.revision()) => return earlier,
            Some(mut earlier) => {
                let catalog = std::mem::take(&mut earlier.collection.catalog);
                (earlier, catalog)
            }
            None => {
                let stored = Self::empty(&tree.layout, &tree.root);
                let catalog = stored.cached_catalog();
                (stored, catalog)
            }
        };
        stored.layout = tree.layout.clone();
        stored.revision = Some(tree.revision());
        let mut files: Vec<PathBuf> = tree.notes().map(|note| note.path.clone()).collect();
        files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        stored.rebuild(tree, &files, catalog, &());
        stored.collection.files = files;

        stored
    }

    fn empty(layout: &Arc<Layout>, root: &Path) -> Self {
        Self {
            collection: Collection { root: root.to_owned(), ..Collection::default() },
            layout: layout.clone(),
            revision: None,
            is_catalog_saved: true,
            is_rebuilt: false,
        }
    }

    fn rebuild(&mut self, tree: &Tree, files: &[PathBuf], earlier: Catalog, progress: &dyn Progress) {
        let mut catalog = Catalog::build(tree, files, &earlier, progress);
        if catalog.rows == earlier.rows && catalog.unread == earlier.unread {
            catalog.stamps = earlier.stamps;
        } else {
            (self.is_catalog_saved, self.is_rebuilt) = (false, true);
        }
        self.collection.catalog = catalog;
    }

    fn cache_file(&self, kind: &str) -> CacheFile {
        CacheFile::new(self.layout.environment.cache_folder.as_deref(), kind, &self.collection.root)
    }

    fn cached_catalog(&self) -> Catalog {
        let Some((mut catalog, postings)) = self.cache_file("words").read_with_bytes::<Catalog>() else {
            return Catalog::default();
        };
        catalog.postings = postings;
        catalog
    }

    fn cached_vectors(&self) -> Option<Vectors> {
        let (mut vectors, values) = self.cache_file("vectors").read_with_bytes::<Vectors>()?;
        vectors.values = values;
        Some(vectors)
    }

    /// Loads the vectors that the cache has from this model, unless they are loaded already.
    pub fn load_vectors(&mut self, model: u64) {
        if self.collection.vectors.model != model {
            let cached = self.cached_vectors().filter(|vectors| vectors.model == model);
            self.collection.vectors = cached.unwrap_or_else(|| Vectors::new(model));
        }
    }

    pub fn has_saved_vectors(&self) -> bool {
        self.collection.catalog.rows.is_empty() || self.cached_vectors().is_some()
    }

    pub fn save_vectors(&mut self) {
        self.collection.vectors.keep_only(&self.collection.catalog);
        self.cache_file("vectors")
            .write_with_bytes(&self.collection.vectors, &self.collection.vectors.values);
    }

    /// Gives each undated note the day on which its file changed, if git can tell within `timeout`.
    pub fn add_dates(&mut self, timeout: Duration) {
        let Collection { root, files, catalog, .. } = &mut self.collection;
        let needs_date = |row: &Row| row.is_undated && row.date.is_none();
        let wanting = catalog.rows.iter().filter(|row| needs_date(row));
        let paths: Vec<&Path> = wanting.filter_map(|row| Some(files.get(row.file)?.as_path())).collect();
        if paths.is_empty() {
            return;
        }
        let days = vcs::days_changed(&self.layout.disk, root, &paths, timeout);
        for row in catalog.rows.iter_mut().filter(|row| needs_date(row)) {
            row.date = files.get(row.file).and_then(|path| days.get(path)).copied();
        }
        self.is_catalog_saved &= days.is_empty();
    }

    /// Writes the catalog if it has changed. The cache then loses the vectors of text that is gone or now private.
    pub fn save_catalog(&mut self) {
        if std::mem::replace(&mut self.is_catalog_saved, true) {
            return;
        }
        let catalog = &self.collection.catalog;
        self.cache_file("words").write_with_bytes(catalog, &catalog.postings);
        if let Some(mut vectors) = self.cached_vectors()
            && vectors.keep_only(catalog)
        {
            self.cache_file("vectors").write_with_bytes(&vectors, &vectors.values);
        }
    }

    /// Returns the note's paths that git shows to have moved or gone. With no history, nothing is worth a walk.
    pub fn stale_paths(&self, note: &Note, files: Option<&vcs::KnownFiles>) -> Vec<StalePath> {
        if path_mentions(note).next().is_none() {
            return Vec::new();
        }
        let (layout, root) = (&*self.layout, &self.collection.root);
        let own = || Some(layout.folder_info(root).project?.to_path_buf());
        let has_history = |project: &PathBuf| {
            vcs::checkout_of(&layout.disk, project).is_some_and(|top| vcs::head(&layout.disk, top).is_some())
        };
        let Some(project) = layout.roots.home_projects.get(root).cloned().or_else(own).filter(has_history)
        else {
            return Vec::new();
        };
        Code { layout, files: files.unwrap_or(&layout.git.files), project: &project, root }.stale_paths(note)
    }

    /// Reads the note at that position among the files.
    pub fn note(&self, file: usize) -> Option<Arc<Note>> {
        let (layout, path) = (&self.layout, self.collection.files.get(file)?);
        let rel = with_forward_slashes(path.strip_prefix(&self.collection.root).ok()?);
        let (contents, settings) = (layout.disk.read(path)?, layout.settings_at(parent_of(path)));
        Some(Arc::new(Note::read_as(
            layout.purpose_of(path),
            path.clone(),
            &rel,
            contents,
            &settings.scanner,
        )))
    }
}
