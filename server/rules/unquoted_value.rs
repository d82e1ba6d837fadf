//! The `unquoted-value` rule, which finds a front-matter value that YAML does not read as it was typed, such as
//! `name: Rule: no force push`. The parser finds such faults when it reads the note. The `description` is left to
//! `unquoted-description`, whose messages and fix this rule shares.

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "unquoted-value",
    severity: Severity::Error,
    applies: Applies::Yaml,
    needs_only_the_file: true,
    summary: "Another value that breaks the YAML, or a `name`, `title` or `note` that is cut short.",
    details: "One broken value makes the whole front matter fail to load. A comment after any other \
        value is fine, and so is one set off from a name by two spaces. In a skill or a rule under `.claude`, \
        `argument-hint: [a] [b]` and `paths: **/*.ts` are an info, as Claude Code reads them.",
    fix: "Safe: put it in double quotes; in a list, the faulty item alone.",
    example: "
//- memory/push.md
---
name: Rule: no force push
description: It lost a day
type: feedback
---
Never.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    // A merge conflict in the front matter is the real cause, and has its own rule.
    if super::invalid_front_matter::has_conflict_in_front_matter(note) {
        return;
    }
    for fault in note.front.value_faults.iter().filter(|fault| note.slice(fault.key) != "description") {
        super::unquoted_description::report(cx, fault, "Quote the value");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_list_only_the_faulty_item_is_quoted() {
        check_fix(
            &RULE,
            "//- memory/a.md\n---\nscope: [db, *.sql, x]\n\
             //          ^^^^^ error: The front matter fails to load: YAML reads a leading '*', '&' or '!' as an alias, anchor or tag. Quote the value.\n\
             ---\n",
            Safety::Safe,
            "[db, \"*.sql\", x]",
        );
        check_fix(
            &RULE,
            "//- memory/a.md\n---\nscope:\n  - db\n  - @ops\n\
             // < error: The front matter fails to load: a YAML value cannot start with that character. Quote the value.\n\
             ---\n",
            Safety::Safe,
            "  - db\n  - \"@ops\"\n",
        );
    }

    #[test]
    fn a_name_cut_short_is_found_at_any_depth() {
        check_marks(
            &RULE,
            "//- memory/a.md\n---\nname: PR #4\n\
             // < error: Loads as 'PR': YAML reads ' #' as a comment. Quote it.\n\
             relations:\n  - note: see #5\n\
             // < error: Loads as 'see': YAML reads ' #' as a comment. Quote it.\n\
             ---\n",
        );
    }

    #[test]
    fn comments_lists_and_aliases_are_fine() {
        check_marks(
            &RULE,
            "//- memory/a.md\n---\nname: a  # why\ntype: user # why\nx: &x [1, {a: b}]\ny: *x\ndate: 2026-01-02\ndescription: a: b\n---\n",
        );
    }

    #[test]
    fn an_argument_hint_may_nest_its_brackets() {
        let files = "//- .claude/skills/a/SKILL.md\n---\ndescription: A\nargument-hint: [--all | --from [day]]\n---\n";
        let findings = crate::rules::harness::findings(&crate::fixture::Fixture::new(files));
        assert_eq!(findings.iter().map(|(_, finding)| finding.severity).max(), Some(Severity::Info));
    }
}
