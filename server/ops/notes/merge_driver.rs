//! Merges two versions of an index for git, which hands them over as temporary files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::NotesError;
use crate::disk::Disk;
use crate::ops::error::Result;
use crate::refactor::git_merge::{Markers, git_merge};
use crate::vcs;
use crate::write;

pub struct MergeDriver {
    /// The common ancestor.
    pub base: PathBuf,
    /// The current branch's version. The result is written over it.
    pub ours: PathBuf,
    pub theirs: PathBuf,
    /// The names of the base, ours and theirs, for the conflict markers. Git may give fewer than three.
    pub labels: Vec<String>,
    /// The length of a conflict marker such as `<<<<<<<`.
    pub marker_size: u16,
}

impl MergeDriver {
    /// Returns whether the result is free of conflicts. After an error, `ours` is as it was.
    pub fn run(&self) -> Result<bool> {
        let ours = read(&self.ours)?;
        let base = read(&self.base)?;
        let theirs = read(&self.theirs)?;
        // Before 2.44, git passes the placeholders of the labels, such as `%X`, on as they are.
        let label = |at: usize, usual| {
            self.labels.get(at).filter(|label| !label.starts_with('%')).map_or(usual, String::as_str)
        };
        // The labels come with the base first, but a conflict shows ours first.
        let markers = Markers {
            size: self.marker_size.into(),
            labels: [label(1, "ours"), label(0, "base"), label(2, "theirs")],
            shows_base: vcs::merge::conflicts_show_base(),
        };
        // `git_merge` merges the index entry by entry, on top of this merge by lines, which git itself does.
        let by_git = |texts: [&str; 3], markers: Markers| {
            vcs::merge::merge_lines(texts, markers.labels, markers.size, markers.shows_base)
        };
        let (text, is_clean) =
            git_merge([&ours, &base, &theirs], markers, by_git).map_err(NotesError::GitMerge)?;
        write::replace_merge_result(self.ours.clone(), ours, &text)?;
        Ok(is_clean)
    }
}

fn read(path: &Path) -> Result<Arc<String>> {
    let contents = Disk::default().read_saved(path).ok_or_else(|| NotesError::NoVersion(path.into()))?;
    contents.map_err(|error| write::Error::Unreadable(path.into(), error).into())
}
