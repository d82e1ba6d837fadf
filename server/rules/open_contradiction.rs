//! The `open-contradiction` rule, which finds two notes that are both in force although one says that it contradicts
//! the other. Only the `capture` dialect has that relation.

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "open-contradiction",
    severity: Severity::Info,
    applies: Applies::Dialects(|dialect| *dialect == capture::DIALECT),
    topic: Topic::Contradiction,
    summary: "A `contradicts` relation between two notes that are both current.",
    details: "The agent is told both things and has to guess.",
    fix: "Choice: supersede either with the other.",
    example: "
//- memory/twenty.md
---
scope: [db]
relations:
  - type: contradicts
    target: ten.md
---
Twenty per worker.
//- memory/ten.md
Ten per worker.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    for link in note.relations(Role::Contradicts) {
        let Some(other) = tree.follow(note, link) else { continue };
        // Retiring either note settles the contradiction.
        if other == id || !status(tree, other).is_current() || !status(tree, id).is_current() {
            continue;
        }
        let choices = super::duplicate_memory::supersede_either_way(cx, link.span, other);
        let rival = tree.card(other);
        let message =
            public!("This contradicts {}, and the agent is told both. Supersede one of them.", rival);
        cx.report(link.span, message).fixes(choices);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_settled_contradiction_is_fine() {
        let files = "//- memory/a.md\n---\nscope: a\nrelations:\n- {type: contradicts, target: b}\n\
            // < info: This contradicts b.md, and the agent is told both. Supersede one of them.\n\
            - {type: contradicts, target: c}\n---\n//- memory/b.md\nB\n//- memory/archive/c.md\nC\n";
        check_fix(&RULE, files, Safety::Choice, "superseded_by: a.md");
    }
}
