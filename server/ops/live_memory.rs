//! One project's memory, kept current, for a server that has no open documents of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::error::{Error, Result};
use super::read_note::is_served;
use super::report::{FileFindings, Report};
use super::{Operation, Planned, Written};
use crate::disk::Disk;
use crate::engine::{
    self, Engine, Event, Live, OpenError, Scope, Snapshot, Stage, Subscriber, Target, Update,
};
use crate::host::Environment;
use crate::host::stores::{Owner, Stores};
use crate::rules::{Options, check_tree};
use crate::syntax::paths::{normalize, parent_of};
use crate::workspace::Severity;
use tokio::sync::watch;

/// The usual places of memory are read first. The walk of a very large project is not waited for beyond this.
const WAIT_FOR_WALK: Duration = Duration::from_secs(3);

pub struct LiveMemory {
    engine: Arc<Engine<State>>,
    project: PathBuf,
    /// The stores in the home folder that the engine reads, and that were not asked for.
    left_out: Vec<PathBuf>,
    version: watch::Receiver<u64>,
}

/// How much of the memory in the home folder is taken in.
#[derive(Clone, Copy, PartialEq)]
pub enum Breadth {
    /// What agents keep there for this project.
    Project,
    /// That, and what an agent loads here from its memory for every project.
    Loaded,
    /// That, and all that agents and subagents keep for every project.
    Home,
    AllProjects,
}

/// An operation that an agent asks for. Only the user may choose to have ignored text published.
struct ByAgent<'a>(&'a dyn Operation);

impl Operation for ByAgent<'_> {
    fn open(&self, target: &Target) -> Result<Snapshot> {
        self.0.open(target)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        Ok(Planned { named_places: Vec::new(), ..self.0.plan(scope)? })
    }
}

struct State {
    live: Live,
    version: watch::Sender<u64>,
}

impl Subscriber for State {
    const READS_ON_ONE_THREAD: bool = true;

    fn live(&mut self) -> &mut Live {
        &mut self.live
    }

    /// Findings are not kept: each request looks at the workspace as it is then.
    fn receive(&mut self, update: Update) {
        if matches!(update, Update::FilesChanged | Update::Reloaded) {
            self.version.send_modify(|version| *version += 1);
        }
    }
}

impl LiveMemory {
    /// Starts to read the project that `folder` is in, with its memory in the home folder, and returns at once.
    /// The project's top becomes the working folder, so that operations name files as a scope does.
    pub fn start(folder: Option<&Path>, breadth: Breadth) -> Result<Self> {
        if let Some(folder) = folder {
            let is_file = Disk::default().try_open(folder).is_ok();
            std::env::set_current_dir(if is_file {
                parent_of(&Path::new(".").join(folder)).to_owned()
            } else {
                folder.to_owned()
            })
            .map_err(|_| OpenError::Missing(folder.into()))?;
        }
        let project = Snapshot::for_hook(&Snapshot::working_folder()?).scope().project();
        std::env::set_current_dir(&project).map_err(OpenError::WorkingFolder)?;
        let mut live = Live::new();
        live.folders = vec![project.clone()];
        let (environment, disk) = (Environment::of_process(), Disk::default());
        let mut left_out = Vec::new();
        for store in Stores::new(&environment, &disk).all() {
            match (breadth, &store.owner) {
                (Breadth::AllProjects, _) | (Breadth::Home, Owner::User | Owner::Agent(_))
                    if store.is_dedicated =>
                {
                    live.more_roots.push(store.folder)
                }
                (Breadth::Project, Owner::User | Owner::Agent(_))
                    if !project.starts_with(&store.folder) && !store.folder.starts_with(&project) =>
                {
                    left_out.push(store.folder)
                }
                _ => {}
            }
        }
        let (sender, version) = watch::channel(0);
        let engine = engine::start(State { live, version: sender });
        engine.send(Event::Reload);
        Ok(Self { engine, project, left_out, version })
    }

    /// Returns a number that grows whenever files have changed.
    pub fn version(&self) -> u64 {
        self.engine.catch_up();
        *self.version.borrow()
    }

    pub fn changes(&self) -> watch::Receiver<u64> {
        self.version.clone()
    }

    pub fn project(&self) -> &Path {
        &self.project
    }

    /// Waits for the first reading.
    pub async fn ready(&self) {
        self.engine.wait_for(Stage::Usable).await;
        _ = tokio::time::timeout(WAIT_FOR_WALK, self.engine.wait_for(Stage::Complete)).await;
    }

    /// Answers a question about all of the memory, under the engine's lock.
    pub fn ask<T>(&self, question: impl FnOnce(&Scope) -> Result<T>) -> Result<T> {
        self.engine.catch_up();
        self.engine.with(|State { live, .. }| {
            // The default settings could show what the user's own exclude or mask.
            if let Some(error) = live.workspace.layout.settings_errors().into_iter().next() {
                return Err(Error::Open(OpenError::Settings(error)));
            }
            live.workspace.update_reach();
            let mut scope = live.scope(None);
            scope.paths.retain(|root| !self.left_out.iter().any(|store| root.starts_with(store)));
            question(&scope)
        })
    }

    /// Like `ask`, for slow work. It is done on a copy of the trees, so that the engine and other requests go on.
    pub fn ask_slowly<T>(&self, question: impl FnOnce(&Scope) -> Result<T>) -> Result<T> {
        let (workspace, paths) =
            self.ask(|scope| Ok((scope.workspace.copy_of_trees(), scope.paths.clone())))?;
        question(&Scope { workspace: &workspace, cwd: &self.project, paths })
    }

    /// Carries out an operation as its command does, and returns once the engine has read the result. The plan
    /// is made from the disk, under the trees' locks, as the engine may not have heard of another writer yet.
    pub fn write(&self, operation: &dyn Operation, target: &Target) -> Result<Written> {
        let written = super::run(&ByAgent(operation), target, false)?;
        self.take_in(&written);
        Ok(written)
    }

    /// Returns once the engine has read what was written.
    pub fn take_in(&self, written: &Written) {
        for file in &written.files {
            for name in [&file.old_path, &file.new_path].into_iter().flatten() {
                let path = normalize(&self.project.join(&**name));
                self.engine.send(Event::File { path, came_or_went: file.old_path != file.new_path });
            }
        }
        self.engine.catch_up();
    }

    /// Returns the errors and warnings in all of the memory.
    pub fn check(&self) -> Result<Report> {
        self.ask(|scope| {
            let mut files = Vec::new();
            for (tree, mut ids) in scope.selected() {
                ids.retain(|&id| is_served(scope, tree, id));
                for (id, mut findings) in check_tree(tree, &ids, Options::default()) {
                    findings.retain(|finding| finding.severity >= Severity::Warning);
                    let note = tree.note(id);
                    files.push(FileFindings { tree, note, path: scope.name(&note.path), findings });
                }
            }
            files.sort_by(|a, b| a.path.cmp(&b.path));
            Ok(Report::new(scope, &files, 0))
        })
    }
}
