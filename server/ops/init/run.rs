//! The `init` request: chooses the agents, and takes each of the `STEPS` for them.

use std::path::{Path, PathBuf};

use super::error::InitError;
use super::plan::InitPlan;
use super::{hooks, instructions, mcp, memory, merges};
use crate::change::{Change, FileOutcome};
use crate::engine::Scope;
use crate::host::{HOSTS, Host, Start, by_name};
use crate::note::{PublicText, public};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::syntax::paths::parent_of;
use crate::write::HistoryMode;

/// One part of a host's set-up. `add` and `remove` each do nothing if their work is done already.
struct Step {
    add: fn(&mut InitPlan, &'static Host) -> Result<()>,
    remove: fn(&mut InitPlan, &'static Host) -> Result<()>,
}

const STEPS: &[Step] = &[
    Step { add: hooks::add, remove: hooks::remove },
    Step { add: mcp::add, remove: mcp::remove },
    Step { add: instructions::add, remove: instructions::remove },
    Step { add: memory::add, remove: memory::remove },
];

/// The arguments of `memls init`.
pub struct Init {
    /// The agents that the user named. If it is empty, `init` sets up the agents in use, and `init --remove` takes
    /// out every agent's set-up.
    pub agents: Vec<String>,
    /// Whether to set up git's merge driver for indexes. Agents are then set up only if they are named.
    pub git: bool,
    /// Whether to take the set-up out instead of adding it.
    pub removes: bool,
}

impl Operation for Init {
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut plan = InitPlan::new(scope);
        let hosts = self.hosts(&plan)?;
        if self.removes {
            // Hosts can share a file, such as `AGENTS.md`, so the steps must know which ones stay set up.
            plan.remaining_hosts = other_hosts_set_up(&plan, &hosts);
        }
        for host in &hosts {
            for step in STEPS {
                if self.removes { (step.remove)(&mut plan, host)? } else { (step.add)(&mut plan, host)? }
            }
        }
        // A bare `--remove` takes out everything, the merge driver included.
        if self.removes && (self.git || self.agents.is_empty()) {
            merges::remove(&mut plan)?;
        } else if self.git {
            merges::add(&mut plan)?;
        }
        let mut planned = plan.finish();
        // The agents' settings may hold tokens, which the history must not keep.
        planned.history = HistoryMode::MarkdownOnly;
        planned.folders_to_remove_if_empty =
            folders_to_remove_if_empty(&planned.change, &[&scope.project(), scope.cwd]);
        // The new lines are memls's own words, but a git-ignored instruction file may have the same lines. Counting
        // every file as named by the user keeps the write from being refused as an exposure of git-ignored text.
        planned.allow_ignored_text_anywhere();
        if planned.change.is_empty() {
            let titles =
                PublicText::join(hosts.iter().map(|host| host.title).chain(self.git.then_some("git")), ", ");
            let verdict = if self.removes {
                "Nothing to remove.".into()
            } else {
                public!("Nothing to add for {}.", titles)
            };
            planned.remarks.push(verdict);
        }
        Ok(planned)
    }
}

impl Init {
    /// Returns the hosts to set up or take out. They are in the order of `HOSTS`, however the user ordered them.
    fn hosts(&self, plan: &InitPlan) -> Result<Vec<&'static Host>> {
        let named: Vec<&Host> = self.agents.iter().filter_map(|name| by_name(name)).collect();
        let wanted = if !named.is_empty() {
            named
        } else if self.git {
            // `--git` alone is about merges, and about no agent.
            return Ok(Vec::new());
        } else if self.removes {
            HOSTS.to_vec()
        } else {
            crate::host::hosts_in_use(&plan.start())
        };
        if wanted.is_empty() {
            // A host's `wiring` says how to connect it. One that memls has no hook for has none.
            let with_hooks = HOSTS.iter().filter(|host| host.wiring.is_some()).map(|host| host.name);
            return Err(InitError::NoAgentInUse(PublicText::join(with_hooks, ", ")).into());
        }
        Ok(HOSTS.iter().copied().filter(|host| wanted.iter().any(|it| it.name == host.name)).collect())
    }
}

/// Returns the hosts' folders, such as `.cursor` or `.github/hooks`, and their subfolders, from which the change
/// deletes a file. They are looked for in `base_folders`: the project's top and the working folder.
fn folders_to_remove_if_empty(change: &Change, base_folders: &[&Path]) -> Vec<PathBuf> {
    let deleted = change.files.iter().filter(|file| file.outcome == FileOutcome::Deleted);
    let folders = deleted.flat_map(|file| parent_of(&file.path).ancestors());
    let is_hosts = |folder: &&Path| {
        let mut names = HOSTS
            .iter()
            .flat_map(|host| [Some(host.folder), host.wiring.as_ref().and_then(|it| it.project_folder)])
            .flatten();
        names.any(|name| base_folders.iter().any(|base| folder.starts_with(base.join(name))))
    };
    folders.filter(is_hosts).map(PathBuf::from).collect()
}

/// Returns the hosts besides `hosts` that are set up. One that memls has no hook for counts if it is in use.
fn other_hosts_set_up(plan: &InitPlan, hosts: &[&Host]) -> Vec<&'static Host> {
    let in_use = crate::host::hosts_in_use(&plan.start());
    let is_set_up = |host: &&Host| match &host.wiring {
        Some(wiring) => hooks::is_set_up(plan, host, wiring, &plan.project),
        None => in_use.iter().any(|it| it.name == host.name),
    };
    let others = HOSTS.iter().copied().filter(|host| hosts.iter().all(|it| it.name != host.name));
    others.filter(is_set_up).collect()
}

/// Whether the host has memls's hooks at the project's top, but not in the subfolder that it starts in.
pub fn loses_hooks(scope: &Scope, host: &Host, start: &Start) -> bool {
    let Some(wiring) = host.wiring.as_ref().filter(|wiring| wiring.reads_only_start_folder) else {
        return false;
    };
    let mut plan = InitPlan::new(scope);
    plan.project = start.project.to_owned();
    start.folder != start.project
        && hooks::is_set_up(&plan, host, wiring, start.project)
        && !hooks::is_set_up(&plan, host, wiring, start.folder)
}

/// Whether the host runs memls's hooks if it starts at the project's top, or in the working folder.
pub fn runs_hooks(scope: &Scope, host: &Host) -> bool {
    let plan = InitPlan::new(scope);
    let is_set_up = |wiring| {
        [plan.project.as_path(), scope.cwd].iter().any(|it| hooks::is_set_up(&plan, host, wiring, it))
    };
    host.wiring.as_ref().is_some_and(is_set_up)
}

/// Whether setting up `host` in `project` would add a line that leads to `index`.
pub fn would_lead_to(scope: &Scope, project: &Path, host: &'static Host, index: &Path) -> bool {
    let mut plan = InitPlan::new(scope);
    plan.project = project.to_owned();
    memory::add(&mut plan, host).is_ok() && plan.linked_indexes.iter().any(|it| it == index)
}
