//! The files that an agent has read, with a tool for that or through the shell.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Environment;
use crate::disk::Disk;
use crate::syntax::paths::name_of;

/// Each word costs a look at the disk, and the agent is waiting.
const MAX_WORDS: usize = 200;
const MAX_FILES: usize = 12;

/// The words of a tool's input that may name files, in one list for each command.
#[derive(Debug, Default)]
pub struct Reads(Vec<Vec<String>>);

/// A file or folder that an agent has moved or deleted.
#[derive(Debug, PartialEq)]
pub struct Departure {
    pub from: PathBuf,
    pub to: Option<PathBuf>,
}

impl Reads {
    pub(super) fn of_read_tool(input: &Value) -> Self {
        let values = ["file_path", "path", "include"].into_iter().filter_map(|key| input.get(key));
        let names = values.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        Self(names.filter_map(Value::as_str).take(MAX_WORDS).map(|name| vec![name.to_owned()]).collect())
    }

    pub(super) fn of_shell_tool(input: &Value) -> Self {
        let string = |key| input.get(key).and_then(Value::as_str);
        let folder = ["dir_path", "workdir", "working_directory"].into_iter().find_map(string);
        let mut commands = Vec::from_iter(folder.map(|folder| vec!["cd".to_owned(), folder.to_owned()]));
        commands.extend(split_commands(string("command").unwrap_or_default()));
        Self(commands)
    }

    /// Returns each command but `cd`, with the folder that it ran in.
    fn commands(&self, disk: &Disk, environment: &Environment, cwd: &Path) -> Vec<(PathBuf, &[String])> {
        let (mut folder, mut commands) = (cwd.to_owned(), Vec::new());
        for words in &self.0 {
            if let [program, target] = words.as_slice()
                && program == "cd"
            {
                // A host may give the folder that the command ended in, and then this one is not found.
                let target = environment.expand(&folder, target);
                if disk.is_folder(&target) {
                    folder = target;
                }
            } else {
                commands.push((folder.clone(), words.as_slice()));
            }
        }
        commands
    }

    /// Returns those of the words that are files, each once.
    pub fn files(&self, disk: &Disk, environment: &Environment, cwd: &Path) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for (folder, words) in self.commands(disk, environment, cwd) {
            for word in words.iter().filter(|word| !word.starts_with('-')) {
                let path = environment.expand(&folder, word);
                let is_file = || !path.starts_with("/dev") && disk.exists(&path) && !disk.is_folder(&path);
                if files.len() < MAX_FILES && !files.contains(&path) && is_file() {
                    files.push(path);
                }
            }
        }
        files
    }

    /// Returns each word as a path, whether or not anything is there. A pattern gives the folder that it starts in.
    pub fn places(&self, disk: &Disk, environment: &Environment, cwd: &Path) -> Vec<PathBuf> {
        let mut places = Vec::new();
        for (folder, words) in self.commands(disk, environment, cwd) {
            for word in words.iter().filter(|word| !word.starts_with('-')) {
                let path = environment.expand(&folder, word);
                let plain = path.iter().take_while(|name| !name.to_string_lossy().contains('*'));
                places.push(plain.collect());
            }
        }
        places
    }

    /// Returns what `mv`, `rm`, `git mv` and `git rm` were given, if it is indeed no longer there.
    pub fn departures(&self, disk: &Disk, environment: &Environment, cwd: &Path) -> Vec<Departure> {
        let mut all = Vec::new();
        for (folder, words) in self.commands(disk, environment, cwd) {
            // What is left of `2>&1` or `2>/dev/null` is no argument.
            let is_plain = |word: &&str| !word.starts_with('-') && !matches!(*word, "2" | "/dev/null");
            let words: Vec<&str> = words.iter().map(String::as_str).filter(is_plain).collect();
            let (sources, target) = match words.strip_prefix(&["git"]).unwrap_or(&words) {
                ["rm", sources @ ..] => (sources, None),
                ["mv", sources @ .., target] => (sources, Some(environment.expand(&folder, target))),
                _ => continue,
            };
            for from in sources.iter().map(|it| environment.expand(&folder, it)).filter(|it| !disk.exists(it))
            {
                let inside = target.iter().map(|target| target.join(name_of(&from)));
                let to = inside.chain(target.clone()).find(|it| disk.exists(it));
                all.push(Departure { from, to });
            }
        }
        all.truncate(MAX_FILES);
        all
    }
}

/// Splits a script into the words of each command, up to the text of a here-document. Nothing is expanded.
/// Crates for this do not split at operators, and take the backslashes out of Windows paths.
fn split_commands(script: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut quote, mut has_document, mut count) = (None, false, 0);
    let mut chars = script.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None | Some('"'), '\\') if !cfg!(windows) => word.extend(chars.next().filter(|it| *it != '\n')),
            (None, '\'' | '"') => quote = Some(c),
            (None, ' ' | '\t' | '\r' | '<' | '>' | '\n' | ';' | '|' | '&' | '(' | ')') => {
                has_document |= c == '<' && chars.peek() == Some(&'<');
                if !word.is_empty() {
                    words.push(std::mem::take(&mut word));
                    count += 1;
                }
                let is_last = count == MAX_WORDS || (c == '\n' && has_document);
                if !words.is_empty() && (is_last || "\n;|&()".contains(c)) {
                    commands.push(std::mem::take(&mut words));
                }
                if is_last {
                    break;
                }
            }
            _ => word.push(c),
        }
    }
    commands
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_split_into_the_words_of_its_commands() {
        for (script, expected) in [
            ("sed -n '1,20p' a.ts|head;wc<b.ts", "sed,-n,1,20p,a.ts / head / wc,b.ts"),
            (r#"(cd src && cat "app/(shop)/a b.ts" c\ d.ts)"#, "cd,src / cat,app/(shop)/a b.ts,c d.ts"),
            ("cat <<'END' > a.md\nSee b.ts.\nEND", "cat,END,a.md"),
            ("cat a.ts \\\n b.ts", "cat,a.ts,b.ts"),
            ("ls; echo 'never closed", "ls"),
        ] {
            let commands: Vec<String> = split_commands(script).iter().map(|words| words.join(",")).collect();
            assert_eq!(commands.join(" / "), expected);
        }
        assert_eq!(split_commands(&"a ".repeat(10_000)).concat().len(), MAX_WORDS);
    }
}
