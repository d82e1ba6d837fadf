//! One project's memory, kept current as files change. MCP and the viewer answer their requests from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::check::causes::Excerpts;
use super::check::file_findings::FileFindings;
use super::check::report::Report;
use super::error::Result;
use super::{Operation, Planned, Written};
use crate::disk::Disk;
use crate::engine::{
    self, Engine, Event, ExtraTree, LiveState, OpenError, OpenOptions, Scope, Stage, Subscriber, Target,
    Update,
};
use crate::host::Environment;
use crate::host::home_memory::{HomeMemories, Owner};
use crate::note::PublicText;
use crate::ops::lookup::is_served;
use crate::rules::{Options, check_tree};
use crate::syntax::paths::{normalize, parent_of};
use crate::vcs;
use crate::workspace::Severity;
use tokio::sync::watch;

/// The usual places of memory are read first. The walk of a very large project is not waited for beyond this.
const WALK_TIMEOUT: Duration = Duration::from_secs(3);

pub struct LiveMemory {
    engine: Arc<Engine<State>>,
    /// Its working folder is the project's top.
    environment: Environment,
    /// The home memory folders that the engine reads, but that the `HomeScope` does not include.
    home_memory_out_of_scope: Vec<PathBuf>,
    /// A number that grows whenever files have changed.
    version: watch::Receiver<u64>,
}

/// How much of the memory in the home folder a server reads.
#[derive(Clone, Copy, PartialEq)]
pub enum HomeScope {
    /// What agents keep there for this project.
    Project,
    /// `Project`, and the part of the memory shared by all projects that an agent loads in this project.
    Loaded,
    /// `Project`, and all the memory shared by all projects, the subagents' too.
    Home,
    /// All home memory, that of other projects included.
    AllProjects,
}

/// An operation that an agent asks for. Only the user may choose to put git-ignored text where git sees it, so
/// `named_destinations`, the files that the plan allows such text, is emptied.
struct ByAgent<'a> {
    operation: &'a dyn Operation,
}

impl Operation for ByAgent<'_> {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        self.operation.open_options(environment, target)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        Ok(Planned { named_destinations: Vec::new(), ..self.operation.plan(scope)? })
    }
}

/// What the engine keeps under its lock for this server.
struct State {
    live: LiveState,
    version: watch::Sender<u64>,
}

impl Subscriber for State {
    // MCP and the viewer take a slower start in return for less RAM, as the allocator keeps a heap for each thread.
    const READS_ON_ONE_THREAD: bool = true;

    fn live(&mut self) -> &mut LiveState {
        &mut self.live
    }

    /// Findings are not kept: each request looks at the workspace as it is then.
    fn receive(&mut self, update: Update) {
        if matches!(update, Update::FilesChanged | Update::Reloaded | Update::Problem(_)) {
            self.version.send_modify(|version| *version += 1);
        }
    }
}

impl LiveMemory {
    /// Starts to read the project that `folder` is in, with its memory in the home folder, and returns at once.
    /// The project's top becomes the working folder, so that operations name files as a scope does.
    pub fn start(environment: &Environment, folder: Option<&Path>, home_scope: HomeScope) -> Result<Self> {
        let disk = Disk::default();
        let given = folder.unwrap_or(Path::new("."));
        let path = disk.real_path(&environment.cwd.join(given));
        if !disk.exists(&path) {
            return Err(OpenError::Missing(given.into()).into());
        }
        // The user may have named a file, and then its folder is meant.
        let folder = if disk.is_folder(&path) { &path } else { parent_of(&path) };
        let project = vcs::checkout_of(&disk, folder).unwrap_or(folder).to_owned();
        let environment = environment.tolerant_in_folder(&project);
        let mut live = LiveState::new(environment.clone());
        live.folders = vec![project.clone()];
        let home_memories = HomeMemories::new(&environment, &disk);
        // The engine finds by itself what agents load here. `Home` and `AllProjects` add more folders. `Project`
        // hides each shared folder, unless the project lies in that folder or contains it.
        let mut home_memory_out_of_scope = Vec::new();
        for home_memory in home_memories.all() {
            match (home_scope, &home_memory.owner) {
                // `User` and `Agent` own the shared memory: the user's and a subagent's. A folder that is not dedicated
                // holds other work too, so it is not added as a tree.
                (HomeScope::AllProjects, _) | (HomeScope::Home, Owner::User | Owner::Agent(_))
                    if home_memory.is_dedicated =>
                {
                    // The project that the memory is about, whose secret patterns then cover it too.
                    let owner =
                        home_memories.project_location(&home_memory).and_then(|location| location.path);
                    live.more_trees.push(ExtraTree { root: home_memory.folder, owner })
                }
                (HomeScope::Project, Owner::User | Owner::Agent(_))
                    if !project.starts_with(&home_memory.folder)
                        && !home_memory.folder.starts_with(&project) =>
                {
                    home_memory_out_of_scope.push(home_memory.folder)
                }
                _ => {}
            }
        }
        let (sender, version) = watch::channel(0);
        let engine = engine::start(State { live, version: sender });
        engine.send(Event::Reload);
        Ok(Self { engine, environment, home_memory_out_of_scope, version })
    }

    /// Returns a number that grows whenever files have changed.
    pub fn version(&self) -> u64 {
        self.engine.catch_up();
        *self.version.borrow()
    }

    /// Returns a channel on which to wait for the next `version`.
    pub fn changes(&self) -> watch::Receiver<u64> {
        self.version.clone()
    }

    pub fn project(&self) -> &Path {
        &self.environment.cwd
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Returns what the user should know about the settings, the paths that were skipped, and watching.
    pub fn notices(&self) -> Vec<PublicText> {
        self.engine.with(|state| state.live.notices())
    }

    /// Whether changes to memory on the disk are noticed. If not, one of the `notices` says why.
    pub fn is_watching(&self) -> bool {
        self.engine.with(|state| state.live.is_watching())
    }

    /// Makes `version` grow whenever git's HEAD moves in the checkout, even if no note changes.
    pub fn follow_head(&self, checkout: &Path) {
        self.engine.send(Event::FollowHead(checkout.to_owned()));
    }

    /// Waits until the usual places of memory are read, and then up to `WALK_TIMEOUT` for the rest of the project.
    pub async fn ready(&self) {
        self.engine.wait_for(Stage::Usable).await;
        _ = tokio::time::timeout(WALK_TIMEOUT, self.engine.wait_for(Stage::Complete)).await;
    }

    /// Answers a question about all of the memory, under the engine's lock.
    pub fn ask<T>(&self, question: impl FnOnce(&Scope) -> Result<T>) -> Result<T> {
        self.engine.catch_up();
        self.engine.with(|State { live, .. }| {
            live.workspace.layout.check_settings().map_err(OpenError::Settings)?;
            live.workspace.update_reach();
            // With no path given, the scope has every tree.
            let mut scope = live.scope(None);
            scope.paths.retain(|root| {
                !self.home_memory_out_of_scope.iter().any(|home_memory| root.starts_with(home_memory))
            });
            question(&scope)
        })
    }

    /// Like `ask`, for slow work. It is done on a copy of the trees, so that the engine and other requests go on.
    pub fn ask_on_copy<T>(&self, question: impl FnOnce(&Scope) -> Result<T>) -> Result<T> {
        let (workspace, paths) =
            self.ask(|scope| Ok((scope.workspace.copy_of_trees(), scope.paths.clone())))?;
        question(&Scope::new(&workspace, self.project(), paths))
    }

    /// Carries out an operation as its command does, and returns once the engine has read the result. The plan
    /// is made from the disk, under the trees' locks, as the engine may not have heard of another writer yet.
    pub fn write(&self, operation: &dyn Operation, target: &Target) -> Result<Written> {
        let is_dry_run = false;
        let written = super::run(&self.environment, &ByAgent { operation }, target, is_dry_run)?;
        self.reload(&written);
        Ok(written)
    }

    /// Returns once the engine has read what was written.
    pub fn reload(&self, written: &Written) {
        for file in &written.files {
            for name in [&file.old_path, &file.new_path].into_iter().flatten() {
                let path = normalize(&self.project().join(&**name));
                self.engine.send(Event::File { path, created_or_removed: file.old_path != file.new_path });
            }
        }
        self.engine.catch_up();
    }

    /// Whether no file has come to a path that the change moved a file away from.
    pub fn moves_still_hold(&self, written: &Written) -> bool {
        let moved =
            written.files.iter().filter(|file| file.new_path.is_some() && file.new_path != file.old_path);
        let mut old_paths =
            moved.filter_map(|file| Some(normalize(&self.project().join(&**file.old_path.as_ref()?))));
        self.ask(|scope| Ok(!old_paths.any(|path| scope.workspace.disk().exists(&path)))).unwrap_or(false)
    }

    /// Returns the errors and warnings in all of the memory.
    pub fn check(&self) -> Result<Report> {
        self.ask(|scope| {
            let mut files = Vec::new();
            for (tree, mut ids) in scope.selected() {
                // A client is shown only memory, and no other file that a link or an import brought in.
                ids.retain(|&id| is_served(scope, tree, id));
                for (id, mut findings) in check_tree(tree, &ids, Options::default()) {
                    findings.retain(|finding| finding.severity >= Severity::Warning);
                    let note = tree.note(id);
                    files.push(FileFindings { tree, note, path: scope.name(&note.path), findings });
                }
            }
            files.sort_by(|a, b| a.path.cmp(&b.path));
            Ok(Report::new(scope, &files, Excerpts::None))
        })
    }
}
