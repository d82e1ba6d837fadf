//! The memory folders that hosts keep in the home folder, called home memory, and which project each belongs to. A host
//! names a project's folder by a slug, which for Claude Code is the path with hyphens, as in `-home-me-shop`.

pub mod project_location;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Environment, Host, claude, codex, gemini, hermes, letta, openclaw, project_list};
use crate::disk::Disk;
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::vcs;
pub use project_location::{Presence, ProjectLocation};

/// One folder of memory in the home folder.
#[derive(Clone, Debug)]
pub struct HomeMemory {
    /// The name of the host, such as `claude`.
    pub agent: &'static str,
    pub folder: PathBuf,
    pub owner: Owner,
    pub limit: Limit,
    /// Whether all the Markdown in the folder is memory. An agent's workspace holds other work too.
    pub is_dedicated: bool,
}

/// Whose memory a home memory is.
#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// One project, by its slug.
    Project(String),
    /// One named agent or subagent, in every project.
    Agent(String),
    User,
}

/// Which size limit applies to a home memory.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    None,
    /// Claude Code's limit on how much of `MEMORY.md` it loads.
    Index,
    /// `MEMORY.md` and `USER.md` may each hold this many characters.
    Characters {
        memory_md: usize,
        user_md: usize,
    },
}

/// Why a home memory seems to be an earlier memory of the project at hand.
pub enum Evidence {
    /// It belongs to a worktree of this project's repository.
    Worktree,
    /// Its project had the same folder name, at this path, which is not there now.
    SameName(PathBuf),
    /// Its project is this one, which was at this path before it was renamed.
    FormerPath(PathBuf),
}

/// Finds the home memories, and their projects.
pub struct HomeMemories<'a> {
    environment: &'a Environment,
    disk: &'a Disk,
    /// The paths in `.claude.json`, which can be megabytes long and so is read only when needed.
    claude_projects: OnceCell<Vec<PathBuf>>,
    gemini_projects: OnceCell<BTreeMap<PathBuf, String>>,
}

impl HomeMemory {
    fn new(agent: &'static str, folder: PathBuf, owner: Owner, limit: Limit) -> Self {
        Self { agent, folder, owner, limit, is_dedicated: true }
    }

    /// Whether Gemini CLI keeps this memory. Its slugs cannot be worked out from a path: it records a project's slug
    /// in a list when it first runs there.
    pub fn is_geminis(&self) -> bool {
        self.agent == gemini::HOST.name
    }
}

impl<'a> HomeMemories<'a> {
    pub fn new(environment: &'a Environment, disk: &'a Disk) -> Self {
        Self { environment, disk, claude_projects: OnceCell::new(), gemini_projects: OnceCell::new() }
    }

    /// Returns every home memory that holds anything.
    pub fn all(&self) -> Vec<HomeMemory> {
        let mut home_memories = self.of_projects();
        home_memories.extend(self.of_no_project());
        home_memories.retain(|home_memory| !self.disk.children(&home_memory.folder).is_empty());
        home_memories
    }

    /// Returns the place of each project's home memory, whether or not it has one.
    fn of_projects(&self) -> Vec<HomeMemory> {
        let under = |host: &Host, parent: &str, limit: Limit| -> Vec<HomeMemory> {
            let of_slug = |folder: PathBuf| {
                let owner = Owner::Project(name_of(&folder).to_owned());
                HomeMemory::new(host.name, folder.join("memory"), owner, limit)
            };
            self.children_at_home(host, parent).into_iter().map(of_slug).collect()
        };
        [under(&claude::HOST, "projects", Limit::Index), under(&gemini::HOST, "tmp", Limit::None)].concat()
    }

    /// Lists a folder within the host's own, such as `~/.claude/projects`.
    fn children_at_home(&self, host: &Host, name: &str) -> Vec<PathBuf> {
        self.environment.folder_of(host).map(|own| self.disk.children(&own.join(name))).unwrap_or_default()
    }

    /// Returns the places of the memory that belongs to the user or to one named agent, whether or not they exist.
    fn of_no_project(&self) -> Vec<HomeMemory> {
        let of_user = |host: &Host, name: &str, limit: Limit| {
            Some(HomeMemory::new(host.name, self.environment.folder_of(host)?.join(name), Owner::User, limit))
        };
        let agent_of = |folder: &Path| Owner::Agent(name_of(folder).to_owned());
        let mut home_memories = Vec::from_iter(of_user(&claude::HOST, "memory", Limit::Index));
        for folder in self.children_at_home(&claude::HOST, "agent-memory") {
            home_memories.push(HomeMemory::new(
                claude::HOST.name,
                folder.clone(),
                agent_of(&folder),
                Limit::Index,
            ));
        }
        home_memories.extend(of_user(&codex::HOST, "memories", Limit::None));
        let hermes_limit = Limit::Characters { memory_md: hermes::MEMORY.max, user_md: hermes::USER.max };
        home_memories.extend(of_user(&hermes::HOST, "memories", hermes_limit));
        let openclaw_limit = Limit::Characters { memory_md: openclaw::FILE.max, user_md: openclaw::USER.max };
        // OpenClaw's workspace holds other work too.
        let workspace = of_user(&openclaw::HOST, "workspace", openclaw_limit);
        home_memories.extend(workspace.map(|workspace| HomeMemory { is_dedicated: false, ..workspace }));
        for folder in self.children_at_home(&letta::HOST, "agents") {
            home_memories.push(HomeMemory::new(
                letta::HOST.name,
                folder.join("memory"),
                agent_of(&folder),
                Limit::None,
            ));
        }
        home_memories
    }

    /// Returns the home memories of the project that is, or was, at `path`.
    pub fn of_path(&self, path: &Path) -> Vec<HomeMemory> {
        let path = self.disk.real_path(path);
        self.all().into_iter().filter(|home_memory| self.is_for(home_memory, &path)).collect()
    }

    /// Returns where Gemini keeps the memory of the project at `path`, if it has ever run there.
    pub fn gemini_memory(&self, path: &Path) -> Option<PathBuf> {
        let slug = gemini::slug_of(self.gemini_projects(), &self.disk.real_path(path))?;
        gemini::memory_folder(self.environment, slug)
    }

    /// Whether the host would load this memory for a project at `path`.
    fn is_for(&self, home_memory: &HomeMemory, path: &Path) -> bool {
        match &home_memory.owner {
            Owner::Project(slug) if home_memory.is_geminis() => {
                gemini::slug_of(self.gemini_projects(), path) == Some(slug)
            }
            Owner::Project(slug) => is_slug_of(slug, path),
            _ => false,
        }
    }

    /// Finds the home memory's project. `None` if the memory is the user's or a named agent's. Gemini records the
    /// project's path. Claude Code's slug cannot be turned back into a path, so Claude Code's list of projects, its
    /// sessions and the disk are tried in turn.
    pub fn project_location(&self, home_memory: &HomeMemory) -> Option<ProjectLocation> {
        let Owner::Project(slug) = &home_memory.owner else { return None };
        let slug_folder = parent_of(&home_memory.folder);
        if home_memory.is_geminis() {
            // Gemini records the path in its list of projects, and in a file beside the memory folder.
            let listed = self.gemini_projects().keys().filter(|path| self.is_for(home_memory, path)).cloned();
            let marked = self.disk.text(&slug_folder.join(".project_root")).map(|text| text.trim().into());
            return Some(project_location::of_recorded(self.disk, listed.chain(marked).collect()));
        }
        let mut paths: Vec<PathBuf> =
            self.claude_projects().iter().filter(|path| is_slug_of(slug, path)).cloned().collect();
        paths.extend(self.paths_in_sessions(slug_folder, slug));
        let recorded = project_location::of_recorded(self.disk, paths);
        // A slug that was cut short no longer spells the whole path, so the disk cannot be searched for it.
        if recorded.presence == Presence::Found || slug.len() > claude::MAX_SLUG_BYTES {
            return Some(recorded);
        }
        // Several paths have one slug, and a project at any of them loads this memory.
        let walked = project_location::of_slug(self.disk, slug);
        Some(if walked.presence == Presence::Found || recorded.path.is_none() { walked } else { recorded })
    }

    /// Reads the project's path from the working folder in the first lines of each of the latest sessions. Two
    /// projects can have one slug, as `shop-api` and `shop/api` do.
    fn paths_in_sessions(&self, slug_folder: &Path, slug: &str) -> Vec<PathBuf> {
        const MAX_SESSIONS: usize = 20;
        const MAX_BYTES: u64 = 64 * 1024;
        #[derive(Deserialize)]
        struct Line {
            cwd: PathBuf,
        }
        let mut sessions = self.disk.children(slug_folder);
        sessions.retain(|path| name_of(path).ends_with(".jsonl"));
        sessions.sort_by_cached_key(|path| Reverse(self.disk.modified(path)));
        let project_of = |session: &PathBuf| {
            let text = self.disk.read_start_lossy(session, MAX_BYTES)?;
            let mut lines = text.lines().filter_map(|line| serde_json::from_str::<Line>(line).ok());
            // A session may have started in a folder below the project's top.
            lines.find_map(|line| {
                line.cwd.ancestors().find(|ancestor| is_slug_of(slug, ancestor)).map(Path::to_owned)
            })
        };
        sessions.iter().take(MAX_SESSIONS).filter_map(project_of).collect()
    }

    /// Returns the home memories with notes that the project in `checkout` seems to have left behind: the memories
    /// of its worktrees, and those from before the project was moved. `former_paths` are its known earlier places.
    pub fn stranded(&self, checkout: &Path, former_paths: &[PathBuf]) -> Vec<(HomeMemory, Evidence)> {
        let main = self.disk.real_path(&vcs::main_checkout(self.disk, checkout));
        let worktrees = vcs::linked_worktrees(self.disk, &main);
        // Claude Code makes worktrees in `.claude/worktrees/`. The start of a slug shows one of those, even after git
        // has forgotten the worktree.
        let own_worktrees = claude::slug(&main.join(".claude/worktrees/").to_string_lossy());
        // How the slug of a project with the same folder name ends, such as `-shop`.
        let ending = format!("-{}", claude::slug(name_of(&main)));
        let has_notes = |home_memory: &HomeMemory| {
            self.disk.children(&home_memory.folder).iter().any(|child| is_markdown(name_of(child)))
        };
        let evidence = |home_memory: &HomeMemory| {
            let Owner::Project(slug) = &home_memory.owner else { return None };
            if slug.starts_with(&own_worktrees) || worktrees.iter().any(|path| self.is_for(home_memory, path))
            {
                return has_notes(home_memory).then_some(Evidence::Worktree);
            }
            let is_former = |path: &&PathBuf| self.is_for(home_memory, path) && self.disk.is_missing(path);
            if let Some(path) = former_paths.iter().find(is_former) {
                return has_notes(home_memory).then(|| Evidence::FormerPath(path.clone()));
            }
            // Most home memories are ruled out by their names, with no file read.
            // Gemini's slug is not the path, so it rules nothing out.
            if !(home_memory.is_geminis() || slug.ends_with(&ending)) || !has_notes(home_memory) {
                return None;
            }
            let path = self.project_location(home_memory)?.path?;
            (name_of(&path) == name_of(&main) && self.disk.is_missing(&path))
                .then_some(Evidence::SameName(path))
        };
        let judged = |home_memory: HomeMemory| evidence(&home_memory).map(|why| (home_memory, why));
        self.of_projects().into_iter().filter_map(judged).collect()
    }

    fn claude_projects(&self) -> &[PathBuf] {
        self.claude_projects.get_or_init(|| {
            let files = claude::project_lists(self.environment).into_iter();
            files.flat_map(|file| project_list::read::<IgnoredAny>(self.disk, &file).into_keys()).collect()
        })
    }

    fn gemini_projects(&self) -> &BTreeMap<PathBuf, String> {
        self.gemini_projects.get_or_init(|| gemini::project_slugs(self.environment, self.disk))
    }
}

/// Whether `slug` is Claude Code's slug for the project at `path`.
fn is_slug_of(slug: &str, path: &Path) -> bool {
    let expected = claude::project_slug(path);
    // Claude Code keeps the letter case in which the path was given, and Windows accepts a path in any case.
    if cfg!(windows) { slug.eq_ignore_ascii_case(&expected) } else { slug == expected }
}
