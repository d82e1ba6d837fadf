//! Records the changes that memls itself makes. `write/` calls `begin` before it touches a file and `finish`
//! afterwards, so the old text is already stored if the process is killed halfway.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::Connection;

use super::files::{self, file_key, folder_key};
use super::scrub::scrub;
use super::tables::{Origin, add_change, drop_unused, last_seen, set_last_seen};
use super::version::{KnownSecret, secrets_of};
use super::{BY_ANOTHER_PROGRAM, ChangeState, History, RecordedFile, Result, Version, prune};
use crate::change::{Change, FileChange};
use crate::dialect::refine::INBOX;

use crate::syntax::paths::parent_of;
use crate::workspace::Settings;

/// A change that is stored, and is about to be applied.
pub struct PendingChange {
    pub id: i64,
    recorded_files: Vec<RecordedFile>,
}

/// A file from which a change removes a secret. Its older versions are then searched for that secret too.
struct SecretRemoval {
    /// The path under which the store has the file.
    key: String,
    settings: Arc<Settings>,
    /// Each secret that the file had, with its value.
    secrets: Vec<KnownSecret>,
}

/// A file as a change leaves it.
struct FileAfter {
    path: PathBuf,
    text: String,
}

impl History {
    /// Stores a change before it is applied. What other programs did to its files since they were last seen is stored
    /// first, as a change of its own.
    ///
    /// `state` is stored with the change: `Begun` for one that `undo` can take back, `Undo` for an undo itself, and
    /// `Seen` for one that is only listed. `new_folders` are the folders that the change creates.
    ///
    /// Returns `None` if nothing was stored: the history is off or has failed, or keeps none of these files.
    pub fn begin(
        &mut self,
        change: &Change,
        state: ChangeState,
        new_folders: &[PathBuf],
    ) -> Option<PendingChange> {
        self.run_or_warn(|history| {
            let Some(mut recorded_files) = history.recorded_files_of(change) else { return Ok(None) };
            // A file that the settings exclude is stored only so that `undo` can put it back. A change in the state
            // `Seen` is never undone, so it leaves such a file out.
            recorded_files.retain(|recorded_file| {
                state != ChangeState::Seen || !history.is_excluded(&recorded_file.path)
            });
            if recorded_files.is_empty() {
                return Ok(None);
            }
            // With no command, memls runs as the language server.
            let author = format!("memls {}", history.layout.environment.command.as_deref().unwrap_or("lsp"));
            let branch = history.current_branch();
            // Only memls's own change gets the branch. The other programs' edits were made at some earlier time.
            let origin = Origin { branch, ..history.origin(&author) };
            let unknown_origin = history.origin(BY_ANOTHER_PROGRAM);
            // A secret in a file's name must not reach the store either.
            let masked_files: Vec<RecordedFile> = recorded_files
                .iter()
                .map(|recorded_file| recorded_file.clone().renamed(&|path| history.masked_key(path)))
                .collect();
            let folders: Vec<PathBuf> =
                new_folders.iter().map(|folder| history.masked_key(folder_key(folder).as_ref())).collect();
            let removals: Vec<SecretRemoval> =
                change.files.iter().filter_map(|file| history.secret_removal(file)).collect();
            let (id, is_scrubbed) = history.write(|store| {
                let mut is_scrubbed = false;
                for SecretRemoval { key, settings, secrets } in &removals {
                    is_scrubbed |= scrub(store, key, &settings.scanner, secrets)?;
                }
                let unseen_files = unseen_edits(store, &masked_files)?;
                if !unseen_files.is_empty() {
                    add_change(store, &unknown_origin, ChangeState::Seen, &unseen_files, &[])?;
                }
                Ok((add_change(store, &origin, state, &masked_files, &folders)?, is_scrubbed))
            })?;
            // A secret was cut out of older versions. Rebuilding the database file leaves no stale copy of it.
            if is_scrubbed {
                _ = history.vacuum();
            }
            Ok(Some(PendingChange { id, recorded_files }))
        })?
    }

    /// Notes that the change is on the disk. If it is an undo, `undone_change_id` is the id of the change that it took
    /// back.
    pub fn finish(&mut self, pending: &PendingChange, undone_change_id: Option<i64>) {
        let project = self.project.clone();
        let limits = self.settings.history;
        let mut now_on_disk = Vec::new();
        for recorded_file in &pending.recorded_files {
            let masked_file = recorded_file.clone().renamed(&|path| self.masked_key(path));
            // This becomes the file's last seen version. A copy of a binary file has none, as it has no text. Nor has a
            // file that the settings exclude, as the history does not track its later edits.
            let version = masked_file
                .new
                .filter(|new| new.copy_of().is_none() && !self.is_excluded(&recorded_file.path));
            // An empty stamp matches no file, so the next search for other programs' edits reads this file again.
            let stamp = self.stamp_if_unchanged(recorded_file).unwrap_or_default();
            now_on_disk.push((masked_file.path, stamp, version));
        }
        let work = |store: &Connection| {
            store.execute(
                "UPDATE changes SET state = 'done' WHERE id = ? AND state = 'begun'",
                [pending.id],
            )?;
            // `None` becomes SQL's `NULL`, which matches no row.
            store.execute("UPDATE changes SET state = 'undone' WHERE id = ?", [undone_change_id])?;
            for (key, stamp, version) in &now_on_disk {
                let seen = version.as_ref().map(|version| (stamp.as_str(), version));
                set_last_seen(store, &key.to_string_lossy(), seen)?;
            }
            prune::erase_beyond_limits(store, &project, limits)
        };
        self.run_or_warn(|history| history.write(work));
    }

    /// Returns the file's stamp, unless another program has written the file since memls did.
    fn stamp_if_unchanged(&self, recorded_file: &RecordedFile) -> Option<String> {
        // The stamp is taken first: if the text is still ours after that, the stamp is that of our text.
        let stamp = files::stamp(&recorded_file.path)?;
        let text = self.layout.disk.read_saved(&recorded_file.path)?.ok()?;
        if recorded_file.new.as_ref()?.matches(&text) { Some(stamp) } else { None }
    }

    /// Drops a change of which nothing was applied.
    pub fn cancel(&mut self, pending: &PendingChange) {
        let work = |store: &Connection| {
            // `steps` has a row for each file of a change. `drop_unused` then deletes what only those rows needed.
            store.execute("DELETE FROM steps WHERE change = ?", [pending.id])?;
            drop_unused(store)
        };
        self.run_or_warn(|history| history.write(work));
    }

    /// Stores what an undo made of the change `id`, where `finish` does not.
    pub fn set_state(&mut self, id: i64, state: ChangeState) -> Result<()> {
        self.write(|store| {
            Ok(store.execute("UPDATE changes SET state = ? WHERE id = ?", (state.name(), id)).map(drop)?)
        })
    }

    /// Returns the project and the limits under which a change by `author` is stored, with no branch.
    pub(super) fn origin(&self, author: &str) -> Origin {
        Origin {
            project: self.project.clone(),
            author: author.into(),
            limits: self.settings.history,
            branch: None,
        }
    }

    pub(super) fn is_excluded(&self, path: &Path) -> bool {
        // The inbox of `memls refine` is a copy of transcripts, and its words must not outlast them.
        path.ends_with(INBOX) || self.layout.settings_at(parent_of(path)).excludes(path)
    }

    /// Returns `None` unless the change deletes a file with a secret, or takes a secret out of one.
    fn secret_removal(&self, file: &FileChange) -> Option<SecretRemoval> {
        let settings = self.settings_for(&file.path)?;
        let secrets = secrets_of(file.old_text(), &settings.scanner);
        let is_removed = |KnownSecret { value, .. }: &KnownSecret| {
            file.destination().is_none() || !file.new_text().contains(value)
        };
        if !secrets.iter().any(is_removed) {
            return None;
        }
        let key = self.masked_key(file_key(&file.path).as_ref()).to_string_lossy().into_owned();
        Some(SecretRemoval { key, settings, secrets })
    }

    /// Returns what the change does to each path, with the secrets cut out of all texts. `None` if the settings of
    /// any of its files turn history off.
    fn recorded_files_of(&self, change: &Change) -> Option<Vec<RecordedFile>> {
        let mut changed = Vec::new();
        // A secret of one file is cut out of all of them, as the change may move it to another.
        let mut secrets = Vec::new();
        for file in &change.files {
            let settings = self.settings_for(&file.path)?;
            secrets.extend(secrets_of(file.old_text(), &settings.scanner));
            changed.push((file, settings, self.file_after(file)));
        }
        let all_after: Vec<&FileAfter> = changed.iter().filter_map(|(_, _, after)| after.as_ref()).collect();
        let mut recorded_files = Vec::new();
        for (file, settings, after) in &changed {
            let path = PathBuf::from(file_key(&file.path));
            let mode = files::mode(&file.path);
            // The store holds no secret, so `undo` must copy each one from a file that still has it. `Version::new`
            // searches these new texts, the file's own first, and records where each secret of the old text now stands.
            let mut texts_after: Vec<(&Path, &str)> = Vec::new();
            if !secrets.is_empty() {
                let candidates = after.iter().chain(all_after.iter().copied());
                texts_after.extend(candidates.map(|after| (&*after.path, &*after.text)));
            }
            let old = file
                .before
                .as_ref()
                .map(|text| Version::new(text, &settings.scanner, &secrets, &texts_after, mode));
            let new = match after {
                // `undo` brings back only old texts, so the places of the new text's secrets are not recorded.
                Some(after) => Some(Version::new(&after.text, &settings.scanner, &secrets, &[], mode)),
                None => file.copy_of.as_deref().map(Version::of_binary_copy),
            };
            match after {
                // A move is stored as two files: one that appears, and one that is deleted.
                Some(FileAfter { path: to, .. }) if *to != path => {
                    recorded_files.push(RecordedFile {
                        path: to.clone(),
                        moved_from: Some(path.clone()),
                        old: None,
                        new,
                    });
                    recorded_files.push(RecordedFile { path, moved_from: None, old, new: None });
                }
                _ if old.is_none() && new.is_none() => {}
                _ => {
                    // A copy that `memls adopt` makes carries on the history of its original.
                    let original = file.copy_of.as_deref().filter(|_| old.is_none());
                    let moved_from = original.map(|original| file_key(original).into());
                    recorded_files.push(RecordedFile { path, moved_from, old, new });
                }
            }
        }
        Some(recorded_files)
    }

    /// Returns `None` if the file is deleted, or is a copy of a binary file.
    fn file_after(&self, file: &FileChange) -> Option<FileAfter> {
        // A file that is copied with no edits has its text only in the original.
        let text = match file.copy_of.as_ref().filter(|_| file.edits.is_empty()) {
            Some(original) => self.layout.disk.read_saved(original)?.ok()?.to_string(),
            None => file.new_text(),
        };
        Some(FileAfter { path: file_key(file.destination()?).into(), text })
    }
}

/// Returns what other programs did to these files since they were last seen, so that those versions are kept too.
fn unseen_edits(store: &Connection, recorded_files: &[RecordedFile]) -> Result<Vec<RecordedFile>> {
    let mut unseen_files = Vec::new();
    for recorded_file in recorded_files {
        let key = recorded_file.path.to_string_lossy();
        let Some(seen) = last_seen(store, &key)? else { continue };
        if !recorded_file.old.as_ref().is_some_and(|old| old.is_same_as(&seen)) {
            // The stamp is empty, so that the next search for other programs' edits reads the file again.
            set_last_seen(store, &key, recorded_file.old.as_ref().map(|old| ("", old)))?;
            unseen_files.push(RecordedFile {
                path: recorded_file.path.clone(),
                moved_from: None,
                old: Some(seen),
                new: recorded_file.old.clone(),
            });
        }
    }
    Ok(unseen_files)
}
