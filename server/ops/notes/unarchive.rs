//! Brings notes back from the archive.

use std::path::PathBuf;

use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::note::{Status, public};
use crate::ops::error::Result;
use crate::ops::operation::options_for_writing;
use crate::ops::{Operation, Planned};
use crate::refactor::Draft;
use crate::refactor::unarchive::unarchive_in;
use crate::workspace::status;

pub struct Unarchive {
    pub notes: Vec<PathBuf>,
}

impl Operation for Unarchive {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        options_for_writing(environment, target, &self.notes)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let (tree, mut ids) = scope.notes()?;
        ids.sort();
        ids.dedup();
        let mut draft = Draft::of(tree);
        let mut new_ids = Vec::new();
        for id in ids {
            new_ids.push(unarchive_in(&mut draft, tree.note(id).rel())?);
        }
        let mut planned = Planned::of_refactoring(scope, tree, draft.finish(), /* retired */ &[])?;
        // Only the history will have the reason for which a note was archived.
        planned.discards_text = true;
        // Git may ignore the archive, and the user has asked for these very notes to leave it. A note that git still
        // ignores afterwards must keep its words out of the index.
        if !new_ids.iter().any(|&id| tree.layout.git_ignores(&draft.tree.note(id).path)) {
            planned.allow_ignored_text_anywhere();
        }
        for id in new_ids {
            let name = scope.name(&draft.tree.note(id).path);
            if status(&draft.tree, id) == Status::Superseded {
                planned.remarks.push(public!("{} is still superseded, so it gets no index line.", name));
            }
        }
        Ok(planned)
    }
}
