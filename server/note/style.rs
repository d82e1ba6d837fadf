//! Tells from a note's front matter alone which program wrote it. `dialect` starts from this.

use super::Note;

/// The values of `type` in Claude Code's auto memory, the notes that it writes by itself.
pub const MEMORY_TYPES: [&str; 4] = ["user", "feedback", "project", "reference"];

/// The dialect that a note's own front matter shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FrontMatterStyle {
    /// The `capture` dialect, which the manual calls typed memories: it has at least two of `scope`, `relevance`,
    /// `kind` and `relations`, or is a recap.
    Capture,
    /// Claude Code's auto memory: it has one of `MEMORY_TYPES`, or all of `type`, `name` and `description`.
    Claude,
    #[default]
    Other,
}

impl FrontMatterStyle {
    pub(super) fn of(note: &Note) -> Self {
        let has = |key| note.field_index(key).is_some();
        let capture_keys =
            ["scope", "relevance", "kind", "relations"].into_iter().filter(|key| has(key)).count();
        match note.value("type") {
            _ if capture_keys >= 2 || is_recap(note) => Self::Capture,
            Some(value) if MEMORY_TYPES.contains(&value.text.as_ref()) => Self::Claude,
            _ if has("type") && has("name") && has("description") => Self::Claude,
            _ => Self::Other,
        }
    }
}

/// Whether the note is a recap, the summary of one session: it has `type: session-recap`, or lies under `sessions/`
/// with a recap's headings. The headings count too, so that a wrong `type` can be reported.
pub(super) fn is_recap(note: &Note) -> bool {
    let is_recap_type = |text: &str| text.to_lowercase().replace(['_', ' '], "-") == "session-recap";
    let has = |title: &str| note.markdown.heading_named(&note.text, title).is_some();
    let has_sections = || has("Request") && (has("Investigated") || has("Learned") || has("Completed"));
    note.value("type").is_some_and(|value| is_recap_type(&value.text))
        || (note.has_front_matter() && note.card.is_under("sessions") && has_sections())
}
