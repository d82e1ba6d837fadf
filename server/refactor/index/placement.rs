//! Where in a list a note's new line goes.

use std::collections::BTreeMap;

use crate::change::Edit;
use crate::dialect::claude::{self, Entry};
use crate::note::{Card, Kind, Note};
use crate::syntax::Span;
use crate::syntax::text::lines_from;
use crate::syntax::words::{date_in, words};
use crate::workspace::Tree;

/// How well a heading suits a note.
pub(super) fn fit(title: &str, card: &Card) -> usize {
    let (title, about) =
        (title.to_lowercase(), format!("{} {}", card.title, card.description).to_lowercase());
    let is_same = |a: &str, b: &str| a.len() > 3 && a.trim_end_matches('s') == b.trim_end_matches('s');
    let score = |word: &str| {
        let is_sort =
            [&*card.note_kind, card.folder(), &*card.note_type].iter().any(|sort| is_same(word, sort));
        if is_sort { 4 } else { usize::from(word != "memory" && words(&about).any(|it| is_same(word, it))) }
    };
    words(&title).map(score).sum()
}

pub(super) fn insertion(tree: &Tree, list: &Note, card: &Card, line: &str) -> Edit {
    let headings = &list.markdown.headings;
    // Each section's entries, under the count of headings above it.
    let mut sections: BTreeMap<usize, Vec<Entry>> =
        (1..=headings.len()).map(|above| (above, Vec::new())).collect();
    // The line that stands for a folded section does not make it a list of notes.
    let is_pointer =
        |it: &Entry| tree.follow(list, it.link).is_some_and(|id| tree.card(id).kind == Kind::SubIndex);
    for entry in claude::entries(list).filter(|it| !is_pointer(it)).filter(|it| {
        it.line.indent() == 0 && !it.line.text.starts_with('|') && !list.is_private_at(it.line.span())
    }) {
        sections
            .entry(headings.partition_point(|it| it.span.start() < entry.line.start))
            .or_default()
            .push(entry);
    }
    let heading_of =
        |above: usize| headings.get(above.checked_sub(1)?).filter(|it| !list.is_private_at(it.span));
    let rank = |(above, entries): &(&usize, &Vec<Entry>)| {
        let title = heading_of(**above).map_or("", |it| list.slice(it.title));
        let is_alike = |entry: &&Entry| {
            tree.follow(list, entry.link).is_some_and(|it| {
                tree.card(it).note_type == card.note_type && tree.card(it).folder() == card.folder()
            })
        };
        let is_past = ["archive", "history", "completed", "superseded"]
            .iter()
            .any(|word| title.to_lowercase().contains(word));
        // A section of prose takes a line only if its title names the note's sort.
        let suits =
            Some(fit(title, card)).filter(|&score| !entries.is_empty() || (score >= 4 && **above > 1))?;
        Some((!is_past, suits, entries.iter().filter(is_alike).count()))
    };
    let best = sections.iter().filter(|section| rank(section).is_some()).max_by_key(rank);
    let text = list.text.as_str();
    match best.map(|(above, entries)| (heading_of(*above), entries.first(), entries.last(), entries)) {
        Some((_, Some(first), _, entries)) if runs_newest_first(entries) => {
            Edit::above(text, first.line.start, line)
        }
        Some((_, _, Some(last), _)) => {
            let continued = lines_from(text, last.line.next)
                .take_while(|it| !it.is_blank() && it.indent() > 0 && !list.is_private_at(it.span()));
            Edit::below(text, continued.last().unwrap_or(last.line).start, line)
        }
        Some((Some(heading), ..)) => {
            let next = lines_from(text, heading.span.end())
                .skip(1)
                .find(|it| !it.is_blank())
                .filter(|it| it.text.starts_with("- "));
            next.map_or_else(
                || Edit::below(text, heading.span.end(), &format!("\n{line}\n")),
                |item| Edit::above(text, item.start, line),
            )
        }
        _ => at_end(list, line),
    }
}

/// Below all else, but above a private block or fence that never closes.
fn at_end(list: &Note, line: &str) -> Edit {
    let end = list.span_of(list.body()).end();
    let is_open_fence =
        |code: &&Span| code.end() >= end && !list.markdown.in_closed_code(&list.text, code.start());
    let open_private = list.private.last().filter(|span| {
        span.end() >= end && !list.card.is_private && !list.slice(**span).ends_with("</private>")
    });
    if let Some(open) = open_private.or(list.markdown.code.last().filter(is_open_fence)) {
        return Edit::above(&list.text, open.start(), &format!("{line}\n"));
    }
    let last = crate::syntax::text::line_at(&list.text, end).text;
    Edit::append(&list.text, line, !last.starts_with(['-', '*', '+']) || last.starts_with("---"))
}

fn runs_newest_first(entries: &[Entry]) -> bool {
    let dates: Vec<_> = entries.iter().filter_map(|entry| date_in(entry.line.text)).collect();
    dates.first() > dates.last() && dates.is_sorted_by(|a, b| a >= b)
}
