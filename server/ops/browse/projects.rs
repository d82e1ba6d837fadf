//! Lists the memory that agents keep in the home folder, for all of a user's projects.

use std::path::PathBuf;

use crate::dialect::claude;
use crate::disk::Disk;
use crate::engine::{ExtraTree, OpenOptions, Snapshot};
use crate::history::History;
use crate::host::Environment;
use crate::host::home_memory::{HomeMemories, Limit, Presence, ProjectLocation};
use crate::note::{PublicText, public, public_struct};
use crate::ops::error::Result;
use crate::ops::home_memories::LocatedHomeMemory;
use crate::refactor::adopt::{RECORD_NAME, Record, adopt};
use crate::rules::{Options, check_tree};
use crate::syntax::position::Unit;
use crate::workspace::{Layout, Severity, Tree, Workspace};

/// One home memory folder, as `memls projects` and the viewer list it.
#[derive(serde::Serialize)]
pub struct Row {
    pub agent: &'static str,
    /// The project's path, else the host's name for it, or whose memory this is.
    pub project: PublicText,
    pub project_path: Option<PublicText>,
    /// `found`, `gone` or `unknown`. `None` for memory that belongs to no one project.
    pub project_state: Option<&'static str>,
    /// The other projects that the agent has used this memory for.
    pub shared_with: Vec<PublicText>,
    /// The folder's path.
    pub memory: PublicText,
    pub notes: usize,
    pub last_change: Option<PublicText>,
    pub errors: usize,
    /// How much of the agent's size limit the memory takes. `None` if the agent has no limit.
    pub percent_full: Option<usize>,
}

public_struct!(Row: agent, project, project_path, project_state, shared_with, memory, notes, last_change, errors, percent_full);

impl Row {
    /// Whether the folder of the memory's project no longer exists.
    pub fn is_gone(&self) -> bool {
        self.project_state == Some("gone")
    }
}

impl LocatedHomeMemory {
    /// Returns the trees in this home memory. Real paths are compared, as its folder may be a symbolic link to a
    /// project's own memory folder or to another home memory.
    fn trees<'a>(&self, workspace: &'a Workspace) -> Vec<&'a Tree> {
        let real = workspace.disk().real_path(&self.home_memory.folder);
        workspace.trees().filter(|tree| tree.real_root.starts_with(&real)).collect()
    }

    /// Returns `None` if the home memory has no Markdown.
    fn row(&self, workspace: &Workspace) -> Option<Row> {
        let trees = self.trees(workspace);
        let files: Vec<_> = trees.iter().flat_map(|tree| tree.notes()).collect();
        let last_change = files.iter().filter_map(|note| workspace.disk().modified(&note.path)).max();
        let last_change = last_change.and_then(|time| jiff::ZonedDateTime::try_from(time).ok());
        // Agents that limit characters keep the memory itself in `MEMORY.md`, so there it counts as a note, not as an
        // index.
        let is_prose = matches!(self.home_memory.limit, Limit::Characters { .. });
        let state = |location: &ProjectLocation| match location.presence {
            Presence::Found => "found",
            Presence::Gone => "gone",
            Presence::Unknown => "unknown",
        };
        let shared_with = self.project_location.iter().flat_map(|it| &it.shared_with);
        (!files.is_empty()).then(|| Row {
            agent: self.home_memory.agent,
            project: self.project(),
            project_path: self.project_path(),
            project_state: self.project_location.as_ref().map(state),
            shared_with: shared_with.map(|path| PublicText::from_outside(path.display())).collect(),
            memory: PublicText::from_outside(self.home_memory.folder.display()),
            // A list is `MEMORY.md` or another index.
            notes: files.iter().filter(|note| is_prose || !note.card.kind.is_list()).count(),
            last_change: last_change.map(|time| public!("{}", time.date())),
            errors: trees.iter().map(|tree| count_errors(tree)).sum(),
            percent_full: self.percent_full(workspace.disk(), &trees),
        })
    }

    /// Returns how much of the agent's limit `MEMORY.md` takes. If the agent limits the characters of several files
    /// instead, returns the figure of the fullest file.
    fn percent_full(&self, disk: &Disk, trees: &[&Tree]) -> Option<usize> {
        match self.home_memory.limit {
            Limit::None => None,
            Limit::Index => {
                let tree = trees.first()?;
                Some(claude::load(tree.note(tree.index()?), tree.settings.index_limits).percent)
            }
            Limit::Characters { memory_md, user_md } => {
                let length =
                    |name| Some(Unit::Char.measure(&disk.text(&self.home_memory.folder.join(name))?));
                let percent = |name, max_chars: usize| Some(length(name)? * 100 / max_chars);
                percent("MEMORY.md", memory_md).max(percent("USER.md", user_md))
            }
        }
    }
}

fn count_errors(tree: &Tree) -> usize {
    let checked = check_tree(tree, &tree.ids_by_path(), Options::default());
    let findings = checked.into_iter().flat_map(|(_, findings)| findings);
    findings.filter(|finding| finding.severity == Severity::Error).count()
}

/// Returns a row for each home memory, the last changed first.
pub fn list(environment: &Environment) -> Result<Vec<Row>> {
    let all = LocatedHomeMemory::all(environment)?;
    if all.is_empty() {
        return Ok(Vec::new());
    }
    let mut options = OpenOptions::default();
    LocatedHomeMemory::add_to(&all, &mut options.named);
    // A tree's `owner` is the project whose settings give the secret patterns for masking it. The list shows no text of
    // a note, so the owners are dropped, and one project's broken settings cannot make the whole list fail.
    options.named.more_trees.iter_mut().for_each(|tree| tree.owner = None);
    let snapshot = Snapshot::open(environment, &options)?;
    let mut rows: Vec<Row> = all.iter().filter_map(|located| located.row(&snapshot.workspace)).collect();
    rows.sort_by(|a, b| b.last_change.cmp(&a.last_change));

    Ok(rows)
}

/// All the home memories, for the viewer. One is *stranded* if it seems to be this project's memory from before a move,
/// which no agent loads now.
pub struct Overview {
    /// The stranded ones come first.
    pub rows: Vec<Row>,
    /// The folder of each home memory that is stranded.
    pub stranded: Vec<PublicText>,
    /// The folder of each home memory that this project has adopted, with nothing new in it since.
    pub adopted: Vec<PublicText>,
}

impl Overview {
    pub fn read(environment: &Environment) -> Result<Self> {
        let disk = Disk::default();
        let project = &environment.cwd;
        let former_paths =
            History::open(&Layout::new(environment.clone(), Vec::new()), project).former_paths();
        let home_memories =
            HomeMemories::new(environment, &disk).stranded(project, &former_paths.unwrap_or_default());
        let stranded: Vec<_> = home_memories
            .iter()
            .map(|(memory, _)| PublicText::from_outside(memory.folder.display()))
            .collect();
        let mut rows = list(environment)?;
        rows.sort_by_key(|row| !stranded.contains(&row.memory));
        let mut overview = Self { rows, stranded, adopted: Vec::new() };
        let left_behind = overview.rows.iter().filter(|row| overview.is_left_behind(row));
        overview.adopted =
            adopted_among(environment, left_behind.map(|row| PathBuf::from(&*row.memory)).collect())?;
        Ok(overview)
    }

    /// Whether no agent loads the row's memory any more, so that this project might adopt it.
    pub fn is_left_behind(&self, row: &Row) -> bool {
        row.is_gone() || self.stranded.contains(&row.memory)
    }
}

/// Returns those of the memory folders that have nothing to add to one of this project's trees.
fn adopted_among(environment: &Environment, folders: Vec<PathBuf>) -> Result<Vec<PublicText>> {
    if folders.is_empty() {
        return Ok(Vec::new());
    }
    let mut options = OpenOptions { home: true, ..OpenOptions::default() };
    // As in `memls adopt`, this project's secret patterns mask the notes, or their hashes would differ.
    let as_source = |root: &PathBuf| ExtraTree { root: root.clone(), owner: Some(environment.cwd.clone()) };
    options.named.more_trees = folders.iter().map(as_source).collect();
    let snapshot = Snapshot::open(environment, &options)?;
    let (sources, own_trees): (Vec<&Tree>, Vec<&Tree>) =
        snapshot.workspace.trees().partition(|tree| folders.contains(&tree.root));
    let receivers: Vec<(&Tree, Record)> =
        own_trees.into_iter().filter_map(|tree| Some((tree, record_of_receiver(tree)?))).collect();
    let adopted = sources.into_iter().filter(|source| {
        let mut adoptions = receivers.iter().filter_map(|(tree, record)| adopt(tree, source, record).ok());
        adoptions.any(|adoption| adoption.change.is_empty())
    });
    Ok(adopted.map(|source| PublicText::from_outside(source.root.display())).collect())
}

/// Returns the tree's record if it has one. Home memory, where `memls adopt` copies to by default, counts without one.
fn record_of_receiver(tree: &Tree) -> Option<Record> {
    match tree.disk.text(&tree.path_of(RECORD_NAME)) {
        Some(text) => Record::parse(&text).ok(),
        None if tree.layout.is_home_memory(&tree.root) => Some(Record::default()),
        None => None,
    }
}
