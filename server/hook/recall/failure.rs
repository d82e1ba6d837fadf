//! After a command has failed: finds the passages that quote its error, in notes and in instruction files. Nothing of
//! the output is stored, or put in the reply.

use super::quote::Quote;
use crate::hook::departures::INSTRUCTIONS;
use crate::host::Event;
use crate::search::{ErrorOutput, Recall, passage_quoting};
use crate::syntax::position::{LineIndex, Unit};
use crate::workspace::{Workspace, mask_in_tree};

/// A third passage on one error seldom adds anything.
const MAX_QUOTES: usize = 2;

/// Returns the passages that quote the error: first from notes, then from one of the project's instruction files.
pub fn quotes_on_error(
    workspace: &Workspace,
    event: &Event,
    recall: &Recall,
    output: &ErrorOutput,
) -> Vec<Quote> {
    let mut quotes: Vec<Quote> = recall.quoting_error(output, MAX_QUOTES).iter().map(Quote::of_hit).collect();
    // Instruction files are searched too. The agent loaded them at start, but that may be a hundred tool calls ago.
    let project = workspace.layout.project_of(&event.cwd);
    let in_instructions = INSTRUCTIONS.iter().find_map(|name| {
        let (tree, id) = recall.instructions().find(&project.join(name))?;
        let note = tree.note(id);
        let mask = mask_in_tree(tree, note);
        let passage = passage_quoting(note, &mask, output)?;
        let line = LineIndex::new(&note.text, Unit::Byte).line(passage.start()) + 1;
        Some(Quote::of_text(&event.cwd, &note.path, line, &[mask.public_without_comments(note, passage)]))
    });
    quotes.extend(in_instructions);
    quotes.truncate(MAX_QUOTES);
    quotes
}
