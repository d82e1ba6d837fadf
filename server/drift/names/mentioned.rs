//! The names from the project's code that a note mentions.

use super::source::{identifiers, is_compound, is_name_char};
use crate::drift::claims::speaks_of_today;
use crate::drift::mentions::has_extension;
use crate::note::Note;

/// Returns the names in code spans such as `load_tiles(a)`, `Map::load_tiles` and `<TileSet>`. Only names of several
/// words, such as `load_tiles`, count, as a single word may be plain English.
pub fn mentioned_names(note: &Note) -> impl Iterator<Item = &str> {
    let qualified_names = note.markdown.code_spans(&note.text).filter_map(qualified_name);
    qualified_names.flat_map(identifiers).filter(|word| is_compound(word))
}

/// Whether the note is one whose names should be in the code, and mentions a name for which `is_lost` holds. A template,
/// or a note about the past, may mention any name.
pub fn mentions_a_lost_name(note: &Note, is_lost: impl Fn(&str) -> bool) -> bool {
    // `speaks_of_today` reads the whole note, so it comes last.
    mentioned_names(note).any(is_lost) && !note.card.is_template() && speaks_of_today(note)
}

/// Returns `Map::load` of `Map::load(a)`. `None` if the code is a file's name, a command or an expression.
pub(super) fn qualified_name(code: &str) -> Option<&str> {
    // This drops arguments, type parameters, and the marks of a tag such as `<TileSet />`.
    let name = code.trim_start_matches('<').split(['(', '<', '>']).next()?.trim_end_matches([' ', '/']);
    // `map.rs` is a file, but `map.rs()` would be a call.
    let is_file = has_extension(name) && !code.contains('(');
    // The parts of a name are joined by `.`, `::` or Ruby's `#`.
    if !is_file && name.chars().all(|c| is_name_char(c) || ".:#".contains(c)) { Some(name) } else { None }
}
