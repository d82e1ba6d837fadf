//! Requests about findings.
//!
//! | Module | Job |
//! |---|---|
//! | `run` | The `check` command |
//! | `file_findings` | Its findings, before they are masked |
//! | `report` | Its result |
//! | `causes` | Which findings it shows in full, and which share a cause |
//! | `fix` | Plans many fixes at once |
//! | `baseline` | The findings that a team has chosen to live with |
//! | `since` | What a branch has done to memory |
//! | `explain` | Says what a rule is for |
//! | `actions` | The fixes and refactorings that an editor offers at a place |
//! | `home_memory` | Warns that the project has memory in the home folder, which the check left out |
//! | `error` | Why a check was refused or failed |

pub mod actions;
mod baseline;
pub mod causes;
mod error;
pub mod explain;
pub mod file_findings;
pub mod fix;
mod home_memory;
pub mod report;
pub mod run;
pub mod since;

pub use run::{Check, CheckOutcome};
