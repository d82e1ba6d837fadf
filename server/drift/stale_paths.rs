//! Finds the paths in a note that git shows to have been moved or deleted, for the `stale-path` rule and for search.
//! A note may give only the end of a path, called its tail, as `ui/button.rs` for `src/ui/button.rs`.
//!
//! A path that the project's ignore files or memls's settings exclude is never reported. Such a file may be generated
//! or each user's own, so its absence is no fault. A folder's path ends in `/`.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;

use super::claims::{cites_a_line, is_a_destination, makes_no_claim, speaks_of_today};
use super::mentions::{Mention, has_extension, is_made_or_removed, path_mentions};
use super::past::{is_said_to_be_gone, sentence_around};
use crate::host::{Purpose, claude};
use crate::note::{INDEX_NAME, Kind, Note};
use crate::syntax::Span;
use crate::syntax::paths::{file_name, is_markdown, normalize, parent_of, relative_to};
use crate::vcs::{Files, KnownFiles, PathChange, has_tail};
use crate::workspace::Layout;

pub struct StalePath {
    pub span: Span,
    pub status: PathStatus,
}

/// What became of a path. `to` and `at` are spelt as the note should now write them, and `commit` is the one that
/// made the change.
pub enum PathStatus {
    Moved {
        to: String,
        commit: String,
    },
    Deleted {
        commit: String,
    },
    /// HEAD has it, and the disk does not.
    Uncommitted,
    /// The project has no commits, and exactly one file, at the path `at`, has the same file name.
    Elsewhere {
        at: String,
    },
}

/// The project that a note's paths are checked against.
pub struct ProjectCode<'a> {
    pub layout: &'a Layout,
    /// Gives what git has said of a project's present and former files.
    pub files: &'a KnownFiles,
    pub project: &'a Path,
    /// The root of the note's tree.
    pub root: &'a Path,
}

impl<'a> ProjectCode<'a> {
    /// Returns `None` if the tree describes no project.
    pub fn of(tree: &'a crate::workspace::Tree) -> Option<Self> {
        let layout = &*tree.layout;
        Some(Self { layout, files: &layout.git.files, project: tree.described_project()?, root: &tree.root })
    }

    /// Whether git knows of a file of this name that was deleted, and not moved.
    pub fn has_deleted(&self, name: &str) -> bool {
        let files = self.files.of(&self.layout.disk, self.project);
        files.is_some_and(|files| files.gone(name).any(|change| change.to.is_none()))
    }

    /// Returns the paths that the note claims to exist and that are gone. Examples, accounts of the past, and paths
    /// that the note itself says are gone are passed over. Git is asked only once a path is found to be absent, and
    /// nothing is returned until it has answered.
    pub fn stale_paths(&self, note: &Note) -> Vec<StalePath> {
        let mentions: Vec<Mention> = path_mentions(note).collect();
        // A decision record, or a note that is no longer current, describes the past. These quick tests come first.
        // `should_be_current` reads the whole note, so it runs only once a path is found to be stale.
        if mentions.is_empty() || note.card.kind == Kind::Record || !note.card.status.is_current() {
            return Vec::new();
        }
        let describes_today = LazyCell::new(|| should_be_current(note));
        let disk = &self.layout.disk;
        let mut bases = vec![self.project, self.root, parent_of(&note.path)];
        bases.dedup();
        let exists = |path: &str| bases.iter().any(|base| disk.exists(&normalize(&base.join(path))));
        // Code seldom lies among notes, so most paths are first tried only from the project's top. But a file with a
        // purpose, such as `src/CLAUDE.md`, is no note of a memory folder, and may well lie among the code.
        let may_lie_among_code = note.purpose.is_some();
        // A Markdown file may be another note, and a path such as `./a` or `../a` may start from the note's folder.
        let may_be_beside = |path: &str| may_lie_among_code || is_markdown(path) || path.starts_with('.');
        let is_where_expected = |path: &str| {
            if may_be_beside(path) { exists(path) } else { disk.exists(&normalize(&self.project.join(path))) }
        };
        let mut git_files = None;
        let mut stale = Vec::new();
        let mut known_to_be_absent = Vec::new();
        for &mention in
            mentions.iter().filter(|mention| is_specific(mention.path) && !is_where_expected(mention.path))
        {
            let Mention { path, span, .. } = mention;
            // Without git's answer, none of the note's paths can be judged.
            let Some(files) = git_files.get_or_insert_with(|| self.files.of(disk, self.project)) else {
                break;
            };
            // `is_where_expected` may have tried only the project's top, so `exists` now tries the other folders too.
            let Some(status) = self.status_of(files, note, path).filter(|_| !exists(path)) else { continue };
            if !*describes_today {
                break;
            }
            let is_deleted = matches!(status, PathStatus::Deleted { .. });
            // "Write designs to `docs/`" names a place that need not exist yet, and `a.rs:12` cites what was once seen.
            if is_deleted && (is_a_destination(note, span) || cites_a_line(note, span)) {
                continue;
            }
            let mut others = mentions_in(&mentions, sentence_around(note, span));
            // The sentence names the new place too, as in "`a/x.rs` is now `b/x.rs`".
            let knows_the_move =
                others.any(|other| is_new_place(other.path, path, &status) && exists(other.path));
            if knows_the_move || is_made_or_removed(note, mention) || is_said_to_be_gone(note, span) {
                known_to_be_absent.push(path);
            } else if !makes_no_claim(note, span)
                && !self.layout.is_ignored_or_excluded(&self.project.join(path))
            {
                stale.push(StalePath { span, status });
            }
        }
        // If one mention shows that the writer knows a path to be gone, no other mention of it is reported.
        let is_same = |a: &str, b: &str| has_tail(a, b) || has_tail(b, a);
        stale.retain(|found| !known_to_be_absent.iter().any(|path| is_same(path, note.slice(found.span))));
        stale
    }

    /// Returns what became of a path that is not on the disk. `None` if it is not surely stale.
    pub(super) fn status_of(&self, files: &Files, note: &Note, path: &str) -> Option<PathStatus> {
        let disk = &self.layout.disk;
        let on_disk = |path: &str| disk.exists(&normalize(&files.top.join(path)));
        let mut tracked = files.ending_with(path).peekable();
        if tracked.peek().is_some() {
            // Git tracks it, and the disk lacks it. In a sparse checkout that is normal.
            // `head` is `None` if there is no commit, and the files were then listed from the disk, not by git.
            let is_gone = files.head.is_some() && !files.is_sparse && !tracked.any(on_disk);
            return is_gone.then_some(PathStatus::Uncommitted);
        }
        // Each is an old path (`from`) with this tail, and its new one (`to`), which is `None` for a deletion.
        let gone: Vec<PathChange> = files.gone(path).collect();
        if gone.is_empty() {
            return self.only_file_of_same_name(files, path);
        }
        if names_a_kind_of_folder(path, &gone) {
            return None;
        }
        // A file that left git but is on the disk, or is ignored, is generated now or is kept by each user.
        if gone.iter().any(|change| {
            on_disk(change.from) || self.layout.is_ignored_or_excluded(&files.top.join(change.from))
        }) {
            return None;
        }
        // Nor is a file gone if it is now made from a template, or may have moved into a submodule.
        if gone.iter().any(|change| became_a_template(change) || files.may_be_in_a_submodule(change)) {
            return None;
        }
        // Whether the note gives the whole path, from the project's top or from its own folder, and not just a tail.
        let is_full_path = |change: &&PathChange| {
            [self.project, parent_of(&note.path)]
                .iter()
                .any(|base| base.join(path) == files.top.join(change.from))
        };
        // A tail identifies a change only if a single file had that tail. A lone folder such as `out/` never does, as
        // it may mean any folder of that name.
        // `last` is the path that a file had before its final move or deletion, so all the paths of one file
        // share it.
        let common_change = gone
            .first()
            .filter(|first| !is_a_lone_folder(path) && gone.iter().all(|change| change.last == first.last));
        let change = gone.iter().find(is_full_path).or(common_change)?;
        if self.held_only_ignored_files(files, change.from) {
            return None;
        }
        // `lib/ui` may name a module, which was a folder and is now the file `lib/ui.tsx`.
        let is_a_file_now = |folder| files.with_stem(folder).next().is_some();
        if !path.ends_with('/') && change.from.strip_suffix('/').is_some_and(is_a_file_now) {
            return None;
        }
        // A tool makes a lock file again.
        if change.to.is_none() && is_a_lock_file(path) {
            return None;
        }
        if change.to.is_none() && is_made_for_a_subagent(change.from) {
            return None;
        }
        if change.to.is_none() && !is_full_path(&change) && self.is_an_ignored_folder_elsewhere(files, path) {
            return None;
        }
        let commit = change.commit.to_owned();
        Some(match change.to {
            Some(to) => PathStatus::Moved { to: self.respelt_like(path, change.from, to, files), commit },
            None => PathStatus::Deleted { commit },
        })
    }

    /// Whether `path` is a folder whose former files are all ignored now. It has left git, but each user still has
    /// it.
    fn held_only_ignored_files(&self, files: &Files, path: &str) -> bool {
        if !path.ends_with('/') {
            return false;
        }
        let mut former = files.former_files_in(path).peekable();
        former.peek().is_some()
            && former.all(|file| self.layout.is_ignored_or_excluded(&files.top.join(file)))
    }

    /// Whether the folder `tail` would be ignored under some folder near the top. A `dist/` that was once committed may
    /// now be built as `web/dist/`, and is then not gone.
    fn is_an_ignored_folder_elsewhere(&self, files: &Files, tail: &str) -> bool {
        const MAX_PARENT_DEPTH: usize = 2;
        let mut parents = files
            .all()
            .filter(|folder| folder.ends_with('/') && folder.matches('/').count() <= MAX_PARENT_DEPTH);
        let ignores =
            |parent: &str, path: &str| self.layout.is_ignored_or_excluded(&files.top.join(parent).join(path));
        // A parent that ignores all that is in it, even a made-up path, says nothing of this folder.
        tail.ends_with('/') && parents.any(|parent| ignores(parent, tail) && !ignores(parent, "any/other/"))
    }

    /// Returns `to` as the note wrote `from`: from the same folder if it is still in that, and else from the
    /// project's top. If `src/ui/a.rs` was written as `ui/a.rs`, then `src/view/a.rs` gives `view/a.rs`.
    fn respelt_like(&self, written: &str, from: &str, to: &str, files: &Files) -> String {
        let omitted_folder = from.trim_end_matches('/').strip_suffix(written.trim_end_matches('/'));
        let below = omitted_folder.and_then(|folder| to.strip_prefix(folder)).filter(|rest| !rest.is_empty());
        let path = below.map_or_else(|| relative_to(self.project, &files.top.join(to)), str::to_owned);
        let slash = if written.ends_with('/') && to.ends_with('/') { "/" } else { "" };
        format!("{}{slash}", path.trim_end_matches('/'))
    }

    /// In a project with no commits, finds the one file of the same name under the same first folder. Where there are
    /// commits, a path that git never had is an example, a plan or from another project.
    fn only_file_of_same_name(&self, files: &Files, path: &str) -> Option<PathStatus> {
        let (first, _) = path.split_once('/').filter(|_| files.head.is_none() && has_extension(path))?;
        let mut same_name = files.ending_with(file_name(path));
        let only = same_name.next().filter(|_| same_name.next().is_none())?;
        let disk = &self.layout.disk;
        let only = files.top.join(only);
        let is_near = only.starts_with(self.project.join(first)) && disk.exists(&only);
        if is_near { Some(PathStatus::Elsewhere { at: relative_to(self.project, &only) }) } else { None }
    }
}

/// Whether the note's paths are meant to be true today. A skill often comes from elsewhere, and its paths are then
/// those of any project. A file that a host generates is not the user's to mend.
pub(super) fn should_be_current(note: &Note) -> bool {
    speaks_of_today(note) && !matches!(note.purpose, Some(Purpose::Skill | Purpose::Generated))
}

/// Returns the mentions that start within `span`. `mentions` must be sorted by position.
pub(super) fn mentions_in<'a>(
    mentions: &'a [Mention<'a>],
    span: Span,
) -> impl Iterator<Item = &'a Mention<'a>> {
    let first = mentions.partition_point(|mention| mention.span.start() < span.start());
    mentions.iter().skip(first).take_while(move |mention| mention.span.start() < span.end())
}

/// Whether `other` is the new place of `path`: git reports a move to `other`, or one path is the tail of the other.
fn is_new_place(other: &str, path: &str, status: &PathStatus) -> bool {
    // A name alone, such as `README.md`, is the tail of too many paths.
    let has_folder = other.trim_end_matches('/').contains('/');
    matches!(status, PathStatus::Moved { to, .. } if has_tail(other, to))
        || (has_folder && (has_tail(path, other) || has_tail(other, path)))
}

/// Whether the file was renamed to a template, as `.env` to `.env.example`. Each user then makes `.env` from the
/// template, so the old path is still right.
fn became_a_template(change: &PathChange) -> bool {
    let ending = change.to.and_then(|to| file_name(to).strip_prefix(file_name(change.from)));
    matches!(ending, Some(".tmpl" | ".template" | ".j2" | ".in" | ".example" | ".sample" | ".dist"))
}

/// Whether the path means one particular file or folder. A name alone may stand for a kind of file: a plain one such
/// as `spec.md`, one of a series such as `task_001.txt`, or a tool's folder such as `.vs/`.
fn is_specific(path: &str) -> bool {
    if let Some((first, rest)) = path.split_once('/') {
        return !rest.is_empty() || !first.starts_with('.');
    }
    let stem = path.rsplit_once('.').map_or("", |(stem, _)| stem).trim_matches(['_', '.']);
    let is_camel_case = stem.chars().skip(1).any(char::is_uppercase) && stem.contains(char::is_lowercase);
    (stem.contains(['_', '-', '.']) || is_camel_case) && !stem.ends_with(|c: char| c.is_ascii_digit())
}

/// Whether `path` is a lone folder's name that several folders have had, as when every module had its `interfaces/`.
/// The note then means no one of them, even if one lay at the project's top. `gone` tells what became of each.
fn names_a_kind_of_folder(path: &str, gone: &[PathChange]) -> bool {
    const MIN_FOLDERS: usize = 3;
    let folders: BTreeSet<&str> = gone.iter().map(|change| change.last).collect();
    is_a_lone_folder(path) && folders.len() >= MIN_FOLDERS
}

/// Whether the path is one folder's name, as `out/` is.
fn is_a_lone_folder(path: &str) -> bool {
    path.strip_suffix('/').is_some_and(|name| !name.contains('/'))
}

/// Whether Claude Code makes the path again when a subagent runs: `agent-memory/`, a subagent's folder in it, or that
/// folder's index.
fn is_made_for_a_subagent(path: &str) -> bool {
    let Some(folder) = path.strip_suffix(INDEX_NAME).unwrap_or(path).strip_suffix('/') else { return false };
    folder.rsplit('/').take(2).any(|name| claude::SUBAGENT_FOLDERS.contains(&name))
}

fn is_a_lock_file(path: &str) -> bool {
    const ENDINGS: [&str; 7] =
        [".lock", ".lockb", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "npm-shrinkwrap.json"];
    ENDINGS.iter().any(|ending| path.ends_with(ending))
}
