//! Edits that point one reference somewhere else, in the style that it was written in.

use super::front;
use crate::change::Edit;
use crate::note::{Form, Link, Note, Target};
use crate::syntax::Slice;
use crate::syntax::escape::destination;
use crate::syntax::paths::{is_markdown, leaves_root, relative, relative_to, without_extension};
use crate::workspace::{NoteId, Tree};

/// Replaces the name in a reference, which in front matter may need quotes.
pub(super) fn respell(source: &Note, link: &Link, name: &str) -> Edit {
    match source.front.span.covers(link.path) {
        true => front::replace_text(source, link.path, name),
        false => Edit::replace(link.path, name),
    }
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
        _ if is_encoded => {
            percent_encoding::utf8_percent_encode(&destination(path), percent_encoding::CONTROLS).to_string()
        }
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
        Form::Number => crate::dialect::adr::label(card).unwrap_or_else(|| card.file_name().to_owned()),
        Form::Value => card.rel.to_string(),
        _ if tree.resolve(source.rel(), &by_stem) == Some(target) => card.stem().to_owned(),
        _ => without_extension(&card.rel).to_owned(),
    };
    respell(source, link, &text)
}

/// The way from the folder `base` to `rel`, either of which may lie outside the tree.
pub(super) fn from_base(tree: &Tree, base: &str, rel: &str) -> String {
    match leaves_root(base) || leaves_root(rel) {
        true => relative_to(&tree.path_of(base), &tree.path_of(rel)),
        false => relative(base, rel),
    }
}
