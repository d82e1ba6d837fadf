//! The stream of server-sent events that tells an open page that it is out of date. An event carries no text from a
//! note: `assets/script/connection.js` answers it by fetching the page again.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};

use super::app::App;

/// Changes that come faster than this make one event, so events do not pile up for a slow browser.
const DEBOUNCE: Duration = Duration::from_millis(100);
/// How long the browser waits before it reconnects.
const RECONNECT_DELAY: Duration = Duration::from_secs(1);

/// Sends `changed` whenever memory changes or background work ends, for as long as the page is open.
pub async fn stream(State(app): State<Arc<App>>) -> impl IntoResponse {
    let mut changes = app.memory.changes();
    // The page may have missed a change before it connected.
    changes.mark_changed();
    // `app.finished` is signalled when background work ends, such as working out a slow page.
    let events = futures_util::stream::unfold(
        (changes, app.finished.subscribe()),
        async |(mut changes, mut finished)| {
            tokio::select! {
                changed = changes.changed() => changed.ok()?,
                changed = finished.changed() => changed.ok()?,
            }
            tokio::time::sleep(DEBOUNCE).await;
            // This event also covers whatever happened during the sleep.
            changes.mark_unchanged();
            finished.mark_unchanged();
            Some((
                Ok::<_, Infallible>(Event::default().retry(RECONNECT_DELAY).data("changed")),
                (changes, finished),
            ))
        },
    );
    Sse::new(events).keep_alive(KeepAlive::default())
}
