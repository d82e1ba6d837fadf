//! Edits to a note's front matter, for every plan that sets or removes a key. Each keeps the style that the note has.
//!
//! A *field* is a key or a list item of the YAML. A *wrapper* is a key under which a format nests the others, as Claude
//! Code does with `metadata:`. A field's `raw` is its value as written, with any quotes and comment, and its `extent`
//! also covers the key and all that is nested below. A list item's `key` is an empty span. A value's `outer` is its
//! span with the quotes.

use crate::change::Edit;
use crate::note::Note;
use crate::note::links::{is_sentence, means_none};
use crate::syntax::text::{content_start, line_at, with_line_ending_of};
use crate::syntax::{Slice, Span, yaml};

fn indent_at(note: &Note, offset: usize) -> String {
    " ".repeat(offset - line_at(&note.text, offset).start)
}

/// Puts `lines` below all of the field at `field_index`, indented as far as `sibling` is.
fn below_field(note: &Note, field_index: usize, sibling: Span, lines: &str) -> Edit {
    let indent = indent_at(note, sibling.start());
    let lines = lines.replace('\n', &format!("\n{indent}"));
    Edit::below(&note.text, note.front.extent(field_index).end(), &format!("{indent}{lines}"))
}

/// Adds `key: value`, making front matter if there is none. It goes last at the level of the note's `type`, `tags`
/// or `description`, so within their wrapper if they have one. A description goes right below the name. `value` is
/// YAML already.
fn add_key(note: &Note, key: &str, value: &str) -> Edit {
    let front = &note.front;
    if !note.has_front_matter() {
        let block = with_line_ending_of(&note.text, &format!("---\n{key}: {value}\n---\n"));
        return Edit::insert(content_start(&note.text), block);
    }
    let neighbour = ["type", "tags", "description"].into_iter().find_map(|key| note.indexed_field(key));
    // Claude Code leaves the name and the description at the top when it nests the other keys under `metadata`.
    let is_metadata = |field_index: usize| {
        front.fields.get(field_index).is_some_and(|field| note.slice(field.key) == "metadata")
    };
    let stays_on_top = |wrapper: usize| matches!(key, "name" | "description") && is_metadata(wrapper);
    let wrapper = neighbour.and_then(|(_, field)| field.parent()).filter(|&parent| !stays_on_top(parent));
    let siblings =
        || front.fields.iter().enumerate().filter(|(_, field)| field.parent() == wrapper && !field.is_item());
    let name = siblings().find(|(_, field)| key == "description" && note.slice(field.key) == "name");
    match name.or(siblings().next_back()) {
        Some((field_index, field)) => {
            let indent = indent_at(note, field.key.start());
            Edit::below(&note.text, front.extent(field_index).end(), &format!("{indent}{key}: {value}"))
        }
        None => Edit::below(&note.text, front.span.start(), &format!("{key}: {value}")),
    }
}

/// Gives `key` the one value, which is YAML already.
pub fn set(note: &Note, key: &str, value: &str) -> Edit {
    let Some((field_index, field)) = note.indexed_field(key) else { return add_key(note, key, value) };
    let old = note.front.value(&note.text, field_index).map(|value| value.outer);
    let old = old.unwrap_or_else(|| note.span_of(yaml::without_comment(note.slice(field.raw))));
    // An empty value, as in `k:` or `k: # why`, has no spaces around it yet.
    let space = if note.text.before(old.start()).ends_with(':') { " " } else { "" };
    let before_comment = if note.text.after(old.end()).starts_with('#') { " " } else { "" };
    Edit::replace(old, format!("{space}{value}{before_comment}"))
}

/// Adds `text` to the values of `key`, making a list of a single value. A placeholder such as `none` is replaced.
pub fn add_value(note: &Note, key: &str, text: &str) -> Vec<Edit> {
    let value = yaml::scalar(text);
    let Some((field_index, field)) = note.indexed_field(key) else { return vec![add_key(note, key, &value)] };
    let values = note.front.list(&note.text, field_index);
    let raw = note.slice(field.raw);
    // `None` if the key has no value, or only a placeholder.
    let last_value = values.last().filter(|last| values.len() > 1 || !means_none(&last.text));
    let last_block_item = note.front.children(field_index).last();
    let edit = match (last_block_item, last_value) {
        // A block list that holds only a placeholder: `- none`.
        (Some((_, item)), None) if means_none(note.slice(item.raw)) => {
            Edit::replace(item.raw, format!("{}{value}", if item.raw.is_empty() { " " } else { "" }))
        }
        (Some((_, item)), _) => below_field(note, field_index, item.key, &format!("- {value}")),
        (None, None) => set(note, key, &value),
        // A list in brackets: `[a.md]`. Two brackets open a wiki link instead.
        (None, Some(last)) if raw.starts_with('[') && !raw.starts_with("[[") => {
            Edit::insert(last.outer.end(), format!(", {value}"))
        }
        // A bare value. `a.md, b.md` is two items, but the commas of a sentence separate nothing.
        (None, Some(last)) => {
            let old = note.front.value(&note.text, field_index).unwrap_or_else(|| last.clone());
            let items: Vec<String> = values.iter().map(|value| yaml::scalar(&value.text)).collect();
            let items = if is_sentence(&old.text) { yaml::quoted(&old.text) } else { items.join(", ") };
            Edit::replace(old.outer, format!("[{items}, {value}]"))
        }
    };
    vec![edit]
}

/// Adds `{type: relation, target: target}` to the list under `relations`, in the list's own style. `None` if the
/// note uses that key for something other than a list of maps.
pub fn add_relation(note: &Note, relation: &str, target: &str) -> Option<Edit> {
    let target = yaml::scalar(target);
    // The relation on one line, for a list in brackets.
    let flow = format!("{{type: {relation}, target: {target}}}");
    let Some(field_index) = note.field_index("relations") else {
        let indent = note
            .indexed_field("type")
            .map(|(_, field)| indent_at(note, field.key.start()))
            .unwrap_or_default();
        let item = format!("\n{indent}  - type: {relation}\n{indent}    target: {target}");
        let mut edit = add_key(note, "relations", &item);
        // The value starts on the next line, so the space after the colon would trail.
        edit.text = edit.text.replace("relations: ", "relations:");
        return Some(edit);
    };
    let last_block_item = note.front.children(field_index).last();
    match (last_block_item, note.front.maps(&note.text, field_index).last()) {
        (Some((_, item)), _) => {
            let lines = format!("- type: {relation}\n  target: {target}");
            if item.is_item() { Some(below_field(note, field_index, item.key, &lines)) } else { None }
        }
        (None, Some(last)) => Some(Edit::insert(last.span.end(), format!(", {flow}"))),
        (None, None) => {
            let is_unused = note.list("relations").iter().all(|value| means_none(&value.text));
            if is_unused { Some(set(note, "relations", &format!("[{flow}]"))) } else { None }
        }
    }
}

/// Replaces the text at `span`, which is a value, an item or a part of one, and keeps the YAML valid.
pub fn replace_text(note: &Note, span: Span, text: &str) -> Edit {
    let field = note.front.fields.iter().find(|field| field.raw.covers(span));
    let raw = field.map_or(span, |field| field.raw);
    let head = Span::new(raw.start(), span.start()).of(&note.text);
    // `head` is the value's text before the span. The span is in quotes if `head` starts with a quote, as in
    // `"see old"`, or ends with one, as in `['old']`. Otherwise `quote` is some other character, or `None`.
    let quote = head.chars().next().filter(|c| "\"'".contains(*c)).or_else(|| head.chars().next_back());
    // YAML's flow style is `[a, b]` or `{k: v}`. Two brackets open a wiki link instead.
    let is_in_flow = head.starts_with(['[', '{']) && !head.ends_with("[[");
    // Unquoted text can be given quotes only if it is a whole value or a whole item.
    let starts_item =
        head.trim_end().is_empty() || (is_in_flow && head.trim_end().ends_with(['[', ',', ':']));
    let ends_item = note.text.after(span.end()).starts_with([',', ']', '}', ' ', '\r', '\n']);
    match quote {
        Some('"') => Edit::replace(span, yaml::escaped(text)),
        Some('\'') => Edit::replace(span, text.replace('\'', "''")),
        _ if starts_item && ends_item => Edit::replace(span, yaml::scalar(text)),
        _ => Edit::replace(span, text),
    }
}

/// Removes the value, list item or relation at `span`, and its key if nothing else is left.
pub fn remove_value(note: &Note, span: Span) -> Option<Edit> {
    let front = &note.front;
    let text = note.text.as_str();
    // Whether the field holds `span`, and is a key of the note itself: at the top, or directly under a wrapper.
    let is_key_holding_span = |&field_index: &usize| {
        front.fields.get(field_index).is_some_and(|field| front.is_top_level(text, field))
            && front.extent(field_index).covers(span)
    };
    let field_index = (0..front.fields.len()).rfind(is_key_holding_span)?;
    // A relation is a map, such as `{type: supersedes, target: a.md}`, and is removed whole.
    let maps = front.maps(text, field_index).into_iter().filter(|map| !map.entries.is_empty());
    let maps: Vec<Span> = maps.map(|map| map.span).collect();
    let items = if maps.is_empty() {
        front.list(text, field_index).iter().map(|value| value.outer).collect()
    } else {
        maps
    };
    let at = items.iter().position(|item| item.meets(span))?;
    let item = *items.get(at)?;
    // If the item has no neighbours, the whole key goes. In a block list the item's lines go, and in a list on one line
    // it takes a comma along.
    let previous = at.checked_sub(1).and_then(|at| items.get(at));
    let next = items.get(at + 1);
    Some(match (previous, next) {
        (None, None) => Edit::delete_lines(text, front.extent(field_index)),
        _ if front.children(field_index).next().is_some() => Edit::delete_lines(text, item),
        (_, Some(next)) => Edit::delete(Span::new(item.start(), next.start())),
        (Some(previous), None) => Edit::delete(Span::new(previous.end(), item.end())),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::edits::apply_edits;
    use crate::note::sample;

    fn edited(yaml: &str, edit: impl Fn(&Note) -> Vec<Edit>) -> String {
        let note = sample("a.md", &format!("---\n{yaml}\n---\n"));
        apply_edits(&note.text, &edit(&note)).trim_matches(['-', '\n']).to_owned()
    }

    #[test]
    fn a_value_joins_a_list_of_any_style() {
        for (before, after) in [
            ("k:", "k: b.md"),
            ("k: # why", "k: b.md # why"),
            ("k: none", "k: b.md"),
            ("k: []", "k: b.md"),
            ("k:\n- none", "k:\n- b.md"),
            ("k: [a.md, TBD]", "k: [a.md, TBD, b.md]"),
            ("k:\n- #Db", "k:\n- #Db\n- b.md"),
            ("k: the plan we made, mostly", "k: [\"the plan we made, mostly\", b.md]"),
            ("k: a.md # why", "k: [a.md, b.md] # why"),
            ("k: [ 'a.md' ]", "k: [ 'a.md', b.md ]"),
            ("k:\n- a.md", "k:\n- a.md\n- b.md"),
            ("metadata:\n    type: x\nname: n", "metadata:\n    type: x\n    k: b.md\nname: n"),
        ] {
            assert_eq!(edited(before, |note| add_value(note, "k", "b.md")), after);
        }
    }

    #[test]
    fn removing_a_value_leaves_its_neighbours() {
        for (before, after) in [
            ("a: 1\nk: gone", "a: 1"),
            ("k: [x, gone]", "k: [x]"),
            ("k: gone, x", "k: x"),
            ("k:\n  - type: t\n    target: gone\n  - type: u", "k:\n  - type: u"),
        ] {
            assert_eq!(
                edited(before, |note| vec![
                    remove_value(note, Span::sized(note.text.find("gone").unwrap(), 4)).unwrap()
                ]),
                after
            );
        }
    }

    #[test]
    fn replaced_text_is_quoted_as_its_place_needs() {
        for (before, after) in [
            ("k: old", "k: \"it's: new\""),
            ("k: ['old']", "k: ['it''s: new']"),
            ("k: [x, old]", "k: [x, \"it's: new\"]"),
        ] {
            assert_eq!(
                edited(before, |note| vec![replace_text(
                    note,
                    Span::sized(note.text.find("old").unwrap(), 3),
                    "it's: new"
                )]),
                after
            );
        }
    }

    #[test]
    fn relations_in_another_form_are_never_written_over() {
        for (yaml, is_usable) in
            [("relations: [a.md]", false), ("relations:\n  supports: a.md", false), ("relations: []", true)]
        {
            let note = sample("a.md", &format!("---\n{yaml}\n---\n"));
            assert_eq!(add_relation(&note, "supersedes", "b.md").is_some(), is_usable, "{yaml}");
        }
    }
}
