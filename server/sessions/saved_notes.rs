//! Finds the private text in the project's memory as it is now. A session may repeat such text without ever holding the
//! mark that makes it private: the agent read a part of the note, or grep found a line, or a subagent read it, or the
//! note was made private later.
//!
//! The cache keeps only whether each file has private text. The text itself is read afresh.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::note_phrases::NotePhrases;
use crate::cache::{CacheFile, StampCache, StampKey};
use crate::note::privacy;
use crate::workspace::imports::read_alone;
use crate::workspace::{Layout, Scan, ScanDepth, parallel_map};

#[derive(Default)]
pub struct SavedNotes {
    pub(super) phrases: NotePhrases,
    /// A hash of the path and stamp of each file with private text, and of none of its words. A key is `None` if its
    /// file was written just now.
    keys: Vec<Option<StampKey>>,
}

impl SavedNotes {
    pub(super) fn find(layout: &Layout, project: &Path) -> Self {
        let cache: StampCache<bool> = StampCache::open(CacheFile::new(
            layout.environment.cache_folder.as_deref(),
            "private-notes",
            project,
        ));
        let mut files = layout.usual_files(project);
        // A subfolder in which the user works may have memory of its own.
        let cwd = &layout.environment.cwd;
        if cwd != project && cwd.starts_with(project) {
            files.extend(Scan::files(layout, cwd, ScanDepth::UsualPlaces));
        }
        let examined = parallel_map(&files, |file| {
            let key = cache.key(&layout.disk, &file.path, /* other_inputs */ ());
            let is_known_public = cache.get(key) == Some(&false);
            (key, if is_known_public { Vec::new() } else { private_texts(layout, &file.path) })
        });
        let mut has_private_text = FxHashMap::default();
        let mut keys = Vec::new();
        let mut all_texts = Vec::new();
        for (key, texts) in examined {
            has_private_text.extend(key.map(|key| (key, !texts.is_empty())));
            if !texts.is_empty() {
                keys.push(key);
                all_texts.extend(texts);
            }
        }
        cache.save(&has_private_text.iter().map(|(key, answer)| (*key, answer)).collect());
        keys.sort();
        Self { phrases: NotePhrases::of(&all_texts), keys }
    }

    /// Returns what changes whenever the private text may have. `None` if it may be changing right now.
    pub fn version(&self) -> Option<Vec<StampKey>> {
        self.keys.iter().copied().collect()
    }
}

/// Returns the whole text of a private note, or else the note's private blocks.
fn private_texts(layout: &Layout, path: &Path) -> Vec<String> {
    let text = layout.read(path).and_then(Result::ok).unwrap_or_default();
    // Few notes pass these quick tests, and the rest need not be parsed.
    if !privacy::may_have_flag(&text) && !privacy::has_tag(&text) {
        return Vec::new();
    }
    let Some(note) = read_alone(layout, path) else { return Vec::new() };
    note.private.iter().map(|span| note.slice(*span).to_owned()).collect()
}
