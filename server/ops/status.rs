//! `memls status`: whether memls is at work in this project, and what to do next.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;

use super::context::{self, Context};
use super::error::Result;
use super::search::{IndexState, index_state};
use super::setup::model;
use super::{init, sessions};
use crate::activity::{self, Action, ActionKind, SessionActivity};
use crate::engine::{Scope, Snapshot};
use crate::host::{Environment, HOSTS, Host, SKILL_REASON};
use crate::loading::Loaded;
use crate::note::{PublicText, public, public_struct};
use crate::progress::Progress;
use crate::write::Warning;

/// How many of the hook's latest actions are listed.
const MAX_ACTIONS: usize = 50;

/// `cli/args/check.rs` describes the fields, which are those of the JSON.
pub struct Status {
    pub agents: Vec<AgentStatus>,
    pub search: IndexState,
    /// The latest comes first.
    pub activity: Vec<ActionRow>,
    pub next: PublicText,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub struct AgentStatus {
    pub name: &'static str,
    pub title: &'static str,
    pub hook: HookState,
    pub last_call: Option<Timestamp>,
    pub loads: Vec<LoadedFile>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HookState {
    SetUp,
    NotSetUp,
    /// memls has no hook for this agent.
    Unsupported,
}

#[derive(Serialize)]
pub struct LoadedFile {
    pub path: PublicText,
    pub bytes: usize,
    pub is_cut: bool,
}

#[derive(Serialize)]
pub struct ActionRow {
    pub time: Timestamp,
    pub agent: &'static str,
    pub session: PublicText,
    pub kind: ActionKind,
    pub path: PublicText,
    pub line: usize,
    // Whether the agent then opened the recalled note, or tried the stopped tool again.
    pub followed_up: bool,
}

crate::note::public_types!(HookState);
public_struct!(Status: agents, search, activity, next, warnings);
public_struct!(AgentStatus: name, title, hook, last_call, loads);
public_struct!(LoadedFile: path, bytes, is_cut);
public_struct!(ActionRow: time, agent, session, kind, path, line, followed_up);

pub fn status(environment: &Environment, progress: &dyn Progress) -> Result<Status> {
    let snapshot = Snapshot::open(environment, &context::open_options(/* path */ &None))?;
    let scope = snapshot.scope();
    let context = Context::of(&scope, scope.cwd);
    let sessions = activity::sessions_of(&snapshot.workspace.layout, scope.cwd);
    let agents: Vec<AgentStatus> =
        HOSTS.iter().filter_map(|host| AgentStatus::of(&scope, host, &context, &sessions)).collect();
    let search = index_state(environment, model::fetched_name(environment), progress)?;
    let next = set_up_step(&agents).unwrap_or_else(|| memory_step(&scope, &context, &agents, &search));
    Ok(Status {
        agents,
        search,
        activity: latest_actions(&scope, &sessions),
        next,
        warnings: context.warnings,
    })
}

impl AgentStatus {
    /// Returns `None` for an agent that the project does not use, and that has never called.
    fn of(scope: &Scope, host: &Host, context: &Context, sessions: &[SessionActivity]) -> Option<Self> {
        let in_use = context.agents.iter().find(|agent| agent.name == host.name);
        let last_call = sessions.iter().find(|session| session.host.name == host.name).map(|it| it.last_call);
        if in_use.is_none() && last_call.is_none() {
            return None;
        }
        let hook = match host.wiring {
            None => HookState::Unsupported,
            // `loses_hooks` means that the agent runs the hooks at the project's top, but not from this subfolder.
            Some(_) if init::runs_hooks(scope, host) && !in_use.is_some_and(|it| it.loses_hooks) => {
                HookState::SetUp
            }
            Some(_) => HookState::NotSetUp,
        };
        // Only the name and the description of a skill load.
        let files = in_use.iter().flat_map(|agent| &agent.files).filter(|file| file.reason != SKILL_REASON);
        let describe = |file: &Loaded| LoadedFile {
            path: scope.name(&file.path),
            bytes: file.bytes,
            is_cut: file.cut.is_some(),
        };
        Some(Self {
            name: host.name,
            title: host.title,
            hook,
            last_call,
            loads: files.map(describe).collect(),
        })
    }
}

fn latest_actions(scope: &Scope, sessions: &[SessionActivity]) -> Vec<ActionRow> {
    let mut actions: Vec<(&SessionActivity, &Action)> = sessions
        .iter()
        .flat_map(|session| session.actions.iter().map(move |action| (session, action)))
        .collect();
    actions.sort_by_key(|(_, action)| Reverse(action.time));
    let rows = actions.into_iter().take(MAX_ACTIONS).map(|(session, action)| ActionRow {
        time: action.time,
        agent: session.host.name,
        session: session.id.clone(),
        kind: action.kind,
        path: scope.name(&action.place.file),
        line: action.place.line,
        followed_up: action.is_followed_up,
    });
    rows.collect()
}

/// Returns what is left to do before an agent calls the hook. Returns `None` once any agent has called it, as the
/// user may not work with the other agents.
fn set_up_step(agents: &[AgentStatus]) -> Option<PublicText> {
    if agents.iter().any(|agent| agent.hook == HookState::SetUp && agent.last_call.is_some()) {
        return None;
    }
    if let Some(agent) = agents.iter().find(|agent| agent.hook == HookState::SetUp) {
        // Some hosts run new hooks only after a step that the user must take by hand.
        let step_for_user =
            crate::host::by_name(agent.name).and_then(|host| host.wiring.as_ref()?.step_for_user);
        let further = step_for_user.map(|step| public!(" Also, {}", step)).unwrap_or_default();
        return Some(public!(
            "Start {} here and send a prompt. If it still has not called, check that memls is on its PATH.{}",
            agent.title,
            further
        ));
    }
    if agents.is_empty() {
        return Some(
            "`memls init --agent NAME` connects your agent, such as claude, codex or gemini.".into(),
        );
    }
    let can_be_set_up = agents.iter().any(|agent| agent.hook == HookState::NotSetUp);
    if can_be_set_up { Some("`memls init` connects your agents.".into()) } else { None }
}

/// Returns the next step to suggest when no setting up is left. The most useful step is tested first.
fn memory_step(scope: &Scope, context: &Context, agents: &[AgentStatus], search: &IndexState) -> PublicText {
    if let Some(file) = agents.iter().flat_map(|agent| &agent.loads).find(|file| file.is_cut) {
        public!("Only a part of {} loads. `memls check --home` says how to mend that.", file.path)
    } else if let Some((index, remedy)) = context.not_loaded.first() {
        public!("No agent loads {}. {}", scope.name(index), remedy)
    } else if search.notes == 0 {
        let first_note = || "Ask your agent to remember something, or run `memls new note`.".into();
        sessions::advice_to_refine(&scope.workspace.layout.environment).unwrap_or_else(first_note)
    } else if search.model.is_none() {
        "`memls model fetch` lets search and recall go by meaning too.".into()
    } else if search.missing_vectors > 0 {
        "`memls model fetch` finishes the index.".into()
    } else {
        "`memls review` lists what needs a decision.".into()
    }
}
