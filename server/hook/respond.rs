//! What an agent is told at each of its hook events.

use std::path::Path;

pub use super::before_write::WriteDecision;
use super::recall::UsedFiles;
use super::session_marks::SessionMarks;
use super::watch::Watch;
use super::{after_write, before_write, linked_paths, notices, recall, session_marks, session_start, stop};
use crate::engine::{OpenOptions, Snapshot};
use crate::history::Observed;
use crate::host::Purpose;
use crate::host::{Environment, Event, Moment, is_readable_name};
use crate::note::PublicText;
use crate::syntax::paths::name_of;
use crate::workspace::Workspace;
use crate::workspace::settings::is_settings_file;

pub enum Reply {
    StopWrite(WriteDecision, PublicText),
    /// Text for the model to read.
    Context(PublicText),
    /// The agent is to do this before it ends its turn.
    KeepGoing(PublicText),
}

/// Returns the reply, which is `None` when all is well, and warnings for the user.
pub fn respond(environment: &Environment, event: &mut Event) -> (Option<Reply>, Vec<PublicText>) {
    if matches!(event.moment, Moment::BeforeWrite | Moment::AfterWrite) && event.writes.is_empty() {
        return (None, Vec::new());
    }
    let mut snapshot = match Snapshot::open(&environment.serving(&event.cwd), &OpenOptions::on_demand()) {
        Ok(snapshot) => snapshot,
        Err(error) => return (None, vec![PublicText::from_outside(error)]),
    };
    let workspace = &mut snapshot.workspace;
    for write in &mut event.writes {
        write.find_file(workspace.disk(), &event.cwd, |path| workspace.layout.is_left_out(path));
        write.path = linked_paths::name_in_memory(&workspace.layout, &write.path);
    }
    if event.loses_context {
        SessionMarks::in_context(&workspace.layout.environment, event).forget();
    }
    // Recall is about every file, and the rest only about memory.
    let used = UsedFiles::by(workspace, event);
    event.writes.retain(|write| {
        let leaves_memory =
            write.from.as_ref().is_some_and(|from| workspace.layout.dedicated_root(from).is_some());
        leaves_memory || may_be_guarded(workspace, &write.path)
    });
    let mut watch = Watch::new(&workspace.layout, &event.cwd);
    let reply = reply(workspace, &mut watch, event, used);
    let history_warning = watch.take_warning();
    let reply = notices::add_to(reply, workspace, event, history_warning.clone());
    let warnings = Vec::from_iter(history_warning);
    snapshot.abandon();
    (reply, warnings)
}

fn reply(workspace: &mut Workspace, watch: &mut Watch, event: &Event, used: UsedFiles) -> Option<Reply> {
    match event.moment {
        Moment::BeforeWrite => {
            let objection = before_write::judge(workspace, event);
            watch.before_write(workspace, event);
            objection.map(|(decision, why)| Reply::StopWrite(decision, why))
        }
        Moment::AfterWrite => {
            event.writes.iter().for_each(|write| workspace.load(&write.path));
            let changes = watch.after_write(workspace, event);
            after_tool(workspace, event, used, &changes)
        }
        Moment::AfterShell => {
            let changes = watch.after_unseen_writes(&workspace.layout, event);
            after_tool(workspace, event, used, &changes)
        }
        Moment::AfterRead => recall::after_tool(workspace, event, &used, "").map(Reply::Context),
        Moment::Prompt => recall::at_prompt(workspace, event).map(Reply::Context),
        Moment::Compaction => None,
        Moment::SessionStart => {
            session_marks::remove_old_sessions(&workspace.layout.environment);
            let large = session_start::load(workspace, &event.cwd);
            let report = session_start::report(workspace, &large, &event.cwd);
            watch.at_session_start(workspace, event, &large);
            report.map(Reply::Context)
        }
        // An agent that was kept going once may stop. What it changed meanwhile is told at the next event.
        Moment::Stop if event.is_retry => None,
        Moment::Stop => {
            let changes = watch.after_unseen_writes(&workspace.layout, event);
            let report = after_write::report(workspace, event, &changes);
            paragraphs([report, stop::recap_request(workspace, event)]).map(Reply::KeepGoing)
        }
    }
}

fn after_tool(
    workspace: &mut Workspace,
    event: &Event,
    used: UsedFiles,
    changes: &[Observed],
) -> Option<Reply> {
    let report = after_write::report(workspace, event, changes);
    let used = used.with_created(changes);
    let recalled = recall::after_tool(workspace, event, &used, report.as_deref().unwrap_or_default());
    paragraphs([report, recalled]).map(Reply::Context)
}

/// Joins the parts that there are. Returns `None` if there is none.
pub fn paragraphs(parts: impl IntoIterator<Item = Option<PublicText>>) -> Option<PublicText> {
    let parts: Vec<PublicText> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| PublicText::join(parts, "\n"))
}

/// Any file at all can reach the agent through an import.
fn may_be_guarded(workspace: &mut Workspace, path: &Path) -> bool {
    let layout = &workspace.layout;
    if matches!(layout.purpose_of(path), None | Some(Purpose::Misnamed))
        && layout.dedicated_root(path).is_none()
    {
        workspace.load_importers(path);
    }
    is_readable_name(name_of(path)) || is_settings_file(path) || workspace.is_imported(path)
}
