//! Finds what the user and the agent said in earlier sessions, by its words.
//!
//! Each message is a `Document`, cut into passages and scored like a note. The cache keeps a session's documents
//! for as long as its transcript and what masks it stay the same. They are made from masked text, so no secret
//! or private word is in them, not even as a hash. A hit's text is read from the transcript again.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::bm25::Bm25;
use super::indexed_file::{Document, with_postings};
use super::language::Language;
use super::passages::split_plain;
use super::query::{Counts, DocumentCounts, Query};
use super::rank::{PASSAGE_SHARE_OF_WORDS, blend};
use super::searcher::Question;
use crate::cache::{CacheFile, StampCache, StampKey};
use crate::note::{PublicText, public, public_struct};
use crate::progress::Progress;
use crate::sessions::{Event, Listed, ProjectSessions, Session, Speaker};
use crate::syntax::text::one_line;
use crate::syntax::words::words;
use crate::syntax::{Slice, Span};

const DEFAULT_HITS: usize = 10;
/// A session's best hits, up to this many, rank by their score. Its other hits go to the end of the list.
const MAX_LEADING_HITS: usize = 3;
/// A message must have this share of the query's words, unless it has a name from the query exactly as written.
const MIN_COVERAGE: f32 = 0.4;
/// Roughly how much of a passage goes into `SessionHit::text`.
const MAX_EXCERPT_BYTES: usize = 300;
/// Roughly how much of that excerpt stands before the first match.
const BYTES_BEFORE_MATCH: usize = 80;

#[derive(Serialize)]
pub struct SessionHit {
    /// The session's id.
    pub session: PublicText,
    pub agent: &'static str,
    pub speaker: Speaker,
    pub time: Option<Timestamp>,
    /// The part of `passage` around the first match, on one line.
    pub text: PublicText,
    pub passage: PublicText,
    /// The query's words that the message has.
    pub matched: Vec<PublicText>,
    pub score: f64,
}

public_struct!(SessionHit: session, agent, speaker, time, text, passage, matched, score);

#[derive(Clone, Serialize, Deserialize)]
struct IndexedMessage {
    /// A hash of the masked text, by which the message is found again.
    text_hash: u64,
    time: Option<Timestamp>,
    /// Whether a compaction has followed, so that the session's agent no longer has the message in its context.
    is_compacted: bool,
    language: Language,
    #[serde(with = "with_postings")]
    document: Document,
}

/// A message that answers the query.
struct Match<'a> {
    /// The session's position in the list that is searched.
    session: usize,
    message: &'a IndexedMessage,
    counts: &'a DocumentCounts,
    /// The position of the best passage in the message.
    passage: usize,
    score: f32,
}

/// Returns the best hits among `listed`, which are sessions of `project`. Of the question's filters, only the dates
/// apply. `caller` is the transcript of the agent that asks. What that agent still has in its context is left out, as
/// the question itself would otherwise be the best hit.
pub fn search_sessions(
    project: &ProjectSessions,
    listed: &[Listed],
    caller: Option<&Path>,
    question: &Question,
    progress: &dyn Progress,
) -> Vec<SessionHit> {
    let cache_folder = project.layout.environment.cache_folder.as_deref();
    let cache = StampCache::open(CacheFile::new(cache_folder, "session-words", &project.project));
    let keys: Vec<Option<StampKey>> = listed.iter().map(|session| key_of(session, project, &cache)).collect();
    let done = AtomicU64::new(0);
    let index_if_new = |(session, key): (&Listed, &Option<StampKey>)| {
        let messages = if cache.get(*key).is_none() { index(&session.skim()) } else { Vec::new() };
        progress.report("Indexing sessions", done.fetch_add(1, Ordering::Relaxed) + 1, listed.len() as u64);
        messages
    };
    // `new` has an entry for every session, which is empty if the cache has that session's messages.
    let new: Vec<Vec<IndexedMessage>> = listed.par_iter().zip(&keys).map(index_if_new).collect();
    let indexed: Vec<_> = keys.iter().zip(&new).map(|(key, new)| cache.get(*key).unwrap_or(new)).collect();
    cache.save(&keys.iter().zip(&indexed).filter_map(|(key, messages)| Some(((*key)?, *messages))).collect());

    let mut indexed: Vec<&[IndexedMessage]> = indexed.into_iter().map(Vec::as_slice).collect();
    for (session, messages) in listed.iter().zip(&mut indexed) {
        if Some(session.path()) == caller {
            *messages = messages.get(..messages.partition_point(|it| it.is_compacted)).unwrap_or_default();
        }
    }

    let query = Query::new(&question.words);
    let count = |message: &IndexedMessage| query.count_in_document(&message.document, message.language);
    let counts: Vec<Vec<DocumentCounts>> =
        indexed.iter().map(|all| all.iter().map(count).collect()).collect();
    let matches = chosen(best_first(&query, &indexed, &counts), question);

    let shown: FxHashSet<usize> = matches.iter().map(|it| it.session).collect();
    let skim = |position: usize| Some((position, listed.get(position)?.skim()));
    let sessions: FxHashMap<usize, Session> = shown.into_par_iter().filter_map(skim).collect();
    matches.iter().filter_map(|it| hit(it, sessions.get(&it.session)?, &query)).collect()
}

/// Returns the session's key in the cache. The key covers the transcript's stamp, the stamps of the notes with
/// private text, and the patterns by which the settings add or allow secrets, as those change the masked text.
fn key_of(
    session: &Listed,
    project: &ProjectSessions,
    cache: &StampCache<Vec<IndexedMessage>>,
) -> Option<StampKey> {
    let added: Vec<&str> = session.scanner.extra.iter().map(|(_name, pattern)| pattern.as_str()).collect();
    let allowed: Vec<&str> = session.scanner.allow.iter().map(|pattern| pattern.as_str()).collect();
    cache.key(&project.layout.disk, session.path(), (added, allowed, session.saved_notes.version()?))
}

fn index(session: &Session) -> Vec<IndexedMessage> {
    let last_compaction = session.turns.iter().rposition(|turn| matches!(turn.event, Event::Compaction));
    let indexed = session.turns.iter().enumerate().filter_map(|(position, turn)| {
        let message = turn.message()?;
        let language = Language::of(message.text);
        Some(IndexedMessage {
            text_hash: xxh3_64(message.text.as_bytes()),
            time: message.time,
            is_compacted: last_compaction.is_some_and(|compaction| position < compaction),
            language,
            document: Document::of_plain_text(message.text, language),
        })
    });
    indexed.collect()
}

/// Scores each message by its best passage. `counts` has an entry for each message of `indexed`. Of two messages
/// with the same score, the one in the newer session comes first.
fn best_first<'a>(
    query: &Query,
    indexed: &[&'a [IndexedMessage]],
    counts: &'a [Vec<DocumentCounts>],
) -> Vec<Match<'a>> {
    let among_messages = Bm25::new(query, counts.iter().flatten().map(|counts| &counts.whole));
    let among_passages = Bm25::new(query, counts.iter().flatten().flat_map(|counts| &counts.passages));
    let mut matches = Vec::new();
    for (session, (messages, counts)) in indexed.iter().zip(counts).enumerate() {
        for (message, counts) in messages.iter().zip(counts) {
            let whole = among_messages.score(&counts.whole);
            if whole.coverage < MIN_COVERAGE && whole.exactness <= 0.0 {
                continue;
            }
            let scores = counts.passages.iter().map(|passage| among_passages.score(passage).bm25).enumerate();
            // `max_by` returns the last of equal scores, so `rev` makes the earliest passage win.
            let Some((passage, best)) = scores.rev().max_by(|(_, a), (_, b)| a.total_cmp(b)) else {
                continue;
            };
            // Many short remarks have just one of the query's words, so the score grows with the share that is there.
            let score = blend(PASSAGE_SHARE_OF_WORDS, best, whole.bm25) * (whole.coverage + whole.exactness);
            matches.push(Match { session, message, counts, passage, score });
        }
    }
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    matches
}

/// Returns the matches to show, in their order.
fn chosen<'a>(mut matches: Vec<Match<'a>>, question: &Question) -> Vec<Match<'a>> {
    // A session that was forked or resumed repeats the messages of the one before it.
    let mut seen = FxHashSet::default();
    matches.retain(|it| is_in_period(it.message.time, question) && seen.insert(it.message.text_hash));
    // One long session on the subject must not crowd out the others, so its further hits go last.
    let mut hits_of: FxHashMap<usize, usize> = FxHashMap::default();
    let (mut matches, further): (Vec<Match>, Vec<Match>) = matches.into_iter().partition(|it| {
        let count = hits_of.entry(it.session).or_default();
        *count += 1;
        *count <= MAX_LEADING_HITS
    });
    matches.extend(further);
    matches.truncate(question.limit.unwrap_or(DEFAULT_HITS));
    matches
}

fn is_in_period(time: Option<Timestamp>, question: &Question) -> bool {
    question.filters.allows_day(time.map(|time| time.to_zoned_datetime(TimeZone::system()).date()))
}

/// Returns `None` if the session no longer has the text that was indexed.
fn hit(found: &Match, session: &Session, query: &Query) -> Option<SessionHit> {
    let message = session.messages().find(|it| xxh3_64(it.text.as_bytes()) == found.message.text_hash)?;
    let passage = message.text.part(*split_plain(message.text).get(found.passage)?);
    Some(SessionHit {
        session: session.id.clone(),
        agent: session.host.name,
        speaker: message.speaker,
        time: found.message.time,
        text: excerpt(&passage.map(one_line), query, found.message.language),
        passage,
        matched: query.words_counted(&found.counts.whole),
        score: (f64::from(found.score) * 100.0).round() / 100.0,
    })
}

/// Cuts a long line so that its first match shows.
fn excerpt(line: &PublicText, query: &Query, language: Language) -> PublicText {
    let is_match = |word: &&str| {
        let mut counts = Counts::default();
        query.count_in_text(&mut counts, word, language, /* weight */ 1);
        counts.distinct() > 0
    };
    let first_match = words(line).find(is_match).map_or(0, |word| Span::locate(line, word).start());
    // If the match is near the line's end, the excerpt starts earlier, so that it still has its full length.
    let earliest =
        first_match.saturating_sub(BYTES_BEFORE_MATCH).min(line.len().saturating_sub(MAX_EXCERPT_BYTES));
    if earliest == 0 {
        return line.cut_to(MAX_EXCERPT_BYTES);
    }
    // The start moves back to the beginning of its word, if that is near.
    let start = line.before(earliest).rfind(' ').filter(|space| earliest - space < BYTES_BEFORE_MATCH);
    let start = start.map_or(line.floor_char_boundary(earliest), |space| space + 1);
    public!("…{}", line.part(Span::new(start, line.len())).cut_to(MAX_EXCERPT_BYTES + BYTES_BEFORE_MATCH))
}
