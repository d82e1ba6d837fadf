//! The triggers of one note, and the agents that they hold for, as the viewer shows them.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{OpenOptions, Scope, Snapshot};
use crate::host::{Environment, HOSTS, Host};
use crate::loading::triggers::{ActiveTrigger, Audience, TriggerFiles, Wanted, active_triggers};
use crate::note::{PublicText, public};
use crate::workspace::{Layout, NoteId, Tree};

pub struct NoteTriggers {
    /// In the order of the note's text.
    pub rows: Vec<TriggerRow>,
    environment: Environment,
    project: PathBuf,
    file: PathBuf,
    /// The one subagent for which the note's triggers hold.
    subagent: Option<String>,
    /// The folder below the project's top in which they hold. `None` if they hold wherever the agent goes.
    folder: Option<PathBuf>,
}

pub struct TriggerRow {
    /// What it does, as in "refuses `npm install`".
    pub summary: PublicText,
    /// Counted from 1.
    pub line: usize,
}

impl NoteTriggers {
    /// Returns `None` if the note has no trigger in force.
    pub(super) fn of(scope: &Scope, tree: &Tree, id: NoteId) -> Option<Self> {
        let project = scope.project();
        let layout = &scope.workspace.layout;
        if layout.settings_at(&project).are_triggers_off {
            return None;
        }
        let triggers = active_triggers(tree, id, &project);
        let rows = triggers.iter().map(|it| TriggerRow { summary: it.summary(), line: it.line }).collect();
        // The note's place decides where and for whom a trigger holds, so that is the same for all of them.
        let ActiveTrigger { file, subagent, folder, .. } = triggers.into_iter().next()?;
        Some(Self { rows, environment: layout.environment.clone(), project, file, subagent, folder })
    }

    /// Returns a sentence on the agents that the triggers stop. It may list the files of memory, so it is not to be
    /// called under the engine's lock.
    pub fn audience(&self) -> PublicText {
        let hosts = self.hosts();
        let agents = match &self.subagent {
            _ if hosts.is_empty() => return "No agent of this project is held to them.".into(),
            Some(name) => public!("the subagent `{}`", PublicText::from_outside(name)),
            None if hosts.len() == hosts_with_hook().count() => "every agent that runs memls's hook".into(),
            None => PublicText::join(hosts.iter().map(|host| host.title), ", "),
        };
        match &self.folder {
            Some(folder) => public!("For {}, in `{}`.", agents, PublicText::path(&self.project, folder)),
            None => public!("For {}.", agents),
        }
    }

    /// Returns the hosts for which the hook finds the note. A file of the project counts for all of them, one in the
    /// home folder may count only for those that load it, and another project's memory counts for none.
    fn hosts(&self) -> Vec<&'static Host> {
        if self.file.starts_with(&self.project) {
            return hosts_with_hook().collect();
        }
        // The workspace is opened as the hook opens it, since the viewer's own may have other projects' memory too.
        let Ok(snapshot) = Snapshot::open(&self.environment, &OpenOptions::on_demand()) else {
            return Vec::new();
        };
        let layout = &snapshot.workspace.layout;
        if self.is_found_for(layout, /* hosts */ &[]) {
            return hosts_with_hook().collect();
        }
        hosts_with_hook().filter(|host| self.is_found_for(layout, &[*host])).collect()
    }

    fn is_found_for(&self, layout: &Arc<Layout>, hosts: &[&'static Host]) -> bool {
        let subagent = self.subagent.as_deref();
        let files =
            TriggerFiles::find(layout, &Audience { hosts, subagent, project: &self.project, folders: &[] });
        files.files_with(&[Wanted::Any].into_iter().collect()).iter().any(|found| found.path == self.file)
    }
}

fn hosts_with_hook() -> impl Iterator<Item = &'static Host> {
    HOSTS.iter().copied().filter(|host| host.wiring.is_some())
}
