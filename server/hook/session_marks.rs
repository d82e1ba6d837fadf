//! What an agent has been told already, so that it hears each thing once.
//!
//! A mark is a file, named by the hash of a key such as `("recap", folder)`, in a folder of the session. Only one
//! process can create a file, so hooks that run side by side need no lock. A mark's file is empty, unless `set` or
//! `push` keeps a small value in it for a later run of the hook.
#![allow(clippy::disallowed_methods, reason = "marks are files in memls's own state folder")]

use std::fs::{self, File};
use std::hash::{BuildHasher, Hash};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::make_private_folder;
use crate::host::{Environment, Event};

/// A session that has been told nothing for this long is taken to be over.
const MAX_SESSION_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// One folder of marks, which belongs to a session, to an agent's context, or to a subject that sessions share.
pub struct SessionMarks {
    /// The paths that the folder may have: under memls's state folder, and then under its cache folder. Marks go to the
    /// first that can be written. It is `None` if no marks are kept, as for an event that names no session.
    folders: Option<Vec<PathBuf>>,
}

impl SessionMarks {
    /// The marks that hold for the whole session.
    pub fn in_session(environment: &Environment, event: &Event) -> Self {
        Self::named(environment, event, &hashed(&event.session))
    }

    /// The marks for what is in the present context of the agent or subagent. They are forgotten when the
    /// context is compacted.
    pub fn in_context(environment: &Environment, event: &Event) -> Self {
        Self::named(environment, event, &hashed((&event.session, &event.subagent)))
    }

    /// The marks on one subject, such as a file, that all sessions share.
    pub fn shared(environment: &Environment, subject: impl Hash) -> Self {
        let name = hashed(subject);
        Self { folders: Some(places(environment).map(|place| place.join(&name)).collect()) }
    }

    /// The marks of a subagent that has not started yet. Every key counts as new, and nothing is kept.
    pub fn none() -> Self {
        Self { folders: None }
    }

    fn named(environment: &Environment, event: &Event, name: &str) -> Self {
        let folders = places(environment).map(|place| place.join(name)).collect();
        Self { folders: (!event.session.is_empty()).then_some(folders) }
    }

    /// Marks the thing as told, and returns whether to tell it. What cannot be marked is not told, as it would be
    /// told again at every event. With no session, everything is told.
    pub fn mark(&self, key: impl Hash) -> bool {
        self.folders.is_none() || self.create(key).is_ok()
    }

    /// Marks the key, and returns whether it was marked before. What cannot be marked counts as new.
    pub fn is_second_mark(&self, key: impl Hash) -> bool {
        self.create(key) == Err(ErrorKind::AlreadyExists)
    }

    /// Creates the key's file in the first folder that can be written. The error is `AlreadyExists` if the key is
    /// marked already, and `NotFound` if no folder can be written.
    fn create(&self, key: impl Hash) -> Result<(), ErrorKind> {
        let name = hashed(key);
        for folder in self.folders.iter().flatten() {
            match make_private_folder(folder).map(|()| File::create_new(folder.join(&name))) {
                Ok(Ok(_)) => return Ok(()),
                Ok(Err(error)) if error.kind() == ErrorKind::AlreadyExists => return Err(error.kind()),
                _ => {}
            }
        }
        Err(ErrorKind::NotFound)
    }

    /// Returns what `mark` would, without marking anything.
    pub fn is_new(&self, key: impl Hash) -> bool {
        let Some(folders) = &self.folders else { return true };
        let name = hashed(key);
        let is_marked = folders.iter().any(|folder| folder.join(&name).exists());
        // `mark` returns false if no folder can be written, so this tries to make one.
        !is_marked && folders.iter().any(|folder| make_private_folder(folder).is_ok())
    }

    /// Keeps a small value in the key's file. It does nothing with no session, or if no folder can be written.
    pub fn set(&self, key: impl Hash, value: &impl Serialize) {
        let name = hashed(key);
        let json = serde_json::to_string(value).unwrap_or_default();
        for folder in self.folders.iter().flatten() {
            if make_private_folder(folder).and_then(|()| fs::write(folder.join(&name), &json)).is_ok() {
                return;
            }
        }
    }

    pub fn get<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        let name = hashed(key);
        let json = self.folders.iter().flatten().find_map(|folder| fs::read(folder.join(&name)).ok())?;
        serde_json::from_slice(&json).ok()
    }

    /// Adds a small value to the list in the key's file. It is one appended line, so hooks that run side by side lose
    /// none of each other's.
    pub fn push(&self, key: impl Hash, value: &impl Serialize) {
        let name = hashed(key);
        let line = serde_json::to_string(value).unwrap_or_default() + "\n";
        let append = |folder: &PathBuf| {
            make_private_folder(folder)?;
            File::options().create(true).append(true).open(folder.join(&name))?.write_all(line.as_bytes())
        };
        _ = self.folders.iter().flatten().any(|folder| append(folder).is_ok());
    }

    /// Returns what `push` has added, in order.
    pub fn list<T: DeserializeOwned>(&self, key: impl Hash) -> Vec<T> {
        let name = hashed(key);
        let text =
            self.folders.iter().flatten().find_map(|folder| fs::read_to_string(folder.join(&name)).ok());
        text.unwrap_or_default().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn unmark(&self, key: impl Hash) {
        let name = hashed(key);
        self.folders.iter().flatten().for_each(|folder| _ = fs::remove_file(folder.join(&name)));
    }

    /// Removes all of these marks.
    pub fn forget(&self) {
        self.folders.iter().flatten().for_each(|folder| _ = fs::remove_dir_all(folder));
    }
}

pub fn remove_old_sessions(environment: &Environment) {
    for session in places(environment).filter_map(|place| fs::read_dir(place).ok()).flatten().flatten() {
        let changed = session.metadata().and_then(|it| it.modified());
        if changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_SESSION_AGE)) {
            _ = fs::remove_dir_all(session.path());
        }
    }
}

/// Returns the folders that hold all the folders of marks, the preferred one first.
fn places(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    environment.state_folder.iter().chain(&environment.cache_folder).map(|folder| folder.join("sessions"))
}

pub fn hashed(key: impl Hash) -> String {
    format!("{:016x}", rustc_hash::FxBuildHasher.hash_one(key))
}
