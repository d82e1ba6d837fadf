//! What each agent and subagent loads, for the viewer. It can also give a file's whole text, so that the part which an
//! agent never sees can be shown.

use std::cmp::Reverse;

use super::Context;
use super::report::BYTES_PER_TOKEN;
use crate::engine::Scope;
use crate::host::{Start, claude};
use crate::loading::{Loaded, at_start, subagent_of, usual_start_folder};
use crate::note::{Mask, PublicText, public};
use crate::ops::lookup::{find_served, is_served};
use crate::rules::{Options, Topic, check_note};
use crate::syntax::Span;
use crate::syntax::text::content_start;
use crate::workspace::imports::read_alone;
use crate::workspace::mask_in_tree;

pub struct Loads {
    pub agents: Vec<AgentLoad>,
    /// The name of each index that no agent loads, with advice on how to get it loaded.
    pub not_loaded: Vec<(PublicText, PublicText)>,
}

pub struct AgentLoad {
    /// A unique id: the agent's name, such as `claude`, or the folder of a subagent's memory.
    pub key: PublicText,
    pub title: PublicText,
    pub is_subagent: bool,
    /// The largest first.
    pub files: Vec<LoadedFile>,
}

pub struct LoadedFile {
    pub name: PublicText,
    pub loaded: Loaded,
}

/// The fix that makes a cut file load whole.
pub struct CutFix {
    /// The file, as a request names a note.
    pub note: PublicText,
    pub rule: &'static str,
    pub title: PublicText,
}

impl Loads {
    /// Lists the agents in use, and then each subagent that loads an index. One that loads nothing is left out.
    pub fn of(scope: &Scope) -> Self {
        let context = Context::of(scope, scope.cwd);
        let load = |key, title, is_subagent, mut files: Vec<Loaded>| {
            files.sort_by_key(|file| Reverse(file.bytes));
            let files =
                files.into_iter().map(|loaded| LoadedFile { name: short_name(scope, &loaded.path), loaded });
            AgentLoad { key, title, is_subagent, files: files.collect() }
        };
        let mut agents: Vec<AgentLoad> = context
            .agents
            .into_iter()
            .map(|agent| {
                load(agent.name.into(), agent.title.into(), /* is_subagent */ false, agent.files)
            })
            .collect();
        let layout = &scope.workspace.layout;
        let project = scope.project();
        let start = layout.start(&project, usual_start_folder(layout, scope.cwd));
        for tree in scope.note_trees() {
            let Some((name, index)) = subagent_of(tree).zip(tree.index()) else { continue };
            let files =
                at_start(scope.workspace, &claude::HOST, &Start { subagent: Some(name), ..start }).files;
            // A subagent's definition may give it another memory folder, or none.
            if files.iter().any(|file| scope.workspace.known_path(&file.path) == tree.note(index).path) {
                let title = PublicText::from_outside(name);
                agents.push(load(scope.name(&tree.root), title, /* is_subagent */ true, files));
            }
        }
        agents.retain(|agent| !agent.files.is_empty());
        let not_loaded = context.not_loaded.into_iter().map(|(index, remedy)| (scope.name(&index), remedy));
        Self { agents, not_loaded: not_loaded.collect() }
    }
}

/// Names a file as `~/…` if it is in the home folder but outside the working folder. Any other has its usual name.
fn short_name(scope: &Scope, path: &std::path::Path) -> PublicText {
    match &scope.workspace.layout.environment.home {
        Some(home) if path.starts_with(home) && !path.starts_with(scope.cwd) => {
            public!("~/{}", PublicText::path(home, path))
        }
        _ => scope.name(path),
    }
}

impl AgentLoad {
    /// Returns the size of the text that loads, without what is cut off.
    pub fn bytes(&self) -> usize {
        self.files.iter().map(|file| file.loaded.text.len()).sum()
    }

    pub fn tokens(&self) -> usize {
        self.bytes() / BYTES_PER_TOKEN
    }

    /// Returns the file that is nearest its limit, or else the largest.
    pub fn fullest(&self) -> Option<&LoadedFile> {
        self.files.iter().min_by_key(|file| Reverse(file.percent()))
    }
}

impl LoadedFile {
    /// Returns how much of its agent's limit the file takes. `None` if it has no limit.
    pub fn percent(&self) -> Option<usize> {
        self.loaded.share.as_ref().map(|share| share.percent)
    }

    /// Returns the fix for the file's cut. Only an index has one, as memls cannot shorten prose.
    pub fn cut_fix(&self, scope: &Scope) -> Option<CutFix> {
        let (tree, id) = find_served(scope, &scope.workspace.known_path(&self.loaded.path))?;
        let options = Options { runs: &|rule| rule.topic == Topic::TruncatedIndex, ..Options::default() };
        check_note(tree, id, options).iter().find_map(|finding| {
            let title = finding.bulk_fix()?.title.clone();
            Some(CutFix { note: scope.name(&tree.note(id).path), rule: finding.rule.name, title })
        })
    }

    /// Returns the whole file, masked. `None` if it is not memory: an import can name any file of the machine.
    pub fn text(&self, scope: &Scope) -> Option<PublicText> {
        let workspace = scope.workspace;
        let path = &self.loaded.path;
        // All of the text after any byte-order mark.
        let whole = |text: &str| Span::new(content_start(text), text.len());
        if let Some((tree, id)) = workspace.find(&workspace.known_path(path)) {
            let note = tree.note(id);
            // An import or a symbolic link can bring any file, such as `.env`, into a tree. `is_served` is false for
            // those.
            return is_served(scope, tree, id).then(|| mask_in_tree(tree, note).shown(whole(&note.text)));
        }
        // The user's own instructions, such as `~/.claude/CLAUDE.md`, lie outside the workspace. A path has a purpose
        // only if a host reads it for its name or place, so a file that is merely imported is not shown.
        let is_user_file = !path.starts_with(scope.cwd) && workspace.layout.purpose_of(path).is_some();
        let note = read_alone(&workspace.layout, path).filter(|_| is_user_file)?;
        // The file is in no tree, so there are no private notes beside it for `mask_in_tree` to hide lines about.
        Some(Mask::of(&note).shown(whole(&note.text)))
    }
}
