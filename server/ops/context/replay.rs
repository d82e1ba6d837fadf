//! `memls triggers --replay`: where today's triggers would have stopped an agent in the project's past sessions.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::host::{ChangeKind, changes_of, writes_of};
use crate::loading::triggers::ActiveTrigger;
use crate::note::{PublicText, public, public_struct};
use crate::sessions::{Event, Outcome, Session};
use crate::syntax::shell::{self, SimpleCommand};
use crate::syntax::text::{one_line, shorten};
use crate::triggers::{Effect, Prerequisite};
use crate::vcs;
use crate::workspace::Layout;

const MAX_ACTION_CHARS: usize = 200;

/// One time that a trigger would have stopped an agent.
#[derive(Serialize)]
pub struct Firing {
    pub session: PublicText,
    pub agent: &'static str,
    pub time: Option<Timestamp>,
    /// The start of the command, or the edit with its file.
    pub action: PublicText,
}

public_struct!(Firing: session, agent, time, action);

/// A turn in which the agent ran a script or changed a file. The session may have run in another worktree, so
/// the turn's paths are rewritten to lie in the present checkout.
struct ToolUse {
    time: Option<Timestamp>,
    action: PublicText,
    commands: Vec<SimpleCommand>,
    folder: PathBuf,
    edited_paths: Vec<PathBuf>,
    outcome: Outcome,
    /// Each compaction starts a new context, so turns with the same count share a context.
    compactions_before: usize,
}

/// A session, ready to be tried against each trigger.
pub(super) struct Replay<'a> {
    layout: &'a Layout,
    project: &'a Path,
    session: &'a Session,
    tools: Vec<ToolUse>,
}

impl<'a> Replay<'a> {
    pub fn of(layout: &'a Layout, project: &'a Path, session: &'a Session) -> Self {
        let top = vcs::checkout_of(&layout.disk, &session.folder).unwrap_or(project);
        let in_project =
            |path: &Path| path.strip_prefix(top).map_or(path.to_owned(), |below| project.join(below));
        let mut tools = Vec::new();
        let mut compactions_before = 0;
        for turn in &session.turns {
            let tool = |action| ToolUse {
                time: turn.time,
                action,
                commands: Vec::new(),
                folder: project.to_owned(),
                edited_paths: Vec::new(),
                outcome: Outcome::Succeeded,
                compactions_before,
            };
            match &turn.event {
                Event::Changed(path) => {
                    let action = public!("edit of {}", PublicText::path(top, path));
                    tools.push(ToolUse { edited_paths: vec![in_project(path)], ..tool(action) });
                }
                Event::Command { script, folder, outcome } => {
                    let commands = shell::commands(script, &[]);
                    let edited_paths =
                        edited_by(layout, &commands, folder).iter().map(|it| in_project(it)).collect();
                    let action = script.map(|script| shorten(&one_line(script), MAX_ACTION_CHARS));
                    let folder = in_project(folder);
                    tools.push(ToolUse { commands, edited_paths, folder, outcome: *outcome, ..tool(action) });
                }
                Event::Compaction => compactions_before += 1,
                Event::Message { .. } | Event::Read(_) | Event::Commit(_) => {}
            }
        }
        Self { layout, project, session, tools }
    }

    /// Returns each time that the trigger would have stopped the agent, by the rules of `hook/triggers/refusal.rs`.
    pub fn firings(&self, active: &ActiveTrigger) -> Vec<Firing> {
        let needs = active.trigger.needs();
        // The trigger's prerequisites, such as `cargo test`, that have not succeeded since the last edit.
        let mut outdated: Vec<&Prerequisite> = Vec::new();
        let mut contexts_told = FxHashSet::default();
        let mut firings = Vec::new();
        for tool in &self.tools {
            if tool.edited_paths.iter().any(|path| path.starts_with(self.project)) {
                outdated = needs.iter().collect();
            }
            let is_stopped = match (&active.trigger.effect, self.commands_before_firing(active, tool)) {
                (Effect::NeverEdit(_), _) => tool.edited_paths.iter().any(|path| {
                    active.holds_for(path, /* subagent */ None) && active.protects(path, self.project)
                }),
                (_, None) => false,
                (Effect::Never(_), Some(_)) => true,
                // Any other trigger without prerequisites stops the agent only once in each context.
                (_, Some(_)) if needs.is_empty() => contexts_told.insert(tool.compactions_before),
                // A prerequisite that runs earlier in the same script is met, as in `cargo test && git push`.
                (_, Some(earlier)) => outdated.iter().any(|need| !need.is_among(earlier)),
            };
            if is_stopped {
                let Session { id, host, .. } = self.session;
                firings.push(Firing {
                    session: id.clone(),
                    agent: host.name,
                    time: tool.time,
                    action: tool.action.clone(),
                });
            }
            if tool.outcome == Outcome::Succeeded {
                outdated.retain(|need| !need.is_among(&tool.commands));
            }
        }
        firings
    }

    /// Returns the script's commands before the first that fires the trigger, or `None` if no command fires it.
    fn commands_before_firing<'t>(
        &self,
        active: &ActiveTrigger,
        tool: &'t ToolUse,
    ) -> Option<&'t [SimpleCommand]> {
        let position = tool.commands.iter().position(|command| {
            let folder = || self.layout.environment.folder_of_command(&tool.folder, command);
            active.trigger.is_fired_by(command) && active.holds_for(&folder(), /* subagent */ None)
        })?;
        tool.commands.get(..position)
    }
}

/// Returns the files that the commands write, move or delete. As in the hook, a file that only gets a program's
/// output is left out: `openapi-gen > client.ts` generates the file, and is no edit by hand.
fn edited_by(layout: &Layout, commands: &[SimpleCommand], folder: &Path) -> Vec<PathBuf> {
    let changes = commands.iter().flat_map(|it| changes_of(it, &layout.disk, &layout.environment, folder));
    let edits = changes.filter(|change| change.kind != ChangeKind::Redirected).map(|change| change.path);
    edits
        .chain(writes_of(commands, &layout.environment, folder).into_iter().map(|write| write.path))
        .collect()
}
