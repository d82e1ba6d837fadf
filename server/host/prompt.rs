//! Picks out the part of a prompt that says what the user wants. The hook searches memory for those words.

use crate::syntax::Slice;

/// The bytes that are kept of each end of a long prompt. A request stands before or after what was pasted.
const KEPT_AT_EACH_END: usize = 500;

/// Returns the prompt without the blocks that the host put before it, such as `<ide_selection>…</ide_selection>`, and
/// without the middle of a long one. `tags` names those blocks. A slash command gives an empty text.
pub(super) fn own_words(prompt: &str, tags: &[&str]) -> String {
    let mut words = prompt.trim();
    while let Some(rest) = tags.iter().find_map(|tag| after_block(words, tag)) {
        words = rest.trim_start();
    }
    if is_slash_command(words) {
        return String::new();
    }
    if words.len() <= 2 * KEPT_AT_EACH_END {
        return words.to_owned();
    }
    let head = words.before(words.floor_char_boundary(KEPT_AT_EACH_END));
    let tail = words.after(words.ceil_char_boundary(words.len() - KEPT_AT_EACH_END));
    format!("{head}\n{tail}")
}

/// Returns what follows `<tag>…</tag>`, if `text` starts with such a block.
fn after_block<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside = text.strip_prefix('<')?.strip_prefix(tag)?.strip_prefix('>')?;
    Some(inside.split_once(&format!("</{tag}>"))?.1)
}

/// Whether the prompt starts with a command such as `/review`. A path such as `/src/main.rs` has a second slash.
fn is_slash_command(prompt: &str) -> bool {
    let name = prompt.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| !name.contains('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_the_hosts_frames_are_not_the_users_words() {
        for (prompt, expected) in [
            (" /memls:capture the pool", ""),
            ("/srv/pool.ts is broken", "/srv/pool.ts is broken"),
            ("<a>one</a>\n<b>two</b> Raise it", "Raise it"),
            ("<a>one</a> /clear", ""),
            ("<a>never closed", "<a>never closed"),
            ("<task>Raise it</task>", "<task>Raise it</task>"),
        ] {
            assert_eq!(own_words(prompt, &["a", "b"]), expected);
        }
    }

    #[test]
    fn a_long_prompt_keeps_both_ends() {
        let words = own_words(&format!("Look:{}Why?", "池".repeat(100_000)), &[]);
        assert!(words.starts_with("Look:池") && words.ends_with("池Why?") && words.len() <= 1_001);
    }
}
