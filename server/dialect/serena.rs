//! The memories of Serena, an MCP toolkit for agents: plain Markdown, found by name and linked with `mem:name`.

use std::path::Path;

use crate::note::{Link, Note};
use crate::syntax::Slice;
use crate::syntax::paths::{name_of, parent_of};
use crate::syntax::text::line_at;

/// Whether `root` is where Serena keeps memories, such as `.serena/memories`.
pub fn is_memory_folder(root: &Path) -> bool {
    name_of(parent_of(root)) == ".serena"
}

/// Whether a `mem:name` is meant to lead to a memory of this project, and is not a sample or a pattern.
pub fn is_reference(note: &Note, link: &Link) -> bool {
    const SAMPLE_PHRASES: [&str; 5] = ["e.g.", "example", "such as", " like ", "syntax"];
    const PLACEHOLDERS: [&str; 6] = ["name", "memory_name", "memory-name", "topic", "foo", "x"];
    let name = note.slice(link.path);
    let line = line_at(&note.text, link.span.start());
    let before = line.text.before(link.span.start().saturating_sub(line.start));
    let after = note.text.after(link.span.end());
    // Serena's own form is a code span that holds the reference and nothing else.
    let is_whole_code_span = before.ends_with('`') && after.starts_with('`') && !after.starts_with("``");
    // In prose, text such as `mem:512` is more likely an amount of memory than a link.
    let is_in_prose = note.markdown.is_prose(link.span.start()) && name.starts_with(char::is_alphabetic);
    // `mem:api/<topic>` and `mem:task_{id}` stand for many names.
    let is_pattern = name.ends_with(['/', '-', '_']) || after.starts_with(['<', '{', '$', '…']);
    // This is the link's sentence, up to the link. The space after "e.g." is removed so that it ends no sentence.
    let sentence = before.replace("e.g. ", "e.g.").rsplit(". ").next().unwrap_or_default().to_lowercase();
    let is_sample = SAMPLE_PHRASES.iter().any(|sign| sentence.contains(sign))
        || PLACEHOLDERS.iter().any(|word| name.eq_ignore_ascii_case(word));
    // `mem:global/style` names a memory that Serena keeps in the user's home, and so none of this project.
    (is_whole_code_span || is_in_prose) && !is_pattern && !is_sample && !name.starts_with("global/")
}
