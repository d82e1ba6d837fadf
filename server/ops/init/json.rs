//! Adds to and takes from a JSON file, with comments or without, and leaves every other byte as it is.
//!
//! The parser's own editing tree spreads a one-line list over several lines, which no removal could undo.
//! So only its positions are used here.

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult, parse_to_ast};
use serde_json::Value;

use crate::change::Edit;
use crate::change::edits::apply_edits;
use crate::syntax::text::{content_start, line_at, line_ending, lines};
use crate::syntax::{Slice, Span};

/// Keys and list positions, from the top of the file down, as in `["hooks", "0"]`. An empty path is the whole file.
pub type KeyPath<'a> = &'a [&'a str];

/// The text of a settings file whose top is an object.
pub struct Json {
    /// The byte order mark, if the file has one.
    bom: String,
    text: String,
}

/// The number of the line at which a file stops being JSON.
pub struct BadLine(pub usize);

impl Json {
    /// A blank file counts as an empty object.
    pub fn parse(text: &str) -> Result<Self, BadLine> {
        let bom = text.before(content_start(text));
        let text = text.after(content_start(text));
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        match parse(text)?.value {
            Some(Node::Object(_)) => Ok(Self { bom: bom.to_owned(), text: text.to_owned() }),
            _ => Err(BadLine(1)),
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.bom, self.text)
    }

    pub fn get(&self, place: KeyPath) -> Option<Value> {
        Some(find(&parse(&self.text).ok()?.value?, place)?.1.clone().into())
    }

    /// Whether the object or list at `place` holds nothing, not even a comment.
    pub fn is_empty(&self, place: KeyPath) -> bool {
        let is_empty = || {
            let root = parse(&self.text).ok()?.value?;
            // For the whole file, a comment outside the braces counts too.
            let whole = if place.is_empty() {
                &self.text
            } else {
                span(find(&root, place)?.1.range()).of(&self.text)
            };
            Some(whole.chars().all(|it| it.is_whitespace() || "{}[]".contains(it)))
        };
        is_empty().unwrap_or(false)
    }

    /// If the top object is empty, closes it up to `{}`. Removing its last item leaves a line break between the braces.
    pub fn collapse_if_empty(&mut self) {
        if self.is_empty(&[]) {
            self.text = self.text.replacen(self.text.trim(), "{}", 1);
        }
    }

    /// Puts `item` last in the object or list at `place`, laid out as its neighbours are. `item` is JSON text, such as
    /// `"a": 1` for an object. It does nothing if `place` holds neither.
    pub fn append(&mut self, place: KeyPath, item: &str) {
        let edits = edits_to_append(&self.text, place, item).unwrap_or_default();
        self.text = apply_edits(&self.text, &edits);
    }

    /// Puts the JSON text `value` in place of the value at `place`. It does nothing if there is none.
    pub fn replace(&mut self, place: KeyPath, value: &str) {
        let old =
            parse(&self.text).ok().and_then(|parsed| Some(span(find(&parsed.value?, place)?.1.range())));
        if let Some(old) = old {
            self.text = [self.text.before(old.start()), value, self.text.after(old.end())].concat();
        }
    }

    /// Undoes `append`, or does nothing if `place` does not exist. An item with a comment inside it stays, as a person
    /// wrote that comment.
    pub fn remove(&mut self, place: KeyPath) {
        let edits = edits_to_remove(&self.text, place).unwrap_or_default();
        self.text = apply_edits(&self.text, &edits);
    }
}

fn parse(text: &str) -> Result<ParseResult<'_>, BadLine> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    parse_to_ast(text, &collect, &options).map_err(|error| BadLine(error.line_display()))
}

fn span(range: Range) -> Span {
    Span::new(range.start, range.end)
}

/// Returns the span of `"key": value` at `place`, and the value. Of two equal keys the last counts.
fn find<'n, 'a>(root: &'n Node<'a>, place: KeyPath) -> Option<(Span, &'n Node<'a>)> {
    place.iter().try_fold((span(root.range()), root), |(_, node), step| match node {
        Node::Object(object) => {
            let property = object.properties.iter().rfind(|it| it.name.as_str() == *step)?;
            Some((span(property.range), &property.value))
        }
        Node::Array(list) => list.elements.get(step.parse::<usize>().ok()?).map(|it| (span(it.range()), it)),
        _ => None,
    })
}

fn is_comment(token: &TokenAndRange) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = line_at(text, offset).text;
    line.before(line.len() - line.trim_start().len())
}

fn edits_to_append(text: &str, place: KeyPath, item: &str) -> Option<Vec<Edit>> {
    let parsed = parse(text).ok()?;
    let (with_key, node) = find(parsed.value.as_ref()?, place)?;
    let last_item = match node {
        Node::Object(object) => object.properties.last().map(|it| it.range),
        Node::Array(list) => list.elements.last().map(Ranged::range),
        _ => return None,
    };
    let whole = span(node.range());
    let close = node.end() - 1;
    let tokens = parsed.tokens?;
    let mut before_close = tokens.iter().rev().filter(|token| token.range.end <= close);
    // The item goes after the last token before the closing bracket, even if that token is a comment.
    let end = before_close.clone().next()?.range.end;
    let has_trailing_comma = before_close.find(|token| !is_comment(token))?.token == Token::Comma;

    let newline = line_ending(text);
    let outer = indent_at(text, whole.start());
    let indents = lines(text).map(|line| indent_at(text, line.start));
    // One level of indentation is taken from the first line that has any.
    let step = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("  ");
    let starts_line =
        |offset: usize| Span::new(line_at(text, offset).start, offset).of(text).trim().is_empty();
    let closes_below = starts_line(close);
    // The item gets its own line if the last item or the closing bracket has one, or if it is the first item of
    // something that starts a line. Otherwise it joins the line, as in `[1, 2]`.
    let added = match last_item {
        Some(last) if starts_line(last.start) => format!("{newline}{}{item}", indent_at(text, last.start)),
        _ if closes_below => format!("{newline}{outer}{step}{item}"),
        Some(_) => format!(" {item}"),
        None if starts_line(with_key.start()) => format!("{newline}{outer}{step}{item}{newline}{outer}"),
        None => item.to_owned(),
    };
    Some(match last_item {
        // A list that ends in a comma still does afterwards.
        Some(_) if has_trailing_comma => vec![Edit::insert(end, added + ",")],
        Some(last) => vec![Edit::insert(last.end, ","), Edit::insert(end, added)],
        None => vec![Edit::insert(end, added)],
    })
}

/// Deletes the item, the white space before it and one comma: the one after it, or else the one before.
fn edits_to_remove(text: &str, place: KeyPath) -> Option<Vec<Edit>> {
    let parsed = parse(text).ok()?;
    let (item, _) = find(parsed.value.as_ref()?, place)?;
    let tokens = parsed.tokens?;
    if tokens.iter().any(|token| is_comment(token) && item.contains(token.range.start)) {
        return None;
    }
    let mut before = tokens.iter().rev().filter(|token| token.range.end <= item.start());
    let neighbour = before.clone().next()?;
    // If a `//` comment comes before the item, and text such as `]` follows on the item's line, the line break before
    // the item stays. Otherwise that text would move up into the comment.
    let is_line_shared = !Span::new(item.end(), line_at(text, item.end()).end())
        .of(text)
        .trim_matches([' ', '\t', ','])
        .is_empty();
    let keeps_gap = is_line_shared && matches!(neighbour.token, Token::CommentLine(_));
    let start = if keeps_gap { item.start() } else { neighbour.range.end };
    let next = tokens.iter().find(|token| token.range.start >= item.end() && !is_comment(token));
    let comma = [next, before.find(|token| !is_comment(token))]
        .into_iter()
        .flatten()
        .find(|it| it.token == Token::Comma);
    let spans = [Span::new(start, item.end())].into_iter().chain(comma.map(|comma| span(comma.range)));
    Some(spans.map(Edit::delete).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_is_laid_out_as_its_neighbours_are_and_comes_out_without_a_trace() {
        for (before, after) in [
            (r#"{"a": [1]}"#, r#"{"a": [1, 2]}"#),
            (r#"{"a": [1,]}"#, r#"{"a": [1, 2,]}"#),
            (r#"{"a": [1 /* one */]}"#, r#"{"a": [1, /* one */ 2]}"#),
            ("{\"a\": [\n\t1 // one\n]}", "{\"a\": [\n\t1, // one\n\t2\n]}"),
            ("{\"a\": [1 // one\n]}", "{\"a\": [1, // one\n  2\n]}"),
            ("\u{feff}{\"a\": [\r\n 1,\r\n]}\r\n", "\u{feff}{\"a\": [\r\n 1,\r\n 2,\r\n]}\r\n"),
            (r#"{"a": [0], "é": 0, "a": [1]}"#, r#"{"a": [0], "é": 0, "a": [1, 2]}"#),
        ] {
            let mut json = Json::parse(before).ok().unwrap();
            json.append(&["a"], "2");
            assert_eq!(json.text(), after);
            json.remove(&["a", "1"]);
            assert_eq!(json.text(), before);
        }
    }

    #[test]
    fn a_removal_keeps_every_comment_and_neighbour() {
        for (before, after) in [
            ("{\"a\": [ // why\n1, 2]}", "{\"a\": [ // why\n 2]}"),
            ("{\"a\": [\n  1, // why\n  2\n]}", "{\"a\": [ // why\n  2\n]}"),
            ("{\"a\": [[/* why */]]}", "{\"a\": [[/* why */]]}"),
        ] {
            let mut json = Json::parse(before).ok().unwrap();
            json.remove(&["a", "0"]);
            assert_eq!(json.text(), after);
        }
    }

    #[test]
    fn what_is_no_json_object_is_refused() {
        for text in ["{\"a\": ", "[]", "{a: 1}", "{\"a\": 1 \"b\": 2}", "// only", &"[".repeat(100_000)] {
            assert!(Json::parse(text).is_err());
        }
    }
}
