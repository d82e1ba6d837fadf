//! `Link`, a reference from a note to another file, in each form in which it can be written. `link_reader` finds them.

use std::borrow::Cow;

use super::Note;
use crate::syntax::escape::percent_decoded;
use crate::syntax::{Slice, Span};

/// How a reference is written, which decides how it resolves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `[text](path.md)`.
    Path,
    /// `[[name]]`.
    Wiki,
    /// `mem:name`, as the Serena toolkit links its memories.
    Mem,
    /// A front-matter value, as in `supersedes: old.md`.
    Value,
    /// `ADR-007`, in a decision record.
    Number,
    /// `@path`, in an instruction file.
    Import,
}

/// What a link says about the note that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An ordinary link, which states no relation.
    Plain,
    Supersedes,
    SupersededBy,
    Contradicts,
    /// Any other item of the front matter's `relations` list, such as `supports`.
    Related,
}

impl Role {
    /// Whether a link with this role states something about the note that it leads to, such as that it is superseded.
    /// Such a link affects the findings of both notes.
    pub fn affects_target(self) -> bool {
        matches!(self, Self::Supersedes | Self::SupersededBy | Self::Contradicts)
    }

    /// Returns the role that a front-matter key, or the `type` of a relation, gives its link.
    pub fn of_key(key: &str) -> Option<Self> {
        match key {
            "supersedes" => Some(Self::Supersedes),
            "superseded_by" | "superseded-by" | "supersededBy" => Some(Self::SupersededBy),
            "contradicts" => Some(Self::Contradicts),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub form: Form,
    pub role: Role,
    /// The whole link, with its brackets or quotes.
    pub span: Span,
    /// The part that names a file.
    pub path: Span,
    /// The part after the `#`.
    pub fragment: Span,
}

/// A link's form and its unescaped path, without its position in the note.
#[derive(Clone, Debug, PartialEq)]
pub struct Target<'a> {
    pub form: Form,
    pub text: Cow<'a, str>,
}

impl Target<'_> {
    pub fn into_owned(self) -> Target<'static> {
        Target { form: self.form, text: self.text.into_owned().into() }
    }
}

impl Link {
    /// `target` is the slice of the note that holds the path and any `#fragment`.
    pub fn new(note: &Note, form: Form, role: Role, span: Span, target: &str) -> Self {
        let (path, fragment) = match target.split_once('#') {
            // A name such as `PR #12` holds no fragment.
            Some((path, fragment)) if !path.ends_with(' ') => (path, fragment),
            // With no fragment, an empty slice at the end of the target gives its position.
            _ => (target, target.after(target.len())),
        };
        // A query, as in `a.md?plain=1`, is no part of the file's name.
        let path =
            if form == Form::Path { path.split_once('?').map_or(path, |(path, _)| path) } else { path };
        Self { form, role, span, path: note.span_of(path), fragment: note.span_of(fragment) }
    }

    /// Returns the path with its escapes undone: `my%20note.md` and `my\_note.md` in a Markdown link, `my\ note.md`
    /// in an import.
    pub fn target<'a>(&self, note: &'a Note) -> Target<'a> {
        let written = note.slice(self.path);
        let text = match self.form {
            // Only `\_` or `\(` shows that backslashes are escapes. Any other stays, as in the path `docs\a.md`.
            Form::Path if written.contains('\\') && (written.contains("\\_") || written.contains("\\(")) => {
                let unescaped = written.replace("\\_", "_").replace("\\(", "(").replace("\\)", ")");
                percent_decoded(&unescaped).into_owned().into()
            }
            Form::Path => percent_decoded(written),
            Form::Import if written.contains("\\ ") => written.replace("\\ ", " ").into(),
            _ => written.into(),
        };
        Target { form: self.form, text }
    }
}

/// Whether `target` is a URL, or a path from the root of some site or disk.
pub fn is_external(target: &str) -> bool {
    let has_scheme = target.split_once(':').is_some_and(|(scheme, _)| {
        !scheme.is_empty() && scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b))
    });
    // `notes.md:12` looks like a scheme, but is a file and a line.
    (has_scheme && !target.to_ascii_lowercase().contains(".md:"))
        || target.contains("://")
        || names_a_host(target)
        || target.starts_with(['/', '~', '\\'])
}

/// Whether `target` is a web address without its scheme. `github.com/owner/repo` is one.
fn names_a_host(target: &str) -> bool {
    let first = target.split_once('/').map_or("", |(first, _)| first);
    let has_ending = |end: &str| first.len() > end.len() && first.ends_with(end);
    first.starts_with("www.") || [".com", ".org", ".io", ".net", ".dev"].into_iter().any(has_ending)
}

/// Whether `text` is a way of writing "no note".
pub fn means_none(text: &str) -> bool {
    let text = text.trim().trim_matches(['.', '(', ')', '*', '_']);
    let words = ["", "none", "n/a", "na", "—", "–", "-", "null", "false", "nothing", "tbd"];
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether a value is prose rather than names, as in `supersedes: the plan we made in March, mostly`. Four words with
/// no comma between them make a sentence. A YAML list or map is never one.
pub fn is_sentence(value: &str) -> bool {
    !value.starts_with(['[', '{']) && value.split(',').any(|part| part.split_whitespace().count() >= 4)
}

/// Returns each `@word` outside code, whether or not it names a file.
pub fn imports(note: &Note) -> Vec<Link> {
    const MAX_PATH_BYTES: usize = 1024;
    let text = note.text.as_str();
    let starts = memchr::memchr_iter(b'@', text.as_bytes()).filter(|&at| {
        let opens_word = at == note.body_start() || text.before(at).ends_with(char::is_whitespace);
        at >= note.body_start() && opens_word && note.markdown.is_prose(at)
    });
    let read = |at: usize| {
        let rest = text.after(at + 1).before(MAX_PATH_BYTES);
        // The path ends at the first space that has no backslash before it.
        let end = rest.char_indices().find(|&(i, c)| c.is_whitespace() && !rest.before(i).ends_with('\\'));
        let path = rest.before(end.map_or(rest.len(), |(i, _)| i));
        if !path.is_empty() {
            Some(Link::new(note, Form::Import, Role::Plain, Span::sized(at, path.len() + 1), path))
        } else {
            None
        }
    };
    starts.filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    #[test]
    fn references_are_read_from_every_place() {
        let note = sample(
            "a.md",
            "---\nsupersedes: 'old.md'\nsuperseded_by: None\nstatus: draft\nsee: [[w]]\nrelates_to: [b.md]\nrelations:\n  - target: c.md\n    type: contradicts\n---\n[x](my%20d.md#top) [y](https://e.com/a.md) `mem:core`\n",
        );
        let found: Vec<_> = note
            .links
            .iter()
            .map(|link| (link.form, link.role, link.target(&note).text.into_owned()))
            .collect();
        let expected = [
            (Form::Value, Role::Supersedes, "old.md"),
            (Form::Wiki, Role::Plain, "w"),
            (Form::Value, Role::Plain, "b.md"),
            (Form::Value, Role::Contradicts, "c.md"),
            (Form::Path, Role::Plain, "my d.md"),
            (Form::Mem, Role::Plain, "core"),
        ];
        assert_eq!(found, expected.map(|(form, role, text)| (form, role, text.to_owned())));
    }
}
