//! The pages of an action that writes, such as a fix or an archive. `GET /change` previews it, `POST /change`
//! applies it, `/done` shows the result, and `POST /undo` takes it back. The field `do` says which action it is.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};

use super::review;
use crate::note::PublicText;
use crate::ops::browse::proposal::Proposal;
use crate::ops::review::ReviewError;
use crate::ops::select::SelectError;
use crate::ops::{self, Written};
use crate::view::app::Outcome;
use crate::view::diff::Diff;
use crate::view::page::{Frame, Link, PageError, Reply, Request, html, not_found};
use crate::view::urls;
use crate::write::diff::FileDiff;

/// `preview.html` shows the diffs of this many files, and only names any further files.
const MAX_DIFFS: usize = 40;

#[derive(Template)]
#[template(path = "preview.html")]
struct PreviewPage<'a> {
    frame: Frame,
    title: &'a PublicText,
    written: &'a Written,
    /// The fields that say which action it is, for the form to post again.
    fields: Vec<(&'a str, &'a str)>,
    /// A hash of the change as it is shown. The form posts it as `shown`.
    fingerprint: u64,
    /// The link that leaves without a change.
    back: Link,
}

#[derive(Template)]
#[template(path = "done.html")]
struct DonePage<'a> {
    frame: Frame,
    outcome: &'a Outcome,
}

/// Returns the action that the request's fields ask for, as in `do=fix&note=a.md&rule=…`. `do=settle` takes the
/// choice numbered `way` of the review's `item`. A number that cannot be read becomes one that matches nothing.
fn proposal(request: &Request) -> Result<Proposal, ops::Error> {
    let app = &request.app;
    let note = request.field("note");
    if request.field("do") == "settle" {
        // The item is looked up in the last review that was finished, even if a newer one is under way.
        let last_review = review::latest(app).value;
        let worklist = last_review.and_then(Result::ok).ok_or(ReviewError::ItemGone)?;
        return Proposal::settle(
            &worklist,
            request.field("item"),
            request.field("way").parse().unwrap_or(usize::MAX),
        );
    }
    app.memory.ask(|scope| match request.field("do") {
        "fix" => Proposal::fix(scope, note, request.field("rule")),
        "archive" => Proposal::archive(scope, note, request.field("reason")),
        "unarchive" => Proposal::unarchive(scope, note),
        // `at` is the id of the change to go back before.
        "restore" => Proposal::restore(scope, note, request.field("at").parse().unwrap_or_default()),
        // This takes over the home memory in `folder`, which was kept for the project's old path.
        "adopt" => Proposal::adopt(scope, request.field("folder")),
        // No page sends any other action, so an unknown action borrows the error that reads "name a note".
        _ => Err(SelectError::NoNote.into()),
    })
}

/// Returns the fields that say which action it is: all but `shown`, the fingerprint of a preview.
fn action_fields(request: &Request) -> Vec<(&str, &str)> {
    request
        .fields
        .iter()
        .filter(|(name, _)| *name != "shown")
        .map(|(name, value)| (&**name, &**value))
        .collect()
}

/// Returns the link to the page that the action started from.
fn back(request: &Request) -> Link {
    match request.field("do") {
        "settle" => Link::new("/review", "Back to the review"),
        "adopt" => Link::new("/projects", "Back to the projects"),
        // An undo has no `do`.
        "" => Link::new("/", "Go to the timeline"),
        _ => Link::new(urls::note(request.field("note")), "Back to the note"),
    }
}

/// Returns the error page for an action that wrote nothing. If the files changed after the preview, the page links to a
/// new preview.
fn refusal(request: &Request, error: &ops::Error) -> PageError {
    let next_link = match error.downcast_ref() {
        Some(ops::NotAsShown) => Link::new(
            urls::with_query("/change", action_fields(request)),
            "See the change as it would be now",
        ),
        None => back(request),
    };
    PageError {
        next_link,
        ..PageError::new(StatusCode::CONFLICT, "Nothing was written", PublicText::from_outside(error))
    }
}

pub fn preview(request: &Request) -> Reply {
    let planned = proposal(request)
        .and_then(|proposal| Ok((proposal.preview(request.app.memory.environment())?, proposal)));
    let (preview, proposal) = planned.map_err(|error| refusal(request, &error))?;
    html(&PreviewPage {
        frame: request.frame_outside_sections(),
        title: &proposal.title,
        written: &preview.written,
        fields: action_fields(request),
        fingerprint: preview.fingerprint,
        back: back(request),
    })
}

pub fn apply(request: &Request) -> Reply {
    // The fingerprint of the preview. If the change would now be another, nothing is written.
    let shown = request.field("shown").parse().unwrap_or_default();
    let applied = proposal(request)
        .and_then(|proposal| Ok((proposal.apply(request.app.memory.environment(), shown)?, proposal.title)));
    let (written, title) = applied.map_err(|error| refusal(request, &error))?;
    finish(request, Outcome { title, written, is_undo: false })
}

pub fn undo(request: &Request) -> Reply {
    let undo = ops::history::undo::Undo::Change(request.field("change").parse().unwrap_or_default());
    let is_dry_run = false;
    // The default `Target` names no tree, as the change's id says which files are meant.
    let undone = ops::run(request.app.memory.environment(), &undo, &Default::default(), is_dry_run);
    let written = undone.map_err(|error| refusal(request, &error))?;
    finish(request, Outcome { title: "The files are as they were".into(), written, is_undo: true })
}

/// Has the written files read again, and redirects to `/done`, so that a reload does not repeat the action.
fn finish(request: &Request, outcome: Outcome) -> Reply {
    request.app.memory.reload(&outcome.written);
    Ok(Redirect::to(&format!("{}/done?n={}", request.app.root, request.app.store_outcome(outcome)))
        .into_response())
}

/// Shows the outcome that `finish` stored under the number `n`.
pub fn done(request: &Request) -> Reply {
    match request.field("n").parse().ok().and_then(|number| request.app.outcome(number)) {
        Some(outcome) => html(&DonePage { frame: request.frame_outside_sections(), outcome: &outcome }),
        None => not_found(request),
    }
}

/// Returns what happens to the file, and its name. The templates `preview.html` and `done.html` call this.
fn file_heading(file: &FileDiff) -> (&'static str, String) {
    match (&file.old_path, &file.new_path) {
        (Some(old), Some(new)) if old == new => ("edit", old.to_string()),
        (Some(old), Some(new)) => ("move", format!("{old} → {new}")),
        (Some(old), None) => ("delete", old.to_string()),
        (None, new) => ("create", new.clone().unwrap_or_default().to_string()),
    }
}
