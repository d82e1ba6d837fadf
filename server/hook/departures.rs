//! After an agent has moved or deleted a file: finds the notes that still name its old path.
//!
//! A `Departure` is such a move or deletion. `Recall` is the hook's search of the notes.

use std::path::{Path, PathBuf};

use crate::drift::past::{is_said_to_be_gone, tells_of_the_past};
use crate::host::Departure;
use crate::note::{Mask, Note};
use crate::search::Recall;
use crate::syntax::Span;
use crate::syntax::paths::{name_of, with_forward_slashes};
use crate::syntax::position::{LineIndex, Unit};
use crate::vcs::has_tail;
use crate::workspace::Layout;
use crate::workspace::imports::read_alone;

/// The instruction files at a project's top. Agents load them in every session, but the search index leaves them out,
/// so they are read directly.
pub const INSTRUCTIONS: [&str; 4] = ["CLAUDE.md", "AGENTS.md", "GEMINI.md", ".claude/CLAUDE.md"];

/// A line of a note that still has the old path.
pub struct StaleMention {
    pub note: PathBuf,
    /// It counts from 1.
    pub line: usize,
}

/// Returns the first mention of the old path in each note that still has it. A note that tells of the
/// past is left out, as the path was right at the time.
pub fn notes_naming_old_path(
    layout: &Layout,
    recall: &Recall,
    project: &Path,
    departure: &Departure,
) -> Vec<StaleMention> {
    let mut files = Vec::from(INSTRUCTIONS.map(|name| project.join(name)));
    // A link, such as `CLAUDE.md` to `AGENTS.md`, would report one line twice.
    files.retain(|file| !layout.disk.is_link(file) && !layout.settings_at(project).excludes(file));
    let mut hits = recall.naming(&departure.from);
    // A path with no extension may be a folder, such as `src/billing`. It is searched for by its last name too, as a
    // note may write `src/billing/tax.rs` as `billing/tax.rs`.
    if departure.from.extension().is_none() {
        hits.extend(recall.naming(&project.join(name_of(&departure.from))));
    }
    for hit in hits {
        if !files.contains(&hit.file) {
            files.push(hit.file);
        }
    }
    let with_line = |file: PathBuf| {
        let note = read_alone(layout, &file)?;
        let mention =
            first_mention(layout, &note, project, departure).filter(|_| !tells_of_the_past(&note.card))?;
        Some(StaleMention {
            note: file,
            line: LineIndex::new(&note.text, Unit::Byte).line(mention.start()) + 1,
        })
    };
    files.into_iter().filter_map(with_line).collect()
}

/// Finds a path, in backticks or not, that led to the file or into the folder, and no longer does.
fn first_mention(layout: &Layout, note: &Note, project: &Path, departure: &Departure) -> Option<Span> {
    let from = with_forward_slashes(&departure.from);
    let to = departure.to.as_deref().map(with_forward_slashes).unwrap_or_default();
    // Whether the word is also the end of the path of a file that the project still has.
    let fits_another = |word: &str| {
        let files = layout.git.files.of(&layout.disk, project);
        files.is_some_and(|files| {
            files.ending_with(word).any(|file| layout.disk.exists(&files.top.join(file)))
        })
    };
    // A word is broken if it led to the old path and now leads nowhere. After `src/billing` has moved to `src/pay`, the
    // word `billing/tax.rs` is broken: its start, `billing`, is the end of the old path and not of the new one.
    let is_broken = |word: &str| {
        let mut starts = word.match_indices('/').filter_map(|(at, _)| word.get(..at)).chain([word]);
        starts.any(|start| has_tail(&from, start) && !has_tail(&to, start))
            && !layout.disk.exists(&project.join(word))
            && !fits_another(word)
    };
    // Private text and secrets are not searched.
    let parts = Mask::of(note).public_parts(Span::new(0, note.text.len()));
    let words = parts
        .into_iter()
        .flat_map(|part| note.slice(part).split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c)));
    let paths = words
        .map(|word| word.trim_start_matches("./").trim_end_matches('.'))
        // A word with no slash or dot is taken for plain prose.
        .filter(|word| word.contains(['/', '.']));
    // A note that itself says that the path is gone needs no correction.
    paths
        .filter(|word| is_broken(word))
        .map(|word| note.span_of(word))
        .find(|span| !is_said_to_be_gone(note, *span))
}
