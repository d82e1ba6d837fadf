//! The `supersedes-cycle` rule, which finds notes that replace one another in a circle.

use super::prelude::*;
use crate::workspace::supersedes_through_chain;

pub static RULE: Rule = Rule {
    name: "supersedes-cycle",
    severity: Severity::Error,
    applies: Applies::Notes,
    summary: "A note that supersedes itself, directly or round a ring.",
    details: "Every note of the ring is retired and none is in force, so an agent that follows the \
        chain never arrives.",
    fix: "None: decide which note is current, and remove the relation that retires it.",
    example: "
//- memory/a.md
---
supersedes: b.md
---
One way.
//- memory/b.md
---
supersedes: a.md
---
The other way.
",
    check,
    ..Rule::BASE
};

/// Reports the note's first relation that is a part of a cycle.
fn check(cx: &mut Check) {
    let Check { tree, note, id, .. } = *cx;
    for link in note.links.iter().filter(|link| matches!(link.role, Role::Supersedes | Role::SupersededBy)) {
        let Some(other) = tree.follow(note, link) else { continue };
        let (old, new) = if link.role == Role::Supersedes { (other, id) } else { (id, other) };
        // The link says that `new` replaces `old`. It is a cycle if `old` also replaces `new`, directly or through
        // other notes.
        if supersedes_through_chain(tree, old, new) {
            let through = if other == id { "".into() } else { public!(" through {}", tree.card(other)) };
            let message = public!(
                "This note supersedes itself{}, so no version of it is in force. Remove one relation.",
                through
            );
            cx.report(link.span, message);
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_note_of_a_ring_is_marked_once_and_its_tail_is_not() {
        let note = |name, old, mark| format!("//- memory/{name}.md\n---\nsupersedes: {old}\n{mark}---\n");
        check_marks(
            &RULE,
            &[
                note("a", "b", "// < error: This note supersedes itself through b.md, so no version of it is in force. Remove one relation.\n"),
                note("b", "[c, d]", "// < error: This note supersedes itself through c.md, so no version of it is in force. Remove one relation.\n"),
                note("c", "a", "// < error: This note supersedes itself through a.md, so no version of it is in force. Remove one relation.\n"),
                note("d", "none", ""),
            ]
            .concat(),
        );
        check_marks(
            &RULE,
            "//- memory/a.md\n---\nsupersedes: a.md\n\
             // < error: This note supersedes itself, so no version of it is in force. Remove one relation.\n\
             superseded_by: a.md\n---\n",
        );
    }

    #[test]
    fn a_bare_name_means_a_namesake_and_not_the_note_itself() {
        let files = "//- memory/policy/style.md\n---\nsupersedes: [style, style.md]\n---\n\
            //- memory/new/pool.md\n---\nname: pool\nsupersedes: pool\n---\n\
            //- memory/old/pool.md\n---\nsuperseded_by: pool\n---\n";
        check_marks(&RULE, files);
        let fixture = crate::fixture::Fixture::new(files);
        for (name, is_current) in [("policy/style", true), ("new/pool", true), ("old/pool", false)] {
            let (tree, id) = fixture.note(&format!("memory/{name}.md"));
            assert_eq!(status(&tree, id).is_current(), is_current, "{name}");
        }
    }
}
