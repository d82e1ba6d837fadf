//! Hides the values in a host's settings that are not memls's own, before a diff shows them. Any of them may be a
//! credential, and no pattern knows them all.
//!
//! `"args": ["--key", "abc"]` is shown as `"args": ["********", "********"]`, while the lines that memls adds stay
//! readable.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{MASKED, PublicText};
use crate::host::{HOSTS, Host};
use crate::syntax::paths::{is_markdown, name_of, parent_of};
use crate::syntax::{Slice, Span};

/// A string, a comment or a bare word of JSON, TOML or git's settings. All else is punctuation.
static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let strings = r#"(?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'[^'\n]*'"#;
    Regex::new(&format!(r"{strings}|(?s:/\*.*?\*/)|(?://|[#;])[^\r\n]*|[^\s{{}}\[\],:=]+")).ok()
});

/// Whether the file is one of the settings files that `init` edits. That is a host's file of hooks or of MCP servers
/// (which its `Wiring` names), any other file in a host's folder such as `.claude`, or git's `config`.
fn is_settings(path: &Path) -> bool {
    let name = name_of(path);
    let folder = name_of(parent_of(path));
    let is_named_by = |host: &Host| host.wiring.as_ref().is_some_and(|wiring| wiring.names_settings(path));
    let belongs_to_host = HOSTS.iter().any(|host| host.folder == folder || is_named_by(host));
    // Markdown in a host's folder, such as `.claude/CLAUDE.md`, holds instructions and no settings.
    (belongs_to_host && !is_markdown(name)) || name == "config"
}

/// Returns the two sides of a change to the file at `path`. Any file but a host's settings stays as it is.
pub fn hide(path: &Path, old: PublicText, new: PublicText) -> [PublicText; 2] {
    if is_settings(path) { masked(&old, &new).map(|text| PublicText(text.into())) } else { [old, new] }
}

/// Masks each value and comment that the change leaves alone. What it adds or removes is memls's own.
fn masked(old: &str, new: &str) -> [String; 2] {
    // For each value, how many more times the new text has it than the old. At 0, the change left it alone.
    let mut surplus: BTreeMap<&str, isize> = BTreeMap::new();
    for (text, count_change) in [(old, -1), (new, 1)] {
        for value in values(text) {
            *surplus.entry(value.of(text)).or_default() += count_change;
        }
    }
    [old, new].map(|text| {
        let mut shown = String::new();
        let mut copied_to = 0;
        for value in values(text).filter(|value| surplus.get(value.of(text)) == Some(&0)) {
            let quote = if value.of(text).starts_with('"') { "\"" } else { "" };
            // A masked value keeps its line breaks, so that the diff's line numbers stay right.
            let breaks = "\n".repeat(value.of(text).matches('\n').count());
            shown.extend([Span::new(copied_to, value.start()).of(text), quote, MASKED, &breaks, quote]);
            copied_to = value.end();
        }
        shown + text.after(copied_to)
    })
}

/// Returns the tokens that may hold a credential: all but keys, table names, `true`, `false` and `null`.
fn values(text: &str) -> impl Iterator<Item = Span> {
    let tokens = TOKEN.iter().flat_map(|token| token.find_iter(text)).map(|found| Span::from(found.range()));
    tokens.filter(|&token| {
        !is_key_or_table_name(text, token) && !["true", "false", "null"].contains(&token.of(text))
    })
}

/// Whether the token is a key or a table's name. A key is followed by `:` or `=`, and a table's name opens a line
/// such as `[servers.docs]`.
fn is_key_or_table_name(text: &str, token: Span) -> bool {
    let is_space = [' ', '\t'];
    let (before, after) = (text.before(token.start()).trim_end_matches(is_space), text.after(token.end()));
    // U+FEFF is the byte-order mark, which may stand before the first line.
    let starts_line = |before: &str| before.is_empty() || before.ends_with(['\n', '\u{feff}']);
    let is_table = before.ends_with('[')
        && starts_line(before.trim_end_matches('['))
        // A line that opens an array, as `["--key"]` does, names no table.
        && token.of(text).starts_with(char::is_alphabetic);
    let may_be_key = starts_line(before) || before.ends_with(['{', ',']);
    is_table || (may_be_key && after.trim_start_matches(is_space).starts_with([':', '=']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_keys_and_the_change_itself_are_shown() {
        for (old, shown) in [
            (
                r#"{"docs": {"args": ["--key", "wal\"nut"], "pin": 1999, "on": true}} // walnut"#,
                r#"{"docs": {"args": ["*", "*"], "pin": *, "on": true}} *"#,
            ),
            (
                "[servers.docs]\nenv = { A = 'walnut' } # walnut\nb = \"\"\"\nwal = nut\"\"\"",
                "[servers.docs]\nenv = { A = * } *\nb = \"*\n\"",
            ),
            ("[remote \"origin\"]\n\turl = https://walnut@host/a", "[remote \"*\"]\n\turl = *:*"),
        ] {
            let (added, shown) = ("\ncommand = \"memls\"\n", shown.replace('*', MASKED));
            assert_eq!(masked(old, &format!("{old}{added}")), [shown.clone(), shown + added]);
        }
    }
}
