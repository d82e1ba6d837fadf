//! The `state-mismatch` rule, which checks that an Open Forge note's tag agrees with its folder. Open Forge calls
//! each note a record, and keeps it in the folder of its *state*: `emerging/` for an idea, `crystallized/` once it is
//! accepted, and so on. An accepted record is tagged `CurrentTruth`, and any other record `Contextual`.

use super::prelude::*;
use crate::refactor::states::change_state;

pub static RULE: Rule = Rule {
    name: "state-mismatch",
    severity: Severity::Warning,
    // Only Open Forge has states.
    applies: Applies::Dialects(|dialect| dialect.has_states),
    summary: "A status tag at odds with the record's state folder.",
    details: "Records under `crystallized/` are `CurrentTruth`, and all others `Contextual`. With the \
        wrong tag, an idea is taken for the truth, or the reverse.",
    fix: "Choice: change the tag, or move the record.",
    example: "
//- memory/emerging/shard.md
---
description: Perhaps shard by region
tags: [Memory, CurrentTruth]
---
Perhaps.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { note, id, .. } = *cx;
    let Some(state) = open_forge::state_of(note.rel()) else { return };
    // A folder's index, a hidden file and an `.overwrite.md` file are no records.
    if !open_forge::is_listed_note(&note.card) {
        return;
    }
    let wanted = open_forge::status_tag(state);
    let is_wrong = |text: &str| open_forge::STATUS_TAGS.contains(&text) && text != wanted;
    let Some(tag) = note.list("tags").into_iter().find(|tag| is_wrong(&tag.text)) else { return };
    // The state in which the tag as written would be right.
    let other = if state == "crystallized" { "emerging" } else { "crystallized" };
    let message = public!(
        "A record in {}/ is {}, so this tag tells the agent otherwise. Change the tag, or move the record.",
        state,
        wanted
    );
    // Given the note's present state, `change_state` moves nothing and only sets the tag.
    cx.report(tag.span, message)
        .fix(Fix::planned(public!("Change the tag to {}", wanted), move |tree| change_state(tree, id, state)))
        .fix(Fix::planned(public!("Move to {}/", other), move |tree| change_state(tree, id, other)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_state_may_stand_below_a_scope() {
        let files = "//- memory/web/crystallized/a.md\n---\ntags: [Contextual]\n\
            //     ^^^^^^^^^^ warning: A record in crystallized/ is CurrentTruth, so this tag tells the agent otherwise. Change the tag, or move the record.\n\
            ---\n//- memory/archived/b.md\n---\ntags: [Contextual, Historical]\n---\n";
        check_fix(&RULE, files, Safety::Choice, "tags: [CurrentTruth]");
    }
}
