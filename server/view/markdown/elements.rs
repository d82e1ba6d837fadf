//! Decides what each element of a note's Markdown becomes on the page. The note's text never reaches a tag, a class or
//! a style, and `prose.css` has the styles for the classes here.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Alignment, BlockQuoteKind, CowStr, Event, HeadingLevel, LinkType, Tag, TagEnd};
use regex::Regex;

use super::links::{HeadingIds, Links, link_start};
use crate::syntax::{Slice, Span};
use crate::view::urls;

/// A table cell with no more text than this stays on one line, so that `2026-05-04` or `12 ms` is not torn apart.
const MAX_SHORT_CELL_CHARS: usize = 20;
/// A cell with this much text gets a wide column, as a narrow one would make its row very tall.
const MIN_LONG_CELL_CHARS: usize = 80;

/// The start of a line that is meant to stand alone: a label such as `**Why:**` or `Status: `, a sign such as `✅`,
/// or the `|` or `├` of a drawing. Agents write such lines one below the other, and Markdown would run them together.
static OWN_LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^[ \t>]*(?:\*\*[^*\n]{1,60}(?::\*\*|\*\*:)|[A-Z][A-Za-z-]*(?: [A-Za-z]+)?: |[•✅❌⚠✓✗|─-╿])")
        .ok()
});

/// An event of the parser, with its place in the text.
type Parsed<'t> = (Event<'t>, Range<usize>);

/// Turns the parser's events, in their order, into those to render.
#[derive(Default)]
pub(super) struct Converter<'t> {
    text: &'t str,
    links: Links<'t>,
    /// The note's title, which the page shows above the text.
    title: &'t str,
    is_excerpt: bool,
    heading_ids: HeadingIds,
    /// The closing event of each link or image that is open.
    closing_events: Vec<Event<'t>>,
    is_in_code_block: bool,
    /// The alignment of each column of the table that is open, and the position of its row's next cell.
    columns: Vec<Alignment>,
    next_column: usize,
}

impl<'t> Converter<'t> {
    pub fn for_note(text: &'t str, links: Links<'t>, title: &'t str) -> Self {
        Self { text, links, title, ..Self::default() }
    }

    pub fn for_excerpt(text: &'t str) -> Self {
        Self { text, is_excerpt: true, ..Self::default() }
    }

    /// Returns what to render in place of `event`, which stands at `span`. `rest` are the events that follow.
    pub fn convert(&mut self, event: Event<'t>, span: Span, rest: &[Parsed<'t>]) -> Vec<Event<'t>> {
        let may_link = self.closing_events.is_empty() && !self.is_in_code_block;
        match event {
            Event::Start(tag) => self.start(tag, span, rest),
            Event::End(TagEnd::TableCell) => self.close_cell(span, rest),
            Event::End(tag) => self.end(tag),
            Event::Text(text) if may_link => self.links.with_bare_links(&text),
            // Serena's notes link one another with `mem:name` in backticks.
            Event::Code(code) if may_link && code.starts_with("mem:") => match self.links.address(&code) {
                Some(address) => vec![link_start(address), Event::Code(code), Event::End(TagEnd::Link)],
                None => vec![Event::Code(code)],
            },
            Event::Html(text) => vec![Event::Text(text)],
            Event::InlineHtml(text) => inline_html(text),
            Event::SoftBreak if self.starts_own_line(span.end()) => vec![raw_html("<br>")],
            Event::FootnoteReference(label) => vec![Event::FootnoteReference(footnote_id(&label))],
            Event::TaskListMarker(is_done) => vec![Event::Text(if is_done { "☑ " } else { "☐ " }.into())],
            other => vec![other],
        }
    }

    fn start(&mut self, tag: Tag<'t>, span: Span, rest: &[Parsed<'t>]) -> Vec<Event<'t>> {
        match tag {
            Tag::HtmlBlock => vec![raw_html("<pre class=\"markup\">")],
            Tag::Link { link_type, dest_url, .. } => vec![self.open_link(link_type, &dest_url)],
            Tag::Image { .. } => {
                self.closing_events.push(raw_html("]</span>"));
                vec![raw_html("<span class=\"dead-link\">[image: ")]
            }
            Tag::Heading { .. } if self.is_excerpt => vec![raw_html("<p class=\"heading\">")],
            Tag::Heading { level, .. } => vec![self.heading(level, span, rest)],
            Tag::BlockQuote(Some(kind)) => vec![
                Event::Start(tag),
                raw_html(format!("<p class=\"alert-title\">{}</p>", alert_title(kind))),
            ],
            Tag::FootnoteDefinition(label) => {
                vec![Event::Start(Tag::FootnoteDefinition(footnote_id(&label)))]
            }
            // Wide code and wide tables scroll, and `tabindex` lets the keyboard do that.
            Tag::CodeBlock(_) => {
                self.is_in_code_block = true;
                vec![raw_html("<pre tabindex=\"0\"><code>")]
            }
            Tag::Table(columns) => {
                // The content security policy forbids the inline styles that the parser gives to aligned columns.
                let unaligned = Tag::Table(vec![Alignment::None; columns.len()]);
                self.columns = columns;
                let frame = "<div class=\"table\" tabindex=\"0\" role=\"group\" aria-label=\"Table\">";
                vec![raw_html(frame), Event::Start(unaligned)]
            }
            Tag::TableHead | Tag::TableRow => {
                self.next_column = 0;
                vec![Event::Start(tag)]
            }
            Tag::TableCell => vec![Event::Start(tag), self.open_cell(rest)],
            other => vec![Event::Start(other)],
        }
    }

    fn end(&mut self, tag: TagEnd) -> Vec<Event<'t>> {
        match tag {
            TagEnd::HtmlBlock => vec![raw_html("</pre>")],
            TagEnd::Link | TagEnd::Image => Vec::from_iter(self.closing_events.pop()),
            TagEnd::Heading(_) if self.is_excerpt => vec![raw_html("</p>")],
            TagEnd::Heading(level) => vec![Event::End(TagEnd::Heading(at_most_h2(level)))],
            TagEnd::CodeBlock => {
                self.is_in_code_block = false;
                vec![Event::End(tag)]
            }
            TagEnd::Table => vec![Event::End(tag), raw_html("</div>")],
            other => vec![Event::End(other)],
        }
    }

    /// Returns the start of a link, or of plain text if its target is not allowed.
    fn open_link(&mut self, link_type: LinkType, target: &str) -> Event<'t> {
        let address = match link_type {
            LinkType::Email => Some(format!("mailto:{target}")),
            _ => self.links.address(target),
        };
        if let Some(address) = address {
            self.closing_events.push(Event::End(TagEnd::Link));
            link_start(address)
        } else if link_type == LinkType::Autolink {
            // The parser takes `<std::vec::Vec>` and `<REDACTED:token>` for links, and drops their brackets.
            self.closing_events.push(Event::Text(">".into()));
            Event::Text("<".into())
        } else {
            self.closing_events.push(raw_html("</span>"));
            raw_html("<span class=\"dead-link\">")
        }
    }

    fn heading(&mut self, level: HeadingLevel, span: Span, rest: &[Parsed]) -> Event<'t> {
        let id = self.heading_ids.add(&words_until(TagEnd::Heading(level), rest));
        let first_line = span.of(self.text).lines().next().unwrap_or_default();
        let repeats_title =
            level == HeadingLevel::H1 && first_line.trim_start_matches('#').trim() == self.title;
        // The style sheet hides the class `unseen`.
        let classes = if repeats_title { vec!["unseen".into()] } else { Vec::new() };
        Event::Start(Tag::Heading {
            level: at_most_h2(level),
            id: Some(id.into()),
            classes,
            attrs: Vec::new(),
        })
    }

    /// Returns the start of the box around a table cell's text, whose classes give its width and its alignment.
    fn open_cell(&mut self, rest: &[Parsed]) -> Event<'t> {
        let length = match words_until(TagEnd::TableCell, rest).chars().count() {
            ..=MAX_SHORT_CELL_CHARS => "short",
            MIN_LONG_CELL_CHARS.. => "long",
            _ => "medium",
        };
        let alignment = match self.columns.get(self.next_column) {
            Some(Alignment::Right) => " right",
            Some(Alignment::Center) => " centre",
            _ => "",
        };
        self.next_column += 1;
        raw_html(format!("<div class=\"{length}{alignment}\">"))
    }

    /// The parser drops what a row has beyond the table's columns, as after the `|` of a shell command. The agent
    /// reads that text, so it is added to the row's last cell.
    fn close_cell(&self, cell: Span, rest: &[Parsed]) -> Vec<Event<'t>> {
        let mut events = Vec::new();
        if let Some((Event::End(TagEnd::TableRow), row)) = rest.first() {
            let beyond = self.text.before(row.end).after(cell.end()).trim().trim_matches('|').trim();
            if !beyond.is_empty() {
                events.push(Event::Text(format!(" | {beyond}").into()));
            }
        }
        events.extend([raw_html("</div>"), Event::End(TagEnd::TableCell)]);
        events
    }

    fn starts_own_line(&self, offset: usize) -> bool {
        OWN_LINE.as_ref().is_some_and(|pattern| pattern.is_match(self.text.after(offset)))
    }
}

/// Turns the marks of emphasis back into text where they are a part of a path, as in `src/__init__.py` or
/// `src/*/test/*.py`.
pub(super) fn with_paths_as_written<'t>(text: &'t str, (event, range): Parsed<'t>) -> Parsed<'t> {
    let mark_len = match event {
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => 1,
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => 2,
        _ => return (event, range),
    };
    let written = Span::from(range.clone()).of(text);
    let before = text.before(range.start);
    let after = text.after(range.end);
    let is_in_path = if written.starts_with('_') {
        let has_extension = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_lowercase));
        before.ends_with('/') || after.starts_with('/') || has_extension
    } else {
        before.ends_with('/') && written.after(mark_len).starts_with('/')
    };
    if !is_in_path || written.contains(char::is_whitespace) {
        return (event, range);
    }
    let start = if matches!(event, Event::Start(_)) { range.start } else { range.end - mark_len };
    (Event::Text(written.before(mark_len).into()), start..start + mark_len)
}

/// Returns an event that is written to the page as it is. `markup` must hold none of the note's text.
pub(super) fn raw_html<'t>(markup: impl Into<CowStr<'t>>) -> Event<'t> {
    Event::InlineHtml(markup.into())
}

/// Shows a tag or a comment of the note as text. A `<br>`, which is a table cell's only line break, also breaks the line.
fn inline_html(text: CowStr<'_>) -> Vec<Event<'_>> {
    let end = if matches!(&*text, "<br>" | "<br/>" | "<br />") { "</span><br>" } else { "</span>" };
    vec![raw_html("<span class=\"markup\">"), Event::Text(text), raw_html(end)]
}

/// Returns the text of the events before the `end` of the element that they are in.
fn words_until(end: TagEnd, events: &[Parsed]) -> String {
    let inside = events.iter().map(|(event, _)| event).take_while(|event| **event != Event::End(end));
    let words = inside.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(&**text),
        _ => None,
    });
    words.collect()
}

/// Turns `h1` into `h2`, as the page's own title is its only first-level heading.
fn at_most_h2(level: HeadingLevel) -> HeadingLevel {
    level.max(HeadingLevel::H2)
}

/// Returns a footnote's HTML id. The prefix keeps a note from taking an id of the page's own.
fn footnote_id<'t>(label: &str) -> CowStr<'t> {
    format!("footnote-{}", urls::encoded(&label.to_lowercase())).into()
}

fn alert_title(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    }
}
