//! Asks git for the files at HEAD and for every move and deletion before it, and keeps the answer in the cache.
//!
//! A `PathMove` is one move or deletion of a file or folder, with the commit that made it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::files::{Files, PathMove, folders_above};
use super::head::{head, is_commit_id};
use super::program::{GitError, Subcommand, git};
use super::submodules::SUBMODULE_LOG_ARGUMENTS;
use super::{SUBMODULES_FILE, common_git_folder, is_checkout, is_sparse};
use crate::cache::{CacheFile, build_id};
use crate::disk::{Disk, Skip};

#[derive(Serialize, Deserialize)]
struct CachedFiles {
    /// The build of memls that wrote the cache file. Another build may use another format.
    build: u64,
    /// The text of `.git/shallow`, which says where a shallow clone's history ends. Fetching older commits changes this
    /// text but not HEAD, and may bring moves that the cache lacks.
    shallow_commits: String,
    files: Files,
}

/// Returns the files of the checkout at `top`, from the cache if HEAD is unchanged. With no commit or no working git,
/// it walks the disk. If git takes longer than `timeout`, it returns the files of an earlier HEAD, or else `None`.
pub(super) fn read_files(
    disk: &Disk,
    top: &Path,
    cache_folder: Option<&Path>,
    timeout: Duration,
) -> Option<Files> {
    let Some(head) = is_checkout(disk, top).then(|| head(disk, top)).flatten() else {
        return Some(walk(disk, top));
    };
    let cache = CacheFile::new(cache_folder, "moves", top);
    let shallow_commits =
        disk.text(&common_git_folder(disk, top).join("shallow")).unwrap_or_default().to_string();
    let stored = cache
        .read::<CachedFiles>()
        .filter(|cached| cached.build == build_id() && cached.shallow_commits == shallow_commits);
    let mut files = stored.map(|cached| cached.files);
    // After git has timed out, a hook must not wait for it again at every event. So the HEAD and the timeout of that
    // try are cached, and git is asked again only for another HEAD or with a longer timeout.
    let timeout_cache = CacheFile::new(cache_folder, "slow-moves", top);
    let timed_out_before =
        || timeout_cache.read::<(String, Duration)>().is_some_and(|(at, time)| at == head && time >= timeout);
    if files.as_ref().is_none_or(|known| known.head.as_ref() != Some(&head)) && !timed_out_before() {
        match ask_git(top, &head, files.as_ref(), Instant::now() + timeout) {
            Ok(new) => {
                let stored = CachedFiles { build: build_id(), shallow_commits, files: new };
                cache.write(&stored);
                files = Some(stored.files);
            }
            Err(GitError::Failed) => return Some(walk(disk, top)),
            Err(GitError::TimedOut) => timeout_cache.write(&(&head, timeout)),
        }
    }
    let mut files = files?;
    files.is_sparse = is_sparse(disk, top);
    Some(files)
}

/// Lists a project's files from the disk, where git cannot.
fn walk(disk: &Disk, top: &Path) -> Files {
    let paths = disk.project_files(top, Skip::Named(super::GIT_FOLDER));
    let paths: Vec<String> = paths.iter().map(|path| crate::syntax::paths::relative_to(top, path)).collect();
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    Files::new(top.to_owned(), /* head */ None, &paths, /* path_moves */ Vec::new())
}

/// Reads the files at `head` and the moves before it. `earlier` is the cached answer for another HEAD. If that commit
/// is an ancestor of `head`, only the commits since then are read.
fn ask_git(top: &Path, head: &str, earlier: Option<&Files>, deadline: Instant) -> Result<Files, GitError> {
    let ask = |subcommand, arguments: &[&str]| {
        let time_left = deadline.saturating_duration_since(Instant::now());
        git(top, subcommand).args(arguments).timeout(time_left).output()
    };
    // In a repository that keeps its refs in the `reftable` format, `head` is not a commit's id, so git resolves HEAD.
    let commit = if is_commit_id(head) { head } else { "HEAD" };
    let listing = ask(Subcommand::LsTree, &["-r", "--name-only", commit])?;
    let is_ancestor = |id: &str| is_commit_id(id) && ask(Subcommand::IsAncestor, &[id, commit]).is_ok();
    let (range, known) = match earlier {
        Some(earlier @ Files { head: Some(id), .. }) if is_ancestor(id) => {
            (format!("{id}..{commit}"), earlier.moves().collect())
        }
        _ => (commit.to_owned(), Vec::new()),
    };
    // The log lists only renames and deletions, with the byte 0x01 before each commit. `-l1000` bounds the search for
    // renames.
    let log = |rename_option| {
        let shape = ["--format=%x01%h", "--name-status", "--diff-filter=RD", "-z"];
        ask(Subcommand::Log, &[&[rename_option, "-l1000"], &shape[..], &[&range, "--"]].concat())
    };
    // A partial clone lacks the contents that `-M` compares, so then only exact renames are looked for. It may lack
    // the old trees too, and then no move is known.
    let log = match log("-M").or_else(|_| log("-M100%")) {
        Err(GitError::Failed) => String::new(),
        log => log?,
    };
    let path_moves = log.split('\u{1}').flat_map(moves_of_commit).chain(known).collect();
    let files: Vec<&str> = listing.split_terminator('\0').collect();
    // The commits that may have moved code into a submodule.
    let mut submodule_commits = Vec::new();
    if files.contains(&SUBMODULES_FILE) {
        match ask(Subcommand::Log, &[&[commit], &SUBMODULE_LOG_ARGUMENTS[..]].concat()) {
            // As with the moves, a failure only leaves these unknown. A timeout is passed on.
            Err(GitError::Failed) => {}
            ids => submodule_commits.extend(ids?.split_whitespace().map(str::to_owned)),
        }
    }
    let mut files = Files::new(top.to_owned(), Some(head.to_owned()), &files, path_moves);
    files.submodule_commits = submodule_commits;
    Ok(files)
}

/// Reads one commit of the log: its id, then `D` and a path or `R` and two, for each file. The fields end with a NUL,
/// as in `1f3a`, `R100`, `a.rs`, `b.rs`, `D`, `c.rs`.
fn moves_of_commit(record: &str) -> Vec<PathMove<&str>> {
    let mut fields = record.split_terminator('\0');
    let commit = fields.next().unwrap_or_default();
    let mut moves = Vec::new();
    while let (Some(status), Some(from)) = (fields.next(), fields.next()) {
        moves.push((from, status.trim_start().starts_with('R').then(|| fields.next()).flatten()));
    }
    let folders = folder_moves(&moves);
    moves.into_iter().chain(folders).map(|(from, to)| PathMove { from, to, commit }).collect()
}

/// Derives the moves of folders from the moves of files, as git tracks no folders. If more than half of the files that
/// left `a/` went to `b/`, then `a/` moved to `b/`. With no such majority, its new path is `None`, as for a deleted
/// file. Each move is an old path and a new path.
fn folder_moves<'a>(moves: &[(&'a str, Option<&'a str>)]) -> Vec<(&'a str, Option<&'a str>)> {
    // For each old folder, how many of its files went to each new folder.
    let mut votes: BTreeMap<&str, BTreeMap<Option<&str>, usize>> = BTreeMap::new();
    for &(from, to) in moves {
        for folder in folders_above(from) {
            // If `a/x.rs` became `b/x.rs`, it votes that `a/` went to `b/`. A file that was deleted or got another name
            // votes `None`.
            let new_folder = to.zip(from.strip_prefix(folder)).and_then(|(to, below)| to.strip_suffix(below));
            *votes
                .entry(folder)
                .or_default()
                .entry(new_folder.filter(|to| to.ends_with('/')))
                .or_default() += 1;
        }
    }
    let winner = |counts: BTreeMap<Option<&'a str>, usize>| {
        let all: usize = counts.values().sum();
        counts.into_iter().find(|(_, count)| count * 2 > all)?.0
    };
    votes.into_iter().map(|(folder, counts)| (folder, winner(counts))).collect()
}
