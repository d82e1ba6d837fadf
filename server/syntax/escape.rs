//! Escapes a user's text for each place it is written to: a terminal, a shell command, Markdown or a link. The text
//! then stays plain text there, and cannot become a command, a link or an import.
//!
//! An *import* is `@path`, which makes an agent load that file along with the one that names it.

use std::borrow::Cow;
use std::fmt::Write;

use percent_encoding::percent_decode_str;

use super::text::{Slice, one_line};

/// Whether the character shows as nothing, or changes how the text around it is shown.
/// These are the zero-width spaces, the line and paragraph separators, the marks that set the direction of text, and
/// Unicode's tag characters.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// Spells out control characters, line breaks included, for a terminal or a message.
pub fn controls(text: &str) -> Cow<'_, str> {
    // A tab is harmless, and stays.
    let needs_escape = |c: char| (c.is_control() && c != '\t') || is_invisible(c);
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// Like `controls`, for text of several lines.
pub fn controls_in_lines(text: &str) -> String {
    let lines = text.split('\n').map(|line| controls(line.strip_suffix('\r').unwrap_or(line)));
    lines.collect::<Vec<_>>().join("\n")
}

/// Returns the text as one word of a POSIX shell.
pub fn shell_word(text: &str) -> String {
    // The one thing that cannot be quoted is a NUL, which no argument can hold either.
    shlex::try_quote(&text.replace('\0', "")).map(Cow::into_owned).unwrap_or_default()
}

/// Like `shell_word`, and a name that starts with a dash is not taken for a flag.
pub fn shell_path(path: &str) -> String {
    if path.starts_with('-') { shell_word(&format!("./{path}")) } else { shell_word(path) }
}

/// Returns one line of Markdown that can open no link, import, tag or comment. Closed code spans stay as they are.
pub fn inline(text: &str) -> String {
    let text = one_line(&text.replace(char::is_control, " "));
    // Some agents follow an import even inside a code span. So if the text has one that may leave its folder, such as
    // `@../a`, `@~/a` or `@/a`, code spans are escaped like the rest.
    let has_outward_import = [" @.", " @~", " @/"].iter().any(|start| text.contains(start));
    // Code spans are left alone only if they are simple to find: single backticks, all in pairs.
    let keeps_code_spans =
        text.matches('`').count().is_multiple_of(2) && !text.contains("``") && !has_outward_import;
    let mut escaped = String::with_capacity(text.len());
    let mut in_code = false;
    for (at, c) in text.char_indices() {
        let before = text.before(at);
        let after = text.after(at + c.len_utf8());
        match c {
            '`' if keeps_code_spans => in_code = !in_code,
            _ if in_code => {}
            '[' | ']' | '`' => escaped.push('\\'),
            // A backslash would otherwise escape the punctuation after it, or whatever is written after this text.
            '\\' if after.chars().next().is_none_or(|next| next.is_ascii_punctuation()) => escaped.push('\\'),
            '@' if may_open_import(before, after) => escaped.push('\\'),
            // `mem:name` is a link in the notes of the Serena tool.
            ':' if before.ends_with("mem") && after.starts_with(char::is_alphanumeric) => escaped.push('\\'),
            '<' if may_open_tag(after) => {
                escaped.push_str("&lt;");
                continue;
            }
            _ => {}
        }
        escaped.push(c);
    }
    // The placeholder of a redacted secret, `<REDACTED:name>`, is memls's own and must stay recognisable.
    escaped.replace("&lt;REDACTED:", "<REDACTED:")
}

/// Whether an `@` between `before` and `after` could be read as an `@path` import. An agent parses the Markdown
/// first, so an import can start after a mark such as `**` as well as after a space.
fn may_open_import(before: &str, after: &str) -> bool {
    let starts_word = before.chars().next_back().is_none_or(|last| " *_~`[]>\\".contains(last));
    starts_word && after.starts_with(|next| next != ' ')
}

/// Whether a `<` with this text after it could be read as a tag. `a < b` is no tag, but memls reads `< private >` as
/// a misspelt `<private>`, the tag that marks private text.
fn may_open_tag(after: &str) -> bool {
    const MAX_TAG_BYTES: usize = 120;
    let is_one_word = |inner: &str| !inner.trim_matches([' ', '/', '\\']).contains(' ');
    let has_name_at_once = !after.starts_with(' ') && !after.is_empty();
    has_name_at_once
        || after.before(MAX_TAG_BYTES).split_once('>').is_some_and(|(inner, _)| is_one_word(inner))
}

/// Like `inline`, for a cell of a table.
pub fn cell(text: &str) -> String {
    inline(text).replace('|', "\\|")
}

/// Escapes all markup, for text that an editor renders. Unlike `inline`, it also disables emphasis and code spans.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in controls(text).chars() {
        if "\\`*_[]<>#|!~&".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Escapes a path for use as the destination of a link.
pub fn destination(path: &str) -> String {
    let mut escaped = String::with_capacity(path.len());
    for c in path.chars() {
        if c.is_ascii_control() || " \"#%()<>?[]\\`|:&".contains(c) {
            let _ = write!(escaped, "%{:02X}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Decodes escapes such as `%20`. Returns `text` as it is if the result would not be UTF-8.
pub fn percent_decoded(text: &str) -> Cow<'_, str> {
    if !text.contains('%') {
        return text.into();
    }
    percent_decode_str(text).decode_utf8().unwrap_or(text.into())
}

/// Replaces each unpaired surrogate in JSON, such as `\ud83d` alone, with U+FFFD. JavaScript programs can send these,
/// but no Rust string can hold one. The replacement is one UTF-16 unit too, so columns still hold.
pub fn without_lone_surrogates(json: &str) -> String {
    let code_unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        let escape = rest.after(at);
        // One `\uXXXX` is 6 bytes long, a pair 12, and any other escape 2 characters.
        let (replacement, len) = match (code_unit(escape), escape.get(6..).and_then(code_unit)) {
            // A high and a low surrogate make a pair, which stays.
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (None, 12),
            (Some(0xd800..0xe000), _) => (Some("\\ufffd"), 6),
            _ => (None, escape.ceil_char_boundary(2)),
        };
        repaired.extend([rest.before(at), replacement.unwrap_or(escape.before(len))]);
        rest = escape.after(len);
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_forge_a_link_a_row_or_a_tag() {
        assert_eq!(inline("a](x.md)\n- [b <private>"), r"a\](x.md) - \[b &lt;private>");
        assert_eq!(inline("use `v[0]` if a < b"), "use `v[0]` if a < b");
        assert_eq!(cell("a | b"), r"a \| b");
        assert_eq!(destination("my (old) note.md"), "my%20%28old%29%20note.md");
    }

    #[test]
    fn text_cannot_forge_an_import() {
        assert_eq!(inline("@a.md, @../.env and **@b.md**"), r"\@a.md, \@../.env and **\@b.md**");
        assert_eq!(inline(r"[@a.md \@b.md"), r"\[\@a.md \\\@b.md");
        assert_eq!(inline("run `cat @../.env now`"), r"run \`cat \@../.env now\`");
        assert_eq!(inline("see mem:pool, < /private >"), r"see mem\:pool, &lt; /private >");
        let healthy = "mail ops@shop.test @ noon, run `npm i @types/node` if a < b or c > d";
        assert_eq!(inline(healthy), healthy);
    }

    #[test]
    fn a_path_is_one_word_whatever_it_holds() {
        assert_eq!(
            ["memory/a.md", "a b.md", "-f.md"].map(shell_path),
            ["memory/a.md", "'a b.md'", "./-f.md"]
        );
        for path in ["it's $(x).md", "~/é.md", "`x`;\"y\"!.md", "a\nb\\*.md", "#{a,b}"] {
            let script = format!("printf %s {}", shell_path(path));
            assert_eq!(shlex::split(&script).unwrap(), ["printf", "%s", path]);
        }
    }

    #[test]
    fn controls_cannot_reach_a_terminal() {
        assert_eq!(controls("a\x1b[31m\n\u{202e}"), r"a\u{1b}[31m\n\u{202e}");
    }
}
