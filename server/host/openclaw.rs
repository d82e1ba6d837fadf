//! Describes OpenClaw, which loads a fixed set of files from one folder that it calls its workspace. memls has no
//! hook for it.

use std::path::Path;

use super::{Host, Limit, Overflow, Part, Purpose, Source, Start};
use crate::disk::Disk;
use crate::syntax::paths::{name_of, parent_of};
use crate::syntax::position::Unit;

/// The files of a workspace, in the order in which they load.
const FILES: [&str; 6] = ["AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md"];

pub(super) const FILE: Limit = Limit {
    setting: "openclaw-file-chars",
    about: "The UTF-16 units of one workspace file that OpenClaw loads",
    max: 20_000,
    unit: Unit::Utf16,
    // OpenClaw cuts out the middle, and puts a notice of about 110 units there. The start gets 75% of the rest.
    overflow: Overflow::Middle { head_percent: 75, marker: 110 },
};
pub(super) const USER: Limit = Limit {
    setting: "openclaw-user-chars",
    about: "The UTF-16 units of USER.md that OpenClaw loads",
    max: 4_000,
    ..FILE
};
const TOTAL: Limit = Limit {
    setting: "openclaw-total-chars",
    about: "The UTF-16 units of all its workspace files that OpenClaw loads",
    max: 60_000,
    ..FILE
};

pub static HOST: Host = Host {
    name: "openclaw",
    title: "OpenClaw",
    folder: ".openclaw",
    // No single file name shows that OpenClaw is in use, so a function looks for several together.
    has_unnamed_sign: is_workspace,
    // This folder, under `~/.openclaw`, holds memory that belongs to no project.
    memory_of_no_project: &["workspace/memory"],
    recognises: purpose_of,
    loads,
    limits: &[FILE, USER, TOTAL],
    ..Host::BASE
};

/// Whether `folder` is OpenClaw's workspace. That can be any folder, and is often kept in a repository, so it is also
/// known by the files that it has.
fn is_workspace(disk: &Disk, folder: &Path) -> bool {
    let has = |name| disk.exists(&folder.join(name));
    folder.ends_with(".openclaw/workspace")
        || (has("SOUL.md") && has("AGENTS.md") && (has("IDENTITY.md") || has("USER.md")))
}

/// Returns `None` for any file but those that load from a workspace.
fn purpose_of(disk: &Disk, path: &Path) -> Option<Purpose> {
    let name = name_of(path);
    if !FILES.contains(&name) || !is_workspace(disk, parent_of(path)) {
        return None;
    }
    // OpenClaw's `MEMORY.md` holds the memory itself, and is no index of notes.
    // The other files are instructions that only this host loads, which is what `Purpose::Rule` stands for here.
    Some(if name == "MEMORY.md" { Purpose::Prose } else { Purpose::Rule })
}

/// Returns the files of one workspace. That is the workspace around the working folder, else the folder that
/// `openclaw.json` names, else `~/.openclaw/workspace`.
fn loads(start: &Start) -> Vec<Source> {
    let settings = Vec::from_iter(start.at_home(&HOST, "openclaw.json"));
    let setting = |key: &str| start.setting(&settings, &format!("/agents/defaults/{key}"));
    let configured = |key: &str, limit: Limit| {
        let max = setting(key).and_then(|value| usize::try_from(value.as_u64()?).ok());
        Limit { max: max.unwrap_or(limit.max), ..limit }
    };
    let file = configured("bootstrapMaxChars", FILE);
    let total = configured("bootstrapTotalMaxChars", TOTAL);
    // `bootstrapMaxChars` can lower the limit of `USER.md`, but not raise it.
    let user = Limit { max: USER.max.min(file.max), ..USER };
    // `chain` runs from the project's top down to the working folder, so this finds the nearest workspace.
    let here = start.chain().into_iter().rfind(|folder| is_workspace(start.disk, folder));
    let chosen =
        setting("workspace").and_then(|value| Some(start.environment.expand(start.folder, value.as_str()?)));
    let Some(workspace) = here.map(Path::to_owned).or(chosen).or_else(|| start.at_home(&HOST, "workspace"))
    else {
        return Vec::new();
    };
    let source = |name: &str| {
        // The reason is the label that `memls context` shows beside the file.
        let reason = if name == "MEMORY.md" { "memory" } else { "instructions" };
        let limit = if name == "USER.md" { user } else { file };
        // `within` sets the file's own limit, and `sharing` the one for all of the files together.
        Source::new(workspace.join(name), reason, Part::Whole).within(limit).sharing(total)
    };
    FILES.map(source).into()
}
