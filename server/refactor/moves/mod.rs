//! TODO

pub mod by_editor;
pub mod in_tree;
pub mod other_trees;
pub mod source_files;
pub mod transfer;
