//! Rewrites the paths of source files and folders in notes, when an editor is about to move them.
//!
//! If `src/db.rs` becomes `src/pool.rs`, both links to it and *mentions* of it follow. A mention is a path that a
//! note names without a link, as in `` `src/db.rs` ``. Notes about the past are left as they were.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::change::{Change, Edit};
use crate::drift::code_paths::{project_files, resolve_directly, resolve_path};
use crate::drift::mentions::{Mention, path_mentions};
use crate::drift::past::tells_of_the_past;
use crate::host::is_memory_or_rule_name;
use crate::note::{Link, Note};
use crate::refactor::link_edits::path_edit;
use crate::syntax::Slice;
use crate::syntax::paths::{name_of, normalize, parent_of, relative_to};
use crate::workspace::{Tree, Workspace, status};

/// Adds to `change` the edits to the current notes and instruction files that name what is about to move. Each of
/// `renames` is the old and the new path of a file or a folder. Text that `change` edits already gets no second edit.
pub fn follow(workspace: &Workspace, renames: &[(PathBuf, PathBuf)], change: &mut Change) {
    let moves = Moves {
        new_paths: renames.iter().map(|(from, to)| (from.as_path(), to.as_path())).collect(),
        names: renames.iter().map(|(from, _)| name_of(from)).collect(),
    };
    for tree in workspace.trees() {
        for id in tree.ids_by_path() {
            let note = tree.note(id);
            // A tree also holds the source files that an instruction file imports, and memls must not edit those.
            if !is_memory_or_rule_name(name_of(&note.path)) {
                continue;
            }
            let mut edits = moves.edits_in(tree, note);
            // A note about the past keeps the old paths. `tells_of_the_past` judges by the note alone, while `status`
            // also knows if another note has superseded it.
            if edits.is_empty() || tells_of_the_past(&note.card) || !status(tree, id).is_current() {
                continue;
            }
            let planned =
                change.files.iter().filter(|file| file.path == note.path).flat_map(|file| &file.edits);
            let edited_spans: Vec<_> = planned.map(|edit| edit.span).collect();
            edits.retain(|edit| !edited_spans.iter().any(|span| span.meets(edit.span)));
            change.edit(note, edits);
        }
    }
}

struct Moves<'a> {
    /// The new path of each file or folder that moves, by its old one.
    new_paths: BTreeMap<&'a Path, &'a Path>,
    /// The last part of each old path. Only a path that has one of them is looked for on the disk.
    names: BTreeSet<&'a str>,
}

impl Moves<'_> {
    fn edits_in(&self, tree: &Tree, note: &Note) -> Vec<Edit> {
        let mut edits: Vec<Edit> =
            note.links.iter().filter_map(|link| self.link_edit(tree, note, link)).collect();
        if self.names.iter().any(|name| note.text.contains(name)) {
            edits.extend(path_mentions(note).filter_map(|mention| self.mention_edit(tree, note, mention)));
        }
        edits
    }

    /// A quick test of a path as written: whether any part of it is the name of something that moves.
    fn may_affect(&self, written: &str) -> bool {
        written.split('/').any(|part| self.names.contains(part))
    }

    /// Returns where `path` will be, if it or a folder above it moves.
    fn new_path(&self, path: &Path) -> Option<PathBuf> {
        let new_path_under =
            |from: &Path| Some(self.new_paths.get(from)?.join(path.strip_prefix(from).ok()?));
        path.ancestors().find_map(new_path_under).map(|place| normalize(&place))
    }

    /// Like `new_path`, but returns `path` itself if it does not move.
    fn path_after(&self, path: &Path) -> PathBuf {
        self.new_path(path).unwrap_or_else(|| path.to_owned())
    }

    /// Returns the edit for a relative link whose file moves. The note that holds it may be moving too.
    fn link_edit(&self, tree: &Tree, note: &Note, link: &Link) -> Option<Edit> {
        let written = link.target(note).text;
        if !self.may_affect(&written) || written.starts_with(['~', '/']) {
            return None;
        }
        let (base, from) = tree.linked_file(note, link)?;
        // `base` is the folder that the link starts from. A link from the note's own folder starts from wherever the
        // note will be.
        let base = if base == parent_of(&note.path) {
            parent_of(&self.path_after(&note.path)).to_owned()
        } else {
            self.path_after(base)
        };
        Some(path_edit(note, link, &relative_to(&base, &self.new_path(&from)?)))
    }

    /// Returns the edit for a mention whose file moves, or `None` if it stays true or may mean another file. The
    /// new path starts from the same folder as the old one, where it can.
    fn mention_edit(&self, tree: &Tree, note: &Note, mention: Mention) -> Option<Edit> {
        if !self.may_affect(mention.path) {
            return None;
        }
        // This is the project that the notes are about, even if they are kept in the home folder.
        let project = tree.described_project()?;
        let from = resolve_path(tree, note, mention.path)?;
        let to = self.new_path(&from)?;
        // If the mentioned file is a note of this tree, the plan for that note's move rewrites the mention, unless the
        // tree's whole folder is what moves.
        // `is_memory_or_rule_name` accepts Markdown and the hosts' rule files, and not source code that a tree only
        // imports.
        let is_note_of_tree = tree.at_path(&from).is_some() && is_memory_or_rule_name(name_of(&from));
        if is_note_of_tree && self.new_path(&tree.root).is_none() {
            return None;
        }
        // A bare name (`db.rs`), or the tail of a path (`models/db.rs` for `src/models/db.rs`), says nothing of the
        // folders above, and may well stay true.
        let is_bare = !mention.path.contains('/') && !note.text.before(mention.span.start()).ends_with("./");
        let is_tail = is_bare || resolve_directly(tree, note, mention.path).is_none();
        // A tail that the new path still ends with is left alone, except in a command, which needs a path that works.
        if is_tail && !mention.is_in_command && to.ends_with(mention.path) {
            return None;
        }
        // Where several files have a bare name, it may mean any of them.
        let has_same_named_file =
            || project_files(tree).is_some_and(|files| files.ending_with(mention.path).count() > 1);
        if is_bare && has_same_named_file() {
            return None;
        }
        // The folder that the old path starts from is the first of these from which it leads to the file.
        let mut bases = [project, &tree.root, parent_of(&note.path)].into_iter().chain(from.ancestors());
        let base = self.path_after(bases.find(|base| normalize(&base.join(mention.path)) == from)?);
        // A path in a command must work from the folder that the command runs in. Elsewhere, a path from the
        // project's top reads better than one with a new `../`.
        let keeps_base = to.starts_with(&base) || mention.is_in_command || mention.path.starts_with("../");
        let path = relative_to(if keeps_base { &base } else { project }, &to);
        // Such a character would end the code span, or split the command's argument.
        let breaks_code = |c: char| c == '`' || c.is_control() || (c == ' ' && mention.is_in_command);
        let slash = if mention.path.ends_with('/') { "/" } else { "" };
        if !path.is_empty() && !path.contains(breaks_code) {
            Some(Edit::replace(mention.span, path + slash))
        } else {
            None
        }
    }
}
