//! One version of a file as it is stored: its text with the secrets cut out, and how to put them back.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Result;
use crate::note::Note;
use crate::secrets::{self, Scanner, Secret};
use crate::syntax::text::line_at;
use crate::syntax::{Slice, Span};

#[derive(Clone, Debug, Default)]
pub struct Version {
    /// The text, with a placeholder for each secret.
    pub text: String,
    facts: Facts,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct Facts {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    holes: Vec<Hole>,
    /// One byte of the whole text's hash: enough to notice nearly every changed secret, too little to find one by.
    check: u8,
    mode: Option<u32>,
    /// For a copy of a file that is no text, of which nothing else is kept: the original.
    #[serde(skip_serializing_if = "Option::is_none")]
    copy_of: Option<PathBuf>,
}

/// Where a secret was.
#[derive(Clone, Debug, Deserialize, Serialize)]
struct Hole {
    /// The placeholder's start and end in the stored text.
    start: usize,
    end: usize,
    /// The secret's length.
    bytes: usize,
    /// A file and an offset at which the change that replaced this version left the secret.
    source: Option<(PathBuf, usize)>,
}

/// Returns each secret of `text`, with its value.
pub(super) fn secrets_of(text: &str, scanner: &Scanner) -> Vec<(String, Secret)> {
    let note = Note::of_text(text, scanner);
    note.secrets_and_copies().map(|it| (it.span.of(text).to_owned(), it.clone())).collect()
}

/// Returns the secrets of `text`, and each place where it has a value of `others`.
fn secrets_and_values(text: &str, scanner: &Scanner, others: &[(String, Secret)]) -> Vec<Secret> {
    // A shorter value could as well be an ordinary word.
    const MIN_COPY_LEN: usize = 8;
    let mut found: Vec<Secret> = secrets_of(text, scanner).into_iter().map(|(_, secret)| secret).collect();
    for (value, secret) in others.iter().filter(|(value, _)| value.len() >= MIN_COPY_LEN) {
        let copy = |(at, _)| Secret { span: Span::sized(at, value.len()), name: secret.name.clone() };
        found.extend(text.match_indices(value.as_str()).map(copy));
    }
    found
}

pub(super) fn check_of(text: &str) -> u8 {
    Sha256::digest(text).first().copied().unwrap_or_default()
}

impl Version {
    /// Cuts out the secrets of `text`, and also the values of `others`: an edit can take away the words that showed
    /// a value to be a secret. `results` are the files that the change leaves, in which a secret may live on.
    pub(super) fn new(
        text: &str,
        scanner: &Scanner,
        others: &[(String, Secret)],
        results: &[(&Path, &str)],
        mode: Option<u32>,
    ) -> Self {
        let (mut kept, mut holes, mut done) = (String::new(), Vec::new(), 0);
        for secret in secrets::merged(secrets_and_values(text, scanner, others)) {
            let value = secret.span.of(text);
            let source =
                results.iter().find_map(|(path, text)| Some((path.to_path_buf(), text.find(value)?)));
            kept += Span::new(done, secret.span.start()).of(text);
            let start = kept.len();
            kept += &secret.placeholder();
            holes.push(Hole { start, end: kept.len(), bytes: value.len(), source });
            done = secret.span.end();
        }
        Self {
            text: kept + text.after(done),
            facts: Facts { holes, check: check_of(text), mode, copy_of: None },
        }
    }

    /// Stands for a copy of a file that is no text.
    pub(super) fn copying(original: &Path) -> Self {
        Self { text: String::new(), facts: Facts { copy_of: Some(original.to_owned()), ..Facts::default() } }
    }

    /// Returns the original, if this stands for a copy of a file that is no text.
    pub fn copy_of(&self) -> Option<&Path> {
        self.facts.copy_of.as_deref()
    }

    pub(super) fn rename_paths(&mut self, rename: &dyn Fn(&Path) -> PathBuf) {
        let sources = self.facts.holes.iter_mut().filter_map(|hole| hole.source.as_mut());
        for path in sources.map(|(path, _)| path).chain(&mut self.facts.copy_of) {
            *path = rename(path);
        }
    }

    pub(super) fn secret_count(&self) -> usize {
        self.facts.holes.len()
    }

    /// Returns this version with the secrets cut out that were missed when it was stored. `None` if there are none.
    pub(super) fn scrubbed(&self, scanner: &Scanner, others: &[(String, Secret)]) -> Option<Self> {
        let within = |span: Span| {
            self.facts.holes.iter().filter(move |it| span.start() <= it.start && it.end <= span.end())
        };
        let mut found = secrets_and_values(&self.text, scanner, others);
        found.retain(|it| {
            !self.facts.holes.iter().any(|hole| hole.start <= it.span.start() && it.span.end() <= hole.end)
        });
        let name = found.first()?.name.clone();
        // The old holes join the list, so that a secret which overlaps one takes it in.
        found.extend(
            self.facts
                .holes
                .iter()
                .map(|it| Secret { span: Span::new(it.start, it.end), name: name.clone() }),
        );
        let (mut kept, mut holes, mut done) = (String::new(), Vec::new(), 0);
        for secret in secrets::merged(found) {
            let span = secret.span;
            let same = within(span).find(|it| it.end - it.start == span.len());
            let bytes = within(span).fold(span.len(), |bytes, it| bytes + it.bytes - (it.end - it.start));
            kept += Span::new(done, span.start()).of(&self.text);
            let start = kept.len();
            kept += &if same.is_some() { span.of(&self.text).to_owned() } else { secret.placeholder() };
            holes.push(Hole { start, end: kept.len(), bytes, source: same.and_then(|it| it.source.clone()) });
            done = span.end();
        }
        Some(Self { text: kept + self.text.after(done), facts: Facts { holes, ..self.facts.clone() } })
    }

    /// The file's permissions, where the system has such.
    pub fn mode(&self) -> Option<u32> {
        self.facts.mode
    }

    /// Whether `text` is this version, with its secrets in place or with some left as placeholders.
    pub fn matches(&self, text: &str) -> bool {
        let (mut rest, mut done, mut is_whole) = (text, 0, true);
        for hole in &self.facts.holes {
            let Some(after) = rest.strip_prefix(Span::new(done, hole.start).of(&self.text)) else {
                return false;
            };
            let redacted = after.strip_prefix(Span::new(hole.start, hole.end).of(&self.text));
            let Some(after) = redacted.or(after.get(hole.bytes..)) else { return false };
            is_whole &= redacted.is_none();
            (rest, done) = (after, hole.end);
        }
        rest == self.text.after(done) && (!is_whole || check_of(text) == self.facts.check)
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.text == other.text && self.facts.check == other.facts.check
    }

    /// Returns the text with each secret taken from where the change left it, and how many stay redacted.
    /// `read` returns the text of a file that is still as the change left it.
    pub fn filled_from_results<'a>(&self, read: impl Fn(&Path) -> Option<&'a str>) -> (String, usize) {
        self.filled(|hole| {
            let (path, at) = hole.source.as_ref()?;
            read(path)?.get(*at..at + hole.bytes)
        })
    }

    /// Returns the text with each secret that `now` still has on a line that reads the same, and how many stay redacted.
    pub fn filled_from(&self, now: &str, scanner: &Scanner) -> (String, usize) {
        let current = Self::new(now, scanner, &[], &[], None);
        let (mut offered, mut in_file, mut done) = (Vec::new(), 0, 0);
        for hole in &current.facts.holes {
            let secret = Span::sized(in_file + hole.start - done, hole.bytes);
            offered.push((current.place_of(hole), secret.of(now)));
            (in_file, done) = (secret.end(), hole.end);
        }
        self.filled(|hole| {
            let mut values = offered.iter().filter(|(place, _)| *place == self.place_of(hole)).map(|it| it.1);
            // Of two lines that read the same, nothing says which had this secret.
            values.next().filter(|first| values.all(|other| other == *first))
        })
    }

    /// Returns a hole's line and its column.
    fn place_of(&self, hole: &Hole) -> (&str, usize) {
        let line = line_at(&self.text, hole.start);
        (line.text, hole.start.saturating_sub(line.start))
    }

    fn filled<'a>(&self, secret_of: impl Fn(&Hole) -> Option<&'a str>) -> (String, usize) {
        let (mut text, mut done, mut missing) = (String::new(), 0, 0);
        for hole in &self.facts.holes {
            match secret_of(hole) {
                Some(secret) => {
                    text.extend([Span::new(done, hole.start).of(&self.text), secret]);
                    done = hole.end;
                }
                None => missing += 1,
            }
        }
        (text + self.text.after(done), missing)
    }

    /// Stores the text unless it is there already. Returns its id, and the facts to store beside that.
    pub(super) fn save(&self, store: &Connection) -> Result<(i64, String)> {
        let hash = Sha256::digest(&self.text).to_vec();
        let mut insert =
            store.prepare_cached("INSERT OR IGNORE INTO texts (hash, size, body) VALUES (?, ?, ?)")?;
        insert.execute(params![hash, self.text.len() as i64, self.text])?;
        let id = store
            .prepare_cached("SELECT id FROM texts WHERE hash = ?")?
            .query_row([hash], |row| row.get(0))?;
        Ok((id, serde_json::to_string(&self.facts)?))
    }

    pub(super) fn load(store: &Connection, id: Option<i64>, facts: Option<String>) -> Result<Option<Self>> {
        let (Some(id), Some(facts)) = (id, facts) else { return Ok(None) };
        let text =
            store.prepare_cached("SELECT body FROM texts WHERE id = ?")?.query_row([id], |row| row.get(0))?;
        Ok(Some(Self { text, facts: serde_json::from_str(&facts)? }))
    }
}
