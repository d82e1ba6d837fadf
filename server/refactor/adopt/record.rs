//! The record of what a tree has adopted. With it, a second `memls adopt` does not bring back a note that has been
//! edited, moved, archived or deleted since.
//!
//! It is the file `.memls-adopted` at the top of the receiving tree. A line has three hashes: of the original's path,
//! of its content, and of the path that its copy got.
//!
//! ```text
//! version 1
//! 0123456789abcdef fedcba9876543210 00112233aabbccdd
//! ```

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};

use sha2::{Digest, Sha256};

use super::files::{RECORD_NAME, readable_note};
use crate::dialect::refine::{hex, short_hash};
use crate::syntax::Slice;
use crate::syntax::line_file::{DataLine, data_lines};
use crate::workspace::Tree;

const HEADER: &str = "# Files that `memls adopt` has copied here, and will not copy again: hashes of each path, content and copy's path.";
const VERSION: u64 = 1;
const HASH_DIGITS: usize = 16;
/// How many hex digits of a file's hash may be kept if the file has, or may have, a secret or private text.
const CHECKSUM_DIGITS: usize = 2;

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("{RECORD_NAME}: its format is version {0}, which needs a newer memls")]
    Newer(u64),
    #[error(
        "{RECORD_NAME} is damaged (at line {0}). Remove that line, and the file that it stood for may be copied again"
    )]
    Damaged(usize),
}

/// The adopted versions of each file, by the hash of its path.
#[derive(Clone, Default, PartialEq)]
pub struct Record(BTreeMap<String, Versions>);

/// The `copy_hash` of each version's copy, by the hash of the version's content.
type Versions = BTreeMap<String, String>;

impl Record {
    pub fn parse(text: &str) -> Result<Self, RecordError> {
        let mut record = Self::default();
        let is_hash =
            |word: &str| word.len() == HASH_DIGITS && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        for DataLine { number, text } in data_lines(text) {
            match *text.split_whitespace().collect::<Vec<_>>() {
                ["version", version] if let Ok(version) = version.parse::<u64>() => {
                    if version > VERSION {
                        return Err(RecordError::Newer(version));
                    }
                }
                [path, content, copy] if [path, content, copy].into_iter().all(is_hash) => {
                    record.0.entry(path.to_owned()).or_default().insert(content.to_owned(), copy.to_owned());
                }
                _ => return Err(RecordError::Damaged(number)),
            }
        }
        Ok(record)
    }

    pub fn text(&self) -> String {
        let mut text = format!("{HEADER}\nversion {VERSION}\n");
        for (path, versions) in &self.0 {
            text.extend(versions.iter().map(|(content, copy)| format!("{path} {content} {copy}\n")));
        }
        text
    }

    /// Notes that the source's file `rel` has its copy at `copy_rel`, unless this version is recorded already.
    pub(super) fn add(&mut self, source: &Tree, rel: &str, copy_rel: &str) {
        let versions = self.0.entry(path_hash(source, rel)).or_default();
        versions.entry(content_hash(source, rel)).or_insert_with(|| copy_hash(copy_rel));
    }

    /// Whether the source's file `rel` was adopted, as it is now or in an earlier version.
    pub(super) fn has_any_version(&self, source: &Tree, rel: &str) -> bool {
        self.0.contains_key(&path_hash(source, rel))
    }

    /// Returns the `copy_hash` of the copy of the source's file `rel`, if the file was adopted just as it is now.
    pub(super) fn copy_of(&self, source: &Tree, rel: &str) -> Option<&str> {
        self.0.get(&path_hash(source, rel))?.get(&content_hash(source, rel)).map(String::as_str)
    }
}

/// Returns what the record keeps of a path in the receiving tree. A file's name may itself be private.
pub(super) fn copy_hash(copy_rel: &str) -> String {
    short_hash(copy_rel)
}

fn path_hash(source: &Tree, rel: &str) -> String {
    short_hash(&format!("{}/{rel}", source.real_root.display()))
}

/// A secret or a private word could be guessed from its hash, so only public text is hashed whole. A `short_checksum`
/// stands for the rest, and for a file that is no note.
fn content_hash(source: &Tree, rel: &str) -> String {
    let note = readable_note(source, rel);
    let public_text = note.map(|note| note.public_text()).unwrap_or_default();
    if note.is_some_and(|note| note.private.is_empty() && note.secrets.is_empty()) {
        return short_hash(&public_text);
    }
    let file = source.disk.open_saved(&source.path_of(rel)).ok();
    let checksum = file.and_then(|file| short_checksum(file).ok()).unwrap_or_default();
    short_hash(&format!("{checksum} {public_text}"))
}

/// Returns the file's size and one byte of its hash. They show nearly every edit, and cannot confirm a guess.
fn short_checksum(file: impl Read) -> io::Result<String> {
    let mut reader = BufReader::new(file);
    let mut hasher = Sha256::new();
    let mut size = 0;
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            return Ok(format!("{size} {}", hex(&hasher.finalize()).before(CHECKSUM_DIGITS)));
        }
        hasher.update(chunk);
        let length = chunk.len();
        size += length;
        reader.consume(length);
    }
}
