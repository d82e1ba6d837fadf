//! The ways to settle an item of `memls review`, and the shell command for each.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::Review;
use crate::engine::Scope;
use crate::note::{PublicText, counted, public, public_struct, public_types};
use crate::syntax::escape::{shell_path, shell_word};
use crate::syntax::paths::{name_of, with_forward_slashes};

/// A way to settle an item. Every path is absolute.
#[derive(Clone, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Action {
    /// A person or an agent must edit the file at this line, as memls has no command that settles the item.
    Edit {
        #[serde(serialize_with = "masked_path")]
        file: PathBuf,
        line: usize,
    },
    /// Applies one rule's fixes to these files.
    Fix {
        rule: &'static str,
        #[serde(serialize_with = "masked_paths")]
        files: Vec<PathBuf>,
        /// The paths that the command names: `files`, with a folder in place of many where that comes to the same.
        #[serde(skip)]
        short_list: Vec<PathBuf>,
        /// Whether all of the fixes are rated safe, so that the command needs no `--unsafe-fixes`.
        safe: bool,
    },
    /// Moves lines of a full index into sub-indexes until it is `percent` full, and adds the notes that it lacks.
    Fold {
        #[serde(serialize_with = "masked_path")]
        root: PathBuf,
        percent: usize,
    },
    Merge {
        #[serde(serialize_with = "masked_paths")]
        files: Vec<PathBuf>,
        #[serde(serialize_with = "masked_path")]
        into: PathBuf,
    },
    Supersede {
        #[serde(serialize_with = "masked_paths")]
        files: Vec<PathBuf>,
        #[serde(serialize_with = "masked_path")]
        by: PathBuf,
    },
    Archive {
        #[serde(serialize_with = "masked_path")]
        file: PathBuf,
        reason: &'static str,
    },
    /// Hides the item until one of its notes changes.
    Dismiss,
}

/// An action, as it is offered.
#[derive(Clone, Serialize)]
pub struct Choice {
    #[serde(flatten)]
    pub action: Action,
    /// Identifies the choice by what it does to which notes. Unlike its position, this never comes to mean another
    /// change. For `Action::Dismiss` it also covers the notes' texts.
    pub key: PublicText,
    /// When to choose it. It is read beside the item and the command.
    pub title: PublicText,
    /// What it does and to which note, for a button that is read on its own.
    pub label: PublicText,
    /// The command that carries out the action, for a POSIX shell in the working folder. `Action::Edit` has none.
    pub command: Option<PublicText>,
}

// These declare both types safe to show, as they hold no raw text of a note.
public_types!(Action);
public_struct!(Choice: action, key, title, label, command);

impl Action {
    /// Returns the words for `Choice::label`. `title` is the choice's title, and `notes` are its item's notes.
    pub(super) fn label(&self, scope: &Scope, title: &PublicText, notes: &[&Path]) -> PublicText {
        // A file's name is enough, unless another note of the item has the same.
        let name = |path: &PathBuf| {
            let is_ambiguous =
                notes.iter().any(|note| *note != path.as_path() && name_of(note) == name_of(path));
            if is_ambiguous { scope.name(path) } else { PublicText::from_outside(name_of(path)) }
        };
        let names = |paths: &[PathBuf]| match paths {
            [only] => name(only),
            _ => counted(paths.len(), "note"),
        };
        match self {
            Self::Edit { file, .. } => public!("Edit {}", name(file)),
            Self::Fix { files, .. } => public!("{} ({})", title, names(files)),
            Self::Fold { root, .. } => public!("Make room in the index of {}", scope.name(root)),
            Self::Merge { files, into } => public!("Merge {} into {}", names(files), name(into)),
            Self::Supersede { files, by } => public!("Keep {} and supersede {}", name(by), names(files)),
            Self::Archive { file, .. } => public!("Archive {}", name(file)),
            Self::Dismiss => "Dismiss this item".into(),
        }
    }

    /// Returns the shell command that carries the action out, or `None` for an edit. To dismiss the item `id`, the
    /// command must repeat the arguments of the `review` that listed it.
    pub(super) fn command(&self, scope: &Scope, review: &Review, id: &PublicText) -> Option<PublicText> {
        let argument = |path: &PathBuf| PublicText::argument(scope.cwd, path);
        let arguments = |paths: &[PathBuf]| PublicText::join(paths.iter().map(argument), " ");
        // The commands that name files need no `--home`. A path is enough to reach memory in the home folder, and
        // `--home` would take in all the rest of it.
        Some(match self {
            Self::Edit { .. } => return None,
            Self::Fix { rule, short_list, safe, .. } => {
                let unsafe_flag = if *safe { "" } else { " --unsafe-fixes" };
                public!("memls check --select {} --fix{} {}", rule, unsafe_flag, arguments(short_list))
            }
            Self::Fold { root, percent } => public!("memls index --fit {} {}", percent, argument(root)),
            Self::Merge { files, into } => {
                public!("memls merge {} --into {}", arguments(files), argument(into))
            }
            Self::Supersede { files, by } => public!("memls supersede {} {}", arguments(files), argument(by)),
            Self::Archive { file, reason } => {
                public!(
                    "memls archive {} --reason {}",
                    argument(file),
                    PublicText::from(*reason).map(shell_word)
                )
            }
            Self::Dismiss => {
                let given =
                    |path: &PathBuf| PublicText::from_outside(with_forward_slashes(path)).map(shell_path);
                let mut words = vec![PublicText::from("memls review")];
                words.extend(review.paths.iter().map(given));
                words.extend(review.home.then(|| "--home".into()));
                public!("{} --dismiss {}", PublicText::join(words, " "), id)
            }
        })
    }
}

/// Serializes a path as masked text. Serde's own way fails on a path that is not Unicode, and would show a secret in
/// a file's name.
pub(super) fn masked_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    PublicText::from_outside(with_forward_slashes(path)).serialize(serializer)
}

fn masked_paths<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| PublicText::from_outside(with_forward_slashes(path))))
}
