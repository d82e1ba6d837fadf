//! Picks out the part of a prompt that says what the user wants. The hook searches memory for those words.

use super::Host;
use crate::syntax::text::without_middle;
use crate::syntax::{Slice, Span};

/// How many bytes are kept of each end of a long prompt. The middle is likely pasted text, with the user's request
/// before or after it.
pub(super) const KEPT_AT_EACH_END: usize = 500;

/// The tag in which Claude Code wraps text that the user has pasted.
const PASTE_TAG: &str = "pasted_content";

/// Returns what the user typed: the prompt without the host's own blocks, such as `<ide_selection>…</ide_selection>`,
/// without the name of a slash command, and without the middle of a long prompt. A message from another agent gives
/// an empty text.
pub(super) fn own_words(prompt: &str, host: &Host) -> String {
    let words = without_host_text(prompt, host);
    let words = without_slash_command(words.trim());
    // A pasted log would drown the request beside it. With nothing beside it, the pasted text is the request.
    let typed = without_blocks(words, PASTE_TAG);
    if typed.trim().is_empty() {
        let pasted: Vec<&str> = words.lines().filter(|line| !line.contains(PASTE_TAG)).collect();
        return without_middle(&pasted.join("\n"), KEPT_AT_EACH_END);
    }
    without_middle(typed.trim(), KEPT_AT_EACH_END)
}

/// Returns the prompt without the host's own blocks, or an empty text if it is a message from another agent.
pub fn without_host_text(prompt: &str, host: &Host) -> String {
    // The host puts its own sentences around another agent's message, so no part of that prompt is the user's.
    let is_message = |line: &str| host.message_tags.iter().any(|tag| opens_block(line, tag));
    if prompt.lines().any(is_message) {
        return String::new();
    }
    host.prompt_tags.iter().fold(prompt.to_owned(), |words, tag| without_blocks(&words, tag))
}

/// Whether `text` starts with `<tag>`, or with `<tag` and attributes.
fn opens_block(text: &str, tag: &str) -> bool {
    let after_name = text.strip_prefix('<').and_then(|rest| rest.strip_prefix(tag));
    after_name.is_some_and(|rest| rest.starts_with(['>', ' ']))
}

fn without_blocks(text: &str, tag: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some(block) = find_block(rest, tag) {
        kept += rest.before(block.start());
        rest = rest.after(block.end());
    }
    kept + rest
}

/// Finds the first `<tag>…</tag>`. Both ends may have attributes, as in `</pasted_content id="1f">`.
fn find_block(text: &str, tag: &str) -> Option<Span> {
    let start = text.match_indices('<').map(|(at, _)| at).find(|at| opens_block(text.after(*at), tag))?;
    let closing = start + text.after(start).find(&format!("</{tag}"))?;
    Some(Span::new(start, closing + text.after(closing).find('>')? + 1))
}

/// Returns the arguments of a command such as `/review the pool`, or any other prompt whole. A path such as
/// `/src/main.rs` is no command, as it has a second slash.
fn without_slash_command(prompt: &str) -> &str {
    let (first_word, arguments) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let is_command = first_word.strip_prefix('/').is_some_and(|name| !name.contains('/'));
    if is_command { arguments } else { prompt }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::claude::HOST;

    #[test]
    fn only_what_the_user_typed_counts() {
        let paste = "<pasted_content id=\"1f\">\nA log\n</pasted_content id=\"1f\">";
        for (prompt, expected) in [
            (" /memls:capture the pool", "the pool"),
            ("/srv/pool.ts is broken", "/srv/pool.ts is broken"),
            (
                "<ide_selection>one</ide_selection>\n<system-reminder a=\"b\">two</system-reminder> Raise it",
                "Raise it",
            ),
            ("<ide_selection>one</ide_selection> /clear", ""),
            ("<ide_selection>never closed", "<ide_selection>never closed"),
            ("<task>Raise it</task>", "<task>Raise it</task>"),
            ("A peer wrote:\n<teammate-message from=\"qa\">Done</teammate-message>\nAnswer it.", ""),
            ("What is a <teammate-message> tag?", "What is a <teammate-message> tag?"),
            (&format!("Look: {paste} Why?"), "Look:  Why?"),
            (paste, "A log"),
        ] {
            assert_eq!(own_words(prompt, &HOST), expected);
        }
    }

    #[test]
    fn a_long_prompt_keeps_both_ends() {
        let words = own_words(&format!("Look:{}Why?", "池".repeat(100_000)), &HOST);
        assert!(words.starts_with("Look:池") && words.ends_with("池Why?") && words.len() <= 1_001);
    }
}
