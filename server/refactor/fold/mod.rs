//! Folds an overgrown `MEMORY.md`: moves lines, word for word, into sub-indexes that it links, until it fits.
//!
//! Whole sections go first, leaving their heading and one line. A section too large to lose whole, and
//! an index with none, gives up single entries. History and the oldest lines go before the rest, and
//! what steers the agent goes last. The newest line stays, and so does one marked `<!-- memls-keep -->`.
//!
//! A *sub-index* is a file such as `MEMORY-build.md`, and its *pointer* is the line that links it. The host limits
//! the index in lines and in UTF-16 code units, here called *units*. This file chooses what moves. `outline` reads
//! the index's sections, `age` dates its lines, and `sub_indexes` names the new files and writes their pointers.

mod age;
mod outline;
mod sub_indexes;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;

use super::extract::extract;
use crate::change::Change;
use crate::dialect::claude::{self, Limits, LineStyle};
use crate::note::blocks::{blocks, section_body};
use crate::note::conflicts;
use crate::note::{Kind, Mask, Note};
use crate::refactor::{Plan, Refusal};
use crate::syntax::Span;
use crate::syntax::position::Unit;
use crate::syntax::text::{after_bullet, overlaps_any};
use crate::syntax::words::words;
use crate::workspace::{NoteId, Tree, mask_in_tree};
use outline::{marked_to_keep, outermost_sections};

/// The percentage of the host's limit that an overlong index is folded down to, which leaves it room to grow.
pub const DEFAULT_FOLD_PERCENT: usize = 80;
/// Moving so little out would save next to nothing, as its pointer takes a line too.
const MIN_SUB_INDEX_SIZE: Limits = Limits { lines: 2, chars: 500 };

/// A heading with one of these words has `Priority::Guidance`.
const GUIDANCE_WORDS: &str = "feedback user preference rule critical important correction";
/// A heading with one of these words has `Priority::History`.
const HISTORY_WORDS: &str = "history archive archived completed done resolved log session old";

/// How much the agent needs some lines at the start of a session. The least needed are folded first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    History,
    Ordinary,
    Guidance,
}

/// Lines that can move together, to the sub-index of `group`.
#[derive(Clone, Copy)]
struct Piece {
    span: Span,
    /// The position of its heading among the index's headings. Pieces of one group share a sub-index.
    group: Option<usize>,
    priority: Priority,
    /// The latest date of its lines.
    date: Option<Date>,
}

/// A line that counts towards the host's limit.
struct CountedLine {
    start: usize,
    /// The total units of the counted lines above this one.
    units_before: usize,
}

/// What some lines take up of the host's two limits.
struct Cost {
    lines: usize,
    units: usize,
}

struct FoldPlanner<'a> {
    tree: &'a Tree,
    index: &'a Note,
    mask: Mask<'a>,
    style: LineStyle,
    /// The lines that count towards the host's limit. A last one, which starts at `usize::MAX`, holds the total.
    counted_lines: Vec<CountedLine>,
    /// The size to fold down to. Its `chars` are units.
    target: Limits,
    /// The positions, among the index's headings, of those at the outermost level below the title.
    sections: Vec<usize>,
    /// What the owner has marked to stay, in order.
    marked_to_keep: Vec<Span>,
    /// The blocks that have a date, in order.
    dated_blocks: Vec<age::DatedBlock>,
}

/// One way to fold, and how well the index fits after it.
struct Attempt {
    change: Change,
    /// Whether the index is down to the percentage that was asked for.
    reaches_target: bool,
    /// Whether it is at least within the host's limit.
    loads_whole: bool,
}

/// Plans to bring `MEMORY.md` down to `percent` of what the agent loads.
pub fn fold(tree: &Tree, percent: usize) -> Plan {
    let Some(id) = tree.index() else { return Err(Refusal::NoIndex(tree.root.clone())) };
    let index = tree.note(id);
    let limits = tree.settings.index_limits;
    let planner = FoldPlanner::new(tree, index, limits.scaled_to(percent));
    // `cut` is the part past the limits, which the host would not load.
    let fits = |note: &Note, limits| claude::load(note, limits).cut.is_none();
    if fits(index, planner.target) {
        return Ok(Change::default());
    }
    // A fold could part the markers of a merge conflict, and then nothing would report the conflict.
    if !conflicts(index).is_empty() {
        return Err(Refusal::Conflicted(index.rel().into()));
    }
    let attempt = |pieces: Vec<Piece>| {
        let change = extract(tree, id, &planner.extractions(&pieces));
        let file = change.files.iter().find(|file| file.path == index.path);
        let text = file.map_or(index.text.to_string(), |file| file.new_text());
        let folded = tree.read_note(&index.path, Ok(text.into()));
        Attempt { change, reaches_target: fits(&folded, planner.target), loads_whole: fits(&folded, limits) }
    };
    // Reaching the target is best, and loading whole is next. Headings go only if that does better.
    let keeping_headings = attempt(planner.choose_keeping_headings());
    let moving_headings = attempt(planner.choose_moving_headings());
    let score = |attempt: &Attempt| (attempt.reaches_target, attempt.loads_whole);
    let best =
        if score(&moving_headings) > score(&keeping_headings) { moving_headings } else { keeping_headings };
    if best.loads_whole && !best.change.is_empty() { Ok(best.change) } else { Err(Refusal::CannotFold) }
}

impl<'a> FoldPlanner<'a> {
    fn new(tree: &'a Tree, index: &'a Note, target: Limits) -> Self {
        let mut units = 0;
        let mut counted_lines = Vec::new();
        for line in claude::counted_lines(index) {
            counted_lines.push(CountedLine { start: line.start, units_before: units });
            units += Unit::Utf16.measure(index.slice(line.whole()));
        }
        counted_lines.push(CountedLine { start: usize::MAX, units_before: units });
        let mask = mask_in_tree(tree, index);
        let style = LineStyle::of(index);
        let sections = outermost_sections(index);
        let marked_to_keep = marked_to_keep(index);
        let planner = Self {
            tree,
            index,
            mask,
            style,
            counted_lines,
            target,
            sections,
            marked_to_keep,
            dated_blocks: Vec::new(),
        };
        Self { dated_blocks: planner.find_dated_blocks(), ..planner }
    }

    fn cost(&self, span: Span) -> Cost {
        let line_index_at = |offset| {
            self.counted_lines.partition_point(|line| line.start < offset).min(self.counted_lines.len() - 1)
        };
        let units_before =
            |line_index: usize| self.counted_lines.get(line_index).map_or(0, |line| line.units_before);
        let first = line_index_at(span.start());
        let last = line_index_at(span.end());
        Cost { lines: last - first, units: units_before(last) - units_before(first) }
    }

    /// Returns the position, among the index's headings, of the last one before `span`.
    fn heading_index_above(&self, span: Span) -> Option<usize> {
        self.index
            .markdown
            .headings
            .partition_point(|heading| heading.span.start() < span.start())
            .checked_sub(1)
    }

    /// Returns the notes that the lines at `span` link to.
    fn linked_notes(&self, span: Span) -> impl Iterator<Item = NoteId> {
        let first = self.index.links.partition_point(|link| link.path.start() < span.start());
        let links = self.index.links.get(first..).unwrap_or_default().iter();
        let inside = links.take_while(move |link| link.path.start() < span.end());
        inside.filter_map(|link| self.tree.follow(self.index, link))
    }

    fn group_title(&self, group: Option<usize>) -> String {
        let heading = group.and_then(|index| self.index.markdown.headings.get(index));
        heading.map(|heading| self.mask.public(heading.title).to_string()).unwrap_or_default()
    }

    /// Rates the lines at `span`. `None` if they must stay: they are private, hold a secret, are marked to keep, or
    /// point to a sub-index.
    fn movable_piece(&self, span: Span, heading: Option<usize>) -> Option<Piece> {
        let cards: Vec<_> = self.linked_notes(span).map(|id| self.tree.card(id)).collect();
        let must_stay = self.mask.hides(span) || overlaps_any(&self.marked_to_keep, span);
        if span.is_empty() || must_stay || cards.iter().any(|card| card.kind == Kind::SubIndex) {
            return None;
        }
        let title = self.group_title(heading).to_lowercase();
        // A plural counts too, as in "Rules".
        let has_word = |list: &str| {
            words(&title)
                .any(|word| list.split(' ').any(|listed_word| listed_word == word.trim_end_matches('s')))
        };
        let links_only_past_notes = !cards.is_empty() && cards.iter().all(|card| !card.status.is_current());
        // A personal note is one of type `user` or `feedback`.
        let priority = if cards.iter().any(|card| card.is_personal()) || has_word(GUIDANCE_WORDS) {
            Priority::Guidance
        } else if has_word(HISTORY_WORDS) || links_only_past_notes {
            Priority::History
        } else {
            Priority::Ordinary
        };
        Some(Piece { span, group: heading, priority, date: self.dates_in(span).max() })
    }

    /// The sections that can go whole. One that is too large, or must partly stay, is tried by its subsections.
    fn whole_sections(&self) -> Vec<Piece> {
        let can_go_whole = |piece: &Piece| {
            let Cost { lines, units } = self.cost(piece.span);
            // An ordinary section goes whole only if it is at most half the target. Of a larger one, some entries
            // stay.
            let is_modest = lines * 2 <= self.target.lines && units * 2 <= self.target.chars;
            let is_worth_a_file = lines > MIN_SUB_INDEX_SIZE.lines || units > MIN_SUB_INDEX_SIZE.chars;
            let can_spare =
                piece.priority == Priority::History || (piece.priority == Priority::Ordinary && is_modest);
            // `mixes_ages` says that the section's dates span those of other lines, or run up to the index's newest
            // line. Moving such a section whole would break the oldest-first order.
            is_worth_a_file && can_spare && !self.mixes_ages(piece.span)
        };
        let mut sections: Vec<Piece> = Vec::new();
        // The heading of the current outermost section, if it is a *diary*: a section that cannot go whole because it
        // `mixes_ages`.
        let mut diary: Option<usize> = None;
        let end = self.index.markdown.headings.len();
        for heading_index in self.sections.first().copied().unwrap_or(end)..end {
            let body = section_body(self.index, heading_index);
            if sections.last().is_some_and(|last| last.span.covers(body)) {
                continue;
            }
            if self.sections.binary_search(&heading_index).is_ok() {
                diary = self.mixes_ages(body).then_some(heading_index);
            }
            let piece = self.movable_piece(body, Some(heading_index));
            match diary.filter(|heading| *heading != heading_index) {
                // A diary's dated subsections take their headings along, and share one file.
                Some(heading)
                    if piece.is_some_and(|piece| {
                        piece.date.is_some() && piece.priority != Priority::Guidance
                    }) =>
                {
                    let whole = self.index.markdown.section(&self.index.text, heading_index);
                    sections
                        .extend(self.movable_piece(whole, Some(heading)).filter(|_| !self.mixes_ages(whole)));
                }
                _ => sections.extend(piece.filter(can_go_whole)),
            }
        }
        sections
    }

    /// Chooses whole sections and single entries to move, and leaves every heading in place.
    fn choose_keeping_headings(&self) -> Vec<Piece> {
        let sections = self.whole_sections();
        let section_spans: Vec<Span> = sections.iter().map(|piece| piece.span).collect();

        let body = Span::new(self.index.body_start(), self.index.text.len());
        let rest = blocks(self.index, body).into_iter().filter(|span| !overlaps_any(&section_spans, *span));
        let entries: Vec<Piece> =
            rest.filter_map(|span| self.movable_piece(span, self.heading_index_above(span))).collect();
        // The total weight of each group's pieces.
        let mut sizes: BTreeMap<Option<usize>, usize> = BTreeMap::new();
        for piece in sections.iter().chain(&entries) {
            *sizes.entry(piece.group).or_default() += self.weight(piece.span);
        }
        // Prose that opens a section, and a section so small that its pointer saves nothing, go last.
        let too_small = self.weight_of(MIN_SUB_INDEX_SIZE.lines, MIN_SUB_INDEX_SIZE.chars);
        let is_last_resort = |piece: &Piece| {
            after_bullet(self.index.slice(piece.span)).is_none()
                || sizes.get(&piece.group) <= Some(&too_small)
        };
        // Each piece is paired with whether it is a last resort, which a whole section never is.
        let mut pieces: Vec<(bool, Piece)> = sections.into_iter().map(|piece| (false, piece)).collect();
        pieces.extend(entries.iter().map(|piece| (is_last_resort(piece), *piece)));
        pieces.sort_by_key(|(is_last_resort, piece)| {
            let size = sizes.get(&piece.group);
            // A few good-sized files serve the reader better than many scraps, so a group under a twelfth of the
            // target goes later.
            let is_small = size < Some(&self.weight_of(self.target.lines / 12, self.target.chars / 12));
            // Among equals, the oldest go first and the undated last. After that, larger groups lead.
            (piece.priority, *is_last_resort, is_small, piece.date.is_none(), piece.date, Reverse(size))
        });
        self.take_until_it_fits(pieces.into_iter().map(|(_, piece)| piece).collect())
    }

    /// Returns how much of the target the lines at `span` take up. It serves only to compare sizes.
    fn weight(&self, span: Span) -> usize {
        let Cost { lines, units } = self.cost(span);
        self.weight_of(lines, units)
    }

    /// Puts lines and units on one scale, by the share of its limit that each takes.
    fn weight_of(&self, lines: usize, units: usize) -> usize {
        lines.saturating_mul(self.target.chars).max(units.saturating_mul(self.target.lines))
    }

    /// Chooses pieces for an index of so many small sections that their headings alone overflow it.
    fn choose_moving_headings(&self) -> Vec<Piece> {
        let section =
            |index| self.movable_piece(self.index.markdown.section(&self.index.text, index), Some(index));
        let whole = self.sections.iter().copied().filter_map(section);
        // With no group, they all share one sub-index, and so cost only one pointer.
        let mut pieces: Vec<Piece> = whole.map(|piece| Piece { group: None, ..piece }).collect();
        pieces.sort_by_key(|piece| (piece.priority, piece.date.is_none(), piece.date));
        self.take_until_it_fits(pieces)
    }

    /// Returns as many of `pieces`, which come least needed first, as must go for the index to reach its target.
    /// The first piece of each group also adds a pointer to the index.
    fn take_until_it_fits(&self, pieces: Vec<Piece>) -> Vec<Piece> {
        const MAX_POINTER_LEN: usize = 200;
        let Cost { mut lines, mut units } = self.cost(Span::new(0, self.index.text.len()));
        let mut groups = std::collections::BTreeSet::new();
        // `oldest_first` reorders the dated pieces by age, and leaves out the newest so that it stays in the index.
        let needed = self.oldest_first(pieces).into_iter().take_while(|piece| {
            let is_over = lines > self.target.lines || units > self.target.chars;
            let pointers = usize::from(groups.insert(piece.group));
            let saved = self.cost(piece.span);
            lines = lines + pointers - saved.lines;
            units = units + pointers * MAX_POINTER_LEN - saved.units;
            is_over
        });
        needed.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn folded(index: &str, others: &str) -> Fixture {
        let fixture = Fixture::new(&format!("//- .claude/memory/MEMORY.md\n{index}\n{others}"));
        fixture.apply(&fold(&fixture.note(".claude/memory/MEMORY.md").0, DEFAULT_FOLD_PERCENT).unwrap());
        assert_eq!(fixture.problems(), [""; 0]);
        fixture
    }

    fn facts(topic: &str, count: usize) -> String {
        (0..count).map(|n| format!("- **{topic} {n}**: text\n")).collect()
    }

    #[test]
    fn history_goes_first_and_leaves_its_heading_and_a_summary() {
        let fixture = folded(
            &format!(
                "# M\n\n## Build\n{}\n## Completed work\n{}\n## Rules\n{}",
                facts("b", 70),
                facts("c", 70),
                facts("r", 70)
            ),
            "",
        );
        let index = fixture.read(".claude/memory/MEMORY.md");
        assert!(
            index.contains(
                "## Completed work\n- [Full section](MEMORY-completed-work.md) — 70 lines: c 0; c 1;"
            ),
            "{index}"
        );
        assert!(index.contains(&facts("b", 70)) && index.contains(&facts("r", 70)));
        assert_eq!(
            fixture.read(".claude/memory/MEMORY-completed-work.md"),
            format!("# Completed work\n\n{}", facts("c", 70))
        );
    }

    #[test]
    fn with_no_headings_the_oldest_entries_go_and_feedback_and_private_text_stay() {
        let index = format!("- [Ask](ask.md) — first\n- <private>Walnut</private>\n{}", facts("f", 220));
        let fixture = folded(
            &index,
            "//- .claude/memory/ask.md\n---\nname: ask\ndescription: A\ntype: feedback\n---\nText\n",
        );
        let index = fixture.read(".claude/memory/MEMORY.md");
        assert!(
            index.starts_with(
                "- [Ask](ask.md) — first\n- <private>Walnut</private>\n- [More](MEMORY-more.md)"
            ),
            "{index}"
        );
        assert!(index.contains("f 219") && index.lines().count() <= 161);
    }

    #[test]
    fn one_large_section_goes_before_many_older_scraps() {
        let scraps: String =
            (1..=28).map(|day| format!("## Lesson (2026-02-{day:02})\n{}", facts("l", 4))).collect();
        let fixture = folded(&format!("# M\n## Design\n{}{scraps}", facts("d", 70)), "");
        assert_eq!(
            fixture.snapshot().into_keys().collect::<Vec<_>>(),
            [".claude/memory/MEMORY-design.md", ".claude/memory/MEMORY.md"]
        );
    }

    #[test]
    fn an_index_of_many_small_sections_fits_too() {
        let index: String = (0..150).map(|n| format!("## Topic {n}\n- fact\n\n")).collect();
        assert!(folded(&index, "").read(".claude/memory/MEMORY.md").lines().count() <= 162);
    }

    #[test]
    fn dates_come_from_lines_file_names_and_front_matter_and_the_newest_stay() {
        let lines = "## Session log\n- [Five](s_2026-07-02.md)\n- [Four](four.md)\n- Three, 2026-03-01\n";
        let old: String = (0..200).map(|n| format!("- Stage two, part {n} (2026-05-01)\n")).collect();
        let notes = "//- .claude/memory/s_2026-07-02.md\nFive\n\
            //- .claude/memory/four.md\n---\nname: four\ndescription: F\ntype: project\ndate: 2026-06-01\n---\nFour\n";
        let index = folded(&format!("# M\n{lines}## State\n{old}"), notes).read(".claude/memory/MEMORY.md");
        assert!(index.contains("- [Five](s_2026-07-02.md)\n- [Four](four.md)\n"), "{index}");
        assert!(!index.contains("Three, 2026") && index.contains("part 199 ("), "{index}");
    }

    #[test]
    fn a_log_gives_up_its_oldest_lines_whichever_way_it_runs() {
        let mut lines: Vec<String> =
            (0..220).map(|n| format!("- {}-01-01: step {n}\n", 1980 + n / 10)).collect();
        for _ in 0..2 {
            let fixture = folded(&format!("# M\n## History\n{}## Other\n- x\n", lines.concat()), "");
            let index = fixture.read(".claude/memory/MEMORY.md");
            let stays: Vec<bool> = (0..220).map(|n| index.contains(&format!(": step {n}\n"))).collect();
            assert!(stays.is_sorted() && stays[219] && !stays[0], "{index}");
            lines.reverse();
        }
    }

    #[test]
    fn what_is_marked_to_keep_stays() {
        let marked = "- One <!-- memls-keep -->\n\n<!-- memls-keep -->\n- Two\n";
        let section = format!("## Done <!-- memls-keep -->\n{}", facts("d", 20));
        let fixture = folded(&format!("# M\n{section}## History\n{marked}{}", facts("h", 220)), "");
        assert!(fixture.read(".claude/memory/MEMORY.md").contains(&format!("{section}## History\n{marked}")));
    }

    #[test]
    fn an_index_with_a_merge_conflict_is_not_folded() {
        let [ours, divider, theirs] = ["<", "=", ">"].map(|mark| mark.repeat(7));
        let index = format!("{ours} a\n{}{divider}\n{theirs} b\n", facts("f", 220));
        let fixture = Fixture::new(&format!("//- memory/MEMORY.md\n{index}"));
        assert!(matches!(fold(&fixture.note("memory/MEMORY.md").0, 80), Err(Refusal::Conflicted(_))));
    }

    #[test]
    fn the_old_subsections_of_a_log_share_one_file() {
        let days: String = (1..=28).map(|day| format!("### 2026-02-{day:02}\n{}\n", facts("l", 6))).collect();
        let fixture = folded(&format!("# M\n## Sessions\n{days}"), "");
        let index = fixture.read(".claude/memory/MEMORY.md");
        assert!(index.contains("### 2026-02-28\n") && !index.contains("### 2026-02-01\n"), "{index}");
        assert_eq!(fixture.snapshot().len(), 2);
    }
}
