//! The state that all of the viewer's requests share: the live memory, its searcher, the results of slow work, and
//! what recent actions did.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::latest::Latest;
use super::live_sessions::LiveSessions;
use super::outcome::Outcomes;
use crate::ops::browse::projects::Overview;
use crate::ops::browse::timeline::Timeline;
use crate::ops::live_memory::LiveMemory;
use crate::ops::live_search::LiveSearch;
use crate::ops::review::Worklist;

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
    pub outcomes: Mutex<Outcomes>,
    /// Is held from the start of an action until its outcome is stored, so that a repeated request finds that outcome.
    pub writing: Mutex<()>,
    /// The ids of the review's items that were settled or put back after `worklist` was last current.
    pub settled_items: Mutex<BTreeSet<String>>,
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
            writing: Mutex::default(),
            settled_items: Mutex::default(),
        }
    }
}
