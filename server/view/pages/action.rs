//! The requests of an action that writes, such as a fix or an archive. `GET /change` previews it, `POST /change`
//! applies it, and `POST /undo` takes it back. `done.rs` shows the result.
//!
//! | Field | Says |
//! |---|---|
//! | `do`, and others that `proposal` names | Which action it is |
//! | `shown` | The fingerprint of the preview that is applied |
//! | `back`, `next` | Where in a list the reader was, and where the reader goes on after the action |

use std::sync::Arc;

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};

use super::done::{self, ShownOutcome, file_heading};
use super::review;
use crate::note::PublicText;
use crate::ops::browse::proposal::Proposal;
use crate::ops::history::undo::Undo;
use crate::ops::review::{ReviewError, Worklist};
use crate::ops::{self, Written};
use crate::view::diff::Diff;
use crate::view::outcome::{NumberedOutcome, Outcome, OutcomeKind, Place};
use crate::view::page::{Fields, Frame, Link, PageError, Reply, Request, html};
use crate::view::urls;

/// In `preview.html`, the diffs of this many files are open at first. The reader can open the others.
const MAX_OPEN_DIFFS: usize = 40;

#[derive(Template)]
#[template(path = "preview.html")]
struct PreviewPage<'a> {
    frame: Frame,
    title: &'a PublicText,
    written: &'a Written,
    /// The request's fields, for the form to post again.
    fields: Vec<(&'a str, &'a str)>,
    /// A hash of the change as it is shown. The form posts it as `shown`.
    fingerprint: u64,
    /// Where the reader goes who leaves without a change.
    back: Place,
}

/// Returns the action that the request's fields ask for, as in `do=fix&note=a.md&rule=…`, or `None` if `do` names
/// none. A number that cannot be read becomes one that matches nothing.
fn proposal(request: &Request) -> Option<Result<Proposal, ops::Error>> {
    let memory = &request.app.memory;
    let note = request.field("note");
    Some(match request.field("do") {
        "settle" => last_worklist(request)
            .and_then(|worklist| Proposal::settle(&worklist, request.field("item"), request.field("choice"))),
        "dismiss-folder" => last_worklist(request).and_then(|worklist| {
            Proposal::dismiss_folder(&worklist, request.field("folder"), request.field("kind"))
        }),
        "undismiss" => {
            last_worklist(request).and_then(|worklist| Proposal::undismiss(&worklist, request.field("item")))
        }
        "fix" => memory.ask(|scope| Proposal::fix(scope, note, request.field("rule"))),
        "archive" => memory.ask(|scope| Proposal::archive(scope, note, request.field("reason"))),
        "unarchive" => memory.ask(|scope| Proposal::unarchive(scope, note)),
        "restore" => {
            // `at` is the id of the change to go back before. An unrecorded change has none.
            let change_id = request.fields.get("at").map(|id| id.parse().unwrap_or_default());
            memory.ask_on_copy(|scope| Proposal::restore(scope, note, change_id))
        }
        // This takes over the home memory in `folder`, which was kept for the project's old path.
        "adopt" => memory.ask(|scope| Proposal::adopt(scope, request.field("folder"))),
        "undo" => Ok(Proposal::undo(request.field("change").parse().unwrap_or_default())),
        _ => return None,
    })
}

/// Returns the last worklist that was finished, even if a newer one is under way.
fn last_worklist(request: &Request) -> Result<Arc<Worklist>, ops::Error> {
    let last = review::latest(&request.app).value;
    Ok(last.and_then(Result::ok).ok_or(ReviewError::ItemGone)?)
}

fn unknown_action() -> PageError {
    PageError::new(
        StatusCode::BAD_REQUEST,
        "No such action",
        "This address names no action of the viewer".into(),
    )
}

/// Returns the fields of a preview's address.
fn preview_fields(request: &Request) -> Vec<(&str, &str)> {
    let fields = request.fields.iter().filter(|(name, _)| *name != "shown");
    fields.map(|(name, value)| (&**name, &**value)).collect()
}

/// Returns the fields that say which action it is.
fn action_fields(request: &Request) -> Fields {
    let mut fields = request.fields.clone();
    fields.retain(|name, _| !["shown", "back", "next"].contains(&name.as_str()));
    fields
}

/// Returns the page that the action belongs to. For a list, the request's `field` may say where in it. For any other
/// action it is the page of the note at `note`.
fn place(request: &Request, field: &str, note: &str) -> Place {
    let list = |page: &str, label| {
        // Any other text might lead elsewhere, or be no valid target of a redirect.
        let is_query =
            |query: &str| query.starts_with('?') && query.bytes().all(|b| b.is_ascii_graphic() && b != b'#');
        let query = request.field(field).strip_prefix(page).filter(|query| is_query(query));
        Place { address: format!("{page}{}", query.unwrap_or_default()), label, is_list: true }
    };
    match request.field("do") {
        "settle" => list("/review", "Back to the review"),
        "dismiss-folder" | "undismiss" => list("/dismissed", "Back to what is dismissed"),
        // A note's page offers fixes too.
        "fix" if request.field(field).starts_with("/loads") => list("/loads", "Back to What loads"),
        "adopt" => list("/projects", "Back to the projects"),
        // `POST /undo` has no `do`.
        "undo" | "" => list("/done", "Back to the recent changes"),
        "restore" => Place { address: urls::history(note), label: "Back to the history", is_list: false },
        _ => Place { address: urls::note(note), label: "Back to the note", is_list: false },
    }
}

fn back(request: &Request) -> Place {
    place(request, "back", request.field("note"))
}

/// Returns where the reader goes on after the change, which may have moved the note.
fn next(request: &Request, written: &Written) -> Place {
    let note = request.field("note");
    let file = written.files.iter().find(|file| file.old_path.as_deref() == Some(note));
    place(request, "next", file.and_then(|file| file.new_path.as_deref()).unwrap_or(note))
}

/// Returns the error page for an action that wrote nothing. If the files changed after the preview, the page links to a
/// new preview.
fn refusal(request: &Request, error: &ops::Error, back: &Place) -> PageError {
    let next_link = match error.downcast_ref() {
        Some(ops::NotAsShown) => Link::new(
            urls::with_query("/change", preview_fields(request)),
            "See the change as it would be now",
        ),
        None => Link::new(back.link(), back.label),
    };
    PageError {
        next_link,
        ..PageError::new(StatusCode::CONFLICT, "Nothing was written", PublicText::from_outside(error))
    }
}

/// Returns the outcome of the last time that this action was carried out, unless that has been undone, or a file
/// that it moved has been moved back.
fn earlier_outcome(request: &Request) -> Option<NumberedOutcome> {
    let action = action_fields(request);
    let earlier = request.app.outcomes.lock().newest(|stored| stored.outcome.action == action)?;
    let still_holds = !done::is_undone(&request.app, &earlier.outcome)
        && request.app.memory.moves_still_hold(&earlier.outcome.written);
    if still_holds { Some(earlier) } else { None }
}

pub fn preview(request: &Request) -> Reply {
    let planned = proposal(request)
        .ok_or_else(unknown_action)?
        .and_then(|proposal| Ok((proposal.preview(request.app.memory.environment())?, proposal)));
    // The Back button leads here after the action. A redirect would keep the reader from going further back.
    let has_work = planned.as_ref().is_ok_and(|(preview, _)| !preview.written.files.is_empty());
    if !has_work && let Some(earlier) = earlier_outcome(request) {
        return done::page_of(request, ShownOutcome::new(&request.app, earlier.outcome));
    }
    let (preview, proposal) = planned.map_err(|error| refusal(request, &error, &back(request)))?;
    html(&PreviewPage {
        frame: request.frame_outside_sections(),
        title: &proposal.title,
        written: &preview.written,
        fields: preview_fields(request),
        fingerprint: preview.fingerprint,
        back: back(request),
    })
}

pub fn apply(request: &Request) -> Reply {
    let _writing = request.app.writing.lock();
    // The fingerprint of the preview. If the change would now be another, nothing is written.
    let shown = request.field("shown");
    let applied = proposal(request).ok_or_else(unknown_action)?.and_then(|proposal| {
        let written = proposal.apply(request.app.memory.environment(), shown.parse().unwrap_or_default())?;
        let is_undo = request.field("do") == "undo";
        Ok(Outcome {
            kind: if is_undo { OutcomeKind::Undo } else { OutcomeKind::Change(proposal.title) },
            action: action_fields(request),
            shown: shown.to_owned(),
            back: back(request),
            next: next(request, &written),
            written,
        })
    });
    finish(request, applied, &back(request))
}

/// Takes back the history's change with the id `change`, and returns to where the reader was before that change.
pub fn undo(request: &Request) -> Reply {
    let app = &request.app;
    let _writing = app.writing.lock();
    let change_id: usize = request.field("change").parse().unwrap_or_default();
    let original = app.outcomes.lock().newest(|stored| stored.outcome.written.change_id == Some(change_id));
    let back = original.as_ref().map_or_else(|| back(request), |original| original.outcome.back.clone());
    // If the undo is refused, a note that was moved is still at its new place.
    let back_if_refused = original.map_or_else(|| back.clone(), |original| original.outcome.next.clone());
    let undo = Undo::Change(change_id.try_into().unwrap_or_default());
    let is_dry_run = false;
    // The default `Target` names no tree, as the change's id says which files are meant.
    let undone =
        ops::run(app.memory.environment(), &undo, &Default::default(), is_dry_run).map(|written| Outcome {
            kind: OutcomeKind::Undo,
            written,
            action: action_fields(request),
            shown: String::new(),
            back: back.clone(),
            next: back.clone(),
        });
    finish(request, undone, &back_if_refused)
}

/// Stores the outcome, has the written files read again, and redirects to the page that shows the outcome. A request
/// that failed only because it had come before gets the first request's answer.
fn finish(request: &Request, result: Result<Outcome, ops::Error>, back: &Place) -> Reply {
    let app = &request.app;
    let NumberedOutcome { number, outcome } = match result {
        Ok(outcome) => {
            app.memory.reload(&outcome.written);
            match outcome.kind {
                OutcomeKind::Change(_) => {
                    _ = app.settled_items.lock().insert(request.field("item").to_owned())
                }
                OutcomeKind::Undo => app.settled_items.lock().clear(),
            }
            app.outcomes.lock().add(outcome)
        }
        Err(error) => earlier_outcome(request)
            .filter(|earlier| earlier.outcome.shown == request.field("shown"))
            .ok_or_else(|| refusal(request, &error, back))?,
    };
    let address = match &outcome.next {
        Place { is_list: false, .. } => format!("/done?n={number}"),
        Place { address, .. } if address.contains('?') => format!("{address}&done={number}#here"),
        Place { address, .. } => format!("{address}?done={number}#here"),
    };
    Ok(Redirect::to(&format!("{}{address}", app.root)).into_response())
}
