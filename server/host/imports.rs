//! The rules by which a host follows an import, such as `@docs/style.md` in an instruction file.

use std::path::Path;

use super::Start;

/// How a host reads `@path`.
#[derive(Debug)]
pub struct Imports {
    /// How many levels of nested imports the host follows.
    pub hops: usize,
    /// Whether a path, as written, is an import at all.
    pub accepts: fn(&str) -> bool,
    /// Whether the host follows an import that leads out of the project.
    pub may_leave_project: bool,
    /// Whether the host holds an import back until the user approves. The first path is the instruction file, and the
    /// second is the imported file.
    pub needs_approval: fn(&Start, &Path, &Path) -> bool,
}
