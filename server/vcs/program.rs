//! The one place that starts `git`.
//!
//! A checkout's settings can name programs: filters, diff drivers, monitors and transports. Git is therefore asked
//! only what a `Subcommand` allows, none of which runs such a program or writes anything. The repository is named
//! explicitly, so git never searches for one and cannot take a committed folder for it. Every run has a timeout.
#![allow(clippy::disallowed_types, reason = "this is the one module that starts a program")]

use std::ffi::OsStr;
use std::io::{BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::GIT_FOLDER;

/// For a question about a few files or commits.
pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// For a pass over a whole history. None should take this long, so it only ends a git that hangs.
pub(super) const HISTORY_TIMEOUT: Duration = Duration::from_secs(120);

/// Overrides each setting that would run a program, or change what is printed.
const SETTINGS: [&str; 7] = [
    "core.fsmonitor=false",
    // A larger file is generated, and a diff passes over it as binary.
    "core.bigFileThreshold=512k",
    "i18n.logOutputEncoding=UTF-8",
    // The value `remerge` would run merge drivers.
    "log.diffMerges=separate",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
];

/// What git sets for its hooks, or a user for one command. Each would aim git at other files than the checkout's.
const INHERITED_VARIABLES: [&str; 10] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NAMESPACE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
];

/// All that git may be asked. `diff` and `status` are absent, as comparing with the working tree runs filters.
#[derive(Clone, Copy)]
pub(super) enum Subcommand {
    CatFile,
    CheckAttr,
    CheckIgnore,
    CurrentBranch,
    GetConfig,
    /// The ids that files on the disk would have in git.
    HashFiles,
    IsAncestor,
    Log,
    /// A log whose paths are patterns, such as `*.rs`.
    LogOfPatterns,
    LsFiles,
    /// A listing whose paths may have options, such as `:(icase)`.
    LsFilesOfPatterns,
    LsTree,
    MergeBase,
    MergeFile,
    RevList,
}

impl Subcommand {
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::CatFile => &["cat-file"],
            Self::CheckAttr => &["check-attr"],
            Self::CheckIgnore => &["check-ignore"],
            Self::CurrentBranch => &["branch", "--show-current"],
            Self::GetConfig => &["config", "--get"],
            Self::HashFiles => &["hash-object", "--no-filters", "--stdin-paths"],
            Self::IsAncestor => &["merge-base", "--is-ancestor"],
            Self::Log => &["--literal-pathspecs", "log", "--no-ext-diff", "--no-textconv", "--no-color"],
            Self::LogOfPatterns => &["log", "--no-ext-diff", "--no-textconv", "--no-color"],
            Self::LsFiles => &["--literal-pathspecs", "ls-files", "-z"],
            Self::LsFilesOfPatterns => &["ls-files", "-z"],
            Self::LsTree => &["--literal-pathspecs", "ls-tree", "-z"],
            Self::MergeBase => &["merge-base", "--end-of-options"],
            Self::MergeFile => &["merge-file", "--stdout"],
            Self::RevList => &["--literal-pathspecs", "rev-list"],
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum GitError {
    /// There is no git, or it gave an error.
    Failed,
    TimedOut,
}

pub(super) struct GitCommand {
    command: Command,
    timeout: Duration,
}

/// Starts a command for the checkout at `top`. Paths in its arguments and its output are relative to `top`.
pub(super) fn git(top: &Path, subcommand: Subcommand) -> GitCommand {
    let mut command = Command::new("git");
    command.arg("-C").arg(top).args(["--git-dir", GIT_FOLDER, "--work-tree", "."]);
    command.args(["--no-pager", "--no-optional-locks"]);
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(subcommand.arguments());
    for name in INHERITED_VARIABLES {
        command.env_remove(name);
    }
    // A partial clone must not fetch what it lacks. An older git ignores the first variable, so the second
    // allows it no protocol to fetch by.
    command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    GitCommand { command, timeout: DEFAULT_TIMEOUT }
}

impl GitCommand {
    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Returns what git prints, if it succeeds.
    pub fn output(self) -> Result<String, GitError> {
        self.output_for(String::new()).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Returns what git prints for `input`, if it succeeds.
    pub fn output_for(self, input: String) -> Result<Vec<u8>, GitError> {
        match self.run(input)? {
            (0, printed) => Ok(printed),
            _ => Err(GitError::Failed),
        }
    }

    /// Returns git's exit code, and what it printed for `input`.
    pub fn run(self, input: String) -> Result<(i32, Vec<u8>), GitError> {
        let RunningGit { mut stdin, mut stdout, watchdog } = self.spawn()?;
        // Git answers as it reads, so writing it all first could fill both pipes.
        std::thread::spawn(move || stdin.write_all(input.as_bytes()));
        let mut printed = Vec::new();
        let read = stdout.read_to_end(&mut printed);
        let code = watchdog.exit_code()?;
        read.map(|_| (code, printed)).map_err(|_| GitError::Failed)
    }

    /// Starts git for a caller that reads as it prints. Its output ends at the timeout.
    pub fn spawn(mut self) -> Result<RunningGit, GitError> {
        let command = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|_| GitError::Failed)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (done, wait) = mpsc::channel::<()>();
        let thread = std::thread::spawn(move || {
            let is_late = wait.recv_timeout(self.timeout) == Err(RecvTimeoutError::Timeout);
            if is_late {
                // It may have ended by itself meanwhile.
                _ = child.kill();
            }
            match child.wait().map(|status| status.code()) {
                _ if is_late => Err(GitError::TimedOut),
                Ok(Some(code)) => Ok(code),
                _ => Err(GitError::Failed),
            }
        });
        let (stdin, stdout) = pipes.ok_or(GitError::Failed)?;
        Ok(RunningGit { stdin, stdout: BufReader::new(stdout), watchdog: Watchdog { done, thread } })
    }
}

/// A git that is running. Dropping this closes its pipes, which ends it.
pub(super) struct RunningGit {
    pub stdin: ChildStdin,
    pub stdout: BufReader<ChildStdout>,
    watchdog: Watchdog,
}

/// The thread that ends git at its timeout, and collects its exit code.
struct Watchdog {
    /// Nothing is ever sent. Dropping this tells the thread to stop waiting for the timeout.
    done: mpsc::Sender<()>,
    thread: JoinHandle<Result<i32, GitError>>,
}

impl Watchdog {
    /// Call this once git's output has ended.
    fn exit_code(self) -> Result<i32, GitError> {
        drop(self.done);
        self.thread.join().unwrap_or(Err(GitError::Failed))
    }
}
