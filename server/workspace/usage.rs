//! How a working file, such as an inbox, is used. `working_files` finds that out, and a `Layout` may remember it.

use std::collections::BTreeMap;

/// What the agent is told to do with a working file. The later one includes the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Read,
    Emptied,
}

/// The usage of each path that a project's instructions name. A path may be only the end of a longer one.
pub(super) type UsageByPath = BTreeMap<String, Usage>;
