//! Plans changes to memory. Nothing here writes: each plan returns a `Change` or a `Refusal`, and `ops/` carries it
//! out.
//!
//! | Plan | What it does |
//! |---|---|
//! | `new_note` | Creates a note |
//! | `new_record` | Creates a decision record |
//! | `new_pin` | Writes down the one right command for a task |
//! | `new_recap` | Creates the summary of a session |
//! | `new_entrypoint` | Creates a folder's Open Forge index |
//! | `moves` | Moves files |
//! | `rename` | Changes a note's `name`, or a tag |
//! | `renumber` | Gives a record a new number |
//! | `states` | Moves an Open Forge note to another state, such as `crystallized` |
//! | `route` | Moves lines, such as queued corrections, to the file where they belong |
//! | `adopt` | Copies one tree into another |
//! | `supersede` | Says that one note replaces another |
//! | `archive` | Moves notes to the archive |
//! | `unarchive` | Brings notes back from it |
//! | `merge` | Makes one note of several |
//! | `split` | Moves a part of a note to a new one |
//! | `fold` | Moves lines of an overlong `MEMORY.md` to further index files |
//! | `privacy` | Marks text as private |
//! | `index` | Adds and removes lines of a hand-written index |
//! | `generated` | Rebuilds a generated index |
//! | `git_merge` | Merges two branches' versions of an index |
//!
//! The plans share these helpers.
//!
//! | Helper | What it does |
//! |---|---|
//! | `draft` | Tries a plan's steps on a copy of the tree |
//! | `guard` | Checks each planned file |
//! | `refusal` | Says why there is no plan |
//! | `located` | Names a note with its tree |
//! | `extract` | Moves lines to new files, for `split` and `fold` |
//! | `front` | Edits front matter |
//! | `status_tag` | Edits the tag of an Open Forge state |
//! | `link_edits` | Points one link elsewhere |
//! | `redirect` | Points all links to one file at another, across trees |
//! | `mentions` | Rewrites file names in prose |
//! | `host_references` | Rewrites paths in agents' rule and skill files |
//! | `portable_paths` | Writes paths that also work on another machine |
//! | `numbering` | Chooses a record's number |
//! | `record_readme` | Compares a log's README with its records |
//! | `wording` | Tells a copy from someone's own words |
//!
//! Throughout, `rel` is a note's path from the root of its tree, with forward slashes.

pub mod adopt;
pub mod archive;
mod draft;
mod extract;
pub mod fold;
pub mod front;
pub mod generated;
pub mod git_merge;
mod guard;
mod host_references;
pub mod index;
pub mod link_edits;
mod located;
mod mentions;
pub mod merge;
pub mod moves;
pub mod new_entrypoint;
pub mod new_note;
pub mod new_pin;
pub mod new_recap;
pub mod new_record;
pub mod numbering;
pub mod portable_paths;
pub mod privacy;
pub mod record_readme;
mod redirect;
mod refusal;
pub mod rename;
pub mod renumber;
pub mod route;
pub mod split;
pub mod states;
mod status_tag;
pub mod supersede;
pub mod unarchive;
mod wording;

use crate::change::Change;
use crate::note::Card;
use crate::syntax::paths::join;
use crate::syntax::text::with_line_ending_of;
use crate::workspace::{Key, NoteId, Tree};

pub use draft::Draft;
pub use guard::check_allowed;
pub use located::Located;
pub use refusal::Refusal;

/// What a plan returns: its change, or why there is none.
pub type Plan<T = Change> = Result<T, Refusal>;

/// Runs steps that build on one another, and returns them as one change.
fn plan_in_draft(tree: &Tree, steps: impl FnOnce(&mut Draft) -> Plan<()>) -> Plan {
    let mut draft = Draft::of(tree);
    steps(&mut draft)?;
    Ok(draft.finish())
}

/// Finds the note at `rel`, or refuses.
fn note_at(tree: &Tree, rel: &str) -> Plan<NoteId> {
    tree.at(rel).ok_or_else(|| Refusal::NotANote(rel.into(), tree.root.clone()))
}

/// Returns a path in `folder` that neither a file nor `reserved` has: `stem.md`, `stem-2.md`, ….
fn unused_rel(tree: &Tree, folder: &str, stem: &str, reserved: &[String]) -> String {
    let named = |count: usize| if count == 1 { format!("{stem}.md") } else { format!("{stem}-{count}.md") };
    let is_free = |name: &String| {
        let rel = join(folder, name);
        // The name must also differ from those of notes in other folders, or a wiki link to it would be ambiguous.
        !tree.is_taken(&tree.path_of(&rel)) && !reserved.contains(&rel) && tree.alike(name).is_empty()
    };
    join(folder, &(1..).map(named).find(is_free).unwrap_or_default())
}

/// Creates the file at `rel`, with the line ending of the tree's other files.
fn new_file(tree: &Tree, rel: &str, text: &str) -> Change {
    let sample_note = tree.index().or_else(|| tree.ids_by_path().first().copied());
    let sample_text = sample_note.map_or("", |id| &tree.note(id).text);
    Change::creating(tree.path_of(rel), with_line_ending_of(sample_text, text))
}

/// Returns the cards of the notes that a look-up of `key` finds, such as all the notes of one folder.
fn cards_under<'a>(tree: &'a Tree, key: Key) -> impl Iterator<Item = &'a Card> + use<'a> {
    tree.lookup(key).iter().map(|&id| tree.card(id))
}

/// Refuses `text` if it holds a secret. The message calls the text `place`, and ends with `advice`.
fn refuse_secrets(tree: &Tree, place: &'static str, text: &str, advice: &'static str) -> Plan<()> {
    match tree.settings.scanner.scan(text).first() {
        Some(secret) => Err(Refusal::Secret { place, name: secret.name.to_string(), advice }),
        None => Ok(()),
    }
}

/// Redacts the secrets in `text` if `redact` is set, and otherwise refuses text that has any.
fn without_secrets(tree: &Tree, place: &'static str, text: &str, redact: bool) -> Plan<String> {
    if !redact {
        refuse_secrets(tree, place, text, "Take it out, or pass --redact")?;
    }
    Ok(tree.settings.scanner.redact(text))
}

#[cfg(test)]
mod properties;
