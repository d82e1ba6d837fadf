//! Starts the `git` program.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// Returns a command for git in `folder`, which takes no lock, fetches nothing and reads paths as they are.
pub(super) fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // A file-system monitor and a signature checker are programs that the repository's settings name.
    git.args(["-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]);
    git.args(["--no-optional-locks", "--literal-pathspecs"]).env("GIT_NO_LAZY_FETCH", "1");
    git.current_dir(folder).stdin(Stdio::null());
    git
}

pub(super) enum Failure {
    /// There is no git, or it gave an error.
    NoAnswer,
    OutOfTime,
}

/// Returns what the command prints. If it takes longer than `most_time`, it is ended.
pub(super) fn output(git: &mut Command, most_time: Duration) -> Result<String, Failure> {
    exchange(git, String::new(), most_time).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// Returns the text of each object, such as a blob by its id. One that is missing has none.
pub(super) fn texts(
    folder: &Path,
    objects: &[&str],
    most_time: Duration,
) -> Result<Vec<Option<String>>, Failure> {
    let request = objects.iter().flat_map(|object| [object, "\n"]).collect();
    let mut git = git(folder);
    git.args(["cat-file", "--batch=%(objectsize)"]).stdin(Stdio::piped());
    let reply = exchange(&mut git, request, most_time)?;
    let mut rest = reply.as_slice();
    Ok(objects.iter().map(|_| take_text(&mut rest)).collect())
}

/// Takes one answer of `git cat-file`: a line with the size and then the text, or a line that says it is missing.
fn take_text(reply: &mut &[u8]) -> Option<String> {
    let (head, rest) = reply.split_at_checked(reply.iter().position(|&byte| byte == b'\n')? + 1)?;
    *reply = rest;
    let size = String::from_utf8_lossy(head).trim().parse().ok()?;
    let (text, rest) = rest.split_at_checked(size)?;
    *reply = rest.get(1..)?;
    Some(String::from_utf8_lossy(text).into_owned())
}

fn exchange(git: &mut Command, input: String, most_time: Duration) -> Result<Vec<u8>, Failure> {
    let mut child =
        git.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(|_| Failure::NoAnswer)?;
    let mut pipe = child.stdout.take().ok_or(Failure::NoAnswer)?;
    if let Some(mut stdin) = child.stdin.take() {
        // Git answers as it reads, so writing it all first could fill both pipes.
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(pipe.read_to_end(&mut bytes).map(|_| bytes))
    });
    let printed = receiver.recv_timeout(most_time);
    if printed.is_err() {
        // It may have ended by itself meanwhile.
        _ = child.kill();
    }
    match (printed, child.wait()) {
        (Ok(Ok(bytes)), Ok(status)) if status.success() => Ok(bytes),
        (Err(_), _) => Err(Failure::OutOfTime),
        _ => Err(Failure::NoAnswer),
    }
}
