//! The ignore rules by which memls skips files when it walks folders. memls reads these rules itself, whereas
//! `check_ignore` asks git which files it ignores.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{GIT_FOLDER, exclude_file};
use crate::disk::{Disk, MAX_FILE_BYTES};
use crate::syntax::paths::name_of;
use crate::syntax::text::without_bom;

const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

/// Whether the user's own ignore file, which holds in every checkout, covers `path`. It is the fallback for when git
/// cannot be asked.
pub fn is_globally_ignored(checkout: &Path, path: &Path) -> bool {
    // An error in that file is passed over, and the rules that could be read count.
    let (rules, _) = GitignoreBuilder::new(checkout).build_global();
    path.strip_prefix(checkout)
        .is_ok_and(|below| rules.matched_path_or_any_parents(below, /* is_dir */ false).is_ignore())
}

pub fn is_ignore_file(path: &Path) -> bool {
    IGNORE_FILES.contains(&name_of(path))
}

/// A linked list of ignore rules: a folder's own, then those of the folders above it.
#[derive(Clone, Default)]
pub struct IgnoreRules(Option<Arc<(Arc<Gitignore>, IgnoreRules)>>);

impl IgnoreRules {
    /// Adds the rules by which a walk skips files in `folder`: the project's own, `.ignore` included. `has` tells
    /// whether the folder has a file or folder of some name.
    pub fn enter(&mut self, folder: &Path, has: &dyn Fn(&str) -> bool, disk: &Disk, cache: &IgnoreCache) {
        let mut files: Vec<PathBuf> =
            IGNORE_FILES.into_iter().filter(|name| has(name)).map(|name| folder.join(name)).collect();
        if has(GIT_FOLDER) {
            // No rule from outside a checkout holds inside it.
            *self = Self::default();
            // This is `.git/info/exclude`. It goes first, as later patterns override earlier ones.
            files.insert(0, exclude_file(disk, folder));
        }
        // Git reads these files as bytes, so a file with a comment that is not UTF-8 must still be read.
        let texts: Vec<_> =
            files.iter().filter_map(|file| disk.read_start_lossy(file, MAX_FILE_BYTES as u64)).collect();
        if !texts.is_empty() {
            *self = Self(Some(Arc::new((cache.get_or_compile(folder, texts), self.clone()))));
        }
    }

    /// Whether a walk skips `path`. The nearest folder with a matching pattern decides, so its `!name` overrides a
    /// pattern in a folder above.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let nearest_first = std::iter::successors(self.0.as_deref(), |(_, outer)| outer.0.as_deref());
        let mut matches = nearest_first.map(|(rules, _)| rules.matched(path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

/// Each folder's compiled rules, with the texts of its ignore files. Compiling takes far longer than reading, so the
/// rules are kept while the texts stay the same.
#[derive(Default)]
pub struct IgnoreCache(DashMap<PathBuf, (Vec<String>, Arc<Gitignore>)>);

impl IgnoreCache {
    fn get_or_compile(&self, folder: &Path, texts: Vec<String>) -> Arc<Gitignore> {
        // A large project has thousands of folders, and a walk meets each only once, so few are worth keeping.
        const MAX_KEPT: usize = 64;
        if let Some(kept) = self.0.get(folder).filter(|kept| kept.0 == texts) {
            return kept.1.clone();
        }
        let mut builder = GitignoreBuilder::new(folder);
        for line in texts.iter().flat_map(|text| without_bom(text).lines()) {
            // Git skips a malformed pattern too.
            _ = builder.add_line(None, line);
        }
        let rules = Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()));
        if self.0.len() >= MAX_KEPT {
            self.0.clear();
        }
        self.0.insert(folder.to_owned(), (texts, rules.clone()));
        rules
    }
}
