//! The commits that changed the files of one folder, also from the time when the folder had another name.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::civil::Date;
use rustc_hash::FxHashSet;

use super::program::{GitError, Subcommand, git};
use crate::syntax::paths::folder;

/// Each move that is followed costs two runs of git.
const MAX_MOVES: usize = 3;
/// More pathspecs than this would make for a long command line.
const MAX_FILES_BY_NAME: usize = 50;
/// Each commit is printed as the byte 1, its day and its id, followed by two fields for each file: the change and the
/// name. A NUL ends each field. A move is printed as a deletion and an addition. `-c` adds the files of a merge that
/// differ from all of its parents.
const FORMAT: [&str; 6] = ["--format=%x01%as %H", "--raw", "-c", "--no-abbrev", "--no-renames", "-z"];

pub(super) struct Commit<'a> {
    pub id: &'a str,
    pub day: Option<Date>,
    pub lines: Vec<LogLine<'a>>,
}

/// One file's line in `git log --raw`.
pub(super) struct LogLine<'a> {
    pub name: &'a str,
    pub old_blob: &'a str,
    pub new_blob: &'a str,
    /// `A` for added, `D` for deleted, and so on.
    pub status: &'a str,
}

/// Returns the log of the folder that `pathspec` names, for `commits` to read. If the folder began with files that were
/// moved into it, the log also covers the places that they came from.
pub(super) fn log_across_moves(top: &Path, pathspec: String, deadline: Instant) -> Result<String, GitError> {
    let mut pathspecs = BTreeSet::from([pathspec]);
    let log_of = |pathspecs: &BTreeSet<String>| {
        let command = git(top, Subcommand::Log).args(FORMAT).args(["--"]).args(pathspecs);
        command.timeout(time_left(deadline)).output()
    };
    let mut log = log_of(&pathspecs)?;
    for _ in 0..MAX_MOVES {
        let Some(oldest) = commits(&log).last() else { break };
        let mut origins = origins_of_added_files(top, &oldest, deadline)?;
        if origins.is_subset(&pathspecs) {
            break;
        }
        pathspecs.append(&mut origins);
        log = log_of(&pathspecs)?;
    }
    Ok(log)
}

/// Returns pathspecs for the files that the commit deleted and that had the text of one of its `lines`.
fn origins_of_added_files(
    top: &Path,
    commit: &Commit,
    deadline: Instant,
) -> Result<BTreeSet<String>, GitError> {
    let added: FxHashSet<&str> = commit.lines.iter().map(|line| line.new_blob).collect();
    let command =
        git(top, Subcommand::Log).args(FORMAT).args(["--no-walk", "--diff-filter=D", commit.id, "--"]);
    let deletions = command.timeout(time_left(deadline)).output()?;
    let moved =
        commits(&deletions).flat_map(|commit| commit.lines).filter(|line| added.contains(line.old_blob));
    let moved: Vec<&str> = moved.map(|line| line.name).collect();
    // A folder such as `src`, or the top one, has a long history of other files. So it stands only for many files.
    let is_named_by_folder = |name: &str| moved.len() > MAX_FILES_BY_NAME && !folder(name).is_empty();
    let origins = moved.iter().map(|&name| if is_named_by_folder(name) { folder(name) } else { name });
    Ok(origins.map(|origin| format!("./{origin}")).collect())
}

/// Reads a log, the newest commit first.
pub(super) fn commits(log: &str) -> impl Iterator<Item = Commit<'_>> {
    log.split('\u{1}').filter_map(|commit| {
        // In a merge, an empty field follows the id.
        let mut fields = commit.split('\0').filter(|field| !field.is_empty());
        let (day, id) = fields.next()?.split_once(' ')?;
        let lines = std::iter::from_fn(|| log_line(fields.next()?, fields.next()?)).collect();
        Some(Commit { id, day: day.parse().ok(), lines })
    })
}

/// `change` has two modes, two blob ids and a status letter, as in `:100644 100644 5be4a4a… 0123abc… M`. In a merge
/// it has a colon, an old mode, an old id and a letter for each parent, of which the first is taken.
fn log_line<'a>(change: &'a str, name: &'a str) -> Option<LogLine<'a>> {
    let parents = change.matches(':').count();
    let old_blob = change.split(' ').nth(parents + 1)?;
    let mut from_end = change.rsplit(' ');
    let status = from_end.next()?.get(..1)?;
    Some(LogLine { name, old_blob, new_blob: from_end.next()?, status })
}

pub(super) fn time_left(deadline: Instant) -> Duration {
    deadline.saturating_duration_since(Instant::now())
}
