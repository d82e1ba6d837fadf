//! Keeps text private when an earlier version of its file comes back, as in an undo or a restore. The earlier
//! version may be from before the text was marked.
//!
//! The *marks* are the tags `<private>` and `</private>`, or `private: true` in front matter for a whole note.

use std::collections::BTreeSet;

use super::{mark_text, without_tags, wrap};
use crate::change::edits::apply_edits;
use crate::change::{Edit, FileChange};
use crate::note::Note;
use crate::note::privacy::{CLOSE, OPEN};
use crate::refactor::front;
use crate::secrets::Scanner;
use crate::syntax::text::{after_bullet, line_at, lines};
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};

/// Finds the places in an earlier version that may need marks.
type FindSpans<'a> = &'a dyn Fn(&Note) -> Vec<Span>;

fn parse(text: &str) -> Note {
    Note::of_text(text, &Scanner::default())
}

/// Whether the change leaves text in the file that is no longer marked private.
pub fn loses_private_marks(file: &FileChange) -> bool {
    let new_text = file.new_text();
    // A file with no destination is deleted, and leaves no text. Otherwise marks are lost if `carry_over_private_marks`
    // would have to add some, or cannot.
    file.destination().is_some()
        && carry_over_private_marks(file.old_text(), &new_text).is_none_or(|marked| marked != new_text)
}

/// Returns the private lines of `notes`, each in tags of its own. A caller appends the result to the `current` argument
/// of `carry_over_private_marks`, as a line may have moved to another note when it became private. Lines of under three
/// words are left out, as they would match by chance.
pub fn private_lines_of<'a>(notes: impl Iterator<Item = &'a Note>) -> String {
    const MIN_WORDS: usize = 3;
    let mut marked_lines = String::new();
    for note in notes {
        for span in &note.private {
            // In a wholly private note the span is all of the text, of which only the body is taken.
            let block =
                without_tags(Span::new(span.start().max(note.body_start()), span.end()).of(&note.text));
            for line in lines(&block).map(|line| line.text).filter(|line| words(line).count() >= MIN_WORDS) {
                marked_lines += &format!("\n\n{OPEN}{}{CLOSE}", line.trim());
            }
        }
    }
    marked_lines
}

/// Takes a file's `current` text and an `earlier` version. Returns `earlier` with marks around all that is private in
/// `current`, or `None` if some of that cannot be marked.
pub fn carry_over_private_marks(current: &str, earlier: &str) -> Option<String> {
    let current = parse(current);
    if current.private.is_empty() {
        return Some(earlier.to_owned());
    }
    let note = parse(earlier);
    if note.card.is_private {
        return Some(earlier.to_owned());
    }
    if current.card.is_private {
        let text = apply_edits(earlier, &[front::set(&note, "private", "true")]);
        return parse(&text).card.is_private.then_some(text);
    }
    let blocks: Vec<String> = current.private.iter().map(|span| without_tags(current.slice(*span))).collect();
    let block_lines: Vec<&str> = blocks.iter().flat_map(|block| lines(block)).map(|line| line.text).collect();
    let public_lines: BTreeSet<&str> = lines(&current.text)
        .filter(|line| !overlaps_private(&current, line.span()))
        .map(|line| line.text)
        .collect();
    let private_lines: Vec<String> = lines(&current.text)
        .filter(|line| overlaps_private(&current, line.span()))
        .map(|line| without_tags(line.text))
        .collect();
    let needs_marks = |note: &Note, span: Span| {
        let line = line_at(&note.text, span.start());
        // A line that stands unmarked today is public, whatever words it shares.
        let is_public_today = line.span().covers(span) && public_lines.contains(line.text);
        !is_public_today && !overlaps_private(note, span)
    };
    // Three passes search the earlier version: for each private block word for word, for each line of such a block, and
    // for lines that only resemble a private line, which are marked whole.
    let finders: [FindSpans; 3] = [
        &|note| blocks.iter().flat_map(|block| occurrences(&note.text, block)).collect(),
        &|note| block_lines.iter().flat_map(|piece| occurrences(&note.text, piece)).collect(),
        &|note| lines_resembling(note, &private_lines),
    ];
    let mut note = note;
    for find in finders {
        let unmarked =
            |note: &Note| find(note).into_iter().filter(|span| needs_marks(note, *span)).collect::<Vec<_>>();
        note = parse(&with_tags_around(&note, unmarked(&note)));
        // A second search shows whether the tags took effect.
        if !unmarked(&note).is_empty() {
            return None;
        }
    }
    Some(note.text.to_string())
}

fn overlaps_private(note: &Note, span: Span) -> bool {
    note.private.iter().any(|private| private.overlaps(span))
}

/// Finds `phrase` where it is not a part of a longer word.
fn occurrences(text: &str, phrase: &str) -> Vec<Span> {
    let phrase = phrase.trim();
    if words(phrase).next().is_none() {
        return Vec::new();
    }
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let spans = text.match_indices(phrase).map(|(at, _)| Span::sized(at, phrase.len()));
    spans
        .filter(|span| {
            !text.before(span.start()).ends_with(is_letter) && !text.after(span.end()).starts_with(is_letter)
        })
        .collect()
}

/// Finds the lines that share at least half of their words with one of `private_lines`. Such a line may be an earlier
/// wording of the private one.
fn lines_resembling(note: &Note, private_lines: &[String]) -> Vec<Span> {
    let private_lines: Vec<BTreeSet<&str>> = private_lines.iter().map(|line| words(line).collect()).collect();
    let alike = lines(&note.text).filter(|line| {
        let line_words: BTreeSet<&str> = words(line.text).collect();
        let is_like = |other: &BTreeSet<&str>| {
            line_words.intersection(other).count() * 2 >= line_words.len().max(other.len())
        };
        !line_words.is_empty() && private_lines.iter().any(is_like)
    });
    // A front matter key or a bullet stays outside the tags.
    let without_lead = |line: Span| {
        let text = note.slice(line);
        let value =
            text.split_once(": ").filter(|_| line.start() < note.body_start()).map(|(_, value)| value);
        value.or_else(|| after_bullet(text)).map_or(line, |rest| note.span_of(rest))
    };
    alike.map(|line| without_lead(line.span()).trimmed(&note.text)).collect()
}

/// Returns the text with tags around each span. `mark_text` widens a span inside code to all of that code, as tags have
/// no effect there. Where `mark_text` refuses, as in front matter, the tags go right around the span.
fn with_tags_around(note: &Note, mut spans: Vec<Span>) -> String {
    spans.sort();
    spans.dedup_by(|next, last| {
        let overlaps = last.overlaps(*next);
        if overlaps {
            *last = last.join(*next);
        }
        overlaps
    });
    let mut edits: Vec<Edit> = Vec::new();
    for span in spans {
        let tag_edits = match mark_text(note, span) {
            Ok(change) => change.files.into_iter().flat_map(|file| file.edits).collect(),
            Err(_) => wrap(span).to_vec(),
        };
        // Two spans in one piece of code ask for the same marks.
        if !edits.ends_with(&tag_edits) {
            edits.extend(tag_edits);
        }
    }
    apply_edits(&note.text, &edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_private_now_is_marked_in_the_earlier_text() {
        for (current, earlier, expected) in [
            (
                "Pay <private>Ada Ltd</private>.\n",
                "Pay Ada Ltd.\nLost.\n",
                "Pay <private>Ada Ltd</private>.\nLost.\n",
            ),
            (
                "- <private>Ada pays late!</private>\n",
                "- Ada paid late\n",
                "- <private>Ada paid late</private>\n",
            ),
            (
                "<private>\nOne.\nTwo.\n</private>\n",
                "One.\nTwo.\nX.\n",
                "<private>\nOne.\nTwo.\n</private>\nX.\n",
            ),
            (
                "<private>\n```\nmake\n```\n</private>\n",
                "```\nmake\n```\n",
                "<private>\n```\nmake\n```\n</private>\n",
            ),
            (
                "---\nprivate: true\n---\nA\n",
                "---\nname: a\n---\nB\n",
                "---\nname: a\nprivate: true\n---\nB\n",
            ),
            (
                "---\ndescription: For <private>Ada</private>\n---\n",
                "---\ndescription: For Ada\n---\nB\n",
                "---\ndescription: For <private>Ada</private>\n---\nB\n",
            ),
        ] {
            assert_eq!(carry_over_private_marks(current, earlier).as_deref(), Some(expected));
        }
    }

    #[test]
    fn other_text_stays_as_it_was() {
        let current = "Ask Ada.\nPay <private>Ada</private> by Friday noon.\n";
        for earlier in ["Ask Ada.\n", "Adapt the pool.\n", "Pay <private>Ada</private> by Monday noon.\n"] {
            assert_eq!(carry_over_private_marks(current, earlier).as_deref(), Some(earlier));
        }
    }
}
