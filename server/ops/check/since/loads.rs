//! Compares what each agent loads at start with what it loaded at the *base*, the commit at which the current branch
//! began.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::engine::Scope;
use crate::host::{HOSTS, hosts_in_use};
use crate::loading::{Loaded, at_start, usual_start_folder};
use crate::note::{PublicText, public_struct, public_types};

/// One file that one agent loads differently.
#[derive(Serialize)]
pub struct LoadChange {
    /// The agent's title, such as `Claude Code`.
    pub agent: &'static str,
    pub path: PublicText,
    pub change: LoadChangeKind,
    /// How many bytes of the file loaded at the base, less private text.
    pub bytes_before: usize,
    pub bytes: usize,
    /// The first line that the agent now does not get, if the file is over its limit.
    pub cut_at_line: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LoadChangeKind {
    Added,
    Removed,
    Edited,
}

public_types!(LoadChangeKind);
public_struct!(LoadChange: agent, path, change, bytes_before, bytes, cut_at_line);

/// Returns the files that load differently in `base` and `present`, for each agent that is in use in either. Each agent
/// is taken to start in the folder that `usual_start_folder` picks for the working folder.
pub(super) fn compare(base: &Scope, present: &Scope) -> Vec<LoadChange> {
    let project = present.project();
    let folder = usual_start_folder(&present.workspace.layout, present.cwd);
    let in_use =
        [base, present].map(|scope| hosts_in_use(&scope.workspace.layout.start(&project, folder))).concat();
    let mut changes = Vec::new();
    for host in HOSTS.iter().filter(|host| in_use.iter().any(|used| used.name == host.name)) {
        let [before, after] = [base, present].map(|scope| {
            let start = scope.workspace.layout.start(&project, folder);
            let files = at_start(scope.workspace, host, &start).files.into_iter();
            files.map(|file| (file.path.clone(), file)).collect::<BTreeMap<PathBuf, Loaded>>()
        });
        for path in after.keys().chain(before.keys().filter(|path| !after.contains_key(*path))) {
            let old = before.get(path);
            let new = after.get(path);
            let cut_at = |file: &Loaded| file.cut.as_ref().map(|cut| cut.line);
            let change = match (old, new) {
                (None, _) => LoadChangeKind::Added,
                (_, None) => LoadChangeKind::Removed,
                // The texts are compared by line, as git's copy may have other line endings than the disk's.
                (Some(old), Some(new))
                    if old.text.lines().eq(new.text.lines()) && cut_at(old) == cut_at(new) =>
                {
                    continue;
                }
                _ => LoadChangeKind::Edited,
            };
            changes.push(LoadChange {
                agent: host.title,
                path: present.name(path),
                change,
                bytes_before: old.map_or(0, |file| file.text.len()),
                bytes: new.map_or(0, |file| file.text.len()),
                cut_at_line: new.and_then(cut_at),
            });
        }
    }
    changes
}
