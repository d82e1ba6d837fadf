//! Renders a note's Markdown. Its HTML stays text, no image is fetched, and a link leads to a note, to the web, or
//! nowhere.
//!
//! - `elements`: what each element of the text becomes.
//! - `links`: where a link leads, and the ids of headings.

mod elements;
mod links;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset, html};

use crate::note::PublicText;
use crate::note::mask::MASKED;
use crate::syntax::escape::is_invisible;
use crate::syntax::position::{LineIndex, Unit};
use elements::{Converter, raw_html, with_paths_as_written};
pub use links::Links;

/// Stands for a secret. The asterisks of `MASKED` would be read as emphasis, or as a horizontal line.
const MASKED_AS_DOTS: &str = "••••••••";

/// Markup that is safe to put into a page as it is. Only this module makes it from a note's text.
pub struct Markup(String);

impl std::fmt::Display for Markup {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl askama::filters::HtmlSafe for Markup {}

impl Markup {
    /// Renders a template, which escapes the text that it is given.
    pub fn of(template: &impl askama::Template) -> Self {
        Self(template.render().unwrap_or_default())
    }

    fn of_events<'t>(events: impl IntoIterator<Item = Event<'t>>) -> Self {
        let mut markup = String::new();
        html::push_html(&mut markup, events.into_iter());
        Self(markup)
    }
}

/// What is needed, beside its text, to render one note.
#[derive(Default)]
pub struct Renderer<'a> {
    pub links: Links<'a>,
    /// The findings to show in the text, in order, each with its zero-based line. A finding is drawn after the block
    /// that holds its line.
    pub findings: VecDeque<(usize, Markup)>,
    /// The zero-based line that the reader was sent to. Its block is highlighted, and the fragment `#line` leads there.
    pub marked_line: Option<usize>,
    /// The note's title. The page shows it above the text, so a top heading that repeats it is hidden.
    pub title: &'a str,
    /// Whether the text is quoted within another page. It then gets no ids: its headings are rendered as paragraphs,
    /// and its footnotes as they are written.
    pub is_excerpt: bool,
}

/// Renders the start of a note, or a message, to be shown within another page.
pub fn excerpt(text: &PublicText) -> Markup {
    Renderer { is_excerpt: true, ..Renderer::default() }.render(&text.clone().map(with_cut_code_closed))
}

/// Renders one line, such as a message or a description, in which only backticks mean anything.
pub fn with_code(text: &str) -> Markup {
    let text = with_invisibles_shown(&with_cut_code_closed(text));
    // With an odd number of backticks, all of them stay text.
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let parts = text.split(|c| c == '`' && is_paired).enumerate();
    // Between backticks, the parts are text and code by turns.
    Markup::of_events(parts.map(|(at, part)| {
        if at.is_multiple_of(2) { Event::Text(part.into()) } else { Event::Code(part.into()) }
    }))
}

/// Gives back its backtick to code that a cut has left open, as in "Run `npm te…" or "…pm test` first".
fn with_cut_code_closed(text: &str) -> String {
    let close = |line: &str| {
        let is_open = !line.matches('`').count().is_multiple_of(2) && !line.trim_start().starts_with("```");
        if is_open && line.ends_with('…') && (!line.starts_with('…') || !first_backtick_closes(line)) {
            format!("{line}`")
        } else if is_open && line.starts_with('…') {
            format!("`{line}")
        } else {
            line.to_owned()
        }
    };
    text.split('\n').map(close).collect::<Vec<_>>().join("\n")
}

/// A backtick that opens code follows a space or a bracket, and one that closes code follows the code.
fn first_backtick_closes(line: &str) -> bool {
    line.split('`').next().is_some_and(|before| !before.ends_with([' ', '(', '…']))
}

impl Renderer<'_> {
    /// Renders the text, with each finding below the block that it is about.
    pub fn render(mut self, text: &PublicText) -> Markup {
        let text = with_invisibles_shown(&text.replace(MASKED, MASKED_AS_DOTS));
        let lines = LineIndex::new(&text, Unit::Byte);
        // The parser cuts text at each `_` or `&`, so the pieces are merged for a bare link to be found whole.
        let parser = Parser::new_ext(&text, self.options()).into_offset_iter();
        let parsed: Vec<_> =
            TextMergeWithOffset::new(parser.map(|it| with_paths_as_written(&text, it))).collect();
        let mut converter = if self.is_excerpt {
            Converter::for_excerpt(&text)
        } else {
            Converter::for_note(&text, std::mem::take(&mut self.links), self.title)
        };
        let mut events = Vec::new();
        for (position, (event, range)) in parsed.iter().enumerate() {
            let line_after = lines.line(range.end.saturating_sub(1)) + 1;
            // Findings are drawn before a list starts and before an item ends, as a list may hold nothing but items.
            match event {
                Event::Start(Tag::List(_)) => events.extend(self.findings_before(lines.line(range.start))),
                Event::End(TagEnd::Item) => events.extend(self.findings_before(line_after)),
                Event::Text(_) | Event::Code(_) | Event::Html(_) | Event::InlineHtml(_) => {
                    events.extend(self.mark_before(line_after));
                }
                _ => {}
            }
            let rest = parsed.get(position + 1..).unwrap_or_default();
            events.extend(converter.convert(event.clone(), range.clone().into(), rest));
            if let Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::Table
                | TagEnd::HtmlBlock,
            ) = event
            {
                events.extend(self.findings_before(line_after));
            }
        }
        // Any findings that are left go at the end.
        events.extend(self.findings_before(usize::MAX));
        Markup::of_events(events)
    }

    fn options(&self) -> Options {
        // `ENABLE_GFM` adds GitHub's alerts, such as `> [!WARNING]`.
        let mut options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_WIKILINKS
            | Options::ENABLE_GFM;
        options.set(Options::ENABLE_FOOTNOTES, !self.is_excerpt);
        options
    }

    /// Takes the findings that lie above `line` and have not been drawn yet.
    fn findings_before(&mut self, line: usize) -> Vec<Event<'static>> {
        let due = self.findings.partition_point(|(at, _)| *at < line);
        self.findings.drain(..due).map(|(_, finding)| Event::Html(finding.0.into())).collect()
    }

    /// Takes the mark of `marked_line`, if that lies above `line` and has not been drawn yet.
    fn mark_before(&mut self, line: usize) -> Option<Event<'static>> {
        self.marked_line.take_if(|marked| *marked < line)?;
        Some(raw_html("<span id=\"line\"></span>"))
    }
}

/// Replaces each invisible character with U+FFFD. The agent reads what a browser would hide, so the user should see
/// it.
pub fn with_invisibles_shown(text: &str) -> String {
    // The joiners and the emoji selector are a normal part of emoji and of some scripts.
    let is_hidden = |c: char| is_invisible(c) && !matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe0f}');
    text.chars().map(|c| if is_hidden(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}
