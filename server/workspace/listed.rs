//! A dedicated tree whose files were listed but not read. Search uses it to tell whether its cached index is
//! current without reading every note.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Layout, Tree, Workspace, parallel_map, update_reach};

pub struct ListedTree {
    pub root: PathBuf,
    /// The root with every symbolic link followed.
    pub real_root: PathBuf,
    /// The tree's files, in order of their paths' bytes.
    pub files: Vec<PathBuf>,
}

impl ListedTree {
    /// Returns a value that differs once any file has come, gone or been written, or the settings have changed.
    /// `None` if a file was written so lately that its next write might not show.
    pub fn fingerprint(&self, layout: &Layout) -> Option<u64> {
        let now = SystemTime::now();
        let stamps = parallel_map(&self.files, |path| layout.disk.stamp(path));
        let mut hasher = Xxh3Default::new();
        // Another build of memls may read the same files differently.
        (crate::cache::build_id(), &stamps).hash(&mut hasher);
        for settings in layout.settings_under(&self.root) {
            settings.file.as_ref().map(|file| (file, layout.disk.text(file))).hash(&mut hasher);
            // The secret patterns decide what is masked, and some are inherited from other settings files.
            settings.scanner.extra.iter().for_each(|(_, pattern)| pattern.as_str().hash(&mut hasher));
        }
        self.files.iter().for_each(|path| path.as_os_str().hash(&mut hasher));
        stamps.iter().all(|stamp| stamp.is_settled(now)).then(|| hasher.finish())
    }

    /// Reads the files after all, into a tree. One that has gone since is left out.
    pub fn read(&self, layout: &Arc<Layout>) -> Tree {
        let mut tree = Tree::new_dedicated(layout, &self.root);
        let read = |path: &PathBuf| Some(tree.read_note(path, tree.disk.read(path)?).into());
        tree.put_all(parallel_map(&self.files, read).into_iter().flatten().collect());
        update_reach(&mut tree);
        tree
    }

    /// Whether `path` is in this tree, or the tree is under `path`.
    pub fn overlaps(&self, path: &Path) -> bool {
        path.starts_with(&self.root) || self.root.starts_with(path)
    }
}

impl Workspace {
    /// Returns a workspace that reads other memory as usual, but only lists dedicated trees.
    pub fn listing(layout: Arc<Layout>) -> Self {
        Self { layout, only_lists_trees: true, ..Self::default() }
    }

    /// Returns the trees that were only listed. If a folder was also found through a symbolic link, it is returned
    /// once, under its real path.
    pub fn take_listed(&mut self) -> Vec<ListedTree> {
        let listed = std::mem::take(&mut self.listed).into_iter().map(|(root, mut files)| {
            files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
            files.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
            ListedTree { real_root: self.disk().real_path(&root), root, files }
        });
        let mut trees: Vec<ListedTree> = listed.collect();
        trees.sort_by_cached_key(|tree| (tree.real_root.clone(), tree.root != tree.real_root));
        trees.dedup_by(|a, b| a.real_root == b.real_root);
        trees
    }
}
