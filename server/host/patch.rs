//! Reads the patches with which OpenAI's models write files, in Codex and in other hosts:
//!
//! ```text
//! *** Begin Patch
//! *** Update File: memory/deploy.md
//! @@
//! -We deploy on Friday.
//! +We deploy on Monday.
//! *** End Patch
//! ```

use serde_json::Value;

use super::write::{FileWrite, Replacement, read_write_or_edit};

/// Reads the input of `apply_patch`. The patch is under a key that depends on the host, or is the whole input.
/// It may also be the last word of a list, as in `["apply_patch", "*** Begin Patch…"]`.
pub(super) fn read_tool_input(input: &Value) -> Option<Vec<FileWrite>> {
    let command =
        ["command", "input", "patch", "patchText"].iter().find_map(|key| input.get(key)).unwrap_or(input);
    Some(read_patch(command.as_str().or_else(|| command.as_array()?.last()?.as_str())?))
}

/// Reads the input of a tool that takes a patch from some models, and a file's text or an edit from others.
pub(super) fn read_any_input(input: &Value) -> Option<Vec<FileWrite>> {
    read_write_or_edit(input).or_else(|| read_tool_input(input))
}

/// Returns a write for each file of the patch. Each hunk becomes a replacement.
pub(super) fn read_patch(patch: &str) -> Vec<FileWrite> {
    let mut writes: Vec<FileWrite> = Vec::new();
    for line in patch.lines() {
        let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':'));
        match (header.map(|(action, path)| (action, path.trim().into())), writes.last_mut()) {
            // A deleted file is checked as if it had been emptied.
            (Some(("Add File" | "Delete File", path)), _) => {
                writes.push(FileWrite { path, content: Some(String::new()), ..FileWrite::default() })
            }
            (Some(("Update File", path)), _) => writes.push(FileWrite {
                path,
                replacements: vec![Replacement::default()],
                ..FileWrite::default()
            }),
            // The write goes to the new path, and `from` keeps the path that `Update File` gave.
            (Some(("Move to", path)), Some(write)) => {
                write.from = Some(std::mem::replace(&mut write.path, path))
            }
            (_, Some(write)) => add_line(write, line),
            (_, None) => {}
        }
    }
    for write in &mut writes {
        // A hunk that changes nothing is dropped, such as the empty one before the first `@@`.
        write.replacements.retain(|hunk| hunk.old != hunk.new);
    }
    writes
}

/// Adds a line of a patch to the new file's text or to the last hunk. `@@` starts a hunk, and an empty line is
/// context.
fn add_line(write: &mut FileWrite, line: &str) {
    let (mark, text) = line.split_at_checked(1).unwrap_or((" ", ""));
    match (&mut write.content, write.replacements.last_mut(), mark) {
        (Some(content), _, "+") => content.extend([text, "\n"]),
        (None, _, "@") => write.replacements.push(Replacement::default()),
        (None, Some(hunk), "-") => hunk.old.extend([text, "\n"]),
        (None, Some(hunk), "+") => hunk.new.extend([text, "\n"]),
        (None, Some(hunk), " ") => {
            hunk.old.extend([text, "\n"]);
            hunk.new.extend([text, "\n"]);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_gives_each_files_new_text() {
        let patch = "*** Begin Patch\n*** Add File: a.md\n+one\n*** Delete File: x.md\n*** Update File: b.md\n*** Move to: c.md\n@@ top\n one\n-two\n+2\n@@\n lost\n+end\n*** End Patch";
        let texts: Vec<_> = read_patch(patch)
            .iter()
            .map(|write| (write.path.display().to_string(), write.new_text("one\r\ntwo\r\n")))
            .collect();
        assert_eq!(
            texts,
            [
                ("a.md".to_owned(), "one\n".to_owned()),
                ("x.md".to_owned(), String::new()),
                ("c.md".to_owned(), "one\r\n2\r\n\nend\n".to_owned())
            ]
        );
    }
}
