//! Finds a credential that is given in answer to a question, so that its label is in another text:
//!
//! ```text
//! Agent: What is the database password?
//! User:  x7!kq2Lm
//! ```

use super::assignments::{ValueContext, ValueName, secret_at};
use super::{Secret, labels};
use crate::syntax::Slice;
use crate::syntax::words::{is_among, words};

/// A longer reply is about something else, and may well have an id that looks like a password.
const MAX_ANSWER_WORDS: usize = 12;
/// A long message asks its question at the end, so only this much of the end is read.
const MAX_QUESTION_BYTES: usize = 1_000;
const PASSWORD_WORDS: &str = "password passwords passwd passphrase passcode pw credential credentials";
const KEY_WORDS: &str = "key keys apikey token tokens secret secrets";
const COMMIT_WORDS: &str = "commit commits revision sha";

/// Returns the credentials in `answer`, if `question` names a password or a key.
pub fn in_answer(question: &str, answer: &str) -> Vec<Secret> {
    let values: Vec<&str> = answer.split_whitespace().take(MAX_ANSWER_WORDS + 1).collect();
    if values.len() > MAX_ANSWER_WORDS {
        return Vec::new();
    }
    let question = question.after(question.len().saturating_sub(MAX_QUESTION_BYTES)).to_lowercase();
    let has_word = |list: &str| words(&question).any(|word| is_among(word, list));
    let has_label = |labels: &[&str]| labels.iter().any(|label| question.contains(label));
    let mut names = Vec::new();
    if has_word(PASSWORD_WORDS) || has_label(&labels::PASSWORDS) {
        names.push(ValueName::Password);
    }
    if has_word(KEY_WORDS) || has_label(&labels::KEYS) {
        // `secret_at` accepts a key only under a name such as this one.
        names.push(ValueName::Key("api token".into()));
    }
    // Among other words, as in "try x7!kq2Lm", a value must look like a credential by itself.
    let context = if values.len() == 1 { ValueContext::Assignment } else { ValueContext::Doubtful };
    let asks_for_commit = has_word(COMMIT_WORDS);
    let secret_in = |rest: &str, name: &ValueName| {
        let secret = secret_at(answer, rest, name, context)?;
        let value = secret.span.of(answer);
        let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit());
        // Many keys have as many hex digits as a commit's hash, but few passwords do.
        let may_be_commit =
            asks_for_commit || (matches!(name, ValueName::Password) && has_length_of_hash(value));
        if (is_hex && may_be_commit) || is_file_name(value) { None } else { Some(secret) }
    };
    values.into_iter().filter_map(|value| names.iter().find_map(|name| secret_in(value, name))).collect()
}

/// Whether `value` is as long as a hash that git prints, shortened or in full.
fn has_length_of_hash(value: &str) -> bool {
    const SHORT_LEN: usize = 7;
    const FULL_LEN: usize = 40;
    value.len() == SHORT_LEN || value.len() == FULL_LEN
}

/// Whether `value` is a path with an extension, such as `src/OAuth2Login.tsx`.
fn is_file_name(value: &str) -> bool {
    const MAX_EXTENSION_LEN: usize = 4;
    let Some((stem, extension)) = value.rsplit_once('.') else { return false };
    stem.chars().all(|c| c.is_alphanumeric() || "/\\._-".contains(c))
        && extension.len() <= MAX_EXTENSION_LEN
        && extension.bytes().all(|byte| byte.is_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::in_answer;

    fn found<'a>(question: &str, answer: &'a str) -> Vec<&'a str> {
        in_answer(question, answer).iter().map(|secret| secret.span.of(answer)).collect()
    }

    #[test]
    fn a_credential_is_known_by_the_question() {
        let strong = ["Gm8o", "V1rJ6", "wCa5!"].concat();
        let weak = ["hun", "ter2"].concat();
        let key = ["9f2c41d7", "e08b63a5"].concat().repeat(2);
        for (question, answer, value) in [
            ("What is the database password?", strong.clone(), &strong),
            ("I need DB_PASSWORD.\n\nPaste it here.", format!("`{weak}`\n"), &weak),
            ("Wie lautet das Datenbankpasswort?", weak.clone(), &weak),
            ("Which credentials should I use?", format!("user app, and it's {strong}"), &strong),
            ("Please paste your API key.", key.clone(), &key),
        ] {
            assert_eq!(found(question, &answer), [value], "{question}");
        }
        assert!(found("What is the order's number?", &strong).is_empty());
    }

    #[test]
    fn an_ordinary_answer_stays() {
        let hash = "9fceb02d0ae598e95dc970b74767f19372d61af8";
        for answer in [
            "yes",
            "Done!",
            "2",
            ".env",
            "/etc/app2/db",
            "src/OAuth2Login.tsx",
            "v1.2.3",
            "9fceb02",
            hash,
            "use pg16",
        ] {
            assert!(found("Where is the password set?", answer).is_empty(), "{answer}");
        }
        for answer in ["9fceb02d0a", hash] {
            assert!(found("Which commit changed the password and the token?", answer).is_empty(), "{answer}");
        }
    }
}
