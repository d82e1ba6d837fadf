//! Writes a new note, and tells the user or agent its size, the notes that resemble it, and its findings.
//!
//! With `--tier` the note is a tier rule: a standing instruction in one of four layered folders, such as the user's or
//! the project's. It shadows a tier rule of the same name in a lower tier.

use std::path::PathBuf;

use crate::dialect::claude;
use crate::dialect::tiers::Tier;
use crate::disk::Disk;
use crate::engine::{OpenError, OpenOptions, Scope, Target};
use crate::host::{self, Environment};
use crate::ide::budget::budget;
use crate::ide::tiers::lower_tiers;
use crate::note::{PublicText, counted, public};
use crate::ops::error::Result;
use crate::ops::operation::options_for_writing;
use crate::ops::{Operation, Planned};
use crate::refactor::new_note::new_note;
use crate::rules::{Finding, Options, check_note};
use crate::rules::{Topic, guard::without_new_errors};
use crate::search::most_similar;
use crate::syntax::paths::without_extension;
use crate::vcs;
use crate::workspace::{NoteId, Severity, Tree, near_copy};
use crate::write::warnings;

pub use crate::refactor::new_note::NewNote;

/// How many similar notes are named after a new one is written.
const MAX_RELATED: usize = 3;

pub struct WriteNote {
    pub note: NewNote,
    /// The existing notes that the new note replaces.
    pub supersedes: Vec<PathBuf>,
}

impl Operation for WriteNote {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        let mut target = target.clone();
        if let Some(tier) = self.note.tier {
            // The project's tier lies in the checkout's `.claude`, and every other in the user's.
            let claude_folder = if tier == Tier::Project {
                let cwd = &environment.cwd;
                vcs::checkout_of(&Disk::default(), cwd).unwrap_or(cwd).join(host::claude::FOLDER)
            } else {
                environment.folder_of(&host::claude::HOST).ok_or(OpenError::NoHome)?
            };
            target.root = Some(tier.folder(&claude_folder));
        }
        options_for_writing(environment, &target, &self.supersedes)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let tree = scope.tree_for_new_note()?;
        let superseded = scope.named_notes_if_any()?;
        let (change, rel) = new_note(&tree, &self.note, &superseded)?;
        // This refuses a note that would bring an error, such as a secret, and gives the tree as it will be.
        let after = without_new_errors(&tree, &change)?;
        let warnings = if superseded.is_empty() {
            Vec::new()
        } else {
            warnings::after_change(scope, &tree, &change, &superseded)?
        };
        let has_tier = self.note.tier.is_some();
        // `adding_to` would remark on starting a memory folder, which a tier's folder is not.
        let mut planned = if has_tier {
            Planned::with_callers_text(change)
        } else {
            Planned::adding_to(scope, &tree, change)
        };
        planned.remarks.extend(after.at(&rel).into_iter().flat_map(|id| remarks_on(scope, &after, id)));
        Ok(Planned { warnings, ..planned })
    }
}

/// Returns what the note's writer should know: its size, its likely copies and relatives, and its findings.
fn remarks_on(scope: &Scope, tree: &Tree, id: NoteId) -> Vec<PublicText> {
    let note = tree.note(id);
    // Where the note's dialect sets a size budget, the size is given against that.
    let size = budget(tree, note).map_or(counted(note.body().len(), "byte"), |budget| public!("{}", budget));
    let mut remarks = vec![public!("Body: {}.", size)];
    let copy = near_copy(tree, note);
    if let Some(other) = copy.map(|other| tree.note(other)) {
        let [old, new] = [other, note].map(|note| PublicText::argument(scope.cwd, &note.path));
        let command = public!("memls supersede {} {}", old, new);
        remarks.push(public!("Nearly the same as {}. If it replaces that: {}", other.card, command));
    }
    let similar = most_similar(tree, note, MAX_RELATED).into_iter().filter(|&other| Some(other) != copy);
    let similar = PublicText::join(similar.map(|other| tree.card(other)), ", ");
    if !similar.is_empty() {
        remarks.push(public!("Likely related: {}.", similar));
    }
    // Each lower tier comes with its `rule` of the same name as this note, if it has one. For a note that is no tier
    // rule, the list is empty.
    for (tier, _) in lower_tiers(tree, note.rel()).into_iter().filter(|(_, rule)| rule.is_some()) {
        let rule = note.card.path_part(without_extension);
        remarks.push(public!("It shadows {} of the {} tier.", rule, tier.name()));
    }
    let share =
        tree.index().map_or(0, |index| claude::load(tree.note(index), tree.settings.index_limits).percent);
    if share >= claude::NEARLY_FULL {
        let root = PublicText::arguments_to_reach(scope.cwd, [&tree.root]);
        remarks.push(public!("MEMORY.md is {}% full. Make room with `memls index --fit 80{}`.", share, root));
    }
    let findings = check_note(tree, id, Options::default()).into_iter().filter(is_worth_telling);
    remarks.extend(findings.map(|finding| public!("warning[{}]: {}", finding.rule.name, finding.message)));
    remarks
}

/// Whether the note's writer is told of the finding. Errors have been refused already, so this is mostly warnings.
/// The finding that nothing leads to the note is always told, although it is only `info` for a note that git ignores.
fn is_worth_telling(finding: &Finding) -> bool {
    finding.severity == Severity::Warning || finding.rule.topic == Topic::Unreachable
}
