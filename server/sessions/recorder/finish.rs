//! Masks what a `Recorder` has collected, and makes a `Session` of it.

use std::path::PathBuf;

use super::{Recorder, TextId};
use crate::host::Host;
use crate::note::PublicText;
use crate::secrets::Scanner;
use crate::sessions::mask::mask_together;
use crate::sessions::note_phrases::NotePhrases;
use crate::sessions::session::{Event, Session, Turn};

impl Recorder {
    /// Has `finish` also hide whatever is secret or private in the `earlier` transcript. Nothing of that is shown.
    pub fn learn_secrets_of(&mut self, earlier: Self) {
        let shift = self.texts.len();
        let questions = earlier.questions.into_iter();
        self.questions.extend(questions.map(|(answer, question)| (answer + shift, question + shift)));
        self.texts.extend(earlier.texts);
        self.private_notes.extend(earlier.private_notes);
    }

    /// Masks all that was recorded. `fallback_id` is the id of a session whose header has none, and `saved` are
    /// the phrases of the private text in the project's memory.
    pub fn finish(
        mut self,
        host: &'static Host,
        fallback_id: &str,
        scanner: &Scanner,
        saved: &NotePhrases,
    ) -> Session {
        let header = self.header.take().unwrap_or_default();
        let mut folder = header.folder.unwrap_or(std::mem::take(&mut self.folder));
        // A file, a folder or a branch may be named after a secret, so their names are masked with the texts.
        let branch = self.add_text(&self.branch.clone().unwrap_or_default());
        let paths: Vec<&mut PathBuf> =
            self.turns.iter_mut().flatten().filter_map(path_of).chain([&mut folder]).collect();
        let first_path = self.texts.len();
        self.texts.extend(paths.iter().map(|path| path.to_string_lossy().into_owned()));
        let first_task = self.texts.len();
        self.texts.extend(self.tasks.into_iter().filter(|task| task.is_open).map(|task| task.text));
        let notes = [saved, &NotePhrases::of(&self.private_notes)];
        let mut texts = mask_together(&self.texts, &self.questions, &notes, scanner);
        let mut open_tasks = texts.split_off(first_task);
        open_tasks.retain(|task| !task.is_empty());
        for (path, masked) in paths.into_iter().zip(texts.split_off(first_path)) {
            *path = PathBuf::from(&*masked);
        }
        let branch = texts.get(branch).filter(|name| !name.is_empty()).cloned();
        let subagent_turns = self.turns.split_off(self.first_subagent_turn.unwrap_or(self.turns.len()));
        let mut masked = |turns: Vec<Option<Turn<TextId>>>| {
            turns.into_iter().flatten().filter_map(|turn| with_masked_text(turn, &mut texts)).collect()
        };
        Session {
            id: PublicText::from_outside(header.id.as_deref().unwrap_or(fallback_id)),
            host,
            folder,
            branch,
            turns: masked(self.turns),
            subagent_turns: masked(subagent_turns),
            open_tasks,
            context: self.context,
        }
    }
}

/// Returns the file that the turn read or changed, or the folder of its command.
fn path_of(turn: &mut Turn<TextId>) -> Option<&mut PathBuf> {
    match &mut turn.event {
        Event::Read(path) | Event::Changed(path) | Event::Command { folder: path, .. } => Some(path),
        Event::Message { .. } | Event::Commit(_) | Event::Compaction => None,
    }
}

/// Moves the turn's text out of `masked`. Returns `None` if nothing is left of it, as of a wholly private message.
fn with_masked_text(turn: Turn<TextId>, masked: &mut [PublicText]) -> Option<Turn> {
    let mut take = |id: TextId| masked.get_mut(id).map(std::mem::take).filter(|text| !text.is_empty());
    let event = match turn.event {
        Event::Message { speaker, text } => Event::Message { speaker, text: take(text)? },
        Event::Command { script, folder, outcome } => {
            Event::Command { script: take(script)?, folder, outcome }
        }
        Event::Commit(text) => Event::Commit(take(text)?),
        Event::Read(path) => Event::Read(path),
        Event::Changed(path) => Event::Changed(path),
        Event::Compaction => Event::Compaction,
    };
    Some(Turn { time: turn.time, event })
}
