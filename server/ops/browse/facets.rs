//! The values that a search can be narrowed by, for the menus of the viewer's search.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::engine::Scope;
use crate::note::PublicText;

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
        // `note_trees` leaves out the trees that hold nothing but instructions for an agent.
        for tree in scope.workspace.note_trees().filter(|tree| scope.is_asked_for(&tree.root)) {
            trees.push((scope.name(&tree.root), tree.root.clone()));
            for note in tree.notes() {
                types.insert(&note.card.note_type);
                tags.extend(&note.card.tags);
            }
        }
        let menu_of = |values: BTreeSet<&PublicText>| {
            values.into_iter().filter(|value| !value.is_empty()).take(MAX_VALUES).cloned().collect()
        };
        Self { trees, types: menu_of(types), tags: menu_of(tags) }
    }
}
