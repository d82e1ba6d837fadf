//! `/projects`: the memory of all the user's projects, as `memls projects` lists it.

use askama::Template;

use super::done::ShownOutcome;
// `counted` is for the template.
use crate::note::counted;
use crate::ops::browse::projects::{Overview, Row};
use crate::view::latest::Reading;
use crate::view::page::{Frame, PageError, Paging, Reply, Request, html};
use crate::view::urls;

const ROWS_PER_PAGE: usize = 30;

#[derive(Template)]
#[template(path = "projects.html")]
struct ProjectsPage<'a> {
    frame: Frame,
    /// `None` until the first reading of the projects has finished.
    overview: Option<&'a Overview>,
    rows: Vec<&'a Row>,
    /// What the reader has just done.
    outcome: Option<ShownOutcome>,
    /// Whether the rows may be from before that outcome.
    is_out_of_date: bool,
    paging: Paging,
}

pub fn show(request: &Request) -> Reply {
    let app = &request.app;
    let rows_before_page = request.rows_before_page(ROWS_PER_PAGE);
    let environment = app.memory.environment().clone();
    // Reading is slow, so this gives the last result while a thread works out the next.
    let Reading { value, is_working } =
        app.projects.get(app.memory.version(), move || Overview::read(&environment));
    let overview = value.transpose().map_err(PageError::of_reading)?;
    let all = overview.as_ref().map_or(&[][..], |overview| &overview.rows);
    let rows = all.iter().skip(rows_before_page).take(ROWS_PER_PAGE).collect();
    let paging = request.paging(request.page_number(), rows_before_page + ROWS_PER_PAGE < all.len());
    let outcome = ShownOutcome::named_in(request, "done");
    html(&ProjectsPage {
        frame: request.frame_in_section("/projects"),
        overview: overview.as_deref(),
        rows,
        is_out_of_date: is_working && outcome.is_some(),
        outcome,
        paging,
    })
}

impl ProjectsPage<'_> {
    /// Returns the link that previews `memls adopt`, which copies the row's memory folder into this project.
    fn adopt_address(&self, row: &Row) -> String {
        let here = format!("/projects?page={}", self.paging.number);
        urls::with_query(
            "/change",
            [("do", "adopt"), ("folder", &*row.memory), ("back", &*here), ("next", &*here)],
        )
    }
}
