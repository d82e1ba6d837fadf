//! `memls trust`. A repository's links, imports and settings may lead outside it, and memls skips those paths until the
//! user trusts them. This module finds those paths, and records the user's answer.

use std::path::PathBuf;

use crate::change::Change;
use crate::engine::{OpenError, OpenOptions, Scope, Snapshot, Target};
use crate::host::Environment;
use crate::note::{counted, public};
use crate::ops::context;
use crate::ops::context::Context;
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};
use crate::syntax::paths::normalize;
use crate::trust::OutsidePath;
use crate::trust::store::Grants;
use crate::write::diff::FileDiff;
use crate::write::state_file::StateFile;
use crate::write::{self, HistoryMode};

/// Reads all that any command would, and returns the paths that were skipped for lack of trust. `links` are further
/// symbolic links that the user named, such as one that a command refused to write through.
pub fn find_untrusted(environment: &Environment, links: &[PathBuf]) -> Result<Vec<OutsidePath>> {
    // The workspace is opened as for `memls context` with no folder given.
    match Snapshot::open(environment, &context::open_options(&None)) {
        // Working out what agents load follows their imports. The result is dropped, as only the imports that
        // `environment.trust` refuses on the way are wanted.
        Ok(snapshot) => drop(Context::of(&snapshot.scope(), &environment.cwd)),
        // The settings file may itself be a link that waits for trust.
        Err(OpenError::Settings(_)) if !environment.trust.refused_paths().is_empty() => {}
        Err(error) => return Err(error.into()),
    }
    // The answer of `allows_links` is not needed, as it adds each link that it refuses to `refused_paths`.
    let disk = crate::disk::Disk::default();
    for link in links {
        environment.trust.allows_links(&disk, &normalize(&environment.cwd.join(link)));
    }
    let skipped = environment.trust.refused_paths();
    // `trust` remembers that it refused these paths. It must judge them again, as the user may now trust them.
    environment.trust.forget_answers();
    Ok(skipped)
}

pub enum ChangeTrust {
    Grant(Vec<OutsidePath>),
    /// Takes back every grant of this project.
    Revoke,
}

impl Operation for ChangeTrust {
    /// The project is not read, as its settings file may itself be a link that is not trusted yet.
    fn open_options(&self, _: &Environment, _: &Target) -> Result<OpenOptions> {
        Ok(OpenOptions::on_demand())
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let disk = scope.workspace.disk();
        let trust = &scope.workspace.layout.environment.trust;
        let path = trust.store_file.clone().ok_or(OpenError::NoHome)?;
        let file = StateFile::read(path.clone(), disk)?;
        let grants = file.text().map_or(Ok(Grants::default()), Grants::parse);
        let mut grants = grants.map_err(|cause| write::Error::Damaged(path, cause.into()))?;
        let remark = match self {
            Self::Grant(paths) => {
                paths.iter().for_each(|path| grants.add(disk, path));
                public!("Trusted {}. `memls trust --revoke` takes that back.", counted(paths.len(), "path"))
            }
            Self::Revoke => match grants.revoke(disk, &scope.project()) {
                0 => return Ok(Planned::new(Change::default(), ["Nothing is trusted here.".into()])),
                count => public!("No longer trusted: {}.", counted(count, "path")),
            },
        };
        let change = Change { files: file.set(Some(grants.to_json())).into_iter().collect() };
        // The list of trusted paths is memls's own file, so the history keeps no version of it.
        Ok(Planned { history: HistoryMode::NotMemory, ..Planned::new(change, [remark]) })
    }

    /// Shows no diff. The only file that changes is memls's own list of grants, whose name would tell the user nothing.
    fn diffs(&self, _: &Scope, _: &Change, _: bool) -> Result<Vec<FileDiff>> {
        Ok(Vec::new())
    }
}
