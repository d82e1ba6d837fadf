//! Finds where an index sends the agent to a note by its bare file name, and no such file exists. It is a part of the
//! `broken-link` rule.
//!
//! ```text
//! - Nested tabs lose their state. See detailed notes: router-limits.md
//! ```

use crate::drift::code_paths::project_files;
use crate::drift::past::is_said_to_be_gone;
use crate::drift::samples::is_hedged;
use crate::note::Note;
use crate::syntax::paths::is_markdown;
use crate::syntax::text::lines_from;
use crate::syntax::words::{is_among, words};
use crate::syntax::{Slice, Span};
use crate::workspace::Tree;

/// A file's name counts only if one of these words stands shortly before it, as in "see router-limits.md".
const POINTING_WORDS: &str = "see details detailed";
const MAX_WORDS_AFTER_POINTER: usize = 3;

/// Returns the place of each name in `index` that leads to no file of the tree or the project.
pub(super) fn missing_notes(tree: &Tree, index: &Note) -> Vec<Span> {
    let mut missing = Vec::new();
    for line in lines_from(&index.text, index.body_start()).filter(|line| line.text.contains(".md")) {
        let names = line.text.split(|c: char| c.is_whitespace() || "`*(),;:".contains(c));
        for name in names.map(|word| word.trim_end_matches('.')).filter(|word| is_note_name(word)) {
            let span = index.span_of(name);
            let is_pointed_to = || {
                let before: Vec<&str> = words(line.text.before(span.start() - line.start)).collect();
                before.iter().rev().take(MAX_WORDS_AFTER_POINTER).any(|word| is_among(word, POINTING_WORDS))
            };
            // A name is *hedged* if its sentence gives it as an example or a plan, or says that it may not exist.
            if tree.with_file_name(name).is_empty()
                && index.link_at(span.start()).is_none()
                && is_pointed_to()
                && !is_hedged(index, span)
                && !is_said_to_be_gone(index, span)
                && is_surely_not_in_project(tree, name)
            {
                missing.push(span);
            }
        }
    }
    missing
}

/// Whether the word is a file name such as `router-limits.md`. A name with capitals, such as `README.md`, is taken
/// for one of the project's documents.
fn is_note_name(word: &str) -> bool {
    let is_plain = word.chars().all(|c| c.is_lowercase() || c.is_ascii_digit() || "-_.".contains(c));
    is_plain && is_markdown(word) && word.starts_with(char::is_alphanumeric)
}

/// Whether the project has no file called `name`, and never had: a file that git once had is left to `stale-path`.
///
/// A file that git would ignore may exist on another machine, so it gets the benefit of the doubt. That does not apply
/// if the index is ignored too, as the index and its notes then belong to this machine alone.
fn is_surely_not_in_project(tree: &Tree, name: &str) -> bool {
    let Some(files) = project_files(tree) else { return false };
    let mut usual_places = [tree.path_of(name), files.top.join(name)].into_iter();
    files.ending_with(name).next().is_none()
        && files.gone(name).next().is_none()
        && !tree.disk.exists(&files.top.join(name))
        && (tree.layout.is_ignored_or_excluded(&tree.path_of(crate::note::INDEX_NAME))
            || !usual_places.any(|path| tree.layout.is_ignored_or_excluded(&path)))
}
