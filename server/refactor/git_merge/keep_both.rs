//! Resolves a conflict that git has left in an index, by keeping both sides' entries.
//!
//! This is the fix for a conflict marker. *Ours* and *theirs* are the two sides, and the *base* is their common
//! ancestor, which git shows only in its `diff3` styles.

use super::entries::{differ_about_one_note, join_additions, subject_of};
use super::hunk::Hunk;
use super::privacy::changes_privacy;
use crate::change::Edit;
use crate::syntax::text::lines_from;
use crate::syntax::{Slice, Span};

pub struct KeptBoth {
    pub edit: Edit,
    /// Whether the result may say one thing in two ways, which only a person can settle.
    pub may_disagree: bool,
}

/// Plans the edit for the conflict whose `<<<<<<<` marker is at `opening`. `None` if the conflict holds no index entry,
/// or if a line would enter or leave a private block.
pub fn keep_both(text: &str, opening: Span) -> Option<KeptBoth> {
    // `Hunk::read` takes lines up to the closing marker, which leaves `end` at the end of the conflict.
    let mut end = opening.end();
    let below = lines_from(text, opening.start()).skip(1).inspect(|line| end = line.next);
    let Hunk { ours, base, theirs } =
        Hunk::read(&mut below.map(|line| line.whole().of(text)), super::DEFAULT_MARKER_SIZE);
    // A line's subject is the note or the record that it lists. A line of prose has none.
    let is_entry = |line: &str| subject_of(line).is_some();
    if !ours.iter().chain(&theirs).any(|line| is_entry(line)) {
        return None;
    }
    // An entry that only one side has is new, unless the base has it too. In that case the other side removed or
    // reworded the entry, so it is dropped.
    let [our_lines, their_lines] = [(&ours, &theirs), (&theirs, &ours)].map(|(side, other)| {
        let is_outdated = |line: &&str| is_entry(line) && base.contains(line) && !other.contains(line);
        side.iter().copied().filter(|line| !is_outdated(line)).collect::<Vec<_>>()
    });
    let is_prose = |line: &str| !is_entry(line) && !line.trim().is_empty() && !line.starts_with('#');
    let is_one_sided = |line: &&str| ours.contains(line) != theirs.contains(line);
    let has_subject = |lines: &[&str], line: &str| {
        lines.iter().any(|other_line| subject_of(other_line) == subject_of(line))
    };
    // An entry of the base is disputed if both sides reworded it, or one side reworded it and the other removed it.
    let is_disputed = |line: &&str| {
        is_entry(line)
            && !ours.contains(line)
            && !theirs.contains(line)
            && (has_subject(&ours, line) || has_subject(&theirs, line))
    };
    // Prose that only one side has is in doubt too, as nothing shows whether it rewords a line of the other side.
    let may_disagree = differ_about_one_note(&our_lines, &their_lines)
        || base.iter().any(is_disputed)
        || ours.iter().chain(&theirs).any(|line| is_prose(line) && is_one_sided(line));
    let joined = join_additions(&our_lines, &their_lines);
    let resolved = |lines: &[&str]| [text.before(opening.start()), &lines.concat(), text.after(end)].concat();
    // Only a `<private>` tag within the conflict can change what is private. The check reads the whole file, so it
    // is skipped if there is no `<`.
    let has_tag = ours.iter().chain(&theirs).any(|line| line.contains('<'));
    if has_tag
        && changes_privacy([&resolved(&ours), &resolved(&base), &resolved(&theirs)], &resolved(&joined))
    {
        return None;
    }
    let edit = Edit::replace(Span::new(opening.start(), end), joined.concat());
    Some(KeptBoth { edit, may_disagree })
}
