//! `/history/<path>`: a note's earlier versions, as diffs. A note that was deleted or moved keeps this page.

use askama::Template;

use crate::ops::history::{ChangeRow, NoteHistory, note_history};
use crate::view::diff::Diff;
use crate::view::page::{Frame, Paging, Reply, Request, html};
use crate::view::urls;

const CHANGES_PER_PAGE: usize = 10;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage {
    frame: Frame,
    history: NoteHistory,
    paging: Paging,
}

pub fn show(request: &Request) -> Reply {
    let skip = request.rows_before_page(CHANGES_PER_PAGE);
    // Reading the history is slow, so it is done on a copy of the trees and keeps no other request waiting.
    let history = request
        .app
        .memory
        .ask_on_copy(|scope| note_history(scope, &request.note_path(), skip, CHANGES_PER_PAGE))?;
    let has_older_changes = history.listing.older > 0;
    let paging = request.paging(request.page_number(), has_older_changes);

    // The frame is what surrounds every page. No link of its navigation is marked as current here.
    html(&HistoryPage { frame: request.frame_outside_sections(), history, paging })
}

impl HistoryPage {
    /// Returns the link that previews `memls restore`, which takes back the unrecorded change.
    fn restore_address(&self) -> String {
        urls::with_query("/change", [("do", "restore"), ("note", &*self.history.path)])
    }

    /// Returns the link that previews `memls restore --at` for this change.
    fn restore_at_address(&self, change: &ChangeRow) -> String {
        format!("{}&at={}", self.restore_address(), change.id)
    }
}
