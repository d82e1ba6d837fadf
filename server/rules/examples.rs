//! Tells text that a note shows as an example, or that came with a skill, from text that the project means.

use crate::host::Purpose;
use crate::note::Note;
use crate::syntax::Span;
use crate::syntax::paths::parent_of;
use crate::syntax::text::{Line, after_bullet, lines_above, lines_from};
use crate::syntax::words::words;
use crate::workspace::Tree;

/// Returns the nearest lines above `line` that are not blank, the nearest first.
pub(super) fn text_above<'a>(note: &'a Note, line: Line<'a>) -> impl Iterator<Item = Line<'a>> {
    const MAX_LINES: usize = 20;
    lines_above(&note.text, note.body_start(), line).take(MAX_LINES).filter(|line| !line.is_blank())
}

/// Whether the line is in a block quote, or follows an introduction such as "Never write placeholders like:".
pub(super) fn is_shown_as_example(note: &Note, line: Line) -> bool {
    // An introduction ends in a colon and has one of these words. `don` is what is left of "don't" as a word.
    const INTRODUCTION_WORDS: [&str; 13] = [
        "placeholder",
        "placeholders",
        "example",
        "examples",
        "like",
        "such",
        "never",
        "avoid",
        "don",
        "not",
        "forbidden",
        "bad",
        "wrong",
    ];
    let is_item = |line: &Line| after_bullet(line.text).is_some();
    // The introduction of a list stands above all its items, so the items above `line` are passed over.
    let is_sibling = |above: &Line| is_item(&line) && is_item(above) && above.indent() >= line.indent();
    let introduces = |above: Line| {
        above.text.trim_end_matches(['*', '_', ' ']).ends_with(':')
            && words(above.text)
                .any(|word| INTRODUCTION_WORDS.iter().any(|cue| word.eq_ignore_ascii_case(cue)))
    };
    line.text.trim_start().starts_with('>')
        || text_above(note, line).find(|above| !is_sibling(above)).is_some_and(introduces)
}

/// Returns the fenced samples of Markdown as their writer meant them. A sample often has fences of its own, of the same
/// length. A parser ends the sample at the first of those that closes, and takes the rest of it for the note's prose.
pub(super) fn markdown_samples(note: &Note) -> Vec<Span> {
    let mut samples = Vec::new();
    let mut start = 0;
    // How many fences are open, counting the sample's own.
    let mut depth = 0;
    for line in lines_from(&note.text, note.body_start()) {
        let Some(language) = line.text.trim().strip_prefix("```") else { continue };
        if depth == 0 {
            if matches!(language, "markdown" | "md") {
                start = line.start;
                depth = 1;
            }
        } else if language.is_empty() {
            depth -= 1;
            if depth == 0 {
                samples.push(Span::new(start, line.end()));
            }
        } else if !language.contains('`') {
            depth += 1;
        }
    }
    samples
}

/// Whether the note is a file such as `AGENTS.md` beside a `SKILL.md`, or a second `SKILL.md` in a folder below one.
/// Skills are published with such pages, which are put together or copied from others. No agent starts in that
/// folder, and an update of the skill overwrites it.
pub(super) fn is_page_of_a_skill(tree: &Tree, note: &Note) -> bool {
    let folder = match note.purpose {
        Some(Purpose::Instructions) => parent_of(&note.path),
        Some(Purpose::Skill) => parent_of(parent_of(&note.path)),
        _ => return false,
    };
    let skill = folder.join("SKILL.md");
    // A project that is itself a skill has its own instructions beside the `SKILL.md` at its top.
    let is_at_top = Some(folder) == tree.project.as_deref();
    let is_in_skill =
        note.purpose == Some(Purpose::Instructions) && tree.layout.purpose_of(&skill) == Some(Purpose::Skill);
    !is_at_top && (tree.disk.exists(&skill) || is_in_skill)
}
