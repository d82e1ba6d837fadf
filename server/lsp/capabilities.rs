//! What the client can do, and what the server offers in return.

use serde_json::Value;

use crate::syntax::position::Unit;
use tower_lsp_server::ls_types::*;

// The commands that a client can run with `workspace/executeCommand`. `commands.rs` carries them out.
pub const REBUILD_INDEX: &str = "memls.rebuildIndex";
pub const FIX_ALL: &str = "memls.fixAll";
pub const SHOW_CONTEXT: &str = "memls.showContext";
pub const APPLY_ACTION: &str = "memls.applyAction";
pub const SHOW_HISTORY: &str = "memls.showHistory";
pub const RESTORE: &str = "memls.restore";
pub const SEARCH: &str = "memls.search";
pub const NOTES_ABOUT: &str = "memls.notesAbout";
pub const COMMANDS: [&str; 8] =
    [REBUILD_INDEX, FIX_ALL, SHOW_CONTEXT, APPLY_ACTION, SHOW_HISTORY, RESTORE, SEARCH, NOTES_ABOUT];
/// The kind of the action that applies every safe fix. Editors can be set to ask for it on save.
pub const FIX_ALL_KIND: CodeActionKind = CodeActionKind::new("source.fixAll.memls");

/// What the client has declared that it can do. The server uses no feature that the client has not declared.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClientFeatures {
    /// What the columns of a position count.
    pub column_unit: Unit,
    /// Whether the server may send it an edit to apply (`workspace/applyEdit`).
    pub applies_edits: bool,
    /// Whether an edit may be a list of versioned edits and file operations, and not only edits by URI.
    pub document_changes: bool,

    pub creates_files: bool,
    pub renames_files: bool,
    pub deletes_files: bool,
    /// Whether the server may ask it for settings.
    pub configuration: bool,
    /// Whether the server may ask it to report changes to files.
    pub registers_watchers: bool,
    pub related_information: bool,
    /// Whether a diagnostic may strike its text through or dim it.
    pub diagnostic_tags: bool,
    /// Whether diagnostics may say which version of the document they are for.
    pub diagnostic_versions: bool,
    /// Whether a code action may carry an edit, and not only a command.
    pub action_literals: bool,
    pub preferred_actions: bool,
    pub snippets: bool,
    /// Whether a completion item may be marked as deprecated, as a superseded note is.
    pub deprecated_items: bool,
    pub markdown_hover: bool,
    pub nested_symbols: bool,
    pub code_lens: bool,
    /// Whether the server may ask it to fetch the code lenses again. `refreshes_hints` is the same for inlay hints.
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
    pub shows_progress: bool,
    /// Whether a search of memory can be offered through the symbol picker. That needs a picker that shows all that
    /// it is sent, and most editors drop a name that lacks the typed letters.
    pub searches_by_symbols: bool,
}

impl ClientFeatures {
    /// Reads the capabilities as JSON, where one path replaces a chain of nested options.
    pub fn of(client: &ClientCapabilities, info: Option<&ClientInfo>) -> Self {
        let client = serde_json::to_value(client).unwrap_or_default();
        let has = |path: &str| client.pointer(path).is_some_and(|value| !value.is_null() && *value != false);
        let list_at = |path: &str| client.pointer(path).and_then(Value::as_array);
        let lists = |path: &str, word: &str| list_at(path).is_some_and(|words| words.contains(&word.into()));
        let can = |operation| lists("/workspace/workspaceEdit/resourceOperations", operation);
        Self {
            column_unit: if lists("/general/positionEncodings", "utf-8") { Unit::Byte } else { Unit::Utf16 },
            applies_edits: has("/workspace/applyEdit"),
            // Neovim declares file operations but not `documentChanges`, which is the only way to send them.
            document_changes: has("/workspace/workspaceEdit/documentChanges")
                || ["create", "rename", "delete"].into_iter().any(can),
            creates_files: can("create"),
            renames_files: can("rename"),
            deletes_files: can("delete"),
            configuration: has("/workspace/configuration"),
            registers_watchers: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            diagnostic_tags: has("/textDocument/publishDiagnostics/tagSupport"),
            diagnostic_versions: has("/textDocument/publishDiagnostics/versionSupport"),
            action_literals: has("/textDocument/codeAction/codeActionLiteralSupport"),
            preferred_actions: has("/textDocument/codeAction/isPreferredSupport"),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            deprecated_items: has("/textDocument/completion/completionItem/tagSupport"),
            markdown_hover: lists("/textDocument/hover/contentFormat", "markdown"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            code_lens: has("/textDocument/codeLens"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            shows_progress: has("/window/workDoneProgress"),
            // LSP has no capability for this, so Helix, the one editor known to have such a picker, is recognised by
            // name.
            searches_by_symbols: info.is_some_and(|client| client.name.eq_ignore_ascii_case("helix")),
        }
    }

    pub fn server_capabilities(&self) -> ServerCapabilities {
        // The server asks to hear of every rename, as a note may name any file or folder of the project.
        let renamed = vec![FileOperationFilter {
            scheme: Some("file".into()),
            pattern: FileOperationPattern { glob: "**/*".into(), matches: None, options: None },
        }];
        let kinds = vec![
            CodeActionKind::QUICKFIX,
            CodeActionKind::REFACTOR_EXTRACT,
            CodeActionKind::REFACTOR_REWRITE,
            CodeActionKind::SOURCE,
            FIX_ALL_KIND,
        ];
        let code_actions = CodeActionOptions { code_action_kinds: Some(kinds), ..Default::default() };
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let encoding = if self.column_unit == Unit::Byte {
            PositionEncodingKind::UTF8
        } else {
            PositionEncodingKind::UTF16
        };
        ServerCapabilities {
            position_encoding: Some(encoding),
            text_document_sync: Some(sync.into()),
            completion_provider: Some(CompletionOptions {
                // These start a link, a heading's anchor or a tag, an import, a front matter value or list item, or
                // a path's next part.
                trigger_characters: Some(["[", "(", "#", "@", ":", " ", ",", "/"].map(String::from).into()),
                ..Default::default()
            }),
            code_action_provider: Some(code_actions.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: COMMANDS.map(String::from).into(),
                ..Default::default()
            }),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: Default::default(),
            }),
            rename_provider: Some(OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            })),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            folding_range_provider: Some(true.into()),
            selection_range_provider: Some(true.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: Some(true),
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: Some(WorkspaceFileOperationsServerCapabilities {
                    will_rename: Some(FileOperationRegistrationOptions { filters: renamed }),
                    ..Default::default()
                }),
            }),
            ..Default::default()
        }
    }
}
