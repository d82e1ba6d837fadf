//! `/`: the timeline, which lists notes by date, the newest first, below a chart of recent activity.

use askama::Template;
use jiff::ZonedDateTime;
use jiff::civil::Date;

// `counted` and `urls` are for the template.
use crate::note::counted;
use crate::ops::browse::timeline::Page;
use crate::view::page::{Frame, Paging, Reply, Request, html};
use crate::view::{markdown, urls};

const ROWS_PER_PAGE: usize = 40;
/// Heights are in the units of the chart's `viewBox` in `timeline.html`.
const CHART_HEIGHT: usize = 40;
const HAIRLINE_HEIGHT: usize = 1;
const MIN_BAR_HEIGHT: usize = 4;

#[derive(Template)]
#[template(path = "timeline.html")]
struct TimelinePage {
    frame: Frame,
    /// The rows to show, grouped by day, and the chart's count of notes for each recent day (`activity`).
    page: Page,
    paging: Paging,
}

pub fn show(request: &Request) -> Reply {
    let app = &request.app;
    let skipped = request.rows_before_page(ROWS_PER_PAGE);
    let page = app.timeline.lock().page(&app.memory, skipped, ROWS_PER_PAGE)?;
    let paging = request.paging(request.page_number(), skipped + ROWS_PER_PAGE < page.total);
    html(&TimelinePage { frame: request.frame_in_section("/"), page, paging })
}

impl TimelinePage {
    /// Returns the height of the bar for a day with `count` notes. The scale is that of a square root, so that one
    /// large import leaves the other days visible. A day with none gets a hairline, and any other a clearly taller
    /// bar.
    fn bar_height(&self, count: &usize) -> usize {
        let min_height = if *count == 0 { HAIRLINE_HEIGHT } else { MIN_BAR_HEIGHT };
        let busiest = self.page.activity.iter().map(|(_, count)| *count).max().unwrap_or(1).max(1);
        (count * CHART_HEIGHT * CHART_HEIGHT / busiest).isqrt().max(min_height)
    }

    /// Returns how many notes the chart covers.
    fn recent_count(&self) -> usize {
        self.page.activity.iter().map(|(_, count)| count).sum()
    }
}

fn day_name(day: &Date) -> String {
    let today = ZonedDateTime::now().date();
    match today.duration_since(*day).as_hours() / 24 {
        0 => "Today".into(),
        1 => "Yesterday".into(),
        _ if day.year() == today.year() => day.strftime("%A, %-d %B").to_string(),
        _ => day.strftime("%-d %B %Y").to_string(),
    }
}
