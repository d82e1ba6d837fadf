//! Renders a note's Markdown. Its HTML stays text, no image is fetched, and a link leads to a note, to the web, or nowhere.

use std::collections::{BTreeMap, VecDeque};

use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

use super::urls;
use crate::note::PublicText;
use crate::note::mask::MASKED;
use crate::syntax::escape::{is_invisible, percent_decoded};
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::strip_prefix_any_case;
use crate::syntax::words::anchor;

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
}

/// What is needed, beside its text, to render one note.
#[derive(Default)]
pub struct Renderer<'a> {
    /// The random path below which the viewer's pages lie. Every link to a note must start with it.
    pub root: &'a str,
    /// Each link's target as it is written, and the path of the note that it leads to.
    pub links: BTreeMap<&'a str, &'a str>,
    /// The findings to show in the text, in order, each with its zero-based line. A finding is drawn after the block
    /// that holds its line.
    pub findings: VecDeque<(usize, Markup)>,
    /// The note's title. The page shows it above the text, so a top heading that repeats it is hidden.
    pub title: &'a str,
    /// Whether the text is quoted within another page. Its headings are then rendered as paragraphs.
    pub is_excerpt: bool,
}

/// Renders the start of a note, to be shown within another page.
pub fn excerpt(text: &PublicText) -> Markup {
    Renderer { is_excerpt: true, ..Renderer::default() }.render(text)
}

/// Renders one line, such as a message or a description, in which only backticks mean anything.
pub fn with_code(text: &str) -> Markup {
    let text = with_invisibles_shown(text);
    // With an odd number of backticks, all of them stay text.
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let parts = text.split(|c| c == '`' && is_paired).enumerate();
    // Between backticks, the parts are text and code by turns.
    let events =
        parts.map(
            |(at, part)| {
                if at.is_multiple_of(2) { Event::Text(part.into()) } else { Event::Code(part.into()) }
            },
        );
    let mut markup = String::new();
    html::push_html(&mut markup, events);
    Markup(markup)
}

impl Renderer<'_> {
    /// Renders the text, with each finding below the block that it is about.
    pub fn render(mut self, text: &PublicText) -> Markup {
        // The asterisks that stand for masked text would be read as emphasis, or as a horizontal line.
        let text = with_invisibles_shown(&text.replace(MASKED, "••••••••"));
        let lines = LineIndex::new(&text, Unit::Byte);
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_WIKILINKS;
        let parsed: Vec<_> = Parser::new_ext(&text, options).into_offset_iter().collect();
        let mut events = Vec::new();
        let mut closing_events = Vec::new();
        for (position, (event, range)) in parsed.iter().enumerate() {
            let line_after = || lines.line(range.end.saturating_sub(1)) + 1;
            // Findings are drawn before a list starts and before an item ends, as a list may hold nothing but items.
            match event {
                Event::Start(Tag::List(_)) => events.extend(self.findings_before(lines.line(range.start))),
                Event::End(TagEnd::Item) => events.extend(self.findings_before(line_after())),
                _ => {}
            }
            let rest = parsed.iter().skip(position + 1).map(|(event, _)| event);
            events.push(self.made_safe(event.clone(), rest, &mut closing_events));
            if let Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::Table
                | TagEnd::HtmlBlock,
            ) = event
            {
                events.extend(self.findings_before(line_after()));
            }
        }
        // Any findings that are left go at the end.
        events.extend(self.findings_before(usize::MAX));
        let mut markup = String::new();
        html::push_html(&mut markup, events.into_iter());
        Markup(markup)
    }

    /// Takes the findings that lie above `line` and have not been drawn yet.
    fn findings_before(&mut self, line: usize) -> Vec<Event<'static>> {
        let due = self.findings.partition_point(|(at, _)| *at < line);
        self.findings.drain(..due).map(|(_, finding)| Event::Html(finding.0.into())).collect()
    }

    /// Returns what to render in place of `event`: the note's own HTML becomes text, an image its description, and a
    /// link keeps only an allowed address. `rest` are the events that follow, and `closing_events` holds the closing event
    /// of each link or image that is open.
    fn made_safe<'t>(
        &self,
        event: Event<'t>,
        rest: impl Iterator<Item = &'t Event<'t>>,
        closing_events: &mut Vec<Event<'t>>,
    ) -> Event<'t> {
        let raw_html = |markup: &'static str| Event::InlineHtml(markup.into());
        match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => raw_html("<pre class=\"markup\">"),
            Event::End(TagEnd::HtmlBlock) => raw_html("</pre>"),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => match self.address(&dest_url) {
                Some(address) => {
                    closing_events.push(Event::End(TagEnd::Link));
                    Event::Start(Tag::Link {
                        link_type,
                        dest_url: address.into(),
                        title: "".into(),
                        id: "".into(),
                    })
                }
                None => {
                    closing_events.push(raw_html("</span>"));
                    raw_html("<span class=\"dead-link\">")
                }
            },
            Event::Start(Tag::Image { .. }) => {
                closing_events.push(raw_html("]</span>"));
                raw_html("<span class=\"dead-link\">[image: ")
            }
            Event::End(TagEnd::Link | TagEnd::Image) => closing_events.pop().unwrap_or(raw_html("")),
            Event::Start(Tag::Heading { .. }) if self.is_excerpt => raw_html("<p class=\"heading\">"),
            Event::End(TagEnd::Heading(_)) if self.is_excerpt => raw_html("</p>"),
            Event::Start(Tag::Heading { level, .. }) => {
                let text = heading_text(rest);
                let id = Some(heading_id(&text).into());
                let repeats_title = level == HeadingLevel::H1 && text == self.title;
                // The style sheet hides the class `unseen`.
                let classes = if repeats_title { vec!["unseen".into()] } else { Vec::new() };
                Event::Start(Tag::Heading { level: at_most_h2(level), id, classes, attrs: Vec::new() })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(at_most_h2(level))),
            // The content security policy forbids the inline styles of aligned columns.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            // This drops the block's language, which would put the note's text into a `class`.
            Event::Start(Tag::CodeBlock(_)) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
            other => other,
        }
    }

    /// Returns the URL for a link's target. `None` if it is neither a web or mail address, nor a heading, nor a
    /// note.
    fn address(&self, target: &str) -> Option<String> {
        if ["https://", "http://", "mailto:"]
            .iter()
            .any(|scheme| strip_prefix_any_case(target, scheme).is_some())
        {
            return Some(target.to_owned());
        }
        let (path, fragment) = target.split_once('#').unwrap_or((target, ""));
        let heading = if fragment.is_empty() {
            String::new()
        } else {
            format!("#{}", heading_id(&percent_decoded(fragment)))
        };
        if path.is_empty() {
            return if heading.is_empty() { None } else { Some(heading) };
        }
        let note = self.links.get(path.trim()).or_else(|| self.links.get(&*percent_decoded(path)))?;
        Some(format!("{}{}{heading}", self.root, urls::note(note)))
    }
}

/// Returns a heading's HTML id. The prefix keeps a note from taking an id of the page's own.
fn heading_id(title: &str) -> String {
    format!("at-{}", anchor(title))
}

fn heading_text<'t>(events: impl Iterator<Item = &'t Event<'t>>) -> String {
    let inside = events.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    inside
        .filter_map(
            |event| if let Event::Text(text) | Event::Code(text) = event { Some(&**text) } else { None },
        )
        .collect()
}

/// Turns `h1` into `h2`, as the page's own title is its only first-level heading.
fn at_most_h2(level: HeadingLevel) -> HeadingLevel {
    level.max(HeadingLevel::H2)
}

/// Replaces each invisible character with U+FFFD. The agent reads what a browser would hide, so the user should see
/// it.
pub fn with_invisibles_shown(text: &str) -> String {
    // The joiners and the emoji selector are a normal part of emoji and of some scripts.
    let is_hidden = |c: char| is_invisible(c) && !matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe0f}');
    text.chars().map(|c| if is_hidden(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(text: &'static str) -> String {
        Renderer { links: [("b.md", "memory/b c.md"), ("b", "memory/b c.md")].into(), ..Renderer::default() }
            .render(&text.into())
            .0
    }

    #[test]
    fn html_images_and_script_links_stay_text() {
        let markup = rendered(
            "<script>go()</script>\n\n<img src=x onerror=go()> [a](JavaScript:go()) [b](data:text/html,x) \
             ![c](https://example.com/c.png) <javascript:go()> [d](//example.com) [e](/undo)",
        );
        for banned in ["<script", "<img", "href", "src=\""] {
            assert!(!markup.contains(banned), "{banned} in {markup}");
        }
        assert!(markup.contains("&lt;script&gt;go()") && markup.contains("[image: c]"), "{markup}");
    }

    #[test]
    fn a_link_leads_to_its_note_and_heading() {
        assert_eq!(
            rendered("# Top `x`\n[a](b.md#Some-Part) [[b]] [c](#top-x)"),
            "<h2 id=\"at-top-x\">Top <code>x</code></h2>\n<p><a href=\"/note/memory/b%20c.md#at-some-part\">a</a> \
             <a href=\"/note/memory/b%20c.md\">b</a> <a href=\"#at-top-x\">c</a></p>\n"
        );
    }

    #[test]
    fn a_remark_follows_the_block_or_item_of_its_line() {
        let findings = [(0, "A"), (3, "B"), (9, "C")].map(|(line, text)| (line, Markup(text.into()))).into();
        let markup = Renderer { findings, ..Renderer::default() }.render(&"one\ntwo\n\n- x\n- y\n".into()).0;
        assert_eq!(markup.replace('\n', ""), "<p>onetwo</p>A<ul><li>xB</li><li>y</li></ul>C");
    }
}
