//! Lists the notes that name a file which a branch has edited. No rule can tell whether such a note is still true, so
//! a reviewer should read it. A note that names a deleted file is not listed for it, as a rule reports that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::drift::claims::speaks_of_today;
use crate::drift::code_paths::resolve_path;
use crate::drift::mentions::path_mentions;
use crate::drift::samples::may_be_third_party;
use crate::engine::Scope;
use crate::note::{Form, Link, Note, PublicText, public_struct};
use crate::syntax::Span;
use crate::syntax::paths::{file_name, name_of};
use crate::vcs::BranchChanges;
use crate::workspace::{Tree, mask_in_tree, status};

#[derive(Serialize)]
pub struct NoteToRead {
    pub path: PublicText,
    /// The edited files that it names.
    pub files: Vec<PublicText>,
}

public_struct!(NoteToRead: path, files);

/// Returns the current notes about edited code, those that name the most files first. A note that the branch has
/// changed too is left out, as the reviewer sees it anyway.
pub(super) fn find(scope: &Scope, changes: &BranchChanges) -> Vec<NoteToRead> {
    let changed: FxHashSet<&Path> = changes.files.iter().map(|file| file.path.as_path()).collect();
    let edited = changes.files.iter().filter(|file| file.old_text.is_some() && !file.is_deleted);
    // Any edited file that is not itself memory counts as code.
    let edited_code: FxHashSet<&Path> = edited
        .map(|file| file.path.as_path())
        .filter(|path| scope.workspace.find_markdown(path).is_none())
        .collect();
    // Comparing file names first saves resolving most of the paths that notes mention.
    let names: FxHashSet<&str> = edited_code.iter().map(|path| name_of(path)).collect();
    let mut notes = Vec::new();
    for (tree, ids) in scope.selected() {
        for id in ids {
            let note = tree.note(id);
            let mut files = BTreeSet::new();
            for NamedFile { span, path } in named_files(tree, note, &names) {
                if edited_code.contains(path.as_path()) && !mask_in_tree(tree, note).hides(span) {
                    files.insert(scope.name(&path));
                }
            }
            // A history, a decision or a report does not speak of today, so an edit cannot make it untrue. A skill or a
            // subagent's definition may be a third party's, written for no project in particular.
            if !files.is_empty()
                && !changed.contains(note.path.as_path())
                && status(tree, id).is_current()
                && speaks_of_today(note)
                && !may_be_third_party(note)
            {
                notes.push(NoteToRead { path: scope.name(&note.path), files: files.into_iter().collect() });
            }
        }
    }
    notes.sort_by(|a, b| b.files.len().cmp(&a.files.len()).then_with(|| a.path.cmp(&b.path)));
    notes
}

/// A file of the project, and the place where a note names it.
struct NamedFile {
    span: Span,
    path: PathBuf,
}

/// Returns the files with one of `names` that the note mentions or links to.
fn named_files(tree: &Tree, note: &Note, names: &FxHashSet<&str>) -> Vec<NamedFile> {
    let mut found = Vec::new();
    for mention in path_mentions(note).filter(|mention| names.contains(file_name(mention.path))) {
        found.extend(
            resolve_path(tree, note, mention.path).map(|path| NamedFile { span: mention.span, path }),
        );
    }
    let has_name =
        |link: &&Link| link.form == Form::Path && names.contains(file_name(&link.target(note).text));
    for link in note.links.iter().filter(has_name) {
        found.extend(
            tree.linked_file(note, link).map(|(_base_folder, path)| NamedFile { span: link.path, path }),
        );
    }
    found
}
