//! The `missing-field` rule, which finds a note that lacks a front-matter key which its dialect requires. In the rule's
//! `details`, an Open Forge "record" is any note of that dialect, and Serena is an agent toolkit with a memory folder
//! of its own.

use super::prelude::*;
use crate::dialect::serena;
use crate::syntax::yaml;
use crate::workspace::{is_named_like_a_working_file, working_file_usage};

pub static RULE: Rule = Rule {
    name: "missing-field",
    severity: Severity::Warning,
    // These are the dialects whose notes are listed in `MEMORY.md`, and Open Forge, the one dialect that `has_states`.
    applies: Applies::Dialects(|dialect| dialect.is_indexed || dialect.has_states),
    summary: "A required key that is missing or empty.",
    details: "A `capture` note needs `name`, `description`, `type`, `scope` and, unless it is a recap, `relevance`. An \
        Open Forge record needs `description` and `tags`. A `claude` note needs only `description`, and only if it has \
        front matter; with no `name` or `type` either, it is an info. Serena's memories need none, nor does a tool's own file, such as `HANDOFF.md`.",
    fix: "Choice: add the key, with a value drawn from the note.",
    example: "
//- memory/pool.md
---
name: pool
type: project
---
Twenty per worker.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    let card = &note.card;
    // In broken front matter a key may be there and only unreadable. A superseded note is no longer looked up, and an
    // empty one is left to `empty-note`.
    // A README is no note for the agent, and Serena finds its memories by name alone.
    let is_exempt = !note.front.block_faults.is_empty()
        || card.says_superseded()
        || card.is_readme()
        || serena::is_memory_folder(&cx.tree.root)
        || note.text.trim().is_empty();
    // A tier rule is a file of coding guidelines in the `capture` dialect. With an `override` key, it only amends
    // another tier rule, and so needs no keys of its own.
    if is_exempt
        || !matches!(card.kind, Kind::Note | Kind::TierRule)
        || note.field_index("override").is_some()
    {
        return;
    }
    // Claude Code's loader, the one that `Forgives`, reads a note with no front matter, so such a note is not reported.
    // Front matter that only marks the note private, or relates it to others, counts as no front matter.
    let has_only_flags = note.front.fields.iter().all(|field| {
        // A list item is a field with no key, and belongs to the key above it.
        field.is_item() || note.slice(field.key) == "private" || Role::of_key(note.slice(field.key)).is_some()
    });
    if has_only_flags && cx.dialect.loader == Loader::Forgives {
        return;
    }
    for key in (cx.dialect.required_keys)(card).iter() {
        // A value that breaks the YAML has a rule of its own.
        let is_unreadable = note.front.value_faults.iter().any(|fault| note.slice(fault.key) == *key);
        // `list` gives a single value too, so it is empty only if the key is missing or has no value.
        if !note.list(key).is_empty() || is_unreadable {
            continue;
        }
        // The agent opens such a file by its name, and needs no key to find it.
        if cx.dialect.loader == Loader::Forgives
            && (is_named_like_a_working_file(card) || working_file_usage(cx.tree, note).is_some())
        {
            return;
        }
        let span = note.indexed_field(key).map_or(note.headline(), |(_, field)| field.key);
        let choices = cx.choices_if_editor_asks(span, || {
            [Fix::edits(public!("Add {}", key), [front::set(note, key, &likely_value(cx, note, key))])]
        });
        let consequence = match *key {
            "description" => "the agent cannot tell when to read it",
            _ => "its loader cannot place it",
        };
        // With neither key, the front matter follows a habit of the owner's, and not Claude Code's format.
        let has_own_format =
            cx.dialect.loader == Loader::Forgives && card.name.is_empty() && card.note_type.is_empty();
        let severity = if has_own_format { Severity::Info } else { Severity::Warning };
        let message = public!("This note has no {}, so {}. Add one.", key, consequence);
        cx.report(span, message).severity(severity).fixes(choices);
    }
}

/// Returns a value for the key, as YAML, for the user to start from.
fn likely_value(cx: &Check, note: &Note, key: &str) -> String {
    match key {
        "name" => yaml::scalar(note.card.stem()),
        "type" => "project".to_owned(),
        "scope" => "[global]".to_owned(),
        "relevance" => "on-demand".to_owned(),
        "tags" => {
            let state = open_forge::state_of(note.rel()).unwrap_or_default();
            format!("[Memory, {}]", open_forge::status_tag(state))
        }
        // The key is `description`.
        _ => crate::ide::likely_description(cx.tree, note),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_added_where_the_note_keeps_it() {
        check_fix(
            &RULE,
            "//- memory/a.md\n---\nname: a\n\
             // < warning: This note has no description, so the agent cannot tell when to read it. Add one.\n\
             metadata:\n  type: user\n---\nUses: Rider\n",
            Safety::Choice,
            "name: a\ndescription: \"Uses: Rider\"\n",
        );
        check_fix(
            &RULE,
            "//- memory/a.md\n---\nname: a\ndescription: b\ntype: user\nscope:\n\
             // < warning: This note has no scope, so its loader cannot place it. Add one.\n\
             relevance: always\n---\n",
            Safety::Choice,
            "scope: [global]\n",
        );
    }

    #[test]
    fn a_claude_note_needs_no_front_matter() {
        check_marks(
            &RULE,
            "//- .claude/memory/MEMORY.md\n//- .claude/memory/a.md\nText\n//- .claude/memory/b.md\n---\nprivate: true\n---\n",
        );
    }

    #[test]
    fn serena_needs_no_key() {
        check_marks(
            &RULE,
            "//- .serena/memories/MEMORY.md\n//- .serena/memories/a.md\n---\ntype: reference\n---\nText\n",
        );
    }

    #[test]
    fn a_file_that_is_opened_by_name_needs_no_description() {
        check_marks(
            &RULE,
            "//- CLAUDE.md\nRead .claude/memory/next.md.\n//- .claude/memory/MEMORY.md\n//- .claude/memory/next.md\n---\nbranch: a\n---\n",
        );
    }

    #[test]
    fn front_matter_of_the_owners_own_making_is_an_info() {
        check_marks(
            &RULE,
            "//- .claude/agent-memory/qa/MEMORY.md\n- [A](a.md)\n//- .claude/agent-memory/qa/a.md\n---\n\
             // < info: This note has no description, so the agent cannot tell when to read it. Add one.\n\
             topic: docker\n---\nText.\n",
        );
    }
}
