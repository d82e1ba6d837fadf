//! Finds the links, headings, code and comments in the body of a note, which is the Markdown after any front matter.
//! In these functions `text` is the whole file, and `body` is the offset at which the body starts.

use std::borrow::Cow;

use memchr::memmem;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::text::{rest_of_line, span_at};
use super::{Slice, Span};

#[derive(Clone, Debug, Default)]
pub struct Markdown {
    pub headings: Box<[Heading]>,
    /// Code spans and fences, in order. Indented code blocks are left out, as they are too often badly indented lists.
    pub code: Box<[Span]>,
    /// `<!-- … -->` outside code, in order.
    pub comments: Box<[Span]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Heading {
    pub level: u8,
    pub span: Span,
    pub title: Span,
}

/// A link as the Markdown has it. `note::Link` adds what it means.
#[derive(Clone, Copy, Debug)]
pub struct RawLink {
    pub span: Span,
    /// The destination as written, with any `#fragment`; in a wiki link, up to any `|alias`.
    pub target: Span,
    pub is_wiki: bool,
}

/// A link whose end the parser has not reached.
struct OpenLink {
    /// Whether it is `[text](path)`. A link such as `[text][label]` has its path in its definition.
    is_inline: bool,
    /// Where the link's text ends, as far as it has been read.
    text_end: usize,
}

impl Markdown {
    /// Returns the parts of `span` that are in no comment.
    pub fn outside_comments(&self, span: Span) -> Vec<Span> {
        let mut parts = Vec::new();
        let mut start = span.start();
        for comment in self.comments.iter().filter(|comment| comment.overlaps(span)) {
            parts.push(Span::new(start, comment.start()));
            start = comment.end();
        }
        parts.push(Span::new(start, span.end()));
        parts
    }

    /// Reads `text` from the offset `body` on. Also returns its links, in order: `[text](path)`, images, definitions
    /// such as `[label]: path`, `[[wiki links]]` and `<a href="path">`.
    pub fn read(text: &str, body: usize) -> (Self, Vec<RawLink>) {
        let mut source = without_private_tags(text.after(body));
        // The parser finds no fence among lines that end in a bare carriage return.
        if !source.contains('\n') && source.contains('\r') {
            source = source.replace('\r', "\n").into();
        }
        let mut headings = Vec::new();
        let mut code = Vec::new();
        let mut links = Vec::new();
        let mut events = Parser::new_ext(&source, Options::ENABLE_FOOTNOTES).into_offset_iter();
        let mut open_links: Vec<OpenLink> = Vec::new();
        for (event, range) in events.by_ref() {
            let span = Span::from(range).shifted(body);
            match event {
                Event::Start(Tag::Heading { level, .. }) => headings.push(heading(text, level as u8, span)),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) | Event::Code(_) => code.push(span),
                Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                    open_links
                        .push(OpenLink { is_inline: link_type == LinkType::Inline, text_end: span.start() });
                    continue;
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    if let Some(OpenLink { is_inline: true, text_end }) = open_links.pop() {
                        links.extend(link_after(text, span, text_end, "]("));
                    }
                }
                _ => {}
            }
            // The parser gives no position for a link's destination, so `link_after` searches for `](`. The link's text
            // may hold `](` too, so the search must start where that text ends.
            if let Some(link) = open_links.last_mut() {
                link.text_end = span.end().max(link.text_end);
            }
        }
        for (_, definition) in events.reference_definitions().iter() {
            let span = Span::from(definition.span.clone()).shifted(body);
            links.extend(link_after(text, span, span.start(), "]:"));
        }
        let comments = comments(text, body, &code);
        let markdown = Self { headings: headings.into(), code: code.into(), comments: comments.into() };
        let wiki = wiki_links(text, Span::new(body, text.len()));
        // `[[a]](b.md)` is an ordinary link with brackets in its text.
        let wiki = wiki.filter(|link| text.byte(link.span.end()) != Some(b'('));
        links.extend(wiki.chain(html_links(text, body)).filter(|link| markdown.is_prose(link.span.start())));
        links.sort_by_key(|link| link.target);
        (markdown, links)
    }

    /// Returns the last heading that starts at or before `offset`.
    pub fn heading_above(&self, offset: usize) -> Option<&Heading> {
        self.headings.get(..self.headings.partition_point(|heading| heading.span.start() <= offset))?.last()
    }

    pub fn in_code(&self, offset: usize) -> bool {
        span_at(&self.code, offset).is_some()
    }

    /// Like `in_code`, but ignores an unclosed fence, which is seldom meant to run to the end of the file.
    pub fn in_closed_code(&self, text: &str, offset: usize) -> bool {
        span_at(&self.code, offset).is_some_and(|code| code.of(text).trim_end().ends_with(['`', '~']))
    }

    /// Whether `offset` is in code of several lines, which is taken for a fenced block.
    pub fn in_fence(&self, text: &str, offset: usize) -> bool {
        span_at(&self.code, offset).is_some_and(|code| code.of(text).contains(['\n', '\r']))
    }

    /// Whether `offset` is outside code and comments.
    pub fn is_prose(&self, offset: usize) -> bool {
        !self.in_code(offset) && span_at(&self.comments, offset).is_none()
    }

    /// The contents of each code span; fences are left out.
    pub fn code_spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let code = self.code.iter().map(|span| span.of(text));
        // A fence has several lines, unless it is only an opening line such as `~~~` at the end of the text.
        let inline = code.filter(|code| !code.contains('\n') && !code.starts_with("~~~"));
        inline.map(|code| code.trim_matches('`').trim())
    }

    /// The heading at `index` with all below it, up to the next of its level or above.
    pub fn section(&self, text: &str, index: usize) -> Span {
        let Some(heading) = self.headings.get(index) else { return Span::default() };
        let next = self.headings.iter().skip(index + 1).find(|next| next.level <= heading.level);
        Span::new(heading.span.start(), next.map_or(text.len(), |next| next.span.start()))
    }

    /// The index of the first heading with this title, in any letter case and whatever number or emoji it has.
    pub fn heading_named(&self, text: &str, title: &str) -> Option<usize> {
        let words = |heading: &Heading| heading.title.of(text).trim_matches(|c: char| !c.is_alphabetic());
        self.headings.iter().position(|heading| words(heading).eq_ignore_ascii_case(title))
    }
}

/// Replaces `<private>` and `</private>`, the tags with which users mark text that memls must not show, with plain
/// text of the same length. A `<private>` line would open an HTML block, and hide the links and code that follow it
/// from the parser.
fn without_private_tags(body: &str) -> Cow<'_, str> {
    if memmem::find(body.as_bytes(), b"private>").is_none() {
        return body.into();
    }
    body.replace("<private>", "|private|").replace("</private>", "|/private|").into()
}

/// Finds the title within the heading at `span`. An underlined heading has no `#`, and its first line is its title.
fn heading(text: &str, level: u8, span: Span) -> Heading {
    let line = rest_of_line(text, span.start()).text.trim();
    let mut title = line;
    if line.starts_with('#') {
        title = line.trim_start_matches('#').trim();
        // Closing marks, as in `## Two ##`, follow a space. The `#` of `# C#` is part of the title.
        title = title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title).trim_end();
    }
    Heading { level, span: span.trimmed(text), title: Span::locate(text, title) }
}

/// The link whose destination follows the first `opener` past `text_end`.
/// `opener` is `](` for an inline link and `]:` for a definition. A destination with spaces is written `<a b.md>`.
fn link_after(text: &str, span: Span, text_end: usize, opener: &str) -> Option<RawLink> {
    let rest = Span::new(text_end, span.end()).of(text).split_once(opener)?.1;
    let rest = if opener == "](" { rest.strip_suffix(')')? } else { rest }.trim_start();
    let target = match rest.strip_prefix('<') {
        Some(bracketed) => bracketed.split_once('>')?.0,
        None => rest.split_ascii_whitespace().next()?,
    };
    Some(RawLink { span, target: Span::locate(text, target), is_wiki: false })
}

/// Returns each closed HTML comment that does not start inside one of the spans of `code`.
fn comments(text: &str, body: usize, code: &[Span]) -> Vec<Span> {
    let mut comments: Vec<Span> = Vec::new();
    for start in memmem::find_iter(text.after(body).as_bytes(), b"<!--").map(|at| at + body) {
        if span_at(code, start).is_some() || comments.last().is_some_and(|last| last.contains(start)) {
            continue;
        }
        // The search starts after `<!`, since `<!-->` is a whole comment.
        let Some(len) = text.after(start + 2).find("-->") else { break };
        comments.push(Span::sized(start, "<!".len() + len + "-->".len()));
    }
    comments
}

/// The end of a link's target is looked for only this far, which keeps a very long line quick to read.
const MAX_TARGET_BYTES: usize = 400;

/// Returns each `<a href="target"` and `<img src="target"`, even in code.
fn html_links(text: &str, body: usize) -> impl Iterator<Item = RawLink> {
    let places_of = move |opener: &'static str| {
        memmem::find_iter(text.after(body).as_bytes(), opener)
            .map(move |at| Span::sized(body + at, opener.len()))
    };
    ["<a href=\"", "<img src=\""].into_iter().flat_map(places_of).filter_map(move |opener| {
        let (target, _) = text.after(opener.end()).before(MAX_TARGET_BYTES).split_once('"')?;
        let span = Span::sized(opener.start(), opener.len() + target.len() + "\"".len());
        if !target.contains('\n') {
            Some(RawLink { span, target: Span::locate(text, target), is_wiki: false })
        } else {
            None
        }
    })
}

/// Returns each `[[target]]` and `[[target|alias]]` in `within`, even in code.
pub fn wiki_links(text: &str, within: Span) -> impl Iterator<Item = RawLink> {
    let source = within.of(text);
    memmem::find_iter(source.as_bytes(), b"[[").filter_map(move |at| {
        // In the YAML list `[[[a]], [[b]]]`, the first bracket is the list's.
        let brackets = if source.byte(at + 2) == Some(b'[') { 3 } else { 2 };
        let rest = source.after(at + brackets).before(MAX_TARGET_BYTES);
        let inner = rest.before(rest.find(['[', ']', '\n', '\r'])?);
        // In a table the bar is escaped: `[[target\|alias]]`.
        let target = inner.split('|').next()?.trim_end_matches('\\');
        // These only look like links: the shell's `[[ -f x ]]`, the array index `a[[1]]`, and the escaped `\[[a]]`.
        let is_lookalike = target.starts_with(' ')
            || source.before(at).ends_with(|c: char| c == '\\' || c.is_ascii_alphanumeric());
        if !rest.after(inner.len()).starts_with("]]") || is_lookalike || target.trim().is_empty() {
            return None;
        }
        // The span takes in the two brackets on each side.
        let span = Span::sized(Span::locate(text, inner).start() - 2, inner.len() + 4);
        Some(RawLink { span, target: Span::locate(text, target.trim_end()), is_wiki: true })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_found_in_every_form_and_never_in_code() {
        let text = "[a `](no)`](a.md#x 'T') [![i](i.png)](<b c.md>) [[d|e]] `[[no]]` [](f.md)\n\n<private>\n[g](g.md)\n</private>\n\n[r]: r.md\n<!-- [[no]] -->\n";
        let targets: Vec<_> = Markdown::read(text, 0).1.iter().map(|link| link.target.of(text)).collect();
        assert_eq!(targets, ["a.md#x", "i.png", "b c.md", "d", "f.md", "g.md", "r.md"]);
    }

    #[test]
    fn a_title_has_no_marks() {
        let text = "# C#\n\n## Two ##\n\nThree\n=====\n";
        let titles: Vec<_> = Markdown::read(text, 0).0.headings.iter().map(|it| it.title.of(text)).collect();
        assert_eq!(titles, ["C#", "Two", "Three"]);
    }
}
