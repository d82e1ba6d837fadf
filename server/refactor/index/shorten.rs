//! Shortens a long line of an index, and moves its words into the note that it is for.

use crate::change::{Change, Edit};
use crate::dialect::claude::Entry;
use crate::note::{Kind, Mask, Note};
use crate::syntax::text::{after_bullet, lines_from, one_line};
use crate::syntax::words::is_cjk;
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree, status};

/// How many characters of a summary stay.
const MAX_SUMMARY_CHARS: usize = 120;
/// A summary cut to fewer bytes than this would not tell the agent when to open the note.
const MIN_SUMMARY_BYTES: usize = 40;

/// The plan for one entry: its summary is replaced by the opening words, and the note keeps it whole.
pub struct Shortening {
    note: NoteId,
    /// Where the summary is in the index.
    summary: Span,
    /// What replaces it.
    short_summary: String,
}

impl Shortening {
    /// Returns `None` unless the entry's words can move to its note as they are.
    pub fn of(tree: &Tree, index: &Note, mask: &Mask, entry: &Entry) -> Option<Self> {
        let note = tree.follow(index, entry.link)?;
        let card = tree.card(note);
        let summary = index.span_of(entry.summary());
        // Only an ordinary note can take the summary. In a private note the summary would be hidden.
        let can_receive = card.kind == Kind::Note && !card.is_private && !card.is_unreadable;
        // An entry may go on below its first line. Nested items can stay, but a wrapped sentence would be cut in two.
        let next =
            lines_from(&index.text, entry.line.next).next().filter(|line| line.start < entry.whole.end());
        let is_wrapped = next.is_some_and(|line| after_bullet(line.text).is_none());
        // A comment may mark the line itself, and a row's cells belong to its table.
        let is_plain = !entry.line.text.starts_with('|') && !entry.summary().contains("<!--");
        // A summary with links can move only to a note in the index's folder, where relative links still work. One with
        // more than two links stays, as it is about all of the linked notes and not about this one.
        let links = index.links.iter().filter(|link| summary.covers(link.span)).count();
        let keeps_links = links == 0 || (links <= 2 && card.folder() == index.card.folder());
        let can_move = is_plain && !is_wrapped && keeps_links && !mask.hides(entry.line.span());
        if !can_move || !can_receive || !status(tree, note).is_current() {
            return None;
        }
        Some(Self { note, summary, short_summary: shortened_summary(entry.summary())? })
    }

    pub fn characters_saved(&self, index: &Note) -> usize {
        index.slice(self.summary).chars().count().saturating_sub(self.short_summary.chars().count())
    }

    /// Shortens the line, and adds the full summary to the end of the note unless the note has those words already.
    pub fn change(&self, tree: &Tree, index: &Note) -> Change {
        let note = tree.note(self.note);
        let words = index.slice(self.summary);
        let mut change = Change::editing(index, [Edit::replace(self.summary, &self.short_summary)]);
        if !one_line(&note.text).contains(&one_line(words)) {
            // `receives_text` has the note written before the index, so a killed process cannot lose the words.
            change.amend_file(note, |file| file.receives_text = true);
            change.edit(note, [Edit::append_block(&note.text, &format!("**The index said:** {words}"))]);
        }
        change
    }
}

/// Returns the first sentences that fit, or else the first words with a mark that there are more. `None` if the
/// summary is short enough, or has no place at which it can be cut.
fn shortened_summary(summary: &str) -> Option<String> {
    let (limit, _) = summary.char_indices().nth(MAX_SUMMARY_CHARS)?;
    let ends = summary.before(limit).char_indices().rev().map(|(at, _)| at);
    let mut ends = ends.filter(|&at| at >= MIN_SUMMARY_BYTES && ends_outside_markup(summary.before(at)));
    let ends_sentence = |&at: &usize| {
        let is_abbreviation = ["e.g", "i.e", " vs", "incl"]
            .iter()
            .any(|abbreviation| summary.before(at).ends_with(abbreviation));
        !is_abbreviation && [". ", "; ", "。"].iter().any(|mark| summary.after(at).starts_with(mark))
    };
    if let Some(end) = ends.clone().find(ends_sentence) {
        return Some(summary.before(end).to_owned());
    }
    // Chinese, Japanese and Korean text need not have spaces, so it may be cut before any character.
    let end = ends.find(|&at| summary.after(at).starts_with(|c| c == ' ' || is_cjk(c)))?;
    Some(format!("{}…", summary.before(end).trim_end_matches([' ', ',', ':', '—', '–', '-', '+'])))
}

/// Whether the text ends outside code, emphasis and brackets.
fn ends_outside_markup(text: &str) -> bool {
    let count = |mark: &str| text.matches(mark).count();
    ["`", "**", "~~"].iter().all(|mark| count(mark).is_multiple_of(2))
        && count("[") <= count("]")
        && count("(") <= count(")")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_is_cut_after_a_sentence_or_a_word_and_never_inside_code() {
        let start = "Never raise the pool above twenty connections";
        let cut = |rest: &str| shortened_summary(&format!("{start}{rest} {}", "x".repeat(130))).unwrap();
        assert_eq!(cut(". Five workers share"), start);
        assert_eq!(cut(", as `a. b c"), format!("{start}, as…"));
        assert_eq!(cut(" (see. this"), format!("{start}…"));
        assert_eq!(shortened_summary(&"池".repeat(200)).unwrap().chars().count(), 120);
        assert_eq!(shortened_summary(start), None);
    }
}
