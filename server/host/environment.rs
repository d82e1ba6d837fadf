//! What memls takes from its process: the working folder, the user's home folder, and each host's folder in it.

use std::borrow::Cow;
use std::path::{Path, PathBuf, is_separator};

use super::{HOSTS, Host};
use crate::disk::{Disk, resolve_given, with_case_on_disk};
use crate::syntax::paths::{normalize, with_windows_drive};
use crate::syntax::shell::SimpleCommand;
use crate::trust::Trust;

/// Where an organisation puts the Claude Code settings and the `CLAUDE.md` that hold for every user of the machine.
const CLAUDE_MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// All that is read from the process, once, so that no other code reads a variable and a test can supply its own.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The folder that the user is in. It is empty if that has been removed.
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// `XDG_CONFIG_HOME`, if it is set.
    pub config_home: Option<PathBuf>,
    /// The hosts' folders that a variable such as `CODEX_HOME` has moved.
    pub moved_folders: Vec<MovedFolder>,
    /// The folder of the Claude Code settings that an organisation lays down, such as `/etc/claude-code`.
    pub claude_managed_folder: Option<PathBuf>,
    /// The names and values of the environment variables that hosts read or set, other than those that move a folder.
    pub variables: Vec<(&'static str, String)>,
    /// Where memls keeps its history.
    pub state_folder: Option<PathBuf>,
    /// Where memls keeps what it can work out or fetch again: the search cache and the models.
    pub cache_folder: Option<PathBuf>,
    /// The memls command that is running, such as `check`. The history records it as the author of a change.
    pub command: Option<String>,
    /// Whether any mistake in the settings stops the work. That suits a command, whose user is there to mend it.
    pub is_strict: bool,
    /// Decides whether a tracked file may lead out of its checkout.
    pub trust: Trust,
}

/// A host's folder that is not at its usual place in the home folder.
#[derive(Clone, Debug)]
pub struct MovedFolder {
    /// Its name at the usual place, such as `.codex`.
    usual_name: &'static str,
    path: PathBuf,
}

/// Returns the folder `memls` under the folder that `variable` names, or else under the platform's usual place.
/// `on_macos` and `elsewhere` give that place, relative to the home folder. Windows uses `%LOCALAPPDATA%`.
fn own_folder(variable: &str, on_macos: &str, elsewhere: &str) -> Option<PathBuf> {
    let named =
        |variable: &str| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = |below: &str| Some(std::env::home_dir().filter(|home| home.is_absolute())?.join(below));
    let usual = || match std::env::consts::OS {
        "windows" => named("LOCALAPPDATA").or_else(|| in_home("AppData/Local")),
        "macos" => in_home(on_macos),
        _ => in_home(elsewhere),
    };
    Some(named(variable).or_else(usual)?.join("memls"))
}

impl Environment {
    /// Call this once, in `main`.
    pub fn of_process() -> Self {
        let moved = HOSTS.iter().filter_map(|host| {
            // An empty value has no absolute path, and so counts as not set.
            let named = |variable: Option<&str>| std::path::absolute(std::env::var_os(variable?)?).ok();
            // `folder_variable`, such as `CODEX_HOME`, names the host's folder itself. `home_variable`, such as
            // `GEMINI_CLI_HOME`, replaces the home folder that holds it.
            let in_moved_home = || Some(named(host.home_variable)?.join(host.folder));
            let path = named(host.folder_variable).or_else(in_moved_home)?;
            Some(MovedFolder { usual_name: host.folder, path })
        });
        let config_home =
            std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let names = HOSTS.iter().flat_map(|host| host.variables.iter().chain(&host.session_variable));
        let variables = names.filter_map(|&name| Some((name, std::env::var(name).ok()?))).collect();
        let state_folder = own_folder("XDG_STATE_HOME", "Library/Application Support", ".local/state");
        Self {
            cwd: with_case_on_disk(
                dunce::simplified(&std::env::current_dir().unwrap_or_default()).to_owned(),
            ),
            home: std::env::home_dir(),
            config_home,
            moved_folders: moved.collect(),
            claude_managed_folder: Some(CLAUDE_MANAGED_FOLDER.into()),
            variables,
            trust: Trust::new(state_folder.as_deref()),
            state_folder,
            cache_folder: own_folder("XDG_CACHE_HOME", "Library/Caches", ".cache"),
            command: std::env::args_os().nth(1).and_then(|word| word.into_string().ok()),
            is_strict: true,
        }
    }

    /// Returns the environment of a server or a hook that works in `folder`. No user is there to correct a mistake
    /// in the settings, so the server or hook carries on despite a mistake where that is safe.
    pub fn tolerant_in_folder(&self, folder: &Path) -> Self {
        Self { cwd: folder.to_owned(), is_strict: false, ..self.clone() }
    }

    /// Returns the value of a variable in `variables`. An empty value counts as not set.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables
            .iter()
            .find(|(it, value)| *it == name && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }

    /// Returns the folder that the agent's session began in. Claude Code, Copilot, Cursor and Gemini CLI all set this
    /// variable for a hook, and Claude Code for an MCP server too.
    pub fn session_start_folder(&self) -> Option<PathBuf> {
        Some(resolve_given(&self.cwd, self.variable("CLAUDE_PROJECT_DIR")?))
    }

    /// Returns `path` with a moved host's folder under its usual name, so that patterns match it. With
    /// `CODEX_HOME=/data/cx`, `/data/cx/memories/a.md` gives `/.codex/memories/a.md`. The result is not for opening.
    pub fn with_default_folders<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        let unmoved = |moved: &MovedFolder| {
            Some(Path::new("/").join(moved.usual_name).join(path.strip_prefix(&moved.path).ok()?))
        };
        self.moved_folders.iter().find_map(unmoved).map_or(Cow::Borrowed(path), Cow::Owned)
    }

    /// Returns where a variable has moved the host's folder to, if one has.
    pub fn moved_folder_of(&self, host: &Host) -> Option<&Path> {
        Some(&self.moved_folders.iter().find(|moved| moved.usual_name == host.folder)?.path)
    }

    /// Returns the user's own folder of that host, such as `~/.claude`.
    pub fn folder_of(&self, host: &Host) -> Option<PathBuf> {
        match self.moved_folder_of(host) {
            Some(folder) => Some(folder.to_owned()),
            None => Some(self.home.as_ref()?.join(host.folder)),
        }
    }

    /// Resolves `path` from `base`. A leading `~/` means the home folder.
    pub fn expand(&self, base: &Path, path: &str) -> PathBuf {
        match (path.strip_prefix('~').and_then(|rest| rest.strip_prefix(is_separator)), &self.home) {
            (Some(rest), Some(home)) => normalize(&home.join(rest)),
            _ => normalize(&base.join(&*with_windows_drive(path))),
        }
    }

    /// Returns the folder in which a command runs, after the `cd` commands of a script that starts in `cwd`.
    pub fn folder_of_command(&self, cwd: &Path, command: &SimpleCommand) -> PathBuf {
        command.folders.iter().fold(cwd.to_owned(), |folder, target| self.expand(&folder, target))
    }

    /// Whether memls may read `path`, which it was led to by a setting or an import in the file `source`.
    pub fn may_follow(&self, disk: &Disk, source: &Path, path: &Path) -> bool {
        // What is in an agent's home folder is the user's own, even if they keep it in a repository.
        let mut own_folders = HOSTS.iter().filter_map(|host| self.folder_of(host));
        own_folders.any(|folder| source.starts_with(folder)) || self.trust.allows_named(disk, source, path)
    }
}
