//! The `elided-content` rule, which finds a placeholder such as `[rest of the file unchanged]`, which an agent wrote
//! in place of the text when it rewrote a file.

use std::sync::LazyLock;

use regex::Regex;

use super::examples::{is_shown_as_example, text_above};
use super::prelude::*;
use crate::syntax::text::{after_bullet, line_at, lines_with};
use crate::syntax::words::words;

pub static RULE: Rule = Rule {
    name: "elided-content",
    severity: Severity::Error,
    applies: Applies::NotesAndInstructions,
    needs_only_the_file: true,
    summary: "A placeholder such as \"rest of the file unchanged\", saved in place of the text.",
    details: "An agent that rewrites a file may abbreviate parts, which are then gone. A placeholder is a comment, or \
        a line of its own in brackets or with an ellipsis. Code, quotations, templates and sentences about \
        placeholders pass.",
    fix: "None: restore the text from version control, then remove the placeholder.",
    example: "
//- CLAUDE.md
# House rules
- Prefer tabs in Makefiles.

[... remaining sections unchanged ...]
",
    check,
    ..Rule::BASE
};

/// Every placeholder has a bracket, an ellipsis or the start of a comment, so only lines with one are looked at. Two
/// patterns are quicker than one, whose search would stop at each dot and slash.
static MARKS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| [r"[\[(]", r"…|\.\.\.|<!--|//"].into_iter().flat_map(Regex::new).collect());

/// Reports each line or HTML comment that is a placeholder, unless it is code or is shown as an example.
fn check(cx: &mut Check) {
    let note = cx.note;
    // A template is meant to hold placeholders.
    if note.card.is_template() {
        return;
    }
    let lines = MARKS.iter().flat_map(|marks| lines_with(&note.text, note.body_start(), marks));
    let lines = lines.filter_map(|line| {
        let text = after_bullet(line.text).unwrap_or(line.text).trim_start_matches('#').trim();
        let span = note.span_of(text);
        // Code is left out, and so are comments, which are gathered below.
        (is_placeholder(text) && note.markdown.is_prose(span.start())).then_some(span)
    });
    let comments = note.markdown.comments.iter().copied().filter(|&span| is_placeholder(note.slice(span)));
    for span in lines.chain(comments).collect::<BTreeSet<Span>>() {
        let line = line_at(&note.text, span.start());
        let is_indented_code = line.indent() >= 4 && after_bullet(line.text).is_none();
        // A remark such as `(rest of the file unchanged)` right below a code block is about the quoted file, and does
        // not stand for text of this note.
        let is_about_code = note.slice(span).trim_start_matches(['*', '_']).starts_with('(')
            && text_above(note, line).next().is_some_and(|above| above.text.trim() == "```");
        if !is_indented_code && !is_about_code && !is_shown_as_example(note, line) {
            let message = "This placeholder stands where text was left out, so the agent no longer has that text. Restore it from an earlier version.";
            cx.report(span, message);
        }
    }
}

/// Every placeholder has one of these words, so text without any need not be matched against the patterns.
const KEYWORDS: [&str; 11] = [
    "rest",
    "remain",
    "previous",
    "existing",
    "other",
    "earlier",
    "original",
    "prior",
    "same",
    "unchanged",
    "else",
];
/// This constant and the next four are the pieces of the patterns. "Rest of the file unchanged below" is `QUALIFIER`,
/// `WHOLE_FILE`, `UNCHANGED` and `POSITION`. `PART` has the nouns for less than a whole file.
const QUALIFIER: &str = "(rest of|remainder of|remaining|previous|existing|other|earlier|original|prior)";
const WHOLE_FILE: &str = "(file|document|documentation|doc|note|contents?|sections?|md)";
const PART: &str =
    "(entries|notes|memory|memories|index|text|lines|rules|instructions|guidelines|list|items|code|log)";
const UNCHANGED: &str = "((remains?|stays?|is|are|continues?|kept|left) )?(exactly )?\
    (unchanged|(the )?same( as before)?|as before|as is|preserved|intact|omitted|truncated)|continues?|follows?|remains?";
const POSITION: &str = "( (here|above|below|for brevity)| (until|up to|through|from) .*)?";

/// The phrases of a placeholder. The vaguer the phrase, the more clearly it must be set off to count.
struct Patterns {
    /// A phrase that counts in any brackets, in a comment or with an ellipsis: "rest of the file unchanged".
    whole_file: Regex,
    /// A phrase for which parentheses alone are not enough: "other entries unchanged".
    part: Regex,
    /// A phrase that counts only with an ellipsis: "existing content".
    bare: Regex,
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    // This makes a pattern match a whole phrase, which may open with filler words and end with a `POSITION`.
    let whole =
        |pattern: String| Regex::new(&format!("^(keep |all |the |your )*({pattern}){POSITION}$")).ok();
    // Up to four words may come between the qualifier and the noun, as in "rest of the deploy notes".
    let subject = |nouns: &str| format!("{QUALIFIER}( [a-z0-9]+){{0,4}} ({nouns})");
    let any_subject = subject(&format!("{WHOLE_FILE}|{PART}"));
    Some(Patterns {
        whole_file: whole(format!("{} ({UNCHANGED})", subject(WHOLE_FILE)))?,
        part: whole(format!("({any_subject}|rest|everything else|contents?) ({UNCHANGED})"))?,
        bare: whole(format!("{any_subject}|unchanged|unchanged ({WHOLE_FILE}|{PART})|same as before"))?,
    })
});

/// Whether all of `text` is a placeholder: one of the `Patterns`, in brackets, in a comment or with an ellipsis.
fn is_placeholder(text: &str) -> bool {
    /// A placeholder is a short phrase, so longer text is not matched.
    const MAX_LEN: usize = 160;
    if text.len() > MAX_LEN {
        return false;
    }
    let has_ellipsis = text.contains("...") || text.contains('…');
    let text = text.trim_matches(['*', '_', '.', '…', ' ']);
    let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    // Square brackets and comments set a phrase off more clearly than parentheses, which prose uses too.
    let clearly_marked =
        between("[", "]").or_else(|| between("<!--", "-->")).or_else(|| text.strip_prefix("//"));
    let Some(inner) = clearly_marked.or_else(|| between("(", ")")).or(has_ellipsis.then_some(text)) else {
        return false;
    };
    // A link or a quotation is not a placeholder.
    if inner.contains(['[', ']']) || inner.trim_start().starts_with(['"', '\'', '“', '`', '|']) {
        return false;
    }
    let phrase = words(inner).collect::<Vec<_>>().join(" ").to_lowercase();
    // "Keep the rest of the file unchanged" is an instruction.
    let is_instruction = phrase.starts_with("keep ") && !has_ellipsis;
    if is_instruction || !KEYWORDS.iter().any(|keyword| phrase.contains(keyword)) {
        return false;
    }
    let Some(patterns) = PATTERNS.as_ref() else { return false };
    patterns.whole_file.is_match(&phrase)
        || ((has_ellipsis || clearly_marked.is_some()) && patterns.part.is_match(&phrase))
        || (has_ellipsis && patterns.bare.is_match(&phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_found_in_every_wrapping() {
        let mark = "// < error: This placeholder stands where text was left out, so the agent no longer has that text. Restore it from an earlier version.";
        for line in [
            "[... remaining sections unchanged ...]",
            "[Rest of the document continues as before...]",
            "[Previous content remains exactly the same until \"Builds\"]",
            "[Rest of CLAUDE.md unchanged]",
            "<!-- rest of the file stays the same -->",
            "Tuesdays. <!-- ... existing content ... -->",
            "*(rest of file unchanged)*",
            "... (everything else remains the same)",
            "- [Other entries unchanged]",
            "## … existing sections …",
            "# ... existing code ...",
        ] {
            check_marks(&RULE, &format!("//- CLAUDE.md\nUse tabs.\n\n{line}\n{mark}\n"));
        }
        assert!(is_placeholder("// ... keep existing code"));
    }

    #[test]
    fn code_and_prose_about_placeholders_pass() {
        for text in [
            "```\n[... rest of the file unchanged ...]\n<!-- ... existing content ... -->\n```",
            "Code:\n\n    ... existing code ...",
            "`[rest of the file unchanged]`",
            "\"... rest of the file unchanged ...\"",
            "> [rest of the file unchanged]",
            "Never write [rest of the file unchanged] in a note.",
            "Never leave placeholders such as:\n- [existing content unchanged]\n- ... existing code ...",
            "Rest of the file unchanged.",
            "```\nx = 1\n```\n(rest of the file unchanged)",
            "(other rules unchanged)",
            "<!-- Keep the rest of the file unchanged -->",
            "<!-- Existing content is preserved by the generator -->",
            "- [Rest of the documentation...](https://example.com)",
            "[Previous section]",
        ] {
            check_marks(&RULE, &format!("//- memory/a.md\n{text}\n"));
        }
    }
}
