//! The facts of one file, whatever its dialect. Reading never fails: a broken file gives a partial note.
//!
//! - `card` is what other notes may know of a note, and `record_card` its part for a decision record.
//! - `kind` tells a plain note from an index, a record or a transcript.
//! - `style` tells from the front matter which program wrote a note.
//! - `status` tells whether a note is current.
//! - `links` defines `Link`, and `link_reader` finds a note's links.
//! - `record` reads a decision record's number, title and labels.
//! - `record_likelihood` tells a decision record from a file that only reviews a record.
//! - `supersession` reads which records a record replaces.
//! - `privacy` finds private text.
//! - `encoded_secrets` finds the secrets that YAML's escapes hide.
//! - `mask` hides private text and secrets from every output.
//! - `blocks` cuts a note into items and paragraphs.
//! - `comments` reads `@key` and `memls-ignore` comments.
//! - `conflicts` finds git's merge conflicts.
//! - `cursor_rule` recognises the file that memls generates for Cursor.
//! - `signature` finds near copies.
//! - `summary` gives a note in one line.
//! - `wording` formats counts and lists for messages.

pub mod blocks;
mod card;
pub mod comments;
mod conflicts;
mod cursor_rule;
pub mod encoded_secrets;
mod kind;
mod link_reader;
pub mod links;
pub mod mask;
pub mod privacy;
pub mod record;
mod record_card;
pub mod record_likelihood;
pub mod signature;
mod status;
mod style;
mod summary;
mod supersession;
mod wording;

use std::path::PathBuf;
use std::sync::Arc;

use signature::Signature;

use crate::disk::{Contents, MAX_FILE_BYTES, ReadError};
use crate::host::Purpose;
use crate::secrets::{self, Scanner, Secret};
use crate::syntax::escape::percent_decoded;
use crate::syntax::front_matter::{Field, FrontMatter, Scalar};
use crate::syntax::markdown::{Heading, Markdown};
use crate::syntax::text::{
    Line, content_start, join_overlapping, line_at, line_ending, lines, overlaps_any, span_at,
};
use crate::syntax::words::anchor;
use crate::syntax::{Slice, Span};
pub use card::Card;
pub use conflicts::conflicts;
pub use cursor_rule::{CURSOR_RULE, CURSOR_RULE_MARK, is_cursor_rule_path};
pub use kind::{INDEX_NAME, Kind, is_user_turn};
pub use links::{Form, Link, Role, Target};
pub use mask::{Mask, Public, PublicText};
pub(crate) use mask::{public, public_struct, public_types};
pub use record_card::RecordCard;
pub use status::{ARCHIVE_FOLDERS, Status, has_retiring_word};
pub use style::{FrontMatterStyle, MEMORY_TYPES};
pub use summary::summary;
pub use wording::{counted, list_some, with_commas};

#[derive(Clone, Debug, Default)]
pub struct Note {
    pub path: PathBuf,
    pub text: Arc<String>,
    /// What a host reads it for, such as instructions or a skill. An ordinary note of a memory folder has none.
    pub purpose: Option<Purpose>,
    /// Why the file was not read.
    pub read_error: Option<ReadError>,
    pub front: FrontMatter,
    pub markdown: Markdown,
    /// The links, in order of position.
    pub links: Box<[Link]>,
    pub secrets: Box<[Secret]>,
    /// The other places that have a secret's value. They are masked like the secret.
    pub secret_copies: Box<[secrets::SecretCopy]>,
    /// The private spans in order, their tags included. In a private file this is the whole text.
    pub private: Box<[Span]>,
    /// A hash of its wording, for finding near copies. `None` if the note is too short, or is not one to compare.
    pub signature: Option<Signature>,
    pub card: Card,
}

impl Note {
    /// `rel` is the path from the root of the note's tree.
    pub fn read(path: PathBuf, rel: &str, contents: Contents, scanner: &Scanner) -> Self {
        Self::read_as(Purpose::of(&path), path, rel, contents, scanner)
    }

    /// Like `read`, for a caller that knows more of the file's purpose than its path shows.
    pub fn read_as(
        purpose: Option<Purpose>,
        path: PathBuf,
        rel: &str,
        contents: Contents,
        scanner: &Scanner,
    ) -> Self {
        let mut note = Self { path, purpose, ..Self::default() };
        note.card.rel = rel.into();
        let front = contents.and_then(|text| {
            note.text = text;
            if note.text.len() > MAX_FILE_BYTES {
                return Err(ReadError::TooLarge);
            }
            Ok(FrontMatter::read(&note.text)?)
        });
        match front {
            Ok(front) => note.read_text(front.unwrap_or_default(), scanner),
            Err(reason) => {
                note.read_error = Some(reason);
                // The text is still scanned, so that a file which is too large to parse cannot hide a secret.
                note.secrets = scanner.scan(&note.text).into();
                // Unread text may be anything, so none of it is shown.
                note.private = [Span::new(0, note.text.len())].into();
                note.card = Card::unread(&note);
                note.card.status = Status::shown_by(&note);
            }
        }
        // A caller passes `Purpose::Record` for a file in the folder that the project's `.adr-dir` names, and the note
        // has got `Kind::Record` from it. The purpose is now cleared, as other decision records have none.
        note.purpose.take_if(|purpose| *purpose == Purpose::Record);
        note
    }

    /// Reads text that is yet to go into a file, so that it can be masked like any other.
    pub fn of_text(text: &str, scanner: &Scanner) -> Self {
        Self::read("text.md".into(), "text.md", Ok(Arc::new(text.to_owned())), scanner)
    }

    /// Returns the whole text with its secrets redacted and its private parts left out. It knows only this note, so
    /// unlike `workspace::mask_in_tree` it keeps words that this note repeats from a private note.
    pub fn public_text(&self) -> PublicText {
        Mask::of(self).public(Span::new(0, self.text.len()))
    }

    /// Like `read`, with no limit of size: `memls refine` must read a transcript however long it has grown.
    pub fn read_any_size(path: PathBuf, rel: &str, text: Arc<String>, scanner: &Scanner) -> Self {
        let mut note = Self { path, text, ..Self::default() };
        note.card.rel = rel.into();
        note.read_text(FrontMatter::read(&note.text).ok().flatten().unwrap_or_default(), scanner);
        note
    }

    /// Fills in the facts. The order matters: the card is masked, so secrets and private text come first, and the
    /// note's kind decides which links are read.
    fn read_text(&mut self, front: FrontMatter, scanner: &Scanner) {
        self.front = front;
        let (markdown, body_links) = Markdown::read(&self.text, self.body_start());
        self.markdown = markdown;
        self.secrets = scanner.scan(&self.text).into();
        let hidden = encoded_secrets::scan(self, scanner);
        if !hidden.is_empty() {
            self.secrets = secrets::merged([&*self.secrets, &hidden].concat()).into();
        }
        self.secret_copies = secrets::copies(&self.text, &self.secrets).into();
        self.card.is_private = privacy::is_private_file(self);
        let marked = || join_overlapping(privacy::scan(self).blocks).into();
        self.private = if self.card.is_private { [Span::new(0, self.text.len())].into() } else { marked() };
        self.card.kind = Kind::of(self, &body_links);
        self.links = link_reader::read(self, &body_links).into();
        self.card = Card::of(self);
        // This status comes from the note alone. `workspace::status` also counts other notes that supersede it.
        self.card.status = Status::shown_by(self);
        self.signature = Signature::of(self);
    }

    /// Returns the path from the root of its tree, with `/`.
    pub fn rel(&self) -> &str {
        &self.card.rel
    }

    pub fn slice(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    /// Returns where `part`, which must be a slice of the note's text, lies in it.
    pub fn span_of(&self, part: &str) -> Span {
        Span::locate(&self.text, part)
    }

    pub fn has_front_matter(&self) -> bool {
        !self.front.span.is_empty()
    }

    pub fn body_start(&self) -> usize {
        self.front.span.end().max(content_start(&self.text))
    }

    /// Returns the text after the front matter, trimmed.
    pub fn body(&self) -> &str {
        self.text.after(self.body_start()).trim()
    }

    /// Returns the line ending that the note uses.
    pub fn eol(&self) -> &'static str {
        line_ending(&self.text)
    }

    /// Returns where a finding about the whole note goes: the key `name` or `description` in its front matter, or else
    /// its first line that is neither blank nor a comment.
    pub fn headline(&self) -> Span {
        if let Some((_, field)) = self.indexed_field("name").or_else(|| self.indexed_field("description")) {
            return field.key;
        }
        let is_comment = |line: &Line| span_at(&self.markdown.comments, line.start + line.indent()).is_some();
        let first = lines(&self.text).find(|line| !line.is_blank() && !is_comment(line));
        let first = first.unwrap_or_else(|| line_at(&self.text, 0)).span();
        // If that line is a heading, only its title is marked, without the `#`.
        let title = self.markdown.headings.first().map(|heading| heading.title);
        title.filter(|title| first.covers(*title)).unwrap_or(first)
    }

    /// Returns the index in `front.fields` of the front-matter key.
    pub fn field_index(&self, key: &str) -> Option<usize> {
        self.front.find(&self.text, key)
    }

    /// Returns the index in `front.fields` of the front-matter key, and the field itself.
    pub fn indexed_field(&self, key: &str) -> Option<(usize, &Field)> {
        self.field_index(key).and_then(|index| Some((index, self.front.fields.get(index)?)))
    }

    /// Returns the value of a front-matter key. `None` if it is absent, empty or null.
    pub fn value(&self, key: &str) -> Option<Scalar<'_>> {
        self.front.value(&self.text, self.field_index(key)?)
    }

    /// Returns the items of a list in the front matter, in flow, block or comma style.
    pub fn list(&self, key: &str) -> Vec<Scalar<'_>> {
        self.field_index(key).map(|index| self.front.list(&self.text, index)).unwrap_or_default()
    }

    pub fn secrets_and_copies(&self) -> impl Iterator<Item = &Secret> {
        self.secrets.iter().chain(self.secret_copies.iter().map(|found| &found.copy))
    }

    pub fn is_private_at(&self, span: Span) -> bool {
        self.card.is_private || overlaps_any(&self.private, span)
    }

    /// Returns the links with a role, such as `supersedes`.
    pub fn relations(&self, role: Role) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(move |link| link.role == role)
    }

    /// The heading that a link's `#fragment` names.
    pub fn heading_for(&self, fragment: &str) -> Option<&Heading> {
        let wanted = anchor(&percent_decoded(fragment));
        self.markdown
            .headings
            .iter()
            .find(|heading| !wanted.is_empty() && anchor(self.slice(heading.title)) == wanted)
    }

    /// Returns the innermost link at `offset`.
    pub fn link_at(&self, offset: usize) -> Option<&Link> {
        self.links.iter().filter(|link| link.span.touches(offset)).min_by_key(|link| link.span.len())
    }
}

#[cfg(test)]
pub fn sample(rel: &str, text: &str) -> Note {
    let path = PathBuf::from("/project/memory").join(rel);
    Note::read(path, rel, Ok(Arc::new(text.to_owned())), &Scanner::default())
}
