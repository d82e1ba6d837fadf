//! `PublicText`, text that is safe to show, and the `public!` macro that builds messages from it. Every output takes
//! this type, so code that would print a note's raw text does not compile.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::secrets::Scanner;
use crate::syntax::escape::shell_path;
use crate::syntax::paths::display;
use crate::syntax::{Slice, Span};

#[derive(Clone, Default, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct PublicText(pub(super) Box<str>);

/// Marks a type that can hold no unmasked text of a note. `String`, and a `&str` that is not static, could hold
/// such text, so they do not implement this trait.
pub trait Public {}

/// What may fill a `{}` of `public!`.
pub trait Part: Public + Display {}

impl<T: Public + Display> Part for T {}

/// Like `format!`, for parts that are `Public`. The parts follow the template, as in `public!("{}", name)`;
/// `{name}` does not work.
macro_rules! public {
    ($template:literal $(, $part:expr)* $(,)?) => {{
        // This line only makes the compiler check that there is one part for each `{}`.
        let _ = format_args!(concat!($template) $(, stringify!($part))*);
        $crate::note::PublicText::fill($template, &[$(&$part),*])
    }};
}

/// Marks a struct as `Public`. It compiles only if every field is listed, and is `Public` itself.
macro_rules! public_struct {
    ($name:ident: $($field:ident),*) => {
        impl $crate::note::Public for $name {}
        // The pattern has no `..`, so a missing field is an error, and each cast needs the field to be `Public`.
        const _: fn(&$name) = |$name { $($field),* }| _ = [$($field as &dyn $crate::note::Public),*];
    };
}

/// Marks types that hold no text of a note.
macro_rules! public_types {
    ($($name:ty),*) => { $(impl $crate::note::Public for $name {})* };
}

pub(crate) use {public, public_struct, public_types};

public_types!(PublicText, &'static str, bool, u32, usize, f64, jiff::civil::Date, Path, PathBuf);
impl<T: Public + ?Sized> Public for &T {}
impl<T: Public> Public for Option<T> {}
impl<T: Public> Public for [T] {}
impl<T: Public> Public for Vec<T> {}
impl<A: Public, B: Public> Public for (A, B) {}
impl<A: Public, B: Public, C: Public> Public for (A, B, C) {}

impl PublicText {
    /// Masks the secrets in text that comes from outside any note: an argument, a setting, a path or an error. It
    /// applies the patterns of all the settings that have been loaded, and then the built-in ones.
    pub fn from_outside(text: impl Display) -> Self {
        Self(Scanner::default().redact(&super::project_patterns::redact(text.to_string())).into())
    }

    /// Turns public data into text. `render` is a plain function, so it cannot capture a note's raw text.
    pub fn render<T: Public + ?Sized>(data: &T, render: fn(&T) -> String) -> Self {
        Self(render(data).into())
    }

    /// Changes the text. `edit` is a plain function, so it cannot capture a note's raw text.
    pub fn map(&self, edit: fn(&str) -> String) -> Self {
        Self(edit(self).into())
    }

    /// Returns no more than the first `max_bytes` of the text, with "…" after them if there was more.
    pub fn cut_to(&self, max_bytes: usize) -> Self {
        let ellipsis = if self.len() > max_bytes { "…" } else { "" };
        Self(format!("{}{ellipsis}", self.before(max_bytes)).into())
    }

    /// Returns the text at `span`.
    pub fn part(&self, span: Span) -> Self {
        Self(span.of(self).into())
    }

    /// Spells out control characters and line breaks, so that the text is safe as one line on a terminal.
    pub fn escaped(&self) -> Self {
        Self(crate::syntax::escape::controls(self).into())
    }

    /// Returns a copy that also masks each of `secrets`, wherever it stands. If the search cannot be built, the copy
    /// is empty, so that nothing leaks.
    pub fn hiding(&self, secrets: &[&str]) -> Self {
        let hidden = aho_corasick::AhoCorasick::new(secrets)
            .map(|search| search.replace_all(self, &vec![super::MASKED; secrets.len()]));
        Self(hidden.unwrap_or_default().into())
    }

    /// Names a file as a person in the folder `base` would, without any secret that its name holds.
    pub fn path(base: &Path, path: &Path) -> Self {
        Self::from_outside(display(base, path))
    }

    /// Names a file in a suggested command, which is for a POSIX shell in the folder `cwd`.
    pub fn argument(cwd: &Path, path: &Path) -> Self {
        Self::path(cwd, path).map(shell_path)
    }

    /// Returns what a command such as `memls check` needs at its end to reach `paths`, each after a space. That is
    /// nothing if all of them are in `cwd`, where such a command looks by itself.
    pub fn arguments_to_reach<'a>(cwd: &Path, paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let paths: BTreeSet<&PathBuf> = paths.into_iter().collect();
        if paths.iter().all(|path| path.starts_with(cwd)) {
            return Self::default();
        }
        Self(paths.iter().map(|path| format!(" {}", Self::argument(cwd, path))).collect())
    }

    pub fn join(parts: impl IntoIterator<Item = impl Part>, separator: &'static str) -> Self {
        Self(parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(separator).into())
    }

    /// Puts each part in the place of a `{}`. This is what `public!` expands to.
    pub fn fill(template: &'static str, parts: &[&dyn Part]) -> Self {
        // The template has one more piece of text than it has parts, so an empty part pairs with the last piece.
        let parts = parts.iter().map(ToString::to_string).chain([String::new()]);
        Self(template.split("{}").zip(parts).map(|(words, part)| words.to_owned() + &part).collect())
    }
}

impl From<&'static str> for PublicText {
    fn from(text: &'static str) -> Self {
        Self(text.into())
    }
}

impl std::ops::Deref for PublicText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Display for PublicText {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self)
    }
}

#[cfg(test)]
impl PartialEq<&str> for PublicText {
    fn eq(&self, other: &&str) -> bool {
        **self == **other
    }
}
