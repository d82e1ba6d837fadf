//! A note's history in the editor: the commands `memls.showHistory` and `memls.restore`, the code actions that
//! offer them, and the recording of versions.

use std::path::PathBuf;

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::*;

use super::capabilities::{RESTORE, SHOW_HISTORY};
use super::connection::{Server, in_background};
use super::error::LspError;
use super::session::Session;
use crate::engine::Scope;
use crate::ops::history::restore::Restore;
use crate::ops::history::{ListChanges, has_recorded_changes, record_in_background};

/// How many changes are listed, which is as many as an editor's message has room for.
const MAX_CHANGES: usize = 10;

impl Server {
    /// Shows a summary of the note's latest changes as a message, and returns them with their diffs as JSON.
    pub async fn show_history(&self, uri: Option<&str>) -> jsonrpc::Result<Option<Value>> {
        let copy = |session: &mut Session| {
            let path = session.required_path(uri)?;
            let scope = session.live.scope(Some(&path));
            Ok((scope.workspace.copy_of_trees(), scope.cwd.to_owned(), path))
        };
        let (workspace, cwd, path) = self.with_whole_workspace(copy).await?;
        // The store may be large or locked, so it is read outside the engine's lock, and typing goes on.
        let listing = in_background(move || {
            let scope = Scope::new(&workspace, &cwd, vec![path.clone()]);
            ListChanges { path: Some(path), with_diffs: true, limit: MAX_CHANGES }.list(&scope)
        });
        let listing = listing.await?.map_err(LspError::from)?;
        self.client.show_message(MessageType::INFO, listing.summary()).await;
        Ok(Some(json!(listing)))
    }

    /// Puts the note back as it was just before the history's change numbered `at`. If `at` is `None`, it restores the
    /// note's previous version.
    pub async fn restore(&self, uri: Option<&str>, at: Option<i64>) -> jsonrpc::Result<Option<Value>> {
        self.apply_plan(|session| {
            let path = session.required_path(uri)?;
            let scope = session.live.scope(Some(&path));
            Ok(Restore { path, at }.plan_for_editor(&scope)?)
        })
        .await
    }
}

impl Session {
    fn required_path(&self, uri: Option<&str>) -> Result<PathBuf, LspError> {
        uri.and_then(|uri| self.path_of(uri)).ok_or(LspError::NotAFileUri)
    }

    /// Returns the actions that show the history and restore a version, or none if no change to this note is recorded.
    pub fn history_actions(&self, uri: &Uri) -> Vec<CodeAction> {
        let path = self.path_of(uri.as_str());
        if !path.is_some_and(|path| has_recorded_changes(&self.live.scope(Some(&path)), &path)) {
            return Vec::new();
        }
        let action = |(title, command): (&str, &str)| CodeAction {
            title: title.into(),
            kind: Some(CodeActionKind::SOURCE),
            command: Some(Command::new(title.into(), command.into(), Some(vec![json!(uri)]))),
            ..Default::default()
        };
        [("Show this note's history", SHOW_HISTORY), ("Restore the previous version", RESTORE)]
            .map(action)
            .into()
    }

    /// Has the history record the file if it has changed. `author` says who changed it, such as "the editor", and is
    /// shown when the history is listed.
    pub fn record_version(&self, uri: &Uri, author: &'static str) {
        if let Some(path) = self.path_of(uri.as_str()) {
            record_in_background(&self.live.scope(Some(&path)), &path, author);
        }
    }
}
