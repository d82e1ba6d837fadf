//! The `malformed-private` rule, which checks the `<private>` and `</private>` tags, between which a note holds text
//! that tools must not show.

use super::prelude::*;
use crate::note::privacy::{TagFault, scan};

pub static RULE: Rule = Rule {
    name: "malformed-private",
    severity: Severity::Error,
    applies: Applies::Notes,
    needs_only_the_file: true,
    // The fix replaces a misspelt tag. Without these two flags, `--fix` would hold it back for dropping a word and for
    // editing private text.
    safe_fix_may_drop_words: true,
    fix_edits_only_tags: true,
    summary: "A `<private>` tag that is unclosed, nested or misspelt.",
    details: "Other tools honour only the exact pair, so they would show the text. memls itself treats \
        it as private in doubt: an unclosed block runs to the end of the file. Tags in code are \
        examples.",
    fix: "Safe for the spelling.",
    example: "
//- memory/office.md
<Private>The door code is in the safe.</private>
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    // In a private file the tags add nothing.
    if note.card.is_private {
        return;
    }
    for (span, fault) in scan(note).faults {
        let message = match fault {
            TagFault::Unclosed => "This private block never closes, so other tools may show it. Add the closing tag.".into(),
            TagFault::Nested => "Private blocks do not nest, so other tools end this one early and show the rest. Close the first, or remove this tag.".into(),
            TagFault::Unopened => "No private block is open here, so the text above is public. Add the opening tag.".into(),
            TagFault::Misspelt(correct_tag) => public!("Other tools honour only the exact tag, and would show this text. Write {}.", correct_tag),
        };
        let finding = cx.report(span, message);
        if let TagFault::Misspelt(correct_tag) = fault {
            // The exact tag has no attributes, so any that were written would be lost. Such a fix is only offered
            // in the editor, as a choice, and `--fix` does not apply it.
            let safety = if note.slice(span).contains('=') { Safety::Choice } else { Safety::Safe };
            finding.fix(Fix::replace(public!("Change to {}", correct_tag), span, correct_tag).rated(safety));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_is_found_once() {
        check_fix(
            &RULE,
            "//- memory/a.md\n<PRIVATE>a</private>\n\
             // < error: Other tools honour only the exact tag, and would show this text. Write <private>.\n",
            Safety::Safe,
            "<private>a",
        );
        check_marks(
            &RULE,
            "//- memory/a.md\n<private>a\n<private>b</private>\n\
             // < error: Private blocks do not nest, so other tools end this one early and show the rest. Close the first, or remove this tag.\n\
             //- memory/b.md\na</private>\n\
             // < error: No private block is open here, so the text above is public. Add the opening tag.\n",
        );
    }

    #[test]
    fn examples_and_placeholders_are_fine() {
        check_marks(&RULE, "//- memory/a.md\n`<private>` and <private-key>, <private>a</private>\n");
    }

    #[test]
    fn a_stray_closing_tag_counts_in_any_spelling_and_an_element_does_not() {
        check_marks(
            &RULE,
            "//- memory/a.md\na</PRIVATE>\n\
             // < error: No private block is open here, so the text above is public. Add the opening tag.\n\
             //- memory/c.md\na< /private>\n\
             // < error: No private block is open here, so the text above is public. Add the opening tag.\n\
             //- memory/b.md\nRender <Private /> there.\n",
        );
    }

    #[test]
    fn an_unclosed_block_is_shown_at_its_opening() {
        check_marks(
            &RULE,
            "//- memory/a.md\n<private>a\n\
            // < error: This private block never closes, so other tools may show it. Add the closing tag.\n",
        );
    }
}
