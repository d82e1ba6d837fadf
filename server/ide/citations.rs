//! Follows `ADR-052` in prose to the decision record, in whichever tree of the project it is.

use std::sync::LazyLock;

use regex::Regex;

use crate::note::{Kind, Note};
use crate::syntax::Span;
use crate::syntax::text::line_at;
use crate::workspace::{Key, NoteId, Tree, Workspace};

/// Matches `ADR-052`, `adr 52` or `ADR52` as a word of its own, also inside `_emphasis_`. Group 1 is the citation,
/// and group 2 its number.
static CITATION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i-u)(?:^|\b|_)(ADR[- _]?([0-9]{1,6}))(?:\b|_)").ok());

/// Returns the citation at `offset`, and its number.
pub fn citation_at(note: &Note, offset: usize) -> Option<(Span, u32)> {
    let line = line_at(&note.text, offset);
    CITATION.as_ref()?.captures_iter(line.text).find_map(|parts| {
        let span = note.span_of(parts.get(1)?.as_str());
        let number = parts.get(2)?.as_str().parse().ok()?;
        span.touches(offset).then_some((span, number))
    })
}

/// Returns the records of that number that lie nearest to `note`. There are several if they fit equally well.
/// Nearest means with the most leading folders of the path in common.
pub fn records<'a>(
    workspace: &'a Workspace,
    notes_tree: &Tree,
    note: &Note,
    number: u32,
) -> Vec<(&'a Tree, NoteId)> {
    // A number in a record refers to that record's own log, even if the log lacks the number. In any other note, it may
    // refer to any tree of the project.
    let may_be_meant = |tree: &&Tree| {
        // `described_project` is the project that a tree's notes are about, even if they lie in the home folder.
        let is_same_project = notes_tree.described_project().is_some()
            && tree.described_project() == notes_tree.described_project();
        tree.root == notes_tree.root || (is_same_project && note.card.kind != Kind::Record)
    };
    let mut found = Vec::new();
    for tree in workspace.trees().filter(may_be_meant) {
        found.extend(tree.lookup(Key::Number(number)).iter().map(|&id| (tree, id)));
    }
    let rank = |&(tree, id): &(&Tree, NoteId)| {
        let shared_folders = tree.note(id).path.iter().zip(&note.path).take_while(|(a, b)| a == b).count();
        // A record comes before an essay or a review that shares its number.
        (shared_folders, tree.card(id).record_likelihood())
    };
    let best = found.iter().map(rank).max();
    found.retain(|record| Some(rank(record)) == best);
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    #[test]
    fn a_citation_is_a_word_of_its_own() {
        let number = |text: &str| citation_at(&sample("a.md", text), text.find('5').unwrap()).map(|it| it.1);
        for text in ["ADR-052", "See adr 52.", "(ADR52)", "_ADR-0052_", "ADR-1, ADR-52", "見ADR-052を"] {
            assert_eq!(number(text), Some(52), "{text}");
        }
        for text in ["MADR-52", "ADR-52x", "ADR-52000000", "ADR-1 and 52"] {
            assert_eq!(number(text), None, "{text}");
        }
    }
}
