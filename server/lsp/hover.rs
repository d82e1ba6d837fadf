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
/// More are looked for than are shown, as some may have been superseded, archived or made private since the last search.
const MAX_CANDIDATES: usize = 12;

/// The note that a hover is about, and the notes of its tree.
struct Subject {
    note: Arc<Note>,
    tree: Vec<Arc<Note>>,
}

impl Subject {
    /// Returns the related notes by meaning, or else by shared words: there is no searcher before the first search, and
    /// it may be busy or have no vector for this note.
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
    pub async fn hover_at(&self, place: &TextDocumentPositionParams) -> Result<Option<Hover>> {
        let Some((mut content, range, subject)) = self.ask(|session| session.hover(place)).await? else {
            return Ok(None);
        };
        if let Some(subject) = subject {
            let searcher = self.searcher.get().cloned();
            let related = in_background(move || subject.related(searcher.as_deref())).await?;
            let names = self.ask(|session| session.names_of(&related, &place.text_document.uri)).await?;
            if !names.is_empty() {
                content.value += &format!("\n\nRelated: {}", names.join(" · "));
            }
        }
        Ok(Some(Hover { contents: HoverContents::Markup(content), range: Some(range) }))
    }
}

impl Session {
    /// Returns the hover's text, the range that it applies to, and the note to list related notes for, if there is one.
    /// The first of four sources that has something to say at the cursor gives the text.
    fn hover(&self, place: &TextDocumentPositionParams) -> Option<(MarkupContent, Range, Option<Subject>)> {
        let (tree, id, offset) = self.cursor_at(place)?;
        // They describe, in order: a link, tag or dialect's word within the note's tree; a file, note or record beyond
        // it; a finding; and the note itself, on its title.
        let found = hover::hover(tree, tree.note(id), offset)
            .or_else(|| hover::beyond_links(&self.live.workspace, tree, tree.note(id), offset))
            .or_else(|| explain::finding_at(tree, id, offset))
            .or_else(|| hover::own_title(tree, id, offset))?;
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
        Some((MarkupContent { kind, value: parts.join("\n\n") }, range, subject))
    }

    /// Names the first few of `related` that are public and current, apart from `here`, the file under the cursor.
    fn names_of(&self, related: &[PathBuf], here: &Uri) -> Vec<String> {
        let here = self.path_of(here.as_str());
        let others = related.iter().filter(|path| Some(*path) != here.as_ref());
        others.filter_map(|path| self.name_of(path)).take(MAX_RELATED).collect()
    }

    /// Returns a link to the note, or plain text if the editor shows no Markdown. Returns `None` unless the note is
    /// public and current.
    fn name_of(&self, path: &Path) -> Option<String> {
        let (tree, id) = self.live.workspace.find(path).filter(|(tree, id)| hover::is_offered(tree, *id))?;
        let card = tree.card(id);
        if !self.features.markdown_hover {
            return Some(public!("{}", card).escaped().to_string());
        }
        // The URI is made anew, as the client's own spelling of it may have brackets, which would end the link.
        let target = file_uri(path)?;
        Some(format!("[{}]({})", escape::markdown(&card.title), target.as_str()))
    }
}
