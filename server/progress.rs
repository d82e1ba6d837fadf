//! Lets slow work, such as a download or indexing for search, report how far it has got. The command line shows that
//! as a bar, and the language server passes it to the editor.

/// Receives reports of progress, from any thread.
pub trait Progress: Sync {
    /// Says that `done` of `total` parts of `task` are finished. The task's name is shown to the user.
    fn report(&self, task: &'static str, done: u64, total: u64);
}

/// Pass `&()` where nobody watches. It shows nothing.
impl Progress for () {
    fn report(&self, _task: &'static str, _done: u64, _total: u64) {}
}
