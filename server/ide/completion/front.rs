//! Completes keys and values in front matter. It reads the lines themselves, as half-typed YAML does not parse.
//!
//! A function that completes returns what has been typed of the word, and the items that may replace it. `above` is
//! the lines of the block above the cursor. A *relation* is a typed link to another note:
//!
//! ```text
//! relations:
//!   - type: supports
//!     target: db/pool.md
//! ```

use std::collections::BTreeSet;

use super::{Candidates, Cursor, Item, ItemKind, body, offers};
use crate::dialect::vocabulary::{self, RELATION_KEYS, RELATION_TYPES, Term};
use crate::note::{Form, Link, Mask, Note, PublicText, Role, public};
use crate::syntax::front_matter::key_of;
use crate::syntax::text::{Line, line_at, lines, lines_from};
use crate::syntax::yaml;

/// The lines of the block above the cursor, if the cursor is in front matter, closed or not.
pub(super) fn lines_above<'a>(cursor: &Cursor<'a>) -> Option<Vec<Line<'a>>> {
    let text = cursor.note.text.as_str();
    let current = line_at(text, cursor.offset);
    let is_fence = |line: &Line| line.text.trim_end() == "---";
    let mut above = lines(text).take_while(|line| line.start < current.start);
    above.next().filter(is_fence)?;
    // This stops at the closing fence, so a cursor in the body costs little.
    let mut block = Vec::new();
    for line in above {
        if is_fence(&line) {
            return None;
        }
        block.push(line);
    }
    // `front.inner` is the lines between the two fences. A block that is not closed yet is taken to end at its first
    // blank line.
    let is_inside = cursor.note.front.inner.touches(cursor.offset) || !block.iter().any(Line::is_blank);
    if is_inside && !is_fence(&current) { Some(block) } else { None }
}

fn without_dash(line: &str) -> &str {
    line.trim_start().trim_start_matches("- ").trim_start()
}

/// The key that the cursor's line is nested under.
fn parent<'a>(cursor: &Cursor, above: &[Line<'a>]) -> Option<&'a str> {
    let indent = cursor.before.len() - cursor.before.trim_start().len();
    let is_item = cursor.before.trim_start().starts_with('-');
    // YAML lets a list's items stand level with their key.
    let is_outer = |line: &&Line| line.indent() < indent || (is_item && line.indent() == indent);
    let outer = above.iter().rev().filter(is_outer).map(|line| line.text.trim_start());
    outer.filter(|text| !text.is_empty() && !text.starts_with('-')).find_map(key_of).map(|(key, _)| key)
}

/// Decides from the cursor's line, and the key that it is nested under, whether a key or a value is being typed.
pub(super) fn complete<'a>(cursor: &Cursor<'a>, above: &[Line<'a>]) -> Candidates<'a> {
    // A `[[link]]` may stand in any value, and is completed as in the body.
    if let Some(offer) = body::wiki_link(cursor) {
        return Some(offer);
    }
    let parent = parent(cursor, above);
    let typed = without_dash(cursor.before);
    // In `{type: supports, target: …` the last key is the one being filled in.
    let typed =
        typed.rsplit_once('{').map_or(typed, |(_, map)| map.rsplit(',').next().unwrap_or(map).trim_start());
    let in_relation = parent == Some("relations") || without_dash(cursor.before).starts_with("relations:");
    let is_word = typed.chars().all(|c| c.is_alphanumeric() || c == '_');
    match (key_of(typed), parent) {
        (Some((key, value)), _) if !value.is_empty() => values(cursor, key, value, in_relation),
        // The cursor is straight after the colon, so each item brings the space that YAML needs there.
        (Some((key, value)), _) => {
            let (typed, mut items) = values(cursor, key, value, in_relation)?;
            items.iter_mut().for_each(|item| item.text.insert(0, ' '));
            Some((typed, items))
        }
        _ if in_relation => Some(relation_keys(cursor, above, typed)),
        // An item on a line of its own is a value of the key above, such as `tags`.
        (_, Some(list)) if cursor.before.trim_start().starts_with("- ") => {
            values(cursor, list, typed, /* in_relation */ false)
        }
        // A note's own keys stand at the top level, but some programs nest them under `metadata` or `open-forge`.
        (_, None | Some("metadata" | "open-forge")) if is_word => Some((typed, keys(cursor, above))),
        _ => None,
    }
}

/// Offers the dialect's keys that the front matter does not have yet.
fn keys(cursor: &Cursor, above: &[Line]) -> Vec<Item> {
    let text = cursor.note.text.as_str();
    let below = lines_from(text, line_at(text, cursor.offset).next)
        .take_while(|line| line.text.trim_end() != "---" && !line.is_blank());
    // A key that is indented by one step, two spaces, may be under `metadata`, and so counts as present.
    let outer = above.iter().copied().chain(below).filter(|line| line.indent() <= 2);
    let present: BTreeSet<&str> =
        outer.filter_map(|line| key_of(line.text.trim_start())).map(|(key, _)| key).collect();
    let dialect = cursor.tree.dialect(&cursor.note.card);
    // A note that shows no sign of any dialect yet is offered the keys of its tree's main one.
    let dialect = if dialect.is_fallback() { cursor.tree.main_dialect() } else { dialect };
    let indent = " ".repeat(cursor.before.len() - cursor.before.trim_start().len());
    // `$0` marks where the cursor goes. If the line has its colon already, only the key is inserted.
    let item = |Term { word: key, meaning }| {
        Item::new(ItemKind::Key, key, meaning).inserting(&match key {
            _ if cursor.after.contains(':') => key.to_owned(),
            "description" => "description: \"$0\"".to_owned(),
            // `scope` and `tags` hold lists, and `private` has only one useful value.
            "scope" | "tags" => format!("{key}: [$0]"),
            "private" => "private: true".to_owned(),
            "relations" => format!("relations:\n{indent}  - type: related_to\n{indent}    target: "),
            _ => format!("{key}: "),
        })
    };
    dialect.keys().into_iter().filter(|key| !present.contains(key.word)).map(item).collect()
}

/// Under `relations:`, offers the keys that the current list item lacks, or else a whole new item of each type.
fn relation_keys<'a>(cursor: &Cursor<'a>, above: &[Line], typed: &'a str) -> (&'a str, Vec<Item>) {
    let start = cursor.before.trim_start();
    let indent = cursor.before.len() - start.len();
    // The cursor is inside an item if the nearest line that is less indented starts with a dash.
    let outer = above.iter().rposition(|line| line.indent() < indent);
    let list_item = outer.and_then(|at| above.get(at..)).unwrap_or_default();
    if list_item.first().is_some_and(|line| line.text.trim_start().starts_with('-'))
        && !start.starts_with('-')
    {
        let has =
            |key: &str| list_item.iter().any(|line| without_dash(line.text).starts_with(&format!("{key}:")));
        let item = |&Term { word: key, meaning }: &Term| {
            Item::new(ItemKind::Key, key, meaning).inserting(&format!("{key}: "))
        };
        return (typed, RELATION_KEYS.iter().filter(|key| !has(key.word)).map(item).collect());
    }
    // If the user has not typed `- ` yet, the item brings its own.
    let (typed, dash) = if start.starts_with("- ") { (typed, "") } else { (start, "- ") };
    let whole = |Term { word: name, meaning }: &Term| {
        Item::new(ItemKind::Template, public!("{}type: {}", dash, name), *meaning)
            .inserting(&format!("{dash}type: {name}\n{}  target: ", " ".repeat(indent)))
    };
    (typed, RELATION_TYPES.iter().map(whole).collect())
}

/// Offers values for `key`. `value` is what has been typed after the colon, which may be an open list such as
/// `[a, b`. `in_relation` says that the key is in a relation, where `type` is the relation's type and not the note's.
fn values<'a>(cursor: &Cursor<'a>, key: &str, value: &'a str, in_relation: bool) -> Candidates<'a> {
    let item = value.rsplit([',', '[']).next()?.trim_start();
    let typed = item.trim_start_matches(['"', '\'']);
    let items = match key {
        "type" if in_relation => RELATION_TYPES.iter().map(Item::of_term).collect(),
        // The values of these keys come from a known list.
        "type" | "kind" | "relevance" | "origin" | "mode" => known_values(cursor, key, typed),
        "scope" | "tags" => {
            // Tags that the note has are not offered again. A list that is still open does not parse, so the line is
            // read too.
            let spans = cursor.note.list(key).into_iter().map(|tag| tag.span);
            let listed =
                spans.filter(|span| !span.touches(cursor.offset)).map(|span| cursor.note.slice(span));
            let on_line = value.split([',', '[']).map(str::trim).filter(|tag| *tag != typed);
            offers::tags(cursor, typed, &listed.chain(on_line).collect::<Vec<_>>())
        }
        // The values of these keys name notes: a relation's `target`, a known key such as `supersedes`, and any key
        // under which some note of the tree names another.
        _ if key == "target" || Role::of_key(key).is_some() || holds_references(cursor, key) => {
            // If the user has opened a quote, the path is only escaped. Otherwise it gets quotes if it needs them.
            let quote = if typed.len() < item.len() { yaml::escaped } else { yaml::scalar };
            offers::notes(cursor, typed, |_, card| quote(&card.rel))
        }
        _ => return None,
    };
    Some((typed, items))
}

/// Offers the format's own values for `key`, then those of the settings and of other notes.
fn known_values(cursor: &Cursor, key: &str, typed: &str) -> Vec<Item> {
    let defined = vocabulary::values(key);
    let in_settings: &[String] = match key {
        "type" => &cursor.tree.settings.types,
        "kind" => &cursor.tree.settings.kinds,
        _ => &[],
    };
    let mut words: BTreeSet<PublicText> = in_settings.iter().map(PublicText::from_outside).collect();
    for note in cursor.tree.notes().filter(|note| note.rel() != cursor.note.rel()) {
        // A value that is private or a secret is not offered.
        words.extend(note.list(key).iter().filter_map(|value| Mask::of(note).unhidden(value.span)));
    }
    words.retain(|word| **word != *typed && vocabulary::meaning(defined, word).is_none());
    let used = words.into_iter().map(|word| Item::new(ItemKind::Value, word, "Used in this memory folder"));
    defined.iter().map(Item::of_term).chain(used).collect()
}

/// Whether some note of the tree names another under this key.
/// `name`, `description` and a relation's `note` hold prose, even if that has a link in it.
fn holds_references(cursor: &Cursor, key: &str) -> bool {
    let refers = |note: &Note| {
        let in_front = note.links.iter().take_while(|link| link.span.start() < note.body_start());
        let is_under_key =
            |link: &&Link| note.field_index(key).is_some_and(|at| note.front.extent(at).covers(link.path));
        // A `mem:name` link, the Serena toolkit's form, can stand in any prose, so it says nothing about the key.
        let mut links = in_front.filter(|link| link.form != Form::Mem).filter(is_under_key);
        links.any(|link| cursor.tree.follow(note, link).is_some())
    };
    !matches!(key, "name" | "description" | "note") && cursor.tree.notes().any(refers)
}
