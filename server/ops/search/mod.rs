//! Finds notes and entries.

pub mod cached_index;
pub mod embedder;
mod error;
mod pairs;
mod recall;
mod related;
pub mod searcher;

use error::{SearchError, SearchRefusal};

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::Result;
use crate::engine::{Extent, OpenOptions, Scope, Snapshot};
use crate::host::Environment;
use crate::note::{PublicText, public_struct};
use crate::ops::home_memories::LocatedHomeMemory;
use crate::progress::Progress;
use crate::search::Hit;
use crate::syntax::paths::normalize;
use crate::write::warnings::{self, Warning};
pub use recall::Recall;
pub use searcher::{Question, Searcher};

/// How long one search may spend on notes that have no vector yet. The next one goes on from there.
const INDEXING_TIMEOUT: Duration = Duration::from_secs(60);

/// How long a search waits to learn which paths have gone.
const GIT_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Search {
    /// Its `about` may be relative.
    pub question: Question,
    /// A note to find the like of, in place of words.
    pub like: Option<PathBuf>,
    pub path: Option<PathBuf>,
    pub home: bool,
    /// Whether to add the memory that agents keep at home for every project.
    pub all_projects: bool,
}

#[derive(serde::Serialize)]
pub struct Results {
    pub hits: Vec<Hit>,
    /// If no memory was found, where memls looked.
    pub nothing_found: Option<PublicText>,
    /// Whether a model would have been used, had one been fetched.
    pub lacks_model: bool,
    pub warnings: Vec<Warning>,
}

public_struct!(Results: hits, nothing_found, lacks_model, warnings);

impl Search {
    pub fn run(mut self, environment: &Environment, progress: &dyn Progress) -> Result<Results> {
        let mut options = OpenOptions::of_paths(vec![self.place()?], self.home || self.all_projects);
        options.named.notes.extend(self.like.clone());
        // The note to find the like of has to be read with its tree.
        options.extent = if self.like.is_some() { Extent::Named } else { Extent::Listing };
        let home_memories = if self.all_projects { LocatedHomeMemory::all(environment)? } else { Vec::new() };
        LocatedHomeMemory::add_to(&home_memories, &mut options.named);
        // A typo in another project's settings is no reason to stop.
        let environment = &Environment { is_strict: !self.all_projects, ..environment.clone() };
        let (mut snapshot, mut searcher) = with_searcher(Snapshot::open(environment, &options)?, progress);
        // Whoever asks from a source folder means the project's memory.
        let project = snapshot.scope().project();
        if searcher.trees.is_empty() && self.path.is_none() && project != environment.cwd {
            options.named.paths.splice(..1, [project]);
            (snapshot, searcher) = with_searcher(Snapshot::open(environment, &options)?, progress);
        }
        let (scope, question) = (snapshot.scope(), &mut self.question);
        question.filters.under =
            scope.named.paths.first().filter(|_| self.path.is_some() && !options.home).cloned();
        question.about = question.about.as_ref().map(|path| normalize(&scope.cwd.join(path)));
        let is_by_meaning = !question.lexical && (self.like.is_some() || !question.words.trim().is_empty());
        searcher.complete();
        let is_indexed = !is_by_meaning || searcher.embed(INDEXING_TIMEOUT, progress);
        let mut hits = match scope.named.notes.first() {
            Some(note) => like(&mut searcher, &scope, note, question)?,
            None => searcher.search(question, scope.cwd),
        };
        if self.all_projects {
            name_projects(&mut hits, &home_memories, &scope);
        }
        let mut warnings = warnings::unread(&scope, searcher.unread_notes());
        warnings
            .extend(searcher.meaning.failure().map(|it| Warning::ModelFailed(PublicText::from_outside(it))));
        warnings.extend((!is_indexed).then_some(Warning::NotAllIndexed));
        let nothing_found = scope.nothing_found().filter(|_| searcher.trees.is_empty());
        let lacks_model = is_by_meaning && self.like.is_none() && !searcher.meaning.has_model();
        // The process is about to end, which is quicker than freeing these.
        std::mem::forget(searcher);
        snapshot.drop_in_background();
        Ok(Results { hits, nothing_found, lacks_model, warnings })
    }

    /// Returns the file or folder to search.
    fn place(&mut self) -> Result<PathBuf> {
        let (disk, words) = (crate::disk::Disk::default(), &mut self.question.words);
        // With `--about` there need be no words, so a lone argument may be the place.
        if self.path.is_none() && self.question.about.is_some() && disk.is_folder(Path::new(words)) {
            self.path = Some(std::mem::take(words).into());
        }
        match &self.path {
            Some(path) if !words.is_empty() && !disk.exists(path) => {
                Err(SearchError::NoPlaceToSearch(path.clone()).into())
            }
            path => Ok(path.clone().unwrap_or(".".into())),
        }
    }
}

/// Gives every note of this project a vector, its memory in the home folder too. Returns how many notes there are.
pub fn index_project(environment: &Environment, progress: &dyn Progress) -> Result<usize> {
    let options = OpenOptions { home: true, extent: Extent::Listing, ..OpenOptions::default() };
    let (_, mut searcher) = with_searcher(Snapshot::open(environment, &options)?, progress);
    searcher.complete();
    searcher.embed(Duration::MAX, progress);
    if !searcher.trees.iter().all(cached_index::CachedIndex::has_saved_vectors) {
        return Err(SearchError::CacheNotWritten.into());
    }
    let notes = |tree: &cached_index::CachedIndex| {
        tree.collection.catalog.rows.chunk_by(|a, b| a.file == b.file).count()
    };
    Ok(searcher.trees.iter().map(notes).sum())
}

fn with_searcher(mut snapshot: Snapshot, progress: &dyn Progress) -> (Snapshot, Searcher) {
    let (listed, mut searcher) = (snapshot.workspace.take_listed(), Searcher::default());
    searcher.refresh_with_listed(&snapshot.scope(), listed, progress);
    searcher.wait_for_git(&snapshot.workspace.layout, GIT_TIMEOUT);
    (snapshot, searcher)
}

fn like(searcher: &mut Searcher, scope: &Scope, note: &Path, question: &Question) -> Result<Vec<Hit>> {
    let (tree, id) = scope.note_at(note)?;
    if tree.card(id).is_private {
        return Err(SearchRefusal::PrivateNote.into());
    }
    let Some((query, mut found)) = searcher.alike(note, question.filters.clone()) else {
        return Ok(Vec::new());
    };
    found.retain(|it| it.matched.cosine.is_none() || it.matched.may_answer(&query));
    Ok(searcher.hits(&found, &query, question.limit.unwrap_or(10), scope.cwd))
}

/// A hit that lies in no home memory is from the project that was searched.
fn name_projects(hits: &mut [Hit], home_memories: &[LocatedHomeMemory], scope: &Scope) {
    let disk = scope.workspace.disk();
    // A home memory may be a link, to a project's own folder or to another home memory.
    let folders: Vec<_> =
        home_memories.iter().map(|it| (disk.real_path(&it.home_memory.folder), it)).collect();
    let searched =
        scope.workspace.layout.project_of(scope.named.paths.first().map_or(scope.cwd, PathBuf::as_path));
    for hit in hits {
        let file = disk.real_path(&hit.file);
        let project = folders.iter().find(|(folder, _)| file.starts_with(folder)).map(|(_, it)| it.project());
        hit.project = Some(project.unwrap_or_else(|| PublicText::from_outside(searched.display())));
    }
}
