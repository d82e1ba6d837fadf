//! Decides which transcripts belong to a project, and which secret patterns mask each. It is the only way to a
//! transcript, so `[sessions] enabled = false` is checked here alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::formats::{FORMATS, Found, Places};
use super::lines::Bookmark;
use super::saved_notes::SavedNotes;
use super::session::{ContextUse, Session};
use super::transcript::Transcript;
use crate::disk::Stamp;
use crate::host::Host;
use crate::secrets::Scanner;
use crate::vcs;
use crate::workspace::{Layout, Settings};

/// The sessions that were started in a project, one of its subfolders or one of its worktrees.
pub struct ProjectSessions<'a> {
    pub layout: &'a Layout,
    /// The top of the checkout that the user is in.
    pub project: PathBuf,
    /// The tops of all checkouts of the repository, each also with its symbolic links followed.
    pub(super) roots: Vec<PathBuf>,
    /// The settings in force in the folder given to `of`, and those in force at the project's top.
    settings: [Arc<Settings>; 2],
}

/// Whose a transcript is, by its header.
pub(super) enum Owner {
    /// Holds the folder in which the agent was started.
    ThisProject(PathBuf),
    /// It is another project's, or nothing has been said in it yet.
    Other,
    /// The file is not in its host's format.
    Unknown,
}

impl<'a> ProjectSessions<'a> {
    /// Returns the sessions of the project that `folder` is in. `None` if its settings turn the reading off, or have
    /// a mistake that leaves unknown what is secret.
    pub fn of(layout: &'a Layout, folder: &Path) -> Option<Self> {
        let project = project_checkout(layout, folder).unwrap_or(folder).to_owned();
        let settings = [layout.settings_at(folder), layout.settings_at(&layout.project_of(folder))];
        if !settings.iter().all(|settings| allows_reading(settings)) {
            return None;
        }
        let main = vcs::main_checkout(&layout.disk, &project);
        let mut roots = vcs::linked_worktrees(&layout.disk, &main);
        if !is_home(layout, &main) {
            roots.push(main);
        }
        roots.push(project.clone());
        let real_roots: Vec<PathBuf> = roots.iter().map(|root| layout.disk.real_path(root)).collect();
        roots.extend(real_roots);
        roots.sort();
        roots.dedup();
        Some(Self { layout, project, roots, settings })
    }

    /// Whether the project has a transcript, apart from that of the session `except_id`. It reads only headers, and
    /// stops at the first that fits.
    pub fn exist(&self, except_id: Option<&str>) -> bool {
        self.candidates().iter().any(|transcript| {
            let id = || transcript.id(transcript.read_header(&self.layout.disk).recorder.header);
            matches!(self.owner(transcript), Owner::ThisProject(_)) && except_id != Some(&id())
        })
    }

    /// Returns the stamp of each transcript that may be the project's, which tells whether a listing is still current.
    pub fn stamps(&self) -> Vec<Stamp> {
        self.candidates().iter().map(|transcript| self.layout.disk.stamp(&transcript.path)).collect()
    }

    /// Reads the transcript that a hook's payload names. `None` if memls has no reader for the host's transcripts,
    /// or the settings of the folder in which the session started forbid the reading.
    pub fn read_file(&self, host: &Host, path: &Path) -> Option<Session> {
        let transcript = self.transcript_at(host, path)?;
        let scanner = self.scanner_for(&self.starting_folder(&transcript))?;
        let saved_notes = SavedNotes::find(self.layout, &self.project);
        Some(transcript.whole_session(&self.layout.disk, &scanner, &saved_notes.phrases))
    }

    /// Returns how full the agent's context is, from the transcript at `path`. Only the end of the file is read, so
    /// that a hook can afford to ask after every tool call.
    pub fn context_use(&self, host: &Host, path: &Path) -> Option<ContextUse> {
        const TAIL_BYTES: u64 = 256 * 1024;
        let disk = &self.layout.disk;
        let tail = Bookmark::at(disk.stamp(path).size().saturating_sub(TAIL_BYTES));
        let transcript = self.transcript_at(host, path)?;
        if !allows_reading(&self.layout.settings_at(&self.starting_folder(&transcript))) {
            return None;
        }
        transcript.read_from(disk, &tail).recorder.context
    }

    /// Returns the transcript of the session that called the hook. Its agent is taken to work in memls's own working
    /// folder, until the transcript's header says otherwise.
    fn transcript_at(&self, host: &Host, path: &Path) -> Option<Transcript> {
        let format = FORMATS.into_iter().find(|format| format.host.name == host.name)?;
        Some(Transcript { format, path: path.to_owned(), folder: Some(self.layout.environment.cwd.clone()) })
    }

    /// Returns the folder in which the calling session started. The agent may have left it since, as with `cd ..`.
    fn starting_folder(&self, transcript: &Transcript) -> PathBuf {
        let header = transcript.read_header(&self.layout.disk).recorder.header;
        header.and_then(|header| header.folder).unwrap_or_else(|| self.layout.environment.cwd.clone())
    }

    /// Returns every transcript that may be the project's.
    pub(super) fn candidates(&self) -> Vec<Transcript> {
        let Layout { environment, disk, .. } = self.layout;
        let mut transcripts = Vec::new();
        for format in FORMATS {
            let Some(host_folder) = environment.folder_of(format.host) else { continue };
            let found = (format.find)(&Places { environment, disk, host_folder, roots: &self.roots });
            transcripts.extend(found.into_iter().map(|Found { path, folder }| Transcript {
                format,
                path,
                folder,
            }));
        }
        transcripts
    }

    pub(super) fn owner(&self, transcript: &Transcript) -> Owner {
        let folder = match &transcript.folder {
            Some(folder) => folder.clone(),
            None => {
                let reading = transcript.read_header(&self.layout.disk);
                match reading.recorder.header.and_then(|header| header.folder) {
                    Some(folder) => folder,
                    None if reading.gave_nothing => return Owner::Unknown,
                    None => return Owner::Other,
                }
            }
        };
        if self.contains(&folder) { Owner::ThisProject(folder) } else { Owner::Other }
    }

    /// Whether `folder` is in one of the project's checkouts. Another repository's checkout that merely lies inside the
    /// project is a project of its own.
    fn contains(&self, folder: &Path) -> bool {
        let is_root = |top: &Path| self.roots.iter().any(|root| root == top);
        folder.ancestors().any(is_root) && project_checkout(self.layout, folder).is_none_or(is_root)
    }

    /// Returns the scanner for a session that was started in `folder`. A subfolder or a worktree may have settings of
    /// its own, whose patterns count too. `None` if those settings forbid the reading.
    pub(super) fn scanner_for(&self, folder: &Path) -> Option<Scanner> {
        let mut joined = Settings::clone(&self.layout.settings_at(folder));
        self.settings.iter().for_each(|settings| joined.add_patterns_of(settings));
        if allows_reading(&joined) { Some(joined.scanner) } else { None }
    }
}

/// Returns the top of the checkout that `folder` is in, unless that is the home folder. A repository of dotfiles there
/// does not make `~/a` and `~/b` one project.
fn project_checkout<'a>(layout: &Layout, folder: &'a Path) -> Option<&'a Path> {
    vcs::checkout_of(&layout.disk, folder).filter(|top| !is_home(layout, top))
}

fn is_home(layout: &Layout, folder: &Path) -> bool {
    let Layout { environment, disk, .. } = layout;
    environment.home.as_ref().is_some_and(|home| disk.real_path(home) == disk.real_path(folder))
}

fn allows_reading(settings: &Settings) -> bool {
    !settings.are_sessions_off && !settings.is_blocked()
}
