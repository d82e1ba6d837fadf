//! Finds old notes that still say that their work is in progress, for `memls review`.

use std::sync::LazyLock;

use regex::Regex;

use super::{Evidence, NoteUnderReview, line_of};
use crate::engine::Scope;
use crate::note::links::means_none;
use crate::note::{Note, public};
use crate::search::Searcher;
use crate::syntax::Span;
use crate::syntax::text::{Line, after_bullet, lines, lines_from};
use crate::syntax::words::words;
use crate::workspace::{mask_in_tree, parallel_map};

/// Work that nobody has written of for this long has ended, one way or the other.
const MIN_DAYS: i32 = 30;

/// Matches "in progress" and its synonyms where they label the note or a section. In a sentence they do not count, as
/// there they mostly describe something else, such as a ticket.
static LABEL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let state = r"(?i:in[ _-]progress|wip|underway|in[ -]flight)";
    let forms = [
        // `- **Status:** In progress`
        format!(r"^[\s>*_#-]*(?i:(?:current )?status)[*_]*:[^A-Za-z]*{state}\b"),
        format!(
            // Set off by punctuation in a title or description: `# Billing rewrite (in progress)`
            r"^(?:#+ |name:|title:|description:).*(?:[(\[—–,;:]| -)[^A-Za-z]*(?:{state})[^A-Za-z]*(?:[)\],;.(]|$)"
        ),
        // A whole heading: `## Work in progress`
        format!(r"^#+ [^A-Za-z]*(?i:work |currently )?{state}[^A-Za-z]*$"),
        // In capitals anywhere in a title or description: `description: One big PR IN PROGRESS`
        r"^(?:#+ |name:|title:|description:).*\bIN[ -]PROGRESS\b".to_owned(),
    ];
    Regex::new(&forms.join("|")).ok()
});

/// Returns each note in scope that is old enough and has such a label, with that line as evidence. `searcher` supplies
/// the notes' dates.
pub(super) fn find<'a>(
    scope: &Scope,
    searcher: &Searcher,
    notes: &[NoteUnderReview<'a>],
) -> Vec<(NoteUnderReview<'a>, Evidence)> {
    let today = jiff::ZonedDateTime::now().date();
    let found = parallel_map(notes, |reviewed| {
        let date = reviewed.date(searcher).filter(|&date| (today - date).get_days() >= MIN_DAYS)?;
        let note = reviewed.note();
        let span = in_progress_label(note)?;
        let words = mask_in_tree(reviewed.tree, note).excerpt(span);
        let message = public!("It dates from {}, and still says: {}", date, words);
        // `note` is a position among the notes of the review item, which here has just this one.
        Some(Evidence { note: Some(0), line: Some(line_of(note, span)), rule: None, message })
    });
    let found = notes.iter().zip(found).filter_map(|(reviewed, evidence)| Some((*reviewed, evidence?)));
    found.filter(|(reviewed, _)| scope.is_asked_for(&reviewed.note().path)).collect()
}

/// Returns the first line that labels the note, or a part of it, as in progress. The start of a long line is cut off.
fn in_progress_label(note: &Note) -> Option<Span> {
    const MAX_BYTES_BEFORE: usize = 60;
    let pattern = LABEL.as_ref()?;
    let is_label = |line: &Line| {
        pattern.is_match(line.text)
            && !note.markdown.in_code(line.start + line.indent())
            && !note.is_private_at(line.span())
            // "Status: in progress | done" lists the states that there are.
            && !line.text.contains(" | ")
            && !heads_nothing(note, line)
    };
    let line = lines(&note.text).find(is_label)?;
    // The span starts at a word about `MAX_BYTES_BEFORE` before the end of the label, so that a short excerpt still
    // shows it.
    let too_early = pattern.find(line.text)?.end().saturating_sub(MAX_BYTES_BEFORE);
    let skipped = line.text.bytes().take(too_early).rposition(|byte| byte == b' ').map_or(0, |at| at + 1);
    Some(Span::new(line.start + skipped, line.end()))
}

/// Whether the line is a heading such as "In progress" with nothing listed under it: only "None", a template's comment,
/// or the next section.
fn heads_nothing(note: &Note, line: &Line) -> bool {
    let level = |text: &str| text.bytes().take_while(|&byte| byte == b'#').count();
    if level(line.text) == 0 {
        return false;
    }
    let Some(next) = lines_from(&note.text, line.next).find(|next| !next.is_blank()) else { return true };
    let item = after_bullet(next.text).unwrap_or(next.text);
    let says_none = words(item).next().is_some_and(means_none) || means_none(item);
    says_none || item.starts_with("<!--") || (1..=level(line.text)).contains(&level(next.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_labelled(text: &str) -> bool {
        in_progress_label(&Note::of_text(text, &Default::default())).is_some()
    }

    #[test]
    fn a_status_a_description_or_a_heading_is_a_label() {
        for text in [
            "---\nstatus: in_progress\n---\n",
            "---\ndescription: One big PR, IN PROGRESS (code done)\n---\n",
            "- **Status:** 🚧 In progress since May\n",
            "# Billing rewrite (in progress)\nHalf done.\n",
            "## In Progress\n- The importer\n",
        ] {
            assert!(is_labelled(text), "{text}");
        }
    }

    #[test]
    fn talk_of_the_state_is_not() {
        for text in [
            "A ticket moves to In Progress when a branch is made.\n",
            "---\ndescription: Never stash another agent's WIP\n---\n",
            "```\nStatus: in progress\n```\n",
            "Status: In progress | Done\n",
            "## In Progress\n- None yet\n",
            "## In Progress\n\n## Done\n- All\n",
            "## Handling in-progress jobs\nWait.\n",
            "<private>\nStatus: in progress\n</private>\n",
        ] {
            assert!(!is_labelled(text), "{text}");
        }
    }
}
