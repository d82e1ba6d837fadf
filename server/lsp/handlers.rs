//! The protocol's methods. Each hands its parameters to the session, whose field `live` is the engine's state: the
//! workspace, kept current as files and buffers change.
//!
//! `with_session` runs at once on what has been read so far. `with_open_trees` first waits for the trees of the open
//! documents, and `with_whole_workspace` for all trees. `notify` runs at once, and then sends the background thread an
//! event, such as `Wake`, which says that some notes may need checking again.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;
use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::Result;

use super::capabilities::ClientFeatures;
use super::connection::Server;
use super::session::file_path;
use crate::engine::{Event, Stage};
use crate::workspace::settings::is_section;
use tower_lsp_server::ls_types::*;

/// How long an opened file waits for its tree before its own findings go out alone.
const LOAD_TIMEOUT: Duration = Duration::from_millis(8);
/// How long the rename of a source file waits for a server that has only just started.
const RENAME_TIMEOUT: Duration = Duration::from_millis(300);

impl Server {
    /// Takes the `memls` section of the editor's settings, and reloads the workspace if that changed them.
    fn store_settings(&self, section: Value) {
        if self.with_session(|session| session.live.set_editor_settings(section)) == Ok(true) {
            self.engine.send(Event::Reload);
        }
    }

    /// Asks the editor for its `memls` settings. An empty answer is passed over, so those given at start stay.
    async fn pull_settings(&self) {
        let item = ConfigurationItem { scope_uri: None, section: Some("memls".into()) };
        if self.with_session(|session| session.features.configuration) == Ok(true)
            && let Ok(mut sections) = self.client.configuration(vec![item]).await
            && let Some(section) =
                sections.pop_if(|section| section.as_object().is_some_and(|keys| !keys.is_empty()))
        {
            self.store_settings(section);
        }
    }

    /// Asks the editor to report changed files, if it can. Its watcher reaches folders that the server's does not.
    async fn register_watchers(&self) {
        let watchers =
            ["**/*.md", "**/memls.toml", "**/.memls.toml"].map(|glob| json!({"globPattern": glob}));
        let id = "memls".into();
        let method = "workspace/didChangeWatchedFiles".into();
        let registration = Registration { id, method, register_options: Some(json!({"watchers": watchers})) };
        if self.with_session(|session| session.features.registers_watchers) == Ok(true)
            && let Err(error) = self.client.register_capability(vec![registration]).await
        {
            tracing::warn!("the editor will not report changed files: {error}");
        }
    }

    /// Tells the engine of a change on disk. A URI that is not a file's is ignored.
    fn file_changed(&self, uri: &Uri, created_or_removed: bool) {
        if let Some(path) = file_path(uri.as_str()) {
            self.engine.send(Event::File { path, created_or_removed });
        }
    }
}

fn paths_of(folders: &[WorkspaceFolder]) -> Vec<std::path::PathBuf> {
    folders.iter().filter_map(|folder| file_path(folder.uri.as_str())).collect()
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let features = ClientFeatures::of(&params.capabilities, params.client_info.as_ref());
        #[allow(deprecated, reason = "older clients send only the root")]
        let root =
            params.root_uri.and_then(|uri| file_path(uri.as_str())).or(params.root_path.map(Into::into));
        let folders = paths_of(&params.workspace_folders.unwrap_or_default());
        self.with_session(|session| {
            session.features = features;
            session.live.folders = if folders.is_empty() { root.into_iter().collect() } else { folders };
            session.live.set_editor_settings(params.initialization_options.unwrap_or_default());
        })?;
        let server_info =
            Some(ServerInfo { name: "memls".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        let capabilities = features.server_capabilities();
        Ok(InitializeResult { capabilities, server_info, ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.engine.send(Event::Reload);
        let asking = async { tokio::join!(self.pull_settings(), self.register_watchers()) };
        // A client that never answers must not keep the server from exiting.
        _ = timeout(Duration::from_secs(60), asking).await;
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let uri = params.text_document.uri.clone();
        let opened = self.notify(Event::Opened, |session| session.open(params.text_document));
        let Some(path) = opened.flatten() else { return };
        // A small tree is worth a short wait, so that the first findings are complete. For a large one, it is
        // enough that reading has begun.
        let is_slow = self.with_session(|session| session.live.is_slow_to_load(&path)) == Ok(true);
        // At `Reading` only the settings have been read. At `Usable` the trees of the open documents have been too.
        let stage = if is_slow { Stage::Reading } else { Stage::Usable };
        _ = timeout(LOAD_TIMEOUT, self.engine.wait_for(stage)).await;
        // If the tree is still being read, this runs the rules that need only the file's own text.
        _ = self.with_session(|session| session.live.check_early(&path));
        // If the opened file differs from its last version in the history, another program wrote it. That version is
        // recorded now.
        _ = self.with_session(|session| session.record_version(&uri, crate::history::BY_ANOTHER_PROGRAM));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.notify(Event::Wake, |session| session.change(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        // The save may come after the close, when only the disk has the new text. The file is neither created nor
        // removed.
        self.file_changed(&params.text_document.uri, /* created_or_removed */ false);
        _ = self.with_session(|session| session.record_version(&params.text_document.uri, "the editor"));
        // There is a searcher only after the first search. Waking it makes it index the saved text.
        if let Some(searcher) = self.searcher.get() {
            searcher.wake();
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.notify(Event::Wake, |session| session.close(&params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        params
            .changes
            .iter()
            .for_each(|change| self.file_changed(&change.uri, change.typ != FileChangeType::CHANGED));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        // Some editors send the settings, under `memls` or bare. Others only say that something changed.
        if params.settings.get("memls").is_some() || is_section(&params.settings) {
            self.store_settings(params.settings);
        } else {
            self.pull_settings().await;
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let added = paths_of(&params.event.added);
        let removed = paths_of(&params.event.removed);
        self.notify(Event::Reload, |session| {
            session.live.folders.retain(|folder| !removed.contains(folder) && !added.contains(folder));
            session.live.folders.extend(added);
        });
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let items = self.with_open_trees(|session| session.completion(&params.text_document_position)).await;
        // The background thread lists the project's files, if this was the first request for them.
        self.engine.send(Event::Wake);
        items
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.with_open_trees(|session| session.code_actions(&params)).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        self.execute(params).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.hover_at(&params.text_document_position_params).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let cursor = &params.text_document_position_params;
        // Most links can be followed before the tree is loaded. The others wait for it.
        if let Some(early) = self.with_session(|session| session.early_definition(cursor))? {
            return Ok(Some(early));
        }
        match self.with_open_trees(|session| session.definition(cursor)).await? {
            None => self.declarations(cursor).await,
            found => Ok(found),
        }
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.with_whole_workspace(|session| Ok(session.references(&params))).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.with_open_trees(|session| session.document_links(&params.text_document.uri)).await
    }

    async fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.with_open_trees(|session| session.prepare_rename(&at)).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.with_whole_workspace(|session| session.rename(&params)).await
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        if self.with_session(|session| session.may_move_notes(&params.files))? {
            return self.with_whole_workspace(|session| session.will_rename(&params.files)).await;
        }
        // Only source files move. The editor holds every rename back until the server answers. So the server waits only
        // briefly for the workspace, and then answers from the notes that it has read.
        _ = timeout(RENAME_TIMEOUT, self.engine.wait_for(Stage::Complete)).await;
        let edit = self.with_session(|session| {
            // This takes in the edits to open documents that have not been read yet.
            session.live.read_edits();
            session.will_rename(&params.files)
        });
        self.engine.send(Event::Wake);
        // The outer error is a panic that `with_session` caught, and the inner one is from `will_rename`.
        Ok(edit??)
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.with_open_trees(|session| session.outline(&params.text_document.uri)).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        Ok(Some(WorkspaceSymbolResponse::Flat(self.symbols(params.query).await?)))
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.with_open_trees(|session| session.folds(&params.text_document.uri)).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.with_open_trees(|session| session.selections(&params)).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.with_open_trees(|session| session.inlay_hints(&params)).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.with_open_trees(|session| session.code_lenses(&params.text_document.uri)).await
    }
}
