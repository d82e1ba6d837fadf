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

/// Points a link or import at `path`, keeping its `./`, its brackets and its lack of an extension.
pub fn path_edit(source: &Note, link: &Link, path: &str) -> Edit {
    let written = source.slice(link.path);
    let path = if is_markdown(written) { path } else { without_extension(path) };
    let dot = if written.starts_with("./") && !path.starts_with("../") { "./" } else { "" };
    let slash = if written.ends_with('/') { "/" } else { "" };
    let is_encoded = written.contains('%') && written.is_ascii() && !link.target(source).text.is_ascii();
    let path = match link.form {
        Form::Import => path.replace(' ', "\\ "),
        _ if source.text.before(link.path.start()).ends_with('<') => path.replace('%', "%25"),
        _ if is_encoded => utf8_percent_encode(&destination(path), CONTROLS).to_string(),
        _ => destination(path),
    };
    Edit::replace(link.path, format!("{dot}{path}{slash}"))
}

/// Points any reference at the note `target`.
pub fn retarget(tree: &Tree, source: &Note, link: &Link, target: NoteId) -> Edit {
    let card = tree.card(target);
    let by_stem = Target { form: link.form, text: card.stem().into() };
    let text = match link.form {
        Form::Path | Form::Import => {
            return path_edit(source, link, &from_base(tree, source.card.folder(), &card.rel));
        }
        Form::Number => adr::label(card).unwrap_or_else(|| card.file_name().to_owned()),
        Form::Value => card.rel.to_string(),
        _ if tree.resolve(source.rel(), &by_stem) == Some(target) => card.stem().to_owned(),
        _ => without_extension(&card.rel).to_owned(),
    };
    replace_link_name(source, link, &text)
}

/// Returns the path from the folder `base` to `rel`, either of which may lie outside the tree.
pub(super) fn from_base(tree: &Tree, base: &str, rel: &str) -> String {
    let is_outside = leaves_root(base) || leaves_root(rel);
    if is_outside { relative_to(&tree.path_of(base), &tree.path_of(rel)) } else { relative(base, rel) }
}
