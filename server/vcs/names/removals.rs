//! One pass over history, for when each declaration was removed and each line of Markdown was written.

use std::io::BufRead;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::hash;
use super::uncommitted::names_in_changed_files;
use crate::cache::{CacheFile, build_id};
use crate::disk::Disk;
use crate::progress::Progress;
use crate::syntax::code::{SOURCE_ENDINGS, declared_name, is_compound};
use crate::vcs::program::{GitCommand, HISTORY_TIMEOUT, Subcommand, git};

const MAX_COMMITS: usize = 5_000;
const COMMITS_PER_PROCESS: usize = 50;
/// Git stops at a commit whose files are absent. In a partial clone that is nearly every one.
const TRIES_PER_BATCH: usize = 3;
const MARKDOWN_ENDINGS: [&str; 2] = ["md", "mdc"];
/// Others' code and what a build writes.
pub(super) const FOREIGN_FOLDERS: [&str; 6] =
    ["node_modules", "vendor", "third_party", "dist", ".venv", "venv"];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// When it was made, in seconds since 1970.
    pub second: i64,
}

/// The fields are those of `GoneNames`, with the names that came back or only moved still among them.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    /// The build that read it and the oldest commit, which changes when a shallow clone is deepened.
    origin: (u64, String),
    pub commits: Vec<Commit>,
    pub removed: FxHashMap<u64, u32>,
    pub written: FxHashMap<u64, u32>,
}

/// What one commit did.
#[derive(Default)]
struct Patch {
    removed_names: Vec<u64>,
    written_lines: Vec<u64>,
}

impl History {
    /// Reads the commits that the cache lacks, and then the changes that are not committed.
    pub(super) fn read(disk: &Disk, checkout: &Path, cache: &CacheFile, progress: &dyn Progress) -> Self {
        let line = main_line(checkout);
        let Some(oldest) = line.first() else { return Self::default() };
        let origin = (build_id(), oldest.id.clone());
        let resume = |history: Self| {
            let last = line.iter().rposition(|commit| Some(commit) == history.commits.last())?;
            (history.origin == origin).then_some((history, last + 1))
        };
        let (mut history, start) = cache.read().and_then(resume).unwrap_or_else(|| {
            (Self { origin: origin.clone(), ..Self::default() }, line.len().saturating_sub(MAX_COMMITS))
        });
        let unread = line.get(start..).unwrap_or_default();
        if !unread.is_empty() {
            for (commit, patch) in unread.iter().zip(patches_of(checkout, unread, progress)) {
                history.add(patch);
                history.commits.push(commit.clone());
            }
            cache.write(&history);
        }
        // No line is added, as one that is not committed may have been written long ago.
        let removed_names = names_in_changed_files(disk, checkout).unwrap_or_default();
        history.add(Patch { removed_names, ..Patch::default() });
        history
    }

    fn add(&mut self, patch: Patch) {
        let place = self.commits.len() as u32;
        self.removed.extend(patch.removed_names.into_iter().map(|name| (name, place)));
        for line in patch.written_lines {
            self.written.entry(line).or_insert(place);
        }
    }
}

/// Returns HEAD's first parents, oldest first. Among them "before" has one meaning, whatever the clocks said.
fn main_line(checkout: &Path) -> Vec<Commit> {
    let options = ["--first-parent", "--reverse", "--timestamp", "HEAD", "--"];
    let listed = git(checkout, Subcommand::RevList)
        .args(options)
        .timeout(HISTORY_TIMEOUT)
        .output()
        .unwrap_or_default();
    let commit = |line: &str| {
        let (second, id) = line.split_once(' ')?;
        Some(Commit { id: id.to_owned(), second: second.parse().ok()? })
    };
    listed.lines().filter_map(commit).collect()
}

/// Returns one patch for each commit. It is empty if git cannot show it.
fn patches_of(checkout: &Path, commits: &[Commit], progress: &dyn Progress) -> Vec<Patch> {
    let done = AtomicU64::new(0);
    let report = |more: u64| {
        progress.report(
            "Reading history",
            done.fetch_add(more, Ordering::Relaxed) + more,
            commits.len() as u64,
        )
    };
    report(0);
    let read_batch = |batch: &[Commit]| {
        let mut patches = Vec::new();
        for _ in 0..TRIES_PER_BATCH {
            let Some(rest) = batch.get(patches.len()..).filter(|rest| !rest.is_empty()) else { break };
            let read = read_patches(log_of(checkout, rest));
            patches.extend(if read.is_empty() { vec![Patch::default()] } else { read });
        }
        patches.resize_with(batch.len(), Patch::default);
        report(batch.len() as u64);
        patches
    };
    commits.par_chunks(COMMITS_PER_PROCESS).flat_map_iter(read_batch).collect()
}

fn log_of(checkout: &Path, commits: &[Commit]) -> GitCommand {
    git(checkout, Subcommand::LogOfPatterns)
        // `--sparse` keeps the commits that touch no file of interest, so that each gets its mark.
        .args(["--no-walk=unsorted", "--sparse", "--full-history", "--first-parent", "-m", "--format=%x01"])
        .args(commits.iter().map(|commit| &commit.id))
        .args(["-p", "-U0", "-M100%", "--ignore-submodules", "--"])
        .args(SOURCE_ENDINGS.iter().chain(&MARKDOWN_ENDINGS).map(|ending| format!("*.{ending}")))
        .args(FOREIGN_FOLDERS.map(|folder| format!(":(exclude,glob)**/{folder}/**")))
        .timeout(HISTORY_TIMEOUT)
}

/// Reads what git prints as it comes, as all of it may not fit in memory. A line of U+0001 starts a new patch. What
/// git printed before any error still holds.
fn read_patches(log: GitCommand) -> Vec<Patch> {
    let mut patches: Vec<Patch> = Vec::new();
    let Ok(mut git) = log.spawn() else { return patches };
    let mut is_markdown = false;
    for line in (&mut git.stdout).split(b'\n').map_while(Result::ok) {
        let Some((&mark, rest)) = line.split_first() else { continue };
        let text = || str::from_utf8(rest).unwrap_or_default();
        match (mark, patches.last_mut()) {
            (1, _) => patches.push(Patch::default()),
            (b'd', _) if line.starts_with(b"diff ") => {
                let ending = text().trim_end_matches('"').rsplit('.').next().unwrap_or_default();
                is_markdown = MARKDOWN_ENDINGS.contains(&ending);
            }
            (b'+', Some(patch)) if is_markdown && rest.contains(&b'`') => {
                patch.written_lines.push(hash(text()))
            }
            (b'-', Some(patch)) if !is_markdown => {
                patch.removed_names.extend(declared_name(text()).filter(|name| is_compound(name)).map(hash));
            }
            _ => {}
        }
    }
    patches
}
