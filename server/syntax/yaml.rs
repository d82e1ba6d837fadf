//! Single YAML values: what one loads as, and how to write text so that it loads unchanged.
//!
//! A *loader* is a YAML parser that some program reads notes with. `raw` is always a value as it is written after
//! `key: `, with any quotes and comment. A *plain* value is one without quotes.

use std::fmt::Write;

use super::Slice;
use super::text::lines;
use super::words::date_shape;

/// What a YAML parser makes of a value.
#[derive(Debug, PartialEq)]
pub enum Loaded {
    Text(String),
    /// What it is instead of text: "a number", "a list".
    Other(&'static str),
    Fails,
}

/// Whether `raw` is a plain scalar that every loader reads as itself. Most values are, and need no parser.
pub fn is_plain_text(raw: &str) -> bool {
    let reserved = ["true", "false", "null"].iter().any(|word| raw.eq_ignore_ascii_case(word));
    raw.starts_with(char::is_alphabetic)
        && !reserved
        && !raw.ends_with([':', ' '])
        && !raw.contains(": ")
        && !raw.contains(" #")
        && !raw.contains(needs_escape)
}

/// Whether YAML forbids the character in a value, or may read it as a line break or a byte-order mark.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// What the value `raw` of a key loads as, in the strictest of the common loaders.
pub fn load(raw: &str) -> Loaded {
    use yaml_serde::Value;
    if is_plain_text(raw) {
        return Loaded::Text(raw.to_owned());
    }
    // Text in double quotes with no escape in it needs no parser either.
    if let Some(inner) = between(raw, '"')
        && !inner.contains(|c| c == '"' || c == '\\' || needs_escape(c))
    {
        return Loaded::Text(inner.to_owned());
    }
    // Here plain means YAML's style: no quotes, block, list, map, tag or anchor. Unlike a value that passes
    // `is_plain_text`, such a value may still load as something other than itself.
    let is_plain = !raw.starts_with(['"', '\'', '|', '>', '[', '{', '!', '&']);
    let bare = without_comment(raw);
    // PyYAML refuses a tab in a plain value, and a lone `=` or `<<`. The parser used below does not.
    if is_plain && (lines(bare).any(|line| line.text.trim().contains('\t')) || matches!(bare, "=" | "<<")) {
        return Loaded::Fails;
    }
    // The value is loaded under a dummy key. If a second key comes out, `raw` was not a single value.
    let Ok(Value::Mapping(map)) = yaml_serde::from_str::<Value>(&format!("k: {raw}\n")) else {
        return Loaded::Fails;
    };
    match map.into_values().collect::<Vec<_>>().as_mut_slice() {
        [Value::String(text)] if is_plain && let Some(other) = yaml_1_1_type(text) => other,
        [Value::String(text)] => Loaded::Text(std::mem::take(text)),
        [Value::Null] => Loaded::Other("nothing"),
        [Value::Bool(_)] => Loaded::Other("a boolean"),
        [Value::Number(_)] => Loaded::Other("a number"),
        [Value::Sequence(_)] => Loaded::Other("a list"),
        [Value::Mapping(_)] => Loaded::Other("a map"),
        _ => Loaded::Fails,
    }
}

/// Returns what js-yaml or PyYAML make of a plain value that is text in YAML 1.2. They still read the dates and
/// numbers of YAML 1.1, such as `2024-05-04`, `2024-05-04 10:30:00`, `1_000` and `10:30`.
fn yaml_1_1_type(text: &str) -> Option<Loaded> {
    let is_number = text.starts_with(|c: char| c.is_ascii_digit())
        && text.bytes().all(|b| b.is_ascii_digit() || b":_".contains(&b));
    let date_len = "YYYY-MM-DD".len();
    if date_shape(text.before(date_len)).is_none() {
        return is_number.then_some(Loaded::Other("a number"));
    }
    let time = text.after(date_len);
    let is_date = time.is_empty()
        || (time.matches(':').count() >= 2 && time.bytes().all(|b| b"0123456789:.+- TtZ".contains(&b)));
    is_date.then_some(Loaded::Other("a date"))
}

/// Returns the inside of `raw`, if it starts and ends with `quote`.
pub fn between(raw: &str, quote: char) -> Option<&str> {
    raw.strip_prefix(quote)?.strip_suffix(quote)
}

/// A plain value up to its comment.
pub fn without_comment(raw: &str) -> &str {
    // A `#` opens a comment at the start of the value or after white space, but not in `C#`.
    let opens_comment = |&at: &usize| at == 0 || raw.byte(at - 1).is_some_and(|b| b.is_ascii_whitespace());
    memchr::memchr_iter(b'#', raw.as_bytes()).find(opens_comment).map_or(raw, |at| raw.before(at).trim_end())
}

/// The length of the quoted scalar that `raw` opens with, if it closes.
pub fn quoted_len(raw: &str) -> Option<usize> {
    let quote = raw.byte(0).filter(|b| b"\"'".contains(b))?;
    let mut at = 1;
    loop {
        match raw.byte(at)? {
            // A backslash escapes the next byte in double quotes, and `''` is one quote in single quotes.
            b'\\' if quote == b'"' => at += 2,
            b'\'' if quote == b'\'' && raw.byte(at + 1) == Some(b'\'') => at += 2,
            b if b == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// Returns the quoted scalar with its quotes. `None` if `raw` holds anything else but a comment.
pub fn whole_quoted(raw: &str) -> Option<&str> {
    let (quoted, rest) = raw.split_at_checked(quoted_len(raw)?)?;
    let is_comment = rest.starts_with(char::is_whitespace) && rest.trim_start().starts_with('#');
    if rest.is_empty() || is_comment { Some(quoted) } else { None }
}

/// Returns what follows the quote that `raw` opens with. `None` if that quote is closed, is an apostrophe, or has
/// nothing after it.
pub fn after_unclosed_quote(raw: &str) -> Option<&str> {
    let rest = raw.strip_prefix(['"', '\''])?;
    let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    // `'90s` and `'til` start with an apostrophe.
    let is_shortened = word.starts_with(|c: char| c.is_ascii_digit())
        || ["twas", "tis", "til", "em", "cause", "n"].iter().any(|short| word.eq_ignore_ascii_case(short));
    let is_apostrophe = raw.starts_with('\'') && is_shortened;
    // A backslash may hide the closing quote, as in `"C:\"`.
    let is_closed = quoted_len(raw).is_some() || rest.ends_with(raw.before(1));
    if !is_closed && !is_apostrophe && !rest.trim().is_empty() { Some(rest) } else { None }
}

/// Returns the words that the writer of `raw` meant: all of it, without any quotes that enclose the whole.
pub fn as_typed(raw: &str) -> &str {
    if let Some(words) = after_unclosed_quote(raw) {
        return words;
    }
    let raw = whole_quoted(raw).unwrap_or(raw);
    let Some(quote @ ('"' | '\'')) = raw.chars().next() else { return raw };
    let Some(inner) = between(raw, quote) else { return raw };
    // In `"Done" means "merged"` the second quote closes the first.
    // In `"say "hi" first"` it opens an inner quotation, and in `'user's choice'` it is an apostrophe.
    let closes_early = inner.split_once(quote).is_some_and(|(head, tail)| {
        !head.ends_with([' ', '(', '=', '\\'])
            && !tail.starts_with(|c: char| c.is_alphanumeric() || c == quote)
    });
    if closes_early { raw } else { inner }
}

/// Whether a double-quoted value holds a backslash that was meant as one, as in `"C:\new"`.
pub fn has_accidental_escape(quoted: &str) -> bool {
    let mut chars = quoted.char_indices();
    while let Some((at, c)) = chars.next() {
        if c != '\\' {
            continue;
        }
        let mut behind = quoted.before(at).chars().rev();
        let follows_drive = behind.next() == Some(':')
            && behind.next().is_some_and(|c| c.is_ascii_uppercase())
            && behind.next().is_none_or(|c| !c.is_alphanumeric());
        match chars.next().map(|(_, c)| c) {
            // `\n`, `\t` and `\r` are usually meant as escapes, but not after a drive such as `C:`.
            Some('n' | 't' | 'r') if follows_drive => return true,
            // A carriage return is meant only as part of `\r\n`.
            Some('r') if !quoted.after(at + 2).starts_with("\\n") => return true,
            // YAML has these escapes too, but nobody means a bell or a backspace: `\bword` is a regex.
            Some('a' | 'b' | 'e' | 'f' | 'v' | '0' | 'N' | 'L' | 'P') => return true,
            _ => {}
        }
    }
    false
}

/// `text` escaped for the inside of double quotes.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '"' | '\\' => escaped.extend(['\\', c]),
            _ if needs_escape(c) => _ = write!(escaped, "\\u{:04X}", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// Writes `text` as a value or a list item, with quotes only if it needs them.
pub fn scalar(text: &str) -> String {
    // YAML 1.1 reads these words as booleans.
    let is_boolean = ["yes", "no", "on", "off"].iter().any(|word| text.eq_ignore_ascii_case(word));
    // The value may be put in a list such as `[a, b]`, where these marks have a meaning.
    let is_safe = !is_boolean
        && !text.contains([',', '[', ']', '{', '}', '?', '"', '\''])
        && !text.contains(needs_escape);
    if is_safe && load(text) == Loaded::Text(text.to_owned()) { text.to_owned() } else { quoted(text) }
}

/// The lines of a value joined as YAML folds them.
pub fn folded(raw: &str) -> String {
    let parts = lines(raw).map(|line| line.text.trim_matches([' ', '\t']));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_enclosing_quotes_are_delimiters() {
        assert_eq!(as_typed(r#""say "hi" first""#), r#"say "hi" first"#);
        assert_eq!(as_typed("'user's choice'"), "user's choice");
        assert_eq!(as_typed(r#""Done" means "merged""#), r#""Done" means "merged""#);
    }

    #[test]
    fn written_escapes_are_told_from_accidents() {
        assert!(has_accidental_escape(r#""C:\new""#));
        assert!(has_accidental_escape(r#""match \bword""#));
        assert!(!has_accidental_escape(r#""Steps:\none\ttwo \\b \"x\"""#));
    }

    #[test]
    fn a_scalar_is_quoted_only_where_it_must_be() {
        assert_eq!(
            ["db/pool.md", "0001-a.md", "a: b", "12", "no", "a, b"].map(scalar),
            ["db/pool.md", "0001-a.md", "\"a: b\"", "\"12\"", "\"no\"", "\"a, b\""]
        );
    }
}
