//! Merges two versions of an index by entry, for git's merge driver. Two branches that each add a line at the end
//! of `MEMORY.md` then do not conflict.
//!
//! Each entry's result is decided first, wherever its line stands, and written into all three versions. Git then merges
//! the rewritten versions, which differ only in prose, additions and moves. Where git reports a conflict only because
//! two such changes are adjacent, both are made. Three versions always come in git's order: ours, the base, theirs.
//!
//! `entries` recognises entries, `hunk` handles one conflict, `encoding` sets line endings aside, and `privacy`
//! checks the result. `keep_both` resolves a conflict that is in a file already.
//!
//! An entry's `Subject` is what identifies it in all three versions, even after its line is reworded.

mod encoding;
mod entries;
mod hunk;
pub mod keep_both;
mod privacy;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use encoding::Encoding;
use entries::{Subject, by_subject, subject_of};
use hunk::{Hunk, is_marker};

/// The length of git's conflict markers, such as `=======`.
const DEFAULT_MARKER_SIZE: usize = 7;

/// How a conflict is written.
#[derive(Clone, Copy)]
pub struct Markers<'a> {
    /// How many characters a marker has.
    pub size: usize,
    /// The names after the markers, for ours, the base and theirs.
    pub labels: [&'a str; 3],
    /// Whether a conflict has the base's lines between the two sides, as in git's `diff3` style.
    pub shows_base: bool,
}

/// A merged text, and whether it is free of conflicts.
pub type Merged = (String, bool);

/// Merges by entry, on top of `merge_lines`, which is git's merge. If the merge by entry would move a line into or
/// out of a private block, git's own result is used. If git's result has that fault too, the whole difference becomes
/// one conflict.
pub fn git_merge<E>(
    texts: [&str; 3],
    markers: Markers,
    merge_lines: impl Fn([&str; 3], Markers) -> Result<Merged, E>,
) -> Result<Merged, E> {
    let by_git = merge_lines(texts, markers)?;
    let results = merge_entries(texts, markers, &by_git, merge_lines)?.into_iter().chain([by_git]);
    let mut keeping_privacy = results.filter(|(text, _)| {
        !each_side_taken(text, markers.size).iter().any(|resolved| privacy::changes_privacy(texts, resolved))
    });
    Ok(keeping_privacy.next().unwrap_or_else(|| one_conflict(texts, markers)))
}

/// Returns the text with our side of each conflict, and with theirs.
fn each_side_taken(merged: &str, marker_size: usize) -> [String; 2] {
    let [mut ours, mut theirs] = [String::new(), String::new()];
    let mut lines = merged.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if is_marker(line, '<', marker_size) {
            let hunk = Hunk::read(&mut lines, marker_size);
            ours.extend(hunk.ours);
            theirs.extend(hunk.theirs);
        } else {
            ours += line;
            theirs += line;
        }
    }
    [ours, theirs]
}

/// Leaves all that differs between the sides to a person.
fn one_conflict(texts: [&str; 3], markers: Markers) -> Merged {
    let (encoding, plain) = Encoding::normalize(texts);
    let [ours, base, theirs] = plain.each_ref().map(|text| text.split_inclusive('\n').collect());
    let mut text = String::new();
    Hunk { ours, base, theirs }.write(&markers, &mut text);
    (encoding.apply_to(&text), false)
}

/// Does the merge that the opening comment describes. `None` if there are no entries, or git's own result,
/// `by_git`, is safer.
fn merge_entries<E>(
    texts: [&str; 3],
    markers: Markers,
    by_git: &Merged,
    merge_lines: impl Fn([&str; 3], Markers) -> Result<Merged, E>,
) -> Result<Option<Merged>, E> {
    let (encoding, plain) = Encoding::normalize(texts);
    let versions = plain.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let entries = by_subject(&versions);
    if entries.is_empty() {
        return Ok(None);
    }
    let resolutions = Resolutions::of(&entries);
    let [ours, base, theirs] = &versions;
    let settled = [
        resolutions.applied(ours, Version::Side),
        resolutions.applied(base, Version::Base),
        resolutions.applied(theirs, Version::Side),
    ];
    // Git's markers are made longer than any run of marker characters that starts a line, so no line is taken for one.
    let marker_length = |line: &&str| line.len() - line.trim_start_matches(['<', '|', '=', '>']).len();
    let size = versions.iter().flatten().map(marker_length).max().unwrap_or(0) + DEFAULT_MARKER_SIZE;
    // Git's conflicts are parsed below, which needs the base's lines. A conflict that cannot be resolved there is
    // written again with the user's `markers`.
    let (git_result, _) =
        merge_lines(settled.each_ref().map(String::as_str), Markers { size, shows_base: true, ..markers })?;

    let is_entry = |line: &str| subject_of(line).is_some_and(|subject| entries.contains_key(&subject));
    let mut text = String::new();
    let mut is_clean = true;
    let mut written = BTreeSet::new();
    let mut lines = git_result.split_inclusive('\n');
    while let Some(line) = lines.next() {
        // The lines to write next: this line, or the resolution of the conflict that it opens.
        let mut run = vec![line];
        if is_marker(line, '<', size) {
            let hunk = Hunk::read(&mut lines, size);
            run = hunk.resolve(&is_entry).unwrap_or_else(|| {
                resolutions.with_disputes_restored(&hunk).write(&markers, &mut text);
                is_clean = false;
                Vec::new()
            });
        }
        // Both sides may have added or moved one entry, each to a place of its own. Only the first is written.
        for line in run.into_iter().filter(|line| !is_entry(line) || written.insert(*line)) {
            match resolutions.disputed.get(line) {
                Some(hunk) => hunk.write(&markers, &mut text),
                None => text += line,
            }
        }
    }
    is_clean &= resolutions.disputed.is_empty();

    // Git's result stands if this one is no better, or lacks a line that a side wrote.
    let base_lines: BTreeSet<&str> = base.iter().copied().collect();
    let merged_lines: BTreeSet<&str> = text.split_inclusive('\n').collect();
    let has_every_new_line =
        ours.iter().chain(theirs).all(|line| base_lines.contains(line) || merged_lines.contains(line));
    // A conflict that git does not have is worth it only if the sides really disagree about an entry.
    let (_, is_clean_by_git) = *by_git;
    let is_worse = is_clean_by_git && !is_clean && resolutions.disputed.is_empty();
    Ok(if has_every_new_line && !is_worse { Some((encoding.apply_to(&text), is_clean)) } else { None })
}

/// Returns the one change that was made, or `None` if the sides made different ones.
fn three_way<T: PartialEq>(ours: T, base: T, theirs: T) -> Option<T> {
    if ours == base { Some(theirs) } else { (theirs == base || ours == theirs).then_some(ours) }
}

enum Version {
    Base,
    /// Ours or theirs.
    Side,
}

/// What becomes of the entries that the base has.
#[derive(Default)]
struct Resolutions<'a> {
    /// The line that each entry gets, or `None` if it is removed.
    lines: BTreeMap<Subject<'a>, Option<&'a str>>,
    /// The entries that the sides changed in different ways. The key is the line that git is shown in place of the
    /// conflict: our line, or theirs if we removed the entry.
    disputed: BTreeMap<&'a str, Hunk<'a>>,
}

impl<'a> Resolutions<'a> {
    fn of(entries: &BTreeMap<Subject<'a>, [Option<&'a str>; 3]>) -> Self {
        let mut resolutions = Self::default();
        for (&subject, &[ours, base, theirs]) in entries.iter().filter(|(_, [_, base, _])| base.is_some()) {
            let line = three_way(ours, base, theirs).unwrap_or_else(|| {
                // Git is shown one side's line in every version, and the conflict is written in its place afterwards.
                let placeholder = ours.or(theirs)?;
                let [ours, base, theirs] = [ours, base, theirs].map(Vec::from_iter);
                resolutions.disputed.insert(placeholder, Hunk { ours, base, theirs });
                Some(placeholder)
            });
            resolutions.lines.insert(subject, line);
        }
        resolutions
    }

    /// Returns a version with each entry as it will be.
    fn applied(&self, lines: &[&'a str], version: Version) -> String {
        let is_base = matches!(version, Version::Base);
        let resolved_line = |line: &&'a str| {
            subject_of(line).and_then(|subject| self.lines.get(&subject).copied()).unwrap_or(Some(line))
        };
        // An entry that one side removed and the other reworded must reach the result, so it is left out of the
        // base, and git takes it for an added line.
        let is_half_removed = |line: &str| {
            self.disputed
                .get(line)
                .is_some_and(|dispute| dispute.ours.is_empty() || dispute.theirs.is_empty())
        };
        lines.iter().filter_map(resolved_line).filter(|line| !(is_base && is_half_removed(line))).collect()
    }

    /// Takes a conflict that git found, and replaces each stand-in line of `disputed` with that side's own wording.
    fn with_disputes_restored(&self, hunk: &Hunk<'a>) -> Hunk<'a> {
        let restore = |lines: &[&'a str], side: fn(&Hunk<'a>) -> Vec<&'a str>| {
            lines.iter().flat_map(|line| self.disputed.get(line).map_or_else(|| vec![*line], side)).collect()
        };
        Hunk {
            ours: restore(&hunk.ours, |dispute| dispute.ours.clone()),
            base: restore(&hunk.base, |dispute| dispute.base.clone()),
            theirs: restore(&hunk.theirs, |dispute| dispute.theirs.clone()),
        }
    }
}
