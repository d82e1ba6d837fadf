//! The editor's hover for the thing under the cursor: a link, a tag, a key or value of the front matter, a path or a
//! cited decision record.

pub use super::description::Hover;
use super::description::about_note;
use super::navigation::{Subject, linked_note, subject};
use super::preview::preview;
use super::{citations, code_paths};
use crate::dialect::vocabulary::{self, RELATION_KEYS, RELATION_TYPES};
use crate::dialect::{DIALECTS, conkeeper, open_forge, refine};
use crate::note::comments::markers;
use crate::note::{Kind, Link, Note, PublicText, counted, public};
use crate::syntax::Span;
use crate::workspace::{NoteId, Tree, Workspace, mask_in_tree, status};

/// Describes what the note's own tree can explain: a link to one of its notes, a tag, or a word that a dialect
/// defines.
pub fn within_tree(tree: &Tree, note: &Note, offset: usize) -> Option<Hover> {
    match subject(tree, note, offset) {
        Subject::Link(link) => Some(about_link(tree, tree.follow(note, link)?, note, link)),
        Subject::Tag(span) => {
            let title = mask_in_tree(tree, note).shown(span);
            let uses = super::tag_counts(tree).get(&title).copied().unwrap_or(0);
            // Only the tags that the Open Forge format defines have a meaning to show.
            let meaning = vocabulary::meaning(open_forge::TAGS, note.slice(span)).map(PublicText::from);
            let paragraphs =
                meaning.into_iter().chain([public!("Used in {}", counted(uses, "note"))]).collect();
            Some(Hover { span, title, paragraphs })
        }
        // Anywhere else, only a word that a dialect defines has a hover. `unhidden` gives none for masked text.
        _ => {
            let (span, meaning) = in_front_matter(note, offset).or_else(|| in_body(note, offset))?;
            Some(Hover {
                span,
                title: mask_in_tree(tree, note).unhidden(span)?,
                paragraphs: vec![meaning.into()],
            })
        }
    }
}

/// Describes what lies outside the note's own tree, or is not linked: another tree's note, a file of the
/// project, or a cited record.
pub fn beyond_tree(workspace: &Workspace, tree: &Tree, note: &Note, offset: usize) -> Option<Hover> {
    if let Some(link) = note.link_at(offset)
        && let Some((tree, id)) = linked_note(workspace, tree, note, link)
    {
        return Some(about_link(tree, id, note, link));
    }
    code_paths::hover(workspace, tree, note, offset).or_else(|| cited_record(workspace, tree, note, offset))
}

/// Describes the note `id`, to which the `link` in `source` leads, and shows how the linked text starts.
fn about_link(tree: &Tree, id: NoteId, source: &Note, link: &Link) -> Hover {
    let mut hover = about_note(tree, id, link.span);
    hover.paragraphs.extend(preview(tree, tree.note(id), source.slice(link.fragment)));
    hover
}

/// Describes the decision record that a citation such as `ADR-052` means, or lists them if several fit.
fn cited_record(workspace: &Workspace, tree: &Tree, note: &Note, offset: usize) -> Option<Hover> {
    let (span, number) = citations::citation_at(note, offset)?;
    match citations::records(workspace, tree, note, number).as_slice() {
        [] => None,
        &[(tree, id)] => Some(about_note(tree, id, span)),
        several => {
            let base = tree.described_project().unwrap_or(&tree.root);
            let paths = several.iter().map(|(tree, id)| PublicText::path(base, &tree.note(*id).path));
            let title = public!("{} have this number", counted(several.len(), "record"));
            Some(Hover { span, title, paragraphs: paths.collect() })
        }
    }
}

/// Describes the note itself, if the cursor is on its name or its title.
pub fn on_title(tree: &Tree, id: NoteId, offset: usize) -> Option<Hover> {
    Some(about_note(tree, id, title_at(tree.note(id), offset)?))
}

/// Returns the note whose related notes, those on the same subject, the hover should list. On a link at `offset` it is
/// the link's target, and on the title of note `id` it is that note. `None` for a private note, as the list would give
/// its subject away.
pub fn note_to_relate(tree: &Tree, id: NoteId, offset: usize) -> Option<NoteId> {
    let note = tree.note(id);
    let shown = match subject(tree, note, offset) {
        Subject::Link(link) => tree.follow(note, link)?,
        Subject::Tag(_) => return None,
        // `Name` is the value of `name`, and `Note` is any other place in the note.
        Subject::Name(_) | Subject::Note => title_at(note, offset).map(|_| id)?,
    };
    is_public_note(tree, shown).then_some(shown)
}

/// Whether a hover may list the note among the related ones.
pub fn may_list_as_related(tree: &Tree, id: NoteId) -> bool {
    is_public_note(tree, id) && status(tree, id).is_current()
}

/// Whether the file is a public note about one subject. An index is not, nor is an entrypoint, which is Open Forge's
/// index of a folder, nor a file of instructions.
fn is_public_note(tree: &Tree, id: NoteId) -> bool {
    let card = tree.card(id);
    let has_subject = matches!(card.kind, Kind::Note | Kind::Record) && !open_forge::is_entrypoint(&card.rel);
    // A file has a `purpose` only if it is no ordinary note, such as a journal or a file that a host generates.
    has_subject && !card.is_private && tree.note(id).purpose.is_none()
}

/// Returns the value of `name`, or the title of an opening `#` heading, if `offset` is on it.
fn title_at(note: &Note, offset: usize) -> Option<Span> {
    let name = note.value("name").map(|value| value.span);
    let heading =
        note.markdown.headings.first().filter(|heading| heading.level == 1).map(|heading| heading.title);
    name.into_iter().chain(heading).find(|span| span.touches(offset))
}

/// Returns the key or value at `offset`, and what it means, if a dialect defines it.
fn in_front_matter(note: &Note, offset: usize) -> Option<(Span, &'static str)> {
    // A nested field comes after its parent, so the last match is the innermost.
    let (index, field) =
        note.front.fields.iter().enumerate().rfind(|(_, field)| field.key.join(field.raw).touches(offset))?;
    let parent = field.parent().and_then(|index| note.front.fields.get(index));
    // A relation is a typed link to another note, such as `- type: supports` below `relations:`. Any field inside a
    // list item is taken for part of a relation.
    let in_relation = parent.is_some_and(|parent| parent.is_item());
    let key = note.slice(if field.is_item() { parent?.key } else { field.key });
    if field.key.touches(offset) {
        let in_dialects = || DIALECTS.iter().flat_map(|dialect| dialect.keys()).collect();
        let known = if in_relation { RELATION_KEYS.to_vec() } else { in_dialects() };
        return Some((field.key, vocabulary::meaning(&known, key)?));
    }
    let value = note.front.list(&note.text, index).into_iter().find(|value| value.span.touches(offset))?;
    let terms = if in_relation { RELATION_TYPES } else { vocabulary::values(key) };
    // A term that ends in a hyphen is a prefix: `when-touching-` explains `when-touching-db`.
    let is_value = |word: &str| word == value.text || (word.ends_with('-') && value.text.starts_with(word));
    terms.iter().find(|term| is_value(term.word)).map(|term| (value.span, term.meaning))
}

/// Returns the word at `offset` and what it means, if it is the value of ConKeeper's `<!-- @category: … -->` or the
/// type of a refine atom, such as `:fact`.
fn in_body(note: &Note, offset: usize) -> Option<(Span, &'static str)> {
    if let Some(marker) = markers(note).find(|marker| marker.key == "category" && marker.span.touches(offset))
        && let Some(meaning) = vocabulary::meaning(&conkeeper::categories(&note.card), marker.value)
    {
        return Some((note.span_of(marker.value), meaning));
    }
    let mut atom_types = refine::atoms(note).into_iter().filter_map(|atom| atom.atom_type);
    let atom_type = atom_types.find(|word| note.span_of(word).touches(offset))?;
    Some((note.span_of(atom_type), vocabulary::meaning(refine::ATOM_TYPES, atom_type)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn hover_text(text: &str) -> String {
        let others = "//- memory/b.md\n---\ndescription: Bee\nscope: db\nsuperseded_by: c\n---\nText\n//- memory/c.md\n---\nname: Walnut\nprivate: true\n---\n";
        let (tree, id, offset) = Fixture::new(&format!("//- memory/a.md\n{text}\n{others}")).at_cursor();
        within_tree(&tree, tree.note(id), offset)
            .map(|it| format!("{}|{}", it.title, PublicText::join(it.paragraphs, "|")))
            .unwrap_or_default()
    }

    #[test]
    fn links_keys_values_and_tags_each_explain_themselves() {
        assert_eq!(hover_text("[[$0b]]"), "b|Bee|b.md · 4 bytes|Superseded by c.md|Text");
        assert_eq!(hover_text("[[$0c]]"), "c|c.md · private");
        assert_eq!(hover_text("---\nscope: [d$0b]\n---"), "db|Used in 2 notes");
        assert!(hover_text("---\nrelev$0ance: x\n---").ends_with("When the note is loaded"));
        assert!(hover_text("---\nrelevance: when-touching-$0db\n---").contains("touches the area"));
        assert_eq!(hover_text("Pro$0se"), "");
    }
}
