//! Finds where a value that may be a credential starts and ends, among the quotes, brackets and punctuation around
//! it. `rest` is always the text from the value on, such as what follows `password: `.

use crate::syntax::Slice;

/// The marks around a value, which say how likely it is to be a literal one.
#[derive(Clone, Copy, PartialEq)]
pub enum Enclosure {
    None,
    Quotes,
    /// Code spans and emphasis, which hold names as often as values.
    Markup,
    /// Brackets, which mostly hold a placeholder or a remark.
    Brackets,
}

/// Each opening mark, with the characters that can close it.
const ENCLOSURES: [(&str, &str, Enclosure); 16] = [
    ("\"", "\"”", Enclosure::Quotes),
    ("'", "'’", Enclosure::Quotes),
    ("“", "”“\"", Enclosure::Quotes),
    ("”", "”", Enclosure::Quotes),
    ("„", "“”", Enclosure::Quotes),
    ("‘", "’'", Enclosure::Quotes),
    ("«", "»", Enclosure::Quotes),
    ("「", "」", Enclosure::Quotes),
    ("`", "`", Enclosure::Markup),
    ("**", "*", Enclosure::Markup),
    ("<code>", "<", Enclosure::Markup),
    ("(", ")", Enclosure::Brackets),
    ("[", "]", Enclosure::Brackets),
    ("<", ">", Enclosure::Brackets),
    ("{", "}", Enclosure::Brackets),
    ("（", "）", Enclosure::Brackets),
];

/// Whether `c` is a space within a line, of any width.
pub fn is_space(c: char) -> bool {
    // U+200B is the zero-width space, which Unicode does not count as white space.
    (c.is_whitespace() && c != '\n' && c != '\r') || c == '\u{200b}'
}

/// Whether `c` is on a keyboard for the Latin alphabet, whose accented letters end at U+0250. Any other character
/// ends a value, as Chinese or Japanese prose follows one with no space between.
pub fn is_typable(c: char) -> bool {
    c.is_ascii_graphic() || "£€§".contains(c) || (c.is_alphabetic() && c < '\u{250}')
}

/// Returns the value that `rest` starts with, and what encloses it.
pub fn leading_value(rest: &str) -> (&str, Enclosure) {
    let Some(&(opening, closing, enclosure)) = ENCLOSURES.iter().find(|(mark, ..)| rest.starts_with(mark))
    else {
        return (bare_word(rest), Enclosure::None);
    };
    let mut inner = rest.after(opening.len());
    // French puts a space inside its quotes.
    if opening == "«" {
        inner = inner.trim_start_matches(is_space);
    }
    // Markup or brackets may hold a quoted value, as in `**"value"**`.
    let is_quoted_again = inner.starts_with(['"', '\'', '`', '“']) && !closing.contains(inner.before(1));
    if is_quoted_again && enclosure != Enclosure::Quotes {
        return leading_value(inner);
    }
    let word = inner.split(char::is_whitespace).next().unwrap_or_default();
    // A closing mark with a letter or digit after it is a part of the value, as in `'it's4me'`. A closing mark right
    // after the opening mark always closes, and the value is then empty, as in `""`.
    let closes = |&(at, mark): &(usize, &str)| {
        at == 0 || !word.after(at + mark.len()).starts_with(|c: char| c.is_ascii_alphanumeric())
    };
    match word.match_indices(|c| closing.contains(c)).find(closes) {
        Some((end, _)) => (word.before(end), enclosure),
        // The quotes hold several words, as in `"hunter2 on staging"`. The first word counts as an unquoted value.
        None if enclosure == Enclosure::Quotes => (bare_word(word), Enclosure::None),
        // Several words in brackets or markup are likely a remark, so the first word counts as `Brackets`. A password
        // in brackets is reported only if it looks strong.
        None => (bare_word(word), Enclosure::Brackets),
    }
}

/// Returns the unquoted value that `rest` starts with, without the punctuation of the sentence.
/// A password may hold nearly any mark, so a mark ends it only where what follows shows that it is over.
fn bare_word(rest: &str) -> &str {
    let ends_value = |&(at, c): &(usize, char)| {
        let next = rest.after(at + c.len_utf8());
        let goes_on = next.starts_with(|c: char| c.is_ascii_alphanumeric());
        match c {
            '`' => true,
            '"' | '\'' => !goes_on,
            // In pasted JSON, `\"` or `\n` follows the value.
            '\\' => !goes_on || next.starts_with(['n', 'r', 't']),
            // A comma or a semicolon ends it before a space, a quote or the next field, but not in `ab,cd12`.
            ',' | ';' => {
                !next.starts_with(is_typable) || next.starts_with(['"', '\'']) || starts_field(next, c)
            }
            '&' => starts_field(next, c),
            // A closing tag, or `<br>`.
            '<' => next.starts_with('/') || next.starts_with("br"),
            // White space ends it, and so does a character that is on no Latin keyboard, as Chinese or Japanese prose
            // follows a value with no space between.
            _ => !is_typable(c),
        }
    };
    let mut word = rest.before(rest.char_indices().find(ends_value).map_or(rest.len(), |(at, _)| at));
    // A value that is cut short, as in `sk-abc...`, is only an example.
    if word.contains("...") {
        return "";
    }
    // Drop the punctuation at the end, and any bracket that was opened before the value, as in `(password: x).`
    loop {
        word = word.trim_end_matches(['.', ':', ',', ';', '*', '|']);
        let is_unopened = |&&(open, close): &&(char, char)| word.ends_with(close) && !word.contains(open);
        match [('(', ')'), ('[', ']'), ('{', '}')].iter().find(is_unopened) {
            Some((_, close)) => word = word.trim_end_matches(*close),
            None => return word,
        }
    }
}

/// Whether another `name=value` follows `separator`, as in a query or a connection string.
fn starts_field(next: &str, separator: char) -> bool {
    const MAX_NAME_BYTES: usize = 48;
    // A connection string's names may have spaces, as in `;Initial Catalog=shop`.
    let in_name =
        |c: char| c.is_ascii_alphanumeric() || "_-.[]".contains(c) || (c == ' ' && separator == ';');
    next.before(MAX_NAME_BYTES).trim_start_matches(in_name).starts_with(['=', ':'])
}
