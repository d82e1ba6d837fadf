//! What all pages share: the parsed request, the frame around the content, paging, and the error page.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;

use askama::Template;
use axum::extract::{Form, State};
use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};

use super::app::App;
use super::urls;
use crate::note::PublicText;
use crate::ops;
use crate::ops::lookup::LookupError;
use crate::syntax::escape::percent_decoded;
use crate::syntax::paths::name_of;
use crate::syntax::text::capitalised;

/// The fields that a link to another page of a list leaves out: the page's number, the outcome that it shows, and the
/// reader's place on it.
const FIELDS_OF_ONE_PAGE: [&str; 4] = ["page", "done", "item", "at"];

pub type Fields = BTreeMap<String, String>;
pub type Reply = Result<Response, PageError>;

pub struct Request {
    pub app: Arc<App>,
    uri: Uri,
    /// The fields of the URL's query, or of a form that was posted.
    pub fields: Fields,
}

/// The header and navigation around a page's own content. `templates/frame.html` draws it.
pub struct Frame {
    /// The random path below which the whole site lies (see `guard.rs`). Every link must start with it.
    pub root: String,
    pub project: PublicText,
    /// The navigation link to mark as current: an address of `Frame::SECTIONS`, or empty for none.
    pub section: &'static str,
    /// memls's own troubles, such as a mistake in the settings, shown above the page.
    pub notices: Vec<PublicText>,
}

/// The page's number from 1, and the addresses of its neighbours.
pub struct Paging {
    pub number: usize,
    pub previous: Option<String>,
    pub next: Option<String>,
}

/// A link to a page of the viewer.
pub struct Link {
    pub address: String,
    pub label: &'static str,
}

impl Link {
    pub fn new(address: impl Into<String>, label: &'static str) -> Self {
        Self { address: address.into(), label }
    }
}

/// Why a page cannot be shown, as the error page tells it.
pub struct PageError {
    pub status: StatusCode,
    pub title: &'static str,
    pub message: PublicText,
    pub advice: &'static str,
    /// The next thing to do.
    pub next_link: Link,
}

#[derive(Template)]
#[template(path = "failure.html")]
struct ErrorPage {
    frame: Frame,
    failure: PageError,
}

impl Frame {
    /// The address and the label of each link in the navigation.
    pub const SECTIONS: [(&str, &str); 7] = [
        ("/", "Timeline"),
        ("/search", "Search"),
        ("/sessions", "Sessions"),
        ("/loads", "What loads"),
        ("/review", "Review"),
        ("/done", "Recent changes"),
        ("/projects", "Projects"),
    ];
}

impl Request {
    /// Returns the field, or an empty text.
    pub fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }

    /// Returns the `<path>` of an address such as `/note/<path>` or `/history/<path>`.
    pub fn note_path(&self) -> String {
        // The parts are the empty text before the first slash, the page's name, and the rest.
        percent_decoded(self.uri.path().splitn(3, '/').nth(2).unwrap_or_default()).into_owned()
    }

    /// Returns the frame with the link to `section` marked, which is an address of `Frame::SECTIONS`.
    pub fn frame_in_section(&self, section: &'static str) -> Frame {
        let memory = &self.app.memory;
        Frame {
            root: self.app.root.clone(),
            project: PublicText::from_outside(name_of(memory.project())),
            section,
            notices: memory.notices(),
        }
    }

    /// Returns the frame for a page that is under none of the links of the navigation.
    pub fn frame_outside_sections(&self) -> Frame {
        self.frame_in_section("")
    }

    /// Returns how many rows come before the page that was asked for.
    pub fn rows_before_page(&self, rows_per_page: usize) -> usize {
        (self.page_number() - 1) * rows_per_page
    }

    /// Returns the page that was asked for, counted from 1. The upper bound keeps `rows_before_page` from overflowing.
    pub fn page_number(&self) -> usize {
        self.field("page").parse().unwrap_or(1).clamp(1, 1_000_000)
    }

    /// Returns the links to the pages before and after the page `number`, with the request's filters kept. The number
    /// is `page_number`, unless the list has become shorter or the request names an item.
    pub fn paging(&self, number: usize, has_more: bool) -> Paging {
        let address = |page: usize| {
            let kept = self
                .fields
                .iter()
                .filter(|(name, value)| !FIELDS_OF_ONE_PAGE.contains(&name.as_str()) && !value.is_empty());
            let page = page.to_string();
            urls::with_query(
                self.uri.path(),
                kept.map(|(name, value)| (&**name, &**value)).chain([("page", &*page)]),
            )
        };
        Paging {
            number,
            previous: if number > 1 { Some(address(number - 1)) } else { None },
            next: if has_more { Some(address(number + 1)) } else { None },
        }
    }
}

impl PageError {
    pub fn new(status: StatusCode, title: &'static str, message: PublicText) -> Self {
        let message = message.map(|text| format!("{}.", capitalised(text).trim_end_matches('.')));
        Self { status, title, message, advice: "", next_link: Link::new("/", "Go to the timeline") }
    }

    /// Returns the error for memory that could not be read. The fault is not the request's, so the status is 500.
    pub fn of_reading(message: PublicText) -> Self {
        let advice = "Once that is mended, this page loads by itself.";
        Self {
            advice,
            ..Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The memory could not be read", message)
        }
    }

    fn internal() -> Self {
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "This page could not be made",
            "an internal error".into(),
        )
    }
}

impl From<ops::Error> for PageError {
    fn from(error: ops::Error) -> Self {
        let message = PublicText::from_outside(&error);
        // A `LookupError` means that the address names no note. Any other error is shown as a failure to read.
        match error.downcast_ref::<LookupError>() {
            Some(_) => Self {
                advice: "It may have been moved or archived.",
                next_link: Link::new("/search?status=all", "Search all notes"),
                ..Self::new(
                    StatusCode::NOT_FOUND,
                    "No such note",
                    "No note of this memory has that path".into(),
                )
            },
            None => Self::of_reading(message),
        }
    }
}

pub fn html(page: &impl Template) -> Reply {
    Ok(Html(page.render().map_err(|_| PageError::internal())?).into_response())
}

pub fn not_found(_: &Request) -> Reply {
    Err(PageError::new(StatusCode::NOT_FOUND, "No such page", "Nothing has this address".into()))
}

type ResponseFuture = Pin<Box<dyn Future<Output = Response> + Send>>;

/// Turns a page's function into an axum handler. A page may block, so it runs on the blocking pool.
pub fn serve(
    show: fn(&Request) -> Reply,
) -> impl Fn(State<Arc<App>>, Uri, Form<Fields>) -> ResponseFuture + Clone {
    move |State(app), uri, Form(fields)| {
        Box::pin(async move {
            app.memory.ready().await;
            let request = Request { app, uri, fields };
            let frame = request.frame_outside_sections();
            let reply = tokio::task::spawn_blocking(move || show(&request)).await;
            reply.unwrap_or_else(|_| Err(PageError::internal())).unwrap_or_else(|failure| {
                (failure.status, Html(ErrorPage { frame, failure }.render().unwrap_or_default()))
                    .into_response()
            })
        })
    }
}
