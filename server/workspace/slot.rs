//! A note's place in its tree. In a very large tree it keeps the note's facts, and leaves the text on the disk.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use xxhash_rust::xxh3::xxh3_64;

use super::Settings;
use super::key_index::keys_of;
use crate::disk::{Contents, Disk, ReadError};
use crate::note::signature::Signature;
use crate::note::{Card, Kind, Note};
use crate::secrets::Scanner;

static NO_TEXT: LazyLock<Arc<String>> = LazyLock::new(Arc::default);

#[derive(Clone, Default)]
pub struct Slot {
    /// With a shelf it has no text, so it must never be handed out as a note.
    facts: Arc<Note>,
    shelf: Option<Arc<Shelf>>,
    /// A shelved note, while it is in use.
    taken_down: OnceLock<Arc<Note>>,
}

/// What must be known of a text that is not kept.
struct Shelf {
    text_hash: u64,
    keys: Box<[u64]>,
    disk: Arc<Disk>,
    settings: Arc<Settings>,
}

impl From<Note> for Slot {
    fn from(note: Note) -> Self {
        Self { facts: note.into(), shelf: None, taken_down: OnceLock::new() }
    }
}

impl Slot {
    /// Lets go of the note's text, unless it is an index or another file that many checks read.
    pub(super) fn shelved(mut note: Note, disk: &Arc<Disk>, settings: &Arc<Settings>) -> Self {
        let is_plain = matches!(note.card.kind, Kind::Note | Kind::Record) && note.purpose.is_none();
        if !is_plain || note.skipped.is_some() {
            return note.into();
        }
        let (text_hash, keys) = (xxh3_64(note.text.as_bytes()), keys_of(&note).into());
        let shelf = Shelf { text_hash, keys, disk: disk.clone(), settings: settings.clone() };
        note.text = NO_TEXT.clone();
        Self { shelf: Some(shelf.into()), ..note.into() }
    }

    pub fn card(&self) -> &Card {
        &self.facts.card
    }

    pub fn path(&self) -> &Path {
        &self.facts.path
    }

    pub(super) fn signature(&self) -> Option<Signature> {
        self.facts.signature
    }

    /// Returns the hashes of the keys that the note is filed under, sorted.
    pub(super) fn keys(&self) -> Vec<u64> {
        self.shelf.as_ref().map_or_else(|| keys_of(&self.facts), |shelf| shelf.keys.to_vec())
    }

    /// Returns the note as it was filed, unless it is shelved.
    pub(super) fn kept(&self) -> Option<&Note> {
        self.shelf.is_none().then_some(&self.facts)
    }

    /// Whether the note was read from this text.
    pub(super) fn has_text(&self, text: &Arc<String>) -> bool {
        match &self.shelf {
            Some(shelf) => shelf.text_hash == xxh3_64(text.as_bytes()),
            None => self.facts.text == *text && self.facts.skipped.is_none(),
        }
    }

    pub(super) fn is_on_the_shelf(&self) -> bool {
        self.shelf.is_some() && self.taken_down.get().is_none()
    }

    /// Returns the whole note, and keeps it until `put_back`.
    pub(super) fn note(&self) -> &Arc<Note> {
        if self.shelf.is_some() { self.taken_down.get_or_init(|| self.read()) } else { &self.facts }
    }

    pub(super) fn put_back(&mut self) {
        self.taken_down.take();
    }

    /// Keeps the text from now on. It must be one that `has_text`.
    pub(super) fn keep(&mut self, text: Arc<String>) {
        if self.shelf.is_some() {
            *self = Note { text, ..Note::clone(&self.facts) }.into();
        }
    }

    /// Returns the whole note without keeping it, for a pass over many.
    pub fn read(&self) -> Arc<Note> {
        let Some(shelf) = &self.shelf else { return self.facts.clone() };
        if let Some(note) = self.taken_down.get() {
            return note.clone();
        }
        let gone = || Err(ReadError::from(io::Error::from(ErrorKind::NotFound)));
        Arc::new(
            self.with_contents(
                shelf.disk.read_saved(self.path()).unwrap_or_else(gone),
                &shelf.settings.scanner,
            ),
        )
    }

    /// The file may have changed before the watcher has told of it. Old spans would then mask the wrong bytes.
    fn with_contents(&self, contents: Contents, scanner: &Scanner) -> Note {
        match contents {
            Ok(text) if self.has_text(&text) => Note { text, ..Note::clone(&self.facts) },
            changed => Note::read_as(None, self.path().to_owned(), self.facts.rel(), changed, scanner),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;
    use crate::workspace::{Layout, Workspace};

    fn shelving(fixture: &Fixture) -> Workspace {
        let mut layout: Layout = fixture.layout();
        layout.max_text_kept = Some(0);
        let mut workspace = Workspace::new(layout);
        workspace.load(&fixture.path("memory"));
        workspace
    }

    #[test]
    fn a_shelved_note_comes_back_whole_and_an_index_is_never_shelved() {
        let fixture = Fixture::new("//- memory/MEMORY.md\n- [A](a.md)\n//- memory/a.md\n# Pool\n");
        let workspace = shelving(&fixture);
        let (tree, id) = workspace.find(&fixture.path("memory/a.md")).unwrap();
        let shelved = tree.slots().filter(|slot| slot.is_on_the_shelf());
        assert_eq!(shelved.map(|slot| &*slot.card().rel).collect::<Vec<_>>(), ["a.md"]);
        assert_eq!(tree.note(id).text.as_str(), "# Pool\n");
    }

    #[test]
    fn a_file_that_changed_unseen_is_masked_by_its_new_text_and_filed_when_the_news_comes() {
        let fixture =
            Fixture::new("//- memory/MEMORY.md\n//- memory/a.md\n# Pool\n//- memory/b.md\n# Desk\n");
        let (mut workspace, path) = (shelving(&fixture), fixture.path("memory/a.md"));
        fixture.write("memory/a.md", "# Pay <private>Walnut</private>\n");
        fixture.remove("memory/b.md");
        let (tree, id) = workspace.find(&path).unwrap();
        assert_eq!(tree.note(id).public_text().trim(), "# Pay");
        assert!(tree.note(tree.at("b.md").unwrap()).skipped.is_some());
        workspace.refresh(&path);
        let (tree, id) = workspace.find(&path).unwrap();
        assert_eq!(tree.card(id).title, "Pay");
    }
}
