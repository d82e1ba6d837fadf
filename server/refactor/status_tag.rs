//! Edits the tag that gives an Open Forge record's state, such as `CurrentTruth`.

use super::front;
use crate::change::Edit;
use crate::dialect::open_forge::STATUS_TAGS;
use crate::note::Note;

/// Makes `wanted` the note's one status tag.
pub fn retag(note: &Note, wanted: &str) -> Vec<Edit> {
    let tags = note.list("tags");
    let is_other = |text: &str| {
        (STATUS_TAGS.contains(&text) && text != wanted) || (text == "Historical" && wanted == "CurrentTruth")
    };
    let has_wanted = tags.iter().any(|tag| tag.text == wanted);
    let is_block_list = note.field("tags").is_some_and(|index| note.front.children(index).next().is_some());
    match tags.iter().find(|tag| is_other(&tag.text)) {
        Some(other) if has_wanted => front::remove_value(note, other.span).into_iter().collect(),
        Some(other) => vec![Edit::replace(other.span, wanted)],
        None if has_wanted => Vec::new(),
        None if tags.is_empty() && !is_block_list => {
            vec![front::set(note, "tags", &format!("[Memory, {wanted}]"))]
        }
        None => front::add_value(note, "tags", wanted),
    }
}
