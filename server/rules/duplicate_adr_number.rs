//! The `duplicate-adr-number` rule, which finds two decision records (ADRs) with one number, as when two branches
//! each add the next one.

use super::prelude::*;
use crate::note::record_likelihood::RecordLikelihood;
use crate::refactor::renumber::renumber;

pub static RULE: Rule = Rule {
    name: "duplicate-adr-number",
    severity: Severity::Warning,
    applies: Applies::Dialects(|dialect| *dialect == adr::DIALECT),
    summary: "Two records of one log that share a number.",
    details: "A reference by number could mean either. It is shown on each. Dated names, reviews, amendments and two \
        series in one folder (`ADR-001` and `0001`) are exempt, or an info if their numbers seldom meet.",
    fix: "Choice: give this record the next free number, with every reference, as `memls renumber` does.",
    example: "
//- docs/adr/0007-queue.md
# 7. Use a queue
//- docs/adr/0007-cache.md
# 7. Cache reads
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    if note.card.kind != Kind::Record {
        return;
    }
    // A date at the start of a file's name is no number.
    let Some(number) = record::number_of(note.card.file_name()) else { return };
    // `0007-queue.de.md` is a translation of `0007-queue.md`.
    let without_language = |stem: &'_ str| stem.split('.').next().map(str::to_owned);
    let has_same_number = |&&other: &&NoteId| {
        let card = tree.card(other);
        other != id
            && card.folder() == note.card.folder()
            && without_language(card.stem()) != without_language(note.card.stem())
            && are_both_records(card, &note.card)
            && !are_of_two_series(tree, card, &note.card)
    };
    let Some(&other) = tree.lookup(Key::Number(number)).iter().find(has_same_number) else { return };
    let clash = public!("{} has the number {} too", tree.card(other).path_part(file_name), number);
    let message =
        public!("{}, so a reference to it could mean either. Run `memls renumber` on the newer one.", clash);
    let fix = Fix::planned("Give this record the next free number", move |tree| renumber(tree, id));
    let severity = if may_be_of_two_series(tree, tree.card(other), &note.card) {
        Severity::Info
    } else {
        Severity::Warning
    };
    cx.report(note.headline(), message)
        .severity(severity)
        .related_note(tree.note(other), "the other record")
        .fix(fix);
}

/// Whether the two records write their number differently, and the folder has further records in each way.
fn may_be_of_two_series(tree: &Tree, one: &Card, other: &Card) -> bool {
    let has_company = |like: &Card| {
        let mut cards = tree.lookup(Key::Folder(like.folder())).iter().map(|&id| tree.card(id));
        cards.any(|card| card.rel != like.rel && numbering(card) == numbering(like))
    };
    numbering(one) != numbering(other) && has_company(one) && has_company(other)
}

/// How a file's name writes its number.
#[derive(PartialEq)]
struct Numbering {
    /// The prefix is the `ADR-` of `ADR-001-a.md`.
    has_prefix: bool,
    digit_count: Option<usize>,
}

fn numbering(card: &Card) -> Numbering {
    let name = card.file_name();
    Numbering {
        has_prefix: record::prefixed_digits(name).is_some(),
        digit_count: record::digits_of(name).map(str::len),
    }
}

/// Whether the two records write their number differently, and the folder has the next or the previous number in both
/// ways too. Each series is then cited in its own way.
fn are_of_two_series(tree: &Tree, one: &Card, other: &Card) -> bool {
    let Some(number) = record::number_of(one.file_name()) else { return false };
    let has_record = |number, like: &Card| {
        let mut cards = tree.lookup(Key::Number(number)).iter().map(|&id| tree.card(id));
        cards.any(|card| card.folder() == like.folder() && numbering(card) == numbering(like))
    };
    let mut neighbours = [number.checked_sub(1), number.checked_add(1)].into_iter().flatten();
    numbering(one) != numbering(other)
        && neighbours.any(|number| has_record(number, one) && has_record(number, other))
}

/// Whether two files with one number are both records. Their names are enough if they have the same `Numbering`. If
/// not, as with `ADR-001-a.md` and `001-overview.md`, each file must also have a status or a record's sections.
fn are_both_records(one: &Card, other: &Card) -> bool {
    let needed =
        if numbering(one) == numbering(other) { RecordLikelihood::NameOnly } else { RecordLikelihood::Clear };
    one.record_likelihood().min(other.record_likelihood()) >= needed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_series_in_one_folder_do_not_clash() {
        let record = |name: &str| format!("//- docs/adr/{name}.md\n# Title\n\n## Status\n\nAccepted\n");
        let count = |names: &[&str]| {
            let files: String = names.iter().map(|name| record(name)).collect();
            let findings = crate::rules::harness::findings(&crate::fixture::Fixture::new(&files));
            let is_clash =
                |finding: &Finding| finding.rule.name == RULE.name && finding.severity == Severity::Warning;
            findings.iter().filter(|(_, finding)| is_clash(finding)).count()
        };
        assert_eq!(count(&["0001-a", "0002-b", "ADR-001-c", "ADR-002-d"]), 0);
        assert_eq!(count(&["0001-a", "0002-b", "ADR-002-d"]), 2);
        assert_eq!(count(&["0001-a", "0002-b", "ADR-002-d", "ADR-009-e"]), 0);
    }

    #[test]
    fn only_numbers_in_one_folder_clash() {
        let others = "//- adr/web/0001-c.md\n# C\n//- adr/20260302-d.md\n# D\n//- adr/20260302-e.md\n# E\n";
        check_fix(
            &RULE,
            &format!(
                "//- adr/0001-a.md\n# 1. A\n\
                 // < warning: 0001-b.md has the number 1 too, so a reference to it could mean either. Run `memls renumber` on the newer one.\n\
                 //- adr/0001-b.md\n# 1. B\n\
                 // < warning: 0001-a.md has the number 1 too, so a reference to it could mean either. Run `memls renumber` on the newer one.\n\
                 {others}"
            ),
            Safety::Choice,
            "# 2. A",
        );
    }

    #[test]
    fn essays_reviews_and_amendments_are_no_rivals() {
        check_marks(
            &RULE,
            "//- adr/ADR-001-a.md\n# ADR-001: A\nStatus: Accepted\n//- adr/001-overview.md\n# 1. Overview\n\
             //- adr/ADR-001-security-review.md\n# ADR-001: Security review\nStatus: Approved\n\
             //- adr/ADR-001-amendment.md\n# ADR-001: A, twice\nStatus: Accepted\n\
             //- reviews/ADR-001-b.md\n# B\n//- reviews/ADR-001-c.md\n# C\n",
        );
    }

    #[test]
    fn clear_records_clash_however_they_are_numbered_in_a_hidden_log() {
        check_marks(
            &RULE,
            "//- .decisions/0001-a.md\n# 0001 A\n\
             // < warning: 01-b.md has the number 1 too, so a reference to it could mean either. Run `memls renumber` on the newer one.\n\
             Status: Accepted\n//- .decisions/01-b.md\n# B\n\
             // < warning: 0001-a.md has the number 1 too, so a reference to it could mean either. Run `memls renumber` on the newer one.\n\
             Status: Accepted\n",
        );
    }
}
