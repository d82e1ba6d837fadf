//! What the steps of `init` have decided so far. Each step reads the files as the earlier ones left them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::InitError;
use super::json::{BadLine, Json};
use crate::change::edits::between;
use crate::change::{Change, FileChange, FileOutcome};
use crate::disk::Disk;
use crate::engine::Scope;
use crate::host::{Host, Start};
use crate::note::{PublicText, public};
use crate::ops::error::Result;
use crate::vcs;
use crate::write::{self, Planned};

pub struct InitPlan<'a> {
    pub scope: &'a Scope<'a>,
    pub project: PathBuf,
    /// With `init --remove`, the hosts that stay set up while others are taken out.
    pub remaining_hosts: Vec<&'static Host>,
    /// The indexes, such as `memory/MEMORY.md`, for which this plan adds a line to an instruction file.
    pub linked_indexes: Vec<PathBuf>,
    /// The changed files by real path, so that two names of one file are one change.
    files: BTreeMap<PathBuf, PlannedFile>,
    remarks: Vec<PublicText>,
}

struct PlannedFile {
    path: PathBuf,
    /// The text on disk. `None` if there is no such file.
    before: Option<Arc<String>>,
    /// The planned text. `None` if the file is to be removed.
    after: Option<String>,
}

impl<'a> InitPlan<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        Self {
            scope,
            project: scope.project(),
            remaining_hosts: Vec::new(),
            linked_indexes: Vec::new(),
            files: BTreeMap::new(),
            remarks: Vec::new(),
        }
    }

    pub fn disk(&self) -> &'a Disk {
        self.scope.workspace.disk()
    }

    /// Returns the `Start` of an agent that is started at the project's top, from which hosts work out what they load.
    pub fn start(&self) -> Start<'_> {
        self.scope.workspace.layout.start(&self.project, &self.project)
    }

    /// Returns the file's text, or `None` if there is no such file.
    pub fn read(&self, path: &Path) -> Result<Option<String>> {
        match self.files.get(&self.disk().real_path(path)) {
            Some(file) => Ok(file.after.clone()),
            None => Ok(self.saved(path)?.map(|text| text.to_string())),
        }
    }

    /// Returns a file of JSON settings. One that does not exist counts as empty.
    pub fn read_json(&self, path: &Path) -> Result<Json> {
        let text = self.read(path)?.unwrap_or_default();
        Json::parse(&text)
            .map_err(|BadLine(line)| InitError::NotJsonSettings { path: self.scope.name(path), line }.into())
    }

    /// Gives the file this text, or with `None` removes it. A symbolic link is never removed: its target is emptied.
    pub fn write(&mut self, path: &Path, text: Option<String>) -> Result<()> {
        let after = text.or_else(|| self.disk().is_link(path).then(String::new));
        let file = PlannedFile { path: path.to_owned(), before: self.saved(path)?, after };
        self.files.insert(self.disk().real_path(path), file);
        Ok(())
    }

    /// Removes a file that has nothing left in it. One that git tracks may have been there before `init`, so it stays,
    /// with `text_if_tracked`, such as `{}` for JSON.
    pub fn discard(&mut self, path: &Path, text_if_tracked: String) -> Result<()> {
        if !vcs::may_be_tracked(self.disk(), path) {
            return self.write(path, None);
        }
        let name = self.scope.name(path);
        self.remark(public!("{} has nothing left in it, but stays, as git tracks it.", name));
        self.write(path, Some(text_if_tracked))
    }

    /// Returns the text on disk, without what is planned. `None` if there is no such file.
    fn saved(&self, path: &Path) -> Result<Option<Arc<String>>> {
        self.disk()
            .read_saved(path)
            .transpose()
            .map_err(|error| write::Error::Unreadable(path.into(), error).into())
    }

    /// Adds a message for the user, unless the plan has the same message already.
    pub fn remark(&mut self, remark: PublicText) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    /// Returns the change, without the files that end up as they were.
    pub fn finish(self) -> Planned {
        let changed = self.files.into_values().filter(|file| file.before.as_deref() != file.after.as_ref());
        let files = changed.map(|PlannedFile { path, before, after }| {
            let (edits, outcome) = match after {
                Some(after) => {
                    (between(before.as_deref().map_or("", String::as_str), &after), FileOutcome::Stays)
                }
                None => (Vec::new(), FileOutcome::Deleted),
            };
            FileChange { path, before, edits, outcome, ..FileChange::default() }
        });
        Planned::new(Change { files: files.collect() }, self.remarks)
    }
}
