//! The address of each page, below the site's root.

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};

use super::app::App;
use super::{assets, events, page, pages};

pub fn pages() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(page::serve(pages::timeline::show)))
        .route("/search", get(page::serve(pages::search::show)))
        .route("/note/{*path}", get(page::serve(pages::note::show)))
        .route("/history/{*path}", get(page::serve(pages::history::show)))
        .route("/sessions", get(page::serve(pages::sessions::show)))
        .route("/session", get(page::serve(pages::session::show)))
        .route("/loads", get(page::serve(pages::loads::show)))
        .route("/review", get(page::serve(pages::review::show)))
        .route("/dismissed", get(page::serve(pages::dismissed::show)))
        .route("/projects", get(page::serve(pages::projects::show)))
        .route("/change", get(page::serve(pages::action::preview)).post(page::serve(pages::action::apply)))
        .route("/undo", post(page::serve(pages::action::undo)))
        .route("/done", get(page::serve(pages::done::show)))
        .route("/events", get(events::stream))
        .merge(assets::routes())
        .fallback(page::serve(page::not_found))
}
