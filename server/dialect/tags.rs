//! Collects a note's tags from each place where some dialect writes them: front matter, `@tag` comments, a record's
//! `Tags:` line and `#Tag` in prose.

use super::{Dialect, open_forge};
use crate::note::{Kind, Note, comments, record};
use crate::syntax::Span;

/// Returns the note's tags, without any `#`. Private ones are left out.
pub fn spans_in(note: &Note, dialect: &Dialect) -> Vec<Span> {
    // The `capture` dialect keeps its tags under `scope`.
    let listed = ["scope", "tags"].into_iter().flat_map(|key| note.list(key)).map(|tag| note.slice(tag.span));
    let marked = comments::markers(note).filter(|marker| marker.key == "tag").map(|marker| marker.value);
    let mut written: Vec<&str> = listed.chain(marked).collect();
    // A decision record with no `tags` in its front matter may have a line such as `**Tags:** db, logs`.
    let may_have_line = note.card.kind == Kind::Record && note.field_index("tags").is_none();
    if may_have_line && let Some(line) = record::labelled_value(note, "Tags") {
        written.extend(note.slice(line).split(','));
    }
    let mut tags: Vec<Span> =
        written.iter().map(|tag| note.span_of(tag.trim().trim_matches(['#', '`']))).collect();
    // Only Open Forge, the dialect with state folders, takes `#Word` in prose for a tag.
    if dialect.has_states {
        tags.extend(open_forge::prose_tags(note));
    }
    let is_secret = |tag: Span| note.secrets_and_copies().any(|secret| secret.span.overlaps(tag));
    // A line break or a bracket shows a list, a link or a placeholder such as `[tag]`, and no single tag.
    tags.retain(|tag| !tag.is_empty() && !note.slice(*tag).contains(['\n', '[', ']']));
    tags.retain(|tag| !note.is_private_at(*tag) && !is_secret(*tag));
    tags
}

/// Whether `tag` is well formed, in a dialect that has no grammar of its own for tags.
pub(super) fn is_plain_tag(tag: &str) -> bool {
    tag.starts_with(char::is_alphanumeric) && tag.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
}
