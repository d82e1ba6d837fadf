//! Hands a planned change to the editor, and tells the user what came of it.
//!
//! `Server::apply_plan` serves commands: memls first writes to disk any file that receives moved text, and the
//! editor applies the rest. `Session::preview` serves requests such as a rename, whose whole edit is the reply.

use std::path::PathBuf;

use serde_json::Value;
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::MessageType;

use super::connection::Server;
use super::error::LspError;
use super::session::{Outgoing, Session};
use crate::change::FileOutcome;
use crate::engine::Scope;
use crate::note::public;
use crate::write::EditorState;
use crate::write::editor::EditsBy;
use crate::write::{self, Planned, Planner};

/// Lets `write/` run `plan` against the open documents, as often as it needs to.
struct SessionPlanner<'a, F> {
    session: &'a mut Session,
    plan: F,
    /// The first file that the last plan changes. It tells `scope` which of the editor's folders the plan is for.
    planned_file: Option<PathBuf>,
}

impl<F: Fn(&Session) -> Result<Planned, LspError>> Planner for SessionPlanner<'_, F> {
    type Error = LspError;

    fn plan(&mut self) -> Result<Planned, LspError> {
        // This plans once more if a file that the plan edits has changed on disk without the watcher's notice.
        // The closure picks the change out of the plan's result, so that its files can be compared with the disk.
        let planned = self
            .session
            .plan_on_current_files(&self.plan, |planned| planned.iter().map(|plan| &plan.change).collect())?;
        self.planned_file = planned.change.files.first().map(|file| file.path.clone());
        Ok(planned)
    }

    fn scope(&self) -> Scope<'_> {
        self.session.live.scope(self.planned_file.as_deref())
    }
}

impl Server {
    /// Plans a command's change, writes memls's part of it, and asks the editor to apply the rest.
    pub async fn apply_plan(
        &self,
        plan: impl Fn(&Session) -> Result<Planned, LspError>,
    ) -> jsonrpc::Result<Option<Value>> {
        let commit = |session: &mut Session| {
            let edits_by = if session.features.applies_edits { EditsBy::Editor } else { EditsBy::Memls };
            let mut planner = SessionPlanner { session, plan, planned_file: None };
            // `prepare` takes the locks and checks the plan. `commit` writes memls's part, and `pending` then waits to
            // be finished or abandoned, as the editor answers.
            let prepared = write::prepare(&mut planner)?;
            let for_editor = edits_by.editors_part(&prepared.planned().change);
            let edit = planner.session.workspace_edit(&for_editor)?;
            let pending = prepared.commit(&planner.scope(), edits_by)?;
            pending.written_paths().for_each(|path| session.live.workspace.refresh(path));
            Ok((pending, for_editor, edit))
        };
        let (pending, for_editor, edit) = self.with_whole_workspace(commit).await?;
        // Nothing is left for the editor if memls has written every file itself.
        if !for_editor.is_empty() {
            let answer = self.client.apply_edit(edit).await;
            if !answer.as_ref().is_ok_and(|answer| answer.applied) {
                // An editor that refuses an edit of several parts may have applied some of them.
                // `Stays` means that the file is only edited, and not moved or deleted.
                let is_one_edit =
                    matches!(for_editor.files.as_slice(), [only] if only.outcome == FileOutcome::Stays);
                // The editor has surely changed nothing only if it answered, and refused a single edit. Otherwise the
                // files that received moved text keep it.
                let editor = if is_one_edit && answer.is_ok() {
                    EditorState::Unchanged
                } else {
                    EditorState::MayBePartlyEdited
                };
                let has_kept_copy = pending.abandon(editor);
                let kept = "; the files that were to receive text have kept a copy of it";
                return Err(LspError::NotApplied(if has_kept_copy { kept } else { "" }).into());
            }
        }
        let planned = pending.finish().planned;
        self.with_session(|session| session.show_outcome(planned)).map(|()| None)
    }
}

impl Session {
    /// Returns a complete change for the editor to apply when it chooses, of which memls writes nothing.
    pub fn preview(
        &mut self,
        plan: impl Fn(&Self) -> Result<Planned, LspError>,
    ) -> Result<Planned, LspError> {
        write::preview(&mut SessionPlanner { session: self, plan, planned_file: None })
    }

    /// Shows the plan's remarks and warnings as messages. An LSP message has a level of its own, so the prefix
    /// "warning: " is removed.
    pub fn show_outcome(&self, planned: Planned) {
        for remark in planned.remarks {
            self.send(Outgoing::Message(MessageType::INFO, remark));
        }
        for warning in planned.warnings {
            let text = public!("{}", warning).map(|text| text.trim_start_matches("warning: ").to_owned());
            self.send(Outgoing::Message(MessageType::WARNING, text));
        }
    }
}
