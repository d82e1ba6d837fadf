//! `/projects`: the memory of all the user's projects, as `memls projects` lists it.

use askama::Template;

// `counted` is for the template.
use crate::note::counted;
use crate::ops::browse::projects::{Overview, Row};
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
    paging: Paging,
}

pub fn show(request: &Request) -> Reply {
    let app = &request.app;
    let rows_before_page = request.rows_before_page(ROWS_PER_PAGE);
    let environment = app.memory.environment().clone();
    // Reading is slow, so this gives the last result while a thread works out the next.
    let overview = app.projects.get(app.memory.version(), move || Overview::read(&environment)).value;
    let overview = overview.transpose().map_err(PageError::of_reading)?;
    let mut all = overview.iter().flat_map(|overview| &overview.rows).skip(rows_before_page);
    let rows = all.by_ref().take(ROWS_PER_PAGE).collect();
    let has_next_page = all.next().is_some();
    let paging = request.paging(has_next_page);
    html(&ProjectsPage {
        frame: request.frame_in_section("/projects"),
        overview: overview.as_deref(),
        rows,
        paging,
    })
}

/// Returns the link that previews `memls adopt`, which copies the row's memory folder into this project. The template
/// calls this function.
fn adopt_address(row: &Row) -> String {
    urls::with_query("/change", [("do", "adopt"), ("folder", &*row.memory)])
}
