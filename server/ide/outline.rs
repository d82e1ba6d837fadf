//! The editor's document symbols, folding ranges, selection ranges and workspace symbols.

use super::preview::is_quotable;
use crate::note::{Kind, Mask, Note, PublicText};
use crate::syntax::Span;
use crate::syntax::document::{Section, SyntaxTree};
use crate::syntax::text::one_line;
use crate::workspace::{Workspace, mask_in_tree};

/// The most notes, and the most headings, that a search for workspace symbols gives.
const MAX_SYMBOLS: usize = 200;

/// A heading in a document's outline.
#[derive(Debug)]
pub struct Symbol {
    pub name: PublicText,
    /// The heading with its whole section.
    pub extent: Span,
    pub title: Span,
    pub children: Vec<Symbol>,
}

/// Returns the note's headings, nested by section, with secrets and private text masked. Without a syntax tree, as
/// when parsing ran out of time, the headings come from the `Note`, and are not nested.
pub fn outline(note: &Note, mask: &Mask, syntax: Option<&SyntaxTree>) -> Vec<Symbol> {
    let from_note = || {
        note.markdown
            .headings
            .iter()
            .map(|heading| Section { extent: heading.span, title: heading.title })
            .collect()
    };
    let mut headings: Vec<Section> = syntax.map_or_else(from_note, SyntaxTree::outline);
    // The grammar can take the last line of front matter for an underlined heading.
    headings.retain(|section| section.title.start() >= note.body_start());
    headings.sort_by_key(|section| section.title);
    let mut roots: Vec<Symbol> = Vec::new();
    for Section { extent, title } in headings {
        let name = mask.shown(title).map(one_line);
        if !name.is_empty() {
            let extent = extent.join(title);
            let title = title.trimmed(&note.text);
            nest(&mut roots, Symbol { name, extent, title, children: Vec::new() });
        }
    }
    roots
}

/// Adds `symbol` as a child of the innermost section that holds it. Symbols come in order, so only the last sibling
/// can hold it.
fn nest(siblings: &mut Vec<Symbol>, symbol: Symbol) {
    match siblings.last_mut().filter(|last| last.extent.covers(symbol.extent)) {
        Some(parent) => nest(&mut parent.children, symbol),
        None => siblings.push(symbol),
    }
}

/// Returns the spans that can be folded, each without the blank lines at its end.
/// They are the front matter, the blocks of the body, and `<private>` sections, if they have several lines.
pub fn folds(note: &Note, syntax: Option<&SyntaxTree>) -> Vec<Span> {
    let blocks =
        syntax.into_iter().flat_map(SyntaxTree::folds).filter(|span| span.start() >= note.body_start());
    // In a private note the one private span is the whole file, which is no use as a fold.
    let private = if note.card.is_private { &[] } else { &*note.private };
    let all = [note.front.span].into_iter().chain(blocks).chain(private.iter().copied());
    all.map(|span| span.trimmed(&note.text)).filter(|span| note.slice(*span).contains('\n')).collect()
}

/// Returns the ranges through which "expand selection" goes from `offset`, the smallest first.
pub fn selections(note: &Note, syntax: Option<&SyntaxTree>, offset: usize) -> Vec<Span> {
    let of_links = note.link_at(offset).into_iter().flat_map(|link| [link.path, link.span]);
    // A field's `raw` is its value as written, and its extent is the whole field, key included.
    let of_fields =
        note.front.fields.iter().enumerate().flat_map(|(index, field)| [field.raw, note.front.extent(index)]);
    let blocks =
        syntax.into_iter().flat_map(|syntax| syntax.selections(offset)).map(|span| span.trimmed(&note.text));
    let all = of_links.chain(of_fields).chain(blocks).chain([Span::new(0, note.text.len())]);
    let mut steps: Vec<Span> = all.filter(|span| span.touches(offset)).collect();
    steps.sort_by_key(|span| span.len());
    // LSP needs each range to hold the one before it, so a range that only repeats or overlaps that one is dropped.
    steps.dedup_by(|outer, inner| outer == inner || !outer.covers(*inner));
    steps
}

/// The public notes whose name, path or description holds every word of `query`.
/// Notes that match by name and path alone come first. This answers the editor's search for workspace symbols.
pub fn notes_matching<'a>(workspace: &'a Workspace, query: &str) -> Vec<&'a Note> {
    let query = query.to_lowercase();
    let has_all = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    let mut matches = Vec::new();
    for (tree, id) in workspace.trees().flat_map(|tree| tree.ids().map(move |id| (tree, id))) {
        let card = tree.card(id);
        let name = format!("{} {}", card.title, card.rel).to_lowercase();
        let by_name = has_all(&name);
        let is_match = by_name || has_all(&format!("{name} {}", card.description.to_lowercase()));
        // The inbox is left out, as it is only the scratch file in which `memls refine` puts parts of transcripts.
        if is_match && !card.is_private && card.kind != Kind::Inbox {
            matches.push((by_name, tree, id));
        }
    }
    matches.sort_by_key(|&(by_name, tree, id)| (!by_name, &tree.root, &tree.card(id).rel));
    matches.into_iter().take(MAX_SYMBOLS).map(|(_, tree, id)| tree.note(id)).collect()
}

/// A heading that a search for workspace symbols found.
pub struct FoundHeading<'a> {
    pub note: &'a Note,
    pub title: PublicText,
    pub span: Span,
}

/// The public headings that hold every word of `query`. An empty query lists only notes, and so finds none.
pub fn headings_matching<'a>(workspace: &'a Workspace, query: &str) -> Vec<FoundHeading<'a>> {
    let query = query.trim().to_lowercase();
    let mut found = Vec::new();
    for tree in workspace.trees().filter(|_| !query.is_empty()) {
        for note in tree.ids_by_path().into_iter().map(|id| tree.note(id)).filter(|note| is_quotable(note)) {
            let mask = std::cell::LazyCell::new(|| mask_in_tree(tree, note));
            for span in note.markdown.headings.iter().map(|heading| heading.title) {
                let lower_case = note.slice(span).to_lowercase();
                // A heading that is the note's title is listed already, as the note.
                if query.split_whitespace().all(|word| lower_case.contains(word))
                    && let Some(title) = mask.unhidden(span).filter(|title| *title != note.card.title)
                {
                    found.push(FoundHeading { note, title, span });
                }
                if found.len() == MAX_SYMBOLS {
                    return found;
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::workspace::mask_in_tree;

    #[test]
    fn a_heading_that_shows_a_private_note_is_in_no_symbol() {
        let fixture = Fixture::new(
            "//- memory/MEMORY-team.md\n## [Walnut](pay.md)\n## Desk\n//- memory/team.md\n# [Walnut](pay.md)\n//- memory/pay.md\n---\nname: Walnut\nprivate: true\n---\n",
        );
        let (tree, id) = fixture.note("memory/MEMORY-team.md");
        let symbols = outline(tree.note(id), &mask_in_tree(&tree, tree.note(id)), None);
        assert_eq!(symbols.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["[private]", "Desk"]);
        assert!(notes_matching(&fixture.workspace(), "walnut").is_empty());
    }
}
