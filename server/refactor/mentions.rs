//! Finds and rewrites mentions: the places where prose names a note's file without a link, as in "see `db/pool.md`".
//! A move and a merge use it.
//!
//! A *stem* is a file's name without its folder and extension: `pool` for `db/pool.md`.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;

use super::link_edits::path_from_folder;
use crate::change::Edit;
use crate::disk::Skip;
use crate::note::{Card, MEMORY_TYPES, Note};
use crate::syntax::paths::{file_name, is_markdown, join, name_of, stem, without_extension};
use crate::syntax::text::{after_bullet, line_at, span_at};
use crate::syntax::words::is_cjk;
use crate::syntax::{Slice, Span};
use crate::workspace::{NoteId, Tree};

/// Finds the mentions of notes that move, in one pass over each text.
pub(super) struct Mentions<'a> {
    tree: &'a Tree,
    /// Each note with its new path.
    moved: Vec<(NoteId, &'a str)>,
    /// Finds the stems of the notes in `moved`, and numbers its patterns in that order. `None` if it cannot be built.
    stems: Option<AhoCorasick>,
    /// The notes that another note links to. Like the next field, it is worked out only if a mention needs it.
    linked: OnceCell<BTreeSet<NoteId>>,
    /// The project's Markdown files, by name in lower case.
    project_files: OnceCell<BTreeMap<String, Vec<PathBuf>>>,
}

impl<'a> Mentions<'a> {
    /// `new_rels` has the new path of each note that moves.
    pub fn of(tree: &'a Tree, new_rels: &BTreeMap<NoteId, &'a str>) -> Self {
        let moved: Vec<_> = new_rels.iter().map(|(&id, &to)| (id, to)).collect();
        let stems = AhoCorasick::new(moved.iter().map(|&(id, _)| tree.card(id).stem())).ok();
        Self { tree, moved, stems, linked: OnceCell::new(), project_files: OnceCell::new() }
    }

    /// Returns edits that make the mentions in `source` name the new paths.
    pub fn rewrite(&self, source: &Note) -> Vec<Edit> {
        let hits = self.stems.iter().flat_map(|stems| stems.find_overlapping_iter(source.text.as_str()));
        let edits = hits.filter(|hit| hit.start() >= source.body_start()).filter_map(|hit| {
            let &(id, to) = self.moved.get(hit.pattern().as_usize())?;
            self.edit_for(source, Span::new(hit.start(), hit.end()), id, to)
        });
        // One name can be a part of another, as `plan.md` is of `old plan.md`. The longer is meant.
        let mut edits: Vec<Edit> = edits.collect();
        edits.sort_by_key(|edit| (edit.span.start(), std::cmp::Reverse(edit.span.end())));
        edits.dedup_by(|next, earlier| earlier.span.overlaps(next.span));
        edits
    }

    /// Decides whether the stem at `stem_span` means the note `id`, and if so rewrites it in the same form for the
    /// path `to`. In doubt it changes nothing.
    fn edit_for(&self, source: &Note, stem_span: Span, id: NoteId, to: &str) -> Option<Edit> {
        let span = whole_name(source, stem_span)?;
        let moved = self.tree.note(id);
        let written = source.slice(span);
        let new_path_for = |path: &str| moved_path(self.tree, source, path, moved, to);
        let has_folder = span.start() < stem_span.start();
        let has_extension = span.end() > stem_span.end();
        let new = match (has_folder, has_extension) {
            (true, true) => return Some(Edit::replace(span, new_path_for(written)?)),
            // A path without `.md` counts only in code, as in prose `client/server` is two words. And `./deploy` is
            // a command anywhere.
            (true, false) if source.markdown.in_code(span.start()) && !written.starts_with("./") => {
                // The path must lead to the note, and to no other file, both without `.md` and with it.
                let path = new_path_for(written).and(new_path_for(&format!("{written}.md")))?;
                return Some(Edit::replace(span, without_extension(&path)));
            }
            // A file name that two notes have may mean either, unless a path has settled it in one of the arms above.
            _ if self.tree.with_file_name(moved.card.file_name()).len() > 1 => return None,
            (false, true) => file_name(to),
            (false, false) if means_the_note(source, span, &moved.card, self.is_linked(id)) => stem(to),
            (_, false) => return None,
        };
        // A bare name that a file of the project has too may mean that file, so it is not changed. An edit that changes
        // nothing is still returned, so that `rewrite` drops the edit for any shorter name inside this one.
        if new == written || !self.has_same_named_file(moved) { Some(Edit::replace(span, new)) } else { None }
    }

    fn is_linked(&self, id: NoteId) -> bool {
        let tree = self.tree;
        let targets_of = |source: NoteId| {
            let note = tree.note(source);
            note.links
                .iter()
                .filter_map(move |link| tree.follow(note, link))
                .filter(move |target| *target != source)
        };
        self.linked.get_or_init(|| tree.ids().flat_map(targets_of).collect()).contains(&id)
    }

    /// Whether the note's bare file name could as well mean a file of the project.
    fn has_same_named_file(&self, note: &Note) -> bool {
        const IN_MOST_PROJECTS: [&str; 7] =
            ["README", "CHANGELOG", "CONTRIBUTING", "SECURITY", "TODO", "CLAUDE", "AGENTS"];
        let tree = self.tree;
        // For memory in the home folder, or with no project, no project is searched, so the usual names are assumed.
        let Some(project) = tree.project.as_deref().filter(|_| !tree.layout.is_home_memory(&tree.root))
        else {
            return IN_MOST_PROJECTS.contains(&note.card.stem());
        };
        let by_name = self.project_files.get_or_init(|| {
            let mut by_name: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
            // A checkout within the project, such as a worktree, holds copies and not namesakes.
            let files = tree.disk.project_files(project, Skip::FoldersWith(crate::vcs::GIT_FOLDER));
            for path in files.into_iter().filter(|path| is_markdown(name_of(path))) {
                by_name.entry(name_of(&path).to_lowercase()).or_default().push(path);
            }
            by_name
        });
        // `by_name` leaves out ignored files, and may be cut short, so the project's top is tried directly too.
        let at_top = project.join(note.card.file_name());
        let walked = by_name.get(&note.card.file_name().to_lowercase()).into_iter().flatten();
        walked.chain([&at_top]).any(|path| is_another_file(tree, path, note))
    }
}

fn is_another_file(tree: &Tree, path: &Path, note: &Note) -> bool {
    path != note.path
        && tree.disk.exists(path)
        && tree.disk.real_path(path) != tree.disk.real_path(&note.path)
}

/// Widens a stem to its folders and extension. `None` if it is no mention, being part of a longer name, a URL, a link
/// or a code example. Also `None` in private text, where mentions are not rewritten.
fn whole_name(source: &Note, stem_span: Span) -> Option<Span> {
    const MAX_PATH_LEN: usize = 300;
    let text = source.text.as_str();
    // Chinese and Japanese put no space between a name and the words around it, so their characters end a name.
    let is_name_char =
        |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c) || (c.is_alphanumeric() && !is_cjk(c));
    let head = text.before(stem_span.start()).after(stem_span.start().saturating_sub(MAX_PATH_LEN));
    let text_before = head.trim_end_matches(is_name_char);
    let extension = if text.after(stem_span.end()).starts_with(".md") { ".md".len() } else { 0 };
    let span = Span::new(source.span_of(text_before).end(), stem_span.end() + extension);
    // As in `pool-size` or `pool.rs` for the stem `pool`. A dot that ends a sentence does not count.
    let name_continues = text.after(span.end()).trim_start_matches('.').starts_with(is_name_char);
    // A table's bar or a link's closing bracket ends a word too.
    let word_before =
        text_before.rsplit(|c: char| c.is_whitespace() || "|)".contains(c)).next().unwrap_or_default();
    // `docs\a.md`, `~/a.md`, `/a.md`, `?f=a.md` and a URL name some other file, and Serena's `mem:a` and the import
    // `@a.md` are links. But `==a.md==` is only highlighted.
    let is_elsewhere = (text_before.ends_with([':', '@', '\\', '=']) && !text_before.ends_with("=="))
        || span.of(text).starts_with('/')
        || word_before.contains("://");
    let next_link = source.links.get(source.links.partition_point(|link| link.path.end() <= span.start()));
    let in_link = next_link.is_some_and(|link| link.path.join(link.fragment).overlaps(span));
    // In code, only a span that holds the name and nothing else is a mention.
    let is_example = span_at(&source.markdown.code, stem_span.start())
        .is_some_and(|code| code.of(text).trim_matches('`') != span.of(text));
    let is_mention = !name_continues && !is_elsewhere && !in_link && !is_example;
    if is_mention && !source.is_private_at(span) { Some(span) } else { None }
}

/// Whether a bare stem refers to the note `moved`. A stem is often only a word or a command, such as `docker-compose`,
/// and changing one of those is worse than leaving an old name behind. So there must be evidence, such as bold type in
/// an index or a "see" before the stem. Weaker evidence, such as backticks, will do if no link leads to the note
/// (`is_linked` is false), as mentions are then the only way to find the note.
fn means_the_note(source: &Note, span: Span, moved: &Card, is_linked: bool) -> bool {
    let before = source.text.before(span.start());
    let stem = source.slice(span);
    let is_bold = before.ends_with("**") && source.text.after(span.end()).starts_with("**");
    let is_marked = is_bold || source.markdown.in_code(span.start());
    let line = line_at(&source.text, span.start());
    let head = source.slice(Span::new(line.start, span.start())).trim_end_matches(['`', '*']);
    let tail = source.slice(Span::new(span.end(), line.end())).trim_start_matches(['`', '*']).trim_start();
    // As in `- pool-size — twenty` or `| pool-size | twenty |`.
    let heads_an_entry = (after_bullet(head) == Some("") || head.trim_end().ends_with('|'))
        && (tail.is_empty() || tail.starts_with(['|', ':', '-', '—', '–']));
    // In an index (`is_list`), bold type is enough. A code span or the head of an entry is the weaker evidence.
    let is_listed = source.card.kind.is_list() && (is_bold || (!is_linked && (is_marked || heads_an_entry)));
    // As in `feedback_testing`, which starts with a type of note.
    let has_type_prefix = stem.split_once('_').is_some_and(|(prefix, _)| MEMORY_TYPES.contains(&prefix));
    // As in "see pool-size" or "see also: pool-size".
    let mut words_before = head.rsplit([' ', ':', '(']).filter(|word| !word.is_empty() && *word != "also");
    let is_cited = words_before.next().is_some_and(|word| word.eq_ignore_ascii_case("see"));
    // A stem with no `-` or `_` may be an ordinary word. And a stem that equals the `name` in the note's front matter
    // still names the note after a move, so it needs no change.
    let is_a_name = stem.contains(['-', '_']) && *moved.name != *stem;
    is_listed || (is_a_name && (has_type_prefix || is_cited || (is_marked && !is_linked)))
}

/// Returns the path to `to`, from the same folder that `written` starts from. A path in prose may start from
/// several folders, such as the note's own or the project's top. `None` if `written` leads to the note `moved`
/// from none of those folders, or to another file from any of them.
fn moved_path(tree: &Tree, source: &Note, written: &str, moved: &Note, to: &str) -> Option<String> {
    let leads_to_moved =
        |base: &str| tree.by_path(base, written).is_some_and(|id| tree.card(id).rel == moved.card.rel);
    let bases = tree.bases(source.rel());
    let base = bases.iter().find(|base| leads_to_moved(base))?;
    let is_ambiguous =
        bases.iter().any(|base| is_another_file(tree, &tree.path_of(&join(base, written)), moved));
    if !is_ambiguous { Some(path_from_folder(tree, base, to)) } else { None }
}
