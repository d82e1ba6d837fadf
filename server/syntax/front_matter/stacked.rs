//! Merges a second block of front matter into the first. Agents leave two when they put a new block above an old one.
//!
//! ```text
//! ---
//! name: pool
//! ---
//! ---
//! name: pool
//! type: project
//! ---
//! ```
//!
//! Here the first block gains `type: project`.

use std::collections::HashMap;

use super::faults::load_error;
use super::fields::key_of;
use super::limits;
use crate::syntax::text::{lines, lines_in};
use crate::syntax::{Span, yaml};

/// Returns the lines of the `second` block that the `first` lacks. `None` if the two disagree, or would
/// not load as one.
pub fn lines_to_add(text: &str, first: Span, second: Span) -> Option<String> {
    // YAML that is too large or too deep is not loaded, as that could take a great deal of memory.
    limits::check(second.of(text)).ok()?;
    limits::check(first.of(text)).ok()?;
    // A `memls-ignore` line in the second block is body text now, but would silence findings once it is in the first.
    if second.of(text).contains("memls-ignore") {
        return None;
    }
    let first_fields: HashMap<_, _> = top_fields(text, first).into_iter().collect();
    let mut added = String::new();
    for (key, field) in top_fields(text, second) {
        match first_fields.get(key) {
            Some(other) if says_the_same(field.of(text), other.of(text)) => {}
            Some(_) => return None,
            None => added.push_str(field.of(text)),
        }
    }
    let merged = format!("{}{added}", first.of(text));
    let is_sound = limits::check(&merged).is_ok() && load_error(&merged).is_none();
    if is_sound && !hides_a_nested_key(&merged) { Some(added) } else { None }
}

/// Returns each unindented key, with the span of its line and of those nested below it. Lines above the first key,
/// such as comments, come under an empty key.
fn top_fields(text: &str, inner: Span) -> Vec<(&str, Span)> {
    let mut top_fields: Vec<(&str, Span)> = Vec::new();
    for line in lines_in(text, inner) {
        match (key_of(line.text), top_fields.last_mut()) {
            (Some((key, _)), _) => top_fields.push((key, line.whole())),
            (None, Some((_, field))) => *field = field.join(line.whole()),
            (None, None) => top_fields.push(("", line.whole())),
        }
    }
    top_fields
}

/// Whether the field `one` can be dropped for `other`: they are written alike, or load alike, as `a: "b"` and `a: b`
/// do.
fn says_the_same(one: &str, other: &str) -> bool {
    let loaded = |field| yaml_serde::from_str::<yaml_serde::Value>(field).ok();
    // Loading ignores a YAML comment, so a field with a comment is dropped only for one that is written alike.
    let has_comment = yaml::without_comment(one).len() < one.trim_end().len();
    one.trim() == other.trim() || (!has_comment && loaded(one).is_some() && loaded(one) == loaded(other))
}

/// Whether a key stands both unindented and nested, with different values, as with `type: user` at the top and
/// `type: project` under `metadata`. The unindented key wins when a note is read, so merging would change what the note
/// says.
fn hides_a_nested_key(yaml: &str) -> bool {
    let top: HashMap<_, _> = lines(yaml).filter_map(|line| key_of(line.text)).collect();
    let mut all = lines(yaml).filter_map(|line| key_of(line.text.trim_start()));
    all.any(|(key, value)| top.get(key).is_some_and(|other| other.trim() != value.trim()))
}
