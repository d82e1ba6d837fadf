//! Works out which notes and which tree a command means, from its arguments and the working folder.

use std::path::{Path, PathBuf};

use super::error::{Error, Result};
use crate::engine::Scope;
use crate::note::{Kind, PublicText, list_some, public, record};
use crate::refactor::Located;
use crate::syntax::paths::{parent_of, relative_to};
use crate::workspace::usual_folders::USUAL_FOLDERS;
use crate::workspace::{NoteId, Tree};

/// How many memory folders are listed when the user must choose one.
const MAX_ROOTS_NAMED: usize = 6;

/// The command cannot act on these notes together.
#[derive(Debug, thiserror::Error)]
pub enum SelectRefusal {
    /// The roots of the two trees.
    #[error("the notes are in two memory folders, {0} and {1}")]
    TwoTrees(PublicText, PublicText),
}

impl From<SelectRefusal> for Error {
    fn from(reason: SelectRefusal) -> Self {
        Self::refused(reason)
    }
}

/// The arguments do not say which notes or which memory folder to act on.
#[derive(Debug, thiserror::Error)]
pub enum SelectError {
    #[error("{0} is not a note")]
    NotANote(PublicText),
    #[error("name a note")]
    NoNote,
    #[error("there are several memory folders ({0}); choose one with --root")]
    SeveralTrees(PublicText),
    #[error("there is no memory here; name its folder with --root")]
    NoMemory,
}

impl From<SelectError> for Error {
    fn from(reason: SelectError) -> Self {
        Self::failed(reason)
    }
}

impl<'a> Scope<'a> {
    pub(super) fn note_at(&self, path: &Path) -> Result<(&'a Tree, NoteId)> {
        self.workspace.find(path).ok_or_else(|| SelectError::NotANote(self.name(path)).into())
    }

    pub(super) fn first_named_note(&self) -> Result<(&'a Tree, NoteId)> {
        self.note_at(self.named.notes.first().ok_or(SelectError::NoNote)?)
    }

    /// Returns the named notes, which must be of one tree.
    pub(super) fn notes(&self) -> Result<(&'a Tree, Vec<NoteId>)> {
        let notes = self.named.notes.iter().map(|path| self.note_at(path)).collect::<Result<Vec<_>>>()?;
        let &(tree, _) = notes.first().ok_or(SelectError::NoNote)?;
        match notes.iter().find(|(other, _)| other.root != tree.root) {
            Some((other, _)) => {
                Err(SelectRefusal::TwoTrees(self.name(&tree.root), self.name(&other.root)).into())
            }
            None => Ok((tree, notes.into_iter().map(|(_, id)| id).collect())),
        }
    }

    /// Returns the named notes, each with its tree.
    pub(super) fn named_notes_of_any_tree(&self) -> Result<Vec<Located<'a>>> {
        let located = |path: &PathBuf| self.note_at(path).map(|(tree, id)| Located { tree, id });
        self.named.notes.iter().map(located).collect()
    }

    /// Like `notes`, but returns an empty list instead of an error if no note was named.
    pub(super) fn named_notes_if_any(&self) -> Result<Vec<NoteId>> {
        if self.named.notes.is_empty() {
            return Ok(Vec::new());
        }
        let (_tree, ids) = self.notes()?;
        Ok(ids)
    }

    /// Returns the root to act on: that of the first named note, else the named root, else that of the one tree
    /// that passes a test. The tests are tried in order until some tree passes.
    pub(super) fn choose_root(&self, tests: &[&dyn Fn(&Tree) -> bool]) -> Result<Option<PathBuf>> {
        if let Some(path) = self.named.notes.first().or(self.named.root.as_ref()) {
            // A path that is not a known note belongs to the dedicated tree around it, or else is a root itself.
            let enclosing =
                path.ancestors().find_map(|root| self.workspace.tree(root)).filter(|tree| tree.is_dedicated);
            let tree = self.workspace.find(path).map(|(tree, _)| tree).or(enclosing);
            return Ok(Some(tree.map_or(path, |tree| &tree.root).clone()));
        }
        // Trees below the working folder, or around it, are preferred to the rest of the project's. A tree around
        // the working folder counts only if it is dedicated, as any other may share its folder with the project's code.
        let is_near = |tree: &&Tree| {
            tree.root.starts_with(self.cwd) || (self.cwd.starts_with(&tree.root) && tree.is_dedicated)
        };
        // `note_trees` leaves out the trees that only instruct an agent, as with `CLAUDE.md`.
        // A journal belongs to another tool or habit, so a tree of nothing else is chosen only by name.
        let candidates = || self.workspace.note_trees().filter(|tree| !tree.has_only_journals());
        let near: Vec<&Tree> = candidates().filter(is_near).collect();
        let trees = if near.is_empty() { candidates().collect() } else { near };
        for test in tests {
            let roots: Vec<&PathBuf> =
                trees.iter().filter(|tree| test(tree)).map(|tree| &tree.root).collect();
            let names: Vec<PublicText> = roots.iter().map(|root| self.name(root)).collect();
            match roots.as_slice() {
                [] => {}
                [only] => return Ok(Some(only.to_path_buf())),
                _ => return Err(SelectError::SeveralTrees(list_some(&names, MAX_ROOTS_NAMED)).into()),
            }
        }
        Ok(None)
    }

    /// Returns the tree for an operation that needs memory to be there already: the one that `is_suited`, or else the
    /// one dedicated tree.
    pub(super) fn existing_tree(&self, is_suited: &dyn Fn(&Tree) -> bool) -> Result<&'a Tree> {
        let root = self.choose_root(&[is_suited, &|tree| tree.is_dedicated])?;
        root.and_then(|root| self.workspace.tree(&root)).ok_or(SelectError::NoMemory.into())
    }

    /// Returns the tree for a new note, which is empty if the project has no memory yet. A folder of decision records
    /// or instruction files is not chosen unless it is named.
    pub(super) fn tree_for_new_note(&self) -> Result<Tree> {
        let is_log_file = |kind| matches!(kind, Kind::Record | Kind::RecordIndex | Kind::Instruction);
        let is_log = |tree: &Tree| {
            record::is_log_folder(&tree.root) || tree.notes().all(|note| is_log_file(note.card.kind))
        };
        let chosen = self.choose_root(&[&|tree| tree.is_dedicated || !is_log(tree)])?;
        // This asks which memory folder a file here would be in. The file's name does not matter.
        let around_cwd = || self.workspace.layout.dedicated_root(&self.cwd.join("any.md"));
        let usual = || self.first_existing_folder(&USUAL_FOLDERS);
        let root = chosen.or_else(around_cwd).or_else(usual);
        Ok(self.workspace.tree_or_new(&root.unwrap_or_else(|| self.project().join(".claude/memory"))))
    }

    /// Returns the first of these folders that the project has.
    pub(super) fn first_existing_folder(&self, names: &[&str]) -> Option<PathBuf> {
        names.iter().map(|name| self.project().join(name)).find(|path| self.workspace.disk().is_folder(path))
    }

    /// If no note was selected, says where memls looked and the likeliest reason.
    pub(super) fn nothing_found(&self) -> Option<PublicText> {
        if !self.selected().is_empty() {
            return None;
        }
        let name = |path: &PathBuf| if path == self.cwd { "this folder".into() } else { self.name(path) };
        let layout = &self.workspace.layout;
        let project = self.project();
        // `self.paths` has all that was searched, and `self.named.paths` only what the user gave.
        let advice = match self.paths.iter().find(|path| layout.settings_at(parent_of(path)).excludes(path)) {
            Some(excluded) => public!("The settings exclude {}.", name(excluded)),
            // The user named the working folder, and that is only a part of the project.
            None if !self.is_asked_for(&project) && self.named.paths.iter().any(|path| path == self.cwd) => {
                let root = PublicText::from_outside(relative_to(self.cwd, &project));
                public!("For the whole project, name its root: {}/ from here.", root)
            }
            None => NAME_A_FOLDER.into(),
        };
        // The hint is given only if no home memory was read.
        let home_hint = if layout.roots.home_memory.is_empty() {
            " For Claude Code's own memory, pass --home."
        } else {
            ""
        };
        let searched = PublicText::join(self.paths.iter().map(name), ", ");
        Some(public!("No memory found in {}. {}{}", searched, advice, home_hint))
    }
}

const NAME_A_FOLDER: &str = "memls looks for memory folders, MEMORY.md, decision records and instruction files. \
    To name a folder, put include = [\"folder\"] in memls.toml.";
