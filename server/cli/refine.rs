//! `memls refine`.

use super::Exit;
use super::args::{RefineStep, Writing};
use super::sight::Sight;
use super::write::carry_out;
use crate::note::Kind;
use crate::refactor::refine;

pub fn run(step: RefineStep, writing: &Writing) -> Exit {
    carry_out(
        writing.dry_run,
        || Sight::for_writing(writing, &[]),
        |sight| {
            let tree = sight.the_tree(&|tree| {
                tree.notes().any(|note| note.card.kind == Kind::Transcript || note.card.is_under("refine"))
            })?;
            Ok(match step {
                RefineStep::Prepare => refine::prepare(tree)?,
                RefineStep::Commit => refine::commit(tree)?,
            })
        },
    )
}
