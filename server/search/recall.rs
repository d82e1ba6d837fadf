//! The searches that the hook makes for an agent that did not ask. They answer from the cache, wait little for git or
//! the model, and give only what they are confident of.
//!
//! The model is the sentence model, whose vectors let a search go by meaning. A note has one vector for each passage,
//! and one for its *summary*, which here means its name, description and opening.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use super::embedder::{Embedder, MissingVector, missing_passages, missing_summaries};
use super::errors::{ErrorOutput, passages_quoting};
use super::filters::Filters;
use super::hit::Hit;
use super::order::{Found, in_order};
use super::passage_id::PassageId;
use super::query::Query;
use super::rank::{Located, Scored, all_documents, score_all};
use super::related::CompareBy;
use super::relevance::Occasion;
use super::searcher::{Corpus, GitTimeouts, Searcher, query_for_path};
use super::statement::Statement;
use super::tree_index::TreeIndex;
use crate::dialect::conkeeper::QUEUE;
use crate::note::Status;
use crate::syntax::Slice;
use crate::workspace::{Layout, Workspace, drop_in_background};

const MAX_HITS: usize = 6;
/// The same at the start of a context, whose reply has more room.
const MAX_HITS_AT_START: usize = 24;
/// A longer prompt is mostly pasted text.
const MAX_PROMPT_LEN: usize = 1_000;
/// If at most this many vectors are missing, the hook makes them all. That covers what an agent writes in one turn.
/// If more are missing, it makes vectors only for this many best-matching passages and for their notes' summaries.
const MAX_EMBEDDED: usize = 4;
/// When more than `MAX_EMBEDDED` vectors are missing, a passage gets one only if its words match the query this well.
/// A text that has most of the query's words has a strength of about 0.5.
const MIN_STRENGTH: f32 = 0.15;

const GIT_TIMEOUT: Duration = Duration::from_millis(150);
const AT_PROMPT: GitTimeouts = GitTimeouts { dates: GIT_TIMEOUT, moved_paths: GIT_TIMEOUT };
/// Tools are used far more often than prompts are sent, so after a tool git is not asked for the date of a changed
/// note. That waits for the next prompt.
const AFTER_TOOL: GitTimeouts = GitTimeouts { dates: Duration::ZERO, moved_paths: GIT_TIMEOUT };

/// The agent that will be told.
pub trait Listener {
    /// Whether the passage would be news to it. If not, the note is not read.
    fn needs(&self, note: &Path, id: PassageId) -> bool;
}

pub struct Recall {
    /// It has the instruction files, which the index leaves out, and none of the notes.
    instructions: Workspace,
    searcher: Searcher,
    cwd: PathBuf,
}

impl Recall {
    /// Opens the project's memory, for the searches that are made after an agent has used a tool.
    pub fn open(layout: &Arc<Layout>, cwd: &Path) -> Self {
        Self::with_timeouts(layout, cwd, AFTER_TOOL)
    }

    /// While the settings are broken it finds nothing, as they may have been meant to hide something.
    fn with_timeouts(layout: &Arc<Layout>, cwd: &Path, timeouts: GitTimeouts) -> Self {
        let mut workspace = Workspace::listing(layout.clone());
        // These are the memory at the project's top and at home, and its usual folders of decision records.
        workspace.load_usual_places(cwd);
        workspace.load_usual_logs();
        // A listed tree has not been read. Its files are only compared with the cache, by their stamps.
        let listed = workspace.take_listed();
        let mut paths: Vec<PathBuf> = Vec::new();
        if layout.check_settings().is_ok() {
            paths.extend(workspace.trees().map(|tree| tree.root.clone()));
            paths.extend(listed.iter().map(|tree| tree.root.clone()));
        }
        let corpus = Corpus { workspace: &workspace, listed: &listed, cwd, paths: &paths };
        let searcher = Searcher::open(corpus, timeouts, /* no progress */ &());
        Self { instructions: workspace, searcher, cwd: cwd.to_owned() }
    }

    pub fn instructions(&self) -> &Workspace {
        &self.instructions
    }

    /// Returns the passages that bear on what the user has asked, and then the notes that are due at such a prompt.
    pub fn for_prompt(layout: &Arc<Layout>, cwd: &Path, prompt: &str, listener: &impl Listener) -> Vec<Hit> {
        let prompt = prompt.trim().before(MAX_PROMPT_LEN);
        let query = Query::new(prompt);
        let embedder = Embedder::for_folder(layout, cwd);
        // The model and the index each take about half of the time, so they are loaded side by side.
        let (mut recall, vector) = std::thread::scope(|threads| {
            let vector = threads.spawn(|| embedder.embed_question(prompt));
            let recall = Self::with_timeouts(layout, cwd, AT_PROMPT);
            // The first call of `vectors` reads them from the cache, which is done here while the model loads.
            recall.searcher.trees.par_iter().for_each(|tree| _ = tree.vectors());
            (recall, vector.join().ok().flatten())
        });
        recall.searcher.embedder = embedder;
        recall.embed_a_few(&query, |tree| [missing_summaries(tree), missing_passages(tree)].concat());
        let mut passages = score_all(&recall.searcher.trees, &query, vector.as_ref());
        // A list of other notes' names is dense with the words of a subject, but gives the agent nothing to act on.
        passages.retain(|passage| passage.is_confident(&query) && !passage.is_see_also());
        let mut hits = recall.hits(in_order(passages, &Filters::default()), &query);
        hits.extend(recall.due_at(Occasion::Prompt(prompt), listener));
        drop_in_background(recall);
        hits
    }

    /// Returns the opening of each typed note whose `relevance` names the occasion, the newest first.
    pub fn due_at(&self, occasion: Occasion, listener: &impl Listener) -> Vec<Hit> {
        let mut notes: Vec<Located> =
            all_documents(&self.searcher.trees).filter(|note| note.document.has_relevance).collect();
        let terms = occasion.terms();
        notes.retain(|note| terms.iter().any(|term| note.document.has_label(*term)));
        // A successor has a `relevance` of its own, so it does not stand in for a superseded note here.
        notes.retain(|note| note.file.status < Status::Superseded);
        let openings =
            notes.into_iter().map(|note| Scored::chosen(note, /* position */ 0, /* score */ 0.0));
        let limit = if matches!(occasion, Occasion::Start) { MAX_HITS_AT_START } else { MAX_HITS };
        self.needed_hits(in_order(openings, &Filters::default()), listener, limit)
    }

    /// Returns those passages as they are now, in the same order. A note that has since been superseded gives way to its
    /// successor, and one that is now private or retired gives nothing.
    pub fn again(&self, ids: &[PassageId], listener: &impl Listener) -> Vec<Hit> {
        let passages = ids.iter().filter_map(|id| id.find(&self.searcher.trees)).take(MAX_HITS_AT_START);
        let found = passages.flat_map(|passage| in_order([passage], &Filters::default()));
        self.needed_hits(found.collect(), listener, MAX_HITS_AT_START)
    }

    fn needed_hits(&self, mut found: Vec<Found>, listener: &impl Listener, limit: usize) -> Vec<Hit> {
        found.retain(|found| {
            let id = PassageId::new(found.shown, found.matched.position);
            may_be_told(found) && listener.needs(&found.shown.file.path, id)
        });
        self.searcher.hits(&found, &Query::default(), limit, &self.cwd)
    }

    /// Returns up to `limit` passages that quote an error in the output, the best first.
    pub fn quoting_error(&self, output: &ErrorOutput, limit: usize) -> Vec<Hit> {
        let quoting = passages_quoting(&self.searcher.trees, output);
        let phrases: Vec<&str> = quoting.iter().map(|it| it.phrase.as_str()).collect();
        let mut found = in_order(quoting.iter().map(|it| it.passage), &Filters::default());
        found.truncate(limit);
        // The query only picks the line for a short quote.
        self.hits(found, &Query::new(&phrases.join(" ")))
    }

    /// Returns the current notes that say what the statement does.
    pub fn stating(&self, statement: &Statement) -> Vec<Hit> {
        let query = &statement.query;
        let mut found = in_order(score_all(&self.searcher.trees, query, None), &Filters::default());
        found.retain(|found| found.matched.source.file.status.is_current());
        let mut hits = self.hits(found, query);
        hits.retain(|hit| statement.is_in(&hit.passage) || statement.is_in(&hit.own_description));
        hits
    }

    /// Whether the file is itself a note, such as a decision record.
    pub fn has_note(&self, file: &Path) -> bool {
        self.searcher.file_at(file).is_some_and(|(_, file)| !file.documents.is_empty())
    }

    /// Returns the passages of current notes that name `file`. A superseded note gives way to its successor.
    pub fn naming(&self, file: &Path) -> Vec<Hit> {
        let filters = Filters { except: Some(file.to_owned()), ..Filters::default() };
        let mut found = in_order(self.searcher.passages_naming(file), &filters);
        // A result is `shown` as the note that `matched`, or as its successor if it has one.
        found.retain(|found| found.shown.file.status.is_current());
        self.hits(found, &query_for_path(file))
    }

    /// Returns the other current notes that already say what `note` does, or that are named and described in the words
    /// of its `description`.
    pub fn same_as(&mut self, note: &Path, description: &str) -> Vec<Hit> {
        let described = Query::of_words(description);
        self.embed_a_few(&described, missing_summaries);

        let Some((query, mut found)) =
            self.searcher.rank_against(note, &Filters::default(), CompareBy::WordsAndMeaning)
        else {
            return Vec::new();
        };
        // The note that `matched` is tested. A superseded one is `shown` as its successor, which may not say the same.
        found.retain(|found| found.matched.source.file.status.is_current());
        found.truncate(MAX_HITS);
        found.retain(|found| found.matched.says_the_same() || is_described_by(found.shown, &described));
        self.hits(found, &query)
    }

    /// Makes the vectors that `list_missing` gives. Past `MAX_EMBEDDED`, only the best matches of `query` get one.
    fn embed_a_few(&mut self, query: &Query, list_missing: fn(&TreeIndex) -> Vec<MissingVector>) {
        let Searcher { trees, embedder, .. } = &mut self.searcher;
        let mut missing: Vec<Vec<MissingVector>> = trees.par_iter().map(list_missing).collect();
        if missing.iter().map(Vec::len).sum::<usize>() > MAX_EMBEDDED {
            let mut best = score_all(trees, query, None);
            best.retain(|scored| scored.passage.words.strength >= MIN_STRENGTH);
            best.sort_by(|a, b| b.score.total_cmp(&a.score));
            let mut wanted = Vec::new();
            for scored in best.iter().take(MAX_EMBEDDED) {
                let document = scored.source.document;
                wanted.push(document.summary_vector_id);
                wanted.extend(document.passages.get(scored.position).and_then(|passage| passage.vector));
            }
            for missing in &mut missing {
                missing.retain(|vector| wanted.contains(&vector.id));
            }
        }
        for (tree, missing) in trees.iter_mut().zip(missing).filter(|(_, missing)| !missing.is_empty()) {
            embedder.embed(tree, &missing);
            tree.save_vectors();
        }
    }

    /// Reads the best results.
    fn hits(&self, mut found: Vec<Found>, query: &Query) -> Vec<Hit> {
        found.retain(may_be_told);
        self.searcher.hits(&found, query, MAX_HITS, &self.cwd)
    }
}

/// An agent is never told of an index or a template, nor of a note that is superseded or archived, the last two in the
/// order of `Status`. One that only tells of the past, such as a session's, may pass.
fn may_be_told(found: &Found) -> bool {
    let file = found.shown.file;
    // ConKeeper's queue holds prompts, which must not reach another session or another vendor's model unasked.
    !file.is_list && file.status < Status::Superseded && !file.path.ends_with(QUEUE)
}

/// Whether the note's name and description have four fifths of the words, and enough for that to mean something.
fn is_described_by(source: Located, words: &Query) -> bool {
    const MIN_WORDS: usize = 3;
    let shared = words.count_in_document(source.document, source.file.language).header.distinct();
    shared >= MIN_WORDS && shared * 5 >= words.word_count() * 4
}
