//! A file that is open in the editor: its text on a rope, and its tree-sitter syntax tree, which gives the outline,
//! folds and selections. Edits are recorded as they come, and the file is parsed again only when a request needs it.

use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use ropey::Rope;
use tree_sitter::{InputEdit, ParseOptions, Parser, Point, Query, QueryCursor, StreamingIterator, Tree};

use super::Span;
use super::position::Unit;

/// The deepest nesting of lists and quotes that is parsed. The grammar's scanner saves its open blocks in a fixed
/// buffer, and aborts the process past about 250.
const MAX_NESTING: usize = 200;

/// A tree-sitter query, compiled when first used.
type Compiled = LazyLock<Option<Query>>;
/// Captures each fenced code block.
static CODE_BLOCKS: Compiled = LazyLock::new(|| compile(include_str!("../../queries/context.scm")));
/// Captures, for each heading, its section and then its title.
static OUTLINE: Compiled = LazyLock::new(|| compile(include_str!("../../queries/outline.scm")));
static FOLDS: Compiled = LazyLock::new(|| compile(include_str!("../../queries/folds.scm")));
static SELECTIONS: Compiled = LazyLock::new(|| compile(include_str!("../../queries/selections.scm")));

fn compile(source: &str) -> Option<Query> {
    Query::new(&tree_sitter_md::LANGUAGE.into(), source).inspect_err(|error| tracing::error!("{error}")).ok()
}

pub struct Document {
    rope: Rope,
    tree: Option<Tree>,
    /// Whether `tree` is up to date with `rope`. An outdated tree is kept, as the next parse reuses most of it.
    is_parsed: bool,
    /// Holds a parse that ran out of time, which the next request resumes.
    parser: Parser,
}

impl Document {
    pub fn new(text: &str) -> Self {
        let mut parser = Parser::new();
        if let Err(error) = parser.set_language(&tree_sitter_md::LANGUAGE.into()) {
            tracing::error!("{error}");
        }
        Self { rope: Rope::from_str(text), tree: None, is_parsed: false, parser }
    }

    pub fn text(&self) -> String {
        String::from(&self.rope)
    }

    /// The offset of a line and column, clamped to the line and to the document.
    pub fn offset(&self, line: usize, column: usize, unit: Unit) -> usize {
        let Some(slice) = self.rope.get_line(line) else { return self.rope.len_bytes() };
        let text = std::borrow::Cow::from(slice);
        self.rope.line_to_byte(line) + unit.advance(text.trim_end_matches(['\n', '\r']), column)
    }

    /// Puts `text` in the place of `span`, and tells the syntax tree which part is outdated.
    pub fn replace(&mut self, span: Span, text: &str) {
        let char_at = |offset: usize| self.rope.byte_to_char(offset.min(self.rope.len_bytes()));
        let first = char_at(span.start());
        let last = char_at(span.end());
        let start_byte = self.rope.char_to_byte(first);
        let old_end_byte = self.rope.char_to_byte(last);
        let start_position = self.point(start_byte);
        let old_end_position = self.point(old_end_byte);
        self.rope.remove(first..last);
        self.rope.insert(first, text);
        let new_end_byte = start_byte + text.len();
        let new_end_position = self.point(new_end_byte);
        if let Some(tree) = &mut self.tree {
            tree.edit(&InputEdit {
                start_byte,
                old_end_byte,
                new_end_byte,
                start_position,
                old_end_position,
                new_end_position,
            });
        }
        // An unfinished parse was of the old text, so it must not be resumed.
        self.parser.reset();
        self.is_parsed = false;
    }

    fn point(&self, offset: usize) -> Point {
        let row = self.rope.byte_to_line(offset);
        Point::new(row, offset - self.rope.line_to_byte(row))
    }

    /// Returns the tree of `text`, the document's current text. `None` if it is too deep or too slow to parse.
    pub fn syntax<'a>(&'a mut self, text: &'a str, time_limit: Duration) -> Option<SyntaxTree<'a>> {
        if !self.is_parsed {
            if nests_too_deep(text) {
                return None;
            }
            let deadline = Instant::now() + time_limit;
            let mut in_time = |_: &_| {
                if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            let options = ParseOptions::new().progress_callback(&mut in_time);
            let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
            self.tree = Some(self.parser.parse_with_options(&mut read, self.tree.as_ref(), Some(options))?);
            self.is_parsed = true;
        }
        Some(SyntaxTree { tree: self.tree.as_ref()?, text })
    }
}

/// Whether any line may be inside too many blocks. Each enclosing block takes at least one column of markers or
/// indentation.
fn nests_too_deep(text: &str) -> bool {
    let width = |line: &str| -> usize {
        // These are the characters of indentation, of a quote's `>` and of list markers such as `-` and `1.`. A list
        // marker is counted by the space after it.
        let markers = line.bytes().take_while(|b| b" \t>-+*.)".contains(b) || b.is_ascii_digit());
        markers.map(|b| if b == b'\t' { 4 } else { usize::from(b == b' ' || b == b'>') }).sum()
    };
    super::text::lines(text).any(|line| width(line.text) > MAX_NESTING)
}

/// An up-to-date syntax tree, with the text that it was parsed from.
pub struct SyntaxTree<'a> {
    tree: &'a Tree,
    text: &'a str,
}

/// A heading with the text below it.
pub struct Section {
    pub extent: Span,
    /// The words of the heading.
    pub title: Span,
}

impl SyntaxTree<'_> {
    /// Whether `offset` is inside a fenced code block.
    pub fn in_code(&self, offset: usize) -> bool {
        // The end of a closed block is the start of the next line, which is outside it.
        let blocks = self.first_captures(&CODE_BLOCKS, Some(offset));
        blocks.iter().any(|span| span.start() < offset && offset < span.end())
    }

    pub fn outline(&self) -> Vec<Section> {
        let headings = self.matches(&OUTLINE, None);
        headings
            .iter()
            .filter_map(|spans| Some(Section { extent: *spans.first()?, title: *spans.get(1)? }))
            .collect()
    }

    /// Returns the blocks that the editor can fold.
    pub fn folds(&self) -> Vec<Span> {
        self.first_captures(&FOLDS, None)
    }

    /// Returns the blocks around `offset` through which the editor's "expand selection" can go.
    pub fn selections(&self, offset: usize) -> Vec<Span> {
        self.first_captures(&SELECTIONS, Some(offset))
    }

    fn first_captures(&self, query: &Compiled, at: Option<usize>) -> Vec<Span> {
        self.matches(query, at).into_iter().filter_map(|spans| spans.first().copied()).collect()
    }

    /// Runs a query, near the offset `at` or over the whole text. Returns the captured spans of each match.
    fn matches(&self, query: &Compiled, at: Option<usize>) -> Vec<Vec<Span>> {
        let Some(query) = query.as_ref() else { return Vec::new() };
        let mut cursor = QueryCursor::new();
        if let Some(offset) = at {
            // A byte on each side is included, so that a block which only touches the offset matches too.
            cursor.set_byte_range(offset.saturating_sub(1)..offset + 1);
        }
        let matches = cursor.matches(query, self.tree.root_node(), self.text.as_bytes());
        let span_of = |capture: &tree_sitter::QueryCapture| Span::from(capture.node.byte_range());
        matches.map_deref(|matched| matched.captures().iter().map(span_of).collect()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    #[test]
    fn every_query_compiles() {
        assert!([&CODE_BLOCKS, &OUTLINE, &FOLDS, &SELECTIONS].iter().all(|query| query.is_some()));
    }

    #[test]
    fn the_tree_follows_edits() {
        let mut document = Document::new("# One\n\ntext 😀\n");
        assert!(!document.syntax(&document.text(), PATIENCE).unwrap().in_code(9));
        document.replace(Span::at(7), "## Two\n```\n");
        let text = document.text();
        let syntax = document.syntax(&text, PATIENCE).unwrap();
        assert!(syntax.in_code(20));
        assert_eq!(
            syntax.outline().iter().map(|section| section.title.of(&text)).collect::<Vec<_>>(),
            ["One", "Two"]
        );
    }

    #[test]
    fn positions_past_the_end_are_clamped() {
        let document = Document::new("😀a\r\nb");
        assert_eq!([document.offset(0, 99, Unit::Utf16), document.offset(9, 0, Unit::Utf16)], [5, 8]);
    }

    #[test]
    fn nesting_that_would_abort_the_parser_gives_no_shape() {
        for text in [">".repeat(5000), "- ".repeat(5000), "1. ".repeat(5000)] {
            assert!(Document::new(&text).syntax(&text, PATIENCE).is_none());
        }
    }
}
