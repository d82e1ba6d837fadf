//! Reads the transcripts that agents keep of their own sessions, in the hosts' own folders. Nothing here writes a
//! user's file, and no text leaves this module unmasked.
//!
//! `ProjectSessions` lists a project's transcripts, each of which reads as a `Session`: a list of `Turn`s that is the
//! same for every host. A `Summary` says what a session did.
//!
//! | Module | Job |
//! |---|---|
//! | `session` | `Session` and `Turn` |
//! | `short_values` | Finds the repeats of a single private word or number |
//! | `held_notes` | Finds the private notes in a tool's output or input |
//! | `json_strings` | Finds the texts in JSON of any shape |
//! | `note_phrases` | Finds the repeats of a private note's lines and sentences |
//! | `saved_notes` | Finds the private text that the project's memory has now |
//! | `mask` | Hides the secrets and private text of one session |
//! | `recorder` | Collects the turns that a host's reader in `formats` finds |
//! | `lines` | Streams a transcript's lines, from a bookmark if there is one |
//! | `formats` | For each host, where its transcripts are and how a line reads |
//! | `transcript` | Reads one file with its host's reader |
//! | `project` | Decides which transcripts are a project's, and which patterns mask them |
//! | `listing` | Lists a project's sessions, and caches how far each transcript has been read |
//! | `commands` | What a session's shell commands say about its work |
//! | `summary` | Sums a session up in the sections of a recap, the note that an agent leaves for the next session |

mod commands;
mod formats;
mod held_notes;
mod json_strings;
mod lines;
mod listing;
mod mask;
mod note_phrases;
#[cfg(test)]
mod private_note_tests;
mod project;
mod recorder;
mod saved_notes;
mod session;
mod short_values;
mod summary;
#[cfg(test)]
mod tests;
mod transcript;

pub use listing::{Listed, Listing};
pub use project::ProjectSessions;
pub use session::{Event, Outcome, Session, Speaker, Turn};
pub use summary::{Section, Summary};
#[cfg(feature = "fuzzing")]
pub use transcript::read_in_every_format;
