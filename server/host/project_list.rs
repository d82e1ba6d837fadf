//! Reads a host's list of the projects that it has run in: Claude Code's `.claude.json` or Gemini's `projects.json`.
//!
//! Both have the form `{"projects": {"/home/me/shop": …}}`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::disk::Disk;
use crate::syntax::text::without_bom;

#[derive(Deserialize)]
struct Registry<T> {
    projects: BTreeMap<PathBuf, T>,
}

/// Returns the value under each project's path. A file that is missing or damaged gives an empty map.
pub(super) fn read<T: DeserializeOwned>(disk: &Disk, file: &Path) -> BTreeMap<PathBuf, T> {
    let text = disk.text(file).unwrap_or_default();
    let registry = serde_json::from_str::<Registry<T>>(without_bom(&text));
    registry.map(|registry| registry.projects).unwrap_or_default()
}
