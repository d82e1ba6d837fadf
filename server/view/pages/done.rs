//! What has been done. `/done` lists memls's recent changes from the history, each with its Undo, and `/done?n=1` shows
//! the outcome of one action. A list shows an outcome among its rows, if its field `done` gives the number.

use std::sync::Arc;

use askama::Template;

// `counted` is for the templates.
use crate::note::counted;
use crate::ops::history::recent::{self, RecentChange, RecentChanges, UndoState};
use crate::view::app::App;
use crate::view::outcome::{Outcome, Place};
use crate::view::page::{Frame, Paging, Reply, Request, html, not_found};
use crate::view::urls;
use crate::write::diff::FileDiff;

const CHANGES_PER_PAGE: usize = 20;
/// The most files that the list names for one change.
const MAX_FILES: usize = 5;

#[derive(Template)]
#[template(path = "done.html")]
struct DonePage {
    frame: Frame,
    shown: ShownOutcome,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct ChangesPage {
    frame: Frame,
    recent: RecentChanges,
    outcome: Option<ShownOutcome>,
    paging: Paging,
}

/// An outcome as a page shows it now.
pub struct ShownOutcome {
    pub outcome: Arc<Outcome>,
    pub is_undone_since: bool,
}

impl ShownOutcome {
    pub fn new(app: &App, outcome: Arc<Outcome>) -> Self {
        Self { is_undone_since: is_undone(app, &outcome), outcome }
    }

    /// Returns where the reader goes from here. An undo has put a moved note back at its old address.
    fn way_on(&self) -> &Place {
        if self.is_undone_since { &self.outcome.back } else { &self.outcome.next }
    }

    /// Returns the outcome whose number is in the request's `field`.
    pub fn named_in(request: &Request, field: &str) -> Option<Self> {
        let number: usize = request.field(field).parse().ok()?;
        let stored = request.app.outcomes.lock().newest(|stored| stored.number == number)?;
        Some(Self::new(&request.app, stored.outcome))
    }
}

/// Whether the outcome's change has been taken back, in the viewer or by `memls undo`.
pub fn is_undone(app: &App, outcome: &Outcome) -> bool {
    outcome.written.change_id.is_some_and(|id| recent::is_undone(app.memory.environment(), id))
}

pub fn show(request: &Request) -> Reply {
    if !request.fields.contains_key("n") {
        return list(request);
    }
    match ShownOutcome::named_in(request, "n") {
        Some(shown) => page_of(request, shown),
        None => not_found(request),
    }
}

pub fn page_of(request: &Request, shown: ShownOutcome) -> Reply {
    html(&DonePage { frame: request.frame_outside_sections(), shown })
}

fn list(request: &Request) -> Reply {
    let skip = request.rows_before_page(CHANGES_PER_PAGE);
    // Reading the history is slow, so it is done on a copy of the trees and keeps no other request waiting.
    let recent = request.app.memory.ask_on_copy(|scope| recent::list(scope, skip, CHANGES_PER_PAGE))?;
    html(&ChangesPage {
        frame: request.frame_in_section("/done"),
        outcome: ShownOutcome::named_in(request, "done"),
        paging: request.paging(request.page_number(), skip + CHANGES_PER_PAGE < recent.total),
        recent,
    })
}

impl ChangesPage {
    /// Returns the link that previews the undo of the change.
    fn undo_address(&self, change: &RecentChange) -> String {
        let here = format!("/done?page={}", self.paging.number);
        let id = change.id.to_string();
        urls::with_query("/change", [("do", "undo"), ("change", &*id), ("back", &*here), ("next", &*here)])
    }
}

/// Returns what happens to the file, and its name. The templates of previews, outcomes and changes call this.
pub fn file_heading(file: &FileDiff) -> (&'static str, String) {
    match (&file.old_path, &file.new_path) {
        (Some(old), Some(new)) if old == new => ("edit", old.to_string()),
        (Some(old), Some(new)) => ("move", format!("{old} → {new}")),
        (Some(old), None) => ("delete", old.to_string()),
        (None, new) => ("create", new.clone().unwrap_or_default().to_string()),
    }
}
