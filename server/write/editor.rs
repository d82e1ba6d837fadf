//! Splits a change between the disk and an editor. A file that receives text is written to the disk by memls, and
//! the editor applies the other edits. So a user who saves only the buffer that the text left loses nothing.

use super::error::{Error, Result};
use crate::change::{Change, FileChange, edits};
use crate::disk::Disk;
use crate::note::is_cursor_rule_path;
use crate::syntax::Slice;
use crate::syntax::paths::name_of;
use crate::syntax::text::{content_start, with_line_ending_of, without_bom};

/// Who applies the edits to the files that receive no moved text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditsBy {
    Memls,
    Editor,
}

impl EditsBy {
    /// Whether memls writes the file itself. It always writes one that is new or receives moved text
    /// (`is_written_first`), and the rule that it generates for Cursor, which nobody should have to save.
    pub(super) fn is_for_disk(self, file: &FileChange) -> bool {
        self == Self::Memls || file.is_written_first() || is_cursor_rule_path(&file.path)
    }

    /// Returns the part of the change that the editor is to apply.
    pub fn editors_part(self, change: &Change) -> Change {
        Change { files: change.files.iter().filter(|file| !self.is_for_disk(file)).cloned().collect() }
    }
}

/// Turns a change that was planned on an editor's buffer into one that fits the saved file. The two texts can differ,
/// as an editor may hide the file's byte-order mark and line endings. Fails if the buffer has unsaved edits, and
/// returns the change as it is if the file is not open.
pub(super) fn for_saved_file(disk: &Disk, file: FileChange) -> Result<FileChange> {
    if disk.buffer(&file.path).is_none() {
        return Ok(file);
    }
    let saved = disk.read_saved(&file.path).and_then(|contents| contents.ok());
    if saved == file.before {
        return Ok(file);
    }
    // The buffer has no unsaved edits if it differs from the saved file only in the byte-order mark, the line
    // endings and the white space at the end.
    let plain = |text: &str| without_bom(text).replace("\r\n", "\n").trim_end().to_owned();
    let Some(saved) = saved.filter(|saved| plain(saved) == plain(file.old_text())) else {
        return Err(Error::Unsaved(name_of(&file.path).into()));
    };
    let with_bom = [saved.before(content_start(&saved)), without_bom(&file.new_text())].concat();
    let new = with_line_ending_of(&saved, &with_bom);
    Ok(FileChange { edits: edits::between(&saved, &new), before: Some(saved), ..file })
}
