//! Keeps the history current at each hook event, and learns from it which files changed.
//!
//! Several sessions may share one history, so one session's hook may record another session's write. `Session` keeps
//! what is needed to report each change to the session that made it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::attribution::Session;
use crate::history::{BY_ANOTHER_PROGRAM, History, Observed, WatchedPaths};
use crate::host::{Event, HOSTS, Moment, claude, is_memory_or_rule_name};
use crate::note::{INDEX_NAME, PublicText, record};
use crate::syntax::paths::{name_of, parent_of};
use crate::vcs;
use crate::workspace::usual_folders::{RECORD_LOG_PARENTS, memory_folders};
use crate::workspace::{Layout, Workspace};

/// What the history gives as the author of a change: an agent's writing tool, its shell command, or anything else.
const BY_TOOL: &str = "agent";
const BY_SHELL: &str = "shell";
const BY_UNKNOWN: &str = "outside";
/// A change with one of these authors was only noticed afterwards, so any session may have made it. memls uses
/// `BY_ANOTHER_PROGRAM` outside the hook, as when one of its commands finds that a file has changed.
const UNCERTAIN_AUTHORS: [&str; 3] = [BY_SHELL, BY_UNKNOWN, BY_ANOTHER_PROGRAM];

/// How long to wait for the history's database while it is locked. The time is short, as the agent is waiting too, and
/// a change that is missed now is seen at the next event.
pub const STORE_TIMEOUT: Duration = Duration::from_millis(750);

/// The hook's use of one project's history.
pub struct Recorder {
    project: PathBuf,
    /// It is opened when first needed, as most writes are not to memory.
    history: Option<History>,
}

impl Recorder {
    pub fn new(layout: &Layout, cwd: &Path) -> Self {
        Self { project: layout.project_of(cwd), history: None }
    }

    /// Records every memory file that `workspace` has loaded, and watches the places where more may appear.
    pub fn at_session_start(&mut self, workspace: &Workspace, event: &Event) {
        let layout = &workspace.layout;
        let WatchedPaths { mut folders, mut files } = self.paths_to_watch(layout);
        // Folders of decision records, such as `docs/adr`, are watched too.
        let near_the_top = RECORD_LOG_PARENTS.map(|name| layout.disk.children(&self.project.join(name)));
        let is_log =
            |folder: &PathBuf| record::is_log_folder(folder) && !layout.is_ignored_or_excluded(folder);
        folders.extend(near_the_top.into_iter().flatten().filter(is_log));
        for tree in workspace.trees() {
            // A dedicated tree is watched as a whole folder. Any other lies among files that are not memory.
            if tree.is_dedicated {
                folders.push(tree.root.clone());
            } else {
                files.extend(
                    tree.notes()
                        .map(|note| note.path.clone())
                        .filter(|path| is_kept_in_history(workspace, path)),
                );
            }
        }
        self.observe(layout, folders, files, BY_UNKNOWN);
        self.remember_last_change(&Session::new(layout, event));
    }

    /// Records the files as they are before the write, and lets other sessions know that this one is about to write
    /// them.
    pub fn before_write(&mut self, workspace: &Workspace, event: &Event) {
        let files = written_memory(workspace, event);
        // The hook's check of the coming write has put each file's new text in a buffer, which `Disk` would read in
        // place of the file. The history needs the text on the disk, so the buffers are removed.
        files.iter().for_each(|path| workspace.disk().set_buffer(path, None));
        // Whatever differs from the history now was written before this tool ran, by nobody that memls knows of.
        self.observe(&workspace.layout, Vec::new(), files.clone(), BY_UNKNOWN);
        let session = Session::new(&workspace.layout, event);
        let Some(last_change_id) = self.remember_last_change(&session) else { return };
        for write in event.writes.iter().filter(|write| files.contains(&write.path)) {
            let before =
                workspace.disk().text(write.from.as_ref().unwrap_or(&write.path)).unwrap_or_default();
            // The length that the file will have helps other sessions to recognise this write.
            session.announce(&write.path, write.new_text(&before).len(), last_change_id);
        }
    }

    /// Records the written files, and returns those that changed.
    pub fn after_write(&mut self, workspace: &Workspace, event: &Event) -> Vec<Observed> {
        let layout = &workspace.layout;
        let files = written_memory(workspace, event);
        let mut roots: Vec<PathBuf> = files.iter().filter_map(|path| layout.dedicated_root(path)).collect();
        let session = Session::new(layout, event);
        let recorded_now = self.observe(layout, Vec::new(), files.clone(), BY_TOOL);
        let mut changes = Vec::new();
        for path in files {
            // Another session's hook may have recorded this write first, with an uncertain author. It is then missing
            // from `recorded_now`, and is fetched from the history.
            let Some(last_change_id) = session.finish_write(&path) else { continue };
            let stored = History::stored_path(&path);
            let missed = self.history(layout).observed_after(last_change_id, UNCERTAIN_AUTHORS);
            let missed = missed.into_iter().filter(|change| change.path == stored);
            changes.extend(missed.map(|change| Observed { path: path.clone(), ..change }));
        }
        changes.extend(recorded_now);
        if !roots.is_empty() {
            // A tree that is new to the history is watched from now on.
            let watched_folders = self.history(layout).watched_paths().folders;
            roots.retain(|root| !watched_folders.iter().any(|folder| root.starts_with(folder)));
            self.observe(layout, roots, Vec::new(), BY_UNKNOWN);
        }
        self.remember_last_change(&session);
        one_for_each_file(changes)
    }

    /// Records what changed anywhere in memory, for a moment at which the hook was not told of the writes, as after a
    /// command. Returns the changes that this session may have made.
    pub fn after_unseen_writes(&mut self, layout: &Layout, event: &Event) -> Vec<Observed> {
        let session = Session::new(layout, event);
        // These are the files and folders that the session's shell command names.
        let named = session.named_places();
        let is_named = |change: &Observed| named.iter().any(|place| change.path.starts_with(place));
        let mut changes = self.recorded_by_others(layout, &session);
        changes.retain(is_named);
        let WatchedPaths { folders, files } = self.paths_to_watch(layout);
        let author = if event.moment == Moment::AfterShell { BY_SHELL } else { BY_UNKNOWN };
        let mut recorded_now = self.observe(layout, folders, files, author);
        self.remember_last_change(&session);
        recorded_now.retain(|change| !session.is_announced_by_other_session(change));
        // A session *claims* a change whose file its command names, as it is the likely author. Only the first claim
        // succeeds. A change that another process recorded is returned only if this session's claim succeeds. A change
        // in `recorded_now` is returned either way, and is claimed only so that no other session reports it too.
        // `claims` holds, for each change's id, whether this session's claim succeeded.
        let mut claims: BTreeMap<i64, bool> = BTreeMap::new();
        for id in changes
            .iter()
            .chain(recorded_now.iter().filter(|change| is_named(change)))
            .filter_map(|change| change.change_id)
        {
            claims.entry(id).or_insert_with(|| session.claim(id));
        }
        changes.retain(|change| change.change_id.is_some_and(|id| claims.get(&id) == Some(&true)));
        changes.extend(recorded_now);
        self.without_changes_by_git(layout, one_for_each_file(changes))
    }

    /// Returns the changes of unknown authors that other sessions have recorded since this one last looked.
    fn recorded_by_others(&mut self, layout: &Layout, session: &Session) -> Vec<Observed> {
        let Some(last_seen_change) = session.last_seen_change() else { return Vec::new() };
        let mut changes = self.history(layout).observed_after(last_seen_change, UNCERTAIN_AUTHORS);
        // A deletion counts only if the file is still gone.
        changes.retain(|change| change.after.is_some() || layout.disk.is_missing(&change.path));
        // The history gives paths with links resolved, and the session knows the project by its own path.
        let real_project = History::stored_folder(&self.project);
        for change in &mut changes {
            if let Ok(below) = change.path.strip_prefix(&real_project) {
                change.path = self.project.join(below);
            }
        }
        changes
    }

    /// Drops the changes that git made itself, as in `git checkout` or `git stash`. Git still has the old text.
    fn without_changes_by_git(&self, layout: &Layout, changes: Vec<Observed>) -> Vec<Observed> {
        let (inside, mut written): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|change| change.path.starts_with(&self.project));
        let files: Vec<vcs::ChangedFile> = inside
            .iter()
            .map(|change| vcs::ChangedFile {
                path: &change.path,
                before: change.before.as_deref(),
                after: change.after.as_deref(),
            })
            .collect();
        let mut replaced = Vec::new();
        if !files.is_empty() && vcs::is_checkout(&layout.disk, &self.project) {
            let is_same =
                |path: &Path, in_history: &str, in_git: &str| is_same_text(layout, path, in_history, in_git);
            replaced = vcs::replaced_by_git(&self.project, &files, &is_same);
        }
        // There is one answer for each file, in order, or none at all if git was not asked.
        let mut replaced = replaced.into_iter();
        written.extend(inside.into_iter().filter(|_| replaced.next() != Some(true)));
        written
    }

    /// Remembers and returns the id of the history's newest change. The session's next event looks at later changes.
    /// `None` if the history has not been opened, is off or has failed.
    fn remember_last_change(&mut self, session: &Session) -> Option<i64> {
        let last_change_id = self.history.as_mut()?.newest_change_id()?;
        session.set_last_seen_change(last_change_id);
        Some(last_change_id)
    }

    pub fn take_warning(&mut self) -> Option<PublicText> {
        self.history.as_mut()?.take_warning()
    }

    fn history(&mut self, layout: &Layout) -> &mut History {
        self.history.get_or_insert_with(|| History::open(layout, &self.project).with_timeout(STORE_TIMEOUT))
    }

    /// Returns the folders and files that were watched before, and those where memory usually is. No note is read.
    fn paths_to_watch(&mut self, layout: &Layout) -> WatchedPaths {
        let WatchedPaths { mut folders, mut files } = self.history(layout).watched_paths();
        let settings = layout.settings_at(&self.project);
        let usual = memory_folders().map(|name| self.project.join(name));
        // A folder is a dedicated tree if a `MEMORY.md` in it would belong to one. That file need not exist.
        let is_tree = |folder: &PathBuf| layout.dedicated_root(&folder.join(INDEX_NAME)).is_some();
        let new: Vec<PathBuf> = usual.filter(|folder| !folders.contains(folder)).filter(is_tree).collect();
        // The `explicit` roots are dedicated trees whatever their names.
        folders.extend(new.into_iter().chain(layout.roots.explicit.iter().cloned()));
        let of_subagents = claude::SUBAGENT_FOLDERS.map(|name| self.project.join(claude::FOLDER).join(name));
        folders.extend(of_subagents.into_iter().filter(|folder| !settings.excludes(folder)));
        let instructions = HOSTS.iter().flat_map(|host| host.instruction_files);
        files
            .extend(instructions.map(|name| self.project.join(name)).filter(|file| !settings.excludes(file)));
        WatchedPaths { folders, files }
    }

    /// Records the present text of the folders and files in the history, and returns what changed. A file that the
    /// history sees for the first time is recorded, but not returned.
    fn observe(
        &mut self,
        layout: &Layout,
        mut folders: Vec<PathBuf>,
        mut files: Vec<PathBuf>,
        author: &str,
    ) -> Vec<Observed> {
        if folders.is_empty() && files.is_empty() {
            return Vec::new();
        }
        // Each file is looked at once, so a place that lies within another is left out.
        folders.sort();
        folders.dedup_by(|next, last| next.starts_with(last));
        files.sort();
        files.dedup();
        let mut changes = self.history(layout).observe(&folders, &files, author);
        changes.retain(|change| !change.is_first_sight);
        changes
    }
}

/// Returns the memory files that the event writes, or moves away.
pub fn written_memory(workspace: &Workspace, event: &Event) -> Vec<PathBuf> {
    let paths = event.writes.iter().flat_map(|write| write.paths());
    paths.filter(|path| is_kept_in_history(workspace, path)).cloned().collect()
}

/// Whether the history keeps the file. A source file is not kept, even if an instruction file imports it.
fn is_kept_in_history(workspace: &Workspace, path: &Path) -> bool {
    let layout = &workspace.layout;
    // An agent's own file, such as a Cursor rule.
    let is_hosts_file =
        || layout.purpose_of(path).is_some() && !layout.settings_at(parent_of(path)).excludes(path);
    is_memory_or_rule_name(name_of(path))
        && (workspace.find(path).is_some() || layout.dedicated_root(path).is_some() || is_hosts_file())
}

/// Joins the changes to one file, which come oldest first, into one that goes from its first text to its last.
fn one_for_each_file(changes: Vec<Observed>) -> Vec<Observed> {
    let mut by_path: BTreeMap<PathBuf, Observed> = BTreeMap::new();
    for change in changes {
        match by_path.get_mut(&change.path) {
            Some(first) => first.after = change.after,
            None => _ = by_path.insert(change.path.clone(), change),
        }
    }
    by_path.into_values().collect()
}

/// Whether a file's text in the history is the same as its text in git. Line endings may differ, and the history has
/// `<REDACTED:…>` where git has a secret.
fn is_same_text(layout: &Layout, path: &Path, in_history: &str, in_git: &str) -> bool {
    let redacted = || layout.settings_at(parent_of(path)).scanner.redact(in_git);
    in_history.lines().eq(in_git.lines())
        || (in_history.contains("<REDACTED:") && in_history.lines().eq(redacted().lines()))
}
