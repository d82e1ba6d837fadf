//! The editor's inlay hints and code lenses: a note's size, its backlinks, its triggers, and where the agent stops
//! reading an index.

use super::budget::budget;
use super::triggers::triggers_in_editor;
use crate::dialect::claude;
use crate::note::{Kind, PublicText, counted, public};
use crate::syntax::text::{content_start, line_at};
use crate::workspace::{NoteId, Tree};

/// What a hint is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// How much of its allowed size a note's body uses.
    Size,
    /// How many links lead to the note.
    Backlinks,
    /// How much of the agent's limit an index uses.
    IndexShare,
    /// The last line of an index that the agent loads.
    IndexCut,
    /// What the hook does about a command or a path that the line names.
    Trigger,
}

#[derive(Debug)]
pub struct Hint {
    /// The end of the line that it belongs to, or for a trigger the end of its code span or comment.
    pub offset: usize,
    pub topic: Topic,
    pub label: PublicText,
}

/// Returns the hints for one note. A `MEMORY.md` that the agent loads shows how full it is, and where it is cut. Any
/// other note shows its size at the end of its front matter, if it has a limit.
pub fn hints(tree: &Tree, id: NoteId) -> Vec<Hint> {
    let note = tree.note(id);
    // The end of the first line, where hints about the whole note go.
    let top = line_at(&note.text, content_start(&note.text)).end();
    let mut hints = Vec::new();
    let mut add = |offset, topic, label| hints.push(Hint { offset, topic, label });
    let end_of_line_before = |offset: usize| line_at(&note.text, offset.saturating_sub(1)).end();
    // `is_indexed` says that the agent finds this dialect's notes through `MEMORY.md`, and so loads it.
    if note.card.kind == Kind::Index && tree.dialect(&note.card).is_indexed {
        let limits = tree.settings.index_limits;
        // Claude Code loads only the start of an index. `load.cut` is the first line that it leaves out.
        let load = claude::load(note, limits);
        add(top, Topic::IndexShare, public!("{}% full: {}", load.percent, load.usage(limits)));
        if let Some(cut) = load.cut {
            add(end_of_line_before(cut.start()), Topic::IndexCut, "the agent stops reading here".into());
        }
    } else if let Some(budget) = budget(tree, note) {
        // A budget is the note's size against its limit, which the settings or the note's dialect give.
        add(end_of_line_before(note.body_start()), Topic::Size, public!("{}", budget));
    }
    if matches!(note.card.kind, Kind::Note | Kind::Record | Kind::SubIndex) {
        add(top, Topic::Backlinks, counted(tree.backlinks(id).len(), "backlink"));
    }
    for active in triggers_in_editor(tree, id) {
        add(active.trigger.source.end(), Topic::Trigger, active.summary());
    }
    hints
}
