//! Reads the text of files as git stores them.

use std::path::Path;
use std::time::Duration;

use super::program::{GitError, HISTORY_TIMEOUT, Subcommand, git};

/// Returns the text of each object, or `None` for an object that git lacks. An object is named by its id, or as in
/// `HEAD:notes/a.md`. `top` is the top folder of the checkout.
pub(super) fn read_objects(
    top: &Path,
    objects: &[&str],
    timeout: Duration,
) -> Result<Vec<Option<String>>, GitError> {
    if objects.is_empty() {
        return Ok(Vec::new());
    }
    let request = objects.iter().flat_map(|object| [object, "\n"]).collect();
    let command = git(top, Subcommand::CatFile).arg("--batch=%(objectsize)").timeout(timeout);
    let reply = command.output_for(request)?;
    let mut rest = reply.as_slice();
    Ok(objects.iter().map(|_| take_text(&mut rest)).collect())
}

/// Returns the size of each object in bytes. One that is missing, as in a partial clone, has none.
pub(super) fn sizes(top: &Path, objects: &[&str]) -> Result<Vec<Option<usize>>, GitError> {
    let request = objects.iter().flat_map(|object| [object, "\n"]).collect();
    let command = git(top, Subcommand::CatFile).arg("--batch-check=%(objectsize)").timeout(HISTORY_TIMEOUT);
    let reply = command.output_for(request)?;
    Ok(String::from_utf8_lossy(&reply).lines().map(|line| line.parse().ok()).collect())
}

/// Returns the id that each file on the disk would have in git. `paths` are from `top`. Each must be readable, and
/// have no line break in its name.
pub(super) fn ids_on_disk(top: &Path, paths: &[&str]) -> Result<Vec<String>, GitError> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let request = paths.iter().map(|path| format!("./{path}\n")).collect();
    let ids = git(top, Subcommand::HashFiles).timeout(HISTORY_TIMEOUT).output_for(request)?;
    Ok(String::from_utf8_lossy(&ids).lines().map(str::to_owned).collect())
}

/// Takes one answer of `git cat-file`: a line with the size and then the text, or a line that says it is missing.
fn take_text(reply: &mut &[u8]) -> Option<String> {
    let (head, rest) = reply.split_at_checked(reply.iter().position(|&byte| byte == b'\n')? + 1)?;
    *reply = rest;
    let size = String::from_utf8_lossy(head).trim().parse().ok()?;
    let (text, rest) = rest.split_at_checked(size)?;
    // A line break follows the text.
    *reply = rest.get(1..)?;
    Some(String::from_utf8_lossy(text).into_owned())
}
