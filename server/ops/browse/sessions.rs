//! The project's sessions as the viewer shows them: what each one's transcript says, joined to what the activity log
//! says that the hook did in it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use jiff::Timestamp;
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::note_details::NoteLabel;
use crate::activity::{self, Action, ActionKind, SessionActivity};
use crate::engine::{OpenOptions, Scope, Snapshot};
use crate::host::Environment;
use crate::note::PublicText;
use crate::ops::error::Result;
use crate::ops::sessions::{SessionRow, with_listing};
use crate::sessions::{Listed, Listing, ProjectSessions, Session, Summary};
use crate::write::Warning;

/// One page of the list.
pub struct SessionPage {
    /// The one that ended last comes first.
    pub entries: Vec<SessionEntry>,
    /// How many sessions all the pages have together.
    pub total: usize,
    pub warnings: Vec<Warning>,
}

pub struct SessionEntry {
    /// For a session without a transcript, this has only the id, the agent and the time of the last call.
    pub row: SessionRow,
    /// What the hook did, the earliest first. `None` if the activity log has no record of the session.
    pub actions: Option<Vec<Action>>,
}

pub struct SessionDetails {
    pub entry: SessionEntry,
    /// `None` if memls has no transcript of the session.
    pub summary: Option<Summary>,
}

/// The file that the hook quoted, or whose trigger stopped the agent.
pub enum ActionSource {
    Note(NoteLabel),
    /// Holds the path of a file that is no longer in memory.
    Gone(PublicText),
}

/// What is on record of one session, before its transcripts are read.
#[derive(Default)]
struct Records<'a> {
    /// The newest first. A session has none if its host keeps none that memls reads, or has deleted it.
    transcripts: Vec<&'a Listed<'a>>,
    activity: Option<SessionActivity>,
}

/// Whether the settings let memls read transcripts.
pub fn are_read(scope: &Scope) -> bool {
    ProjectSessions::of(&scope.workspace.layout, scope.cwd).is_some()
}

/// Returns `count` sessions, after the first `skip`.
pub fn page(environment: &Environment, skip: usize, count: usize) -> Result<SessionPage> {
    with_listing(environment, &(), |project, listing, warnings| {
        let mut all: Vec<Records> = records_by_id(project, listing).into_values().collect();
        all.sort_by_key(|records| Reverse(records.ended()));
        let total = all.len();
        let entry = |records: Records| {
            let session = records.read(Listed::skim);
            records.into_entry(session.as_ref())
        };
        let entries = all.into_iter().skip(skip).take(count).filter_map(entry).collect();
        Ok(SessionPage { entries, total, warnings })
    })
}

/// Returns `None` if no session has exactly that `id`.
pub fn details(environment: &Environment, id: &str) -> Result<Option<SessionDetails>> {
    with_listing(environment, &(), |project, listing, _warnings| {
        let records = records_by_id(project, listing).remove(id).unwrap_or_default();
        let session = records.read(Listed::read);
        let summary = session.as_ref().map(|session| Summary::of(session, &project.layout.disk));
        Ok(records.into_entry(session.as_ref()).map(|entry| SessionDetails { entry, summary }))
    })
}

/// Returns a hash that changes whenever a transcript or the activity log does. It reads no transcript.
pub fn fingerprint(environment: &Environment) -> Option<u64> {
    let snapshot = Snapshot::open(environment, &OpenOptions::on_demand()).ok()?;
    let layout = &snapshot.workspace.layout;
    let transcripts = ProjectSessions::of(layout, &environment.cwd)?.stamps();
    Some(Xxh3DefaultBuilder.hash_one((transcripts, activity::stamps_of(layout, &environment.cwd))))
}

/// Returns the records of each session, by its masked id.
fn records_by_id<'a>(project: &ProjectSessions, listing: &'a Listing<'a>) -> BTreeMap<String, Records<'a>> {
    let mut all: BTreeMap<String, Records> = BTreeMap::new();
    for listed in &listing.sessions {
        all.entry(PublicText::from_outside(listed.id()).to_string()).or_default().transcripts.push(listed);
    }
    for activity in activity::sessions_of(project.layout, &project.layout.environment.cwd) {
        let id = activity.id.to_string();
        // Without a transcript, a session in which the hook did nothing has nothing to show.
        if all.contains_key(&id) || !activity.actions.is_empty() {
            all.entry(id).or_default().activity = Some(activity);
        }
    }
    all
}

impl<'a> Records<'a> {
    fn ended(&self) -> Option<Timestamp> {
        let by_transcript = self.transcripts.first().and_then(|listed| listed.ended);
        by_transcript.or(self.activity.as_ref().map(|activity| activity.last_call))
    }

    /// Reads each transcript with `read`, and joins them into one session.
    fn read(&self, read: fn(&Listed<'a>) -> Session) -> Option<Session> {
        self.transcripts.iter().map(|listed| read(listed)).reduce(Session::preceded_by)
    }

    /// `session` is what the transcripts say. Returns `None` if there is no record at all.
    fn into_entry(self, session: Option<&Session>) -> Option<SessionEntry> {
        let row =
            session.map(SessionRow::of).or_else(|| self.activity.as_ref().map(row_without_transcript))?;
        Some(SessionEntry { row, actions: self.activity.map(|activity| activity.actions) })
    }
}

fn row_without_transcript(activity: &SessionActivity) -> SessionRow {
    SessionRow {
        id: activity.id.clone(),
        agent: activity.host.name,
        started: None,
        ended: Some(activity.last_call),
        branch: None,
        request: PublicText::default(),
        messages: 0,
    }
}

impl SessionEntry {
    pub fn count_of(&self, kind: ActionKind) -> usize {
        self.actions.iter().flatten().filter(|action| action.kind == kind).count()
    }
}

impl ActionSource {
    pub fn of(scope: &Scope, action: &Action) -> Self {
        let file = scope.workspace.known_path(&action.place.file);
        NoteLabel::at(scope, &file).map_or_else(|| Self::Gone(scope.name(&file)), Self::Note)
    }
}
