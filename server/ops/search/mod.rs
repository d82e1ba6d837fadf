//! The `search` command, and the indexing that follows `model fetch`. The module `error` has the errors of both.
//!
//! A search goes by words, and also by meaning once the user has fetched a language model. The model *embeds* each
//! passage as a vector, which is kept in a cache. This file chooses the trees to search; `crate::search` ranks.

mod error;

use error::{SearchError, SearchRefusal};

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::Result;
use crate::disk::{Disk, resolve_given};
use crate::engine::{Extent, ExtraTree, OpenOptions, Scope, Snapshot};
use crate::host::{Environment, HOSTS};
use crate::note::{PublicText, public_struct};
use crate::ops::home_memories::LocatedHomeMemory;
use crate::progress::Progress;
use crate::search::{Corpus, GitTimeouts, Hit, Question, Searcher};
use crate::syntax::paths::normalize;
use crate::workspace::drop_in_background;
use crate::write::warnings::{self, Warning};

/// How long one search may spend on notes that have no vector yet. The next search goes on from there.
const INDEXING_TIMEOUT: Duration = Duration::from_secs(60);

/// The arguments of `memls search`.
pub struct Search {
    /// Its `about`, the file or folder that passages must mention, may be relative to the working folder.
    pub question: Question,
    /// With `--like`: the search is for notes that resemble this one, and not for words.
    pub like: Option<PathBuf>,
    /// The file or folder to search. With none, the working folder and this project's home memory are searched.
    pub path: Option<PathBuf>,
    /// Whether to add the home memory that agents load in every project.
    pub home: bool,
    /// Whether to add the memory that agents keep in the home folder for each of the user's other projects.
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
    /// Opens the trees that the arguments cover, embeds for a while what has no vector yet, and searches.
    pub fn run(mut self, environment: &Environment, progress: &dyn Progress) -> Result<Results> {
        let mut options = OpenOptions::of_paths(vec![self.path_to_search()?], self.home || self.all_projects);
        options.named.notes.extend(self.like.clone());
        // The note given to `--like` has to be read with its tree. Otherwise files are only listed, as the search
        // cache has the words of each note that has not changed.
        options.extent = if self.like.is_some() { Extent::Named } else { Extent::Listing };
        let home_memories = if self.all_projects { LocatedHomeMemory::all(environment)? } else { Vec::new() };
        LocatedHomeMemory::add_to(&home_memories, &mut options.named);
        let projects_home_memory = if self.path.is_none() && !options.home {
            home_memory_of_project(environment)
        } else {
            Vec::new()
        };
        options.named.more_trees.extend(projects_home_memory.iter().cloned());
        // `is_strict` makes any mistake in the settings an error. It is off for `--all-projects`, so that a typo in
        // another project's settings does not stop the search.
        let environment = &Environment { is_strict: !self.all_projects, ..environment.clone() };
        let (mut snapshot, mut searcher) = with_searcher(Snapshot::open(environment, &options)?, progress);
        // Whoever asks from a folder with no memory, such as `src`, means the project's memory. So the project's top
        // is opened in place of `.`.
        let project = snapshot.scope().project();
        let is_home_memory = |root: &Path| projects_home_memory.iter().any(|tree| tree.root == root);
        if searcher.roots().all(is_home_memory) && self.path.is_none() && project != environment.cwd {
            options.named.paths.splice(..1, [project]);
            (snapshot, searcher) = with_searcher(Snapshot::open(environment, &options)?, progress);
        }
        let scope = snapshot.scope();
        let question = &mut self.question;
        // The path may be only a part of a tree, so hits must also lie under it. That filter is left off when home
        // memory is searched too, as it would drop every hit from there.
        question.filters.under =
            scope.named.paths.first().filter(|_| self.path.is_some() && !options.home).cloned();
        question.about = question.about.as_ref().map(|path| resolve_given(scope.cwd, path));
        // `lexical` asks for a search by words alone.
        let is_by_meaning = !question.lexical && (self.like.is_some() || !question.words.trim().is_empty());
        let is_indexed = !is_by_meaning || searcher.embed(INDEXING_TIMEOUT, progress);
        // The only note that can have been named is that of `--like`.
        let mut hits = match scope.named.notes.first() {
            Some(note) => similar_notes(&searcher, &scope, note, question)?,
            None => searcher.search(question, scope.cwd),
        };
        if self.all_projects {
            name_projects(&mut hits, &home_memories, &scope);
        }
        let mut warnings = warnings::unread(&scope, searcher.unread_notes().iter());
        warnings.extend(model_warning(&searcher));
        if !is_indexed {
            warnings.push(Warning::NotAllIndexed);
        }
        let nothing_found = scope.nothing_found().filter(|_| searcher.roots().next().is_none());
        // This prompts the advice to fetch a model when a search for words finds nothing. `--like` asks for no words.
        let lacks_model =
            is_by_meaning && self.like.is_none() && !searcher.has_model() && searcher.model_error().is_none();
        drop_in_background(snapshot);
        Ok(Results { hits, nothing_found, lacks_model, warnings })
    }

    /// Returns the file or folder to search.
    fn path_to_search(&mut self) -> Result<PathBuf> {
        let disk = Disk::default();
        let words = &mut self.question.words;
        // With `--about` there need be no words, so a lone argument may be the folder to search.
        if self.path.is_none() && self.question.about.is_some() && disk.is_folder(Path::new(words)) {
            self.path = Some(std::mem::take(words).into());
        }
        match &self.path {
            // A path that does not exist is most likely the second word of a question without quotes.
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
    searcher.embed(Duration::MAX, progress);
    if !searcher.has_saved_vectors() {
        return Err(SearchError::CacheNotWritten.into());
    }
    Ok(searcher.note_count())
}

/// What `memls status` says of search.
#[derive(serde::Serialize)]
pub struct IndexState {
    pub notes: usize,
    /// `None` if no model has been fetched.
    pub model: Option<PublicText>,
    pub missing_vectors: usize,
}

crate::note::public_struct!(IndexState: notes, model, missing_vectors);

/// Brings the project's index of words up to date, and describes it. It makes no vector. `model` is the
/// fetched one's name.
pub fn index_state(
    environment: &Environment,
    model: Option<PublicText>,
    progress: &dyn Progress,
) -> Result<IndexState> {
    let options = OpenOptions { home: true, extent: Extent::Listing, ..OpenOptions::default() };
    let (_, searcher) = with_searcher(Snapshot::open(environment, &options)?, progress);
    Ok(IndexState { notes: searcher.note_count(), model, missing_vectors: searcher.missing_vector_count() })
}

/// Returns the memory that a request covers, for a workspace whose trees have all been read.
pub fn corpus_of<'a>(scope: &'a Scope) -> Corpus<'a> {
    Corpus { workspace: scope.workspace, listed: &[], cwd: scope.cwd, paths: &scope.paths }
}

/// Returns a warning if there is a model but it could not be used.
pub fn model_warning(searcher: &Searcher) -> Option<Warning> {
    searcher.model_error().map(|error| Warning::ModelFailed(PublicText::from_outside(error)))
}

/// Returns the folders in which agents keep this project's memory in the home folder.
fn home_memory_of_project(environment: &Environment) -> Vec<ExtraTree> {
    let disk = Disk::default();
    let project = crate::vcs::checkout_of(&disk, &environment.cwd).unwrap_or(&environment.cwd);
    let roots = HOSTS.iter().filter_map(|host| (host.project_memory)(environment, &disk, &environment.cwd));
    let existing = roots.filter(|root| disk.is_folder(root));
    existing.map(|root| ExtraTree { root: normalize(&root), owner: Some(project.to_owned()) }).collect()
}

/// Opens a searcher over the snapshot's trees, both those that were read and those that were only listed.
fn with_searcher(mut snapshot: Snapshot, progress: &dyn Progress) -> (Snapshot, Searcher) {
    let listed = snapshot.workspace.take_listed();
    let scope = snapshot.scope();
    let searcher =
        Searcher::open(Corpus { listed: &listed, ..corpus_of(&scope) }, GitTimeouts::COMMAND, progress);
    (snapshot, searcher)
}

/// Returns the notes that resemble `note`. A private note is refused, as the hits would tell what it says.
fn similar_notes(searcher: &Searcher, scope: &Scope, note: &Path, question: &Question) -> Result<Vec<Hit>> {
    let (tree, id) = scope.note_at(note)?;
    if tree.card(id).is_private {
        return Err(SearchRefusal::PrivateNote.into());
    }
    Ok(searcher.like(note, question, scope.cwd))
}

/// Sets each hit's `project`. A hit that lies in no home memory is from the project that was searched.
fn name_projects(hits: &mut [Hit], home_memories: &[LocatedHomeMemory], scope: &Scope) {
    let disk = scope.workspace.disk();
    // A home memory may be a link, to a project's own folder or to another home memory.
    let folders: Vec<_> =
        home_memories.iter().map(|located| (disk.real_path(&located.home_memory.folder), located)).collect();
    let searched =
        scope.workspace.layout.project_of(scope.named.paths.first().map_or(scope.cwd, PathBuf::as_path));
    for hit in hits {
        let file = disk.real_path(&hit.file);
        let project = folders.iter().find(|(folder, _)| file.starts_with(folder)).map(|(_, it)| it.project());
        hit.project = Some(project.unwrap_or_else(|| PublicText::from_outside(searched.display())));
    }
}
