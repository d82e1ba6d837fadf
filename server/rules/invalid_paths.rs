//! The `invalid-paths` rule, which checks the front matter of a file in `.claude/rules`. Claude Code loads such a
//! file only for work on the files that its `paths:` globs match. Cursor's key for the same is `globs:`.

use super::prelude::*;
use crate::host::claude::is_rules_folder;

pub static RULE: Rule = Rule {
    name: "invalid-paths",
    severity: Severity::Warning,
    applies: Applies::Files("`.claude/rules`"),
    // The fix drops the word `globs`, which a safe fix may not do otherwise.
    safe_fix_may_drop_words: true,
    summary: "`globs:` in place of `paths:`, or a malformed glob.",
    details: "Claude Code reads only `paths:`. With `globs:` the rule loads in every session instead \
        of for its files, and a malformed glob matches nothing.",
    fix: "Safe for the key: rename it.",
    example: r#"
//- .claude/rules/api.md
---
globs: ["src/api/**"]
---
Validate all input.
"#,
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let root = &cx.tree.root;
    let note = cx.note;
    // The second case is the user's own `rules` folder, when `CLAUDE_CONFIG_DIR` gives `~/.claude` another name.
    let is_claude_rule =
        is_rules_folder(root) || (root.ends_with("rules") && cx.tree.layout.is_home_memory(root));
    if !is_claude_rule {
        return;
    }
    let values =
        |key| note.field_index(key).map(|index| note.front.values(&note.text, index)).unwrap_or_default();
    // A file that is shared with Cursor may have both keys. With Cursor's `alwaysApply: true`, no glob at all or one
    // for every file, it is meant to load in every session.
    let globs = values("globs");
    let is_meant_always = note.value("alwaysApply").is_some_and(|value| value.text == "true")
        || globs.is_empty()
        || globs.iter().any(|glob| matches!(&*glob.text, "*" | "**" | "**/*"));
    if let Some((_, field)) = note.indexed_field("globs")
        && note.field_index("paths").is_none()
        && !is_meant_always
    {
        let message =
            "Claude Code ignores globs, so this rule loads in every session. Rename the key to paths.";
        cx.report(field.key, message).fix(Fix::replace("Rename to paths", field.key, "paths").rated_safe());
    }
    for value in values("paths") {
        let Err(error) = globset::Glob::new(&value.text) else { continue };
        let cause = match error.kind() {
            // This error's own text would quote the note.
            globset::ErrorKind::InvalidRange(..) => "a range runs backwards".into(),
            kind => PublicText::from_outside(kind),
        };
        let message =
            public!("This glob is malformed ({}), so the rule never loads for it. Correct it.", cause);
        cx.report(value.span, message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_malformed_glob_is_found_and_both_keys_together_are_fine() {
        check_marks(
            &RULE,
            "//- .claude/rules/a.md\n---\nglobs: x\npaths:\n  - \"src/**/*.{ts,tsx}\"\n  - \"src/[a\"\n\
             // < warning: This glob is malformed (unclosed character class; missing ']'), so the rule never loads for it. Correct it.\n\
             ---\n",
        );
    }

    #[test]
    fn globs_alone_is_renamed() {
        check_fix(
            &RULE,
            "//- .claude/rules/a.md\n---\nglobs: src/**\n\
             // < warning: Claude Code ignores globs, so this rule loads in every session. Rename the key to paths.\n\
             ---\n",
            Safety::Safe,
            "paths: src/**",
        );
    }

    #[test]
    fn a_backward_range_is_not_quoted() {
        check_marks(
            &RULE,
            "//- .claude/rules/a.md\n---\npaths: src/[z-a]\n\
            // < warning: This glob is malformed (a range runs backwards), so the rule never loads for it. Correct it.\n\
            ---\n",
        );
    }
}
