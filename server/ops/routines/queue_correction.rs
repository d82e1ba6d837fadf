//! Adds something that the user told an agent to ConKeeper's queue, where it waits for `memls sync`. The hook asks for
//! this, and no command does.

use super::error::SyncRefusal;
use crate::change::{Change, Edit};
use crate::dialect::conkeeper::{self, QUEUE};
use crate::engine::{Extent, Named, OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::syntax::text::line_at;

pub struct QueueCorrection {
    pub text: PublicText,
}

impl Operation for QueueCorrection {
    /// The user is waiting for an answer, so only the target's tree is read.
    fn open_options(&self, _environment: &Environment, target: &Target) -> Result<OpenOptions> {
        let named = Named { root: target.root.clone(), ..Named::default() };
        Ok(OpenOptions { named, home: false, extent: Extent::Named })
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let tree = scope.existing_tree(&|tree| tree.at(QUEUE).is_some())?;
        let queue = tree.at(QUEUE).map(|id| tree.note(id)).filter(|queue| !queue.card.is_unreadable);
        // The text comes from a prompt, which the user never meant to commit. So only a queue that git ignores is used.
        let queue =
            queue.filter(|queue| tree.layout.git_ignores(&queue.path)).ok_or(SyncRefusal::NoIgnoredQueue)?;
        let text = conkeeper::as_queued(&self.text);
        if conkeeper::corrections(queue).any(|correction| queue.slice(correction.text) == text) {
            return Ok(Planned::default());
        }
        let line = conkeeper::queue_line(jiff::ZonedDateTime::now().datetime(), &text);
        let follows_item = line_at(&queue.text, queue.text.trim_end().len()).text.starts_with('-');
        let edit = Edit::append(&queue.text, &line, /* needs_blank_line */ !follows_item);
        Ok(Planned::new(Change::editing(queue, [edit]), [public!("Queued: {}", self.text)]))
    }
}
