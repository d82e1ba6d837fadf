//! The inbox of `memls refine`: the file from which an agent reads the turns that it is to distil.

use crate::change::FileChange;
use crate::dialect::refine::INBOX;
use crate::ops::error::{Error, Result};
use crate::syntax::paths::file_name;
use crate::syntax::text::line_ending;
use crate::vcs;
use crate::workspace::Tree;
use crate::write::state_file::StateFile;

#[derive(Debug, thiserror::Error)]
#[error(
    "git tracks {INBOX}, so what was said in sessions could be committed. Run `git rm --cached` on it first"
)]
struct InboxIsTracked;

/// The turns that go into the inbox, and what became of the others.
#[derive(Default)]
pub(super) struct Batch {
    /// The turns' masked text.
    pub inbox: String,
    /// The ids of the turns in `inbox`, which the agent has yet to distil.
    pub pending: Vec<String>,
    /// How many turns were skipped because the agent has distilled them already.
    pub distilled: usize,
    /// How many turns were left out as private, or as being about the distilling itself.
    pub dropped: usize,
    /// Whether further turns wait for the next batch.
    pub has_more: bool,
}

/// Returns the change that makes git ignore the inbox, if one is needed. Agents keep their transcripts outside the
/// repository, so a copy must not be committed. Fails if git tracks the inbox, as no ignore rule hides a tracked file.
pub(super) fn hide_from_git(tree: &Tree) -> Result<Option<FileChange>> {
    let inbox = tree.path_of(INBOX);
    if tree.layout.git_ignores(&inbox) {
        return Ok(None);
    }
    if vcs::may_be_tracked(&tree.disk, &inbox) {
        return Err(Error::refused(InboxIsTracked));
    }
    // The name goes last in the `.gitignore` beside the inbox: that file outranks all others, and its last line wins.
    let ignore_file = StateFile::read(inbox.with_file_name(vcs::IGNORE_FILE), &tree.disk)?;
    let old = ignore_file.text().unwrap_or_default();
    // Outside a checkout, as in home memory, the line may be there though no git was asked.
    if old.lines().last() == Some(file_name(INBOX)) {
        return Ok(None);
    }
    let eol = line_ending(old);
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { eol };
    let new = format!("{old}{gap}{}{eol}", file_name(INBOX));
    Ok(ignore_file.set(Some(new)))
}
