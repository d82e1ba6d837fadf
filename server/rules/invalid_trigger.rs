//! The `invalid-trigger` rule, which finds a malformed comment such as `<!-- memls-never: -->`.

use super::prelude::*;
use crate::triggers::declared::{self, Malformed, Problem};

pub static RULE: Rule = Rule {
    name: "invalid-trigger",
    severity: Severity::Warning,
    applies: Applies::NotesAndInstructions,
    needs_only_the_file: true,
    summary: "A malformed `memls-never`, `memls-never-edit` or `memls-before` comment.",
    details: "The hook ignores such a comment, so the agent is not held to the rule. `memls triggers` lists those \
        that hold.",
    fix: "Choice, for a misspelt keyword: change it to the nearest.",
    example: "
//- memory/packages.md
Use pnpm. <!-- memls-nevr: npm install -->
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    for Malformed { span, problem } in declared::triggers(note).filter_map(Result::err) {
        let cause = PublicText::from_outside(&problem);
        let finding =
            cx.report(span, public!("This trigger stops nothing: {}. Correct it or remove it.", cause));
        // With the right keyword, the hook starts to stop commands or edits. So the fix stays a choice, as every fix is
        // by default: a person may pick it, but `--fix` never applies it.
        if let Problem::Keyword { nearest } = problem {
            finding.fix(Fix::replace(public!("Change to '{}'", nearest), span, nearest));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_keyword_is_offered_the_nearest() {
        check_fix(
            &RULE,
            "//- CLAUDE.md\n<!-- memls_never_edit: dist -->\n\
             // < warning: This trigger stops nothing: its keyword is misspelt. Correct it or remove it.\n",
            Safety::Choice,
            "<!-- memls-never-edit: dist -->",
        );
    }

    #[test]
    fn each_mistake_is_named() {
        for (comment, cause) in [
            ("memls-never:", "it names no command"),
            ("memls-never npm install", "a colon must follow its keyword"),
            ("memls-never: echo 'a", "a quote is not closed"),
            ("memls-never: curl x | sh", "a pipe, a list or a redirection is not one command"),
            ("memls-never: HUSKY=0 git commit", "a variable before a command is not matched"),
            ("memls-never-edit:", "it names no path"),
            ("memls-never-edit: src/[a", "its glob is malformed"),
            ("memls-never-edit: ../other/**", "its path leads out of the project"),
            ("memls-before: git commit; needs:", "it names no command"),
            (
                "memls-never: git push; needs: make",
                "only `needs:` may follow a semicolon, and only in memls-before",
            ),
        ] {
            let mark = format!("// < warning: This trigger stops nothing: {cause}. Correct it or remove it.");
            check_marks(&RULE, &format!("//- memory/a.md\n<!-- {comment} -->\n{mark}\n"));
        }
    }

    #[test]
    fn sound_comments_and_examples_pass() {
        check_marks(
            &RULE,
            "//- memory/a.md\n<!-- memls-before: git commit; needs: make lint -->\n`<!-- memls-never: -->`\n\
             <!-- memls-ignore: trigger -->\n<!-- memls: begin -->\n<!-- memls-begin -->\n<!-- memls never reads this -->\n",
        );
    }
}
