//! Finds the text that is quoted to an agent for a trigger: the rule, and the reason that stands with it.

use super::prose::sentence_of;
use super::{Effect, Trigger};
use crate::note::{Mask, Note, PublicText, public};
use crate::syntax::Span;
use crate::syntax::text::{Line, after_bullet, lines_in, one_line, shorten};

/// How many bytes before and after a trigger are searched for its passage.
const MAX_DISTANCE: usize = 1_000;
const MAX_PASSAGE_CHARS: usize = 600;

/// Returns the passage on one line, without its comments. If the trigger is a sentence, the passage runs from that
/// sentence to the end of its paragraph or list item. A label over the list, such as "Never run:", is put in front.
/// If the trigger is declared in a comment, the passage is the whole paragraph or item that `paragraph_of` finds.
pub fn passage(note: &Note, mask: &Mask, trigger: &Trigger) -> PublicText {
    let paragraph = paragraph_of(note, trigger.source);
    let start =
        if trigger.is_declared() { paragraph.start() } else { sentence_of(note, trigger.source).start() };
    let mut parts = Vec::new();
    let mut rest = Span::new(start.max(paragraph.start()), paragraph.end());
    let comments = &note.markdown.comments;
    let first = comments.partition_point(|comment| comment.end() <= rest.start());
    for comment in comments.iter().skip(first).take_while(|comment| comment.start() < paragraph.end()) {
        parts.push(mask.public(Span::new(rest.start(), comment.start())));
        rest = Span::new(comment.end(), rest.end());
    }
    parts.push(mask.public(rest));
    let mut passage = PublicText::join(parts, " ").map(without_bullet);
    if let Effect::Prose { label: Some(label), .. } = trigger.effect {
        passage = public!("{} {}", mask.public(label).map(without_bullet), passage);
    }
    passage.map(|text| shorten(&one_line(text), MAX_PASSAGE_CHARS))
}

/// Drops a list item's bullet or a heading's `#` marks.
fn without_bullet(text: &str) -> String {
    after_bullet(text).unwrap_or(text).trim_start_matches('#').to_owned()
}

/// Returns the paragraph or list item that holds `source`, the trigger's sentence or comment. A comment that stands
/// alone gets the next paragraph, or the previous one if none follows.
fn paragraph_of(note: &Note, source: Span) -> Span {
    let start = source.start().saturating_sub(MAX_DISTANCE).max(note.body_start());
    let [start, end] = [start, source.end() + MAX_DISTANCE].map(|at| note.text.floor_char_boundary(at));
    let lines: Vec<Line> = lines_in(&note.text, Span::new(start, end)).collect();
    let paragraphs =
        lines.chunk_by(continues).filter_map(|lines| lines.iter().map(Line::span).reduce(Span::join));
    let with_prose =
        paragraphs.filter(|paragraph| lines_in(&note.text, *paragraph).any(|line| has_prose(&line)));
    let (above, rest): (Vec<Span>, Vec<Span>) =
        with_prose.partition(|paragraph| paragraph.end() <= source.start());
    rest.first().or(above.last()).copied().unwrap_or(source)
}

fn is_only_a_comment(line: &Line) -> bool {
    line.text.trim_start().starts_with("<!--") && line.text.trim_end().ends_with("-->")
}

fn has_prose(line: &Line) -> bool {
    !line.is_blank() && !is_only_a_comment(line)
}

/// Whether `next` belongs to the same paragraph or list item as `line`.
fn continues(line: &Line, next: &Line) -> bool {
    let starts_block = after_bullet(next.text).is_some() || next.text.starts_with(['#', '|']);
    // A comment on a line of its own goes with the text below it, and a line that ends in a colon with the first item
    // of the list that it introduces.
    let is_comment_above = is_only_a_comment(line) && line.indent() <= next.indent();
    let leads_on = is_comment_above || line.text.trim_end_matches(['*', ' ']).ends_with(':');
    // An unindented comment line under prose therefore starts a new paragraph.
    let comment_starts_paragraph = has_prose(line) && is_only_a_comment(next) && next.indent() == 0;
    !line.is_blank() && !next.is_blank() && !comment_starts_paragraph && (leads_on || !starts_block)
}
