//! The `broken-override` rule, which finds a patch to a tier rule that changes nothing.
//!
//! A tier rule is a Markdown file of coding guidelines in the `capture` dialect. It may exist in four folders, or
//! tiers: shipped, company, user and project, from the lowest up. A file with `override: <name>` and `mode: patch`
//! removes or replaces single bullets of the lower file of that name, as the example below shows.

use super::prelude::*;
use crate::dialect::tiers;
use crate::ide::tiers::lower_tiers;
use crate::syntax::text::shorten;

pub static RULE: Rule = Rule {
    name: "broken-override",
    severity: Severity::Warning,
    applies: Applies::Files("rule tiers"),
    summary: "A patch whose id matches nothing in the lower rule, or that has no lower rule.",
    details: "The patch then does nothing, and the rule that it was meant to change stays in force. An \
        id is a `<!-- id: x -->` anchor in the lower file, or a bullet's exact text. Where no \
        lower tier is on this machine, nothing is said.",
    fix: "Choice: the nearest ids.",
    example: "
//- ../home/.claude/architectural-rules/rust/errors.md
- Never unwrap. <!-- id: no-unwrap -->
//- .claude/rules/rust/errors.md
---
override: rust/errors
mode: patch
---
## remove
- no-unwarp
",
    check,
    ..Rule::BASE
};

const MAX_CHOICES: usize = 3;
/// An id may be a whole bullet, which is cut to this length in the title of a fix.
const MAX_SHOWN_LEN: usize = 50;

fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    if note.card.kind != Kind::TierRule {
        return;
    }
    let Some(target) = note.value("override") else { return };
    // Each lower tier that is on this machine, with its file of that name if it has one.
    let lower = lower_tiers(tree, &target.text);
    // If this machine has no lower tier, the patched rule may still exist on another machine. An override without
    // `mode: patch` replaces the whole file, and names no ids.
    if lower.is_empty() || note.value("mode").is_none_or(|mode| mode.text != "patch") {
        return;
    }
    let lower_rules: Vec<_> = lower.iter().filter_map(|(_, rule)| rule.as_ref()).collect();
    if lower_rules.is_empty() {
        let name = cx.quote(target.span);
        let message =
            public!("No lower tier has the rule '{}', so this patch does nothing. Correct the name.", name);
        cx.report(target.span, message);
        return;
    }
    let lower_ids: Vec<&str> = lower_rules.iter().flat_map(|rule| tiers::patchable_ids(rule)).collect();
    for id in tiers::patched_ids(note).into_iter().filter(|id| !lower_ids.contains(id)) {
        let span = note.span_of(id);
        let choices = cx.choices_if_editor_asks(span, || {
            // A fix shows its id, so ids in private text or secrets are not offered.
            let public_ids = lower_rules.iter().flat_map(|rule| {
                let mask = mask_in_tree(tree, rule);
                tiers::patchable_ids(rule).into_iter().filter_map(move |id| mask.unhidden(rule.span_of(id)))
            });
            let nearest = by_likeness(id, public_ids).into_iter().take(MAX_CHOICES);
            nearest.map(|id| {
                Fix::replace(public!("Change to '{}'", id.map(|id| shorten(id, MAX_SHOWN_LEN))), span, &*id)
            })
        });
        let id = cx.quote(span);
        let message = public!(
            "The lower rule has no '{}', so this part of the patch does nothing. Correct the id.",
            id
        );
        cx.report(span, message).fixes(choices);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOWER: &str =
        "//- ../home/.claude/architectural-rules/a/b.md\n- One <!-- id: one -->\n- Two words\n";

    #[test]
    fn ids_are_anchors_or_whole_bullets() {
        let patch = "//- .claude/rules/a/b.md\n---\noverride: a/b\nmode: patch\n---\n## remove\n- Two words\n## replace\n- id: onne\n\
            //    ^^^^ warning: The lower rule has no 'onne', so this part of the patch does nothing. Correct the id.\n  with: x\n## add\n- Three\n";
        check_fix(&RULE, &format!("{LOWER}{patch}"), Safety::Choice, "- id: one\n");
    }

    #[test]
    fn a_missing_rule_counts_only_where_a_lower_tier_is_present() {
        check_marks(&RULE, "//- .claude/rules/a/c.md\n---\noverride: a/c\nmode: patch\n---\n");
        check_marks(
            &RULE,
            &format!(
                "{LOWER}//- .claude/rules/a/c.md\n---\noverride: a/c\n\
                 // < warning: No lower tier has the rule 'a/c', so this patch does nothing. Correct the name.\n\
                 mode: patch\n---\n"
            ),
        );
    }
}
