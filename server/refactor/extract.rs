//! Moves lines out of a note into new files beside it, word for word, and keeps every link working.

use crate::change::edits::apply_edits;
use crate::change::{Change, Edit};
use crate::note::{Form, Link, Mask, Note};
use crate::syntax::escape::destination;
use crate::syntax::paths::{file_name, relative, without_extension};
use crate::syntax::text::{Line, after_bullet, lines, lines_from, with_line_ending_of};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree};

/// One new file, and the lines that move into it.
pub(super) struct Extraction {
    /// The new file's path from the tree's root.
    pub rel: String,
    /// The text that stands above the moved lines, such as a heading. It is written with LF.
    pub opening: String,
    /// The runs of whole lines that move, in the order of the note.
    pub spans: Vec<Span>,
    /// The line that takes the place of the last run in the old note, and leads the reader to the new file.
    pub pointer: String,
}

/// Plans the extractions from the note `id`, to split a note or to fold an overlong `MEMORY.md` into sub-indexes. Links
/// to a heading that moves are pointed at its new file, and each file gets the link and footnote definitions it uses.
pub(super) fn extract(tree: &Tree, id: NoteId, extractions: &[Extraction]) -> Change {
    let note = tree.note(id);
    // This is the file that the text at `offset` ends up in. For text that stays, it is the note itself.
    let new_file_of = |offset: usize| {
        let extraction =
            extractions.iter().find(|extraction| extraction.spans.iter().any(|span| span.contains(offset)));
        extraction.map_or(note.rel(), |extraction| &extraction.rel)
    };
    // This is the file that the heading named by a link's `#fragment` ends up in.
    let new_file_of_heading = |source: &Note, link: &Link| {
        note.heading_for(source.slice(link.fragment)).map(|heading| new_file_of(heading.span.start()))
    };
    let mut change = Change::default();
    for (source, link) in tree.editable_backlinks(id).filter(|(source, _)| source.rel() != note.rel()) {
        let moved = new_file_of_heading(source, link).filter(|rel| *rel != note.rel());
        change.edit(source, moved.map(|rel| point_at(source, link, rel)));
    }
    // The note's links to its own headings, such as `[up](#pool)`, break if link and heading end up in different
    // files.
    let edits_to_self_links =
        note.links.iter().filter(|link| tree.follow(note, link) == Some(id)).filter_map(|link| {
            // Left as it is, a link with no path leads to the file that it ends up in, and any other to this note.
            let unedited_target =
                if link.path.is_empty() { new_file_of(link.span.start()) } else { note.rel() };
            new_file_of_heading(note, link)
                .filter(|rel| *rel != unedited_target)
                .map(|rel| point_at(note, link, rel))
        });
    let mut edits: Vec<Edit> = edits_to_self_links.collect();
    let as_paragraphs =
        |texts: Vec<&str>| texts.iter().map(|text| format!("{0}{text}{0}", note.eol())).collect::<String>();
    for extraction in extractions {
        let mut text = with_line_ending_of(&note.text, &extraction.opening);
        for (index, &span) in extraction.spans.iter().enumerate() {
            // The edits to links within the moving lines are made in the new file, and not in the old.
            let mut inside: Vec<Edit> = edits.extract_if(.., |edit| span.covers(edit.span)).collect();
            for edit in &mut inside {
                edit.span = Span::sized(edit.span.start() - span.start(), edit.span.len());
            }
            let lines = apply_edits(note.slice(span), &inside);
            // The first run of lines follows the opening directly, and a list item continues the list. Anything else
            // needs a blank line.
            let gap = if index == 0 || after_bullet(&lines).is_some() { "" } else { note.eol() };
            text.extend([gap, &lines, if lines.ends_with(['\n', '\r']) { "" } else { note.eol() }]);
            let ending = if note.slice(span).ends_with(['\n', '\r']) { note.eol() } else { "" };
            let is_last = index + 1 == extraction.spans.len();
            let pointer = if is_last { format!("{}{ending}", extraction.pointer) } else { String::new() };
            edits.push(Edit::replace(span, pointer));
        }
        text += &as_paragraphs(missing_definitions(note, &text));
        text += &as_paragraphs(file_ignore_comments(note, &text));
        change.files.extend(Change::creating(tree.path_of(&extraction.rel), text).files);
    }
    // What stays may use a definition that has just moved out.
    let needed = as_paragraphs(missing_definitions(note, &apply_edits(&note.text, &edits)));
    edits.push(Edit::insert(note.text.len(), needed));
    change.edit(note, edits);
    change
}

/// Points `link` at the file `rel`: by a relative path in a Markdown link, by the path in the tree in front matter,
/// and otherwise by name, as in `[[pool-tuning]]`.
fn point_at(source: &Note, link: &Link, rel: &str) -> Edit {
    let text = match link.form {
        Form::Path => destination(&relative(source.card.folder(), rel)),
        Form::Value => rel.to_owned(),
        _ => without_extension(file_name(rel)).to_owned(),
    };
    Edit::replace(link.path, text)
}

/// Returns the `<!-- memls-ignore-file: … -->` comments of `note` that `text` lacks, so that the rules they turn
/// off stay off for the moved lines.
fn file_ignore_comments<'a>(note: &'a Note, text: &str) -> Vec<&'a str> {
    // A comment that is private or holds a secret is not copied.
    let mask = Mask::of(note);
    let public =
        note.markdown.comments.iter().filter(|span| !mask.hides(**span)).map(|span| note.slice(*span));
    public.filter(|comment| comment.contains("memls-ignore-file:") && !text.contains(comment)).collect()
}

/// Returns the link and footnote definitions of `note` that `text` uses, directly or not, and lacks. One that
/// holds private text or a secret is not copied.
fn missing_definitions<'a>(note: &'a Note, text: &str) -> Vec<&'a str> {
    // Every definition has `]:` after its label.
    if !note.text.contains("]:") {
        return Vec::new();
    }
    let mask = Mask::of(note);
    let all = lines(&note.text).filter_map(|line| definition_at(note, line));
    let mut unused: Vec<Definition> = all
        .filter(|Definition { span, .. }| !mask.hides(*span) && !text.contains(note.slice(*span)))
        .collect();
    let mut needed: Vec<Span> = Vec::new();
    // The first round finds the definitions that `text` uses. The second finds the definitions that those definitions
    // use, as a footnote may hold a reference link.
    let mut referring_text = text.to_lowercase();
    for _ in 0..2 {
        let used = unused.extract_if(.., |definition| referring_text.contains(definition.label.as_str()));
        needed.extend(used.map(|definition| definition.span));
        referring_text = needed.iter().map(|span| note.slice(*span).to_lowercase()).collect();
    }
    needed.into_iter().map(|span| note.slice(span)).collect()
}

/// A link or footnote definition, such as `[g]: https://example.com` or `[^why]: It timed out`.
struct Definition {
    /// In lower case, and with its brackets.
    label: String,
    /// All its lines.
    span: Span,
}

/// Returns the definition that starts on `line`, if there is one outside code.
fn definition_at(note: &Note, line: Line) -> Option<Definition> {
    // This is the offset of the label's `]`. The 1 makes up for the `[` that was stripped.
    let end = line.text.strip_prefix('[')?.find("]:")? + 1;
    let label = line.text.before(end + 1);
    let is_footnote = label.starts_with("[^");
    // Indented lines continue any definition. A footnote also goes on past blank lines, and its first paragraph may
    // wrap without indentation until a line opens another block.
    let mut is_wrapping = is_footnote;
    let below = lines_from(&note.text, line.next).take_while(|next_line| {
        is_wrapping &= !next_line.is_blank();
        let opens_block = next_line.text.starts_with(['[', '#', '-', '*', '>', '<', '`', '~', '|']);
        if next_line.is_blank() {
            is_footnote
        } else {
            next_line.indent() > 0 || (is_wrapping && !opens_block)
        }
    });
    let whole =
        line.span().join(below.filter(|next_line| !next_line.is_blank()).last().unwrap_or(line).span());
    if note.markdown.is_prose(line.start) {
        Some(Definition { label: label.to_lowercase(), span: whole })
    } else {
        None
    }
}
