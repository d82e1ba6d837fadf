//! Copies memory that was left behind, by a moved project or a worktree, into this project's.

use std::path::{Path, PathBuf};

use super::error::NotesError;
use super::error::NotesRefusal;
use crate::dialect::claude::load;
use crate::disk::{Disk, resolve_given};
use crate::engine::{ExtraTree, Named, OpenError, OpenOptions, Scope, Target};
use crate::host::Environment;
use crate::host::home_memory::HomeMemories;
use crate::note::{INDEX_NAME, PublicText, counted, public};
use crate::ops::error::{Error, Result};
use crate::ops::operation::home_memory;
use crate::ops::select::SelectError;
use crate::ops::{Operation, Planned};
use crate::refactor::adopt::{Adoption, NameClash, RECORD_NAME, Record, adopt};
use crate::syntax::paths::{name_of, parent_of};
use crate::vcs;
use crate::workspace::{Layout, Tree, unreached};
use crate::write::state_file::StateFile;

pub struct Adopt {
    /// A memory folder, the folder that holds one, or the path that a project has or had.
    pub folder: PathBuf,
}

impl Operation for Adopt {
    /// Reads the source, and the folder that receives it: the one that `--root` names, Gemini CLI's for this project if
    /// the source is Gemini's, or else Claude Code's.
    fn open_options(&self, environment: &Environment, target: &Target) -> Result<OpenOptions> {
        let disk = Disk::default();
        let home_memories = HomeMemories::new(environment, &disk);
        let cwd = environment.cwd.clone();
        let source = self.source(&home_memories, &disk, &cwd)?;
        let real_source = disk.real_path(&source);
        let is_geminis =
            || home_memories.all().iter().any(|memory| memory.is_geminis() && memory.folder == source);
        let root = match &target.root {
            Some(root) => resolve_given(&cwd, root),
            // `--home` asks for Claude Code's folder, whoever the source belongs to.
            None if !target.home && is_geminis() => {
                // Gemini CLI may have been started in any folder from here up to the checkout's top.
                let up_to_top = cwd
                    .ancestors()
                    .take_while(|folder| folder.starts_with(vcs::checkout_of(&disk, &cwd).unwrap_or(&cwd)));
                up_to_top
                    .filter_map(|folder| home_memories.gemini_memory(folder))
                    .next()
                    .ok_or(NotesError::NoGeminiMemory)?
            }
            // This is Claude Code's memory folder for the project.
            None => home_memory(environment)?,
        };
        let real_root = disk.real_path(&root);
        if real_root.starts_with(&real_source) || real_source.starts_with(&real_root) {
            return Err(NotesError::AdoptsItself(source).into());
        }
        // `owner` names the project whose secret patterns mask the source's notes, which here is this project.
        let more_trees = vec![ExtraTree { root: source, owner: Some(cwd) }];
        Ok(OpenOptions {
            named: Named { root: Some(root), more_trees, ..Named::default() },
            ..OpenOptions::default()
        })
    }

    fn plan(&self, scope: &Scope) -> Result<Planned> {
        // `open_options` named the receiving folder as the root, and the source as the one extra tree.
        let (Some(root), [ExtraTree { root: source, .. }]) = (&scope.named.root, &*scope.named.more_trees)
        else {
            // This cannot happen with the options from `open_options`.
            return Err(SelectError::NoMemory.into());
        };
        let source =
            scope.workspace.tree(source).ok_or_else(|| NotesError::NothingToAdopt(self.folder.clone()))?;
        let record_file = StateFile::read(root.join(RECORD_NAME), scope.workspace.disk())?;
        let record = Record::parse(record_file.text().unwrap_or_default()).map_err(Error::failed)?;
        let adoption = adopt(&scope.workspace.tree_or_new(root), source, &record)?;
        let mut remarks = remarks(scope, source, &adoption);
        remarks.extend(check_exposure(scope, source, &adoption)?);
        let mut planned = Planned::new(adoption.change, remarks);
        if adoption.record != record {
            planned.change.files.extend(record_file.set(Some(adoption.record.text())));
        }
        // Git-ignored text may be written where git sees it only in files that the user named. `check_exposure` has
        // judged every file already, so all of them count as named.
        planned.allow_ignored_text_anywhere();
        Ok(planned)
    }
}

impl Adopt {
    /// Returns the memory folder that the user means.
    fn source(&self, home_memories: &HomeMemories, disk: &Disk, cwd: &Path) -> Result<PathBuf> {
        let given = resolve_given(cwd, &self.folder);
        // The path may be that of a project, even one that is gone, for which an agent keeps memory in the home folder.
        if let Some(home_memory) = home_memories.of_path(&given).into_iter().next() {
            return Ok(home_memory.folder);
        }
        if !disk.exists(&given) {
            return Err(OpenError::Missing(self.folder.clone()).into());
        }
        // A project may have a `MEMORY.md` at its top, and must not be copied whole for that.
        let has_index = disk.exists(&given.join(INDEX_NAME)) && !vcs::is_checkout(disk, &given);
        let is_memory = has_index
            || name_of(&given) == "memory"
            || home_memories.all().iter().any(|memory| memory.folder == given);
        let inside = ["memory", ".claude/memory"].map(|name| given.join(name));
        let source =
            if is_memory { Some(given) } else { inside.into_iter().find(|folder| disk.is_folder(folder)) };
        source
            .filter(|folder| disk.is_folder(folder))
            .ok_or_else(|| NotesError::NothingToAdopt(self.folder.clone()).into())
    }
}

/// Tells the user what clashed, what was left out, and what the index now needs.
fn remarks(scope: &Scope, source: &Tree, adoption: &Adoption) -> Vec<PublicText> {
    let tree = &adoption.tree;
    let name = |rel: &String| PublicText::from_outside(rel);
    let mut remarks = Vec::new();
    for NameClash { rel, new_rel } in &adoption.clashes {
        remarks.push(public!(
            "Both have {}, and they differ: the adopted one is {}.",
            name(rel),
            name(new_rel)
        ));
    }
    for rel in &adoption.left_out {
        remarks.push(public!("warning: {} is a link or cannot be read, so it is not copied.", name(rel)));
    }
    if adoption.change.is_empty() {
        remarks.push(public!("Nothing to adopt: it has all come to {} already.", scope.name(&tree.root)));
    }
    if adoption.adopted_before > 0 {
        remarks.push(public!(
            "Passed over: {} adopted before. To copy what is gone from here again, delete {} first.",
            counted(adoption.adopted_before, "file"),
            scope.name(&tree.path_of(RECORD_NAME))
        ));
    }
    if adoption.here_already > 0 {
        let notes = counted(adoption.here_already, "note");
        remarks.push(public!("Passed over: {} whose every line is here already, or in the archive.", notes));
    }
    if adoption.change.is_empty() {
        return remarks;
    }
    for rel in &adoption.redacted {
        let name = scope.name(&tree.path_of(rel));
        remarks.push(public!(
            "A secret is redacted in {}, as this memory has not kept it. The source still has it.",
            name
        ));
    }
    if adoption.listed_already > 0 {
        let lines = counted(adoption.listed_already, "index line");
        remarks.push(public!("Not carried over: {} for what is listed here already, in other words.", lines));
    }
    let root = PublicText::argument(scope.cwd, &tree.root);
    let created = adoption.change.files.iter().filter(|file| file.before.is_none());
    // `unreached` is `Some` for a note that `MEMORY.md` does not lead to, or only in too many steps.
    let unlisted = created.filter_map(|file| unreached(tree, tree.at_path(&file.path)?)).count();
    // `cut` is the first line of the index that the agent does not load.
    if tree.index().is_some_and(|id| load(tree.note(id), tree.settings.index_limits).cut.is_some()) {
        remarks.push(public!(
            "warning: MEMORY.md is too long to load whole. `memls index --fit 80 {}` folds it.",
            root
        ));
    } else if unlisted > 0 {
        remarks.push(public!(
            "MEMORY.md does not lead to {}. `memls index {}` adds lines.",
            counted(unlisted, "adopted note"),
            root
        ));
    }
    remarks.push(public!("{} is left as it was.", scope.name(&source.root)));
    remarks
}

/// Warns if a file that git ignores, or that is in no checkout, is copied to a place that git sees. Refuses if such a
/// file has private text or a secret.
fn check_exposure(scope: &Scope, source: &Tree, adoption: &Adoption) -> Result<Option<PublicText>> {
    // The workspace looks into a folder that the user names even if git ignores it, so its layout cannot tell what
    // git ignores. A fresh layout, with no projects and no named folders, gives git's own answer.
    let layout = Layout::new(scope.workspace.layout.environment.clone(), Vec::new());
    let git_sees = |tree: &Tree, path: &Path| {
        let real = tree.real_root.join(path.strip_prefix(&tree.root).unwrap_or(path));
        vcs::checkout_of(&layout.disk, parent_of(&real)).is_some() && !layout.git_ignores(&real)
    };
    let mut warning = None;
    for file in &adoption.change.files {
        // The one file that takes text without being a copy is the index.
        let is_index = file.path == adoption.tree.path_of(INDEX_NAME);
        let Some(from) = file.copy_of.clone().or_else(|| is_index.then(|| source.path_of(INDEX_NAME))) else {
            continue;
        };
        if git_sees(source, &from) || !git_sees(&adoption.tree, &file.path) {
            continue;
        }
        let has_hidden_text = match source.at_path(&from).map(|id| source.note(id)) {
            Some(note) => !note.private.is_empty() || !note.secrets.is_empty(),
            // A file such as `.env` is no note, and is copied all the same.
            None => {
                source.disk.text(&from).is_some_and(|text| !source.settings.scanner.scan(&text).is_empty())
            }
        };
        if has_hidden_text {
            return Err(
                NotesRefusal::AdoptsIntoGit { from: scope.name(&from), to: scope.name(&file.path) }.into()
            );
        }
        let root = scope.name(&adoption.tree.root);
        warning =
            Some(public!("warning: git does not ignore {}. Read the adopted files before you commit.", root));
    }
    Ok(warning)
}
