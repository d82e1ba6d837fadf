//! Finds the notes that name a file of the project. The editor counts them in a source file, and lists them in the
//! hover over a path. The notes' text is searched on each request, so that the server keeps no index for it.

use std::path::Path;

use crate::drift::code_paths::resolve_path;
use crate::drift::mentions::{Mention, path_mentions};
use crate::host::is_memory_or_rule_name;
use crate::note::{Kind, Note, PublicText};
use crate::syntax::Span;
use crate::syntax::paths::name_of;
use crate::syntax::text::{line_at, one_line, shorten};
use crate::workspace::{Tree, Workspace, mask_in_tree, status};

/// A note that names a file.
pub struct NoteAbout<'a> {
    pub tree: &'a Tree,
    pub note: &'a Note,
    /// A place where it names the file.
    pub span: Span,
}

impl NoteAbout<'_> {
    /// Returns the line that names the file.
    pub fn excerpt(&self) -> PublicText {
        const MAX_CHARS: usize = 200;
        let line = line_at(&self.note.text, self.span.start()).span();
        mask_in_tree(self.tree, self.note).shown(line).map(|text| shorten(&one_line(text), MAX_CHARS))
    }
}

/// Returns the current notes that name `path` in their public text, in order of their own paths.
pub fn notes_about<'a>(workspace: &'a Workspace, path: &Path) -> Vec<NoteAbout<'a>> {
    let name = name_of(path);
    let mut found = Vec::new();
    for tree in workspace.trees() {
        for id in tree.ids() {
            let note = tree.note(id);
            // A tree also holds source files that an instruction file imports, and those are not notes.
            let is_note = || is_memory_or_rule_name(name_of(&note.path)) && note.card.kind != Kind::Inbox;
            if !note.text.contains(name) || !is_note() || !status(tree, id).is_current() {
                continue;
            }
            let names_it = |mention: &Mention| {
                mention.path.trim_end_matches('/').ends_with(name)
                    && resolve_path(tree, note, mention.path).is_some_and(|resolved| resolved == path)
                    && !mask_in_tree(tree, note).hides(mention.span)
            };
            let mention = path_mentions(note).chain(paths_in_prose(note)).find(names_it);
            found.extend(mention.map(|mention| NoteAbout { tree, note, span: mention.span }));
        }
    }
    found.sort_by_key(|about| &about.note.path);
    found
}

/// Returns the words outside code that may be paths, as in `See src/db.rs.` and `[the pool](../src/db.rs)`.
fn paths_in_prose(note: &Note) -> impl Iterator<Item = Mention<'_>> {
    let words = note.text.split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c));
    let paths = words.map(|word| word.trim_end_matches('.'));
    // A leading slash is what is left of a URL, or starts an absolute path.
    let relative = paths.filter(|path| path.contains(['/', '.']) && !path.starts_with('/'));
    let mentions = relative.map(|path| Mention { path, span: note.span_of(path), is_in_command: false });
    mentions.filter(|mention| note.markdown.is_prose(mention.span.start()))
}
