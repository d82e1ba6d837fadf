//! Judges how likely a secret is to be made up, for the `secret` rule. This decides only how the secret is reported:
//! every secret is masked, whatever is said here.

use super::examples::text_above;
use crate::host::Purpose;
use crate::note::Note;
use crate::secrets::{Secret, looks_random};
use crate::syntax::text::line_at;
use crate::syntax::words::{is_among, words};
use crate::syntax::{Slice, Span};

const LOCAL_HOSTS: [&str; 2] = ["localhost", "127.0.0.1"];

/// Whether the secret is so plainly a sample that an agent may write it.
pub(super) fn is_sample(note: &Note, secret: &Secret) -> bool {
    is_likely_sample(note, secret)
        || is_for_local_development(note, secret)
        || is_of_a_made_up_account(note, secret)
}

/// Whether the secret seems to be a password that a person chose for tests or a manual. It may be real all the same.
pub(super) fn may_be_mock(note: &Note, secret: &Secret) -> bool {
    /// These are `username:` and `user:pass` in Base64, as manuals show them after `Authorization: Basic`.
    const SAMPLE_LOGINS: [&str; 2] = ["dXNlcm5hbWU6", "dXNlcjpwYXNz"];
    const LIVE_WORDS: &str = "prod production live staging";
    const TEST_WORDS: &str = "test tests testing e2e qa seed seeded mock demo local dev development example";
    let value = note.slice(secret.span);
    if &*secret.name == "basic-auth" {
        return SAMPLE_LOGINS.iter().any(|login| value.starts_with(login));
    }
    let start = secret.span.start();
    let heading = note.markdown.heading_above(start);
    let line = line_at(&note.text, start);
    // The line above often has the user's name, as in `user: ann@mock.test`.
    let above = text_above(note, line).next();
    let labels = [Some(line.text), above.map(|it| it.text), heading.map(|it| note.slice(it.title))];
    let says = |list| labels.iter().flatten().flat_map(|label| words(label)).any(|word| is_among(word, list));
    let host = host_after(note, secret);
    let is_password = host.is_some() || matches!(&*secret.name, "password-assignment" | "command-password");
    // A connection string such as `server=localhost;Password=…` has its host elsewhere on the line.
    let is_for_this_machine = match host {
        Some(host) => LOCAL_HOSTS.contains(&host),
        None => LOCAL_HOSTS.iter().any(|host| line.text.contains(host)),
    };
    let seems_made_up = calls_itself_a_mock(value)
        || (value.contains("123") && (is_plain_password(value) || says(TEST_WORDS)))
        || (is_for_this_machine && !looks_random(value));
    // A URL with a domain or an address leads to a real server, however weak its password.
    let is_for_a_server = !is_for_this_machine && host.is_some_and(|host| host.contains('.'));
    is_password && seems_made_up && !is_for_a_server && !says(LIVE_WORDS)
}

/// Whether the password has a word such as "test" in it, even with digits for letters, as in `T3st` or `Passw0rd`.
fn calls_itself_a_mock(password: &str) -> bool {
    // `senha` is Portuguese for "password".
    const WORDS: [&str; 7] = ["test", "demo", "mock", "fake", "sample", "password", "senha"];
    let spelt_out = password.to_lowercase().replace('3', "e").replace('0', "o").replace(['4', '@'], "a");
    WORDS.iter().any(|word| spelt_out.contains(word))
}

/// Returns the host that follows the secret, if the secret is the password of a URL.
fn host_after<'a>(note: &'a Note, secret: &Secret) -> Option<&'a str> {
    note.text.after(secret.span.end()).strip_prefix('@').map(leading_host)
}

/// Skills and subagent definitions teach by example, and their sample code logs in with made-up passwords.
/// A password counts as made up if it is short, and either stands in Markdown code or has `123` in it.
fn is_likely_sample(note: &Note, secret: &Secret) -> bool {
    const MAX_MADE_UP_LEN: usize = 20;
    // A subagent's definition shares its `Purpose` with a host's rule files, but lies in a folder called `agents`.
    let is_definition = note.purpose == Some(Purpose::Rule) && note.path.iter().any(|name| name == "agents");
    let value = note.slice(secret.span);
    (is_definition || note.purpose == Some(Purpose::Skill))
        && matches!(&*secret.name, "password-assignment" | "basic-auth")
        && value.len() <= MAX_MADE_UP_LEN
        && (note.markdown.in_code(secret.span.start()) || value.contains("123"))
}

/// Whether the secret is a URL's password for this machine, and has only numbers and words that say what it is for.
/// A project's `docker-compose.yml` gives every developer such a one.
fn is_for_local_development(note: &Note, secret: &Secret) -> bool {
    const PLAIN_WORDS: &str = "admin app db demo dev development devpass devpassword local pass password postgres \
        root secret test testpass user";
    let host = host_after(note, secret).unwrap_or_default();
    let value = note.slice(secret.span).trim_end_matches(|c: char| c.is_ascii_digit());
    let mut words = value.split(['_', '-']).filter(|word| !word.is_empty());
    LOCAL_HOSTS.contains(&host) && !value.is_empty() && words.all(|word| is_among(word, PLAIN_WORDS))
}

/// Whether the secret is a plain password that follows an e-mail address at a domain which is reserved for examples and
/// tests, such as `qa@example.com`, in the same paragraph. Seed data and samples of a request have such accounts.
fn is_of_a_made_up_account(note: &Note, secret: &Secret) -> bool {
    /// This leaves room for a user name and an id between the address and the password.
    const MAX_BYTES_BEFORE: usize = 120;
    // A real password may stand near such an address by chance.
    if &*secret.name != "password-assignment" || !is_plain_password(note.slice(secret.span)) {
        return false;
    }
    let start = note.text.floor_char_boundary(secret.span.start().saturating_sub(MAX_BYTES_BEFORE));
    let before = note.slice(Span::new(start, secret.span.start()));
    let mut paragraph = before.lines().rev().take_while(|line| !line.trim().is_empty());
    let Some((_, rest)) = paragraph.find_map(|line| line.rsplit_once('@')) else { return false };
    let domain = leading_host(rest);
    ["example.com", "example.org", "example.net"].contains(&domain) || domain.ends_with(".test")
}

/// Whether the password has only the words that samples are made of, with a short number and any punctuation.
fn is_plain_password(password: &str) -> bool {
    const MAX_DIGITS: usize = 6;
    const WORDS: [&str; 12] = [
        "password", "pass", "test", "demo", "secure", "secret", "strong", "admin", "user", "dev", "new", "my",
    ];
    let rest = WORDS.iter().fold(password.to_lowercase(), |rest, word| rest.replace(word, " "));
    !rest.contains(char::is_alphabetic) && rest.matches(char::is_numeric).count() <= MAX_DIGITS
}

/// Returns the host's name with which `text` starts.
fn leading_host(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && !".-".contains(c)).next().unwrap_or_default()
}
