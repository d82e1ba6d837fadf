//! Lists the triggers that hold in a project, for `memls triggers`.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use super::replay::{Firing, Replay};
use super::{open_options, start_folder};
use crate::engine::Snapshot;
use crate::host::{Environment, HOSTS};
use crate::loading::triggers::{ActiveTrigger, Audience, TriggerFiles, Wanted};
use crate::note::{PublicText, public_struct};
use crate::ops::error::Result;
use crate::ops::sessions::{SessionsError, warnings_of};
use crate::progress::Progress;
use crate::sessions::{Listed, ProjectSessions};
use crate::write::Warning;
use crate::write::warnings::unread_files;

pub struct TriggerList {
    /// Whether the settings turn all triggers off.
    pub is_off: bool,
    pub rows: Vec<Row>,
    /// How many sessions were replayed.
    pub replayed_sessions: usize,
    pub warnings: Vec<Warning>,
}

/// One trigger, with the fields that the JSON output has.
#[derive(Serialize)]
pub struct Row {
    /// `prose` for a sentence, or else the sort of comment: `never`, `never-edit` or `before`.
    pub kind: &'static str,
    /// The command, or the glob of protected files.
    pub subject: PublicText,
    /// For a `before` trigger, the commands that must succeed first.
    pub needs: Vec<PublicText>,
    pub summary: PublicText,
    pub path: PublicText,
    pub line: usize,
    /// The note's words that the agent is shown when it is stopped.
    pub passage: PublicText,
    /// The folder to which the trigger is limited, if any.
    pub folder: Option<PublicText>,
    /// The subagent to which the trigger is limited, if any.
    pub subagent: Option<PublicText>,
    /// Where it would have stopped an agent, the latest first. `None` unless a replay was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firings: Option<Vec<Firing>>,
}

public_struct!(Row: kind, subject, needs, summary, path, line, passage, folder, subagent, firings);

/// The arguments of `memls triggers`.
pub struct Request {
    /// A folder of the project, or `None` for the working folder.
    pub path: Option<PathBuf>,
    pub replays: bool,
}

/// Lists the triggers of the project and the user's own.
pub fn list(environment: &Environment, request: &Request, progress: &dyn Progress) -> Result<TriggerList> {
    let snapshot = Snapshot::open(environment, &open_options(&request.path))?;
    let scope = snapshot.scope();
    let layout = &snapshot.workspace.layout;
    let start = start_folder(&scope);
    let project = layout.project_of(&start);
    // The hook also finds triggers with `TriggerFiles::find`, so this list has just what the hook acts on. Here it is
    // given every host and every folder with memory.
    let folders: Vec<PathBuf> = snapshot.workspace.trees().map(|tree| tree.root.clone()).collect();
    let files = TriggerFiles::find(
        layout,
        &Audience { hosts: HOSTS, subagent: None, project: &project, folders: &folders },
    );
    let mut triggers = files.triggers_with(&[Wanted::Any].into_iter().collect());
    triggers.sort_by(|a, b| a.file.cmp(&b.file));
    let is_off = layout.settings_at(&start).are_triggers_off;
    triggers.retain(|_| !is_off);
    let row = |active: &ActiveTrigger| Row {
        firings: None,
        kind: active.trigger.kind(),
        summary: active.summary(),
        path: scope.name(&active.file),
        line: active.line,
        folder: active.folder.as_ref().map(|folder| scope.name(folder)),
        subagent: active.subagent.as_ref().map(PublicText::from_outside),
        subject: active.subject.clone(),
        needs: active.needs.clone(),
        passage: active.passage.clone(),
    };
    let rows = triggers.iter().map(row).collect();
    let mut list = TriggerList { is_off, rows, replayed_sessions: 0, warnings: unread_files(&scope) };
    if request.replays && !triggers.is_empty() {
        let sessions = ProjectSessions::of(layout, &start).ok_or(SessionsError::TurnedOff)?;
        list.add_firings(&triggers, &sessions, progress);
    }
    Ok(list)
}

impl TriggerList {
    /// Replays the sessions against `triggers`, which are those of the rows.
    fn add_firings(
        &mut self,
        triggers: &[ActiveTrigger],
        sessions: &ProjectSessions,
        progress: &dyn Progress,
    ) {
        let listing = sessions.list(progress);
        let firings_by_trigger = |listed: &Listed| {
            let session = listed.read();
            let replay = Replay::of(sessions.layout, &sessions.project, &session);
            triggers.iter().map(|trigger| replay.firings(trigger)).collect()
        };
        let by_session: Vec<Vec<Vec<Firing>>> = listing.sessions.par_iter().map(firings_by_trigger).collect();
        self.rows.iter_mut().for_each(|row| row.firings = Some(Vec::new()));
        // The listing has the latest session first.
        for by_trigger in by_session {
            for (row, firings) in self.rows.iter_mut().zip(by_trigger) {
                row.firings.get_or_insert_default().extend(firings.into_iter().rev());
            }
        }
        self.replayed_sessions = listing.sessions.len();
        self.warnings = warnings_of(&listing);
    }
}
