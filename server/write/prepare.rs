//! Turns a request into a change that may be written. It locks the memory folders, plans again under the locks,
//! refuses a plan that would expose git-ignored text, and adds the generated files.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::error::Error;
use super::locks::{folders_to_lock, lock, lock_all_trees};
use super::plan::{HistoryMode, Planned};
use super::{cursor_rule, exposure, warnings};
use crate::change::{Change, Lock};
use crate::engine::Scope;
use crate::note::PublicText;

/// A request that can be planned any number of times.
pub trait Planner {
    type Error: From<Error>;

    /// Plans from the files as they are now.
    fn plan(&mut self) -> Result<Planned, Self::Error>;

    /// Returns what the last plan was made from.
    fn scope(&self) -> Scope<'_>;
}

/// A complete plan that was made under the locks, which it still holds. Only a `Prepared` has `commit`, so no plan
/// can be written without these steps.
pub struct Prepared {
    pub(super) planned: Planned,
    pub(super) locked_folders: BTreeSet<PathBuf>,
    pub(super) locks: Vec<Lock>,
    /// The folders that are made for the change. Locking may have made some already.
    pub(super) new_folders: BTreeSet<PathBuf>,
}

impl Prepared {
    pub fn planned(&self) -> &Planned {
        &self.planned
    }
}

/// Returns the change that `prepare` would, without locking.
pub fn preview<P: Planner>(planner: &mut P) -> Result<Planned, P::Error> {
    let planned = first_plan(planner)?;
    Ok(check_and_complete(&planner.scope(), planned)?)
}

/// Plans a change under the locks of the folders that it writes to. A first plan shows which those are. It is then
/// made again under the locks, so that of several processes at once, each sees what the last one wrote.
pub fn prepare<P: Planner>(planner: &mut P) -> Result<Prepared, P::Error> {
    let mut planned = first_plan(planner)?;
    // Locking makes a new tree's folder, which a refusal should not leave behind. So the checks also run first.
    check_is_allowed(&planner.scope(), &planned)?;
    exposure::check(&planner.scope(), &planned)?;
    let mut locked_folders = BTreeSet::new();
    let mut locks = Vec::new();
    let mut new_folders = BTreeSet::new();
    loop {
        new_folders.extend(missing_folders(&planner.scope(), &planned.change));
        let needed = folders_to_lock(&planner.scope(), &planned.change);
        if needed.is_subset(&locked_folders) {
            break;
        }
        // Taking a further lock while holding others could deadlock, so all are taken afresh.
        locks.clear();
        locked_folders.extend(needed);
        locks = lock(&locked_folders)?;
        planned = planner.plan()?;
    }
    Ok(Prepared {
        planned: check_and_complete(&planner.scope(), planned)?,
        locked_folders,
        locks,
        new_folders,
    })
}

/// Refuses a plan that may not be written. Otherwise returns the plan with warnings and the generated files added.
fn check_and_complete(scope: &Scope, mut planned: Planned) -> Result<Planned, Error> {
    check_is_allowed(scope, &planned)?;
    let exposures = exposure::check(scope, &planned)?;
    planned.warnings.extend(exposures);
    // The history keeps no secrets, so `undo` could not bring back one that this change removes.
    if planned.history == HistoryMode::ForUndo {
        planned.warnings.extend(warnings::secrets_removed(scope, &planned.change));
    }
    cursor_rule::add_to(scope, &mut planned);
    Ok(planned)
}

/// Refuses a change while the settings are broken, and one through a link that the user has not trusted.
fn check_is_allowed(scope: &Scope, planned: &Planned) -> Result<(), Error> {
    // `NotMemory` marks a change to a file of memls's own, outside every project, to which neither check applies.
    if planned.change.is_empty() || planned.history == HistoryMode::NotMemory {
        return Ok(());
    }
    let layout = &scope.workspace.layout;
    layout.check_settings().map_err(Error::Settings)?;
    match planned.change.paths().find(|path| !layout.may_follow_links(path)) {
        Some(path) => Err(Error::Untrusted(scope.name(path), PublicText::argument(scope.cwd, path))),
        None => Ok(()),
    }
}

/// Plans without locks. If that fails, it tries once more with every tree locked.
fn first_plan<P: Planner>(planner: &mut P) -> Result<Planned, P::Error> {
    planner.plan().or_else(|_| {
        // The failed plan read the files with no lock, so it may have seen another process's change half written.
        let _locks = lock_all_trees(&planner.scope());
        planner.plan()
    })
}

/// Returns the folders that must be created for the change's new files.
fn missing_folders(scope: &Scope, change: &Change) -> Vec<PathBuf> {
    let disk = scope.workspace.disk();
    let new_paths = change.files.iter().filter_map(|file| file.new_path());
    let missing =
        new_paths.flat_map(|path| path.ancestors().skip(1).take_while(|folder| disk.is_missing(folder)));
    missing.map(PathBuf::from).collect()
}
