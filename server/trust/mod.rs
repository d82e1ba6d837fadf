//! Keeps a clone from reaching outside itself.
//!
//! Whoever wrote a repository chose its symbolic links, its imports and its settings. So a file that git tracks may
//! lead memls out of the checkout only after `memls trust`. A file that git does not track is the user's own.
//!
//! `store` is the file of what the user has allowed.

pub mod store;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::disk::Disk;
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::vcs;
use store::Grants;

/// A place outside a checkout that a file in the checkout leads to. Symbolic links are resolved in all three paths,
/// except that `source` may itself be a link.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OutsidePath {
    pub checkout: PathBuf,
    /// The symbolic link, or the file whose text names the target.
    pub source: PathBuf,
    pub target: PathBuf,
}

/// Decides whether a path may be followed. All copies of a `Trust` share one set of answers, so that all the refused
/// paths can be reported in one place.
#[derive(Clone, Debug, Default)]
pub struct Trust {
    /// Where the user's grants are kept. `None` if there is no home folder.
    pub store_file: Option<PathBuf>,
    /// Whether each path that has been asked about is allowed.
    answers: Arc<Mutex<BTreeMap<OutsidePath, bool>>>,
}

impl Trust {
    pub fn new(state_folder: Option<&Path>) -> Self {
        Self { store_file: state_folder.map(|folder| folder.join(store::FILE_NAME)), ..Self::default() }
    }

    /// Whether each symbolic link on the way to `path` may be followed.
    pub fn allows_links(&self, disk: &Disk, path: &Path) -> bool {
        // There is no link on the way.
        if disk.resolve_links(path) == path {
            return true;
        }
        // Every link is judged, so that the user is asked about all of them at once.
        let mut refused = links_followed_to(disk, path);
        refused.retain(|link| !self.allows(disk, link, &disk.resolve_links(link)));
        refused.is_empty()
    }

    /// Whether memls may read `path`, which it was led to by a setting or an import in the file `source`.
    pub fn allows_named(&self, disk: &Disk, source: &Path, path: &Path) -> bool {
        // A path within the same checkout can leave it only through a link, which may be the user's own.
        if vcs::checkout_of(disk, parent_of(source)).is_some_and(|top| path.starts_with(top)) {
            return self.allows_links(disk, path);
        }
        // `source` is judged where it really lies. If a symbolic link leads to `source`, that link needs trust as well.
        let target = disk.resolve_links(path);
        self.allows(disk, &disk.resolve_links(source), &target) && self.allows_links(disk, source)
    }

    /// Returns the paths that have been refused so far.
    pub fn refused_paths(&self) -> Vec<OutsidePath> {
        self.answers
            .lock()
            .iter()
            .filter(|(_, is_allowed)| !**is_allowed)
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// Returns the file of the user's grants, if any answer so far depends on it. A server reloads when it changes.
    pub fn file_to_watch(&self) -> Option<&Path> {
        self.store_file.as_deref().filter(|_| !self.answers.lock().is_empty())
    }

    /// Makes each path be judged again, for a server that reads everything anew.
    pub fn forget_answers(&self) {
        self.answers.lock().clear();
    }

    /// Whether `source` may lead to `target`. It may if `source` is in no checkout, if `target` came with the clone, if
    /// the user has granted this pair, or if git does not track `source`.
    fn allows(&self, disk: &Disk, source: &Path, target: &Path) -> bool {
        let Some(checkout) = vcs::checkout_of(disk, parent_of(source)) else { return true };
        if is_part_of_clone(disk, checkout, target) {
            return true;
        }
        let path = OutsidePath { checkout: checkout.into(), source: source.into(), target: target.into() };
        if let Some(&is_allowed) = self.answers.lock().get(&path) {
            return is_allowed;
        }
        let is_allowed = self.is_granted(disk, &path) || !vcs::may_be_tracked(disk, source);
        self.answers.lock().insert(path, is_allowed);
        is_allowed
    }

    /// Whether the user has allowed this with `memls trust`. A file of grants that cannot be read allows nothing, and
    /// that command says why.
    fn is_granted(&self, disk: &Disk, path: &OutsidePath) -> bool {
        let text = self.store_file.as_ref().and_then(|file| disk.read_saved(file)?.ok());
        text.and_then(|text| Grants::parse(&text).ok()).is_some_and(|grants| grants.has(disk, path))
    }
}

/// Whether `target` counts as having come with the repository, so that a link to it needs no trust. Two things inside
/// the checkout do not count, as they may hold the user's credentials: anything in `.git`, and an untracked, readable
/// file that is not Markdown, such as `.env`. All else inside the checkout counts, whether git tracks it or not.
fn is_part_of_clone(disk: &Disk, checkout: &Path, target: &Path) -> bool {
    let Ok(below) = target.strip_prefix(checkout) else { return false };
    let is_readable_non_markdown = || !is_markdown(name_of(target)) && disk.try_open(target).is_ok();
    below.iter().all(|name| !name.eq_ignore_ascii_case(vcs::GIT_FOLDER))
        && (!is_readable_non_markdown() || vcs::may_be_tracked(disk, target))
}

/// Returns each link that opening `path` would follow, those that other links lead through included.
fn links_followed_to(disk: &Disk, path: &Path) -> BTreeSet<PathBuf> {
    let mut links = BTreeSet::new();
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        for ancestor in path.ancestors() {
            let Some((name, target)) = ancestor.file_name().zip(disk.link_target(ancestor)) else { continue };
            let folder = disk.resolve_links(parent_of(ancestor));
            if links.insert(folder.join(name)) {
                pending.push(folder.join(target));
            }
        }
    }
    links
}
