//! The warnings that come with an operation's result, such as a note that a move has left unreachable, and the
//! checks that find them.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

use super::error::Result;

use crate::change::{Change, FileChange, FileOutcome};
use crate::engine::Scope;
use crate::note::{Form, Note, PublicText, public_types};
use crate::refactor::Draft;
use crate::refactor::index::is_current_hand_kept_index;
use crate::syntax::paths::{file_name, name_of, parent_of};
use crate::workspace::{NoteId, Tree, unreached, update_reach};

/// The most files that get a warning of one kind.
pub(super) const MAX_NAMED: usize = 10;

/// Something that the user should look at. Unless a variant says otherwise, its one value is a file's path.
#[derive(Debug, serde::Serialize, thiserror::Error)]
pub enum Warning {
    /// The file with the import or the entry, and the retired note that it leads to.
    #[error("warning: {0} still leads the agent to {1}. Edit that line by hand.")]
    StillLoaded(PublicText, PublicText),

    /// The file that the text came from, and the one that now has it.
    #[error(
        "warning: git ignores {0}, but not {1}, which now has text from it. Ignore that too, or read it before you commit."
    )]
    NoLongerIgnored(PublicText, PublicText),
    /// The file that the text came from, and the one that now has it.
    #[error("warning: {0} is outside this repository, but {1} now has its text. Read it before you commit.")]
    EntersRepository(PublicText, PublicText),
    /// The note that was merged away, and the one that it was merged into.
    #[error(
        "warning: this takes the lesson of {0} out of its agent's memory, as another agent loads {1}. If both need it, keep both notes."
    )]
    LeavesAgent(PublicText, PublicText),
    /// The moved note, and the arguments with which `memls index` reaches its tree.
    #[error("warning: nothing leads from MEMORY.md to {0} by its new name. `memls index{1}` adds a line.")]
    Unreachable(PublicText, PublicText),
    #[error("{0} is not memory and was not changed, but may link to what moved.")]
    MayLinkToMoved(PublicText),
    /// The ConKeeper memory tool keeps the time of its last sync in `.last-sync`. `memls sync` did not write that file.
    #[error("warning: {0} is a symbolic link, so it is not stamped.")]
    NotStamped(PublicText),
    /// The history's own words on what went wrong with its store.
    #[error("warning: {0}")]
    History(PublicText),
    /// The file that was brought back, and a count such as "2 secrets".
    #[error("warning: history keeps no secrets, so {0} has <REDACTED:…> in place of {1}.")]
    StaysRedacted(PublicText, PublicText),
    #[error(
        "warning: removing a secret from {0} is final. History keeps no secrets, so `memls undo` takes back all but that."
    )]
    SecretNotKept(PublicText),
    /// An undo removes what marked text in this file as private, such as `<private>` tags.
    #[error("warning: this takes the private marks off text in {0}.")]
    NoLongerPrivate(PublicText),
    #[error(
        "warning: {0} stays, as it is not text and may be the only copy. Delete it if you do not need it."
    )]
    MayBeOnlyCopy(PublicText),
    #[error(
        "warning: {0} stays as it is, as it may hold text that left a document which the editor has not saved."
    )]
    MayHoldMovedText(PublicText),
    /// An index of decision records that the user keeps, and memls does not rebuild.
    #[error("warning: {0} lists the records by hand, and is out of date. Edit its table.")]
    TableByHand(PublicText),
    /// Why the fix was held back.
    #[error("warning: a fix was not applied: {0}")]
    FixRefused(PublicText),
    /// The file, and the cause.
    #[error("warning: {0} was not read: {1}")]
    NotRead(PublicText, PublicText),
    #[error("warning: the settings include {0}, which does not exist")]
    MissingInclude(PublicText),
    #[error("This project also has memory in {0}, which is left out. --home adds it.")]
    HomeMemoryLeftOut(PublicText),
    /// The generated file, and the cause.
    #[error("warning: {0} was not brought up to date: {1}")]
    NotRefreshed(PublicText, PublicText),
    /// Why the model could not be used.
    #[error("warning: the search went by words alone: {0}")]
    ModelFailed(PublicText),
    #[error(
        "warning: some notes were searched by words alone, as they are not indexed yet. `memls model fetch` indexes them all."
    )]
    NotAllIndexed,
    /// A list of the files.
    #[error("warning: nothing could be read from these transcripts, which may be in a new format: {0}")]
    TranscriptsNotRead(PublicText),
}

public_types!(Warning);

/// Names a file without any secret that its name holds.
pub fn masked_name(scope: &Scope, path: &Path) -> PublicText {
    let settings = scope.workspace.layout.settings_at(parent_of(path));
    PublicText::from_outside(settings.scanner.redact(&scope.name(path)))
}

/// Warns of the files that could not be read, for an operation that reports no findings.
pub fn unread_files(scope: &Scope) -> Vec<Warning> {
    unread(scope, scope.workspace.trees().flat_map(|tree| tree.notes()))
}

/// Like `unread_files`, but looks only at `notes` and not at the whole workspace.
pub fn unread(
    scope: &Scope,
    notes: impl Iterator<Item = impl std::ops::Deref<Target = Note>>,
) -> Vec<Warning> {
    let warnings = notes.filter_map(|note| {
        Some(Warning::NotRead(scope.name(&note.path), PublicText::from_outside(note.read_error.as_ref()?)))
    });
    warnings.take(MAX_NAMED).collect()
}

/// Warns of each path in the setting `include` that does not exist, as a misspelt path leaves a folder unchecked.
pub fn missing_includes(scope: &Scope) -> Vec<Warning> {
    let settings = scope.workspace.layout.settings_at(scope.cwd);
    let missing = settings.include.iter().filter(|path| !scope.workspace.disk().exists(path));
    missing.map(|path| Warning::MissingInclude(scope.name(path))).collect()
}

/// Returns the warnings for `change`, which edits `tree` and perhaps the links into it from other trees. `retired` has
/// the notes that the change supersedes or archives.
pub fn after_change(scope: &Scope, tree: &Tree, change: &Change, retired: &[NoteId]) -> Result<Vec<Warning>> {
    let mut draft = Draft::of(tree);
    // The change may also edit links in other trees. The draft takes only the new files and this tree's own.
    let own_files =
        change.files.iter().filter(|file| file.before.is_none() || tree.at_path(&file.path).is_some());
    draft.apply(Change { files: own_files.cloned().collect() })?;
    update_reach(&mut draft.tree);
    let files = change.files.iter().map(|file| (file.path.as_path(), file)).collect();
    let comparison = BeforeAndAfter { scope, before: tree, after: &draft.tree, files };
    let mut warnings: Vec<Warning> = retired.iter().flat_map(|&id| comparison.still_loaded(id)).collect();
    warnings.extend(change.files.iter().filter_map(|file| comparison.made_unreachable(file)));
    warnings.extend(links_left_behind(scope, change));

    Ok(warnings)
}

/// A tree before and after a change, and the change's files by their old paths.
struct BeforeAndAfter<'a> {
    scope: &'a Scope<'a>,
    before: &'a Tree,
    after: &'a Tree,
    files: BTreeMap<&'a Path, &'a FileChange>,
}

impl BeforeAndAfter<'_> {
    /// Finds, in the changed tree, the note that was at `path`.
    fn note_after(&self, path: &Path) -> Option<NoteId> {
        let file = self.files.get(path);
        self.after.at_path(file.map_or(Some(path), |file| file.destination())?)
    }

    /// Warns of each file that still imports or lists a retired note. memls removes neither an import nor an index
    /// line that holds more than its link, as those are the user's own text.
    fn still_loaded(&self, id: NoteId) -> Vec<Warning> {
        let note = self.before.note(id);
        let mut links = self.note_after(&note.path).map(|id| self.after.backlinks(id)).unwrap_or_default();
        let outside = self.scope.workspace.links_from_other_trees(self.before, &note.path);
        links.extend(outside.into_iter().map(|(_, source, link)| (source, link)));
        // Only two sorts of link still lead an agent to the note: an `@path` import, and an entry of a hand-kept index
        // of current notes, such as `MEMORY.md`.
        links.retain(|(source, link)| link.form == Form::Import || is_current_hand_kept_index(&source.card));
        links.dedup_by_key(|(source, _)| &source.path);
        let warning = |source: &Note| {
            Warning::StillLoaded(self.scope.name(&source.path), note.card.path_part(file_name))
        };
        links.into_iter().map(|(source, _)| warning(source)).collect()
    }

    /// Warns if a moved note can no longer be reached from the index. That happens when all that led to it was a
    /// mention of its name which could also be an ordinary word, as a move does not rewrite such a mention.
    fn made_unreachable(&self, file: &FileChange) -> Option<Warning> {
        let FileOutcome::MovesTo(to) = &file.outcome else { return None };
        // `unreached` says why a note cannot be reached, and is `None` if it can be or need not be.
        let was_reached = unreached(self.before, self.before.at_path(&file.path)?).is_none();
        let is_lost = was_reached && unreached(self.after, self.after.at_path(to)?).is_some();
        let root = PublicText::arguments_to_reach(self.scope.cwd, [&self.after.root]);
        is_lost.then(|| Warning::Unreachable(self.scope.name(to), root))
    }
}

/// Warns of each file from which the change takes a secret for good. A preview gives the same warning.
pub(super) fn secrets_removed(scope: &Scope, change: &Change) -> Vec<Warning> {
    // The new text of every file that is not deleted. A secret that is in one of these texts has only moved.
    let new_texts = LazyCell::new(|| {
        let kept = change.files.iter().filter(|file| file.destination().is_some());
        kept.map(FileChange::new_text).collect::<Vec<_>>()
    });
    let loses_secret = |file: &&FileChange| {
        let text = file.old_text();
        let secrets = scope.workspace.layout.settings_at(parent_of(&file.path)).scanner.scan(text);
        secrets.iter().any(|secret| !new_texts.iter().any(|new| new.contains(secret.span.of(text))))
    };
    let losing = change.files.iter().filter(loses_secret).take(MAX_NAMED);
    losing.map(|file| Warning::SecretNotKept(masked_name(scope, &file.path))).collect()
}

/// memls edits only memory, so other Markdown that names a moved file is pointed out instead.
fn links_left_behind(scope: &Scope, change: &Change) -> Vec<Warning> {
    let moved = change.files.iter().filter(|file| file.outcome != FileOutcome::Stays);
    // With the slash, `/pool.md` matches the end of a path, and not `old-pool.md`.
    let names: Vec<String> = moved.map(|file| format!("/{}", name_of(&file.path))).collect();
    let names_moved_file = |path: &&Path| {
        !names.is_empty()
            && scope
                .workspace
                .disk()
                .text(path)
                .is_some_and(|text| names.iter().any(|name| text.contains(name)))
    };
    let naming = scope.workspace.other_markdown().filter(names_moved_file).take(MAX_NAMED);
    naming.map(|path| Warning::MayLinkToMoved(scope.name(path))).collect()
}
