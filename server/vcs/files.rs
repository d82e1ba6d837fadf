//! The files that a project has at HEAD, and where its earlier files were moved. The rules about stale paths look
//! up the paths in notes here.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::syntax::Span;
use crate::syntax::paths::file_name;

/// A project's files and their moves. Every path here is relative to `top` and has forward slashes. A folder's path
/// ends with a slash.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Files {
    /// The top of the checkout, or of the project if it is in none.
    pub top: PathBuf,
    /// The commit that is checked out. With none, the files are those that a walk of the disk found.
    pub head: Option<String>,
    /// Whether the checkout leaves out some tracked files on purpose.
    pub is_sparse: bool,
    /// The texts of `paths` and `path_moves`, end to end. The hook loads these lists from the cache, which would be
    /// slow with a string for each of many thousand paths.
    text: String,
    /// Every file and folder, sorted by last component so that one can be found by its name.
    paths: Vec<Span>,
    /// The latest move or deletion of each path, sorted by the last component of the old path.
    path_moves: Vec<PathMove<Span>>,
    /// The whole ids of the commits that may have moved code into a submodule.
    pub(super) submodule_commits: Vec<String>,
}

/// A commit that moved or deleted a file, or took files out of a folder. `Text` is a `&str`, or its place in `Files`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PathMove<Text> {
    pub from: Text,
    /// `None` for a deletion.
    pub to: Option<Text>,
    /// The commit's short id.
    pub commit: Text,
}

impl<Text> PathMove<Text> {
    fn map<Other>(self, mut convert: impl FnMut(Text) -> Other) -> PathMove<Other> {
        PathMove { from: convert(self.from), to: self.to.map(&mut convert), commit: convert(self.commit) }
    }
}

/// What became of a path that HEAD does not have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathChange<'a> {
    /// The path that was asked about.
    pub from: &'a str,
    /// Its path at HEAD, after every move. `None` if it was deleted.
    pub to: Option<&'a str>,
    /// The path that the file had before its final move, or at its deletion. After the moves `a` → `b` → `c`, this is
    /// `b` whether `a` or `b` was asked about, which shows that `a` and `b` were one file.
    pub last: &'a str,
    /// The short id of the commit that made the final move, or the deletion.
    pub commit: &'a str,
}

/// A file's move as a part of its folder.
struct MoveWithFolder<'a> {
    /// The folder's old path.
    folder: &'a str,
    /// The file's new path.
    place: &'a str,
}

fn last_component(path: &str) -> &str {
    file_name(path.trim_end_matches('/'))
}

/// Whether `tail` is the whole of `path` or its last components, as `ui/a.rs` is of `src/ui/a.rs`. The tail `ui` also
/// matches the folder `src/ui/`.
pub fn has_tail(path: &str, tail: &str) -> bool {
    let path = if tail.ends_with('/') { path } else { path.trim_end_matches('/') };
    path.strip_suffix(tail).is_some_and(|before| before.is_empty() || before.ends_with('/'))
}

/// Returns the folders above `path`, each with its slash.
pub(super) fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').filter_map(|(at, _)| path.get(..=at))
}

impl Files {
    /// Sorts the files, with the folders above them, for look-up by name. `path_moves` has the newest first, and only the
    /// newest of each path is kept.
    pub(super) fn new(
        top: PathBuf,
        head: Option<String>,
        files: &[&str],
        mut path_moves: Vec<PathMove<&str>>,
    ) -> Self {
        let mut paths: Vec<&str> = files.iter().flat_map(|file| folders_above(file).chain([*file])).collect();
        // Dropping the adjacent repeats first leaves less to sort.
        paths.dedup();
        paths.sort_by_cached_key(|path| (last_component(path), *path));
        paths.dedup();
        path_moves.sort_by_key(|step| (last_component(step.from), step.from));
        path_moves.dedup_by_key(|step| step.from);
        let mut text = String::new();
        let mut store = |part: &str| {
            let span = Span::sized(text.len(), part.len());
            text.push_str(part);
            span
        };
        let paths = paths.into_iter().map(&mut store).collect();
        let path_moves = path_moves.into_iter().map(|step| step.map(&mut store)).collect();
        Self { top, head, is_sparse: false, text, paths, path_moves, submodule_commits: Vec::new() }
    }

    fn text_of(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    /// Returns every file and folder, in no useful order.
    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(|span| self.text_of(*span))
    }

    /// Returns every move and deletion, in no useful order.
    pub(super) fn moves(&self) -> impl Iterator<Item = PathMove<&str>> {
        self.path_moves.iter().map(|step| step.map(|span| self.text_of(span)))
    }

    /// Returns the items of `sorted` whose last component is that of `path`.
    fn with_same_name<'a, T>(&self, sorted: &'a [T], path_of: fn(&T) -> Span, path: &str) -> &'a [T] {
        let name_of = |item: &T| last_component(self.text_of(path_of(item)));
        let name = last_component(path);
        let start = sorted.partition_point(|item| name_of(item) < name);
        let end = sorted.partition_point(|item| name_of(item) <= name);
        sorted.get(start..end).unwrap_or_default()
    }

    /// Returns the files and folders whose last component is that of `path`.
    fn paths_named_like<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.with_same_name(&self.paths, |span| *span, path).iter().map(|span| self.text_of(*span))
    }

    /// Returns the moves and deletions whose old path has the last component of `path`.
    fn moves_named_like<'a>(&'a self, path: &str) -> impl Iterator<Item = PathMove<&'a str>> + use<'a> {
        let stored = self.with_same_name(&self.path_moves, |step| step.from, path);
        stored.iter().map(|step| step.map(|span| self.text_of(span)))
    }

    /// Returns the files and folders whose paths end with `tail`.
    pub fn ending_with<'a>(&'a self, tail: &str) -> impl Iterator<Item = &'a str> {
        self.paths_named_like(tail).filter(move |path| has_tail(path, tail))
    }

    pub fn has(&self, path: &str) -> bool {
        self.stored(path).is_some()
    }

    /// Returns this list's own copy of `path`, if it has that file or folder.
    fn stored(&self, path: &str) -> Option<&str> {
        let same_name = self.with_same_name(&self.paths, |span| *span, path);
        let position = same_name.binary_search_by_key(&path, |span| self.text_of(*span)).ok()?;
        Some(self.text_of(*same_name.get(position)?))
    }

    /// Returns the last move or deletion of just this path.
    fn move_from(&self, path: &str) -> Option<PathMove<&str>> {
        let same_name = self.with_same_name(&self.path_moves, |step| step.from, path);
        let position = same_name.binary_search_by_key(&path, |step| self.text_of(step.from)).ok()?;
        Some(same_name.get(position)?.map(|span| self.text_of(span)))
    }

    /// Returns the files whose path is `path` plus one extension: `lib/ui` finds `lib/ui.tsx`.
    pub(crate) fn with_stem(&self, path: &str) -> impl Iterator<Item = &str> {
        let whole = format!("{path}.");
        let name = format!("{}.", last_component(path));
        let start = self.paths.partition_point(|other| last_component(self.text_of(*other)) < name.as_str());
        let later = self.paths.iter().skip(start).map(|span| self.text_of(*span));
        later.take_while(move |other| last_component(other).starts_with(&name)).filter(move |other| {
            other.strip_prefix(&whole).is_some_and(|extension| !extension.contains(['.', '/']))
        })
    }

    /// Returns what became of each earlier path that ends with `tail`.
    pub fn gone<'a>(&'a self, tail: &str) -> impl Iterator<Item = PathChange<'a>> {
        self.moves_named_like(tail)
            .filter(move |step| has_tail(step.from, tail) && !self.has(step.from))
            .map(|step| self.follow(step))
    }

    /// Like `gone`, for the one file or folder whose whole path is `path`.
    pub fn change_of<'a>(&'a self, path: &'a str) -> Option<PathChange<'a>> {
        let steps = [self.move_from(path), self.move_from(&format!("{path}/"))];
        steps.into_iter().flatten().find(|step| !self.has(step.from)).map(|step| self.follow(step))
    }

    /// Whether a file that looks deleted may live on in a submodule, whose files are not listed here. It may if one of
    /// `submodule_commits` deleted it, or if a folder above it is now a submodule.
    pub(crate) fn may_be_in_a_submodule(&self, change: &PathChange) -> bool {
        // Git lists a submodule as it does a file, with no slash.
        let is_submodule = |folder: &str| self.has(folder.trim_end_matches('/'));
        change.to.is_none()
            // `submodule_commits` is empty in a project that has no submodules.
            && !self.submodule_commits.is_empty()
            && (self.submodule_commits.iter().any(|id| id.starts_with(change.commit))
                || folders_above(change.last).any(is_submodule))
    }

    /// Returns the files that have left `folder`, or any folder in it.
    pub(crate) fn former_files_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let paths = self.path_moves.iter().map(|step| self.text_of(step.from));
        paths.filter(move |path| path.starts_with(folder) && !path.ends_with('/'))
    }

    /// Follows a file through its later moves, to its path at HEAD or to its deletion.
    fn follow<'a>(&'a self, first: PathMove<&'a str>) -> PathChange<'a> {
        // Moves on two branches can lead in a circle.
        const MAX_MOVES: usize = 32;
        let mut step = first;
        for _ in 0..MAX_MOVES {
            let Some(to) = self.destination(step) else { break };
            if self.has(to) {
                return PathChange { from: first.from, last: step.from, to: Some(to), commit: step.commit };
            }
            match self.move_from(to) {
                Some(next) => step = next,
                None => break,
            }
        }
        PathChange { from: first.from, last: step.from, to: self.same_module(step.from), commit: step.commit }
    }

    /// Returns where `step` took its file, or `None` if it deleted the file. Git pairs files by likeness, and so may
    /// take one package's `index.ts` for another's. The moves of their folders then show which is which.
    fn destination<'a>(&'a self, step: PathMove<&'a str>) -> Option<&'a str> {
        /// A commit may move thousands of files named `page.tsx`, and each would be compared with all the others.
        const MAX_NAMESAKES: usize = 100;
        let in_new_folder = self.moved_with_folder(step).map(|moved| moved.place);
        let mut namesakes = self
            .moves_named_like(step.from)
            .filter(|other| other.commit == step.commit && other.from != step.from)
            .take(MAX_NAMESAKES);
        let Some(paired) = step.to else {
            // The file only looks deleted if git gave its new place to a namesake. Any other file at that place may
            // have been there all along.
            return in_new_folder.filter(|place| {
                namesakes.any(|other| other.to == Some(place) && !self.folder_explains(other, place))
            });
        };
        let place = in_new_folder.unwrap_or(paired);
        let belongs_to_namesake =
            !self.folder_explains(step, place) && namesakes.any(|other| self.folder_explains(other, place));
        if belongs_to_namesake { None } else { Some(place) }
    }

    /// Whether the move of a folder took the file of `step` to `place`. A folder with no other file shows nothing, as
    /// its move is only derived from that file's.
    fn folder_explains(&self, step: PathMove<&str>, place: &str) -> bool {
        self.moved_with_folder(step)
            .is_some_and(|moved| moved.place == place && self.former_files_in(moved.folder).nth(1).is_some())
    }

    /// Returns the file's place in its folder's new home, if the same commit moved that folder whole. `None` also if
    /// git saw the file get another name.
    fn moved_with_folder<'a>(&'a self, step: PathMove<&'a str>) -> Option<MoveWithFolder<'a>> {
        let is_renamed = step.to.is_some_and(|to| file_name(to) != file_name(step.from));
        if is_renamed || step.from.ends_with('/') {
            return None;
        }
        // The outermost folder comes first, as the most files have voted for its move.
        folders_above(step.from).filter(|folder| !self.has(folder)).find_map(|folder| {
            let moved = self.move_from(folder).filter(|other| other.commit == step.commit)?;
            let wanted = format!("{}{}", moved.to?, step.from.strip_prefix(folder)?);
            // The file is there still, or another commit has taken it from there.
            let left = || self.move_from(&wanted).filter(|other| other.commit != step.commit);
            Some(MoveWithFolder { folder, place: self.stored(&wanted).or_else(|| Some(left()?.from))? })
        })
    }

    /// Returns `x/mod.rs` for `x.rs`, and `x.rs` for `x/mod.rs` or `x/`. A module that is split or joined changes
    /// too much for git to see a move.
    fn same_module<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        /// The names of the file that stands for its folder, in Rust, JavaScript and Python.
        const ENTRY_STEMS: [&str; 3] = ["mod", "index", "__init__"];
        let extension_of = |file: &'a str| file_name(file).rsplit_once('.').map(|(_, extension)| extension);
        if let Some(folder) = path.strip_suffix('/') {
            // `x.rs` replaces the folder `x/` only if that held `.rs` files.
            let held_its_kind = |file: &&'a str| {
                self.former_files_in(path).any(|old| extension_of(old) == extension_of(file))
            };
            return self.with_stem(folder).find(held_its_kind);
        }
        let extension = extension_of(path)?;
        let module = path.strip_suffix(extension)?.strip_suffix('.')?;
        let others = match module.rsplit_once('/') {
            Some((folder, stem)) if ENTRY_STEMS.contains(&stem) => vec![format!("{folder}.{extension}")],
            _ => ENTRY_STEMS.map(|stem| format!("{module}/{stem}.{extension}")).to_vec(),
        };
        others.iter().find_map(|other| self.ending_with(other).find(|found| found == other))
    }
}
