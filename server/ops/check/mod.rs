//! Requests about findings.
//!
//! | Module | Job |
//! |---|---|
//! | `run` | The `check` command |
//! | `report` | Its result |
//! | `fix` | Plans many fixes at once |
//! | `baseline` | The findings that a team has chosen to live with |
//! | `explain` | Says what a rule is for |
//! | `actions` | The fixes and refactorings that an editor offers at a place |
//! | `home_memory` | Warns that the project has memory in the home folder, which the check left out |
//! | `error` | Why a check was refused or failed |

pub mod actions;
mod baseline;
mod error;
pub mod explain;
pub mod fix;
mod home_memory;
pub mod report;
pub mod run;

pub use run::{Check, CheckOutcome};
