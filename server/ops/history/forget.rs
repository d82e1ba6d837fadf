//! Erases the history of a file or a folder.

use std::path::Path;

use crate::disk::resolve_given;
use crate::engine::{OpenOptions, Snapshot};
use crate::host::Environment;
use crate::note::{PublicText, counted, public};
use crate::ops::error::Result;
use crate::write::recording::history_of;
use crate::write::warnings::masked_name;

/// Erases what is kept of the files at or under `path`, and says how many they were.
pub fn forget(environment: &Environment, path: &Path) -> Result<PublicText> {
    // No note is read, so that not even broken settings stand in the way.
    let snapshot = Snapshot::open(environment, &OpenOptions::on_demand())?;
    let scope = snapshot.scope();
    let path = resolve_given(scope.cwd, path);
    Ok(match history_of(&scope).forget(&path)? {
        0 => public!("Nothing is kept of {}.", masked_name(&scope, &path)),
        count => public!("Erased the history of {}.", counted(count, "file")),
    })
}
