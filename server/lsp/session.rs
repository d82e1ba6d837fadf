//! All that the server knows: the live workspace, the open documents, and what the client has been told.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tokio::sync::mpsc::UnboundedSender;

use super::capabilities::ClientFeatures;
use super::frames::encode_uri;
use crate::engine::LiveState;
use crate::host::Environment;
use crate::host::is_memory_or_rule_name;
use crate::note::PublicText;
use crate::syntax::Span;
use crate::syntax::document::Document;
use crate::syntax::paths::{name_of, normalize};
use crate::workspace::{NoteId, Tree};
use tower_lsp_server::ls_types::*;

/// A message that the server sends on its own initiative.
pub enum Outgoing {
    Diagnostics(PublishDiagnosticsParams),
    Message(MessageType, PublicText),
    /// Hints and lenses may have changed without an edit.
    Refresh(ClientFeatures),
}

/// The diagnostics that were last sent for a file.
#[derive(PartialEq)]
pub struct Published {
    pub uri: Uri,
    /// A hash of the diagnostics, so that unchanged ones need not be sent again.
    pub hash: u64,
}

/// A file that is open in the editor, and may have unsaved changes.
pub struct OpenDocument {
    /// The URI as the client spells it.
    pub uri: Uri,
    pub version: i32,
    /// The text in a form that can be edited by line and column, together with its syntax tree.
    pub document: Document,
    /// The same text as one string, shared with the engine.
    pub text: Arc<String>,
}

pub struct Session {
    /// The engine's state: the workspace, kept current as files and buffers change.
    pub live: LiveState,
    pub features: ClientFeatures,
    /// The open documents, by the path that the workspace knows each under.
    pub documents: FxHashMap<PathBuf, OpenDocument>,
    /// Each file that the client shows findings for.
    pub published: FxHashMap<PathBuf, Published>,
    outbox: UnboundedSender<Outgoing>,
}

impl Session {
    pub fn new(environment: &Environment, outbox: UnboundedSender<Outgoing>) -> Self {
        Self {
            // Unlike a command, the server keeps running after a mistake in the settings, where that is safe.
            live: LiveState::new(environment.tolerant_in_folder(&environment.cwd)),
            features: ClientFeatures::default(),
            documents: FxHashMap::default(),
            published: FxHashMap::default(),
            outbox,
        }
    }

    /// Queues a message for the client. That fails only once the client has left.
    pub fn send(&self, message: Outgoing) {
        _ = self.outbox.send(message);
    }

    /// Returns the path that the workspace knows a URI's file under. That may differ from the URI's own path, as
    /// when the file is reached through a symbolic link.
    pub fn path_of(&self, uri: &str) -> Option<PathBuf> {
        let path = file_path(uri)?;
        if self.documents.contains_key(&path) {
            return Some(path);
        }
        let open = self.documents.iter().find(|(_, open)| open.uri.as_str() == uri);
        Some(open.map_or_else(|| self.live.workspace.known_path(&path), |(known, _)| known.clone()))
    }

    /// Returns the file's URI. For an open file, that is the client's own spelling of it.
    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        self.documents.get(path).map(|open| open.uri.clone()).or_else(|| file_uri(path))
    }

    pub fn note_at(&self, uri: &Uri) -> Option<(&Tree, NoteId)> {
        self.live.workspace.find(&self.path_of(uri.as_str())?)
    }

    /// Opens a document that could be memory, and returns its path.
    pub fn open(&mut self, item: TextDocumentItem) -> Option<PathBuf> {
        let path = self.path_of(item.uri.as_str()).filter(|path| is_memory_or_rule_name(name_of(path)))?;
        let document = Document::new(&item.text);
        let text = Arc::new(item.text);
        self.live.open(&path, text.clone());
        self.documents
            .insert(path.clone(), OpenDocument { uri: item.uri, version: item.version, document, text });
        Some(path)
    }

    /// Applies the editor's edits. A document that cannot be memory was never stored by `open`, and is ignored.
    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(path) = self.path_of(params.text_document.uri.as_str()) else { return };
        let Some(open) = self.documents.get_mut(&path) else { return };
        for change in params.content_changes {
            let offset = |at: Position| {
                open.document.offset(at.line as usize, at.character as usize, self.features.column_unit)
            };
            // `join` gives the right span even if the range ends before it starts.
            match change.range.map(|range| Span::at(offset(range.start)).join(Span::at(offset(range.end)))) {
                Some(span) => open.document.replace(span, &change.text),
                // A change with no range holds the whole new text.
                None => open.document = Document::new(&change.text),
            }
        }
        open.version = params.text_document.version;
        open.text = Arc::new(open.document.text());
        self.live.edit(path, open.text.clone());
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(path) = self.path_of(uri.as_str()) else { return };
        if self.documents.remove(&path).is_some() {
            self.live.close(&path);
        }
    }
}

/// Returns the path of a `file:` URI, or `None` for `untitled:` and other schemes. Editors spell one file in several
/// ways, so everything is keyed by this path.
pub fn file_path(uri: &str) -> Option<PathBuf> {
    let uri: Uri = encode_uri(uri).parse().ok()?;
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") {
        return None;
    }
    let path = match uri.authority().map_or("", |authority| authority.host()) {
        "" => uri.to_file_path()?.into_owned(),
        // `ls-types` would take the server of a network share for a drive.
        server if cfg!(windows) => format!("//{server}{}", uri.path().decode().to_string_lossy()).into(),
        "localhost" => uri.to_file_path()?.into_owned(),
        _ => return None,
    };
    Some(normalize(&with_upper_case_drive(path)))
}

/// Editors disagree on the case of a drive letter.
fn with_upper_case_drive(path: PathBuf) -> PathBuf {
    match path.to_str().and_then(|text| text.split_once(':')) {
        Some((drive, rest)) if drive.len() == 1 => format!("{}:{rest}", drive.to_ascii_uppercase()).into(),
        _ => path,
    }
}

pub fn file_uri(path: &Path) -> Option<Uri> {
    // For `\\server\share`, `ls-types` gives `file://///server/share`, where editors expect `file://server/share`.
    let mut uri = Uri::from_file_path(path)?.as_str().replacen("file://///", "file://", 1);
    // It also encodes the colon of a drive, which not every editor decodes: `file:///C%3A/shop`.
    if cfg!(windows) {
        uri = uri.replacen("%3A/", ":/", 1);
    }
    uri.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_file_gives_one_path() {
        let path = file_path("file:///c%3A/My%20Notes/%C3%A9%5B1%5D.md").unwrap();
        assert!(path.ends_with("My Notes/é[1].md"));
        for uri in ["file:///c:/My Notes/é[1].md", "FILE:/c%3a/My%20Notes/%c3%a9[1].md"] {
            assert_eq!(file_path(uri).as_ref(), Some(&path), "{uri}");
        }
        assert_eq!(file_path(file_uri(&path).unwrap().as_str()), Some(path));
        assert_eq!(with_upper_case_drive("c:/a.md".into()).as_os_str(), "C:/a.md");
    }

    #[test]
    fn other_schemes_have_no_path() {
        assert_eq!(["untitled:Untitled-1", "git:/a.md?x"].map(file_path), [None, None]);
    }
}
