//! The file that remembers what the user has trusted. `docs/settings.md` describes its format.
//!
//! ```json
//! {"version": 1, "trusted": [{"project": "/shop", "source": "CLAUDE.md", "target": "/team/style.md"}]}
//! ```

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::OutsidePath;
use crate::disk::Disk;
use crate::syntax::paths::relative_to;
use crate::vcs;

pub(super) const FILE_NAME: &str = "trusted.json";
const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Grants {
    version: u32,
    trusted: BTreeSet<Grant>,
}

/// Permission for one file of a project to lead to one place outside it. If the file's path or the place changes, the
/// user is asked again.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Grant {
    project: String,
    /// The file that leads out of the checkout, such as a symbolic link, or a `CLAUDE.md` that imports an outside file.
    /// The path is relative to the top of the checkout.
    source: String,
    /// The place outside the checkout that the source leads to.
    target: String,
}

/// Returns the path under which a project's grants are kept. All worktrees of a repository are one project.
fn project_key(disk: &Disk, checkout: &Path) -> String {
    disk.real_path(&vcs::main_checkout(disk, checkout)).to_string_lossy().into_owned()
}

impl Grant {
    fn of(disk: &Disk, path: &OutsidePath) -> Self {
        Self {
            project: project_key(disk, &path.checkout),
            source: relative_to(&path.checkout, &path.source),
            target: path.target.to_string_lossy().into_owned(),
        }
    }
}

impl Default for Grants {
    fn default() -> Self {
        Self { version: VERSION, trusted: BTreeSet::new() }
    }
}

impl Grants {
    /// Reads the file's text. An error is the reason to give the user.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        match serde_json::from_str::<Self>(text) {
            Ok(grants) if grants.version == VERSION => Ok(grants),
            Ok(_) => Err("a newer memls wrote it"),
            Err(_) => Err("it is not the JSON that memls wrote"),
        }
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    pub(super) fn has(&self, disk: &Disk, path: &OutsidePath) -> bool {
        self.trusted.contains(&Grant::of(disk, path))
    }

    pub fn add(&mut self, disk: &Disk, path: &OutsidePath) {
        self.trusted.insert(Grant::of(disk, path));
    }

    /// Removes every grant of the project at `checkout`, its submodules' too, and returns how many there were.
    pub fn revoke(&mut self, disk: &Disk, checkout: &Path) -> usize {
        let project = project_key(disk, checkout);
        self.trusted.extract_if(.., |grant| Path::new(&grant.project).starts_with(&project)).count()
    }
}
