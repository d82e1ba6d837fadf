//! Finds the notes that an agent cannot get to from `MEMORY.md`, for the rule that reports them. It is a
//! breadth-first search along links. If that leaves notes out, a second search also follows mentions: a file's
//! name, or a wildcard such as `feedback_*.md`, in plain text.
//!
//! Notes are read with `note_unrecorded`, which does not record that a running check depends on them. A check depends
//! only on the result, through `Key::Reach`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::keys::Key;
use super::reach_cache::Unreached;
use super::reach_cache::is_unlisted_on_purpose;
use super::{NoteId, Tree, parallel_map};
use crate::dialect::claude;
use crate::note::{Kind, Note};
use crate::syntax::Slice;
use crate::syntax::paths::{file_name, without_extension};

/// A *personal* note, one about the user or their feedback, must be within this many links of the index, or the agent
/// is unlikely to read it.
const MAX_STEPS_IF_PERSONAL: usize = 2;

/// What counts as leading from one note to another.
#[derive(Clone, Copy, PartialEq)]
enum Follow {
    Links,
    LinksAndMentions,
}

/// The notes that one note leads to.
#[derive(Default, PartialEq)]
struct Targets {
    /// The notes that it links.
    notes: Vec<NoteId>,
    /// For each stem (a file name without `.md`) that is mentioned, the first note that has the stem. It stands for all
    /// such notes, which `find_missing` looks up.
    mentioned: BTreeSet<NoteId>,
    /// The patterns in its text, such as `feedback_*.md`.
    wildcards: BTreeSet<String>,
}

/// Returns why the note is out of reach, or `None` if it is reachable or need not be.
pub fn unreached(tree: &Tree, id: NoteId) -> Option<Unreached> {
    // This records that the running check must run again when the note's reach changes.
    Key::Reach(id).record_read();
    tree.reach.missing.get(&id).copied()
}

/// Whether `MEMORY.md`, or a sub-index that it links, can take another line. This only decides whether a fix is
/// offered, and fixes are computed afresh each time, so no check is recorded as depending on it.
pub fn has_room_for_a_line(tree: &Tree) -> bool {
    tree.reach.has_room
}

/// Returns the sub-indexes that `index` links: further indexes such as `MEMORY-db.md`. Private ones are left out, as
/// a public note's entry does not belong there.
pub fn sub_indexes(tree: &Tree, index: &Note) -> impl Iterator<Item = NoteId> {
    let linked = index.links.iter().filter_map(move |link| tree.follow(index, link));
    linked.filter(|&id| tree.card(id).kind == Kind::SubIndex && !tree.card(id).is_private)
}

/// Works out again which notes are out of reach. Findings are current only after this. The search is skipped if no
/// edit since the last one has changed where a note leads.
pub fn update_reach(tree: &mut Tree) {
    let edited = std::mem::take(&mut tree.reach.edited);
    // `traits().index` is the dialect of `MEMORY.md`.
    let is_indexed = tree.traits().index.is_some_and(|dialect| dialect.is_indexed);
    // With no readable index, or in a dialect whose agent does not use one, no note counts as unreachable.
    let Some(index) = tree.index().filter(|&id| is_indexed && !tree.note_unrecorded(id).card.is_unreadable)
    else {
        let needs_mentions = false;
        return record_reach(tree, BTreeMap::new(), needs_mentions);
    };
    // Whether there is room for a line is worked out again only if the index may have changed.
    if !tree.reach.is_current || edited.contains_key(&index) {
        let list = tree.note_unrecorded(index);
        let has_room = claude::load(list, tree.settings.index_limits).percent < claude::NEARLY_FULL
            || sub_indexes(tree, list).next().is_some();
        tree.reach.has_room = has_room;
    }
    let follow = if tree.reach.needs_mentions { Follow::LinksAndMentions } else { Follow::Links };
    let targets = |note: &Note| targets_of(tree, note, follow);
    // `edited` has the old version of each edited note. An edit matters only if the last search read that note's links.
    let mut relevant = edited.iter().filter(|(id, _)| tree.reach.followed.contains(id));
    if tree.reach.is_current && relevant.all(|(&id, old)| targets(old) == targets(tree.note_unrecorded(id))) {
        return;
    }
    let mut followed = FxHashSet::default();
    let by_links = find_missing(tree, index, Follow::Links, &mut followed);
    // The slower search, which also follows mentions, is needed only if links alone leave some note out.
    let needs_mentions = !by_links.is_empty();
    let missing = if needs_mentions {
        find_missing(tree, index, Follow::LinksAndMentions, &mut followed)
    } else {
        by_links
    };
    tree.reach.followed = followed;
    record_reach(tree, missing, needs_mentions);
}

/// Stores the result, and marks the notes whose reach has changed as out of date.
fn record_reach(tree: &mut Tree, missing: BTreeMap<NoteId, Unreached>, needs_mentions: bool) {
    let old = std::mem::replace(&mut tree.reach.missing, missing);
    tree.reach.is_current = true;
    tree.reach.needs_mentions = needs_mentions;
    let new = &tree.reach.missing;
    let changed = old.keys().chain(new.keys()).filter(|id| old.get(id) != new.get(id));
    tree.touched.keys.extend(changed.map(|&id| Key::Reach(id).hashed()));
}

/// Searches from `index` along links, and along mentions too if `follow` says so. Returns the notes out of reach, each
/// with the reason. It adds each note whose links it read to `followed`.
fn find_missing(
    tree: &Tree,
    index: NoteId,
    follow: Follow,
    followed: &mut FxHashSet<NoteId>,
) -> BTreeMap<NoteId, Unreached> {
    let card = |id| &tree.note_unrecorded(id).card;
    let is_wanted = |&id: &NoteId| !is_unlisted_on_purpose(card(id)) && tree.dialect(card(id)).is_indexed;
    // Every note that should be reachable starts as missing, with nothing leading to it.
    let wanted =
        parallel_map(&Vec::from_iter(tree.ids()), |id| is_wanted(id).then_some((*id, Unreached::NoRoute)));
    let mut missing: BTreeMap<NoteId, Unreached> = wanted.into_iter().flatten().collect();
    // The search also starts from each index of archived notes, linked or not: what it lists is history, and no
    // fault.
    let mut level: Vec<NoteId> = tree.lookup(Key::Flag(super::Flag::ArchiveIndex)).to_vec();
    level.push(index);
    let mut visited: FxHashSet<NoteId> = level.iter().copied().collect();
    let mut mentioned_before = FxHashSet::default();
    // `level` has the notes that the last step reached.
    for steps in 1.. {
        // The search ends when no link is left to follow, or when every missing note has been found, though too far.
        if level.is_empty() || missing.values().all(|reason| *reason == Unreached::TooFar) {
            break;
        }
        followed.extend(&level);
        let all = parallel_map(&level, |&id| targets_of(tree, tree.note_unrecorded(id), follow));
        let wildcards: BTreeSet<&String> = all.iter().flat_map(|targets| &targets.wildcards).collect();
        let matching = missing
            .keys()
            .filter(|&&id| wildcards.iter().any(|wildcard| matches_glob(wildcard, &card(id).rel)));
        let mentioned =
            all.iter().flat_map(|targets| &targets.mentioned).filter(|&&id| mentioned_before.insert(id));
        let namesakes = mentioned.flat_map(|&id| tree.lookup(Key::Stem(card(id).stem())));
        let reached = all.iter().flat_map(|targets| &targets.notes).chain(namesakes).chain(matching);
        level = reached.copied().filter(|&id| visited.insert(id)).collect();
        for &id in &level {
            match missing.get_mut(&id) {
                Some(reason) if steps > MAX_STEPS_IF_PERSONAL && card(id).is_personal() => {
                    *reason = Unreached::TooFar
                }
                _ => _ = missing.remove(&id),
            }
        }
    }
    missing
}

fn targets_of(tree: &Tree, note: &Note, follow: Follow) -> Targets {
    let notes = parallel_map(&note.links, |link| tree.follow(note, link)).into_iter().flatten().collect();
    let mut targets = Targets { notes, ..Targets::default() };
    if follow == Follow::LinksAndMentions {
        add_mentions(tree, note, &mut targets);
    }
    targets.notes.sort_unstable();
    targets.notes.dedup();
    targets
}

/// Adds the notes whose file names stand in the text, and the wildcards that do.
fn add_mentions(tree: &Tree, note: &Note, targets: &mut Targets) {
    // How far back from `.md` the start of a file name is looked for.
    const MAX_NAME_BYTES: usize = 120;
    // How many possible starts of that name are tried, such as one after each space.
    const MAX_BREAKS_IN_A_NAME: usize = 16;
    let text = note.text.as_str();
    let is_break = |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.' | '/' | '*');
    for token in text.split(is_break).filter(|token| !token.is_empty()) {
        if token.bytes().all(|b| b.is_ascii_alphanumeric()) {
            // A word of one or two letters, such as "a" or "in", is taken for a note's name only after a backtick.
            if token.len() > 2 || text.before(note.span_of(token).start()).ends_with('`') {
                targets.mentioned.extend(tree.lookup(Key::Stem(token)).first());
            }
            continue;
        }
        // Drop a sentence's full stop and emphasis, as in `**pool.md**` or `_pool_`, but keep the star of `plan-*`.
        let word = token.trim_start_matches("**").trim_end_matches('.');
        let word = if token.starts_with("**") { word.trim_end_matches("**") } else { word };
        let name = file_name(word.trim_matches('*'));
        for stem in [without_extension(name), without_extension(name.trim_matches('_'))] {
            targets.mentioned.extend(tree.lookup(Key::Stem(stem)).first());
        }
        if is_wildcard(word) {
            targets.wildcards.insert(word.to_owned());
        }
        // A file name may hold spaces and other marks, as in `deploy notes.md`, or follow CJK text with no space. So
        // each possible start before `.md` is tried.
        for (dot, _) in word.match_indices(".md") {
            let head = text.before(note.span_of(word).start() + dot);
            let head = head.after(head.len().saturating_sub(MAX_NAME_BYTES));
            let is_boundary = |c: char| is_break(c) || c == '/' || c == '*' || !c.is_ascii();
            for (at, mark) in head.rmatch_indices(is_boundary).take(MAX_BREAKS_IN_A_NAME) {
                targets.mentioned.extend(tree.lookup(Key::Stem(head.after(at + mark.len()))).first());
            }
        }
    }
}

/// Accepts `plan-*`, `feedback_*.md`, `db/*` and `db/`, but not emphasis, nor `*.md`, which matches
/// everything.
fn is_wildcard(word: &str) -> bool {
    // A wildcard needs two letters or digits of its own, or it would match nearly every note.
    let has_words = without_extension(word).chars().filter(|c| c.is_alphanumeric()).count() >= 2;
    let has_star = ["-*", "_*", "/*", "*-", "*_", "*.md"].iter().any(|mark| word.contains(mark))
        || (word.ends_with('*') && word.matches('*').count() == 1);
    // A pattern for other files, such as `test_*.rs`, names no note.
    let is_name = word.ends_with('*') || word.ends_with(".md") || !word.contains('.');
    has_words && (word.ends_with('/') || (has_star && is_name))
}

/// Whether the note at `rel` fits the wildcard. One with a slash is matched against the whole path, and any other
/// against the file name. `*` stands for any text, and `db/` for all below that folder.
fn matches_glob(wildcard: &str, rel: &str) -> bool {
    let wildcard = without_extension(wildcard.trim_start_matches("./"));
    let subject = without_extension(if wildcard.contains('/') { rel } else { file_name(rel) });
    let mut parts = wildcard.split('*');
    let Some(mut rest) = parts.next().and_then(|first| subject.strip_prefix(first)) else { return false };
    let last = parts.next_back();
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    last.is_none_or(|last| rest.ends_with(last))
}
