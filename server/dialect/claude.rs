//! Claude Code's auto memory: the lines of `MEMORY.md`, and how much of it the host loads.
//!
//! ```text
//! - [Pool size](db/pool.md) — Keep it under 20 in staging
//! ```

use std::collections::BTreeMap;

use super::budget::Budget;
use super::{Dialect, Loader};
use crate::host::claude::{INDEX_LINES, INDEX_UNITS};
use crate::note::{Card, Form, FrontMatterStyle, Link, Note, PublicText, counted, public, with_commas};
use crate::syntax::paths::without_extension;
use crate::syntax::position::Unit;
use crate::syntax::text::{Line, after_bullet, lines_from, shorten, span_at};
use crate::syntax::{Slice, Span, escape};

pub static DIALECT: Dialect = Dialect {
    name: "claude",
    recognises: |card| card.style == FrontMatterStyle::Claude,
    // A hidden file is a tool's state or settings, and needs no description.
    required_keys: |card| if card.file_name().starts_with('.') { &[] } else { &["description"] },
    // Claude Code reads what it can of broken front matter, and lets any key hold any value.
    loader: Loader::Forgives,
    // Claude Code sets no limit on a note's size, so the budget is only the size at which a note is costly to read.
    budget: |note, _| Some(Budget::large(note)),
    is_indexed: true,
    ..Dialect::BASE
};

/// The share of the limit, in percent, from which an index counts as nearly full.
pub const NEARLY_FULL: usize = 90;

/// How much of `MEMORY.md` the host loads. It stops at whichever limit comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub lines: usize,
    /// UTF-16 units, line endings included.
    pub chars: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { lines: INDEX_LINES, chars: INDEX_UNITS }
    }
}

impl Limits {
    pub fn scaled_to(self, percent: usize) -> Self {
        let share = |limit: usize| limit.saturating_mul(percent) / 100;
        Self { lines: share(self.lines), chars: share(self.chars) }
    }
}

/// An index measured as the host measures it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub lines: usize,
    pub chars: usize,
    /// The share of the tighter limit that is used, rounded down. It is over 100 only when something is cut.
    pub percent: usize,
    /// The first line that is not loaded.
    pub cut: Option<Span>,
}

impl Load {
    /// Whether the lines use a larger share of their limit than the characters do.
    fn is_bound_by_lines(&self, limits: Limits) -> bool {
        self.lines.saturating_mul(limits.chars) >= self.chars.saturating_mul(limits.lines)
    }

    /// Names the tighter limit, as in `200 lines`.
    pub fn limit(&self, limits: Limits) -> PublicText {
        let by_lines = self.is_bound_by_lines(limits);
        if by_lines { counted(limits.lines, "line") } else { counted(limits.chars, "character") }
    }

    /// Says how much of the tighter limit is used, as in `217 of 200 lines`.
    pub fn usage(&self, limits: Limits) -> PublicText {
        let used = if self.is_bound_by_lines(limits) { self.lines } else { self.chars };
        public!("{} of {}", with_commas(used), self.limit(limits))
    }
}

/// Returns the lines that the host counts: all but front matter, block comments and outer blank lines.
pub fn counted_lines(note: &Note) -> impl Iterator<Item = Line<'_>> {
    let end = note.span_of(note.body()).end();
    // The latest comment that opened a line. The host skips only the lines that lie wholly inside such a comment, so
    // `text <!-- a -->` counts.
    let mut block_comment = Span::default();
    let mut is_comment = move |line: &Line| {
        let content = Span::locate(&note.text, line.text.trim());
        let comment = span_at(&note.markdown.comments, content.start());
        block_comment = comment.filter(|comment| comment.start() == content.start()).unwrap_or(block_comment);
        let is_inside = block_comment.start() <= content.start() && content.end() <= block_comment.end();
        is_inside && !block_comment.is_empty()
    };
    let body = lines_from(&note.text, note.body_start()).take_while(move |line| line.start < end);
    body.filter(move |line| !is_comment(line)).skip_while(Line::is_blank)
}

/// Measures an index against the limits, and finds where the host stops reading it.
pub fn load(note: &Note, limits: Limits) -> Load {
    let mut load = Load::default();
    // A line's ending counts only once another line follows it.
    let mut ending = 0;
    for line in counted_lines(note) {
        load.lines += 1;
        load.chars += ending + Unit::Utf16.measure(line.text);
        ending = line.next - line.end();
        if load.cut.is_none() && (load.lines > limits.lines || load.chars > limits.chars) {
            load.cut = Some(line.span());
        }
    }
    let percent = (load.lines * 100 / limits.lines.max(1)).max(load.chars * 100 / limits.chars.max(1));
    Load { percent: if load.cut.is_some() { percent.max(101) } else { percent }, ..load }
}

/// A list item or table row that opens with a link: the index's line for one note.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub line: Line<'a>,
    pub link: &'a Link,
    /// The line, with the lines that it wraps onto.
    pub whole: Span,
    /// Whether it links to nothing else and has no items under it, so that it can be removed.
    pub is_alone: bool,
}

impl<'a> Entry<'a> {
    /// Returns the rest of the line, without the stars that close a bold link.
    fn after_link(&self) -> &'a str {
        self.line.text.after(self.link.span.end().saturating_sub(self.line.start)).trim_start_matches('*')
    }

    /// Returns the words after the link.
    pub fn summary(&self) -> &'a str {
        self.after_link().trim_start_matches([' ', ':', '-', '—', '–', '|']).trim_end()
    }
}

/// Returns the entries of an index, in order.
pub fn entries(note: &Note) -> impl Iterator<Item = Entry<'_>> {
    /// How many indented lines below an entry are looked at.
    const MAX_LINES: usize = 100;
    let mut links = note.links.iter().filter(|link| link.span.start() >= note.body_start()).peekable();
    lines_from(&note.text, note.body_start()).filter_map(move |line| {
        let link = links.next_if(|link| link.span.start() < line.next)?;
        let other_links = std::iter::from_fn(|| links.next_if(|link| link.span.start() < line.next)).count();
        let item = after_bullet(line.text).or_else(|| line.text.strip_prefix('|'))?;
        // The text between the bullet and the link.
        let lead = Span::new(note.span_of(item).start(), link.span.start()).of(&note.text);
        // The indented lines that continue the entry.
        let below = lines_from(&note.text, line.next)
            .take_while(|next| !next.is_blank() && next.indent() > line.indent())
            .take(MAX_LINES);
        // In the lines below the entry, any `[` is taken for a link.
        let is_item_or_link = |line: Line| after_bullet(line.text).is_some() || line.text.contains('[');
        let is_alone = other_links == 0 && !below.clone().any(is_item_or_link);
        let whole = line.whole().join(below.last().unwrap_or(line).whole());
        // A tick or an emoji may stand before the link, but no word. A link with no path, such as `#setup`, leads to
        // no other note.
        let opens_with_link = !lead.contains(char::is_alphabetic) && !link.path.is_empty();
        opens_with_link.then_some(Entry { line, link, whole, is_alone })
    })
}

/// How an index writes its lines.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineStyle {
    bullet: char,
    is_wiki: bool,
    is_bold: bool,
    /// Whether links read `[pool.md](pool.md)`.
    titles_are_file_names: bool,
    /// What stands between the link and the summary.
    pub separator: &'static str,
}

impl Default for LineStyle {
    fn default() -> Self {
        Self { bullet: '-', is_wiki: false, is_bold: false, titles_are_file_names: false, separator: " — " }
    }
}

impl LineStyle {
    /// Returns the style of most of the index's entries.
    pub fn of(index: &Note) -> Self {
        const MAX_ENTRIES_SAMPLED: usize = 500;
        const SEPARATORS: [&str; 6] = [" — ", " – ", " -- ", " - ", ": ", " : "];
        let mut counts: BTreeMap<Self, usize> = BTreeMap::new();
        for entry in entries(index).filter(|entry| !entry.summary().is_empty()).take(MAX_ENTRIES_SAMPLED) {
            let first = entry.line.text.trim_start().chars().next();
            let Some(bullet @ ('-' | '*' | '+')) = first else { continue };
            let separator =
                SEPARATORS.into_iter().find(|separator| entry.after_link().starts_with(separator));
            let style = Self {
                bullet,
                is_wiki: entry.link.form == Form::Wiki,
                is_bold: index.text.before(entry.link.span.start()).ends_with("**"),
                titles_are_file_names: index.slice(entry.link.span).contains(".md]("),
                separator: separator.unwrap_or(" — "),
            };
            *counts.entry(style).or_default() += 1;
        }
        counts.into_iter().max_by_key(|(_, count)| *count).map(|(style, _)| style).unwrap_or_default()
    }

    /// Returns the line for a note that lies at `path` from the index.
    pub fn line(&self, card: &Card, path: &str) -> String {
        // With the `…` that marks a cut, a summary has at most 150 characters.
        const MAX_SUMMARY_LEN: usize = 149;
        let summary = escape::inline(&shorten(&card.description, MAX_SUMMARY_LEN));
        let title = if self.titles_are_file_names { card.file_name() } else { &card.title };
        self.line_with(title, path, &summary)
    }

    /// Returns a line in this style. `summary` is Markdown already, and is not escaped.
    pub fn line_with(&self, title: &str, path: &str, summary: &str) -> String {
        // A wiki link has no escapes, so a path with one of these gets a Markdown link.
        let is_wiki = self.is_wiki
            && !path.contains(['[', ']', '|', '#', '<', '@', '`'])
            && !path.contains(char::is_control);
        let inline_link = || format!("[{}]({})", escape::inline(title), escape::destination(path));
        let link = if is_wiki { format!("[[{}]]", without_extension(path)) } else { inline_link() };
        let bold = if self.is_bold { "**" } else { "" };
        let separator = if summary.is_empty() { "" } else { self.separator };
        format!("{} {bold}{link}{bold}{separator}{summary}", self.bullet)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    #[test]
    fn the_cut_falls_where_users_measured_it() {
        for (count, letter, width, ending, loaded) in [
            (200, "a", 125, "\n", 198),
            (200, "記", 125, "\n", 198),
            (200, "a", 126, "\n", 196),
            (180, "a", 147, "\n", 168),
            (150, "a", 199, "\r\n", 124),
            (100, "я", 150, "\n", 100),
        ] {
            let note = sample("MEMORY.md", &(letter.repeat(width) + ending).repeat(count));
            let end = load(&note, Limits::default()).cut.map_or(note.text.len(), Span::start);
            assert_eq!(note.text.before(end).lines().count(), loaded);
        }
    }

    #[test]
    fn only_comments_outside_fences_are_free() {
        let note =
            sample("MEMORY.md", "---\nname: x\n---\n<!--\n\n-->\none <!-- a -->\n```\n<!-- b -->\n```\n\n");
        assert_eq!(load(&note, Limits::default()).lines, 4);
    }

    #[test]
    fn a_new_line_copies_the_style() {
        let card = sample("db/a b.md", "---\nname: A [1]\ndescription: Summary\n---\n").card;
        let line = |index| LineStyle::of(&sample("MEMORY.md", index)).line(&card, &card.rel);
        assert_eq!(line(""), r"- [A \[1\]](db/a%20b.md) — Summary");
        assert_eq!(line("* **[x.md](x.md)**: y"), "* **[a b.md](db/a%20b.md)**: Summary");
        assert_eq!(line("- [[x]] -- y"), "- [[db/a b]] -- Summary");
    }
}
