//! The `duplicate-index-entry` rule, which finds a note that an index lists twice.

use super::prelude::*;
use crate::syntax::text::rest_of_line;

pub static RULE: Rule = Rule {
    name: "duplicate-index-entry",
    severity: Severity::Info,
    applies: super::DIALECTS_WITH_MEMORY_MD,
    summary: "Two index lines for one note.",
    details: "The second uses up room that the host limits. Lines that point at different headings of \
        a note are different entries.",
    fix: "Safe when the two lines are identical: remove the second.",
    example: "
//- .claude/memory/MEMORY.md
- [Pool](pool.md) — twenty
- [Pool](pool.md) — twenty
//- .claude/memory/pool.md
Twenty.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    // Only `MEMORY.md` and other hand-kept lists of current notes are checked. An archive index may repeat itself,
    // since no host loads it.
    if !index::is_current_hand_kept_index(&note.card) {
        return;
    }
    // The first entry for each note and `#heading`.
    let mut first_entries = rustc_hash::FxHashMap::default();
    for entry in claude::entries(note) {
        let Some(id) = tree.follow(note, entry.link) else { continue };
        let first = *first_entries.entry((id, note.slice(entry.link.fragment))).or_insert(entry);
        // This entry is the first one itself, or stands on the same line.
        if first.line.start == entry.line.start {
            continue;
        }
        let finding =
            cx.report(entry.link.span, "The index already has a line for this note. Merge the two.");
        finding.related(note, first.link.span, "the first line");
        // A line with items nested below it is not removed, as they would then belong to the entry above.
        let has_children = rest_of_line(&note.text, entry.line.next).indent() > entry.line.indent();
        if first.line.text == entry.line.text && !has_children {
            finding
                .fix(Fix::edits("Remove the repeated line", [Edit::delete(entry.line.whole())]).rated_safe());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_identical_line_is_removed() {
        let files = "//- .claude/memory/MEMORY.md\n- [[a]] x\n- [[a]] x\n\
            // < info: The index already has a line for this note. Merge the two.\n\
            - [A](a.md) y\n\
            // < info: The index already has a line for this note. Merge the two.\n\
            - [[a#Top]]\n- See [[a]]\n//- .claude/memory/a.md\n# Top\n";
        check_fix(&RULE, files, Safety::Safe, "^- [[a]] x\n- [A](a.md) y\n");
    }
}
