//! `memls refine`: tracks which turns of the transcripts an agent has distilled, that is, turned into notes.
//!
//! `prepare` copies the new turns to an inbox for the agent to read. `commit` then records them as done.
//!
//! A turn is one exchange of a transcript, and its id is a hash of its text. The transcripts are those under
//! `sessions/` in a memory folder or, with `--sessions`, the agents' own.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::inbox::{Batch, hide_from_git};
use super::session_turns::next_batch;
use crate::change::Change;
use crate::dialect::refine::{INBOX, marked_stretches, only_asks_to_refine, public_turn, turn_id, turns};
use crate::engine::{OpenOptions, Scope, Snapshot};
use crate::note::{Kind, Note, PublicText, counted, public};
use crate::ops::error::Result;
use crate::ops::sessions::{project_sessions, warnings_of};
use crate::ops::{Operation, Planned};
use crate::refactor::Refusal;
use crate::syntax::Span;
use crate::syntax::text::span_at;
use crate::workspace::{Tree, parallel_map};
use crate::write::HistoryMode;
use crate::write::state_file::StateFile;

/// The ids of the turns in the inbox, as `{"hashes": […]}`. It also has `"sessions": true` if they are from the
/// agents' own transcripts.
const PENDING: &str = "refine/.pending.json";
/// The ids of all turns that have been distilled, as `{"seen": […]}`.
const WATERMARK: &str = "refine/.distilled.json";

pub enum Refine {
    Prepare,
    /// Prepares from the agents' own transcripts.
    PrepareFromSessions,
    Commit,
}

impl Operation for Refine {
    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let tree = &self.tree(scope)?;
        let replaces_session_text = holds_session_text(tree)?;
        let mut planned = match self {
            Self::Prepare => prepare(tree)?,
            Self::PrepareFromSessions => prepare_from_sessions(tree)?,
            Self::Commit => commit(tree)?,
        };
        if replaces_session_text {
            planned.history = HistoryMode::SessionText;
        }
        Ok(planned)
    }
}

impl Refine {
    /// Returns the tree that has transcripts, or has `refine/`, the folder of the notes distilled from them.
    fn tree(&self, scope: &Scope) -> Result<Tree> {
        let is_refined = |note: &Note| note.card.kind == Kind::Transcript || note.card.is_under("refine");
        let no_tree = match scope.existing_tree(&|tree| tree.notes().any(is_refined)) {
            Ok(tree) => return Ok(scope.workspace.tree_or_new(&tree.root)),
            Err(error) => error,
        };
        // The agents' own transcripts give a project its first notes, so there may be no memory yet.
        let tree = scope.tree_for_new_note()?;
        if matches!(self, Self::PrepareFromSessions) || holds_session_text(&tree)? {
            Ok(tree)
        } else {
            Err(no_tree)
        }
    }
}

/// Whether the inbox was filled from the agents' own transcripts.
fn holds_session_text(tree: &Tree) -> Result<bool> {
    let pending = read_state_file(tree, PENDING)?;
    let json = pending.text().and_then(|text| serde_json::from_str::<Value>(text).ok());
    Ok(json.is_some_and(|json| json.get("sessions") == Some(&Value::Bool(true))))
}

fn distilled_ids(tree: &Tree) -> Result<BTreeSet<String>> {
    let (_json, ids) = read_state_file(tree, WATERMARK)?.ids("seen")?;
    Ok(ids.into_iter().collect())
}

/// Reads the inbox or one of the two files above, which may not exist yet.
fn read_state_file(tree: &Tree, rel: &str) -> Result<StateFile> {
    Ok(StateFile::read(tree.path_of(rel), &tree.disk)?)
}

/// Plans to write each turn that is not yet distilled to the inbox, without secrets or private text. With no such turn,
/// the inbox is removed.
fn prepare(tree: &Tree) -> Result<Planned> {
    // The ids of the turns that are distilled, and then also of those that this run has taken.
    let mut handled_ids = distilled_ids(tree)?;
    let mut batch = Batch::default();
    let mut remarks = Vec::new();
    for note in tree.ids_by_path().into_iter().map(|id| tree.note(id)) {
        // A transcript that was skipped as too large for a note must still be distilled, so it is read whole here.
        let was_skipped = note.read_error.is_some() && note.card.is_under("sessions");
        let note = match was_skipped.then(|| tree.disk.read_without_limit(&note.path)).flatten() {
            Some(Ok(text)) => {
                &Note::read_any_size(note.path.clone(), note.rel(), text, &tree.settings.scanner)
            }
            Some(Err(reason)) => {
                remarks.push(public!("Skipped {}: {}.", note.card, PublicText::from_outside(reason)));
                continue;
            }
            None if note.card.kind == Kind::Transcript => note,
            None => continue,
        };
        // These are the `<private>` blocks that may span several turns.
        let private_stretches = marked_stretches(&note.text);
        let mut turns_for_inbox = Vec::new();
        let identify =
            |&turn: &Span| (turn, turn_id(note.slice(turn)), only_asks_to_refine(&note.text, turn));
        for (turn, id, only_asks_to_refine) in parallel_map(&turns(&note.text), identify) {
            // A turn is dropped if it is wholly private, or if the user only asks in it for the distilling itself. A
            // dropped turn does not go to the inbox, so it is never recorded as distilled.
            let is_private =
                span_at(&private_stretches, turn.start()).is_some_and(|stretch| stretch.covers(turn));
            if only_asks_to_refine || is_private || note.card.is_private {
                batch.dropped += 1;
            } else if handled_ids.insert(id.clone()) {
                turns_for_inbox.push(turn);
                batch.pending.push(id);
            } else {
                batch.distilled += 1;
            }
        }
        // Refuse to copy a git-ignored transcript to where git sees it. The check for exposure that every change gets
        // would miss a transcript that is too large to be read as a note.
        if !turns_for_inbox.is_empty() && tree.layout.exposes(&note.path, &tree.path_of(INBOX)) {
            return Err(Refusal::WouldExpose(note.card.to_string(), INBOX.into()).into());
        }
        for turn in parallel_map(&turns_for_inbox, |&turn| public_turn(note, turn, &tree.settings.scanner)) {
            batch.inbox.extend([turn.replace("\r\n", "\n").trim(), "\n\n"]);
        }
    }
    let pending = json!({"hashes": batch.pending});
    let mut planned = fill_inbox(tree, &batch, &pending, INBOX.into())?;
    planned.remarks.splice(..0, remarks);
    Ok(planned)
}

/// Like `prepare`, for the next batch of the turns in the agents' own transcripts.
fn prepare_from_sessions(tree: &Tree) -> Result<Planned> {
    // A session may quote a private note in home memory, which the tree's own layout may not know of.
    let snapshot = Snapshot::open(&tree.layout.environment, &OpenOptions::on_demand())?;
    let listing = project_sessions(&snapshot.workspace.layout)?.list(&());
    let batch = next_batch(&listing.sessions, distilled_ids(tree)?);
    let inbox = tree.path_of(INBOX);
    let pending = json!({"hashes": batch.pending, "sessions": true});
    // A new user does not know where the memory folder is, so the inbox is named in full.
    let mut planned =
        fill_inbox(tree, &batch, &pending, PublicText::path(&tree.layout.environment.cwd, &inbox))?;
    if !batch.pending.is_empty() {
        planned.change.files.splice(..0, hide_from_git(tree)?);
        planned.newly_ignored.push(inbox);
        planned.history = HistoryMode::SessionText;
    }
    planned.warnings = warnings_of(&listing);
    Ok(planned)
}

/// Plans to write the batch to the inbox and `pending` to its file, or to remove both if the batch is empty.
fn fill_inbox(tree: &Tree, batch: &Batch, pending: &Value, inbox_name: PublicText) -> Result<Planned> {
    let new_turns = counted(batch.pending.len(), "new turn");
    let mut remarks =
        vec![public!("{}, {} already distilled, {} dropped.", new_turns, batch.distilled, batch.dropped)];
    let has_turns = !batch.pending.is_empty();
    if has_turns {
        remarks.push(public!("Distil {} into atoms, then run `memls refine commit`.", inbox_name));
    }
    if batch.has_more {
        remarks.push(
            "More turns wait. After that, `memls refine prepare --sessions` gives the next batch.".into(),
        );
    }
    // The inbox is written first. If memls is killed between the two writes, no id is pending without its turn.
    let files = [
        // `set` plans the file's new text, and deletes the file if given `None`.
        read_state_file(tree, INBOX)?.set(has_turns.then(|| batch.inbox.trim_end().to_owned() + "\n")),
        read_state_file(tree, PENDING)?.set(has_turns.then(|| format!("{pending:#}\n"))),
    ];
    Ok(Planned::new(Change { files: files.into_iter().flatten().collect() }, remarks))
}

/// Plans to record the pending turns as distilled, and to remove the inbox. Other keys of the `WATERMARK` file stay.
fn commit(tree: &Tree) -> Result<Planned> {
    let distilled = read_state_file(tree, WATERMARK)?;
    let pending = read_state_file(tree, PENDING)?;
    let (mut object, distilled_ids) = distilled.ids("seen")?;
    let (_, new) = pending.ids("hashes")?;
    if new.is_empty() {
        let remark = "Nothing is pending. Run `memls refine prepare` first.";
        return Ok(Planned::new(Change::default(), [remark.into()]));
    }
    let remark = public!("Recorded {} as distilled.", counted(new.len(), "turn"));
    let all: BTreeSet<String> = distilled_ids.into_iter().chain(new).collect();
    object.insert("seen".to_owned(), all.into_iter().collect());
    let distilled = distilled.set(Some(format!("{:#}\n", Value::Object(object))));
    let files = [distilled, read_state_file(tree, INBOX)?.set(None), pending.set(None)];
    Ok(Planned::new(Change { files: files.into_iter().flatten().collect() }, [remark]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::secrets::samples::github_token;

    #[test]
    fn each_turn_is_handed_over_once_without_secrets_or_private_text() {
        let first = format!("## [1] User\nUse {} <private>at Walnut</private>\n", github_token());
        let fixture = Fixture::new(&format!(
            "//- memory/sessions/a.md\n{first}//- memory/refine/.distilled.json\n{{\"seen\": [\"z\"], \"own\": 1}}\n"
        ));
        let run = |step: fn(&Tree) -> Result<Planned>| {
            fixture.apply(&step(&fixture.note("memory/sessions/a.md").0).unwrap().change)
        };
        run(prepare);
        assert_eq!(fixture.read("memory/refine/.inbox.md"), "## [1] User\nUse <REDACTED:github-token>\n");
        run(commit);
        let watermark: Value = serde_json::from_str(&fixture.read("memory/refine/.distilled.json")).unwrap();
        assert_eq!(watermark, serde_json::json!({"seen": [turn_id(&first), "z"], "own": 1}));
        fixture.write("memory/sessions/a.md", first + "\n## [2] User\nMore\n");
        run(prepare);
        assert_eq!(fixture.read("memory/refine/.inbox.md"), "## [2] User\nMore\n");
    }

    #[test]
    fn a_watermark_of_the_wrong_shape_is_damaged() {
        for text in ["", "[]", "{}", r#"{"seen": [1]}"#] {
            let fixture =
                Fixture::new(&format!("//- memory/a.md\n//- memory/refine/.distilled.json\n{text}\n"));
            assert!(prepare(&fixture.note("memory/a.md").0).is_err(), "{text}");
        }
    }

    /// Returns the inbox for these turns, without their headings, and how many are pending.
    fn inbox_of(turns: &[&str]) -> (String, usize) {
        const HEADING: &str = "## [1] User\n";
        let fixture = Fixture::new("//- memory/refine/a.md\n");
        fixture.write(
            "memory/sessions/a.md",
            turns.iter().map(|it| [HEADING, it, "\n"].concat()).collect::<String>(),
        );
        fixture.apply(&prepare(&fixture.note("memory/sessions/a.md").0).unwrap().change);
        let pending: Value = serde_json::from_str(&fixture.read("memory/refine/.pending.json")).unwrap();
        (
            fixture.read("memory/refine/.inbox.md").replace(HEADING, ""),
            pending["hashes"].as_array().unwrap().len(),
        )
    }

    #[test]
    fn what_one_turn_leaves_open_does_not_reach_the_next() {
        let (inbox, pending) = inbox_of(&["What is <private> for?", "Fifty rows", "And </private> then?"]);
        assert_eq!((inbox.as_str(), pending), ("What is\n\nFifty rows\n\nAnd </private> then?\n", 3));
        assert_eq!(inbox_of(&["End it with </private>"]).0, "End it with </private>\n");
        let later = "Host <private>Walnut</private>\n```sh\nls\n```";
        assert_eq!(inbox_of(&["```\nmake", later]).0, "```\nmake\n\nHost \n```sh\nls\n```\n");
        assert!(!inbox_of(&[&format!("```\nmake\n## [2] Assistant\n{later}")]).0.contains("Walnut"));
    }

    #[test]
    fn turns_inside_a_plainly_marked_block_are_neither_shown_nor_recorded() {
        let (inbox, pending) = inbox_of(&["A\n<private>\nWalnut", "Hazel", "Pecan\n</private>\nB"]);
        assert_eq!((inbox.as_str(), pending), ("A\n\n\nB\n", 2));
    }
}
