//! Lists what an agent loads: the files that its `Host` names, each followed by its `@path` imports, and measured
//! against its limits. `memls context`, the generated Cursor rule and the checks of size all start from this list.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::Fit;
use crate::host::{self, Host, Part, Source, Start};
use crate::note::{Note, links, public_struct, public_types};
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
    /// Whether the file is one person's own, as `CLAUDE.local.md` is, or was imported by such a file.
    pub is_personal: bool,
}

/// A file that an agent would load, but passes over.
pub struct Skipped {
    pub path: PathBuf,
    pub cause: SkipCause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SkipCause {
    TooLarge,
    /// It is an import that the user has yet to approve.
    NotApproved,
}

public_struct!(Skipped: path, cause);
public_types!(SkipCause);

/// All that one walk finds.
#[derive(Default)]
pub(super) struct Walk {
    pub loaded: Vec<Fitted>,
    pub skipped: Vec<Skipped>,
}

/// Returns the offset at which the loaded part of the file starts.
pub(super) fn part_start(note: &Note, part: Part) -> usize {
    // Any other part, such as the body, is measured from the end of the front matter.
    if part == Part::Whole { 0 } else { note.body_start() }
}

/// Like `walk`, but returns only the files that load, each with its `Fit` to its size limit.
pub fn fit(layout: &Layout, host: &Host, sources: Vec<Source>, start: &Start) -> Vec<Fitted> {
    walk(layout, host, sources, start).loaded
}

/// Reads the sources that exist, each once and followed by its imports, and applies their limits.
pub(super) fn walk(layout: &Layout, host: &Host, sources: Vec<Source>, start: &Start) -> Walk {
    let settings = layout.settings_at(start.folder);
    let mut walk = Walk::default();
    // `seen` has the paths loaded so far, so that a circle of imports ends. `real_paths` has them with symbolic links
    // resolved, so that a file with two names loads once.
    let mut seen = Vec::new();
    let mut real_paths = FxHashSet::default();
    // How much of each shared limit is used up, by the limit's key in the settings.
    let mut taken: FxHashMap<&str, usize> = FxHashMap::default();
    for source in sources {
        if !start.has(&source.path) || !real_paths.insert(layout.disk.real_path(&source.path)) {
            continue;
        }
        let Some(note) = read_alone(layout, &source.path) else { continue };
        // Only instruction files have imports, and the host skips such a file whole if it is too large.
        if source.has_imports && note.text.len() > host.max_instruction_bytes {
            walk.skipped.push(Skipped { path: source.path, cause: SkipCause::TooLarge });
            continue;
        }
        let from = part_start(&note, source.part);
        let mut fit = source.limit.map(|limit| Fit::of(&note, from, limit, /* taken */ 0, &settings));
        // A shared limit holds for several files together. A file uses up only as much of it as the file's own limit
        // lets through. Of the two limits, the one that leaves the file less room is reported.
        if let Some(limit) = source.shared_limit {
            let taken = taken.entry(limit.setting).or_default();
            let shared = Fit::of(&note, from, limit, *taken, &settings);
            *taken += fit.map_or(shared.size, |own| own.size.min(own.limit.max));
            let room = |fit: &Fit| fit.limit.max.saturating_sub(fit.taken);
            fit = fit.into_iter().chain([shared]).min_by_key(room);
        }
        // A file outside the project, as in the home folder, is not shared with the team either.
        let is_personal = host::is_personal(&source.path) || !source.path.starts_with(start.project);
        seen.push(source.path.clone());
        let mut imported = Vec::new();
        if source.has_imports {
            imported = read_imports(layout, host, start, &note, &mut seen, &mut walk.skipped);
        }
        let part = source.part;
        walk.loaded.push(Fitted { source, note, fit, is_personal });
        for note in imported {
            if real_paths.insert(layout.disk.real_path(&note.path)) {
                let source = Source::new(note.path.clone(), IMPORT_REASON, part);
                walk.loaded.push(Fitted { source, note, fit: None, is_personal });
            }
        }
    }
    // An unapproved import is listed once, though two files may import it. It is not listed if it has loaded after all,
    // as when the user's own instructions import it too. A file that is too large is always listed: `real_paths` has an
    // instruction file from before its size was known.
    walk.skipped.retain(|file| {
        real_paths.insert(layout.disk.real_path(&file.path)) || file.cause == SkipCause::TooLarge
    });
    walk
}

/// Returns the files that the instruction file `top` brings in, at any depth. Those that the host passes over are added
/// to `skipped`. `seen` has the paths loaded so far, which are not imported again.
fn read_imports(
    layout: &Layout,
    host: &Host,
    start: &Start,
    top: &Note,
    seen: &mut Vec<PathBuf>,
    skipped: &mut Vec<Skipped>,
) -> Vec<Note> {
    let Some(rules) = host.imports else { return Vec::new() };
    let not_approved = RefCell::new(Vec::new());
    let is_followed = |path: &Path| {
        // `start.filter` can hide one person's own files, to show what a teammate would load.
        if start.filter.is_some_and(|accepts| !accepts(path)) {
            return false;
        }
        let needs_approval = (rules.needs_approval)(start, &top.path, path);
        if needs_approval {
            not_approved.borrow_mut().push(Skipped { path: path.to_owned(), cause: SkipCause::NotApproved });
        }
        !needs_approval
    };
    let importer = Importer::new(layout, rules, &top.path).filtered(Some(&is_followed));
    let mut imported = Vec::new();
    for link in links::imports(top) {
        for ImportedFile { note, loads } in importer.follow(top, &link, seen) {
            if note.text.len() > host.max_instruction_bytes {
                skipped.push(Skipped { path: note.path, cause: SkipCause::TooLarge });
            } else if loads {
                // `loads` is false for an import that is nested deeper than the host follows.
                imported.push(note);
            }
        }
    }
    skipped.extend(not_approved.take());
    imported
}
