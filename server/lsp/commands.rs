//! Carries out `workspace/executeCommand`: the commands, such as `memls.fixAll`, that an editor or a code action
//! runs.

use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{self, Error};

use super::capabilities::{
    APPLY_ACTION, COMMANDS, FIX_ALL, NOTES_ABOUT, REBUILD_INDEX, RESTORE, SEARCH, SHOW_CONTEXT, SHOW_HISTORY,
};
use super::code_actions::ActionKey;
use super::connection::Server;
use super::error::LspError;
use super::session::Session;
use crate::engine::Scope;
use crate::ops::Operation;
use crate::ops::check::fix;
use crate::ops::context::Context;
use crate::ops::notes::index::Index;
use tower_lsp_server::ls_types::*;

impl Server {
    /// Runs one command. Only the first argument counts. It is usually a URI, or an object with `uri` and the
    /// command's options: with `at`, a change's id, `memls.restore` brings back the text from just before that change,
    /// and `quiet` suppresses the message of `memls.showContext`.
    pub async fn execute(&self, params: ExecuteCommandParams) -> jsonrpc::Result<Option<Value>> {
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        let uri = argument.as_str().or(argument.get("uri").and_then(Value::as_str));
        match params.command.as_str() {
            REBUILD_INDEX => {
                self.apply_plan(|session| Ok(Index::default().plan(&session.scope_of(uri)?)?)).await
            }
            FIX_ALL => self.apply_plan(|session| Ok(fix::safe_fixes(&session.scope_of(uri)?))).await,
            APPLY_ACTION => {
                // The key says which of the offered code actions was chosen. The action's edits are planned only now.
                let key: ActionKey = serde_json::from_value(argument.clone())
                    .map_err(|_| Error::invalid_params("memls.applyAction is run by code actions"))?;
                self.apply_plan(|session| session.plan_action(&key)).await
            }
            SEARCH => self.search_command(argument).await,
            NOTES_ABOUT => self.notes_about(uri).await,
            SHOW_HISTORY => self.show_history(uri).await,
            RESTORE => self.restore(uri, argument.get("at").and_then(Value::as_i64)).await,
            SHOW_CONTEXT => {
                let context = self.with_whole_workspace(|session| Ok(session.context(uri))).await?;
                if argument.get("quiet") != Some(&Value::Bool(true)) {
                    self.client.show_message(MessageType::INFO, context.summary()).await;
                }
                // The reply is the command line's JSON, with ready-made text for an editor's extension to show.
                let mut report = context.json();
                if let Some(fields) = report.as_object_mut() {
                    fields.insert("text".into(), json!(context.report()));
                    fields.insert("summary".into(), json!(context.summary()));
                    // This is the folder in which Claude Code keeps the project's memory.
                    fields.insert("project_memory".into(), json!(context.project_memory));
                }
                Ok(Some(report))
            }
            _ => Err(Error::invalid_params(format!("memls has these commands: {}", COMMANDS.join(", ")))),
        }
    }
}

impl Session {
    /// Returns the scope of the note or folder at `uri`. Without a `uri`, it covers every tree.
    fn scope_of(&self, uri: Option<&str>) -> Result<Scope<'_>, LspError> {
        let path = uri.map(|uri| self.path_of(uri).ok_or(LspError::NotAFileUri)).transpose()?;
        Ok(self.live.scope(path.as_deref()))
    }

    /// Returns what an agent loads at the start of a session, in the project that `uri` belongs to.
    fn context(&self, uri: Option<&str>) -> Context {
        let scope = self.live.scope(uri.and_then(|uri| self.path_of(uri)).as_deref());
        Context::of(&scope, scope.cwd)
    }
}
