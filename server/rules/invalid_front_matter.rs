//! The `invalid-front-matter` rule, which reports what is wrong with the front matter as a block. The parser finds
//! those faults and works out their repairs when it reads the note. A fault in one value is left to
//! `unquoted-description` and `unquoted-value`.

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "invalid-front-matter",
    severity: Severity::Error,
    applies: Applies::Yaml,
    // It looks at no other note, so it can run before the rest of the tree is read.
    needs_only_the_file: true,
    summary: "Front matter that fails to load for a reason other than quoting.",
    details: "The block may be unclosed, have a key twice, stand below a comment or other text, or have a second \
        block stacked under it. A document that merely opens with a `---` rule is not front \
        matter.",
    fix: "Safe where one answer exists: close the block, drop a repeated line or leading blank \
        lines, move a comment below the block, merge two blocks that agree, or right a colon or a tab.",
    example: "
//- memory/pool.md
---
name: pool
description: Twenty per worker
type: project

The block above never ends.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    if note.front.block_faults.is_empty() || has_conflict_in_front_matter(note) {
        return;
    }
    // A skill's body may be a pasted file, with front matter of its own. If the skill has a description, the
    // skill's own front matter has loaded, and the pasted block does no harm.
    let is_loaded_skill =
        note.purpose == Some(crate::host::Purpose::Skill) && !note.card.description.is_empty();
    let is_in_body = |span: Span| span.start() >= note.body_start();
    for fault in note.front.block_faults.iter().filter(|fault| !(is_loaded_skill && is_in_body(fault.span))) {
        let fix = fault
            .repair
            .as_ref()
            .map(|repair| Fix::replace(repair.title, repair.span, &repair.text).rated_safe());
        cx.report(fault.span, PublicText::from_outside(&fault.problem)).fixes(fix);
    }
}

/// Whether a merge conflict reaches into the front matter. The conflict then causes the faults, and another rule
/// reports it.
pub(super) fn has_conflict_in_front_matter(note: &Note) -> bool {
    let head = note.text.before(note.front.span.end());
    head.contains("<<<<<<<")
        && crate::note::conflicts(note).iter().any(|conflict| conflict.start() < head.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faults_with_one_answer_are_repaired() {
        for (text, fixed) in [
            (
                "---\n\
                // < error: The front matter is never closed, so loaders read none of it. End it with a line of '---'.\n\
                name: a\n\nProse here.\n\n---\nMore.",
                "name: a\n---\n\nProse",
            ),
            (
                "\n---\n\
                // < error: Text stands before the front matter, so loaders read none of it. Move the block to the first line.\n\
                name: a\ntype: user\n---",
                "^---\nname",
            ),
            (
                "<!-- generated:\n  do not edit -->\n---\n\
                // < error: A comment stands before the front matter, so loaders read none of it. Move the comment below the block.\n\
                paths: [a]\n---\nText.",
                "^---\npaths: [a]\n---\n<!-- generated:\n  do not edit -->\nText.",
            ),
            (
                "---\nname: a\n---\n\n---\n\
                // < error: A second front matter block is read as body text, so its keys are lost. Merge it into the first.\n\
                tags:\n  - b\nname: 'a'\n---\nText.",
                "^---\nname: a\ntags:\n  - b\n---\nText.",
            ),
            (
                "---\nname: a\nname: a\n\
                // < error: This key is written twice, so loaders fail or keep only one value. Merge the two.\n\
                ---",
                "---\nname: a\n---",
            ),
            (
                "---\nname: a\ndescription:b\n\
                // < error: This is not read as a key, so the front matter fails to load. Write a plain colon and a space.\n\
                ---",
                "description: b",
            ),
            (
                "---\nname: a\ndescription：b\n\
                // < error: This is not read as a key, so the front matter fails to load. Write a plain colon and a space.\n\
                ---",
                "description: b",
            ),
            (
                "---\nmetadata:\n\ttype: user\n\
                // < error: YAML forbids a tab as indentation, so the front matter fails to load. Indent with spaces.\n\
                ---",
                "\n  type: user",
            ),
        ] {
            check_fix(&RULE, &format!("//- memory/a.md\n{text}\n"), Safety::Safe, fixed);
        }
    }

    #[test]
    fn a_skill_may_hold_a_second_block() {
        check_marks(
            &RULE,
            "//- .agents/skills/a/SKILL.md\n---\nname: a\ndescription: A\n---\n\n---\nname: b\n---\n",
        );
    }

    #[test]
    fn other_faults_are_shown_at_their_own_line() {
        for text in [
            "---\nname: a\nname: b\n\
             // < error: This key is written twice, so loaders fail or keep only one value. Merge the two.\n\
             ---",
            "---\nname: a: b\ntype: user\n  kind: x\n\
             // < error: The front matter fails to load at this line (mapping values are not allowed in this context). Write it as 'key: value', in line with its neighbours.\n\
             ---",
            "---\nname: a\nstray words\n\
             // < error: The front matter fails to load at this line (could not find expected ':'). Write it as 'key: value', in line with its neighbours.\n\
             type: user\n---",
            "---\nname: a\n---\n---\n\
             // < error: A second front matter block is read as body text, so its keys are lost. Merge it into the first.\n\
             type: user\n---",
            "# Title\n---\n\
             // < error: Text stands before the front matter, so loaders read none of it. Move the block to the first line.\n\
             name: a\ntype: user\n---",
        ] {
            check_marks(&RULE, &format!("//- memory/a.md\n{text}\n"));
        }
    }

    #[test]
    fn blocks_that_disagree_are_not_merged() {
        for (first, second) in [
            ("name: a", "name: b"),
            ("metadata:\n  type: user", "type: project"),
            ("name: a", "name: a # why"),
        ] {
            let note = crate::note::sample("a.md", &format!("---\n{first}\n---\n---\n{second}\n---\n"));
            assert!(matches!(&*note.front.block_faults, [fault] if fault.repair.is_none()), "{second}");
        }
    }

    #[test]
    fn a_conflict_in_the_block_is_only_a_conflict() {
        let [ours, divider, theirs] = ["<", "=", ">"].map(|mark| mark.repeat(7));
        for (above, one, other) in [
            ("name: a\ntype: user\ndescription: Pool\n", "  is 20", "  is 40"),
            ("name: a\ntype: user\n", "description: a: b", "description: c"),
            ("", "name: a", "name: b"),
        ] {
            let fixture = crate::fixture::Fixture::new(&format!(
                "//- .claude/memory/MEMORY.md\n- [A](a.md)\n//- .claude/memory/a.md\n\
                 ---\n{above}{ours} HEAD\n{one}\n{divider}\n{other}\n{theirs} main\n---\nText.\n"
            ));
            let findings = crate::rules::harness::findings(&fixture);
            assert_eq!(findings.iter().map(|(_, it)| it.rule.name).collect::<Vec<_>>(), ["conflict-marker"]);
        }
        let mark = "// < error: A merge left this marker, so the front matter fails to load. Keep one side and remove it.";
        check_marks(&RULE, &format!("//- memory/a.md\n---\nname: a\n{theirs} main\n{mark}\n---\n"));
    }

    #[test]
    fn rules_and_examples_are_not_front_matter() {
        for text in [
            "---\n\n# Title\n\nProse.\n\n---",
            "---\nNote: this is prose\n\nMore.",
            "---\n---",
            "<!-- draft -->\n---\nNote: this is prose\n---",
            "Write:\n```\n---\nname: a\ntype: b\n---\n```",
            "---\nname: a\n---\n\n---\n\nProse.",
        ] {
            check_marks(&RULE, &format!("//- memory/a.md\n{text}\n"));
        }
    }
}
