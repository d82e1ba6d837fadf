//! All that the viewer shows of one note: its text, its findings, its triggers, its links and its versions.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;

use super::note_triggers::NoteTriggers;
use crate::engine::Scope;
use crate::ide::navigation::file_of;
use crate::note::{Kind, Note, PublicText, Role, Status};
use crate::ops::check::causes::Excerpts;
use crate::ops::check::file_findings::FileFindings;
use crate::ops::check::report::{Report, Row};
use crate::ops::error::Result;
use crate::ops::lookup::{find_served, named_note};
use crate::rules::{Options, check_note};
use crate::syntax::text::{content_start, lines};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Severity, Tree, direct_successors, mask_in_tree, named_by, related, status};

/// A longer body is cut short.
const MAX_BYTES: usize = 256 * 1024;
const MAX_FINDINGS: usize = 100;
/// How many notes are followed each way along a chain of notes that replace one another.
const MAX_CHAIN_LEN: usize = 20;

pub struct NoteDetails {
    /// The note's own path, title and status.
    pub this_note: NoteLabel,
    /// The absolute path.
    pub file: PathBuf,
    pub description: PublicText,
    pub is_private: bool,
    pub can_archive: bool,
    pub can_unarchive: bool,
    /// The front matter, masked and with its line breaks.
    pub front_matter: PublicText,
    /// The masked text after the front matter.
    pub body: PublicText,
    /// The line of the file at which the body starts, counted from 1.
    pub body_first_line: usize,
    pub is_cut_short: bool,
    /// For each link in the text, its target without escapes, and the path of the note that it leads to.
    pub links: Vec<(PublicText, PublicText)>,
    pub findings: Vec<Row>,
    pub triggers: Option<NoteTriggers>,
    /// The other notes that this note links to, each once.
    pub links_to: Vec<NoteLabel>,
    pub linked_from: Vec<NoteLabel>,
    /// The notes that it replaces, itself, and those that replace it, the oldest first.
    pub supersession_chain: Vec<NoteLabel>,
    /// The notes to read in place of this one, if it is superseded or archived.
    pub successors: Vec<NoteLabel>,
}

/// A note as it is named in a list of links.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NoteLabel {
    pub path: PublicText,
    pub title: PublicText,
    pub status: &'static str,
}

impl NoteLabel {
    fn new(scope: &Scope, tree: &Tree, id: NoteId) -> Self {
        let note = tree.note(id);
        // An index or another list of notes goes by its path.
        // `path_part` gives a part of the path, here all of it, as `PublicText`.
        let title = if note.card.kind.is_list() {
            note.card.path_part(|whole_path| whole_path)
        } else {
            note.card.title.clone()
        };
        Self { path: scope.name(&note.path), title, status: status(tree, id).name() }
    }

    /// Returns `None` for a file that is not memory.
    pub(super) fn at(scope: &Scope, path: &std::path::Path) -> Option<Self> {
        // `find_served` finds only files that the viewer may show. It leaves out a file that is in a tree only because
        // a symbolic link or an import leads to it.
        let (tree, id) = find_served(scope, path)?;
        Some(Self::new(scope, tree, id))
    }
}

/// Gathers the details of the note that a client calls `name`. Links in private text are left out.
pub fn details(scope: &Scope, name: &str) -> Result<NoteDetails> {
    let (tree, id) = named_note(scope, name)?;
    let note = tree.note(id);
    let mask = mask_in_tree(tree, note);
    let end = note.text.floor_char_boundary(note.body_start() + MAX_BYTES);
    let mut links = Vec::new();
    let mut links_to = BTreeSet::new();
    for link in note.links.iter().filter(|link| link.span.start() < end && !mask.hides(link.span)) {
        let Some(target) = file_of(tree, note, link).and_then(|file| NoteLabel::at(scope, &file)) else {
            continue;
        };
        links.push((PublicText::from_outside(link.target(note).text), target.path.clone()));
        links_to.insert(target);
    }
    let this_note = NoteLabel::new(scope, tree, id);
    // A link to one of the note's own headings must not list the note itself.
    links_to.remove(&this_note);
    Ok(NoteDetails {
        file: note.path.clone(),
        description: note.card.description.clone(),
        is_private: note.card.is_private,
        // A file with a purpose, such as a journal, is no ordinary note of a memory folder.
        can_archive: note.card.kind == Kind::Note && note.purpose.is_none() && !note.card.is_archived(),
        can_unarchive: matches!(note.card.kind, Kind::Note | Kind::Record) && note.card.is_archived(),
        front_matter: mask.shown(Span::new(content_start(&note.text), note.body_start())),
        body: mask.shown(Span::new(note.body_start(), end)),
        body_first_line: lines(note.text.before(note.front.span.end())).count() + 1,
        is_cut_short: end < note.text.len(),
        links,
        findings: findings(scope, tree, id),
        triggers: NoteTriggers::of(scope, tree, id),
        links_to: links_to.into_iter().collect(),
        linked_from: linked_from(scope, tree, id).into_iter().filter(|source| *source != this_note).collect(),
        supersession_chain: supersession_chain(tree, id)
            .into_iter()
            .map(|id| NoteLabel::new(scope, tree, id))
            .collect(),
        successors: last_successors(tree, id).into_iter().map(|id| NoteLabel::new(scope, tree, id)).collect(),
        this_note,
    })
}

/// Returns the note's first findings, without hints.
fn findings(scope: &Scope, tree: &Tree, id: NoteId) -> Vec<Row> {
    let note = tree.note(id);
    let mut findings = check_note(tree, id, Options::default());
    findings.retain(|finding| finding.severity > Severity::Hint);
    findings.truncate(MAX_FINDINGS);
    // A report also sums up the trees at its scope's paths. That is not wanted here, so the scope is given no paths.
    let scope = Scope { paths: Vec::new(), ..*scope };
    let file = FileFindings { tree, note, path: scope.name(&note.path), findings };
    Report::new(&scope, &[file], Excerpts::None).findings
}

/// Returns the notes of any tree that link to this one. A link in private text is private too, and does not count.
fn linked_from(scope: &Scope, tree: &Tree, id: NoteId) -> BTreeSet<NoteLabel> {
    let from_others = scope.workspace.links_from_other_trees(tree, &tree.note(id).path);
    let all =
        tree.backlinks(id).into_iter().chain(from_others.into_iter().map(|(_, note, link)| (note, link)));
    let public: Vec<&Note> =
        all.filter(|(note, link)| !note.is_private_at(link.span)).map(|(note, _)| note).collect();
    public.into_iter().filter_map(|note| NoteLabel::at(scope, &note.path)).collect()
}

/// Returns the notes that replaced one another, the oldest first. Where a note has several predecessors or successors,
/// it follows the first. It is empty if the note neither replaces another nor is replaced.
fn supersession_chain(tree: &Tree, id: NoteId) -> Vec<NoteId> {
    // Either note may state the replacement: the later with `supersedes`, or the earlier with `superseded_by`.
    let earlier = |&later: &NoteId| {
        let mut named = related(tree, tree.card(later), Role::Supersedes).into_iter();
        named.next().or_else(|| named_by(tree, later, Role::SupersededBy).first().copied())
    };
    let mut supersession_chain: Vec<NoteId> =
        std::iter::successors(Some(id), earlier).take(MAX_CHAIN_LEN).collect();
    supersession_chain.reverse();
    let later = std::iter::successors(Some(id), |&last| direct_successors(tree, last).first().copied());
    supersession_chain.extend(later.take(MAX_CHAIN_LEN));
    // The note itself is in both halves, and notes may replace one another in a circle.
    let mut seen = BTreeSet::new();
    supersession_chain.retain(|id| seen.insert(*id));
    if supersession_chain.len() > 1 { supersession_chain } else { Vec::new() }
}

/// Returns the notes at the end of each chain of successors of a note that is no longer in force. A note that was split
/// has several. If the notes replace one another in a circle, it returns the direct successors.
fn last_successors(tree: &Tree, id: NoteId) -> Vec<NoteId> {
    if status(tree, id) < Status::Superseded {
        return Vec::new();
    }
    let mut seen = BTreeSet::from([id]);
    let mut pending = VecDeque::from(direct_successors(tree, id));
    let mut last = Vec::new();
    while let Some(successor) = pending.pop_front() {
        if !seen.insert(successor) {
            continue;
        }
        let later = direct_successors(tree, successor);
        if later.is_empty() {
            last.push(successor);
        }
        pending.extend(later);
    }
    if last.is_empty() { direct_successors(tree, id) } else { last }
}

/// Returns the start of a note's body, masked and with its line breaks. It is empty for a file that is not memory.
pub fn masked_opening(scope: &Scope, file: &std::path::Path) -> PublicText {
    const OPENING_BYTES: usize = 4_000;
    let found = find_served(scope, file);
    let Some((tree, note)) = found.map(|(tree, id)| (tree, tree.note(id))) else {
        return PublicText::default();
    };
    mask_in_tree(tree, note).shown(note.span_of(note.body().before(OPENING_BYTES)))
}
