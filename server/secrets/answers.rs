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
/// A sentence with one of these asks for something, even without a question mark.
const REQUEST_WORDS: &str = "paste provide need needs send give enter share tell supply";
const COMMIT_WORDS: &str = "commit commits revision sha";

/// Whether the end of an agent's message names a password or a key, so that the reply may be one.
pub fn names_credential(message: &str) -> bool {
    !names_in(&end_of(message)).is_empty()
}

fn end_of(message: &str) -> String {
    message.after(message.len().saturating_sub(MAX_QUESTION_BYTES)).to_lowercase()
}

fn has_word(text: &str, list: &str) -> bool {
    words(text).any(|word| is_among(word, list))
}

/// Returns the sorts of credential that `text` names. It must be in lower case.
fn names_in(text: &str) -> Vec<ValueName> {
    let has_label = |labels: &[&str]| labels.iter().any(|label| text.contains(label));
    let mut names = Vec::new();
    if has_word(text, PASSWORD_WORDS) || has_label(&labels::PASSWORDS) {
        names.push(ValueName::Password);
    }
    if has_word(text, KEY_WORDS) || has_label(&labels::KEYS) {
        // `secret_at` accepts a key only under a name such as this one.
        names.push(ValueName::Key("api token".into()));
    }
    names
}

/// Whether one sentence asks for a credential. "I added the password form. What next?" has no such sentence.
fn asks_for_credential(text: &str) -> bool {
    let mut sentences = text.split(". ").flat_map(|part| part.split_inclusive(['\n', '?', '？', '。']));
    sentences.any(|it| (it.ends_with(['?', '？']) || has_word(it, REQUEST_WORDS)) && !names_in(it).is_empty())
}

/// Returns the credentials in `answer`, if `question` names a password or a key.
pub fn in_answer(question: &str, answer: &str) -> Vec<Secret> {
    let values: Vec<&str> = answer.split_whitespace().take(MAX_ANSWER_WORDS + 1).collect();
    if values.len() > MAX_ANSWER_WORDS {
        return Vec::new();
    }
    let question = end_of(question);
    let names = names_in(&question);
    let is_asked = asks_for_credential(&question);
    // Unasked or among other words, as in "try x7!kq2Lm", a value must look like a credential by itself.
    let context =
        if is_asked && values.len() == 1 { ValueContext::Assignment } else { ValueContext::Doubtful };
    let may_mean_commit = !is_asked || has_word(&question, COMMIT_WORDS);
    let secret_in = |rest: &str, name: &ValueName| {
        let secret = secret_at(answer, rest, name, context)?;
        let value = secret.span.of(answer);
        let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit());
        // Many keys have as many hex digits as a commit's hash, but few passwords do.
        let may_be_commit =
            may_mean_commit || (matches!(name, ValueName::Password) && has_length_of_hash(value));
        if (is_hex && may_be_commit) || is_place(value) { None } else { Some(secret) }
    };
    values.into_iter().filter_map(|value| names.iter().find_map(|name| secret_in(value, name))).collect()
}

/// Whether `value` is as long as a hash that git prints, shortened or in full.
fn has_length_of_hash(value: &str) -> bool {
    const SHORT_LEN: usize = 7;
    const FULL_LEN: usize = 40;
    value.len() == SHORT_LEN || value.len() == FULL_LEN
}

/// Whether `value` is a path such as `@src/OAuth2Login.tsx:42`, or a host with its port.
fn is_place(value: &str) -> bool {
    let without_number = value.trim_end_matches(|c: char| c.is_ascii_digit());
    let name = [":", "#L"].iter().find_map(|mark| without_number.strip_suffix(mark)).unwrap_or(value);
    name == "localhost" || is_file_name(name.trim_start_matches('@'))
}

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
            ("The login has a password. What is it?", strong.clone(), &strong),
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
            "@src/Login2.tsx",
            "src/auth.ts:42",
            "localhost:3000",
            "v1.2.3",
            "9fceb02",
            hash,
            "use pg16",
        ] {
            assert!(found("Where is the password set?", answer).is_empty(), "{answer}");
        }
        for answer in ["ENT-221", "PR#123", "Phase2", "9fceb02d", "fix src/Auth/Login.tsx#L42", hash] {
            assert!(
                found("I added the password form and its key. What next?", answer).is_empty(),
                "{answer}"
            );
        }
        for answer in ["9fceb02d0a", hash] {
            assert!(found("Which commit changed the password and the token?", answer).is_empty(), "{answer}");
        }
    }
}
