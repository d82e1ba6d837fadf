//! Finds the broken links that an agent can follow all the same, as the text shows which folder they start from. It is
//! a part of the `broken-link` rule.
//!
//! ```text
//! These files are in `docs/notes/`:
//! - [Pool](pool.md)
//! ```

use crate::note::{Link, Note};
use crate::syntax::paths::parent_of;
use crate::syntax::text::{after_bullet, lines_in};
use crate::syntax::{Slice, Span};
use crate::workspace::Tree;

/// Claude Code keeps this folder only in the user's home, so a path into it is meant from there.
const HOME_MEMORY_FOLDER: &str = ".claude/projects/";

pub(super) fn is_meant_from_another_folder(tree: &Tree, note: &Note, link: &Link) -> bool {
    let target = link.target(note).text;
    // A link that climbs out of its folder was written for its own file.
    if target.starts_with("../") {
        return false;
    }
    let holds_target = |folder: &str| {
        // What a home folder holds cannot be told from a checkout. A link with a folder of its own is not meant from it.
        if folder.starts_with("~/") {
            return !target.contains('/');
        }
        let mut bases = tree.project.as_deref().into_iter().chain([parent_of(&note.path)]);
        bases.any(|base| tree.disk.exists(&base.join(folder).join(&*target)))
    };
    target.starts_with(HOME_MEMORY_FOLDER) || folders_named_above(note, link).any(holds_target)
}

/// Returns the folders, such as `docs/notes/`, in the heading over the link and in the lines that open its section.
fn folders_named_above<'a>(note: &'a Note, link: &Link) -> impl Iterator<Item = &'a str> {
    const MAX_LINES: usize = 8;
    const MAX_LINE_BYTES: usize = 500;
    let heading = note.markdown.heading_above(link.span.start());
    let start = heading.map_or(note.body_start(), |heading| heading.span.start());
    let above = lines_in(&note.text, Span::new(start.min(link.span.start()), link.span.start()));
    let opening = above.take(MAX_LINES).take_while(|line| after_bullet(line.text).is_none());
    let is_break = |c: char| c.is_whitespace() || "`()*,:".contains(c);
    opening
        .flat_map(move |line| line.text.before(MAX_LINE_BYTES).split(is_break))
        .filter(|word| word.ends_with('/'))
}
