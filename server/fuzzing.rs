//! The readers and the fixes as functions of arbitrary bytes, for the targets under `tests/fuzz`.
//! Each panics if something that must always hold does not. Nothing here touches the disk.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::change::edits::{apply_edits, ordered};
use crate::note::Note;
use crate::rules::fixer::fix_all;
use crate::rules::{Options, Safety, check_note};
use crate::syntax::Span;
use crate::workspace::{Layout, NoteId, Tree, update_reach};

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

fn tree_of(rel: &str, text: &str) -> (Tree, NoteId) {
    static LAYOUT: LazyLock<Arc<Layout>> = LazyLock::new(Arc::default);
    let root = Path::new("/nonexistent/.claude/memory");
    let (mut tree, _) =
        Tree::of_one(&LAYOUT, root, &root.join("active-context.md"), Arc::new("# Active\n".into()));
    tree.with_text(
        &root.join("decisions/ADR-002-b.md"),
        Arc::new("# ADR-002: B\n**Status:** Accepted\n".into()),
    );
    let id = tree.with_text(&root.join(rel), Arc::new(text.to_owned()));
    update_reach(&mut tree);
    (tree, id)
}

fn assert_spans(note: &Note, spans: impl IntoIterator<Item = Span>) {
    spans.into_iter().for_each(|span| {
        assert!(note.text.get(span.start()..span.end()).is_some(), "{span:?} is not in the text")
    });
}

fn check(rel: &str, text: &str) {
    let (tree, id) = tree_of(rel, text);
    let note = tree.note(id);
    assert_spans(note, note.links.iter().flat_map(|link| [link.span, link.path, link.fragment]));
    assert_spans(note, note.front.fields.iter().flat_map(|field| [field.key, field.raw]));
    assert_spans(note, note.secrets.iter().map(|secret| secret.span).chain(note.private.iter().copied()));
    assert_spans(note, check_note(&tree, id, Options::default()).iter().map(|finding| finding.span));
}

pub fn front_matter(text: &str) {
    check("a.md", &format!("---\n{text}"));
}

pub fn links(text: &str) {
    check("MEMORY.md", text);
    let (tree, id) = tree_of("MEMORY.md", text);
    drop(crate::ide::completion::complete(
        &crate::workspace::Workspace::default(),
        &tree,
        tree.note(id),
        text.floor_char_boundary(text.len() * 3 / 4),
    ));
    drop(
        crate::syntax::document::Document::new(text)
            .syntax(text, std::time::Duration::from_secs(1))
            .map(|syntax| syntax.outline()),
    );
}

pub fn records(text: &str) {
    check("decisions/ADR-001-a.md", text);
    check("decisions/INDEX.md", text);
}

pub fn summary(text: &str) {
    assert!(crate::dialect::recap::read_summary(text).iter().all(|(_, section)| !section.is_empty()));
}

pub fn hook_payload(text: &str) {
    crate::host::Event::read(text)
        .iter()
        .flat_map(|event| &event.writes)
        .for_each(|write| drop(write.new_text("one\r\ntwo\r\n")));
}

pub fn frames(mut bytes: &[u8]) {
    while let Some(body) = crate::lsp::next_frame(&mut bytes) {
        drop(crate::lsp::repair(&body));
    }
}

/// The first byte picks the kind of file.
pub fn fixes(text: &str) {
    let mut chars = text.chars();
    let Some(rel) = chars.next().and_then(|first| NAMES.get(first as usize % NAMES.len())) else { return };
    let (tree, id) = tree_of(rel, chars.as_str());
    let note = tree.note(id);
    let findings =
        check_note(&tree, id, Options { choosing: Some(Span::new(0, text.len())), ..Options::default() });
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
    let fix =
        |tree: &Tree| fix_all(tree, &tree.ids_by_path(), Safety::Safe, Options::default(), &|_, _, _| true);
    assert_eq!(fix(&fix(&tree).draft.tree).count, 0, "a second run fixes more");
}
