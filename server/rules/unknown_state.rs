//! The `unknown-state` rule, which finds an Open Forge note that lies outside the state folders. Open Forge calls
//! each note a record, and tells how far it is accepted by the folder that holds it, its *state*, such as
//! `emerging/`, `crystallized/` or `archived/`.

use super::prelude::*;
use crate::refactor::states::change_state;

pub static RULE: Rule = Rule {
    name: "unknown-state",
    severity: Severity::Warning,
    applies: Applies::Dialects(|dialect| dialect.has_states),
    summary: "A record in no state, in a tree that uses states.",
    details: "The agent cannot tell whether it is accepted, and no entrypoint loads it. A state of \
        your own goes under `[vocabulary]` as `states`.",
    fix: "Choice: move it into a state.",
    example: "
//- memory/emerging/shard.md
Perhaps shard by region.
//- memory/someday/rewrite.md
Rewrite it all.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let card = &cx.note.card;
    let id = cx.id;
    // `is_listed_note` leaves out entrypoints, hidden files and `*.overwrite.md`, which Open Forge does not list as
    // records. A README and a session's log record no decision, so they need no state either.
    let needs_state = open_forge::is_listed_note(card) && card.kind == Kind::Note && !card.is_readme();
    if has_state(cx) || !needs_state || card.is_under("sessions") {
        return;
    }
    let moves = open_forge::STATES
        .map(|state| Fix::planned(public!("Move to {}/", state), move |tree| change_state(tree, id, state)));
    let message = "This record is in no state, so the agent cannot tell whether it holds. Move it into one.";
    cx.report(cx.note.headline(), message).fixes(moves);
}

/// Whether the note lies in a state folder, built in or from the settings.
pub(super) fn has_state(cx: &Check) -> bool {
    let card = &cx.note.card;
    open_forge::state_of(&card.rel).is_some() || cx.settings.states.iter().any(|state| card.is_under(state))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_from_the_settings_is_known() {
        let files = "//- memls.toml\nvocabulary.states = ['parked']\n//- memory/emerging/a.md\nA\n//- memory/parked/b.md\nB\n//- memory/README.md\nR\n//- memory/c.md\nC\n\
            // < warning: This record is in no state, so the agent cannot tell whether it holds. Move it into one.\n";
        check_fix(&RULE, files, Safety::Choice, "tags: [Memory, Contextual]");
    }
}
