//! Finds the password in a URL such as `postgres://user:PASSWORD@host`.

use super::Secret;
use super::assignments::{MAX_LEN, trailing_name};
use super::placeholders::is_placeholder;
use crate::syntax::{Slice, Span};

/// The password of the URL whose `://` is at `at`.
pub fn in_url(text: &str, at: usize) -> Option<Secret> {
    let rest = text.after(at + "://".len()).before(MAX_LEN);
    let url = rest.split(|c: char| c.is_whitespace() || "\"'`".contains(c)).next()?;
    let (user, tail) = url.split_once(':')?;
    if user.contains(['/', '?', '#', ',', '(', '[']) || user.ends_with("<REDACTED") {
        return None;
    }
    // `host:3000/@me` has a port, not a password.
    let after_digits = tail.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.len() < tail.len() && after_digits.starts_with(['/', '?', ',', ')', '#', ']']) {
        return None;
    }
    let first_at = tail.find('@')?;
    let authority =
        tail.before(tail.after(first_at).find(['/', '?', ',', ')']).map_or(tail.len(), |end| first_at + end));
    let (password, host) = authority.rsplit_once('@')?;
    if host.is_empty() || host.starts_with("sha256:") || password == user || is_sample_password(password) {
        return None;
    }
    let scheme = trailing_name(text.before(at), 24, "+");
    let name = match scheme.split('+').next()? {
        "postgres" | "postgresql" => "postgres-conn",
        "mysql" | "mariadb" => "mysql-conn",
        "mongodb" => "mongodb-conn",
        "redis" | "rediss" => "redis-conn",
        _ => "url-password",
    };
    Some(Secret { span: Span::locate(text, password), name: name.into() })
}

/// Whether the password of a URL is one that examples use, a name for one, or a pattern.
fn is_sample_password(password: &str) -> bool {
    let lower = password.to_ascii_lowercase();
    let is_usual = ["pwd", "pw", "p", "postgres", "root", "test", "guest", "dev"].contains(&lower.as_str());
    let is_name = password.bytes().all(|b| b.is_ascii_alphabetic() || b"_-".contains(&b))
        && ["pass", "token", "secret", "key"].iter().any(|word| lower.contains(word));
    let is_pattern = [".*", "[^", "<"].iter().any(|mark| password.contains(mark));
    is_usual || is_name || is_pattern || password.chars().all(|c| c == '*') || is_placeholder(password)
}
