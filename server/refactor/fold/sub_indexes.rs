//! Turns the pieces chosen for a fold into files, each with a name and the line that points to it.
//!
//! A fold moves *pieces* (entries or whole sections) out of an overlong `MEMORY.md`. Those under one heading share
//! a file, and leave a line such as this:
//!
//! ```text
//! - [Full section](MEMORY-completed-work.md) — 70 lines: Billing; Search
//! ```

use std::collections::BTreeMap;

use super::{FoldPlanner, Piece};
use crate::note::blocks::{section_body, without_outer_blank_lines};
use crate::note::counted;
use crate::refactor::extract::Extraction;
use crate::refactor::unused_rel;
use crate::syntax::paths::stem;
use crate::syntax::text::{after_bullet, lines_in, shorten};
use crate::syntax::words::slug;
use crate::syntax::{Slice, Span, escape};

impl FoldPlanner<'_> {
    /// Returns one new file for each heading that the pieces come from.
    pub(super) fn extractions(&self, pieces: &[Piece]) -> Vec<Extraction> {
        // A group is the position of a heading among the index's headings, or `None` for pieces that belong to none.
        let mut groups: BTreeMap<Option<usize>, Vec<Span>> = BTreeMap::new();
        for piece in pieces {
            groups.entry(piece.group).or_default().push(piece.span);
        }
        let mut chosen_rels: Vec<String> = Vec::new();
        let extractions = groups.into_iter().map(|(group, mut spans)| {
            spans.sort();
            // Spans with only blank lines between them are joined.
            spans.dedup_by(|next, last| {
                let touches = self.index.slice(Span::new(last.end(), next.start())).trim().is_empty();
                *last = if touches { last.join(*next) } else { *last };
                touches
            });
            // The blank lines around the last span stay in the index.
            if let Some(last) = spans.last_mut() {
                *last = without_outer_blank_lines(self.index, *last);
            }
            let is_whole_section = group.is_some_and(|at| spans == [section_body(self.index, at)]);
            let title = self.group_title(group);
            // Heading 0 may be the title of the whole index, such as `# Memory`, which names no topic. `sections` lists
            // the outermost headings other than such a title, so heading 0 is a topic only if it is listed there.
            let is_topic = !slug(&title).is_empty() && (group != Some(0) || self.sections.contains(&0));
            let name = if is_topic { file_stem(&title) } else { "more".to_owned() };
            // The file goes in the tree's root, under a name that is not taken.
            let rel = unused_rel(self.tree, /* folder */ "", &format!("MEMORY-{name}"), &chosen_rels);
            chosen_rels.push(rel.clone());
            let label = if is_whole_section { "Full section" } else { "More" };
            // `style` writes the line in the form that the index's own entries have.
            let pointer = self.style.line_with(label, &rel, &self.summary(&spans));
            let opening = format!("# {}\n\n", if is_topic { &title } else { "More memory" });
            Extraction { rel, opening, spans, pointer }
        });
        extractions.collect()
    }

    /// Says what the moved lines are about, so that the agent can tell when to open them. It counts them, and lists
    /// their headings or else the opening words of their items.
    fn summary(&self, spans: &[Span]) -> String {
        const MAX_CHARS: usize = 100;
        const MAX_TOPICS: usize = 12;
        let lines = spans.iter().flat_map(|span| lines_in(&self.index.text, *span));
        let lines = lines.filter(|line| !line.is_blank() && self.index.markdown.is_prose(line.start));
        let (headings, others): (Vec<_>, Vec<_>) = lines.partition(|line| line.text.starts_with('#'));
        let mut topics: Vec<String> = if headings.is_empty() {
            let items =
                others.iter().filter(|line| line.indent() == 0).filter_map(|line| after_bullet(line.text));
            items.filter_map(opening_words).take(MAX_TOPICS).collect()
        } else {
            let titles = headings.iter().map(|line| line.text.trim_start_matches(['#', ' ']));
            titles.take(MAX_TOPICS).filter_map(opening_words).collect()
        };
        topics.dedup();
        let mut used = 0;
        topics.retain(|topic| {
            // Two more characters go to the "; " between topics.
            used += topic.chars().count() + 2;
            used <= MAX_CHARS
        });
        // `cost` counts the lines as the host does for its limit on the index.
        let line_counts = spans.iter().map(|span| self.cost(*span).lines);
        let size = counted(line_counts.sum(), "line");
        let list = escape::inline(&topics.join("; "));
        if topics.is_empty() { size.to_string() } else { format!("{size}: {list}") }
    }
}

/// The words that an item opens with: its link's title, its bold label, or what precedes its colon.
fn opening_words(item: &str) -> Option<String> {
    const MAX_LEN: usize = 40;
    // The words end at the first of these.
    const MARKS: [&str; 9] = ["](", "]]", ": ", ":*", " — ", " (", ". ", ", ", "; "];
    let end = MARKS.iter().filter_map(|mark| item.find(mark)).min().unwrap_or(item.len());
    let words = item.before(end).replace(['*', '`', '[', ']'], "");
    // A single word may be a file's path, of which the stem is enough.
    let words = if words.contains(' ') { &words } else { stem(&words) };
    Some(shorten(words.trim_end_matches([':', '.']).trim(), MAX_LEN)).filter(|words| !words.is_empty())
}

/// A heading as a short file name, without the date or status that often follows in brackets.
fn file_stem(title: &str) -> String {
    const MAX_BYTES: usize = 40;
    let full = slug(title.split(" (").next().filter(|head| !slug(head).is_empty()).unwrap_or(title));
    let head = full.before(MAX_BYTES);
    let whole_words = head.rsplit_once('-').map_or(head, |(whole, _)| whole);
    if head.len() < full.len() { whole_words.to_owned() } else { full }
}
