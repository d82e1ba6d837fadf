//! Keeps a command from writing what memls would then call an error.

use super::{Options, check_note};
use crate::change::Change;
use crate::refactor::{Draft, Plan, Refusal};
use crate::workspace::{Tree, update_reach};

/// Returns the tree as it would be after `change`, unless that gives a changed file an error it did not have.
/// Errors are compared by their number for each rule, as the change may shift their positions. A file that has errors
/// can still be edited. Any finding that `blocks_commands`, such as one of `file-skipped`, counts as an error here.
pub fn without_new_errors(tree: &Tree, change: &Change) -> Plan<Tree> {
    let mut draft = Draft::of(tree);
    draft.apply(change.clone())?;
    update_reach(&mut draft.tree);
    let blocking_findings = |tree: &Tree, path| {
        let Some(id) = tree.at_path(path) else { return Vec::new() };
        let mut findings = check_note(tree, id, Options::default());
        findings.retain(super::Finding::blocks_commands);
        findings
    };
    for file in &change.files {
        let before = blocking_findings(tree, &file.path);
        let after = file.destination().map(|path| blocking_findings(&draft.tree, path)).unwrap_or_default();
        let count =
            |all: &[super::Finding], rule| all.iter().filter(|finding| finding.rule.name == rule).count();
        if let Some(new) =
            after.iter().find(|finding| count(&after, finding.rule.name) > count(&before, finding.rule.name))
        {
            return Err(Refusal::WouldBeFault(new.rule.name, new.message.clone()));
        }
    }
    Ok(draft.tree)
}
