//! How long work tells a front end where it stands.

pub trait Progress: Sync {
    /// Says that `done` of `total` parts of `task` are finished. The task's name is shown to the user.
    fn report(&self, task: &'static str, done: u64, total: u64);
}

/// Shows nothing.
impl Progress for () {
    fn report(&self, _task: &'static str, _done: u64, _total: u64) {}
}
