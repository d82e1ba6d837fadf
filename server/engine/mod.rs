//! Opens a workspace for a front end: once, as a `Snapshot`, or kept current, as an `Engine`. Both hand out a
//! `Scope`.
//!
//! - `options`: which files and folders a command asks to have read.
//! - `snapshot`: reads them once, for a command or a hook.
//! - `scope`: the view of the workspace that an operation gets.
//! - `handle`: `Engine`, through which a server locks the workspace and sends it events.
//! - `live`: the workspace of a server, which follows the editor's buffers.
//! - `checker`: works out which notes a change affects, and checks those again.
//! - `background`: the thread that loads the workspace and handles the events.
//! - `watcher`: turns changes on the disk into events.
//! - `relocation`: notices that a memory folder has moved, or has become a link.
//! - `head_watcher`: the thread that lists a project's files again when git's HEAD moves.
//! - `evidence_thread`: the thread that asks git which names the code has lost.

mod background;
mod checker;
mod evidence_thread;
mod handle;
mod head_watcher;
mod live;
mod options;
mod relocation;
mod scope;
mod snapshot;
mod watcher;

pub use background::start;
pub use handle::{Engine, Event, Stage, Subscriber};
pub use live::{LiveState, Update};
pub use options::{Extent, ExtraTree, Named, OpenOptions, Target};
pub use scope::Scope;
pub use snapshot::{OpenError, Snapshot};
