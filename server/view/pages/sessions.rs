//! `/sessions`: the project's sessions, the latest first. With `?q=words`, it lists the messages that have them instead.

use askama::Template;

use crate::activity::ActionKind;
use crate::note::{PublicText, counted};
use crate::ops::browse::sessions::{SessionPage, are_read};
use crate::ops::sessions::SessionResults;
use crate::search::Question;
use crate::syntax::dates::local_time;
use crate::view::markdown::with_code;
use crate::view::page::{Frame, PageError, Paging, Reply, Request, html};
use crate::view::urls;

const SESSIONS_PER_PAGE: usize = 20;
const MAX_HITS: usize = 30;

#[derive(Template)]
#[template(path = "sessions.html")]
struct SessionsPage<'a> {
    frame: Frame,
    /// The words that were searched for.
    words: PublicText,
    content: Content<'a>,
    paging: Paging,
}

enum Content<'a> {
    /// The transcripts are still being read.
    Pending,
    List(&'a SessionPage),
    Hits(&'a SessionResults),
}

#[derive(Template)]
#[template(path = "sessions_off.html")]
struct TurnedOffPage {
    frame: Frame,
}

pub fn show(request: &Request) -> Reply {
    if !is_turned_on(request)? {
        return turned_off(request);
    }
    let words = request.field("q").trim();
    let render = |content: Option<Content>, has_more: bool| {
        html(&SessionsPage {
            frame: request.frame_in_section("/sessions"),
            words: PublicText::from_outside(words),
            content: content.unwrap_or(Content::Pending),
            paging: request.paging(request.page_number(), has_more),
        })
    };
    if !words.is_empty() {
        let question = Question { words: words.to_owned(), limit: Some(MAX_HITS), ..Question::default() };
        let results = request.app.sessions.search(question).transpose().map_err(PageError::of_reading)?;
        return render(results.as_deref().map(Content::Hits), /* has_more */ false);
    }
    let skip = request.rows_before_page(SESSIONS_PER_PAGE);
    let page =
        request.app.sessions.page(skip, SESSIONS_PER_PAGE).transpose().map_err(PageError::of_reading)?;
    let has_more = page.as_ref().is_some_and(|page| skip + SESSIONS_PER_PAGE < page.total);
    render(page.as_deref().map(Content::List), has_more)
}

/// Asks the settings for each request, so that nothing that was read earlier is shown once they forbid the reading.
pub(super) fn is_turned_on(request: &Request) -> Result<bool, PageError> {
    Ok(request.app.memory.ask(|scope| Ok(are_read(scope)))?)
}

pub(super) fn turned_off(request: &Request) -> Reply {
    html(&TurnedOffPage { frame: request.frame_in_section("/sessions") })
}

/// Returns the address of a session's own page.
fn address(id: &str) -> String {
    urls::with_query("/session", [("id", id)])
}

/// Returns a host's title, such as "Claude Code" for `claude`.
pub(super) fn agent_title(name: &str) -> &str {
    crate::host::by_name(name).map_or(name, |host| host.title)
}
