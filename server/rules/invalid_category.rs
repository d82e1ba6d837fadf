//! The `invalid-category` rule, which finds an unknown category. In the dialect of the ConKeeper memory tool, a
//! comment such as `<!-- @category: bugfix -->` gives the category of the bullet or paragraph above it, which
//! ConKeeper calls an entry.

use super::prelude::*;
use crate::note::comments::{entry_above, markers};

pub static RULE: Rule = Rule {
    name: "invalid-category",
    severity: Severity::Error,
    applies: Applies::Notes,
    needs_only_the_file: true,
    summary: "An `@category` that is not one of the known ones.",
    details: "A search by category never finds the entry. The categories are `decision`, `pattern`, \
        `bugfix`, `convention` and `learning`; in a `*-retro.md` file also `efficiency`, \
        `quality`, `ux`, `knowledge` and `architecture`; and any under `[vocabulary]`.",
    fix: "Safe for letter case. Otherwise a choice, ranked by spelling and by the entry's words.",
    example: "
//- .claude/memory/patterns.md
- Fixed the double charge on retry
<!-- @category: bug -->
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { note, settings, .. } = *cx;
    // Most notes have no such comment.
    if !note.card.has_category {
        return;
    }
    let built_in = conkeeper::categories(&note.card);
    let mut valid: Vec<&str> = vocabulary::words(&built_in).collect();
    valid.extend(settings.categories.iter().map(String::as_str));
    for marker in markers(note).filter(|marker| marker.key == "category" && !valid.contains(&marker.value)) {
        let span = note.span_of(marker.value);
        let change_to =
            |word| Fix::replace(public!("Change to '{}'", PublicText::from_outside(word)), span, word);
        let fixes = match valid.iter().find(|word| word.eq_ignore_ascii_case(marker.value)) {
            Some(&word) => vec![change_to(word).rated_safe()],
            // The categories are ranked only if an editor has asked for the fixes at this span.
            None => cx.choices_if_editor_asks(span, || {
                let entry = note.slice(entry_above(note, span.start()));
                likeliest_first(&valid, marker.value, entry).into_iter().map(change_to)
            }),
        };
        let name = cx.quote(span);
        let choices = PublicText::from_outside(valid.join(", "));
        let fault = public!("'{}' is not a category, so no search by category finds this entry.", name);
        let message = public!("{} Use one of: {}.", fault, choices);
        cx.report(span, message).fixes(fixes);
    }
}

/// Ranks the categories by how like `typed` they are spelt. The category that the words of `entry` suggest, such as
/// `decision` for "We chose Redis", scores at least `NEAR_MISS` out of 1, so that only a closer spelling beats it.
fn likeliest_first<'a>(valid: &[&'a str], typed: &str, entry: &str) -> Vec<&'a str> {
    const NEAR_MISS: f64 = 0.8;
    let suggested = conkeeper::suggested_category(entry);
    let score = |word: &str| likeness(typed, word).max(if Some(word) == suggested { NEAR_MISS } else { 0.0 });
    let mut ranked = valid.to_vec();
    ranked.sort_by(|a, b| score(b).total_cmp(&score(a)));
    ranked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_has_one_answer_and_the_rest_are_ranked() {
        check_fix(
            &RULE,
            "//- memory/a.md\n<!-- @category: Pattern -->\n\
             //              ^^^^^^^ error: 'Pattern' is not a category, so no search by category finds this entry. Use one of: decision, pattern, bugfix, convention, learning.\n",
            Safety::Safe,
            ": pattern -->",
        );
        check_fix(
            &RULE,
            "//- memory/a.md\n- We chose Redis\n  <!-- @category: x -->\n\
             // < error: 'x' is not a category, so no search by category finds this entry. Use one of: decision, pattern, bugfix, convention, learning.\n",
            Safety::Choice,
            ": decision -->",
        );
        check_fix(
            &RULE,
            "//- memory/a.md\n- We chose Redis\n<!-- @category: lerning -->\n\
             // < error: 'lerning' is not a category, so no search by category finds this entry. Use one of: decision, pattern, bugfix, convention, learning.\n",
            Safety::Choice,
            ": learning -->",
        );
    }

    #[test]
    fn examples_retro_values_and_other_comments_are_fine() {
        check_marks(
            &RULE,
            "//- memory/a-retro.md\n<!-- @category: ux -->\n`<!-- @category: x -->`\n<!-- @owner: x -->\n",
        );
    }
}
