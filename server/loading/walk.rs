//! Lists what an agent loads: the files that its `Host` names, each followed by its `@path` imports, and measured
//! against its limits. `memls context`, the generated Cursor rule and the checks of size all start from this list.

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::Fit;
use crate::host::{self, Host, Part, Source, Start};
use crate::note::{Note, links};
use crate::workspace::Layout;
use crate::workspace::imports::{ImportedFile, Importer, read_alone};

/// Why an imported file loads, as `memls context` shows it.
const IMPORT_REASON: &str = "import";

/// A file that an agent loads.
pub struct Fitted {
    pub source: Source,
    pub note: Note,
    /// How it compares with its size limit, or with the tighter of two. `None` if it has no limit.
    pub fit: Option<Fit>,
    /// Whether it is one person's own, or only that person's instructions import it.
    pub is_personal: bool,
}

/// Returns the offset at which the loaded part of the file starts.
pub(super) fn part_start(note: &Note, part: Part) -> usize {
    // Any other part, such as the body, is measured from the end of the front matter.
    if part == Part::Whole { 0 } else { note.body_start() }
}

/// Reads the sources that exist, each once and followed by its imports, and applies their limits.
pub fn fit(layout: &Layout, host: &Host, sources: Vec<Source>, start: &Start) -> Vec<Fitted> {
    let settings = layout.settings_at(start.folder);
    let mut all = Vec::new();
    // The files that imports have reached, which ends a circle. `real_paths` also catches one file under two names.
    let mut seen = Vec::new();
    let mut real_paths = FxHashSet::default();
    // How much of each shared limit is used up, by the limit's key in the settings.
    let mut taken: FxHashMap<&str, usize> = FxHashMap::default();
    for source in sources {
        if !start.has(&source.path) || !real_paths.insert(layout.disk.real_path(&source.path)) {
            continue;
        }
        let Some(note) = read_alone(layout, &source.path) else { continue };
        let from = part_start(&note, source.part);
        let mut fit = source.limit.map(|limit| Fit::of(&note, from, limit, /* taken */ 0, &settings));
        // A limit on several files together. Each takes only as much of it as its own limit lets through.
        if let Some(limit) = source.shared_limit {
            let taken = taken.entry(limit.setting).or_default();
            let shared = Fit::of(&note, from, limit, *taken, &settings);
            *taken += fit.map_or(shared.size, |own| own.size.min(own.limit.max));
            let room = |fit: &Fit| fit.limit.max.saturating_sub(fit.taken);
            fit = fit.into_iter().chain([shared]).min_by_key(room);
        }
        // A file outside the project, as in the home folder, is not shared with the team either.
        let is_personal = host::is_personal(&source.path) || !source.path.starts_with(start.project);
        let mut imported = Vec::new();
        seen.push(source.path.clone());
        // `rules` say how this host follows imports, and `has_imports` whether it looks for them in this file.
        if let Some(rules) = host.imports.filter(|_| source.has_imports) {
            // `start.filter` can hide one person's own files, to show what a teammate would load.
            let importer = Importer::new(layout, rules, &source.path).filtered(start.filter);
            imported.extend(
                links::imports(&note).iter().flat_map(|link| importer.follow(&note, link, &mut seen)),
            );
        }
        let part = source.part;
        all.push(Fitted { source, note, fit, is_personal });
        // An import that is nested deeper than the host follows is listed, but does not load.
        for ImportedFile { note, loads } in imported {
            if loads && real_paths.insert(layout.disk.real_path(&note.path)) {
                all.push(Fitted {
                    source: Source::new(note.path.clone(), IMPORT_REASON, part),
                    note,
                    fit: None,
                    is_personal,
                });
            }
        }
    }
    all
}
