//! Turns a mention of another note's name into a link: `see pool size` becomes `see [pool size](pool-size.md)`.

use crate::change::Edit;
use crate::note::{Form, Kind, Note, Target};
use crate::syntax::escape::destination;
use crate::syntax::paths::relative;
use crate::syntax::text::{line_at, span_at};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree, mask_in_tree};

/// The most words that a name is taken to have.
const MAX_WORDS: usize = 6;

/// The edit that makes the link, and the note that it leads to.
pub(super) struct NewLink {
    pub target: NoteId,
    pub edit: Edit,
}

/// Links the longest phrase at `offset` that names another public note.
pub(super) fn link_mention(tree: &Tree, note: &Note, offset: usize) -> Option<NewLink> {
    let line = line_at(&note.text, offset);
    let before = line.text.before(offset.saturating_sub(line.start));
    // The note's links leave out those to the web, so an open bracket counts too.
    let is_in_link = note.link_at(offset).is_some() || before.rfind('[') > before.rfind(']');
    let is_in_heading = note.markdown.headings.iter().any(|heading| heading.span.touches(offset));
    let is_in_comment = span_at(&note.markdown.comments, offset).is_some();
    if offset < note.body_start() || is_in_link || is_in_heading || is_in_comment {
        return None;
    }
    let phrases = match span_at(&note.markdown.code, offset) {
        // A link cannot start inside code, so it goes around the backticks.
        Some(code) => vec![code],
        None => phrases_at(note, line.text, offset),
    };
    let named = phrases.into_iter().filter_map(|span| Some((span, note_named(tree, note, span)?)));
    let (span, target) = named.max_by_key(|(span, _)| span.len())?;
    if mask_in_tree(tree, note).hides(span) {
        return None;
    }
    let path = destination(&relative(note.card.folder(), &tree.card(target).rel));
    Some(NewLink { target, edit: Edit::replace(span, format!("[{}]({path})", note.slice(span))) })
}

/// Returns each run of words in `line` that holds the word at `offset`, without the punctuation around it.
fn phrases_at(note: &Note, line: &str, offset: usize) -> Vec<Span> {
    let bare_words = line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let words: Vec<Span> =
        bare_words.filter(|word| !word.is_empty()).map(|word| note.span_of(word)).collect();
    let Some(at) = words.iter().position(|word| word.touches(offset)) else { return Vec::new() };
    let mut phrases = Vec::new();
    for (index, first) in words.iter().enumerate().take(at + 1) {
        let last_words = words.iter().take(index + MAX_WORDS).skip(at);
        phrases.extend(last_words.map(|last| first.join(*last)));
    }
    phrases
}

fn note_named(tree: &Tree, note: &Note, span: Span) -> Option<NoteId> {
    let written = note.slice(span);
    let name = written.strip_prefix('`').and_then(|code| code.strip_suffix('`')).unwrap_or(written);
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || " -_./".contains(c)) {
        return None;
    }
    let id = tree.resolve(note.rel(), &Target { form: Form::Wiki, text: name.into() })?;
    let card = tree.card(id);
    let is_linkable = matches!(card.kind, Kind::Note | Kind::Record) && !card.is_private;
    (is_linkable && card.rel != note.card.rel).then_some(id)
}
