//! The `unquoted-description` rule, which finds a `description` that YAML does not read as it was typed. The parser
//! finds such faults when it reads the note. A *loader* is the program by which an agent reads a dialect's notes, and
//! loaders differ on broken front matter: Claude Code's reads what it can (`Forgives`), and the `capture` dialect's
//! leaves the note out (`DropsNote`).

use super::prelude::*;
use crate::host::Purpose;
use crate::host::claude::{FOLDER, is_rules_folder};
use crate::syntax::front_matter::{Misread, ValueFault};
use crate::syntax::yaml;

pub static RULE: Rule = Rule {
    name: "unquoted-description",
    severity: Severity::Error,
    applies: Applies::Yaml,
    needs_only_the_file: true,
    summary: "A description that fails to load, or loads as something other than what was typed.",
    details: "The agent finds a note by its description. Unquoted, `: ` breaks the whole front matter, ` #` cuts the \
        text short, and a leading bracket, star or backtick makes it something other than text. In a `capture` note, a \
        harmless unquoted description is a hint. In `.claude/rules`, whose descriptions Claude Code does not use, a fault is an info.",
    fix: "Safe: put it in double quotes, so that it loads as typed.",
    example: "
//- memory/pool.md
---
name: pool
description: Pool size: 20 per worker
type: project
---
Twenty.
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
    let mut faults =
        note.front.value_faults.iter().filter(|fault| note.slice(fault.key) == "description").peekable();
    if faults.peek().is_none() && cx.dialect.loader == Loader::DropsNote {
        return suggest_quotes(cx);
    }
    for fault in faults {
        report(cx, fault, "Quote the description");
    }
}

/// Reports the fault in terms of what the dialect's loader does with it. `title` names the fix, which quotes the
/// value. The `unquoted-value` rule calls this function too.
pub(super) fn report(cx: &mut Check, fault: &ValueFault, title: &'static str) {
    // Claude Code and Gemini CLI repair most such values in a skill or a rule, while Copilot CLI drops the skill.
    let is_hosts_file = matches!(cx.note.purpose, Some(Purpose::Skill | Purpose::Instructions));
    let loader = if is_hosts_file { Loader::Forgives } else { cx.dialect.loader };
    let message = match (fault.misread, loader) {
        (Misread::Fails(cause), Loader::Forgives) => {
            public!("Strict loaders fail on this front matter: {}. Quote the value.", cause)
        }
        (Misread::Fails(cause), Loader::DropsNote) => {
            public!("The loader drops this note: {}. Quote the value.", cause)
        }
        (Misread::Fails(cause), _) => public!("The front matter fails to load: {}. Quote the value.", cause),
        (Misread::CutTo(kept, cause), _) => public!("Loads as '{}': {}. Quote it.", cx.quote(kept), cause),
        (Misread::NotText(what), _) => public!("Loads as {}, not as text. Quote it.", what),
        (Misread::AccidentalEscape, _) => {
            "Loads with a control character: a backslash in double quotes starts an escape. Double it.".into()
        }
    };
    let severity = severity_of(cx.note, fault);
    let fix = Fix::replace(title, fault.span, &fault.quoted).rated_safe();
    cx.report(fault.span, message).severity(severity).fix(fix);
}

/// Rates the fault by what an agent stands to lose.
fn severity_of(note: &Note, fault: &ValueFault) -> Severity {
    // Claude Code has no use for the description of a rule, and still reads the other keys.
    let is_unused = note.slice(fault.key) == "description" && note.path.ancestors().any(is_rules_folder);
    if is_claude_codes_own_form(note, fault) || (is_unused && note.card.kind == Kind::Instruction) {
        Severity::Info
    } else {
        Severity::Error
    }
}

/// Whether the value is under a key that is meant for Claude Code, in a form that it reads though YAML does not:
/// `argument-hint: [issue] [priority]` or `paths: **/*.ts`.
fn is_claude_codes_own_form(note: &Note, fault: &ValueFault) -> bool {
    let is_own_form = match note.slice(fault.key) {
        // The fault may be in a later part of the value, as in `[--all | --from [day]]`.
        "argument-hint" => note
            .indexed_field("argument-hint")
            .is_some_and(|(_, field)| note.slice(field.raw).starts_with('[')),
        "paths" | "globs" => note.slice(fault.span).starts_with('*'),
        _ => false,
    };
    is_own_form && note.purpose.is_some() && note.path.iter().any(|name| name == FOLDER)
}

/// Hints at quotes for a description that loads well today, but that a later edit could break.
fn suggest_quotes(cx: &mut Check) {
    let Some(value) = cx.note.value("description") else { return };
    // `outer` includes any quotes. `|` and `>` start a YAML block, which is as safe as quotes.
    if !cx.note.slice(value.outer).starts_with(['"', '\'', '|', '>']) {
        let fix = Fix::replace("Quote the description", value.outer, yaml::quoted(&value.text));
        let message = "One ': ' in this description would make the loader drop the note. Quote it.";
        cx.report(value.outer, message).severity(Severity::Hint).fix(fix.rated_safe());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use proptest::prelude::*;

    use crate::note::sample;

    /// What the description loads as once it is fixed; nothing if it is not flagged.
    fn after_fix(raw: &str) -> Option<String> {
        let note = sample("a.md", &format!("---\nname: n\ndescription: {raw}\ntype: user\n---\n"));
        let fault = note.front.value_faults.first()?;
        let fixed = sample(
            "a.md",
            &crate::change::edits::apply_edits(
                &note.text,
                &[crate::change::Edit::replace(fault.span, &fault.quoted)],
            ),
        );
        assert!(fixed.front.is_sound(), "{raw:?}: {:?}", fixed.front);
        let loaded: std::collections::BTreeMap<String, String> =
            yaml_serde::from_str(fixed.slice(fixed.front.inner)).unwrap();
        assert_eq!(loaded["type"], "user");
        Some(loaded["description"].clone())
    }

    #[test]
    fn the_fix_keeps_line_endings_and_wide_characters() {
        let files = "//- memory/a.md crlf\n---\ndescription: 注意: 😀 a\n\
             //           ^^^^^^^ error: The front matter fails to load: YAML reads ': ' as the start of another key. Quote the value.\n\
             ---\n";
        check_fix(&RULE, files, Safety::Safe, "description: \"注意: 😀 a\"\r\n");
    }

    #[test]
    fn every_kind_of_fault_loads_as_typed_once_fixed() {
        for raw in [
            "Rule: rebase",
            "Do this:",
            "Fixed in #9 today",
            "#9 is back",
            "[draft] plan",
            "[draft]",
            "[[pool]]",
            "[guide](a.md)",
            "{x} stands in",
            "{x}",
            "{{summary}}",
            "**Always** lint",
            "*.go only",
            "&self is fine",
            "!urgent one",
            "| splits",
            "> 3 is bad",
            "%TEMP% is",
            "@ops owns it",
            "`just ci` first",
            "- one",
            "? unsure",
            ", and",
            "'twas so",
            "\"Done\" is merged",
            "\"a\"#b",
            "a\tb",
            "false",
            "null",
            "~",
            "2026-01-02",
            "2026-19-40",
            "17",
            "2.50",
            "0755",
            "12:45",
            "=",
            "bell \u{7} here",
        ] {
            assert_eq!(after_fix(raw).as_deref(), Some(raw));
        }
        for (raw, typed) in [
            ("\"Exports are missing", "Exports are missing"),
            ("'Exports: missing", "Exports: missing"),
            (r#""say \"no\" more"#, r#"say "no" more"#),
            (r#""D:\temp"#, r"D:\temp"),
            ("\"one\n  two", "one two"),
            ("'the team's way'", "the team's way"),
            (r#""say "no" more""#, r#"say "no" more"#),
            (r#""D:\work""#, r"D:\work"),
            (r#""D:\temp\new""#, r"D:\temp\new"),
            ("one\n  Why: two", "one Why: two"),
            ("one\ntwo", "one two"),
        ] {
            assert_eq!(after_fix(raw).as_deref(), Some(typed));
        }
    }

    #[test]
    fn what_loads_as_typed_is_left_alone() {
        for raw in [
            "C# at 10:30, a::b, https://a.io/b#c",
            "'it''s: fine'",
            "\"a: b # c\" # remark",
            "It's \"fine\"",
            "one\n  two",
            "\"one\ntwo\"",
            ">\n  a: b # c",
            "|-\n  a\n\n  b",
            r"D:\work",
            r#""one\ntwo \"x\"""#,
            "",
            "yes",
            "规则：不要",
            "🚀 go — é",
            "3 retries",
            "\n  below the key",
        ] {
            assert_eq!(after_fix(raw), None, "{raw}");
        }
    }

    #[test]
    fn the_message_says_what_the_dialects_loader_does() {
        check_marks(
            &RULE,
            "//- .claude/memory/MEMORY.md\n//- .claude/memory/a.md\n---\ndescription: a: b\n\
             // < error: Strict loaders fail on this front matter: YAML reads ': ' as the start of another key. Quote the value.\n\
             ---\n",
        );
        check_marks(
            &RULE,
            "//- memory/a.md\n---\ndescription: a: b\n\
             // < error: The loader drops this note: YAML reads ': ' as the start of another key. Quote the value.\n\
             scope: a\nkind: lesson\n---\n",
        );
        check_marks(
            &RULE,
            "//- memory/emerging/a.md\n---\ndescription: a: b\n\
            // < error: The front matter fails to load: YAML reads ': ' as the start of another key. Quote the value.\n\
            ---\n",
        );
    }

    #[test]
    fn the_message_names_the_cause() {
        for (raw, cause) in [
            (r#""D:\work""#, "a backslash in double quotes starts an escape"),
            ("'twas so", "its quotes do not enclose the whole value"),
            ("\"open", "its opening quote is never closed"),
            ("[draft] plan", "YAML reads a leading bracket as a list or map"),
            ("bell \u{7} here", "it holds a tab or a control character"),
        ] {
            let mark = format!("// < error: The front matter fails to load: {cause}. Quote the value.");
            check_marks(&RULE, &format!("//- memory/a.md\n---\ndescription: {raw}\n{mark}\n---\n"));
        }
    }

    #[test]
    fn a_wrapped_value_must_be_indented() {
        check_marks(
            &RULE,
            "//- memory/a.md\n---\ndescription: one\n\
             // < error: The front matter fails to load: its further lines are not indented. Quote the value.\n\
             two\nname: a\n---\n",
        );
    }

    #[test]
    fn the_message_says_what_the_value_loads_as() {
        check_marks(
            &RULE,
            "//- memory/a.md\n---\ndescription: Fixed in #9\n\
            // < error: Loads as 'Fixed in': YAML reads ' #' as a comment. Quote it.\n\
            ---\n",
        );
        check_marks(
            &RULE,
            "//- memory/a.md\n---\ndescription: [draft]\n\
            // < error: Loads as a list, not as text. Quote it.\n\
            ---\n",
        );
        check_marks(
            &RULE,
            "//- memory/a.md\n---\ndescription: \"D:\\temp\"\n\
            // < error: Loads with a control character: a backslash in double quotes starts an escape. Double it.\n\
            ---\n",
        );
    }

    #[test]
    fn a_typed_note_gets_a_hint() {
        check_fix(
            &RULE,
            "//- memory/a.md\n---\ndescription: Fine\n\
             // < hint: One ': ' in this description would make the loader drop the note. Quote it.\n\
             scope: a\nkind: lesson\n---\n",
            Safety::Safe,
            "\"Fine\"",
        );
    }

    proptest! {
        #![proptest_config(crate::fixture::seeded(3000))]
        #[test]
        fn any_flagged_line_loads_as_typed_once_fixed(raw in r#"[-a0n :#"'\\\[\]{}*&!|>%@`,?~.\té😀\x01\u{85}\u{2028}]{1,12}"#) {
            let typed = raw.trim_matches([' ', '\t']);
            if let Some(loaded) = after_fix(typed) {
                // What a closed quote loads as is up to its escapes.
                if yaml::after_unclosed_quote(typed).is_some_and(|rest| rest == loaded || rest.contains('\\')) {
                    return Ok(());
                }
                let whole = yaml::whole_quoted(typed).unwrap_or(typed);
                let unquoted = yaml::between(whole, '"').or(yaml::between(whole, '\''));
                prop_assert!(loaded == typed || Some(loaded.as_str()) == unquoted, "{typed:?} loads as {loaded:?}");
            }
        }
    }

    #[test]
    fn the_description_of_a_rule_for_claude_code_is_only_an_info() {
        check_marks(
            &RULE,
            "//- .claude/rules/a.md\n---\ndescription: Tests. Runner: pytest\n\
             // < info: Strict loaders fail on this front matter: YAML reads ': ' as the start of another key. Quote the value.\n\
             ---\nText.\n",
        );
    }
}
