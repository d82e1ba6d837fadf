//! Works out from a hook's payload which files an agent has read, moved or deleted, with a tool or through the
//! shell. A shell command is only split into words, and each word is tried as a path.

use std::path::{Path, PathBuf};

use super::tool_call::ToolRead;
use super::{Environment, is_memory_or_rule_name, shown_lines};
use crate::disk::Disk;
use crate::syntax::paths::name_of;
use crate::syntax::shell::SimpleCommand;
use crate::syntax::text::lines;

/// The most words that are tried for one event. Each costs a look at the disk, and the agent is waiting.
const MAX_WORDS: usize = 200;
/// The most files that are returned for one event.
const MAX_FILES: usize = 12;
/// A host may cut a longer output short, so the agent is never taken to have seen all of such a file.
const MAX_SHOWN_BYTES: usize = 25_000;

/// The commands that an agent has run. A tool that reads files counts as one command that names them.
pub struct Reads {
    commands: Vec<SimpleCommand>,
    /// The folder in which the first command ran.
    cwd: PathBuf,
    /// For a reading tool, how many lines from the top of each file it shows.
    lines_shown_by_tool: Option<usize>,
}

/// A file or folder that an agent has moved or deleted.
#[derive(Debug, PartialEq)]
pub struct Departure {
    pub from: PathBuf,
    /// `None` if it was deleted, or is not found where it was moved to.
    pub to: Option<PathBuf>,
}

impl Reads {
    pub(super) fn of_tool(read: &ToolRead, cwd: &Path) -> Self {
        let words = read.paths.iter().take(MAX_WORDS).cloned().collect();
        let commands = vec![SimpleCommand { words, ..SimpleCommand::default() }];
        Self { commands, cwd: cwd.to_owned(), lines_shown_by_tool: Some(read.shown_lines) }
    }

    /// Keeps the first `MAX_WORDS` words of the commands.
    pub(super) fn of_commands(commands: &[SimpleCommand], cwd: &Path) -> Self {
        let mut commands = commands.to_vec();
        let mut words_left = MAX_WORDS;
        commands.retain_mut(|command| {
            command.words.truncate(words_left);
            words_left -= command.words.len();
            !command.words.is_empty()
        });
        Self { commands, cwd: cwd.to_owned(), lines_shown_by_tool: None }
    }

    /// Returns each command but `cd`, with the folder that it ran in.
    fn commands(&self, disk: &Disk, environment: &Environment) -> Vec<(PathBuf, &SimpleCommand)> {
        // After `cd docs`, a host may report `cwd` as `/shop/docs` already. There is then no `/shop/docs/docs`, so a
        // `cd` to a folder that does not exist is skipped.
        let enter = |folder: PathBuf, target: &String| {
            let target = environment.expand(&folder, target);
            if disk.is_folder(&target) { target } else { folder }
        };
        let commands =
            self.commands.iter().filter(|command| command.words.first().is_some_and(|it| it != "cd"));
        // `folders` has the target of each `cd` that came before the command.
        commands.map(|command| (command.folders.iter().fold(self.cwd.clone(), enter), command)).collect()
    }

    /// Returns the existing files that the commands' words name, each file once.
    pub fn files(&self, disk: &Disk, environment: &Environment) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for (folder, command) in self.commands(disk, environment) {
            for word in possible_paths(command) {
                let path = environment.expand(&folder, word);
                // A device, as in `2>/dev/null`, is no file that the agent has read.
                let is_file = || !path.starts_with("/dev") && disk.exists(&path) && !disk.is_folder(&path);
                if files.len() < MAX_FILES && !files.contains(&path) && is_file() {
                    files.push(path);
                }
            }
        }
        files
    }

    /// Returns the possible notes whose whole text the agent was shown.
    pub fn whole_notes(&self, disk: &Disk, environment: &Environment) -> Vec<PathBuf> {
        let mut notes = Vec::new();
        let mut commands = self.commands(disk, environment).into_iter().peekable();
        while let Some((folder, command)) = commands.next() {
            let next = commands.peek().map(|(_, next)| *next);
            let shown = self.lines_shown_by_tool.unwrap_or_else(|| shown_lines::by_command(command, next));
            let is_whole = |text: &str| text.len() <= MAX_SHOWN_BYTES && lines(text).count() <= shown;
            let paths = possible_paths(command).map(|word| environment.expand(&folder, word));
            let named = paths.filter(|path| shown > 0 && is_memory_or_rule_name(name_of(path)));
            notes.extend(named.filter(|path| disk.text(path).is_some_and(|text| is_whole(&text))));
        }
        notes
    }

    /// Returns each word as a path. Unlike `files`, it includes folders and missing paths, which a command may have
    /// deleted. A glob gives its folder: `notes/*.md` gives `notes`.
    pub fn places(&self, disk: &Disk, environment: &Environment) -> Vec<PathBuf> {
        let mut places = Vec::new();
        for (folder, command) in self.commands(disk, environment) {
            for word in possible_paths(command) {
                let path = environment.expand(&folder, word);
                let plain = path.iter().take_while(|name| !name.to_string_lossy().contains('*'));
                places.push(plain.collect());
            }
        }
        places
    }

    /// Returns what `mv`, `rm`, `git mv` and `git rm` were given, if it is indeed no longer there.
    pub fn departures(&self, disk: &Disk, environment: &Environment) -> Vec<Departure> {
        let mut all = Vec::new();
        for (folder, command) in self.commands(disk, environment) {
            let words: Vec<&str> =
                command.words.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
            let (sources, target) = match words.strip_prefix(&["git"]).unwrap_or(&words) {
                ["rm", sources @ ..] => (sources, None),
                ["mv", sources @ .., target] => (sources, Some(environment.expand(&folder, target))),
                _ => continue,
            };
            for from in sources.iter().map(|it| environment.expand(&folder, it)).filter(|it| !disk.exists(it))
            {
                // `mv a.md b` makes `b/a.md` if `b` is a folder, and else `b`.
                let inside = target.iter().map(|target| target.join(name_of(&from)));
                let to = inside.chain(target.clone()).find(|it| disk.exists(it));
                all.push(Departure { from, to });
            }
        }
        all.truncate(MAX_FILES);
        all
    }
}

/// Returns the command's redirected files, and its words other than options.
fn possible_paths(command: &SimpleCommand) -> impl Iterator<Item = &String> {
    let words = command.words.iter().filter(|word| !word.starts_with('-'));
    words.chain(&command.input_file).chain(command.output.iter().map(|output| &output.path))
}
