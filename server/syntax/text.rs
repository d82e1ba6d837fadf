//! Byte ranges (`Span`) and lines of text, which every reader and rule works in. An offset out of range gives empty
//! text, never a panic.

use std::ops::Range;

use regex::Regex;

/// The byte-order mark.
pub const BOM: &str = "\u{feff}";

/// A range of bytes in a file. memls reads no note over 32 MiB, so 32 bits are enough, which saves memory.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// An `end` before `start` gives an empty span.
    pub fn new(start: usize, end: usize) -> Self {
        let narrow = |offset| u32::try_from(offset).unwrap_or(u32::MAX);
        Self { start: narrow(start), end: narrow(end.max(start)) }
    }

    /// An empty span at `offset`.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn sized(start: usize, len: usize) -> Self {
        Self::new(start, start + len)
    }

    /// Where `part`, a slice of `text`, lies in it.
    /// It compares addresses and does not search, so the result means nothing if `part` is a copy.
    pub fn locate(text: &str, part: &str) -> Self {
        let start = part.as_ptr().addr().saturating_sub(text.as_ptr().addr()).min(text.len());
        Self::sized(start, part.len())
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn len(self) -> usize {
        self.end() - self.start()
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Returns the part of `text` that the span covers.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start()..self.end()).unwrap_or(text.after(text.len()))
    }

    pub fn contains(self, offset: usize) -> bool {
        self.start() <= offset && offset < self.end()
    }

    /// Like `contains`, but a cursor just past the end counts.
    pub fn touches(self, offset: usize) -> bool {
        self.start() <= offset && offset <= self.end()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// Like `overlaps`, but spans that only share an end count too.
    pub fn meets(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// Whether `other` lies wholly inside this span.
    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Returns the smallest span that covers both.
    pub fn join(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start() + by, self.end() + by)
    }

    /// Returns the span without the white space that `text` has at its ends.
    pub fn trimmed(self, text: &str) -> Self {
        let part = self.of(text);
        Self::sized(self.start() + part.len() - part.trim_start().len(), part.trim().len())
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// The span among sorted, disjoint `spans` that holds `offset`.
pub fn span_at(spans: &[Span], offset: usize) -> Option<Span> {
    let next = spans.get(spans.partition_point(|span| span.end() <= offset));
    next.copied().filter(|span| span.contains(offset))
}

/// Whether `span` overlaps one of the sorted, disjoint `spans`. An empty `span` must lie strictly inside one.
pub fn overlaps_any(spans: &[Span], span: Span) -> bool {
    let next = spans.get(spans.partition_point(|other| other.end() <= span.start()));
    next.is_some_and(|other| other.overlaps(span))
}

/// Sorts `spans` and joins those that overlap.
pub fn join_overlapping(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|next, last| {
        let overlaps = last.overlaps(*next);
        if overlaps {
            *last = last.join(*next);
        }
        overlaps
    });
    spans
}

/// Slicing that cannot panic. An offset past the end, or inside a character, is moved back to the nearest valid one.
pub trait Slice {
    fn before(&self, offset: usize) -> &str;
    fn after(&self, offset: usize) -> &str;
    fn byte(&self, offset: usize) -> Option<u8>;
}

impl Slice for str {
    fn before(&self, offset: usize) -> &str {
        self.split_at(self.floor_char_boundary(offset)).0
    }

    fn after(&self, offset: usize) -> &str {
        self.split_at(self.floor_char_boundary(offset)).1
    }

    fn byte(&self, offset: usize) -> Option<u8> {
        self.as_bytes().get(offset).copied()
    }
}

/// One line of a text, with its offsets in that text.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// The line without its ending.
    pub text: &'a str,
    pub start: usize,
    /// Where the following line starts.
    pub next: usize,
}

impl Line<'_> {
    pub fn span(&self) -> Span {
        Span::sized(self.start, self.text.len())
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// The span of the line together with its ending.
    pub fn whole(&self) -> Span {
        Span::new(self.start, self.next)
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Returns how many spaces and tabs the line starts with.
    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start_matches([' ', '\t']).len()
    }
}

/// The lines from `start` on. LF, CRLF and a lone CR each end one, as in LSP and CommonMark.
pub fn lines_from(text: &str, mut start: usize) -> impl Iterator<Item = Line<'_>> + Clone {
    std::iter::from_fn(move || {
        if start >= text.len() {
            return None;
        }
        let line = rest_of_line(text, start);
        start = line.next;
        Some(line)
    })
}

/// Returns the lines from `start` on in which `pattern` matches. That is much quicker than testing each line in turn.
pub fn lines_with<'a>(text: &'a str, start: usize, pattern: &Regex) -> impl Iterator<Item = Line<'a>> {
    let first_from = move |from: usize| Some(line_at(text, from + pattern.find(text.after(from))?.start()));
    std::iter::successors(first_from(start), move |line| first_from(line.next))
}

/// Returns all the lines, without any byte-order mark.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    lines_from(text, content_start(text))
}

/// Returns the lines above `line`, the nearest first. It goes up no further than the line that holds offset `start`.
pub fn lines_above<'a>(text: &'a str, start: usize, line: Line<'a>) -> impl Iterator<Item = Line<'a>> {
    let first = start.max(content_start(text));
    let previous = move |line: &Line| (line.start > first).then(|| line_at(text, line.start - 1));
    std::iter::successors(previous(&line), previous)
}

/// Returns the lines of `span`, cut at its ends. Their offsets are still those in `text`.
pub fn lines_in(text: &str, span: Span) -> impl Iterator<Item = Line<'_>> + Clone {
    lines_from(text.before(span.end()), span.start())
}

/// Returns the text from `start` to the end of its line, as a `Line`.
pub fn rest_of_line(text: &str, start: usize) -> Line<'_> {
    let start = text.floor_char_boundary(start);
    let rest = text.after(start);
    let len = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
    let ending = if rest.after(len).starts_with("\r\n") { 2 } else { usize::from(len < rest.len()) };
    Line { text: rest.before(len), start, next: start + len + ending }
}

/// Returns the whole line that holds `offset`.
pub fn line_at(text: &str, offset: usize) -> Line<'_> {
    let mut head = text.before(offset);
    // An offset between the two bytes of a CRLF belongs to the line that they end.
    if text.byte(head.len()) == Some(b'\n') {
        head = head.strip_suffix('\r').unwrap_or(head);
    }
    let start = memchr::memrchr2(b'\n', b'\r', head.as_bytes()).map_or(content_start(text), |at| at + 1);
    rest_of_line(text, start)
}

/// Returns the text without the byte-order mark that some Windows programs put at the start of a file.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches(BOM)
}

/// Returns the offset past a byte-order mark, or 0 if the text has none.
pub fn content_start(text: &str) -> usize {
    if text.starts_with(BOM) { BOM.len() } else { 0 }
}

/// Returns the line ending that new lines in `text` take: that of its first line, or else LF.
pub fn line_ending(text: &str) -> &'static str {
    let first = rest_of_line(text, 0);
    match Span::new(first.end(), first.next).of(text) {
        "\r\n" => "\r\n",
        "\r" => "\r",
        _ => "\n",
    }
}

/// Replaces each run of white space with one space.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// Keeps `end_bytes` of each end of a long text, with a line break between them.
pub fn without_middle(text: &str, end_bytes: usize) -> String {
    if text.len() <= 2 * end_bytes {
        return text.to_owned();
    }
    let head = text.before(text.floor_char_boundary(end_bytes));
    let tail = text.after(text.ceil_char_boundary(text.len() - end_bytes));
    format!("{head}\n{tail}")
}

/// Cuts `text` to `max_chars`, and adds `…` if it was longer.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((at, _)) => format!("{}…", text.before(at).trim_end()),
        None => text.to_owned(),
    }
}

pub fn strip_prefix_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.before(prefix.len()).eq_ignore_ascii_case(prefix).then(|| text.after(prefix.len()))
}

/// Whether `text` starts as the line that opens or closes a fenced code block does.
pub fn is_code_fence(text: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| text.trim_start().starts_with(fence))
}

/// What follows a list marker (`-`, `*`, `+`, `1.`), if the line has one.
pub fn after_bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = numbered.len() < line.len();
    let rest =
        if is_numbered { numbered.strip_prefix(['.', ')'])? } else { line.strip_prefix(['-', '*', '+'])? };
    rest.starts_with([' ', '\t']).then(|| rest.trim_start())
}

/// Returns `text` with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// Converts `lines` to the line ending that `text` uses.
pub fn with_line_ending_of(text: &str, lines: &str) -> String {
    lines.replace("\r\n", "\n").replace('\n', line_ending(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_at_any_ending_and_skip_the_mark() {
        let text = "\u{feff}a\r\nb\rc\n\nd";
        assert_eq!(lines(text).map(|line| line.text).collect::<Vec<_>>(), ["a", "b", "c", "", "d"]);
        assert_eq!(line_at(text, 5).text, "a");
        assert_eq!(line_ending(text), "\r\n");
    }

    #[test]
    fn a_line_with_marks_comes_once_and_whole() {
        let (text, marks) = ("0 (\na (b) (c)\r\nd\r(e\n\nf (", Regex::new(r"\(").unwrap());
        let found: Vec<&str> = lines_with(text, 4, &marks).map(|line| line.text).collect();
        assert_eq!(found, ["a (b) (c)", "(e", "f ("]);
    }

    #[test]
    fn lines_above_end_at_any_ending_and_stop_at_the_start() {
        let text = "\u{feff}a\r\nb\rc\n\nd";
        let above =
            |start| lines_above(text, start, line_at(text, text.len())).map(|it| it.text).collect::<Vec<_>>();
        assert_eq!(above(0), ["", "c", "b", "a"]);
        assert_eq!(above(6), ["", "c", "b"]);
    }

    #[test]
    fn offsets_inside_a_character_or_past_the_end_are_harmless() {
        assert_eq!("é".before(1), "");
        assert_eq!("é".after(9), "");
        assert_eq!(Span::new(1, 9).of("é"), "");
    }
}
