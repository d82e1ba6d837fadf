//! What the language server needs of the history: recording the notes that are opened and saved.

use std::path::Path;
use std::time::Duration;

use crate::engine::Scope;
use crate::history::DEFAULT_TIMEOUT;
use crate::write::recording::history_of;

/// Whether the history has a change to the file. The answer only decides whether the editor's menu offers earlier
/// versions, so if the store is busy, this does not wait, and answers yes.
pub fn has_recorded_changes(scope: &Scope, path: &Path) -> bool {
    let mut history = history_of(scope).with_timeout(Duration::ZERO);
    history.is_on() && !history.change_ids(Some(path)).is_ok_and(|ids| ids.is_empty())
}

/// Records the saved text of a note that an editor has opened or saved, on a thread that nobody waits for. If the text
/// has changed, the history names `author` as the maker of that change. A file that is not memory is not recorded.
pub fn record_in_background(scope: &Scope, path: &Path, author: &'static str) {
    if scope.workspace.find(path).is_some() {
        // The language server's own timeout is short, but this thread holds up no request and can wait longer.
        let mut history = history_of(scope).with_timeout(DEFAULT_TIMEOUT);
        let files = [path.to_owned()];
        _ = std::thread::Builder::new()
            .spawn(move || history.observe(/* folders */ &[], &files, author));
    }
}
