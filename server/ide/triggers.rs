//! The triggers of an open note, and the edit that turns a sentence's trigger into a declared one.

use crate::change::Edit;
use crate::loading::triggers::{ActiveTrigger, active_triggers};
use crate::syntax::Span;
use crate::syntax::text::line_at;
use crate::triggers::declared::{NEVER, can_declare};
use crate::triggers::{Effect, Trigger};
use crate::workspace::{NoteId, Tree};

/// Returns the note's triggers that hold for some agent in its tree's project. A tree that is in no project stands in
/// for the project itself.
pub(super) fn triggers_in_editor(tree: &Tree, id: NoteId) -> Vec<ActiveTrigger> {
    let info = tree.layout.folder_info(&tree.root);
    active_triggers(tree, id, info.project.as_deref().unwrap_or(&tree.root))
}

/// Returns the edit that adds a comment such as `<!-- memls-never: git stash -->` to a sentence that forbids the
/// command. The sentence alone stops the command once a session, and the comment stops it every time. The command is
/// the one at the cursor, or else the first on its line. `None` if the line forbids none that lacks such a comment.
pub(super) fn always_refuse(tree: &Tree, id: NoteId, cursor: usize) -> Option<Edit> {
    let note = tree.note(id);
    let line = line_at(&note.text, cursor);
    let triggers: Vec<Trigger> =
        triggers_in_editor(tree, id).into_iter().map(|active| active.trigger).collect();
    let has_never_comment = |prose: &Trigger| {
        triggers
            .iter()
            .any(|other| matches!(other.effect, Effect::Never(_)) && other.command() == prose.command())
    };
    let on_line =
        triggers.iter().filter(|trigger| !trigger.is_declared() && line.span().covers(trigger.source));
    // `false` sorts first, so the command at the cursor is preferred.
    let chosen = on_line
        .filter(|trigger| !has_never_comment(trigger))
        .min_by_key(|trigger| !trigger.source.touches(cursor))?;
    let command = note.slice(chosen.subject);
    if !can_declare(command) {
        return None;
    }
    // The comment goes at the end of the line, but before a table's last `|` or a backslash, which must stay last. If
    // that place is inside code, the comment goes right after the trigger instead.
    let text_end = Span::locate(&note.text, line.text.trim_end_matches([' ', '\t', '|', '\\'])).end();
    let offset = if note.markdown.is_prose(text_end) { text_end } else { chosen.source.end() };
    Some(Edit::insert(offset, format!(" <!-- {NEVER}: {command} -->")))
}
