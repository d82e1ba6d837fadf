//! Moves notes within their tree, and rewrites every reference in the style that it was written in.

use std::collections::{BTreeMap, BTreeSet};

use crate::change::{Change, Edit, FileChange, FileOutcome};
use crate::dialect::open_forge;
use crate::refactor::generated::entrypoint;
use crate::refactor::guard::Guard;
use crate::refactor::link_edits::{path_edit, path_from_folder, replace_link_name};
use crate::refactor::mentions::Mentions;
use crate::refactor::{generated, new_entrypoint, note_at, plan_in_draft, status_tag};

use crate::note::{Form, Kind, Link, Note, Target};
use crate::refactor::{Draft, Plan, Refusal};
use crate::syntax::Span;
use crate::syntax::paths::{file_name, folder, is_markdown, join, leaves_root, stem, without_extension};
use crate::syntax::text::line_at;
use crate::workspace::{Destination, NoteId, Tree};

/// A note's path in its tree, and its new one.
pub struct Move {
    pub from: String,
    pub to: String,
}

/// Moves the note to `to`. In the Open Forge format a folder such as `emerging/` is a note's state, so a note that
/// moves to another state also takes that state's tag.
pub fn move_note(tree: &Tree, id: NoteId, to: &str) -> Plan {
    let note = tree.note(id);
    let path = tree.path_of(to);
    // A new folder `DB/` beside `db/` would be the same folder on macOS and Windows.
    let new_folders = path
        .ancestors()
        .skip(1)
        .take_while(|ancestor| ancestor.starts_with(&tree.root) && !tree.disk.exists(ancestor));
    if let Some(outermost) = new_folders.last() {
        Guard::of(tree).refuse_other_case(outermost, &note.path)?;
    }
    let new_state = open_forge::state_of(to).filter(|state| Some(*state) != open_forge::state_of(note.rel()));
    plan_in_draft(tree, |draft| {
        // Only a tree in that format has states, and a note with no tags is given none.
        if let Some(state) = new_state.filter(|_| tree.traits().has_states && !note.card.tags.is_empty()) {
            draft.apply(Change::editing(note, status_tag::retag(note, open_forge::status_tag(state))))?;
        }
        move_in(draft, note.rel(), to)
    })
}

/// Moves a note within a draft, with its references and its line in an entrypoint.
pub fn move_in(draft: &mut Draft, from: &str, to: &str) -> Plan<()> {
    move_all_in(draft, &[Move { from: from.to_owned(), to: to.to_owned() }])
}

/// Like `move_in`, for many notes. The tree is gone through once, however many they are.
pub fn move_all_in(draft: &mut Draft, moves: &[Move]) -> Plan<()> {
    let changing_folder: Vec<&Move> =
        moves.iter().filter(|Move { from, to }| folder(from) != folder(to)).collect();
    let endings = endings_of(&draft.tree, &changing_folder)?;
    draft.step(|tree| move_with_references(tree, moves))?;
    for new_folder in changing_folder.iter().map(|Move { to, .. }| folder(to)).collect::<BTreeSet<_>>() {
        // In the Open Forge format, a new folder needs an entrypoint to list its notes.
        new_entrypoint::ensure(draft, new_folder)?;
    }
    let rels: Vec<&str> = changing_folder.iter().flat_map(|Move { from, to }| [from.as_str(), to]).collect();
    generated::rebuild_around(draft, &rels)?;
    for (to, ending) in endings {
        draft.step(|tree| Ok(entrypoint::add_ending(tree, note_at(tree, to)?, &ending)))?;
    }
    Ok(())
}

/// Returns the *ending* of each note's line in its entrypoint, with the note's new path. That is the owner's words
/// after the tags, which a rebuilt line would lack: `- [Shard](shard.md) - #Memory - applies to db`.
fn endings_of<'a>(tree: &Tree, moves: &[&'a Move]) -> Plan<Vec<(&'a str, String)>> {
    // Finding one note's line takes a pass over its entrypoint, so the notes whose lines have only tags after the link
    // are ruled out first.
    let mut notes_with_endings = BTreeSet::new();
    let folders: BTreeSet<&str> = moves.iter().map(|Move { from, .. }| folder(from)).collect();
    for list in folders
        .into_iter()
        .flat_map(|old_folder| entrypoint::of_folder(tree, old_folder))
        .map(|id| tree.note(id))
    {
        for link in &list.links {
            let tail = list.slice(Span::new(link.span.end(), line_at(&list.text, link.span.end()).end()));
            if tail.trim_start_matches([' ', '-']).split_whitespace().any(|word| !word.starts_with('#')) {
                notes_with_endings.extend(tree.follow(list, link));
            }
        }
    }
    let mut endings = Vec::new();
    for Move { from, to } in moves {
        let id = note_at(tree, from)?;
        if notes_with_endings.contains(&id) {
            endings.push((to.as_str(), entrypoint::ending_of(tree, id, folder(to))));
        }
    }
    Ok(endings)
}

/// Returns the move of the note's file, with no edits to the references to it.
pub(super) fn file_move(tree: &Tree, note: &Note, to: &str) -> Plan<FileChange> {
    if leaves_root(to) {
        return Err(Refusal::LeavesTree(tree.root.clone()));
    }

    // This is the tree's `MEMORY.md`, which agents find by its name and place.
    if note.card.kind == Kind::Index {
        return Err(Refusal::MovesIndex);
    }
    check_new_name(to)?;
    let before = Some(note.text.clone());
    let outcome = FileOutcome::MovesTo(tree.path_of(to));
    Ok(FileChange { path: note.path.clone(), before, outcome, ..FileChange::default() })
}

/// Refuses a path that is not Markdown, or that a link could not name.
pub(super) fn check_new_name(to: &str) -> Plan<()> {
    if !is_markdown(to) || stem(to).is_empty() {
        return Err(Refusal::NotMarkdown(to.into()));
    }
    if to.contains(|c: char| c.is_control() || "[]|#<>\"".contains(c)) {
        return Err(Refusal::UnlinkableFile);
    }
    Ok(())
}

/// Moves the files, and rewrites links, imports and mentions in prose. Transcripts record what was said, and stay
/// as they are.
fn move_with_references(tree: &Tree, moves: &[Move]) -> Plan {
    let mut change = Change::default();
    let mut new_rels = BTreeMap::new();
    for Move { from, to } in moves {
        let id = note_at(tree, from)?;
        change.files.push(file_move(tree, tree.note(id), to)?);
        new_rels.insert(id, to.as_str());
    }
    let mut after = Draft::of(tree);
    after.apply(change.clone())?;
    let mover = Mover { before: tree, after: &after.tree, new_rels: &new_rels };
    let mentions = Mentions::of(tree, &new_rels);
    let mut references = Change::default();
    // A note that could not be read has no text to edit.
    for source in tree.notes().filter(|note| note.card.kind != Kind::Transcript && note.read_error.is_none())
    {
        let imports = mover.imports_left_behind(source);
        let links = source.links.iter().chain(&imports).filter_map(|link| mover.edit_for(source, link));
        references.files.extend(Change::editing(source, links.chain(mentions.rewrite(source))).files);
    }
    change.extend(references);
    Ok(change)
}

/// The tree before and after some notes move.
struct Mover<'a> {
    before: &'a Tree,
    after: &'a Tree,
    /// The new path of each note that moves.
    new_rels: &'a BTreeMap<NoteId, &'a str>,
}

impl Mover<'_> {
    fn rel_after(&self, id: NoteId) -> &str {
        self.new_rels.get(&id).copied().unwrap_or(&self.before.card(id).rel)
    }

    /// If `source` moves, returns its `@path` imports of Markdown files that do not move. `Note::links` holds imports
    /// only for an instruction file, but any note that is imported may have imports of its own.
    fn imports_left_behind(&self, source: &Note) -> Vec<Link> {
        let is_moving = |id: Option<NoteId>| id.is_some_and(|id| self.new_rels.contains_key(&id));
        if source.card.kind == Kind::Instruction || !is_moving(self.before.at(source.rel())) {
            return Vec::new();
        }
        let mut imports = crate::note::links::imports(source);
        imports.retain(|link| {
            is_markdown(source.slice(link.path))
                && !is_moving(self.before.follow(source, link))
                && self.before.destination(source, link) != Destination::Missing
        });
        imports
    }

    /// Returns the edit that keeps `link` leading where it did. `None` if it needs none, or none would work.
    fn edit_for(&self, source: &Note, link: &Link) -> Option<Edit> {
        let old = link.target(source);
        // An empty target, as in `[above](#setup)`, stays within that note and needs no edit.
        let source_rel = self.rel_after(self.before.at(source.rel()).filter(|_| !old.text.is_empty())?);
        let target = self.before.follow(source, link);
        let target_moves = target.is_some_and(|id| self.new_rels.contains_key(&id));
        if matches!(link.form, Form::Path | Form::Import) {
            // An HTML tag that leads nowhere is most likely a sample, such as `<img src="{{ logo }}">`.
            let is_tag = source.slice(link.span).starts_with('<');
            if is_tag && self.before.destination(source, link) == Destination::Missing {
                return None;
            }
            // A path such as `docs/guide.md` that works only from the project's top does not depend on the note's
            // folder.
            let is_from_project = || {
                let is_missing = self.before.destination(source, link) == Destination::Missing;
                is_missing && self.before.exists_from_project(&old.text)
            };
            // A relative path must change when its own note moves to another folder.
            let changes_base =
                folder(source_rel) != source.card.folder() && !old.text.starts_with(['~', '/']);
            let is_affected = target_moves || (changes_base && !is_from_project());
            let rel = target
                .map_or_else(|| join(source.card.folder(), &old.text), |id| self.rel_after(id).to_owned());
            return is_affected
                .then(|| path_edit(source, link, &path_from_folder(self.before, folder(source_rel), &rel)));
        }
        // The other forms, such as `[[pool]]`, are looked up by name. Such a link is rewritten if its target moves, or
        // if its name would now resolve to another note that has moved. A record's number or a note's `name` does not
        // change with the file.
        let (id, target_rel) = target.map(|id| (id, self.rel_after(id)))?;
        let leads_there = |text: &str| {
            let found = self.after.resolve(source_rel, &Target { form: link.form, text: text.into() });
            found.is_some_and(|found_id| &*self.after.card(found_id).rel == target_rel)
        };
        // Serena's `mem:pool` counts as a path, as Serena itself finds a memory by its file's name. `Form::Number` is
        // a reference such as `ADR-007`.
        let is_path = old.text.contains('/') || is_markdown(&old.text) || link.form == Form::Mem;
        let is_by_name = link.form == Form::Number || *self.before.card(id).name == *old.text;
        if leads_there(&old.text) && (!target_moves || (is_by_name && !is_path)) {
            return None;
        }
        // A *base* is a folder that a path may start from, such as the tree's root or the linking note's folder. A link
        // that was written as a path keeps its base if it can. Otherwise the shortest spelling that leads to the target
        // is used.
        let mut bases = self.before.bases(source.rel()).into_iter().zip(self.after.bases(source_rel));
        let same_base = bases.find(|(base, _)| self.before.by_path(base, &old.text) == Some(id));
        let by_path =
            same_base.filter(|_| is_path).map(|(_, base)| path_from_folder(self.before, &base, target_rel));
        let fallbacks = [file_name(target_rel).to_owned(), target_rel.to_owned(), format!("./{target_rel}")];
        by_path.into_iter().chain(fallbacks).find_map(|path| {
            let text = if is_markdown(&old.text) { &path } else { without_extension(&path) };
            leads_there(text).then(|| replace_link_name(source, link, text))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::refactor::moves::by_editor::plan_editor_moves;
    use crate::refactor::moves::other_trees::with_other_trees;

    fn moved(files: &str, from: &str, to: &str) -> Fixture {
        let fixture = Fixture::new(files);
        let (tree, id) = fixture.note(&format!("memory/{from}"));
        fixture.apply(&with_other_trees(&fixture.workspace(), &tree, move_note(&tree, id, to).unwrap()));
        fixture
    }

    #[test]
    fn mentions_follow_but_words_and_examples_do_not() {
        let fixture = moved(
            "
            //- memory/pool.md
            ![chart](img/a.png)
            //- memory/MEMORY.md
            The pool is in **pool**, `pool.md`, memory/pool.md and `mem:pool`; not car-pool.md or `cat pool.md`.
            //- memory/sessions/log.md
            ## [1] User
            See [it](../pool.md).
            //- CLAUDE.md
            Read @memory/pool.md first.
            ",
            "pool.md",
            "db/workers.md",
        );
        let index = "The pool is in **workers**, `workers.md`, memory/db/workers.md and `mem:db/workers`; not car-pool.md or `cat pool.md`.\n";
        assert_eq!(fixture.read("memory/MEMORY.md"), index);
        assert_eq!(fixture.read("memory/db/workers.md"), "![chart](../img/a.png)\n");
        assert_eq!(fixture.read("CLAUDE.md"), "Read @memory/db/workers.md first.\n");
        assert!(fixture.read("memory/sessions/log.md").contains("(../pool.md)"));
    }

    #[test]
    fn imports_follow_in_the_moved_note_and_in_each_hosts_spelling() {
        let rule = "@memory/a.md, [a](mdc:memory/a.md), #[[file:memory/a.md]], @memory/a.mdx\n";
        let files =
            format!("//- memory/a.md\n@b.md @gone.md\n//- memory/b.md\n//- .cursor/rules/r.mdc\n{rule}");
        let fixture = moved(&files, "a.md", "db/a.md");
        assert_eq!(fixture.read("memory/db/a.md"), "@../b.md @gone.md\n");
        assert_eq!(fixture.read(".cursor/rules/r.mdc"), rule.replacen("memory/a", "memory/db/a", 3));
    }

    #[test]
    fn a_link_that_the_new_name_would_capture_is_spelt_out() {
        let fixture =
            moved("//- memory/a.md\n[[cache]]\n//- memory/x/cache.md\n//- memory/b.md\n", "b.md", "cache.md");
        assert_eq!(fixture.read("memory/a.md"), "[[x/cache]]\n");
    }

    #[test]
    fn a_move_never_leaves_the_tree_or_overwrites() {
        let (tree, id) = Fixture::new("//- memory/a.md\n//- memory/b.md\n").note("memory/a.md");
        for to in ["../a.md", "b.md", "a.txt", "x#y.md"] {
            assert!(move_note(&tree, id, to).is_err(), "{to}");
        }
    }

    #[test]
    fn an_editors_move_is_planned_whole_or_passed_over() {
        // A folder stands where the entrypoint of `working/` would be made, after the links were rewritten.
        let fixture = Fixture::new(
            "//- memory/emerging/_emerging.md\n## Entries\n//- memory/emerging/a.md\n//- memory/emerging/b.md\n\
         //- memory/emerging/c.md\n[a](a.md) [b](b.md)\n//- memory/working/_working.md/x.txt\n",
        );
        let (tree, id) = fixture.note("memory/emerging/a.md");
        assert!(matches!(move_note(&tree, id, "working/a.md"), Err(Refusal::Exists(_))));
        let pairs = [("a.md", "working/a.md"), ("c.md", "../c.md"), ("b.md", "emerging/d.md")]
            .map(|(from, to)| (tree.path_of(&join("emerging", from)), tree.path_of(to)));
        fixture.apply(&plan_editor_moves(&tree, &pairs));
        assert_eq!(fixture.read("memory/emerging/c.md"), "[a](a.md) [b](d.md)\n");
    }

    #[test]
    fn a_command_or_another_files_path_is_no_mention() {
        let others = r"Run docker-compose up or `docker-compose`, as in docs\docker-compose.md, ~/docker-compose.md and https://x.io/?f=docker-compose.md";
        let files = format!(
            "//- memory/docker-compose.md\n---\nname: Compose\ndescription: D\n---\n\
             //- memory/MEMORY.md\n- [Compose](docker-compose.md): use `docker-compose`\n\
             //- memory/b.md\n{others}. See docker-compose.\n"
        );
        let fixture = moved(&files, "docker-compose.md", "containers.md");
        assert_eq!(fixture.read("memory/b.md"), format!("{others}. See containers.\n"));
        assert_eq!(fixture.read("memory/MEMORY.md"), "- [Compose](containers.md): use `docker-compose`\n");
    }

    #[test]
    fn a_link_that_works_from_the_project_stays() {
        let fixture = moved("//- docs/guide.md\n//- memory/a.md\n[g](docs/guide.md)\n", "a.md", "db/a.md");
        assert_eq!(fixture.read("memory/db/a.md"), "[g](docs/guide.md)\n");
    }

    #[test]
    fn a_stem_follows_where_it_is_all_that_leads_to_the_note() {
        let index = "| pool-size | twenty |\n- pool-size — twenty\n- pool-size matters\n";
        let prose = "In `pool-size`, ~~pool-size.md~~. See also: pool-size. We oversee pool-size.\n";
        let fixture = moved(
            &format!("//- memory/pool-size.md\n//- memory/MEMORY.md\n{index}//- memory/b.md\n{prose}"),
            "pool-size.md",
            "limit.md",
        );
        assert_eq!(fixture.read("memory/MEMORY.md"), index.replacen("pool-size", "limit", 2));
        assert_eq!(fixture.read("memory/b.md"), prose.replacen("pool-size", "limit", 3));
    }

    #[test]
    fn prose_that_could_mean_a_file_of_the_project_stays() {
        let prose = "Update README.md, release.md and docs/plan.md. See memory/README.md.\n";
        let files = format!(
            "//- README.md\n//- .github/release.md\n//- docs/plan.md\n//- memory/MEMORY.md\n//- memory/README.md\n\
             //- memory/release.md\n//- memory/docs/plan.md\n//- memory/a.md\n{prose}"
        );
        let after = |from| moved(&files, from, "new.md").read("memory/a.md");
        assert_eq!(after("README.md"), prose.replace("memory/README", "memory/new"));
        assert_eq!([after("release.md"), after("docs/plan.md")], [prose; 2]);
    }

    #[test]
    fn a_copy_in_another_checkout_is_no_namesake() {
        let files =
            "//- memory/MEMORY.md\nIn pool.md\n//- memory/pool.md\n//- .work/x/.git\n//- .work/x/pool.md\n";
        assert_eq!(moved(files, "pool.md", "new.md").read("memory/MEMORY.md"), "In new.md\n");
    }

    #[test]
    fn a_name_may_differ_only_by_case_from_its_own_but_not_from_a_neighbours() {
        let files = "//- memory/a.md\n//- memory/été.md\n[a](a.md)\n//- memory/db/c.md\n";
        let fixture = Fixture::new(files);
        let (tree, id) = fixture.note("memory/a.md");
        for to in ["Été.md", "db/C.md", "DB/a.md"] {
            assert!(matches!(move_note(&tree, id, to), Err(Refusal::DiffersOnlyByCase(..))), "{to}");
        }
        assert!(move_note(&tree, id, "C.md").is_ok());
        if cfg!(target_os = "linux") {
            assert_eq!(moved(files, "a.md", "A.md").read("memory/été.md"), "[a](A.md)\n");
        }
    }

    #[test]
    fn the_notes_of_a_renamed_folder_move_as_one() {
        let fixture = Fixture::new(
            "//- memory/MEMORY.md\n[a](old/a.md) [[old/b]] old/b.md\n//- memory/old/a.md\n[b](./b.md) [[b]] [up](../MEMORY.md)\n\
             //- memory/old/b.md\n",
        );
        let (tree, _) = fixture.note("memory/MEMORY.md");
        fixture.apply(&plan_editor_moves(&tree, &[(tree.path_of("old"), tree.path_of("x/new"))]));
        assert_eq!(fixture.read("memory/MEMORY.md"), "[a](x/new/a.md) [[x/new/b]] x/new/b.md\n");
        assert_eq!(fixture.read("memory/x/new/a.md"), "[b](./b.md) [[b]] [up](../../MEMORY.md)\n");
    }
}
