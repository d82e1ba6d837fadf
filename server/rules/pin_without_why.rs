//! The `pin-without-why` rule, which checks command pins. A *pin* tells the agent the one command to run for a task.
//! It is a heading that names the task (the *verb*), a code block and a reason:
//!
//! ````markdown
//! ### test
//! ```sh
//! make test
//! ```
//! **Why:** it starts the database first.
//! ````

use super::prelude::*;
use crate::dialect::pins::pins;
use crate::refactor::new_pin::holds_pins;

pub static RULE: Rule = Rule {
    name: "pin-without-why",
    severity: Severity::Warning,
    applies: Applies::Files("command pins"),
    summary: "A command pin with no command or no `**Why:**`, or a verb pinned twice.",
    details: "Without the reason, the agent swaps the command for one that looks the same. Pins live \
        in `canonical-commands.md` under `.claude`, or under `## Canonical commands` in \
        `CLAUDE.md`.",
    fix: "None. `memls new pin` writes a whole one.",
    example: "
//- CLAUDE.md
## Canonical commands

### test
```sh
make test
```
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    if !holds_pins(cx.tree, note) {
        return;
    }
    let mut verbs = BTreeSet::new();
    for pin in pins(note) {
        let message = if !verbs.insert(note.slice(pin.verb).to_lowercase()) {
            "This verb is pinned twice, so the agent has to guess. Keep one."
        } else if !pin.has_command {
            "This pin has no command to run. Add one in a fence."
        } else if !pin.has_why {
            "This pin gives no reason, so the agent may swap the command for one that looks the same. Add a **Why:** line."
        } else {
            continue;
        };
        cx.report(pin.verb, message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_headings_among_the_pins_are_judged() {
        let pins = "### a\n```\nx\n```\n**Why:** y\n### A\n\
            // < warning: This verb is pinned twice, so the agent has to guess. Keep one.\n\
            ### b\n\
            // < warning: This pin has no command to run. Add one in a fence.\n\
            ```\n```\n**Why:** y\n";
        check_marks(
            &RULE,
            &format!("//- .claude/canonical-commands.md\n{pins}//- CLAUDE.md\n## Style\n### Names\n"),
        );
    }

    #[test]
    fn a_command_needs_its_reason() {
        check_marks(
            &RULE,
            "//- .claude/canonical-commands.md\n### a\n\
            // < warning: This pin gives no reason, so the agent may swap the command for one that looks the same. Add a **Why:** line.\n\
            ```\nx\n```\n",
        );
    }
}
