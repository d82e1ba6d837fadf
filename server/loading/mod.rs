//! What one agent loads at start, in its order and within its limits, and the memory that no agent loads.

pub mod context;
pub mod mentions;
pub mod shared_context;

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::claude::{counted_lines, entries};
use crate::host::{self, HOSTS, Host, Limit, Loses, Part, Source, Start, claude};
use crate::note::{Mask, Note, PublicText, counted, links, public};
use crate::syntax::paths::{name_of, parent_of};
use crate::syntax::position::Unit;
use crate::syntax::text::{Line, line_at, lines_from};
use crate::syntax::{Slice, Span};
use crate::workspace::imports::{Importer, read_alone};
use crate::workspace::{Layout, Settings, Tree, Workspace, mask_of};
use context::{Loaded, measure};
use shared_context::SharedContext;

/// A file, measured against its host's limits.
pub struct Fitted {
    pub source: Source,
    pub note: Note,
    pub fit: Option<Fit>,
    /// Whether it is one person's own, or only that person's instructions import it.
    pub is_personal: bool,
}

/// How a file stands to the tighter of its limits.
#[derive(Clone, Copy)]
pub struct Fit {
    pub limit: Limit,
    /// How much of the limit the files before it have taken.
    pub taken: usize,
    pub size: usize,
    pub lost: Option<Span>,
}

impl Fit {
    /// Measures the text of `note` from `from` on. `limit` is the host's, which `settings` may change.
    pub fn of(note: &Note, from: usize, limit: Limit, taken: usize, settings: &Settings) -> Self {
        let limit = Limit { most: settings.size_of(limit), ..limit };
        let text = note.text.after(from);
        let (size, room) = (limit.unit.measure(text), limit.most.saturating_sub(taken));
        let offset = |units| from + limit.unit.advance(text, units);
        let lost = match limit.loses {
            _ if size <= room => None,
            Loses::End => Some(Span::new(offset(room), note.text.len())),
            Loses::Middle { head_percent, marker } => {
                let room = room.saturating_sub(marker);
                let head = room * head_percent / 100;
                let lost = Span::new(offset(head), offset(size - (room - head)));
                // The marker's length varies a little, so a short line at either end of the cut counts as lost.
                let line = |at| Some(line_at(&note.text, at).whole()).filter(|line| line.len() <= marker);
                Some(
                    [lost.start(), lost.end().saturating_sub(1)]
                        .into_iter()
                        .filter_map(line)
                        .fold(lost, Span::join),
                )
            }
            Loses::NewEntries => None,
        };
        Self { limit, taken, size, lost: lost.filter(|span| !note.slice(*span).trim().is_empty()) }
    }

    fn percent(&self) -> usize {
        (self.taken + self.size) * 100 / self.limit.most.max(1)
    }

    /// Returns a size in the limit's unit, as in `2,200 characters`.
    pub fn amount(&self, size: usize) -> PublicText {
        counted(size, if self.limit.unit == Unit::Byte { "byte" } else { "character" })
    }
}

fn part_start(note: &Note, part: Part) -> usize {
    if part == Part::Whole { 0 } else { note.body_start() }
}

/// Reads the sources that exist, each once and followed by its imports, and applies their limits.
pub fn fit(layout: &Layout, host: &Host, sources: Vec<Source>, start: &Start) -> Vec<Fitted> {
    let settings = layout.settings_at(start.folder);
    let (mut all, mut seen, mut real_paths) = (Vec::new(), Vec::new(), FxHashSet::default());
    let mut taken: FxHashMap<&str, usize> = FxHashMap::default();
    for source in sources {
        if !layout.disk.exists(&source.path) || !real_paths.insert(layout.disk.real_path(&source.path)) {
            continue;
        }
        let Some(note) = read_alone(layout, &source.path) else { continue };
        let from = part_start(&note, source.part);
        let mut fit = source.limit.map(|limit| Fit::of(&note, from, limit, 0, &settings));
        if let Some(limit) = source.shared_limit {
            let taken = taken.entry(limit.setting).or_default();
            let shared = Fit::of(&note, from, limit, *taken, &settings);
            *taken += fit.map_or(shared.size, |own| own.size.min(own.limit.most));
            let room = |fit: &Fit| fit.limit.most.saturating_sub(fit.taken);
            fit = fit.into_iter().chain([shared]).min_by_key(room);
        }
        let is_personal = host::is_personal(&source.path) || !source.path.starts_with(start.project);
        let mut imported = Vec::new();
        seen.push(source.path.clone());
        if let Some(rules) = host.imports.filter(|_| source.has_imports) {
            let importer = Importer::new(layout, rules, &source.path);
            imported.extend(
                links::imports(&note).iter().flat_map(|link| importer.follow(&note, link, &mut seen)),
            );
        }
        let part = source.part;
        all.push(Fitted { source, note, fit, is_personal });
        for (note, loads) in imported {
            if loads && real_paths.insert(layout.disk.real_path(&note.path)) {
                all.push(Fitted {
                    source: Source::new(note.path.clone(), "import", part),
                    note,
                    fit: None,
                    is_personal,
                });
            }
        }
    }
    all
}

/// Returns all that `host` loads at start, with the skills that it lists last.
pub fn at_start(workspace: &Workspace, host: &Host, start: &Start) -> Vec<Loaded> {
    let mut sources = (host.loads)(start);
    if start.subagent.is_none() {
        sources.extend(start.skills(host));
    }
    let fitted = fit(&workspace.layout, host, sources, start);
    fitted.iter().filter_map(|file| describe(workspace, start, file)).collect()
}

/// Returns `None` for a skill that its host drops or does not list.
fn describe(
    workspace: &Workspace,
    start: &Start,
    Fitted { source, note, fit, is_personal }: &Fitted,
) -> Option<Loaded> {
    // Only its tree knows which lines of an index show a private note.
    let known = workspace.find(&workspace.known_path(&note.path)).map(|(tree, id)| (tree, tree.note(id)));
    let (note, mask) = match known {
        _ if note.is_generated_copy() => {
            let current = SharedContext::of(workspace, start.project, start.folder, &note.path);
            (note, Mask::of_copy(note, &current.text()))
        }
        Some((tree, note)) => (note, mask_of(tree, note)),
        None => (note, Mask::of(note)),
    };
    let lines: Vec<Line> = match source.part {
        Part::Uncommented | Part::Index => counted_lines(note).collect(),
        part => lines_from(&note.text, part_start(note, part)).collect(),
    };
    let mut loaded = match known.filter(|_| source.part == Part::Index) {
        Some((tree, _)) => context::index(tree, note),
        None => measure(note, &mask, source.reason, lines.into_iter(), fit.and_then(|fit| fit.lost)),
    };
    if source.part == Part::Summary {
        let card = &note.card;
        let is_unlisted = note.value("disable-model-invocation").is_some_and(|it| it.text == "true");
        // Claude Code alone makes do with the first paragraph.
        let first_line = || {
            lines_from(&note.text, note.body_start())
                .find(|line| !line.is_blank() && !line.text.starts_with('#'))
        };
        let is_claudes = source.path.iter().any(|name| name == claude::FOLDER);
        let description = match first_line().filter(|_| is_claudes && card.description.is_empty()) {
            Some(line) => mask.public(line.span()),
            None => card.description.clone(),
        };
        let is_broken = !note.front.value_faults.is_empty()
            || note.front.block_faults.iter().any(|it| it.span.start() < note.body_start());
        if description.is_empty() || is_broken || is_unlisted {
            return None;
        }
        let text = public!("{}: {}\n", card.title, description);
        loaded = Loaded { lines: 1, bytes: text.len(), costliest: Vec::new(), text, ..loaded };
    }
    if let Some(fit) = fit {
        loaded.share = Some((fit.percent(), fit.amount(fit.limit.most)));
    }
    Some(Loaded { path: source.path.clone(), is_personal: *is_personal, ..loaded })
}

/// Whether some agent that starts in `folder` would load the file at `path`, which need not exist yet.
pub fn would_load(workspace: &Workspace, folder: &Path, path: &Path) -> bool {
    let (layout, disk) = (&workspace.layout, workspace.disk());
    let real = |path: &Path| disk.real_path(parent_of(path)).join(name_of(path));
    let (project, wanted) = (layout.project_of(folder), real(path));
    let start = layout.start(&project, folder);
    let mut sources = HOSTS.iter().flat_map(|host| (host.loads)(&start));
    sources.any(|source| real(&source.path) == wanted) || workspace.imported().any(|it| real(it) == wanted)
}

/// Returns the name of the subagent whose memory the tree is, or `None` if it is the main agent's.
pub fn subagent_of(tree: &Tree) -> Option<&str> {
    is_subagents(tree).then(|| name_of(&tree.root))
}

/// Whether the tree is a subagent's, which loads for that subagent alone.
pub fn is_subagents(tree: &Tree) -> bool {
    claude::SUBAGENT_FOLDERS.contains(&name_of(parent_of(&tree.root)))
}

/// Returns each `MEMORY.md` of the project or the user that is written for an agent to load, and that none does.
pub fn not_loaded(workspace: &Workspace, folder: &Path) -> Vec<PathBuf> {
    let layout = &workspace.layout;
    let project = layout.project_of(folder);
    let mut indexes = Vec::new();
    for tree in workspace.note_trees().filter(|tree| !is_subagents(tree)) {
        let Some(index) = tree.index().map(|id| tree.note(id)) else { continue };
        let is_here = tree.root.starts_with(&project) || layout.roots.is_explicit(&tree.root);
        let dialect = tree.dialect(&index.card);
        let is_for_agents = dialect.is_indexed || (dialect.is_fallback() && entries(index).next().is_some());
        // A package's own agent starts in the package.
        let mut starts = tree.root.ancestors().filter(|it| it.starts_with(&project)).chain([folder]);
        if is_here && is_for_agents && !starts.any(|start| would_load(workspace, start, &index.path)) {
            indexes.push(index.path.clone());
        }
    }
    indexes
}

#[cfg(test)]
mod tests;
