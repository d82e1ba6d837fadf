//! Finds credentials that have no shape of their own, by the name that they are assigned to, as in `DB_PASSWORD=…`,
//! `api key: …` or "the password is …". In these functions, `before` and `after` are the text on each side of the
//! keyword.

use super::Secret;
use super::passwords::{is_password, is_strong};
use super::placeholders::{is_cmdlet, is_placeholder, is_uuid, looks_random};
use super::values::{Enclosure, is_space, leading_value};
use crate::syntax::text::strip_prefix_any_case;
use crate::syntax::{Slice, Span};

/// The words that end the name of a credential. `identified ` is for SQL's `IDENTIFIED BY '…'`.
pub const KEYWORDS: [&str; 10] =
    ["password", "pass", "passwd", "passphrase", "pwd", "pw", "identified ", "key", "token", "secret"];

/// No credential is longer. The limit keeps a very long line quick to scan.
pub const MAX_LEN: usize = 512;

/// How far back from its end a name is read.
pub const MAX_NAME_BYTES: usize = 48;

/// What a value is called.
pub enum ValueName {
    Password,
    /// An API key, a token or a secret. Holds the whole name in small letters, such as `stripe_api_key`.
    Key(String),
}

/// How firmly the text around a value says that it is a credential.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueContext {
    /// As in `password = x`.
    Assignment,
    /// In a table, under a heading such as "Password".
    Column,
    /// As in "the password is x". An ordinary word is as likely there, as in "the password is wrong", so the value must
    /// look like a credential by itself.
    Doubtful,
}

/// Returns the secret that is assigned to the name ending in `keyword`, if there is one.
pub fn in_assignment(text: &str, keyword: Span) -> Option<Secret> {
    let before = text.before(keyword.start());
    let word = keyword.of(text);
    let after = text.after(keyword.end()).before(MAX_LEN);
    let is = |other: &str| word.eq_ignore_ascii_case(other);
    if is("identified ") {
        return secret_at(text, after_identified(after)?, &ValueName::Password, ValueContext::Assignment);
    }
    // The keyword only starts a longer word, such as `keyboard`.
    if after.starts_with(char::is_alphanumeric) {
        return None;
    }
    let names_a_key = is("key") || is("token") || is("secret");
    let (rest, mut context) = match after_operator(before, after) {
        Some(rest) => (rest, ValueContext::Assignment),
        // These words are too common in prose, as in "the key is …", to count without a sign such as `=`.
        None if names_a_key || is("pass") => return None,
        None if after.starts_with(is_space) && word == "password" && ends_in_netrc_entry(before) => {
            (after.trim_start_matches(is_space), ValueContext::Assignment)
        }
        None => in_sentence(before, word, after)?,
    };
    // The whole name may have `_`, `-` and spaces between its words, as `stripe api key` has.
    let name = trailing_name(text.before(keyword.end()), MAX_NAME_BYTES, "_- ").to_ascii_lowercase();
    if is("pass") || is("pw") {
        context = context_of_short_name(before, word, after, &name)?;
    }
    let value_name = if names_a_key { ValueName::Key(name) } else { ValueName::Password };
    secret_at(text, rest, &value_name, context)
}

/// Returns the secret that `rest`, a part of `text`, starts with.
/// `name` and `context` decide how much the value must look like a credential by itself.
pub fn secret_at(text: &str, rest: &str, name: &ValueName, context: ValueContext) -> Option<Secret> {
    const MIN_COLUMN_PASSWORD_LEN: usize = 7;
    let (value, enclosure) = leading_value(rest);
    // A cmdlet is a PowerShell command that fetches the value, such as `Get-Secret`.
    if is_placeholder(value) || is_cmdlet(value) {
        return None;
    }
    // What follows a comma or a semicolon may be more of the value, or the next thing in a list. A key ends there. A
    // password is taken whole, if `head` passes for a password or the whole value is a strong one.
    let head = value.split([',', ';']).next()?;
    let (value, kind) = match name {
        ValueName::Key(name) if is_key_name(name) && is_key_value(name, head) => (head, "generic-api-key"),
        ValueName::Key(_) => return None,
        ValueName::Password => {
            // Text in brackets is often a remark or a placeholder, so it too must look strong.
            let is_doubtful = context == ValueContext::Doubtful || enclosure == Enclosure::Brackets;
            // A column also holds the names of methods, such as `AES-256` and `OAuth2`.
            // Those are short, or have no small letter.
            let is_method = context == ValueContext::Column
                && (value.len() < MIN_COLUMN_PASSWORD_LEN || !value.contains(char::is_lowercase));
            let fits =
                |candidate| is_password(candidate, enclosure) && (!is_doubtful || is_strong(candidate));
            if is_method || !(fits(head) || (fits(value) && is_strong(value))) {
                return None;
            }
            (value, "password-assignment")
        }
    };
    Some(Secret { span: Span::locate(text, value), name: kind.into() })
}

/// Whether `before` ends as a `.netrc` entry does before its password: `machine HOST login USER`, on any lines.
fn ends_in_netrc_entry(before: &str) -> bool {
    const MAX_ENTRY_BYTES: usize = 256;
    let recent = before.after(before.len().saturating_sub(MAX_ENTRY_BYTES));
    // The words are taken last first, so the patterns below read backwards.
    let words = recent.split_whitespace().rev().take(5);
    let words: Vec<&str> = words.map(|word| word.trim_start_matches(['`', '"', '\'', '('])).collect();
    before.ends_with(char::is_whitespace)
        && match words.as_slice() {
            [_, "login", _, "machine", ..] | [_, "login", "default", ..] => true,
            // Prose has "machine learning password" too, but a host's name has a dot.
            [host, "machine", ..] => host.contains('.'),
            _ => false,
        }
}

/// Decides how firmly `word`, which is `pass` or `pw`, names a password, as `pass` also names a round of work and a
/// test's result. `name` is the whole name that it ends. `None` if it names no password here.
fn context_of_short_name(before: &str, word: &str, after: &str, name: &str) -> Option<ValueContext> {
    let logins = ["db_pass", "smtp_pass", "admin_pass", "user_pass"];
    // An environment variable such as `REDIS_PASS`, or one of the usual names.
    if (before.ends_with('_') && word == "PASS") || logins.iter().any(|end| name.ends_with(end)) {
        return Some(ValueContext::Assignment);
    }
    // It only ends a longer word, such as `bypass`.
    if before.ends_with(char::is_alphanumeric) {
        return None;
    }
    let has_equals_sign = after.trim_start_matches(is_space).starts_with('=');
    // As in `user=backup pass=…`. Code puts spaces around the sign, a count such as `pass=41` starts with a
    // digit, and after `_` or `-` the word only ends another name, as in `first_pass=…`.
    let is_parameter =
        after.strip_prefix('=').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    if is_parameter && !before.ends_with(['_', '-']) {
        return Some(ValueContext::Assignment);
    }
    // As in `user: backup, pass: …`.
    const MAX_BYTES_TO_USER: usize = 60;
    let recent = before.after(before.len().saturating_sub(MAX_BYTES_TO_USER)).to_ascii_lowercase();
    let follows_user = recent.contains("user") || recent.contains("login");
    // As in `--- PASS: TestLogin2`.
    let is_result = word == "PASS" && !has_equals_sign;
    if !is_result && (has_equals_sign || follows_user || word.eq_ignore_ascii_case("pw")) {
        Some(ValueContext::Doubtful)
    } else {
        None
    }
}

/// Returns the text in which a value would start after a name. `None` if nothing is assigned there.
pub fn after_operator<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    const MAX_REMARK_BYTES: usize = 24;
    const MAX_WIDE_REMARK_BYTES: usize = 36;
    // Rails calls its secret `SECRET_KEY_BASE`.
    let after = after.strip_prefix("_BASE").or(after.strip_prefix("_base")).unwrap_or(after);
    // The name may end in a quote or in markup, as in `"password": …` and `**Password**: …`.
    let mut operator =
        after.trim_start_matches(['"', '\'', '”', '’', '`', '*', ']']).trim_start_matches(is_space);
    // A short remark may come first, as in `Password (staging): …`, or in wide brackets, as in `密码（测试）：…`.
    if after.starts_with(is_space)
        && let Some(end) = operator.strip_prefix('(').and_then(|rest| rest.before(MAX_REMARK_BYTES).find(')'))
    {
        operator = operator.after(end + "()".len()).trim_start_matches('*');
    } else if let Some((remark, _)) =
        operator.strip_prefix('（').and_then(|rest| rest.before(MAX_WIDE_REMARK_BYTES).split_once('）'))
    {
        operator = operator.after(remark.len() + "（）".len()).trim_start_matches('*');
    }
    let rest = match [":=", "=>", "=", ":", "：", "＝"].iter().find_map(|sign| operator.strip_prefix(sign))
    {
        Some(rest) => rest,
        // These are a flag (`--password x`), a table's next cell, and an XML element.
        None if before.ends_with("--") && after.starts_with(' ') => operator,
        None if before.ends_with("| ") => operator.strip_prefix('|')?,
        None if before.ends_with('<') && after.contains("</") => after.strip_prefix('>')?,
        None => return None,
    };
    // In `**Password:** …` the bold text closes after the sign.
    let after_bold = rest.strip_prefix("**").filter(|rest| rest.starts_with(is_space));
    Some(without_sql_prefix(after_bold.unwrap_or(rest).trim_start_matches(is_space)))
}

/// Returns where a value would start in `PASSWORD '…'`, `the password is …` or `password for staging: …`.
fn in_sentence<'a>(before: &str, word: &str, after: &'a str) -> Option<(&'a str, ValueContext)> {
    // As in `CREATE USER app WITH PASSWORD '…'`.
    let is_sql = word == "PASSWORD"
        || ["with ", "encrypted ", "login "].iter().any(|keyword| before.ends_with(keyword));
    let quoted_context = if is_sql { ValueContext::Assignment } else { ValueContext::Doubtful };
    // As in MySQL's `PASSWORD('…')`.
    if after.starts_with("('") {
        return Some((after.after(1), quoted_context));
    }
    let rest = without_sql_prefix(after.strip_prefix(is_space)?);
    if rest.starts_with('\'') {
        return Some((rest, quoted_context));
    }
    let rest = if let Some(owner) = rest.strip_prefix("for ") {
        // The owner, such as "staging", is a few words within the same clause.
        const MAX_OWNER_BYTES: usize = 40;
        let near = owner.before(MAX_OWNER_BYTES).split(['\n', ',']).next()?;
        let (head, _) = near.split_once(": ").or(near.split_once(" is "))?;
        owner.after(head.len() + 1).trim_start_matches("is ")
    } else {
        let connectors = ["is now ", "is: ", "is ", "was ", "to ", "- ", "– ", "— ", "→ ", "-> "];
        let after_connector = connectors.iter().find_map(|connector| rest.strip_prefix(connector));
        // With no connector, only a quoted value counts, as in `password "x"`.
        after_connector.or(rest.starts_with(['"', '`', '“', '‘']).then_some(rest))?
    };
    Some((rest.trim_start_matches(is_space), ValueContext::Doubtful))
}

/// Returns the quoted text after SQL's `IDENTIFIED BY` or `IDENTIFIED WITH plugin BY`.
fn after_identified(after: &str) -> Option<&str> {
    let after = match strip_prefix_any_case(after, "with ") {
        Some(plugin) => plugin.split_once(' ')?.1,
        None => after,
    };
    // Prose says "identified by" too, so the text counts as SQL only with a capital `BY` or a value in single quotes.
    let rest = strip_prefix_any_case(after, "by ")?;
    if after.starts_with("BY") || rest.starts_with('\'') { Some(rest) } else { None }
}

/// Skips the letter that marks a kind of SQL string, as in `N'…'`.
fn without_sql_prefix(rest: &str) -> &str {
    if rest.starts_with("N'") || rest.starts_with("E'") { rest.after(1) } else { rest }
}

/// Returns the letters, digits and `marks` that `text` ends with, looking back about `max_bytes` bytes.
pub fn trailing_name<'a>(text: &'a str, max_bytes: usize, marks: &str) -> &'a str {
    let tail = text.after(text.len().saturating_sub(max_bytes));
    tail.rsplit(|c: char| !c.is_ascii_alphanumeric() && !marks.contains(c)).next().unwrap_or_default()
}

/// Whether `name` can name a credential. `key` alone names too many things: cache keys, map keys, public keys.
fn is_key_name(name: &str) -> bool {
    let secret_kinds = ["secret", "private", "signing", "encryption", "master", "license"];
    let access_kinds = ["api", "access", "auth", "app", "client", "service", "admin"];
    let harmless_kinds = ["public", "publishable", "page", "cursor", "idempotency", "cache"];
    let last_word = name.rsplit(' ').next().unwrap_or(name);
    if harmless_kinds.iter().any(|kind| last_word.contains(kind)) {
        return false;
    }
    // A name that ends in `token` or `secret` needs no more. `key` needs an underscore or a kind before it, as in
    // `STRIPE_KEY` and `api key`.
    let Some(head) = name.strip_suffix("key") else { return true };
    let qualifier = head.trim_end_matches([' ', '-']);
    head.ends_with('_') || secret_kinds.iter().chain(&access_kinds).any(|kind| qualifier.ends_with(kind))
}

/// Whether `value` looks like an API key, and not like a hash, an id or a path.
fn is_key_value(name: &str, value: &str) -> bool {
    const SHA1_HEX_LEN: usize = 40;
    const GPG_KEY_ID_LEN: usize = 16;
    const MIN_KEY_LEN: usize = 16;
    let is_token_text = value.bytes().all(|b| b.is_ascii_alphanumeric() || b"+/=_-.~".contains(&b));
    let is_hash = value.len() == SHA1_HEX_LEN && value.bytes().all(|b| b.is_ascii_hexdigit());
    // `commit token: 9fceb02…` is a commit's id, but the same digits after `api token` or `CI_TOKEN` are a key.
    let is_git_hash = is_hash && !name.contains("api") && !name.contains('_');
    // These open a publishable key, a hex number, a flag or CSS variable, and paths.
    let is_public = ["pk_", "0x", "--", "/", "./", "~/"].iter().any(|prefix| value.starts_with(prefix));
    // As in git's `signingkey = 3AA5C34371567BD2`, which names a key and is not secret.
    let is_key_id = value.len() == GPG_KEY_ID_LEN && name.contains("signing");
    let is_harmless = is_key_id || is_public || is_git_hash;
    value.len() >= MIN_KEY_LEN && is_token_text && !is_harmless && !is_uuid(value) && looks_random(value)
}
