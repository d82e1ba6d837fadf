//! The editor's features, such as completion, hover and go to definition, in byte offsets and plain types. `lsp/`
//! translates them to the protocol, and the viewer uses some too.
//!
//! - `actions`: the code actions that fix no finding.
//! - `budget`: how much of its allowed size a note uses.
//! - `citations`: follows `ADR-052` to its decision record.
//! - `code_paths`: hover and go to definition for a path of the project.
//! - `completion`: what may be typed at the cursor.
//! - `description`: the `Hover` type, and the hover for a note.
//! - `hints`: inlay hints and code lenses.
//! - `hover`: chooses the hover for what is under the cursor.
//! - `link_mention`: turns a mention of a note's name into a link.
//! - `navigation`: go to definition, find references and rename.
//! - `notes_about`: the notes that name a file of the project.
//! - `outline`: symbols, folding and selection ranges.
//! - `preview`: the start of a linked note or section.
//! - `template`: the text that an empty file starts with.
//! - `tiers`: finds the rule that a file overrides, among the coding guidelines that `dialect::tiers` describes.
//! - `triggers`: the hints and the action for a note's triggers.

pub mod actions;
pub mod budget;
mod citations;
mod code_paths;
pub mod completion;
mod description;
pub mod hints;
pub mod hover;
mod link_mention;
pub mod navigation;
pub mod notes_about;
pub mod outline;
mod preview;
mod template;
pub mod tiers;
mod triggers;

use std::collections::BTreeMap;

use crate::dialect::tags;
use crate::note::{Mask, Note, PublicText};
use crate::syntax::text::{one_line, shorten};
use crate::syntax::yaml;
use crate::workspace::{Tree, mask_in_tree};

/// Returns the titles of a note's headings, less those that hold a secret or private text.
pub fn public_headings(tree: &Tree, note: &Note) -> Vec<PublicText> {
    let mask = mask_in_tree(tree, note);
    let headings = note
        .markdown
        .headings
        .iter()
        .filter(|heading| !mask.hides(heading.span) && !heading.title.is_empty());
    headings.map(|heading| mask.shown(heading.title)).collect()
}

/// Returns a `description` for the user to start from, as YAML: the first line of the body that is public.
pub fn likely_description(tree: &Tree, note: &Note) -> String {
    const MAX_DESCRIPTION_LEN: usize = 120;
    let body = mask_in_tree(tree, note).public(note.span_of(note.body()));
    let mut lines = body.lines().map(|line| line.trim_start_matches(['#', '-', '*', '>', ' ']));
    let opening = lines.find(|line| !line.is_empty());
    yaml::quoted(&shorten(&one_line(opening.unwrap_or(&note.card.title)), MAX_DESCRIPTION_LEN))
}

/// Counts the notes that carry each public tag.
fn tag_counts(tree: &Tree) -> BTreeMap<PublicText, usize> {
    let mut counts = BTreeMap::new();
    for note in tree.notes() {
        let spans = tags::spans_in(note, tree.dialect(&note.card)).into_iter();
        // `Mask::of` hides any secret in a tag, and `spans_in` has left out the private tags. The set makes a note
        // count once for each tag.
        for tag in spans.map(|span| Mask::of(note).shown(span)).collect::<std::collections::BTreeSet<_>>() {
            *counts.entry(tag).or_default() += 1;
        }
    }
    counts
}
