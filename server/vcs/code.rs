//! What `drift::names` asks git about a project's code: its files, its commits and their patches, and what has changed
//! since the last commit.

use std::io::BufRead;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::objects::{ids_on_disk, read_objects};
use super::program::{HISTORY_TIMEOUT, Subcommand, git};
use super::{is_sparse, submodules};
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
    let list = |options: [&str; 2]| {
        git(checkout, Subcommand::LsFiles).args(options).timeout(HISTORY_TIMEOUT).output().ok()
    };
    let listed = list(["--cached", "--recurse-submodules"])? + &list(["--others", "--exclude-standard"])?;
    Some(listed.split_terminator('\0').map(str::to_owned).collect())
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

/// A file at HEAD.
struct Blob<'a> {
    id: &'a str,
    path: &'a str,
}

/// Returns the text at HEAD of each file that has been edited or deleted since. Git's own comparison with the working
/// tree would run the checkout's filters, so the files are compared here, by their ids.
pub fn old_texts_of_changed_files(disk: &Disk, top: &Path, filter: &FileFilter) -> Option<Vec<String>> {
    let listing = git(top, Subcommand::LsTree).args(["-r", "HEAD"]).timeout(HISTORY_TIMEOUT).output().ok()?;
    let blobs =
        listing.split_terminator('\0').filter_map(parse_blob).filter(|blob| filter.matches(blob.path));
    let (deleted, mut present): (Vec<Blob>, Vec<Blob>) =
        blobs.partition(|blob| disk.is_missing(&top.join(blob.path)));
    // One file that cannot be opened would make `hash-object` fail for all.
    present.retain(|blob| disk.try_open(&top.join(blob.path)).is_ok());
    let paths: Vec<&str> = present.iter().map(|blob| blob.path).collect();
    let ids = ids_on_disk(top, &paths).ok()?;
    let edited = present.iter().zip(ids).filter(|(blob, id)| blob.id != id).map(|(blob, _)| blob);
    // Nothing is known to have left a file that cannot be read.
    let readable =
        edited.filter(|blob| disk.read_saved(&top.join(blob.path)).is_some_and(|text| text.is_ok()));
    let mut changed: Vec<&str> = readable.map(|blob| blob.id).collect();
    // In a sparse checkout, a file that is missing may only have been left out.
    if !is_sparse(disk, top) {
        changed.extend(deleted.iter().map(|blob| blob.id));
    }
    Some(read_objects(top, &changed, HISTORY_TIMEOUT).ok()?.into_iter().flatten().collect())
}

/// Reads one line of `git ls-tree`, such as `100644 blob <id>\t<path>`. `None` unless it is a plain file, whose mode
/// starts with `100`, and its path has no line break, which `hash-object` could not be sent.
fn parse_blob(line: &str) -> Option<Blob<'_>> {
    let (fields, path) = line.split_once('\t')?;
    let is_plain_file = fields.starts_with("100");
    let id = fields.rsplit(' ').next()?;
    (is_plain_file && !path.contains('\n')).then_some(Blob { id, path })
}
