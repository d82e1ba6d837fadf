//! `/session?id=<id>`: one session's summary, and what memls recalled or stopped in it.

use askama::Template;
use axum::http::StatusCode;

use super::note::line_address;
use super::sessions::{agent_title, is_turned_on, turned_off};
use crate::activity::{Action, ActionKind};
use crate::note::counted;
use crate::ops::browse::sessions::{ActionSource, SessionDetails};
use crate::syntax::dates::local_time;
use crate::view::markdown::{excerpt, with_code, with_invisibles_shown};
use crate::view::page::{Frame, Link, PageError, Reply, Request, html};

#[derive(Template)]
#[template(path = "session.html")]
struct SessionPage<'a> {
    frame: Frame,
    /// `None` while the transcript is still being read.
    session: Option<&'a SessionDetails>,
    actions: Vec<ActionRow<'a>>,
}

struct ActionRow<'a> {
    action: &'a Action,
    source: ActionSource,
}

pub fn show(request: &Request) -> Reply {
    if !is_turned_on(request)? {
        return turned_off(request);
    }
    let id = request.field("id").to_owned();
    let details = request.app.sessions.details(id).transpose().map_err(PageError::of_reading)?;
    let session = match details.as_deref() {
        Some(found) => Some(found.as_ref().ok_or_else(no_such_session)?),
        None => None,
    };
    let actions = session.iter().flat_map(|session| session.entry.actions.iter().flatten());
    // The notes are looked up for each request, as one may have been deleted or made private since.
    let actions = request.app.memory.ask(|scope| {
        Ok(actions.map(|action| ActionRow { action, source: ActionSource::of(scope, action) }).collect())
    })?;
    html(&SessionPage { frame: request.frame_in_section("/sessions"), session, actions })
}

fn no_such_session() -> PageError {
    PageError {
        advice: "Its agent may have deleted the transcript.",
        next_link: Link::new("/sessions", "Go to the sessions"),
        ..PageError::new(
            StatusCode::NOT_FOUND,
            "No such session",
            "No session of this project has that id".into(),
        )
    }
}

impl ActionRow<'_> {
    fn what_memls_did(&self) -> &'static str {
        match self.action.kind {
            ActionKind::Recalled => "Recalled",
            ActionKind::Stopped => "Stopped by",
        }
    }

    fn what_the_agent_did(&self) -> &'static str {
        match (self.action.kind, self.action.is_followed_up) {
            (ActionKind::Recalled, true) => "The agent then opened the note.",
            (ActionKind::Recalled, false) => "The agent did not open the note.",
            (ActionKind::Stopped, true) => "The agent tried again.",
            (ActionKind::Stopped, false) => "The agent did not try again.",
        }
    }
}
