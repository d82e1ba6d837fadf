//! Writes a decision record.

use std::path::PathBuf;

use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::ops::error::Result;
use crate::ops::operation::for_writing;
use crate::ops::{Operation, Planned};
use crate::refactor::new_record::new_record;
use crate::refactor::record_readme;
use crate::rules::guard::without_new_errors;
use crate::workspace::{Flag, Key, Tree};
use crate::write::warnings::Warning;

pub struct WriteRecord {
    pub title: String,
    pub tags: Vec<String>,
    pub supersedes: Vec<PathBuf>,
}

impl Operation for WriteRecord {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        for_writing(environment, target, &self.supersedes)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let tree = scope.workspace.tree_or_new(&root_for_record(scope)?);
        let tags: Vec<String> =
            self.tags.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()).collect();
        let change = new_record(&tree, &self.title, &tags, &scope.optional_notes()?)?;
        let after = without_new_errors(&tree, &change)?;
        let stale = after.notes().filter(|note| record_readme::compare(&after, note).is_some());
        let warnings = stale.map(|readme| Warning::TableByHand(scope.name(&readme.path))).collect();
        Ok(Planned { warnings, ..Planned::adding_to(scope, &tree, change) })
    }
}

/// Returns the tree for a new record: the one that the arguments or `.adr-dir` name, else the one that has records.
fn root_for_record(scope: &Scope) -> Result<PathBuf> {
    let is_chosen_by_user = scope.named.root.is_some() || !scope.named.notes.is_empty();
    if !is_chosen_by_user && let Some(log) = scope.workspace.layout.named_log(scope.cwd) {
        let holds_log =
            |tree: &&Tree| tree.rel_of(&log).is_some_and(|rel| !tree.lookup(Key::Folder(&rel)).is_empty());
        return Ok(scope.workspace.trees().find(holds_log).map_or(&log, |tree| &tree.root).clone());
    }
    let usual = scope.first_folder(&["docs/adr", "doc/adr", "docs/decisions", "adr"]);
    let has_records = |tree: &Tree| !tree.lookup(Key::Flag(Flag::Record)).is_empty();
    let root = scope.choose_root(&[&has_records, &|tree| usual.is_none() && tree.is_dedicated])?;
    Ok(root.or(usual).unwrap_or_else(|| scope.project().join("docs/adr")))
}
