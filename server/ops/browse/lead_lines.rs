//! The sentences that open `memls check`, `memls review` and the viewer's review. They say what is wrong with the memory
//! as a whole, which no single finding shows.

use crate::engine::Scope;
use crate::note::{PublicText, public};
use crate::ops::check::report::not_loaded;
use crate::ops::review::Worklist;
use crate::rules::STALE_PATH;

/// Fewer stale paths are ordinary wear, which a summary counts among the milder findings.
const MIN_STALE_PATHS: usize = 5;

/// `not_loaded` has each index that no agent loads with its remedy, and `arguments` are the paths that a suggested
/// command needs.
pub fn lead_lines(
    not_loaded: &[(PublicText, PublicText)],
    stale_paths: usize,
    arguments: &PublicText,
) -> Vec<PublicText> {
    let mut lines = Vec::new();
    for (index, remedy) in not_loaded {
        lines.push(public!("No agent loads {}, so its notes are not found. {}", index.escaped(), remedy));
    }
    if stale_paths >= MIN_STALE_PATHS {
        lines.push(public!(
            "Memory names {} paths that have moved or gone. `memls check --select stale-path{}` lists them.",
            stale_paths,
            arguments.escaped()
        ));
    }
    lines
}

/// Returns the lines for a server's worklist, which does not say which indexes no agent loads.
pub fn of_worklist(scope: &Scope, worklist: &Worklist) -> Vec<PublicText> {
    lead_lines(&not_loaded(scope), stale_path_count(worklist), &worklist.arguments)
}

/// Counts the moved or deleted paths that the items name.
pub fn stale_path_count(worklist: &Worklist) -> usize {
    let evidence = worklist.items.iter().flat_map(|item| &item.evidence);
    evidence.filter(|piece| piece.rule == Some(STALE_PATH.name)).count()
}
