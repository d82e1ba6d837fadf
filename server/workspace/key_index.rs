//! A map from a hashed key to the notes that have it. Nine keys in ten have one note, so those are stored without a
//! list, which saves an allocation for each.

use rustc_hash::FxHashMap;

use super::NoteId;

#[derive(Clone, Default)]
pub(super) struct KeyIndex {
    /// The keys with one note.
    single: FxHashMap<u64, NoteId>,
    /// The keys with two or more notes.
    multiple: FxHashMap<u64, Vec<NoteId>>,
}

impl KeyIndex {
    /// Makes room for the keys of this many notes.
    pub fn reserve(&mut self, notes: usize) {
        // An estimate of the keys that a note shares with no other: three for its path and names, four for quick
        // look-ups such as by file name (`Shortcut`), and eight hashes of its wording (`Key::Band`). See `keys.rs`.
        const UNIQUE_KEYS_PER_NOTE: usize = 15;
        self.single.reserve(notes * UNIQUE_KEYS_PER_NOTE);
    }

    pub fn get(&self, key: u64) -> &[NoteId] {
        match self.single.get(&key) {
            Some(id) => std::slice::from_ref(id),
            None => self.multiple.get(&key).map_or(&[], Vec::as_slice),
        }
    }

    /// Files `id` at `position` in the key's list, or last if the list is shorter. The caller chooses the position, and
    /// so keeps each list in order of path.
    pub fn insert(&mut self, key: u64, position: usize, id: NoteId) {
        if let Some(ids) = self.multiple.get_mut(&key) {
            ids.insert(position.min(ids.len()), id);
        } else if let Some(other) = self.single.insert(key, id) {
            self.single.remove(&key);
            self.multiple.insert(key, if position == 0 { vec![id, other] } else { vec![other, id] });
        }
    }

    /// Takes the note at `position` out of the key's list. If the key has only one note, that note is removed whatever
    /// `position` is. An unknown key, or a position past the end of a longer list, changes nothing.
    pub fn remove(&mut self, key: u64, position: usize) {
        if self.single.remove(&key).is_none()
            && let Some(ids) = self.multiple.get_mut(&key).filter(|ids| position < ids.len())
        {
            ids.remove(position);
            if let [only] = **ids {
                self.multiple.remove(&key);
                self.single.insert(key, only);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_order_as_it_grows_and_shrinks() {
        let (mut key_index, [a, b, c]) = (KeyIndex::default(), [0, 1, 2].map(NoteId));
        [(0, b), (0, a), (usize::MAX, c)]
            .into_iter()
            .for_each(|(position, id)| key_index.insert(7, position, id));
        assert_eq!((key_index.get(7), key_index.get(7 << 32)), (&[a, b, c][..], &[][..]));
        [1, 0].into_iter().for_each(|position| key_index.remove(7, position));
        assert_eq!(key_index.get(7), [c]);
        key_index.remove(7, 0);
        assert!(key_index.get(7).is_empty());
    }
}
