//! Writes a note for an agent, which did not choose the folder and so must hear if no agent will load it.

use super::new_note::WriteNote;
use crate::engine::{OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::loading::{is_subagents, would_load};
use crate::note::{INDEX_NAME, public};
use crate::ops::error::Result;
use crate::ops::{Operation, Planned};

/// The operation behind MCP's `save_memory`. It writes what `WriteNote` does, and adds a remark if no agent loads the
/// tree.
pub struct SaveNote {
    pub write: WriteNote,
}

impl Operation for SaveNote {
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        self.write.open_options(environment, target)
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        let mut planned = self.write.plan(scope)?;
        let tree = scope.tree_for_new_note()?;
        // For a new tree, `WriteNote` has already said if no agent loads it. A subagent's memory, and a tree that sorts
        // its notes by state as Open Forge does, are not loaded through the main agent's `MEMORY.md`.
        if tree.is_empty() || is_subagents(&tree) || tree.traits().has_states {
            return Ok(planned);
        }
        let workspace = scope.workspace;
        let index = tree.root.join(INDEX_NAME);
        // An agent that has no `@path` imports, such as Codex, is instead told by a sentence in its instruction file
        // to read the index.
        if !would_load(workspace, scope.cwd, &index) && !workspace.layout.is_named_by_instructions(&index) {
            let root = scope.name(&tree.root);
            planned
                .remarks
                .push(public!("No agent loads {}/ at its start. `memls init` sets that up.", root));
        }
        Ok(planned)
    }
}
