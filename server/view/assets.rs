//! The files in `assets/`, which are built into the binary.

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{MethodRouter, get};

use super::app::App;

/// The style sheets, served as one. The base comes first, so that the others can override it.
const STYLE: &str = concat!(
    include_str!("assets/style/base.css"),
    include_str!("assets/style/prose.css"),
    include_str!("assets/style/diff.css"),
    include_str!("assets/style/timeline.css"),
    include_str!("assets/style/search.css"),
    include_str!("assets/style/note.css"),
    include_str!("assets/style/loads.css"),
    include_str!("assets/style/review.css"),
);

pub fn routes() -> Router<Arc<App>> {
    let script = |text| file("text/javascript; charset=utf-8", text);
    Router::new()
        .route("/style.css", file("text/css; charset=utf-8", STYLE))
        .route("/icon.svg", file("image/svg+xml", include_str!("assets/icon.svg")))
        .route("/main.js", script(include_str!("assets/script/main.js")))
        .route("/refresh.js", script(include_str!("assets/script/refresh.js")))
        .route("/place.js", script(include_str!("assets/script/place.js")))
        .route("/busy.js", script(include_str!("assets/script/busy.js")))
        .route("/connection.js", script(include_str!("assets/script/connection.js")))
        .route("/search.js", script(include_str!("assets/script/search.js")))
}

fn file(content_type: &'static str, text: &'static str) -> MethodRouter<Arc<App>> {
    get(async move || ([(CONTENT_TYPE, content_type)], text))
}
