//! The routines that two memory formats prescribe. `sync` empties the queue of corrections of the ConKeeper format, and
//! `refine` tracks which turns of a transcript an agent has turned into notes.

mod error;
pub mod refine;
pub mod sync;
