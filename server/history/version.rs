//! One version of a file as it is stored: its text with a placeholder for each secret, and what is needed to put the
//! secrets back. The store never holds a secret, so `undo` and `restore` can only copy one from a file that still
//! has it.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Result;
use crate::note::Note;
use crate::secrets::{self, Scanner, Secret};
use crate::syntax::text::line_at;
use crate::syntax::{Slice, Span};

/// A file's text at one time.
#[derive(Clone, Debug, Default)]
pub struct Version {
    /// The text, with a placeholder for each secret.
    pub text: String,
    metadata: Metadata,
}

/// What is stored as JSON beside a text. The names of the fields are a part of the stored format.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
struct Metadata {
    #[serde(rename = "holes", skip_serializing_if = "Vec::is_empty")]
    redactions: Vec<Redaction>,
    /// One byte of the whole text's hash: enough to notice nearly every changed secret, too little to find one by.
    check: u8,
    /// The file's Unix permissions.
    mode: Option<u32>,
    /// For a copy of a binary file, of which nothing else is kept: the original.
    #[serde(skip_serializing_if = "Option::is_none")]
    copy_of: Option<PathBuf>,
}

/// A place in the stored text from which a secret was cut.
#[derive(Clone, Debug, Deserialize, Serialize)]
struct Redaction {
    /// The placeholder's start and end in the stored text.
    start: usize,
    end: usize,
    /// The secret's length.
    bytes: usize,
    /// The file and offset at which the secret still stood after the change that replaced this version. `undo` copies
    /// the secret back from there.
    source: Option<(PathBuf, usize)>,
}

/// A secret with its value, by which it can be found again in another text.
pub(super) struct KnownSecret {
    pub value: String,
    pub secret: Secret,
}

/// A version's text, with as many of its secrets put back as could be found.
pub struct RestoredText {
    pub text: String,
    /// How many secrets are still placeholders.
    pub redacted_count: usize,
}

/// Returns the secrets that the scanner finds in `text`, and the other places in `text` that have the same values.
pub(super) fn secrets_of(text: &str, scanner: &Scanner) -> Vec<KnownSecret> {
    let note = Note::of_text(text, scanner);
    let with_value =
        |secret: &Secret| KnownSecret { value: secret.span.of(text).to_owned(), secret: secret.clone() };
    note.secrets_and_copies().map(with_value).collect()
}

/// Returns the secrets of `text`, and each place where it repeats one of `known_secrets`.
fn secrets_and_repeats(text: &str, scanner: &Scanner, known_secrets: &[KnownSecret]) -> Vec<Secret> {
    // A shorter value could as well be an ordinary word.
    const MIN_COPY_LEN: usize = 8;
    let mut found: Vec<Secret> = secrets_of(text, scanner).into_iter().map(|known| known.secret).collect();
    for KnownSecret { value, secret } in
        known_secrets.iter().filter(|known| known.value.len() >= MIN_COPY_LEN)
    {
        let copy = |(at, _)| Secret { span: Span::sized(at, value.len()), name: secret.name.clone() };
        found.extend(text.match_indices(value.as_str()).map(copy));
    }
    found
}

/// Returns the first byte of the text's SHA-256.
pub(super) fn checksum_of(text: &str) -> u8 {
    Sha256::digest(text).first().copied().unwrap_or_default()
}

impl Version {
    /// Cuts out the secrets of `text`, and also the values of `known_secrets`: an edit can take away the words that
    /// showed a value to be a secret. `files_after` are the files that the change leaves, in which a secret may live
    /// on.
    pub(super) fn new(
        text: &str,
        scanner: &Scanner,
        known_secrets: &[KnownSecret],
        files_after: &[(&Path, &str)],
        mode: Option<u32>,
    ) -> Self {
        let mut redacted_text = String::new();
        let mut redactions = Vec::new();
        let mut offset = 0;
        for secret in secrets::merged(secrets_and_repeats(text, scanner, known_secrets)) {
            let value = secret.span.of(text);
            let source =
                files_after.iter().find_map(|(path, text)| Some((path.to_path_buf(), text.find(value)?)));
            redacted_text += Span::new(offset, secret.span.start()).of(text);
            let start = redacted_text.len();
            redacted_text += &secret.placeholder();
            redactions.push(Redaction { start, end: redacted_text.len(), bytes: value.len(), source });
            offset = secret.span.end();
        }
        Self {
            text: redacted_text + text.after(offset),
            metadata: Metadata { redactions, check: checksum_of(text), mode, copy_of: None },
        }
    }

    /// Like `new`, for a text that no change of memls's replaces. It cuts out only the secrets that are found in `text`
    /// itself, and records no `source` for them.
    pub(super) fn without_secrets(text: &str, scanner: &Scanner, mode: Option<u32>) -> Self {
        Self::new(text, scanner, /* known_secrets */ &[], /* files_after */ &[], mode)
    }

    /// Stands for a copy of a binary file, whose bytes are not stored.
    pub(super) fn of_binary_copy(original: &Path) -> Self {
        Self {
            text: String::new(),
            metadata: Metadata { copy_of: Some(original.to_owned()), ..Metadata::default() },
        }
    }

    /// Returns the original, if this stands for a copy of a binary file.
    pub fn copy_of(&self) -> Option<&Path> {
        self.metadata.copy_of.as_deref()
    }

    /// Passes each path in the metadata through `rename`.
    pub(super) fn rename_paths(&mut self, rename: &dyn Fn(&Path) -> PathBuf) {
        let sources = self.metadata.redactions.iter_mut().filter_map(|redaction| redaction.source.as_mut());
        for path in sources.map(|(path, _)| path).chain(&mut self.metadata.copy_of) {
            *path = rename(path);
        }
    }

    pub(super) fn secret_count(&self) -> usize {
        self.metadata.redactions.len()
    }

    /// Returns this version with the secrets cut out that were missed when it was stored. `None` if there are none.
    pub(super) fn scrubbed(&self, scanner: &Scanner, known_secrets: &[KnownSecret]) -> Option<Self> {
        let redactions_within = |span: Span| {
            self.metadata
                .redactions
                .iter()
                .filter(move |redaction| span.start() <= redaction.start && redaction.end <= span.end())
        };
        let mut found = secrets_and_repeats(&self.text, scanner, known_secrets);
        // What is found within an old placeholder is no new secret.
        found.retain(|secret| {
            !self
                .metadata
                .redactions
                .iter()
                .any(|redaction| redaction.start <= secret.span.start() && secret.span.end() <= redaction.end)
        });
        // With no new secret, there is nothing to do.
        let name = found.first()?.name.clone();
        // The old placeholders join the list, so that `merged` joins each to any new secret that overlaps it. Their
        // `name` is a filler and is never written.
        found.extend(
            self.metadata.redactions.iter().map(|redaction| Secret {
                span: Span::new(redaction.start, redaction.end),
                name: name.clone(),
            }),
        );
        let mut redacted_text = String::new();
        let mut redactions = Vec::new();
        let mut offset = 0;
        for secret in secrets::merged(found) {
            let span = secret.span;
            // An old placeholder that no new secret overlaps is kept as it is.
            let unchanged_redaction =
                redactions_within(span).find(|redaction| redaction.end - redaction.start == span.len());
            // The length in the original text, in which each placeholder was its secret.
            let bytes = redactions_within(span).fold(span.len(), |bytes, redaction| {
                bytes + redaction.bytes - (redaction.end - redaction.start)
            });
            redacted_text += Span::new(offset, span.start()).of(&self.text);
            let start = redacted_text.len();
            redacted_text += &if unchanged_redaction.is_some() {
                span.of(&self.text).to_owned()
            } else {
                secret.placeholder()
            };
            redactions.push(Redaction {
                start,
                end: redacted_text.len(),
                bytes,
                source: unchanged_redaction.and_then(|redaction| redaction.source.clone()),
            });
            offset = span.end();
        }
        Some(Self {
            text: redacted_text + self.text.after(offset),
            metadata: Metadata { redactions, ..self.metadata.clone() },
        })
    }

    /// The file's permissions, where the system has such.
    pub fn mode(&self) -> Option<u32> {
        self.metadata.mode
    }

    /// Whether `text` is this version, with its secrets in place or with some left as placeholders.
    pub fn matches(&self, text: &str) -> bool {
        let mut rest = text;
        let mut offset = 0;
        // The checksum is of the text with its secrets, so it can be compared only if no placeholder is left.
        let mut has_all_secrets = true;
        for redaction in &self.metadata.redactions {
            let Some(after) = rest.strip_prefix(Span::new(offset, redaction.start).of(&self.text)) else {
                return false;
            };
            let redacted = after.strip_prefix(Span::new(redaction.start, redaction.end).of(&self.text));
            // The text has either the placeholder here, or the secret, of which only the length is known.
            let Some(after) = redacted.or(after.get(redaction.bytes..)) else { return false };
            has_all_secrets &= redacted.is_none();
            rest = after;
            offset = redaction.end;
        }
        rest == self.text.after(offset) && (!has_all_secrets || checksum_of(text) == self.metadata.check)
    }

    /// Whether both have the same text and, as far as the checksum tells, the same secrets.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.text == other.text && self.metadata.check == other.metadata.check
    }

    /// Returns the text with each secret copied from its `source`, and how many stay redacted. `read` returns a file's
    /// text if that is still as the change that replaced this version left it.
    pub fn with_secrets_from_results<'a>(&self, read: impl Fn(&Path) -> Option<&'a str>) -> RestoredText {
        self.with_secrets(|redaction| {
            let (path, at) = redaction.source.as_ref()?;
            read(path)?.get(*at..at + redaction.bytes)
        })
    }

    /// Like `with_secrets_from_results`, but needs no `source`. Each secret is copied from a line of `present_text`
    /// that reads the same as the placeholder's line, apart from the secrets.
    pub fn with_secrets_from(&self, present_text: &str, scanner: &Scanner) -> RestoredText {
        let current = Self::without_secrets(present_text, scanner, /* mode */ None);
        let mut current_secrets = Vec::new();
        // Where the last secret ends in `present_text`, and where its placeholder ends in the redacted text.
        let mut secret_end = 0;
        let mut offset = 0;
        for redaction in &current.metadata.redactions {
            let secret = Span::sized(secret_end + redaction.start - offset, redaction.bytes);
            current_secrets.push((current.line_and_column(redaction), secret.of(present_text)));
            secret_end = secret.end();
            offset = redaction.end;
        }
        self.with_secrets(|redaction| {
            let mut values = current_secrets
                .iter()
                .filter(|(place, _)| *place == self.line_and_column(redaction))
                .map(|(_, value)| *value);
            // If the matching lines hold different secrets, the right one is unknown and the placeholder stays.
            values.next().filter(|first| values.all(|other| other == *first))
        })
    }

    /// Returns the line that a placeholder is on, and its column.
    fn line_and_column(&self, redaction: &Redaction) -> (&str, usize) {
        let line = line_at(&self.text, redaction.start);
        (line.text, redaction.start.saturating_sub(line.start))
    }

    /// Returns the text with each secret that `secret_of` can supply, and how many stay redacted.
    fn with_secrets<'a>(&self, secret_of: impl Fn(&Redaction) -> Option<&'a str>) -> RestoredText {
        let mut text = String::new();
        let mut offset = 0;
        let mut redacted_count = 0;
        for redaction in &self.metadata.redactions {
            match secret_of(redaction) {
                Some(secret) => {
                    text.extend([Span::new(offset, redaction.start).of(&self.text), secret]);
                    offset = redaction.end;
                }
                None => redacted_count += 1,
            }
        }
        RestoredText { text: text + self.text.after(offset), redacted_count }
    }

    /// Stores the text unless it is there already. Returns its id, and the metadata to store beside that.
    pub(super) fn save(&self, store: &Connection) -> Result<(i64, String)> {
        let hash = Sha256::digest(&self.text).to_vec();
        let mut insert =
            store.prepare_cached("INSERT OR IGNORE INTO texts (hash, size, body) VALUES (?, ?, ?)")?;
        insert.execute(params![hash, self.text.len() as i64, self.text])?;
        let id = store
            .prepare_cached("SELECT id FROM texts WHERE hash = ?")?
            .query_row([hash], |row| row.get(0))?;
        Ok((id, serde_json::to_string(&self.metadata)?))
    }

    /// Reads what `save` stored. The columns are null where there was no file, which gives `None`.
    pub(super) fn load(
        store: &Connection,
        id: Option<i64>,
        metadata: Option<String>,
    ) -> Result<Option<Self>> {
        let (Some(id), Some(metadata)) = (id, metadata) else { return Ok(None) };
        let text =
            store.prepare_cached("SELECT body FROM texts WHERE id = ?")?.query_row([id], |row| row.get(0))?;
        Ok(Some(Self { text, metadata: serde_json::from_str(&metadata)? }))
    }
}
