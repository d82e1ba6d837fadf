//! Starts the `git` program.

use std::io::Read;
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
    let mut child =
        git.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(|_| Failure::NoAnswer)?;
    let mut pipe = child.stdout.take().ok_or(Failure::NoAnswer)?;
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
        (Ok(Ok(bytes)), Ok(status)) if status.success() => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        (Err(_), _) => Err(Failure::OutOfTime),
        _ => Err(Failure::NoAnswer),
    }
}
