//! `memls index`, `supersede`, `move` and `archive`.

use std::path::{Path, PathBuf};

use super::args::{ArchiveArgs, IndexArgs, Writing};
use super::console::{print, say};
use super::sight::{Reach, Sight};
use super::write::carry_out;
use super::{Exit, Failure, diff};
use crate::change::{Change, Fate, Plan};
use crate::dialect::claude;
use crate::note::{Form, INDEX_NAME, Note};
use crate::refactor::{self, Outcome, fold, generated, moves};
use crate::syntax::paths::{is_markdown, name_of, stem};
use crate::workspace::{Draft, NoteId, Tree};

pub fn index(args: &IndexArgs) -> Exit {
    let look = || {
        Sight::of(Reach { paths: &args.paths, home: args.writing.home, root: args.writing.root.as_deref() })
    };
    if args.check {
        return check_indexes(&look()?);
    }
    carry_out(args.writing.dry_run, look, |sight| {
        let mut all = Outcome::default();
        for (tree, _) in sight.selected() {
            let outcome = indexed(sight, tree, args.fit)?;
            all.change.files.extend(outcome.change.files);
            all.remarks.extend(outcome.remarks);
        }
        if all.change.is_empty() && all.remarks.is_empty() {
            all.remarks.push(if sight.selected().is_empty() {
                sight.nothing_found()
            } else {
                "Every index is up to date.".to_owned()
            });
        }
        Ok(all)
    })
}

fn indexed(sight: &Sight, tree: &Tree, fit: Option<usize>) -> Plan<Outcome> {
    let Some((percent, id)) = fit.zip(tree.index()) else { return refactor::index::bring_up_to_date(tree) };
    let mut draft = Draft::of(tree);
    draft.step(|tree| fold::fold(tree, percent))?;
    draft.tree.settle();
    let outcome = refactor::index::bring_up_to_date(&draft.tree)?;
    draft.apply(outcome.change)?;
    // The lines just added count too.
    draft.step(|tree| fold::fold(tree, percent))?;
    let share = claude::load(draft.tree.note(id), tree.settings.index_limits).percent;
    let said = format!("{} is {share}% full.", sight.name(&tree.note(id).path));
    let change = draft.finish();
    let remarks =
        outcome.remarks.into_iter().chain([said]).chain(no_longer_ignored(sight, &change)).collect();
    Ok(Outcome { change, remarks })
}

fn check_indexes(sight: &Sight) -> Exit {
    let stale = Change {
        files: sight
            .selected()
            .into_iter()
            .flat_map(|(tree, _)| generated::rebuild_all(tree).files)
            .collect(),
    };
    if sight.selected().is_empty() {
        return say(&sight.nothing_found());
    }
    if stale.is_empty() {
        return say("Every generated index is up to date.");
    }
    print(&diff::unified(sight, &stale))?;
    say("Run `memls index` to rebuild.")?;
    Err(Failure::Findings)
}

/// Plans a change to the named notes, of which it retires the first `retired`, and follows it into the other trees.
fn reshape(
    writing: &Writing,
    notes: &[PathBuf],
    retired: usize,
    plan: impl Fn(&Sight, &Tree, &[NoteId]) -> Plan,
) -> Exit {
    carry_out(
        writing.dry_run,
        || Sight::for_writing(writing, notes),
        |sight| {
            let (tree, ids) = sight.notes(notes.len())?;
            let change = moves::with_other_trees(&sight.workspace, tree, plan(sight, tree, &ids)?);
            let idle = change.is_empty().then(|| "Nothing to change.".to_owned());
            let loading = ids.iter().take(retired).flat_map(|&id| still_loading(sight, tree, id, &change));
            Ok(Outcome {
                remarks: idle
                    .into_iter()
                    .chain(loading)
                    .chain(left_behind(sight, &change))
                    .chain(no_longer_ignored(sight, &change))
                    .collect(),
                change,
            })
        },
    )
}

/// An import, and an index line that holds more than its link, are the user's own text and stay.
fn still_loading(sight: &Sight, tree: &Tree, id: NoteId, change: &Change) -> Vec<String> {
    let (card, path) = (tree.card(id), &tree.note(id).path);
    let own = tree.backlinks(id).into_iter().map(|(source, link)| (tree, source, link));
    let links = own.chain(sight.workspace.links_from_other_trees(tree, path));
    let mut loading: Vec<(&Tree, &Note)> = links
        .filter(|(_, source, link)| link.form == Form::Import || refactor::index::is_live_list(&source.card))
        .map(|(tree, source, _)| (tree, source))
        .collect();
    loading.dedup_by_key(|(_, source)| &source.path);
    let names_it = |note: &Note| {
        let mut targets = note.links.iter().map(|link| link.target(note).text);
        targets.any(|target| stem(&target) == card.stem() || (!target.is_empty() && *target == *card.name))
    };
    loading.retain(|(tree, source)| {
        let edited = change.files.iter().find(|file| file.path == source.path);
        edited.is_none_or(|file| names_it(&tree.read_note(&file.path, Ok(file.new_text().into()))))
    });
    let remark = |(_, source): &(&Tree, &Note)| {
        format!(
            "warning: {} still leads the agent to {}. Edit that line by hand.",
            sight.name(&source.path),
            card.file_name()
        )
    };
    loading.iter().map(remark).collect()
}

/// Text that git ignores could be committed by mistake once it has moved, or been folded, to another file.
fn no_longer_ignored(sight: &Sight, change: &Change) -> Vec<String> {
    let is_ignored = |path: &Path| sight.workspace.layout.is_ignored(path);
    let moves = change.files.iter().filter_map(|file| match (&file.fate, &file.before) {
        (Fate::MovesTo(to), _) => Some((file.path.clone(), to)),
        (_, None) if name_of(&file.path).starts_with("MEMORY-") => {
            Some((file.path.with_file_name(INDEX_NAME), &file.path))
        }
        _ => None,
    });
    let exposed = moves.filter(|(from, to)| is_ignored(from) && !is_ignored(to));
    let remark = |(from, to): (PathBuf, &PathBuf)| {
        format!(
            "warning: git ignores {}, but not {}. Add that to .gitignore.",
            sight.name(&from),
            sight.name(to)
        )
    };
    exposed.map(remark).collect()
}

/// memls edits only memory, so other Markdown that names a moved file is pointed out instead.
fn left_behind(sight: &Sight, change: &Change) -> Vec<String> {
    let moved: Vec<String> = change
        .files
        .iter()
        .filter(|file| file.destination() != Some(&file.path))
        .map(|file| format!("/{}", name_of(&file.path)))
        .collect();
    let others = sight.workspace.other_markdown().filter(|_| !moved.is_empty());
    let naming = others.filter(|path| {
        sight.workspace.disk().text(path).is_some_and(|text| moved.iter().any(|name| text.contains(name)))
    });
    naming
        .take(10)
        .map(|path| {
            format!("{} is not memory and was not changed, but may link to what moved.", sight.name(path))
        })
        .collect()
}

pub fn supersede(notes: &[PathBuf], writing: &Writing) -> Exit {
    reshape(writing, notes, notes.len().saturating_sub(1), |_, tree, ids| {
        ids.split_last()
            .map_or(Ok(Change::default()), |(new, olds)| refactor::supersede::supersede(tree, olds, *new))
    })
}

pub fn move_note(from: &Path, to: &Path, writing: &Writing) -> Exit {
    reshape(writing, &[from.to_owned()], 0, |sight, tree, ids| {
        let is_folder = to.to_string_lossy().ends_with(['/', '\\'])
            || (tree.disk.is_folder(&sight.cwd.join(to)) && !is_markdown(name_of(to)));
        let to = if is_folder { to.join(name_of(from)) } else { to.to_owned() };
        // Where FROM was given from the tree's root, so is TO.
        let is_from_root = !tree.disk.exists(&sight.cwd.join(from));
        let rel = crate::syntax::paths::relative_to(
            &tree.root,
            &sight.new_path(&if is_from_root { tree.root.join(to) } else { to }),
        );
        ids.first().map_or(Ok(Change::default()), |&id| moves::move_note(tree, id, &rel))
    })
}

pub fn archive(args: &ArchiveArgs) -> Exit {
    if args.reason.trim().is_empty() {
        return Err(Failure::Wrong("--reason is empty; say why the notes no longer hold".into()));
    }
    let named: Vec<PathBuf> = args.notes.iter().chain(&args.replaced_by).cloned().collect();
    reshape(&args.writing, &named, args.notes.len(), |_, tree, ids| {
        let (notes, successor) = ids.split_at(args.notes.len().min(ids.len()));
        refactor::archive::archive(tree, notes, &args.reason, successor.first().copied())
    })
}
