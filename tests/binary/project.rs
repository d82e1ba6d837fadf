//! A project on disk, and commands run in it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_memls");

/// Put together at run time, so that no scanner flags the repository.
pub fn token() -> String {
    ["gh", "p_", "aB3cD4eF5gH6iJ7kL8", "mN9oP1qR2sTuVwYzZ0"].concat()
}

pub fn note(name: &str, more: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}\ntype: project\n{more}---\nText of {name}.\n")
}

pub fn today() -> String {
    jiff::ZonedDateTime::now().date().to_string()
}

pub struct Project {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    /// The day on which the project was made.
    pub first_day: String,
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// Both streams.
    pub all: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("memls").tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap().join("project");
        let project = Self { root, first_day: today(), _folder: folder };
        project.write(".git/HEAD", "");
        fs::create_dir(project.home()).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn demo() -> Self {
        let project = Self::new(&[]);
        files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/demo"))
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn home(&self) -> PathBuf {
        self.root.with_file_name("home")
    }

    /// The name that Claude Code gives this project's folder.
    pub fn slug(&self) -> String {
        self.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
    }

    /// Where Claude Code keeps this project's memory.
    pub fn home_memory(&self) -> PathBuf {
        self.home().join(".claude/projects").join(self.slug()).join("memory")
    }

    pub fn write(&self, name: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(&name))
            .unwrap_or_else(|error| panic!("{}: {error}", name.as_ref().display()))
    }

    pub fn snapshot(&self) -> BTreeMap<String, String> {
        files_under(&self.root)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env("HOME", self.home())
            .env("USERPROFILE", self.home())
            .env_remove("CLAUDE_PROJECT_DIR")
            .env_remove("GEMINI_CLI_HOME")
            .env("CLAUDE_CONFIG_DIR", self.home().join(".claude"))
            .env_remove("CODEX_HOME")
            .env_remove("COPILOT_HOME")
            .env("XDG_CONFIG_HOME", self.home().join(".config"))
            .env("XDG_CACHE_HOME", self.home().join(".cache"))
            .env("XDG_STATE_HOME", self.home().join(".local/state"))
            .env("XDG_DATA_HOME", self.home().join(".local/share"));
        command
            .env("NO_COLOR", "1")
            .env("TMPDIR", self.home())
            .env("TMP", self.home())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        finish(self.command(BINARY).args(arguments), "")
    }

    /// Runs a script, which must succeed, and returns what it printed. It may commit, and `$MEMLS` is the binary.
    #[cfg(unix)]
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let mut shell = self.command("sh");
        for who in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{who}_NAME"), "A").env(format!("GIT_{who}_EMAIL"), "a@example.org");
        }
        finish(shell.env("MEMLS", BINARY).args(["-ec", script]), "").exits(0).stdout
    }
}

/// Starts a program. Once in a long while Wine fails to create a process, and then it is asked again.
pub fn spawn(command: &mut Command) -> Child {
    const ERROR_INTERNAL_ERROR: i32 = 1359;
    match command.spawn() {
        Err(error) if error.raw_os_error() == Some(ERROR_INTERNAL_ERROR) => command.spawn().unwrap(),
        result => result.unwrap(),
    }
}

pub fn finish(command: &mut Command, input: &str) -> Ran {
    let mut child = spawn(command);
    drop(child.stdin.take().unwrap().write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let all = stdout.clone() + &stderr;
    assert!(!all.contains(&token()[4..]), "a secret was printed: {all}");
    Ran { code: output.status.code(), stdout, stderr, all }
}

pub fn files_under(root: &Path) -> BTreeMap<String, String> {
    let files = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .build()
        .flatten()
        .filter(|entry| entry.path().is_file());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
    files
        .map(|entry| {
            (name(entry.path()), String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned())
        })
        .collect()
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.all);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all.contains(text), "{text:?} is not in:\n{}", self.all);
        self
    }

    #[track_caller]
    pub fn hides(self, text: &str) -> Self {
        assert!(!self.all.contains(text), "{text:?} is in:\n{}", self.all);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.all))
    }
}
