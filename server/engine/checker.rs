//! Keeps findings current as files change, by checking again only the notes that read what changed.
//!
//! A *key* is something that a check can look up, such as a note's path or name. Keys are kept as hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk::reads::tracked;
use crate::rules::{Finding, Options, check_note};
use crate::workspace::{Key, NoteId, Tree, Workspace, parallel_map};

/// The result of checking one note.
pub struct Checked {
    pub path: PathBuf,
    /// The text that was checked.
    pub text: Arc<String>,
    pub findings: Vec<Finding>,
}

/// Remembers what each note's last check read, and so which notes a change puts out of date.
#[derive(Default)]
pub struct Checker {
    /// The dependencies within each tree, by its root.
    trees: BTreeMap<PathBuf, Dependencies>,
}

/// Which notes of one tree read which keys when they were last checked.
#[derive(Default)]
struct Dependencies {
    /// Each hashed key with a note that read it, sorted so that the readers of one key are a range.
    by_key: BTreeSet<(u64, NoteId)>,
    /// The hashed keys that each note read, by which its pairs in `by_key` are found when it is checked again.
    by_note: BTreeMap<NoteId, Box<[u64]>>,
    /// The notes whose findings are out of date.
    dirty: BTreeSet<NoteId>,
    /// Changed keys whose readers have not been looked up yet.
    changed_keys: BTreeSet<u64>,
    /// The bands that a note has joined or left. A band is a hash of a part of a note's text, which near copies are
    /// likely to share. So each note in such a band may have gained or lost a near copy.
    changed_bands: BTreeSet<u64>,
}

impl Checker {
    /// Collects what has changed in the workspace since the last call.
    fn collect_changes(&mut self, workspace: &mut Workspace) {
        self.trees.retain(|root, _| workspace.tree(root).is_some());
        for tree in workspace.trees_mut() {
            // `everything` is set for a tree that is new, or whose every note must be checked again.
            let touched = tree.take_touched();
            if touched.everything {
                self.trees.insert(
                    tree.root.clone(),
                    Dependencies { dirty: tree.ids().collect(), ..Dependencies::default() },
                );
            } else if let Some(dependencies) = self.trees.get_mut(&tree.root) {
                dependencies.dirty.extend(touched.notes);
                dependencies.changed_bands.extend(touched.bands);
                dependencies.changed_keys.extend(touched.keys);
            }
        }
    }

    /// Checks one note at once, whatever else is out of date. The cost does not grow with the tree.
    /// Returns `None` if the file is not memory.
    pub fn check_now(&mut self, workspace: &mut Workspace, path: &Path) -> Option<Checked> {
        self.collect_changes(workspace);
        let (tree, id) = workspace.find(path)?;
        self.trees.get_mut(&tree.root)?.check(tree, &[id]).pop()
    }

    /// Checks up to `max_notes` of the notes that are out of date. Returns `None` once all are current.
    pub fn check_dirty(&mut self, workspace: &mut Workspace, max_notes: usize) -> Option<Vec<Checked>> {
        // An edit may have changed which notes can be reached from `MEMORY.md`, and findings depend on that.
        workspace.update_reach();
        self.collect_changes(workspace);
        workspace.trees().find_map(|tree| {
            let dependencies = self.trees.get_mut(&tree.root)?;
            for band in std::mem::take(&mut dependencies.changed_bands) {
                dependencies.dirty.extend(tree.lookup(Key::Band(band)));
            }
            for key in std::mem::take(&mut dependencies.changed_keys) {
                let reading =
                    dependencies.by_key.range((key, NoteId::FIRST)..).take_while(|(read, _)| *read == key);
                dependencies.dirty.extend(reading.map(|(_, id)| *id));
            }
            let dirty: Vec<NoteId> = dependencies.dirty.iter().copied().take(max_notes).collect();
            if dirty.is_empty() { None } else { Some(dependencies.check(tree, &dirty)) }
        })
    }
}

impl Dependencies {
    /// Checks the notes, and records what each check read. A note that has left the tree gives no result.
    fn check(&mut self, tree: &Tree, ids: &[NoteId]) -> Vec<Checked> {
        for id in ids {
            self.dirty.remove(id);
        }
        let results = parallel_map(ids, |&id| {
            tracked(|| tree.contains(id).then(|| check_note(tree, id, Options::default())))
        });
        let checked = ids.iter().zip(results).filter_map(|(&id, (findings, read))| {
            self.record(id, read);
            // For a note that has left the tree, `tree.note` gives an empty note and `findings` is `None`.
            Some(Checked {
                path: tree.note(id).path.clone(),
                text: tree.note(id).text.clone(),
                findings: findings?,
            })
        });
        checked.collect()
    }

    /// Replaces the keys that the note depends on with `read`, the hashed keys that its latest check looked up.
    fn record(&mut self, id: NoteId, read: Vec<u64>) {
        // A note is checked again whenever it changes itself, so its own text and card need no entry.
        let own_keys = [Key::Text(id), Key::Card(id)].map(Key::hashed);
        let mut keys: Vec<u64> = read.into_iter().filter(|key| !own_keys.contains(key)).collect();
        keys.sort_unstable();
        keys.dedup();
        let old = self.by_note.remove(&id).unwrap_or_default();
        if *old != *keys {
            for &key in old.iter().filter(|key| keys.binary_search(key).is_err()) {
                self.by_key.remove(&(key, id));
            }
            self.by_key
                .extend(keys.iter().filter(|key| old.binary_search(key).is_err()).map(|&key| (key, id)));
        }
        if !keys.is_empty() {
            self.by_note.insert(id, keys.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::fixture::{Fixture, seeded};
    use crate::rules::harness::findings;

    const FILES: &[&str] = &[
        "memory/MEMORY.md",
        "memory/a.md",
        "memory/b.md",
        "memory/db/a.md",
        "memory/feedback_c.md",
        "memory/MEMORY-archive.md",
        "memory/decisions/ADR-001-x.md",
        "memory/decisions/ADR-001-y.md",
        "memory/decisions/INDEX.md",
        "memory/emerging/_emerging.md",
        "memory/emerging/b.md",
        "memory/refine/t.md",
        "memory/active-context.md",
        "notes/MEMORY.md",
        "notes/a.md",
        "docs/memory/a.md",
        "docs/memory/b.md",
        "CLAUDE.md",
    ];
    const FRONTS: &[&str] = &[
        "",
        "---\nname: a\ndescription: One\ntype: project\n---\n",
        "---\nname: b\ndescription: Two: x\ntype: feedback\nsupersedes: a.md\n---\n",
        "---\nname: c\ndescription: Walnut\ntype: user\nprivate: true\n---\n",
        "---\nname: d\ndescription: D\ntype: odd\nsuperseded_by: b.md\n---\n",
        "---\ndescription: E\ntags: [Memory, CurrentTruth]\n---\n",
        "---\nscope: x\nrelevance: always\nrelations:\n- {type: contradicts, target: a}\n---\n",
    ];
    const LINES: &[&str] = &[
        "- [A](a.md) — Walnut\n",
        "- [[b#Top]] and [[c]]\n",
        "# Top\n",
        "See feedback_c and db/*.\n",
        "[up](../notes/a.md) `docs/memory/b.md` @notes/a.md\n",
        "- Status: superseded by ADR-001\n",
        "| # | Title |\n|---|---|\n| ADR-001 | Top |\n",
        "## Entries\n- [E](b.md) - #Memory\n",
        "<!-- @category: x -->\n",
        "- Same `:fact` (2026-01-01)\n",
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen\n",
    ];

    fn describe(findings: &[Finding]) -> Vec<String> {
        findings
            .iter()
            .map(|it| {
                format!(
                    "{} {:?} {:?} {} {:?} {:?}",
                    it.rule.name, it.severity, it.span, it.message, it.related, it.decoration
                )
            })
            .collect()
    }

    fn text() -> impl Strategy<Value = String> {
        (select(FRONTS), prop::collection::vec(select(LINES), 0..4))
            .prop_map(|(front, lines)| front.to_owned() + &lines.concat())
    }

    proptest! {
        #![proptest_config(seeded(150))]
        #[test]
        fn after_any_edits_the_findings_equal_a_fresh_starts(steps in prop::collection::vec((select(FILES), prop::option::weighted(0.85, text()), any::<bool>()), 1..40), first_scan in 0..20usize) {
            let fixture = Fixture::new("");
            // Some files are there before the first scan, and the rest arrive as edits.
            let (before, steps) = steps.split_at(first_scan.min(steps.len() - 1));
            before.iter().for_each(|(name, text, _)| fixture.write(name, text.as_deref().unwrap_or_default()));
            let (mut workspace, mut checker) = (Workspace::new(fixture.layout()), Checker::default());
            workspace.load(&fixture.path(""));
            let mut shown: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
            let last = steps.len() - 1;
            for (step, (name, text, drains)) in steps.iter().cloned().enumerate() {
                let path = fixture.path(name);
                text.map_or_else(|| fixture.remove(name), |text| fixture.write(name, text));
                workspace.refresh(&path);
                workspace.take_removed().iter().for_each(|gone| drop(shown.remove(gone)));
                shown.extend(checker.check_now(&mut workspace, &path).map(|note| (path, describe(&note.findings))));
                while (drains || step == last) && let Some(checked) = checker.check_dirty(&mut workspace, 3) {
                    shown.extend(checked.into_iter().map(|note| (note.path, describe(&note.findings))));
                }
            }
            shown.retain(|_, found| !found.is_empty());
            let mut fresh: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
            findings(&fixture).into_iter().for_each(|(name, found)| fresh.entry(fixture.path(&name)).or_default().extend(describe(&[found])));
            prop_assert_eq!(shown, fresh);
        }
    }

    /// Checks one note as the hook does. Also returns how many notes that has read.
    fn check_in_part(fixture: &Fixture, name: &str) -> (Vec<String>, usize) {
        let mut layout = fixture.layout();
        layout.environment.cache_folder = Some(fixture.path(".cache"));
        let mut workspace = Workspace::new(layout);
        let path = fixture.path(name);
        let mut partial_trees = crate::workspace::PartialTrees::load(&mut workspace, &[&path]);
        loop {
            workspace.update_reach();
            let (tree, id) = workspace.find(&path).unwrap();
            let notes_read = tree.len();
            let (found, keys_read) = tracked(|| check_note(tree, id, Options::default()));
            if !partial_trees.read_more(&mut workspace, &keys_read) {
                return (describe(&found), notes_read);
            }
        }
    }

    /// The cache passes over a file that was saved just now.
    fn let_stamps_settle() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }

    proptest! {
        #![proptest_config(seeded(60))]
        #[test]
        fn a_tree_that_is_read_in_part_gives_the_findings_of_the_whole(files in prop::collection::btree_map(select(&FILES[..13]), text(), 2..12)) {
            let fixture = Fixture::new("");
            files.iter().for_each(|(name, text)| fixture.write(name, text));
            let_stamps_settle();
            // The first check fills the cache, so each note is checked again after it.
            for name in files.keys().take(1).chain(files.keys()) {
                let (tree, id) = fixture.note(name);
                let whole = describe(&check_note(&tree, id, Options::default()));
                prop_assert_eq!(check_in_part(&fixture, name).0, whole, "{}", name);
            }
        }
    }

    #[test]
    fn a_check_in_part_reads_only_the_index_and_the_notes_that_it_asks_about() {
        let fixture = Fixture::new(
            "//- memory/MEMORY.md\n[[a]] [[b]] [[c]]\n//- memory/a.md\n[[b]]\n//- memory/b.md\nB\n//- memory/c.md\nC\n",
        );
        let_stamps_settle();
        assert_eq!(check_in_part(&fixture, "memory/a.md").1, 4);
        assert_eq!(check_in_part(&fixture, "memory/a.md").1, 3);
    }

    #[test]
    fn a_keystroke_in_prose_rechecks_no_other_note() {
        let fixture = Fixture::new(
            "//- .claude/memory/MEMORY.md\n[[a]] [[b]]\n//- .claude/memory/a.md\n[[b]]\n//- .claude/memory/b.md\nText\n",
        );
        let (mut workspace, mut checker) = (fixture.workspace(), Checker::default());
        while checker.check_dirty(&mut workspace, 9).is_some() {}
        fixture.write(".claude/memory/b.md", "Texts\n");
        workspace.refresh(&fixture.path(".claude/memory/b.md"));
        assert_eq!(checker.check_dirty(&mut workspace, 9).map(|checked| checked.len()), Some(1));
    }

    #[test]
    fn a_note_hears_of_a_near_copy_that_is_typed_elsewhere() {
        let text = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen\n";
        let fixture = Fixture::new(&format!("//- memory/a.md\n{text}//- memory/b.md\nText\n"));
        let (mut workspace, mut checker) = (fixture.workspace(), Checker::default());
        while checker.check_dirty(&mut workspace, 9).is_some() {}
        fixture.write("memory/b.md", text);
        workspace.refresh(&fixture.path("memory/b.md"));
        let checked = checker.check_dirty(&mut workspace, 9).unwrap();
        let rules: Vec<_> = checked.iter().flat_map(|note| &note.findings).map(|it| it.rule.name).collect();
        assert_eq!(rules, ["duplicate-memory"; 2]);
    }
}
