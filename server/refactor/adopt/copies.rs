//! Finds the copy of a source's note in the receiving tree by its text. The record cannot do that for a note that came
//! by another way, such as `cp`, git, or a release of memls that kept no record.

use super::files::{candidate_rels, readable_note};
use crate::change::Edit;
use crate::change::edits::apply_edits;
use crate::note::Note;
use crate::secrets::{self, Secret};
use crate::syntax::text::lines;
use crate::workspace::Tree;

/// Returns the receiving tree's notes that have the path that a copy of the source's file `rel` would get, in the
/// archive or outside it.
pub(super) fn namesakes<'a>(tree: &'a Tree, rel: &str) -> Vec<&'a Note> {
    let mut found = Vec::new();
    for rel in candidate_rels(rel) {
        let notes = [readable_note(tree, &rel), readable_note(tree, &format!("archive/{rel}"))];
        if notes.iter().all(Option::is_none) {
            break;
        }
        found.extend(notes.into_iter().flatten());
    }
    found
}

/// Returns a namesake that has every line of the source's note, in the same order, so that a copy would add nothing but
/// the secrets that were redacted there.
pub(super) fn copy_of<'a>(tree: &'a Tree, note: &Note) -> Option<&'a Note> {
    namesakes(tree, note.rel()).into_iter().find(|namesake| {
        let text = redacted(note, |secret| !namesake.text.contains(secret.span.of(&note.text)));
        let mut lines_left = comparable_lines(&namesake.text);
        comparable_lines(&text).all(|line| lines_left.any(|own| own == line))
    })
}

/// Returns the note's text, with a placeholder for each secret that `is_redacted`.
pub(super) fn redacted(note: &Note, is_redacted: impl Fn(&Secret) -> bool) -> String {
    let secrets =
        secrets::merged(note.secrets_and_copies().filter(|secret| is_redacted(secret)).cloned().collect());
    let edits: Vec<Edit> =
        secrets.iter().map(|secret| Edit::replace(secret.span, secret.placeholder())).collect();
    apply_edits(&note.text, &edits)
}

/// Returns the lines of `text` without what archiving changes. A link to an archived note, or from one, gains a folder:
/// `(pool.md)` becomes `(archive/pool.md)` or `(../pool.md)`.
fn comparable_lines(text: &str) -> impl Iterator<Item = String> {
    let without_folders = |line: &str| line.replace("archive/", "").replace("../", "").replace("./", "");
    lines(text).map(|line| line.text).filter(|line| !line.trim().is_empty()).map(without_folders)
}
