//! The `malformed-adr` rule, which checks the heading and status of a decision record (ADR). A sound
//! `ADR-007-logs.md` starts with `# ADR-007: Log as JSON` and has a line such as `**Status:** Accepted`.

use super::prelude::*;
use crate::note::record_likelihood::{RecordLikelihood, has_label_in_heading};
use crate::refactor::numbering::padded_like;
use crate::syntax::paths::join;

pub static RULE: Rule = Rule {
    name: "malformed-adr",
    severity: Severity::Warning,
    applies: Applies::Dialects(|dialect| *dialect == adr::DIALECT),
    safe_fix_may_drop_words: true,
    summary: "An `ADR-NNN` record with no readable title or status, or a heading number unlike its \
        file's.",
    details: "The index cannot describe the record, and the agent cannot tell whether it is in force, or which number \
        to cite. A review or a note that is named after a record is left alone. With no `INDEX.md`, a missing title or \
        status is an info.",
    fix: "Safe for the number: the heading takes the file's. Unsafe if the heading may be naming \
        another record.",
    example: "
//- docs/adr/0008-logs.md
# 7. Log as JSON
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    // An empty file has a rule of its own.
    if note.card.kind != Kind::Record || note.text.trim().is_empty() || !belongs_to_the_log(cx) {
        return;
    }
    let heading = record::record_heading(note);
    if let (Some(heading_digits), Some(file_digits)) =
        (heading.and_then(|heading| heading.number), record::digits_of(note.card.file_name()))
        && heading_digits.parse::<u32>().ok() != file_digits.parse().ok()
    {
        let span = note.span_of(heading_digits);
        // The file's number, padded with zeros only if the heading's is: `8` for `# 7.` in `0008-logs.md`.
        let corrected = PublicText::from_outside(padded_like(heading_digits, file_digits));
        let message = public!(
            "The heading's number is not the file's, so the record is cited by two. Change it to {}.",
            corrected
        );
        // The fix is unsafe if the heading may be citing another record. That is so if some record has the heading's
        // number, or if the number is not set off as a label: `# ADR-003 revisited`, as against `# ADR-003: Queues`.
        let is_taken =
            heading_digits.parse().is_ok_and(|number| !cx.tree.lookup(Key::Number(number)).is_empty());
        let safety = if is_taken || !has_label_in_heading(note) { Safety::Unsafe } else { Safety::Safe };
        cx.report(span, message)
            .fix(Fix::replace(public!("Change to {}", corrected), span, &*corrected).rated(safety));
    }
    // Only a file that is named like `ADR-007-logs.md` needs a title and a status. `0007-logs.md` does not.
    if adr::label(&note.card).is_none() {
        return;
    }
    let has_title = heading.is_some_and(|heading| !heading.title.is_empty()) || note.value("title").is_some();
    let lacking = match (has_title, has_status(note)) {
        (true, true) => return,
        (false, true) => "title",
        (true, false) => "status",
        (false, false) => "title or status",
    };
    let message = public!(
        "This record has no readable {}, so its index cannot describe it. Add a '# ADR-NNN: Title' heading and a '**Status:**' line.",
        lacking
    );
    // Many logs have a template of their own, with no status or a heading such as `# ADR Status: DRAFT`. That harms
    // only an index that is built from the records.
    let has_index = cx.tree.at(&join(note.card.folder(), "INDEX.md")).is_some();
    cx.report(note.headline(), message).severity(if has_index { Severity::Warning } else { Severity::Info });
}

/// Whether to judge the file as a record. A doubtful one, such as `ADR-001-notes.md`, may only be about a record. It
/// counts if no other file has its number, and either its heading is like `# ADR-001: Title` or at least half of the
/// notes in its folder are clearly records.
fn belongs_to_the_log(cx: &Check) -> bool {
    let tree = cx.tree;
    let card = &cx.note.card;
    let count = |key| tree.lookup(key).len();
    let is_among_records =
        || count(Key::ClearRecords(card.folder())) * 2 >= count(Key::Folder(card.folder()));
    // The count of 1 is this file itself.
    let has_unique_number =
        || record::number_of(card.file_name()).is_none_or(|number| count(Key::Number(number)) == 1);
    card.record_likelihood() != RecordLikelihood::Doubtful
        || (has_unique_number() && (has_label_in_heading(cx.note) || is_among_records()))
}

/// Whether a reader can see a status: under the label `Status`, as a badge image, or under that label in another
/// language.
fn has_status(note: &Note) -> bool {
    const OTHER_STATUS_LABELS: [&str; 8] =
        ["badge/status", "Estado", "Statut", "Stato", "Статус", "状态", "ステータス", "상태"];
    record::labelled_value(note, "Status").is_some()
        || OTHER_STATUS_LABELS.iter().any(|sign| note.text.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heading_takes_the_files_number() {
        check_fix(
            &RULE,
            "//- adr/ADR-012-a.md\n# ADR-002: A\n\
             //    ^^^ warning: The heading's number is not the file's, so the record is cited by two. Change it to 012.\n\
             Status: x\n",
            Safety::Safe,
            "# ADR-012: A",
        );
    }

    #[test]
    fn only_the_strict_style_needs_a_status_and_a_figure_is_not_a_number() {
        check_marks(
            &RULE,
            "//- adr/ADR-001-a.md\n# ADR-001: A\n\
             // < info: This record has no readable status, so its index cannot describe it. Add a '# ADR-NNN: Title' heading and a '**Status:**' line.\n\
             //- adr/0002-b.md\n# 3 replicas per zone\n\
             //- adr/0007-c.md\n# 404 - pages come from the CDN\n//- adr/0008-d.md\n# 7: D\n\
                 // < warning: The heading's number is not the file's, so the record is cited by two. Change it to 8.\n",
        );
    }

    #[test]
    fn a_missing_status_is_a_warning_in_a_log_with_an_index() {
        check_marks(
            &RULE,
            "//- adr/INDEX.md\n| # | Title | Status |\n|---|---|---|\n//- adr/ADR-001-a.md\n# ADR-001: A\n\
             // < warning: This record has no readable status, so its index cannot describe it. Add a '# ADR-NNN: Title' heading and a '**Status:**' line.\n",
        );
    }

    #[test]
    fn the_message_names_what_is_lacking() {
        check_marks(
            &RULE,
            "//- adr/ADR-001-a.md\n**Status:** Accepted\n\
             // < info: This record has no readable title, so its index cannot describe it. Add a '# ADR-NNN: Title' heading and a '**Status:**' line.\n\
             //- adr/ADR-002-b.md\nText\n\
             // < info: This record has no readable title or status, so its index cannot describe it. Add a '# ADR-NNN: Title' heading and a '**Status:**' line.\n",
        );
    }

    #[test]
    fn a_title_that_may_name_another_record_is_not_renumbered_unasked() {
        let mark = "// < warning: The heading's number is not the file's, so the record is cited by two. Change it to 009.";
        let other = "//- adr/ADR-003-b.md\n# ADR-003: B\nStatus: Accepted\n";
        for (heading, other) in [("ADR-003: Revisited", other), ("ADR-003 revisited", "")] {
            let files = format!("//- adr/ADR-009-a.md\n# {heading}\n{mark}\nStatus: Accepted\n{other}");
            check_fix(&RULE, &files, Safety::Unsafe, "# ADR-009");
        }
    }

    #[test]
    fn the_folder_decides_a_doubtful_file() {
        check_marks(
            &RULE,
            "//- memory/ADR-002-gaps.md\n# ADR-001 Gaps\n//- adr/0005-e.md\n## 1. Context\n\
             //- adr/ADR-001-a.md\n# ADR-001: A\nStatus: Accepted\n//- adr/ADR-001-notes.md\n# ADR-001: Load notes\n\
             //- docs/adr/ADR-001-a.md\n# ADR-001: A\nStatus: Accepted\n//- docs/adr/ADR-002-b.md\n# ADR-002 B\n\
             // < info: This record has no readable status, so its index cannot describe it. Add a '# ADR-NNN: Title' heading and a '**Status:**' line.\n",
        );
    }
}
