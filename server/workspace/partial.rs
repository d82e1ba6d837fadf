//! Reads only as much of a dedicated tree as a check of a few of its notes needs, so that a hook's time follows the
//! change and not the tree.
//!
//! A check asks about other notes only by looking up keys, and those look-ups are recorded. The cache has the hashed
//! keys of every note. So the caller checks with the few notes that have been read, `read_more` reads those that are
//! filed under any key that the check looked up, and the caller checks again. Once there are no such notes left, every
//! look-up has had the answer that the whole tree would give.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::keys::{Key, keys_of};
use super::loose_name::loose_name;
use super::{ListedTree, Tree, Workspace, parallel_map, unreached};
use crate::cache::{CacheFile, StampCache, StampKey};
use crate::dialect::Vote;
use crate::note::{INDEX_NAME, Note};

/// After this many rounds, or calls of `read_more`, the rest of the tree is read at once. Otherwise a long chain of
/// notes that each supersede the last would take a round for every note.
const MAX_ROUNDS: usize = 8;

/// The trees of a workspace that have been read only in part.
pub struct PartialTrees {
    trees: Vec<PartialTree>,
    rounds: usize,
}

struct PartialTree {
    root: PathBuf,
    /// The notes that are being checked.
    checked: Vec<PathBuf>,
    unread: Vec<(PathBuf, NoteFacts)>,
}

/// What the cache keeps of a note. It has none of its text.
#[derive(Clone, Serialize, Deserialize)]
struct NoteFacts {
    /// The hash of each key that the note is filed under.
    keys: Vec<u64>,
    /// Which dialects the note shows. All notes decide a tree's dialects together, so an unread note must count too.
    vote: Vote,
}

impl PartialTrees {
    /// Reads the notes at `paths` into the workspace. If a note's tree is not a dedicated one, the whole tree is read,
    /// as its files decide together which of them are memory.
    pub fn load(workspace: &mut Workspace, paths: &[&Path]) -> Self {
        let mut by_root: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
        for path in paths {
            match workspace.layout.dedicated_root(path) {
                Some(root) => by_root.entry(root).or_default().push(path.to_path_buf()),
                None => workspace.load(path),
            }
        }
        let mut trees = Vec::new();
        for (root, checked) in by_root {
            // If the workspace has walked this folder already, it has the whole tree.
            if workspace.is_scanned(&root.join(INDEX_NAME)) {
                checked.iter().for_each(|path| workspace.load(path));
            } else {
                trees.extend(PartialTree::load(workspace, root, checked));
            }
        }
        Self { trees, rounds: 0 }
    }

    /// Reads the notes that a check would have met in the whole trees. `keys_read` is what it looked up, as
    /// `reads::tracked` gives it. Returns false if there are none, so that the check's result stands.
    pub fn read_more(&mut self, workspace: &mut Workspace, keys_read: &[u64]) -> bool {
        self.rounds += 1;
        let keys_read: FxHashSet<u64> = keys_read.iter().copied().collect();
        let mut has_read_more = false;
        for partial in &mut self.trees {
            let Some(tree) = workspace.trees.get_mut(&partial.root) else { continue };
            let mut wanted = partial.take_unread(&wanted_keys(tree, &partial.checked, &keys_read));
            // A check goes through all notes to suggest a target for a broken link. But the link may seem broken only
            // because its target is unread. So the whole tree is read only once no particular note is wanted.
            if self.rounds > MAX_ROUNDS || (wanted.is_empty() && needs_every_note(tree, &keys_read)) {
                wanted.append(&mut partial.unread);
            }
            has_read_more |= !wanted.is_empty();
            // `-1` takes out the cached votes of these notes, as `put_all` counts each note again.
            tree.count_unread_votes(wanted.iter().map(|(_, facts)| facts.vote), -1);
            let paths: Vec<&Path> = wanted.iter().map(|(path, _)| path.as_path()).collect();
            tree.put_all(parallel_map(&paths, |path| read_note(tree, path)).into_iter().flatten().collect());
        }
        has_read_more
    }
}

impl PartialTree {
    /// Lists the tree, and reads the `checked` notes and those that the cache does not know. Returns `None` if the
    /// folder has no notes, or is in the workspace under another path, through a symbolic link.
    fn load(workspace: &mut Workspace, root: PathBuf, checked: Vec<PathBuf>) -> Option<Self> {
        let layout = workspace.layout.clone();
        let listed = ListedTree::of_dedicated(&layout, &root)?;
        // The workspace may have a note or two of the tree already, which an instruction file imports.
        workspace.trees.remove(&root);
        let tree = workspace.dedicated_tree(&root)?;
        let cache_file = CacheFile::new(layout.environment.cache_folder.as_deref(), "keys", &root);
        let cache: StampCache<NoteFacts> = StampCache::open(cache_file);
        let settings_hash = listed.settings_hash(&layout);
        let stamp_keys = parallel_map(&listed.files, |path| cache.key(&layout.disk, path, settings_hash));
        let mut to_save: FxHashMap<StampKey, &NoteFacts> = FxHashMap::default();
        let mut unread = Vec::new();
        let mut to_read = Vec::new();
        for (path, stamp_key) in listed.files.into_iter().zip(stamp_keys) {
            match stamp_key.zip(cache.get(stamp_key)).filter(|_| !checked.contains(&path)) {
                Some((stamp_key, facts)) => {
                    to_save.insert(stamp_key, facts);
                    unread.push((path, facts.clone()));
                }
                None => to_read.push((path, stamp_key)),
            }
        }
        let read = parallel_map(&to_read, |(path, stamp_key)| {
            let note = read_note(tree, path)?;
            let entry = stamp_key.zip(NoteFacts::of(&note));
            Some((note, entry))
        });
        let (notes, new_entries): (Vec<_>, Vec<_>) = read.into_iter().flatten().unzip();
        to_save.extend(new_entries.iter().flatten().map(|(stamp_key, facts)| (*stamp_key, facts)));
        cache.save(&to_save);
        tree.put_all(notes);
        // `1` adds the cached vote of each unread note.
        tree.count_unread_votes(unread.iter().map(|(_, facts)| facts.vote), 1);
        Some(Self { root, checked, unread })
    }

    /// Takes out the unread notes that are filed under any of `keys`.
    fn take_unread(&mut self, keys: &FxHashSet<u64>) -> Vec<(PathBuf, NoteFacts)> {
        self.unread.extract_if(.., |(_, facts)| facts.keys.iter().any(|key| keys.contains(key))).collect()
    }
}

impl NoteFacts {
    /// Returns `None` for a note that must be read every time: an index, as reach is traced from the indexes, and a
    /// note with private text, of which not even hashes may go into the cache.
    fn of(note: &Note) -> Option<Self> {
        if note.card.kind.is_list() || note.rel() == INDEX_NAME || !note.private.is_empty() {
            return None;
        }
        Some(Self { keys: keys_of(note), vote: Vote::of(&note.card) })
    }
}

fn read_note(tree: &Tree, path: &Path) -> Option<Arc<Note>> {
    Some(Arc::new(tree.read_note(path, tree.disk.read(path)?)))
}

/// Returns `keys_read`, with the keys that a check depends on without recording them.
fn wanted_keys(tree: &Tree, checked: &[PathBuf], keys_read: &FxHashSet<u64>) -> FxHashSet<u64> {
    let mut keys = keys_read.clone();
    // A signature is a MinHash of a note's words, and a band is one part of it. A near copy is likely to share a band.
    for signature in checked.iter().filter_map(|path| tree.note(tree.at_path(path)?).signature) {
        keys.extend(signature.bands().map(|band| Key::Band(band).hashed()));
    }
    // Tracing reach follows links without recording the look-ups. `[[pool]]` could then lead to a note that has been
    // read, only because a better match is unread. So each note brings in all notes with a similar name: `Key::Loose`
    // ignores case, punctuation and a type prefix.
    for card in tree.notes().map(|note| &note.card) {
        keys.extend([card.stem(), &card.name].map(|name| Key::Loose(&loose_name(name)).hashed()));
    }
    keys
}

/// Whether the check went through all the notes, or met a note that seems out of reach. Any unread note may hold the
/// link that reaches such a note.
fn needs_every_note(tree: &Tree, keys_read: &FxHashSet<u64>) -> bool {
    let was_out_of_reach = |id| keys_read.contains(&Key::Reach(id).hashed()) && unreached(tree, id).is_some();
    keys_read.contains(&Key::EveryNote.hashed()) || tree.ids().any(was_out_of_reach)
}
