//! Lists the triggers that hold in a project, for `memls triggers`.

use std::path::PathBuf;

use serde::Serialize;

use super::{open_options, start_folder};
use crate::engine::Snapshot;
use crate::host::{Environment, HOSTS};
use crate::loading::triggers::{ActiveTrigger, Audience, TriggerFiles, Wanted};
use crate::note::{PublicText, public_struct};
use crate::ops::error::Result;

pub struct TriggerList {
    /// Whether the settings turn all triggers off.
    pub is_off: bool,
    pub rows: Vec<Row>,
}

/// One trigger. `cli/args/check.rs` describes the fields, which are those of the JSON.
#[derive(Serialize)]
pub struct Row {
    pub kind: &'static str,
    pub subject: PublicText,
    pub needs: Vec<PublicText>,
    pub summary: PublicText,
    pub path: PublicText,
    pub line: usize,
    pub passage: PublicText,
    pub folder: Option<PublicText>,
    pub subagent: Option<PublicText>,
}

public_struct!(Row: kind, subject, needs, summary, path, line, passage, folder, subagent);

/// Lists the triggers of the project that `path`, or the working folder, is in, and the user's own.
pub fn list(environment: &Environment, path: &Option<PathBuf>) -> Result<TriggerList> {
    let snapshot = Snapshot::open(environment, &open_options(path))?;
    let scope = snapshot.scope();
    let layout = &snapshot.workspace.layout;
    let start = start_folder(&scope);
    let project = layout.project_of(&start);
    // The hook's own search is asked about every folder with memory, so that the list has just what the hook acts on.
    let folders: Vec<PathBuf> = snapshot.workspace.trees().map(|tree| tree.root.clone()).collect();
    let files = TriggerFiles::find(
        layout,
        &Audience { hosts: HOSTS, subagent: None, project: &project, folders: &folders },
    );
    let mut triggers = files.triggers_with(&[Wanted::Any].into_iter().collect());
    triggers.sort_by(|a, b| a.file.cmp(&b.file));
    let row = |active: ActiveTrigger| Row {
        kind: active.trigger.kind(),
        summary: active.summary(),
        path: scope.name(&active.file),
        line: active.line,
        folder: active.folder.map(|folder| scope.name(&folder)),
        subagent: active.subagent.map(PublicText::from_outside),
        subject: active.subject,
        needs: active.needs,
        passage: active.passage,
    };
    let is_off = layout.settings_at(&start).are_triggers_off;
    Ok(TriggerList { is_off, rows: triggers.into_iter().filter(|_| !is_off).map(row).collect() })
}
