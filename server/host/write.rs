//! A write that an agent is about to make, in one form for every host.
//!
//! The `read_…` functions each turn the JSON input of one kind of tool into such writes. The hook then works out the
//! file's new text, to check it before it is saved.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::disk::{Disk, resolve_given};
use crate::syntax::paths::{name_of, normalize};
use crate::syntax::text::{Line, lines, with_line_ending_of};
use crate::syntax::{Slice, Span};

/// A write to one file. The new text starts as `content`, or else as the file's present text. Then the `replacements`
/// are made, and `appended` is added.
#[derive(Debug, Default)]
pub struct FileWrite {
    pub path: PathBuf,
    /// Where the file is now, if the write moves it.
    pub from: Option<PathBuf>,
    /// The whole new text, if the write replaces the file.
    pub content: Option<String>,
    pub replacements: Vec<Replacement>,
    /// Text that goes at the end of the file.
    pub appended: String,
    /// If there is no file at `path`, Gemini CLI searches below the working folder for a path that ends in this.
    pub search_suffix: Option<PathBuf>,
    /// Set for Serena's tools, whose paths start at the project's top and not at the working folder. It holds the name
    /// of the file that marks the top, and the written file's path from there.
    pub below_top: Option<(&'static str, PathBuf)>,
}

#[derive(Debug, Default)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub replaces_all: bool,
}

impl FileWrite {
    /// Returns the file's old path if the write moves it, and then the path that is written.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.from.iter().chain([&self.path])
    }

    /// Makes the paths absolute. `folder` is where relative ones start.
    pub(super) fn starting_from(mut self, folder: &Path) -> Self {
        self.path = resolve_given(folder, &self.path);
        self.from = self.from.map(|from| resolve_given(folder, from));
        self
    }

    /// Corrects `path` for the tools whose paths do not simply start at the working folder. With `below_top`, `path`
    /// starts at the project's top. With `search_suffix`, it becomes the nearest matching file that is not ignored.
    pub fn find_file(&mut self, disk: &Disk, cwd: &Path, is_ignored: impl Fn(&Path) -> bool) {
        // Gemini CLI's search stops at 50 folders. It may visit them in another order, so memls searches more folders.
        const MAX_FOLDERS: usize = 500;
        if let Some((mark, below)) = &self.below_top
            && let Some(top) = cwd.ancestors().find(|folder| disk.exists(&folder.join(mark)))
        {
            self.path = normalize(&top.join(below));
        }
        let Some(search_suffix) = self.search_suffix.as_ref().filter(|_| !disk.exists(&self.path)) else {
            return;
        };
        let mut folders = VecDeque::from([cwd.to_owned()]);
        for _ in 0..MAX_FOLDERS {
            let Some(folder) = folders.pop_front() else { return };
            for path in disk.children(&folder) {
                if path.ends_with(search_suffix) && !is_ignored(&path) {
                    self.path = path;
                    return;
                }
                if name_of(&path) != crate::vcs::GIT_FOLDER && disk.is_folder(&path) && !is_ignored(&path) {
                    folders.push_back(path);
                }
            }
        }
    }

    /// Returns the text that the file will have, given the text that it has.
    pub fn new_text(&self, old_text: &str) -> String {
        let start = self.content.clone().unwrap_or_else(|| old_text.to_owned());
        self.replacements.iter().fold(start, |text, replacement| replacement.apply(&text)) + &self.appended
    }
}

impl Replacement {
    /// Returns `text` with the replacement made as a host would: at an exact match, else at lines that match but for
    /// white space. An empty file takes the new text whole.
    fn apply(&self, text: &str) -> String {
        // An agent sends LF whatever line ending the file has.
        let is_exact = text.contains(&self.old);
        let [old, new] = [&self.old, &self.new]
            .map(|part| if is_exact { part.clone() } else { with_line_ending_of(text, part) });
        if text.is_empty() {
            new
        } else if !old.is_empty() && text.contains(&old) {
            text.replacen(&old, &new, if self.replaces_all { usize::MAX } else { 1 })
        } else if let Some(found) = find_trimmed_lines(text, &old) {
            [text.before(found.start()), &new, text.after(found.end())].concat()
        } else {
            // The old text was not found, but the host may match more loosely and make the edit anyway. The new lines
            // are added at the end, so that the hook still checks them.
            let added = self.new.lines().filter(|line| !self.old.lines().any(|old| old == *line));
            format!("{text}\n{}\n", added.collect::<Vec<_>>().join("\n"))
        }
    }
}

/// Finds the lines of `old` in `text`, ignoring the white space at the ends of each.
fn find_trimmed_lines(text: &str, old: &str) -> Option<Span> {
    let (present, wanted): (Vec<Line>, Vec<&str>) =
        (lines(text).collect(), old.lines().map(str::trim).collect());
    let mut runs = present.windows(wanted.len().max(1));
    let run = runs.find(|run| run.iter().map(|line| line.text.trim()).eq(wanted.iter().copied()))?;
    let first = run.first()?;
    let last = run.last()?;
    Some(Span::new(first.start, if old.ends_with('\n') { last.next } else { last.end() }))
}

pub(super) fn string_at(input: &Value, key: &str) -> Option<String> {
    input.get(key)?.as_str().map(str::to_owned)
}

/// Returns the string at the first of `keys` that has one. Each host has its own spelling of a key.
fn string_at_any(input: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| string_at(input, key))
}

/// Reads one edit. Hosts have several ways to ask that every match be replaced, and not only the first.
fn replacement(edit: &Value) -> Option<Replacement> {
    let is_set = |key| edit.get(key) == Some(&Value::Bool(true));
    let expected = edit.get("expected_replacements").and_then(Value::as_u64);
    let replaces_all =
        ["replace_all", "replaceAll", "allow_multiple"].into_iter().any(is_set) || expected > Some(1);
    let new = string_at_any(edit, &["new_string", "new_str", "newString"])?;
    // An insertion has no old text.
    let old = string_at_any(edit, &["old_string", "old_str", "oldString"]).unwrap_or_default();
    Some(Replacement { old, new, replaces_all })
}

fn whole_text(input: &Value) -> Option<String> {
    string_at_any(input, &["content", "contents", "file_text"])
}

fn one_write(input: &Value, content: Option<String>, edits: &[Value]) -> Option<Vec<FileWrite>> {
    let replacements = edits.iter().filter_map(replacement).collect();
    let path = string_at_any(input, &["file_path", "filePath", "path"])?.into();
    Some(vec![FileWrite { path, content, replacements, ..FileWrite::default() }])
}

/// Reads a tool input of `file_path` and `content`.
pub(super) fn read_write(input: &Value) -> Option<Vec<FileWrite>> {
    one_write(input, whole_text(input), &[])
}

/// Reads a tool input of `file_path`, `old_string` and `new_string`.
pub(super) fn read_edit(input: &Value) -> Option<Vec<FileWrite>> {
    one_write(input, None, std::slice::from_ref(input))
}

/// Reads a tool input of `file_path` and a list of `edits`.
pub(super) fn read_edits(input: &Value) -> Option<Vec<FileWrite>> {
    one_write(input, None, input.get("edits")?.as_array()?)
}

/// Like `read_edit`, for a tool that searches for a file whose name is not absolute.
pub(super) fn read_searching_edit(input: &Value) -> Option<Vec<FileWrite>> {
    let searching = |write: FileWrite| FileWrite {
        search_suffix: write.path.is_relative().then(|| write.path.clone()),
        ..write
    };
    Some(read_edit(input)?.into_iter().map(searching).collect())
}

/// Reads a tool input that may be a whole text or an edit, under any of the usual keys.
pub(super) fn read_write_or_edit(input: &Value) -> Option<Vec<FileWrite>> {
    let edits = input.get("edits").and_then(Value::as_array);
    one_write(input, whole_text(input), edits.map_or(std::slice::from_ref(input), Vec::as_slice))
}
