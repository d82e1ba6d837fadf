//! Writes a pin: the one right command for a task, with the reason. The name of the task, such as `test`, is its verb.
//!
//! ```text
//! ## Canonical commands
//!
//! ### test
//! ~~~sh
//! cargo test
//! ~~~
//! **Why:** It is what CI runs.
//! ```

use super::privacy::inline_keeping_private;
use super::{new_file, refuse_secrets};
use crate::change::{Change, Edit};
use crate::dialect::pins::{self, Pin};
use crate::note::{Kind, Note};
use crate::refactor::{Plan, Refusal};
use crate::syntax::Slice;
use crate::syntax::escape::inline;
use crate::syntax::text::{line_at, with_line_ending_of};
use crate::workspace::Tree;

pub struct NewPin<'a> {
    pub verb: &'a str,
    pub command: &'a str,
    pub why: &'a str,
    /// Whether a pin with the same verb is overwritten. Otherwise that is refused.
    pub replace: bool,
}

/// Adds the pin after the others, or replaces the one with its verb. `file` is where the project keeps its pins.
/// Without one, a file for them is created at the tree's root.
pub fn new_pin(tree: &Tree, file: Option<&Note>, pin: &NewPin) -> Plan {
    let parts = [("verb", pin.verb), ("--command", pin.command), ("--why", pin.why)];
    if let Some((what, _)) = parts.iter().find(|(_, text)| text.trim().is_empty()) {
        return Err(Refusal::EmptyPinPart(what));
    }
    for (what, text) in parts {
        refuse_secrets(tree, what, text, "Name an environment variable in its place")?;
    }
    let verb = inline(pin.verb);
    let text = pins::pin_text(&verb, pin.command, &inline_keeping_private(pin.why));
    // The region is the part of the file that holds pins.
    let Some((note, region)) = file.and_then(|note| Some((note, pins::region(note)?))) else {
        return Ok(new_file(tree, pins::FILE, &format!("# {}\n\n{text}\n", pins::HEADING)));
    };
    let old_pin = pins::pins(note).into_iter().find(|old| note.slice(old.verb).eq_ignore_ascii_case(&verb));
    let edit = match old_pin {
        Some(_) if !pin.replace => return Err(Refusal::PinnedAlready(verb, note.rel().into())),
        Some(old) if note.is_private_at(old.section) => return Err(Refusal::PrivatePin),
        Some(old) => return Ok(Change::editing(note, edits_replacing(note, &old, pin)?)),
        None if region.trimmed(&note.text).is_empty() => Edit::append_block(&note.text, &text),
        None => Edit::below(&note.text, region.trimmed(&note.text).end(), &format!("\n{text}")),
    };
    Ok(Change::editing(note, [edit]))
}

/// Replaces the command and the reason where they stand, so that the prose around them stays.
fn edits_replacing(note: &Note, old: &Pin, new: &NewPin) -> Plan<Vec<Edit>> {
    let text = note.text.as_str();
    let command = pins::fenced(new.command);
    let why = inline_keeping_private(new.why);
    let mut edits = vec![Edit::replace(old.verb, inline(new.verb))];
    // If the old pin has a reason, the last edit below replaces it. Otherwise the new reason goes below the command.
    let lines = if old.reason.is_some() { command } else { format!("{command}\n**Why:** {why}") };
    // Prose right below a new reason would be read as part of it.
    let gap_below = |end: usize| {
        let next = text.after(line_at(text, end).next).lines().next().unwrap_or_default();
        if old.reason.is_none() && !next.trim().is_empty() { "\n" } else { "" }
    };
    if let Some(block) = old.command {
        let code = note.slice(block);
        // A fence that never closes runs to the end of the file, all of which would be replaced.
        if !code.lines().skip(1).last().is_some_and(|line| line.ends_with("```") || line.ends_with("~~~")) {
            return Err(Refusal::UnclosedPin);
        }
        // A fence inside a list item or a quotation must stay there. `opening` is what stands before the old fence,
        // such as `- ` or `> `. The lines after the first are indented to match: `- ` becomes spaces, and `> ` stays.
        let opening = code.before(code.find(['`', '~']).unwrap_or(0));
        let indent = opening.replace(|c: char| c != '>' && c != '\t', " ");
        let lines =
            format!("{opening}{}{}", lines.replace('\n', &format!("\n{indent}")), gap_below(block.end()));
        edits.push(Edit::replace(block, with_line_ending_of(text, &lines)));
    } else {
        edits.push(Edit::below(text, old.verb.end(), &(lines + gap_below(old.verb.end()))));
    }
    if let Some(reason) = old.reason {
        edits.push(Edit::replace(reason, format!(" {why}")));
    }
    Ok(edits)
}

/// Whether the note has a place for command pins, and is a file that Claude Code loads them from.
pub fn holds_pins(tree: &Tree, note: &Note) -> bool {
    // `CLAUDE.md` may be a symbolic link to this file, such as `AGENTS.md`.
    let is_linked = || {
        let link = note.path.with_file_name("CLAUDE.md");
        tree.disk.exists(&link) && tree.disk.real_path(&link) == tree.disk.real_path(&note.path)
    };
    pins::region(note).is_some()
        // `Pins` is `canonical-commands.md`. The prefix covers `CLAUDE.md` and `CLAUDE.local.md`.
        && (note.card.kind == Kind::Pins || note.card.file_name().starts_with("CLAUDE") || is_linked())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_verb_is_replaced_only_when_asked_and_a_command_cannot_leave_its_fence() {
        let fixture = Fixture::new(
            "//- CLAUDE.md\n## Canonical commands\n\n### test\n```sh\nmake\n```\n**Why:** old\n\nKept.\n## Style\n",
        );
        let (tree, id) = fixture.note("CLAUDE.md");
        let pin = |replace| {
            new_pin(
                &tree,
                Some(tree.note(id)),
                &NewPin { verb: "Test", command: "a\n```\n### b", why: "new", replace },
            )
        };
        assert!(pin(false).unwrap_err().to_string().contains("--replace"));
        fixture.apply(&pin(true).unwrap());
        assert_eq!(
            fixture.read("CLAUDE.md"),
            "## Canonical commands\n\n### Test\n````sh\na\n```\n### b\n````\n**Why:** new\n\nKept.\n## Style\n"
        );
        assert_eq!(fixture.problems(), [""; 0]);
    }

    fn replaced(pin: &str) -> Plan<String> {
        const HEAD: &str = "## Canonical commands\n### test\n";
        let fixture = Fixture::new(&format!("//- CLAUDE.md\n{HEAD}{pin}"));
        let (tree, id) = fixture.note("CLAUDE.md");
        let new = NewPin { verb: "test", command: "new", why: "Fresh", replace: true };
        fixture.apply(&new_pin(&tree, Some(tree.note(id)), &new)?);
        Ok(fixture.read("CLAUDE.md").replace(HEAD, "").replace("```sh\nnew\n```", "NEW"))
    }

    #[test]
    fn only_the_command_and_the_reason_are_replaced() {
        for (old, new) in [
            (
                "Care.\n```sh\nmake\n```\nOr nmake.\n\n**Why:** Old\n",
                "Care.\nNEW\nOr nmake.\n\n**Why:** Fresh\n",
            ),
            ("**Why:** It was\nwrapped.\nAsk Ops.\n```\nmake\n```\n", "**Why:** Fresh\nAsk Ops.\nNEW\n"),
            (
                "```\nmake\n```\n**Why:** Old\n- Slow\n```\nok\n```\n",
                "NEW\n**Why:** Fresh\n- Slow\n```\nok\n```\n",
            ),
            ("Use `make`.\n", "NEW\n**Why:** Fresh\n\nUse `make`.\n"),
            ("- ```\n  make\n  ```\n\n**Why:** Old\n", "- ```sh\n  new\n  ```\n\n**Why:** Fresh\n"),
        ] {
            assert_eq!(replaced(old).unwrap(), new);
        }
        assert!(matches!(replaced("```\nmake\n## Style\nTabs.\n"), Err(Refusal::UnclosedPin)));
    }
}
