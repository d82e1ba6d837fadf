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
    let (path, title, listing) =
        request.app.memory.with_copy(|scope| of_note(scope, &request.note(), skip, CHANGES_PER_PAGE))?;
    let paging = request.paging(listing.older > 0);
    html(&HistoryPage { frame: request.frame(""), path, title, listing, paging })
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
