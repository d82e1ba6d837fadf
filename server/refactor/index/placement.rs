//! Chooses where in an index a note's new line goes.
//!
//! The index, here called `list`, is written by hand. So the line joins the section that suits the note, follows
//! the order of the entries there, and stays out of prose and private text.

use std::collections::BTreeMap;

use crate::change::Edit;
use crate::dialect::claude::{self, Entry};
use crate::note::{Card, Kind, Note};
use crate::syntax::Span;
use crate::syntax::text::{after_bullet, line_at, lines_from};
use crate::syntax::words::{date_in, words};
use crate::workspace::Tree;

/// What a heading scores for naming the note's type, kind or folder. A word of its title or description scores 1.
const CATEGORY_SCORE: usize = 4;

/// Scores how well the heading whose text is `title` suits the note of `card`.
pub(super) fn suitability(title: &str, card: &Card) -> usize {
    let title_and_description = format!("{} {}", card.title, card.description).to_lowercase();
    // Plurals match. Words of up to three letters, such as "the", say too little.
    let is_same_word = |a: &str, b: &str| a.len() > 3 && a.trim_end_matches('s') == b.trim_end_matches('s');
    // "Memory" is in the headings of many indexes, and says nothing of a topic.
    let score = |word: &str| {
        // `note_kind` and `note_type` are the values of `kind` and `type` in its front matter.
        let is_category =
            [&*card.note_kind, card.folder(), &*card.note_type].iter().any(|sort| is_same_word(word, sort));
        if is_category {
            CATEGORY_SCORE
        } else {
            usize::from(
                word != "memory"
                    && words(&title_and_description).any(|note_word| is_same_word(word, note_word)),
            )
        }
    };
    words(&title.to_lowercase()).map(score).sum()
}

/// How well a section suits a new line. The fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SectionRank {
    /// Whether the section is not about the past.
    is_current: bool,
    /// The `suitability` of its heading.
    score: usize,
    /// How many of its entries are for notes of the same type and folder.
    alike_entries: usize,
}

/// Returns the edit that adds `line`, the entry for `card`, to the section of `list` that suits the note best.
pub(super) fn insertion(tree: &Tree, list: &Note, card: &Card, line: &str) -> Edit {
    const PAST_SECTION_WORDS: [&str; 4] = ["archive", "history", "completed", "superseded"];
    /// The most words in a heading that names a category. A longer one, such as "How this project works", has the
    /// word "project" by chance.
    const MAX_LABEL_WORDS: usize = 3;
    let headings = &list.markdown.headings;
    // A section's number is the count of headings down to and with its own. So 1 is the first heading's section, and 0
    // is the text before any heading.
    let mut sections: BTreeMap<usize, Vec<Entry>> =
        (1..=headings.len()).map(|section_number| (section_number, Vec::new())).collect();
    // An entry that points to a sub-index (a further index file) does not make its section a list of notes.
    let is_pointer =
        |entry: &Entry| tree.follow(list, entry.link).is_some_and(|id| tree.card(id).kind == Kind::SubIndex);
    for entry in claude::entries(list).filter(|entry| !is_pointer(entry)) {
        let line = entry.line;
        // Only entries that a new line can stand beside count: not a nested item, a table row or private text.
        if line.indent() == 0 && !line.text.starts_with('|') && !list.is_private_at(line.span()) {
            let section_number = headings.partition_point(|heading| heading.span.start() < line.start);
            sections.entry(section_number).or_default().push(entry);
        }
    }
    let heading_of = |section_number: usize| {
        headings.get(section_number.checked_sub(1)?).filter(|heading| !list.is_private_at(heading.span))
    };
    let rank = |(section_number, entries): &(&usize, &Vec<Entry>)| {
        let title = heading_of(**section_number).map_or("", |heading| list.slice(heading.title));
        let is_alike = |entry: &&Entry| {
            let listed = tree.follow(list, entry.link).map(|id| tree.card(id));
            listed
                .is_some_and(|listed| listed.note_type == card.note_type && listed.folder() == card.folder())
        };
        let is_past = PAST_SECTION_WORDS.iter().any(|word| title.to_lowercase().contains(word));
        let score = suitability(title, card);
        // A section with no entries takes a line only if it is meant for notes of this sort, as `## Feedback` is.
        // The first heading is left out, as it is usually the file's title.
        let is_for_category = || {
            let has_prose =
                heading_of(**section_number).is_some_and(|heading| opens_with_prose(list, heading.span));
            score >= CATEGORY_SCORE
                && **section_number > 1
                && words(title).count() <= MAX_LABEL_WORDS
                && !has_prose
        };
        let can_take_line = !entries.is_empty() || is_for_category();
        // Counting follows every link, so it is skipped where there is only one section to choose.
        let count_alike = || if sections.len() > 1 { entries.iter().filter(is_alike).count() } else { 0 };
        can_take_line.then(|| SectionRank { is_current: !is_past, score, alike_entries: count_alike() })
    };
    let best =
        sections.iter().filter_map(|section| Some((rank(&section)?, section))).max_by_key(|(rank, _)| *rank);
    let text = list.text.as_str();
    let Some((_, (&section_number, entries))) = best else { return outside_prose(list, line) };
    if let (Some(first), Some(last)) = (entries.first(), entries.last()) {
        if runs_newest_first(entries) {
            return Edit::above(text, first.line.start, line);
        }
        // The line goes below any indented lines that belong to the last entry.
        let continued = lines_from(text, last.line.next)
            .take_while(|line| !line.is_blank() && line.indent() > 0 && !list.is_private_at(line.span()));
        return Edit::below(text, continued.last().unwrap_or(last.line).start, line);
    }
    // The section has no entries. The line goes above its first item if it opens with a list, and otherwise right below
    // its heading.
    let Some(heading) = heading_of(section_number) else { return at_end(list, line) };
    match lines_from(text, heading.span.end()).skip(1).find(|line| !line.is_blank()) {
        Some(item) if item.text.starts_with("- ") => Edit::above(text, item.start, line),
        _ => {
            let below = lines_from(text, line_at(text, heading.span.end()).next).next();
            // A blank line parts the new entry from any text that stood right below the heading.
            let gap = if below.is_some_and(|line| !line.is_blank()) { "\n" } else { "" };
            Edit::below(text, heading.span.end(), &format!("\n{line}{gap}"))
        }
    }
}

/// Whether a paragraph follows the heading. An HTML comment does not count as a paragraph, and neither does a
/// placeholder such as `(none yet)` or `_empty_`.
fn opens_with_prose(list: &Note, heading: Span) -> bool {
    let mut below = lines_from(&list.text, line_at(&list.text, heading.end()).next);
    let first = below.find(|line| !line.is_blank());
    first
        .is_some_and(|line| after_bullet(line.text).is_none() && !line.text.starts_with(['#', '<', '(', '_']))
}

/// Places `line` when no section can take it. It goes at the end of the index, unless the last section is prose, of
/// which it would seem a part. Then it goes above the first heading of level 2 or deeper.
fn outside_prose(list: &Note, line: &str) -> Edit {
    let mut sections = list.markdown.headings.iter().filter(|heading| heading.level > 1);
    let ends_in_prose = sections.clone().next_back().is_some_and(|last| opens_with_prose(list, last.span));
    match sections.next().filter(|first| ends_in_prose && !list.is_private_at(first.span)) {
        Some(first) => Edit::above(&list.text, first.span.start(), &format!("{line}\n")),
        None => at_end(list, line),
    }
}

/// Puts `line` below all else, but above a private block or a code fence that is never closed.
pub fn at_end(list: &Note, line: &str) -> Edit {
    let end = list.span_of(list.body()).end();
    let is_open_fence =
        |code: &&Span| code.end() >= end && !list.markdown.in_closed_code(&list.text, code.start());
    // A wholly private file has one private span over all its text, which is no unclosed block.
    let open_private = list.private.last().filter(|span| {
        span.end() >= end && !list.card.is_private && !list.slice(**span).ends_with("</private>")
    });
    if let Some(open) = open_private.or(list.markdown.code.last().filter(is_open_fence)) {
        return Edit::above(&list.text, open.start(), &format!("{line}\n"));
    }
    // The line joins a list directly. After anything else, a `---` too, it needs a blank line.
    let last = line_at(&list.text, end).text;
    let needs_blank_line = !last.starts_with(['-', '*', '+']) || last.starts_with("---");
    Edit::append(&list.text, line, needs_blank_line)
}

/// Whether the dates in the entries fall from top to bottom, so that a new line belongs at the top.
fn runs_newest_first(entries: &[Entry]) -> bool {
    let dates: Vec<_> = entries.iter().filter_map(|entry| date_in(entry.line.text)).collect();
    dates.first() > dates.last() && dates.is_sorted_by(|a, b| a >= b)
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;
    use crate::refactor::index::add_missing_note;

    #[test]
    fn a_full_index_is_refused_with_a_command_that_works_from_anywhere() {
        let index = "- A fact.\n".repeat(199);
        let fixture = Fixture::new(&format!("//- memory/MEMORY.md\n{index}//- memory/n.md\nN\n"));
        let (tree, id) = fixture.note("memory/n.md");
        let refusal = add_missing_note(&tree, id).err().unwrap().to_string();
        let root = crate::syntax::paths::display("".as_ref(), &tree.root);
        assert!(refusal.contains("`memls index --fit 80 ") && refusal.contains(&root), "{refusal}");
    }

    #[test]
    fn a_line_stays_out_of_prose() {
        for expected in [
            "# M\n\n## Notes\n\n- [a](a.md)\n- [n](n.md)\n\n## How this project works\n\n- Read first\n",
            "# M\n\n## Notes\n\n- [a](a.md)\n- [n](n.md)\n\n## Project overview\n\nIt is a shop.\n",
            "# M\n\n## Notes\n\n- [a](a.md)\n\n## Project\n\n- [n](n.md)\n\n## User\n",
            "# M\n\n- [n](n.md)\n\n## Sessions\n\nThey are not committed.\n",
        ] {
            let index = expected.replace("\n\n- [n](n.md)\n", "\n").replace("- [n](n.md)\n", "");
            let fixture = Fixture::new(&format!(
                "//- memory/MEMORY.md\n{index}//- memory/a.md\nA\n//- memory/n.md\n---\ntype: project\n---\nN\n"
            ));
            let (tree, id) = fixture.note("memory/n.md");
            fixture.apply(&add_missing_note(&tree, id).unwrap());
            assert_eq!(fixture.read("memory/MEMORY.md"), expected);
        }
    }
}
