//! Chooses the tree to write to, for a client that has no way to name one, such as an agent that uses MCP.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::error::NotesRefusal;
use crate::dialect::tiers::Tier;
use crate::engine::{Scope, Target};
use crate::host::{HOSTS, Host, INDEX_REASON, claude};
use crate::loading::triggers::declared_triggers;
use crate::loading::{is_subagents, would_load};
use crate::note::{INDEX_NAME, Kind, record};
use crate::ops::error::Result;
use crate::ops::lookup::named_note;
use crate::syntax::paths::{name_of, parent_of};
use crate::workspace::Tree;
use crate::workspace::usual_folders::{USUAL_FOLDERS, is_other_tools_folder};

/// A tree that lies deeper in the project is likely a package's or a test's.
const MAX_TREE_DEPTH: usize = 2;

/// Returns the file of the note that `name` means, and the target under which an operation finds it.
pub fn of_note(scope: &Scope, name: &str) -> Result<(PathBuf, Target)> {
    let (tree, id) = named_note(scope, name)?;
    // A target names a memory folder, which a tree that is not dedicated lacks. With the default target, the operation
    // picks the tree itself, from the note's path.
    let target = if tree.is_dedicated { target_at(scope, &tree.root) } else { Target::default() };
    Ok((tree.note(id).path.clone(), target))
}

/// Like `of_note`, for a note that is to be archived or superseded. It refuses a journal, as either would add a file
/// beside it, outside any memory folder. It also refuses a note that declares a trigger.
pub fn of_note_to_retire(scope: &Scope, name: &str) -> Result<(PathBuf, Target)> {
    let (tree, id) = named_note(scope, name)?;
    if tree.card(id).is_journal {
        return Err(NotesRefusal::RetiresJournal(scope.name(&tree.note(id).path)).into());
    }
    if !declared_triggers(tree, id, &scope.project()).is_empty() {
        return Err(NotesRefusal::DropsTrigger(scope.name(&tree.note(id).path)).into());
    }
    of_note(scope, name)
}

/// Returns where a new note goes: into the project's own memory, else into the folder that the agent keeps for
/// the project at home. `client` is what the agent calls itself, such as `claude-code`.
pub fn for_new_note(scope: &Scope, client: &str) -> Target {
    let client = client.to_lowercase();
    let host = HOSTS.iter().find(|host| client.contains(host.name));
    let loaded_by_agent = || host.and_then(|host| home_memory_loaded_by(scope, host));
    let in_use_at_home = || claude_memory(scope).filter(|root| scope.workspace.tree(root).is_some());
    let usual =
        || scope.first_existing_folder(&USUAL_FOLDERS).unwrap_or(scope.project().join(".claude/memory"));
    target_at(
        scope,
        &project_memory_root(scope).or_else(loaded_by_agent).or_else(in_use_at_home).unwrap_or_else(usual),
    )
}

/// Of several trees, prefers one that an agent loads, then the one nearest the top, then the largest.
fn project_memory_root(scope: &Scope) -> Option<PathBuf> {
    let workspace = scope.workspace;
    let project = scope.project();
    let included = &workspace.layout.settings_at(&project).include;
    // A tree takes new notes if it is a memory folder that is not another tool's, such as Serena's, or else has a
    // `MEMORY.md`. Decision logs, a subagent's memory and folders of coding guidelines (`Tier`) are for other things.
    // Another tool's folder counts as the project's own once the settings `include` it.
    let takes_notes = |tree: &&Tree| {
        let has_notes = || tree.notes().any(|note| matches!(note.card.kind, Kind::Note | Kind::Index));
        let is_projects_own =
            tree.is_dedicated && (!is_other_tools_folder(&tree.root) || included.contains(&tree.root));
        (is_projects_own || (tree.index().is_some() && has_notes()))
            && !record::is_log_folder(&tree.root)
            && !is_subagents(tree)
            && Tier::of_folder_name(name_of(&tree.root)).is_none()
    };
    let ranked = workspace.note_trees().filter(takes_notes).filter_map(|tree| {
        let depth = match tree.root.strip_prefix(&project) {
            // A folder that the settings `include` qualifies wherever it lies, and ranks as if at the greatest depth
            // that is allowed.
            _ if included.contains(&tree.root) => MAX_TREE_DEPTH,
            Ok(below) if !workspace.layout.roots.home_memory.contains(&tree.root) => below.iter().count(),
            // It is outside the project, or is home memory, which `for_new_note` tries later.
            _ => return None,
        };
        let is_loaded = would_load(workspace, &project, &tree.root.join(INDEX_NAME));
        // A tree that an agent loads is in use, however deep it lies.
        (is_loaded || depth <= MAX_TREE_DEPTH).then_some((!is_loaded, depth, Reverse(tree.len()), &tree.root))
    });
    ranked.min().map(|(.., root)| root.clone())
}

/// Returns the host's folder at home whose index it loads in this project. It need not exist yet.
fn home_memory_loaded_by(scope: &Scope, host: &Host) -> Option<PathBuf> {
    let layout = &scope.workspace.layout;
    let project = scope.project();
    // These are the files that the host loads when it starts with the project's top as its working folder.
    // `INDEX_REASON` marks each `MEMORY.md` among them that lists notes.
    let sources = (host.loads)(&layout.start(&project, &project));
    let indexes = sources.iter().filter(|source| source.reason == INDEX_REASON);
    let mut folders = indexes.map(|source| parent_of(&source.path));
    folders.find(|folder| layout.roots.home_memory.iter().any(|home| home == folder)).map(Path::to_owned)
}

/// Returns the folder at home in which Claude Code keeps this project's memory.
fn claude_memory(scope: &Scope) -> Option<PathBuf> {
    claude::project_memory(&scope.workspace.layout.environment, scope.workspace.disk(), scope.cwd)
}

/// Returns the target for the tree at `root`, with `home` set if that is Claude Code's home memory.
fn target_at(scope: &Scope, root: &Path) -> Target {
    Target { root: Some(root.to_owned()), home: claude_memory(scope).as_deref() == Some(root) }
}
