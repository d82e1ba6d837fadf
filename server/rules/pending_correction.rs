//! The `pending-correction` rule, which shows the corrections that wait for a person. The ConKeeper dialect queues
//! what a user has corrected in `corrections-queue.md`, a line for each, as the example below shows. To *route* one
//! is to move it to the memory file where it belongs, such as `glossary.md`.

use super::prelude::*;
use crate::dialect::conkeeper::Route;
use crate::refactor::route::{Routing, apply_routings};

pub static RULE: Rule = Rule {
    name: "pending-correction",
    severity: Severity::Info,
    applies: Applies::Dialects(|dialect| *dialect == conkeeper::DIALECT),
    summary: "A line waiting in ConKeeper's corrections queue.",
    details: "The agent does not act on a correction until a person has routed it to the file where it \
        belongs.",
    fix: "Choice: route it, the best guess first, or reject it. `memls sync` does the same from \
        the command line.",
    example: r#"
//- .claude/memory/active-context.md
# Active context
//- .claude/memory/corrections-queue.md
# Corrections Queue
- **2026-03-02 09:15:00** | correction | "use snake_case for columns" | ref: previous message
"#,
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { note, id, .. } = *cx;
    if note.rel() != conkeeper::QUEUE {
        return;
    }
    for correction in conkeeper::corrections(note) {
        let choices = cx.choices_if_editor_asks(correction.line, || {
            let routes = Route::ranked(note.slice(correction.text))
                .map(|route| (public!("Route to {}", route.destination()), Routing::Route(route)));
            let routings = routes.into_iter().chain([("Reject the correction".into(), Routing::Reject)]);
            routings.map(move |(title, routing)| {
                Fix::planned(title, move |tree| apply_routings(tree, id, &[(correction, routing.clone())]))
            })
        });
        let message = "The agent does not act on this until it is routed. Route it or reject it.";
        cx.report(correction.line, message).fixes(choices);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_guess_comes_first() {
        let queue = "//- memory/corrections-queue.md\n# Queue\n- a remark\n- **t** | correction | \"SKU means stock unit\" | ref: x\n\
            // < info: The agent does not act on this until it is routed. Route it or reject it.\n";
        check_fix(
            &RULE,
            &format!("//- memory/active-context.md\n# A\n{queue}"),
            Safety::Choice,
            "# Glossary\n\n- SKU means stock unit (t, ref: x)\n",
        );
    }
}
