//! Asks the agent to write down its session: once after real work, and again when its context is filling up, as a
//! compaction will then lose the details. If the project keeps its memory in ConKeeper's format, the agent is asked to
//! update those files and run `memls sync --auto`. Otherwise it is asked for a recap.
//!
//! Throughout, `room` is the number of bytes that the hook's reply can still take.

use std::path::PathBuf;

use super::{draft, work};
use crate::dialect::conkeeper::{ACTIVE_CONTEXT, CONFIG, SyncSettings};
use crate::hook::call::HookCall;
use crate::hook::quoting::as_text;
use crate::hook::reply::paragraphs;
use crate::hook::session_marks::SessionMarks;
use crate::host::Moment;
use crate::note::{Note, PublicText, public};
use crate::sessions::ProjectSessions;
use crate::workspace::usual_folders::memory_folders;

/// How full the context must be for a request, unless `auto_sync_threshold` is set. It is ConKeeper's default too.
const USUAL_THRESHOLD_PERCENT: u64 = 60;
/// The length of a request, roughly, without the drafted summary of the session that follows it.
const MIN_ROOM_BYTES: usize = 500;
/// The key of the mark that a session gets once the agent has been asked to write it down, or has done so unasked.
const WORK_IS_COVERED: &str = "work is covered";
/// The key of the mark that a context gets once the agent has been asked because that context was full.
const ASKED_WHEN_FULL: &str = "asked when full";

/// How a project wants its sessions written down.
struct Routine {
    /// The root of ConKeeper's tree, if the project has one.
    conkeeper_root: Option<PathBuf>,
    sync: SyncSettings,
    asks_after_work: bool,
}

/// Takes note of a tool that has run, and returns the request if the context has just become full.
pub fn after_tool(call: &HookCall, room: usize) -> Option<PublicText> {
    let routine = Routine::of(call)?;
    let marks = SessionMarks::in_session(&call.workspace.layout.environment, &call.event);
    if routine.asks_after_work && marks.is_new(WORK_IS_COVERED) {
        work::record(call, &marks);
        let is_recap =
            |command| work::runs(command, "memls", "recap") || work::runs(command, "memls", "sync");
        if call.event.failure_output.is_none() && call.event.commands.iter().any(is_recap) {
            marks.mark(WORK_IS_COVERED);
        }
    }
    routine.ask_if_full(call, room)
}

/// Returns the request, if one is due at the end of a turn.
pub fn at_stop(call: &HookCall, room: usize) -> Option<PublicText> {
    let routine = Routine::of(call)?;
    routine.ask_if_full(call, room).or_else(|| routine.ask_if_worked(call, room))
}

impl Routine {
    /// Returns `None` unless requests are turned on, by `[hook] recap` or by ConKeeper's `auto_sync_threshold`.
    fn of(call: &HookCall) -> Option<Self> {
        let layout = &call.workspace.layout;
        let settings = layout.settings_at(&call.event.cwd);
        let project = layout.project_of(&call.event.cwd);
        let mut roots = memory_folders().map(|name| project.join(name));
        let conkeeper_root = roots.find(|root| layout.disk.exists(&root.join(ACTIVE_CONTEXT)));
        let config = conkeeper_root.as_ref().and_then(|root| layout.read(&root.join(CONFIG))?.ok());
        let sync = config.map(|text| SyncSettings::of(&Note::of_text(&text, &settings.scanner)));
        let sync = sync.unwrap_or_default();
        if !settings.asks_for_recap && sync.threshold_percent.is_none() {
            return None;
        }
        Some(Self { conkeeper_root, sync, asks_after_work: settings.asks_for_recap })
    }

    fn ask_if_worked(&self, call: &HookCall, room: usize) -> Option<PublicText> {
        let marks = SessionMarks::in_session(&call.workspace.layout.environment, &call.event);
        // `mark` sets the mark, and is true only the first time, so it is tested last.
        if !self.asks_after_work
            || room < MIN_ROOM_BYTES
            || !work::is_real(&marks)
            || !marks.mark(WORK_IS_COVERED)
        {
            return None;
        }
        self.request(call, &"This session has done real work.".into(), room)
    }

    fn ask_if_full(&self, call: &HookCall, room: usize) -> Option<PublicText> {
        let HookCall { workspace, event, .. } = call;
        let environment = &workspace.layout.environment;
        let marks = SessionMarks::in_context(environment, event);
        // A subagent's context cannot be measured, as its events name the main agent's transcript. Without a session
        // id no mark is kept, so the request would be repeated at every event.
        if !event.subagent.is_empty() || event.session.is_empty() || !marks.is_new(ASKED_WHEN_FULL) {
            return None;
        }
        // A request that the reply has no room for can wait for the next event.
        let percent = self.percent_full(call).filter(|_| room >= MIN_ROOM_BYTES)?;
        let is_full = percent >= self.sync.threshold_percent.unwrap_or(USUAL_THRESHOLD_PERCENT);
        // If ConKeeper's plugin is running, its own hook makes this request.
        let is_left_to_plugin = || self.conkeeper_root.is_some() && call.runs_conkeeper_plugin();
        if !is_full || is_left_to_plugin() || !marks.mark(ASKED_WHEN_FULL) {
            return None;
        }
        SessionMarks::in_session(environment, event).mark(WORK_IS_COVERED);
        self.request(call, &public!("Your context is {}% full.", percent as usize), room)
    }

    /// Returns `None` if the transcript cannot be read, or has no count of tokens since the last compaction.
    fn percent_full(&self, call: &HookCall) -> Option<u64> {
        let event = &call.event;
        let sessions = ProjectSessions::of(&call.workspace.layout, &event.cwd)?;
        let used = sessions.context_use(event.host, event.transcript.as_ref()?)?;
        // The context's size comes from ConKeeper's settings, or else the event, or else the transcript.
        let window = self.sync.context_window_tokens.or(event.context_window_tokens).or(used.limit);
        let percent =
            used.tokens.saturating_mul(100).checked_div(window.unwrap_or(event.host.usual_context_tokens))?;
        Some(percent.min(100))
    }

    fn request(&self, call: &HookCall, occasion: &PublicText, room: usize) -> Option<PublicText> {
        let cwd = &call.event.cwd;
        let task = match &self.conkeeper_root {
            Some(root) => public!(
                "Sync this project's memory: bring active-context.md and progress.md in {} up to date, and run \
                 `memls sync --auto --root {}`. Change no other file there, and leave the corrections queue for the user.",
                as_text(&PublicText::path(cwd, root)),
                as_text(&PublicText::argument(cwd, root))
            ),
            None => "This project keeps a recap of each session. Pipe the summary below to `memls new recap` (with \
                --home for Claude Code's own memory), with what you learned and what is left to do."
                .into(),
        };
        let then = if call.event.moment == Moment::Stop { "" } else { " Then go on with your task." };
        let request = public!("memls: {} {}{}", occasion, task, then);
        let mut summary = draft::of_session(call, room.saturating_sub(request.len()));
        if self.conkeeper_root.is_none() {
            summary.get_or_insert_with(|| draft::EMPTY_FORM.into());
        }
        paragraphs([Some(request), summary])
    }
}
