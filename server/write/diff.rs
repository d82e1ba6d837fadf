//! A change as a person reads it. Both sides are masked before they are compared.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::change::{Change, FileChange, FileOutcome};
use crate::dialect::is_index;
use crate::engine::Scope;
use crate::note::mask::foreign_values;
use crate::note::{Mask, Note, PublicText, public_struct};
use crate::syntax::Span;
use crate::syntax::diff::LineDiff;
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::syntax::text::without_bom;
use crate::workspace::{Flag, Key, Tree, mask_in_tree};

/// How many unchanged lines are shown around a change, as in `git diff`.
pub const CONTEXT_LINES: usize = 3;
/// After this, the diff is still right but may be longer than it need be.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(serde::Serialize)]
pub struct FileDiff {
    /// `None` for a new file.
    pub old_path: Option<PublicText>,
    /// `None` for a removed file.
    pub new_path: Option<PublicText>,
    /// Lines of a unified diff.
    pub lines: PublicText,
}

public_struct!(FileDiff: old_path, new_path, lines);

/// Returns each file's full diff, as a dry run shows it.
pub fn full_diffs(scope: &Scope, change: &Change) -> Vec<FileDiff> {
    let changed_trees = trees_after(scope, change);
    change
        .files
        .iter()
        .map(|file| FileDiff::new(scope, file, hunks(scope, &changed_trees, file, CONTEXT_LINES).lines))
        .collect()
}

/// Returns what happens to each file, with only the lines that an index gains or loses.
pub fn brief_diffs(scope: &Scope, change: &Change) -> Vec<FileDiff> {
    // A fold moves lines of `MEMORY.md` into new sub-indexes, named `MEMORY-….md`.
    let is_fold =
        change.files.iter().any(|file| file.before.is_none() && name_of(&file.path).starts_with("MEMORY-"));
    let changed_trees = trees_after(scope, change);
    let index_lines = |file: &FileChange| {
        let name = name_of(&file.path);
        // A dot-file, such as `.inbox.md` or `.memory-config.md`, holds a tool's data and is no note.
        let is_note = is_markdown(name) && !name.starts_with('.');
        // Only a Markdown file that stays in its place shows lines. A fold's lines are not lost, and are too many to
        // repeat, so neither its new files nor its removals are shown. A new file has no text `before`.
        if !is_note || file.outcome != FileOutcome::Stays || (is_fold && file.before.is_none()) {
            return PublicText::default();
        }
        let Hunks { lines, is_index } = hunks(scope, &changed_trees, file, /* context */ 0);
        if !is_index {
            return PublicText::default();
        }
        let signs = if is_fold { "+" } else { "+-" };
        PublicText::render(&(lines, signs), |(lines, signs)| {
            // A sign alone stands for a blank line.
            let shown =
                lines.lines().filter(|line| line.len() > 1 && line.starts_with(|c| signs.contains(c)));
            shown.flat_map(|line| [line, "\n"]).collect()
        })
    };
    change.files.iter().map(|file| FileDiff::new(scope, file, index_lines(file))).collect()
}

/// Returns a diff with no lines, whose paths say whether the file is created, changed, moved or removed.
pub fn without_lines(scope: &Scope, file: &FileChange) -> FileDiff {
    FileDiff::new(scope, file, PublicText::default())
}

impl FileDiff {
    fn new(scope: &Scope, file: &FileChange, lines: PublicText) -> Self {
        // `removes_copy` marks the deletion of a file that was copied in from elsewhere. It existed too, though its
        // text is not kept in `before`.
        let existed = file.before.is_some() || file.removes_copy();
        let old_path = existed.then(|| scope.name(&file.path));
        Self { old_path, new_path: file.destination().map(|path| scope.name(path)), lines }
    }
}

/// Returns a copy, with the new texts put in, of each changed tree that may have private notes. A file's new text is
/// masked against this copy, which hides the index lines of notes that will be private after the change.
fn trees_after(scope: &Scope, change: &Change) -> Vec<Tree> {
    let mut trees: Vec<Tree> = Vec::new();
    // Files that are copied in, as by `memls adopt`, may bring a tree its first private note, or be its first notes
    // of all.
    let has_copies = change.files.iter().any(|file| file.copy_of.is_some());
    // `named.root` is the folder that the user gave as the tree to act on.
    let roots_without_tree =
        scope.named.root.iter().filter(|root| has_copies && scope.workspace.tree(root).is_none());
    let new_trees: Vec<Tree> = roots_without_tree.map(|root| scope.workspace.tree_or_new(root)).collect();
    let may_have_private = |tree: &&Tree| has_copies || !tree.lookup(Key::Flag(Flag::Private)).is_empty();
    for tree in scope.workspace.trees().chain(&new_trees).filter(may_have_private) {
        let mut copy = None;
        for file in &change.files {
            if let Some(path) = file.destination().filter(|path| path.starts_with(&tree.root)) {
                copy.get_or_insert_with(|| tree.scratch_copy()).put_text(path, Arc::new(file.new_text()));
            }
        }
        trees.extend(copy);
    }
    trees
}

/// Reads `text` as the file at `path`, in one of `trees` if it lies there, or else in the tree as it is now, and
/// masks it.
fn read_masked(scope: &Scope, trees: &[Tree], path: &Path, text: String) -> (Note, PublicText) {
    let tree_at = |root| trees.iter().find(|tree| tree.root == root).or(scope.workspace.tree(root));
    let tree = path.ancestors().find_map(tree_at);
    let all = Span::new(0, text.len());
    let text = Ok(Arc::new(text));
    let note = match tree {
        Some(tree) => tree.read_note(path, text),
        None => {
            let settings = scope.workspace.layout.settings_at(parent_of(path));
            Note::read(path.into(), name_of(path), text, &settings.scanner)
        }
    };
    // `Mask::of` hides a note's own secrets and private text. `mask_in_tree` also hides its lines that show a private
    // note of the tree.
    let shown = tree.map_or_else(|| Mask::of(&note), |tree| mask_in_tree(tree, &note)).shown(all);
    (note, shown)
}

/// One file's masked unified diff.
struct Hunks {
    lines: PublicText,
    /// Whether the file is an index after the change.
    is_index: bool,
}

/// Returns the file's diff with `context` lines around each change. `changed_trees` is what `trees_after` returns.
fn hunks(scope: &Scope, changed_trees: &[Tree], file: &FileChange, context: usize) -> Hunks {
    let new_text = if file.outcome == FileOutcome::Deleted { String::new() } else { file.new_text() };
    // With no trees given, the old text is masked by its tree as it is now.
    let (old_note, mut old) =
        read_masked(scope, /* trees */ &[], &file.path, file.old_text().to_owned());
    let (new_note, mut new) =
        read_masked(scope, changed_trees, file.destination().unwrap_or(&file.path), new_text);
    // A generated copy, such as the Cursor rule, quotes other files.
    if new_note.is_generated_copy() && file.outcome == FileOutcome::Stays {
        // The new copy was made just now, from public text. A line that only the old copy has may have become private
        // since, so `of_copy` hides each line that the new copy lacks.
        let shown = |note: &Note| Mask::of_copy(note, &new_note.text).shown(Span::new(0, note.text.len()));
        (old, new) = (shown(&old_note), shown(&new_note));
    }
    // An edit can take away the words that marked a value as a secret, such as `password:`. So the old text's secrets
    // are hidden in the new text too.
    let secrets: Vec<&str> = old_note.secrets.iter().map(|secret| old_note.slice(secret.span)).collect();
    Hunks {
        lines: masked_diff(&file.path, &old, &new, &secrets, context),
        is_index: is_index(&new_note.card),
    }
}

/// Returns the unified diff of two masked texts of the file at `path`. Every diff that memls shows is made here.
///
/// Each of `secrets` is hidden on both sides, wherever it stands. If the file is an agent's settings, so is each value
/// that is not memls's own, as any may be a credential.
pub fn masked_diff(
    path: &Path,
    old: &PublicText,
    new: &PublicText,
    secrets: &[&str],
    context_lines: usize,
) -> PublicText {
    let [old, new] = [old, new].map(|text| text.clone().hiding(secrets));
    let [old, new] = foreign_values::hide(path, old, new);
    PublicText::render(&(old, new, context_lines), |(old, new, context_lines)| {
        let [old, new] = [old, new].map(|text| without_bom(text));
        LineDiff::new(old, new, DIFF_TIMEOUT).unified(*context_lines)
    })
}
