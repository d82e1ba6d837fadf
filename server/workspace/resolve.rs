//! Which note a reference means, and which notes refer to one.
//!
//! A reference has a `Form`: a `Path` is `[text](db/pool.md)`, an `Import` is `@pool.md`, a `Wiki` link is `[[pool]]`,
//! `Mem` is Serena's `mem:pool`, a `Number` is `ADR-007`, and a `Value` stands in front matter, as in
//! `supersedes: pool`. A *loose name* is a name without its case, punctuation and type: `use-tabs` for
//! `feedback_Use_Tabs.md`.
//!
//! A tree files its notes under `Key`s, such as a loose name. While a rule checks a note, the tree records each
//! look-up, so that the check can run again when an answer changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::keys::{Key, Shortcut, number_name};
use super::loose_name::{loose_name, simplify_name, without_type};
use super::{NoteId, Tree};
use crate::note::{Card, Form, Kind, Link, Note, Role, Target, record};
use crate::syntax::paths::{
    file_name, folder, is_markdown, join, leaves_root, name_of, normalize, parent_of, without_extension,
};

/// Where a link leads.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Note(NoteId),
    /// A file that is on disk, but is not a note of this tree.
    File(PathBuf),
    Missing,
}

/// How a note matches a name, the best first.
#[derive(Clone, Copy, PartialEq)]
enum NameMatch {
    ExactName,
    ExactStem,
    /// The `name` or the stem is the same apart from case and punctuation.
    Simplified,
    /// It also differs by a type such as `feedback_`.
    ApartFromType,
}

/// Returns the names under which references to `card` are filed.
fn names_of(card: &Card) -> impl Iterator<Item = String> {
    let number = record::number_of(card.file_name()).filter(|_| card.kind == Kind::Record).map(number_name);
    let name = (!card.name.is_empty()).then(|| loose_name(&card.name));
    [Some(loose_name(card.stem())), name, number].into_iter().flatten()
}

impl Tree {
    /// Returns the note that a reference means. `from` is the path, from the tree's root, of the note that holds
    /// it.
    pub fn resolve(&self, from: &str, target: &Target) -> Option<NoteId> {
        let text = target.text.as_ref();
        match target.form {
            // A link such as `[above](#setup)` stays in its own note.
            _ if text.is_empty() => self.at(from),
            Form::Path | Form::Import => self.by_path(folder(from), text),
            Form::Number => self.by_number(from, text),
            Form::Wiki | Form::Mem if !text.contains('/') => {
                self.by_name(from, text).or_else(|| self.by_number(from, text))
            }
            // `[[db/pool]]` and `supersedes: pool.md` may be paths, but do not say from which folder.
            Form::Wiki | Form::Mem | Form::Value => {
                let by_path = self.bases(from).iter().find_map(|base| self.by_path(base, text));
                by_path.or_else(|| self.by_name(from, text)).or_else(|| self.by_number(from, text))
            }
        }
    }

    /// Like `resolve`, for a reference with a role such as `supersedes`. If `new/pool.md` says `supersedes: pool`,
    /// it means the other note of that name and not itself. Only its whole path or its number means itself.
    pub fn resolve_as(&self, role: Role, from: &str, target: &Target) -> Option<NoteId> {
        let id = self.resolve(from, target)?;
        let text = target.text.as_ref();
        // A bare name, such as `pool`, is neither a whole path nor a number.
        let is_bare = || {
            matches!(target.form, Form::Value | Form::Wiki | Form::Mem)
                && !text.contains('/')
                && record::number_in(text).is_none()
                && self.by_path("", text) != Some(id)
        };
        // `affects_target` holds for `supersedes`, `superseded_by` and `contradicts`, which must join two different
        // notes. The result stands unless such a link is a bare name that led back to its own note.
        // `rel_unrecorded` gives a note's path without recording the look-up.
        if !role.affects_target() || self.rel_unrecorded(id) != from || !is_bare() {
            return Some(id);
        }
        // The bare name means the one other note with that stem. If there are none or several, it means no note.
        let mut namesakes =
            self.lookup(Key::Stem(without_extension(text))).iter().filter(|other| **other != id);
        namesakes.next().copied().filter(|_| namesakes.next().is_none())
    }

    /// Returns the folders that a path in the front matter or a wiki link of the note `from` may start from, as paths
    /// from the root and in the order to try: the root, the note's own folder, the root's parent, the project's top.
    pub fn bases(&self, from: &str) -> [String; 4] {
        let below_project = self.project.as_deref().and_then(|project| self.root.strip_prefix(project).ok());
        let project = "../".repeat(below_project.map_or(0, |path| path.iter().count()));
        [String::new(), folder(from).to_owned(), "..".to_owned(), join("", &project)]
    }

    /// Returns the note at `path` from the folder `base`. The extension may be left out.
    pub fn by_path(&self, base: &str, path: &str) -> Option<NoteId> {
        let mut rel = join(base, path);
        // A path may leave the tree and come back in by the root's name, as `../memory/a.md` does.
        if leaves_root(&rel) {
            rel = self.rel_of(&self.path_of(&rel)).filter(|_| rel.contains(name_of(&self.root)))?;
        }
        if is_markdown(&rel) { self.at(&rel) } else { self.at(&(rel + ".md")) }
    }

    /// Finds the note with the best `NameMatch` for `name`.
    fn by_name(&self, from: &str, name: &str) -> Option<NoteId> {
        let bare = without_extension(name);
        let rank = |card: &Card| {
            if &*card.name == name {
                return Some(NameMatch::ExactName);
            }
            if card.stem() == bare {
                return Some(NameMatch::ExactStem);
            }
            let wanted = simplify_name(file_name(bare));
            let rooted = |folder: &str| format!("/{}", folder.to_lowercase());
            // `[[db/pool]]` matches only a note in a folder that ends in `db`.
            let in_folder =
                || folder(bare).is_empty() || rooted(card.folder()).ends_with(&rooted(folder(bare)));
            // A loose match is never the note that holds the link: `[[pool]]` in `project_pool.md` means another
            // note.
            if wanted.is_empty() || &*card.rel == from || !in_folder() {
                return None;
            }
            let names = [simplify_name(card.stem()), simplify_name(&card.name)];
            let differs_by_type = |own: &String| without_type(own) == wanted || without_type(&wanted) == own;
            if names.contains(&wanted) {
                Some(NameMatch::Simplified)
            } else {
                names.iter().any(differs_by_type).then_some(NameMatch::ApartFromType)
            }
        };
        let alike = self.alike(name);
        if alike.len() <= 1 {
            return alike.first().copied().filter(|&id| rank(self.card(id)).is_some());
        }
        // The best rank wins, and within it a note beside `from`. Thousands of notes may share a loose name, so
        // `by_rank` pairs each of the four ranks with the narrowest look-up that finds all of its candidates.
        //
        // A `Shortcut` is a narrower look-up. This one gives the notes of that loose name in the folder of `from`.
        let beside = self.shortcut(Shortcut::LooseIn(folder(from), &loose_name(name)));
        let by_rank = [
            (NameMatch::ExactName, self.shortcut(Shortcut::Name(name))),
            (NameMatch::ExactStem, self.lookup(Key::Stem(bare))),
            (NameMatch::Simplified, alike),
            (NameMatch::ApartFromType, alike),
        ];
        by_rank.into_iter().filter(|(_, ids)| !ids.is_empty()).find_map(|(wanted, ids)| {
            beside.iter().chain(ids).copied().find(|&id| rank(self.card(id)) == Some(wanted))
        })
    }

    /// Finds the record of that number, preferring the folder of `from`. `None` if two fit equally well.
    fn by_number(&self, from: &str, name: &str) -> Option<NoteId> {
        let records = self.lookup(Key::Number(record::number_in(name)?));
        // Within a folder, a file that is clearly a record comes before an essay or a review that shares its number.
        let rank = |id: NoteId| (self.card(id).folder() == folder(from), self.card(id).record_likelihood());
        let best = records.iter().map(|&id| rank(id)).max()?;
        let mut fitting = records.iter().copied().filter(|&id| rank(id) == best);
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// Returns the note of this tree that `link` leads to.
    pub fn follow(&self, note: &Note, link: &Link) -> Option<NoteId> {
        self.resolve_as(link.role, note.rel(), &link.target(note))
    }

    /// Like `follow`, but also looks on the disk for what is not a note of this tree.
    pub fn destination(&self, note: &Note, link: &Link) -> Destination {
        if let Some(id) = self.follow(note, link) {
            return Destination::Note(id);
        }
        let text = link.target(note).text;
        let expand = |base: &str| self.layout.environment.expand(&self.path_of(base), &text);
        let candidates = match link.form {
            Form::Path => vec![self.path_of(&join(note.card.folder(), &text))],
            Form::Import => vec![expand(note.card.folder())],
            // A value with no slash or dot, as in `supersedes: pool`, is a note's name and not a file's.
            Form::Value if text.contains(['/', '.']) => {
                self.bases(note.rel()).map(|base| expand(&base)).into()
            }
            // In a dedicated tree, `[[pool]]` can only name a note. In another tree, it may mean a file that is not
            // memory.
            Form::Wiki if text.contains(['/', '.']) || !self.is_dedicated => {
                let with_extension = format!("{text}.md");
                let paths =
                    |base: String| [&*text, &with_extension].map(|file| self.path_of(&join(&base, file)));
                self.bases(note.rel()).into_iter().flat_map(paths).collect()
            }
            // What is left is a bare name, a record's number or a `mem:` link, each of which can mean only a note.
            _ => Vec::new(),
        };
        let existing = candidates.into_iter().find(|path| *path != note.path && self.disk.exists(path));
        existing.map_or(Destination::Missing, Destination::File)
    }

    /// For a link or import of a file that is not a note of this tree, returns the folder that its path starts
    /// from, and the file. An agent also writes links from the project's top.
    pub fn linked_file<'a>(&'a self, note: &'a Note, link: &Link) -> Option<(&'a Path, PathBuf)> {
        match (link.form, self.destination(note, link)) {
            (Form::Path | Form::Import, Destination::File(path)) => Some((parent_of(&note.path), path)),
            (Form::Path, Destination::Missing) => {
                // This is the project that the notes are about, even if they are kept in the home folder.
                let project = self.described_project()?;
                let path = normalize(&project.join(&*link.target(note).text));
                self.disk.exists(&path).then_some((project, path))
            }
            _ => None,
        }
    }

    /// Whether a link's path works from the project's top, which is the agent's working folder. It is false for a
    /// bare file name, and for a tree whose root is that top, where the link has been tried from there already.
    /// Unlike `linked_file`, it knows only the project that the tree lies in, so it is false for home memory too.
    pub fn exists_from_project(&self, path: &str) -> bool {
        let project = self.project.as_ref().filter(|project| **project != self.root && path.contains('/'));
        project.is_some_and(|project| self.disk.exists(&project.join(path)))
    }

    /// Returns the notes that may refer to `card`, in order of path. `key` is `Key::Refers` for any reference, or
    /// `Key::Relates` for a relation such as `supersedes`.
    pub(super) fn referrers(&self, card: &Card, key: impl Fn(&str) -> Key<'_>) -> Vec<NoteId> {
        self.lookup_names(names_of(card), key)
    }

    /// Returns the notes that may refer to any of `ids`, in order of path.
    pub fn referrers_of_any(&self, ids: &[NoteId]) -> Vec<NoteId> {
        let names: BTreeSet<String> = ids.iter().flat_map(|&id| names_of(self.card(id))).collect();
        self.lookup_names(names.into_iter(), |name| Key::Refers(name))
    }

    /// Returns the notes filed under the `key` of any of `names`, each once, in order of path.
    fn lookup_names(
        &self,
        names: impl Iterator<Item = String>,
        key: impl Fn(&str) -> Key<'_>,
    ) -> Vec<NoteId> {
        let mut ids: Vec<NoteId> = names.flat_map(|name| self.lookup(key(&name)).to_vec()).collect();
        // The paths only give the order, so reading them need not be recorded.
        ids.sort_by_key(|&id| self.rel_unrecorded(id));
        ids.dedup();
        ids
    }

    /// The notes with a reference that may mean a file called `name`, in this tree or not.
    pub fn naming(&self, name: &str) -> &[NoteId] {
        self.lookup(Key::Refers(&loose_name(name)))
    }

    /// Every reference to the note, with the note that holds it. A link to a heading alone, such as `#setup`, is
    /// none.
    pub fn backlinks(&self, id: NoteId) -> Vec<(&Note, &Link)> {
        let sources = self.referrers(self.card(id), |name| Key::Refers(name));
        let notes = sources.into_iter().map(|source| self.note(source));
        let links = notes.flat_map(|note| note.links.iter().map(move |link| (note, link)));
        links.filter(|(note, link)| !link.path.is_empty() && self.follow(note, link) == Some(id)).collect()
    }

    /// Returns the backlinks that an edit may touch. A transcript records what was said, so it stays as it
    /// is.
    pub fn editable_backlinks(&self, id: NoteId) -> impl Iterator<Item = (&Note, &Link)> {
        self.backlinks(id).into_iter().filter(|(source, _)| source.card.kind != Kind::Transcript)
    }

    /// The notes that a wiki link to `name` might be taken for.
    pub fn alike(&self, name: &str) -> &[NoteId] {
        self.lookup(Key::Loose(&loose_name(name)))
    }

    /// The notes whose file has this name, in any folder and letter case.
    pub fn with_file_name(&self, name: &str) -> Vec<NoteId> {
        self.shortcut(Shortcut::FileName(&name.to_lowercase())).to_vec()
    }
}
