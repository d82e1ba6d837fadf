//! The memory folders that agents keep in the home folder, for the requests that cover all of a user's projects.

use super::error::Result;
use crate::disk::Disk;
use crate::engine::{ExtraTree, Named, OpenError};
use crate::host::Environment;
use crate::host::home_memory::{HomeMemories, HomeMemory, Owner, ProjectLocation};
use crate::note::{PublicText, public};

/// A home memory, with what is known of its project.
pub struct LocatedHomeMemory {
    pub home_memory: HomeMemory,
    /// `None` for memory that belongs to no one project.
    pub project_location: Option<ProjectLocation>,
}

impl LocatedHomeMemory {
    /// Finds every agent's home memory. It fails if there is no home folder, and no variable such as
    /// `CLAUDE_CONFIG_DIR` names another place.
    pub fn all(environment: &Environment) -> Result<Vec<Self>> {
        let disk = Disk::default();
        if environment.home.is_none() && environment.moved_folders.is_empty() {
            return Err(OpenError::NoHome.into());
        }
        let home_memories = HomeMemories::new(environment, &disk);
        let locate = |home_memory| Self {
            project_location: home_memories.project_location(&home_memory),
            home_memory,
        };
        Ok(home_memories.all().into_iter().map(locate).collect())
    }

    /// Adds the home memories to the paths and trees that a workspace is opened with. A dedicated folder, in which
    /// every file is memory, is added as a tree that takes its project's secret patterns. Any other folder is searched
    /// for memory.
    pub fn add_to(all: &[Self], named: &mut Named) {
        for Self { home_memory, project_location } in all {
            if home_memory.is_dedicated {
                let owner = project_location.as_ref().and_then(|location| location.path.clone());
                named.more_trees.push(ExtraTree { root: home_memory.folder.clone(), owner });
            } else {
                named.paths.push(home_memory.folder.clone());
            }
        }
    }

    pub fn project_path(&self) -> Option<PublicText> {
        Some(PublicText::from_outside(self.project_location.as_ref()?.path.as_ref()?.display()))
    }

    /// Says whose memory this is: the project's path if it is known, else the agent's name for the project, else the
    /// agent that owns it, or "every project".
    pub fn project(&self) -> PublicText {
        self.project_path().unwrap_or_else(|| match &self.home_memory.owner {
            Owner::Project(slug) => PublicText::from_outside(slug),
            Owner::Agent(name) => public!("agent {}", PublicText::from_outside(name)),
            Owner::User => "every project".into(),
        })
    }
}
