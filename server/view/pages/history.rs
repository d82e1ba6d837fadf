//! `/history/<path>`: a note's earlier versions, as diffs.

use askama::Template;

use crate::note::PublicText;
use crate::ops::history::{ChangeRow, Listing, NoteHistory, note_history};
use crate::view::diff::Diff;
use crate::view::page::{Frame, Paging, Reply, Request, html};
use crate::view::urls;

const CHANGES_PER_PAGE: usize = 10;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage {
    frame: Frame,
    path: PublicText,
    title: PublicText,
    listing: Listing,
    paging: Paging,
}

pub fn show(request: &Request) -> Reply {
    let skip = request.rows_before_page(CHANGES_PER_PAGE);
    // Reading the history is slow, so it is done on a copy of the trees and keeps no other request waiting.
    let NoteHistory { path, title, listing } = request
        .app
        .memory
        .ask_on_copy(|scope| note_history(scope, &request.note_path(), skip, CHANGES_PER_PAGE))?;
    let has_older_changes = listing.older > 0;
    let paging = request.paging(has_older_changes);

    // The frame is what surrounds every page. No link of its navigation is marked as current here.
    html(&HistoryPage { frame: request.frame_outside_sections(), path, title, listing, paging })
}

impl HistoryPage {
    /// Returns the link that previews `memls restore --at` for this change.
    fn restore_address(&self, change: &ChangeRow) -> String {
        urls::with_query(
            "/change",
            [("do", "restore"), ("note", &*self.path), ("at", &change.id.to_string())],
        )
    }
}
