//! The `stale-index` rule, which finds a generated index that no longer matches the files that it lists: the table in
//! a decision log's `INDEX.md`, or the list in an Open Forge entrypoint.

use super::prelude::*;
use crate::refactor::generated::rebuild;

pub static RULE: Rule = Rule {
    name: "stale-index",
    severity: Severity::Warning,
    applies: Applies::Files("adr, open-forge"),
    // Its safe fix overwrites outdated copies of what the files say.
    safe_fix_may_drop_words: true,
    summary: "A decision log's `INDEX.md` table, or an entrypoint's `## Entries` list, that disagrees \
        with its files.",
    details: "Agents use these as look-up tables, so a record that is missing from one is not read, and a stale status \
        is believed. Your own text, columns and rows are kept. A log with no index is fine. It is an info if only \
        titles or the order differ.",
    fix: "Rebuild. It is safe unless a line would vanish, or wording that may be yours would change.",
    example: "
//- memory/decisions/ADR-001-logs.md
# ADR-001: Log as JSON

**Status:** Accepted | **Date:** 2026-01-05 | **Tags:** logs
//- memory/decisions/INDEX.md
| # | Title | Status | Date | Tags | Superseded By |
|---|-------|--------|------|------|---------------|
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    // This works out the edits that would bring the index up to date, and counts them by kind.
    let Some(update) = rebuild(cx.tree, cx.note) else { return };
    let counts = [
        (update.added, "missing"),
        (update.changed, "out of date"),
        (update.removed_as_stale, "for no file here"),
    ];
    let nonzero = counts.iter().filter(|(count, _)| *count > 0);
    let mut faults: Vec<_> = nonzero.map(|(count, what)| public!("{} {}", count, what)).collect();
    if update.is_reordered {
        faults.push("out of order".into());
    }
    // An index with none of these faults is not reported, even if a rebuild would edit it. For example, a rebuild
    // removes the entry of a private note, but the `private-leak` rule reports that entry.
    if faults.is_empty() {
        return;
    }
    let touches_private = update.edits.iter().any(|edit| cx.note.is_private_at(edit.span));
    // Words are lost with a line that is removed, and where wording that may be the owner's changes.
    let safety = match update.removed_as_stale + update.removed_as_private + update.overwritten_wordings {
        // A choice is offered only in the editor, so no bulk fix changes private text.
        _ if touches_private => Safety::Choice,
        0 => Safety::Safe,
        _ => Safety::Unsafe,
    };
    let message = public!(
        "The index disagrees with its files (entries: {}), so agents look up the wrong thing. Rebuild it.",
        PublicText::join(faults, ", ")
    );
    // A table that is kept by hand often shortens titles or groups its rows, which misleads nobody.
    let is_cosmetic = update.added + update.removed_as_stale == 0 && update.changed == update.retitled;
    let severity = if is_cosmetic { Severity::Info } else { Severity::Warning };
    // The anchor is the table's header, or the list's heading.
    cx.report(update.anchor, message)
        .severity(severity)
        .fix(Fix::edits("Rebuild the index", update.edits).rated(safety));
}

#[cfg(test)]
mod tests {
    use super::*;

    const RECORDS: &str = "//- adr/ADR-001-a.md\n# ADR-001: A | B\n**Status:** Accepted | **Date:** 2026-01-05\n//- adr/ADR-002-b.md\n# ADR-002: B\n**Status:** Proposed\n";

    #[test]
    fn only_the_cells_that_disagree_change() {
        let index = "//- adr/INDEX.md crlf\n| # | Owner | Status |\n\
            // < warning: The index disagrees with its files (entries: 1 missing, 1 out of date), so agents look up the wrong thing. Rebuild it.\n\
            |---|---|---|\n| [ADR-002](ADR-002-b.md)  | Ops   | Accepted |\n\nFooter\n";
        let rows = "|\r\n| ADR-001 | — | Accepted |\r\n| [ADR-002](ADR-002-b.md)  | Ops   | Proposed |\r\n\r\nFooter";
        check_fix(&RULE, &format!("{RECORDS}{index}"), Safety::Safe, rows);
    }

    #[test]
    fn dropping_a_row_is_unsafe() {
        check_fix(
            &RULE,
            &format!(
                "{RECORDS}//- adr/INDEX.md\n| # | Title |\n\
                 // < warning: The index disagrees with its files (entries: 2 missing, 1 for no file here), so agents look up the wrong thing. Rebuild it.\n\
                 |---|---|\n| ADR-009 | Gone |\n"
            ),
            Safety::Unsafe,
            "| ADR-001 | A \\| B |\n| ADR-002 | B |\n",
        );
    }

    #[test]
    fn so_is_overwriting_a_remark() {
        let index = "//- adr/INDEX.md\n| # | Status |\n\
            // < warning: The index disagrees with its files (entries: 1 missing, 1 out of date), so agents look up the wrong thing. Rebuild it.\n\
            |---|---|\n| ADR-001 | Proposed, ask legal |\n";
        check_fix(
            &RULE,
            &format!("{RECORDS}{index}"),
            Safety::Unsafe,
            "| Accepted (was Proposed, ask legal) |",
        );
    }

    #[test]
    fn padding_emphasis_remarks_and_newest_first_are_no_difference() {
        check_marks(
            &RULE,
            &format!(
                "{RECORDS}//- adr/INDEX.md\n| ADR | Title | Status | Date |\n|---|---|---|---|\n| 002 |  **B** (draft two) | proposed (ask Ops) | soon |\n| 001 | A \\| B | ✅ Accepted | 2026-01-05 |\n"
            ),
        );
    }

    #[test]
    fn entries_keep_their_order_and_endings_and_leave_out_what_is_not_shared() {
        check_fix(
            &RULE,
            "
            //- .gitignore
            local.md
            //- memory/emerging/_emerging.md
            ## Entries
            // < warning: The index disagrees with its files (entries: 1 missing, 1 out of date), so agents look up the wrong thing. Rebuild it.

            - [z](z.md) - #Memory - applies to db
            //- memory/emerging/z.md
            ---
            description: Zed
            tags: [Memory, Contextual]
            ---
            //- memory/emerging/ideas/_ideas.md
            ---
            description: Ideas
            ---
            //- memory/emerging/local.md
            //- memory/emerging/z.overwrite.md
            ",
            Safety::Safe,
            "\n\n- [Zed](z.md) - #Memory #Contextual - applies to db\n- [Ideas](ideas/_ideas.md)\n",
        );
    }

    #[test]
    fn rows_in_no_order_are_stale() {
        check_marks(
            &RULE,
            &format!(
                "{RECORDS}//- adr/ADR-003-c.md\n# ADR-003: C\n//- adr/INDEX.md\n| # | Title |\n\
                 // < info: The index disagrees with its files (entries: out of order), so agents look up the wrong thing. Rebuild it.\n\
                 |---|---|\n| ADR-002 | B |\n| ADR-003 | C |\n| ADR-001 | A \\| B |\n"
            ),
        );
    }

    #[test]
    fn a_shortened_title_is_an_info_unless_the_status_differs_too() {
        for (status, level) in [("Accepted", "info"), ("Proposed", "warning")] {
            let index = format!(
                "//- adr/INDEX.md\n| # | Title | Status |\n\
                 // < {level}: The index disagrees with its files (entries: 1 out of date), so agents look up the wrong thing. Rebuild it.\n\
                 |---|---|---|\n| ADR-001 | A | {status} |\n| ADR-002 | B | Proposed |\n"
            );
            check_marks(&RULE, &format!("{RECORDS}{index}"));
        }
    }

    #[test]
    fn rewording_a_title_is_unsafe() {
        let index = "//- adr/INDEX.md\n| # | Title |\n\
            // < warning: The index disagrees with its files (entries: 1 missing, 1 out of date), so agents look up the wrong thing. Rebuild it.\n\
            |---|---|\n| ADR-002 | All but billing |\n";
        check_fix(&RULE, &format!("{RECORDS}{index}"), Safety::Unsafe, "| B (was All but billing) |");
    }

    #[test]
    fn hand_written_entries_keep_their_words() {
        let own =
            "- [Rule](../crystallized/rule.md) - read this first\n- [Soon](soon.md) - Ann is writing it\n";
        check_fix(
            &RULE,
            &format!(
                "//- memory/emerging/_emerging.md\n## Entries\n\
                 // < warning: The index disagrees with its files (entries: 1 out of date), so agents look up the wrong thing. Rebuild it.\n\
                 \n- [Before any migration](z.md)\n{own}//- memory/crystallized/rule.md\n\
                 //- memory/emerging/z.md\n---\ndescription: Zed\ntags: [Memory]\n---\n"
            ),
            Safety::Unsafe,
            &format!("- [Zed](z.md) - #Memory - Before any migration\n{own}"),
        );
    }
}
