//! Merges a second block of front matter into the first. Agents leave two when they put a new block above an old one.

use std::collections::HashMap;

use super::faults::load_error;
use super::fields::key_of;
use super::limits;
use crate::syntax::text::{lines, lines_in};
use crate::syntax::{Span, yaml};

/// Returns the lines of the `second` block that the `first` lacks. `None` if the two disagree, or would
/// not load as one.
pub fn lines_to_add(text: &str, first: Span, second: Span) -> Option<String> {
    limits::check(second.of(text)).ok()?;
    limits::check(first.of(text)).ok()?;
    // In front matter such a line would start to silence findings.
    if second.of(text).contains("memls-ignore") {
        return None;
    }
    let known: HashMap<_, _> = entries(text, first).into_iter().collect();
    let mut added = String::new();
    for (key, entry) in entries(text, second) {
        match known.get(key) {
            Some(other) if says_the_same(entry.of(text), other.of(text)) => {}
            Some(_) => return None,
            None => added.push_str(entry.of(text)),
        }
    }
    let merged = format!("{}{added}", first.of(text));
    let is_sound = limits::check(&merged).is_ok() && load_error(&merged).is_none();
    if is_sound && !hides_a_nested_key(&merged) { Some(added) } else { None }
}

/// Returns each key at the top, with its whole lines and those below it.
fn entries(text: &str, inner: Span) -> Vec<(&str, Span)> {
    let mut entries: Vec<(&str, Span)> = Vec::new();
    for line in lines_in(text, inner) {
        match (key_of(line.text), entries.last_mut()) {
            (Some((key, _)), _) => entries.push((key, line.whole())),
            (None, Some((_, entry))) => *entry = entry.join(line.whole()),
            (None, None) => entries.push(("", line.whole())),
        }
    }
    entries
}

fn says_the_same(one: &str, other: &str) -> bool {
    let loaded = |entry| yaml_serde::from_str::<yaml_serde::Value>(entry).ok();
    // A comment is not loaded, and must not be dropped.
    let has_comment = yaml::without_comment(one).len() < one.trim_end().len();
    one.trim() == other.trim() || (!has_comment && loaded(one).is_some() && loaded(one) == loaded(other))
}

/// Whether a key at the top has another value further in, as `type` may under `metadata`.
fn hides_a_nested_key(yaml: &str) -> bool {
    let top: HashMap<_, _> = lines(yaml).filter_map(|line| key_of(line.text)).collect();
    let mut all = lines(yaml).filter_map(|line| key_of(line.text.trim_start()));
    all.any(|(key, value)| top.get(key).is_some_and(|other| other.trim() != value.trim()))
}
