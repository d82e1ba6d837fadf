//! Asks the user before an agent's write or command takes a declared trigger out of force.
//!
//! The change is tried on a copy of the notes, and their triggers are compared. So it does not matter how the trigger
//! would be lost: deleted, ignored, made private, archived, superseded, gone with its file, or no longer imported.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::ToolUse;
use crate::hook::quoting::{as_text, in_quotes};
use crate::hook::reply::{Reply, ToolDecision};
use crate::host::{ChangeKind, is_instruction_name};
use crate::loading::triggers::{ActiveTrigger, TriggerFiles, Wanted};
use crate::note::{PublicText, public};
use crate::syntax::paths::{name_of, normalize, parent_of, relative_to, without_extension};
use crate::syntax::words::words;
use crate::workspace::{ListedFile, Tree};

/// How many of the lost triggers the question lists.
const MAX_NAMED: usize = 5;

/// Text on which a trigger depends: its comment, or the imports that may lead to its file.
struct GuardedText<'a> {
    file: &'a Path,
    /// What such a text starts with.
    mark: &'static str,
    /// Its words, rebuilt from what it means.
    words: String,
}

impl<'a> GuardedText<'a> {
    fn comment(trigger: &'a ActiveTrigger) -> Self {
        let needs = PublicText::join(&trigger.needs, " ");
        let words = format!("memls {} {} {}", trigger.trigger.kind(), trigger.subject, needs);
        Self { file: &trigger.file, mark: "<!--", words }
    }

    fn imports(file: &'a Path, imported: &[PathBuf]) -> Self {
        let written =
            imported.iter().map(|path| without_extension(&relative_to(parent_of(file), path)).to_owned());
        Self { file, mark: "@", words: written.collect::<Vec<_>>().join(" ") }
    }

    /// Whether a script of `sed` or `perl` could change the text. It could if it deletes lines, as `3d` does, or has
    /// the text's mark or one of its words.
    fn may_be_touched_by(&self, script: &str) -> bool {
        let deletes_lines =
            script.split([';', ' ']).any(|command| command.ends_with('d') && !command.starts_with('s'));
        deletes_lines
            || script.contains(self.mark)
            || words(script).any(|word| words(&self.words).any(|own| own == word))
    }
}

/// Returns a reply that asks the user, if the tool call would take a declared trigger out of force. `files` lists the
/// files that may hold triggers.
pub(super) fn judge(tool: &ToolUse, files: &TriggerFiles) -> Option<Reply> {
    // Only the triggers that comments declare are guarded, and not those read from sentences.
    let declared = FxHashSet::from_iter([Wanted::Declared]);
    let declaring = files.files_with(&declared);
    let imports = files.imports();
    let changes_imports = || imports.keys().any(|importer| is_changed(tool, importer));
    if declaring.is_empty()
        || !(declaring.iter().any(|file| may_be_affected(tool, file)) || changes_imports())
    {
        return None;
    }
    let trees = files.trees_with(&declared);
    // `dropped` starts as every declared trigger. Those that are still in force after the change are taken out below.
    let mut dropped = files.triggers_in(&trees);
    dropped.retain(|active| active.trigger.is_declared());
    let mut guarded: Vec<GuardedText> = dropped.iter().map(GuardedText::comment).collect();
    guarded.extend(imports.iter().map(|(importer, imported)| GuardedText::imports(importer, imported)));
    let mut new_texts = texts_afterwards(tool, &guarded);
    // A file that only an import brought in holds nothing without that import, just as if it were empty.
    for file in files.lost_imports(&new_texts) {
        new_texts.insert(file, String::new());
    }
    let drafts: Vec<Tree> = trees.iter().map(|tree| draft(tool, tree, &new_texts)).collect();
    let kept = files.triggers_in(&drafts);
    dropped.retain(|old| !kept.iter().any(|new| old.is_kept_by(new)));
    if dropped.is_empty() {
        return None;
    }
    let lines = PublicText::join(dropped.iter().take(MAX_NAMED).map(|trigger| describe(tool, trigger)), "\n");
    let reason = public!("memls: this would drop a trigger, which holds agents to a rule.\n{}", lines);
    Some(Reply::StopTool(ToolDecision::Ask, reason))
}

/// Whether the tool call changes `file`, or writes another note of the same tree, which may supersede `file`.
fn may_be_affected(tool: &ToolUse, file: &ListedFile) -> bool {
    let own_folder = file.root.as_deref().unwrap_or(parent_of(&file.path));
    let mut written = tool.event.writes.iter().flat_map(|write| write.paths());
    written.any(|path| path.starts_with(own_folder))
        || tool.shell_changes.iter().any(|change| change.covers(&file.path))
}

/// Whether the tool call changes `file`, by that name or through a symbolic link.
fn is_changed(tool: &ToolUse, file: &Path) -> bool {
    let disk = &tool.layout.disk;
    let mut written = tool.event.writes.iter().flat_map(|write| write.paths());
    written.any(|path| disk.real_path(path) == disk.real_path(file))
        || tool.shell_changes.iter().any(|change| change.covers(file))
}

/// Returns the text that each changed file will have. It is empty if the file goes, or if its new text is unknown.
fn texts_afterwards(tool: &ToolUse, guarded: &[GuardedText]) -> BTreeMap<PathBuf, String> {
    let saved_text = |path: &Path| tool.layout.disk.text(path).unwrap_or_default().to_string();
    let mut texts = BTreeMap::new();
    for change in &tool.shell_changes {
        for text in guarded.iter().filter(|text| change.covers(text.file)) {
            match &change.kind {
                ChangeKind::EditedInPlace { script } if !text.may_be_touched_by(script) => continue,
                ChangeKind::MovedTo(target) => {
                    texts.insert(moved_path(text.file, &change.path, target), saved_text(text.file));
                }
                _ => {}
            }
            texts.insert(text.file.to_owned(), String::new());
        }
    }
    // The writes come last, as their text is known: `echo … > a.md` is among the shell's changes too.
    for write in &tool.event.writes {
        let source = write.from.as_ref().unwrap_or(&write.path);
        let old_text = texts.insert(source.clone(), String::new()).unwrap_or_else(|| saved_text(source));
        texts.insert(write.path.clone(), write.new_text(&old_text));
    }
    texts
}

/// Returns where `file` goes when `source`, which is the file, a folder above it or a glob, is moved to `target`.
fn moved_path(file: &Path, source: &Path, target: &Path) -> PathBuf {
    match file.strip_prefix(source) {
        Ok(below) => normalize(&target.join(below)),
        Err(_) => parent_of(target).join(name_of(file)),
    }
}

/// Returns a copy of the tree with the new texts that belong in it.
fn draft(tool: &ToolUse, tree: &Tree, new_texts: &BTreeMap<PathBuf, String>) -> Tree {
    let mut draft = tree.scratch_copy();
    for (path, text) in new_texts {
        // A new file belongs to the tree if it lies in the tree's memory folder, or is an instruction file at its root.
        let joins_tree = || match tool.layout.dedicated_root(path) {
            Some(root) => root == tree.root,
            None => parent_of(path) == tree.root && is_instruction_name(name_of(path)),
        };
        // `CLAUDE.md` may be a link to the `AGENTS.md` that the tree has.
        let real_path = tool.layout.disk.real_path(path);
        let known =
            tree.notes().map(|note| &note.path).filter(|own| tool.layout.disk.real_path(own) == real_path);
        for own in known.chain(Some(path).filter(|_| joins_tree())) {
            draft.put_text(own, Arc::new(text.clone()));
        }
    }
    draft
}

/// Returns a list item with the trigger's place. What the trigger says is quoted too, unless the settings are broken,
/// as it is then unknown which words are secret.
fn describe(tool: &ToolUse, trigger: &ActiveTrigger) -> PublicText {
    let summary = if tool.may_quote() { public!(": {}", in_quotes(&trigger.summary())) } else { "".into() };
    as_text(&public!("- {}{}", tool.place_of(trigger), summary))
}
