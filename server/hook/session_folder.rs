//! Keeps the hook on the project that the session began in.
//!
//! A payload's folder follows the agent's `cd`. In a submodule, or in any subfolder of a project without git, that
//! folder would seem to be another project, with no memory.

use std::path::{Path, PathBuf};

use super::reply::Reply;
use crate::disk::Disk;
use crate::host::{Environment, Event};
use crate::note::{PublicText, public};
use crate::vcs;
use crate::workspace::usual_folders::memory_folders;

/// Returns the folder from which to find the project. That is usually `working_folder`. It is the folder in which the
/// session started if `working_folder` lies within the session's project but would pass for a project of its own.
pub fn find(environment: &Environment, working_folder: &Path) -> PathBuf {
    let Some(start) = environment.session_start_folder() else { return working_folder.to_owned() };
    let disk = Disk::default();
    let session_project = vcs::checkout_of(&disk, &start).unwrap_or(&start);
    let project_here = vcs::checkout_of(&disk, working_folder).unwrap_or(working_folder);
    // A nested worktree stays a project of its own, as it has its own copy of the project's memory.
    let is_same_repository =
        || vcs::main_checkout(&disk, project_here) == vcs::main_checkout(&disk, session_project);
    // So does a folder with its own memory: the session may have begun in a folder that only holds several projects.
    let has_own_memory = || memory_folders().any(|name| disk.is_folder(&project_here.join(name)));
    let is_nested = project_here != session_project && project_here.starts_with(session_project);
    if is_nested && !is_same_repository() && !has_own_memory() { start } else { working_folder.to_owned() }
}

/// Adds a line to the reply that names the folder from which its paths start, if the agent is in another folder.
pub fn explain_paths(reply: Reply, event: &Event) -> Reply {
    if event.cwd == event.working_folder {
        return reply;
    }
    let folder = PublicText::from_outside(event.cwd.display()).escaped();
    let explained = |text: PublicText| public!("{}\nThese paths and commands start from {}.", text, folder);
    match reply {
        Reply::StopTool(decision, reason) => Reply::StopTool(decision, explained(reason)),
        Reply::Context(text) => Reply::Context(explained(text)),
        Reply::KeepGoing(reason) => Reply::KeepGoing(explained(reason)),
        Reply::ExtendTask { input, addition } => Reply::ExtendTask { input, addition: explained(addition) },
    }
}
