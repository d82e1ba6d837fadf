//! Answers the editor's hover request. A hover about a note ends with a line of related notes. Finding those may be
//! slow, so it is done without the engine's lock.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::connection::{Server, in_background};
use super::session::{Session, file_uri};
use crate::ide::hover;
use crate::note::{Note, PublicText, public};
use crate::ops::check::explain;
use crate::search::{LiveSearcher, closely_related};
use crate::syntax::escape;

const MAX_RELATED: usize = 3;
/// More related notes are fetched than are shown. The searcher's copy of the notes dates from the last search, and a
/// note may have been superseded, archived or made private since.
const MAX_CANDIDATES: usize = 12;

/// The note that a hover is about, and the notes of its tree.
struct Subject {
    note: Arc<Note>,
    tree: Vec<Arc<Note>>,
}

/// A hover, before its line of related notes is added.
struct HoverStart {
    content: MarkupContent,
    range: Range,
    /// The note to list related notes for, if the hover is about one.
    subject: Option<Subject>,
}

impl Subject {
    /// Returns the notes that are related by meaning. Shared words decide instead if no search has made a searcher yet,
    /// or if the searcher is busy or has no vector for this note.
    fn related(&self, searcher: Option<&LiveSearcher>) -> Vec<PathBuf> {
        let by_meaning = searcher.and_then(|searcher| searcher.related(&self.note.path, MAX_CANDIDATES));
        let by_words = || {
            closely_related(&self.note, self.tree.iter().map(|note| &**note))
                .into_iter()
                .map(|note| note.path.clone())
                .collect()
        };
        by_meaning.unwrap_or_else(by_words)
    }
}

impl Server {
    pub async fn hover_at(&self, cursor: &TextDocumentPositionParams) -> Result<Option<Hover>> {
        let Some(HoverStart { mut content, range, subject }) =
            self.with_open_trees(|session| session.hover(cursor)).await?
        else {
            return Ok(None);
        };
        if let Some(subject) = subject {
            let searcher = self.searcher.get().cloned();
            let related = in_background(move || subject.related(searcher.as_deref())).await?;
            let names =
                self.with_open_trees(|session| session.names_of(&related, &cursor.text_document.uri)).await?;
            if !names.is_empty() {
                content.value += &format!("\n\nRelated: {}", names.join(" · "));
            }
        }
        Ok(Some(Hover { contents: HoverContents::Markup(content), range: Some(range) }))
    }
}

impl Session {
    /// Describes the first of these that is at the cursor: a link, tag or dialect's word that the tree can explain; a
    /// reference to something outside the tree; a finding; the note's own name or title.
    fn hover(&self, cursor: &TextDocumentPositionParams) -> Option<HoverStart> {
        let (tree, id, offset) = self.cursor_at(cursor)?;
        let found = hover::within_tree(tree, tree.note(id), offset)
            .or_else(|| hover::beyond_tree(&self.live.workspace, tree, tree.note(id), offset))
            .or_else(|| explain::finding_at(tree, id, offset))
            .or_else(|| hover::on_title(tree, id, offset))?;
        let is_markdown = self.features.markdown_hover;
        let show =
            |text: &PublicText| if is_markdown { escape::markdown(text) } else { text.escaped().to_string() };
        let (kind, bold) =
            if is_markdown { (MarkupKind::Markdown, "**") } else { (MarkupKind::PlainText, "") };
        let mut parts = vec![format!("{bold}{}{bold}", show(&found.title))];
        parts.extend(found.paragraphs.iter().map(show));
        let subject = hover::note_to_relate(tree, id, offset).and_then(|id| {
            let note = tree.shared_notes().find(|note| note.rel() == &*tree.card(id).rel)?.clone();
            Some(Subject { note, tree: tree.shared_notes().cloned().collect() })
        });
        let range = self.positions_in(tree.note(id)).range(found.span);
        Some(HoverStart { content: MarkupContent { kind, value: parts.join("\n\n") }, range, subject })
    }

    /// Names the first few of `related` that are public and current, apart from `hovered_file`, the file under the cursor.
    fn names_of(&self, related: &[PathBuf], hovered_file: &Uri) -> Vec<String> {
        let hovered_file = self.path_of(hovered_file.as_str());
        let others = related.iter().filter(|path| Some(*path) != hovered_file.as_ref());
        others.filter_map(|path| self.name_of(path)).take(MAX_RELATED).collect()
    }

    /// Returns a link to the note, or plain text if the editor shows no Markdown. Returns `None` unless the note is
    /// public and current.
    fn name_of(&self, path: &Path) -> Option<String> {
        let (tree, id) =
            self.live.workspace.find(path).filter(|(tree, id)| hover::may_list_as_related(tree, *id))?;
        let card = tree.card(id);
        if !self.features.markdown_hover {
            return Some(public!("{}", card).escaped().to_string());
        }
        // The URI is made anew, as the client's own spelling of it may have brackets, which would end the link.
        let target = file_uri(path)?;
        Some(format!("[{}]({})", escape::markdown(&card.title), target.as_str()))
    }
}
