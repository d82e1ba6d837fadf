//! Generates the rule file from which Cursor gets the memory that a project's other agents load. `memls context
//! --cursor` creates it, and every later change to that memory rewrites it as a part of the same `Change`.
//!
//! "The rule" in this file is always that Cursor rule. It has `FRONT_MATTER`, a comment that marks it as generated, and
//! then the text of each loaded file under its name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, Result};
use super::plan::Planned;
use super::state_file::StateFile;
use super::warnings::Warning;
use crate::change::{Change, FileChange, FileOutcome};
use crate::disk::Disk;
use crate::engine::Scope;
use crate::loading::TeamContext;
use crate::note::{CURSOR_RULE, CURSOR_RULE_MARK, PublicText};
use crate::syntax::paths::{normalize, relative_to};
use crate::syntax::text::with_line_ending_of;
use crate::vcs;
use crate::workspace::{Layout, Workspace};

const FRONT_MATTER: &str =
    "---\ndescription: What this project's other agents load at start\nalwaysApply: true\n---";
/// Opens the comment that names the agent's working folder, if that is not the project's top.
const WORKING_FOLDER_PREFIX: &str = "<!-- For an agent that starts in ";

/// The result of `generate`.
pub struct Generated {
    /// The write that brings the rule up to date. `None` if it is up to date already.
    pub file: Option<FileChange>,
    /// The files that are left out of the rule because git ignores them.
    pub ignored: Vec<PathBuf>,
}

pub fn path_in(project: &Path) -> PathBuf {
    project.join(CURSOR_RULE)
}

pub fn is_generated(text: &str) -> bool {
    text.contains(CURSOR_RULE_MARK)
}

/// Whether the project has a rule that memls generated.
pub fn has_rule(scope: &Scope, project: &Path) -> bool {
    let text = scope.workspace.disk().read_without_limit(&path_in(project));
    // A rule that cannot be read counts, so that the user is warned that it was not refreshed. A rule behind an
    // untrusted symbolic link does not count, as memls may not write through the link. A relative `project` names no
    // definite folder, so it has no rule.
    project.is_absolute()
        && text.is_some_and(|text| text.ok().is_none_or(|text| is_generated(&text)))
        && scope.workspace.layout.may_follow_links(&path_in(project))
}

/// Returns the warning that the rule could not be brought up to date.
pub fn not_refreshed(cause: impl std::fmt::Display) -> Warning {
    Warning::NotRefreshed(CURSOR_RULE.into(), PublicText::from_outside(cause))
}

/// Makes the rule as it should be once `change` is applied. `folder` is the agent's working folder; with `None`, it
/// is the one that the existing rule names.
pub fn generate(scope: &Scope, project: &Path, folder: Option<&Path>, change: &Change) -> Result<Generated> {
    let path = path_in(project);
    let old = StateFile::read(path.clone(), scope.workspace.disk())?;
    if old.text().is_some_and(|text| !is_generated(text)) {
        return Err(Error::NotGenerated(CURSOR_RULE));
    }
    let old_text = old.text().unwrap_or_default();
    let mut header = old_text.lines().take_while(|line| !line.is_empty());
    let recorded = header.find_map(|line| line.strip_prefix(WORKING_FOLDER_PREFIX)?.strip_suffix(" -->"));
    // The project's top is used if the rule names no working folder, or names one outside the project.
    let recorded = normalize(&project.join(recorded.unwrap_or_default()));
    let folder = folder.unwrap_or(if recorded.starts_with(project) { &recorded } else { project });

    let workspace = project_after(&scope.workspace.layout, project, change)?;
    // This is what the agents load for anyone who works on the project. It leaves out one person's own files.
    let context = TeamContext::of(&workspace, project, folder, &path);
    let folder_comment = if folder == project {
        String::new()
    } else {
        format!("{WORKING_FOLDER_PREFIX}{} -->\n", relative_to(project, folder))
    };
    let text = format!(
        "{FRONT_MATTER}\n<!-- {CURSOR_RULE_MARK}. Edit the files named below instead. -->\n{folder_comment}\n{}",
        context.text()
    );
    // Git may have checked the rule out with other line endings.
    let text = with_line_ending_of(old_text, &text);
    Ok(Generated { file: old.set(Some(text)), ignored: context.ignored() })
}

/// Returns the projects that the change writes to, and that have a rule.
pub(super) fn projects_with_rule(scope: &Scope, change: &Change) -> BTreeSet<PathBuf> {
    let project_of = |path: &Path| {
        vcs::checkout_of(scope.workspace.disk(), path).map_or_else(|| scope.owning_project(), Path::to_owned)
    };
    let mut projects: BTreeSet<PathBuf> = change.paths().map(project_of).collect();
    projects.retain(|project| has_rule(scope, project));
    projects
}

/// Adds to the planned change the refreshed rule of each project that it alters. The change is worth more than the
/// rule, so a rule that cannot be made gives only a warning.
pub(super) fn add_to(scope: &Scope, planned: &mut Planned) {
    let change = &mut planned.change;
    for project in projects_with_rule(scope, change) {
        let path = path_in(&project);
        // A change that writes only the rule, or moves or deletes it, is left as it was planned.
        let is_about_rule = |file: &FileChange| file.path == path && file.outcome != FileOutcome::Stays;
        if change.files.iter().all(|file| file.path == path) || change.files.iter().any(is_about_rule) {
            continue;
        }
        // A plan may have edited the rule like any other file, as when it updates links to a moved note. The
        // regenerated text replaces those edits.
        change.files.retain(|file| file.path != path);
        match generate(scope, &project, None, change).map(|generated| generated.file) {
            Ok(Some(_)) if scope.workspace.disk().is_read_only(&path) => {
                planned.warnings.push(not_refreshed("it is read-only"))
            }
            Ok(file) => change.files.extend(file),
            Err(error) => planned.warnings.push(not_refreshed(error)),
        }
    }
}

/// Reads the saved files of one project, as they will be after the change. Neither the working folder, nor the home
/// folder, nor an editor's settings alter the result.
fn project_after(current: &Layout, project: &Path, change: &Change) -> Result<Workspace> {
    // Each path that the change touches, with its text afterwards. `None` means that the file is moved or deleted.
    let mut files = Vec::new();
    for file in &change.files {
        if file.outcome != FileOutcome::Stays {
            files.push((file.path.clone(), None));
        }
        // A copy with no edits has the text of its original.
        let text = match file.copy_of.as_ref().filter(|_| file.edits.is_empty()) {
            Some(original) => current.disk.text(original),
            None => Some(Arc::new(file.new_text())),
        };
        files.extend(file.destination().map(|to| (to.to_owned(), text)));
    }
    let mut layout = Layout::new(current.environment.clone(), vec![project.to_owned()]);
    // These are the names of memls's own rules, against which the `[rules]` of the settings are checked.
    layout.settings.rule_names = current.settings.rule_names.clone();
    layout.disk = Arc::new(Disk::assuming(files));
    let mut workspace = Workspace::new(layout);
    workspace.load(project);
    workspace.layout.check_settings().map_err(Error::Settings)?;
    Ok(workspace)
}
