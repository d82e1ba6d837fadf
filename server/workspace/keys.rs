//! The keys under which a tree indexes its notes. Every question about another note is a look-up of a key, and
//! look-ups are recorded, so an edit rechecks exactly the notes that asked about what changed.

use super::NoteId;
use super::loose_name::loose_name;
use super::private_phrases::{openings, private_phrases};
use crate::dialect::{open_forge, refine};
use crate::disk::reads;
use crate::note::record_likelihood::RecordLikelihood;
use crate::note::{Form, INDEX_NAME, Kind, Note, Role, record};
use crate::syntax::paths::folder;
use crate::syntax::text::{after_bullet, lines};

/// A yes-or-no property by which notes can be looked up.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Flag {
    /// It has `relevance: always`, and so is loaded into every prompt.
    AlwaysOn,
    /// It is an index of archived notes.
    ArchiveIndex,
    /// The whole note is private.
    Private,
    /// It is a decision record.
    Record,
}

/// What `Tree::lookup` can find notes by.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Key<'a> {
    /// The path from the tree's root.
    Path(&'a str),
    /// The file name without its extension.
    Stem(&'a str),
    /// A note's stem or `name` without case, punctuation and type: `use-tabs` for `feedback_Use_Tabs.md`.
    Loose(&'a str),
    /// The notes with a reference to this name, which is a loose name as in `Loose`, or `#7` for record 7.
    Refers(&'a str),
    /// Like `Refers`, but the reference states a relation, such as `supersedes` or `contradicts`.
    Relates(&'a str),
    /// The notes directly in this folder.
    Folder(&'a str),
    /// The entrypoints (Open Forge's indexes) of the folders directly in this one.
    Entrypoints(&'a str),
    /// A decision record's number.
    Number(u32),
    /// The files in this folder that are without doubt decision records.
    ClearRecords(&'a str),
    /// The `type` in the front matter.
    Type(&'a str),
    /// The `kind` in the front matter.
    NoteKind(&'a str),
    /// A single statement of the refine format, as `refine::normalized_statement` normalises it.
    Atom(&'a str),
    /// The hash of one part, or band, of the MinHash `Signature` of a note's wording. Near copies are likely to share
    /// one.
    Band(u64),
    Flag(Flag),
    // No note is indexed under the rest. They only name something that a check has read.
    /// That note's card.
    Card(NoteId),
    /// That note's whole text.
    Text(NoteId),
    /// The names of that note's anchors.
    Anchors(NoteId),
    /// Whether `MEMORY.md` leads to that note.
    Reach(NoteId),
    /// All the notes, so that any edit counts.
    EveryNote,
}

impl Key<'_> {
    pub fn hashed(self) -> u64 {
        reads::hashed(self)
    }

    /// Records that the running check depends on this key.
    pub(super) fn record_read(self) {
        // A band need not be recorded. A check looks up only its own note's bands, and when a band changes, all the
        // notes in it are checked again (`Touched::bands`).
        if !matches!(self, Self::Band(_)) {
            reads::record(self);
        }
    }
}

/// The name under which references to a record's number are indexed.
pub(super) fn number_name(number: u32) -> String {
    format!("#{number}")
}

/// Returns the hash of each `Key` that `note` is indexed under. There may be repeats.
fn plain_keys_of(note: &Note) -> Vec<u64> {
    let card = &note.card;
    // An estimate: the keys that most notes have, and one for each link.
    let mut keys = Vec::with_capacity(16 + note.links.len());
    let mut add = |key: Key| keys.push(key.hashed());
    let name = loose_name(&card.name);
    let is_subfolder_entrypoint = open_forge::is_entrypoint(&card.rel) && !card.folder().is_empty();
    add(Key::Path(&card.rel));
    add(Key::Stem(card.stem()));
    add(Key::Loose(&loose_name(card.stem())));
    add(Key::Folder(card.folder()));
    let conditional = [
        (!name.is_empty(), Key::Loose(&name)),
        (!card.note_type.is_empty(), Key::Type(&card.note_type)),
        (!card.note_kind.is_empty(), Key::NoteKind(&card.note_kind)),
        (is_subfolder_entrypoint, Key::Entrypoints(folder(card.folder()))),
        (card.is_always_on, Key::Flag(Flag::AlwaysOn)),
        (card.is_private, Key::Flag(Flag::Private)),
        (card.kind == Kind::ArchiveIndex, Key::Flag(Flag::ArchiveIndex)),
        (card.kind == Kind::Record, Key::Flag(Flag::Record)),
        (card.record_likelihood() == RecordLikelihood::Clear, Key::ClearRecords(card.folder())),
    ];
    conditional.into_iter().filter(|(holds, _)| *holds).for_each(|(_, key)| add(key));
    if let Some(number) = record::number_of(card.file_name()).filter(|_| card.kind == Kind::Record) {
        add(Key::Number(number));
    }
    for link in &note.links {
        let target = link.target(note);
        // `[[0007]]` may mean record 7, but the target of a Markdown link is only ever a path.
        let number = record::number_in(&target.text).filter(|_| link.form != Form::Path).map(number_name);
        for name in [Some(loose_name(&target.text)), number].into_iter().flatten() {
            add(Key::Refers(&name));
            if link.role != Role::Plain {
                add(Key::Relates(&name));
            }
        }
    }
    card.called_superseded.iter().for_each(|target| add(Key::Relates(&loose_name(&target.text))));
    note.signature.iter().flat_map(|signature| signature.bands()).for_each(|band| add(Key::Band(band)));
    // Private text is not indexed, so that no finding can reveal that another note repeats it.
    for atom in refine::atoms(note).into_iter().filter(|atom| !note.is_private_at(atom.span)) {
        add(Key::Atom(&refine::normalized_statement(atom.statement)));
    }
    keys
}

/// Keys that only the code under `workspace/` looks up. Each leads straight to an answer that would otherwise take a
/// search through many notes.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) enum Shortcut<'a> {
    /// A note's `name`, as it is written.
    Name(&'a str),
    /// A file name in lower case.
    FileName(&'a str),
    /// A folder, and the loose name of a note in it.
    LooseIn(&'a str, &'a str),
    /// A current note's description, or a bullet of `MEMORY.md`, normalised as an atom is. It tells whether an atom's
    /// fact is written down already.
    Statement(&'a str),
    /// The name, title or description of a private note, in lower case with a space around each word: ` pay review `.
    PrivatePhrase(&'a str),
    /// The first words of a `PrivatePhrase`, or all of its words.
    PrivateOpening(&'a str),
}

impl Shortcut<'_> {
    /// Returns the value to hash. Shortcuts and keys share one index, so the tag keeps a shortcut from hashing like a
    /// `Key`.
    pub fn tagged(self) -> impl std::hash::Hash {
        ("shortcut", self)
    }
}

/// Returns the hashes of all the keys and shortcuts that `note` is indexed under, sorted.
pub(super) fn keys_of(note: &Note) -> Vec<u64> {
    let card = &note.card;
    let mut keys = plain_keys_of(note);
    let mut add = |shortcut: Shortcut| keys.push(reads::hashed(shortcut.tagged()));
    add(Shortcut::FileName(&card.file_name().to_lowercase()));
    add(Shortcut::LooseIn(card.folder(), &loose_name(card.stem())));
    if !card.name.is_empty() {
        add(Shortcut::Name(&card.name));
        add(Shortcut::LooseIn(card.folder(), &loose_name(&card.name)));
    }
    // Only a note with a `type`, such as `project`, counts as stating a fact in its description.
    if !card.note_type.is_empty() && card.status.is_current() {
        add(Shortcut::Statement(&refine::normalized_statement(&card.description)));
    }
    if note.rel() == INDEX_NAME {
        let public_lines = lines(&note.text).filter(|line| !note.is_private_at(line.span()));
        for item in public_lines.filter_map(|line| after_bullet(line.text)) {
            add(Shortcut::Statement(&refine::normalized_statement(item)));
        }
    }
    if card.is_private {
        for phrase in private_phrases(note) {
            add(Shortcut::PrivatePhrase(&phrase));
            openings(&phrase).for_each(|opening| add(Shortcut::PrivateOpening(opening)));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}
