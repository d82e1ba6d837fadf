//! Compares a file with its agent's size limit, and finds the text that the agent drops.

use crate::host::{Limit, Overflow};
use crate::note::{Note, PublicText, counted};
use crate::syntax::position::Unit;
use crate::syntax::text::line_at;
use crate::syntax::{Slice, Span};
use crate::workspace::Settings;

/// How a file compares with one limit. All sizes are in the limit's unit, bytes or characters.
#[derive(Clone, Copy)]
pub struct Fit {
    pub limit: Limit,
    /// How much of the limit the files that load earlier have used up. It is 0 unless several files share the limit.
    pub taken: usize,
    pub size: usize,
    /// The text that the agent does not get.
    pub lost: Option<Span>,
}

impl Fit {
    /// Measures the text of `note` from the byte `from` on. `limit` is the host's default, whose size `settings` may
    /// override. `taken` is as in the field of that name.
    pub fn of(note: &Note, from: usize, limit: Limit, taken: usize, settings: &Settings) -> Self {
        let limit = Limit { max: settings.size_of(limit), ..limit };
        let text = note.text.after(from);
        let size = limit.unit.measure(text);
        let room = limit.max.saturating_sub(taken);
        let offset = |units| from + limit.unit.advance(text, units);
        let lost = match limit.overflow {
            _ if size <= room => None,
            Overflow::End => Some(Span::new(offset(room), note.text.len())),
            // The host keeps both ends, and puts a notice about `marker` units long in place of the middle.
            // `head_percent` of the remaining room goes to the start.
            Overflow::Middle { head_percent, marker } => {
                let room = room.saturating_sub(marker);
                let head = room * head_percent / 100;
                let lost = Span::new(offset(head), offset(size - (room - head)));
                // The notice's length varies a little, so the cut's ends are not exact. If an end falls in a line that
                // is no longer than the notice, that whole line counts as lost.
                let line = |at| Some(line_at(&note.text, at).whole()).filter(|line| line.len() <= marker);
                Some(
                    [lost.start(), lost.end().saturating_sub(1)]
                        .into_iter()
                        .filter_map(line)
                        .fold(lost, Span::join),
                )
            }
            // The file loads whole; the host only stops saving new memories in it.
            Overflow::NewEntries => None,
        };
        // If only white space is cut off, nothing is lost.
        Self { limit, taken, size, lost: lost.filter(|span| !note.slice(*span).trim().is_empty()) }
    }

    /// Returns the percentage of the limit that this file and the files loaded before it use together.
    pub(super) fn percent(&self) -> usize {
        (self.taken + self.size) * 100 / self.limit.max.max(1)
    }

    /// Returns a size in the limit's unit, as in `2,200 characters`.
    pub fn amount(&self, size: usize) -> PublicText {
        counted(size, if self.limit.unit == Unit::Byte { "byte" } else { "character" })
    }
}
