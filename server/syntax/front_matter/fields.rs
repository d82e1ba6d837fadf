//! Reads keys and values by line and indentation alone, so that front matter with broken YAML still gives its fields.
//!
//! The result is a flat list, in which each field names its parent. This gives four fields: `name`, `tags`, and two
//! list items whose parent is `tags`.
//!
//! ```text
//! name: pool
//! tags:
//!   - db
//!   - billing
//! ```
//!
//! *Flow* is YAML's word for a list or a map in brackets, such as `[db, billing]`.

use super::Field;
use super::block_fault::{BlockFault, Repair};
use crate::syntax::text::{Line, lines_in, rest_of_line};
use crate::syntax::{Slice, Span, yaml};

/// Keys that notes often have. A line that starts with one is taken for a field even where it could be prose.
const COMMON_KEYS: [&str; 12] = [
    "name",
    "description",
    "type",
    "kind",
    "scope",
    "relevance",
    "tags",
    "title",
    "date",
    "private",
    "supersedes",
    "superseded_by",
];

/// A colon that is further into a line than this ends no key.
const MAX_KEY_BYTES: usize = 200;

/// Returns the key that `line` starts with, without any quotes, and what follows its colon.
pub fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = match yaml::quoted_len(line) {
        Some(len) => (line.before(len - 1).after(1), line.after(len).trim_start().strip_prefix(':')?),
        None => {
            let ends_key = |&at: &usize| line.byte(at + 1).is_none_or(|b| b == b' ' || b == b'\t');
            let colon = memchr::memchr_iter(b':', line.before(MAX_KEY_BYTES).as_bytes()).find(ends_key)?;
            let key = line.before(colon).trim_end();
            // Keys such as `$schema` and `<<` pass. Prose with Markdown or quotes in it, such as `**Why**: …`, does
            // not.
            let is_name = key.starts_with(|c: char| c.is_alphanumeric() || "_$<./".contains(c))
                && !key.contains(['"', '`', '#', '*', '：']);
            if !is_name {
                return None;
            }
            (key, line.after(colon + 1))
        }
    };
    if !key.is_empty() && (rest.is_empty() || rest.starts_with([' ', '\t'])) {
        Some((key, rest))
    } else {
        None
    }
}

/// Returns the key and value of a line whose common key has the wide colon of Chinese and Japanese, or no space after
/// its colon. For example, `type：user` or `type:user`.
pub fn malformed_key(line: &str) -> Option<(&str, &str)> {
    COMMON_KEYS.iter().find_map(|key| {
        let rest = line.strip_prefix(key)?;
        let unspaced = rest.strip_prefix(':').filter(|value| !value.is_empty() && !value.starts_with(' '));
        Some((line.before(key.len()), unspaced.or(rest.strip_prefix('：'))?.trim_start()))
    })
}

/// Whether the line is one of the markers, each seven characters long, that git puts around a merge conflict.
pub fn is_conflict_marker(line: &Line) -> bool {
    ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].contains(&line.text.before(7))
        && line.text.byte(7).is_none_or(|byte| byte == b' ')
}

/// A field that later lines may be nested under, with the column of its key or dash.
#[derive(Clone, Copy)]
struct OpenField {
    column: usize,
    /// Its position in `Reader::fields`.
    index: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Key,
    ListItem,
}

struct Reader<'a> {
    text: &'a str,
    lines: Vec<Line<'a>>,
    /// The index in `lines` of the line to read next.
    next: usize,
    fields: Vec<Field>,
    /// The fields that can still take children, the outermost first.
    open: Vec<OpenField>,
    faults: Vec<BlockFault>,
}

/// Returns the fields of `inner`, the lines between the `---` fences, and the faults of single lines: a tab as
/// indentation, or a malformed key. A line that is neither a field nor part of a value is passed over.
pub fn read(text: &str, inner: Span) -> (Vec<Field>, Vec<BlockFault>) {
    let lines = lines_in(text, inner).collect();
    let mut reader =
        Reader { text, lines, next: 0, fields: Vec::new(), open: Vec::new(), faults: Vec::new() };
    while let Some(line) = reader.lines.get(reader.next).copied() {
        reader.next += 1;
        reader.read_line(line);
    }
    (reader.fields, reader.faults)
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, line: Line<'a>) {
        let mut rest = line.text.trim_matches([' ', '\t']);
        if rest.is_empty() || rest.starts_with('#') || is_conflict_marker(&line) {
            return;
        }
        self.check_indentation(line);
        let column = |part: &str| Span::locate(line.text, part).start();
        // Each `- ` opens a list item, whose key is an empty span. In `- type: a` the rest is a field inside the
        // item.
        while let Some(item) = after_dash(rest) {
            let empty_key = Span::at(Span::locate(self.text, rest).start());
            let dash_column = column(rest);
            self.close_fields(dash_column, LineKind::ListItem);
            if after_dash(item).is_none() && key_of(item).is_none() {
                return self.read_value(empty_key, dash_column, item);
            }
            self.add_field(empty_key, empty_key, dash_column);
            rest = item;
        }
        let malformed = malformed_key(rest);
        let Some((key, value)) = malformed.or_else(|| key_of(rest)) else { return };
        let key = Span::locate(self.text, key);
        if malformed.is_some() {
            let gap = Span::new(key.end(), Span::locate(self.text, value).start());
            self.faults.push(BlockFault {
                span: key.join(gap),
                problem: "This is not read as a key, so the front matter fails to load. Write a plain colon and a space.".into(),
                repair: Some(Repair::new("Write ': ' after the key", gap, ": ".into())),
            });
        }
        self.close_fields(column(rest), LineKind::Key);
        self.read_value(key, column(rest), value.trim_start_matches([' ', '\t']));
    }

    fn check_indentation(&mut self, line: Line) {
        let indent = Span::sized(line.start, line.indent());
        if indent.of(self.text).contains('\t') {
            self.faults.push(BlockFault {
                span: indent,
                problem: "YAML forbids a tab as indentation, so the front matter fails to load. Indent with spaces.".into(),
                repair: Some(Repair::new("Indent with spaces", indent, indent.of(self.text).replace('\t', "  "))),
            });
        }
    }

    /// Ends the fields that a line at `column` cannot belong to. A list may stand level with its key.
    fn close_fields(&mut self, column: usize, kind: LineKind) {
        while let Some(&OpenField { column: open, index }) = self.open.last() {
            let is_key = self.fields.get(index as usize).is_some_and(|field| !field.is_item());
            let is_list_level_with_key = open == column && kind == LineKind::ListItem && is_key;
            if open < column || is_list_level_with_key {
                break;
            }
            self.open.pop();
        }
    }

    /// Adds a field under the innermost open one. `raw` is its value as written, with any quotes.
    fn add_field(&mut self, key: Span, raw: Span, column: usize) {
        let parent = self.open.last().map(|open| open.index);
        self.open.push(OpenField { column, index: u32::try_from(self.fields.len()).unwrap_or(u32::MAX) });
        self.fields.push(Field { key, raw, parent });
    }

    /// Adds the field whose key or dash is at `column`. `value` is the rest of its line. Any further lines of the
    /// value are taken too, unless they are fields nested under it.
    fn read_value(&mut self, key: Span, column: usize, value: &'a str) {
        // A description is prose, so an indented `Why: …` below it continues it.
        let is_prose = key.of(self.text) == "description";
        let mut raw = Span::locate(self.text, value);
        let first_below = self.upcoming().next().map(|(_, line)| line);
        let is_yaml_below = first_below.is_some_and(|line| has_yaml_syntax(line.text.trim_start()));
        // The line has no value of its own: nothing, a comment, or only an anchor such as `&base`.
        let is_bare =
            value.is_empty() || value.starts_with('#') || (value.starts_with('&') && !value.contains(' '));
        let is_prose_below = is_prose && first_below.is_some_and(|line| line.indent() > column);
        // A bare key above nested fields, such as `tags:` above `- db`, leaves those lines to be read as fields.
        // A bare `description:` does not, as the indented lines below it are its text.
        if (!is_bare || !is_yaml_below || is_prose_below)
            && let Some((index, last)) = self.last_continuation(value, column, is_prose)
        {
            raw = Span::new(raw.start(), last.end()).trimmed(self.text);
            self.next = index + 1;
        }
        self.add_field(key, raw, column);
    }

    /// Returns the lines still to read that are not blank, with their indexes, up to any merge conflict marker.
    fn upcoming(&self) -> impl Iterator<Item = (usize, Line<'a>)> + Clone {
        let rest = self.lines.get(self.next..).unwrap_or_default();
        let in_this_side = rest.iter().copied().take_while(|line| !is_conflict_marker(line));
        (self.next..).zip(in_this_side).filter(|(_, line)| !line.is_blank())
    }

    /// Returns the last line of a value that runs over several, with its index in `lines`. `None` if the value ends
    /// on its first line, as a closed quote or a closed `[…]` does.
    fn last_continuation(&self, value: &str, column: usize, is_prose: bool) -> Option<(usize, Line<'a>)> {
        // These marks open a block of text, a list, a map or a quote, all of which can run over several lines.
        let may_continue = value.is_empty()
            || is_prose
            || (value.starts_with(['|', '>', '[', '{', '"', '\'']) && yaml::whole_quoted(value).is_none());
        let is_block = value.starts_with(['|', '>']);
        let is_list = flow_items(self.text, Span::locate(self.text, value)).is_some();
        if yaml::whole_quoted(value).is_some() || (is_list && !is_prose) {
            return None;
        }
        let belongs = |line: &Line| {
            let content = line.text.trim_start();
            // YAML wants further lines indented, but people forget. Such a line belongs unless it is YAML itself.
            if line.indent() <= column {
                may_continue && !is_block && !has_yaml_syntax(content)
            } else if is_prose && !is_block && !value.starts_with(['"', '\'']) {
                // Unquoted prose takes an indented `Why: …`, but not a misplaced `type: user`.
                !key_of(content).is_some_and(|(key, _)| COMMON_KEYS.contains(&key))
            } else {
                may_continue || !has_key(content)
            }
        };
        // `#` starts a comment, except in a block of text that `|` or `>` opened.
        let is_text = |line: &Line| is_block || !line.text.trim_start().starts_with('#');
        self.upcoming().take_while(|(_, line)| belongs(line)).filter(|(_, line)| is_text(line)).last()
    }
}

fn has_key(content: &str) -> bool {
    key_of(content).is_some() || malformed_key(content).is_some()
}

fn has_yaml_syntax(content: &str) -> bool {
    content.starts_with('#') || after_dash(content).is_some() || has_key(content)
}

/// Returns what follows the `- ` of a list item. `None` if `text` is no item.
fn after_dash(text: &str) -> Option<&str> {
    text.strip_prefix('-').filter(|rest| rest.is_empty() || rest.starts_with(' ')).map(str::trim_start)
}

/// Returns the items of `[a, b]`. `None` if `raw` is not one bracketed list; `[[a]]` is a wiki link.
pub fn flow_items(text: &str, raw: Span) -> Option<Vec<Span>> {
    let written = raw.of(text);
    // `[[[a]], [[b]]]` is a list of wiki links.
    let is_wiki_link = written.starts_with("[[") && !written.starts_with("[[[");
    if is_wiki_link { None } else { flow_parts(text, raw, b'[') }
}

/// Returns the keys and values of `{a: 1, b: 2}`. `None` if `raw` is not one such map.
pub fn flow_entries(text: &str, raw: Span) -> Option<Vec<(&str, Span)>> {
    let entries = flow_parts(text, raw, b'{')?.into_iter().filter_map(|part| key_of(part.of(text)));
    Some(entries.map(|(key, value)| (key, Span::locate(text, value.trim()))).collect())
}

/// Splits `[…]` or `{…}` at its outermost commas, passing over quoted text and comments.
fn flow_parts(text: &str, raw: Span, opener: u8) -> Option<Vec<Span>> {
    let written = raw.of(text);
    if written.byte(0) != Some(opener) {
        return None;
    }
    let mut parts = Vec::new();
    let mut depth = 0usize;
    let mut start = 1;
    let mut at = 1;
    loop {
        match written.byte(at)? {
            // A quote opens quoted text only at the start of a value. Elsewhere it is an apostrophe.
            b'"' | b'\'' if written.before(at).trim_end().ends_with(['[', '{', ',', ':']) => {
                at += yaml::quoted_len(written.after(at)).map_or(0, |len| len - 1);
            }
            // A comment between items runs to the end of its line. `#tag`, with no space, is taken for an item.
            b'#' if written.byte(at + 1) == Some(b' ')
                && written.before(at).after(start).trim().is_empty() =>
            {
                at = rest_of_line(written, at).end().max(at + 1) - 1;
                start = at + 1;
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth > 0 => depth -= 1,
            end @ (b',' | b']' | b'}') if depth == 0 => {
                parts.push(Span::new(start, at).shifted(raw.start()).trimmed(text));
                start = at + 1;
                // Only a comment may follow the closing bracket: `[draft] Plan` is text, not a list.
                if end != b',' {
                    parts.retain(|part| !part.is_empty());
                    return yaml::without_comment(written.after(start)).trim().is_empty().then_some(parts);
                }
            }
            _ => {}
        }
        at += 1;
    }
}
