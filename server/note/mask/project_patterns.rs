//! The projects' own secret patterns, for text that belongs to no note.
//!
//! A file's name reaches the output through errors, commands and the findings of other notes, where no settings are
//! at hand. So the patterns of all settings that this process has loaded apply to all such text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::RwLock;

use crate::secrets::Scanner;

/// The scanners, by the folder of their settings, so that edited patterns replace the old ones.
static SCANNERS: RwLock<BTreeMap<PathBuf, Scanner>> = RwLock::new(BTreeMap::new());

/// Registers the secret patterns of the settings in `folder`, in place of that folder's earlier patterns. From now on,
/// `PublicText::from_outside` masks what they match.
pub fn register(folder: &Path, scanner: &Scanner) {
    let mut scanners = SCANNERS.write();
    // `extra` holds the patterns that the settings add to the built-in ones.
    if scanner.extra.is_empty() {
        scanners.remove(folder);
    } else {
        scanners.insert(folder.to_owned(), scanner.clone());
    }
}

/// Hides whatever any registered pattern matches in `text`.
pub(super) fn redact(text: String) -> String {
    SCANNERS.read().values().fold(text, |text, scanner| scanner.redact(&text))
}
