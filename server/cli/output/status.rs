//! The one screen of `memls status`:
//!
//! ```text
//! Agents
//!   Claude Code  hook set up, last called 2 minutes ago
//!                loads CLAUDE.md, memory/MEMORY.md (about 120 tokens)
//!
//! Search
//!   3 notes indexed, by words alone (no model)
//!
//! Lately
//!   2 minutes ago  claude was told memory/pool.md:7, and opened the note
//!
//! Next: `memls model fetch` lets search and recall go by meaning too.
//! ```

use jiff::Timestamp;

use super::first_screen::wrapped;
use crate::activity::ActionKind;
use crate::note::{counted, list_some};
use crate::ops::context::report::BYTES_PER_TOKEN;
use crate::ops::search::IndexState;
use crate::ops::status::{ActionRow, AgentStatus, HookState, Status};
use crate::syntax::escape::controls;

const MAX_ACTIONS: usize = 6;
const MAX_FILES_NAMED: usize = 2;

pub fn text(status: &Status) -> String {
    let agents = section("Agents", &agent_lines(&status.agents), "No agent is in use here.");
    let search = section("Search", &[search_line(&status.search)], "");
    let lately = section("Lately", &action_lines(&status.activity), "Nothing has been recalled or stopped.");
    agents + &search + &lately + &wrapped(&format!("Next: {}", controls(&status.next)), "      ")
}

/// Returns a title with its indented lines. `controls` escapes control characters, so that none reaches the terminal.
fn section(title: &str, lines: &[String], if_empty: &str) -> String {
    let body: String = lines.iter().map(|line| format!("  {}\n", controls(line))).collect();
    if body.is_empty() { format!("{title}\n  {if_empty}\n\n") } else { format!("{title}\n{body}\n") }
}

fn agent_lines(agents: &[AgentStatus]) -> Vec<String> {
    let width = agents.iter().map(|agent| agent.title.len()).max().unwrap_or_default();
    let lines = |agent: &AgentStatus| {
        [format!("{:width$}  {}", agent.title, hook_state(agent)), format!("{:width$}  {}", "", loads(agent))]
    };
    agents.iter().flat_map(lines).collect()
}

fn hook_state(agent: &AgentStatus) -> String {
    match (agent.hook, agent.last_call) {
        (HookState::SetUp, Some(time)) => format!("hook set up, last called {}", ago(time)),
        (HookState::SetUp, None) => "hook set up, but no call on record".to_owned(),
        (_, Some(time)) => format!("hook not set up here, last called {}", ago(time)),
        (HookState::NotSetUp, None) => format!("hook not set up (`memls init --agent {}`)", agent.name),
        (HookState::Unsupported, None) => "memls has no hook for it".to_owned(),
    }
}

fn loads(agent: &AgentStatus) -> String {
    if agent.loads.is_empty() {
        return "loads nothing at start".to_owned();
    }
    let paths: Vec<_> = agent.loads.iter().map(|file| &file.path).collect();
    let bytes: usize = agent.loads.iter().map(|file| file.bytes).sum();
    let cut = if agent.loads.iter().any(|file| file.is_cut) { ", cut short" } else { "" };
    format!(
        "loads {} (about {}{cut})",
        list_some(&paths, MAX_FILES_NAMED),
        counted(bytes / BYTES_PER_TOKEN, "token")
    )
}

fn search_line(index: &IndexState) -> String {
    let notes = counted(index.notes, "note");
    match &index.model {
        None => format!("{notes} indexed, by words alone (no model)"),
        Some(model) if index.missing_vectors == 0 => {
            format!("{notes} indexed, by words and by meaning ({model})")
        }
        Some(model) => format!("{notes} indexed, by words and so far partly by meaning ({model})"),
    }
}

fn action_lines(actions: &[ActionRow]) -> Vec<String> {
    let shown = || actions.iter().take(MAX_ACTIONS);
    let time_width = shown().map(|action| ago(action.time).len()).max().unwrap_or_default();
    let agent_width = shown().map(|action| action.agent.len()).max().unwrap_or_default();
    let line = |action: &ActionRow| {
        let place = format!("{}:{}", action.path, action.line);
        let what = match (action.kind, action.followed_up) {
            (ActionKind::Recalled, true) => format!("was told {place}, and opened the note"),
            (ActionKind::Recalled, false) => format!("was told {place}"),
            (ActionKind::Stopped, true) => format!("was stopped by {place}, and tried again"),
            (ActionKind::Stopped, false) => format!("was stopped by {place}, and did not try again"),
        };
        format!("{:time_width$}  {:agent_width$} {what}", ago(action.time), action.agent)
    };
    shown().map(line).collect()
}

fn ago(time: Timestamp) -> String {
    const MINUTES_PER_HOUR: usize = 60;
    const MINUTES_PER_DAY: usize = 24 * MINUTES_PER_HOUR;
    let minutes = usize::try_from(Timestamp::now().duration_since(time).as_mins()).unwrap_or_default();
    match minutes {
        0 => "just now".to_owned(),
        1..MINUTES_PER_HOUR => format!("{} ago", counted(minutes, "minute")),
        MINUTES_PER_HOUR..MINUTES_PER_DAY => format!("{} ago", counted(minutes / MINUTES_PER_HOUR, "hour")),
        // `counted` would write "daies".
        _ if minutes / MINUTES_PER_DAY == 1 => "1 day ago".to_owned(),
        _ => format!("{} days ago", minutes / MINUTES_PER_DAY),
    }
}
