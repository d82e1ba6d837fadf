//! Lists a project's sessions. The cache keeps, for each transcript, whether it is the project's, when it ended and
//! its bookmark. So a transcript that has not changed is not read, and one that has grown is read from where it was
//! left off. The cache holds no text, and no entry for a transcript that is gone.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::lines::Bookmark;
use super::project::{Owner, ProjectSessions};
use super::saved_notes::SavedNotes;
use super::session::Session;
use super::transcript::Transcript;
use crate::cache::{CacheFile, build_id};
use crate::disk::Disk;
use crate::host::Environment;
use crate::progress::Progress;
use crate::secrets::Scanner;

#[derive(Default)]
pub struct Listing<'a> {
    /// The sessions in which something was said, with the most recently ended first.
    pub sessions: Vec<Listed<'a>>,
    /// The transcripts that gave nothing, as they cannot be opened or are in an unknown format.
    pub unreadable: Vec<PathBuf>,
}

/// A session that has not been read into memory.
pub struct Listed<'a> {
    disk: &'a Disk,
    transcript: Transcript,
    /// The secret patterns that mask it.
    pub scanner: Scanner,
    /// The private text in the project's memory, which masks it too.
    pub saved_notes: Arc<SavedNotes>,
    bookmark: Bookmark,
    /// The time of its last message.
    pub ended: Option<Timestamp>,
}

/// The cache's entries, by a hash of the transcript's path and of the build that read it.
type Entries = FxHashMap<u64, Entry>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    /// A hash of the file's stamp and the project's checkouts. The entry holds while the hash stays the same. `None`
    /// if the file must be examined again next time in any case.
    version: Option<u64>,
    state: State,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum State {
    /// The transcript is another project's or a subagent's, has no message, or may not be read under the settings.
    NotListed,
    Unreadable,
    Listed {
        bookmark: Bookmark,
        ended: Option<Timestamp>,
    },
}

/// A transcript with its up-to-date entry for the cache.
struct Examined {
    transcript: Transcript,
    entry: Entry,
    /// The secret patterns that mask the transcript. `None` if it was ruled out before they were needed.
    scanner: Option<Scanner>,
}

impl Listed<'_> {
    pub fn path(&self) -> &Path {
        &self.transcript.path
    }

    /// Reads the session's id from the transcript's header.
    pub fn id(&self) -> String {
        self.transcript.id(self.transcript.read_header(self.disk).recorder.header)
    }

    /// Whether this is the session whose agent has started memls, as far as the host's variables tell.
    pub fn is_caller(&self, environment: &Environment) -> bool {
        let variable = self.transcript.format.host.session_variable;
        variable.and_then(|name| environment.variable(name)).is_some_and(|id| id == self.id())
    }

    /// Reads the whole transcript, and those of the session's subagents.
    pub fn read(&self) -> Session {
        self.transcript.whole_session(self.disk, &self.scanner, &self.saved_notes.phrases)
    }

    /// Reads only the messages, compactions and commands' scripts, which is far quicker. All else in the result, such
    /// as the commands' outcomes, is incomplete.
    pub fn skim(&self) -> Session {
        self.transcript.session(self.disk, &self.bookmark, &self.scanner, &self.saved_notes.phrases)
    }
}

impl<'a> ProjectSessions<'a> {
    pub fn list(&self, progress: &dyn Progress) -> Listing<'a> {
        let disk: &'a Disk = &self.layout.disk;
        let cache =
            CacheFile::new(self.layout.environment.cache_folder.as_deref(), "sessions", &self.project);
        let saved: Entries = cache.read().unwrap_or_default();
        let candidates = self.candidates();
        let total = candidates.len() as u64;
        let done = AtomicU64::new(0);
        let examine = |transcript: Transcript| {
            let earlier = saved.get(&key_of(&transcript));
            let examined = self.examine(transcript, earlier);
            progress.report("Reading sessions", done.fetch_add(1, Ordering::Relaxed) + 1, total);
            examined
        };
        let examined: Vec<Examined> = candidates.into_par_iter().map(examine).collect();
        let current: Entries = examined.iter().map(|it| (key_of(&it.transcript), it.entry.clone())).collect();
        if current != saved {
            cache.write(&current);
        }
        let saved_notes = Arc::new(SavedNotes::find(self.layout, &self.project));
        let mut listing = Listing::default();
        for Examined { transcript, entry, scanner } in examined {
            match (entry.state, scanner) {
                (State::Listed { bookmark, ended }, Some(scanner)) => {
                    let saved_notes = saved_notes.clone();
                    listing.sessions.push(Listed { disk, transcript, scanner, saved_notes, bookmark, ended });
                }
                (State::Unreadable, _) => listing.unreadable.push(transcript.path),
                _ => {}
            }
        }
        listing.sessions.sort_by_cached_key(|listed| (Reverse(listed.ended), listed.path().to_owned()));
        listing.unreadable.sort();
        listing
    }

    /// Works out a transcript's cache entry. `earlier` is its saved entry, which spares reading what has not changed.
    fn examine(&self, transcript: Transcript, earlier: Option<&Entry>) -> Examined {
        let stamp = self.layout.disk.stamp(&transcript.path);
        // A file that was written just now gets no version, as a second write in the same clock tick may keep its
        // stamp.
        let version = Some(Xxh3DefaultBuilder.hash_one((stamp, &self.roots, &transcript.folder)))
            .filter(|_| stamp.is_settled(SystemTime::now()));
        let unchanged = earlier.filter(|entry| version.is_some() && entry.version == version).cloned();
        let unlisted = |transcript, entry| Examined { transcript, entry, scanner: None };
        if let Some(entry @ Entry { state: State::NotListed | State::Unreadable, .. }) = unchanged {
            return unlisted(transcript, entry);
        }
        let folder = match self.owner(&transcript) {
            Owner::ThisProject(folder) => folder,
            Owner::Other => return unlisted(transcript, Entry { version, state: State::NotListed }),
            Owner::Unknown => return unlisted(transcript, Entry { version, state: State::Unreadable }),
        };
        let Some(scanner) = self.scanner_for(&folder) else {
            // The folder's settings forbid reading sessions. They may change while the transcript does not, so the
            // entry gets no version.
            return unlisted(transcript, Entry { version: None, state: State::NotListed });
        };
        let entry = unchanged.unwrap_or_else(|| Entry { version, state: self.read_on(&transcript, earlier) });
        Examined { transcript, entry, scanner: Some(scanner) }
    }

    /// Reads one of the project's transcripts from where it was left off.
    fn read_on(&self, transcript: &Transcript, earlier: Option<&Entry>) -> State {
        let bookmark = match earlier.map(|entry| &entry.state) {
            Some(State::Listed { bookmark, .. }) => bookmark,
            _ => &Bookmark::default(),
        };
        let reading = transcript.read_from(&self.layout.disk, bookmark);
        let is_subagent = reading.recorder.header.as_ref().is_some_and(|header| header.is_subagent);
        match reading.recorder.last_message() {
            Some(last) if !is_subagent => State::Listed { ended: last.time, bookmark: reading.bookmark },
            None if reading.gave_nothing => State::Unreadable,
            _ => State::NotListed,
        }
    }
}

fn key_of(transcript: &Transcript) -> u64 {
    Xxh3DefaultBuilder.hash_one((build_id(), transcript.path.as_os_str()))
}
