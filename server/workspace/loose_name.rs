//! Reduces the ways of writing a note's name to one, so that `[[Use Tabs]]` can find `feedback_use_tabs.md`.

use crate::note::MEMORY_TYPES;
use crate::syntax::paths::without_extension;

/// Returns the name in lower case and without its extension, with each run of ASCII punctuation or spaces as one
/// hyphen: `Use_Tabs.md` gives `use-tabs`. Other characters stay, so that a name in any script keeps its letters.
pub(super) fn simplify_name(name: &str) -> String {
    let mut simplified = String::with_capacity(name.len());
    for c in without_extension(name).chars() {
        if c.is_ascii_alphanumeric() {
            simplified.push(c.to_ascii_lowercase());
        } else if !c.is_ascii() && !c.is_whitespace() {
            simplified.extend(c.to_lowercase());
        } else if !simplified.is_empty() && !simplified.ends_with('-') {
            simplified.push('-');
        }
    }
    simplified.truncate(simplified.trim_end_matches('-').len());
    simplified
}

/// Drops a note's `type` from the start of a simplified name: `feedback-use-tabs` gives `use-tabs`.
pub(super) fn without_type(name: &str) -> &str {
    MEMORY_TYPES.iter().find_map(|prefix| name.strip_prefix(prefix)?.strip_prefix('-')).unwrap_or(name)
}

/// Returns what all the ways of writing one note's name have in common: `db/feedback_use_tabs.md` and `Use Tabs` both
/// give `use-tabs`.
pub(super) fn loose_name(name: &str) -> String {
    let mut name = simplify_name(name.rsplit(['/', '\\']).next().unwrap_or(name));
    name.drain(..name.len() - without_type(&name).len());
    name
}
