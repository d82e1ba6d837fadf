//! Asks the user before an agent's write or command takes a declared trigger out of force.
//!
//! The change is tried on a copy of the notes, and their triggers are compared. So it does not matter how the trigger
//! would be lost: deleted, ignored, made private, archived, superseded, or gone with its file.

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
use crate::syntax::paths::{name_of, normalize, parent_of};
use crate::syntax::words::words;
use crate::workspace::{ListedFile, Tree};

/// How many of the lost triggers the question lists.
const MAX_NAMED: usize = 5;

/// Returns a reply that asks the user, if the tool call would take a declared trigger out of force. `files` lists the
/// files that may hold triggers.
pub(super) fn judge(tool: &ToolUse, files: &TriggerFiles) -> Option<Reply> {
    // Only the triggers that comments declare are guarded, and not those read from sentences.
    let declared = FxHashSet::from_iter([Wanted::Declared]);
    let declaring = files.files_with(&declared);
    if !declaring.iter().any(|file| may_be_affected(tool, file)) {
        return None;
    }
    let trees = files.trees_with(&declared);
    // `dropped` starts as every declared trigger. Those that are still in force after the change are taken out below.
    let mut dropped = files.triggers_in(&trees);
    dropped.retain(|active| active.trigger.is_declared());
    let new_texts = texts_afterwards(tool, &dropped);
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

/// Returns the text that each changed file will have. It is empty if the file goes, or if its new text is unknown.
fn texts_afterwards(tool: &ToolUse, declared: &[ActiveTrigger]) -> BTreeMap<PathBuf, String> {
    let saved_text = |path: &Path| tool.layout.disk.text(path).unwrap_or_default().to_string();
    let mut texts = BTreeMap::new();
    for change in &tool.shell_changes {
        for trigger in declared.iter().filter(|trigger| change.covers(&trigger.file)) {
            match &change.kind {
                ChangeKind::EditedInPlace { script } if !may_touch(script, trigger) => continue,
                ChangeKind::MovedTo(target) => {
                    texts.insert(moved_path(&trigger.file, &change.path, target), saved_text(&trigger.file));
                }
                _ => {}
            }
            texts.insert(trigger.file.clone(), String::new());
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

/// Whether a script of `sed` or `perl` could change the trigger's comment. It could if it deletes lines, as `3d` does,
/// or has `<!--` or one of the comment's words. `comment` rebuilds those words from the trigger.
fn may_touch(script: &str, trigger: &ActiveTrigger) -> bool {
    let comment = format!(
        "memls {} {} {}",
        trigger.trigger.kind(),
        trigger.subject,
        PublicText::join(&trigger.needs, " ")
    );
    let deletes_lines =
        script.split([';', ' ']).any(|command| command.ends_with('d') && !command.starts_with('s'));
    deletes_lines
        || script.contains("<!--")
        || words(script).any(|word| words(&comment).any(|own| own == word))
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
