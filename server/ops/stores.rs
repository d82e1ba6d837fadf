//! The memory folders that agents keep in the home folder, for the requests that cover all of a user's projects.

use super::error::Result;
use crate::disk::Disk;
use crate::engine::{ExtraTree, Named, OpenError};
use crate::host::Environment;
use crate::host::stores::{Owner, ProjectLocation, Store, Stores};
use crate::note::{PublicText, public};

/// A store, with what is known of its project.
pub struct LocatedStore {
    pub store: Store,
    pub project_location: Option<ProjectLocation>,
}

impl LocatedStore {
    pub fn all(environment: &Environment) -> Result<Vec<Self>> {
        let disk = Disk::default();
        if environment.home.is_none() && environment.moved_folders.is_empty() {
            return Err(OpenError::NoHome.into());
        }
        let stores = Stores::new(environment, &disk);
        let locate = |store| Self { project_location: stores.project_location(&store), store };
        Ok(stores.all().into_iter().map(locate).collect())
    }

    /// Adds the stores to what a request names.
    pub fn add_to(all: &[Self], named: &mut Named) {
        for Self { store, project_location } in all {
            if store.is_dedicated {
                let owner = project_location.as_ref().and_then(|it| it.path.clone());
                named.more_trees.push(ExtraTree { root: store.folder.clone(), owner });
            } else {
                named.paths.push(store.folder.clone());
            }
        }
    }

    pub fn project_path(&self) -> Option<PublicText> {
        Some(PublicText::from_outside(self.project_location.as_ref()?.path.as_ref()?.display()))
    }

    pub fn project(&self) -> PublicText {
        self.project_path().unwrap_or_else(|| match &self.store.owner {
            Owner::Project(slug) => PublicText::from_outside(slug),
            Owner::Agent(name) => public!("agent {}", PublicText::from_outside(name)),
            Owner::User => "every project".into(),
        })
    }
}
