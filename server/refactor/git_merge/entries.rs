//! Tells an index's entries from its prose, and matches up the entries of different versions of the index.
//!
//! Git's merge driver for indexes uses it. The three versions are ours, the base and theirs, in that order.

use std::collections::{BTreeMap, BTreeSet};

use crate::dialect::open_forge;
use crate::note::record;
use crate::syntax::paths::is_markdown;
use crate::syntax::table;
use crate::syntax::text::{after_bullet, is_code_fence};

/// What an entry stands for, however it is worded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject<'a> {
    /// A note, by the target of the entry's link.
    Note(&'a str),
    /// A decision record's number. A linked file is preferred, as two branches may give one number to two records.
    Number(u32),
    /// The line `- none - No entries - #Empty`, which an Open Forge index has while it lists nothing.
    Nothing,
}

/// Returns what a list item or a table's row is about: the note that it links (`- [Pool](pool.md)`), else the number in
/// its first cell (`| ADR-007 |`), else a file name that it opens with (`- pool.md: …`). `None` if the line is prose.
pub fn subject_of(line: &str) -> Option<Subject<'_>> {
    let line = line.trim();
    if line == open_forge::NO_ENTRIES {
        return Some(Subject::Nothing);
    }
    let first_cell = if table::is_row(line) { table::cells(line).first().copied() } else { None };
    // An entry is a row, a list item, or a line that opens with a link.
    let head = first_cell.or_else(|| after_bullet(line)).or(line.starts_with('[').then_some(line))?;
    let number = || record::number_in(first_cell?.trim_matches(['*', '`'])).map(Subject::Number);
    let name = || {
        let word = head.split_whitespace().next()?.trim_matches(['`', '*', ':', '@']);
        is_markdown(word).then_some(Subject::Note(word))
    };
    linked_note(line).map(Subject::Note).or_else(number).or_else(name)
}

/// Returns the target of the line's first link to a note.
fn linked_note(line: &str) -> Option<&str> {
    let inline = line.split("](").skip(1).find_map(|rest| {
        let target = rest.split([')', '"']).next()?.trim().trim_matches(['<', '>']);
        is_markdown(target.split('#').next()?).then(|| target.trim_start_matches("./"))
    });
    let wiki = line.split_once("[[").and_then(|(_, rest)| rest.split_once("]]")?.0.split('|').next());
    // Both are slices of `line`, so the lower address comes first in it.
    inline.into_iter().chain(wiki).min_by_key(|target| target.as_ptr())
}

/// Returns the length of the white space that the line starts with. A blank line has none.
pub fn indent(line: &str) -> usize {
    if line.trim().is_empty() { 0 } else { line.len() - line.trim_start().len() }
}

/// Returns each subject's line in each version. A subject is left out, and so merges as prose, if in any
/// version it has two lines, has lines nested under it, or stands in code or private text.
pub fn by_subject<'a>(versions: &[Vec<&'a str>; 3]) -> BTreeMap<Subject<'a>, [Option<&'a str>; 3]> {
    let mut lines_by_subject: BTreeMap<Subject, [Option<&str>; 3]> = BTreeMap::new();
    let mut unclear = BTreeSet::new();
    for (version_index, lines) in versions.iter().enumerate() {
        let mut in_code = false;
        let mut in_private = false;
        for (at, line) in lines.iter().enumerate() {
            in_code ^= is_code_fence(line);
            // The tags are matched loosely, so that `<Private>` and `<private why='pay'>` count too.
            let lowercase = line.to_lowercase();
            in_private |= lowercase.contains("<private");
            if let Some(subject) = subject_of(line) {
                let is_parent = lines.get(at + 1).is_some_and(|next| indent(next) > indent(line));
                let earlier = lines_by_subject
                    .entry(subject)
                    .or_default()
                    .get_mut(version_index)
                    .and_then(|slot| slot.replace(line));
                let is_repeated = earlier.is_some();
                if is_repeated || is_parent || in_code || in_private {
                    unclear.insert(subject);
                }
            }
            in_private &= !lowercase.contains("</private");
        }
    }
    lines_by_subject.retain(|subject, _| !unclear.contains(subject));
    lines_by_subject
}

/// Whether the two sides have different lines for one note.
pub fn differ_about_one_note(ours: &[&str], theirs: &[&str]) -> bool {
    let notes_only_in = |one: &[&str], other: &[&str]| -> BTreeSet<String> {
        let unshared = one.iter().filter(|line| !other.contains(line));
        unshared
            .filter_map(|line| match subject_of(line) {
                Some(Subject::Note(note)) => Some(note.to_owned()),
                _ => None,
            })
            .collect()
    };
    !notes_only_in(ours, theirs).is_disjoint(&notes_only_in(theirs, ours))
}

/// Our run of lines and their run, split into the `start` and `end` that both share, and the middle part of each.
pub struct SplitRuns<'s, 'a> {
    pub start: &'s [&'a str],
    pub ours: &'s [&'a str],
    pub theirs: &'s [&'a str],
    pub end: &'s [&'a str],
}

pub fn split_shared<'s, 'a>(ours: &'s [&'a str], theirs: &'s [&'a str]) -> SplitRuns<'s, 'a> {
    let shared = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    let ((start, ours), (_, theirs)) = (ours.split_at(shared), theirs.split_at(shared));
    let shared = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
    let ((ours, end), (theirs, _)) =
        (ours.split_at(ours.len() - shared), theirs.split_at(theirs.len() - shared));
    SplitRuns { start, ours, theirs, end }
}

/// Joins the lines that two sides put in one place, so that each stays under the item or heading it had.
pub fn join_additions<'a>(ours: &[&'a str], theirs: &[&'a str]) -> Vec<&'a str> {
    let SplitRuns { start, ours, theirs, end } = split_shared(ours, theirs);
    let is_entry = |line: &&str| subject_of(line).is_some();
    // Three tests decide in turn which run goes first. The more deeply indented run does, to stay under the item above.
    // Next, a run of only entries does, as the other run may open a new section. Last, the run that starts with the
    // lower record number does. In a tie, ours is first.
    let order = |lines: &[&str]| {
        let depth = std::cmp::Reverse(lines.first().map_or(0, |line| indent(line)));
        let number = match lines.first().and_then(|line| subject_of(line)) {
            Some(Subject::Number(number)) => number,
            _ => 0,
        };
        (depth, !lines.iter().all(is_entry), number)
    };
    let (first, second) = if order(theirs) < order(ours) { (theirs, ours) } else { (ours, theirs) };
    // An entry that both sides added is kept once.
    let second = second.iter().filter(|line| !(is_entry(line) && first.contains(line)));
    start.iter().chain(first).chain(second).chain(end).copied().collect()
}
