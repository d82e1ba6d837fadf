//! What a hook that runs memls looks like in a host's settings, and which ones a host still lacks.
//!
//! A host's `Wiring` says which of two forms it reads:
//!
//! ```text
//! Grouped  {"hooks": {"PreToolUse": [{"matcher": "Write", "hooks": [{"type": "command", "command": "…"}]}]}}
//! Flat     {"version": 1, "hooks": {"preToolUse": [{"matcher": "Write", "type": "command", "command": "…"}]}}
//! ```
//!
//! An *item* is one member of an event's list. Its matcher is a regular expression for the tools that it runs for.

use regex::Regex;
use serde_json::{Value, json};

use crate::host::{HookForm, Host, Moment, Timeout, Wiring};

/// The hook takes a small part of this. A host that gives up lets the write through, so a slow machine gets room.
const TIMEOUT_SECONDS: u32 = 30;
const BARE_COMMAND: &str = "memls hook";
/// The commands that earlier versions of `init` wrote. Each fails on some platform.
pub const OUTDATED_COMMANDS: [&str; 2] =
    [BARE_COMMAND, "command -v memls >/dev/null 2>&1 || exit 0; exec memls hook"];

/// Returns the hook's command. The settings are shared, so it runs in both a POSIX shell and PowerShell. It succeeds
/// without memls too, as a host can take a failed hook for a refusal of the tool call.
pub fn command(host: &Host, wiring: &Wiring) -> String {
    let run = format!("{BARE_COMMAND} --agent {}", host.name);
    if !wiring.shows_standard_error {
        return format!("{run}; exit 0");
    }
    // This host shows the user a hook's standard error, so the shell's "memls: not found" must be hidden. The two
    // shells have no way to do that in common, so each gets a half of the line that the other takes for a comment.
    // PowerShell's half lies between the backticks.
    format!("echo `# | Out-Null; try {{ {run} }} catch {{}}; exit 0 #` >/dev/null; {run} 2>/dev/null; exit 0")
}

/// A hook's time limit, as a host's settings have it.
pub struct TimeoutSetting {
    pub key: &'static str,
    pub value: u32,
}

pub fn timeout(wiring: &Wiring) -> TimeoutSetting {
    match wiring.timeout {
        Timeout::Seconds(key) => TimeoutSetting { key, value: TIMEOUT_SECONDS },
        Timeout::Milliseconds(key) => TimeoutSetting { key, value: TIMEOUT_SECONDS * 1000 },
    }
}

/// An item that `init` writes.
pub struct Item {
    pub event: String,
    /// It is empty if the hook runs whatever the tool.
    pub matcher: String,
}

impl Item {
    pub fn to_json(&self, host: &Host, wiring: &Wiring) -> String {
        let TimeoutSetting { key, value } = timeout(wiring);
        let hook =
            format!(r#""type": "command", "command": {}, "{key}": {value}"#, json!(command(host, wiring)));
        let matcher = if self.matcher.is_empty() {
            String::new()
        } else {
            format!(r#""matcher": {}, "#, json!(self.matcher))
        };
        if wiring.hook_form == HookForm::Flat {
            format!("{{{matcher}{hook}}}")
        } else {
            format!(r#"{{{matcher}"hooks": [{{{hook}}}]}}"#)
        }
    }

    /// Returns the grouped form as TOML tables.
    pub fn to_toml(&self, host: &Host, wiring: &Wiring) -> String {
        let TimeoutSetting { key, value } = timeout(wiring);
        let event = &self.event;
        let command = json!(command(host, wiring));
        let matcher = if self.matcher.is_empty() {
            String::new()
        } else {
            format!("matcher = {}\n", json!(self.matcher))
        };
        format!(
            "[[hooks.{event}]]\n{matcher}[[hooks.{event}.hooks]]\ntype = \"command\"\ncommand = {command}\n{key} = {value}\n"
        )
    }
}

/// A hook in the settings that runs memls, whoever wrote it.
pub struct Hook {
    pub item: Item,
    /// The position of the hook's item in the event's list.
    pub item_position: usize,
    /// The hook's position in the item's `hooks`. `None` in the flat form, where the item is the hook.
    pub position_in_group: Option<usize>,
    /// The command, with its `args` if it has any.
    pub command: String,
}

impl Hook {
    fn runs_for(&self, tool: &str) -> bool {
        let matcher = &self.item.matcher;
        // Claude Code also takes a list, such as `Write, Edit`.
        matches!(&**matcher, "" | "*")
            || matcher.split(',').any(|name| name.trim() == tool)
            || Regex::new(&format!("^(?:{matcher})$")).is_ok_and(|it| it.is_match(tool))
    }
}

/// Returns the hooks that run memls, in either form. `hooks` is the value of that key in the settings.
pub fn memls_hooks(hooks: &Value) -> Vec<Hook> {
    let mut found = Vec::new();
    for (event, items) in hooks.as_object().into_iter().flatten() {
        for (item_position, item) in items.as_array().into_iter().flatten().enumerate() {
            let matcher = item.get("matcher").and_then(Value::as_str).unwrap_or_default();
            let group = item.get("hooks").and_then(Value::as_array).into_iter().flatten();
            // The item itself is tried last, as in the flat form it is the hook.
            for (position_in_group, hook) in
                group.enumerate().map(|(at, hook)| (Some(at), hook)).chain([(None, item)])
            {
                let command = command_line(hook);
                // A hook written by hand may read `"C:\bin\memls.exe" hook`.
                if command.replace(['"', '\''], "").replace(".exe", "").contains(BARE_COMMAND) {
                    let item = Item { event: event.clone(), matcher: matcher.to_owned() };
                    found.push(Hook { item, item_position, position_in_group, command });
                }
            }
        }
    }
    found
}

/// Returns a hook's command as one line. `{"command": "memls", "args": ["hook"]}` gives `memls "hook"`, which is thus
/// not taken for a command that `init` wrote.
fn command_line(hook: &Value) -> String {
    let mut line = hook.get("command").and_then(Value::as_str).unwrap_or_default().to_owned();
    for argument in hook.get("args").and_then(Value::as_array).into_iter().flatten() {
        line += &format!(" {argument}");
    }
    line
}

/// Returns an item for each of the host's events that has no hook among `present`, or whose hooks miss a tool that
/// memls must hear of. `writers` are the host's tools that write files.
pub fn missing_items(host: &Host, writers: &[&str], present: &[Hook]) -> Vec<Item> {
    let mut missing = Vec::new();
    for &(event, moment) in host.events {
        let at_event: Vec<&Hook> = present.iter().filter(|hook| hook.item.event == event).collect();
        let mut tools = tools_at(moment, host, writers);
        tools.retain(|tool| !at_event.iter().any(|hook| hook.runs_for(tool)));
        // An event that has no tools needs one hook, without a matcher.
        if at_event.is_empty() || !tools.is_empty() {
            missing.push(Item { event: event.to_owned(), matcher: tools.join("|") });
        }
    }
    missing
}

/// Returns the tools for which the hook must run at a moment.
fn tools_at<'a>(moment: Moment, host: &Host, writers: &[&'a str]) -> Vec<&'a str> {
    match moment {
        Moment::BeforeWrite => [writers, host.shell_tools, host.subagent_tools].concat(),
        // A host may have one event for the end of every tool, so this hook must hear of reads too.
        Moment::AfterWrite => [writers, host.shell_tools, host.read_tools].concat(),
        Moment::AfterShell => host.shell_tools.to_vec(),
        Moment::Delegation => host.subagent_tools.to_vec(),
        Moment::AfterRead => host.read_tools.to_vec(),
        // This event has no tool. Its matcher is compared with the payload's `trigger`, the cause of the compaction.
        Moment::Compaction => Vec::from_iter(host.compaction_trigger),
        Moment::SessionStart | Moment::SubagentStart | Moment::Stop | Moment::Prompt => Vec::new(),
    }
}
