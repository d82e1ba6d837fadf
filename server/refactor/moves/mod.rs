//! Moves files, and keeps every reference to them working.
//!
//! `transfer::move_to` is the way in for a command, and `in_tree` does the work while a note stays in its tree.
//! `other_trees` follows any change's moves from outside. `by_editor` and `source_files` serve an editor that moves notes
//! or source files itself.

pub mod by_editor;
pub mod in_tree;
pub mod other_trees;
pub mod source_files;
pub mod transfer;
