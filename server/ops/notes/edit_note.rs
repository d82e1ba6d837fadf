//! Replaces one piece of a note's text, for MCP's tool that corrects or extends a note.
//!
//! The caller has seen the note only through the mask. So the text to replace is looked for only in what the mask
//! shows, which keeps a reply from telling whether a guess at hidden text was right. All text that was hidden before
//! the edit must still be hidden after it.
//!
//! A *guard* is a rule for which the hook refuses an agent's write, such as `secret`. An edit over MCP is held to the
//! same rules.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::error::NotesRefusal;
use crate::change::{Change, Edit};
use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::loading::triggers::declared_triggers;
use crate::note::{Kind, Note, PublicText, Role, public};
use crate::ops::error::{Error, Result};
use crate::ops::lookup::named_note;
use crate::ops::operation::options_for_writing;
use crate::ops::{Operation, Planned};
use crate::refactor::Refusal;
use crate::rules::guard::without_new_errors;
use crate::rules::{Finding, Options, Rule, check_note};
use crate::syntax::text::{content_start, with_line_ending_of};
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Severity, Tree, mask_in_tree, related};

/// Why an edit is refused. The messages are for the agent, and `old` and `new` are its tool's arguments.
#[derive(Debug, thiserror::Error)]
pub enum EditRefusal {
    /// Holds the file's path. "Pins" are an agent's list of commands, `canonical-commands.md`.
    #[error("{0} is not a note. Instructions, rules, pins and transcripts are for the user to change")]
    NotANote(PublicText),
    /// Holds the note's path.
    #[error("{0} is private or could not be read, so it is not changed")]
    Withheld(PublicText),
    #[error("`old` is empty. To add text, give the line above it as `old`, and both as `new`")]
    EmptyOld,
    #[error(
        "`old` is not in the note. Copy it exactly, and leave out what is shown as ******** or [private]"
    )]
    OldNotFound,
    #[error("`old` is in the note more than once. Add some of the text around it")]
    OldNotUnique,
    /// Holds the name of the secret's pattern, and never its value.
    #[error("`new` holds a secret ({0}). Say where it is kept instead")]
    NewSecret(PublicText),
    #[error("the edit would change what is private or masked, which only the user may do")]
    ChangesHiddenText,
    #[error("the edit would silence a check that guards memory, which only the user may do")]
    SilencesGuard,
}

impl From<EditRefusal> for Error {
    fn from(reason: EditRefusal) -> Self {
        Self::refused(reason)
    }
}

/// Replaces the one occurrence of `old` in the note at `path` with `new`.
pub struct EditNote {
    path: PathBuf,
    old: String,
    new: String,
}

impl EditNote {
    /// `name` is the note as the client names it. Only a note, a record or an index may be edited. That is judged
    /// here, because `plan` gets a workspace that was opened on the file's path. Any file that is opened by its path
    /// counts as a note, even one that an instruction file imports.
    pub fn new(scope: &Scope, name: &str, old: String, new: String) -> Result<Self> {
        let (tree, id) = named_note(scope, name)?;
        let note = tree.note(id);
        if !matches!(note.card.kind, Kind::Note | Kind::Record) && !note.card.kind.is_list() {
            return Err(EditRefusal::NotANote(scope.name(&note.path)).into());
        }
        Ok(Self { path: note.path.clone(), old, new })
    }
}

impl Operation for EditNote {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        options_for_writing(environment, target, std::slice::from_ref(&self.path))
    }

    /// Tries the edit on a copy of the tree, and refuses it if it adds a secret or an error, changes what is hidden,
    /// gets round a guard or drops a trigger.
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let (tree, id) = scope.first_named_note()?; // The file that `open_options` named.
        let note = tree.note(id);
        if note.card.is_private || note.read_error.is_some() {
            return Err(EditRefusal::Withheld(scope.name(&note.path)).into());
        }
        let replaced = find_once(tree, note, &self.old)?;
        let new = with_line_ending_of(&note.text, &self.new);
        if new == note.slice(replaced) {
            return Ok(Planned::new(Change::default(), ["Nothing to change.".into()]));
        }
        if let Some(secret) = tree.settings_for(&note.path).scanner.scan(&new).first() {
            return Err(EditRefusal::NewSecret(PublicText::from_outside(&secret.name)).into());
        }
        let written = Span::sized(replaced.start(), new.len());
        // An edit that drops words is written only if the history can keep the old version.
        let discards_text = !new.contains(note.slice(replaced));
        let change = Change::editing(note, [Edit::replace(replaced, new)]);
        let tree_after = without_new_errors(tree, &change)?;
        let before = NoteVersion { tree, id, edited: replaced };
        let after = NoteVersion { tree: &tree_after, id, edited: written };
        refuse_if_hidden_text_changes(&before, &after)?;
        refuse_if_guard_objects(&before, &after)?;
        refuse_if_trigger_is_dropped(scope, &before, &after)?;
        let remarks = remarks_on(scope, &before, &after);
        // The agent typed this text itself, so a short phrase that matches a git-ignored note by chance is let through.
        Ok(Planned { remarks, discards_text, ..Planned::with_callers_text(change) })
    }
}

/// Returns the one place where the note shows `old`, with either kind of line ending.
fn find_once(tree: &Tree, note: &Note, old: &str) -> Result<Span> {
    if old.is_empty() {
        return Err(EditRefusal::EmptyOld.into());
    }
    let with_lf = old.replace("\r\n", "\n");
    let with_crlf = with_lf.replace('\n', "\r\n");
    // In a CRLF file, `\nfoo` also matches from the middle of a line ending. Replacing that would leave a stray `\r`.
    let splits_crlf =
        |at: usize| note.text.before(at).ends_with('\r') && note.text.after(at).starts_with('\n');
    let shown = mask_in_tree(tree, note).public_parts(Span::new(content_start(&note.text), note.text.len()));
    let mut found = None;
    for spelling in BTreeSet::from([old, &with_lf, &with_crlf]) {
        for part in &shown {
            let mut from = part.start();
            while let Some(at) = note.slice(Span::new(from, part.end())).find(spelling) {
                let span = Span::sized(from + at, spelling.len());
                if !splits_crlf(span.start()) && !splits_crlf(span.end()) && found.replace(span).is_some() {
                    return Err(EditRefusal::OldNotUnique.into());
                }
                // The next match may overlap this one.
                from = note.text.ceil_char_boundary(span.start() + 1);
            }
        }
    }
    found.ok_or(EditRefusal::OldNotFound.into())
}

/// Whether the findings that an ignore comment covers are included.
#[derive(PartialEq)]
enum Ignored {
    Included,
    LeftOut,
}

/// The note before or after the edit.
struct NoteVersion<'a> {
    tree: &'a Tree,
    id: NoteId,
    /// Where the old or the new text lies in it.
    edited: Span,
}

impl NoteVersion<'_> {
    fn note(&self) -> &Note {
        self.tree.note(self.id)
    }

    /// Returns the masked text above the edit, and the masked text below it.
    fn shown_around_edit(&self) -> [PublicText; 2] {
        let mask = mask_in_tree(self.tree, self.note());
        [Span::new(0, self.edited.start()), Span::new(self.edited.end(), self.note().text.len())]
            .map(|span| mask.shown(span))
    }

    /// Returns the findings for which the hook would stop an agent's write.
    fn guarded_findings(&self, ignored: Ignored) -> Vec<Finding> {
        let overrides_ignores = ignored == Ignored::Included;
        // Only a guard has `min_severity_to_block_agent`.
        let runs = &|rule: &Rule| rule.min_severity_to_block_agent.is_some();
        let mut findings =
            check_note(self.tree, self.id, Options { runs, overrides_ignores, ..Options::default() });
        findings.retain(Finding::blocks_agent);
        findings
    }

    /// Counts the guards' findings that an ignore comment silences.
    fn count_ignored_findings(&self) -> usize {
        self.guarded_findings(Ignored::Included)
            .len()
            .saturating_sub(self.guarded_findings(Ignored::LeftOut).len())
    }

    fn warnings(&self) -> Vec<Finding> {
        let mut findings = check_note(self.tree, self.id, Options::default());
        findings.retain(|finding| finding.severity == Severity::Warning);
        findings
    }
}

/// Refuses an edit that changes what the mask hides outside the new text, as a code fence around a `<private>` mark
/// would, or that changes the number of secrets, as by typing the missing end of one. It also refuses an edit that
/// makes the whole note private.
fn refuse_if_hidden_text_changes(before: &NoteVersion, after: &NoteVersion) -> Result<()> {
    if before.shown_around_edit() != after.shown_around_edit()
        || before.note().secrets.len() != after.note().secrets.len()
        || after.note().card.is_private
    {
        return Err(EditRefusal::ChangesHiddenText.into());
    }
    Ok(())
}

/// Refuses an edit that gives a guard something to report, even under an ignore comment, or that adds an ignore
/// comment over a guard's finding. A finding that was already there, outside the new text, does not stop it.
fn refuse_if_guard_objects(before: &NoteVersion, after: &NoteVersion) -> Result<()> {
    let findings = after.guarded_findings(Ignored::Included);
    let has_more = findings.len() > before.guarded_findings(Ignored::Included).len();
    // A finding in the new text is the one to report. Otherwise the edit is to blame only if the findings have grown.
    let in_new_text = findings.iter().find(|finding| finding.span.overlaps(after.edited));
    if let Some(finding) = in_new_text.or(findings.first().filter(|_| has_more)) {
        return Err(Refusal::WouldBeFault(finding.rule.name, finding.message.clone()).into());
    }
    if after.count_ignored_findings() > before.count_ignored_findings() {
        return Err(EditRefusal::SilencesGuard.into());
    }
    Ok(())
}

/// Refuses an edit that takes a declared trigger out of force: one of the note's, of a note that it now supersedes, or
/// of any note if an index is edited, as an index can call a note superseded.
fn refuse_if_trigger_is_dropped(scope: &Scope, before: &NoteVersion, after: &NoteVersion) -> Result<()> {
    let project = scope.project();
    let card = &after.note().card;
    let affected: Vec<NoteId> = if card.kind.is_list() {
        after.tree.ids().collect()
    } else {
        std::iter::once(after.id).chain(related(after.tree, card, Role::Supersedes)).collect()
    };
    for id in affected {
        let kept = declared_triggers(after.tree, id, &project);
        let earlier = declared_triggers(before.tree, id, &project);
        if let Some(dropped) = earlier.iter().find(|old| !kept.iter().any(|new| old.is_kept_by(new))) {
            return Err(NotesRefusal::DropsTrigger(scope.name(&dropped.file)).into());
        }
    }
    Ok(())
}

/// Returns the warnings that the edit brings, and a reminder if the index may now describe the note wrongly.
fn remarks_on(scope: &Scope, before: &NoteVersion, after: &NoteVersion) -> Vec<PublicText> {
    let earlier_warnings: BTreeSet<PublicText> =
        before.warnings().into_iter().map(|finding| finding.message).collect();
    let new = after.warnings().into_iter().filter(|finding| !earlier_warnings.contains(&finding.message));
    let mut remarks: Vec<PublicText> =
        new.map(|finding| public!("warning[{}]: {}", finding.rule.name, finding.message)).collect();
    if before.note().card.description != after.note().card.description
        && let Some(index) = after.tree.index()
    {
        let index = scope.name(&after.tree.note(index).path);
        remarks.push(public!(
            "The description has changed, and {} has not. Edit the note's line there too.",
            index
        ));
    }
    remarks
}
