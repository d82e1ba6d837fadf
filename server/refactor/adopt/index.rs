//! Carries the lines of one `MEMORY.md` into another, as their owner wrote them and under their own headings.
//!
//! `memls adopt` uses it when it copies one tree into another. In this file, `tree` is the receiving tree, `merged`
//! is that tree with the copied notes in it, and `incoming` is the index that came with them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::change::edits::apply_edits;
use crate::change::{Change, Edit, FileChange};
use crate::dialect::claude::{self, LineStyle};
use crate::note::privacy::{CLOSE, OPEN};
use crate::note::{INDEX_NAME, Note};
use crate::refactor::index::at_end;
use crate::refactor::{Plan, Refusal, note_at, unused_rel};
use crate::syntax::Span;
use crate::syntax::markdown::Heading;
use crate::syntax::text::{after_bullet, lines_from, one_line, span_at};
use crate::workspace::{NoteId, Tree, leaks};

#[derive(Default)]
pub(super) struct CarriedLines {
    pub change: Change,
    /// How many entries were left behind because their notes are listed already.
    pub listed_already: usize,
}

/// Adds the lines of `incoming` that the tree's index lacks. If they cannot safely go in, all of `incoming` is
/// copied to `MEMORY-adopted.md`, and the index gains one line for that. `incoming` was read from the file
/// `origin`, and its links are already right for `merged`.
pub(super) fn carry_over(tree: &Tree, merged: &Tree, incoming: &Note, origin: &Path) -> Plan<CarriedLines> {
    let index = tree.note(note_at(tree, INDEX_NAME)?);
    if let Some(reason) = &index.read_error {
        return Err(Refusal::Unreadable(INDEX_NAME.into(), reason.clone()));
    }
    let incoming = &with_leaks_wrapped(merged, incoming);
    let NewBlocks { spans: missing_blocks, listed_already } = new_blocks(tree, merged, incoming);
    if missing_blocks.is_empty() {
        return Ok(CarriedLines { listed_already, ..CarriedLines::default() });
    }
    let edits = insertions(index, incoming, &missing_blocks);
    let index_after = tree.read_note(&index.path, Ok(Arc::new(apply_edits(&index.text, &edits))));
    // `cut` is the first line that Claude Code would not load.
    let fits = claude::load(&index_after, tree.settings.index_limits).cut.is_none();
    let is_unclosed = |span: &Span| !incoming.slice(*span).trim_end().ends_with(CLOSE);
    let can_move_by_line = !incoming.card.is_private && !incoming.private.iter().any(is_unclosed);
    if fits && can_move_by_line {
        return Ok(CarriedLines { change: Change::editing(index, edits), listed_already });
    }
    // The whole of `incoming` is copied, for one of two reasons. The merged index would be longer than Claude Code
    // loads. Or the lines are private only through their file's front matter or a `<private>` tag that never closes,
    // and would become public if they were carried one by one.
    let rel = unused_rel(merged, /* folder */ "", "MEMORY-adopted", /* reserved */ &[]);
    let line =
        LineStyle::of(index).line_with("Adopted memory", &rel, "the index that came with the adopted notes");
    let mut change = Change::editing(index, [at_end(index, &line)]);
    change.files.push(FileChange::copying(
        origin.to_owned(),
        tree.path_of(&rel),
        Some(incoming.text.to_string()),
    ));
    Ok(CarriedLines { change, listed_already: 0 })
}

/// Marks as private each line that gives away a private note's title or description.
fn with_leaks_wrapped(merged: &Tree, incoming: &Note) -> Note {
    let wrap = |(line, _): (Span, NoteId)| {
        let item = after_bullet(incoming.slice(line)).map_or(line, |item| incoming.span_of(item));
        [Edit::insert(item.start(), OPEN), Edit::insert(item.end(), CLOSE)]
    };
    let edits: Vec<Edit> = leaks(merged, incoming).into_iter().flat_map(wrap).collect();
    merged.read_note(&incoming.path, Ok(Arc::new(apply_edits(&incoming.text, &edits))))
}

struct NewBlocks {
    spans: Vec<Span>,
    /// How many blocks were left out because they are only another wording of the entry for a listed note.
    listed_already: usize,
}

/// Returns the blocks that no index of the tree has yet.
fn new_blocks(tree: &Tree, merged: &Tree, incoming: &Note) -> NewBlocks {
    // Lines are compared without their `<private>` tags, which `with_leaks_wrapped` may have added.
    let words = |text: &str| one_line(&text.replace(OPEN, "").replace(CLOSE, ""));
    let mut existing_lines = BTreeSet::new();
    let mut listed = BTreeSet::new();
    for list in tree.notes().filter(|note| note.card.kind.is_list()) {
        existing_lines.extend(list.text.lines().map(words));
        listed.extend(claude::entries(list).filter_map(|entry| merged.follow(list, entry.link)));
    }
    // An incoming entry is left out if the tree lists its note already. The entry must be `is_alone`, with no other
    // link and no items under it, so that nothing else is lost.
    let is_listed = |entry: &claude::Entry| {
        entry.is_alone && merged.follow(incoming, entry.link).is_some_and(|id| listed.contains(&id))
    };
    let repeats: Vec<Span> = claude::entries(incoming).filter(is_listed).map(|entry| entry.whole).collect();
    let mut new = blocks(incoming);
    new.retain(|block| {
        incoming
            .slice(*block)
            .lines()
            .map(words)
            .any(|line| !line.is_empty() && !existing_lines.contains(&line))
    });
    let reworded = new.extract_if(.., |block| repeats.iter().any(|entry| entry.covers(*block))).count();
    NewBlocks { spans: new, listed_already: reworded }
}

/// Splits the body, headings aside, into what must stay together: a list item with all below it, a
/// paragraph, a table, and whatever one private block, comment or fence spans.
fn blocks(note: &Note) -> Vec<Span> {
    let mut blocks: Vec<Span> = Vec::new();
    let mut is_after_gap = true;
    for line in lines_from(&note.text, note.body_start()) {
        let is_enclosed = is_enclosed(note, line.start);
        if !is_enclosed
            && (line.is_blank() || public_headings(note).any(|heading| heading.span.overlaps(line.span())))
        {
            is_after_gap = true;
            continue;
        }
        let is_item = after_bullet(line.text).is_some();
        // Directly below a block, every line continues that block except a list item that is not indented.
        let continues = is_enclosed || (line.indent() > 0 && !is_after_gap) || (!is_item && !is_after_gap);
        match blocks.last_mut().filter(|_| continues) {
            Some(block) => *block = block.join(line.span()),
            None => blocks.push(line.span()),
        }
        is_after_gap = false;
    }
    blocks
}

/// Whether `offset` lies in a private block, comment or fence that began before it.
fn is_enclosed(note: &Note, offset: usize) -> bool {
    let kinds: [&[Span]; 3] = [&note.private, &note.markdown.code, &note.markdown.comments];
    kinds.into_iter().any(|spans| span_at(spans, offset).is_some_and(|span| span.start() < offset))
}

/// Returns the headings that text can be put under or taken from.
fn public_headings(note: &Note) -> impl Iterator<Item = &Heading> {
    note.markdown.headings.iter().filter(|heading| !note.is_private_at(heading.span))
}

/// Returns the heading above `offset`, unless that is the title of the whole file.
fn heading_above(note: &Note, offset: usize) -> Option<&Heading> {
    let is_title = |heading: &Heading| {
        heading.span.start() == note.span_of(note.body()).start() && note.body().starts_with("# ")
    };
    public_headings(note)
        .take_while(|heading| heading.span.start() <= offset)
        .last()
        .filter(|heading| !is_title(heading))
}

/// Returns the span of `heading` and of any headings right above it, as in `## Billing` followed by `### Refunds`.
/// `## Billing` has no text of its own there, so it would otherwise be left behind.
fn with_headings_above(note: &Note, heading: &Heading) -> Span {
    let mut span = heading.span;
    while let Some(above) = span.start().checked_sub(1).and_then(|offset| heading_above(note, offset))
        && above.span.start() < span.start()
        && note.slice(Span::new(above.span.end(), span.start())).trim().is_empty()
    {
        span = above.span.join(span);
    }
    span
}

/// Returns the edits that add the blocks `new` of `incoming` to `index`. The blocks under one heading go to the end of
/// the index's section with the same heading, and that section is added if the index lacks it.
fn insertions(index: &Note, incoming: &Note, new: &[Span]) -> Vec<Edit> {
    let title = |note: &Note, offset| {
        heading_above(note, offset).map(|heading| note.slice(heading.title).to_lowercase())
    };
    let index_blocks = blocks(index);
    let mut edits = Vec::new();
    let mut new_sections = Vec::new();
    for run in new.chunk_by(|a, b| title(incoming, a.start()) == title(incoming, b.start())) {
        let Some(first) = run.first() else { continue };
        let run_title = title(incoming, first.start());
        let text = joined(incoming, run);
        let last_block = index_blocks.iter().rfind(|block| title(index, block.start()) == run_title).copied();
        let index_heading = public_headings(index)
            .map(|heading| heading.span)
            .find(|span| title(index, span.start()) == run_title);
        // `end` is the last block of the matching section, or its heading if it is empty. `None` means no such section.
        let end = last_block.or(index_heading).map(|span| span.trimmed(&index.text));
        // A private block or fence that never closes runs to the end of the file, and nothing may land in it. So
        // text for the very end goes through `append`, which stays above such a block.
        match (
            end.filter(|span| span.end() < index.span_of(index.body()).end()),
            heading_above(incoming, first.start()),
        ) {
            (Some(end), _) => {
                let gap = gap_between(index.slice(end), &text);
                edits.push(Edit::below(&index.text, end.end(), &format!("{gap}{text}")));
            }
            // The index has no such section, so the run brings its heading along.
            (None, Some(heading)) if end.is_none() => {
                let headings = incoming.slice(with_headings_above(incoming, heading)).trim_end();
                new_sections.push(format!("{}\n\n{text}", headings.replace("\r\n", "\n")));
            }
            // The matching section is the index's last, or the run has no heading.
            (None, _) => edits.push(append(index, &text)),
        }
    }
    edits.extend(new_sections.iter().map(|section| append(index, section)));
    edits
}

/// Adds `text` at the end of the index, or above a private block or fence that never closes.
fn append(index: &Note, text: &str) -> Edit {
    let last_line = index.body().lines().last().unwrap_or_default();
    let gap = if after_bullet(last_line).is_some() { gap_between(last_line, text) } else { "" };
    at_end(index, &format!("{gap}{text}"))
}

/// Returns the blocks as one text, with LF line endings.
fn joined(note: &Note, blocks: &[Span]) -> String {
    let mut text = String::new();
    let mut previous = "";
    for block in blocks.iter().map(|block| note.slice(*block)) {
        if !text.is_empty() {
            text.extend(["\n", gap_between(previous, block)]);
        }
        text += block;
        previous = block;
    }
    text.replace("\r\n", "\n")
}

/// Returns the blank line that goes between two blocks, or nothing if both are list items.
fn gap_between(above: &str, below: &str) -> &'static str {
    if after_bullet(above).is_some() && after_bullet(below).is_some() { "" } else { "\n" }
}
