//! Moves files, and keeps every reference to them working.
//!
//! | Module | Job |
//! |---|---|
//! | `transfer` | Moves a note to any tree, its own or another. Commands call this module |
//! | `in_tree` | Moves notes within their own tree |
//! | `other_trees` | Updates what other trees, such as a `CLAUDE.md`, say of the moved notes |
//! | `by_editor` | Updates references to notes that an editor moves itself |
//! | `source_files` | Updates the paths of source files that an editor moves |

pub mod by_editor;
pub mod in_tree;
pub mod other_trees;
pub mod source_files;
pub mod transfer;
