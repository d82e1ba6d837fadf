//! What agents load at start, as `memls context` and the viewer show it: masked, and with its sizes.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::measure::{self, Loaded, ShareOfLimit, measure};
use super::team_context::TeamContext;
use super::walk::{Fitted, Skipped, part_start, walk};
use crate::dialect::claude::counted_lines;
use crate::disk::Disk;
use crate::host::{Host, Part, Start, claude};
use crate::note::{Mask, public};
use crate::syntax::text::{Line, lines_from};
use crate::workspace::{Workspace, mask_in_tree};

/// What one agent does with its files at start.
pub struct AtStart {
    /// The files that load, in order. The skills that the agent lists for the model come last.
    pub files: Vec<Loaded>,
    pub skipped: Vec<Skipped>,
}

pub fn at_start(workspace: &Workspace, host: &Host, start: &Start) -> AtStart {
    let mut sources = (host.loads)(start);
    // Skills are listed for the main agent only.
    if start.subagent.is_none() {
        sources.extend(start.skills(host));
    }
    let walk = walk(&workspace.layout, host, sources, start);
    let files = walk.loaded.iter().filter_map(|file| describe(workspace, start, file)).collect();
    AtStart { files, skipped: walk.skipped }
}

/// Masks and measures one file of the walk. Returns `None` for a skill that its host drops or does not list.
fn describe(
    workspace: &Workspace,
    start: &Start,
    Fitted { source, note, fit, is_personal }: &Fitted,
) -> Option<Loaded> {
    // The file is looked up in the workspace, because masking an index's lines about private notes needs its tree.
    let known = workspace.find(&workspace.known_path(&note.path)).map(|(tree, id)| (tree, tree.note(id)));
    let (note, mask) = match known {
        // This is the Cursor rule that memls makes from other notes. The mask hides each line that a freshly
        // generated rule would lack, as the line's source may have been made private since.
        _ if note.is_generated_copy() => {
            let current = TeamContext::of(workspace, start.project, start.folder, &note.path);
            (note, Mask::of_copy(note, &current.text()))
        }
        Some((tree, note)) => (note, mask_in_tree(tree, note)),
        // The file is in no tree, so only its own secrets and private text are hidden.
        None => (note, Mask::of(note)),
    };
    let lines: Vec<Line> = match source.part {
        // Claude Code drops front matter and block comments from such a file before it counts the lines.
        Part::Uncommented | Part::Index => counted_lines(note).collect(),
        part => lines_from(&note.text, part_start(note, part)).collect(),
    };
    // An index is measured against its tree's limits. For any other file, `fit.lost` is the text past the host's limit.
    let mut loaded = match known.filter(|_| source.part == Part::Index) {
        Some((tree, _)) => measure::index(tree, note),
        None => measure(note, &mask, source.reason, lines.into_iter(), fit.and_then(|fit| fit.lost)),
    };
    // Of a skill, only one line with its name and description loads at start.
    if source.part == Part::Summary {
        let card = &note.card;
        // With this key only the user can call the skill, so the model is not told of it.
        let is_unlisted = note.value("disable-model-invocation").is_some_and(|value| value.text == "true");
        // For a skill with no description, Claude Code shows the start of its text. Other hosts drop the skill.
        let first_line = || {
            lines_from(&note.text, note.body_start())
                .find(|line| !line.is_blank() && !line.text.starts_with('#'))
        };
        let is_claudes = source.path.iter().any(|name| name == claude::FOLDER);
        let description = match first_line().filter(|_| is_claudes && card.description.is_empty()) {
            Some(line) => mask.public(line.span()),
            None => card.description.clone(),
        };
        // A skill whose front matter has a fault is dropped. A fault that lies in the body, such as a second block of
        // front matter, does no harm.
        let is_broken = !note.front.value_faults.is_empty()
            || note.front.block_faults.iter().any(|fault| fault.span.start() < note.body_start());
        if description.is_empty() || is_broken || is_unlisted {
            return None;
        }
        let text = public!("{}: {}\n", card.title, description);
        loaded = Loaded { lines: 1, bytes: text.len(), costliest: Vec::new(), text, ..loaded };
    }
    if let Some(fit) = fit {
        loaded.share = Some(ShareOfLimit { percent: fit.percent(), limit: fit.amount(fit.limit.max) });
    }
    // A file `is_personal` if it is one person's own, as `CLAUDE.local.md` is, or only such a file imports it.
    Some(Loaded { path: source.path.clone(), is_personal: *is_personal, ..loaded })
}

/// Lists each of `files` once, in the order in which they first appear. If two agents load the same file, the entry
/// that was measured against a limit (it has a `share`) is preferred.
pub fn union<'a>(disk: &Disk, files: impl IntoIterator<Item = &'a Loaded>) -> Vec<Loaded> {
    let mut union: Vec<Loaded> = Vec::new();
    let mut positions: FxHashMap<PathBuf, usize> = FxHashMap::default();
    for file in files {
        let position = *positions.entry(disk.real_path(&file.path)).or_insert(union.len());
        match union.get_mut(position) {
            None => union.push(file.clone()),
            Some(earlier) if earlier.share.is_none() && file.share.is_some() => *earlier = file.clone(),
            Some(_) => {}
        }
    }
    union
}
