//! Decides the dialect of a note that shows none by itself, from what the other notes of its tree show.

use super::{DIALECTS, Dialect, PLAIN, claude, open_forge};
use crate::note::{Card, Kind};

/// What a tree as a whole shows of its dialects.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traits {
    /// One bit for each of `DIALECTS`, set if some note *marks* the tree, that is, shows that the whole tree uses the
    /// dialect. For example, an `active-context.md` marks its tree as ConKeeper's.
    marked: u64,
    /// Whether it has Open Forge's state folders, such as `emerging/`, which tell how far a note is accepted.
    pub has_states: bool,
    /// Whether those folders have entrypoints, the files that list their notes.
    pub has_entrypoints: bool,
    /// The dialect of `MEMORY.md`, if there is one.
    pub index: Option<&'static Dialect>,
}

impl Traits {
    /// Returns the dialects that the tree is marked as using.
    pub fn marked(self) -> impl Iterator<Item = &'static Dialect> {
        DIALECTS
            .iter()
            .enumerate()
            .filter(move |(bit, _)| self.marked >> bit & 1 == 1)
            .map(|(_, dialect)| *dialect)
    }

    /// Returns the dialect that recognises the note by itself, or else a dialect that the tree uses and that *claims*
    /// the note, as Open Forge claims the unrecognised notes of a tree with its state folders. Failing both, a note
    /// beside a `MEMORY.md` that agents load is taken for Claude Code's, and any other is plain.
    pub fn dialect_of(self, card: &Card) -> &'static Dialect {
        let recognised = DIALECTS.iter().copied().find(|dialect| (dialect.recognises)(card));
        let claimed = || self.marked().find(|dialect| (dialect.claims)(card, self));
        recognised.or_else(claimed).unwrap_or(match self.index {
            // The note is `MEMORY.md` itself.
            Some(index) if card.kind == Kind::Index => index,
            // In a dialect that `is_indexed`, the agent finds its notes through `MEMORY.md`.
            Some(index) if index.is_indexed => &claude::DIALECT,
            _ => &PLAIN,
        })
    }
}

/// Counts of a tree's notes by dialect, from which its `Traits` follow. They are kept current as notes are added and
/// removed.
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// One for each of `DIALECTS`, in that order.
    dialects: Vec<DialectCounts>,
    /// How many files are named like Open Forge's entrypoints.
    entrypoints: isize,
}

#[derive(Clone, Copy, Debug, Default)]
struct DialectCounts {
    /// The notes that are of the dialect by themselves, by `Dialect::recognises`.
    recognised: isize,
    /// The notes that show that the whole tree uses it, by `Dialect::marks_tree`.
    marking: isize,
}

/// What one note adds to a `Census`. A dialect is given by its position in `DIALECTS`.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Vote {
    /// The dialect that recognises the note.
    recognised: Option<usize>,
    /// One bit for each dialect that the note shows the whole tree to use.
    marked: u64,
    is_entrypoint: bool,
}

impl Vote {
    pub fn of(card: &Card) -> Self {
        // Some files do not count as notes of any dialect, though they may still mark the tree. Instruction files and
        // `Pins`, the list in `canonical-commands.md`, are no memory. Journals have no dialect, and the index's own
        // dialect is worked out from these counts.
        let is_counted =
            !card.is_journal && !matches!(card.kind, Kind::Instruction | Kind::Pins | Kind::Index);
        let mut marked = 0;
        for (bit, dialect) in DIALECTS.iter().enumerate() {
            marked |= u64::from((dialect.marks_tree)(card)) << bit;
        }
        Self {
            recognised: DIALECTS.iter().position(|dialect| is_counted && (dialect.recognises)(card)),
            marked,
            is_entrypoint: open_forge::is_entrypoint(&card.rel),
        }
    }
}

/// What decides a tree's traits besides its `Census`.
pub struct TreeFacts {
    /// Whether the tree has a `MEMORY.md`.
    pub has_index: bool,
    /// Whether the tree lies where the agent itself keeps memory.
    pub is_hosts_folder: bool,
}

impl Census {
    /// `count_change` is 1 for a note that is added, and -1 for one that is removed.
    pub fn count(&mut self, vote: Vote, count_change: isize) {
        self.dialects.resize(DIALECTS.len(), DialectCounts::default());
        for (position, counts) in self.dialects.iter_mut().enumerate() {
            counts.recognised += count_change * isize::from(vote.recognised == Some(position));
            counts.marking += count_change * isize::from(vote.marked >> position & 1 == 1);
        }
        self.entrypoints += count_change * isize::from(vote.is_entrypoint);
    }

    /// Returns the wanted dialect that most notes have. A tie goes to a fallback dialect, which is one that a note may
    /// get without showing any sign of it: the plain one or Claude Code's.
    fn most_common(&self, is_wanted: fn(&Dialect) -> bool) -> Option<&'static Dialect> {
        let counts =
            DIALECTS.iter().zip(&self.dialects).map(|(dialect, counts)| (*dialect, counts.recognised));
        let present = counts.filter(|(dialect, count)| *count > 0 && is_wanted(dialect));
        present.max_by_key(|(dialect, count)| (*count, dialect.is_fallback())).map(|(dialect, _)| dialect)
    }

    /// Works out the traits from the counts and from what they cannot show.
    pub fn traits(&self, TreeFacts { has_index, is_hosts_folder }: TreeFacts) -> Traits {
        let mut marked = 0;
        for (bit, counts) in self.dialects.iter().enumerate() {
            marked |= u64::from(counts.marking > 0) << bit;
        }
        let with_states = Traits { marked, ..Traits::default() }.marked().find(|dialect| dialect.has_states);
        // A dialect `is_indexed` if the agent finds its notes through MEMORY.md. Such a one is preferred for the index,
        // as the agent loads that file however many records and atoms lie beside it.
        let indexed =
            self.most_common(|dialect| dialect.is_indexed).or(is_hosts_folder.then_some(&claude::DIALECT));
        let index = indexed.or(self.most_common(|_| true)).or(with_states).unwrap_or(&PLAIN);
        let has_states = with_states.is_some();
        Traits {
            marked,
            has_states,
            has_entrypoints: has_states && self.entrypoints > 0,
            index: has_index.then_some(index),
        }
    }

    /// Returns the dialect that a new note takes.
    pub fn main_dialect(&self, traits: Traits) -> &'static Dialect {
        let indexed = self.most_common(|dialect| dialect.is_indexed);
        let with_states = traits.marked().find(|dialect| dialect.has_states);
        // With a MEMORY.md, a new note takes the dialect of the listed notes, even beside Open Forge's state folders.
        let preferred =
            if traits.index.is_some() { indexed.or(with_states) } else { with_states.or(indexed) };
        preferred.unwrap_or(&claude::DIALECT)
    }
}
