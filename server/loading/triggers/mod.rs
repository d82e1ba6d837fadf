//! Which triggers hold for an agent. A trigger holds only where its file applies: a trigger in `web/CLAUDE.md` holds
//! in `web/`, and a trigger in a subagent's memory holds for that subagent alone.
//!
//! This file judges a note that has been read. `files` finds the notes that are worth reading, and `pins` decides
//! which *command pins* hold. A pin records how a command is to be run, and stops nothing. `lost_imports` finds the
//! files that a change would leave unimported.

mod files;
mod lost_imports;
mod pins;

use std::path::{Path, PathBuf};

pub use files::{Audience, TriggerFiles, Wanted};
pub use pins::{ActivePin, active_pins};

use super::audience::subagent_of;
use crate::drift::past::tells_of_the_past;
use crate::host::{HOSTS, Purpose, is_instruction_name};
use crate::note::{Kind, Note, PublicText, Status, public};
use crate::syntax::Span;
use crate::syntax::dates::date_in;
use crate::syntax::paths::{name_of, parent_of};
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::one_line;
use crate::triggers::{self, Effect, Trigger};
use crate::vcs::GIT_FOLDER;
use crate::workspace::{NoteId, Tree, mask_in_tree, status};

/// A trigger that holds, with all that may be shown of it.
#[derive(Clone)]
pub struct ActiveTrigger {
    pub trigger: Trigger,
    pub file: PathBuf,
    /// Counted from 1.
    pub line: usize,
    /// The command or the glob.
    pub subject: PublicText,
    /// The text of each of `Trigger::needs`.
    pub needs: Vec<PublicText>,
    /// The note's text that is quoted to the agent when the trigger stops it.
    pub passage: PublicText,
    /// The folder below the project's top in which it holds. `None` if it holds wherever the agent goes.
    pub folder: Option<PathBuf>,
    /// The one subagent for which it holds.
    pub subagent: Option<String>,
}

impl ActiveTrigger {
    /// Whether it holds in `folder` for the subagent of that name, or for the main agent if there is none.
    pub fn holds_for(&self, folder: &Path, subagent: Option<&str>) -> bool {
        self.folder.as_ref().is_none_or(|own| folder.starts_with(own))
            && self.subagent.as_deref().is_none_or(|own| subagent == Some(own))
    }

    /// Whether the trigger forbids an edit of `path`, of a folder above `path`, or of files within `path`.
    /// The glob is relative to `self.folder`, or else to `project`.
    pub fn protects(&self, path: &Path, project: &Path) -> bool {
        let Effect::NeverEdit(glob) = &self.trigger.effect else { return false };
        let Ok(below) = path.strip_prefix(self.folder.as_deref().unwrap_or(project)) else { return false };
        // `*.lock` is not meant for `.git/index.lock`.
        if below.starts_with(GIT_FOLDER) {
            return false;
        }
        // `src/client/**` has the fixed part `src/client/`, so deleting or moving `src` touches protected files.
        let fixed_part = glob.glob().split(['*', '?', '[', '{']).next().unwrap_or_default();
        let holds_protected_files = !fixed_part.is_empty() && Path::new(fixed_part).starts_with(below);
        let matcher = glob.compile_matcher();
        holds_protected_files || below.ancestors().any(|ancestor| matcher.is_match(ancestor))
    }

    /// Whether `other` is the same rule and is at least as strict, so that removing this trigger would lose nothing.
    /// The two may be in different files.
    pub fn is_kept_by(&self, other: &Self) -> bool {
        other.trigger.kind() == self.trigger.kind()
            && other.subject == self.subject
            && self.needs.iter().all(|need| other.needs.contains(need))
            && (other.folder.is_none() || other.folder == self.folder)
            && (other.subagent.is_none() || other.subagent == self.subagent)
    }

    /// Says what it does, as in "refuses `npm install`".
    pub fn summary(&self) -> PublicText {
        match &self.trigger.effect {
            Effect::Never(_) => public!("refuses `{}`", self.subject),
            Effect::NeverEdit(_) => public!("refuses edits of `{}`", self.subject),
            _ if self.needs.is_empty() => public!("stops `{}` once", self.subject),
            _ => public!(
                "stops `{}` until `{}` has passed",
                self.subject,
                PublicText::join(&self.needs, "`, `")
            ),
        }
    }
}

/// Returns the note's triggers that hold for some agent that works in `project`.
pub fn active_triggers(tree: &Tree, id: NoteId, project: &Path) -> Vec<ActiveTrigger> {
    let note = tree.note(id);
    let mut found = triggers::of_note(note);
    if found.is_empty() || !may_make_triggers(tree, id, project) {
        return Vec::new();
    }
    let folder = folder_of(note, project);
    let subagent = subagent_of(tree).map(str::to_owned).or_else(|| subagent_defined_by(note));
    // A trigger in a comment holds in any note that got this far. A sentence holds only in a current note that is not
    // about the past, and is not loaded just for some tasks. A subagent's own file is loaded on demand, but its
    // triggers already hold for that subagent alone.
    let do_sentences_hold = status(tree, id).is_current()
        && !tells_of_the_past(&note.card)
        && (subagent.is_some() || !is_loaded_on_demand(tree, note, project, folder.as_deref()));
    let mask = mask_in_tree(tree, note);
    found.retain(|trigger| (trigger.is_declared() || do_sentences_hold) && !mask.hides(trigger.source));
    let line_index = LineIndex::new(&note.text, Unit::Byte);
    let text_at = |span: Span| mask.public(span).map(one_line);
    let describe = |trigger: Trigger| ActiveTrigger {
        file: note.path.clone(),
        line: line_index.line(trigger.source.start()) + 1,
        subject: text_at(trigger.subject),
        needs: trigger.needs().iter().map(|need| text_at(need.span)).collect(),
        passage: triggers::passage(note, &mask, &trigger),
        folder: folder.clone(),
        subagent: subagent.clone(),
        trigger,
    };
    found.into_iter().map(describe).collect()
}

/// Like `active_triggers`, but returns only the triggers that comments declare.
pub fn declared_triggers(tree: &Tree, id: NoteId, project: &Path) -> Vec<ActiveTrigger> {
    active_triggers(tree, id, project).into_iter().filter(|active| active.trigger.is_declared()).collect()
}

/// Whether the note is in force, and lies where the hook looks.
fn may_make_triggers(tree: &Tree, id: NoteId, project: &Path) -> bool {
    let note = tree.note(id);
    let settings = tree.settings_for(&note.path);
    // A note such as `2026-05-04-deploy.md` has the status `History` for the date in its name, but is still in force.
    let status = status(tree, id);
    let is_in_force =
        status.is_current() || (status == Status::History && date_in(note.card.stem()).is_some());
    // A skill holds only while it is in use, which the hook cannot tell. A file that a host generates is no user's
    // rule, and a misnamed file is one that no host loads.
    let is_for_every_task =
        !matches!(note.purpose, Some(Purpose::Skill | Purpose::Generated | Purpose::Misnamed));
    let is_raw_or_copied =
        matches!(note.card.kind, Kind::Transcript | Kind::Inbox) || note.is_generated_copy();
    // The hook does not walk the project, and so never meets a stray note such as `docs/notes/a.md`.
    let is_in_usual_place = tree.is_dedicated
        || note.purpose.is_some()
        || matches!(note.card.kind, Kind::Record | Kind::Pins)
        || parent_of(&note.path) == project
        || settings.include.contains(&note.path);
    !settings.are_triggers_off && is_in_force && is_for_every_task && !is_raw_or_copied && is_in_usual_place
}

/// Returns the subfolder of `project` that the file is for: `web` for `web/AGENTS.md` and `web/.claude/rules/a.md`.
fn folder_of(note: &Note, project: &Path) -> Option<PathBuf> {
    let below = parent_of(&note.path).strip_prefix(project).ok()?;
    let above_dot_folder: PathBuf =
        below.iter().take_while(|name| !name.to_string_lossy().starts_with('.')).collect();
    let is_for_a_folder = above_dot_folder != below || is_instruction_name(name_of(&note.path));
    Some(project.join(above_dot_folder)).filter(|folder| is_for_a_folder && folder != project)
}

/// Returns the name of the subagent that the file defines, as `.claude/agents/reviewer.md` does.
fn subagent_defined_by(note: &Note) -> Option<String> {
    let is_in_agents_folder = note.path.ancestors().any(|folder| name_of(folder) == "agents");
    if note.purpose != Some(Purpose::Rule) || !is_in_agents_folder {
        return None;
    }
    Some(if note.card.name.is_empty() { note.card.stem() } else { &note.card.name }.to_owned())
}

/// Whether the note is a rule file that no host loads at start. Such a file loads only for some paths or tasks, so its
/// sentences do not hold everywhere.
fn is_loaded_on_demand(tree: &Tree, note: &Note, project: &Path, folder: Option<&Path>) -> bool {
    let is_rule_file = matches!(note.purpose, Some(Purpose::Rule | Purpose::Instructions))
        && !is_instruction_name(name_of(&note.path));
    let start = tree.layout.start(project, folder.unwrap_or(project));
    is_rule_file && !HOSTS.iter().flat_map(|host| (host.loads)(&start)).any(|source| source.path == note.path)
}
