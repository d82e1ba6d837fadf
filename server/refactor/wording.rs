//! Compares the words of two pieces of Markdown. Plans use it to tell a copy, which may be dropped, from text that
//! someone worded, which must be kept.

use crate::syntax::words::words;

/// Returns the words in lower case, each between spaces, and without the targets of links: `**Use** [PG](a.md)`
/// gives `" use pg "`. So `contains` matches whole words, and emphasis and escapes make no difference.
pub(super) fn plain_words(markdown: &str) -> String {
    // memls writes `<` as `&lt;`, which must not count as the word "lt".
    let text = markdown.replace("&lt;", " ").to_lowercase();
    // Each part after the first starts with the target of a link, which runs up to the `)`.
    let mut parts = text.split("](");
    let first = parts.next();
    let after_targets = parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest));
    first.into_iter().chain(after_targets).flat_map(words).flat_map(|word| [" ", word]).chain([" "]).collect()
}

/// Whether `markdown` has a word that `other` lacks.
pub(super) fn says_more_than(markdown: &str, other: &str) -> bool {
    let other = plain_words(other);
    plain_words(markdown).split_whitespace().any(|word| !other.contains(&format!(" {word} ")))
}
