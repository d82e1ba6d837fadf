//! Byte offsets to LSP positions and back, and a `Change` as a `WorkspaceEdit`.

use std::collections::HashMap;
use std::path::Path;

use super::error::LspError;
use super::session::Session;
use crate::change::edits::{apply_edits, ordered};
use crate::change::{Change, Edit, FileChange, FileOutcome};
use crate::ide::navigation::FileSpan;
use crate::note::Note;
use crate::syntax::position::LineIndex;
use crate::syntax::text::{content_start, line_ending, lines_from};
use crate::syntax::{Slice, Span};
use tower_lsp_server::ls_types::*;

/// Converts the byte offsets of one text to positions, with columns in the unit agreed with the editor: bytes, UTF-16
/// code units or characters.
pub struct Positions<'a>(LineIndex<'a>);

impl Positions<'_> {
    pub fn at(&self, offset: usize) -> Position {
        let (line, column) = self.0.position(offset);
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.at(span.start()), self.at(span.end()))
    }
}

/// Sorts the edits, and rewrites those that reach the text's final line break so that they end before it. Neovim would
/// otherwise add a blank line. Appending `"b\n"` to `"a\n"` becomes inserting `"\nb"` after the `a`.
fn before_last_line_break(text: &str, edits: &[Edit]) -> Vec<Edit> {
    let mut edits: Vec<Edit> = ordered(edits).into_iter().cloned().collect();
    let ending = line_ending(text);
    let Some(last_break) = text.strip_suffix(ending).map(str::len) else { return edits };
    let at_end = edits.split_off(edits.partition_point(|edit| edit.span.end() <= last_break));
    let Some(start) = at_end.first().map(|edit| edit.span.start().min(last_break)) else { return edits };
    match apply_edits(text, &at_end).after(start).strip_suffix(ending) {
        Some(new) => edits.push(Edit::replace(Span::new(start, last_break), new)),
        // The edits remove the last line break, so they cannot be moved before it.
        None => edits.extend(at_end),
    }
    edits
}

impl Session {
    /// Returns the byte offset of line 0, column 0. That is past a byte-order mark, unless the document is open:
    /// then the text is the client's own, and any mark in it takes a column.
    fn first_column(&self, path: &Path, text: &str) -> usize {
        if self.documents.contains_key(path) { 0 } else { content_start(text) }
    }

    pub fn positions<'a>(&self, path: &Path, text: &'a str) -> Positions<'a> {
        Positions(LineIndex::starting_at(text, self.first_column(path, text), self.features.column_unit))
    }

    pub fn positions_in<'a>(&self, note: &'a Note) -> Positions<'a> {
        self.positions(&note.path, &note.text)
    }

    /// Converts a position to a byte offset. A position beyond the end of its line, or of the text, gives that end.
    pub fn offset(&self, note: &Note, position: Position) -> usize {
        let line =
            lines_from(&note.text, self.first_column(&note.path, &note.text)).nth(position.line as usize);
        line.map_or(note.text.len(), |line| {
            line.start + self.features.column_unit.advance(line.text, position.character as usize)
        })
    }

    pub fn span(&self, note: &Note, range: Range) -> Span {
        Span::at(self.offset(note, range.start)).join(Span::at(self.offset(note, range.end)))
    }

    /// Converts places in files to locations. A file that is not a note has no text here, so its spans become
    /// its start. A file with no URI is left out.
    pub fn locations(&self, places: &[FileSpan]) -> Vec<Location> {
        let by_file = places.chunk_by(|place, next| place.path == next.path).filter_map(|places| {
            let path = &places.first()?.path;
            let text = self.live.workspace.find(path).map_or("", |(tree, id)| &tree.note(id).text);
            let uri = self.uri_of(path)?;
            let positions = self.positions(path, text);
            Some(places.iter().map(move |place| Location::new(uri.clone(), positions.range(place.span))))
        });
        by_file.flatten().collect()
    }

    fn text_edits(&self, file: &FileChange) -> Vec<TextEdit> {
        let positions = self.positions(&file.path, file.old_text());
        let edits = before_last_line_break(file.old_text(), &file.edits);
        edits.into_iter().map(|edit| TextEdit::new(positions.range(edit.span), edit.text)).collect()
    }

    /// Converts a change for the editor. Files are created first, text is edited under a file's old name, and only
    /// then is any file moved or deleted. Fails if the editor cannot do one of these.
    pub fn workspace_edit(&self, change: &Change) -> Result<WorkspaceEdit, LspError> {
        let mut operations = Vec::new();
        let mut moves_and_deletions = Vec::new();
        // The edits for a client that lacks `documentChanges`, and takes only a map from each file to its edits.
        let mut by_uri = HashMap::new();
        for file in &change.files {
            match self.file_operation(file)? {
                Some(create @ ResourceOp::Create(_)) => operations.push(DocumentChangeOperation::Op(create)),
                other => moves_and_deletions.extend(other.map(DocumentChangeOperation::Op)),
            }
            let uri = self.required_uri(&file.path)?;
            let edits = self.text_edits(file);
            if !edits.is_empty() && self.features.document_changes {
                let version = self.documents.get(&file.path).map(|open| open.version);
                let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
                let edits = edits.into_iter().map(OneOf::Left).collect();
                operations.push(DocumentChangeOperation::Edit(TextDocumentEdit { text_document, edits }));
            } else if !edits.is_empty() {
                by_uri.insert(uri, edits);
            }
        }
        if !self.features.document_changes {
            return Ok(WorkspaceEdit::new(by_uri));
        }
        let document_changes = Some(DocumentChanges::Operations([operations, moves_and_deletions].concat()));
        Ok(WorkspaceEdit { document_changes, ..Default::default() })
    }

    fn required_uri(&self, path: &Path) -> Result<Uri, LspError> {
        self.uri_of(path).ok_or_else(|| LspError::NoUri(path.into()))
    }

    /// Returns the creation, move or deletion that the file needs, if any.
    fn file_operation(&self, file: &FileChange) -> Result<Option<ResourceOp>, LspError> {
        let uri = self.required_uri(&file.path)?;
        let annotation_id = None;
        Ok(Some(match &file.outcome {
            // A file with earlier text is only edited. One with none is new.
            FileOutcome::Stays if file.before.is_some() => return Ok(None),
            FileOutcome::Stays if self.features.creates_files => {
                ResourceOp::Create(CreateFile { uri, options: None, annotation_id })
            }
            FileOutcome::Deleted if self.features.deletes_files => {
                ResourceOp::Delete(DeleteFile { uri, options: None, annotation_id })
            }
            FileOutcome::MovesTo(to) if self.features.renames_files => {
                let new_uri = self.required_uri(to)?;
                ResourceOp::Rename(RenameFile { old_uri: uri, new_uri, options: None, annotation_id })
            }
            _ => return Err(LspError::NoFileOperations),
        }))
    }

    /// Runs `plan`, and once more if a file that it edits is out of date: an agent may have written the file, and the
    /// file watcher may not have reported that yet. `changes` picks the changes out of the plan's result.
    pub fn plan_on_current_files<T>(
        &mut self,
        plan: impl Fn(&Self) -> T,
        changes: fn(&T) -> Vec<&Change>,
    ) -> T {
        let planned = plan(self);
        let workspace = &mut self.live.workspace;
        let mut stale: Vec<&FileChange> =
            changes(&planned).into_iter().flat_map(|change| &change.files).collect();
        stale.retain(|file| file.before.is_some() && workspace.disk().text(&file.path) != file.before);
        if stale.is_empty() {
            return planned;
        }
        stale.iter().for_each(|file| workspace.refresh(&file.path));
        workspace.update_reach();
        plan(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_added_at_the_very_end_go_before_the_last_break() {
        assert_eq!(before_last_line_break("a\r\n", &[Edit::insert(3, "b\r\n")]), [Edit::insert(1, "\r\nb")]);
        assert_eq!(before_last_line_break("a\n", &[Edit::insert(2, "b")]), [Edit::insert(2, "b")]);
    }
}
