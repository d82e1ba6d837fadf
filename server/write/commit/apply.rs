//! Applies a change to the disk, whole or not at all.
//!
//! All new text is first written to temporary files, and only then renamed into place. Files that receive text are
//! renamed before those that lose it, and removals come last. So if the process is killed halfway, moved text may be
//! in both files, but is never missing from both.
#![allow(
    clippy::disallowed_methods,
    reason = "this is where a `Change` is written, renamed into place and rolled back"
)]

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::in_use::retry_while_in_use;
use super::interrupt;
use super::staging::Staging;
use crate::change::{Change, FileChange, FileOutcome, WriteError};
use crate::disk::Disk;
use crate::syntax::paths::{name_of, parent_of};

/// Is called before each file operation, and aborts the change by failing. It reports Ctrl-C, or a test's injected
/// fault.
type AbortCheck<'a> = &'a mut dyn FnMut() -> io::Result<()>;

pub(super) fn apply(change: &Change) -> Result<(), WriteError> {
    interrupt::with_signals_held_back(|| apply_unless_aborted(change, &mut interrupt::check))
}

fn apply_unless_aborted(change: &Change, check_abort: AbortCheck) -> Result<(), WriteError> {
    let mut transaction = Transaction {
        check_abort,
        rollback: Vec::new(),
        new_file_mode: strictest_mode(change),
        staging: Staging::default(),
    };
    let Err((path, error)) = transaction.run(change) else { return Ok(()) };
    Err(match transaction.roll_back() {
        Ok(()) => WriteError::RolledBack { path: path.to_owned(), error },
        Err(problems) => WriteError::NotRolledBack { path: path.to_owned(), error, problems },
    })
}

/// A file operation that is prepared, so that only a rename or a removal is left to do.
enum StagedOperation {
    Create { staged: TempPath, to: PathBuf },
    Replace { staged: TempPath, backup: TempPath, to: PathBuf },
    Remove { backup: TempPath },
}

/// How to reverse a file operation that has been carried out.
enum RollbackAction {
    RemoveFolder(PathBuf),
    RemoveFile(PathBuf),
    Restore { backup: TempPath, to: PathBuf },
}

struct Transaction<'a> {
    check_abort: AbortCheck<'a>,
    rollback: Vec<RollbackAction>,
    /// The permissions of new files. A new file may take text from any other file of the change, so it is closed to
    /// other users if any of those files is.
    new_file_mode: Option<fs::Permissions>,
    staging: Staging,
}

/// Returns permissions for the owner alone if any file of the change gives its group and others none, and `None`
/// otherwise.
#[cfg(unix)]
fn strictest_mode(change: &Change) -> Option<fs::Permissions> {
    use std::os::unix::fs::PermissionsExt;
    let mut modes = change.files.iter().filter_map(|file| Some(fs::metadata(&file.path).ok()?.permissions()));
    modes.any(|permissions| permissions.mode() & 0o077 == 0).then(|| fs::Permissions::from_mode(0o600))
}

#[cfg(not(unix))]
fn strictest_mode(_: &Change) -> Option<fs::Permissions> {
    None
}

/// Gives `path` the owner and group of `reference`, so that a run as root leaves a user their own files.
#[cfg(unix)]
fn give_to_owner_of(reference: &Path, path: &Path) {
    use std::os::unix::fs::{MetadataExt, chown};
    // Only root may give a file away. Anyone else's file stays theirs, as it would in an editor.
    _ = fs::metadata(reference)
        .and_then(|reference| chown(path, Some(reference.uid()), Some(reference.gid())));
}

#[cfg(not(unix))]
fn give_to_owner_of(_: &Path, _: &Path) {}

/// Returns the original's permissions, but writable by the owner: the original may be a read-only backup.
#[cfg(unix)]
fn mode_for_copy_of(original: &Path) -> Option<fs::Permissions> {
    use std::os::unix::fs::PermissionsExt;
    let mode = fs::metadata(original).ok()?.permissions().mode();
    Some(fs::Permissions::from_mode((mode & 0o777) | 0o200))
}

#[cfg(not(unix))]
fn mode_for_copy_of(_: &Path) -> Option<fs::Permissions> {
    None
}

#[cfg(unix)]
fn permissions_of(mode: u32) -> Option<fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn permissions_of(_: u32) -> Option<fs::Permissions> {
    None
}

impl Transaction<'_> {
    /// On failure, returns the error with the path of the file that it is about.
    fn run<'c>(&mut self, change: &'c Change) -> Result<(), (&'c Path, io::Error)> {
        let with_path = |file: &'c FileChange| move |error| (file.path.as_path(), error);
        for file in &change.files {
            check_writable(file).map_err(with_path(file))?;
        }
        let mut operations = Vec::new();
        for file in &change.files {
            operations.extend(
                self.stage(file).map_err(with_path(file))?.into_iter().map(|operation| (file, operation)),
            );
        }
        // Text arrives before it leaves, so that a kill halfway loses none.
        operations.sort_by_key(|(file, operation)| match operation {
            StagedOperation::Create { .. } => 0,
            StagedOperation::Replace { .. } if file.receives_text => 1,
            StagedOperation::Replace { .. } => 2,
            StagedOperation::Remove { .. } => 3,
        });
        operations
            .into_iter()
            .try_for_each(|(file, operation)| self.commit(file, operation).map_err(with_path(file)))
    }

    /// Writes the file's new text and a backup of its old text to the staging folder.
    fn stage(&mut self, file: &FileChange) -> io::Result<Vec<StagedOperation>> {
        let mut operations = Vec::new();
        match (file.destination(), &file.outcome) {
            // The file is edited in place. `before` is its old text, which a new file lacks.
            (Some(_), FileOutcome::Stays) if file.before.is_some() => {
                // Writing where a link leads keeps the link.
                let to = dunce::canonicalize(&file.path)?;
                let staged = self.write_staged(&to, file)?;
                operations.push(StagedOperation::Replace { staged, backup: self.back_up(&to)?, to });
            }
            // The file is new, or moves. For a move, the old name is removed below.
            (Some(to), _) => {
                self.make_folder(parent_of(to))?;
                operations.push(StagedOperation::Create {
                    staged: self.write_staged(to, file)?,
                    to: to.to_owned(),
                });
            }
            // A file with no destination is deleted.
            (None, _) => {}
        }
        if file.outcome != FileOutcome::Stays {
            operations.push(StagedOperation::Remove { backup: self.back_up(&file.path)? });
        }
        Ok(operations)
    }

    fn make_folder(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            (self.check_abort)()?;
            fs::create_dir(folder)?;
            give_to_owner_of(parent_of(folder), folder);
            self.rollback.push(RollbackAction::RemoveFolder(folder.to_owned()));
        }
        Ok(())
    }

    /// Writes the file's new text to a temporary file that can be renamed to `destination`, with the right permissions
    /// and owner.
    fn write_staged(&mut self, destination: &Path, file: &FileChange) -> io::Result<TempPath> {
        (self.check_abort)()?;
        let mut staged = self.staging.file_for(destination, |path| fs::File::create_new(path))?;
        // The permissions are the first of these that there is: the existing file's own, those that the plan gives,
        // those of the file that this one copies, and those for any new file of the change.
        if file.before.is_some() {
            staged.as_file().set_permissions(fs::metadata(&file.path)?.permissions())?;
        } else if let Some(mode) = file.mode.and_then(permissions_of) {
            staged.as_file().set_permissions(mode)?;
        } else if let Some(mode) = file.copy_of.as_deref().and_then(mode_for_copy_of) {
            staged.as_file().set_permissions(mode)?;
        } else if let Some(mode) = &self.new_file_mode {
            staged.as_file().set_permissions(mode.clone())?;
        }
        (self.check_abort)()?;
        // An unedited copy is made byte for byte, as it need not be text.
        match file.copy_of.as_ref().filter(|_| file.edits.is_empty()) {
            Some(original) => _ = io::copy(&mut fs::File::open(original)?, staged.as_file_mut())?,
            None => staged.as_file_mut().write_all(file.new_text().as_bytes())?,
        }
        give_to_owner_of(
            if file.before.is_some() { &file.path } else { parent_of(destination) },
            staged.path(),
        );
        // A note with no date of its own is dated by its file, and moving or copying it makes it no newer.
        let moved_from = Some(&file.path).filter(|_| file.outcome != FileOutcome::Stays);
        if let Some(original) = moved_from.or(file.copy_of.as_ref()) {
            staged.as_file().set_modified(fs::metadata(original)?.modified()?)?;
        }
        staged.as_file().sync_data()?;
        Ok(staged.into_temp_path())
    }

    /// Gives the old file a second name, so that a rollback needs no free space. Where hard links fail, it is copied.
    fn back_up(&mut self, path: &Path) -> io::Result<TempPath> {
        (self.check_abort)()?;
        // On Windows, a second name could not be removed while another program has the file open.
        if cfg!(windows) {
            return Ok(self.staging.file_for(path, |backup| fs::copy(path, backup))?.into_temp_path());
        }
        let link = |backup: &Path| match fs::hard_link(path, backup) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => fs::copy(path, backup).map(drop),
            linked => linked,
        };
        Ok(self.staging.file_for(path, link)?.into_temp_path())
    }

    /// Renames or removes one file, and remembers how to reverse that.
    fn commit(&mut self, file: &FileChange, operation: StagedOperation) -> io::Result<()> {
        (self.check_abort)()?;
        // Agents take no lock, so the file is looked at again at the last moment, before each try.
        let if_unchanged = |operation: &dyn Fn() -> io::Result<()>| {
            retry_while_in_use(|| check_unchanged(file).and_then(|()| operation()))
        };
        let rollback = match operation {
            StagedOperation::Create { staged, to } => {
                let mut staged = Some(staged);
                retry_while_in_use(|| rename_unless_taken(&mut staged, &to))?;
                RollbackAction::RemoveFile(to)
            }
            StagedOperation::Replace { staged, backup, to } => {
                if_unchanged(&|| fs::rename(&staged, &to))?;
                RollbackAction::Restore { backup, to }
            }
            StagedOperation::Remove { backup } => {
                if_unchanged(&|| fs::remove_file(&file.path))?;
                RollbackAction::Restore { backup, to: file.path.clone() }
            }
        };
        self.rollback.push(rollback);
        Ok(())
    }

    /// Reverses the operations done so far, newest first. It reverses no more after a failure, as a file that was
    /// written earlier may hold the only copy of some text. The error then says where each backup is kept.
    fn roll_back(&mut self) -> Result<(), String> {
        let mut problems: Vec<String> = Vec::new();
        while let Some(rollback) = self.rollback.pop() {
            match rollback {
                RollbackAction::Restore { backup, to } if !problems.is_empty() => {
                    problems.push(self.keep_backup(backup, &to))
                }
                RollbackAction::Restore { backup, to } => {
                    if let Err(error) = retry_while_in_use(|| fs::rename(&backup, &to)) {
                        problems.push(format!("{}: {error}", to.display()));
                        problems.push(self.keep_backup(backup, &to));
                    }
                }
                // After a failure, new files and folders stay too.
                _ if !problems.is_empty() => {}
                // The staging folder inside the new folder goes first. `remove_dir` then fails, and the folder stays,
                // if another program has put a file in it.
                RollbackAction::RemoveFolder(folder) => {
                    self.staging.clear(&folder);
                    _ = fs::remove_dir(folder);
                }
                RollbackAction::RemoveFile(path) => {
                    if let Err(error) = retry_while_in_use(|| fs::remove_file(&path)) {
                        problems.push(format!("{}: {error}", path.display()));
                    }
                }
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(problems.join("; ")) }
    }

    /// Keeps a backup that would otherwise be deleted with its staging folder. Returns words for the error message that
    /// say where the backup is.
    fn keep_backup(&mut self, backup: TempPath, original: &Path) -> String {
        format!(
            "the old text of {} is in {}",
            name_of(original),
            self.staging.keep_backup(backup, original).display()
        )
    }
}

/// Renames the staged file to `to`, unless a file is there. After a failure, `staged` still has it for another try.
fn rename_unless_taken(staged: &mut Option<TempPath>, to: &Path) -> io::Result<()> {
    let path = staged.take().ok_or(ErrorKind::NotFound)?;
    path.persist_noclobber(to).map_err(|failure| {
        *staged = Some(failure.path);
        failure.error
    })
}

/// Removes those of `folders` that hold nothing, the deepest first.
pub(super) fn remove_empty_folders(folders: &[PathBuf]) {
    let mut folders = folders.to_vec();
    folders.sort();
    folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
}

/// Fails if the change would overwrite another file, move a symbolic link, or touch a file that is read-only or has
/// changed.
fn check_writable(file: &FileChange) -> io::Result<()> {
    if let Some(taken) = file.new_path().filter(|to| fs::symlink_metadata(to).is_ok()) {
        return Err(io::Error::other(format!("{} already exists", name_of(taken))));
    }
    if cfg!(windows) && file.new_path().is_some_and(|to| is_special_on_windows(name_of(to))) {
        return Err(io::Error::other("Windows does not allow that name for a file"));
    }
    // A new file has no old text to protect.
    if file.before.is_none() {
        return Ok(());
    }
    if matches!(file.outcome, FileOutcome::MovesTo(_)) && file.path.is_symlink() {
        return Err(io::Error::other("it is a symbolic link, which has to be moved by hand"));
    }
    // Renaming over a read-only file would succeed, as it needs only the folder to be writable.
    if fs::metadata(&file.path)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    check_unchanged(file)
}

/// Whether Windows would send text that is written under this name elsewhere than to a file: to a device, as for
/// `nul.md`, or to a hidden stream inside another file, as for `a.md:b.md`.
fn is_special_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    let is_port =
        matches!(stem.as_bytes(), [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']);
    name.contains(':') || is_port || matches!(stem.as_str(), "con" | "prn" | "aux" | "nul")
}

/// Fails unless the file still has the text that the plan was made from. A plan that removes a copy of another file
/// (`copy_of`) holds no text for it, so that copy must still equal its original.
fn check_unchanged(file: &FileChange) -> io::Result<()> {
    let metadata = fs::metadata(&file.path)?;
    let is_same = match file.copy_of.as_ref().filter(|_| file.removes_copy()) {
        Some(original) => Disk::default().have_same_bytes(&file.path, original),
        None => {
            metadata.is_file()
                && metadata.len() == file.old_text().len() as u64
                && fs::read(&file.path)? == file.old_text().as_bytes()
        }
    };
    if is_same { Ok(()) } else { Err(io::Error::other("it changed after memls read it; try again")) }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::change::Edit;
    use crate::fixture::Fixture;

    fn existing(fixture: &Fixture, name: &str, edits: Vec<Edit>, outcome: FileOutcome) -> FileChange {
        FileChange {
            path: fixture.path(name),
            before: Some(Arc::new(fixture.read(name))),
            edits,
            outcome,
            ..FileChange::default()
        }
    }

    /// Takes a line from `a` to a new file and one from `b` to `c`, moves `d` and deletes `e`.
    fn every_operation() -> (Fixture, Change) {
        let fixture =
            Fixture::new("//- a.md\none\n//- b.md\ntwo\n//- c.md\nthree\n//- d.md\nfour\n//- e.md\n");
        let cut = || vec![Edit::delete((0..4).into())];
        let mut files = vec![
            existing(&fixture, "a.md", cut(), FileOutcome::Stays),
            existing(&fixture, "b.md", cut(), FileOutcome::Stays),
            FileChange {
                receives_text: true,
                ..existing(&fixture, "c.md", vec![Edit::insert(0, "two\n")], FileOutcome::Stays)
            },
            existing(&fixture, "d.md", vec![], FileOutcome::MovesTo(fixture.path("x/y/d.md"))),
            existing(&fixture, "e.md", vec![], FileOutcome::Deleted),
        ];
        files.extend(Change::creating(fixture.path("z/new.md"), "one\n".into()).files);
        (fixture, Change { files })
    }

    #[test]
    fn whichever_operation_fails_the_tree_is_as_it_was() {
        for failing in 0.. {
            let (fixture, change) = every_operation();
            let before = fixture.snapshot();
            let mut operations = 0..;
            let check_abort = &mut || {
                if operations.next() == Some(failing) { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
            };
            let Err(message) = apply_unless_aborted(&change, check_abort).map_err(|error| error.to_string())
            else {
                assert!(failing > 20);
                assert_eq!(
                    fixture.snapshot().into_keys().collect::<Vec<_>>(),
                    ["a.md", "b.md", "c.md", "x/y/d.md", "z/new.md"]
                );
                return;
            };
            assert!(message.contains("Nothing was changed"), "{message}");
            assert_eq!(fixture.snapshot(), before);
            assert!(!fixture.path("x").exists() && !fixture.path("z").exists());
        }
    }

    #[test]
    fn at_every_step_each_line_is_whole_in_some_note() {
        let (fixture, change) = every_operation();
        let look = &mut || {
            let notes: String = fixture
                .snapshot()
                .into_iter()
                .filter(|(name, _)| name.ends_with(".md"))
                .map(|(_, text)| text)
                .collect();
            assert!(
                ["one\n", "two\n", "three\n", "four\n"].iter().all(|line| notes.contains(line)),
                "{notes}"
            );
            Ok(())
        };
        apply_unless_aborted(&change, look).unwrap();
    }

    #[test]
    fn a_file_that_changed_or_appeared_is_never_overwritten() {
        for name in ["b.md", "z/new.md", "x/y/d.md"] {
            let (fixture, change) = every_operation();
            fixture.write(name, "theirs\n");
            let before = fixture.snapshot();
            assert!(apply_unless_aborted(&change, &mut || Ok(())).is_err());
            assert_eq!(fixture.snapshot(), before);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_link_and_a_mode_are_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let fixture = Fixture::new("//- real.md\none\n");
        symlink("real.md", fixture.path("link.md")).unwrap();
        fs::set_permissions(fixture.path("real.md"), fs::Permissions::from_mode(0o640)).unwrap();
        let change = Change {
            files: vec![existing(&fixture, "link.md", vec![Edit::insert(0, "+")], FileOutcome::Stays)],
        };
        apply_unless_aborted(&change, &mut || Ok(())).unwrap();
        assert!(fixture.path("link.md").is_symlink());
        assert_eq!(fixture.read("real.md"), "+one\n");
        assert_eq!(fs::metadata(fixture.path("real.md")).unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[cfg(unix)]
    #[test]
    fn a_new_file_is_as_closed_as_the_one_that_its_text_may_come_from() {
        use std::os::unix::fs::PermissionsExt;
        let (fixture, change) = every_operation();
        fs::set_permissions(fixture.path("a.md"), fs::Permissions::from_mode(0o700)).unwrap();
        apply_unless_aborted(&change, &mut || Ok(())).unwrap();
        assert_eq!(fs::metadata(fixture.path("z/new.md")).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn when_undoing_fails_too_every_old_text_is_kept() {
        let (fixture, change) = every_operation();
        // Once `b` is written, a folder takes its place, and the next step fails.
        let check_abort = &mut || match fixture.read("b.md").as_str() {
            "" => fs::remove_file(fixture.path("b.md"))
                .and_then(|()| fs::create_dir(fixture.path("b.md")))
                .and(Err(ErrorKind::StorageFull.into())),
            _ => Ok(()),
        };
        let message = apply_unless_aborted(&change, check_abort).unwrap_err().to_string();
        assert!(message.contains("the old text of a.md is in"), "{message}");
        let files = fixture.snapshot();
        let kept =
            |name| files.iter().find(|(path, _)| path.ends_with(&format!("/{name}.md.orig"))).unwrap().1;
        assert_eq!(["a", "b", "c"].map(kept), ["one\n", "two\n", "three\n"]);
    }

    #[test]
    fn at_no_step_does_git_see_a_temporary_file() {
        let (fixture, change) = every_operation();
        fixture.git("init -q");
        let look = &mut || {
            let seen = fixture.git("ls-files --others --exclude-standard");
            assert!(seen.lines().all(|name| name.ends_with(".md")), "{seen}");
            Ok(())
        };
        apply_unless_aborted(&change, look).unwrap();
    }
}
