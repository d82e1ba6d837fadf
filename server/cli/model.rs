//! `memls model`.

use super::args::ModelAction;
use super::console::{Exit, say};
use super::progress::Bar;
use crate::ops::model;

pub fn run(action: ModelAction) -> Exit {
    let lines = match action {
        ModelAction::Fetch => model::fetch(&Bar::new())?,
        ModelAction::Status => model::status()?,
        ModelAction::Remove => model::remove()?,
    };
    lines.into_iter().try_for_each(say)
}
