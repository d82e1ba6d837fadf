//! Search in the editor: the command `memls.search`, and the request for workspace symbols. An editor that has no
//! other place for a search, such as Helix, gets the hits in its symbol picker.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::connection::{Server, in_background};
use super::error::LspError;
use super::progress::IndexingProgress;
use super::requests::symbol_information;
use super::session::Session;
use crate::engine::{Engine, Event};
use crate::search::{CorpusCopy, Hit, LiveSearcher, Question};

const USAGE: &str = r#"memls.search takes words, or {"words", "about": URI, "limit", "lexical"}"#;

/// The argument of `memls.search`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Request {
    words: String,
    /// The URI of a file or folder that the passages must mention.
    about: Option<String>,
    limit: Option<usize>,
    /// Whether to go by words alone, and not by meaning too.
    lexical: bool,
}

impl Server {
    /// Runs `memls.search`, and answers `{"hits": […]}`. Each hit has an LSP `location` beside its own fields.
    pub async fn search_command(&self, argument: Value) -> Result<Option<Value>> {
        let request = match argument {
            Value::Null => Request::default(),
            Value::String(words) => Request { words, ..Request::default() },
            other => serde_json::from_value(other).map_err(|_| Error::invalid_params(USAGE))?,
        };
        let with_location = |(hit, location): (Hit, Location)| {
            let mut fields = json!(hit);
            fields.as_object_mut()?.insert("location".into(), json!(location));
            Some(fields)
        };
        let hits: Vec<Value> = self.search(request).await?.into_iter().filter_map(with_location).collect();
        Ok(Some(json!({"hits": hits})))
    }

    /// Lists the notes whose name, path or description has the query's words, and then such headings.
    /// If none has, and the editor's picker can
    /// show hits, several words are searched for as a question. One word is more likely a mistyped name, which is no
    /// reason to load the search model.
    pub async fn symbols(&self, query: String) -> Result<Vec<SymbolInformation>> {
        let named = self
            .with_whole_workspace(|session| {
                Ok([session.notes_matching(&query), session.headings_matching(&query)].concat())
            })
            .await?;
        let is_question = named.is_empty() && query.split_whitespace().count() > 1;
        if !is_question || !self.with_session(|session| session.features.searches_by_symbols)? {
            return Ok(named);
        }
        let symbol = |(hit, location): (Hit, Location)| {
            let excerpt = if hit.text.is_empty() { &hit.description } else { &hit.text };
            let [title, excerpt] = [&hit.title, excerpt].map(|text| text.escaped().to_string());
            symbol_information(title, SymbolKind::FILE, location, Some(excerpt))
        };
        let hits = self.search(Request { words: query, ..Request::default() }).await?;
        Ok(hits.into_iter().map(symbol).collect())
    }

    /// Searches on another thread. The first search starts the searcher, which from then on indexes in the background.
    async fn search(
        &self,
        Request { words, about, limit, lexical }: Request,
    ) -> Result<Vec<(Hit, Location)>> {
        let prepare = |session: &mut Session| {
            let about = about.map(|uri| session.path_of(&uri).ok_or(LspError::NotAFileUri)).transpose()?;
            Ok((about, session.features.shows_progress))
        };
        let (about, shows_progress) = self.with_whole_workspace(prepare).await?;
        let start_searcher = || {
            let engine = self.engine.clone();
            let progress = if shows_progress {
                IndexingProgress::shown_to(self.client.clone())
            } else {
                IndexingProgress::hidden()
            };
            Arc::new(LiveSearcher::start(move || Some(copy_corpus(&engine, None)), progress))
        };
        let searcher = self.searcher.get_or_init(start_searcher).clone();
        let engine = self.engine.clone();
        // With `is_being_typed`, the last word also matches as the start of a longer one.
        let question = Question { words, about, limit, lexical, is_being_typed: true, ..Question::default() };
        let search = move || {
            // The editor may have added a folder just now, for the sake of this search.
            engine.catch_up();
            searcher.search(&copy_corpus(&engine, question.about.as_deref()), &question).hits
        };
        let hits = in_background(search).await?;
        self.with_session(|session| hits.into_iter().filter_map(|hit| session.located(hit)).collect())
    }
}

/// Copies all the trees, so that a search need not hold the engine's lock. The paths of hits will be relative to the
/// workspace folder that holds `file`, or else to the first one.
fn copy_corpus(engine: &Engine<Session>, file: Option<&Path>) -> CorpusCopy {
    let copy = engine.with(|Session { live, .. }| {
        // The copy must have the latest typing, and know which notes `MEMORY.md` now leads to.
        live.read_edits();
        live.workspace.update_reach();
        let cwd = live.scope(file).cwd.to_owned();
        // `paths` says where to search. The scope of no file covers every tree.
        CorpusCopy { workspace: live.workspace.copy_of_trees(), cwd, paths: live.scope(None).paths }
    });
    // The edits that were just read may leave other notes for the background thread to check.
    engine.send(Event::Wake);
    copy
}

impl Session {
    /// Pairs the hit with the start of its line. Returns `None` if its path has no URI.
    fn located(&self, hit: Hit) -> Option<(Hit, Location)> {
        // A hit counts lines from 1, and LSP from 0.
        let start = Position::new(hit.line.saturating_sub(1) as u32, 0);
        let location = Location::new(self.uri_of(&hit.file)?, Range::new(start, start));
        Some((hit, location))
    }
}
