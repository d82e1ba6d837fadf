//! Why a request to the language server failed, and how that becomes a JSON-RPC error.

use std::path::PathBuf;

use tower_lsp_server::jsonrpc::{self, ErrorCode};

use crate::note::PublicText;

#[derive(Debug, thiserror::Error)]
pub enum LspError {
    #[error(transparent)]
    Operation(#[from] crate::ops::Error),
    #[error("{0} has no URI")]
    NoUri(PathBuf),
    #[error("the argument is not the URI of a file or a folder")]
    NotAFileUri,
    #[error("this editor cannot create, move or delete files for a server; use the memls command")]
    NoFileOperations,
    /// The document's text has changed since the chosen code action was offered.
    #[error("the file changed after this action was offered. Ask for it again")]
    FileChanged,
    /// The document is unchanged, but the chosen code action is no longer offered for the same range of it.
    #[error("another file changed after this action was offered, and it no longer applies")]
    OfferGone,
    /// Holds the end of the sentence, which says whether memls has left a copy of moved text on disk. It may be
    /// empty.
    #[error("the editor did not apply the edit, perhaps because a file changed under it{0}")]
    NotApplied(&'static str),
}

impl From<crate::write::Error> for LspError {
    fn from(error: crate::write::Error) -> Self {
        Self::Operation(error.into())
    }
}

impl From<LspError> for jsonrpc::Error {
    fn from(failure: LspError) -> Self {
        // LSP's code for a request that was valid, but could not be carried out.
        const REQUEST_FAILED: i64 = -32803;
        let message = format!("memls: {}", PublicText::from_outside(failure).escaped()).into();
        Self { code: ErrorCode::ServerError(REQUEST_FAILED), message, data: None }
    }
}
