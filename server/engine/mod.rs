//! Opens a workspace for a front end: once, as a `Snapshot`, or kept current, as an `Engine`. Both hand out a `Scope`.

mod background;
mod checker;
mod evidence_thread;
mod handle;
mod head_watcher;
mod live;
mod options;
mod scope;
mod snapshot;
mod watcher;

pub use background::start;
pub use handle::{Engine, Event, Stage, Subscriber};
pub use live::{LiveState, Update};
pub use options::{Extent, ExtraTree, Named, OpenOptions, Target};
pub use scope::Scope;
pub use snapshot::{OpenError, Snapshot};
