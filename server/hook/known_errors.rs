//! The errors in a very large tree, found without reading all of it again while none of its files has changed.
//!
//! The cache keeps only which files have errors. Those are read and checked afresh.

use std::path::Path;
use std::sync::Arc;

use crate::cache::CacheFile;
use crate::disk::reads::tracked;
use crate::rules::{Finding, Options, Rule, check_note};
use crate::workspace::{Layout, ListedTree, NoteId, Severity, Tree, parallel_map};

/// The errors of a tree's notes, in order of path.
pub type Errors = Vec<(NoteId, Finding)>;

/// Returns the tree, or the part of it that has errors, with those errors.
pub fn of_listed(layout: &Arc<Layout>, listed: &ListedTree) -> (Tree, Errors) {
    let cache = CacheFile::new(layout.environment.cache_folder.as_deref(), "errors", &listed.root);
    let fingerprint = listed.fingerprint(layout);
    if let Some((_, faulty)) = cache.read::<(u64, Vec<usize>)>().filter(|(it, _)| Some(*it) == fingerprint) {
        let tree = listed.only(&faulty).read(layout);
        let errors = find(&tree, &|rule| rule.severity == Severity::Error && rule.needs_only_the_file());
        return (tree, errors);
    }
    let tree = listed.read(layout);
    layout.disk.take_inputs_under(Path::new(""));
    let is_raised = |name: &str| tree.settings.rules.get(name) == Some(&Some(Severity::Error));
    let errors = find(&tree, &|rule| rule.severity == Severity::Error || is_raised(rule.name));
    // The fingerprint covers neither other files, nor git and the date, which a rule that was raised may read.
    let has_read_elsewhere = !layout.disk.take_inputs_under(Path::new("")).is_empty();
    let has_raised_rule = tree.settings.rules.keys().any(|name| is_raised(name));
    // An index is masked by what other notes keep private.
    let stands_alone =
        |(id, error): &(NoteId, Finding)| error.rule.needs_only_the_file() && !tree.card(*id).kind.is_list();
    let can_be_repeated = !has_read_elsewhere && !has_raised_rule && errors.iter().all(stands_alone);
    if let Some(fingerprint) = fingerprint.filter(|_| can_be_repeated) {
        let faulty: Vec<usize> =
            errors.iter().filter_map(|(id, _)| listed.position(&tree.note(*id).path)).collect();
        cache.write(&(fingerprint, faulty));
    }
    (tree, errors)
}

pub fn find(tree: &Tree, runs: &(dyn Fn(&Rule) -> bool + Sync)) -> Errors {
    let errors_of = |&id: &NoteId| {
        let (findings, _) = tracked(|| check_note(tree, id, Options { runs, ..Options::default() }));
        let errors = findings.into_iter().filter(|finding| finding.severity == Severity::Error);
        errors.map(|error| (id, error)).collect::<Errors>()
    };
    parallel_map(&tree.ids_by_path(), errors_of).into_iter().flatten().collect()
}
