//! The `unknown-rule` rule, which finds a misspelt rule name in a comment such as `<!-- memls-ignore: secret,
//! broken-link -->`.

use super::prelude::*;
use crate::note::comments::ignores;

pub static RULE: Rule = Rule {
    name: "unknown-rule",
    severity: Severity::Warning,
    applies: Applies::NotesAndInstructions,
    needs_only_the_file: true,
    summary: "A `memls-ignore` comment that names no rule.",
    details: "A misspelt name ignores nothing. A reason may follow the names.",
    fix: "Choice: change it to the nearest rule.",
    example: "
//- memory/pool.md
<!-- memls-ignore: brokn-link -->
See [the plan](plan.md).
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    const MIN_LIKENESS: f64 = 0.85;
    let note = cx.note;
    for ignore in ignores(note) {
        for (index, typed) in ignore.names().enumerate() {
            if super::named(typed).is_some() || crate::triggers::IGNORE_NAMES.contains(&typed) {
                continue;
            }
            let span = note.span_of(typed);
            let nearest = by_likeness(typed, super::names()).into_iter().next();
            let nearest = nearest.filter(|name| likeness(typed, name) >= MIN_LIKENESS);
            let follows_comma = note.text.before(span.start()).trim_end().ends_with(',');
            let is_hyphenated = typed.trim_matches('-').contains('-');
            // After the first name, other words may be the reason for the comment, as in `secret secrets here are
            // fake`. So a later word is taken for a name only if it shows two of these three signs.
            let signs = [follows_comma, is_hyphenated, nearest.is_some()];
            if index > 0 && signs.into_iter().filter(|&sign| sign).count() < 2 {
                break;
            }
            report(cx, span, nearest);
            // A word that is like no rule, as in `all of them`, starts prose. One finding is enough for that.
            if nearest.is_none() {
                break;
            }
        }
    }
}

fn report(cx: &mut Check, span: Span, nearest: Option<&'static str>) {
    let typed = cx.quote(span);
    let Some(name) = nearest else {
        cx.report(
            span,
            public!("'{}' is not a rule, so it ignores nothing. Use a name from `memls rules`.", typed),
        );
        return;
    };
    // Once the name is corrected, the comment hides that rule's findings, which only a person may decide. So the fix is
    // rated neither safe nor unsafe. That makes it a choice, which `--fix` never applies.
    let fix = Fix::replace(public!("Change to '{}'", name), span, name);
    cx.report(span, public!("'{}' is not a rule, so it ignores nothing. The nearest is {}.", typed, name))
        .fix(fix);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_name_is_shown_with_the_nearest() {
        check_fix(
            &RULE,
            "//- memory/a.md\n<!-- memls-ignore: secret, brokn-link -->\n\
             // < warning: 'brokn-link' is not a rule, so it ignores nothing. The nearest is broken-link.\n\
             Text.\n<!-- memls-ignore-file: all of them -->\n\
             // < warning: 'all' is not a rule, so it ignores nothing. Use a name from `memls rules`.\n",
            Safety::Choice,
            "secret, broken-link",
        );
    }

    #[test]
    fn a_reason_and_an_example_pass() {
        check_marks(
            &RULE,
            "//- memory/a.md\n<!-- memls-ignore: secret, stale-path -- a made-up key, not-real -->\n\
             <!-- memls-ignore: secret secrets here are fake -->\n`<!-- memls-ignore: rule -->`\n",
        );
    }
}
