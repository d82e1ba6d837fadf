//! Measures a loaded file, and lists all that any agent might load, for a set-up that feeds it to another.

use std::path::{Path, PathBuf};

use crate::dialect::{claude, open_forge};
use crate::host::{self, HOSTS, Host, INDEX_REASON};
use crate::note::{
    Kind, Mask, Note, PublicText, Status, links, list_some, public, public_struct, with_commas,
};
use crate::refactor::generated::entrypoint;
use crate::syntax::Span;
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::{Line, line_at, lines_from, shorten};
use crate::workspace::imports::{Importer, read_alone};
use crate::workspace::{Flag, Key, NoteId, Tree, Workspace, mask_of};

/// One file that is loaded.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub path: PathBuf,
    pub reason: &'static str,
    pub lines: usize,
    pub bytes: usize,
    /// How full it is, and of what.
    pub share: Option<(usize, PublicText)>,
    pub cut: Option<Cut>,
    /// The longest lines: each one's number, length and opening words.
    pub costliest: Vec<(usize, usize, PublicText)>,
    /// The text that loads, less private text and secrets.
    pub text: PublicText,
    /// Whether only one person's own instructions import it.
    pub is_personal: bool,
}

#[derive(Clone, Debug)]
pub struct Cut {
    /// The first line that is lost, from 1.
    pub line: usize,
    pub lost_lines: usize,
    pub entries: Vec<PublicText>,
}

public_struct!(Loaded: path, reason, lines, bytes, share, cut, costliest, text, is_personal);
public_struct!(Cut: line, lost_lines, entries);

/// The reasons of the notes that a format's own loader brings in, and no agent by itself.
pub const FORMAT_REASONS: [&str; 2] = [ALWAYS_ON, BY_TAG];
const ALWAYS_ON: &str = "always-on note";
const BY_TAG: &str = "loaded by tag";

/// Returns the instruction files and indexes of all agents that start in `folder`, whether or not one is set to load them.
pub fn context(workspace: &Workspace, folder: &Path) -> Vec<Loaded> {
    let layout = &workspace.layout;
    let project = layout.project_of(folder);
    let mut chain: Vec<&Path> = folder.ancestors().take_while(|it| it.starts_with(&project)).collect();
    chain.reverse();
    let user_file =
        |host: &Host| Some((layout.environment.folder_of(host)?.join(host.user_file?), host.label));
    let mut files: Vec<(PathBuf, &str)> = HOSTS.iter().filter_map(|host| user_file(host)).collect();
    for folder in &chain {
        for host in HOSTS.iter().filter(|host| host.shared_limit.is_none()) {
            files.extend(host.instruction_files.iter().map(|name| (folder.join(name), host.label)));
        }
    }
    let is_rules = |root: &Path| name_of(root) == "rules" && chain.contains(&parent_of(parent_of(root)));
    for tree in workspace.trees().filter(|tree| is_rules(&tree.root)) {
        let rules = tree.ids_by_path().into_iter().map(|id| tree.note(id));
        let unscoped =
            rules.filter(|note| note.purpose != Some(host::Purpose::Rule) && note.list("paths").is_empty());
        files.extend(unscoped.map(|note| (note.path.clone(), "always-on rule")));
    }
    let (mut all, mut seen) = (Vec::new(), Vec::new());
    // Only its tree knows which lines of an imported index show a private note.
    let load = |note: &Note, reason| match workspace.find(&workspace.known_path(&note.path)) {
        Some((tree, id)) => Loaded { path: note.path.clone(), ..measure_whole(tree, tree.note(id), reason) },
        None => measure(note, &Mask::of(note), reason, lines_from(&note.text, note.body_start()), None),
    };
    for (path, reason) in files {
        let Some(note) = read_alone(layout, &path).filter(|_| !seen.contains(&path)) else { continue };
        let is_personal = host::is_personal(&path) || !path.starts_with(&project);
        seen.push(path);
        all.push(load(&note, reason));
        for link in links::imports(&note) {
            let files = Importer::of(layout, &note.path).follow(&note, &link, &mut seen);
            let loading = files.iter().filter(|(_, loads)| *loads);
            all.extend(loading.map(|(note, _)| Loaded { is_personal, ..load(note, "import") }));
        }
    }
    for host in HOSTS {
        let Some(shared) = host.shared_limit else { continue };
        let limit = layout.settings_at(folder).size_of(shared);
        let mut used = 0;
        let read = |folder: &&Path| {
            host.instruction_files.iter().find_map(|it| read_alone(layout, &folder.join(it)))
        };
        for note in chain.iter().filter_map(read) {
            all.push(within_shared_limit(&note, host.label, &mut used, limit));
        }
    }
    let applies = |tree: &&Tree| {
        tree.root.starts_with(&project)
            || folder.starts_with(&tree.root)
            || layout.roots.is_explicit(&tree.root)
    };
    all.extend(workspace.note_trees().filter(applies).flat_map(of_tree));
    // A file that loads in two ways is listed once, by the later, which knows its limit.
    let mut real_paths = rustc_hash::FxHashSet::default();
    all.reverse();
    all.retain(|loaded| real_paths.insert(layout.disk.real_path(&loaded.path)));
    all.reverse();
    all
}

fn of_tree(tree: &Tree) -> Vec<Loaded> {
    let mut all = Vec::new();
    if let Some(note) = tree.index().map(|id| tree.note(id)) {
        let has_limits = tree.dialect(&note.card).is_indexed;
        all.push(if has_limits { index(tree, note) } else { measure_whole(tree, note, INDEX_REASON) });
    }
    all.extend(always_on(tree).into_iter().map(|note| measure_whole(tree, note, ALWAYS_ON)));
    all.extend(loaded_records(tree).into_iter().map(|note| measure_whole(tree, note, BY_TAG)));
    all
}

pub fn index(tree: &Tree, note: &Note) -> Loaded {
    let limits = tree.settings.index_limits;
    let load = claude::load(note, limits);
    let cut_at = load.cut.map(Span::start);
    let mut loaded = measure(
        note,
        &mask_of(tree, note),
        INDEX_REASON,
        claude::counted_lines(note),
        cut_at.map(|at| Span::new(at, note.text.len())),
    );
    if let Some((cut, offset)) = loaded.cut.as_mut().zip(cut_at) {
        cut.entries = lost_entries(tree, note, offset);
    }
    Loaded { share: Some((load.percent, load.limit(limits))), ..loaded }
}

/// Measures one of the files that share a limit. `used` counts the bytes of those before it.
fn within_shared_limit(note: &Note, reason: &'static str, used: &mut usize, limit: usize) -> Loaded {
    let room = limit.saturating_sub(*used);
    *used += note.text.len();
    let cut = (note.text.len() > room).then(|| Span::new(line_at(&note.text, room).start, note.text.len()));
    let loaded = measure(note, &Mask::of(note), reason, lines_from(&note.text, note.body_start()), cut);
    Loaded { share: Some((*used * 100 / limit.max(1), public!("{} bytes", with_commas(limit)))), ..loaded }
}

/// Measures a note of a tree that loads in full.
fn measure_whole(tree: &Tree, note: &Note, reason: &'static str) -> Loaded {
    measure(note, &mask_of(tree, note), reason, lines_from(&note.text, note.body_start()), None)
}

/// Measures `lines` of a note, of which the host drops the text at `cut`.
pub(super) fn measure<'a>(
    note: &Note,
    mask: &Mask,
    reason: &'static str,
    lines: impl Iterator<Item = Line<'a>>,
    cut: Option<Span>,
) -> Loaded {
    const COSTLY_CHARS: usize = 200;
    let lines: Vec<Line> = lines.collect();
    let (lost, kept): (Vec<Line>, Vec<Line>) =
        lines.iter().partition(|line| cut.is_some_and(|cut| cut.overlaps(line.whole())));
    let text_of = |line: &Line| match cut.filter(|cut| cut.overlaps(line.whole())) {
        None => mask.public(line.whole()),
        Some(cut) => {
            let head = Span::new(line.start, cut.start().max(line.start));
            let tail = Span::new(cut.end().min(line.next), line.next);
            let gap = if !head.is_empty() && cut.end() < note.text.len() { "\n" } else { "" };
            public!("{}{}{}", mask.public(head), gap, mask.public(tail))
        }
    };
    let index = LineIndex::new(&note.text, Unit::Char);
    let lengths = kept.iter().map(|line| (line.text.chars().count(), line));
    let mut longest: Vec<_> = lengths.filter(|(length, _)| *length > COSTLY_CHARS).collect();
    longest.sort_by_key(|(length, _)| std::cmp::Reverse(*length));
    let describe =
        |(length, line): (_, &Line)| (index.line(line.start) + 1, length, mask.excerpt(line.span()));
    let lost_lines = lost.iter().filter(|line| !line.is_blank()).count();
    Loaded {
        path: note.path.clone(),
        reason,
        lines: kept.len() + lost.len(),
        bytes: note.text.len(),
        share: None,
        cut: cut.map(|cut| Cut { line: index.line(cut.start()) + 1, lost_lines, entries: Vec::new() }),
        costliest: longest.into_iter().take(3).map(describe).collect(),
        is_personal: false,
        text: PublicText::join(lines.iter().map(text_of), ""),
    }
}

/// Returns the notes that an index first links to past `cut`, or if there are none, its headings there.
pub fn lost_entries(tree: &Tree, index: &Note, cut: usize) -> Vec<PublicText> {
    let mask = mask_of(tree, index);
    let mut seen = rustc_hash::FxHashSet::default();
    let mut lost = Vec::new();
    for link in index.links.iter().filter(|link| !link.path.is_empty() && !mask.hides(link.span)) {
        if let Some(id) = tree.follow(index, link).filter(|&id| seen.insert(id) && link.span.start() >= cut) {
            lost.push(public!("{}", tree.card(id)));
        }
    }
    if !lost.is_empty() {
        return lost;
    }
    let headings = index.markdown.headings.iter().filter(|it| it.span.start() >= cut && !mask.hides(it.span));
    headings.map(|it| mask.excerpt(it.title).map(|title| shorten(title, 40))).collect()
}

/// Lists some of `lost_entries` for a sentence, with quotes around each heading.
pub fn name_lost(entries: &[PublicText], most: usize) -> PublicText {
    let quoted = |entry: &PublicText| if is_markdown(entry) { entry.clone() } else { public!("'{}'", entry) };
    list_some(&entries.iter().map(quoted).collect::<Vec<_>>(), most)
}

pub fn always_on(tree: &Tree) -> Vec<&Note> {
    let loads =
        |&&id: &&NoteId| tree.card(id).status < Status::Superseded && tree.card(id).kind != Kind::Index;
    tree.lookup(Key::Flag(Flag::AlwaysOn)).iter().filter(loads).map(|&id| tree.note(id)).collect()
}

/// Open Forge's `LoadNow` and `KeepInMind` act only through a parent that is loaded.
fn loaded_records(tree: &Tree) -> Vec<&Note> {
    if !tree.traits().has_states {
        return Vec::new();
    }
    let is_tagged =
        |&id: &NoteId| tree.card(id).tags.iter().any(|tag| matches!(&**tag, "LoadNow" | "KeepInMind"));
    let is_record = |&&id: &&NoteId| !open_forge::is_entrypoint(&tree.card(id).rel);
    let children = |folder: &str| {
        let records = tree.lookup(Key::Folder(folder)).iter().filter(is_record);
        tree.lookup(Key::Entrypoints(folder)).iter().chain(records).copied().filter(is_tagged)
    };
    let mut loaded: Vec<NoteId> =
        entrypoint::of_folder(tree, "").into_iter().take(1).chain(children("")).collect();
    let mut next = 0;
    while let Some(card) = loaded.get(next).map(|&id| tree.card(id)) {
        if open_forge::is_entrypoint(&card.rel) && !card.folder().is_empty() {
            loaded.extend(children(card.folder()));
        }
        next += 1;
    }
    loaded.into_iter().map(|id| tree.note(id)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn loaded(files: &str) -> Vec<String> {
        let fixture = Fixture::new(files);
        let all = context(&fixture.workspace(), &fixture.path("")).into_iter();
        all.map(|it| {
            format!(
                "{}{}",
                fixture.name(&it.path),
                it.cut.map(|cut| format!(" cut at {}", cut.line)).unwrap_or_default()
            )
        })
        .collect()
    }

    #[test]
    fn imports_load_once_and_scoped_rules_do_not() {
        let files = "//- CLAUDE.md\n@a.md `@no.md`\n//- a.md\n@CLAUDE.md\n//- no.md\n//- .claude/rules/x.md\nX\n//- .claude/rules/y.md\n---\npaths: [a]\n---\n";
        assert_eq!(loaded(files), ["CLAUDE.md", "a.md", ".claude/rules/x.md"]);
    }

    #[test]
    fn a_tag_loads_only_under_a_loaded_parent() {
        let file = |name, tag| format!("//- memory/{name}.md\n---\ntags: [{tag}]\n---\n");
        let files = [
            file("emerging/_emerging", "KeepInMind"),
            file("emerging/a", "LoadNow"),
            file("emerging/b", "Memory"),
            file("archived/_archived", "Memory"),
            file("archived/c", "LoadNow"),
        ];
        assert_eq!(loaded(&files.concat()), ["memory/emerging/_emerging.md", "memory/emerging/a.md"]);
    }

    #[test]
    fn agents_md_is_cut_by_bytes() {
        assert_eq!(
            loaded("//- memls.toml\nbudget.agents-bytes = 5\n//- AGENTS.md\none\ntwo\n"),
            ["AGENTS.md cut at 2"]
        );
    }

    #[test]
    fn an_imported_index_is_listed_once_and_nothing_private_comes_through_an_import() {
        let fixture = Fixture::new(
            "//- CLAUDE.md\n@memory/MEMORY-pay.md @memory/MEMORY.md\n<private>\n\n@health.md\n\n</private>\n//- health.md\nWalnut\n\
             //- memory/MEMORY.md\n# M\n//- memory/MEMORY-pay.md\n- [Walnut](pay.md)\n//- memory/pay.md\n---\nname: Walnut\nprivate: true\n---\n",
        );
        let all = context(&fixture.workspace(), &fixture.path(""));
        let names: Vec<String> = all.iter().map(|it| fixture.name(&it.path)).collect();
        assert_eq!(names, ["CLAUDE.md", "memory/MEMORY-pay.md", "memory/MEMORY.md"]);
        assert!(all.iter().all(|it| !it.text.contains("Walnut")));
    }
}
