//! Finds the files of a commit that have been edited or deleted on the disk. `git diff` would run the checkout's filters,
//! so the files are compared here, by git's object ids, which are hashes of their contents.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::index::IndexEntry;
use super::is_sparse;
use super::objects::ids_on_disk;
use super::program::{GitError, HISTORY_TIMEOUT, Subcommand, git};
use crate::disk::Disk;

/// Every file of one commit, as `git ls-tree` prints them.
pub(super) struct CommitListing(String);

/// One line of the listing, such as `100644 blob <id>\t<path>`.
pub(super) struct CommittedFile<'a> {
    pub path: &'a str,
    pub id: &'a str,
    /// Whether the mode is `100644` or `100755`. It is false for a symbolic link or a submodule.
    pub is_plain_file: bool,
}

impl CommitListing {
    pub fn read(top: &Path, commit: &str) -> Result<Self, GitError> {
        git(top, Subcommand::LsTree).args(["-r", commit]).timeout(HISTORY_TIMEOUT).output().map(Self)
    }

    pub fn files(&self) -> impl Iterator<Item = CommittedFile<'_>> {
        self.0.split_terminator('\0').filter_map(|line| {
            let (fields, path) = line.split_once('\t')?;
            let id = fields.rsplit(' ').next()?;
            Some(CommittedFile { path, id, is_plain_file: fields.starts_with("100") })
        })
    }
}

/// Returns those of a commit's `entries` that the disk lacks, or has with other contents.
pub(super) fn edited_or_deleted<'a>(
    disk: &Disk,
    top: &Path,
    entries: &'a [CommittedFile<'a>],
    index: &FxHashMap<String, IndexEntry>,
) -> Result<Vec<&'a CommittedFile<'a>>, GitError> {
    let is_sparse = is_sparse(disk, top);
    let mut changed = Vec::new();
    // These files may have changed since git's index recorded them, so they must be hashed.
    let mut to_hash = Vec::new();
    for entry in entries {
        let indexed = index.get(entry.path);
        if let Some(indexed) = indexed.filter(|indexed| indexed.is_unchanged_on_disk && entry.is_plain_file) {
            if indexed.id != entry.id {
                changed.push(entry);
            }
            continue;
        }
        let path = top.join(entry.path);
        if !disk.exists(&path) {
            // A sparse checkout leaves out tracked files on purpose.
            if !(is_sparse && indexed.is_some()) {
                changed.push(entry);
            }
        } else if entry.is_plain_file && disk.is_link(&path) {
            changed.push(entry);
        } else if entry.is_plain_file && !entry.path.contains('\n') && disk.try_open(&path).is_ok() {
            // `ids_on_disk` gives git one path on each line, and needs every file to be readable. A file that fails
            // these conditions counts as unchanged.
            to_hash.push(entry);
        }
    }
    let paths: Vec<&str> = to_hash.iter().map(|entry| entry.path).collect();
    let ids = ids_on_disk(top, &paths)?;
    changed.extend(to_hash.into_iter().zip(ids).filter(|(entry, id)| entry.id != id).map(|(entry, _)| entry));
    Ok(changed)
}
