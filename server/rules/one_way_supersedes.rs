//! The `one-way-supersedes` rule, which checks that both notes tell of a replacement. The new note says `supersedes:
//! old.md` (the *forward pointer*), and the old one `superseded_by: new.md` (the *back pointer*).

use super::prelude::*;
use crate::refactor::supersede::{add_all_superseded_by, add_superseded_by, add_supersedes};
use crate::syntax::text::line_at;
use crate::syntax::words::words;
use crate::workspace::{named_by, related, supersedes_through_chain};

pub static RULE: Rule = Rule {
    name: "one-way-supersedes",
    severity: Severity::Error,
    applies: Applies::Notes,
    summary: "One note supersedes another, which does not say so.",
    details: "A loader that opens the old note sees nothing wrong, and the replaced decision keeps being followed. It \
        is shown on both files, as an info if the old note is archived or says that it is superseded. When only the \
        old note's `superseded_by` exists it is an info (in a `capture` note, a warning), and between decision \
        records that is normal. A record that adds words such as `(the retry policy)` may replace only a part, and \
        gets an info.",
    fix: "Safe: add the missing side, in the target's own style. Unsafe when it would retire a \
        decision, `feedback` or `user` note for one of another sort, or name several successors. A choice when the old note \
        names another successor.",
    example: "
//- memory/weekly.md
---
name: weekly
description: We ship weekly
type: project
supersedes: daily.md
---
Every Tuesday.
//- memory/daily.md
---
name: daily
description: We ship daily
type: project
---
Every morning.
",
    check,
    ..Rule::BASE
};

/// Looks for three faults: a note that this one supersedes lacks its back pointer, this note lacks its own, or this
/// note's successor lacks the forward pointer.
fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    for link in note.relations(Role::Supersedes) {
        if let Some(old) = tree.follow(note, link).filter(|&old| lacks_back_pointer(tree, old, id)) {
            let message = public!(
                "{} does not say that this supersedes it, so it is still followed. Add superseded_by to it.",
                tree.card(old)
            );
            report(cx, link.span, message, old, id).related_note(tree.note(old), "the superseded note");
        }
    }
    for new in
        named_by(tree, id, Role::Supersedes).into_iter().filter(|&new| lacks_back_pointer(tree, id, new))
    {
        let successor = tree.note(new);
        let claim =
            successor.relations(Role::Supersedes).find(|link| tree.follow(successor, link) == Some(id));
        let message = public!(
            "{} supersedes this note, but this does not say so and is still followed. Add superseded_by.",
            successor.card
        );
        let claim = claim.map_or(successor.headline(), |link| link.span);
        report(cx, note.headline(), message, id, new).related(successor, claim, "superseded here");
    }
    // Between decision records it is normal that only the old one says so.
    if note.card.kind == Kind::Record {
        return;
    }
    for link in note.relations(Role::SupersededBy) {
        let Some(new) = tree.follow(note, link) else { continue };
        let card = tree.card(new);
        // If this note also replaces its own successor (`supersedes_through_chain`), that is a cycle, which is left
        // to `supersedes-cycle`.
        if !can_hold_relations(card)
            || related(tree, card, Role::Supersedes).contains(&id)
            || supersedes_through_chain(tree, id, new)
        {
            continue;
        }
        let title = public!("Add supersedes to {}", card);
        let fix = Fix::planned(title, move |tree| Ok(add_supersedes(tree, new, id)));
        let message = public!(
            "{} does not say that it supersedes this note, so the trail runs one way. Add supersedes to it.",
            card
        );
        // A choice is offered only in the editor, so no bulk fix edits a private note.
        let safety = if card.is_private { Safety::Choice } else { Safety::Safe };
        // The old note already turns the agent away, so only the `capture` dialect, which asks for both, is broken.
        let severity = if *cx.dialect == capture::DIALECT { Severity::Warning } else { Severity::Info };
        cx.report(link.span, message).severity(severity).fix(fix.rated(safety));
    }
}

/// Whether a pointer can be expected in the file, and added to it.
fn can_hold_relations(card: &Card) -> bool {
    !card.is_unreadable && !matches!(card.kind, Kind::Transcript | Kind::Instruction | Kind::Index)
}

/// Whether `old` fails to say that `new` supersedes it. It is enough if `old` names a note whose back pointers lead on
/// to `new`, or a note that has since replaced `new`. A cycle is left to `supersedes-cycle`.
fn lacks_back_pointer(tree: &Tree, old: NoteId, new: NoteId) -> bool {
    let named_successors = related(tree, tree.card(old), Role::SupersededBy);
    if !can_hold_relations(tree.card(old)) || named_successors.contains(&new) {
        return false;
    }
    // A record may have `status: superseded` in its front matter, and link to its successor only in its text.
    let links_to_new = || {
        let note = tree.note(old);
        note.links.iter().any(|link| tree.follow(note, link) == Some(new))
    };
    if tree.card(old).says_superseded() && named_successors.is_empty() && links_to_new() {
        return false;
    }
    let chain = successors(tree, old);
    // `supersedes_through_chain(tree, a, b)` is true if `a` replaces `b`, through any number of steps.
    let names_later_note =
        || named_successors.iter().any(|&later| supersedes_through_chain(tree, later, new));
    !chain.contains(&new) && !supersedes_through_chain(tree, old, new) && !names_later_note()
}

/// Whether the line on which `new` claims to supersede `old` narrows the claim, as `Supersedes ADR-6 (the retry
/// policy)` does. Words that only repeat the old note's title do not.
fn may_replace_only_a_part(tree: &Tree, old: NoteId, new: NoteId) -> bool {
    const MIN_WORDS: usize = 2;
    let successor = tree.note(new);
    let title = tree.card(old).title.to_lowercase();
    let mut claims =
        successor.relations(Role::Supersedes).filter(|link| tree.follow(successor, link) == Some(old));
    claims.all(|link| {
        let line = line_at(&successor.text, link.span.start());
        // Another label may follow on the line, as in `| **Date:** 2026-01-05`.
        let rest =
            line.text.after(link.span.end() - line.start).split('|').next().unwrap_or_default().trim_start();
        let is_new =
            |word: &&str| word.starts_with(char::is_alphabetic) && !title.contains(&word.to_lowercase());
        link.span.start() >= successor.body_start()
            && rest.starts_with(['(', '§', '—'])
            && words(rest).filter(is_new).count() >= MIN_WORDS
    })
}

/// Reports that `old` lacks its back pointer to `new`, with a fix that adds it. That fix retires `old`, so it is a
/// choice if the successor is in doubt or either note is private, and unsafe if a decision, `feedback` or `user` note
/// would give way to a note of another sort. `message` is replaced if `old` names another successor.
fn report<'a>(
    cx: &'a mut Check,
    span: Span,
    message: PublicText,
    old: NoteId,
    new: NoteId,
) -> &'a mut Finding {
    let tree = cx.tree;
    let retired = tree.card(old);
    let successor = tree.card(new);
    // A decision is a decision record, or a note with `kind: decision` in its front matter.
    let is_decision = |card: &Card| card.kind == Kind::Record || &*card.note_kind == "decision";
    let names_another = retired.targets(Role::SupersededBy).next().is_some();
    let claimants = named_by(tree, old, Role::Supersedes);
    let is_contested = names_another || claimants.len() > 1;
    // `is_personal` means that its `note_type`, the `type` in its front matter, is `feedback` or `user`.
    let is_of_another_sort = (is_decision(retired) && !is_decision(successor))
        || (retired.is_personal() && retired.note_type != successor.note_type);
    let may_be_partial = may_replace_only_a_part(tree, old, new);
    let safety = if is_contested || may_be_partial || retired.is_private || successor.is_private {
        Safety::Choice
    } else if is_of_another_sort {
        Safety::Unsafe
    } else {
        Safety::Safe
    };
    // A note that is archived, or says that it is superseded but not by what, misleads nobody.
    let is_retired = retired.says_superseded() || retired.is_archived();
    let is_harmless = (is_retired && !names_another) || may_be_partial;
    let severity = if is_harmless { Severity::Info } else { Severity::Error };
    let message = if names_another {
        public!(
            "{} supersedes {}, which names another successor. Decide which of the two is in force.",
            successor,
            retired
        )
    } else {
        message
    };
    let title = public!("Add superseded_by to {}", retired);
    let fix = Fix::planned(title, move |tree| Ok(add_superseded_by(tree, old, new)));
    // If several notes claim to replace it, one more fix names them all. The note may have been split, or its
    // successors may be rivals, but either way it is no longer in force. That fix is not offered for a decision record,
    // or if it would involve a private note or close a cycle.
    let can_name_all = is_contested
        && !names_another
        && retired.kind != Kind::Record
        && claimants.iter().chain([&old]).all(|&id| !tree.card(id).is_private)
        && claimants.iter().all(|&id| !supersedes_through_chain(tree, old, id));
    let finding = cx.report(span, message).severity(severity);
    if can_name_all {
        let title = public!("Add all {} successors to {}", claimants.len(), retired);
        finding.fix(
            Fix::planned(title, move |tree| add_all_superseded_by(tree, old, &claimants)).rated_unsafe(),
        );
    }
    finding.fix(fix.rated(safety))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEW: &str = "//- memory/new.md\n---\ntype: project\nsupersedes: old\n\
         //          ^^^ error: old.md does not say that this supersedes it, so it is still followed. Add superseded_by to it.\n\
         ---\n";

    #[test]
    fn the_back_pointer_is_added_in_the_targets_style() {
        check_fix(
            &RULE,
            &format!(
                "{NEW}//- memory/old.md crlf\n---\nname: old\n\
                 // < error: new.md supersedes this note, but this does not say so and is still followed. Add superseded_by.\n\
                 metadata:\n  type: project\n---\n"
            ),
            Safety::Safe,
            "\r\n  superseded_by: new.md\r\n---",
        );
        check_fix(
            &RULE,
            &format!(
                "{NEW}//- memory/old.md\nDaily.\n\
                // < error: new.md supersedes this note, but this does not say so and is still followed. Add superseded_by.\n"
            ),
            Safety::Safe,
            "---\nsuperseded_by: new.md\n---\nDaily.",
        );
    }

    #[test]
    fn retiring_feedback_or_overruling_a_successor_needs_a_person() {
        check_fix(
            &RULE,
            &format!(
                "{NEW}//- memory/old.md\n---\n\
                // < error: new.md supersedes this note, but this does not say so and is still followed. Add superseded_by.\n\
                type: feedback\n---\n"
            ),
            Safety::Unsafe,
            "superseded_by: new.md",
        );
        let other = "//- memory/old.md\n---\n\
            // < error: new.md supersedes old.md, which names another successor. Decide which of the two is in force.\n\
            superseded_by: b.md\n---\n//- memory/b.md\n---\nsupersedes: old.md\n---\n";
        check_fix(
            &RULE,
            &format!(
                "//- memory/new.md\n---\nsupersedes: old\n\
                // < error: new.md supersedes old.md, which names another successor. Decide which of the two is in force.\n\
                ---\n{other}"
            ),
            Safety::Choice,
            "superseded_by: [b.md, new.md]",
        );
    }

    #[test]
    fn a_lone_back_pointer_is_an_info_except_between_records() {
        check_fix(
            &RULE,
            "//- memory/a.md\n---\nsuperseded_by: b.md\n\
             // < info: b.md does not say that it supersedes this note, so the trail runs one way. Add supersedes to it.\n\
             ---\n//- memory/b.md\nB\n",
            Safety::Safe,
            "supersedes: a.md",
        );
        check_marks(&RULE, "//- adr/0001-a.md\nStatus: superseded by ADR-2\n//- adr/0002-b.md\n# B\n");
    }

    #[test]
    fn a_chain_needs_no_short_cut() {
        check_marks(
            &RULE,
            "//- memory/a.md\n---\nsuperseded_by: b\n---\n//- memory/b.md\n---\nsupersedes: a\nsuperseded_by: c\n---\n//- memory/c.md\n---\nsupersedes: [a, b]\n---\n",
        );
    }

    #[test]
    fn a_sentence_in_place_of_a_name_is_kept_whole() {
        check_fix(
            &RULE,
            "//- memory/a.md\n---\nsuperseded_by: b.md\n\
             // < info: b.md does not say that it supersedes this note, so the trail runs one way. Add supersedes to it.\n\
             ---\n//- memory/b.md\n---\nsupersedes: the plan we made in March, mostly\n---\n",
            Safety::Safe,
            "supersedes: [\"the plan we made in March, mostly\", a.md]",
        );
    }

    #[test]
    fn the_old_record_may_name_the_end_of_the_chain() {
        check_marks(
            &RULE,
            "//- adr/0001-a.md\nStatus: superseded by ADR-3\n\
             //- adr/0002-b.md\nStatus: superseded by ADR-3\n\nSupersedes ADR-1\n\
             //- adr/0003-c.md\nStatus: accepted\n\nSupersedes ADR-2\n",
        );
    }

    #[test]
    fn a_record_that_narrows_its_claim_leaves_the_old_one_in_force() {
        let worst = |remark: &str| {
            let files = format!(
                "//- adr/ADR-001-a.md\n# ADR-001: Job queue\n**Status:** Accepted\n\
                 //- adr/ADR-002-b.md\n# ADR-002: B\n**Status:** Accepted\n**Supersedes:** ADR-001 {remark}\n"
            );
            let findings = crate::rules::harness::findings(&crate::fixture::Fixture::new(&files));
            findings.iter().filter(|(_, it)| it.rule.name == RULE.name).map(|(_, it)| it.severity).max()
        };
        assert_eq!(worst("(the retry policy)"), Some(Severity::Info));
        assert_eq!(worst("(Job queue)"), Some(Severity::Error));
    }
}
