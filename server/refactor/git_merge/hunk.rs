//! One conflict: reading it from its markers, settling it by entry, and writing it out.
//!
//! Git's merge driver for indexes uses it. Git writes a conflict as our lines after `<<<<<<<`, perhaps the base's
//! after `|||||||`, and theirs between `=======` and `>>>>>>>`.

use std::collections::{BTreeMap, BTreeSet};

use similar::DiffTag;

use super::Markers;
use super::entries::{SplitRuns, differ_about_one_note, indent, join_additions, split_shared};
use crate::syntax::diff;

/// The lines of each version within one conflict, with their line endings.
#[derive(Clone, Default)]
pub struct Hunk<'a> {
    pub ours: Vec<&'a str>,
    pub base: Vec<&'a str>,
    pub theirs: Vec<&'a str>,
}

/// Whether `line` opens with exactly `marker_size` of `sign`, followed by a label or nothing.
pub fn is_marker(line: &str, sign: char, marker_size: usize) -> bool {
    let rest = line.trim_start_matches(sign);
    line.len() - rest.len() == marker_size && rest.chars().next().is_none_or(char::is_whitespace)
}

impl<'a> Hunk<'a> {
    /// Reads the lines that follow an opening marker, up to and with the closing one.
    pub fn read(lines: &mut impl Iterator<Item = &'a str>, marker_size: usize) -> Self {
        let mut hunk = Self::default();
        let mut in_base = false;
        let mut in_theirs = false;
        for line in lines {
            match line {
                _ if in_theirs && is_marker(line, '>', marker_size) => break,
                _ if in_theirs => hunk.theirs.push(line),
                _ if is_marker(line, '=', marker_size) => in_theirs = true,
                _ if in_base => hunk.base.push(line),
                _ if is_marker(line, '|', marker_size) => in_base = true,
                _ => hunk.ours.push(line),
            }
        }
        hunk
    }

    /// Returns the lines with both sides' changes made. `None` if a person must decide: both sides changed the
    /// prose, which is every line but the entries, or they word one note's entry differently. `is_entry` tells
    /// whether a line is an entry, which is an index's line for one note.
    pub fn resolve(&self, is_entry: &dyn Fn(&str) -> bool) -> Option<Vec<&'a str>> {
        let prose = |lines: &[&'a str]| -> Vec<&'a str> {
            lines.iter().copied().filter(|line| !is_entry(line)).collect()
        };
        // The result must have the prose of the side that changed it, or the base's prose if neither side did.
        let merged_prose = super::three_way(prose(&self.ours), prose(&self.base), prose(&self.theirs))?;
        // If a side removed a line of prose, such as a heading, the other side's entries could land under the wrong
        // heading. In a nested list a changed line of prose is as risky, since it may be the parent item of entries.
        let count_nonblank = |lines: &[&str]| lines.iter().filter(|line| !line.trim().is_empty()).count();
        let loses_prose = count_nonblank(&merged_prose) < count_nonblank(&prose(&self.base));
        let is_nested = || self.ours.iter().chain(&self.theirs).any(|line| indent(line) > 0);
        let changes_parent = !prose(&self.base).iter().all(|line| merged_prose.contains(line)) && is_nested();
        if loses_prose || changes_parent || differ_about_one_note(&self.ours, &self.theirs) {
            return None;
        }
        // Each side is compared with the base. `removed` has the positions of the base's lines that either side
        // removed. `added` has a side's new lines, by the position of the base's line that they come before.
        let mut removed = BTreeSet::new();
        let [our_additions, their_additions] = [&self.ours, &self.theirs].map(|side| {
            let mut added: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
            for difference in diff::ops(&self.base, side, /* deadline */ None) {
                if difference.tag() != DiffTag::Equal {
                    removed.extend(difference.old_range());
                    let lines = side.get(difference.new_range()).unwrap_or_default();
                    added.entry(difference.old_range().start).or_default().extend(lines);
                }
            }
            added
        });
        let mut merged = Vec::new();
        for at in 0..=self.base.len() {
            let [ours, theirs] =
                [&our_additions, &their_additions].map(|added| added.get(&at).map_or(&[][..], Vec::as_slice));
            merged.extend(join_additions(ours, theirs));
            merged.extend(self.base.get(at).filter(|_| !removed.contains(&at)));
        }
        // Merging line by line may have repeated or reordered prose, and then a person must decide.
        if prose(&merged) == merged_prose { Some(merged) } else { None }
    }

    /// Appends the conflict with its markers. As in git, the first and last lines that both sides share go outside the
    /// markers, unless the base is shown.
    pub fn write(&self, markers: &Markers, text: &mut String) {
        let SplitRuns { start, ours, theirs, end } = if markers.shows_base {
            SplitRuns { start: &[], ours: &self.ours, theirs: &self.theirs, end: &[] }
        } else {
            split_shared(&self.ours, &self.theirs)
        };
        let is_crlf = self.ours.iter().chain(&self.theirs).all(|line| line.ends_with("\r\n"));
        let eol = if is_crlf { "\r\n" } else { "\n" };
        let marker = |sign: &str, label: &str| {
            format!("{} {label}", sign.repeat(markers.size)).trim_end().to_owned() + eol
        };
        let [our_label, base_label, their_label] = markers.labels;
        *text += &[start.concat(), marker("<", our_label), ours.concat()].concat();
        if markers.shows_base {
            *text += &(marker("|", base_label) + &self.base.concat());
        }
        *text += &[marker("=", ""), theirs.concat(), marker(">", their_label), end.concat()].concat();
    }
}
