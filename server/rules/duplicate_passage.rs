//! The `duplicate-passage` rule, which finds text that a tool has appended again and again to a file that is always
//! loaded.

use super::prelude::*;
use crate::host::Purpose;
use crate::note::blocks::blocks;
use crate::syntax::text::{line_at, one_line};
use crate::syntax::words::{date_shape, words};

pub static RULE: Rule = Rule {
    name: "duplicate-passage",
    severity: Severity::Info,
    applies: Applies::Files("`MEMORY.md` and instruction files"),
    summary: "A passage that stands three times or more in a file that is always loaded.",
    details: "Every copy is paid for in each session, and brings the file nearer its limit. Paragraphs and list items \
        of eight words or more count, if their headings are the same but for a date. Code, tables and private text do \
        not.",
    fix: "None. Remove the copies, and mend whatever appends them.",
    example: "
//- memory/MEMORY.md
(3 times) - The nightly export needs twenty connections for each worker.
",
    check,
    ..Rule::BASE
};

const MIN_COPIES: usize = 3;
const MIN_WORDS: usize = 8;

/// What two blocks must share to be copies.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Passage {
    /// The titles of the enclosing headings, without their dates.
    headings: Vec<String>,
    text: String,
}

fn check(cx: &mut Check) {
    let note = cx.note;
    // `Purpose::Prose` is memory that a host loads as it stands, such as Hermes's `MEMORY.md`.
    let is_always_loaded =
        note.card.kind == Kind::Index || matches!(note.purpose, Some(Purpose::Instructions | Purpose::Prose));
    if !is_always_loaded {
        return;
    }
    let repeated: Vec<Vec<Span>> =
        copies_by_passage(note).into_values().filter(|copies| copies.len() >= MIN_COPIES).collect();
    let Some(earliest) = repeated.iter().min_by_key(|copies| copies.first().map(|span| span.start())) else {
        return;
    };
    let Some(second_copy) = earliest.get(1) else { return };
    let wasted: usize = repeated.iter().flat_map(|copies| copies.iter().skip(1)).map(|span| span.len()).sum();
    let message = public!(
        "This passage stands here {} times, and repeats take {} of every session. Keep one copy.",
        earliest.len(),
        counted(wasted, "byte")
    );
    cx.report(line_at(&note.text, second_copy.start()).span(), message);
}

/// Returns the places of each passage that is long enough to count, in order.
fn copies_by_passage(note: &Note) -> BTreeMap<Passage, Vec<Span>> {
    let mut copies: BTreeMap<Passage, Vec<Span>> = BTreeMap::new();
    let mut headings = note.markdown.headings.iter().peekable();
    // The titles of the headings that enclose the block, by level.
    let mut enclosing: BTreeMap<u8, String> = BTreeMap::new();
    for block in blocks(note, Span::new(note.body_start(), note.text.len())) {
        while let Some(heading) = headings.next_if(|heading| heading.span.start() < block.start()) {
            let title = note.slice(heading.title);
            // A tool may head each copy with its day, as in "Saved on 2026-01-02".
            let undated = date_shape(title).map_or(title.to_owned(), |date| title.replace(date, ""));
            enclosing.retain(|level, _| *level < heading.level);
            enclosing.insert(heading.level, undated);
        }
        let text = note.slice(block);
        let is_prose = !["```", "~~~", "|", "<!--"].iter().any(|start| text.trim_start().starts_with(start));
        // An index line that links a note is left to `duplicate-index-entry`.
        let is_entry = note.card.kind == Kind::Index && (text.contains("](") || text.contains("[["));
        if is_prose && !is_entry && words(text).nth(MIN_WORDS - 1).is_some() && !note.is_private_at(block) {
            let passage = Passage { headings: enclosing.values().cloned().collect(), text: one_line(text) };
            copies.entry(passage).or_default().push(block);
        }
    }
    copies
}

#[cfg(test)]
mod tests {
    use super::*;

    const FACT: &str = "- The nightly export needs twenty connections per worker.\n";

    #[test]
    fn copies_under_one_heading_are_reported_once() {
        let mark = "// < info: This passage stands here 3 times, and repeats take 116 bytes of every session. Keep one copy.\n";
        check_marks(
            &RULE,
            &format!(
                "//- memory/MEMORY.md\n## Saved 2026-01-02\n{FACT}## Saved 2026-01-03\n{FACT}{mark}## Saved 2026-01-04\n{FACT}"
            ),
        );
    }

    #[test]
    fn one_rule_for_several_subjects_is_no_copy() {
        check_marks(&RULE, &format!("//- AGENTS.md\n## Web\n{FACT}## Jobs\n{FACT}## Mail\n{FACT}"));
    }
}
