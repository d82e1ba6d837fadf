//! The ways to settle an item of `memls review`, and the shell command for each.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::Review;
use crate::engine::Scope;
use crate::note::{PublicText, public, public_struct, public_types};
use crate::syntax::escape::{shell_path, shell_word};
use crate::syntax::paths::with_forward_slashes;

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
    /// Applies one rule's fixes to these files, or to all in a folder.
    Fix {
        rule: &'static str,
        #[serde(serialize_with = "masked_paths")]
        files: Vec<PathBuf>,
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
    pub title: PublicText,
    /// The command that carries out the action, for a POSIX shell in the working folder. `Action::Edit` has none.
    pub command: Option<PublicText>,
}

// These declare both types safe to show, as they hold no raw text of a note.
public_types!(Action);
public_struct!(Choice: action, title, command);

impl Action {
    /// Returns the shell command that carries the action out, or `None` for an edit. To dismiss the item `id`, the
    /// command must repeat the arguments of the `review` that listed it.
    pub(super) fn command(&self, scope: &Scope, review: &Review, id: &PublicText) -> Option<PublicText> {
        let argument = |path: &PathBuf| PublicText::argument(scope.cwd, path);
        let arguments = |paths: &[PathBuf]| PublicText::join(paths.iter().map(argument), " ");
        // The commands that name files need no `--home`. A path is enough to reach memory in the home folder, and
        // `--home` would take in all the rest of it.
        Some(match self {
            Self::Edit { .. } => return None,
            Self::Fix { rule, files, safe } => {
                let unsafe_flag = if *safe { "" } else { " --unsafe-fixes" };
                public!("memls check --select {} --fix{} {}", rule, unsafe_flag, arguments(files))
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
