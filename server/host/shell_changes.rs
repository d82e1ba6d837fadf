//! Finds the files that a shell command changes without spelling out their new text, as `mv` and `sed -i` do.
//! `shell_writes.rs` handles the commands that do spell the text out, such as `echo … > file`.
//! What a script or a build does to files cannot be known.

use std::path::{Path, PathBuf};

use super::Environment;
use crate::disk::Disk;
use crate::syntax::paths::{file_name, is_markdown, name_of};
use crate::syntax::shell::SimpleCommand;
use crate::syntax::shell_wrappers::innermost;

/// With these an agent rewrites a file by hand, as in `sed s/a/b/ old.ts > new.ts`. They generate nothing.
const TEXT_TOOLS: [&str; 8] = [":", "true", "cat", "sed", "awk", "grep", "head", "tail"];

pub struct ShellChange {
    /// A file, a folder, or a glob such as `/shop/memory/*.md`.
    pub path: PathBuf,
    pub kind: ChangeKind,
}

#[derive(Clone, PartialEq)]
pub enum ChangeKind {
    /// The file is deleted, or a command of memls archives or supersedes it.
    Removed,
    MovedTo(PathBuf),
    /// `cp`, `mv` or the output of one of `TEXT_TOOLS` takes its place.
    Replaced,
    /// It is given another program's output, as in `openapi-gen > client.ts`.
    Redirected,
    /// `sed -i` or `perl -i` runs this script on it.
    EditedInPlace {
        script: String,
    },
}

impl ShellChange {
    /// Whether `path` names `file` or a folder above it, literally or as a glob.
    pub fn covers(&self, file: &Path) -> bool {
        let pattern = self.path.to_string_lossy();
        if !pattern.contains('*') {
            return file.starts_with(&self.path);
        }
        let Ok(glob) = globset::GlobBuilder::new(&pattern).literal_separator(true).build() else {
            return false;
        };
        let matcher = glob.compile_matcher();
        file.ancestors().any(|ancestor| matcher.is_match(ancestor))
    }
}

/// Returns the changes that `command` makes, in a script that starts in `cwd`.
pub fn changes_of(
    command: &SimpleCommand,
    disk: &Disk,
    environment: &Environment,
    cwd: &Path,
) -> Vec<ShellChange> {
    let folder = environment.folder_of_command(cwd, command);
    let path_of = |word: &str| environment.expand(&folder, word);
    let words: Vec<&str> = innermost(&command.words).iter().map(String::as_str).collect();
    // `git rm` and `git mv` are read as `rm` and `mv`. `git rm --cached` is not, as it leaves the file on the disk.
    let words = words.strip_prefix(&["git"]).filter(|_| !words.contains(&"--cached")).unwrap_or(&words);
    let (options, operands): (Vec<&str>, Vec<&str>) =
        words.iter().skip(1).partition(|word| word.starts_with('-'));
    let mut changes = Vec::new();
    let mut add = |path, kind| changes.push(ShellChange { path, kind });
    match (file_name(words.first().unwrap_or(&"")), operands.as_slice()) {
        ("rm" | "unlink", paths) => paths.iter().for_each(|path| add(path_of(path), ChangeKind::Removed)),
        (program @ ("mv" | "cp"), operands) => {
            // `cp -t DIR a b` names its target first.
            let split = if options.contains(&"-t") { operands.split_first() } else { operands.split_last() };
            let Some((target, sources)) = split else { return changes };
            let target = path_of(target);
            for source in sources.iter().map(|source| path_of(source)) {
                let new_path =
                    if disk.is_folder(&target) { target.join(name_of(&source)) } else { target.clone() };
                add(new_path.clone(), ChangeKind::Replaced);
                if program == "mv" {
                    add(source, ChangeKind::MovedTo(new_path));
                }
            }
        }
        ("memls", operands) => {
            notes_retired_by_memls(words, operands).for_each(|note| add(path_of(note), ChangeKind::Removed));
        }
        ("sed" | "perl", operands) if options.iter().any(|option| is_in_place_option(option)) => {
            // An operand is a file if it exists, and otherwise a script such as `s/a/b/`. Of a glob such as
            // `memory/*.md`, the part before the `*` must exist.
            let is_file = |word: &&str| disk.exists(&path_of(word.split('*').next().unwrap_or_default()));
            let (paths, scripts): (Vec<&str>, Vec<&str>) =
                operands.iter().filter(|it| !it.is_empty()).copied().partition(is_file);
            let edit = ChangeKind::EditedInPlace { script: scripts.join(" ") };
            paths.iter().for_each(|path| add(path_of(path), edit.clone()));
        }
        _ => {}
    }
    if let Some(output) = command.output.as_ref().filter(|output| !output.appends) {
        // `> a.ts` alone has no program, and empties the file.
        let is_by_hand = words.first().is_none_or(|program| TEXT_TOOLS.contains(&file_name(program)));
        add(path_of(&output.path), if is_by_hand { ChangeKind::Replaced } else { ChangeKind::Redirected });
    }
    changes
}

/// Returns the notes that a command of memls archives or supersedes. `operands` are its `words` other than options.
fn notes_retired_by_memls<'a>(words: &[&'a str], operands: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let after_option = |name| words.iter().skip_while(move |word| **word != name).nth(1).copied();
    let mut notes: Vec<&str> = operands.iter().copied().filter(|word| is_markdown(word)).collect();
    match operands.first() {
        Some(&"archive") => notes.retain(|note| Some(*note) != after_option("--replaced-by")),
        // The last note is the successor.
        Some(&"supersede") => _ = notes.pop(),
        // Another command retires a note only through this option.
        _ => notes = Vec::from_iter(after_option("--supersedes")),
    }
    notes.into_iter()
}

/// Whether the option is `--in-place`, `-i`, `-i.bak` or a group such as `-pi`.
fn is_in_place_option(option: &str) -> bool {
    let name = option.split(['.', '=']).next().unwrap_or_default();
    name == "--in-place" || (!name.starts_with("--") && name.ends_with('i'))
}
