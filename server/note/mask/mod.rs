//! Hides secrets and private text. A note's text reaches any output or generated file only through a `Mask`, which
//! returns `PublicText`.
//!
//! - `public_text` defines that type, and the `public!` macro that builds messages from it.
//! - `project_patterns` applies a project's own secret patterns to text that belongs to no note.
//! - `foreign_values` hides the values in a host's settings before a diff shows them.

pub mod foreign_values;
pub mod project_patterns;
mod public_text;

pub use public_text::{Part, Public, PublicText};
pub(crate) use public_text::{public, public_struct, public_types};

use std::collections::BTreeSet;

use super::Note;
use crate::syntax::front_matter::Scalar;
use crate::syntax::text::{lines, lines_in, one_line, shorten};
use crate::syntax::{Span, escape};

/// What a reader sees in place of a secret.
pub const MASKED: &str = "********";
/// What a reader sees in place of private text.
pub const WITHHELD: &str = "[private]";

/// A secret or private text in a note.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hidden<'a> {
    span: Span,
    /// `None` for private text.
    secret_name: Option<&'a str>,
}

/// A note's text, with the places in it that no output may show.
pub struct Mask<'a> {
    text: &'a str,
    /// The spans to hide, in order and disjoint.
    hidden: Vec<Hidden<'a>>,
}

impl<'a> Mask<'a> {
    /// Builds a mask from the note alone. `workspace::mask_in_tree` also hides an index's lines about private notes.
    pub fn of(note: &'a Note) -> Self {
        Self::withholding(note, Vec::new())
    }

    /// Builds a mask that also hides `extra`, as if it were private.
    pub fn withholding(note: &'a Note, mut extra: Vec<Span>) -> Self {
        // memls generates a rule file for Cursor out of other notes. Those notes may have been made private since, so
        // the whole body of that file is hidden.
        if note.is_generated_copy() {
            extra.push(Span::new(note.body_start(), note.text.len()));
        }
        Self::new(note, extra)
    }

    /// Builds a mask for the generated Cursor rule that, unlike `withholding`, shows the lines that are still public.
    /// `current` is the text that memls would generate now. A line that `current` lacks may have been made private
    /// since, and is hidden.
    pub fn of_copy(note: &'a Note, current: &str) -> Self {
        let current: BTreeSet<&str> = lines(current).map(|line| line.text).collect();
        // The lines above the first blank one are memls's own header, which quotes no note.
        let outdated = lines(&note.text)
            .skip_while(|line| !line.is_blank())
            .filter(|line| !line.is_blank() && !current.contains(line.text));
        Self::new(note, outdated.map(|line| line.span()).collect())
    }

    fn new(note: &'a Note, extra: Vec<Span>) -> Self {
        let private =
            note.private.iter().copied().chain(extra).map(|span| Hidden { span, secret_name: None });
        // This includes each other place in the note that repeats a secret's value.
        let secrets = note.secrets_and_copies();
        let mut all: Vec<Hidden> = private
            .chain(
                secrets.map(|secret| Hidden { span: secret.span, secret_name: Some(secret.name.as_ref()) }),
            )
            .collect();
        all.sort();
        // Overlapping spans become one. If either is private text, the whole is, and has no secret's name.
        all.dedup_by(|next, last| {
            let overlaps = last.span.overlaps(next.span);
            if overlaps {
                last.span = last.span.join(next.span);
                last.secret_name = last.secret_name.and(next.secret_name);
            }
            overlaps
        });
        Self { text: &note.text, hidden: all }
    }

    fn hidden_in(&self, span: Span) -> impl Iterator<Item = &Hidden<'a>> {
        let first = self.hidden.partition_point(|hidden| hidden.span.end() <= span.start());
        let rest = self.hidden.get(first..).unwrap_or_default();
        rest.iter().take_while(move |hidden| hidden.span.start() < span.end())
    }

    pub fn hides(&self, span: Span) -> bool {
        self.hidden_in(span).next().is_some()
    }

    /// Returns `span`, widened to take in all of any hidden text that it cuts into.
    pub fn widened(&self, span: Span) -> Span {
        self.hidden_in(span).fold(span, |widened, hidden| widened.join(hidden.span))
    }

    /// Returns the text at `span`, with each hidden part replaced by what `stand_in` gives for its span and, if it is
    /// a secret, its name.
    fn render(&self, span: Span, stand_in: impl Fn(Span, Option<&str>) -> String) -> PublicText {
        let mut shown = String::new();
        let mut copied_to = span.start();
        for &Hidden { span: hidden, secret_name } in self.hidden_in(span) {
            let part = Span::new(hidden.start().max(copied_to), hidden.end().min(span.end()));
            shown.extend([Span::new(copied_to, part.start()).of(self.text), &stand_in(part, secret_name)]);
            copied_to = part.end();
        }
        PublicText((shown + Span::new(copied_to, span.end()).of(self.text)).into())
    }

    /// Returns text to display: line for line as in the file, with a mark where something is hidden.
    pub fn shown(&self, span: Span) -> PublicText {
        self.render(span, |part, name| {
            let mark = if name.is_some() { MASKED } else { WITHHELD };
            let lines = lines_in(self.text, part).map(|line| {
                [if line.is_blank() { "" } else { mark }, Span::new(line.end(), line.next).of(self.text)]
            });
            lines.flatten().collect()
        })
    }

    /// Returns text for a message: one short line, safe for a terminal.
    pub fn excerpt(&self, span: Span) -> PublicText {
        const MAX_EXCERPT_CHARS: usize = 80;
        // The excerpt is short, so only this much of a long span needs to be masked.
        const MAX_SOURCE_BYTES: usize = 1024;
        let start = Span::new(
            span.start(),
            self.text.floor_char_boundary(span.end().min(span.start() + MAX_SOURCE_BYTES)),
        );
        self.shown(start)
            .map(|text| escape::controls(&shorten(&one_line(text), MAX_EXCERPT_CHARS)).into_owned())
    }

    /// Returns text for an index, a search or a generated file: secrets redacted, private text left out.
    pub fn public(&self, span: Span) -> PublicText {
        self.render(span, |_, name| name.map(|name| format!("<REDACTED:{name}>")).unwrap_or_default())
    }

    /// Like `public`, for a quote. A comment does not show where a person reads the note, so it is no part of what the
    /// note says.
    pub fn public_without_comments(&self, note: &Note, span: Span) -> PublicText {
        let parts = note.markdown.outside_comments(span).into_iter().map(|part| self.public(part));
        PublicText::join(parts, "").map(|text| text.trim().to_owned())
    }

    /// Returns the text as it is, or `None` if any of it is hidden.
    pub fn unhidden(&self, span: Span) -> Option<PublicText> {
        (!self.hides(span)).then(|| PublicText(span.of(self.text).into()))
    }

    /// Like `public`, for a front-matter value, on one line.
    pub fn public_value(&self, value: &Scalar) -> PublicText {
        if self.hides(value.span) {
            self.public(value.span).map(one_line)
        } else {
            PublicText(one_line(&value.text).into())
        }
    }

    /// The parts of `span` that hide nothing.
    pub fn public_parts(&self, span: Span) -> Vec<Span> {
        let mut parts = Vec::new();
        let mut copied_to = span.start();
        for Hidden { span: hidden, .. } in self.hidden_in(span) {
            parts.push(Span::new(copied_to, hidden.start()));
            copied_to = hidden.end();
        }
        parts.push(Span::new(copied_to, span.end()));
        parts.retain(|part| !part.is_empty());
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;
    use crate::secrets::samples::github_token;

    #[test]
    fn a_secret_is_masked_wherever_else_the_note_has_it() {
        let password = crate::secrets::samples::random(12);
        let note = sample("a.md", &format!("---\ndescription: Use {password}\n---\npassword: {password}\n"));
        assert_eq!(&*note.card.description, "Use <REDACTED:password-assignment>");
    }

    #[test]
    fn a_copy_is_masked_unless_it_may_be_an_ordinary_word() {
        for (password, prose, shown) in [
            ("x7q!", "x7q!, not ax7q!", "********, not ax7q!"),
            ("walrus-tile-harbour-pony", "walrus-tile-harbour-pony", "********"),
            ("walrus", "walrus", "walrus"),
            ("8431", "8431", "8431"),
        ] {
            let text = format!("{}://app:{password}@db.internal/app\n\n{prose}", "postgres");
            let note = sample("a.md", &text);
            assert_eq!(&*Mask::of(&note).shown(Span::new(text.len() - prose.len(), text.len())), shown);
        }
    }

    #[test]
    fn no_part_of_a_secret_or_of_private_text_passes() {
        let text = format!("a {0} <private>b\n\n{0}</private> c", github_token());
        let note = sample("a.md", &text);
        let (mask, all) = (Mask::of(&note), Span::new(0, text.len()));
        assert_eq!(mask.shown(all), "a ******** [private]\n\n[private] c");
        assert_eq!(mask.public(all), "a <REDACTED:github-token>  c");
        assert_eq!(mask.excerpt(Span::new(0, 20)), "a ********");
        assert_eq!(mask.public_parts(all).iter().map(|part| part.of(&text)).collect::<String>(), "a   c");
    }
}
