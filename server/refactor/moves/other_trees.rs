//! Follows a move in the links and imports of other trees, such as an `@memory/a.md` in `CLAUDE.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::change::{Change, Edit};
use crate::note::{Form, Kind, Link, Note};
use crate::refactor::link_edits::{path_edit, replace_link_name};
use crate::syntax::paths::{is_markdown, join, name_of, parent_of, relative_to, without_extension};
use crate::workspace::{Destination, NoteId, Tree, Workspace};

/// Adds to `change`, which moves files of `own_tree`, the edits to every other tree that refers to those files.
/// The files that need such edits are mostly instruction files.
pub fn with_other_trees(workspace: &Workspace, own_tree: &Tree, mut change: Change) -> Change {
    let all =
        change.files.iter().filter_map(|file| Some((file.path.clone(), file.destination()?.to_owned())));
    let moves: BTreeMap<PathBuf, PathBuf> = all.filter(|(from, to)| from != to).collect();
    let names: BTreeSet<&str> = moves.keys().map(|from| name_of(from)).collect();
    let mut references = Change::default();
    for tree in workspace.trees().filter(|tree| tree.root != own_tree.root) {
        // The notes with a reference that may mean one of the moved files.
        let referrers: BTreeSet<&NoteId> = names.iter().flat_map(|name| tree.naming(name)).collect();
        // A transcript records what was said, and stays as it is.
        for source in
            referrers.into_iter().map(|&id| tree.note(id)).filter(|note| note.card.kind != Kind::Transcript)
        {
            // The links that may spell a path, and so lead into another tree. `Form::Value` is a value in front matter.
            let by_path = source
                .links
                .iter()
                .filter(|link| matches!(link.form, Form::Path | Form::Import | Form::Value | Form::Wiki));
            let edits = by_path.filter_map(|link| {
                // A link into another tree resolves to `Destination::File`, even if that file is a note there.
                let Destination::File(from) = tree.destination(source, link) else { return None };
                let to = moves.get(&from)?;
                // A front matter value stays as it is if no path to the new place would work in another clone.
                if link.form == Form::Value {
                    return Some(replace_link_name(
                        source,
                        link,
                        &crate::refactor::portable_paths::portable_path_for(tree, to)?,
                    ));
                }
                if link.form == Form::Wiki {
                    return wiki_path_edit(tree, source, link, &from, to);
                }
                Some(path_edit(source, link, &outside_path(tree, source, link, to)))
            });
            references.files.extend(Change::editing(source, edits).files);
        }
        // Agents' rule and skill files also name notes, in spellings of their own that are no Markdown links.
        references.extend(crate::refactor::host_references::edits_for_moves(tree, &moves));
    }
    // `change` may already edit a file of another tree, as a move between trees does. It has then updated that file's
    // references itself, so they are not edited twice.
    references.files.retain(|file| change.files.iter().all(|edited| edited.path != file.path));
    change.extend(references);
    change
}

/// Points a link such as `[[reviewer/style]]` from `from` to `to`, starting from the same folder as before.
fn wiki_path_edit(tree: &Tree, source: &Note, link: &Link, from: &Path, to: &Path) -> Option<Edit> {
    let written = source.slice(link.path);
    let file = format!("{}.md", without_extension(written));
    // A wiki link's path may start from several folders, such as the tree's root or the note's own.
    let base = tree.bases(source.rel()).into_iter().find(|base| tree.path_of(&join(base, &file)) == from)?;
    let path = relative_to(&tree.path_of(&base), to);
    Some(replace_link_name(source, link, if is_markdown(written) { &path } else { without_extension(&path) }))
}

/// Returns the path to `to`: starting with `~/` if the old link did, and otherwise from the folder of `source`.
fn outside_path(tree: &Tree, source: &Note, link: &Link, to: &Path) -> String {
    match tree.layout.environment.home.as_deref().filter(|_| source.slice(link.path).starts_with("~/")) {
        Some(home) => format!("~/{}", relative_to(home, to)),
        None => relative_to(parent_of(&source.path), to),
    }
}
