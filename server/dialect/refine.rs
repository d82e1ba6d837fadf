//! The `refine` dialect. A transcript under `sessions/` is a series of turns, each a user's message with its replies.
//! An agent distils them into atoms: bullets of one statement each, in files under `refine/`. A watermark file holds
//! the ids of the turns that are done.
//!
//! ```text
//! ## [2026-03-02 09:15] User                  opens a turn
//! - Tiles are vectors `:fact` (2026-03-02)    is an atom
//! ```

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::vocabulary::{Term, meaning};
use super::{Dialect, Template};
use crate::note::privacy::{self, Privacy, TagFault};
use crate::note::{Card, Kind, Note, PublicText, is_user_turn};
use crate::secrets::{self, Scanner, Secret};
use crate::syntax::text::{join_overlapping, line_at, lines, lines_from, lines_in, rest_of_line};
use crate::syntax::words::words;
use crate::syntax::{Slice, Span, escape};

pub static DIALECT: Dialect = Dialect {
    name: "refine",
    recognises: |card| card.kind == Kind::Transcript || card.is_under("refine"),
    // Search finds each atom on its own.
    search_items: |note| atoms(note).iter().map(|atom| atom.span).collect(),
    // This is the text that a new file starts with. `$0` is where the editor puts the cursor.
    template: |card| {
        let title = escape::inline(&card.title_from_file_name());
        if card.kind == Kind::Note {
            Some(Template {
                name: "atoms",
                text: format!("## {title}\n\n- $0 `:fact` ({})\n", super::today()),
            })
        } else {
            None
        }
    },
    ..Dialect::BASE
};

/// The file, in a memory folder, from which an agent reads the turns that it is to distil.
pub const INBOX: &str = "refine/.inbox.md";

pub const ATOM_TYPES: &[Term] = &[
    Term::new("fact", "Something true; lives in a topic file"),
    Term::new("context", "Background to the work; lives in a topic file"),
    Term::new("preference", "How the user likes things; lives in _user.md"),
    Term::new("backlog", "Something still to do; lives in _backlog.md"),
];

/// The one file that atoms of a type belong in, if they have one.
pub fn file_for_type(atom_type: &str) -> Option<&'static str> {
    match atom_type {
        "preference" => Some("_user.md"),
        "backlog" => Some("_backlog.md"),
        _ => None,
    }
}

/// Whether it is a file of atoms. A note with a `type` is of another dialect, even under `refine/`.
pub fn holds_atoms(card: &Card) -> bool {
    card.is_under("refine") && card.kind == Kind::Note && !card.is_readme() && card.note_type.is_empty()
}

/// One bullet of a file of atoms, with any indented lines that continue it.
#[derive(Clone, Copy, Debug)]
pub struct Atom<'a> {
    pub span: Span,
    pub statement: &'a str,
    pub atom_type: Option<&'a str>,
    /// What follows the type, such as the date.
    pub tail: &'a str,
}

/// Returns the note's atoms, or none if it is not a file of atoms.
pub fn atoms(note: &Note) -> Vec<Atom<'_>> {
    const MAX_TYPE_LEN: usize = 40;
    if !holds_atoms(&note.card) {
        return Vec::new();
    }
    let mut items: Vec<Span> = Vec::new();
    // Whether the next indented line would continue the last bullet.
    let mut is_open = false;
    for line in lines_from(&note.text, note.body_start()) {
        if line.text.starts_with("- ") || line.text.starts_with("* ") {
            is_open = note.markdown.is_prose(line.start);
            if is_open {
                items.push(line.span());
            }
        } else {
            is_open &= line.indent() > 0 && !line.is_blank();
            if is_open && let Some(last) = items.last_mut() {
                *last = last.join(line.span());
            }
        }
    }
    let read = |span: Span| {
        let text = note.slice(span).after("- ".len());
        let mut markers = text.rmatch_indices("`:").filter_map(|(at, _)| {
            Some((at, text.after(at + "`:".len()).before(MAX_TYPE_LEN).split_once('`')?.0))
        });
        // The statement may itself quote something like `:symbol`. So the type is the last marker that is in
        // `ATOM_TYPES`. Failing that it is the last marker of all, so that a rule can report the unknown type.
        let last = markers.clone().next();
        let known = markers.find(|(_, name)| meaning(ATOM_TYPES, name).is_some());
        let Some((at, name)) = known.or(last) else {
            return Atom { span, statement: text.trim(), atom_type: None, tail: text.after(text.len()) };
        };
        let tail = text.after(at + name.len() + "`:`".len());
        Atom { span, statement: text.before(at).trim(), atom_type: Some(name), tail }
    };
    items.into_iter().map(read).collect()
}

/// Returns a statement without its case, spacing and punctuation.
pub fn normalized_statement(statement: &str) -> String {
    words(&statement.to_lowercase()).collect::<Vec<_>>().join(" ")
}

/// Returns the turns of a transcript, each from one `## [timestamp] User` line to the next.
pub fn turns(text: &str) -> Vec<Span> {
    let starts: Vec<usize> =
        lines(text).filter(|line| is_user_turn(line.text)).map(|line| line.start).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| Span::new(start, end).trimmed(text)).collect()
}

/// The id that watermarks hold. It must never change: existing watermarks depend on it.
pub fn turn_id(turn: &str) -> String {
    let lines: Vec<&str> = lines(turn.trim()).map(|line| line.text.trim_end()).collect();
    hex(&Sha256::digest(lines.join("\n")))
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// Returns the first 16 hex digits of the text's SHA-256. Baselines and `.memls-adopted` store these, so the way that
/// one is made must not change.
pub fn short_hash(text: &str) -> String {
    hex(Sha256::digest(text).get(..8).unwrap_or_default())
}

/// Whether the line opens anyone's message, as `## [09:15] Assistant` does.
pub fn opens_message(line: &str) -> bool {
    line.starts_with("## [") && line.contains("] ")
}

/// Returns a turn without its secrets and private text. It is read alone, so a tag or a fence that another
/// turn left open changes nothing.
pub fn public_turn(transcript: &Note, turn: Span, scanner: &Scanner) -> PublicText {
    let text = transcript.slice(turn);
    // The whole transcript may show a value to be a secret where this turn alone does not.
    let first = transcript.secrets.partition_point(|secret| secret.span.start() < turn.start());
    let later = transcript.secrets.get(first..).unwrap_or_default().iter();
    let known = later.take_while(|secret| turn.covers(secret.span)).map(|secret| Secret {
        span: Span::sized(secret.span.start() - turn.start(), secret.span.len()),
        ..secret.clone()
    });
    let secrets = secrets::merged(scanner.scan(text).into_iter().chain(known).collect()).into();
    let Privacy { blocks: mut private, faults } = privacy::scan_text(text);
    for (tag, fault) in faults {
        // A `</private>` with no opening tag in this turn may close a block that an earlier turn opened. If the whole
        // transcript shows that it does, and the tag ends its line, this turn is private down to the tag.
        let ends_line = rest_of_line(text, tag.end()).is_blank();
        if fault == TagFault::Unopened && ends_line && transcript.is_private_at(tag.shifted(turn.start())) {
            // The first line is the turn's heading, which stays.
            private.push(Span::new(line_at(text, 0).next, tag.end()));
        }
    }
    // Tags inside a code fence do not count, so a fence that the user left open could hide the tags of a reply.
    // Each reply is therefore also read on its own.
    let replies = lines(text).skip(1).filter(|line| opens_message(line.text)).map(|line| line.start);
    for (start, end) in replies.clone().zip(replies.skip(1).chain([text.len()])) {
        let reply = privacy::scan_text(Span::new(start, end).of(text));
        private.extend(reply.blocks.into_iter().map(|block| block.shifted(start)));
    }
    let private = join_overlapping(private).into();
    Note { text: Arc::new(text.to_owned()), secrets, private, ..Note::default() }.public_text()
}

/// Returns the stretches that are plainly marked private, by a pair of tags that each have a line to themselves.
/// A pair does not count if another line between them has such a tag, as it is then unclear which closes which.
pub fn marked_stretches(text: &str) -> Vec<Span> {
    let mut stretches = Vec::new();
    let mut open = None;
    for line in lines(text).filter(|line| line.text.contains("private>")) {
        if line.text.trim() == privacy::OPEN {
            open = Some(line.span());
        } else if let Some(start) = open.take()
            && line.text.trim() == privacy::CLOSE
        {
            stretches.push(start.join(line.span()));
        }
    }
    stretches
}

/// Whether the user's message only asks for the distilling itself. Such a turn has nothing worth keeping.
pub fn only_asks_to_refine(text: &str, turn: Span) -> bool {
    let reply = lines_in(text, turn).skip(1).find(|line| opens_message(line.text));
    let asked = Span::new(turn.start(), reply.map_or(turn.end(), |line| line.start)).of(text).to_lowercase();
    let names_the_command = asked.contains("refine-memory") || asked.contains("/memls:refine");
    names_the_command || (asked.contains("distill") && asked.contains("refine/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_ignores_line_endings_and_trailing_space() {
        assert_eq!(turn_id("a  \r\nb\r\n\r\n"), turn_id("a\nb"));
        assert_eq!(turn_id("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    #[test]
    fn only_the_users_words_make_an_echo() {
        let text = "x\n## [1] User\nHi\n## [2] Assistant\nrefine-memory\n## [3] User\nDistill into refine/\n## [4] User\n/memls:refine\n";
        assert_eq!(
            turns(text).into_iter().map(|turn| only_asks_to_refine(text, turn)).collect::<Vec<_>>(),
            [false, true, true]
        );
    }
}
