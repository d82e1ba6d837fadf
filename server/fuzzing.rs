//! The readers and the fixes as functions of arbitrary bytes, for the targets under `tests/fuzz`.
//! Each panics if something that must always hold does not. Only the merge writes to the disk, as git needs files.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::change::edits::{apply_edits, ordered};
use crate::note::Note;
use crate::refactor::git_merge::{Markers, git_merge};
use crate::rules::fixer::fix_all;
use crate::rules::{Options, Safety, check_note};
use crate::syntax::Span;
use crate::syntax::text::without_bom;
use crate::vcs;
use crate::workspace::{Layout, NoteId, Tree, update_reach};

/// Paths that make a file one of several kinds, such as an index, a decision record or a session's recap.
const NAMES: [&str; 8] = [
    "a.md",
    "MEMORY.md",
    "decisions/ADR-001-a.md",
    "decisions/INDEX.md",
    "emerging/_emerging.md",
    "refine/a.md",
    "corrections-queue.md",
    "sessions/a.md",
];

/// Returns a tree with `text` at `rel`. Two fixed notes stand beside it, so that rules which compare notes have some.
fn tree_of(rel: &str, text: &str) -> (Tree, NoteId) {
    static LAYOUT: LazyLock<Arc<Layout>> = LazyLock::new(Arc::default);
    let root = Path::new("/nonexistent/.claude/memory");
    let (mut tree, _) =
        Tree::of_one(&LAYOUT, root, &root.join("active-context.md"), Arc::new("# Active\n".into()));
    tree.put_text(
        &root.join("decisions/ADR-002-b.md"),
        Arc::new("# ADR-002: B\n**Status:** Accepted\n".into()),
    );
    let id = tree.put_text(&root.join(rel), Arc::new(text.to_owned()));
    update_reach(&mut tree);
    (tree, id)
}

fn assert_spans(note: &Note, spans: impl IntoIterator<Item = Span>) {
    spans.into_iter().for_each(|span| {
        assert!(note.text.get(span.start()..span.end()).is_some(), "{span:?} is not in the text")
    });
}

/// Reads and checks `text` as the file `rel`. Every span that results must lie in the text.
fn check(rel: &str, text: &str) {
    let (tree, id) = tree_of(rel, text);
    let note = tree.note(id);
    assert_spans(note, note.links.iter().flat_map(|link| [link.span, link.path, link.fragment]));
    assert_spans(note, note.front.fields.iter().flat_map(|field| [field.key, field.raw]));
    assert_spans(note, note.secrets.iter().map(|secret| secret.span).chain(note.private.iter().copied()));
    assert_spans(note, check_note(&tree, id, Options::default()).iter().map(|finding| finding.span));
}

/// Checks a note in which the text follows an opening `---`, and so is read as front matter.
pub fn front_matter(text: &str) {
    check("a.md", &format!("---\n{text}"));
}

/// Reads the triggers of the text up to a NUL, and matches the script that follows it.
pub fn triggers(text: &str) {
    let (markdown, script) = text.split_once('\0').unwrap_or((text, text));
    check("a.md", markdown);
    let (tree, id) = tree_of("a.md", markdown);
    let note = tree.note(id);
    let commands = crate::syntax::shell::commands(script, &[]);
    let project = Path::new("/nonexistent");
    for active in crate::loading::triggers::active_triggers(&tree, id, project) {
        let trigger = &active.trigger;
        assert_spans(note, [trigger.source, trigger.subject]);
        assert!(trigger.source.covers(trigger.subject) && !note.is_private_at(trigger.source));
        active.protects(&project.join(script), project);
        // The hook reads a note only if a command has the key of one of its triggers.
        for command in commands.iter().filter(|command| trigger.is_fired_by(command)) {
            let keys = crate::triggers::CommandKey::all_of(&command.words);
            assert!(trigger.command().is_some_and(|pattern| keys.contains(&pattern.key())));
        }
    }
}

pub fn links(text: &str) {
    check("MEMORY.md", text);
    let (tree, id) = tree_of("MEMORY.md", text);
    drop(crate::ide::completion::complete(
        &crate::workspace::Workspace::default(),
        &tree,
        tree.note(id),
        // The cursor. Any place inside the text would do.
        text.floor_char_boundary(text.len() * 3 / 4),
    ));
    drop(
        crate::syntax::document::Document::new(text)
            .syntax(text, std::time::Duration::from_secs(1))
            .map(|syntax| syntax.outline()),
    );
}

/// Checks the text as a decision record, and as the index of a folder of records.
pub fn records(text: &str) {
    check("decisions/ADR-001-a.md", text);
    check("decisions/INDEX.md", text);
}

/// Reads the text as the summary of a session. No section that is found may be empty.
pub fn summary(text: &str) {
    assert!(crate::dialect::recap::read_summary(text).iter().all(|(_, section)| !section.is_empty()));
}

/// Reads the text as a hook's event, and applies each of its writes to a small file. Neither may panic.
pub fn hook_payload(text: &str) {
    crate::host::Event::read(text, None, &Default::default())
        .iter()
        .flat_map(|event| &event.writes)
        .for_each(|write| drop(write.new_text("one\r\ntwo\r\n")));
}

/// Reads the bytes as a stream of LSP messages, and repairs each. Neither may panic.
pub fn frames(mut bytes: &[u8]) {
    while let Some(body) = crate::lsp::next_frame(&mut bytes) {
        drop(crate::lsp::repair(&body));
    }
}

/// A setting that is put into a host's file leaves the others as they are, and comes out again.
pub fn host_settings(text: &str) {
    use crate::ops::init::Json;
    let Ok(mut json) = Json::parse(text) else { return };
    // The empty path means the whole file.
    let before = json.get(&[]);
    if json.get(&["memls"]).is_some() {
        return;
    }
    json.append(&[], r#""memls": [1]"#);
    assert_eq!(json.get(&["memls", "0"]), Some(1.into()));
    json.remove(&["memls"]);
    assert_eq!(json.get(&[]), before);
    let without_spaces = |text: &str| text.replace(char::is_whitespace, "");
    // A blank file is read as `{}`, so it does not come back as it was.
    assert!(
        without_spaces(&json.text()) == without_spaces(text) || !text.contains('{'),
        "a comment or a comma is lost"
    );
}

/// Takes ours, the base and theirs, with a zero byte between them. No line that a side wrote is lost.
pub fn merge_driver(text: &str) {
    let Ok(texts @ [ours, base, theirs]) = <[&str; 3]>::try_from(text.split('\0').collect::<Vec<_>>()) else {
        return;
    };
    // Git's conflict markers are 7 characters long, as in `<<<<<<<`.
    let markers = Markers { size: 7, labels: ["ours", "base", "theirs"], shows_base: false };
    let by_git = |texts: [&str; 3], markers: Markers| {
        vcs::merge::merge_lines(texts, markers.labels, markers.size, markers.shows_base)
    };
    let Ok((merged, _)) = git_merge(texts, markers, by_git) else { return };
    for line in ours.lines().chain(theirs.lines()).map(|line| without_bom(line).trim()) {
        assert!(base.contains(line) || merged.contains(line), "{line:?} is lost");
    }
}

/// Reads the bytes as the cached list of git's files and as search's cache, with no checksum to turn them away.
/// Look-ups in the result must not panic.
pub fn caches(bytes: &[u8]) {
    if let Ok(files) = postcard::from_bytes::<vcs::Files>(bytes) {
        // Both look-ups take the end of a path: `ending_with` finds present files, and `gone` moved or deleted ones.
        for tail in files.all().chain(["a", "a/"]).take(20) {
            assert!(files.ending_with(tail).count() <= files.all().count());
            files.gone(tail).for_each(drop);
        }
    }
    crate::search::search_cache_bytes(bytes);
}

/// No fix may have edits that overlap or lie outside the text, and a second run of the safe fixes must find nothing.
/// The first character picks the file's path from `NAMES`.
pub fn fixes(text: &str) {
    let mut chars = text.chars();
    let Some(rel) = chars.next().and_then(|first| NAMES.get(first as usize % NAMES.len())) else { return };
    let (tree, id) = tree_of(rel, chars.as_str());
    let note = tree.note(id);
    // `choices_at` covers the whole text, so that the fixes which only an editor offers are tried too.
    let findings =
        check_note(&tree, id, Options { choices_at: Some(Span::new(0, text.len())), ..Options::default() });
    // Only the first few findings are tried, to keep each run short.
    for change in findings
        .iter()
        .take(8)
        .flat_map(|finding| &finding.fixes)
        .filter_map(|fix| fix.change(&tree, note).ok())
    {
        for file in &change.files {
            assert!(
                ordered(&file.edits).is_sorted_by(|a, b| a.span.end() <= b.span.start()),
                "edits overlap"
            );
            assert!(
                file.edits
                    .iter()
                    .all(|edit| file.old_text().get(edit.span.start()..edit.span.end()).is_some())
            );
            drop(apply_edits(file.old_text(), &file.edits));
        }
    }
    // This is `check --fix`. The closure picks the findings to fix, which here is all of them.
    let fix =
        |tree: &Tree| fix_all(tree, &tree.ids_by_path(), Safety::Safe, Options::default(), &|_, _, _| true);
    assert_eq!(fix(&fix(&tree).draft.tree).count, 0, "a second run fixes more");
}

/// Reads `bytes` as each host's transcript, and sums the session up. No text of a turn may be empty, and a section
/// of the summary may hold nothing that passes for the heading of another.
pub fn transcript(bytes: &[u8]) {
    for session in crate::sessions::read_in_every_format(bytes) {
        assert!(session.messages().all(|message| !message.text.is_empty()));
        for section in crate::sessions::Summary::of(&session, &crate::disk::Disk::default()).sections() {
            assert!(section.text.lines().all(|line| !line.starts_with('#')), "{}", section.text);
        }
    }
}
