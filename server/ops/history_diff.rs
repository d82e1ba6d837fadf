//! Diffs of earlier versions. What is private in any version of a file is withheld from all of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use similar::TextDiff;

use super::diff::FileDiff;
use super::error::Result;
use super::recording::{history_of, masked_name};
use crate::change::FileChange;
use crate::engine::Scope;
use crate::history::History;
use crate::note::{Mask, Note, PublicText};
use crate::syntax::Span;
use crate::syntax::paths::{name_of, parent_of, stem};
use crate::syntax::text::{BOM, lines};
use crate::workspace::leaks;

/// Shorter private text is withheld only where it is marked, as it may be any word.
const SHORTEST_PHRASE: usize = 4;

pub struct Privacy<'a> {
    scope: &'a Scope<'a>,
    /// Whether anything is or may have been private. If not, the store need not be read.
    has_private: Option<bool>,
    /// The folders whose history has been read.
    folders: Vec<PathBuf>,
    /// The names, without extension, of the notes that are or were private as a whole.
    notes: BTreeSet<String>,
    /// The pieces of private text of each note, by the same name.
    phrases: BTreeMap<String, BTreeSet<String>>,
    /// The old and the new name of each note that was moved.
    moves: BTreeSet<(String, String)>,
}

impl<'a> Privacy<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self {
            scope,
            has_private: None,
            folders: Vec::new(),
            notes: BTreeSet::new(),
            phrases: BTreeMap::new(),
            moves: BTreeSet::new(),
        }
    }

    /// Returns what happens to a file of a planned change, with the lines if they are wanted.
    pub fn diff_of(&mut self, file: &FileChange, has_lines: bool) -> Result<FileDiff> {
        let new = file.destination().map(|_| file.new_text()).unwrap_or_default();
        Ok(FileDiff {
            lines: if has_lines {
                self.diff(&file.path, file.old_text(), &new)?
            } else {
                PublicText::default()
            },
            old_path: file.before.is_some().then(|| masked_name(self.scope, &file.path)),
            new_path: file.destination().map(|path| masked_name(self.scope, path)),
        })
    }

    pub fn diff(&mut self, path: &Path, old: &str, new: &str) -> Result<PublicText> {
        self.learn_folders(parent_of(path))?;
        let now = self.scope.workspace.disk().text(path).unwrap_or_default();
        let notes = [old, new, &now].map(|text| self.read(path, text));
        notes.iter().for_each(|note| self.learn(note));
        self.follow_moves();
        let secrets: Vec<&str> =
            notes.iter().flat_map(|note| note.secrets.iter().map(|it| note.slice(it.span))).collect();
        let [old, new, _] = notes.each_ref().map(|note| self.shown(note).hiding(&secrets));
        Ok(PublicText::render(&(old, new), |(old, new)| {
            let [old, new] = [old, new].map(|text| text.trim_start_matches(BOM));
            TextDiff::configure()
                .timeout(Duration::from_secs(2))
                .diff_lines(old, new)
                .unified_diff()
                .to_string()
        }))
    }

    fn read(&self, path: &Path, text: &str) -> Note {
        let (workspace, text) = (self.scope.workspace, Ok(Arc::new(text.to_owned())));
        match path.ancestors().find_map(|root| workspace.tree(root)) {
            Some(tree) => tree.read_note(path, text),
            None => Note::read(
                path.into(),
                name_of(path),
                text,
                &workspace.layout.settings_at(parent_of(path)).scanner,
            ),
        }
    }

    /// Whether anything is private now, or was in any version. Only texts that have the word need be parsed for that.
    fn finds_anything_private(&self) -> Result<bool> {
        let mut notes = self.scope.workspace.trees().flat_map(|tree| tree.notes());
        if notes.any(|note| !note.private.is_empty()) {
            return Ok(true);
        }
        let texts = history_of(self.scope).texts_with("private")?;
        Ok(texts.iter().any(|text| !Note::of_text(text, &Default::default()).private.is_empty()))
    }

    /// An old index may list a private note that has since been deleted, which only the history knows. A note may have
    /// been moved anywhere, so the first call reads all of the project's memory.
    fn learn_folders(&mut self, folder: &Path) -> Result<()> {
        let (workspace, mut history) = (self.scope.workspace, None);
        if self.has_private.is_none() {
            self.has_private = Some(self.finds_anything_private()?);
        }
        if self.has_private == Some(false) {
            return Ok(());
        }
        let roots = workspace.trees().map(|tree| tree.root.clone());
        let mut earlier = Vec::new();
        for folder in [self.scope.project()].into_iter().chain(roots).chain([folder.to_owned()]) {
            if !self.folders.iter().any(|known| folder.starts_with(known)) {
                let texts = history
                    .get_or_insert_with(|| history_of(self.scope))
                    .texts_under(&History::stored_folder(&folder))?;
                earlier.extend(texts.iter().map(|(path, text)| self.read(path, text)));
                self.folders.push(folder);
            }
        }
        let Some(mut history) = history else { return Ok(()) };
        let mut notes: Vec<&Note> = earlier.iter().collect();
        for tree in workspace.trees() {
            tree.notes().for_each(|note| notes.push(note));
        }
        notes.iter().filter(|note| !note.private.is_empty()).for_each(|note| self.learn(note));
        if self.notes.is_empty() && self.phrases.values().all(BTreeSet::is_empty) {
            return Ok(());
        }
        let name = |path: &Path| stem(name_of(path)).to_owned();
        self.moves.extend(history.moves()?.iter().map(|(from, to)| (name(from.as_ref()), name(to.as_ref()))));
        let gone = earlier.iter().filter(|note| workspace.disk().is_missing(&note.path));
        self.moves.extend(likely_moves(gone, &notes).into_iter().map(|(from, to)| (name(from), name(to))));
        Ok(())
    }

    /// Makes what is private under one of a note's names private under all of them.
    fn follow_moves(&mut self) {
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            for (one, other) in self.moves.iter().flat_map(|(from, to)| [(from, to), (to, from)]) {
                has_grown |= self.notes.contains(one) && self.notes.insert(other.clone());
                for phrase in self.phrases.get(one).cloned().unwrap_or_default() {
                    has_grown |= self.phrases.entry(other.clone()).or_default().insert(phrase);
                }
            }
        }
    }

    fn learn(&mut self, note: &Note) {
        let name = stem(name_of(&note.path)).to_owned();
        if note.card.is_private {
            self.notes.insert(name);
            return;
        }
        let pieces = note
            .private
            .iter()
            .flat_map(|span| note.slice(*span).split(['<', '>', '\n', '\r']))
            .map(str::trim);
        let is_phrase = |piece: &&str| {
            piece.len() >= SHORTEST_PHRASE && !piece.trim_start_matches('/').eq_ignore_ascii_case("private")
        };
        self.phrases.entry(name).or_default().extend(pieces.filter(is_phrase).map(str::to_owned));
    }

    fn shown(&self, note: &Note) -> PublicText {
        let (name, all) = (stem(name_of(&note.path)), Span::new(0, note.text.len()));
        if self.notes.contains(name) {
            return Mask::withholding(note, vec![all]).shown(all);
        }
        let tree = note.path.ancestors().find_map(|root| self.scope.workspace.tree(root));
        let mut hidden: Vec<Span> =
            tree.iter().flat_map(|tree| leaks(tree, note)).map(|(line, _)| line).collect();
        for phrase in self.phrases.get(name).into_iter().flatten() {
            hidden.extend(
                note.text.match_indices(phrase.as_str()).map(|(at, _)| Span::sized(at, phrase.len())),
            );
        }
        let links: Vec<String> =
            self.notes.iter().flat_map(|name| [format!("{name}.md"), format!("[[{name}")]).collect();
        let mut is_hidden = false;
        for line in lines(&note.text) {
            // An entry may go on over indented lines.
            is_hidden = links.iter().any(|link| line.text.contains(link))
                || (is_hidden && line.text.starts_with([' ', '\t']));
            hidden.extend(is_hidden.then(|| line.span()));
        }
        Mask::withholding(note, hidden).shown(all)
    }
}

/// Pairs each note that is gone with those that have half its lines: it may have been moved and edited unseen.
fn likely_moves<'a>(
    gone: impl Iterator<Item = &'a Note>,
    all: &[&'a Note],
) -> BTreeSet<(&'a Path, &'a Path)> {
    let lines_of = |note: &Note| -> BTreeSet<String> {
        let unmarked = note.body().replace("<private>", "").replace("</private>", "");
        unmarked.lines().map(str::trim).filter(|it| it.len() >= SHORTEST_PHRASE).map(str::to_owned).collect()
    };
    let mut gone = gone.peekable();
    if gone.peek().is_none() {
        return BTreeSet::new();
    }
    let mut holders: BTreeMap<String, BTreeSet<&Path>> = BTreeMap::new();
    for note in all {
        lines_of(note).into_iter().for_each(|line| _ = holders.entry(line).or_default().insert(&note.path));
    }
    let mut moves = BTreeSet::new();
    for note in gone {
        let (own, mut shared) = (lines_of(note), BTreeMap::<&Path, usize>::new());
        own.iter()
            .filter_map(|line| holders.get(line))
            .flatten()
            .for_each(|path| *shared.entry(path).or_default() += 1);
        moves.extend(
            shared.into_iter().filter(|(_, count)| count * 2 >= own.len()).map(|(to, _)| (&*note.path, to)),
        );
    }
    moves
}
