//! Finds where the value of a secret stands again in the same text, with no label or shape that a pattern could
//! match. Those copies are masked and redacted with the secret.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::Secret;
use super::escapes::{TrailingBackslash, Unescaped};
use crate::syntax::text::overlaps_any;
use crate::syntax::{Slice, Span};

/// A shorter value may be part of a longer word by chance.
const MIN_DISTINCT_BYTES: usize = 6;

/// Whether a password cannot be told from a word or a number of the prose. Copies of such a password are left
/// alone. Masking the word in "a day of ******** and rain" would let anyone guess the password, and redacting the
/// word would destroy the prose.
fn may_be_ordinary_text(value: &str) -> bool {
    const MIN_BYTES: usize = 4;
    const MIN_PASSPHRASE_BYTES: usize = 16;
    if value.len() < MIN_DISTINCT_BYTES {
        // A short value stands out only if it mixes letters with other characters, as `x7!q` does.
        let is_mixed = value.contains(char::is_alphabetic) && value.contains(|c: char| !c.is_alphabetic());
        return value.len() < MIN_BYTES || !is_mixed;
    }
    // A longer one is ordinary if it is small letters, such as `sunshine` or `blue-sky`, and too short for a
    // passphrase.
    value.len() < MIN_PASSPHRASE_BYTES && value.bytes().all(|b| b.is_ascii_lowercase() || b"-_".contains(&b))
}

/// A place where the value of a secret stands again.
#[derive(Clone, Debug)]
pub struct SecretCopy {
    /// The index, among the text's secrets, of the first that has this value.
    pub original_index: usize,
    pub copy: Secret,
}

/// Returns the other places where `text` has the value of one of its `secrets`, in order.
pub fn copies(text: &str, secrets: &[Secret]) -> Vec<SecretCopy> {
    // Each distinct value, with its escapes decoded, and the first secret that has it.
    let mut originals = std::collections::BTreeMap::new();
    for (index, secret) in secrets.iter().enumerate() {
        // A quoted value may be continued by a backslash at the end of its line, which is no part of the secret.
        let value = Unescaped::new(secret.span.of(text), TrailingBackslash::JoinsLines).text;
        if !may_be_ordinary_text(&value) {
            originals.entry(value).or_insert((index, secret));
        }
    }
    if originals.is_empty() {
        return Vec::new();
    }
    let mut builder = AhoCorasick::builder();
    // This kind of automaton is the quickest to build, and it is used only once.
    builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
    let Ok(search) = builder.build(originals.keys().map(|value| value.as_bytes())) else { return Vec::new() };
    let originals: Vec<_> = originals.into_values().collect();
    let secret_spans: Vec<Span> = secrets.iter().map(|secret| secret.span).collect();
    // Here a backslash at the end of a line joins no lines, as most of a whole text is not inside a quoted value.
    let unescaped = Unescaped::new(text, TrailingBackslash::Literal);
    let mut copies = Vec::new();
    for hit in search.find_iter(&*unescaped.text) {
        let is_inside_word = unescaped.text.before(hit.start()).ends_with(char::is_alphanumeric)
            || unescaped.text.after(hit.end()).starts_with(char::is_alphanumeric);
        if hit.len() < MIN_DISTINCT_BYTES && is_inside_word {
            continue;
        }
        let span = unescaped.span_as_written(hit.range().into());
        if let Some((index, secret)) = originals.get(hit.pattern().as_usize())
            && !overlaps_any(&secret_spans, span)
        {
            copies.push(SecretCopy {
                original_index: *index,
                copy: Secret { span, name: secret.name.clone() },
            });
        }
    }
    copies
}
