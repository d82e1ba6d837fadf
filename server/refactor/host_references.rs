//! Updates the paths of moved notes in agents' rule and skill files, such as `.cursor/rules/db.mdc`. These name a
//! file from the project's top, in a spelling of their host's that is no ordinary Markdown link.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::change::{Change, Edit};
use crate::host::Purpose;
use crate::syntax::Span;
use crate::syntax::paths::{normalize, relative_to};
use crate::workspace::Tree;

/// Matches `@path`, Cursor's `(mdc:path)` and Kiro's `#[[file:path]]`, and captures the path. The closing word
/// boundary keeps `a.mdx` from matching.
static REFERENCE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?:(?:^|\s)@|\(mdc:|#\[\[file:)(?:\./)?([^\s()\[\]]+\.md)(?-u:\b)").ok());

/// Returns the edits to the rule and skill files of `tree`. `moves` maps each old path to the new. A dedicated
/// tree gets no edits, as it holds only memory and so no rule or skill files. Nor does a tree outside any project, as
/// the references start from a project's top.
pub(super) fn edits_for_moves(tree: &Tree, moves: &BTreeMap<PathBuf, PathBuf>) -> Change {
    let mut change = Change::default();
    let Some(project) = tree.project.as_ref().filter(|_| !tree.is_dedicated && !moves.is_empty()) else {
        return change;
    };
    for note in tree.notes().filter(|note| matches!(note.purpose, Some(Purpose::Rule | Purpose::Skill))) {
        let paths =
            REFERENCE.iter().flat_map(|regex| regex.captures_iter(&note.text)).filter_map(|hit| hit.get(1));
        let edits = paths.filter_map(|path| {
            let to = moves.get(&normalize(&project.join(path.as_str())))?;
            Some(Edit::replace(Span::from(path.range()), relative_to(project, to)))
        });
        change.extend(Change::editing(note, edits));
    }
    change
}
