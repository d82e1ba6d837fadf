//! Secrets that show only once a front-matter value is decoded: escapes and wrapped lines hide them from
//! a scan of the text as written.
//!
//! In `name: "ghp\x5f…"`, for example, YAML reads `\x5f` as the underscore of a GitHub token.

use super::Note;
use crate::secrets::{Scanner, Secret, merged};
use crate::syntax::Slice;
use crate::syntax::front_matter::Scalar;

/// Returns the secrets of the front matter's encoded values, some of which `note.secrets` may have already.
pub(super) fn scan(note: &Note, scanner: &Scanner) -> Vec<Secret> {
    let fields = note.front.fields.iter().enumerate();
    // YAML changes a value only at an escape, a line break, or the `''` that stands for one quote.
    let is_encoded = |raw: &str| raw.contains(['\\', '\n', '\r']) || raw.contains("''");
    let mut secrets = Vec::new();
    for (index, field) in fields.filter(|(_, field)| is_encoded(note.slice(field.raw))) {
        for value in note.front.values(&note.text, index) {
            secrets.extend(in_value(note, note.slice(field.key), &value, scanner));
        }
    }
    secrets
}

/// Scans the decoded value, and returns where its secrets lie in the text as written. Returns none if the scan of the
/// whole note has found them all.
fn in_value(note: &Note, key: &str, value: &Scalar, scanner: &Scanner) -> Vec<Secret> {
    const MAX_KEY_BYTES: usize = 64;
    // The key is scanned too, as it may be what makes the value a password.
    let entry = format!("{}: {}", key.before(MAX_KEY_BYTES), value.text);
    let decoded = scanner.scan(&entry);
    let Some(first) = decoded.first() else { return Vec::new() };
    let written = note.slice(value.span);
    // `located` collects the secrets whose place in the written text is known. It starts with those that the scan of
    // the whole note found in this value.
    let from = note.secrets.partition_point(|secret| secret.span.end() <= value.span.start());
    let already_found =
        note.secrets.iter().skip(from).take_while(|secret| secret.span.start() < value.span.end());
    let mut located: Vec<Secret> = already_found.cloned().collect();
    // If the scan of the whole note found as many secrets as the decoded value has, it missed none. But it found only a
    // part of a secret that a backslash continues on the next line, which `scan_joining_lines` finds whole.
    if located.len() >= decoded.len() && !written.contains("\\\n") && !written.contains("\\\r") {
        return Vec::new();
    }
    for secret in scanner.scan_joining_lines(written) {
        located.push(Secret { span: secret.span.shifted(value.span.start()), ..secret });
    }
    // A secret that is itself written plainly is looked up by its text: the nth copy in the decoded value is the nth
    // in the written one.
    for secret in &decoded {
        let text = secret.span.of(&entry);
        let copies_before = entry.before(secret.span.start()).matches(text).count();
        if let Some(copy) = written.matches(text).nth(copies_before) {
            located.push(Secret { span: note.span_of(copy), name: secret.name.clone() });
        }
    }
    let located = merged(located);
    // If some decoded secret could not be located in the written text, the whole value is marked as a secret.
    if located.len() < decoded.len() { vec![Secret { span: value.span, ..first.clone() }] } else { located }
}

#[cfg(test)]
mod tests {
    use crate::note::sample;
    use crate::secrets::samples::{github_token, random};

    #[test]
    fn a_secret_on_a_wrapped_line_or_in_doubled_quotes_is_found_where_it_stands() {
        let password = random(8) + "7!";
        for value in
            [format!(">\n  The password:\n  {password} works"), format!("'password: ''{password}'' works'")]
        {
            let note = sample("a.md", &format!("---\ndescription: {value}\n---\n"));
            assert_eq!(note.secrets.iter().map(|it| note.slice(it.span)).collect::<Vec<_>>(), [&password]);
            assert!(!note.card.description.contains(&password) && note.card.description.contains("works"));
        }
    }

    #[test]
    fn a_secret_spelt_with_escapes_is_reported_and_shown_in_neither_spelling() {
        let token = github_token();
        let (escaped, tail) = (token.replace('_', "\\x5f"), token.trim_start_matches("ghp_"));
        for yaml in [
            format!("name: \"{escaped}\""),
            format!("name: \"{}\"", token.replace('_', "_\\\n  ")),
            format!("tags: [db, \"{escaped}\"]"),
            format!("tags:\n  - \"{escaped}\""),
            format!("description: \"{token} or {escaped}\""),
        ] {
            let note = sample("a.md", &format!("---\n{yaml}\n---\nKept.\n"));
            assert!(!note.secrets.is_empty(), "{yaml}");
            let card = &note.card;
            let shown = format!("{} {} {:?} {}", card.title, card.description, card.tags, note.public_text());
            assert!(!shown.contains(tail) && shown.contains("Kept."), "{shown}");
        }
    }
}
