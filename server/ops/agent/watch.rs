//! Keeps the history current at each hook event, and learns from it which files changed.

use std::path::{Path, PathBuf};

use crate::history::{History, Observed};
use crate::host::{Event, HOSTS, claude, is_readable_name};
use crate::note::{INDEX_NAME, PublicText, record};
use crate::syntax::paths::{name_of, parent_of};
use crate::vcs;
use crate::workspace::{Layout, ListedTree, Workspace};

/// What the history gives as the maker of a change.
const BY_TOOL: &str = "agent";
const BY_SHELL: &str = "shell";
const BY_UNKNOWN: &str = "outside";

/// The folders of a project in which a command is likely to start memory.
const USUAL_FOLDERS: [&str; 5] = ["memory", "memories", ".memory", "memory-bank", ".claude/memory"];

pub struct Watch {
    project: PathBuf,
    /// It is opened when first needed, as most writes are not to memory.
    history: Option<History>,
}

impl Watch {
    pub fn new(layout: &Layout, cwd: &Path) -> Self {
        Self { project: layout.project_of(cwd), history: None }
    }

    /// Records all the memory that was read or listed, and the places where more may appear.
    pub fn at_session_start(&mut self, workspace: &Workspace, listed: &[ListedTree]) {
        let layout = &workspace.layout;
        let (mut folders, mut files) = self.places(layout);
        let near_the_top = ["", "docs", "doc"].map(|name| layout.disk.children(&self.project.join(name)));
        let is_log = |it: &PathBuf| record::is_log_folder(it) && !layout.is_left_out(it);
        folders.extend(near_the_top.into_iter().flatten().filter(is_log));
        folders.extend(listed.iter().map(|tree| tree.root.clone()));
        for tree in workspace.trees() {
            if tree.is_dedicated {
                folders.push(tree.root.clone());
            } else {
                files.extend(tree.notes().map(|note| note.path.clone()).filter(|it| is_kept(workspace, it)));
            }
        }
        self.observe(layout, folders, files, BY_UNKNOWN);
    }

    /// Records the files as they are before the write.
    pub fn before_write(&mut self, workspace: &Workspace, event: &Event) {
        let files = written_memory(workspace, event);
        // Judging the write has put its text over the file's.
        files.iter().for_each(|path| workspace.disk().set_buffer(path, None));
        self.observe(&workspace.layout, Vec::new(), files, BY_UNKNOWN);
    }

    /// Records the written files, and returns those that changed.
    pub fn after_write(&mut self, workspace: &Workspace, event: &Event) -> Vec<Observed> {
        let (layout, files) = (&workspace.layout, written_memory(workspace, event));
        let mut roots: Vec<PathBuf> = files.iter().filter_map(|path| layout.dedicated_root(path)).collect();
        let changes = self.observe(layout, Vec::new(), files, BY_TOOL);
        if !roots.is_empty() {
            // A tree that is new to the history is watched from now on.
            let (known, _) = self.history(layout).known_paths();
            roots.retain(|root| !known.iter().any(|folder| root.starts_with(folder)));
            self.observe(layout, roots, Vec::new(), BY_UNKNOWN);
        }
        changes
    }

    /// Records and returns what changed anywhere in memory, but for what git replaced and can put back.
    pub fn after_unseen_writes(&mut self, layout: &Layout, is_after_command: bool) -> Vec<Observed> {
        let (folders, files) = self.places(layout);
        let changes =
            self.observe(layout, folders, files, if is_after_command { BY_SHELL } else { BY_UNKNOWN });
        let (tracked, mut written): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|change| change.path.starts_with(&self.project));
        let paths: Vec<&Path> = tracked.iter().map(|change| change.path.as_path()).collect();
        let may_be_gits = !paths.is_empty() && vcs::is_checkout(&layout.disk, &self.project);
        let versions = may_be_gits.then(|| vcs::versions_after_switch(&self.project, &paths)).flatten();
        let mut versions = versions.into_iter().flatten();
        let is_written = |change: &Observed| versions.next().is_none_or(|it| !is_switch(layout, change, &it));
        written.extend(tracked.into_iter().filter(is_written));
        written
    }

    pub fn take_warning(&mut self) -> Option<PublicText> {
        self.history.as_mut()?.take_warning()
    }

    fn history(&mut self, layout: &Layout) -> &mut History {
        self.history.get_or_insert_with(|| History::open(layout, &self.project))
    }

    /// Returns the folders and files that were watched before, and those where memory usually is. No note is read.
    fn places(&mut self, layout: &Layout) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let (mut folders, mut files) = self.history(layout).known_paths();
        let settings = layout.settings_at(&self.project);
        let usual = USUAL_FOLDERS.map(|name| self.project.join(name)).into_iter();
        let is_tree = |folder: &PathBuf| layout.dedicated_root(&folder.join(INDEX_NAME)).is_some();
        let new: Vec<PathBuf> = usual.filter(|it| !folders.contains(it)).filter(is_tree).collect();
        folders.extend(new.into_iter().chain(layout.forced_roots.iter().cloned()));
        let of_subagents = claude::SUBAGENT_FOLDERS.map(|name| self.project.join(claude::FOLDER).join(name));
        folders.extend(of_subagents.into_iter().filter(|it| !settings.excludes(it)));
        let instructions = HOSTS.iter().flat_map(|host| host.instruction_files);
        files.extend(instructions.map(|name| self.project.join(name)).filter(|it| !settings.excludes(it)));
        (folders, files)
    }

    /// Returns the changes that are news: the first sight of a file is none.
    fn observe(
        &mut self,
        layout: &Layout,
        mut folders: Vec<PathBuf>,
        mut files: Vec<PathBuf>,
        by: &str,
    ) -> Vec<Observed> {
        if folders.is_empty() && files.is_empty() {
            return Vec::new();
        }
        // Each file is looked at once, so a place that lies within another is left out.
        folders.sort();
        folders.dedup_by(|next, last| next.starts_with(last));
        files.sort();
        files.dedup();
        let mut changes = self.history(layout).observe(&folders, &files, by);
        let is_excluded = |path: &Path| layout.settings_at(parent_of(path)).excludes(path);
        changes.retain(|change| !change.is_first_sight && !is_excluded(&change.path));
        changes
    }
}

/// Returns the memory files that the event writes, or moves away.
fn written_memory(workspace: &Workspace, event: &Event) -> Vec<PathBuf> {
    let paths = event.writes.iter().flat_map(|write| write.from.iter().chain([&write.path]));
    paths.filter(|path| is_kept(workspace, path)).cloned().collect()
}

/// Whether the history keeps the file. A source file is not kept, even if an instruction file imports it.
fn is_kept(workspace: &Workspace, path: &Path) -> bool {
    let layout = &workspace.layout;
    let is_hosts =
        || layout.purpose_of(path).is_some() && !layout.settings_at(parent_of(path)).excludes(path);
    is_readable_name(name_of(path))
        && (workspace.find(path).is_some() || layout.dedicated_root(path).is_some() || is_hosts())
}

/// Whether the file went from one version that git has to the one that is checked out.
fn is_switch(layout: &Layout, change: &Observed, versions: &vcs::Versions) -> bool {
    // Git may change line endings, and the history has no secrets.
    let is_same = |seen: &String, in_git: &String| {
        let redacted = || layout.settings_at(parent_of(&change.path)).scanner.redact(in_git);
        seen.lines().eq(in_git.lines())
            || (seen.contains("<REDACTED:") && seen.lines().eq(redacted().lines()))
    };
    let is_checked_out = match (&change.after, &versions.current) {
        (Some(after), Some(current)) => is_same(after, current),
        (after, current) => after.is_none() && current.is_none(),
    };
    let is_in_git = |before: &String| versions.earlier.iter().any(|earlier| is_same(before, earlier));
    is_checked_out && change.before.as_ref().is_none_or(is_in_git)
}
