//! The places outside memory folders where other tools and common habits keep memory, such as `tasks/lessons.md`.
//!
//! Such a file is a *journal*. memls checks, searches, guards and records it, but applies no dialect's rules to it
//! and saves no new note beside it. This file only matches paths; `layout/purpose.rs` looks for each place's `Sign`.

use std::path::Path;
use std::sync::LazyLock;

use crate::note::INDEX_NAME;
use crate::syntax::paths::{is_markdown, name_of, stays_below};

/// A pattern for the paths of journals, with the evidence that a file there must show.
pub struct Place {
    /// The folder whose journals make one tree, from the top of a project or package. Letter case does not count.
    folder: &'static str,
    /// The journals in it. `*` stands for any one folder, and `*.md` for any Markdown file.
    files: &'static str,
    pub sign: Sign,
}

/// What shows that a file in a place is memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// Its path is enough.
    Path,
    /// Its front matter has one of these keys.
    FrontMatter(&'static [&'static str]),
    /// An instruction file, such as `CLAUDE.md`, mentions its path. The name alone is not enough, as a `LESSONS.md`
    /// may list the lessons of a course.
    NamedByInstructions,
}

/// The compound-engineering plugin writes up solved problems in `docs/solutions`, with these keys. A course may keep
/// the answers to its exercises there, without them.
const SOLUTION: Sign =
    Sign::FrontMatter(&["problem_type", "symptoms", "root_cause", "applies_when", "component"]);

/// Each row is a folder, the files in it, and their sign. A folder such as `.jules` is named after the tool that
/// writes it. The folder `""` stands for any folder.
const PLACES: &[Place] = &[
    Place::new("tasks", "lessons.md", Sign::Path),
    Place::new(".learnings", "*.md", Sign::Path),
    Place::new(".jules", "*.md", Sign::Path),
    Place::new(".remember", "*.md", Sign::Path),
    Place::new(".claude", "napkin.md", Sign::Path),
    Place::new(".claude", "lessons.md", Sign::Path),
    Place::new(".cursor", "scratchpad.md", Sign::Path),
    Place::new(".wolf", "cerebrum.md", Sign::Path),
    Place::new(".squad", "decisions.md", Sign::Path),
    Place::new(".squad", "decisions-archive.md", Sign::Path),
    Place::new(".squad", "decisions/inbox/*.md", Sign::Path),
    Place::new(".squad", "agents/*/history.md", Sign::Path),
    Place::new(".squad", "agents/*/history-archive.md", Sign::Path),
    Place::new(".squad", "identity/wisdom.md", Sign::Path),
    Place::new("docs/solutions", "*.md", SOLUTION),
    Place::new("docs/solutions", "*/*.md", SOLUTION),
    Place::new("docs/solutions", "*/*/*.md", SOLUTION),
    Place::new("", "lessons.md", Sign::NamedByInstructions),
    Place::new("", "lessons-learned.md", Sign::NamedByInstructions),
    Place::new("", "lessons_learned.md", Sign::NamedByInstructions),
    Place::new("", "learnings.md", Sign::NamedByInstructions),
    Place::new("", "gotchas.md", Sign::NamedByInstructions),
    Place::new("", "mistakes.md", Sign::NamedByInstructions),
];

/// The most names in a place's folder and files together, as in `docs/solutions/*/*/*.md`.
const MAX_PATTERN_PARTS: usize = 5;

/// For each of `PLACES`, the parts of its pattern from the file's name up: `lessons.md`, then `tasks`.
static REVERSED_PATTERNS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let parts = |place: &Place| place.files.rsplit('/').chain(place.folder.rsplit_terminator('/')).collect();
    PLACES.iter().map(parts).collect()
});

impl Place {
    const fn new(folder: &'static str, files: &'static str, sign: Sign) -> Self {
        Self { folder, files, sign }
    }

    /// Whether this place's folder has journals in subfolders, by any row of `PLACES` for that folder. All those rows
    /// make one tree, so `.squad/decisions.md` counts because of `.squad/decisions/inbox/*.md`.
    pub fn has_subfolders(&self) -> bool {
        !self.folder.is_empty()
            && PLACES.iter().any(|place| place.folder == self.folder && place.files.contains('/'))
    }
}

/// Returns the place that `path` fits, and that place's folder. The file must still show the place's sign.
pub fn place_of(path: &Path) -> Option<(&'static Place, &Path)> {
    // A `MEMORY.md` is an index wherever it lies.
    if name_of(path) == INDEX_NAME {
        return None;
    }
    // This runs for every Markdown file of a project, so the path and the patterns are each taken apart only once.
    let mut names = path.iter().rev().map(|name| name.to_str().unwrap_or_default());
    let last_names: [Option<&str>; MAX_PATTERN_PARTS] = std::array::from_fn(|_| names.next());
    let fits_path = |parts: &[&str]| {
        parts.iter().zip(last_names).all(|(part, name)| name.is_some_and(|name| fits(name, part)))
    };
    let (place, _) = PLACES.iter().zip(&*REVERSED_PATTERNS).find(|(_, parts)| fits_path(parts))?;
    Some((place, path.ancestors().nth(place.files.split('/').count())?))
}

/// Returns the paths in an instruction file's text that its naming makes journals, if they lie below its folder.
pub fn named_in(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| !c.is_alphanumeric() && !"-_./".contains(c);
    let words = text.lines().filter(|line| line.contains(".md")).flat_map(move |line| line.split(is_gap));
    let paths = words.map(|word| word.trim_end_matches('.')).filter(|word| is_markdown(word));
    let needs_naming = |path: &str| {
        place_of(Path::new(path)).is_some_and(|(place, _)| place.sign == Sign::NamedByInstructions)
    };
    paths.filter(move |path| needs_naming(path) && stays_below(path))
}

/// Whether a place of `project` is in or below `folder`. A walk enters such a folder even if git ignores it.
pub fn leads_to_place(project: &Path, folder: &Path) -> bool {
    let Ok(below) = folder.strip_prefix(project) else { return false };
    // A place that may be in any folder is left out, or every folder would be entered.
    PLACES.iter().filter(|place| !place.folder.is_empty()).any(|place| {
        let mut folders =
            place.folder.split('/').chain(place.files.split('/')).filter(|part| !is_markdown(part));
        below.iter().all(|name| folders.next().is_some_and(|pattern| fits(&name.to_string_lossy(), pattern)))
    })
}

fn fits(name: &str, pattern: &str) -> bool {
    match pattern {
        "*" => true,
        "*.md" => is_markdown(name),
        _ => name.eq_ignore_ascii_case(pattern),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pattern_is_longer_than_what_is_compared() {
        assert_eq!(REVERSED_PATTERNS.iter().map(Vec::len).max(), Some(MAX_PATTERN_PARTS));
    }
}
