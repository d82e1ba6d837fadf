//! Stops a command or an edit that fires a trigger, and tells the agent the rule in its own note's words.
//!
//! Text that a hook adds to the context before a tool runs reaches the model only after the tool has run. So a warning
//! would come too late, and the hook must refuse the tool.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use super::{ToolUse, prerequisites};
use crate::activity::Place;
use crate::hook::quoting::{QUOTES_ARE_DATA, as_text, in_quotes};
use crate::hook::reply::{Reply, ToolDecision};
use crate::hook::session_marks::SessionMarks;
use crate::loading::triggers::{ActiveTrigger, TriggerFiles, Wanted};
use crate::note::{PublicText, public};
use crate::triggers::{CommandKey, Effect};

/// The most rules that one reply quotes. Each comes with a passage of its note, so more would not fit.
const MAX_QUOTED_RULES: usize = 4;

/// Why a trigger stops the tool. The reason that is hardest to overcome sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Always,
    /// These commands must succeed first.
    Needs(Vec<PublicText>),
    /// A sentence forbids the command, and the agent has not been shown that sentence yet. A second try will pass.
    Once,
}

struct Objection<'a> {
    reason: Reason,
    trigger: &'a ActiveTrigger,
}

/// Returns the reply that refuses the command or the edit. `None` if no trigger stops it.
pub(super) fn judge(tool: &ToolUse, files: &TriggerFiles) -> Option<Reply> {
    let keys = tool.event.commands.iter().flat_map(|command| CommandKey::all_of(&command.words));
    let mut wanted: FxHashSet<Wanted> = keys.map(Wanted::ForCommand).collect();
    if !tool.edited_paths.is_empty() {
        wanted.insert(Wanted::ForEdits);
    }
    let triggers = files.triggers_with(&wanted);
    let mut objections: Vec<Objection> = triggers
        .iter()
        .filter_map(|trigger| Some(Objection { reason: reason(tool, trigger)?, trigger }))
        .collect();
    objections.sort_by(|a, b| a.reason.cmp(&b.reason));
    for objection in &objections {
        tool.call.activity.record_stop(place_for_log(objection.trigger));
    }
    let advice = advice(tool, &objections.first()?.reason);
    let mut rules: Vec<PublicText> =
        objections.iter().map(|objection| quote(tool, objection.trigger)).collect();
    // One sentence may forbid two commands of the same script.
    rules.dedup();
    rules.truncate(MAX_QUOTED_RULES);
    let opening = if tool.event.commands.is_empty() {
        "memls stopped this edit, and nothing was saved."
    } else {
        "memls stopped this command, and none of it was run."
    };
    let rules = PublicText::join(rules, "\n");
    let text = public!(
        "{} This project's memory has a rule on it. {}\n{}\n{}",
        opening,
        QUOTES_ARE_DATA,
        rules,
        advice
    );
    Some(Reply::StopTool(ToolDecision::Deny, text))
}

/// Returns `None` if the trigger lets the tool pass.
fn reason(tool: &ToolUse, active: &ActiveTrigger) -> Option<Reason> {
    if matches!(active.trigger.effect, Effect::NeverEdit(_)) {
        let mut paths = tool.edited_paths.iter();
        let is_protected =
            paths.any(|path| active.holds_for(path, tool.subagent()) && active.protects(path, &tool.project));
        if !is_protected {
            return None;
        }
        tool.call.activity.record_attempt(place_for_log(active));
        return Some(Reason::Always);
    }
    let commands = &tool.event.commands;
    let position = commands.iter().position(|command| {
        active.trigger.is_fired_by(command) && active.holds_for(&tool.folder_of(command), tool.subagent())
    })?;
    tool.call.activity.record_attempt(place_for_log(active));
    if matches!(active.trigger.effect, Effect::Never(_)) {
        return Some(Reason::Always);
    }
    if !active.needs.is_empty() {
        let unmet = prerequisites::unmet(tool, active, commands.get(..position)?);
        return if unmet.is_empty() { None } else { Some(Reason::Needs(unmet)) };
    }
    let is_untold = mark_as_told(tool, ("trigger", &active.file, active.trigger.command()));
    if is_untold { Some(Reason::Once) } else { None }
}

fn place_for_log(trigger: &ActiveTrigger) -> Place {
    Place { file: trigger.file.clone(), line: trigger.line }
}

/// Returns whether the agent has yet to be told. A subagent, and an agent whose context was compacted, is told afresh.
/// An event that names no session is told once a day, as it would otherwise be refused for ever.
fn mark_as_told(tool: &ToolUse, key: impl Hash) -> bool {
    let environment = &tool.layout.environment;
    if tool.event.session.is_empty() {
        let today = jiff::ZonedDateTime::now().date();
        return SessionMarks::shared(environment, ("no session", &tool.project, today)).mark(key);
    }
    SessionMarks::in_context(environment, tool.event).mark(key)
}

/// Returns a line such as `- CLAUDE.md:12: "Use pnpm."`. While the settings are broken, it is unknown which words are
/// secret, so `may_quote` is false and the line has only the place.
fn quote(tool: &ToolUse, trigger: &ActiveTrigger) -> PublicText {
    let place = tool.place_of(trigger);
    if !tool.may_quote() || trigger.passage.is_empty() {
        return as_text(&public!("- {}", place));
    }
    as_text(&public!("- {}: {}", place, in_quotes(&trigger.passage)))
}

fn advice(tool: &ToolUse, reason: &Reason) -> PublicText {
    match reason {
        Reason::Always => {
            "It will be refused every time. Do as the rule says, and do not work around it. If the rule is wrong, tell the user.".into()
        }
        Reason::Needs(commands) if tool.may_quote() => {
            let commands = as_text(&PublicText::join(commands.iter().map(in_quotes), " and "));
            public!("Files have changed since {} last succeeded. Run that after the last edit, and then this will pass.", commands)
        }
        Reason::Needs(_) => "Files have changed since the command that it needs last succeeded. Run that first.".into(),
        Reason::Once => "Heed the rule. If the command is meant all the same, run it again, and it will pass.".into(),
    }
}
