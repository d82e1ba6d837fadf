//! The `index-truncated` rule, which finds a `MEMORY.md` that is longer than Claude Code loads, or nearly so. Its fix
//! *folds* the index: it moves whole sections to files of their own (sub-indexes), and leaves a link to each.

use super::prelude::*;
use crate::dialect::claude::NEARLY_FULL;
use crate::loading::{lost_entries, name_lost};
use crate::refactor::fold::{DEFAULT_FOLD_PERCENT, fold};

pub static RULE: Rule = Rule {
    name: "index-truncated",
    severity: Severity::Error,
    // A dialect `is_indexed` if the agent finds its notes through `MEMORY.md`. The fallback dialect is that of a folder
    // with no sign of any format.
    applies: Applies::Dialects(|dialect| dialect.is_indexed || dialect.is_fallback()),
    topic: Topic::TruncatedIndex,
    marks_a_size_limit: true,
    summary: "`MEMORY.md` runs past what the host loads.",
    details: "Claude Code loads the first 200 lines or 25,000 UTF-16 units, not counting front matter and block \
        comments, and says nothing of the rest. It is an info from 90% full, and only a hint where nothing shows that \
        Claude Code reads the folder. `index-lines` and `index-chars` set the limits.",
    fix: "Unsafe: fold sections, word for word, into linked sub-indexes until it is 80% full.",
    // `(N times) text` stands for N lines of that text.
    example: "
//- .claude/memory/MEMORY.md
## Billing
(120 times) - A fact about billing.
## Search
(120 times) - A fact about search.
",
    check,
    ..Rule::BASE
};

/// The message names at most this many of the entries that lie past the limit.
const MAX_NAMED: usize = 3;

/// Reports an error at the first line that is cut off, or an info if the index is nearly full.
fn check(cx: &mut Check) {
    let note = cx.note;
    if note.card.kind != Kind::Index {
        return;
    }
    let limits = cx.settings.index_limits;
    let load = claude::load(note, limits);
    // This is a text such as `217 of 200 lines`.
    let size = load.usage(limits);
    // Claude Code does not load a `.claude/MEMORY.md` by itself, and cuts nothing of a file that is imported.
    if cx.tree.root.ends_with(crate::host::claude::FOLDER) {
        return;
    }
    if !cx.dialect.is_indexed {
        // This is the fallback dialect. Nothing shows which agent reads the file, and others have other limits. So it
        // gets only a hint, and only in a folder whose place shows that it is memory.
        if cx.tree.is_dedicated && load.percent >= NEARLY_FULL {
            let message =
                public!("If Claude Code loads this index, it is {}% full ({}).", load.percent, size);
            cx.report(note.headline(), message).severity(Severity::Hint);
        }
        return;
    }
    // `Fix::planned` makes a fix that is offered only in the editor, which suits an index that is nearly full. If lines
    // are lost, `rated_unsafe` below lets `--fix --unsafe-fixes` apply the fix too.
    let fix = Fix::planned("Fold the index into sub-indexes", |tree| fold(tree, DEFAULT_FOLD_PERCENT));
    // `cut` is where the host stops reading. There is none if the whole index loads.
    let Some(cut) = load.cut else {
        if load.percent >= NEARLY_FULL {
            let message = public!(
                "The index is {}% full ({}), and the agent never sees what goes past the limit. Fold it or shorten it.",
                load.percent,
                size
            );
            cx.report(note.headline(), message).severity(Severity::Info).fix(fix);
        }
        return;
    };
    let lost_line_count =
        claude::counted_lines(note).filter(|line| line.start >= cut.start() && !line.is_blank()).count();
    let entries = lost_entries(cx.tree, note, cut.start());
    let lost_names =
        if entries.is_empty() { "".into() } else { public!(", with {}", name_lost(&entries, MAX_NAMED)) };
    let loss = public!("{}{}", counted(lost_line_count, "line"), lost_names);
    let message = public!("The agent stops reading here ({}) and never sees {}. Fold the index.", size, loss);
    // The editor dims the text that the agent never reads.
    let unread = Span::new(cut.start(), note.span_of(note.body()).end());
    cx.report(cut, message).fix(fix.rated_unsafe()).decoration = Decoration::Dimming(unread);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_of_no_known_agent_gets_only_a_hint() {
        let mark = "// < hint: If Claude Code loads this index, it is 101% full (202 of 200 lines).";
        check_marks(&RULE, &format!("//- memory/MEMORY.md\n- fact\n{mark}\n{}", "- fact\n".repeat(201)));
    }

    #[test]
    fn the_first_lost_line_is_marked() {
        check_fix(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n{}- lost\n\
                // < error: The agent stops reading here (201 of 200 lines) and never sees 1 line. Fold the index.\n",
                "- fact\n".repeat(200)
            ),
            Safety::Unsafe,
            "[More](MEMORY-more.md)",
        );
        check_marks(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n- first\n\
                // < info: The index is 100% full (200 of 200 lines), and the agent never sees what goes past the limit. Fold it or shorten it.\n\
                {}",
                "- fact\n".repeat(199)
            ),
        );
    }

    #[test]
    fn an_index_that_no_host_is_known_to_cut_is_left_alone() {
        check_marks(&RULE, &format!("//- MEMORY.md\n{}", "- fact\n".repeat(300)));
    }

    #[test]
    fn the_notes_that_are_lost_are_named() {
        check_marks(
            &RULE,
            &format!(
                "//- .claude/memory/MEMORY.md\n{}- [A](a.md)\n\
                 // < error: The agent stops reading here (201 of 200 lines) and never sees 1 line, with a.md. Fold the index.\n\
                 //- .claude/memory/a.md\nA\n",
                "- fact\n".repeat(200)
            ),
        );
    }
}
