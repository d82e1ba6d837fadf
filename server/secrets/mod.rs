//! Finds credentials in text. One pass looks for cheap keywords; a pattern is compiled only once its
//! keyword has been seen, so text with no secret pays for no pattern.
//!
//! - `built_in` makes that pass, and calls the six finders that follow.
//! - `keywords` finds all the keywords at once.
//! - `patterns`: tokens with a shape of their own, such as `ghp_…`.
//! - `assignments`: a value after a name such as `password`.
//! - `labels`: the same in other languages than English.
//! - `tables`: a column with such a name.
//! - `commands`: a password among a program's arguments.
//! - `urls`: the password in a URL.
//! - `answers` finds a credential whose label is in the question before it.
//! - `values` finds where a value starts and ends.
//! - `passwords` tells a password from prose and code.
//! - `placeholders` tells a credential from a stand-in such as `<token>`.
//! - `public_keys` knows the keys that are meant to be public.
//! - `escapes` decodes escapes before the scan.
//! - `copies` finds where a secret's value stands again.
//! - `samples` makes up secrets for tests.

mod answers;
mod assignments;
mod built_in;
mod commands;
mod copies;
mod escapes;
mod keywords;
mod labels;
mod passwords;
mod patterns;
mod placeholders;
mod public_keys;
#[cfg(test)]
pub mod samples;
mod tables;
mod urls;
mod values;

use std::borrow::Cow;

pub use answers::names_credential;
pub use copies::{SecretCopy, copies};
use escapes::{TrailingBackslash, Unescaped};
use patterns::PATTERNS;
pub use placeholders::looks_random;
use sha2::{Digest, Sha256};

use crate::syntax::{Slice, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Secret {
    /// The part to redact, such as the password of a connection string.
    pub span: Span,
    /// The kind of secret, such as `github-token`.
    pub name: Cow<'static, str>,
}

impl Secret {
    /// Returns the text that replaces the secret when it is redacted.
    pub fn placeholder(&self) -> String {
        format!("<REDACTED:{}>", self.name)
    }

    /// Whether a service made this secret of `text`, from too many random characters for anyone to guess.
    pub fn is_unguessable(&self, text: &str) -> bool {
        const MIN_UNGUESSABLE_BYTES: usize = 32;
        // These kinds are known only by the text around them, so a person may have picked the value.
        let may_be_chosen =
            ["basic-auth", "command-password", "bearer-token", "authorization-token", "url-token"];
        let is_issued =
            PATTERNS.iter().any(|pattern| pattern.name == self.name) && !may_be_chosen.contains(&&*self.name);
        is_issued
            && self.span.len() >= MIN_UNGUESSABLE_BYTES
            && placeholders::looks_random(self.span.of(text))
    }

    /// Returns four hex digits that tell this secret of `text` from another, and are too few to confirm a guess at it.
    /// `None` if a person may have chosen it, as even four digits would shorten the list of guesses.
    pub fn fingerprint(&self, text: &str) -> Option<String> {
        const MIN_GENERATED_BYTES: usize = 16;
        let value = self.span.of(text);
        // A `basic-auth` value is a user and password in Base64, which makes any password look random.
        if self.name == "basic-auth" || value.len() < MIN_GENERATED_BYTES {
            return None;
        }
        let is_token_text = value.bytes().all(|b| b.is_ascii_alphanumeric() || b"+/=_-.~".contains(&b));
        // A kind that `PATTERNS` lists has a shape of its own, so it is taken to come from a service. This test is
        // laxer than `is_unguessable`, because a baseline file stores 16 hex digits of an unguessable secret's hash,
        // and a fingerprint has only four.
        let is_issued = PATTERNS.iter().any(|pattern| pattern.name == self.name);
        let is_generated = is_issued || (is_token_text && placeholders::looks_random(value));
        if !is_generated {
            return None;
        }
        Some(Sha256::digest(value).iter().take(2).map(|byte| format!("{byte:02x}")).collect())
    }
}

/// The built-in patterns with a project's own additions and exceptions.
#[derive(Clone, Debug, Default)]
pub struct Scanner {
    /// A value that matches one of these is not reported as a secret.
    pub allow: Vec<regex::Regex>,
    /// Further patterns, each with its name.
    pub extra: Vec<(String, regex::Regex)>,
}

impl Scanner {
    /// The secrets of `text`, in order and without overlap.
    pub fn scan(&self, text: &str) -> Vec<Secret> {
        self.scan_unescaped(text, &Unescaped::new(text, TrailingBackslash::Literal))
    }

    /// Like `scan`, for a quoted YAML value, in which a backslash joins two lines.
    pub fn scan_joining_lines(&self, text: &str) -> Vec<Secret> {
        self.scan_unescaped(text, &Unescaped::new(text, TrailingBackslash::JoinsLines))
    }

    /// Returns the secrets of `answer` that only the `question` before it gives away.
    pub fn scan_answer(&self, question: &str, answer: &str) -> Vec<Secret> {
        let mut secrets = answers::in_answer(question, answer);
        secrets.retain(|secret| !self.is_allowed(secret.span.of(answer)));
        secrets
    }

    fn is_allowed(&self, value: &str) -> bool {
        self.allow.iter().any(|allow| allow.is_match(value))
    }

    /// Scans both the text as it is `written` and its decoded form. The spans returned are in the written text.
    fn scan_unescaped(&self, written: &str, unescaped: &Unescaped) -> Vec<Secret> {
        let text = &*unescaped.text;
        // A project's own pattern may be for the text as it is written.
        let mut secrets = self.scan_extra(written);
        // Decoding only shortens, so a text of the same length had no escapes and needs no second scan.
        let mut decoded = if text.len() < written.len() { self.scan_extra(text) } else { Vec::new() };
        decoded.extend(built_in::scan(text));
        decoded.retain(|secret| !self.is_allowed(secret.span.of(text)));
        secrets.extend(
            decoded
                .into_iter()
                .map(|secret| Secret { span: unescaped.span_as_written(secret.span), ..secret }),
        );
        secrets.retain(|secret| !self.is_allowed(secret.span.of(written)));
        merged(secrets)
    }

    /// Returns the matches of the project's own patterns, except those inside the placeholder of a redacted secret.
    fn scan_extra(&self, text: &str) -> Vec<Secret> {
        let mut secrets = Vec::new();
        for (name, regex) in &self.extra {
            for hit in regex.find_iter(text) {
                if !hit.is_empty() && !placeholders::in_redaction(text, hit.start()) {
                    secrets.push(Secret { span: hit.range().into(), name: name.clone().into() });
                }
            }
        }
        secrets
    }

    /// Replaces each secret in `text`, and each copy of its value, with its placeholder. It repeats that until nothing
    /// matches.
    pub fn redact(&self, text: &str) -> String {
        // The limit ends the loop even if some pattern should go on matching.
        const MAX_PASSES: usize = 8;
        let mut text = text.to_owned();
        for _ in 0..MAX_PASSES {
            let mut redacted = String::new();
            let mut copied_to = 0;
            let secrets = self.scan(&text);
            let copies = copies(&text, &secrets).into_iter().map(|found| found.copy);
            for secret in merged(secrets.iter().cloned().chain(copies).collect()) {
                redacted.extend([Span::new(copied_to, secret.span.start()).of(&text), &secret.placeholder()]);
                copied_to = secret.span.end();
            }
            // `copied_to` is the end of the last secret that was replaced, so 0 means that this pass found none.
            if copied_to == 0 {
                break;
            }
            text = redacted + text.after(copied_to);
        }
        text
    }
}

/// Sorts `secrets` by position, and joins those that overlap. A joined secret takes the name of its part that came
/// first in `secrets`, as the scan lists the most specific kinds first.
pub fn merged(secrets: Vec<Secret>) -> Vec<Secret> {
    // A secret's rank is its position in the list.
    let mut ranked: Vec<(usize, Secret)> = secrets.into_iter().enumerate().collect();
    ranked.sort_by_key(|(rank, secret)| (secret.span.start(), *rank));
    let mut disjoint: Vec<(usize, Secret)> = Vec::new();
    for (rank, secret) in ranked {
        match disjoint.last_mut().filter(|(_, last)| last.span.overlaps(secret.span)) {
            Some((last_rank, last)) => {
                let span = last.span.join(secret.span);
                // A private key keeps its name, as its long body can hold another token's shape by chance.
                if rank < *last_rank && last.name != "private-key" {
                    *last_rank = rank;
                    *last = secret;
                }
                last.span = span;
            }
            None => disjoint.push((rank, secret)),
        }
    }
    disjoint.into_iter().map(|(_, secret)| secret).collect()
}

#[cfg(test)]
mod tests {
    use super::samples::{github_token, random};
    use super::*;

    fn names(text: &str) -> Vec<String> {
        Scanner::default().scan(text).into_iter().map(|secret| secret.name.into_owned()).collect()
    }

    #[test]
    fn every_pattern_finds_its_sample_and_leaves_nothing_of_it() {
        let samples = samples::all();
        for (name, text) in &samples {
            let line = format!("Use {text} here.");
            assert_eq!(names(&line), [*name], "{line}");
            let redacted = Scanner::default().redact(&line);
            assert!(
                redacted.contains(&format!("<REDACTED:{name}>")) && redacted.ends_with(" here."),
                "{redacted}"
            );
            assert!(names(&redacted).is_empty(), "{redacted}");
        }
        for pattern in &PATTERNS {
            assert!(samples.iter().any(|(name, _)| *name == pattern.name), "{} has no sample", pattern.name);
        }
    }

    #[test]
    fn only_the_password_of_a_url_goes() {
        let url = format!("redis://:{}@x@cache:6379/0", random(12));
        assert_eq!(Scanner::default().redact(&url), "redis://:<REDACTED:redis-conn>@cache:6379/0");
    }

    #[test]
    fn the_specific_name_wins() {
        assert_eq!(names(&format!("GITHUB_TOKEN={}", github_token())), ["github-token"]);
        assert_eq!(names(&format!("x\\n{0} %20{0} _{0}_", github_token())).len(), 3);
        assert_eq!(names(&format!("密钥是{}。", github_token())), ["github-token"]);
    }

    #[test]
    fn a_password_is_found_in_the_ways_people_write_one() {
        let value = random(8) + "7!";
        for form in [
            "**Password:** `V`",
            "- **password**: V",
            "\"db_password\": \"V\",",
            "PGPASSWORD=V psql",
            "--password=V",
            "psql --password V",
            "DB_PASS=V",
            "| password | V |",
            "Admin password (staging): V",
            "Server=x;Pwd=V;",
            "Pwd=V;Initial Catalog=shop",
            "?password=V&user=a",
            "password: “V”",
            "‘password’: ‘V’",
            "password\u{a0}:\u{a0}V",
            "password: [V]",
            "(password: V)",
            "password: **V**",
            "password: \"V (note: staging only)\"",
            "{\\\"password\\\": \\\"V\\\"}",
            "<password>V</password>",
            "user=backup pass=V",
            "user: backup, pass: V",
            "The password is V.",
            "The password for staging is `V`.",
            "CREATE USER app WITH PASSWORD 'V';",
            "ALTER USER a IDENTIFIED WITH caching_sha2_password BY 'V';",
            "| User | **Password** |\n|---|:-:|\n| a | none |\n| b | `V` |",
            "password: V, and V again",
            "`machine api.shop.test login ci password V`",
            "machine nas\n  login ci\n  password V\n",
            "default login ci password V",
        ] {
            let redacted = Scanner::default().redact(&form.replace('V', &value));
            assert_eq!(redacted, form.replace('V', "<REDACTED:password-assignment>"));
        }
    }

    #[test]
    fn all_of_a_password_goes_whatever_marks_it_holds() {
        for mark in [",", ";", "&", "(", "[x]", "{", "'", "\"", "\\_", "\\*", "&amp;", "é"] {
            let text = format!("DB_PASSWORD={}{mark}{} next", random(8), random(5));
            assert_eq!(Scanner::default().redact(&text), "DB_PASSWORD=<REDACTED:password-assignment> next");
        }
    }

    #[test]
    fn an_escape_hides_no_token() {
        for escape in ["\\_", "\\x5f", "\\u005F", "&#95;", "&lowbar;"] {
            let text = format!("a\\_b {}\\. c", github_token().replace('_', escape));
            assert_eq!(Scanner::default().redact(&text), "a\\_b <REDACTED:github-token>\\. c");
        }
    }

    #[test]
    fn look_alikes_are_not_secrets() {
        let header = ["-----BEGIN", "RSA PRIVATE KEY-----"].join(" ");
        let example = ["AKIA", "IOSFODNN7", "EXAMPLE"].concat();
        for text in [
            "task-scheduler-reconciliation-loop-and-more-words, sk-learn-pipeline-with-many-long-words",
            "Authorization: Bearer eyJhbGciOiJIUzI1NiIs... and so on",
            "$clientSecret = Get-AzKeyVaultSecret -Name deploy",
            "postgresql://admin:password123@db:5432/main, or password: TestPass123",
            "Send a Bearer token. Authorization: Bearer ${API_TOKEN} or Bearer authentication-with-rotation",
            "api_key: <your-key>, password: xxxxxxxx, password: ChangeMe123, PASSWORD=$(pass show db)",
            "password: required. Password: minimum 8 characters, password = os.environ[\"DB\"], password: bcrypt(12)",
            "password: z.string().min(8), password: SecretStr, password=db_password2, password: argon2id",
            "token: Token, max_tokens: 4096, token: --color-primary-500-hover-state, key: user_settings_panel_v2_open",
            "commit token: 9fceb02d0ae598e95dc970b74767f19372d61af8, secret: 3f2b8c1e-77aa-4d10-9c55-0a1b2c3d4e5f",
            "secret: projects/acme2/secrets/db-main/versions/3, apiKey = process.env.OPENAI_API_KEY_V2",
            "token: createAccessTokenForUser2FA, secretName: Postgres15Credentials",
            "postgres://localhost:5432/app postgres://user:password@host/db mysql://root:${PW}@db",
            "postgres://postgres:postgres@localhost/test http://localhost:3000/@me ssh://git@host:22/a",
            "grep -E 'ghp_[A-Za-z0-9]{36}|password=[^ ]+' and sk-ant-api03-... and pwd: /home/app2",
            &format!("Keys start with {header} and a line break."),
            &example,
            "machine api.shop.test login ci password $TOKEN, a machine learning password reset2fa flow",
            r"pwd=C:\Users\bob2\app password: decodeB64(cfg.dbPw1) password: Yes/No,8+ the password 'field1'",
            "| Task | Forgot password |\n|---|---|\n| a | Sprint12 |",
            "A pul-request, a dapi-style client, the pplx-api, pass=41 fail=0, --- PASS: TestLogin2",
            "Second pass: Sprint12. The password is base64-encoded, and identified by `sha1sum`.",
            "password: [optional], password: <Password1>, password: (min8chars), password: Option<Vec<u8>>",
            "| Method | Password |\n|---|---|\n| a | AES-256 |\n| b | OAuth2 |\n| c | 12+chars or more |",
            "password: !secret db, docker://node:20@sha256:0a1b2c, signing_key: 3AA5C34371567BD2, mysql -u root -p shop",
            "| password | varchar(255) |, --password --verbose2, first_pass: layer2, curl -u user:password https://a",
        ] {
            assert!(names(text).is_empty(), "{text}: {:?}", Scanner::default().scan(text));
        }
    }
}
