//! The `links-superseded` rule, which finds a link to a note that another has replaced. The successor may have been
//! replaced in turn, and the last of this *chain* is the note in force.

use super::broken_relation::point_at;
use super::prelude::*;
use crate::drift::past::sentence_around;
use crate::drift::word_lists::{SUPERSESSION_WORDS, has_word};

pub static RULE: Rule = Rule {
    name: "links-superseded",
    severity: Severity::Hint,
    applies: Applies::Notes,
    summary: "A link from a current note to a superseded one.",
    details: "The agent has to follow the chain to reach what is in force. The link is shown struck \
        through. A successor may link to what it replaced, and history to anything. A sentence or a row \
        that itself says `superseded` is exempt.",
    fix: "Choice: point at the end of the chain.",
    example: "
//- memory/release.md
We follow [[daily]].
//- memory/daily.md
---
superseded_by: weekly.md
---
Every morning.
//- memory/weekly.md
Every Tuesday.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    let is_generated = note.card.kind == Kind::RecordIndex || open_forge::is_entrypoint(note.rel());
    // A note that is not current, such as an archived one, may link to anything, and a generated list names every
    // record.
    if !note.card.status.is_current() || is_generated {
        return;
    }
    // An index's entries are left to `superseded-in-index`.
    // That rule covers the current lists that are kept by hand, in a dialect whose notes are found through `MEMORY.md`.
    let is_list = index::is_current_hand_kept_index(&note.card) && cx.dialect.is_indexed;
    let entries = LazyCell::new(|| claude::entries(note).map(|entry| entry.link.span).collect::<Vec<_>>());
    // A link that `affects_target` is a `supersedes`, `superseded_by` or `contradicts` relation. It is skipped, as it
    // is meant to name that very note.
    for link in note.links.iter().filter(|link| !link.role.affects_target()) {
        let Some(old) = tree.follow(note, link) else { continue };
        // Most notes name no successor, and then there is no chain to follow.
        if tree.card(old).targets(Role::SupersededBy).next().is_none() {
            continue;
        }
        let chain = successors(tree, old);
        let Some(&new) = chain.last() else { continue };
        // A successor may link to what it replaced, and an index's entry is left to `superseded-in-index`.
        if chain.contains(&id) || (is_list && entries.binary_search(&link.span).is_ok()) {
            continue;
        }
        // The writer knows, as in the row `| [ADR 1](0001.md) | Superseded |`.
        if has_word(note.slice(sentence_around(note, link.span)), SUPERSESSION_WORDS) {
            continue;
        }
        let choices = cx.choices_if_editor_asks(link.span, || [point_at(cx, link, new)]);
        let message = public!("This note is superseded; {} is in force. Link to that.", tree.card(new));
        cx.report(link.span, message).fixes(choices).decoration = Decoration::StruckThrough;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_current_note_outside_the_chain_is_told() {
        let chain = "//- memory/a.md\n---\nsuperseded_by: b.md\n---\n//- memory/b.md\n---\nsuperseded_by: c.md\n---\n//- memory/c.md\nAfter [[a]].\n";
        check_fix(
            &RULE,
            &format!(
                "{chain}//- memory/d.md\n[x](a.md)\n\
                // < hint: This note is superseded; c.md is in force. Link to that.\n\
                //- memory/sessions/e.md\n[[a]]\n"
            ),
            Safety::Choice,
            "[x](c.md)",
        );
    }

    #[test]
    fn a_row_that_gives_the_status_knows_it() {
        check_marks(
            &RULE,
            "//- memory/a.md\n---\nsuperseded_by: b.md\n---\n//- memory/b.md\nB\n//- memory/c.md\n| [A](a.md) | Superseded |\n",
        );
    }
}
