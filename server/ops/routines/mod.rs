//! The routines that some formats prescribe: ConKeeper's sync, and refine.

mod error;
pub mod refine;
pub mod sync;
