//! Tells a file that git itself replaced, as in a checkout, a pull or a stash, from one that was written.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use super::program::take_text;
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
    let log = git(checkout, &["log", "--walk-reflogs", "--no-show-signature", "-8", "--format=%H %gs"], "")?;
    let log = String::from_utf8_lossy(&log);
    let steps = log.lines().filter_map(|line| line.split_once(' '));
    // A commit takes files as they are, and replaces none.
    let steps: Vec<(&str, &str)> = steps.skip_while(|(_, action)| action.starts_with("commit")).collect();
    if steps.is_empty() {
        return None;
    }
    // The third parent of a stash has the files that git did not track.
    let others = ["ORIG_HEAD", "refs/stash", "refs/stash^3"];
    let commits: Vec<&str> = steps.iter().map(|(commit, _)| *commit).chain(others).collect();
    let mut request = String::new();
    for path in paths {
        let name = with_forward_slashes(path.strip_prefix(checkout).ok()?).replace('\n', " ");
        request.extend(commits.iter().map(|commit| format!("{commit}:{name}\n")));
    }
    let reply = git(checkout, &["cat-file", "--batch=%(objectsize)"], &request)?;
    let mut rest = reply.as_slice();
    let versions = paths.iter().map(|_| {
        let current = take_text(&mut rest);
        Versions { current, earlier: commits.iter().skip(1).filter_map(|_| take_text(&mut rest)).collect() }
    });
    Some(versions.collect())
}

fn git(checkout: &Path, arguments: &[&str], input: &str) -> Option<Vec<u8>> {
    let mut git = super::program::git(checkout);
    git.args(arguments);
    let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut stdin = child.stdin.take()?;
    // Git answers as it reads, so writing it all first could fill both pipes.
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    });
    output.ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
