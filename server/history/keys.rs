//! Turns a path into its *key*, the name under which the store has the file, and back.
//!
//! A key is the path with the links in its folder resolved, and with any secret in a name masked: `notes/<a
//! token>.md` is stored as `notes/REDACTED-3f.md`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::version::checksum_of;
use super::{History, files};

/// Stands for a secret in a name. A text gets `<REDACTED:kind>`, but `<`, `:` and `>` are invalid in a name on Windows.
const PLACEHOLDER: &str = "REDACTED-";

impl History {
    /// Returns the key under which a path is stored. The path's links must have been resolved.
    pub(super) fn masked_key(&self, path: &Path) -> PathBuf {
        masked(path, &self.settings.scanner)
    }

    /// Returns the path that a key stands for. A masked name is recovered by listing its folder, and masking each name
    /// there until one matches. If the file is gone, the placeholder stays.
    pub(super) fn path_of_key(&self, key: &Path) -> PathBuf {
        if !key.to_string_lossy().contains(PLACEHOLDER) {
            return key.to_owned();
        }
        let mut path = PathBuf::new();
        for name in key {
            let mut entries = Vec::new();
            if name.to_string_lossy().contains(PLACEHOLDER) {
                entries = self.layout.disk.list(&path).unwrap_or_default();
            }
            let mut names = entries.into_iter().map(|(name, _)| name);
            let real = names.find(|real| self.masked_key(Path::new(real)) == Path::new(name));
            path.push(real.unwrap_or_else(|| name.to_owned()));
        }
        path
    }

    /// Returns each key under which versions of `path` may be stored, the one for new versions first.
    pub(super) fn possible_keys(&self, path: &Path) -> Vec<PathBuf> {
        // A secret's pattern may have been added to the settings after the name was stored, so the unmasked name
        // counts too.
        let plain = PathBuf::from(files::file_key(path));
        let mut keys = vec![self.masked_key(&plain), plain];
        keys.dedup();
        keys
    }
}

/// Replaces each secret in the path's names. One byte of the name's hash follows the placeholder, to tell apart names
/// that differ only in their secrets.
pub(super) fn masked(path: &Path, scanner: &crate::secrets::Scanner) -> PathBuf {
    let masked_name = |name: &std::ffi::OsStr| -> OsString {
        let text = name.to_string_lossy();
        // The extension stays, so that the file is still known for Markdown.
        let stem = text.strip_suffix(".md").unwrap_or(&text);
        let secrets = scanner.scan(stem);
        if secrets.is_empty() {
            return name.to_owned();
        }
        let placeholder = format!("{PLACEHOLDER}{:02x}", checksum_of(&text));
        let values = secrets.iter().map(|secret| secret.span.of(stem));
        values.fold(text.to_string(), |text, value| text.replace(value, &placeholder)).into()
    };
    path.iter().map(masked_name).collect()
}
