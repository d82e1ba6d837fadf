//! Dates the lines of an index, so that a fold moves old lines out before newer ones.
//!
//! A fold shrinks `MEMORY.md` to a target size by moving *pieces*, which are entries or whole sections, into other
//! files. A *block* is a list item, a paragraph, a table or a fence. This file adds methods to `FoldPlanner`, whose
//! `index` is that `MEMORY.md`, and whose `target` is the size to reach, in lines and in characters.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::{FoldPlanner, Piece, Priority};
use crate::note::blocks::blocks;
use crate::note::{Note, Status};
use crate::syntax::words::date_in;
use crate::syntax::{Slice, Span};

/// Lines within this many days of the newest are taken to be about work in progress.
const RECENT_DAYS: i32 = 14;

pub(super) struct DatedBlock {
    span: Span,
    date: Date,
}

impl FoldPlanner<'_> {
    /// Returns each block of the index that has a date, in order.
    pub(super) fn find_dated_blocks(&self) -> Vec<DatedBlock> {
        let body = Span::new(self.index.body_start(), self.index.text.len());
        blocks(self.index, body)
            .into_iter()
            .filter_map(|span| Some(DatedBlock { span, date: self.date_of(span)? }))
            .collect()
    }

    /// Returns the latest of the date in the block and the dates of the notes that it links to, or else the date in a
    /// heading above it.
    fn date_of(&self, block: Span) -> Option<Date> {
        let notes: Vec<&Note> = self.linked_notes(block).map(|id| self.tree.note(id)).collect();
        // A block that links only to superseded or archived notes gets no date, so that it never counts as recent work.
        // The comparison takes in those two statuses, which are the last in order.
        if !notes.is_empty() && notes.iter().all(|note| note.card.status >= Status::Superseded) {
            return None;
        }
        let dates =
            notes.into_iter().filter_map(date_of_note).chain(day_or_month_in(self.index.slice(block)));
        dates.max().or_else(|| self.date_above(block))
    }

    /// Returns the date in the nearest heading that the block stands under, as in `## Session 2026-03-02`.
    fn date_above(&self, block: Span) -> Option<Date> {
        let headings = &self.index.markdown.headings;
        let mut heading_index = self.heading_index_above(block)?;
        // The loop climbs from each heading to its parent. It never reads the title, whose date is that of the whole
        // index. `sections` has the positions of the outermost headings below the title, where the climb ends.
        while Some(&heading_index) >= self.sections.first() {
            let heading = headings.get(heading_index)?;
            if let Some(date) = day_or_month_in(self.index.slice(heading.title)) {
                return Some(date);
            }
            if self.sections.binary_search(&heading_index).is_ok() {
                break;
            }
            heading_index =
                headings.get(..heading_index)?.iter().rposition(|above| above.level < heading.level)?;
        }
        None
    }

    /// Returns the dates of the blocks in `span`.
    pub(super) fn dates_in(&self, span: Span) -> impl Iterator<Item = Date> {
        let first = self.dated_blocks.partition_point(|block| block.span.start() < span.start());
        let from_first = self.dated_blocks.get(first..).unwrap_or_default().iter();
        from_first.take_while(move |block| block.span.start() < span.end()).map(|block| block.date)
    }

    /// Whether the section's dates differ, and either it holds the newest line of the index or a line elsewhere
    /// falls between its dates. Such a section cannot move as one without breaking the oldest-first order.
    pub(super) fn mixes_ages(&self, section: Span) -> bool {
        let (Some(oldest), Some(newest)) = (self.dates_in(section).min(), self.dates_in(section).max())
        else {
            return false;
        };
        let outside =
            || self.dated_blocks.iter().filter(|block| !section.covers(block.span)).map(|block| block.date);
        oldest < newest && outside().filter(|date| *date > oldest).min().is_none_or(|next| next <= newest)
    }

    /// Returns `pieces` in the order in which to move them out. They arrive sorted by priority, with the guidance
    /// (feedback and preferences) last, where it stays. The other dated pieces swap places so that the oldest is first,
    /// and the recent pieces go just before the guidance. The newest recent piece is left off the list, so it stays in
    /// the index.
    pub(super) fn oldest_first(&self, mut pieces: Vec<Piece>) -> Vec<Piece> {
        let is_dated = |piece: &Piece| piece.date.is_some() && piece.priority != Priority::Guidance;
        let mut dated: Vec<Piece> = pieces.iter().copied().filter(is_dated).collect();
        self.sort_by_age(&mut dated);
        let recent = dated.split_off(dated.len() - self.count_recent(&dated));
        let mut older = dated.into_iter();
        pieces = pieces
            .into_iter()
            .filter_map(|piece| if is_dated(&piece) { older.next() } else { Some(piece) })
            .collect();
        let first_guidance = pieces.partition_point(|piece| piece.priority != Priority::Guidance);
        // The `skip` leaves out the last recent piece, which is the very newest.
        pieces.splice(first_guidance..first_guidance, recent.into_iter().rev().skip(1).rev());
        pieces
    }

    /// Counts the recent pieces at the end of `dated`, which is sorted oldest first. Together they may fill at most
    /// half of the target. A *weight* is a size that puts lines and characters on one scale.
    fn count_recent(&self, dated: &[Piece]) -> usize {
        let newest = dated.last().and_then(|piece| piece.date);
        let room = self.weight_of(self.target.lines, self.target.chars) / 2;
        let mut used = 0_usize;
        let recent = dated.iter().rev().take_while(|piece| {
            used = used.saturating_add(self.weight(piece.span));
            used <= room
                && newest.zip(piece.date).is_some_and(|(new, old)| (new - old).get_days() <= RECENT_DAYS)
        });
        recent.count()
    }

    /// Sorts the oldest first. Pieces of one day are ordered by position: if dates fall down the page, the lower
    /// one is older. That trend is measured once across sections, and once under each heading.
    fn sort_by_age(&self, pieces: &mut [Piece]) {
        let mut across_sections = 0;
        let mut under_heading: BTreeMap<Option<usize>, isize> = BTreeMap::new();
        for (above, below) in self.dated_blocks.iter().zip(self.dated_blocks.iter().skip(1)) {
            let heading = self.heading_index_above(above.span);
            // 1 if the date rises down the page, and -1 if it falls.
            let trend = below.date.cmp(&above.date) as isize;
            if heading == self.heading_index_above(below.span) {
                *under_heading.entry(heading).or_default() += trend;
            } else {
                across_sections += trend;
            }
        }
        let in_age_order =
            |position: usize, trend: isize| if trend < 0 { usize::MAX - position } else { position };
        pieces.sort_by_cached_key(|piece| {
            // The heading is looked up from the piece's end. A whole section starts with its own heading, so a look-up
            // from its start would give the heading of the section before.
            let heading = self.heading_index_above(Span::at(piece.span.end()));
            let trend = under_heading.get(&heading).copied().unwrap_or(0);
            (
                piece.date,
                in_age_order(heading.map_or(0, |heading_index| heading_index + 1), across_sections),
                in_age_order(piece.span.start(), trend),
            )
        });
    }
}

/// Returns the date in a note's front matter, in a record's text, or in its file name. A file's time is no
/// evidence, as a checkout or a copy resets it.
fn date_of_note(note: &Note) -> Option<Date> {
    let keys = ["updated", "modified", "date", "created"];
    let in_front_matter = keys.into_iter().find_map(|key| date_in(&note.value(key)?.text));
    let in_record = || date_in(&note.card.record.as_ref()?.date);
    in_front_matter.or_else(in_record).or_else(|| day_or_month_in(note.card.stem()))
}

/// Finds a full date, or else a month of this century such as `2026-03`, which counts as its first day.
fn day_or_month_in(text: &str) -> Option<Date> {
    // Such a month starts with `20`.
    let month_at = |(at, _)| format!("{}-01", text.after(at).before("YYYY-MM".len())).parse().ok();
    date_in(text).or_else(|| text.match_indices("20").find_map(month_at))
}
