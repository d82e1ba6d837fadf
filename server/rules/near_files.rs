//! Offers `docs/guide.md` for a link to `docs/giude.md`. `Check::likely_notes` knows only the notes of one tree, so
//! the files beyond it are looked for here, in the folder that the link names.

use super::check::{MAX_SUGGESTIONS, MIN_LIKENESS};
use super::prelude::*;
use crate::drift::code_paths::read_page;
use crate::syntax::paths::{folder, is_markdown, join, name_of, normalize, parent_of, stem};

/// Returns a fix for each of the few Markdown files, outside the tree, whose names are most like the link's.
pub(super) fn fixes_to_near_files(cx: &Check, link: &Link) -> Vec<Fix> {
    let Check { tree, note, .. } = *cx;
    if link.form != Form::Path {
        return Vec::new();
    }
    let target = link.target(note).text;
    let linked_folder = normalize(&parent_of(&note.path).join(folder(&target)));
    let score = |path: &Path| likeness(stem(&target), stem(name_of(path)));
    let mut near = tree.disk.children(&linked_folder);
    near.retain(|path| {
        is_markdown(name_of(path)) && score(path) >= MIN_LIKENESS && tree.at_path(path).is_none()
    });
    near.sort_by(|a, b| score(b).total_cmp(&score(a)));
    let is_public = |path: &&PathBuf| read_page(tree, path).is_some_and(|page| !page.card.is_private);
    let point_at = |path: &PathBuf| {
        let written = join(folder(&target), name_of(path));
        let title = public!("Point at {}", cx.mask_if_hidden_at(link.path, &written));
        Fix::edits(title, [link_edits::path_edit(note, link, &written)])
    };
    near.iter().filter(is_public).take(MAX_SUGGESTIONS).map(point_at).collect()
}
