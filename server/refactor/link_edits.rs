//! Edits that point one reference somewhere else, in the style that it was written in.

use percent_encoding::{CONTROLS, utf8_percent_encode};

use super::front;
use crate::change::Edit;
use crate::dialect::adr;
use crate::note::{Form, Link, Note, Target};
use crate::syntax::Slice;
use crate::syntax::escape::destination;
use crate::syntax::paths::{is_markdown, leaves_root, relative, relative_to, without_extension};
use crate::workspace::{NoteId, Tree};

/// Replaces the name in a reference, which in front matter may need quotes.
pub(super) fn replace_link_name(source: &Note, link: &Link, name: &str) -> Edit {
    if source.front.span.covers(link.path) {
        return front::replace_text(source, link.path, name);
    }
    Edit::replace(link.path, name)
}

/// Points a Markdown link or an `@path` import at `path`. It keeps the old link's `./`, its closing `/` and its
/// lack of an extension.
pub fn path_edit(source: &Note, link: &Link, path: &str) -> Edit {
    let old_path = source.slice(link.path);
    let path = if is_markdown(old_path) { path } else { without_extension(path) };
    let dot = if old_path.starts_with("./") && !path.starts_with("../") { "./" } else { "" };
    let slash = if old_path.ends_with('/') && !path.ends_with('/') { "/" } else { "" };
    // A link that spelt `é` as `%C3%A9` goes on doing so.
    let is_encoded = old_path.contains('%') && old_path.is_ascii() && !link.target(source).text.is_ascii();
    let path = match link.form {
        // A space would end an `@path` import, so it takes a backslash.
        Form::Import => path.replace(' ', "\\ "),
        // In `[a](<my note.md>)` a space needs no escape, but a `%` would still be read as the start of one.
        _ if source.text.before(link.path.start()).ends_with('<') => path.replace('%', "%25"),
        _ if is_encoded => utf8_percent_encode(&destination(path), CONTROLS).to_string(),
        _ => destination(path),
    };
    Edit::replace(link.path, format!("{dot}{path}{slash}"))
}

/// Points a reference of any form at the note `target`. A path stays a path, a number such as `ADR-007` a number,
/// and a front matter value becomes the path in the tree. A wiki link, or a Serena link such as `mem:pool`, gets
/// the stem (the file name without `.md`), or the path if the stem would lead elsewhere.
pub fn retarget(tree: &Tree, source: &Note, link: &Link, target: NoteId) -> Edit {
    let card = tree.card(target);
    let by_stem = Target { form: link.form, text: card.stem().into() };
    let text = match link.form {
        Form::Path | Form::Import => {
            return path_edit(source, link, &path_from_folder(tree, source.card.folder(), &card.rel));
        }
        Form::Number => adr::label(card).unwrap_or_else(|| card.file_name().to_owned()),
        Form::Value => card.rel.to_string(),
        _ if tree.resolve(source.rel(), &by_stem) == Some(target) => card.stem().to_owned(),
        _ => without_extension(&card.rel).to_owned(),
    };
    replace_link_name(source, link, &text)
}

/// Returns the path from the folder `base` to `rel`, which are both given from the tree's root. If either starts with
/// `../`, the way between them may pass through the root's own name, so absolute paths are compared.
pub(super) fn path_from_folder(tree: &Tree, base: &str, rel: &str) -> String {
    let is_outside = leaves_root(base) || leaves_root(rel);
    if is_outside { relative_to(&tree.path_of(base), &tree.path_of(rel)) } else { relative(base, rel) }
}
