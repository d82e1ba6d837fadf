//! A tree whose files were listed but not read. Search uses it to tell whether its cached index is
//! current without reading every note.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Layout, Scan, ScanDepth, Tree, Workspace, parallel_map};

pub struct ListedTree {
    pub root: PathBuf,
    /// The root with every symbolic link followed.
    pub real_root: PathBuf,
    /// Whether every file under the root is memory. If not, the tree is a group of only those files that were judged to
    /// be.
    pub is_dedicated: bool,
    pub files: Vec<PathBuf>,
}

impl ListedTree {
    /// Lists the dedicated tree at `root`. `None` if it has no notes.
    pub(super) fn of_dedicated(layout: &Layout, root: &Path) -> Option<Self> {
        let scan = Scan::list_only(layout, root, ScanDepth::All, /* skipped_folders */ &[]);
        // `listed` maps the root of each dedicated tree that the scan met to the paths of its files.
        let files = scan.listed?.remove(root)?;
        Some(Self {
            root: root.to_owned(),
            real_root: layout.disk.real_path(root),
            is_dedicated: true,
            files,
        })
    }

    /// Returns a hash of what decides how the files are read, other than their text: the settings, and this build of memls.
    pub fn settings_hash(&self, layout: &Layout) -> u64 {
        let mut hasher = Xxh3Default::new();
        crate::cache::build_id().hash(&mut hasher);
        for settings in layout.settings_under(&self.root) {
            settings.file.as_ref().map(|file| (file, layout.disk.text(file))).hash(&mut hasher);
            // The secret patterns decide what is masked, and some are inherited from other settings files.
            settings.scanner.extra.iter().for_each(|(_, pattern)| pattern.as_str().hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Returns the same tree with only these files.
    pub fn with_files(&self, files: Vec<PathBuf>) -> Self {
        Self {
            root: self.root.clone(),
            real_root: self.real_root.clone(),
            is_dedicated: self.is_dedicated,
            files,
        }
    }

    /// Reads the listed files into a `Tree`. A file that was deleted after the listing is left out.
    pub fn read(&self, layout: &Arc<Layout>) -> Tree {
        let mut tree = if self.is_dedicated {
            Tree::new_dedicated(layout, &self.root)
        } else {
            Tree::new_grouped(layout, &self.root)
        };
        // `layout.read` also checks that any symbolic link on the way is trusted, which the walk of a dedicated tree
        // has done.
        let contents_of =
            |path: &Path| if self.is_dedicated { layout.disk.read(path) } else { layout.read(path) };
        let read = |path: &PathBuf| Some(tree.read_note(path, contents_of(path)?).into());
        tree.put_all(parallel_map(&self.files, read).into_iter().flatten().collect());
        tree
    }

    /// Whether `path` is in this tree, or the tree is under `path`.
    pub fn overlaps(&self, path: &Path) -> bool {
        self.root.starts_with(path)
            || (self.is_dedicated && path.starts_with(&self.root))
            || self.files.iter().any(|file| file.starts_with(path))
    }
}

impl Workspace {
    /// Returns an empty workspace that will read instruction files, such as `CLAUDE.md`, but only list the files of trees.
    pub fn listing(layout: Arc<Layout>) -> Self {
        Self { layout, is_listing_only: true, ..Self::default() }
    }

    /// Takes out the trees that were only listed, so a second call returns none. If a dedicated tree was also found
    /// through a symbolic link, it is returned once, under its real path.
    pub fn take_listed(&mut self) -> Vec<ListedTree> {
        let listed = std::mem::take(&mut self.listed_dedicated).into_iter().map(|(root, mut files)| {
            // Paths compare faster as plain bytes than by their components.
            files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
            files.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
            ListedTree { real_root: self.disk().real_path(&root), root, is_dedicated: true, files }
        });
        let mut trees: Vec<ListedTree> = listed.collect();
        // Among several paths to one folder, the path with no symbolic link sorts first, so `dedup_by` keeps it.
        trees.sort_by_cached_key(|tree| (tree.real_root.clone(), tree.root != tree.real_root));
        trees.dedup_by(|a, b| a.real_root == b.real_root);
        for (root, files) in std::mem::take(&mut self.listed_groups) {
            trees.push(ListedTree {
                real_root: self.disk().real_path(&root),
                root,
                is_dedicated: false,
                files,
            });
        }
        trees
    }
}
