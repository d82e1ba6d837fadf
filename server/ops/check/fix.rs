//! Plans many fixes as one change, for `check --fix`, an editor's fix-all and the viewer.

use std::collections::BTreeSet;

use std::path::PathBuf;

use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::note::{Note, PublicText};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::rules::fixer::fix_all;
use crate::rules::{Finding, Options, Safety};
use crate::workspace::Tree;
use crate::write::warnings::Warning;

/// A plan, with the number of fixes that it applies or of findings that it records.
pub struct CountedPlan {
    pub planned: Planned,
    pub count: usize,
}

/// Plans the fixes, up to `max_safety`, of the findings in scope that `is_wanted` picks.
/// A fix that cannot be planned, or is held back as harmful (it would drop a word, say), becomes a warning.
pub fn plan_fixes(
    scope: &Scope,
    max_safety: Safety,
    options: Options,
    is_wanted: &dyn Fn(&Tree, &Note, &Finding) -> bool,
) -> CountedPlan {
    let mut planned = Planned::default();
    let mut count = 0;
    for (tree, ids) in scope.selected() {
        let fixed = fix_all(tree, &ids, max_safety, options, is_wanted);
        planned.change.files.extend(fixed.draft.finish().files);
        let mut reasons: BTreeSet<_> = fixed.refusals.iter().map(PublicText::from_outside).collect();
        reasons.extend(fixed.harms.iter().map(PublicText::from_outside));
        planned.warnings.extend(reasons.into_iter().map(Warning::FixRefused));
        count += fixed.count;
    }
    // An unsafe fix may drop words, so it is written only if the history can keep the old version.
    planned.discards_text = max_safety == Safety::Unsafe;
    // A note and a symbolic link to it are the same file, which must be edited only once.
    let mut real_paths = BTreeSet::new();
    planned.change.files.retain(|file| real_paths.insert(scope.workspace.disk().real_path(&file.path)));
    CountedPlan { planned, count }
}

/// Plans every safe fix in scope, with a remark if there is none.
pub fn safe_fixes(scope: &Scope) -> Planned {
    let CountedPlan { mut planned, count } =
        plan_fixes(scope, Safety::Safe, Options::default(), &any_finding);
    if count == 0 {
        planned.remarks.push("There is nothing that a safe fix would repair.".into());
    }
    planned
}

/// Applies one rule's fixes to some notes, the unsafe ones too.
pub struct FixRule {
    pub rule: String,
    pub files: Vec<PathBuf>,
}

impl Operation for FixRule {
    fn open_options(&self, _: &Environment, _: &Target) -> Result<OpenOptions> {
        // A path is enough to reach a note in the home folder, so the rest of the memory there is not read.
        let with_home_memory = false;
        Ok(OpenOptions::of_paths(self.files.clone(), with_home_memory))
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let options = Options { runs: &|rule| rule.name == self.rule, ..Options::default() };
        Ok(plan_fixes(scope, Safety::Unsafe, options, &any_finding).planned)
    }
}

fn any_finding(_: &Tree, _: &Note, _: &Finding) -> bool {
    true
}
