//! Holds back a bulk fix that would do harm, such as to drop a word or change private text. A rule rates its own
//! fixes as safe or not; this is a second check, which looks at the edits themselves.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Finding, Safety, Topic};
use crate::change::{Change, Edit, FileChange};
use crate::note::links::means_none;
use crate::note::{Kind, Note, conflicts};
use crate::syntax::text::line_at;
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};
use crate::workspace::{IgnoredText, Tree, leaks};

/// To judge a fix beside a secret, or in a file with a leak, the whole file is parsed again. After this many such fixes
/// in one file, further ones are held back unjudged.
const MAX_REREADINGS: usize = 100;

/// Why a fix is held back. Each string is the path of a file from the root of the tree.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Harm {
    #[error("{0} is read-only")]
    ReadOnly(String),
    #[error("{0} has a merge conflict")]
    Conflict(String),
    /// A transcript is protected because it records what was said.
    #[error("it would change private text or a transcript in {0}")]
    Protected(String),
    /// A leak is a line of a public file that shows the title or description of a private note.
    #[error("it would hide a secret or a leak in {0} from memls, and leave it there")]
    Silences(String),
    #[error("it would drop words from {0}")]
    DropsWords(String),
    #[error("git ignores {from}, but not {to}")]
    Exposes { from: String, to: String },
}

/// Judges the fixes of one run over a tree.
pub struct Judge<'a> {
    /// The tree before any fix.
    original: &'a Tree,
    is_preview: bool,
    /// The text of the files that git ignores, read when the first fix needs it.
    ignored: OnceCell<IgnoredText<'a>>,
    files: FxHashMap<PathBuf, FileState>,
}

/// What the judge remembers of one file. `is_read_only` and `has_leaks` are worked out only once in a run.
struct FileState {
    is_read_only: bool,
    /// Whether it has git's conflict markers. This turns false once the conflict's own fix is made.
    has_conflict: bool,
    /// Whether it shows the title or description of a private note.
    has_leaks: bool,
    /// How often `hides_secret_or_leak` has parsed the file again.
    rereadings: usize,
}

impl<'a> Judge<'a> {
    /// In a preview, a file that cannot be written is judged like any other.
    pub fn new(original: &'a Tree, is_preview: bool) -> Self {
        Self { original, is_preview, ignored: OnceCell::new(), files: FxHashMap::default() }
    }

    /// Fails if `change`, the bulk fix of `finding`, would do harm to `tree` as it now stands.
    pub fn check(&mut self, tree: &Tree, finding: &Finding, change: &Change) -> Result<(), Harm> {
        let name = |path: &Path| tree.rel_of(path).unwrap_or_default();
        // A safe fix must keep every word, unless its rule exists to correct words, such as a misspelt key.
        let must_keep_words = finding.has_fix(Safety::Safe) && !finding.rule.safe_fix_may_drop_words;
        for file in &change.files {
            let Some(note) = tree.at_path(&file.path).map(|id| tree.note(id)) else { continue };
            let state = self.files.entry(file.path.clone()).or_insert_with(|| FileState {
                is_read_only: !self.is_preview && tree.disk.is_read_only(&file.path),
                has_conflict: !conflicts(note).is_empty(),
                has_leaks: !leaks(tree, note).is_empty(),
                rereadings: 0,
            });
            state.has_conflict = state.has_conflict && !conflicts(note).is_empty();
            // A fix has either ready edits, or a plan that works out the edits when the fix runs. Ready edits were
            // tested for private text when the finding was made, so only a planned fix is tested here.
            let is_planned = finding.bulk_fix().is_some_and(|fix| fix.ready_edits().is_none());
            let touches_private = is_planned && file.edits.iter().any(|edit| note.is_private_at(edit.span));
            // Each of these variants is a function that takes the name of the file.
            let harm = if state.is_read_only {
                Harm::ReadOnly
            } else if state.has_conflict && finding.rule.topic != Topic::MergeConflict {
                Harm::Conflict
            } else if touches_private || note.card.kind == Kind::Transcript {
                Harm::Protected
            } else if hides_secret_or_leak(tree, note, file, finding, state) {
                Harm::Silences
            } else if must_keep_words && file.edits.iter().any(|edit| drops_a_word(note, edit, change)) {
                Harm::DropsWords
            } else {
                continue;
            };
            return Err(harm(name(&file.path)));
        }
        let ignored = self.ignored.get_or_init(|| IgnoredText::of(&self.original.layout, [self.original]));
        match ignored.exposed_by(change).first() {
            Some(exposure) => Err(Harm::Exposes { from: name(&exposure.from), to: name(&exposure.to) }),
            None => Ok(()),
        }
    }
}

/// Whether a secret or a leak that is reported now would stay in the file unreported, as when a fix rewords the
/// `password:` before it. To tell, the file is parsed as the fix would leave it.
fn hides_secret_or_leak(
    tree: &Tree,
    note: &Note,
    file: &FileChange,
    finding: &Finding,
    state: &mut FileState,
) -> bool {
    // A fix from the rules on secrets and leaks is meant to end the finding, so it is not held back for that.
    let is_meant_to_remove = matches!(finding.rule.topic, Topic::Secret | Topic::PrivateLeak);
    let is_beside_secret = |edit: &Edit| {
        let lines =
            line_at(&note.text, edit.span.start()).span().join(line_at(&note.text, edit.span.end()).span());
        let next = note.secrets.get(note.secrets.partition_point(|secret| secret.span.end() < lines.start()));
        next.is_some_and(|secret| secret.span.meets(lines))
    };
    let edits_beside_secret = || !note.secrets.is_empty() && file.edits.iter().any(is_beside_secret);
    if is_meant_to_remove || !(state.has_leaks || edits_beside_secret()) {
        return false;
    }
    state.rereadings += 1;
    // The fix is held back unjudged.
    if state.rereadings > MAX_REREADINGS {
        return true;
    }
    let after = tree.read_note(&file.path, Ok(file.new_text().into()));
    // An unsafe fix may remove a line, secret and all. After a safe fix, every secret and leak must still be found.
    let is_gone = |span: Span| finding.has_fix(Safety::Unsafe) && !after.text.contains(note.slice(span));
    let secrets = note.secrets.iter().filter(|secret| !is_gone(secret.span)).count();
    let leaked = leaks(tree, note).into_iter().filter(|(line, _)| !is_gone(*line)).count();
    after.secrets.len() < secrets || leaks(tree, &after).len() < leaked
}

/// Whether the edit removes a word that the change does not write again, and that the note has nowhere else.
fn drops_a_word(note: &Note, edit: &Edit, change: &Change) -> bool {
    let removed = note.slice(edit.span);
    let inserted = change.files.iter().flat_map(|file| &file.edits).map(|edit| edit.text.to_lowercase());
    let inserted = std::cell::LazyCell::new(|| inserted.collect::<Vec<_>>().join(" "));
    let before = note.text.before(edit.span.start());
    let after = note.text.after(edit.span.end());
    let survives =
        |word: &str| inserted.contains(&word.to_lowercase()) || before.contains(word) || after.contains(word);
    // A value such as `null` or `none` says nothing, so it may go.
    !means_none(removed) && !words(removed).all(survives)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::rules::{Decoration, Fix};
    use crate::secrets::samples::{github_token, random};
    use crate::workspace::Severity;

    /// Judges a safe fix, by some rule that has got it wrong, that puts `new` in the place of `old` in `memory/a.md`.
    fn harm_of(files: &str, old: &str, new: &str) -> Option<Harm> {
        let (tree, id) = Fixture::new(files).note("memory/a.md");
        let note = tree.note(id);
        let span = Span::sized(note.text.find(old).unwrap(), old.len());
        let fix = Fix::replace("A fix", span, new).rated_safe();
        let change = fix.change(&tree, note).unwrap();
        let (rule, message, decoration) =
            (&crate::rules::unquoted_value::RULE, "A fault".into(), Decoration::Underlined);
        let finding = Finding {
            always_blocks_writes: false,
            rule,
            severity: Severity::Error,
            span,
            message,
            cause: None,
            related: vec![],
            fixes: vec![fix],
            decoration,
        };
        Judge::new(&tree, false).check(&tree, &finding, &change).err()
    }

    #[test]
    fn a_safe_fix_keeps_every_word() {
        assert_eq!(harm_of("//- memory/a.md\nTen or twenty\n", "Ten or", "\"ten\" or"), None);
        assert_eq!(
            harm_of("//- memory/a.md\nTen or twenty\n", "Ten or", "or"),
            Some(Harm::DropsWords("a.md".into()))
        );
    }

    #[test]
    fn a_fix_silences_no_secret() {
        let files = format!("//- memory/a.md\npassword: {}\n{}\n", random(12), github_token());
        assert_eq!(harm_of(&files, ": ", " and "), Some(Harm::Silences("a.md".into())));
        assert_eq!(harm_of(&files, "password", "My password"), None);
    }

    #[test]
    fn a_fix_silences_no_leak() {
        let files = "//- memory/a.md\n- [Salary talks](b.md)\n//- memory/b.md\n---\nname: Salary talks\nprivate: true\n---\n";
        assert_eq!(harm_of(files, "](", "] ("), Some(Harm::Silences("a.md".into())));
    }

    #[test]
    fn no_fix_touches_a_file_with_a_conflict() {
        let [open, middle, close] = ["<", "=", ">"].map(|mark| mark.repeat(7));
        let files = format!("//- memory/a.md\nTop\n{open} a\nTen\n{middle}\nSix\n{close} b\n");
        assert_eq!(harm_of(&files, "Top", "Top."), Some(Harm::Conflict("a.md".into())));
    }
}
