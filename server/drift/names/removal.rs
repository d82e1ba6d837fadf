//! Looks up what removed a name, such as a function's, from the project's code, for the `stale-name` rule. It never
//! runs git: `WantedNames::gather` has read the history into `RemovedNames` beforehand.

use jiff::Timestamp;

use super::hash;
use crate::disk::Disk;
use crate::note::Note;
use crate::syntax::Span;
use crate::syntax::text::line_at;
use crate::vcs::code::Commit;
use crate::workspace::removed_names::RemovedNames;

pub enum Removal<'a> {
    By(&'a Commit),
    /// The name is gone from the working files, but the last commit still has it.
    NotCommitted,
}

/// Returns what removed the name at `mention`. `None` if the code has it or never had it, or if the note's line was
/// written after the removal, and so knows of it.
pub fn removal<'a>(names: &'a RemovedNames, disk: &Disk, note: &Note, mention: Span) -> Option<Removal<'a>> {
    // `removed_at` and `written_at` are indexes in `names.commits`, oldest first. A removal that is not committed is
    // one past the end.
    let removed_at = *names.removed.get(&hash(note.slice(mention)))?;
    let commit = names.commits.get(removed_at as usize);
    let line = line_at(&note.text, mention.start()).text;
    // `names.written` has, for each committed line of Markdown, the first commit that had the line.
    let is_line_older = match names.written.get(&hash(line)) {
        Some(&written_at) => written_at < removed_at,
        // A line that no commit has is dated by its file's last change. If the removal is not committed either, there
        // is no time to compare that with, and `commit?` gives up.
        None => Timestamp::try_from(disk.modified(&note.path)?).ok()?.as_second() < commit?.timestamp,
    };
    is_line_older.then_some(commit.map_or(Removal::NotCommitted, Removal::By))
}
