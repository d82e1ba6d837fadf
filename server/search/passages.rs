//! Cuts a note into passages, the unit that search scores and shows: a section, an item of a long list, or a run of
//! paragraphs. Search's index keeps no text, only a passage's position, so the same text must always be cut in the same
//! way.
//!
//! A *block* is a paragraph, a list's item, a table or a piece of code. "The model" is the sentence model, which reads
//! a passage for its meaning.

use crate::note::Note;
use crate::note::blocks::blocks;
use crate::syntax::markdown::Heading;
use crate::syntax::text::{after_bullet, line_at, lines_in};
use crate::syntax::{Slice, Span};

/// Paragraphs are joined until a passage would be longer than this.
const TARGET_BYTES: usize = 550;
/// A longer paragraph or item is cut. The default model reads little more than this.
const MAX_BYTES: usize = 800;
/// A list or table with this many items is taken for a collection of separate lessons.
const MIN_ITEMS: usize = 6;
/// A shorter item is a fragment, which says nothing without its neighbours.
const MIN_ITEM_BYTES: usize = 50;
/// Like `MIN_ITEM_BYTES`, for a row of a table. Spaces are not counted.
const MIN_ROW_BYTES: usize = 120;
/// A heading or a list's introduction is cut to this length, as it is repeated in the context of each passage below it.
const MAX_CONTEXT_BYTES: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub span: Span,
    /// The passages of one section, or of one long item, have the same number here.
    pub topic: usize,
    /// Whether it is from an item of a long list, which has nothing to do with the text around it.
    pub is_item: bool,
    /// For such an item, the line that introduces the list, as in "Never do these:", or the table's first row.
    pub introduction: Option<Span>,
}

/// Returns the passages of `within`, in order. There is at least one, even if it is empty.
pub fn split(note: &Note, within: Span) -> Vec<Passage> {
    let mut splitter = Splitter { text: &note.text, passages: Vec::new(), topic: 0 };
    let blocks = blocks(note, within);
    // `blocks` leaves out only headings and blank lines. So two blocks are in one section if the text between them is
    // blank.
    let is_same_section = |a: &Span, b: &Span| Span::new(a.end(), b.start()).of(&note.text).trim().is_empty();
    for section in blocks.chunk_by(is_same_section) {
        splitter.add_section(section);
    }
    for span in headings_without_text(note, within) {
        splitter.topic += 1;
        splitter.add_text(span, Block::RunningText);
    }
    let mut passages = splitter.passages;
    passages.sort_by_key(|passage| passage.span.start());
    if passages.is_empty() {
        passages.push(Passage { span: within, topic: 0, is_item: false, introduction: None });
    }
    passages
}

/// Cuts a text that is no note, such as a message of a session, into passages. It goes by length alone.
pub fn split_plain(text: &str) -> Vec<Span> {
    let mut splitter = Splitter { text, passages: Vec::new(), topic: 0 };
    splitter.add_text(Span::new(0, text.len()), Block::RunningText);
    splitter.passages.into_iter().map(|passage| passage.span).collect()
}

/// Returns the headings that have nothing below them, and so are all that their section says.
fn headings_without_text(note: &Note, within: Span) -> Vec<Span> {
    let all = &note.markdown.headings;
    let first = all.partition_point(|heading| heading.span.start() < within.start());
    let mut rest =
        all.iter().skip(first).take_while(|heading| heading.span.start() < within.end()).peekable();
    let mut found = Vec::new();
    while let Some(heading) = rest.next() {
        let end = rest.peek().map_or(within.end(), |next| next.span.start());
        let has_subsection = rest.peek().is_some_and(|next| next.level > heading.level);
        if !has_subsection && Span::new(heading.span.end(), end).of(&note.text).trim().is_empty() {
            found.push(heading.span);
        }
    }
    found
}

/// Whether a block is understood without its neighbours.
#[derive(Clone, Copy)]
enum Block {
    /// A heading, a paragraph, or a short item or row.
    RunningText,
    /// A long item of a long list or table. See `Passage::introduction`.
    Item { introduction: Option<Span> },
}

struct Splitter<'a> {
    text: &'a str,
    passages: Vec<Passage>,
    topic: usize,
}

impl Splitter<'_> {
    /// Adds the blocks under one heading. Each long item of a long list, and each long row of a long table, is a
    /// passage of its own. The rest are joined into runs.
    fn add_section(&mut self, blocks: &[Span]) {
        let text = self.text;
        let is_list_item = |block: &Span| after_bullet(block.of(text)).is_some();
        let is_long_list = blocks.iter().filter(|block| is_list_item(block)).count() >= MIN_ITEMS;
        let mut introduction = None;
        self.topic += 1;
        for block in blocks {
            let span = block.trimmed(text);
            if is_list_item(block) {
                let is_item = is_long_list && span.len() >= MIN_ITEM_BYTES;
                self.add_text(span, if is_item { Block::Item { introduction } } else { Block::RunningText });
            } else if span.of(text).starts_with('|') && lines_in(text, span).count() >= MIN_ITEMS + 2 {
                // The two further lines that a long table needs are its header and the `|---|` below that.
                let first_row = lines_in(text, span).next().map(|row| row.span());
                for row in lines_in(text, span).map(|row| row.span()) {
                    let words = row.of(text).split_whitespace().filter(|word| !word.contains("---"));
                    let is_item =
                        words.map(str::len).sum::<usize>() >= MIN_ROW_BYTES && Some(row) != first_row;
                    self.add_text(
                        row,
                        if is_item { Block::Item { introduction: first_row } } else { Block::RunningText },
                    );
                }
            } else {
                // The colon may be inside bold marks, as in `**Never do these:**`.
                let is_introduction = span.of(text).trim_end_matches('*').ends_with(':');
                introduction = Some(line_at(text, span.end()).span()).filter(|_| is_introduction);
                self.add_text(span, Block::RunningText);
            }
        }
    }

    /// Adds a paragraph or an item. One that is not an item of a long list joins the passage before it if both fit.
    fn add_text(&mut self, mut span: Span, block: Block) {
        let is_item = matches!(block, Block::Item { .. });
        let follows_item = self.passages.last().is_some_and(|last| last.is_item);
        if is_item || follows_item {
            self.topic += 1;
        }
        if let Some(last) = self.passages.last_mut()
            && last.topic == self.topic
            && last.span.join(span).len() <= TARGET_BYTES
        {
            last.span = last.span.join(span);
            return;
        }
        let introduction = match block {
            Block::Item { introduction } => introduction,
            Block::RunningText => None,
        };
        while !span.is_empty() {
            let end = span.start() + first_piece_len(span.of(self.text));
            let piece = Span::new(span.start(), end).trimmed(self.text);
            self.passages.push(Passage { span: piece, topic: self.topic, is_item, introduction });
            span = Span::new(end, span.end()).trimmed(self.text);
        }
    }
}

/// Returns where to cut a text: nowhere if it is short, and else at the end of a sentence or a table's row, a line or a
/// word, in that order of choice. A place in the first third would leave too small a piece.
fn first_piece_len(text: &str) -> usize {
    if text.len() <= MAX_BYTES {
        return text.len();
    }
    let window = text.before(TARGET_BYTES);
    let sentence_ends = [". ", ".\n", ".\r", "? ", "! ", "。", "|\n", "|\r"];
    for marks in [&sentence_ends[..], &["\n", "\r"], &[" "]] {
        let last_end = marks.iter().filter_map(|mark| Some(window.rfind(mark)? + mark.len())).max();
        if let Some(end) = last_end.filter(|end| *end > TARGET_BYTES / 3) {
            return end;
        }
    }
    window.len()
}

/// A note's headings, each with the one that it stands under.
pub struct Outline<'a> {
    note: &'a Note,
    parents: Vec<Option<usize>>,
}

impl<'a> Outline<'a> {
    pub fn of(note: &'a Note) -> Self {
        let mut parents = Vec::new();
        // The position and level of each heading whose section has not ended yet.
        let mut open: Vec<(usize, u8)> = Vec::new();
        for (position, heading) in note.markdown.headings.iter().enumerate() {
            open.retain(|(_, level)| *level < heading.level);
            parents.push(open.last().map(|(parent, _)| *parent));
            open.push((position, heading.level));
        }
        Self { note, parents }
    }

    /// Returns the heading that names the whole note, if it has one.
    pub fn title(&self) -> Option<&'a Heading> {
        self.note.markdown.headings.first().filter(|heading| heading.level == 1)
    }

    /// Returns the positions of the headings that `span` stands under, the outermost first.
    pub fn headings_above(&self, span: Span) -> Vec<usize> {
        let headings = &self.note.markdown.headings;
        let parent_of = |position: &usize| self.parents.get(*position).copied().flatten();
        let nearest = headings.partition_point(|heading| heading.span.start() <= span.start()).checked_sub(1);
        let mut chain: Vec<usize> = std::iter::successors(nearest, parent_of).collect();
        // A heading with no text below it is a passage itself, and does not stand under itself.
        chain.retain(|&position| headings.get(position).is_some_and(|heading| !heading.span.overlaps(span)));
        chain.reverse();
        chain
    }

    /// Whether the passage stands right under a heading such as "See also" or "Related decisions", and so only points
    /// to other texts.
    pub fn is_see_also(&self, passage: &Passage) -> bool {
        const MAX_WORDS: usize = 3;
        const OPENINGS: [&str; 5] =
            ["see also", "related", "references", "cross-reference", "further reading"];
        let nearest = self.headings_above(passage.span).pop();
        let heading = nearest.and_then(|position| self.note.markdown.headings.get(position));
        heading.filter(|heading| heading.level > 1).is_some_and(|heading| {
            let title = self.note.slice(heading.title).to_lowercase();
            title.split_whitespace().count() <= MAX_WORDS && OPENINGS.iter().any(|it| title.starts_with(it))
        })
    }

    /// Returns the texts that say what a passage is about, the outermost first: its headings, apart from the note's
    /// title, and the introduction of its list.
    pub fn context(&self, passage: &Passage) -> Vec<Span> {
        let is_title = |position: usize| position == 0 && self.title().is_some();
        let positions = self.headings_above(passage.span).into_iter().filter(|position| !is_title(*position));
        let titles = positions.filter_map(|position| Some(self.note.markdown.headings.get(position)?.title));
        let start_of = |span: Span| self.note.span_of(self.note.slice(span).before(MAX_CONTEXT_BYTES));
        titles.chain(passage.introduction).map(start_of).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    fn passages_of(text: &str) -> Vec<String> {
        let note = sample("a.md", text);
        let outline = Outline::of(&note);
        let show = |passage: &Passage| {
            let parts = outline.context(passage).into_iter().chain([passage.span]);
            parts.map(|span| note.slice(span)).collect::<Vec<_>>().join(" > ")
        };
        split(&note, note.span_of(note.body())).iter().map(show).collect()
    }

    #[test]
    fn a_section_is_a_passage_under_its_headings() {
        let text = "# Title\nOne.\n\nTwo.\n## Builds\n### Cache\n- Warm it\n- Keep it\n## Never rebase\n## End\nDone.\n";
        let expected =
            ["One.\n\nTwo.", "Builds > Cache > - Warm it\n- Keep it", "## Never rebase", "End > Done."];
        assert_eq!(passages_of(text), expected);
        assert_eq!(passages_of(&text.replace('\n', "\r\n")), expected.map(|text| text.replace('\n', "\r\n")));
        assert_eq!(passages_of(""), [""]);
    }

    #[test]
    fn each_item_of_a_long_list_is_a_passage_with_the_lists_introduction() {
        let item = "- Restart the workers while the nightly export is still running.";
        let passages = passages_of(&format!("Never do these:\n{}", format!("{item}\n").repeat(6)));
        assert_eq!(passages[1..], vec![format!("Never do these: > {item}"); 6]);
        assert_eq!(passages_of(&format!("{item}\n").repeat(5)).len(), 1);
    }

    #[test]
    fn a_long_paragraph_is_cut_and_nothing_is_lost() {
        for unit in ["It rains on the quay. ", "word ", "池", "x"] {
            let text = unit.repeat(900);
            let passages = passages_of(&text);
            assert!(
                passages.len() > 1 && passages.iter().all(|passage| passage.len() <= MAX_BYTES),
                "{unit}"
            );
            assert!(passages.iter().all(|passage| passage.ends_with(unit.trim())), "{unit}");
            assert_eq!(passages.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
