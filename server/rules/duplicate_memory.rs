//! The `duplicate-memory` rule, which finds two notes that say nearly the same. The workspace's `near_copy` does the
//! comparing.

use super::prelude::*;
use crate::refactor::Located;
use crate::refactor::supersede::supersede;
use crate::workspace::near_copy;

pub static RULE: Rule = Rule {
    name: "duplicate-memory",
    severity: Severity::Info,
    applies: Applies::Notes,
    topic: Topic::NearCopy,
    summary: "Two current notes that are nearly the same.",
    details: "They will drift apart, and the agent will follow whichever it reads. Two bodies are near \
        when they share three quarters of their word pairs, in any script. Notes under a dozen \
        words, history and private text are not compared.",
    fix: "Choice: merge either into the other, as `memls merge` does, or supersede either with the other.",
    example: "
//- memory/migrate.md
Run the migrations before the integration tests, because the fixtures load into the newest schema and fail on an old one.
//- memory/tests.md
Run the migrations before the integration tests, since the fixtures load into the newest schema and fail on an old one.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    let Some(other) = near_copy(tree, note) else { return };
    // A note that is no longer current is not followed, so it cannot mislead.
    if !status(tree, cx.id).is_current() {
        return;
    }
    let copy = tree.card(other);
    let message =
        public!("This note is nearly the same as {}, and the two will drift apart. Keep one.", copy);
    // This rule cannot offer the choices to merge, as a merge also rewrites links in other trees. `merge_offers` in
    // `ops/` adds those choices to any finding with `Topic::NearCopy`.
    let choices = supersede_either_way(cx, note.headline(), other);
    cx.report(note.headline(), message).related_note(tree.note(other), "the near copy").fixes(choices);
}

/// Returns the two choices of superseding one of the notes with the other. `span` is that of the finding.
pub(super) fn supersede_either_way(cx: &Check, span: Span, other: NoteId) -> Vec<Fix> {
    let card = cx.tree.card(other);
    let replace = |title, old, new| {
        Fix::planned(title, move |tree| supersede(&[Located { tree, id: old }], Located { tree, id: new }))
    };
    cx.choices_if_editor_asks(span, || {
        let keep_this = replace(public!("Supersede {} with this note", card), other, cx.id);
        [keep_this, replace(public!("Supersede this note with {}", card), cx.id, other)]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_copies_are_found_in_any_script() {
        let text = "数据库连接池每个工作进程保持二十个连接，因为十个连接会让夜间导出任务饿死";
        check_fix(
            &RULE,
            &format!(
                "//- memory/a.md\n{text}\n\
                 // < info: This note is nearly the same as b.md, and the two will drift apart. Keep one.\n\
                 //- memory/b.md\n{text}了\n\
                 // < info: This note is nearly the same as a.md, and the two will drift apart. Keep one.\n"
            ),
            Safety::Choice,
            "superseded_by: a.md",
        );
    }

    #[test]
    fn short_notes_and_notes_on_one_subject_are_not_copies() {
        let note = |name, text| format!("//- memory/{name}.md\n{text}\n");
        let files = [
            note("a", "Twenty per worker."),
            note("b", "Twenty per worker."),
            note(
                "c",
                "The pool holds twenty connections per worker, because ten starved the nightly export in the load test.",
            ),
            note(
                "d",
                "The pool holds idle connections for five minutes, because the proxy closes them after ten without a word.",
            ),
        ];
        check_marks(&RULE, &files.concat());
    }
}
