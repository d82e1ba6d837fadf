//! The folders in which projects usually keep memory. The code that finds memory, the hook and the commands that pick
//! a folder for a new note all use these lists. `journals.rs` has the places of memory outside such folders.

use std::path::Path;

use crate::syntax::paths::{file_name, name_of};

/// Where a project keeps its notes, from its top, most usual first. A command may choose one for a new note.
pub const USUAL_FOLDERS: [&str; 5] = [".claude/memory", "memory", ".ai/memory", ".agents/memory", ".memory"];

/// The memory folders of tools with a format of their own. They are read and watched, but never chosen by default.
const OTHER_TOOLS_FOLDERS: [&str; 2] = ["memories", "memory-bank"];

/// The folders, from a project's top, in which a folder of decision records usually lies. `""` is the top itself.
pub const RECORD_LOG_PARENTS: [&str; 6] =
    ["", "doc", "docs", "architecture", "doc/architecture", "docs/architecture"];

/// Returns every usual memory folder, as a path from a project's top.
pub fn memory_folders() -> impl Iterator<Item = &'static str> {
    USUAL_FOLDERS.into_iter().chain(OTHER_TOOLS_FOLDERS)
}

/// Whether the folder has a name that another tool uses, such as Cline's `memory-bank` or Serena's `memories`.
pub fn is_other_tools_folder(folder: &Path) -> bool {
    OTHER_TOOLS_FOLDERS.contains(&name_of(folder))
}

/// Whether a folder of this name, such as `memory` or `memory-bank`, is likely to hold memory.
pub(super) fn is_memory_name(name: &str) -> bool {
    memory_folders().any(|folder| file_name(folder) == name)
}
