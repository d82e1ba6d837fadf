//! How an agent uses a working file, such as an inbox. The module `working_files` works out the usage from the
//! project's instructions, and a `Layout` may cache the result.

use std::collections::BTreeMap;

/// What the agent is told to do with a working file. `Emptied` implies `Read`, so where instructions differ, the
/// greater variant holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Read,
    Emptied,
}

/// The usage of each path that a project's instructions name. A key such as `inbox.md` stands for every file whose
/// path ends in it.
pub(super) type UsageByPath = BTreeMap<String, Usage>;
