//! `memls model`.

use super::args::ModelAction;
use super::console::{Exit, say};
use super::progress::Bar;
use crate::host::Environment;
use crate::ops::setup::model;

pub fn run(environment: &Environment, action: ModelAction) -> Exit {
    let lines = match action {
        ModelAction::Fetch => model::fetch(environment, &Bar::new())?,
        ModelAction::Status => model::status(environment)?,
        ModelAction::Remove => model::remove(environment)?,
    };
    lines.into_iter().try_for_each(say)
}
