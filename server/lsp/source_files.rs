//! Answers the requests that cross between notes and source files: `memls.notesAbout`, and go to definition on a
//! name in backticks.

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::connection::{Server, in_background};
use super::error::LspError;
use super::session::Session;
use crate::drift::names::{Declaration, DeclarationSearch};
use crate::engine::Event;
use crate::ide::navigation::FileSpan;
use crate::ide::notes_about::{NoteAbout, notes_about};
use crate::note::public;

impl Server {
    /// Runs `memls.notesAbout`.
    pub async fn notes_about(&self, uri: Option<&str>) -> Result<Option<Value>> {
        // The editor may have added a folder just now, for the sake of this file.
        let engine = self.engine.clone();
        in_background(move || engine.catch_up()).await?;
        self.with_whole_workspace(|session| session.notes_about(uri)).await
    }

    /// Returns the lines of code that declare the name at the cursor. The code is read on another thread.
    pub async fn declarations(
        &self,
        cursor: &TextDocumentPositionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let search = self.with_session(|session| {
            let (tree, id, offset) = session.cursor_at(cursor)?;
            DeclarationSearch::at(tree, tree.note(id), offset)
        })?;
        let Some(search) = search else { return Ok(None) };
        let found = in_background(move || search.run()).await?;
        // The background thread lists the project's files, if this was the first request for them.
        self.engine.send(Event::Wake);
        let locations: Vec<Location> = self.with_session(|session| {
            let location = |Declaration { path, line }| {
                let start = Position::new(line, 0);
                Some(Location::new(session.uri_of(&path)?, Range::new(start, start)))
            };
            found.into_iter().filter_map(location).collect()
        })?;
        Ok((!locations.is_empty()).then(|| locations.into()))
    }
}

impl Session {
    /// Returns `{"hits": […]}`, with a hit for each note that names the file at `uri`.
    fn notes_about(&self, uri: Option<&str>) -> std::result::Result<Option<Value>, LspError> {
        let path = uri.and_then(|uri| self.path_of(uri)).ok_or(LspError::NotAFileUri)?;
        let hit = |about: &NoteAbout| {
            let card = &about.note.card;
            let location =
                self.locations(&[FileSpan { path: about.note.path.clone(), span: about.span }]).pop()?;
            Some(json!({
                "title": card.title.escaped(),
                "description": card.description.escaped(),
                "path": public!("{}", card).escaped(),
                "text": about.excerpt().escaped(),
                "location": location,
            }))
        };
        let hits: Vec<Value> = notes_about(&self.live.workspace, &path).iter().filter_map(hit).collect();
        Ok(Some(json!({"hits": hits})))
    }
}
