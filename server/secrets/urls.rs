//! Finds the password in a URL such as `postgres://user:PASSWORD@host`.

use super::Secret;
use super::assignments::{MAX_LEN, trailing_name};
use super::labels::PASSWORDS;
use super::placeholders::is_placeholder;
use crate::syntax::{Slice, Span};

/// Returns the password of the URL whose `://` is at `at`. The secret's name follows the scheme, as in `mysql-conn`.
/// `None` if the URL has no password, or only a sample one.
pub fn in_url(text: &str, at: usize) -> Option<Secret> {
    let rest = text.after(at + "://".len()).before(MAX_LEN);
    let url = rest.split(|c: char| c.is_whitespace() || "\"'`".contains(c)).next()?;
    let (user, tail) = url.split_once(':')?;
    // If one of these marks comes before the colon, the colon is in the URL's path or in the prose that follows.
    // The colon of `<REDACTED:name>` belongs to a secret that is already redacted.
    if user.contains(['/', '?', '#', ',', '(', '[']) || user.ends_with("<REDACTED") {
        return None;
    }
    // `host:3000/@me` has a port, not a password.
    let after_digits = tail.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.len() < tail.len() && after_digits.starts_with(['/', '?', ',', ')', '#', ']']) {
        return None;
    }
    // A password may hold `@` itself, so the host starts after the last `@` before the path.
    let first_at = tail.find('@')?;
    // The `password@host` part.
    let authority =
        tail.before(tail.after(first_at).find(['/', '?', ',', ')']).map_or(tail.len(), |end| first_at + end));
    let (password, host) = authority.rsplit_once('@')?;
    // `docker://node:20@sha256:…` is an image with its digest, and `postgres:postgres@` is a well-known default.
    if host.is_empty() || host.starts_with("sha256:") || password == user || is_sample_password(password) {
        return None;
    }
    // A manual in another language writes its word for a password, as in `mysql://用户名:密码@主机`.
    if PASSWORDS.contains(&password) {
        return None;
    }
    const MAX_SCHEME_BYTES: usize = 24;
    // The scheme is the letters, digits and `+` before `://`. A `+` starts a variant, as in `mongodb+srv`.
    let scheme = trailing_name(text.before(at), MAX_SCHEME_BYTES, "+");
    let name = match scheme.split('+').next()? {
        "postgres" | "postgresql" => "postgres-conn",
        "mysql" | "mariadb" => "mysql-conn",
        "mongodb" => "mongodb-conn",
        "redis" | "rediss" => "redis-conn",
        _ => "url-password",
    };
    Some(Secret { span: Span::locate(text, password), name: name.into() })
}

/// Whether the password of a URL is one that examples use (`root`), a name for one (`db_pass`), or a regex (`[^@]+`).
fn is_sample_password(password: &str) -> bool {
    let lower = password.to_ascii_lowercase();
    let is_usual = ["pwd", "pw", "p", "postgres", "root", "test", "guest", "dev"].contains(&lower.as_str());
    let is_name = password.bytes().all(|b| b.is_ascii_alphabetic() || b"_-".contains(&b))
        && ["pass", "token", "secret", "key"].iter().any(|word| lower.contains(word));
    // A `<` opens a blank to fill in, such as `<password>`, or a regex's named group.
    let is_pattern = [".*", "[^", "<"].iter().any(|mark| password.contains(mark));
    let is_blanked = password.chars().all(|c| "*•●".contains(c));
    is_usual || is_name || is_pattern || is_blanked || is_placeholder(password)
}
