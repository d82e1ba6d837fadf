//! Tells a file that git itself replaced, as in a checkout, a pull or a stash, from one that was written.

use std::path::Path;

use super::objects::texts;
use super::program::{DEFAULT_TIMEOUT, Subcommand, git};
use crate::syntax::paths::with_forward_slashes;

/// What git has of one file.
#[derive(Default)]
pub struct Versions {
    /// Its text in the commit that git last switched to.
    pub current: Option<String>,
    /// Its texts in the commits that were checked out lately, and in the last stash.
    pub earlier: Vec<String>,
}

/// Returns the versions of each of `paths`, which lie in `checkout`. `None` if git cannot say, or has
/// replaced no file lately.
pub fn versions_after_switch(checkout: &Path, paths: &[&Path]) -> Option<Vec<Versions>> {
    let log =
        git(checkout, Subcommand::Log).args(["--walk-reflogs", "-8", "--format=%H %gs"]).output().ok()?;
    let steps = log.lines().filter_map(|line| line.split_once(' '));
    // A commit takes files as they are, and replaces none.
    let steps: Vec<(&str, &str)> = steps.skip_while(|(_, action)| action.starts_with("commit")).collect();
    if steps.is_empty() {
        return None;
    }
    // The third parent of a stash has the files that git did not track.
    let others = ["ORIG_HEAD", "refs/stash", "refs/stash^3"];
    let commits: Vec<&str> = steps.iter().map(|(commit, _)| *commit).chain(others).collect();
    let mut objects = Vec::new();
    for path in paths {
        let name = with_forward_slashes(path.strip_prefix(checkout).ok()?).replace('\n', " ");
        objects.extend(commits.iter().map(|commit| format!("{commit}:{name}")));
    }
    let objects: Vec<&str> = objects.iter().map(String::as_str).collect();
    let mut found = texts(checkout, &objects, DEFAULT_TIMEOUT).ok()?.into_iter();
    let versions = paths.iter().map(|_| {
        let current = found.next().flatten();
        Versions { current, earlier: found.by_ref().take(commits.len() - 1).flatten().collect() }
    });
    Some(versions.collect())
}
