//! Finds the places in a Markdown file that a link's `#fragment` can name:
//!
//! ```markdown
//! ## Set-up              #set-up, and #set-up-1 for the second such heading
//! ## Limits {#quota}     #limits and #quota
//! <a name="retry"></a>   #retry
//! ```
//!
//! Renderers disagree on punctuation and on what is a heading, so this errs towards finding too much. Names are
//! compared by their letters and digits alone, and a line counts even in a code fence or an HTML block.

use std::collections::BTreeMap;

use pulldown_cmark::{BrokenLink, Event, Options, Parser, Tag, TagEnd};

use super::Slice;
use super::escape::percent_decoded;
use super::text::{after_bullet, content_start, lines_from};
use super::words::is_one_of;

/// The end of an id or of an HTML heading is looked for only this far, which keeps a very long line quick to read.
const MAX_NAME_BYTES: usize = 400;

/// The anchors of one file.
#[derive(Debug, Default)]
pub struct Anchors {
    /// Where each anchor is, by its name as `comparable` gives it.
    offsets: BTreeMap<String, usize>,
    /// How many headings have had each name so far.
    heading_counts: BTreeMap<String, usize>,
}

impl Anchors {
    pub fn of(text: &str) -> Self {
        let mut anchors = Self::default();
        anchors.add_markdown_headings(text);
        anchors.add_html_headings(text);
        anchors.add_ids(text);
        anchors
    }

    /// Returns where the anchor that `fragment` names is.
    pub fn offset_of(&self, fragment: &str) -> Option<usize> {
        let fragment = percent_decoded(fragment);
        // GitHub and Bitbucket put these before the ids of a rendered page.
        let bare =
            ["user-content-", "markdown-header-"].iter().find_map(|start| fragment.strip_prefix(start));
        let mut names = [&*fragment].into_iter().chain(bare);
        names.find_map(|name| self.offsets.get(&comparable(name)).copied())
    }

    /// Whether the same links work in both files.
    pub fn has_same_names(&self, other: &Self) -> bool {
        self.offsets.keys().eq(other.offsets.keys())
    }

    fn add_markdown_headings(&mut self, text: &str) {
        let start = content_start(text);
        // Where the paragraph above the line starts. An underline makes all of it a heading.
        let mut paragraph_start = start;
        for line in lines_from(text, start) {
            let unquoted = line.text.trim_start_matches([' ', '\t', '>']).trim_end();
            let content = after_bullet(unquoted).unwrap_or(unquoted);
            let is_underline = !unquoted.is_empty() && unquoted.trim_matches(['=', '-']).is_empty();
            if content.starts_with('#') {
                self.add_heading(content.trim_start_matches('#'), line.start + line.indent());
            } else if is_underline {
                self.add_heading(text.before(line.start).after(paragraph_start), paragraph_start);
            } else if !unquoted.is_empty() {
                continue;
            }
            paragraph_start = line.next;
        }
    }

    /// Adds headings such as `<h2 align="center">Set-up</h2>`.
    fn add_html_headings(&mut self, text: &str) {
        for (at, opener) in text.match_indices("<h") {
            let rest = text.after(at + opener.len()).before(MAX_NAME_BYTES);
            if rest.starts_with(|c: char| c.is_ascii_digit())
                && let Some((element, _)) = rest.split_once("</h")
                && let Some((_, title)) = element.split_once('>')
            {
                self.add_heading(title.trim(), at);
            }
        }
    }

    /// Adds `id="x"` and `name='x'` from HTML, `{#x}` and `{: #x}` from Markdown's dialects.
    fn add_ids(&mut self, text: &str) {
        let attributes = text.match_indices('=').filter(|(at, _)| {
            let before = text.before(*at).trim_end_matches(' ');
            ["id", "name", "ID", "NAME"].iter().any(|key| before.ends_with(key))
        });
        let braces = ["{#", "{ #", "{:#", "{: #"].into_iter().flat_map(|opener| text.match_indices(opener));
        for (at, opener) in attributes.chain(braces) {
            let rest = text.after(at + opener.len()).before(MAX_NAME_BYTES).trim_start();
            let id = match rest.strip_prefix(['"', '\'']) {
                Some(quoted) => quoted.split(['"', '\'']).next(),
                None => rest.split([' ', '>', '}', '\n']).next(),
            };
            self.add(comparable(id.unwrap_or_default()), at);
        }
    }

    fn add_heading(&mut self, title: &str, offset: usize) {
        self.add(comparable(title), offset);
        if let Some((without_attributes, _)) = title.rsplit_once('{') {
            self.add(comparable(&rendered(without_attributes)), offset);
        }
        let name = comparable(&rendered(title));
        let count = self.heading_counts.entry(name.clone()).or_default();
        let numbered = if *count == 0 { name } else { format!("{name}{count}") };
        *count += 1;
        self.add(numbered, offset);
    }

    fn add(&mut self, name: String, offset: usize) {
        self.offsets.entry(name).or_insert(offset);
    }
}

/// Whether `fragment` means something that a file need not define, and so cannot be judged by its anchors.
pub fn is_implicit(fragment: &str) -> bool {
    let fragment = percent_decoded(fragment);
    let name = fragment.strip_prefix("user-content-").unwrap_or(&fragment);
    // `#L10`, `#L10C2-L12` and `#10` name lines. A heading that is only an emoji gives `#-`.
    let is_lines = name.chars().all(|c| !c.is_alphabetic() || matches!(c, 'L' | 'l' | 'C'));
    let is_footnote = ["fn-", "fn:", "fnref"].iter().any(|start| name.starts_with(start));
    // Obsidian's `#^block`, a browser's `#:~:text=word`, and the route `#/page` of a web application.
    let is_other_syntax = name.starts_with(['^', ':', '/', '!']) || name.contains('=');
    is_lines || is_footnote || is_other_syntax || is_one_of(name, &["top", "readme"])
}

/// Returns the letters and digits of a name, in lower case.
fn comparable(name: &str) -> String {
    name.chars().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}

/// Returns the words that a reader sees of a title: `Pool & cache` for `[Pool](pool.md) &amp; <b>cache</b>`.
fn rendered(title: &str) -> String {
    if !title.contains(['[', '<', '&']) {
        return title.to_owned();
    }
    // As a heading, a title such as `1. Set-up` is not read as a list.
    let source = format!("# {title}");
    // The definition that `[text][label]` needs is elsewhere in the file.
    let any_definition = |_: BrokenLink| Some(("".into(), "".into()));
    let mut shown = String::new();
    let mut is_in_image = false;
    for event in Parser::new_with_broken_link_callback(&source, Options::empty(), Some(any_definition)) {
        match event {
            Event::Start(Tag::Image { .. }) => is_in_image = true,
            Event::End(TagEnd::Image) => is_in_image = false,
            Event::Text(text) | Event::Code(text) if !is_in_image => shown.push_str(&text),
            _ => {}
        }
    }
    shown
}
