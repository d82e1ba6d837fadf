//! Code actions: each finding's fixes, fix-all, and the refactorings at the cursor.
//!
//! A fix carries its edit. A fix that moves text to another file carries a command instead, since the server must put
//! that text on disk first. A refactoring carries a command too, so that it is planned only once it is chosen.
//!
//! An *offer* is an action as the engine describes it, without LSP types.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::capabilities::{APPLY_ACTION, FIX_ALL_KIND};
use super::error::LspError;
use super::session::Session;
use crate::change::Change;
use crate::ide::actions::ActionKind;
use crate::ops::Planned;
use crate::ops::check::actions::{OfferKind, offers};
use crate::syntax::Span;
use crate::write::exposes;
use tower_lsp_server::ls_types::*;

/// Names an action, so that it can be planned again from the files as they are when it is chosen.
#[derive(Serialize, Deserialize)]
pub struct ActionKey {
    uri: Uri,
    range: Range,
    title: String,
    /// The hash of the document's text when the action was offered.
    hash: String,
}

fn hash_of(text: &str) -> String {
    format!("{:x}", rustc_hash::FxBuildHasher.hash_one(text))
}

fn kind_of(offer: &OfferKind) -> CodeActionKind {
    match offer {
        OfferKind::Fix { .. } => CodeActionKind::QUICKFIX,
        OfferKind::Refactoring(ActionKind::Extract) => CodeActionKind::REFACTOR_EXTRACT,
        OfferKind::Refactoring(ActionKind::Rewrite) => CodeActionKind::REFACTOR_REWRITE,
        OfferKind::FixAll => FIX_ALL_KIND,
    }
}

/// Whether the client asked for actions of this kind, or of one that it is under. Kinds nest by dots: `source`
/// covers `source.fixAll.memls`. An empty `only` asks for all.
fn is_wanted(kind: &CodeActionKind, only: &[CodeActionKind]) -> bool {
    let is_under =
        |asked: &str| asked.is_empty() || format!("{}.", kind.as_str()).starts_with(&format!("{asked}."));
    only.is_empty() || only.iter().any(|asked| is_under(asked.as_str()))
}

impl Session {
    /// Answers `textDocument/codeAction`. A client that takes no edits in actions gets only those with a command.
    pub fn code_actions(&mut self, params: &CodeActionParams) -> Option<CodeActionResponse> {
        let plan = |session: &Self| session.actions_with_changes(params);
        // The second closure lists the changes that the actions carry. If the server's copy of a file in those changes
        // is out of date, the actions are planned again.
        let actions = self.plan_on_current_files(plan, |all| {
            all.iter().flatten().flat_map(|(_, change)| change).collect()
        })?;
        let converted = actions.into_iter().filter_map(|(mut action, change)| {
            // An action that this editor could not carry out is not offered.
            action.edit = change.map(|change| self.workspace_edit(&change)).transpose().ok()?;
            if self.features.action_literals { Some(action.into()) } else { action.command.map(Into::into) }
        });
        Some(converted.collect())
    }

    /// Returns each action with the change that it is to carry. One with no change has a command.
    fn actions_with_changes(&self, params: &CodeActionParams) -> Option<Vec<(CodeAction, Option<Change>)>> {
        let uri = &params.text_document.uri;
        let features = self.features;
        let (tree, id) = self.note_at(uri)?;
        let note = tree.note(id);
        let scope = self.live.scope(Some(&tree.note(id).path));
        let positions = self.positions_in(note);
        let hash = hash_of(&note.text);
        let mut actions = Vec::new();
        let mut titles = BTreeSet::new();
        for offer in offers(&scope, tree, id, self.span(note, params.range)) {
            let title = offer.title.escaped().to_string();
            let kind = kind_of(&offer.kind);
            let (finding, is_preferred) = match &offer.kind {
                OfferKind::Fix { finding, is_preferred } => (Some(finding), *is_preferred),
                _ => (None, false),
            };
            // Several findings may offer a fix of one title. It is listed once, but a finding's preferred fix
            // always is.
            let is_new = titles.insert(title.clone()) || is_preferred;
            if !is_new || !is_wanted(&kind, params.context.only.as_deref().unwrap_or_default()) {
                continue;
            }
            let is_refactoring = matches!(offer.kind, OfferKind::Refactoring(_));
            let mut change = None;
            // The change is planned now if the action is to carry it. Without `applies_edits` the server cannot send an
            // edit later, so a command could do nothing, and every action must carry its change. Otherwise only a fix
            // does, and only if the client accepts an edit inside an action (`action_literals`).
            if !features.applies_edits || (features.action_literals && !is_refactoring) {
                // An offer that is refused, or would change nothing, is left out of the menu.
                let Some(planned) = offer.change(&scope, tree).ok().filter(|change| !change.is_empty())
                else {
                    continue;
                };
                // Only a command can write a file before the editor applies the rest. And only a command can refuse
                // to let git-ignored text reach a file that git sees, and say why. An edit that stays within the note
                // moves no text to another file, so it needs no such check.
                let receives_moved_text = planned.files.iter().any(|file| file.is_written_first());
                let leaves_note =
                    planned.files.iter().any(|file| file.path != note.path || file.new_path().is_some());
                let needs_command = receives_moved_text || (leaves_note && exposes(&scope, &planned));
                change = (!needs_command).then_some(planned);
            }
            // The action needs a command, but the server could not send this client the command's edit.
            if change.is_none() && !features.applies_edits {
                continue;
            }
            let range =
                // The key points at the finding's start, so that planning again finds the same offer.
                finding.map_or(params.range, |finding| positions.range(Span::at(finding.span.start())));
            let key = ActionKey { uri: uri.clone(), range, title: title.clone(), hash: hash.clone() };
            let command = || Command::new(title.clone(), APPLY_ACTION.into(), Some(vec![json!(key)]));
            let action = CodeAction {
                command: change.is_none().then(command),
                title,
                kind: Some(kind),
                diagnostics: finding.map(|finding| vec![self.diagnostic(&positions, finding)]),
                is_preferred: (is_preferred && features.preferred_actions).then_some(true),
                ..Default::default()
            };
            actions.push((action, change));
        }
        if is_wanted(&CodeActionKind::SOURCE, params.context.only.as_deref().unwrap_or_default()) {
            // These are about the file's earlier versions. Each is a command.
            actions.extend(self.history_actions(uri).into_iter().map(|action| (action, None)));
        }
        Some(actions)
    }

    /// Plans the action that the user chose. Fails if the document has changed since, or the action is no longer
    /// offered.
    pub fn plan_action(&self, key: &ActionKey) -> Result<Planned, LspError> {
        let unchanged = self.note_at(&key.uri).filter(|(tree, id)| hash_of(&tree.note(*id).text) == key.hash);
        let (tree, id) = unchanged.ok_or(LspError::FileChanged)?;
        let scope = self.live.scope(Some(&tree.note(id).path));
        let offers = offers(&scope, tree, id, self.span(tree.note(id), key.range));
        let offer =
            offers.iter().find(|offer| *offer.title.escaped() == key.title).ok_or(LspError::OfferGone)?;
        Ok(offer.choose(&scope, tree)?)
    }
}
