//! Reads the calls of the tools by which Serena, an MCP server, writes its memories. A host reports these calls to
//! memls's hook just as it reports the calls of its built-in tools.

use std::path::PathBuf;

use serde_json::Value;

use super::write::{FileWrite, Replacement, string_at};
use crate::syntax::paths::without_extension;

/// The file that marks the top of a project that uses Serena.
pub const PROJECT_FILE: &str = ".serena/project.yml";

/// Whether a tool is Serena's. Hosts put the server's name before the tool's, as in `mcp__serena__write_memory`.
pub fn has_tool(name: &str) -> bool {
    name.contains("serena__")
}

/// Reads the input of `write_memory`.
pub(super) fn read_write(input: &Value) -> Option<Vec<FileWrite>> {
    Some(vec![FileWrite { content: Some(string_at(input, "content")?), ..write_to(input)? }])
}

/// Reads the input of `edit_memory`. Its `needle` may be a regular expression, which memls does not run. The new text
/// is then checked as if it were added at the end of the file.
pub(super) fn read_edit(input: &Value) -> Option<Vec<FileWrite>> {
    let replaces_all = input.get("allow_multiple_occurrences") == Some(&Value::Bool(true));
    let old = string_at(input, "needle")?;
    let new = string_at(input, "repl")?;
    Some(vec![FileWrite { replacements: vec![Replacement { old, new, replaces_all }], ..write_to(input)? }])
}

/// Returns a write, with no text yet, to the memory that the input names: `auth/login` is
/// `.serena/memories/auth/login.md`. A `..` is dropped, so that the path stays in that folder.
fn write_to(input: &Value) -> Option<FileWrite> {
    // Serena's versions differ in which of these keys they use.
    let name = string_at(input, "memory_name").or_else(|| string_at(input, "memory_file_name"))?;
    let parts: Vec<&str> = without_extension(&name).split(['/', '\\']).filter(|part| *part != "..").collect();
    let path = PathBuf::from(format!(".serena/memories/{}.md", parts.join("/")));
    // Serena takes the path from the top of its project, which need not be the agent's working folder.
    // So `below_top` gives the file that marks that top, and the path from there.
    Some(FileWrite { below_top: Some((PROJECT_FILE, path.clone())), path, ..FileWrite::default() })
}
