//! `memls sync`, the last step of the routine by which an agent updates memory in the ConKeeper format.
//!
//! Its queue is a file with a line for each correction that the user gave an agent. A person accepts or rejects each
//! line, and an accepted one moves to a note. Then `INDEX.md`, the table of decision records, is rebuilt, and the time
//! is written to `.last-sync`.
//!
//! A `Route` is one of ConKeeper's usual places for a line. A `Routing` is what happens to one line: it takes a route,
//! goes to some other file, or is rejected.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::error::SyncError;
use super::error::SyncRefusal;
use crate::dialect::conkeeper::{self, Correction, QUEUE, Route};
use crate::engine::{Scope, Snapshot, Target};
use crate::host::Environment;
use crate::note::{Note, PublicText, public};
use crate::ops::error::Result;
use crate::ops::notes::index::conflict_remarks;
use crate::ops::operation::options_for_writing;
use crate::ops::{Operation, Planned};
use crate::refactor::generated::record_index;
use crate::refactor::route::{self, Routing};
use crate::refactor::{Draft, generated};
use crate::syntax::paths::{is_markdown, join, leaves_root, normalize, stem, with_forward_slashes};
use crate::workspace::{Tree, mask_in_tree};
use crate::write::state_file::StateFile;
use crate::write::warnings::Warning;

/// What a person says of a line of the queue.
pub enum Answer<'a> {
    /// Send it to the suggested file, or to the one named.
    Accept(Option<&'a str>),
    Reject,
}

/// The queue as a person saw it, with their answers. `Sync::default()` has no `lines`, and only writes `.last-sync`.
#[derive(Default)]
pub struct Sync {
    lines: Option<Vec<QueueLine>>,
    /// Where each answered line goes, by its position in `lines`.
    answers: BTreeMap<usize, Routing>,
    cwd: PathBuf,
    root: PathBuf,
    /// The paths of ConKeeper's usual files and of the tree's notes, against which a typed name is checked for typos.
    known_files: Vec<String>,
}

struct QueueLine {
    /// The whole line. The plan finds an answered line again by this text, as the queue may have grown since it was
    /// shown.
    text: String,
    suggested: Route,
    /// The line as it is shown, with its number and its suggested file.
    listed: PublicText,
}

/// Returns the tree that is in the ConKeeper dialect or has a queue.
fn conkeeper_tree<'a>(scope: &Scope<'a>) -> Result<&'a Tree> {
    let is_marked = |tree: &Tree| tree.traits().marked().any(|dialect| *dialect == conkeeper::DIALECT);
    scope.existing_tree(&|tree| is_marked(tree) || tree.at(QUEUE).is_some())
}

/// Returns each line of the queue, with the note that holds it.
fn queue(tree: &Tree) -> Vec<(&Note, Correction)> {
    let Some(note) = tree.at(QUEUE).map(|id| tree.note(id)) else { return Vec::new() };
    conkeeper::corrections(note).map(|correction| (note, correction)).collect()
}

/// Numbers the lines, and suggests a file for each from its words.
fn describe(tree: &Tree, lines: &[(&Note, Correction)]) -> Vec<QueueLine> {
    let described = lines.iter().enumerate().map(|(index, (note, correction))| {
        let [suggested, ..] = Route::ranked(note.slice(correction.text));
        let text = mask_in_tree(tree, note).shown(correction.text);
        let listed = public!("{}. \"{}\" -> {}", index + 1, text, suggested.destination());
        QueueLine { text: note.slice(correction.line).to_owned(), suggested, listed }
    });
    described.collect()
}

/// Whether `typed` is `existing_name` in another case, or with one character wrong, missing, extra or out of place.
fn is_typo_of(typed: &str, existing_name: &str) -> bool {
    // Short names such as `api` and `app` are often one letter apart, and so are the files of a numbered series.
    const MIN_STEM_LEN: usize = 4;
    let typed = typed.to_lowercase();
    let existing_name = existing_name.to_lowercase();
    let without_digits = |name: &str| name.replace(char::is_numeric, "");
    let may_be_intended = stem(&existing_name).chars().count() < MIN_STEM_LEN
        || without_digits(&typed) == without_digits(&existing_name);
    typed == existing_name || (!may_be_intended && strsim::osa_distance(&typed, &existing_name) == 1)
}

impl Sync {
    /// Reads the queue from the disk, with no line answered yet.
    pub fn with_queue(environment: &Environment, target: &Target) -> Result<Self> {
        Self::reading(&Snapshot::open(environment, &options_for_writing(environment, target, &[])?)?.scope())
    }

    /// Like `with_queue`, for a workspace that is open already.
    pub fn reading(scope: &Scope) -> Result<Self> {
        let tree = conkeeper_tree(scope)?;
        let lines = Some(describe(tree, &queue(tree)));
        let existing = tree.ids_by_path().into_iter().map(|id| tree.note(id).rel());
        let known_files = conkeeper::FILES.into_iter().chain(existing).map(str::to_owned).collect();
        Ok(Self {
            lines,
            answers: BTreeMap::new(),
            cwd: scope.cwd.to_owned(),
            root: tree.root.clone(),
            known_files,
        })
    }

    /// Returns each line of the queue, numbered from 1 and with its suggested file.
    pub fn numbered_lines(&self) -> Vec<PublicText> {
        self.lines.iter().flatten().map(|line| line.listed.clone()).collect()
    }

    /// Records the answer for the line with this number, as `numbered_lines` gives it.
    pub fn answer(&mut self, number: &str, answer: Answer) -> Result<()> {
        let lines = self.lines.as_deref().unwrap_or_default();
        let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let Some((index, line)) = index.and_then(|index| Some((index, lines.get(index)?))) else {
            return Err(SyncError::NoQueueLine { number: number.into(), line_count: lines.len() }.into());
        };
        let routing = match answer {
            Answer::Accept(None) => Routing::Route(line.suggested),
            Answer::Accept(Some(file)) => self.routing_to(file)?,
            Answer::Reject => Routing::Reject,
        };
        let earlier_answer = self.answers.insert(index, routing);
        if earlier_answer.is_some() {
            return Err(SyncError::AnsweredTwice(number.into()).into());
        }
        Ok(())
    }

    /// Works out where a typed `file` sends a line. It is named from the working folder, or else from the tree's root.
    /// A usual place may lack its `.md` or `/`, and `adr` means a new decision record.
    fn routing_to(&self, file: &str) -> Result<Routing> {
        let path = normalize(&self.cwd.join(file));
        // Joining to the empty folder only tidies `file`, which is then a path from the tree's root.
        let rel = path.strip_prefix(&self.root).map_or(join("", file), with_forward_slashes);
        let is_in_tree = !leaves_root(&rel) && !Path::new(file).has_root();
        let is_named = |route: &Route| {
            rel == route.destination().trim_end_matches('/')
                || rel == route.destination().trim_end_matches(".md")
        };
        match Route::ALL.into_iter().find(is_named) {
            Some(route) => Ok(Routing::Route(route)),
            None if rel.eq_ignore_ascii_case("adr") => Ok(Routing::Route(Route::Decision)),
            None if is_in_tree && is_markdown(&rel) && rel != QUEUE => {
                match self.known_files.iter().find(|existing_name| is_typo_of(&rel, existing_name)) {
                    // A name that is itself a known file is no typo, however close it is to another.
                    Some(meant) if !self.known_files.contains(&rel) => {
                        Err(SyncError::MisspeltFile { typed: rel, meant: meant.clone() }.into())
                    }
                    _ => Ok(Routing::File(rel)),
                }
            }
            None => Err(SyncError::NoPlaceForLine(file.into()).into()),
        }
    }

    /// Plans to move or drop each answered line. `shown_lines` is the queue as it was shown, which may have grown since.
    fn plan_answers(&self, tree: &Tree, shown_lines: &[QueueLine]) -> Result<Planned> {
        let mut unanswered = queue(tree);
        let mut routings: Vec<(Correction, Routing)> = Vec::new();
        for (&index, routing) in &self.answers {
            let text = shown_lines.get(index).map_or("", |line| &line.text);
            // The queue may have equal lines. An answer to the second copy shown applies to the second copy there now.
            let duplicates_above = shown_lines.iter().take(index).filter(|line| line.text == text).count();
            let mut equal =
                unanswered.iter().filter(|(note, correction)| note.slice(correction.line) == text);
            let &(_, correction) = equal.nth(duplicates_above).ok_or(SyncRefusal::QueueChanged)?;
            routings.push((correction, routing.clone()));
        }
        unanswered
            .retain(|(_, correction)| routings.iter().all(|(answered, _)| answered.line != correction.line));
        let mut draft = Draft::of(tree);
        if let Some(queue) = tree.at(QUEUE) {
            draft.step(|tree| route::apply_routings(tree, queue, &routings))?;
        }
        draft.apply(record_index::create_missing(&draft.tree))?;
        draft.apply(generated::rebuild_all(&draft.tree))?;
        let waiting = "These wait for a person's word: memls sync --accept N[=FILE], or --reject N.";
        let closing = if unanswered.is_empty() { "The queue is empty." } else { waiting };
        let listed = describe(tree, &unanswered).into_iter().map(|line| line.listed);
        let mut planned = Planned::new(draft.finish(), listed.chain([closing.into()]));
        for routing in self.answers.values() {
            match routing {
                // The history will have the only copy of a rejected line.
                Routing::Reject => planned.discards_text = true,
                // Text from a git-ignored queue may enter a file that git sees only if the user named that file.
                Routing::File(rel) => planned.named_destinations.push(tree.path_of(rel)),
                Routing::Route(_) => {}
            }
        }
        Ok(planned)
    }
}

impl Operation for Sync {
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let tree = conkeeper_tree(scope)?;
        let mut planned = match &self.lines {
            Some(shown_lines) => self.plan_answers(tree, shown_lines)?,
            None => Planned::default(),
        };
        if self.lines.is_some() {
            // These name the indexes that a merge conflict kept from being rebuilt.
            planned.remarks.extend(conflict_remarks(scope, tree));
        }
        let last_sync = tree.path_of(".last-sync");
        // Writing through a link would overwrite some other file with the time.
        if tree.disk.is_link(&last_sync) {
            planned.warnings.push(Warning::NotStamped(scope.name(&last_sync)));
        } else {
            let now = format!("{}\n", jiff::Timestamp::now().as_second());
            planned.change.files.extend(StateFile::read(last_sync, &tree.disk)?.set(Some(now)));
        }
        Ok(planned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_one_letter_or_the_case_but_not_a_number() {
        for typed in ["glosary.md", "glossray.md", "Glossary.md", "glossarys.md", "glossery.md"] {
            assert!(is_typo_of(typed, "glossary.md"), "{typed}");
        }
        for (typed, existing_name) in
            [("api.md", "app.md"), ("week-2.md", "week-1.md"), ("gloss.md", "glossary.md")]
        {
            assert!(!is_typo_of(typed, existing_name), "{typed}");
        }
    }
}
