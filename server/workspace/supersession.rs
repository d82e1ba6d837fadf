//! Which notes replace which, and so whether a note is still current.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Flag, Key, NoteId, Tree};
use crate::disk::reads;
use crate::note::{Card, Kind, Role, Status};

/// Following a chain stops here, so that checking one note has a fixed cost.
const MAX_CHAIN_LEN: usize = 200;

/// Returns the status that the note declares, unless other notes retire it further. It is superseded if another note
/// claims to replace it or its index line says so, and is history if only an archive's index lists it. `Status` is ordered: current, history,
/// superseded, archived.
pub fn status(tree: &Tree, id: NoteId) -> Status {
    let declared = tree.card(id).status;
    if declared < Status::Superseded && is_superseded_by_others(tree, id) {
        Status::Superseded
    } else if declared.is_current() && is_only_in_archive_index(tree, id) {
        Status::History
    } else {
        declared
    }
}

/// Whether another note claims to replace this one, or an index calls it superseded.
fn is_superseded_by_others(tree: &Tree, id: NoteId) -> bool {
    tree.referrers(tree.card(id), |name| Key::Relates(name)).into_iter().any(|source| {
        let card = tree.card(source);
        related(tree, card, Role::Supersedes).contains(&id)
            || card.called_superseded.iter().any(|target| tree.resolve(&card.rel, target) == Some(id))
    })
}

/// Whether some index links the note, and every index that does is one of archived notes.
fn is_only_in_archive_index(tree: &Tree, id: NoteId) -> bool {
    // A tree with no archive index is spared the search for backlinks.
    if tree.lookup(Key::Flag(Flag::ArchiveIndex)).is_empty() {
        return false;
    }
    let sources = tree.backlinks(id).into_iter().map(|(source, _)| source.card.kind);
    // A list is an index of any sort.
    let lists: Vec<Kind> = sources.filter(|kind| kind.is_list()).collect();
    !lists.is_empty() && lists.iter().all(|kind| *kind == Kind::ArchiveIndex)
}

/// Returns the notes that `card` refers to in a role, such as those that it supersedes.
pub fn related(tree: &Tree, card: &Card, role: Role) -> Vec<NoteId> {
    card.targets(role).filter_map(|target| tree.resolve_as(role, &card.rel, target)).collect()
}

/// Returns the notes that refer to this one in a role, such as those that claim to supersede it.
pub fn named_by(tree: &Tree, id: NoteId, role: Role) -> Vec<NoteId> {
    // The look-up is by name and for any role, so it gives only candidates, whose links are then followed.
    let mut sources = tree.referrers(tree.card(id), |name| Key::Relates(name));
    sources.retain(|&source| related(tree, tree.card(source), role).contains(&id));
    sources
}

/// Follows each note's first "superseded by" link from `id`, and returns the notes met, without `id`. The last is the
/// one in force, unless the chain is a cycle or too long. Unlike `direct_successors`, it does not count a claim that
/// only the newer note makes.
pub fn successors(tree: &Tree, id: NoteId) -> Vec<NoteId> {
    let mut chain = vec![id];
    while let Some(&last) = chain.last()
        && let Some(&next) = related(tree, tree.card(last), Role::SupersededBy).first()
        && !chain.contains(&next)
        && chain.len() <= MAX_CHAIN_LEN
    {
        chain.push(next);
    }
    chain.split_off(1)
}

/// The notes that replace this one, whichever side says so.
pub fn direct_successors(tree: &Tree, id: NoteId) -> Vec<NoteId> {
    let declared = related(tree, tree.card(id), Role::SupersededBy);
    let mut claiming = named_by(tree, id, Role::Supersedes);
    claiming.retain(|other| !declared.contains(other));
    [declared, claiming].concat()
}

/// Whether `later` is `earlier`, or replaces it through any number of steps. It gives up, with false, after
/// `MAX_CHAIN_LEN` notes.
pub fn supersedes_through_chain(tree: &Tree, later: NoteId, earlier: NoteId) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![earlier];
    while let Some(id) = pending.pop() {
        if id == later {
            return true;
        }
        // `rules_out_descent` sorts the whole tree, which is worth its cost only once a chain turns out to be long.
        const SHORT_CHAIN: usize = 4;
        if seen.len() == SHORT_CHAIN && rules_out_descent(tree, later, earlier) {
            return false;
        }
        if seen.len() < MAX_CHAIN_LEN && seen.insert(id) {
            pending.extend(direct_successors(tree, id));
        }
    }
    false
}

/// Returns true only if no chain of successors can lead from `earlier` to `later`.
fn rules_out_descent(tree: &Tree, later: NoteId, earlier: NoteId) -> bool {
    // A check whose reads are being recorded must walk the chain, so that it depends on each note in it.
    if reads::is_tracking() {
        return false;
    }
    let order = tree.succession_order.get_or_init(|| succession_order_of(tree));
    // If `later` has a position, then every note that leads to it has one too, and a lower one. So an `earlier` with no
    // position, or a higher one, cannot lead to it.
    order.get(&later).is_some_and(|position| order.get(&earlier).is_none_or(|other| other > position))
}

/// Sorts the notes topologically, each before its successors. A note on a cycle, or after one, gets no position.
fn succession_order_of(tree: &Tree) -> FxHashMap<NoteId, usize> {
    let mut successors: FxHashMap<NoteId, Vec<NoteId>> = FxHashMap::default();
    for id in tree.ids() {
        successors.entry(id).or_default().extend(related(tree, tree.card(id), Role::SupersededBy));
        for old in related(tree, tree.card(id), Role::Supersedes) {
            successors.entry(old).or_default().push(id);
        }
    }
    // For each note, how many of the notes that it replaces have no position yet.
    let mut unplaced_before: FxHashMap<NoteId, usize> = FxHashMap::default();
    successors.values().flatten().for_each(|&id| *unplaced_before.entry(id).or_default() += 1);
    let mut ready: Vec<NoteId> = tree.ids().filter(|id| !unplaced_before.contains_key(id)).collect();
    let mut order = FxHashMap::default();
    while let Some(id) = ready.pop() {
        order.insert(id, order.len());
        for &next in successors.get(&id).into_iter().flatten() {
            let count = unplaced_before.entry(next).or_insert(1);
            *count -= 1;
            if *count == 0 {
                ready.push(next);
            }
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;
    use crate::workspace::supersedes_through_chain;

    #[test]
    fn a_long_chain_runs_one_way_until_it_is_closed() {
        let note = |n: usize| format!("//- memory/n{n}.md\n---\nsupersedes: n{}.md\n---\n", n - 1);
        let fixture =
            Fixture::new(&format!("//- memory/n0.md\nText\n{}", (1..=30).map(note).collect::<String>()));
        let (mut tree, first) = fixture.note("memory/n0.md");
        let [early, late] = ["n1.md", "n15.md"].map(|rel| tree.at(rel).unwrap());
        assert!(
            supersedes_through_chain(&tree, late, first) && !supersedes_through_chain(&tree, early, late)
        );
        tree.put_text(&tree.path_of("n0.md"), "---\nsupersedes: n30.md\n---\n".to_owned().into());
        assert!(supersedes_through_chain(&tree, early, late));
    }
}
