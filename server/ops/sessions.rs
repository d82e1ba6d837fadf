//! `memls sessions`, `sessions show` and `search --sessions`: what agents' own transcripts say of this project.

use std::collections::BTreeSet;

use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use super::error::{Error, Result};
use crate::engine::{OpenError, OpenOptions, Snapshot};
use crate::host::Environment;
use crate::note::{PublicText, list_some, public_struct};
use crate::progress::Progress;
use crate::search::{Question, SessionHit, search_sessions};
use crate::sessions::{Listed, Listing, ProjectSessions, Session, Summary};
use crate::syntax::text::{one_line, shorten};
use crate::workspace::Layout;
use crate::write::Warning;

/// What stands for the session that ended last, in place of an id.
const LAST: &str = "last";
const MAX_REQUEST_CHARS: usize = 200;
/// How many ids or files a message names.
const MAX_NAMED: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum SessionsError {
    #[error("sessions are not read, as the settings have `enabled = false` under [sessions]")]
    TurnedOff,
    #[error("this project has no earlier session")]
    NoSession,
    #[error("no session of this project has the id {0}; `memls sessions` lists them")]
    UnknownId(String),
    /// Holds the ids.
    #[error("that is the start of several ids: {0}")]
    AmbiguousId(PublicText),
    #[error("give the words to look for; `memls sessions` lists the sessions")]
    NoWords,
}

impl From<SessionsError> for Error {
    fn from(reason: SessionsError) -> Self {
        Self::failed(reason)
    }
}

/// What a list says of one session.
#[derive(Serialize)]
pub struct SessionRow {
    pub id: PublicText,
    pub agent: &'static str,
    /// The times of the first and the last message.
    pub started: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    pub branch: Option<PublicText>,
    /// The start of the user's first message, or of the plan that the session started from, on one line.
    pub request: PublicText,
    pub messages: usize,
}

public_struct!(SessionRow: id, agent, started, ended, branch, request, messages);

pub struct SessionList {
    /// The one that ended last comes first.
    pub rows: Vec<SessionRow>,
    /// How many sessions there are, with those past the limit.
    pub total: usize,
    pub warnings: Vec<Warning>,
}

pub struct ShownSession {
    pub session: SessionRow,
    pub summary: Summary,
    pub warnings: Vec<Warning>,
}

public_struct!(ShownSession: session, summary, warnings);

/// Where a search comes from, which decides whether a session's id in the environment is that of the asking agent.
#[derive(Clone, Copy)]
pub enum Asker {
    /// The host sets the id afresh for each command.
    Command,
    /// A server keeps the id that it started with, also after `/clear` has begun another session. So the id counts
    /// only while its session is the latest.
    McpServer,
    /// A person asks, even if an agent started the viewer.
    Viewer,
}

pub struct SessionResults {
    pub hits: Vec<SessionHit>,
    /// How many sessions were searched.
    pub searched: usize,
    pub warnings: Vec<Warning>,
}

impl SessionRow {
    pub fn of(session: &Session) -> Self {
        let request =
            session.request().map(|it| it.text.map(|text| shorten(&one_line(text), MAX_REQUEST_CHARS)));
        Self {
            id: session.id.clone(),
            agent: session.host.name,
            started: session.messages().find_map(|message| message.time),
            ended: session.messages().rev().find_map(|message| message.time),
            branch: session.branch.clone(),
            request: request.unwrap_or_default(),
            messages: session.messages().count(),
        }
    }
}

pub fn list(environment: &Environment, limit: usize, progress: &dyn Progress) -> Result<SessionList> {
    with_listing(environment, progress, |_, listing, warnings| {
        let rows =
            listing.sessions.par_iter().take(limit).map(|listed| SessionRow::of(&listed.skim())).collect();
        Ok(SessionList { rows, total: listing.sessions.len(), warnings })
    })
}

/// Sums up the session whose id is, or starts with, `id`. With `last`, it is the one that ended last.
pub fn show(environment: &Environment, id: &str, progress: &dyn Progress) -> Result<ShownSession> {
    with_listing(environment, progress, |project, listing, warnings| {
        let session =
            if id == LAST { last(environment, &listing.sessions)? } else { with_id(id, &listing.sessions)? };
        let summary = Summary::of(&session, &project.layout.disk);
        Ok(ShownSession { session: SessionRow::of(&session), summary, warnings })
    })
}

pub fn search(
    environment: &Environment,
    question: &Question,
    asker: Asker,
    progress: &dyn Progress,
) -> Result<SessionResults> {
    if question.words.trim().is_empty() {
        return Err(SessionsError::NoWords.into());
    }
    with_listing(environment, progress, |project, listing, warnings| {
        let is_caller = |listed: &&Listed| listed.is_caller(environment);
        let caller = match asker {
            Asker::Command => listing.sessions.iter().find(is_caller),
            Asker::McpServer => listing.sessions.first().filter(is_caller),
            Asker::Viewer => None,
        };
        let hits = search_sessions(project, &listing.sessions, caller.map(Listed::path), question, progress);
        Ok(SessionResults { hits, searched: listing.sessions.len(), warnings })
    })
}

/// Returns what `init` tells a user whose project has sessions to learn from.
pub fn advice_to_refine(environment: &Environment) -> Option<PublicText> {
    const ADVICE: &str = "Your agents have had sessions here. To turn what was said into notes, have one run \
        `memls refine prepare --sessions`.";
    let snapshot = Snapshot::open(environment, &OpenOptions::on_demand()).ok()?;
    let project = ProjectSessions::of(&snapshot.workspace.layout, &environment.cwd)?;
    if project.exist(/* except_id */ None) { Some(ADVICE.into()) } else { None }
}

/// Returns the sessions of the working folder's project, unless its settings are broken or forbid the reading.
pub(super) fn project_sessions(layout: &Layout) -> Result<ProjectSessions<'_>> {
    let project = ProjectSessions::of(layout, &layout.environment.cwd);
    // `project` is also `None` if the settings are broken. That is reported first, so as not to say `TurnedOff`.
    layout.check_settings().map_err(OpenError::Settings)?;
    Ok(project.ok_or(SessionsError::TurnedOff)?)
}

/// Returns one warning for all the transcripts that gave nothing, or none.
pub(super) fn warnings_of(listing: &Listing) -> Vec<Warning> {
    let names: Vec<PublicText> =
        listing.unreadable.iter().map(|it| PublicText::from_outside(it.display())).collect();
    if names.is_empty() {
        Vec::new()
    } else {
        vec![Warning::TranscriptsNotRead(list_some(&names, MAX_NAMED))]
    }
}

/// Lists the project's sessions, and has `answer` work on them. No note is read.
pub(super) fn with_listing<T>(
    environment: &Environment,
    progress: &dyn Progress,
    answer: impl FnOnce(&ProjectSessions, &Listing, Vec<Warning>) -> Result<T>,
) -> Result<T> {
    let snapshot = Snapshot::open(environment, &OpenOptions::on_demand())?;
    let project = project_sessions(&snapshot.workspace.layout)?;
    let listing = project.list(progress);
    answer(&project, &listing, warnings_of(&listing))
}

/// An agent that asks for the last session means the one before its own. The agent's own session is the one
/// whose id the host has put in an environment variable, or whose transcript ends in a running `sessions show`.
fn last(environment: &Environment, sessions: &[Listed]) -> Result<Session> {
    let mut others = sessions.iter().filter(|listed| !listed.is_caller(environment)).map(Listed::read);
    Ok(others.find(|session| !session.is_running("sessions show")).ok_or(SessionsError::NoSession)?)
}

/// Reads the session whose id is `wanted`, or else the only one whose id starts with `wanted`.
fn with_id(wanted: &str, sessions: &[Listed]) -> Result<Session> {
    let ids: Vec<String> = sessions.par_iter().map(Listed::id).collect();
    let fitting: BTreeSet<&str> =
        ids.iter().map(String::as_str).filter(|id| id.starts_with(wanted)).collect();
    if fitting.len() > 1 && !fitting.contains(wanted) {
        let names: Vec<PublicText> = fitting.iter().map(PublicText::from_outside).collect();
        return Err(SessionsError::AmbiguousId(list_some(&names, MAX_NAMED)).into());
    }
    // An id sorts before the longer ones that start with it.
    let chosen = fitting.first().copied();
    // One session may have several transcripts. They are listed newest first, and are joined into one.
    let parts = ids.iter().zip(sessions).filter(|(id, _)| Some(id.as_str()) == chosen);
    let session = parts.map(|(_, listed)| listed.read()).reduce(Session::preceded_by);
    Ok(session.ok_or_else(|| SessionsError::UnknownId(wanted.to_owned()))?)
}
