//! The `outdated-adr-table` rule, which compares a hand-kept table of decision records (ADRs) in a log's README with
//! the records themselves.

use super::prelude::*;
use crate::note::list_some;
use crate::refactor::record_readme::compare;

pub static RULE: Rule = Rule {
    name: "outdated-adr-table",
    severity: Severity::Warning,
    applies: Applies::Notes,
    summary: "A table in a decision log's README that lacks a record, or has a status that the record has left.",
    details: "An agent that looks decisions up there misses the record, or believes the old status. A table that \
        lists under three quarters of the records is a selection, and is left alone.",
    fix: "None: the table is yours or another tool's, so memls does not edit it.",
    example: "
//- adr/README.md
| ADR | Status |
|---|---|
| [1](0001-a.md) | Proposed |
| [2](0002-b.md) | Accepted |
| [3](0003-c.md) | Accepted |
//- adr/0001-a.md
Status: Accepted
//- adr/0002-b.md
Status: Accepted
//- adr/0003-c.md
Status: Accepted
",
    check,
    ..Rule::BASE
};

/// How many of the missing records the message names.
const MAX_NAMED: usize = 3;

fn check(cx: &mut Check) {
    // `None` unless the note is a log's README with such a table.
    let Some(stale) = compare(cx.tree, cx.note) else { return };
    if !stale.unlisted.is_empty() {
        let names: Vec<PublicText> = stale.unlisted.iter().map(|card| card.path_part(file_name)).collect();
        let message = public!(
            "This table has no row for {}, so agents miss it. Add one.",
            list_some(&names, MAX_NAMED)
        );
        cx.report(stale.header, message);
    }
    for cell in stale.outdated_statuses {
        cx.report(
            cell.span,
            public!("{} no longer has this status. Correct the row.", cell.record.path_part(file_name)),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn records(count: usize) -> String {
        (1..=count).map(|n| format!("//- adr/000{n}-r.md\n# R\n\n- **Status:** Accepted\n")).collect()
    }

    #[test]
    fn a_missing_row_and_an_old_status_are_told() {
        let readme = "//- adr/README.md\n| ADR | Status |\n\
            // < warning: This table has no row for 0004-r.md, so agents miss it. Add one.\n\
            |---|---|\n| [0001](0001-r.md) | Proposed |\n\
            // < warning: 0001-r.md no longer has this status. Correct the row.\n\
            | [0002](0002-r.md) | Proposed, in part |\n| ADR-3 | Superseded |\n";
        check_marks(&RULE, &(records(4) + readme));
    }

    #[test]
    fn a_selection_and_a_list_of_steps_are_left_alone() {
        let selection = "//- adr/README.md\n| ADR |\n|---|\n| ADR-1 |\n| ADR-2 |\n| ADR-3 |\n";
        check_marks(&RULE, &(records(6) + selection));
        let steps =
            "//- adr/README.md\n| # | Step |\n|---|---|\n| 1 | Copy |\n| 2 | Write |\n| 3 | Merge |\n";
        check_marks(&RULE, &(records(4) + steps));
    }
}
