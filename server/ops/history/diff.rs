//! Decides whether the diff of an earlier version may be shown, for `history`, `undo` and `restore`.
//!
//! An old version may hold text that was marked private later. So no line is shown of a file that has private text,
//! had it in any version, or once held text that is private elsewhere now.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use crate::change::FileChange;
use crate::engine::Scope;
use crate::history::History;
use crate::note::{CURSOR_RULE, Mask, Note, PublicText};
use crate::ops::error::Result;
use crate::syntax::Span;
use crate::syntax::paths::{name_of, parent_of, stem};
use crate::syntax::text::lines;
use crate::write::diff::{CONTEXT_LINES, FileDiff, masked_diff};
use crate::write::recording::history_of;
use crate::write::warnings::masked_name;

const WITHHELD: &str = "[no lines are shown, as the file has or had private text]\n";
/// Private text is looked for in other files in pieces of this many bytes, some four words.
const PIECE_BYTES: usize = 20;
/// A private line with fewer bytes than this is not looked for, as any file might have so short a word.
const MIN_PIECE_BYTES: usize = 4;
/// How much is read of a file that is not valid text, to look for private tags in it.
const MAX_LOSSY_READ_BYTES: u64 = 32 * 1024 * 1024;

/// Makes diffs of versions. It learns what is or was private from the history once, and keeps that for the next diff.
pub struct VersionDiffer<'a> {
    scope: &'a Scope<'a>,
    /// The folders whose history has been read.
    learnt_folders: Vec<PathBuf>,
    /// The files that have or had private text, under each path that the history knows them by.
    private_files: BTreeSet<PathBuf>,
    /// The subset of `private_files` that are or were private as a whole, and not only in parts.
    wholly_private_files: BTreeSet<PathBuf>,
    /// All private text, as `pieces_of` cuts it.
    pieces: BTreeSet<String>,
    /// The whole texts of the versions that have private parts. `learn_history` looks for vanished files that resemble
    /// them, as such a file may be the same note under an earlier name.
    texts_to_trace_renames_of: Vec<Arc<String>>,
    /// Finds `pieces` in a text. It is built again when more pieces are learnt.
    piece_finder: Option<AhoCorasick>,
}

impl<'a> VersionDiffer<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self {
            scope,
            learnt_folders: Vec::new(),
            private_files: BTreeSet::new(),
            wholly_private_files: BTreeSet::new(),
            pieces: BTreeSet::new(),
            texts_to_trace_renames_of: Vec::new(),
            piece_finder: None,
        }
    }

    /// Returns the old and new path of one file of a planned change, and its diff if `wants_lines` is set.
    pub fn diff_of(&mut self, file: &FileChange, wants_lines: bool) -> Result<FileDiff> {
        let new = file.destination().map(|_| file.new_text()).unwrap_or_default();
        Ok(FileDiff {
            lines: if wants_lines {
                self.diff(&file.path, file.old_text(), &new)?
            } else {
                PublicText::default()
            },
            old_path: file.before.is_some().then(|| masked_name(self.scope, &file.path)),
            new_path: file.destination().map(|path| masked_name(self.scope, path)),
        })
    }

    /// Returns the diff from `old` to `new`, two versions of the file at `path`, or a line that says why it is
    /// withheld.
    pub fn diff(&mut self, path: &Path, old: &str, new: &str) -> Result<PublicText> {
        if old == new {
            return Ok(PublicText::default());
        }
        self.learn_history(parent_of(path))?;
        let disk = self.scope.workspace.disk();
        // A file that is not valid UTF-8 is still read, as a stray byte must not hide its `<private>` tags.
        let current =
            disk.text(path).or_else(|| disk.read_start_lossy(path, MAX_LOSSY_READ_BYTES).map(Arc::new));
        let current = current.unwrap_or_default();
        let notes = [old, new, &current].map(|text| self.parse(path, text));
        // The rule that memls generates for Cursor copies other files' text. So it is withheld as soon as any file has
        // or had private text.
        let is_private = self.private_files.contains(&History::stored_path(path))
            || notes.iter().any(|note| !note.private.is_empty())
            || (path.ends_with(CURSOR_RULE) && !self.private_files.is_empty());
        if is_private {
            return Ok(WITHHELD.into());
        }
        // A secret that is found in one version is hidden in all three. Another version may have it without the words,
        // such as `password:`, by which the scanner knows it.
        let secrets: Vec<&str> =
            notes.iter().flat_map(|note| note.secrets.iter().map(|secret| note.slice(secret.span))).collect();
        let [old, new, current] =
            notes.each_ref().map(|note| self.mask_with_private_entries_hidden(note).hiding(&secrets));
        // Text may have been moved from this file to a private note, and the diff would show it as removed lines. A
        // private piece that the file still has today is on view anyway, so only other pieces withhold the diff.
        let still_public = self.pieces_in(&current);
        if [&old, &new].into_iter().any(|text| !self.pieces_in(text).is_subset(&still_public)) {
            return Ok(WITHHELD.into());
        }
        Ok(masked_diff(path, &old, &new, &secrets, CONTEXT_LINES))
    }

    fn parse(&self, path: &Path, text: &str) -> Note {
        let scanner = &self.scope.workspace.layout.settings_at(parent_of(path)).scanner;
        Note::read_any_size(path.into(), name_of(path), Arc::new(text.to_owned()), scanner)
    }

    /// Learns what is private in any version of the project's memory, and of the files in `folder`.
    fn learn_history(&mut self, folder: &Path) -> Result<()> {
        let is_learnt =
            |folders: &[PathBuf], folder: &Path| folders.iter().any(|learnt| folder.starts_with(learnt));
        if is_learnt(&self.learnt_folders, folder) {
            return Ok(());
        }
        let workspace = self.scope.workspace;
        let mut history = history_of(self.scope);
        let worktrees = history.removed_worktrees()?;
        // The first call also learns from the notes as they are now.
        if self.learnt_folders.is_empty() {
            for note in
                workspace.trees().flat_map(|tree| tree.notes()).filter(|note| !note.private.is_empty())
            {
                // A long-running server may no longer hold the note's text in memory, so the file is read again.
                self.learn(&self.parse(&note.path, &workspace.disk().text(&note.path).unwrap_or_default()));
            }
        }
        let project = History::stored_folder(&self.scope.project());
        let mut folders_to_learn = vec![self.scope.project()];
        folders_to_learn.extend(workspace.trees().map(|tree| tree.root.clone()));
        folders_to_learn.extend(worktrees.iter().cloned().chain([folder.to_owned()]));
        for folder in folders_to_learn {
            if is_learnt(&self.learnt_folders, &folder) {
                continue;
            }
            history.each_text_under(&History::stored_folder(&folder), |path, text| {
                if may_have_private_text(text) {
                    let text = Arc::new(text.to_owned());
                    // Only private text is wanted here, so the default scanner for secrets will do.
                    self.learn(&Note::read_any_size(path.clone(), name_of(&path), text, &Default::default()));
                }
            })?;
            self.learnt_folders.push(folder);
        }
        // A file that is gone may be an earlier name of a private one, if something other than memls renamed it.
        let texts = std::mem::take(&mut self.texts_to_trace_renames_of);
        if !texts.is_empty() {
            self.private_files.extend(
                history.gone_files_like(&texts.iter().map(|text| text.as_str()).collect::<Vec<_>>())?,
            );
        }
        // A file that was private in a git worktree, since removed, is private at the same place in the project, and
        // the other way round.
        let checkouts: Vec<&PathBuf> = worktrees.iter().chain([&project]).collect();
        for files in [&mut self.private_files, &mut self.wholly_private_files] {
            let in_checkout = |path: &PathBuf| {
                checkouts.iter().find_map(|top| path.strip_prefix(top).ok()).map(Path::to_owned)
            };
            for below in files.iter().filter_map(in_checkout).collect::<Vec<_>>() {
                files.extend(checkouts.iter().map(|top| top.join(&below)));
            }
            *files = history.with_other_names(files)?;
        }
        self.piece_finder = AhoCorasick::new(&self.pieces).ok();
        Ok(())
    }

    /// Remembers the private text of one version of a file.
    fn learn(&mut self, note: &Note) {
        if note.private.is_empty() {
            return;
        }
        let path = History::stored_path(&note.path);
        let mut texts: Vec<&str> = note.private.iter().map(|span| note.slice(*span)).collect();
        let description = note.front.find(&note.text, "description");
        let description = description.and_then(|field| note.front.value(&note.text, field));
        // Of a wholly private note, only the body and the description are remembered.
        if note.card.is_private {
            // The rest of the front matter reads the same in many notes.
            texts = vec![note.body()];
            texts.extend(description.as_ref().map(|value| &*value.text));
            self.wholly_private_files.insert(path.clone());
        }
        self.private_files.insert(path);
        self.texts_to_trace_renames_of.push(note.text.clone());
        for line in texts.into_iter().flat_map(str::lines) {
            self.pieces.extend(pieces_of(line));
        }
    }

    /// Returns the position in `pieces` of each private piece that the text has.
    fn pieces_in(&self, text: &str) -> BTreeSet<usize> {
        let Some(piece_finder) = self.piece_finder.as_ref().filter(|_| !self.pieces.is_empty()) else {
            return BTreeSet::new();
        };
        piece_finder
            .find_overlapping_iter(&letters_of(text))
            .map(|found| found.pattern().as_usize())
            .collect()
    }

    /// Returns the masked text, with the lines that link to a private note hidden too. An index's entry sums such a
    /// note up in words that need not be the note's own, so the search for pieces would miss it.
    fn mask_with_private_entries_hidden(&self, note: &Note) -> PublicText {
        let names: BTreeSet<&str> =
            self.wholly_private_files.iter().map(|path| stem(name_of(path))).collect();
        let links: Vec<String> = names
            .into_iter()
            .flat_map(|name| {
                [format!("{name}.md"), format!("{}.md", name.replace(' ', "%20")), format!("[[{name}")]
            })
            .collect();
        let mut hidden = Vec::new();
        let mut is_hidden = false;
        for line in lines(&note.text) {
            // An entry may go on over indented lines.
            is_hidden = links.iter().any(|link| line.text.contains(link))
                || (is_hidden && line.text.starts_with([' ', '\t']));
            if is_hidden {
                hidden.push(line.span());
            }
        }
        // `leaks` finds the lines of an index that show a private note's title or description.
        if let Some(tree) = note.path.ancestors().find_map(|root| self.scope.workspace.tree(root)) {
            let in_tree = tree.read_note(&note.path, Ok(note.text.clone()));
            hidden.extend(crate::workspace::leaks(tree, &in_tree).into_iter().map(|(line, _)| line));
        }
        Mask::withholding(note, hidden).shown(Span::new(0, note.text.len()))
    }
}

/// Rules out most texts without parsing them. Any `<` counts, as a misspelt tag makes text private too. So does a
/// backslash, as YAML can spell the key `private` with escapes.
fn may_have_private_text(text: &str) -> bool {
    text.contains(['<', '\\']) || text.to_ascii_lowercase().contains("private")
}

/// Returns only the letters and digits, so that text is found again however it is wrapped or marked up.
fn letters_of(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Cuts a private line into pieces, so that an edit to one piece leaves the other pieces to be found. A short
/// remainder is dropped, unless it is the whole line.
fn pieces_of(line: &str) -> Vec<String> {
    let untagged = line.to_lowercase().replace("<private>", "").replace("</private>", "");
    let letters = letters_of(&untagged);
    let mut pieces = Vec::new();
    let mut piece = String::new();
    for letter in letters.chars() {
        piece.push(letter);
        if piece.len() >= PIECE_BYTES {
            pieces.push(std::mem::take(&mut piece));
        }
    }
    // A short heading, such as "Why", is in many notes.
    if pieces.is_empty() && piece.len() >= MIN_PIECE_BYTES && !line.starts_with('#') {
        pieces.push(piece);
    }
    pieces
}
