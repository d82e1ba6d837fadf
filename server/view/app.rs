//! The state that all of the viewer's requests share: the live memory, its searcher, the results of slow work, and
//! what recent actions did.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::latest::Latest;
use super::live_sessions::LiveSessions;
use crate::note::PublicText;
use crate::ops::Written;
use crate::ops::browse::projects::Overview;
use crate::ops::browse::timeline::Timeline;
use crate::ops::live_memory::LiveMemory;
use crate::ops::live_search::LiveSearch;
use crate::ops::review::Worklist;

/// The outcomes of older actions are forgotten. The history still has their changes.
const MAX_OUTCOMES: usize = 50;

pub struct App {
    /// The random path below which the site lies; see `guard.rs`. Every link and redirect must start with it. The
    /// router strips it from requests.
    pub root: String,
    pub memory: Arc<LiveMemory>,
    pub search: Arc<LiveSearch>,
    /// What `/sessions` and `/session` show.
    pub sessions: LiveSessions,
    /// The notes by date, for the front page.
    pub timeline: Mutex<Timeline>,
    /// The items of `/review`. A `Latest` holds the last result of slow work while a thread works out the next.
    pub worklist: Arc<Latest<Worklist>>,
    /// The rows of `/projects`.
    pub projects: Arc<Latest<Overview>>,
    /// Is signalled whenever background work ends, so that open pages reload and show its result.
    pub finished: watch::Sender<()>,
    /// The recent outcomes with their numbers, newest first.
    outcomes: Mutex<VecDeque<(usize, Arc<Outcome>)>>,
}

/// What an action did. It is shown on a page of its own, `/done`, so that a reload does not repeat the action.
pub struct Outcome {
    pub title: PublicText,
    pub written: Written,
    /// Whether the action took back an earlier change.
    pub is_undo: bool,
}

impl App {
    pub fn new(memory: LiveMemory, root: String) -> Self {
        let memory = Arc::new(memory);
        let finished = watch::Sender::new(());
        Self {
            root,
            search: Arc::new(LiveSearch::start(memory.clone())),
            sessions: LiveSessions::new(memory.clone(), finished.clone()),
            memory,
            timeline: Mutex::new(Timeline::starting_now()),
            worklist: Latest::new(finished.clone()),
            projects: Latest::new(finished.clone()),
            finished,
            outcomes: Mutex::default(),
        }
    }

    /// Stores an outcome, and returns the number by which `/done` finds it.
    pub fn store_outcome(&self, outcome: Outcome) -> usize {
        let mut outcomes = self.outcomes.lock();
        let number = outcomes.front().map_or(1, |(last, _)| last + 1);
        outcomes.push_front((number, Arc::new(outcome)));
        outcomes.truncate(MAX_OUTCOMES);
        number
    }

    pub fn outcome(&self, number: usize) -> Option<Arc<Outcome>> {
        self.outcomes.lock().iter().find(|(stored, _)| *stored == number).map(|(_, outcome)| outcome.clone())
    }
}
