//! Tells whether instructions name a file, as "Read docs/MEMORY.md first" does. The agent then opens that file.

/// Whether `text` has `path` as a whole path, and not as a part of a longer one.
pub fn names_path(text: &str, path: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    text.match_indices(path).any(|(at, _)| {
        let Some((before, rest)) = text.split_at_checked(at) else { return false };
        let before = before.strip_suffix("./").unwrap_or(before);
        // A dot may end the sentence, but `.bak` goes on with the name.
        let after = rest.strip_prefix(path).unwrap_or_default().trim_start_matches('.');
        !before.ends_with(|c| is_in_name(c) || "/.".contains(c)) && !after.starts_with(is_in_name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_path_counts() {
        for text in ["Read m/M.md.", "`./m/M.md`", "[it](m/M.md)", "@m/M.md"] {
            assert!(names_path(text, "m/M.md"), "{text}");
        }
        for text in ["a/m/M.md", "../m/M.md", ".m/M.md", "m/M.md.bak", "am/M.md"] {
            assert!(!names_path(text, "m/M.md"), "{text}");
        }
    }
}
