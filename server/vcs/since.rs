//! What a branch has changed since it left another, with the work that is not committed yet.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changed::{CommitListing, CommittedFile, edited_or_deleted};
use super::code::untracked_files;
use super::index::index_entries;
use super::objects::{read_objects, sizes};
use super::program::{GitError, HISTORY_TIMEOUT, Subcommand, git};
use super::{checkout_of, common_git_folder};
use crate::disk::{Disk, MAX_FILE_BYTES};
use crate::syntax::paths::is_markdown;

/// A file that is not Markdown and is larger than this is taken for data. Its old text counts as empty.
const MAX_OTHER_FILE_BYTES: usize = 1024 * 1024;

/// The arguments with which `git fetch` gets every branch. A shallow clone by itself fetches only its own.
const ALL_BRANCHES: &str = r#"origin "+refs/heads/*:refs/remotes/origin/*""#;

/// How the working files differ from the *base*, the commit at which the branch left the other.
pub struct BranchChanges {
    /// The top of the checkout.
    pub top: PathBuf,
    /// The base's id.
    pub base: String,
    /// The path of every file that the base has, relative to `top`.
    pub base_files: Vec<String>,
    pub files: Vec<BranchFile>,
}

/// A file that the branch added, edited or deleted. A move is a deletion and an addition.
pub struct BranchFile {
    pub path: PathBuf,
    /// `None` if the branch added it.
    pub old_text: Option<Arc<String>>,
    pub is_deleted: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SinceError {
    #[error("--since needs a git checkout, and this folder is in none")]
    NoCheckout,
    #[error(
        "git cannot compare HEAD with `{0}`; name a branch or a commit that this clone has, such as origin/main, or run `git fetch {ALL_BRANCHES}`"
    )]
    UnknownRevision(String),
    #[error("`{0}` has no commit in common with HEAD")]
    Unrelated(String),
    #[error(
        "this clone is shallow, and does not reach back to `{0}`; run `git fetch --unshallow {ALL_BRANCHES}`, or give actions/checkout `fetch-depth: 0`"
    )]
    Shallow(String),
    #[error("this clone lacks the earlier versions of some files; clone it again without --filter")]
    Partial,
    #[error("git failed or took too long, so the branch cannot be compared")]
    Git,
}

impl From<GitError> for SinceError {
    fn from(_: GitError) -> Self {
        Self::Git
    }
}

impl BranchChanges {
    /// Compares the checkout that `folder` is in with its merge base with `revision`.
    pub fn read(disk: &Disk, folder: &Path, revision: &str) -> Result<Self, SinceError> {
        let top = checkout_of(disk, folder).ok_or(SinceError::NoCheckout)?;
        // What the base has and what the checkout has are independent questions, so they are asked side by side.
        let read_base = || -> Result<_, SinceError> {
            let base = merge_base(disk, top, revision)?;
            let listing = CommitListing::read(top, &base)?;
            Ok((base, listing))
        };
        let (base, (index, untracked)) =
            rayon::join(read_base, || rayon::join(|| index_entries(disk, top), || untracked_files(top)));
        let (base, listing) = base?;
        let index = index?;
        let untracked = untracked?;
        let entries: Vec<CommittedFile> = listing.files().collect();
        let mut files = with_old_texts(disk, top, &edited_or_deleted(disk, top, &entries, &index)?)?;
        let in_base: FxHashSet<&str> = entries.iter().map(|entry| entry.path).collect();
        let present = index.keys().map(String::as_str).chain(untracked.iter().map(String::as_str));
        let added = present.filter(|path| !in_base.contains(path)).map(|path| top.join(path));
        files.extend(added.map(|path| BranchFile { path, old_text: None, is_deleted: false }));
        let base_files = entries.iter().map(|entry| entry.path.to_owned()).collect();
        Ok(Self { top: top.to_owned(), base, base_files, files })
    }

    /// Returns the ids of the branch's commits.
    pub fn commits(&self) -> Result<FxHashSet<String>, SinceError> {
        let ids =
            git(&self.top, Subcommand::RevList).args([&format!("{}..HEAD", self.base), "--"]).output()?;
        Ok(ids.lines().map(str::to_owned).collect())
    }
}

fn merge_base(disk: &Disk, top: &Path, revision: &str) -> Result<String, SinceError> {
    const NO_COMMON_COMMIT: i32 = 1;
    let (code, printed) = git(top, Subcommand::MergeBase).args([revision, "HEAD"]).run(String::new())?;
    match code {
        0 => Ok(String::from_utf8_lossy(&printed).trim().to_owned()),
        _ if disk.exists(&common_git_folder(disk, top).join("shallow")) => {
            Err(SinceError::Shallow(revision.into()))
        }
        NO_COMMON_COMMIT => Err(SinceError::Unrelated(revision.into())),
        _ => Err(SinceError::UnknownRevision(revision.into())),
    }
}

fn with_old_texts(
    disk: &Disk,
    top: &Path,
    changed: &[&CommittedFile],
) -> Result<Vec<BranchFile>, SinceError> {
    let plain: Vec<&CommittedFile> = changed.iter().copied().filter(|entry| entry.is_plain_file).collect();
    let ids: Vec<&str> = plain.iter().map(|entry| entry.id).collect();
    let mut wanted = Vec::new();
    for (entry, size) in plain.iter().zip(sizes(top, &ids)?) {
        let max_bytes = if is_markdown(entry.path) { MAX_FILE_BYTES } else { MAX_OTHER_FILE_BYTES };
        if size.ok_or(SinceError::Partial)? <= max_bytes {
            wanted.push(entry.id);
        }
    }
    let old_texts = read_objects(top, &wanted, HISTORY_TIMEOUT)?
        .into_iter()
        .map(|text| Arc::new(text.unwrap_or_default()));
    let by_id: FxHashMap<&str, Arc<String>> = wanted.iter().copied().zip(old_texts).collect();
    let file = |entry: &&CommittedFile| {
        let path = top.join(entry.path);
        let old_text = Some(by_id.get(entry.id).cloned().unwrap_or_default());
        BranchFile { is_deleted: !disk.exists(&path), path, old_text }
    };
    Ok(changed.iter().map(file).collect())
}
