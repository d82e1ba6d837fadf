//! Git's own merge of lines, and the two files that make git call a merge driver.
//!
//! The two files are `.gitattributes`, with a line such as `/memory/MEMORY.md merge=memls`, and `.git/config`, with a
//! section `[merge "memls"]` that gives the command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::common_git_folder;
use super::program::{Subcommand, git};
use crate::disk::Disk;
use crate::syntax::text::{content_start, line_ending, lines, with_line_ending_of};
use crate::syntax::{Slice, Span};

const ATTRIBUTE: &str = " merge=memls";
const COMMENT: &str = "# Added by `memls init --git`, which each clone runs once to merge these by entry.";
/// The checkout to ask while memls runs as the merge driver. Git starts a driver in the top folder of the checkout.
const DRIVER_FOLDER: &str = ".";
const SECTION: &str = "[merge \"memls\"]";

/// The lines of the section `[merge "memls"]`. When a driver fails, git leaves our side in the file with no trace of
/// theirs. So the script falls back to `git merge-file`, as when memls is missing or too old. It skips that only if
/// memls exits with 0, or exits with 1 and has left conflict markers. Git fills in `%O`, `%A` and `%B` with the files
/// of the base, ours and theirs, `%S`, `%X` and `%Y` with their labels, and `%L` with the length of a conflict marker.
const DRIVER: &str = "\tname = memls: merge indexes by entry\n\
    \tdriver = \"if command -v memls >/dev/null; then \
    memls merge-driver --marker-size %L -- %O %A %B %S %X %Y; \
    case $? in 0) exit 0;; 1) grep -Eq '<{%L}' %A && exit 1;; esac; fi; \
    git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1\"\n";

/// Returns the shared file that says which files the driver merges.
pub fn attributes_file(checkout: &Path) -> PathBuf {
    checkout.join(".gitattributes")
}

/// Returns the clone's own settings, which define the driver. Linked worktrees share them.
pub fn config_file(disk: &Disk, checkout: &Path) -> PathBuf {
    common_git_folder(disk, checkout).join("config")
}

/// Returns a pattern for exactly this path from the top of the checkout. A space would end the pattern, so it is
/// written as a class of characters.
pub fn pattern_for(path: &str) -> String {
    let escape = |c: char| match c {
        '*' | '?' | '[' | '\\' => format!("\\{c}"),
        _ if c.is_whitespace() => "[[:space:]]".to_owned(),
        _ => c.to_string(),
    };
    format!("/{}", path.chars().map(escape).collect::<String>())
}

/// Returns the text of `.gitattributes` with the missing patterns added. They go at the top, below memls's comment. In
/// that file a later line overrides an earlier one, so the user's own lines keep the last word.
pub fn with_attributes(text: &str, patterns: &[String]) -> String {
    let wanted = patterns.iter().map(|pattern| format!("{pattern}{ATTRIBUTE}"));
    let missing = wanted.filter(|wanted| !lines(text).any(|line| line.text == wanted));
    let added: String = missing.map(|line| line + "\n").collect();
    // The patterns can go below the comment only if it has a line ending.
    let (at, added) = match lines(text).find(|line| line.text == COMMENT && line.next > line.end()) {
        _ if added.is_empty() => return text.to_owned(),
        Some(comment) => (comment.next, added),
        None => (content_start(text), format!("{COMMENT}\n{added}")),
    };
    [text.before(at), &with_line_ending_of(text, &added), text.after(at)].concat()
}

/// Returns the text of `.gitattributes` without the lines that `with_attributes` adds.
pub fn without_attributes(text: &str) -> String {
    // A pattern of memls's has no space in it, so the attribute is all that follows the first one.
    let is_ours =
        |line: &str| line == COMMENT || line.split_once(' ').is_some_and(|it| it.1 == ATTRIBUTE.trim());
    filter_lines(text, |line| !is_ours(line))
}

/// Defines the driver, in the place of any earlier definition.
pub fn with_driver(config: &str) -> String {
    let section = with_line_ending_of(config, &format!("{SECTION}\n{DRIVER}"));
    if config.contains(&section) {
        return config.to_owned();
    }
    let rest = without_driver(config);
    let gap = if rest.is_empty() || rest.ends_with('\n') { "" } else { line_ending(config) };
    rest + gap + &section
}

/// Returns git's settings without the driver's section. Blank lines and comments in it stay.
pub fn without_driver(config: &str) -> String {
    let mut is_inside = false;
    filter_lines(config, |line| {
        let line = line.trim();
        if line.starts_with('[') {
            is_inside = line == SECTION;
        }
        !is_inside || line.is_empty() || line.starts_with(['#', ';'])
    })
}

/// Returns the lines that `keeps` accepts, with their line endings and any byte order mark.
fn filter_lines(text: &str, mut keeps: impl FnMut(&str) -> bool) -> String {
    let kept = lines(text).filter(|line| keeps(line.text)).map(|line| line.whole());
    std::iter::once(Span::new(0, content_start(text))).chain(kept).map(|span| span.of(text)).collect()
}

/// Whether git's attributes already give the file a `merge` value other than `memls`, such as `merge=union`.
pub fn has_other_driver(checkout: &Path, path: &Path) -> bool {
    let answer =
        git(checkout, Subcommand::CheckAttr).args(["merge", "--"]).arg(path).output().unwrap_or_default();
    // The answer is `<path>: merge: <value>`.
    answer.trim_end().rsplit_once(": ").is_some_and(|(_, value)| !matches!(value, "unspecified" | "memls"))
}

/// Whether the user has git show the common ancestor in a conflict.
pub fn conflicts_show_base() -> bool {
    let style = git(Path::new(DRIVER_FOLDER), Subcommand::GetConfig).arg("merge.conflictStyle").output();
    // The styles that do are `diff3` and `zdiff3`.
    style.is_ok_and(|style| style.trim().ends_with("diff3"))
}

/// Merges texts as git does. `texts` and `labels` are ours, the base and theirs. Returns the text, and whether it is
/// free of conflicts. With `with_base`, each conflict also shows the base's lines. Without it, the user's
/// `merge.conflictStyle` decides.
pub fn merge_lines(
    texts: [&str; 3],
    labels: [&str; 3],
    marker_size: usize,
    with_base: bool,
) -> io::Result<(String, bool)> {
    let mut files = Vec::new();
    for text in texts {
        files.push_mut(NamedTempFile::new()?).write_all(text.as_bytes())?;
    }
    // `git merge` compares by histogram, which `merge-file` can do only from git 2.44 on.
    for algorithm in [Some("--diff-algorithm=histogram"), None] {
        let command = git(Path::new(DRIVER_FOLDER), Subcommand::MergeFile)
            .arg(format!("--marker-size={marker_size}"))
            .args(algorithm)
            .args(with_base.then_some("--diff3"))
            .args(labels.iter().flat_map(|label| ["-L", label]))
            .args(files.iter().map(NamedTempFile::path));
        // The exit code counts the conflicts, up to 127.
        if let Ok((conflicts @ 0..=127, merged)) = command.run(String::new()) {
            return Ok((String::from_utf8(merged).map_err(io::Error::other)?, conflicts == 0));
        }
    }
    Err(io::Error::other("git merge-file failed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_added_once_comes_out_without_a_trace() {
        let patterns = ["MEMORY.md".to_owned(), pattern_for("my log/[a]/INDEX.md")];
        for text in ["", "\u{feff}* text=auto\r\n*.png binary"] {
            let added = with_attributes(text, &patterns);
            assert!(added.contains("/my[[:space:]]log/\\[a]/INDEX.md merge=memls"));
            assert_eq!(with_attributes(&added, &patterns), added);
            assert_eq!(without_attributes(&added), text);
        }
        let later = "[user]\n\tname = Ada\n";
        let config = with_driver("[core]\n") + later;
        assert_eq!(with_driver(&config), config);
        assert_eq!(without_driver(&config), format!("[core]\n{later}"));
    }
}
