//! Edits the tag that gives the state of a note in the Open Forge format, as `CurrentTruth` does in `tags: [Memory,
//! CurrentTruth]`. There are two such *status tags*, `Contextual` and `CurrentTruth`, and a note should have one.

use super::front;
use crate::change::Edit;
use crate::dialect::open_forge::STATUS_TAGS;
use crate::note::Note;

/// Gives the note the status tag `wanted`, in place of a tag that contradicts `wanted`. Returns no edit if the note
/// has `wanted` already and no such tag.
pub fn retag(note: &Note, wanted: &str) -> Vec<Edit> {
    let tags = note.list("tags");
    // `Historical` may stand beside a status tag, but it contradicts `CurrentTruth`.
    let contradicts_wanted = |text: &str| {
        (STATUS_TAGS.contains(&text) && text != wanted) || (text == "Historical" && wanted == "CurrentTruth")
    };
    let has_wanted = tags.iter().any(|tag| tag.text == wanted);
    // A block list has its items on the lines below `tags:`. If each item is a bare `-`, then `tags` is empty, but the
    // list still gets a new item and is not replaced.
    let is_block_list =
        note.field_index("tags").is_some_and(|index| note.front.children(index).next().is_some());
    match tags.iter().find(|tag| contradicts_wanted(&tag.text)) {
        Some(other) if has_wanted => front::remove_value(note, other.span).into_iter().collect(),
        Some(other) => vec![Edit::replace(other.span, wanted)],
        None if has_wanted => Vec::new(),
        // A note with no tags also gets `Memory`, as a new Open Forge note does.
        None if tags.is_empty() && !is_block_list => {
            vec![front::set(note, "tags", &format!("[Memory, {wanted}]"))]
        }
        None => front::add_value(note, "tags", wanted),
    }
}
