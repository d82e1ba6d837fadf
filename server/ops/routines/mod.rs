//! The routines that two memory formats prescribe. `sync` empties the queue of corrections of the ConKeeper format, and
//! `refine` tracks which turns of a transcript an agent has turned into notes. `inbox` and `session_turns` are
//! parts of `refine`, and `queue_correction` fills the queue.

mod error;
mod inbox;
pub mod queue_correction;
pub mod refine;
mod session_turns;
pub mod sync;
