//! The server's commands, and how a change reaches the editor without ever putting text at risk.

use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::code_actions::{Ticket, safe_fixes};
use super::server::{Server, refused};
use super::session::Session;
use crate::change::edits::in_style;
use crate::change::{self, Change, Edit, Fate, FileChange, Lock, Plan, Refusal, refuse};
use crate::ide::{context, context_report};
use crate::refactor::index;
use crate::syntax::paths::{name_of, parent_of};
use crate::syntax::text::{BOM, content_start};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree};

const REBUILD_INDEX: &str = "memls.rebuildIndex";
const FIX_ALL: &str = "memls.fixAll";
pub const SHOW_CONTEXT: &str = "memls.showContext";
pub const APPLY_ACTION: &str = "memls.applyAction";
pub const COMMANDS: [&str; 4] = [REBUILD_INDEX, FIX_ALL, SHOW_CONTEXT, APPLY_ACTION];

/// A change that is ready for the editor.
struct Handover {
    /// What is on disk already.
    written: Change,
    edit: Option<WorkspaceEdit>,
    /// With one edit, a refusal means that nothing was applied.
    is_single: bool,
}

impl Server {
    pub async fn execute(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        let uri = argument.as_str().or(argument.get("uri").and_then(Value::as_str)).map(str::to_owned);
        let uri = uri.as_deref();
        match params.command.as_str() {
            REBUILD_INDEX => {
                self.carry_out("Every index is up to date.", |session| {
                    session.for_each_tree(uri, |tree, _| Ok(index::bring_up_to_date(tree)?.change))
                })
                .await
            }
            FIX_ALL => {
                self.carry_out("There is nothing that a safe fix would repair.", |session| {
                    session.for_each_tree(uri, |tree, ids| Ok(safe_fixes(tree, ids)))
                })
                .await
            }
            APPLY_ACTION => {
                let ticket: Ticket = serde_json::from_value(argument.clone())
                    .map_err(|_| Error::invalid_params("memls.applyAction is run by code actions"))?;
                self.carry_out("There is nothing to change.", |session| session.redeem(&ticket)).await
            }
            SHOW_CONTEXT => {
                let report = self.ask_all(|session| Ok(session.context_report(uri))).await?;
                if argument.get("quiet") != Some(&Value::Bool(true)) {
                    self.client
                        .show_message(
                            MessageType::INFO,
                            report.get("summary").and_then(Value::as_str).unwrap_or_default(),
                        )
                        .await;
                }
                Ok(Some(report))
            }
            _ => Err(Error::invalid_params(format!("memls has these commands: {}", COMMANDS.join(", ")))),
        }
    }

    async fn carry_out(&self, if_nothing: &str, plan: impl Fn(&Session) -> Plan) -> Result<Option<Value>> {
        let prepared = self
            .ask_all(|session| {
                session
                    .freshly(&plan, |planned| planned.iter().collect())
                    .and_then(|change| session.hand_over(change))
            })
            .await;
        let outcome = match prepared {
            Ok(Handover { edit: Some(edit), written, is_single }) => {
                self.apply(edit, &written, is_single).await
            }
            Ok(Handover { written, .. }) if written.is_empty() => {
                self.client.show_message(MessageType::INFO, format!("memls: {if_nothing}")).await;
                Ok(())
            }
            other => other.map(drop),
        };
        outcome.map(|()| None)
    }

    async fn apply(&self, edit: WorkspaceEdit, written: &Change, is_single: bool) -> Result<()> {
        let answer = self.client.apply_edit(edit).await;
        if answer.as_ref().is_ok_and(|answer| answer.applied) {
            return Ok(());
        }
        // If some of the edit may have gone through, the new files could hold the only copy.
        let is_undone =
            written.is_empty() || (is_single && answer.is_ok() && write(&reverse(written)).is_ok());
        let left =
            if is_undone { "" } else { "; the files that were to receive text have kept a copy of it" };
        Err(refused(Refusal(format!(
            "the editor did not apply the edit, perhaps because a file changed under it{left}"
        ))))
    }
}

fn write(change: &Change) -> Plan<()> {
    let Some(first) = change.files.first() else { return Ok(()) };
    change::apply(change, &[Lock::take(parent_of(&first.path))?])
}

fn reverse(written: &Change) -> Change {
    let undo = |file: &FileChange| {
        let now = file.new_text();
        let edits = vec![Edit::replace(Span::new(0, now.len()), file.old_text())];
        FileChange {
            path: file.path.clone(),
            before: Some(Arc::new(now)),
            edits,
            fate: if file.before.is_some() { Fate::Stays } else { Fate::Deleted },
            receives: false,
        }
    };
    Change { files: written.files.iter().map(undo).collect() }
}

impl Session {
    /// For the note at `uri` alone, or with none for every note of every tree.
    fn for_each_tree(&self, uri: Option<&str>, plan: impl Fn(&Tree, &[NoteId]) -> Plan) -> Plan {
        let path = uri.and_then(|uri| self.path_of(uri));
        if uri.is_some() && path.is_none() {
            return refuse("the argument is not the URI of a file or a folder");
        }
        if let Some((tree, id)) = path.as_deref().and_then(|path| self.workspace.find(path)) {
            return plan(tree, &[id]);
        }
        let trees = self
            .workspace
            .trees()
            .filter(|tree| path.as_ref().is_none_or(|path| tree.root.starts_with(path)));
        let changes = trees.map(|tree| plan(tree, &tree.ids_by_path())).collect::<Plan<Vec<_>>>()?;
        Ok(Change { files: changes.into_iter().flat_map(|change| change.files).collect() })
    }

    /// Puts on disk whatever receives text. A user may then save only the buffer that the text leaves.
    fn hand_over(&mut self, change: Change) -> Plan<Handover> {
        let goes_to_disk = |file: &FileChange| file.goes_first() || !self.abilities.applies_edits;
        let (first, rest): (Vec<_>, Vec<_>) = change.files.into_iter().partition(goes_to_disk);
        let is_single = matches!(rest.as_slice(), [only] if only.fate == Fate::Stays);
        let edit = (!rest.is_empty()).then(|| self.workspace_edit(&Change { files: rest })).transpose()?;
        let written =
            Change { files: first.into_iter().map(|file| self.against_the_disk(file)).collect::<Plan<_>>()? };
        write(&written)?;
        written.files.iter().for_each(|file| self.workspace.refresh(&file.path));
        Ok(Handover { written, edit, is_single })
    }

    /// A change to an open document, restated for the saved file, whose mark and line endings an editor may hide.
    fn against_the_disk(&self, file: FileChange) -> Plan<FileChange> {
        if !self.documents.contains_key(&file.path) {
            return Ok(file);
        }
        let plain = |text: &str| text.trim_start_matches(BOM).replace("\r\n", "\n").trim_end().to_owned();
        let Some(saved) = self
            .workspace
            .disk()
            .read_saved(&file.path)
            .and_then(|it| it.ok())
            .filter(|saved| plain(saved) == plain(file.old_text()))
        else {
            return refuse(format!(
                "save {} first: it is about to receive text, which must reach the disk",
                name_of(&file.path)
            ));
        };
        let new = in_style(
            &saved,
            &[saved.before(content_start(&saved)), file.new_text().trim_start_matches(BOM)].concat(),
        );
        Ok(FileChange { edits: change::edits::between(&saved, &new), before: Some(saved), ..file })
    }

    fn context_report(&self, uri: Option<&str>) -> Value {
        let path = uri.and_then(|uri| self.path_of(uri));
        let holding = self
            .folders
            .iter()
            .filter(|folder| path.as_ref().is_some_and(|path| path.starts_with(folder)))
            .max();
        let of_tree = || {
            Some(
                self.workspace
                    .find(path.as_ref()?)
                    .map(|(tree, _)| tree)
                    .or(self.workspace.trees().next())?
                    .root
                    .clone(),
            )
        };
        let folder = holding.or(self.folders.first()).cloned().or_else(of_tree).unwrap_or_default();
        let all = if folder.is_absolute() { context::context(&self.workspace, &folder) } else { Vec::new() };
        let mut report = context_report::as_json(&all, &folder);
        let memory = self
            .workspace
            .layout
            .environment
            .project_memory(self.workspace.disk(), &folder)
            .filter(|_| folder.is_absolute());
        let extras = [
            ("text", json!(context_report::text(&all, &folder))),
            ("summary", json!(context_report::summary(&all))),
            ("project_memory", json!(memory)),
        ];
        report
            .as_object_mut()
            .into_iter()
            .for_each(|report| report.extend(extras.clone().map(|(key, value)| (key.to_owned(), value))));
        report
    }
}
