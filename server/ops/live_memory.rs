//! One project's memory, kept current, for a server that has no open documents of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::error::{Error, Result};
use super::read_note::is_served;
use super::report::{FileFindings, Report};
use super::write::{self, Operation, Written};
use crate::engine::{
    self, Engine, Event, Live, OpenError, Scope, Snapshot, Stage, Subscriber, Target, Update,
};
use crate::rules::{Options, check_tree};
use crate::syntax::paths::normalize;
use crate::workspace::Severity;

/// The usual places of memory are read first. The walk of a very large project is not waited for beyond this.
const WAIT_FOR_WALK: Duration = Duration::from_secs(3);

pub struct LiveMemory {
    engine: Arc<Engine<State>>,
    project: PathBuf,
}

struct State(Live);

impl Subscriber for State {
    fn live(&mut self) -> &mut Live {
        &mut self.0
    }

    /// Nothing is pushed to a client: each request looks at the workspace as it is then.
    fn receive(&mut self, _: Update) {}
}

impl LiveMemory {
    /// Starts to read the project that `folder` is in, with its memory in the home folder, and returns at once.
    /// The project's top becomes the working folder, so that operations name files as a scope does.
    pub fn start(folder: Option<&Path>) -> Result<Self> {
        if let Some(folder) = folder {
            std::env::set_current_dir(folder).map_err(|_| OpenError::Missing(folder.into()))?;
        }
        let project = Snapshot::for_hook(&Snapshot::working_folder()?).scope().project();
        std::env::set_current_dir(&project).map_err(OpenError::WorkingFolder)?;
        let mut live = Live::new();
        live.folders = vec![project.clone()];
        let engine = engine::start(State(live));
        engine.send(Event::Reload);
        Ok(Self { engine, project })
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
        self.engine.with(|State(live)| {
            // The default settings could show what the user's own exclude or mask.
            if let Some(error) = live.workspace.layout.settings_errors().into_iter().next() {
                return Err(Error::Open(OpenError::Settings(error)));
            }
            live.workspace.update_reach();
            question(&live.scope(None))
        })
    }

    /// Carries out an operation as its command does, and returns once the engine has read the result. The plan
    /// is made from the disk, under the trees' locks, as the engine may not have heard of another writer yet.
    pub fn write(&self, operation: &dyn Operation, target: &Target) -> Result<Written> {
        let written = write::run(operation, target, false)?;
        for file in &written.files {
            for name in [&file.old_path, &file.new_path].into_iter().flatten() {
                let path = normalize(&self.project.join(&**name));
                self.engine.send(Event::File { path, came_or_went: file.old_path != file.new_path });
            }
        }
        self.engine.catch_up();
        Ok(written)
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
