//! Tells a real password from the other things that often follow the word "password": prose, names and code.

use super::placeholders::looks_random;
use super::values::{Enclosure, is_typable};
use crate::syntax::Slice;

const MIN_PASSWORD_LEN: usize = 6;
const MIN_STRONG_LEN: usize = 8;
/// From this length on, random letters are taken for a password even with no digit among them.
const MIN_GENERATED_LEN: usize = 12;

/// Whether `value` can be a password, where the text around it says that it is one.
/// It must have letters and also a digit, a symbol or a random look, and not be code, a name or a phrase. Quotes
/// around it make it likelier to be a literal value.
pub fn is_password(value: &str, enclosure: Enclosure) -> bool {
    let is_quoted = enclosure == Enclosure::Quotes;
    let lower = value.to_ascii_lowercase();
    // Brackets that end the value hold the arguments of a call or a type.
    let is_random_text = looks_random(value) && !value.ends_with([')', ']', '>']);
    // As in `bcrypt(12)` and `Option<Vec<u8>>`. A strong value with a bracket in it may still be a password.
    let is_call = value.contains(['(', '[', '<', '{'])
        && !(is_strong(value) && (is_quoted || is_random_text || value.contains(['!', '@', '#', '%'])));
    // Beside calls, these are a URL, `Type::name`, `C:\path`, the start of a path, comparison, regex or flag, and a
    // YAML tag such as `!secret`.
    let is_expression = is_call
        || value.contains("://")
        || value.contains("::")
        || value.after(1).starts_with(":\\")
        || value.starts_with(['/', '~', '.', '=', '^', '-', '\\'])
        || (value.starts_with('!') && value.after(1).bytes().all(|b| b.is_ascii_alphabetic()));
    let algorithms = [
        "argon2", "bcrypt", "scrypt", "pbkdf2", "sha256", "sha-256", "sha512", "base64", "aes-128",
        "aes-256", "aes256", "oauth2",
    ];
    // As in `db_password2`, `process.env.PW2` and `argon2id`.
    let is_name = ["password", "passwd", "env."].iter().chain(&algorithms).any(|word| lower.contains(word));
    let has_digit = value.bytes().any(|b| b.is_ascii_digit());
    let has_letter = value.bytes().any(|b| b.is_ascii_alphabetic());
    // Marks at the end, as in `required!`, belong to the sentence or its markup.
    let has_symbol =
        value.trim_end_matches(['!', '?', '*']).contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    // `8-character` and `user.hash2` are words joined by marks.
    let is_word = |part: &str| {
        part.trim_end_matches(|c: char| c.is_ascii_digit()).bytes().all(|b| b.is_ascii_alphabetic())
    };
    let joiners = ['-', '.', '/', '_', ','];
    let is_joined = value.contains(joiners) && value.split(joiners).all(is_word);
    // Joined words are a phrase only if nothing else suggests a password: no quotes, no capitals and no random look.
    let is_phrase = is_joined && !is_quoted && lower == value && !looks_random(value);
    let is_scrambled = value.len() >= MIN_GENERATED_LEN && looks_random(value);
    let is_mixed = has_letter && (has_digit || has_symbol || is_scrambled);
    // `is_typable` means that a keyboard for the Latin alphabet has the character.
    value.len() >= MIN_PASSWORD_LEN
        && value.chars().all(is_typable)
        && is_mixed
        && !is_expression
        && !is_name
        && !is_phrase
}

/// Whether `value` looks like a password by itself. That is asked where the text around it leaves doubt.
pub fn is_strong(value: &str) -> bool {
    let has = |is: fn(&u8) -> bool| value.as_bytes().iter().any(is);
    let has_all_kinds = has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase) && has(u8::is_ascii_digit);
    // A password that a person chose has a final digit or a symbol, as `Summer2024` does. A name in code has its digits
    // inside, as `Utf8Error` does, or marks between its words.
    let is_chosen = has_all_kinds
        && !value.contains(['_', '-', '.', '/'])
        && (value.ends_with(|c: char| c.is_ascii_digit()) || value.contains(['!', '@', '#', '$', '%', '*']));
    // Hex digits alone are more likely a hash or an id.
    let is_generated = looks_random(value)
        && has(u8::is_ascii_lowercase)
        && !value.bytes().all(|b| b.is_ascii_hexdigit())
        && (has_all_kinds || value.len() >= MIN_GENERATED_LEN && !value.contains(['_', '-', '.', '/']));
    // A value that starts with "your", such as `YourPass123`, is a placeholder from a manual.
    value.len() >= MIN_STRONG_LEN
        && (is_chosen || is_generated)
        && !value.to_ascii_lowercase().starts_with("your")
}
