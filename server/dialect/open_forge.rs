//! The dialect of Open Forge, a framework for agents' memory. A note lies in the folder of its state, such as
//! `emerging/` or `crystallized/`. Each folder has an entrypoint, a file such as `_emerging.md` that lists its notes:
//!
//! ```text
//! ## Entries
//!
//! - [Tiles are served as vectors](tiles.md) - #Memory #Contextual
//! ```
//!
//! In this file, "record" is Open Forge's word for any such note, and means no decision record. `rel` is a path from
//! the root of the tree.

use super::vocabulary::{COMMON_KEYS, TAG_KEYS, Term};
use super::{Dialect, Template};
use crate::note::{Card, Kind, Note};
use crate::syntax::paths::{file_name, folder};
use crate::syntax::text::{Line, capitalised, lines_in};
use crate::syntax::{Slice, Span, escape, yaml};

pub static DIALECT: Dialect = Dialect {
    name: "open-forge",
    marks_tree,
    // In a tree with state folders, any note that shows no other dialect is of this one. The exception is `MEMORY.md`.
    // Its dialect is worked out from the whole tree and kept in `traits.index`, which is `None` without that file.
    claims: |card, traits| card.kind != Kind::Index || traits.index.is_none(),
    keys: &[COMMON_KEYS, TAG_KEYS],
    required_keys: |card| if is_listed_note(card) { &["description", "tags"] } else { &[] },
    has_states: true,
    is_tag,
    template,
    ..Dialect::BASE
};

/// The state folders, from work in hand through ideas and accepted knowledge to history.
pub const STATES: [&str; 4] = ["working", "emerging", "crystallized", "archived"];
/// The tags that go with a state. `status_tag` picks one.
pub const STATUS_TAGS: [&str; 2] = ["Contextual", "CurrentTruth"];
/// The one line of an entrypoint that lists nothing.
pub const NO_ENTRIES: &str = "- none - No entries - #Empty";

/// The tags that Open Forge defines, each with its meaning. A note's parent is the entrypoint that lists it.
pub const TAGS: &[Term] = &[
    Term::new("Memory", "A memory record"),
    Term::new("Contextual", "Useful, but not the accepted truth"),
    Term::new("CurrentTruth", "Accepted and current"),
    Term::new("LoadNow", "Loaded at the start, if its parent is"),
    Term::new("KeepInMind", "Loaded at the start and at each refresh, if its parent is"),
    Term::new("Evergreen", "Kept up to date"),
    Term::new("Core", "Part of the framework itself"),
    Term::new("Extension", "Added by an extension"),
];

/// Returns the state folder that `rel` lies in, at any depth: `emerging` for `maps/emerging/tiles.md`.
pub fn state_of(rel: &str) -> Option<&'static str> {
    folder(rel).split('/').find_map(|name| STATES.into_iter().find(|state| *state == name))
}

/// Whether the note shows that its tree uses states. `archived/` and `working/` are common names,
/// so a note in those two folders counts only if it is written in Open Forge's own style.
fn marks_tree(card: &Card) -> bool {
    match state_of(&card.rel) {
        Some("emerging" | "crystallized") => true,
        Some(state) => {
            let is_underscored_entrypoint = is_entrypoint(&card.rel) && card.stem().starts_with('_');
            // Claude Code's notes have a description too, but also a `type`.
            let is_untyped_working_note =
                state == "working" && card.note_type.is_empty() && !card.description.is_empty();
            is_underscored_entrypoint || has_defined_tag(card) || is_untyped_working_note
        }
        None => false,
    }
}

fn has_defined_tag(card: &Card) -> bool {
    card.tags.iter().any(|tag| super::vocabulary::meaning(TAGS, tag).is_some())
}

/// Returns the tag that a record in this state should have.
pub fn status_tag(state: &str) -> &'static str {
    if state == "crystallized" { "CurrentTruth" } else { "Contextual" }
}

/// Returns `rel` with its state folder replaced, or with one put at the top.
pub fn in_state(rel: &str, state: &str) -> String {
    match folder(rel).split('/').find(|name| STATES.contains(name)).map(|old| Span::locate(rel, old)) {
        Some(old) => [rel.before(old.start()), state, rel.after(old.end())].concat(),
        None => format!("{state}/{rel}"),
    }
}

/// The names that an entrypoint may have in any folder.
const COMMON_ENTRYPOINTS: [&str; 4] = ["index.md", "_index.md", "references.md", "_references.md"];

/// The names that the entrypoint of a folder called `name` may have, the usual one first.
pub fn entrypoint_names(name: &str) -> impl Iterator<Item = String> + use<> {
    std::iter::once(format!("_{name}.md")).chain(COMMON_ENTRYPOINTS.map(str::to_owned))
}

/// Whether the file has a common entrypoint's name, or is named after its folder, as `maps/_maps.md` is. `rel` does
/// not show the root's name, so at the root the usual names of a memory folder count, as in `_memory.md`.
pub fn is_entrypoint(rel: &str) -> bool {
    let name = file_name(rel);
    let is_named_after = |stem: &str| match rel.rsplit('/').nth(1) {
        Some(folder) => stem == folder,
        None => matches!(stem, "memory" | "memories" | "memory-bank"),
    };
    COMMON_ENTRYPOINTS.contains(&name)
        || name.strip_prefix('_').and_then(|rest| rest.strip_suffix(".md")).is_some_and(is_named_after)
}

/// Whether it is a file that an entrypoint lists: any but an entrypoint, a hidden file or one named like
/// `tiles.overwrite.md`, which Open Forge does not list.
pub fn is_listed_note(card: &Card) -> bool {
    !is_entrypoint(&card.rel) && !card.rel.ends_with(".overwrite.md") && !card.file_name().starts_with('.')
}

/// Whether `tag` is well formed, as `CurrentTruth` and `api-v2` are.
pub fn is_tag(tag: &str) -> bool {
    tag.starts_with(char::is_alphabetic)
        && tag.split('-').all(|part| !part.is_empty() && part.chars().all(char::is_alphanumeric))
}

/// The `#Tag`s of a note's prose, without the `#`.
pub fn prose_tags(note: &Note) -> impl Iterator<Item = Span> {
    const MAX_TAG_BYTES: usize = 80;
    let text = note.text.as_str();
    memchr::memchr_iter(b'#', text.as_bytes()).filter(|&at| at >= note.body_start()).filter_map(move |at| {
        let word = text
            .after(at + 1)
            .before(MAX_TAG_BYTES)
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .next()?;
        let starts_word = at == note.body_start() || text.before(at).ends_with(char::is_whitespace);
        if starts_word && is_tag(word) && note.markdown.is_prose(at) {
            Some(note.span_of(word))
        } else {
            None
        }
    })
}

/// An entrypoint's `## Entries` heading, and the list lines below it.
pub struct EntriesSection<'a> {
    pub heading: Span,
    pub entries: Vec<Line<'a>>,
}

pub fn entries_section(note: &Note) -> Option<EntriesSection<'_>> {
    let index = note.markdown.heading_named(&note.text, "Entries")?;
    let heading = note.markdown.headings.get(index)?.span;
    let end = note.markdown.headings.get(index + 1).map_or(note.text.len(), |next| next.span.start());
    let lines = lines_in(&note.text, Span::new(heading.end(), end));
    let entries = lines.filter(|line| is_entry(line.text) && note.markdown.is_prose(line.start)).collect();
    Some(EntriesSection { heading, entries })
}

/// Whether the line is a list item that is not indented.
pub fn is_entry(line: &str) -> bool {
    ["- ", "* ", "+ "].iter().any(|bullet| line.starts_with(bullet))
}

/// Returns an entrypoint's line for the note, which lies at `path` from it.
pub fn entry_line(card: &Card, path: &str) -> String {
    let text = if card.description.is_empty() { &card.title } else { &card.description };
    let tags: String = card.tags.iter().filter(|tag| is_tag(tag)).map(|tag| format!(" #{tag}")).collect();
    let dash = if tags.is_empty() { "" } else { " -" };
    format!("- [{}]({}){dash}{tags}", escape::inline(text), escape::destination(path))
}

/// A new entrypoint for the folder called `name`, with no entries yet.
pub fn new_entrypoint(name: &str) -> String {
    let (description, tags) = match name {
        "working" => ("What resuming the work needs", "Memory, Contextual, LoadNow"),
        "emerging" => ("Useful knowledge that is not yet accepted", "Memory, Contextual, KeepInMind"),
        "crystallized" => ("Accepted and current knowledge", "Memory, CurrentTruth, LoadNow"),
        "archived" => ("History, read on demand", "Memory, Contextual"),
        _ => (&*format!("Records on {name}"), "Memory"),
    };
    let title = escape::inline(&capitalised(name));
    let description = yaml::scalar(description);
    format!("---\ndescription: {description}\ntags: [{tags}]\n---\n# {title}\n\n## Entries\n\n{NO_ENTRIES}\n")
}

/// Returns what an empty file starts as. `$0` is where the cursor goes.
fn template(card: &Card) -> Option<Template> {
    let status = status_tag(state_of(&card.rel).unwrap_or_default());
    match card.kind {
        // An entrypoint has no kind of its own. One with a name such as `index.md` may be sorted as a sub-index.
        Kind::Note | Kind::SubIndex if is_entrypoint(&card.rel) => {
            Some(Template { name: "entrypoint", text: new_entrypoint(file_name(card.folder())) + "$0" })
        }
        Kind::Note => Some(Template {
            name: "record",
            text: format!("---\ndescription: \"$0\"\ntags: [Memory, {status}]\n---\n"),
        }),
        _ => None,
    }
}
