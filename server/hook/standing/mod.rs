//! Notices a *standing instruction*: a rule in the user's prompt that is meant to outlast the task, such as "From now on,
//! write the changelog first". The agent is asked to propose it as a note, or told which note has it already.
//! A note that has only a similar rule is named too, as the user may have just changed that rule.
//!
//! ConKeeper, another memory tool, has a *queue*: a file in which such corrections wait for the user to file them. If
//! the project has that file, the instruction is added to it, and the agent need not propose a note.
//!
//! - `detect` finds the sentence, by the phrases in `word_lists`.

mod detect;
mod word_lists;

use std::path::{Path, PathBuf};

use super::call::HookCall;
use super::departures::INSTRUCTIONS;
use super::quoting::as_text;
use super::session_marks::SessionMarks;
use crate::dialect::conkeeper::{FILLED_BY_CONKEEPER, IGNORED_CORRECTIONS, QUEUE};
use crate::engine::Target;
use crate::note::{Note, PublicText, privacy, public};
use crate::ops::{self, routines::queue_correction::QueueCorrection};
use crate::search::{Likeness, Recall, Statement};
use crate::syntax::text::lines;
use crate::workspace::mask_in_tree;
use crate::workspace::usual_folders::memory_folders;

const REQUEST_TO_SAVE: &str = "memls: the user may have just given a standing instruction. If it is meant for later \
    sessions too, offer to keep it with `save_memory` (or `memls new note`).";

/// The line of memory that is most like an instruction.
struct Precedent {
    likeness: Likeness,
    /// Such as `CLAUDE.md:12`.
    place: PublicText,
}

/// Returns one line for the agent, if the prompt has a standing instruction that is new to the session.
pub fn notice(call: &HookCall) -> Option<PublicText> {
    let HookCall { workspace, event, .. } = call;
    let layout = &workspace.layout;
    let settings = layout.settings_at(&event.cwd);
    // Few prompts have an instruction, so the raw prompt is tried first, before the costly scan for secrets. A prompt
    // whose middle was cut out for its length cannot be masked safely, as a `<private>` tag may have gone with it.
    if settings.is_recall_off || event.is_prompt_cut() || detect::instructions(&event.prompt).is_empty() {
        return None;
    }
    let prompt = Note::of_text(&event.prompt, &settings.scanner).public_text();
    let marks = SessionMarks::in_session(&layout.environment, event);
    // This has an entry for each new instruction, which is `None` if memory has nothing like it.
    let mut precedents: Vec<Option<Precedent>> = Vec::new();
    for instruction in detect::instructions(&prompt) {
        let statement = Statement::new(&instruction.gist, instruction.sentence);
        // "Always squash commits" and "never squash commits" have the same gist.
        let is_prohibition = statement.as_ref().is_some_and(Statement::is_prohibition);
        if marks.mark(("instruction", &instruction.gist, is_prohibition)) {
            precedents.push(statement.and_then(|statement| precedent_of(call, &statement)));
        }
    }
    let is_same = |precedent: &Precedent| precedent.likeness == Likeness::Same;
    if precedents.iter().all(|precedent| precedent.as_ref().is_some_and(is_same)) {
        return Some(public!(
            "memls: {} seems to have this instruction already, so it may not have been followed. Read it and heed it. \
             If it says otherwise, offer to update it.",
            as_text(&precedents.iter().flatten().next()?.place)
        ));
    }
    let request = match add_to_queue(call, prompt) {
        Some(queue) => public!(
            "memls: the user's instruction now waits in {}, for the user to file. Follow it, and leave it there.",
            as_text(&PublicText::path(&event.cwd, &queue))
        ),
        None => REQUEST_TO_SAVE.into(),
    };
    Some(match precedents.iter().flatten().find(|precedent| !is_same(precedent)) {
        Some(similar) => {
            public!(
                "{} {} has a similar rule, which this one may repeat or replace. Read it first.",
                request,
                as_text(&similar.place)
            )
        }
        None => request,
    })
}

/// Returns the line of a note or an instruction file that is most like the statement.
fn precedent_of(call: &HookCall, statement: &Statement) -> Option<Precedent> {
    let layout = &call.workspace.layout;
    let cwd = &call.event.cwd;
    let recall = Recall::open(layout, cwd);
    let mut precedents = Vec::new();
    for hit in recall.stating(statement) {
        let texts = [&hit.passage, &hit.own_description];
        if let Some(likeness) = texts.into_iter().filter_map(|text| statement.likeness_of(text)).min() {
            precedents.push(Precedent { likeness, place: public!("{}:{}", hit.path, hit.line) });
        }
    }
    // Instruction files such as `CLAUDE.md` are not in the search index, so each is read.
    for name in INSTRUCTIONS {
        let Some((tree, id)) = recall.instructions().find(&layout.project_of(cwd).join(name)) else {
            continue;
        };
        let note = tree.note(id);
        let mask = mask_in_tree(tree, note);
        for (position, line) in lines(&note.text).enumerate() {
            if let Some(likeness) = statement.likeness_of(&mask.public(line.span())) {
                let place = public!("{}:{}", PublicText::path(cwd, &note.path), position + 1);
                precedents.push(Precedent { likeness, place });
            }
        }
    }
    precedents.into_iter().min_by_key(|precedent| precedent.likeness)
}

/// Adds the instruction to the project's ConKeeper queue, and returns the queue's path. `None` if there is no queue,
/// ConKeeper's own hook fills the queue, the prompt has a private tag or a line of the user's `.correction-ignore`, or
/// the write is refused.
fn add_to_queue(call: &HookCall, prompt: PublicText) -> Option<PathBuf> {
    // Without its private part, a prompt may say something that the user never meant.
    if privacy::has_tag(&call.event.prompt) {
        return None;
    }
    let layout = &call.workspace.layout;
    let project = layout.project_of(&call.event.cwd);
    let root =
        memory_folders().map(|name| project.join(name)).find(|root| layout.disk.exists(&root.join(QUEUE)))?;
    let queue = root.join(QUEUE);
    let text_of = |file: &Path| layout.read(file).and_then(Result::ok).unwrap_or_default();
    let is_filled_already = call.runs_conkeeper_plugin() || text_of(&queue).contains(FILLED_BY_CONKEEPER);
    if is_filled_already || has_line_in(&text_of(&project.join(IGNORED_CORRECTIONS)), &call.event.prompt) {
        return None;
    }
    // The whole prompt is queued, as a later sentence may limit the rule: "Use tabs. Except in YAML files."
    let operation = QueueCorrection { text: prompt };
    let target = Target { root: Some(root), home: false };
    ops::run(&layout.environment, &operation, &target, /* is_dry_run */ false).ok()?;
    Some(queue)
}

/// Whether `prompt` contains a line of `list`, in any case. A line that starts with `#` is a comment.
fn has_line_in(list: &str, prompt: &str) -> bool {
    let prompt = prompt.to_lowercase();
    let trimmed = lines(list).map(|line| line.text.trim());
    trimmed
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .any(|line| prompt.contains(&line.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_of_ignored_corrections_may_be_saved_in_any_way() {
        for ending in ["\n", "\r\n", "\r"] {
            let list = ["\u{feff}use tabs", "# always", "<task>", ""].join(ending);
            assert!(has_line_in(&list, "Always use Tabs") && has_line_in(&list, "<task> Go"), "{list:?}");
            assert!(!has_line_in(&list, "# always use spaces"), "{list:?}");
        }
    }
}
