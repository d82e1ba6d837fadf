//! The stream of server-sent events that tells an open page that it is out of date. An event carries no text from a
//! note: `assets/script/connection.js` answers it by fetching the page again.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use jiff::ZonedDateTime;
use jiff::civil::{Date, Time};
use tokio::sync::watch;

use super::app::App;

/// Changes that come faster than this make one event, so events do not pile up for a slow browser.
const DEBOUNCE: Duration = Duration::from_millis(100);
/// A timer stands still while the machine sleeps, so the wait for midnight looks at the clock this often.
const CLOCK_INTERVAL: Duration = Duration::from_secs(30);

/// All that can put a page out of date.
struct Causes {
    app: Arc<App>,
    file_changes: watch::Receiver<u64>,
    /// Is signalled when background work ends, such as working out a slow page.
    work_ends: watch::Receiver<()>,
    indexing_ends: watch::Receiver<()>,
    /// The day of the last event. A page that says "Today" is wrong on the next day.
    today: Date,
}

/// Sends an event whenever the page is out of date, for as long as it is open. The event's data is `watching`, or
/// `not-watching` if the server may miss changes to the files.
pub async fn stream(State(app): State<Arc<App>>) -> impl IntoResponse {
    let mut causes = Causes {
        file_changes: app.memory.changes(),
        work_ends: app.finished.subscribe(),
        indexing_ends: app.search.indexing_ends(),
        today: ZonedDateTime::now().date(),
        app,
    };
    // The page may have missed a change before it connected.
    causes.file_changes.mark_changed();
    let events = futures_util::stream::unfold(causes, async |mut causes| {
        causes.wait().await?;
        let data = if causes.app.memory.is_watching() { "watching" } else { "not-watching" };
        Some((Ok::<_, Infallible>(Event::default().data(data)), causes))
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}

impl Causes {
    /// Waits until the page is out of date. Returns `None` if the server is ending.
    async fn wait(&mut self) -> Option<()> {
        tokio::select! {
            changed = self.file_changes.changed() => changed.ok()?,
            ended = self.work_ends.changed() => ended.ok()?,
            ended = self.indexing_ends.changed() => ended.ok()?,
            () = end_of_day(self.today) => {}
        }
        tokio::time::sleep(DEBOUNCE).await;
        // The coming event also covers whatever happened during the sleep.
        self.file_changes.mark_unchanged();
        self.work_ends.mark_unchanged();
        self.indexing_ends.mark_unchanged();
        self.today = ZonedDateTime::now().date();
        Some(())
    }
}

async fn end_of_day(day: Date) {
    loop {
        let now = ZonedDateTime::now();
        if now.date() != day {
            return;
        }
        let until_midnight = now.time().duration_until(Time::MAX).unsigned_abs();
        tokio::time::sleep(until_midnight.min(CLOCK_INTERVAL)).await;
    }
}
