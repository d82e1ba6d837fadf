//! The routines that some formats prescribe: ConKeeper's sync, and refine.

pub mod refine;
pub mod sync;
