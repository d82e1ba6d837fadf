//! The triggers of an open note, and the edit that turns a sentence's trigger into a declared one.

use crate::change::Edit;
use crate::loading::triggers::{ActiveTrigger, active_triggers};
use crate::syntax::Span;
use crate::syntax::text::line_at;
use crate::triggers::declared::{NEVER, can_declare};
use crate::triggers::{Effect, Trigger};
use crate::workspace::{NoteId, Tree};

pub(super) fn triggers_in_editor(tree: &Tree, id: NoteId) -> Vec<ActiveTrigger> {
    let info = tree.layout.folder_info(&tree.root);
    active_triggers(tree, id, info.project.as_deref().unwrap_or(&tree.root))
}

/// Returns the edit that declares the command at the cursor, or else the first on its line, as one to refuse every time.
/// `None` if no sentence there forbids a command, or a comment declares it already.
pub(super) fn always_refuse(tree: &Tree, id: NoteId, cursor: usize) -> Option<Edit> {
    let note = tree.note(id);
    let line = line_at(&note.text, cursor);
    let triggers: Vec<Trigger> =
        triggers_in_editor(tree, id).into_iter().map(|active| active.trigger).collect();
    let is_declared = |prose: &Trigger| {
        triggers
            .iter()
            .any(|other| matches!(other.effect, Effect::Never(_)) && other.command() == prose.command())
    };
    let on_line =
        triggers.iter().filter(|trigger| !trigger.is_declared() && line.span().covers(trigger.source));
    // `false` sorts first, so the command at the cursor is preferred.
    let chosen = on_line
        .filter(|trigger| !is_declared(trigger))
        .min_by_key(|trigger| !trigger.source.touches(cursor))?;
    let command = note.slice(chosen.subject);
    if !can_declare(command) {
        return None;
    }
    // The comment goes before a table's last bar or a backslash, which must end the line, and is not put inside code.
    let text_end = Span::locate(&note.text, line.text.trim_end_matches([' ', '\t', '|', '\\'])).end();
    let offset = if note.markdown.is_prose(text_end) { text_end } else { chosen.source.end() };
    Some(Edit::insert(offset, format!(" <!-- {NEVER}: {command} -->")))
}
