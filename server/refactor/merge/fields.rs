//! When one note is merged into another (the *survivor*), copies its description and the items of its lists, such
//! as `tags`, into the survivor's front matter.

use crate::change::Edit;
use crate::dialect::open_forge::STATUS_TAGS;
use crate::note::{Mask, Note, Role};
use crate::refactor::{Draft, Plan, front};
use crate::syntax::yaml;

/// These keys hold a list even when they are written as one value, or with commas.
const LIST_KEYS: [&str; 4] = ["tags", "aliases", "keywords", "related"];
/// The survivor does not inherit these keys. The first three say when a note is loaded, and `relations` says which
/// notes it supersedes, contradicts or supports.
const UNINHERITED_KEYS: [&str; 4] = ["paths", "globs", "relevance", "relations"];

/// Copies from `source` to the survivor at `rel`. The description is taken only if the survivor has none. A value
/// with private text or a secret stays behind, as an index may show the front matter.
pub(super) fn copy_to_survivor(draft: &mut Draft, source: &Note, rel: &str) -> Plan<()> {
    let mask = Mask::of(source);
    if let Some(description) = source.value("description").filter(|value| !mask.hides(value.span)) {
        draft.edit(rel, |note| {
            // A survivor with no front matter is not given any just for a description.
            let lacks_description = note.has_front_matter() && note.value("description").is_none();
            let edit =
                lacks_description.then(|| front::set(note, "description", &yaml::quoted(&description.text)));
            edit.into_iter().collect()
        })?;
    }
    for key in list_keys(source) {
        for value in source.list(key).iter().filter(|value| !mask.hides(value.span)) {
            // A tag such as Open Forge's `CurrentTruth` gives a note's state, and the survivor keeps its own.
            if key != "tags" || !STATUS_TAGS.contains(&&*value.text) {
                draft.edit(rel, |note| add_if_new(note, key, &value.text))?;
            }
        }
    }
    Ok(())
}

/// Returns the keys whose items can be inherited: lists of plain values, apart from `UNINHERITED_KEYS` and relations
/// such as `supersedes`.
fn list_keys(note: &Note) -> Vec<&str> {
    let front = &note.front;
    let text = note.text.as_str();
    // The note's own keys are those at the top, or directly under a wrapper such as `metadata:`.
    let note_keys = front
        .fields
        .iter()
        .enumerate()
        .filter(|(_, field)| !field.is_item() && front.is_top_level(text, field));
    let lists = note_keys.filter(|&(index, field)| {
        let is_list =
            note.slice(field.raw).starts_with('[') || front.children(index).any(|(_, child)| child.is_item());
        let has_maps = front.maps(text, index).iter().any(|map| !map.entries.is_empty());
        (is_list || LIST_KEYS.contains(&note.slice(field.key))) && !has_maps
    });
    let keys = lists.map(|(_, field)| note.slice(field.key));
    keys.filter(|key| !UNINHERITED_KEYS.contains(key) && Role::of_key(key).is_none()).collect()
}

/// Adds `value` to the list, unless it is there or would make the note refer to itself. A tag refers to no note.
fn add_if_new(note: &Note, key: &str, value: &str) -> Vec<Edit> {
    let values = note.list(key);
    // The value may be a wiki link, as `[[pool]]` is.
    let name = value.trim_matches(['[', ']']);
    let names_itself = key != "tags" && [note.rel(), note.card.stem(), note.card.file_name()].contains(&name);
    if names_itself || values.iter().any(|existing| existing.text.eq_ignore_ascii_case(value)) {
        return Vec::new();
    }
    if note.field_index(key).is_none() {
        return vec![front::set(note, key, &format!("[{}]", yaml::scalar(value)))];
    }
    front::add_value(note, key, value)
}
