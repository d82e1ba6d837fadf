//! The settings of each folder, kept once they have been loaded. A `Layout` fills it as it meets folders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;

use super::{Assignment, Settings, SettingsError};

#[derive(Default)]
pub struct SettingsCache {
    /// The editor's settings. They hold in every folder, unless its settings file has the same key.
    pub from_editor: Vec<Assignment>,
    /// The names of all of memls's rules, against which the keys of `[rules]` are checked.
    pub rule_names: Vec<&'static str>,
    by_folder: DashMap<PathBuf, Arc<Settings>>,
}

impl SettingsCache {
    pub fn get(&self, folder: &Path) -> Option<Arc<Settings>> {
        self.by_folder.get(folder).map(|settings| settings.clone())
    }

    /// Stores the settings and returns them. If another thread was first, returns those that it stored.
    pub fn insert(&self, folder: &Path, settings: Settings) -> Arc<Settings> {
        self.by_folder.entry(folder.to_owned()).or_insert(Arc::new(settings)).clone()
    }

    /// Returns the settings of the nearest settings file below `root` and at or above `folder`. It sees only those
    /// that have been loaded.
    pub fn between(&self, root: &Path, folder: &Path) -> Option<Arc<Settings>> {
        let folders = folder.ancestors().take_while(|folder| *folder != root);
        folders.filter_map(|folder| self.get(folder)).find(|settings| settings.file.is_some())
    }

    /// Returns the settings of the folders below `root`, in no fixed order.
    pub fn below(&self, root: &Path) -> Vec<Arc<Settings>> {
        let below = self.by_folder.iter().filter(|pair| pair.key().starts_with(root) && pair.key() != root);
        below.map(|pair| pair.value().clone()).collect()
    }

    /// Returns what is wrong with the settings read so far, the blocking errors first. With a blocking error, memls
    /// cannot tell what the user wants hidden, so it does no work until the error is mended.
    pub fn errors(&self) -> Vec<SettingsError> {
        let mut errors: Vec<_> = self.by_folder.iter().flat_map(|settings| settings.errors.clone()).collect();
        errors.sort_by_key(|error| (!error.is_blocking, error.to_string()));
        // Several folders may hold the same error, such as one in the editor's settings.
        errors.dedup_by_key(|error| error.to_string());
        errors
    }
}
