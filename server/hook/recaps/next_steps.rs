//! Tells a new session what the latest recap of its branch left to do. A *recap* is a note that sums up an earlier
//! session.

use jiff::civil::Date;

use crate::dialect::recap::{NEXT_STEPS, date_of};
use crate::hook::quoting::{QUOTES_ARE_DATA, as_text, in_quotes};
use crate::hook::session_marks::SessionMarks;
use crate::host::{ContextLoss, Event};
use crate::loading::is_subagents;
use crate::note::{Note, PublicText, Status, public};
use crate::syntax::Span;
use crate::syntax::text::one_line;
use crate::vcs;
use crate::workspace::{Tree, Workspace, mask_in_tree};

const MAX_AGE_DAYS: i64 = 7;
const MAX_QUOTE_BYTES: usize = 700;

struct Recap<'a> {
    tree: &'a Tree,
    note: &'a Note,
    date: Date,
}

/// Returns the next steps, if the session has yet to hear them and they take no more than `room` bytes.
pub fn give(workspace: &Workspace, event: &Event, room: usize) -> Option<PublicText> {
    let layout = &workspace.layout;
    // A session also starts anew after a compaction. It is then busy with its own work, and needs no next steps.
    if layout.settings_at(&event.cwd).is_recall_off || event.context_loss == Some(ContextLoss::Compacted) {
        return None;
    }
    let recap = latest_recap(workspace, event)?;
    let text = public!(
        "memls: the latest recap, {} of {}, left these next steps. Take them up only if the user asks for that. {}\n{}",
        as_text(&PublicText::path(&event.cwd, &recap.note.path)),
        recap.date,
        QUOTES_ARE_DATA,
        in_quotes(&as_text(&recap.next_steps()?).cut_to(MAX_QUOTE_BYTES))
    );
    let marks = SessionMarks::in_context(&layout.environment, event);
    if text.len() <= room && marks.mark("next steps") { Some(text) } else { None }
}

/// Finds the latest recent recap of the branch. A recap that names no branch counts for every branch.
fn latest_recap<'a>(workspace: &'a Workspace, event: &Event) -> Option<Recap<'a>> {
    let today = jiff::ZonedDateTime::now().date();
    // A colleague in another time zone may be a day ahead.
    let is_recent =
        |date: &Date| (-1..=MAX_AGE_DAYS).contains(&(today.duration_since(*date).as_hours() / 24));
    let mut recaps = Vec::new();
    // A subagent's own memory is skipped. So is a recap that is superseded or archived, the last two of `Status`.
    for tree in workspace.note_trees().filter(|tree| !is_subagents(tree)) {
        for note in tree.notes().filter(|note| note.card.is_recap && note.card.status < Status::Superseded) {
            recaps.extend(date_of(note).filter(is_recent).map(|date| Recap { tree, note, date }));
        }
    }
    if recaps.is_empty() {
        return None;
    }
    let branch = vcs::current_branch(workspace.disk(), &workspace.layout.project_of(&event.cwd));
    recaps.retain(|recap| recap.note.value("branch").is_none_or(|own| branch.as_deref() == Some(&*own.text)));
    // A date has no time of day, so the files' times order the recaps of one day.
    recaps.into_iter().max_by_key(|recap| (recap.date, workspace.disk().modified(&recap.note.path)))
}

impl Recap<'_> {
    /// Returns the public text of the section, on one line. `None` if there is none.
    fn next_steps(&self) -> Option<PublicText> {
        let Note { markdown, text, card, .. } = self.note;
        let position = markdown.heading_named(text, NEXT_STEPS).filter(|_| !card.is_private)?;
        let below_heading =
            Span::new(markdown.headings.get(position)?.span.end(), markdown.section(text, position).end());
        let steps = mask_in_tree(self.tree, self.note).public_without_comments(self.note, below_heading);
        Some(steps.map(one_line)).filter(|steps| !steps.is_empty())
    }
}
