//! Decides whether a note is current, or is history, superseded or archived, from its place and its own words.

use super::record::is_partial;
use super::{Kind, Note, Target};
use crate::syntax::Slice;
use crate::syntax::dates::date_in;
use crate::syntax::text::{line_at, lines_from, strip_prefix_any_case};
use crate::syntax::words::{is_one_of, words};

/// A card has the status that its note shows by itself; `workspace::status` adds what other notes say.
/// Where two statuses apply, the later variant wins.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub enum Status {
    #[default]
    Current,
    /// It tells of the past: a dated note, a session, or one that says it has moved.
    History,
    /// Another note replaces it, or its `status` retires it.
    Superseded,
    /// It lies in an archive folder.
    Archived,
}

/// A note below a folder of one of these names is archived.
pub const ARCHIVE_FOLDERS: [&str; 3] = ["archive", "archives", "archived"];

impl Status {
    /// Returns the status that the note shows by itself. `note.card` must be complete but for its status.
    pub(super) fn shown_by(note: &Note) -> Self {
        let card = &note.card;
        // A note named `2026-03-02-deploy.md` tells of that day. A dated decision record stays in force.
        let is_dated = card.kind != Kind::Record && date_in(card.stem()).is_some();
        // `sessions/` holds logs and summaries of past conversations, and an `ArchiveIndex` lists archived notes.
        let is_past = is_dated || card.is_under("sessions") || card.kind == Kind::ArchiveIndex;
        if ARCHIVE_FOLDERS.iter().any(|name| card.is_under(name)) {
            Self::Archived
        } else if card.says_superseded() || has_retiring_status(note) {
            Self::Superseded
        } else if is_past || prose_retires_note(note) {
            Self::History
        } else {
            Self::Current
        }
    }

    pub fn is_current(self) -> bool {
        self == Self::Current
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Current => "current",
            Self::History => "history",
            Self::Superseded => "superseded",
            Self::Archived => "archived",
        }
    }
}

/// The words that say of a note that it no longer holds.
/// `superceded` is a common misspelling.
const RETIRED: [&str; 6] = ["superseded", "superceded", "deprecated", "obsolete", "retired", "outdated"];

/// These are plain as a `status` too. They are not in `RETIRED`, which is also sought in prose.
const RETIRING_STATUSES: [&str; 3] = ["replaced", "archived", "withdrawn"];

/// Whether `text` has any word by which a note can say that it is superseded. It is quicker than reading the note.
pub fn has_retiring_word(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    RETIRED.iter().chain(&RETIRING_STATUSES).any(|word| text.contains(word))
}

/// Returns the notes that an index calls superseded: by the first word after the link, as in
/// `- [Pool](pool.md) — SUPERSEDED by the proxy`, or in its title, as in `- [Pool (superseded)](pool.md)`.
pub(super) fn called_superseded(index: &Note) -> Vec<Target<'static>> {
    let mut targets = Vec::new();
    let mut line_done = None;
    for link in index.links.iter().filter(|link| link.span.start() >= index.body_start()) {
        let line = line_at(&index.text, link.span.start());
        // Only a line's first link is its entry. A later one may well be the successor.
        if line_done.replace(line.start) == Some(line.start) {
            continue;
        }
        let summary = line.text.after(link.span.end() - line.start);
        let has_label = index.slice(link.span).to_ascii_lowercase().contains("(superseded)");
        if has_label || opens_with_superseded(summary) {
            targets.push(link.target(index).into_owned());
        }
    }
    targets
}

/// "Superseded flags and their successors" only starts with the word, and "superseded in part" leaves the rest.
fn opens_with_superseded(summary: &str) -> bool {
    let text = summary.trim_start_matches(|c: char| !c.is_alphanumeric());
    let Some(rest) = strip_prefix_any_case(text, "superseded") else { return false };
    let has_object = rest.trim_start().starts_with(char::is_alphabetic)
        && !words(rest).next().is_some_and(|next| is_one_of(next, &["by", "on"]));
    !has_object && !is_partial(rest.split(" by ").next().unwrap_or_default())
}

/// Whether the front matter has `status: superseded`, `deprecated: true` or the like.
fn has_retiring_status(note: &Note) -> bool {
    // A record's status has a vocabulary of its own.
    if note.card.kind != Kind::Note {
        return false;
    }
    let retires = |status: &str| {
        let first = words(status).next().unwrap_or_default();
        let is_retiring = is_one_of(first, &RETIRED) || is_one_of(first, &RETIRING_STATUSES);
        // With "superseded in part by b.md", the rest of the note holds. Words after "by" only name the successor.
        is_retiring && !is_partial(status.split(" by ").next().unwrap_or_default())
    };
    let is_set = |key| note.value(key).is_some_and(|value| is_one_of(&value.text, &["true", "yes"]));
    note.value("status").is_some_and(|status| retires(&status.text)) || RETIRED.into_iter().any(is_set)
}

/// Whether the note's name, description or opening says that it is moved, split, deprecated or resolved. Such prose
/// makes it only `History`. It is `Superseded` if it names a successor, or a field such as `status` retires it.
fn prose_retires_note(note: &Note) -> bool {
    // Only an ordinary note is judged by its prose. A record has a status for this, and an index speaks of other notes.
    if note.card.kind != Kind::Note {
        return false;
    }
    let mut opening =
        lines_from(&note.text, note.body_start()).filter(|line| !line.is_blank()).map(|line| line.text);
    let first = opening.next();
    // If the body opens with a heading, the line below it counts as the opening too.
    let below_heading = opening.next().filter(|_| first.is_some_and(|line| line.starts_with('#')));
    let description = note.value("description");
    let description = description.as_ref().map(|value| value.text.as_ref());
    let labels = [Some(note.card.stem()), Some(&*note.card.name), description];
    [first, below_heading, description].into_iter().flatten().any(line_retires_note)
        || labels.into_iter().flatten().any(has_retired_label)
}

/// Whether a name or description starts or ends with a label, as in "Old syntax (deprecated)".
fn has_retired_label(text: &str) -> bool {
    let is_word_part = |c: char| c.is_alphanumeric();
    let text = text.trim_matches(|c| !is_word_part(c));
    let first = text.split(|c| !is_word_part(c)).next().unwrap_or_default();
    let last = text.rsplit(|c| !is_word_part(c)).next().unwrap_or_default();
    // "deprecated-apis" and "Why v1 is deprecated" are about something else that is deprecated. So the word must be
    // set off by punctuation, or stand out in capitals among small letters.
    let stands_out = |word: &str| !word.contains(char::is_lowercase) && text.contains(char::is_lowercase);
    let after_first = text.after(first.len());
    let before_last = text.before(text.len() - last.len());
    // As in "Deprecated: old syntax" and "Old syntax (deprecated)".
    let is_first_set_off =
        [":", "]", ")", " —", " –", " - "].iter().any(|mark| after_first.starts_with(mark));
    let is_last_set_off =
        ["(", "[", ".", ", ", "— ", "– ", " - "].iter().any(|mark| before_last.ends_with(mark));
    let ends_sentence = [" is ", " are ", " now "].iter().any(|verb| before_last.ends_with(verb));
    let starts_with_label = is_one_of(first, &RETIRED) && (is_first_set_off || stands_out(first));
    let ends_with_label =
        is_one_of(last, &RETIRED) && (is_last_set_off || (stands_out(last) && !ends_sentence));
    starts_with_label || ends_with_label
}

/// Whether a line says of the note itself that it no longer holds, as "DEPRECATED" and "This note has been moved to
/// b.md" do.
fn line_retires_note(line: &str) -> bool {
    let mut rest = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    // Skips the words before the verb, in the order in which a sentence has them. "Status", "This" and "Content" make
    // the note the subject (`has_subject`). "Note", "file" and "memory" alone do not, as "File moved to src" may mean
    // any file. After a subject, as in "This file", they leave no doubt (`names_itself`).
    let mut has_subject = false;
    let mut names_itself = false;
    for lead in
        ["status", "this ", "note ", "file ", "memory ", "content ", "has ", "been ", "was ", "is ", "now "]
    {
        if let Some(after) = strip_prefix_any_case(rest, lead) {
            rest = after.trim_start_matches(|c: char| !c.is_alphanumeric());
            names_itself |= has_subject && matches!(lead, "note " | "file " | "memory ");
            has_subject |= matches!(lead, "status" | "this " | "content ");
        }
    }
    let verb = rest.split(|c: char| !c.is_alphanumeric() && c != '-').next().unwrap_or_default();
    let is_move = is_one_of(verb, &["moved", "split", "merged"]);
    // "Resolved" and "archived" count as a line's verb, but not as a label or a key, so they are not in `RETIRED`.
    if !is_move && !is_one_of(verb, &RETIRED) && !is_one_of(verb, &["resolved", "archived"]) {
        // The verb is an ordinary one, but a later clause may still retire the note.
        return names_itself && adds_that_it_is_retired(rest);
    }
    // A verb in capitals is a label that retires the note, as in "MERGED to main". The exception is "MOVED", as "MOVED
    // to pnpm" tells of the project even in capitals. What follows "MOVED" is tested below.
    let is_label = !verb.contains(char::is_lowercase);
    if has_subject || (is_label && verb != "MOVED") {
        return true;
    }
    let after = rest.after(verb.len()).trim_start_matches(['*', '_', ' ']);
    let (next, object) = after.split_once(' ').unwrap_or((after, ""));
    let is_preposition = is_one_of(next, &["to", "into", "by", "in", "on", "as"]);
    // "Moved to pnpm" tells of the project, and "Moved to tools.md" of the note.
    if is_one_of(next, &["to", "into"]) || (is_move && is_preposition) {
        return names_a_document(object);
    }
    // A verb with an object, as in "Split large PRs" and "Moved 3 services", is not about the note. "Deprecated in v2",
    // a bare "Resolved" and "Resolved 2026-03-02" are.
    let has_object = next.starts_with(|c: char| c.is_alphanumeric() || c == '`') && date_in(next).is_none();
    is_preposition || !has_object || is_label
}

/// Whether the sentence goes on as in "This file is a copy and has been superseded".
fn adds_that_it_is_retired(rest: &str) -> bool {
    let sentence = rest.split(". ").next().unwrap_or_default();
    let clauses = [" and is ", " and is now ", " and has been "].map(|link| sentence.split_once(link));
    let mut next_words = clauses.into_iter().flatten().filter_map(|(_, after)| words(after).next());
    next_words.any(|word| is_one_of(word, &RETIRED))
}

/// Whether the first clause of `text` names a note, a folder or a page.
fn names_a_document(text: &str) -> bool {
    let clause = text.split(". ").next().unwrap_or_default().split([';', ',']).next().unwrap_or_default();
    let is_place = |word: &str| word.starts_with("http") || word.trim_end_matches(['`', '.']).ends_with('/');
    // The signs are a file name, a wiki link, and a link in the form of the Serena toolkit.
    [".md", "[[", "mem:"].iter().any(|sign| clause.contains(sign)) || clause.split(' ').any(is_place)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    fn with_front(yaml: &str) -> Status {
        sample("a.md", &format!("---\n{yaml}\n---\nText.\n")).card.status
    }

    #[test]
    fn a_status_retires_a_note() {
        for yaml in [
            "status: superseded",
            "status: 'Deprecated (May 2020)'",
            "metadata:\n  status: obsolete",
            "deprecated: true",
        ] {
            assert_eq!(with_front(yaml), Status::Superseded, "{yaml}");
        }
        for yaml in
            ["status: active", "status: not deprecated", "status: superseded in part", "deprecated: false"]
        {
            assert_eq!(with_front(yaml), Status::Current, "{yaml}");
        }
    }

    #[test]
    fn a_label_on_the_name_or_description_makes_history() {
        for yaml in [
            "name: DEPRECATED — see syntax.md",
            "name: Old syntax (deprecated)",
            "name: '[obsolete] Old syntax'",
            "description: This file is a copy of b.md and has been superseded. Do not use.",
        ] {
            assert_eq!(with_front(yaml), Status::History, "{yaml}");
        }
        for yaml in [
            "name: deprecated-apis",
            "name: split",
            "description: Why v1 is DEPRECATED",
            "description: This file lists what is deprecated",
        ] {
            assert_eq!(with_front(yaml), Status::Current, "{yaml}");
        }
    }

    #[test]
    fn only_a_move_to_another_document_makes_history() {
        for text in [
            "Moved to [[tools]]",
            "Split into a.md and b.md",
            "Moved to `docs/`.",
            "MERGED to main",
            "Resolved 2020-05-04",
        ] {
            assert_eq!(sample("a.md", text).card.status, Status::History, "{text}");
        }
        for text in [
            "Moved to pnpm in March; see tools.md",
            "**Moved** to pnpm",
            "Split into three services",
            "Merged by the bot on Fridays",
            "Moved 3 services",
            "Archived to S3 nightly",
            "Outdated packages fail the build",
        ] {
            assert_eq!(sample("a.md", text).card.status, Status::Current, "{text}");
        }
    }
}
