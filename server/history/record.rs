//! Records memls's own changes. Each is stored before it is applied, so a kill at any point loses nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, params};

use super::files::{self, file_key, folder_key};
use super::read::{RecordedFile, last_seen};
use super::scrub::scrub;
use super::version::secrets_of;
use super::{BY_ANOTHER_PROGRAM, History, Result, Version, prune};
use crate::change::{Change, FileChange};
use crate::secrets::Secret;
use crate::syntax::paths::parent_of;
use crate::vcs;
use crate::workspace::{HistoryLimits, Settings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeState {
    /// It is listed, and its versions can be restored, but it is not for `undo`.
    Seen,
    /// It may have reached the disk wholly, in part or not at all: memls was killed, or an editor holds it.
    Begun,
    Done,
    Undone,
    /// It took back another change.
    Undo,
}

impl ChangeState {
    pub(super) const ALL: [Self; 5] = [Self::Seen, Self::Begun, Self::Done, Self::Undone, Self::Undo];

    pub fn name(self) -> &'static str {
        match self {
            Self::Seen => "seen",
            Self::Begun => "begun",
            Self::Done => "done",
            Self::Undone => "undone",
            Self::Undo => "undo",
        }
    }
}

/// A change that is stored, and is about to be applied.
pub struct PendingChange {
    pub id: i64,
    steps: Vec<RecordedFile>,
}

/// Where a change was made, and by what.
pub(super) struct Origin {
    pub project: String,
    pub author: String,
    pub limits: HistoryLimits,
    /// What git had checked out. It is recorded only for memls's own changes, which `undo` takes back.
    pub branch: Option<String>,
}

/// A file from which a change takes a secret.
struct Removal {
    key: String,
    settings: Arc<Settings>,
    secrets: Vec<(String, Secret)>,
}

impl History {
    /// Stores a change before it is applied. `new_folders` are those that are made for it.
    pub fn begin(
        &mut self,
        change: &Change,
        state: ChangeState,
        new_folders: &[PathBuf],
    ) -> Option<PendingChange> {
        self.unless_failed(|history| {
            let Some(mut steps) = history.steps_of(change) else { return Ok(None) };
            // Only `undo` has a need of a file that the settings exclude.
            steps.retain(|step| state != ChangeState::Seen || !history.is_excluded(&step.path));
            if steps.is_empty() {
                return Ok(None);
            }
            let author = format!("memls {}", history.layout.environment.command.as_deref().unwrap_or("lsp"));
            let branch = vcs::current_branch(&history.layout.disk, &history.top);
            let origin = Origin { branch, ..history.origin(&author) };
            let unknown_origin = history.origin(BY_ANOTHER_PROGRAM);
            let stored: Vec<RecordedFile> =
                steps.iter().map(|step| step.clone().renamed(&|path| history.masked(path))).collect();
            let folders: Vec<PathBuf> =
                new_folders.iter().map(|it| history.masked(folder_key(it).as_ref())).collect();
            let removals: Vec<Removal> = change.files.iter().filter_map(|it| history.removal(it)).collect();
            let (id, is_scrubbed) = history.write(|store| {
                let mut is_scrubbed = false;
                for Removal { key, settings, secrets } in &removals {
                    is_scrubbed |= scrub(store, key, &settings.scanner, secrets)?;
                }
                let missed = missed_steps(store, &stored)?;
                if !missed.is_empty() {
                    add_change(store, &unknown_origin, ChangeState::Seen, &missed, &[])?;
                }
                Ok((add_change(store, &origin, state, &stored, &folders)?, is_scrubbed))
            })?;
            if is_scrubbed {
                _ = history.rewrite_file();
            }
            Ok(Some(PendingChange { id, steps }))
        })?
    }

    /// Notes that the change is on the disk, and that it took back the change `undone`.
    pub fn finish(&mut self, begun: &PendingChange, undone: Option<i64>) {
        let (project, limits) = (self.project.clone(), self.settings.history);
        // The stamp comes first: if the text is still ours after that, the stamp is that of our text.
        let stamp_if_ours = |step: &RecordedFile| {
            let (stamp, text) = (files::stamp(&step.path)?, self.layout.disk.read_saved(&step.path)?.ok()?);
            step.new.as_ref()?.matches(&text).then_some(stamp)
        };
        let mut sightings = Vec::new();
        for step in &begun.steps {
            let stored = step.clone().renamed(&|path| self.masked(path));
            let version = stored.new.filter(|new| new.copy_of().is_none() && !self.is_excluded(&step.path));
            sightings.push((stored.path, stamp_if_ours(step).unwrap_or_default(), version));
        }
        let work = |store: &Connection| {
            store
                .execute("UPDATE changes SET state = 'done' WHERE id = ? AND state = 'begun'", [begun.id])?;
            store.execute("UPDATE changes SET state = 'undone' WHERE id = ?", [undone])?;
            for (key, stamp, version) in &sightings {
                set_seen(store, &key.to_string_lossy(), version.as_ref().map(|it| (stamp.as_str(), it)))?;
            }
            prune::to_limits(store, &project, limits)
        };
        self.unless_failed(|history| history.write(work));
    }

    /// Drops a change of which nothing was applied.
    pub fn cancel(&mut self, begun: &PendingChange) {
        let work = |store: &Connection| {
            store.execute("DELETE FROM steps WHERE change = ?", [begun.id])?;
            prune::drop_unused(store)
        };
        self.unless_failed(|history| history.write(work));
    }

    /// Notes that a change is taken back, with nothing left to write.
    pub fn mark_undone(&mut self, id: i64) -> Result<()> {
        self.write(|store| {
            Ok(store.execute("UPDATE changes SET state = 'undone' WHERE id = ?", [id]).map(drop)?)
        })
    }

    pub(super) fn origin(&self, author: &str) -> Origin {
        Origin {
            project: self.project.clone(),
            author: author.into(),
            limits: self.settings.history,
            branch: None,
        }
    }

    pub(super) fn is_excluded(&self, path: &Path) -> bool {
        self.layout.settings_at(parent_of(path)).excludes(path)
    }

    fn removal(&self, file: &FileChange) -> Option<Removal> {
        let settings = self.settings_for(&file.path)?;
        let secrets = secrets_of(file.old_text(), &settings.scanner);
        let is_removed =
            |(value, _): &(String, Secret)| file.destination().is_none() || !file.new_text().contains(value);
        if !secrets.iter().any(is_removed) {
            return None;
        }
        let key = self.masked(file_key(&file.path).as_ref()).to_string_lossy().into_owned();
        Some(Removal { key, settings, secrets })
    }

    /// Returns `None` if the settings of any of its files turn history off.
    fn steps_of(&self, change: &Change) -> Option<Vec<RecordedFile>> {
        let (mut files, mut secrets) = (Vec::new(), Vec::new());
        for file in &change.files {
            let settings = self.settings_for(&file.path)?;
            secrets.extend(secrets_of(file.old_text(), &settings.scanner));
            files.push((file, settings, self.result_of(file)));
        }
        let results: Vec<(&Path, &str)> =
            files.iter().flat_map(|it| &it.2).map(|(path, text)| (&**path, &**text)).collect();
        let mut steps = Vec::new();
        for (file, settings, result) in &files {
            let (path, mode) = (PathBuf::from(file_key(&file.path)), files::mode(&file.path));
            let old = file.before.as_ref().map(|text| {
                // A secret is best taken from the file's own result.
                let own = result.iter().map(|(path, text)| (&**path, &**text));
                let sources: Vec<_> = if secrets.is_empty() {
                    Vec::new()
                } else {
                    own.chain(results.iter().copied()).collect()
                };
                Version::new(text, &settings.scanner, &secrets, &sources, mode)
            });
            let new =
                result.as_ref().map(|(_, text)| Version::new(text, &settings.scanner, &secrets, &[], mode));
            let new = new.or_else(|| file.copy_of.as_deref().map(Version::copying));
            match result {
                Some((to, _)) if *to != path => {
                    steps.push(RecordedFile {
                        path: to.clone(),
                        moved_from: Some(path.clone()),
                        old: None,
                        new,
                    });
                    steps.push(RecordedFile { path, moved_from: None, old, new: None });
                }
                _ if old.is_none() && new.is_none() => {}
                _ => {
                    // An adopted copy carries on the history of its original.
                    let moved_from = file.copy_of.as_deref().map(|it| file_key(it).into());
                    steps.push(RecordedFile {
                        path,
                        moved_from: moved_from.filter(|_| old.is_none()),
                        old,
                        new,
                    });
                }
            }
        }
        Some(steps)
    }

    /// Returns where the file will be, and its text. `None` if it is deleted, or is a copy of what is no text.
    fn result_of(&self, file: &FileChange) -> Option<(PathBuf, String)> {
        let text = match file.copy_of.as_ref().filter(|_| file.edits.is_empty()) {
            Some(original) => self.layout.disk.read_saved(original)?.ok()?.to_string(),
            None => file.new_text(),
        };
        Some((file_key(file.destination()?).into(), text))
    }
}

/// Returns what happened to the files of `steps` since they were last seen, so that those versions are kept too.
fn missed_steps(store: &Connection, steps: &[RecordedFile]) -> Result<Vec<RecordedFile>> {
    let mut missed = Vec::new();
    for step in steps {
        let key = step.path.to_string_lossy();
        let Some(seen) = last_seen(store, &key)? else { continue };
        if !step.old.as_ref().is_some_and(|old| old.is_same_as(&seen)) {
            set_seen(store, &key, step.old.as_ref().map(|old| ("", old)))?;
            missed.push(RecordedFile {
                path: step.path.clone(),
                moved_from: None,
                old: Some(seen),
                new: step.old.clone(),
            });
        }
    }
    Ok(missed)
}

pub(super) fn add_change(
    store: &Connection,
    origin: &Origin,
    state: ChangeState,
    steps: &[RecordedFile],
    folders: &[PathBuf],
) -> Result<i64> {
    let Origin { project, author, limits, branch } = origin;
    let now = jiff::Timestamp::now().as_second();
    let row =
        params![project, now, author, state.name(), limits.days, serde_json::to_string(folders)?, branch];
    store.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)?;
    let id = store.last_insert_rowid();
    let mut insert = store.prepare_cached("INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for step in steps {
        let (old, old_facts) = step.old.as_ref().map(|it| it.save(store)).transpose()?.unzip();
        let (new, new_facts) = step.new.as_ref().map(|it| it.save(store)).transpose()?.unzip();
        let moved_from = step.moved_from.as_deref().map(Path::to_string_lossy);
        insert.execute(params![
            id,
            step.path.to_string_lossy(),
            moved_from,
            old,
            old_facts,
            new,
            new_facts
        ])?;
    }
    Ok(id)
}

/// Stores a file's stamp and version as the last seen, or with `None` that it is gone.
pub(super) fn set_seen(store: &Connection, key: &str, now: Option<(&str, &Version)>) -> Result<()> {
    match now {
        Some((stamp, version)) => {
            let (text, facts) = version.save(store)?;
            store
                .prepare_cached("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)")?
                .execute(params![key, stamp, text, facts])?
        }
        None => store.execute("DELETE FROM seen WHERE path = ?", [key])?,
    };
    Ok(())
}
