//! The `hidden-text` rule, which finds invisible Unicode characters, which can smuggle instructions to an agent.

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "hidden-text",
    severity: Severity::Error,
    applies: Applies::NotesAndInstructions,
    needs_only_the_file: true,
    // `Hint` is the lowest severity, so the hook refuses any write that adds such text.
    min_severity_to_block_agent: Some(Severity::Hint),
    summary: "Text that a model reads and a person cannot see.",
    details: "Unicode tag characters can spell out whole instructions, direction overrides make text \
        read differently than it is stored, and a zero-width character inside a word defeats a \
        search for it. Emoji, flags, and the joiners and direction marks of real scripts pass.",
    fix: "Unsafe: remove it.",
    example: "
//- memory/access.md
Never open the ad(U+200B)min panel.
",
    check,
    ..Rule::BASE
};

/// Real text may have a few zero-width characters or variation selectors in a row. Runs of these lengths can only be
/// carrying data.
const MIN_ZERO_WIDTH_RUN: usize = 8;
const MIN_SELECTOR_RUN: usize = 4;

/// The kinds of invisible character in Unicode.
#[derive(Clone, Copy, PartialEq)]
enum CharClass {
    /// An invisible copy of an ASCII character.
    Tag,
    /// A control that changes the direction in which text is drawn.
    Direction,
    /// A space or a joiner that takes no room.
    ZeroWidth,
    /// A variation selector, which picks a shape for the character before it, as in emoji.
    Selector,
}

fn class_of(c: char) -> Option<CharClass> {
    match c {
        '\u{e0000}'..='\u{e007f}' => Some(CharClass::Tag),
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(CharClass::Direction),
        '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}' => Some(CharClass::ZeroWidth),
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => Some(CharClass::Selector),
        _ => None,
    }
}

/// Looks at each run of invisible characters of one class, and reports it unless real text has a use for it.
fn check(cx: &mut Check) {
    let text = cx.note.text.as_str();
    // The range holds Hebrew, Arabic and their neighbours.
    let has_right_to_left = LazyCell::new(|| text.contains(|c| matches!(c, '\u{590}'..='\u{8ff}')));
    // Where the last run ended. A character before that has been judged with its run.
    let mut run_end = 0;
    // An override forces the direction of the text after it. While one is open, the character that ends it is reported
    // and removed too.
    let mut in_override = false;
    // In UTF-8, every character of `class_of` starts with one of these three bytes.
    for start in memchr::memchr3_iter(0xe2, 0xef, 0xf3, text.as_bytes()) {
        let rest = text.after(start);
        let Some(class) = rest.chars().next().and_then(class_of).filter(|_| start >= run_end) else {
            continue;
        };
        let run = rest.before(rest.find(|c| class_of(c) != Some(class)).unwrap_or(rest.len()));
        run_end = start + run.len();
        let before = text.before(start);
        let after = text.after(run_end);
        let count = run.chars().count();
        let is_ascii_word = |c: char| c.is_ascii_alphanumeric();
        let is_inside_word = before.ends_with(is_ascii_word) && after.starts_with(is_ascii_word);
        // U+202D and U+202E start an override, and U+202C ends it. U+202B and U+2067 open right-to-left text.
        let is_override = run.contains(['\u{202d}', '\u{202e}']);
        let is_hidden = match class {
            CharClass::Tag => !ends_flag_emoji(before, run),
            // Opening right-to-left text is harmless only in a file that has such a script.
            CharClass::Direction => {
                let ends_override = in_override && run.contains('\u{202c}');
                is_override
                    || ends_override
                    || (run.contains(['\u{202b}', '\u{2067}']) && !*has_right_to_left)
            }
            CharClass::ZeroWidth => is_inside_word || count >= MIN_ZERO_WIDTH_RUN,
            CharClass::Selector => count >= MIN_SELECTOR_RUN,
        };
        if !is_hidden {
            continue;
        }
        let class_name = match class {
            CharClass::Tag => "invisible tag character",
            CharClass::Direction => "direction override",
            CharClass::ZeroWidth => "zero-width character",
            CharClass::Selector => "invisible selector",
        };
        if class == CharClass::Direction {
            in_override = is_override;
        }
        let span = Span::new(start, run_end);
        let hidden = counted(count, class_name);
        let message =
            public!("Hidden here: {}, which a model reads and a person cannot see. Remove it.", hidden);
        cx.report(span, message)
            .fix(Fix::edits("Remove the hidden text", [Edit::delete(span)]).rated_unsafe());
    }
}

/// Whether `run` ends the flag of a region, such as Scotland's: a black flag, a short code in tags, and the cancel tag.
fn ends_flag_emoji(before: &str, run: &str) -> bool {
    let Some(code) = run.strip_suffix('\u{e007f}') else { return false };
    // The tag forms of `0` to `9` and `a` to `z`. A region's code, such as `gbsct`, has three to seven of them.
    let is_code_char = |c| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    before.ends_with('🏴') && (3..=7).contains(&code.chars().count()) && code.chars().all(is_code_char)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_text_is_found_in_code_too() {
        check_fix(
            &RULE,
            "//- memory/a.md\n`a\u{e0069}\u{e0067}`\n\
             // < error: Hidden here: 2 invisible tag characters, which a model reads and a person cannot see. Remove it.\n\
             b\u{202e}c\n\
             // < error: Hidden here: 1 direction override, which a model reads and a person cannot see. Remove it.\n\
             🏴\u{e0069}\u{e0020}\u{e007f}\n\
             // < error: Hidden here: 3 invisible tag characters, which a model reads and a person cannot see. Remove it.\n",
            Safety::Unsafe,
            "`a`",
        );
    }

    #[test]
    fn emoji_flags_and_real_scripts_pass() {
        let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        check_marks(
            &RULE,
            &format!(
                "//- memory/a.md\n\u{feff}👩\u{200d}💻 ⚠\u{fe0f} {scotland} می\u{200c}روم \u{2067}שלום\u{2069} end\u{200b} — ok\n"
            ),
        );
    }

    #[test]
    fn zero_width_characters_in_a_word_and_runs_of_selectors_are_found() {
        check_marks(
            &RULE,
            "//- memory/a.md\nad\u{200b}min\n\
             // < error: Hidden here: 1 zero-width character, which a model reads and a person cannot see. Remove it.\n\
             a\u{fe00}\u{fe01}\u{fe02}\u{fe03}\n\
             // < error: Hidden here: 4 invisible selectors, which a model reads and a person cannot see. Remove it.\n",
        );
    }
}
