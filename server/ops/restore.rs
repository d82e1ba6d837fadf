//! Brings back a file's previous version, or a folder's deleted notes.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, Result};
use super::recording::{Keeping, masked_name};
use super::reversal::{self, Reversal, history_if_on, saved_text};
use super::warnings::Warning;
use super::write::{Planned, Written};
use crate::change::edits;
use crate::disk::ReadError;
use crate::engine::Scope;
use crate::history::{Entry, History, State, Step, Version};
use crate::note::{counted, public};
use crate::syntax::Slice;
use crate::syntax::paths::{is_markdown, name_of, normalize, parent_of};
use crate::syntax::text::{BOM, content_start, with_line_ending_of};
use crate::vcs;

pub struct Restore {
    pub path: PathBuf,
    /// A change: the files become what they were just before it.
    pub at: Option<i64>,
}

impl Restore {
    pub fn run(&self, is_dry_run: bool) -> Result<Written> {
        self.run_if(&|_| Ok(()), is_dry_run)
    }

    /// Like `run`, unless `check` refuses the change.
    pub(super) fn run_if(
        &self,
        check: &dyn Fn(&crate::change::Change) -> Result<()>,
        is_dry_run: bool,
    ) -> Result<Written> {
        let snapshot = reversal::open()?;
        let reversal = self.plan(&snapshot.scope())?;
        check(&reversal.planned.change)?;
        reversal.carry_out(&snapshot.scope(), is_dry_run)
    }

    /// Plans against the open documents, whose unsaved text goes into the history with the change.
    pub fn plan_for_editor(&self, scope: &Scope) -> Result<Planned> {
        let Reversal { mut planned, unreadable, .. } = self.plan(scope)?;
        // An editor cannot set bytes aside, so it gets the error of reading them.
        unreadable.iter().try_for_each(|(path, _)| saved_text(scope, path).map(drop))?;
        for file in planned.change.files.iter_mut().filter(|file| file.before.is_some()) {
            let Some(buffer) = scope.workspace.disk().buffer(&file.path) else { continue };
            // The editor keeps the byte-order mark and the line endings that it has.
            let text =
                [buffer.before(content_start(&buffer)), file.new_text().trim_start_matches(BOM)].concat();
            file.edits = edits::between(&buffer, &with_line_ending_of(&buffer, &text));
            (file.before, file.receives) = (Some(buffer), false);
        }
        Ok(planned)
    }

    fn plan(&self, scope: &Scope) -> Result<Reversal> {
        let (mut history, given) = (history_if_on(scope)?, normalize(&scope.cwd.join(&self.path)));
        let (name, file, folder) =
            (masked_name(scope, &given), History::stored_path(&given), History::stored_folder(&given));
        let is_asked_for = |path: &Path| path == file || path.starts_with(&folder);
        // The versions that could come back, newest first.
        let mut versions: BTreeMap<PathBuf, Vec<Version>> = BTreeMap::new();
        let mut trail = history.trail(&given)?;
        if let Some(id) = self.at {
            trail.retain(|visit| visit.change == Some(id));
            if trail.is_empty() {
                return Err(Error::NoSuchChange(id, name));
            }
        } else {
            versions
                .extend(history.last_seen_under(&given)?.into_iter().map(|(path, seen)| (path, vec![seen])));
        }
        let is_named = |path: &Path| path == file || self.at.is_some();
        let mut walk = WalkBack::default();
        for visit in &trail {
            let Some(entry) = history.entry_as_named_now(visit)? else { continue };
            for step in entry.steps.iter().filter(|step| is_asked_for(&step.path)) {
                if is_named(&step.path) {
                    let old = if self.at.is_some() { step.old.as_ref() } else { walk.offer(&entry, step) };
                    versions.entry(step.path.clone()).or_default().extend(old.cloned());
                } else {
                    versions
                        .entry(step.path.clone())
                        .or_insert_with(|| deleted_by(&entry, step).into_iter().collect());
                }
            }
        }
        let mut reversal = Reversal::new(Keeping::ForUndo);
        let of_other_branches = LazyCell::new(|| vcs::only_on_other_branches(scope.workspace.disk(), &given));
        let mut left_out = 0;
        for (stored, versions) in versions.iter().filter(|(_, versions)| !versions.is_empty()) {
            let mut path = given.clone();
            path.extend(stored.strip_prefix(&folder).unwrap_or(Path::new("")));
            let is_deleted =
                !is_named(stored) && is_markdown(name_of(&path)) && scope.workspace.disk().is_missing(&path);
            if is_deleted && of_other_branches.contains(&path) {
                left_out += 1;
            } else if is_deleted || is_named(stored) {
                restore_file(scope, &path, versions, &mut reversal)?;
            }
        }
        if !reversal.planned.change.is_empty() {
            reversal.planned.remarks.extend((left_out > 0).then(|| {
                public!(
                    "This leaves out {} of other git branches. To restore one, name it.",
                    counted(left_out, "note")
                )
            }));
            return Ok(reversal);
        }
        Err(match (history.take_warning(), self.at) {
            (Some(warning), _) => Error::HistoryLost(warning),
            (None, Some(id)) => Error::NothingBefore(name, id),
            (None, None) if left_out > 0 => Error::OnOtherBranches(name),
            (None, None) if scope.workspace.disk().is_folder(&given) => Error::NoDeletedNotes(name),
            (None, None) => Error::NoEarlierVersion(name),
        })
    }
}

/// Makes a restore that follows a restore go further back, and not return to what the last one replaced.
#[derive(Default)]
struct WalkBack {
    /// The text that the last restore brought back, until the walk comes to the change that had replaced it.
    restored: Option<String>,
    replaced: Vec<String>,
    is_past_restores: bool,
}

impl WalkBack {
    /// Takes one file's steps, newest first. Returns the step's old version, if that may come back.
    fn offer<'a>(&mut self, entry: &Entry, step: &'a Step) -> Option<&'a Version> {
        let text = |version: &Option<Version>| version.as_ref().map(|it| it.text.clone());
        self.is_past_restores |= entry.author != "memls restore" || entry.state != State::Done;
        if !self.is_past_restores {
            self.restored = self.restored.take().or_else(|| text(&step.new));
            self.replaced.extend(text(&step.old));
            return None;
        }
        let old = step.old.as_ref()?;
        self.restored.take_if(|restored| *restored == old.text);
        (self.restored.is_none() && !self.replaced.contains(&old.text)).then_some(old)
    }
}

/// Returns what the step deleted. A file that was moved, or whose making was undone, is not missed.
fn deleted_by(entry: &Entry, step: &Step) -> Option<Version> {
    let old = step.old.as_ref().filter(|_| step.new.is_none() && entry.state != State::Undo)?;
    let is_its_new_place = |other: &Step| {
        let has_same_text = other.old.is_none() && other.new.as_ref().is_some_and(|new| new.text == old.text);
        has_same_text || other.moved_from.as_ref() == Some(&step.path)
    };
    (!entry.steps.iter().any(is_its_new_place)).then(|| old.clone())
}

/// Plans the first of `versions` that the file does not hold already.
fn restore_file(scope: &Scope, path: &Path, versions: &[Version], reversal: &mut Reversal) -> Result<()> {
    let (now, is_text) = match saved_text(scope, path) {
        Err(Error::UnreadableState(_, ReadError::WideEncoding(_) | ReadError::NotUtf8(_))) => {
            (Some(Arc::default()), false)
        }
        now => (now?, true),
    };
    let (settings, text) =
        (scope.workspace.layout.settings_at(parent_of(path)), now.as_deref().map_or("", String::as_str));
    for version in versions.iter().filter(|version| now.is_none() || !version.is(text)) {
        let filled = version.filled_from(text, &settings.scanner);
        if now.is_some() && filled.0 == text {
            continue;
        }
        if settings.scanner.scan(text).iter().any(|secret| !filled.0.contains(secret.span.of(text))) {
            reversal.planned.warnings.push(Warning::SecretNotKept(masked_name(scope, path)));
        }
        if !is_text {
            set_aside(scope, path, reversal);
        }
        reversal.bring_back(scope, now.clone().map(|now| (path, now)), path, version, filled);
        break;
    }
    Ok(())
}

/// The history cannot keep bytes that are not UTF-8, so they stay beside the file, under a name that is no note's.
fn set_aside(scope: &Scope, path: &Path, reversal: &mut Reversal) {
    let (mut aside, mut number) = (path.with_added_extension("unreadable"), 1);
    while scope.workspace.disk().exists(&aside) {
        number += 1;
        aside = path.with_added_extension(format!("unreadable-{number}"));
    }
    reversal.planned.remarks.push(public!(
        "What replaced {} is not UTF-8. This keeps it as {}.",
        masked_name(scope, path),
        masked_name(scope, &aside)
    ));
    reversal.unreadable.push((path.to_owned(), aside));
}
