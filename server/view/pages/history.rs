//! `/history/<path>`: a note's earlier versions, as diffs.

use askama::Template;

use crate::note::PublicText;
use crate::ops::history::{ChangeRow, Listing, of_note};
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
    let skip = request.skipped(CHANGES_PER_PAGE);
    // Reading the history is slow, so it works on a copy of the trees and keeps no other request waiting.
    let (path, title, listing) =
        request.app.memory.with_copy(|scope| of_note(scope, &request.note(), skip, CHANGES_PER_PAGE))?;
    let has_older_changes = listing.older > 0;
    let paging = request.paging(has_older_changes);
    // This page is under none of the links in the site's header, so none is marked.
    let no_section = "";
    html(&HistoryPage { frame: request.frame(no_section), path, title, listing, paging })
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
