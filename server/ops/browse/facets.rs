//! The values that a search can be narrowed by, for the menus of the viewer's search. A note has the same types
//! here as on the timeline.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use crate::engine::Scope;
use crate::note::{Card, Kind, Note, PublicText};
use crate::workspace::Tree;

/// The most values in one menu. A longer menu is no help in choosing.
const MAX_VALUES: usize = 300;

pub struct Facets {
    /// Each tree's name and root.
    pub trees: Vec<(PublicText, PathBuf)>,
    /// The notes' types, such as `feedback`.
    pub types: Vec<PublicText>,
    pub tags: Vec<PublicText>,
}

impl Facets {
    /// Collects the values from the trees at or under the paths that the user gave. Types and tags are sorted, and cut
    /// off at `MAX_VALUES`.
    pub fn of(scope: &Scope) -> Self {
        let mut trees = Vec::new();
        let mut types = BTreeSet::new();
        let mut tags = BTreeSet::new();
        for tree in scope.note_trees() {
            trees.push((scope.name(&tree.root), tree.root.clone()));
            for note in findable_notes(tree) {
                types.extend(types_of(&note.card));
                tags.extend(note.card.tags.iter().cloned());
            }
        }
        let menu_of = |values: BTreeSet<PublicText>| {
            values.into_iter().filter(|value| !value.is_empty()).take(MAX_VALUES).collect()
        };
        Self { trees, types: menu_of(types), tags: menu_of(tags) }
    }
}

/// Returns the types under which the viewer lists a note, in lower case. A decision record is a `decision` besides any
/// `type` in its front matter, and the summary of a session is only a `recap`.
pub(super) fn types_of(card: &Card) -> BTreeSet<PublicText> {
    let mut types = BTreeSet::new();
    if card.is_recap {
        types.insert("recap".into());
    } else if !card.note_type.is_empty() {
        types.insert(card.note_type.map(str::to_lowercase));
    }
    if card.kind == Kind::Record {
        types.insert("decision".into());
    }
    types
}

/// Returns the paths of the notes that have `wanted` among their types.
pub fn notes_of_type(scope: &Scope, wanted: &str) -> FxHashSet<PathBuf> {
    let has_type = |note: &&Note| types_of(&note.card).iter().any(|name| **name == *wanted);
    scope.note_trees().flat_map(findable_notes).filter(has_type).map(|note| note.path.clone()).collect()
}

/// Leaves out the notes that no search finds, as their values would be choices that lead to nothing.
fn findable_notes(tree: &Tree) -> impl Iterator<Item = &Note> {
    tree.notes().filter(|note| !note.card.is_private && note.card.kind != Kind::Instruction)
}
