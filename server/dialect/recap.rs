//! Reads the `<summary>` XML that a model writes at the end of a session, from which a recap note is made.
//!
//! Models put remarks around that XML and bare `<` and `&` inside it, so only the known tags are read as tags. In this
//! file, `lower` is the XML in ASCII lower case, which has the same offsets.
//!
//! ```text
//! <summary>
//!   <request>Fix the login</request>
//!   <learned>Tokens expire after an hour</learned>
//! </summary>
//! ```

use std::ops::Range;

use crate::note::Note;
use crate::note::privacy::{CLOSE, OPEN};
use crate::syntax::dates::date_in;
use crate::syntax::text::line_at;
use crate::syntax::{Slice, Span};

const MAX_TAG_BYTES: usize = 200;

/// Each XML element and the section it becomes.
pub const SECTIONS: [(&str, &str); 6] = [
    ("request", REQUEST),
    ("investigated", "Investigated"),
    ("learned", "Learned"),
    ("completed", "Completed"),
    ("next_steps", NEXT_STEPS),
    ("notes", "Notes"),
];
pub const REQUEST: &str = "Request";
pub const NEXT_STEPS: &str = "Next steps";

/// Returns the day of a recap's session, from its `date` or else its file name.
pub fn date_of(recap: &Note) -> Option<jiff::civil::Date> {
    recap.value("date").and_then(|date| date_in(&date.text)).or_else(|| date_in(recap.card.file_name()))
}

/// Returns the sections of the summary that say something, in their fixed order. No word is dropped:
/// a repeated element or summary joins the first, and text outside any element goes to the last section.
pub fn read_summary(xml: &str) -> Vec<(&'static str, String)> {
    /// How many `<summary` tags are tried, from the end.
    const MAX_CANDIDATES: usize = 16;
    let lower = xml.to_ascii_lowercase();
    // The model's remarks may name the tag or show a blank template, and it may write two summaries. So each
    // `<summary` is judged, from the last to the first.
    // `end` is the start of the summary that was read last, where an earlier summary must stop.
    let mut end = xml.len();
    // Each part is an index in `SECTIONS` and a text for that section.
    let mut parts = Vec::new();
    for (at, _) in lower.rmatch_indices("<summary").take(MAX_CANDIDATES) {
        // A real `<summary>` tag must start at `at`, and `<summary-x>` is not one.
        let Some(Range { start: 0, end: tag_len }) =
            find_opening_tag(lower.after(at).before(MAX_TAG_BYTES), "summary")
        else {
            continue;
        };
        let rest = lower.before(end).after(at + tag_len);
        // A `<summary>` that is only quoted inside a section is followed by that section's closing tag.
        let past_its_end = rest.split_once("</summary>").map_or("", |(_, after)| after);
        let is_quoted = || closes_before_it_opens(past_its_end) && is_in_a_section(lower.before(at));
        // Skips a `<summary>` that no section follows, and one that is only mentioned inside a section.
        if next_section(rest).is_none() || closes_before_it_opens(rest) || is_quoted() {
            continue;
        }
        let len = rest.rfind("</summary>").unwrap_or(rest.len());
        parts.splice(..0, elements(xml, &lower, Span::sized(at + tag_len, len)));
        end = at;
    }
    let sections = SECTIONS.iter().enumerate().map(|(index, (_, title))| {
        let texts = parts.iter().filter(|(section, _)| *section == index).map(|(_, text)| text.as_str());
        (*title, texts.collect::<Vec<_>>().join("\n\n"))
    });
    sections.filter(|(_, text)| !text.is_empty()).collect()
}

/// Whether the first section tag in `lower` is a closing one.
fn closes_before_it_opens(lower: &str) -> bool {
    let close = SECTIONS.iter().filter_map(|(tag, _)| lower.find(&format!("</{tag}>"))).min();
    close.is_some_and(|close| next_section(lower).is_none_or(|open| close < open.start))
}

/// Whether a section is open at the end of `lower`.
fn is_in_a_section(lower: &str) -> bool {
    SECTIONS.iter().any(|(tag, _)| lower.rfind(&format!("<{tag}>")) > lower.rfind(&format!("</{tag}>")))
}

/// Returns each stretch of one summary's text that says something, with the index of its section. `unread` is the
/// summary's contents, and shrinks as they are read.
fn elements(xml: &str, lower: &str, mut unread: Span) -> Vec<(usize, String)> {
    const MAX_ELEMENTS: usize = 200;
    let mut parts: Vec<(usize, Span)> = Vec::new();
    // Text outside any section goes to the last one, "Notes".
    let stray = |span: Span| is_more_than_tags(span.of(xml)).then_some((SECTIONS.len() - 1, span));
    for _ in 0..MAX_ELEMENTS {
        let Some(SectionTag { section, start: tag_start, end: tag_end }) = next_section(unread.of(lower))
        else {
            break;
        };
        let rest = unread.of(lower).after(tag_end);
        let close = format!("</{}>", SECTIONS.get(section).map_or("", |(tag, _)| tag));
        // An element with no closing tag runs to the next section. `len` is the length of its contents, and
        // `len_with_closing_tag` includes the closing tag.
        let closed = rest.find(&close).map(|len| (len, len + close.len()));
        let (len, len_with_closing_tag) = closed.unwrap_or_else(|| {
            next_section(rest).map_or((rest.len(), rest.len()), |next| (next.start, next.start))
        });
        parts.extend(stray(Span::sized(unread.start(), tag_start)));
        parts.push((section, Span::sized(unread.start() + tag_end, len)));
        unread = Span::new(unread.start() + tag_end + len_with_closing_tag, unread.end());
    }
    parts.extend(stray(unread));
    let texts = parts.into_iter().filter_map(|(section, span)| {
        let text = text_of(span.of(xml), line_at(xml, span.start()).indent());
        // Dots alone, as in `<notes>…</notes>`, are a placeholder that the model did not fill in.
        if !matches!(text.as_str(), "" | "…" | "...") {
            Some((section, keep_private(lower, span, text)))
        } else {
            None
        }
    });
    texts.collect()
}

/// Returns `text`, the contents of `span`, with `<private>` tags added if a private block opens before the span or
/// closes after it. Otherwise the text would lose its privacy when it is cut out. A tag after a backtick is only
/// quoted.
fn keep_private(lower: &str, span: Span, text: String) -> String {
    let is_open_at = |offset: usize| {
        let head = lower.before(offset);
        let last =
            |tag| head.rmatch_indices(tag).map(|(at, _)| at).find(|&at| !head.before(at).ends_with('`'));
        last(OPEN) > last(CLOSE)
    };
    let opening = if is_open_at(span.start()) { format!("{OPEN}\n") } else { String::new() };
    let closing = if is_open_at(span.end()) { format!("\n{CLOSE}") } else { String::new() };
    opening + &text + &closing
}

/// The opening tag of a section.
struct SectionTag {
    /// The index in `SECTIONS`.
    section: usize,
    start: usize,
    end: usize,
}

/// Returns the first tag in `lower` that opens a section.
fn next_section(lower: &str) -> Option<SectionTag> {
    let tags = SECTIONS.iter().enumerate().filter_map(|(section, (name, _))| {
        let Range { start, end } = find_opening_tag(lower, name)?;
        Some(SectionTag { section, start, end })
    });
    tags.min_by_key(|tag| tag.start)
}

/// Returns where the first `<tag>` starts and ends.
fn find_opening_tag(lower: &str, tag: &str) -> Option<Range<usize>> {
    lower.match_indices(&format!("<{tag}")).find_map(|(at, name)| {
        let (attributes, _) = lower.after(at + name.len()).before(MAX_TAG_BYTES).split_once('>')?;
        // Without the space it is a tag with a longer name. One that closes itself, as `<notes />` does, opens nothing.
        let is_tag = attributes.is_empty() || (attributes.starts_with(' ') && !attributes.ends_with('/'));
        is_tag.then_some(at..at + name.len() + attributes.len() + 1)
    })
}

/// Whether the XML holds any words. A tag with an attribute, such as `<file path="a.rs"/>`, counts.
fn is_more_than_tags(xml: &str) -> bool {
    let mut parts = xml.split('<');
    let first = parts.next();
    let after_tags = parts.map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    xml.contains('=') || after_tags.chain(first).any(|text| text.contains(char::is_alphanumeric))
}

/// Returns an element's contents as Markdown: unindented, and with entities decoded unless they are CDATA.
/// `tag_indent` is the indentation of the line that they start on.
fn text_of(raw: &str, tag_indent: usize) -> String {
    const ENTITIES: [(&str, &str); 6] =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&#39;", "'"), ("&amp;", "&")];
    if let Some(data) = raw.trim().strip_prefix("<![CDATA[").and_then(|data| data.strip_suffix("]]>")) {
        return dedent(data, tag_indent);
    }
    ENTITIES.iter().fold(dedent(raw, tag_indent), |text, (entity, character)| text.replace(entity, character))
}

/// Takes off the XML's indentation, which Markdown would read as code.
fn dedent(text: &str, tag_indent: usize) -> String {
    let below = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let indent = below.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    // Below text that starts on the tag's own line, any further indentation is the writer's.
    let starts_at_once = text.lines().next().is_some_and(|first| !first.trim().is_empty());
    let indent = if starts_at_once { indent.min(tag_indent) } else { indent };
    let lines = text.lines().take(1).chain(text.lines().skip(1).map(|line| line.after(indent)));
    lines.map(str::trim_end).collect::<Vec<_>>().join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn xml_is_read_as_models_write_it() {
        let xml = "I use a <summary> tag:\n```xml\n<summary><request>…</request></summary>\n<Summary>\n  <request>Fix a &amp; b</request>\n  <learned>\n    - Vec<T> & a <summary> tag\n      - n < 5\n  </learned>\n  <notes/>\n  <completed>Left open\n  <next_steps><![CDATA[&lt;]]></next_steps>\n</Summary>\n```";
        let expected = [
            ("Request", "Fix a & b"),
            ("Learned", "- Vec<T> & a <summary> tag\n  - n < 5"),
            ("Completed", "Left open"),
            ("Next steps", "&lt;"),
        ];
        assert_eq!(read_summary(xml), expected.map(|(title, text)| (title, text.to_owned())));
    }

    #[test]
    fn repeated_and_unknown_elements_lose_no_word() {
        let xml = "<summary><learned>one</learned><files>a.rs</files><learned>two</learned></summary>";
        assert_eq!(
            read_summary(xml),
            [("Learned", "one\n\ntwo".to_owned()), ("Notes", "<files>a.rs</files>".to_owned())]
        );
    }

    #[test]
    fn a_summary_cut_short_keeps_what_it_has() {
        assert_eq!(read_summary("<summary><request>Go"), [("Request", "Go".to_owned())]);
        assert!(read_summary("<details><summary>Notes</summary>").is_empty());
    }

    #[test]
    fn nesting_attributes_and_a_quoted_summary_are_kept() {
        let learned = "- a\n  - b: <summary><request>c</request></summary> d";
        let xml = format!("<summary><learned>{learned}</learned><file path=\"e.rs\"/></summary>");
        assert_eq!(
            read_summary(&xml),
            [("Learned", learned.to_owned()), ("Notes", "<file path=\"e.rs\"/>".to_owned())]
        );
    }

    #[test]
    fn a_private_block_around_a_section_keeps_it_private() {
        let sections =
            [("Request", "<private>\nWalnut\n</private>".to_owned()), ("Learned", "Open".to_owned())];
        let xml = "`<private>` <summary><private><request>Walnut</request></private><learned>Open</learned></summary>";
        assert_eq!(read_summary(xml), sections);
        assert_eq!(
            read_summary("<private><summary><request>Walnut</request></summary></private>"),
            sections[..1]
        );
    }
}
