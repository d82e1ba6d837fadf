//! Rewrites links after a move or a merge, both the links to the file that moved and the links in the text that moved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::draft::Drafts;
use super::portable_paths::{describe_location, portable_link_path, portable_path_for};
use crate::change::edits::apply_edits;
use crate::change::{Change, Edit};
use crate::note::{Form, Kind, Link, Note, Target, links};
use crate::refactor::link_edits::{path_edit, replace_link_name, retarget};
use crate::refactor::wording::says_more_than;
use crate::refactor::{Plan, Refusal, host_references};
use crate::syntax::escape::{destination, inline};
use crate::syntax::paths::{is_markdown, join, name_of, parent_of, stem, without_extension};
use crate::workspace::{Destination, Tree, Workspace};

/// Returns the file that `link` leads to, in any tree or none. `None` for a dead link, or one like `#heading` with
/// no path.
pub fn target_of(tree: &Tree, note: &Note, link: &Link) -> Option<PathBuf> {
    match tree.destination(note, link) {
        _ if link.path.is_empty() => None,
        Destination::Note(id) => Some(tree.note(id).path.clone()),
        Destination::File(path) => Some(path),
        Destination::Missing => None,
    }
}

/// Returns the words that a link in the body shows. `None` for an image, a definition or an import.
fn label<'a>(note: &'a Note, link: &Link) -> Option<&'a str> {
    let written = note.slice(link.span);
    match link.form {
        _ if note.front.span.covers(link.span) => None,
        Form::Path => Some(written.strip_prefix('[')?.rsplit_once("](")?.0),
        Form::Wiki => written.strip_prefix("[[")?.strip_suffix("]]")?.rsplit('|').next(),
        // `mem:pool`, as the Serena toolkit writes a link, shows just the name.
        Form::Mem => Some(note.slice(link.path)),
        _ => None,
    }
}

/// Replaces a link with the words that it shows, and then `remark`.
pub fn unlink(note: &Note, link: &Link, remark: &str) -> Option<Edit> {
    Some(Edit::replace(link.span, format!("{}{remark}", label(note, link)?)))
}

/// Returns the edit that makes `link`, in `note`, lead to the file `to`. `from` is the file of `tree` in which the
/// note's text will stand. `None` if the only path to `to` is particular to this machine, and so cannot be shared.
fn point_at(tree: &Tree, from: &Path, note: &Note, link: &Link, to: &Path) -> Option<Edit> {
    let is_in_front = note.front.span.covers(link.span);
    match link.form {
        Form::Path | Form::Import if !is_in_front => {
            Some(path_edit(note, link, &portable_link_path(tree, from, to)?))
        }
        // In front matter, the path must also work in another clone, which `portable_path_for` checks.
        Form::Path => portable_path_for(tree, to)
            .and(portable_link_path(tree, from, to))
            .map(|path| path_edit(note, link, &path)),
        Form::Wiki if is_in_front => {
            Some(replace_link_name(note, link, without_extension(&portable_path_for(tree, to)?)))
        }
        // These are `supersedes: old.md` in front matter, and `ADR-007` in a decision record.
        Form::Value | Form::Number => Some(replace_link_name(note, link, &portable_path_for(tree, to)?)),
        // A name, as in `[[pool]]` or `mem:pool`, is looked up in one tree only, so it becomes a Markdown link. Inside
        // code, where that would not be read as a link, it becomes the bare path.
        _ => {
            let path = destination(&portable_link_path(tree, from, to)?);
            if note.markdown.in_code(link.span.start()) {
                return Some(Edit::replace(link.span, path));
            }
            let fragment = match note.slice(link.fragment) {
                "" => String::new(),
                heading => format!("#{}", crate::syntax::words::anchor(heading)),
            };
            Some(Edit::replace(link.span, format!("[{}]({path}{fragment})", label(note, link)?)))
        }
    }
}

/// Like `point_at`, but where no path can be written the link gives way to words that say where the file is.
fn point_or_describe(tree: &Tree, from: &Path, note: &Note, link: &Link, to: &Path) -> Plan<Edit> {
    let replace_with_words = || unlink(note, link, &format!(" ({})", inline(&describe_location(tree, to))));
    let edit = point_at(tree, from, note, link, to).or_else(replace_with_words);
    edit.ok_or_else(|| Refusal::NeedsMachinePath(note.rel().into(), name_of(to).into()))
}

/// Returns the text of `note`, of the tree `old_tree`, as it must read in the file `new_path` of `tree`. Only the links
/// that `should_rewrite` picks are rewritten.
pub fn text_relinked_for(
    old_tree: &Tree,
    note: &Note,
    tree: &Tree,
    new_path: &Path,
    should_rewrite: impl Fn(&Link) -> bool,
) -> Plan<String> {
    let rel = tree.rel_of(new_path).unwrap_or_default();
    let mut edits = Vec::new();
    // An `@path` that imports a Markdown file is rewritten too, unless it starts at the home folder or the root, and so
    // works from anywhere.
    let mut imports = links::imports(note);
    imports
        .retain(|link| is_markdown(note.slice(link.path)) && !note.slice(link.path).starts_with(['~', '/']));
    for link in note.links.iter().chain(&imports).filter(|link| !link.path.is_empty() && should_rewrite(link))
    {
        let target = link.target(note);
        // Within one tree, a link to a missing file is rewritten so that it still names that file. A path that exists
        // from the project's top is not dead, as the agent works from there, so it stays as it is.
        let is_dead_path = link.form == Form::Path && !old_tree.exists_from_project(&target.text);
        let missing_file = || old_tree.path_of(&join(note.card.folder(), &target.text));
        let is_one_tree = old_tree.root == tree.root;
        let found =
            target_of(old_tree, note, link).or_else(|| (is_dead_path && is_one_tree).then(missing_file));
        let Some(to) = found.map(|to| if to == note.path { new_path.to_owned() } else { to }) else {
            continue;
        };
        let leads_there =
            |target: &Target| tree.resolve(&rel, target).is_some_and(|id| tree.note(id).path == to);
        // In the same folder, a link to another file needs no change.
        let stays_in_folder = parent_of(new_path) == parent_of(&note.path) && to != new_path;
        if !stays_in_folder && !leads_there(&target) {
            edits.push(point_or_describe(tree, new_path, note, link, &to)?);
        }
    }
    Ok(apply_edits(&note.text, &edits))
}

/// Points the references to the file `old` at the file `new`, in every tree. `should_rewrite` picks among the links.
/// Transcripts record what was said, and stay as they are.
pub(super) fn redirect(
    workspace: &Workspace,
    drafts: &mut Drafts,
    old: &Path,
    new: &Path,
    should_rewrite: impl Fn(&Tree, &Note, &Link) -> bool,
) -> Plan<()> {
    for original in workspace.trees() {
        let tree = drafts.current(original);
        let mut change = Change::default();
        // The candidates are the notes that refer to the file by its file name or, in its own tree, by any other name
        // that it has.
        let by_name = tree.at_path(old).map(|id| tree.referrers_of_any(&[id])).unwrap_or_default();
        let sources: BTreeSet<_> = tree.naming(name_of(old)).iter().copied().chain(by_name).collect();
        for source in sources.into_iter().map(|id| tree.note(id)) {
            if source.card.kind == Kind::Transcript || source.path == old {
                continue;
            }
            let leads_to_old = |link: &&Link| target_of(tree, source, link).is_some_and(|path| path == old);
            for link in
                source.links.iter().filter(leads_to_old).filter(|link| should_rewrite(tree, source, link))
            {
                // If the new file is a note of this tree, the link can keep its form. Otherwise it needs a path.
                let edit = match tree.at_path(new) {
                    Some(id) => retarget(tree, source, link, id),
                    None => point_or_describe(tree, &source.path, source, link, new)?,
                };
                let renamed = rename_label(tree, source, link, old, new)
                    .filter(|label_edit| !label_edit.span.overlaps(edit.span));
                change.edit(source, renamed.into_iter().chain([edit]));
            }
        }
        if !change.is_empty() {
            drafts.of(original).apply(change)?;
        }
        // Cursor rules and skills name files from the project's top, so they are
        // updated only if `new` is in the project.
        if original.project.as_ref().is_some_and(|project| new.starts_with(project)) {
            let moves = BTreeMap::from([(old.to_owned(), new.to_owned())]);
            let change = host_references::edits_for_moves(drafts.current(original), &moves);
            if !change.is_empty() {
                drafts.of(original).apply(change)?;
            }
        }
    }
    Ok(())
}

/// Rewrites the text of a link such as `[pool](pool.md)`. One that shows the old file's name or path would mislead
/// once it leads elsewhere.
fn rename_label(tree: &Tree, note: &Note, link: &Link, old: &Path, new: &Path) -> Option<Edit> {
    let shown = without_extension(label(note, link).filter(|_| link.form == Form::Path)?.trim_matches('`'));
    let name = if shown == stem(name_of(old)) {
        name_of(new).to_owned()
    } else if shown == without_extension(note.slice(link.path)) {
        portable_link_path(tree, &note.path, new)?
    } else {
        return None;
    };
    Some(Edit::replace(note.span_of(shown), inline(without_extension(&name))))
}

/// Whether the link shows no word that the path of `file` lacks.
pub fn shows_only_name(note: &Note, link: &Link, file: &str) -> bool {
    label(note, link).is_some_and(|shown| !says_more_than(shown, file))
}
