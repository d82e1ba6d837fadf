//! Writes a decision record.

use std::path::PathBuf;

use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::ops::error::Result;
use crate::ops::operation::options_for_writing;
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
        options_for_writing(environment, target, &self.supersedes)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let tree = scope.workspace.tree_or_new(&root_for_record(scope)?);
        let tags: Vec<String> =
            self.tags.iter().map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty()).collect();
        let change = new_record(&tree, &self.title, &tags, &scope.named_notes_if_any()?)?;
        // This refuses a record that would bring an error, such as a secret, and gives the tree as it will be.
        let after = without_new_errors(&tree, &change)?;
        // A README may list the records in a table that is kept by hand. `compare` gives `Some` if the table is stale.
        let stale = after.notes().filter(|note| record_readme::compare(&after, note).is_some());
        let warnings = stale.map(|readme| Warning::TableByHand(scope.name(&readme.path))).collect();
        Ok(Planned { warnings, ..Planned::adding_to(scope, &tree, change) })
    }
}

/// Returns the tree for a new record: the one that the arguments or `.adr-dir` name, else the one that has records.
/// `.adr-dir` is the file in which adr-tools keeps the path of the log.
fn root_for_record(scope: &Scope) -> Result<PathBuf> {
    let is_chosen_by_user = scope.named.root.is_some() || !scope.named.notes.is_empty();
    if !is_chosen_by_user && let Some(log) = scope.workspace.layout.named_log(scope.cwd) {
        // The log may be a subfolder of a larger tree, which is then the one to write to. A tree holds the log if it
        // has notes in that folder.
        let holds_log =
            |tree: &&Tree| tree.rel_of(&log).is_some_and(|rel| !tree.lookup(Key::Folder(&rel)).is_empty());
        return Ok(scope.workspace.trees().find(holds_log).map_or(&log, |tree| &tree.root).clone());
    }
    let usual_folder = scope.first_existing_folder(&["docs/adr", "doc/adr", "docs/decisions", "adr"]);
    let has_records = |tree: &Tree| !tree.lookup(Key::Flag(Flag::Record)).is_empty();
    // `choose_root` takes the tree that the user named, or else tries the two tests in order. So a tree with records is
    // preferred, and a memory folder is taken only if the project has none of the usual folders for records.
    let root = scope.choose_root(&[&has_records, &|tree| usual_folder.is_none() && tree.is_dedicated])?;
    Ok(root.or(usual_folder).unwrap_or_else(|| scope.project().join("docs/adr")))
}
