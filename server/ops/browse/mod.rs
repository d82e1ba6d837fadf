//! Requests that show memory to a reader, and the changes that a reader previews before applying them.
//!
//! | Module | Gives |
//! |---|---|
//! | `timeline` | The viewer's list of notes by date |
//! | `facets` | The values that a search can be narrowed by |
//! | `note_details` | All that the viewer shows of one note |
//! | `note_triggers` | A note's triggers, and the agents that they hold for |
//! | `sessions` | The project's sessions, with what the hook did in each |
//! | `lead_lines` | What is wrong with the memory as a whole |
//! | `read_note` | A note's text, for MCP |
//! | `projects` | The home memory of all projects |
//! | `proposal` | A change that the viewer previews and then applies |
//! | `error` | Why a note or a change cannot be shown |

mod error;
pub mod facets;
pub mod lead_lines;
pub mod note_details;
pub mod note_triggers;
pub mod projects;
pub mod proposal;
pub mod read_note;
pub mod sessions;
pub mod timeline;
