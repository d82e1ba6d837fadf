//! One pass over history, for when each declaration was removed and each line of Markdown was written.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::hash;
use crate::cache::{CacheFile, build_id};
use crate::progress::Progress;
use crate::syntax::code::{SOURCE_ENDINGS, declared_name, is_compound};
use crate::vcs::program::{git, output};

const MOST_COMMITS: usize = 5_000;
const COMMITS_PER_PROCESS: usize = 50;
/// Git stops at a commit whose files are absent. In a partial clone that is nearly every one.
const TRIES_PER_BATCH: usize = 3;
const MOST_TIME: Duration = Duration::from_secs(30);
const MARKDOWN_ENDINGS: [&str; 2] = ["md", "mdc"];
/// Others' code and what a build writes.
const FOREIGN_FOLDERS: [&str; 6] = ["node_modules", "vendor", "third_party", "dist", ".venv", "venv"];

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
    pub(super) fn read(checkout: &Path, cache: &CacheFile, progress: &dyn Progress) -> Self {
        let line = main_line(checkout);
        let Some(oldest) = line.first() else { return Self::default() };
        let origin = (build_id(), oldest.id.clone());
        let resume = |history: Self| {
            let last = line.iter().rposition(|commit| Some(commit) == history.commits.last())?;
            (history.origin == origin).then_some((history, last + 1))
        };
        let (mut history, start) = cache.read().and_then(resume).unwrap_or_else(|| {
            (Self { origin: origin.clone(), ..Self::default() }, line.len().saturating_sub(MOST_COMMITS))
        });
        let unread = line.get(start..).unwrap_or_default();
        if !unread.is_empty() {
            for (commit, patch) in unread.iter().zip(patches_of(checkout, unread, progress)) {
                history.add(patch);
                history.commits.push(commit.clone());
            }
            cache.write(&history);
        }
        for patch in read_patches(diff_command(checkout, &["diff-index", "HEAD"]), vec![Patch::default()]) {
            // A line that is not committed may have been written long ago.
            history.add(Patch { written_lines: Vec::new(), ..patch });
        }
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
    let options = ["rev-list", "--first-parent", "--reverse", "--timestamp", "HEAD", "--"];
    let listed = output(git(checkout).args(options), MOST_TIME).unwrap_or_default();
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
            // `--sparse` keeps the commits that touch no file of interest, so that each gets its mark.
            let mut arguments = vec![
                "log",
                "--no-walk=unsorted",
                "--sparse",
                "--full-history",
                "--first-parent",
                "-m",
                "--root",
                "--format=%x01",
            ];
            arguments.extend(rest.iter().map(|commit| commit.id.as_str()));
            let read = read_patches(diff_command(checkout, &arguments), Vec::new());
            patches.extend(if read.is_empty() { vec![Patch::default()] } else { read });
        }
        patches.resize_with(batch.len(), Patch::default);
        report(batch.len() as u64);
        patches
    };
    commits.par_chunks(COMMITS_PER_PROCESS).flat_map_iter(read_batch).collect()
}

fn diff_command(checkout: &Path, arguments: &[&str]) -> Command {
    let mut git = git(checkout);
    // With no protocol allowed, even an old git cannot fetch what a partial clone lacks.
    git.env("GIT_ALLOW_PROTOCOL", "");
    // A larger file is generated, and is passed over as binary.
    git.args(["--no-literal-pathspecs", "-c", "core.bigFileThreshold=512k"]).args(arguments);
    git.args([
        "-p",
        "-U0",
        "-M100%",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--ignore-submodules",
        "--",
    ]);
    git.args(SOURCE_ENDINGS.iter().chain(&MARKDOWN_ENDINGS).map(|ending| format!("*.{ending}")));
    git.args(FOREIGN_FOLDERS.map(|folder| format!(":(exclude,glob)**/{folder}/**")));
    git
}

/// Reads what git prints as it comes, as all of it may not fit in memory. A line of U+0001 starts a new patch.
fn read_patches(mut git: Command, mut patches: Vec<Patch>) -> Vec<Patch> {
    let Ok(mut child) = git.stdout(Stdio::piped()).stderr(Stdio::null()).spawn() else { return patches };
    let mut is_markdown = false;
    for line in child
        .stdout
        .take()
        .into_iter()
        .flat_map(|pipe| BufReader::new(pipe).split(b'\n').map_while(Result::ok))
    {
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
    // What it printed before any error still holds.
    _ = child.wait();
    patches
}
