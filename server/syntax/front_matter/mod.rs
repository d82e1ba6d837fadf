//! Reads front matter, the block of YAML between two `---` lines (the *fences*) at the top of a note, and keeps where
//! each key and value stands. The reader is forgiving, so a block that no YAML parser (*loader*) accepts still gives
//! its fields; a real loader then says whether, and where, it fails.
//!
//! - `block` finds where the block starts and ends.
//! - `limits` refuses a block that would cost a loader too much.
//! - `fields` reads its keys and values.
//! - `faults` finds why it fails to load, or loads as something else.
//! - `block_fault` is the type of a fault that quotes cannot repair.
//! - `stacked` merges a second block into the first.
//!
//! In the methods here, `text` is the whole file and `index` is a position in `FrontMatter::fields`.

mod block;
mod block_fault;
mod faults;
mod fields;
mod limits;
mod stacked;

use std::borrow::Cow;

pub use block_fault::BlockFault;
pub use faults::{Misread, ValueFault};
pub use fields::key_of;
pub use limits::LimitError;

use super::yaml::{self, Loaded};
use super::{Slice, Span};

#[derive(Clone, Debug, Default)]
pub struct FrontMatter {
    /// The block, from the opening `---` to the start of the body.
    pub span: Span,
    /// The lines between the fences.
    pub inner: Span,
    /// Every field, nested ones included, in the order of the text.
    pub fields: Box<[Field]>,
    /// The values that need quotes to load as they were typed.
    pub value_faults: Box<[ValueFault]>,
    /// All other faults, such as a missing fence or a repeated key.
    pub block_faults: Box<[BlockFault]>,
}

/// A `key: value` line, or a `- item` of a block list, which has an empty key.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub key: Span,
    /// The value as written, with quotes, any comment and any further lines.
    pub raw: Span,
    /// The index of the field that it is nested in.
    parent: Option<u32>,
}

impl Field {
    pub fn parent(&self) -> Option<usize> {
        self.parent.map(|index| index as usize)
    }

    pub fn is_item(&self) -> bool {
        self.key.is_empty()
    }
}

/// One value, or one item of a list.
#[derive(Clone, Debug)]
pub struct Scalar<'a> {
    /// The value inside any quotes.
    pub span: Span,
    /// The value with its quotes.
    pub outer: Span,
    /// The value with its escapes decoded and its lines joined.
    pub text: Cow<'a, str>,
}

/// Some programs nest a note's keys under one of these *wrappers*, as in `metadata:` with `type: user` below it. Such
/// keys count as if they were at the top.
const WRAPPERS: [&str; 2] = ["metadata", "open-forge"];

/// One item of a list of maps, such as `{type: a, target: b}`.
pub struct Map<'a> {
    pub span: Span,
    pub entries: Vec<MapEntry<'a>>,
}

pub struct MapEntry<'a> {
    pub key: &'a str,
    pub value: Scalar<'a>,
}

impl FrontMatter {
    /// Returns `None` if the text has no front matter.
    pub fn read(text: &str) -> Result<Option<Self>, LimitError> {
        let Some(block) = block::find(text) else { return Ok(None) };
        limits::check(block.inner.of(text))?;
        let (fields, mut block_faults) = fields::read(text, block.inner);
        block_faults.extend(block.faults);
        let mut value_faults = Vec::new();
        match faults::conflict(text, block.inner) {
            // A git merge left a marker such as `<<<<<<<` in the block. No other fault can be judged, or repaired,
            // until the user has resolved the conflict.
            Some(conflict) => block_faults = vec![conflict],
            None => value_faults = faults::find(text, block.inner, &fields, &mut block_faults),
        }
        let value_faults = value_faults.into();
        let block_faults = block_faults.into();
        Ok(Some(Self {
            span: block.span,
            inner: block.inner,
            fields: fields.into(),
            value_faults,
            block_faults,
        }))
    }

    /// Returns where the front matter of `text` ends, without reading its fields. It is 0 if there is none.
    pub fn end_in(text: &str) -> usize {
        block::find(text).map_or(0, |block| block.span.end())
    }

    /// Whether it loads as it was typed.
    pub fn is_sound(&self) -> bool {
        self.value_faults.is_empty() && self.block_faults.is_empty()
    }

    /// Whether the field counts as top-level: it is at the top, or directly under a wrapper.
    pub fn is_top_level(&self, text: &str, field: &Field) -> bool {
        let parent = field.parent().and_then(|index| self.fields.get(index));
        !field.is_item()
            && parent.is_none_or(|parent| parent.parent.is_none() && WRAPPERS.contains(&parent.key.of(text)))
    }

    /// Returns the index of the top-level field `key`. One at the top wins over one under a wrapper.
    pub fn find(&self, text: &str, key: &str) -> Option<usize> {
        let is_named = |field: &Field| field.key.len() == key.len() && field.key.of(text) == key;
        let fields = self.fields.iter().enumerate();
        let named = fields.filter(|(_, field)| is_named(field) && self.is_top_level(text, field));
        // A field at the top has no parent, and `None` sorts first.
        named.min_by_key(|(_, field)| field.parent).map(|(index, _)| index)
    }

    /// Returns the index of the last key at or before `offset`. In a list item, that is the key of the list.
    pub fn key_at(&self, offset: usize) -> Option<usize> {
        let last = self.fields.partition_point(|field| field.key.start() <= offset).checked_sub(1);
        let mut outward = std::iter::successors(last, |&index| self.fields.get(index)?.parent());
        outward.find(|&index| self.fields.get(index).is_some_and(|field| !field.is_item()))
    }

    /// Returns the fields nested at any depth under the field `index`, each with its own index. They follow it directly
    /// in `fields`.
    fn descendants(&self, index: usize) -> impl Iterator<Item = (usize, &Field)> {
        let following = self.fields.iter().enumerate().skip(index + 1);
        // The descendants end at the first field that has no parent (`None` sorts first), or whose parent stands before
        // the field `index`.
        following.take_while(move |(_, field)| field.parent() >= Some(index))
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = (usize, &Field)> {
        self.descendants(index).filter(move |(_, field)| field.parent() == Some(index))
    }

    /// The field with all that is nested under it.
    pub fn extent(&self, index: usize) -> Span {
        let first = self.fields.get(index).map_or(Span::default(), |field| field.key.join(field.raw));
        self.descendants(index).fold(first, |extent, (_, field)| extent.join(field.raw))
    }

    /// Returns the field's value as one text, or as typed if it is broken. `None` if it is empty or null.
    pub fn value<'a>(&self, text: &'a str, index: usize) -> Option<Scalar<'a>> {
        let raw = self.fields.get(index)?.raw;
        let is_faulty = self.value_faults.iter().any(|fault| fault.span == raw);
        let scalar = if is_faulty { scalar_as_typed(text, raw) } else { read_scalar(text, raw) };
        if is_null(text, &scalar) { None } else { Some(scalar) }
    }

    /// The field's values: those of its flow list (`[a, b]`) or block list (`- a` on each line), or the one it has.
    pub fn values<'a>(&self, text: &'a str, index: usize) -> Vec<Scalar<'a>> {
        let Some(field) = self.fields.get(index) else { return Vec::new() };
        if let Some(items) = fields::flow_items(text, field.raw) {
            let values = items.into_iter().map(|item| read_scalar(text, item));
            return values.filter(|value| !is_null(text, value)).collect();
        }
        let items = self.children(index).filter(|(_, child)| child.is_item()).map(|(item, _)| item);
        std::iter::once(index).chain(items).filter_map(|index| self.value(text, index)).collect()
    }

    /// Like `values`, but also splits `a, b` into two.
    pub fn list<'a>(&self, text: &'a str, index: usize) -> Vec<Scalar<'a>> {
        let split = |value: Scalar<'a>| -> Vec<Scalar<'a>> {
            if !value.text.contains(',') {
                return vec![value];
            }
            let parts = value.span.of(text).split(',').map(str::trim).filter(|part| !part.is_empty());
            parts.map(|part| plain_scalar(text, part)).collect()
        };
        self.values(text, index).into_iter().flat_map(split).collect()
    }

    /// Reads a list of maps, such as `relations`, whether an item is written as `{type: a, target: b}` or on several
    /// lines.
    pub fn maps<'a>(&self, text: &'a str, index: usize) -> Vec<Map<'a>> {
        let flow_map = |span: Span| {
            let entries = fields::flow_entries(text, span)?.into_iter();
            Some(Map {
                span,
                entries: entries
                    .map(|(key, value)| MapEntry { key, value: read_scalar(text, value) })
                    .collect(),
            })
        };
        if let Some(items) = self.fields.get(index).and_then(|field| fields::flow_items(text, field.raw)) {
            return items.into_iter().filter_map(flow_map).collect();
        }
        let block_map = |item: usize| {
            let entries = self.children(item).filter_map(|(at, field)| {
                Some(MapEntry { key: field.key.of(text), value: self.value(text, at)? })
            });
            Map { span: self.extent(item), entries: entries.collect() }
        };
        let items = self.children(index).filter(|(_, child)| child.is_item());
        items.map(|(at, item)| flow_map(item.raw).unwrap_or_else(|| block_map(at))).collect()
    }
}

fn is_null(text: &str, scalar: &Scalar) -> bool {
    scalar.text.is_empty() || matches!(scalar.outer.of(text), "null" | "~")
}

/// Reads `part`, a slice of `text`, as an unquoted value.
fn plain_scalar<'a>(text: &'a str, part: &'a str) -> Scalar<'a> {
    let span = Span::locate(text, part);
    let text = if part.contains(['\n', '\r']) { yaml::folded(part).into() } else { part.into() };
    Scalar { span, outer: span, text }
}

/// Reads a value that YAML would misread, as its writer meant it.
fn scalar_as_typed(text: &str, raw: Span) -> Scalar<'_> {
    Scalar { outer: raw, ..plain_scalar(text, yaml::as_typed(raw.of(text))) }
}

/// Reads a sound value as YAML does: plain, in quotes, or a block of text that `|` or `>` opens.
fn read_scalar(text: &str, raw: Span) -> Scalar<'_> {
    let written = raw.of(text);
    let quoted = yaml::whole_quoted(written);
    if quoted.is_none() && !written.starts_with(['|', '>']) {
        return plain_scalar(text, yaml::without_comment(written));
    }
    // The text between the quotes, or the whole block.
    let inner = quoted.map_or(written, |quoted| quoted.before(quoted.len() - 1).after(1));
    let outer = Span::locate(text, quoted.unwrap_or(written));
    // Quoted text with no escape and no line break needs no loader. `''` is the escape for a single quote.
    let is_literal = quoted.is_some() && !inner.contains(['\\', '\n']) && !inner.contains("''");
    let loaded = match (!is_literal).then(|| yaml::load(outer.of(text))) {
        // A block of text ends with a line break that its writer did not mean.
        Some(Loaded::Text(loaded)) if quoted.is_none() => loaded.trim_end().to_owned().into(),
        Some(Loaded::Text(loaded)) => loaded.into(),
        _ => inner.into(),
    };
    Scalar { span: Span::locate(text, inner), outer, text: loaded }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(yaml: &str, key: &str) -> Vec<String> {
        let text = format!("---\n{yaml}\n---\n");
        let front = FrontMatter::read(&text).unwrap().unwrap();
        front
            .list(&text, front.find(&text, key).unwrap())
            .into_iter()
            .map(|it| it.text.into_owned())
            .collect()
    }

    #[test]
    fn every_style_of_list_reads_alike() {
        for yaml in [
            "k: [a, 'b']",
            "k: a, b # c",
            "k:\n- a\n- \"b\"",
            "k: # c\n  - a\n\n  - b",
            "k: [\n  a,\n  b,\n]",
            "metadata:\n  k: [a, b]",
        ] {
            assert_eq!(list(yaml, "k"), ["a", "b"], "{yaml}");
        }
    }

    #[test]
    fn a_broken_block_still_gives_its_fields() {
        assert_eq!(list("description: Why: \"x\nname: Rule: one", "name"), ["Rule: one"]);
    }

    #[test]
    fn maps_read_in_block_and_flow_style() {
        for yaml in
            ["r:\n  - type: a\n    target: b", "r:\n- {type: a, target: 'b'}", "r: [{type: a, target: b}]"]
        {
            let text = format!("---\n{yaml}\n---\n");
            let maps = FrontMatter::read(&text).unwrap().unwrap().maps(&text, 0);
            let entries: Vec<_> =
                maps[0].entries.iter().map(|entry| (entry.key, entry.value.text.as_ref())).collect();
            assert_eq!(entries, [("type", "a"), ("target", "b")], "{yaml}");
        }
    }
}
