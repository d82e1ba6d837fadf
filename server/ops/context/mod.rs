//! Says what each agent loads at start. The command line and the editors show the same report.
//!
//! | Module | Job |
//! |---|---|
//! | `report` | Renders a `Context` as text and as JSON |
//! | `loads` | The same in the form that the viewer shows |
//! | `cursor_rule` | Writes what the other agents load into a Cursor rule |
//! | `triggers` | Lists the triggers that hold |
//! | `replay` | Tries those triggers on past sessions |
//! | `error` | Why the request failed |

pub mod cursor_rule;
mod error;
pub mod loads;
pub mod replay;
pub mod report;
pub mod triggers;

use error::ContextError;

use std::path::{Path, PathBuf};

use super::error::Result;
use super::init;
use crate::engine::{Extent, OpenOptions, Scope, Snapshot};
use crate::host::Environment;
use crate::host::{self, HOSTS, Host, INDEX_REASON, SKILL_REASON, Start, claude};
use crate::loading::{
    AtStart, FORMAT_REASONS, Loaded, Skipped, at_start, is_subagents, memory_files, names_path, not_loaded,
    union, usual_start_folder,
};
use crate::note::{PublicText, public_struct};
use crate::syntax::paths::{name_of, parent_of, relative_to};
use crate::write::warnings::{self, Warning};

/// An index whose path has more parts than `.claude/memory/MEMORY.md` lies deep in the project.
const MAX_INDEX_PATH_PARTS: usize = 3;

/// The arguments of `memls context`. With no agent or subagent, it covers all agents in use.
#[derive(Default)]
pub struct Request {
    /// The folder that the agent starts in.
    pub path: Option<PathBuf>,
    pub agent: Option<String>,
    pub subagent: Option<String>,
}

/// What loads at the start of a session in one folder.
pub struct Context {
    /// What the chosen agent loads. With no agent chosen, this has what any agent in use loads, and also the notes that
    /// the tools of a note format load at start, such as those with `relevance: always`.
    pub files: Vec<Loaded>,
    /// With no agent chosen, every `MEMORY.md` that applies here, whether or not an agent loads it.
    pub indexes: Vec<Loaded>,
    /// The chosen agent, or those in use.
    pub agents: Vec<Agent>,
    /// Whether the request named an agent or a subagent.
    pub is_for_named_agent: bool,
    /// The indexes that no agent loads or is told to read, each with advice on how to get it loaded.
    pub not_loaded: Vec<(PathBuf, PublicText)>,
    /// The indexes that no agent loads, but that instructions name.
    pub told_to_read: Vec<NamedIndex>,
    /// The subagents that have memory here.
    pub subagents: Vec<PublicText>,
    /// The folder to which the paths in the report are relative.
    pub base: PathBuf,
    /// Where Claude Code keeps the project's memory.
    pub project_memory: Option<PathBuf>,
    pub warnings: Vec<Warning>,
}

pub struct Agent {
    pub name: &'static str,
    pub title: &'static str,
    pub files: Vec<Loaded>,
    pub skipped: Vec<Skipped>,
    /// Whether the agent runs memls's hooks when started at the project's top, but not when started in this subfolder.
    pub loses_hooks: bool,
}

/// An index that an agent does not load, but is told to read.
pub struct NamedIndex {
    pub index: PathBuf,
    /// The agent's title.
    pub agent: &'static str,
    /// The loaded file that names the index.
    pub file: PathBuf,
}

public_struct!(NamedIndex: index, agent, file);
public_struct!(Context: files, indexes, agents, is_for_named_agent, not_loaded, told_to_read, subagents, base, project_memory, warnings);
public_struct!(Agent: name, title, files, skipped, loses_hooks);

/// Returns the names that `--agent` takes.
pub fn agent_names() -> Vec<&'static str> {
    HOSTS.iter().map(|host| host.name).collect()
}

/// Returns the options that read all that an agent may load if it starts in `path`, or in the working folder. That
/// includes home memory.
pub(super) fn open_options(path: &Option<PathBuf>) -> OpenOptions {
    OpenOptions {
        extent: Extent::WholeProject,
        ..OpenOptions::of_paths(path.as_slice().to_vec(), /* home */ true)
    }
}

/// Returns the folder that the agent starts in: the named one, that of a named file, or the working folder.
pub(super) fn start_folder(scope: &Scope) -> PathBuf {
    let path = scope.named.paths.first().map_or(scope.cwd, |path| path);
    if scope.workspace.disk().is_folder(path) { path } else { parent_of(path) }.to_owned()
}

impl Request {
    /// Reports on all agents in use, or on the one that is named. A subagent with no agent named is Claude Code's.
    pub fn run(&self, environment: &Environment) -> Result<Context> {
        let snapshot = Snapshot::open(environment, &open_options(&self.path))?;
        let scope = snapshot.scope();
        let layout = &snapshot.workspace.layout;
        let folder = start_folder(&scope);
        let context = Context::of(&scope, &folder);
        let named = self.agent.as_deref().and_then(host::by_name);
        let Some(host) = named.or(self.subagent.is_some().then_some(&claude::HOST)) else {
            return Ok(context);
        };
        let project = layout.project_of(&folder);
        let start = layout.start(&project, usual_start_folder(layout, &folder));
        let start = Start { subagent: self.subagent.as_deref(), ..start };
        let agent = Agent::of(&scope, host, &start);
        // A subagent exists only if it loads some file that the main agent does not.
        if let Some(name) = &self.subagent
            && host.name == claude::HOST.name
        {
            let main_agents_files: Vec<PathBuf> = (host.loads)(&Start { subagent: None, ..start })
                .into_iter()
                .map(|source| source.path)
                .collect();
            let loads_own_file = (host.loads)(&start)
                .iter()
                .any(|source| layout.disk.exists(&source.path) && !main_agents_files.contains(&source.path));
            if !loads_own_file {
                return Err(ContextError::NoSubagent(name.clone()).into());
            }
        }
        Ok(Context {
            files: agent.files.clone(),
            agents: vec![agent],
            indexes: Vec::new(),
            is_for_named_agent: true,
            subagents: Vec::new(),
            ..context
        })
    }
}

impl Agent {
    /// If `folder` is in Claude Code's home memory for a project, returns that agent with just its index. No agent
    /// starts in such a folder, so whoever asks there means that memory.
    fn of_home_memory(scope: &Scope, folder: &Path) -> Option<Self> {
        let projects = scope.workspace.layout.environment.folder_of(&claude::HOST)?.join("projects");
        let tree = folder
            .ancestors()
            .find_map(|root| scope.workspace.tree(root))
            .filter(|tree| tree.root.starts_with(projects))?;
        let files = vec![crate::loading::index(tree, tree.note(tree.index()?))];
        Some(Self {
            name: claude::HOST.name,
            title: claude::HOST.title,
            files,
            skipped: Vec::new(),
            loses_hooks: false,
        })
    }

    fn of(scope: &Scope, host: &Host, start: &Start) -> Self {
        let AtStart { files, skipped } = at_start(scope.workspace, host, start);
        Self {
            name: host.name,
            title: host.title,
            files,
            skipped,
            loses_hooks: init::loses_hooks(scope, host, start),
        }
    }

    /// Returns the first of this agent's files whose text has the path of `index`.
    fn mention_of(&self, project: &Path, index: &Path) -> Option<NamedIndex> {
        let names_index = |file: &&Loaded| {
            [project, parent_of(&file.path)]
                .iter()
                .any(|from| names_path(&file.text, &relative_to(from, index)))
        };
        let file = self.files.iter().find(names_index)?;
        Some(NamedIndex { index: index.to_owned(), agent: self.title, file: file.path.clone() })
    }
}

impl Context {
    /// Works out what the agents in use load, and which indexes none of them does. `folder` is where they start. An
    /// editor with nothing open passes an empty path, and gets an empty result.
    pub fn of(scope: &Scope, folder: &Path) -> Self {
        let workspace = scope.workspace;
        let layout = &scope.workspace.layout;
        let mut context = Self {
            files: Vec::new(),
            indexes: Vec::new(),
            agents: Vec::new(),
            is_for_named_agent: false,
            not_loaded: Vec::new(),
            told_to_read: Vec::new(),
            subagents: Vec::new(),
            base: scope.cwd.to_owned(),
            project_memory: None,
            warnings: warnings::unread_files(scope),
        };
        if folder.is_absolute() {
            let project = layout.project_of(folder);
            let start = layout.start(&project, usual_start_folder(layout, folder));
            context.agents = match Agent::of_home_memory(scope, folder) {
                Some(agent) => vec![agent],
                None => host::hosts_in_use(&start)
                    .into_iter()
                    .map(|host| Agent::of(scope, host, &start))
                    .collect(),
            };
            let memory = memory_files(workspace, folder);
            // Skills are left out. Only their names and descriptions load, and the report has them under each agent.
            let by_agents = context
                .agents
                .iter()
                .flat_map(|agent| &agent.files)
                .filter(|file| file.reason != SKILL_REASON);
            // A file's `reason` says why it loads. With one of `FORMAT_REASONS`, the tools of the note's format load
            // it, and not the agent itself.
            let by_formats = memory.iter().filter(|file| FORMAT_REASONS.contains(&file.reason));
            context.files = union(&layout.disk, by_agents.chain(by_formats));
            context.indexes = memory.into_iter().filter(|file| file.reason == INDEX_REASON).collect();
            let mut indexes = not_loaded(workspace, folder);
            indexes.retain(|index| {
                !context.agents.iter().flat_map(|agent| &agent.files).any(|file| file.path == *index)
            });
            // Memory deep in the project belongs to a sample, a test or a package that is not being worked in.
            let is_deep = |index: &Path, top: &Path| {
                index.strip_prefix(top).map_or(true, |below| below.iter().count() > MAX_INDEX_PATH_PARTS)
            };
            indexes.retain(|index| {
                // An index stays if it is outside the project, or near its top, or near the folder where the agent
                // starts.
                !index.starts_with(&project) || !is_deep(index, &project) || !is_deep(index, folder)
            });
            for index in indexes {
                let mentions: Vec<NamedIndex> =
                    context.agents.iter().filter_map(|agent| agent.mention_of(&project, &index)).collect();
                if mentions.is_empty() {
                    let remedy = remedy(scope, &start, &index);
                    context.not_loaded.push((index, remedy));
                }
                context.told_to_read.extend(mentions);
            }
            let subagents = workspace.trees().filter(|tree| is_subagents(tree) && tree.index().is_some());
            context.subagents = subagents.map(|tree| PublicText::from_outside(name_of(&tree.root))).collect();
            context.project_memory = claude::project_memory(&layout.environment, &layout.disk, folder);
        }
        context
    }
}

/// Says how to get `index` loaded. `init` is advised only where its own plan shows that it would do that.
fn remedy(scope: &Scope, start: &Start, index: &Path) -> PublicText {
    if !index.starts_with(start.project) {
        return "Import it from a CLAUDE.md.".into();
    }
    let in_use = host::hosts_in_use(&Start { folder: start.project, ..*start });
    // Whether `init` would add a line that makes this host load the index.
    let would_lead = |host| init::would_lead_to(scope, start.project, host, index);
    // With no agent in use, the user may name any host that `init` can set up, which is any with `wiring`. So the
    // advice to use `--agent` must hold for all of those hosts.
    if in_use.iter().copied().any(would_lead) {
        "`memls init` sets that up.".into()
    } else if in_use.is_empty() && HOSTS.iter().copied().filter(|host| host.wiring.is_some()).all(would_lead)
    {
        "`memls init --agent NAME` sets that up.".into()
    } else if scope.workspace.layout.git_ignores(index) {
        "As git ignores it, name it in a personal instruction file that git ignores too.".into()
    } else {
        "Name it near the top of an instruction file that your agent loads.".into()
    }
}
