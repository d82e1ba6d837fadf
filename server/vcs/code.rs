//! What `drift::names` asks git about a project's code: its files, its commits and their patches, and what has changed
//! since the last commit.

use std::io::BufRead;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::changed::{CommitListing, CommittedFile, edited_or_deleted};
use super::index::index_entries;
use super::objects::read_objects;
use super::program::{GitError, HISTORY_TIMEOUT, Subcommand, git};
use super::submodules;
use crate::disk::Disk;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// When it was made, in seconds since 1970.
    pub timestamp: i64,
}

/// The files that a question is about.
pub struct FileFilter<'a> {
    /// Without the dot, as in `rs`.
    pub extensions: &'a [&'a str],
    /// A file below a folder with one of these names, at any depth, is left out.
    pub excluded_folders: &'a [&'a str],
}

impl FileFilter<'_> {
    fn matches(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, extension)| self.extensions.contains(&extension))
            && !path.split('/').any(|folder| self.excluded_folders.contains(&folder))
    }
}

/// Returns the files that git tracks or does not ignore, submodules included. `None` if git cannot list them.
pub fn files(checkout: &Path) -> Option<Vec<String>> {
    let tracked = || list_files(checkout, ["--cached", "--recurse-submodules"]);
    let (tracked, untracked) = rayon::join(tracked, || untracked_files(checkout));
    let mut files = tracked.ok()?;
    files.extend(untracked.ok()?);
    Some(files)
}

/// Returns the files that git neither tracks nor ignores.
pub(super) fn untracked_files(checkout: &Path) -> Result<Vec<String>, GitError> {
    list_files(checkout, ["--others", "--exclude-standard"])
}

fn list_files(checkout: &Path, options: [&str; 2]) -> Result<Vec<String>, GitError> {
    let listed = git(checkout, Subcommand::LsFiles).args(options).timeout(HISTORY_TIMEOUT).output()?;
    Ok(listed.split_terminator('\0').map(str::to_owned).collect())
}

/// Returns HEAD and its first parents, oldest first. That order holds even where the committers' clocks were wrong.
pub fn first_parents(checkout: &Path) -> Vec<Commit> {
    let options = ["--first-parent", "--reverse", "--timestamp", "HEAD", "--"];
    let listed = git(checkout, Subcommand::RevList).args(options).timeout(HISTORY_TIMEOUT).output();
    let parse = |line: &str| {
        let (timestamp, id) = line.split_once(' ')?;
        Some(Commit { id: id.to_owned(), timestamp: timestamp.parse().ok()? })
    };
    listed.unwrap_or_default().lines().filter_map(parse).collect()
}

/// Returns the ids of the commits that may have moved code into a submodule that is not checked out. `None` if git
/// cannot tell. A name that such a commit removes may live on where it cannot be searched for.
pub fn moves_into_absent_submodules(disk: &Disk, checkout: &Path) -> Option<Vec<String>> {
    if !submodules::any_is_absent(disk, checkout) {
        return Some(Vec::new());
    }
    let log = git(checkout, Subcommand::Log).arg("--first-parent").args(submodules::SUBMODULE_LOG_ARGUMENTS);
    let ids = log.timeout(HISTORY_TIMEOUT).output().ok()?;
    Some(ids.split_whitespace().map(str::to_owned).collect())
}

/// A line of what git prints for a series of commits. Text is given as bytes, as a file may have any encoding.
pub enum PatchLine<'a> {
    /// The next commit's patch starts.
    Commit,
    /// The lines that follow are of a file with this extension.
    File {
        extension: &'a str,
    },
    Added(&'a [u8]),
    Removed(&'a [u8]),
}

/// Passes each line of the commits' patches to `visit` as git prints it, since the patches together may not fit in
/// memory. If git fails midway, `visit` gets no more lines, but the lines that it has had are valid.
pub fn read_patches(
    checkout: &Path,
    commits: &[Commit],
    filter: &FileFilter,
    mut visit: impl FnMut(PatchLine),
) {
    /// What `--format=%x01` prints before each commit's patch.
    const COMMIT_MARK: u8 = 1;
    // The log has just these commits, in the order given, and compares a merge with its first parent.
    // `LogOfPatterns` is `Log` with its paths read as patterns, such as `*.rs`.
    let log = git(checkout, Subcommand::LogOfPatterns)
        // `--sparse` keeps the commits that touch no file of interest, so that each gets its mark.
        .args(["--no-walk=unsorted", "--sparse", "--full-history", "--first-parent", "-m", "--format=%x01"])
        .args(commits.iter().map(|commit| &commit.id))
        // No lines of context, and no patch for a file that was only renamed.
        .args(["-p", "-U0", "-M100%", "--ignore-submodules", "--"])
        .args(filter.extensions.iter().map(|extension| format!("*.{extension}")))
        .args(filter.excluded_folders.iter().map(|folder| format!(":(exclude,glob)**/{folder}/**")))
        .timeout(HISTORY_TIMEOUT);
    let Ok(mut running) = log.spawn() else { return };
    for line in (&mut running.stdout).split(b'\n').map_while(Result::ok) {
        match line.split_first() {
            Some((&COMMIT_MARK, _)) => visit(PatchLine::Commit),
            Some((b'+', text)) => visit(PatchLine::Added(text)),
            Some((b'-', text)) => visit(PatchLine::Removed(text)),
            // The line is `diff --git a/x.rs b/x.rs`. Git puts an unusual name in quotes.
            _ if line.starts_with(b"diff ") => {
                let header = str::from_utf8(&line).unwrap_or_default().trim_end_matches('"');
                visit(PatchLine::File { extension: header.rsplit('.').next().unwrap_or_default() });
            }
            _ => {}
        }
    }
}

/// Returns the text at HEAD of each file that has been edited or deleted since.
pub fn old_texts_of_changed_files(disk: &Disk, top: &Path, filter: &FileFilter) -> Option<Vec<String>> {
    let (listing, index) = rayon::join(|| CommitListing::read(top, "HEAD"), || index_entries(disk, top));
    let listing = listing.ok()?;
    let files: Vec<CommittedFile> =
        listing.files().filter(|file| file.is_plain_file && filter.matches(file.path)).collect();
    let mut changed = edited_or_deleted(disk, top, &files, &index.ok()?).ok()?;
    // Nothing is known to have left a file that is there and cannot be read.
    changed.retain(|file| {
        let path = top.join(file.path);
        disk.is_missing(&path) || disk.read_saved(&path).is_some_and(|text| text.is_ok())
    });
    let ids: Vec<&str> = changed.iter().map(|file| file.id).collect();
    Some(read_objects(top, &ids, HISTORY_TIMEOUT).ok()?.into_iter().flatten().collect())
}
