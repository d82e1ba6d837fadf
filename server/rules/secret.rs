//! The `secret` rule, which reports the credentials that the scanner found when the note was read, and offers to
//! redact them.

use super::prelude::*;
use crate::host::Purpose;
use crate::secrets::Secret;
use crate::secrets::SecretCopy;
use crate::syntax::words::is_among;

pub static RULE: Rule = Rule {
    name: "secret",
    severity: Severity::Error,
    applies: Applies::EveryFile,
    topic: Topic::Secret,
    needs_only_the_file: true,
    // The hook refuses an agent's write that adds a warning or an error of this rule. A likely sample password is only
    // an info, and passes.
    min_severity_to_block_agent: Some(Severity::Warning),
    summary: "A credential in the text.",
    details: "Memory is replayed into every later prompt, and often committed. memls knows the \
        prefixed tokens of the common services, private keys, JWTs, bearer tokens, passwords in \
        URLs, assignments, tables, SQL, `.netrc` lines and common commands, labels in some twenty languages, and random values under key-like names, however \
        Markdown or YAML escapes them. Placeholders, variables, \
        hashes, UUIDs and keys that are made for browsers, such as a site key, pass. A short password in the sample code of a skill or a subagent's definition is an \
        info, as is one such as `dev_password_123` in a URL for `localhost`, and the password of \
        an account such as `qa@example.com`. Inside private text it is a warning, as the file is still plain \
        text on disk. Rotate any real secret: redacting does not take it out of history.",
    fix: "Unsafe: replace it, and its copies in the note, with `<REDACTED:name>`; of a connection string, only the password. \
        This is final: the history keeps no secrets, so `memls undo` cannot bring it back. \
        Choice: ignore this match. In a transcript or private text no bulk fix applies: redact it in the editor.",
    example: "
//- memory/staging.md
Connect with postgres://app:(a real password)@db.internal/main
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    // A secret's value may recur without the label that gave it away, such as `password:`. The scanner knows such a
    // copy only by the labelled original, so the fix must redact both. `copies` has the edits that redact the copies,
    // by the original's index in `note.secrets`.
    let mut copies: BTreeMap<usize, Vec<Edit>> = BTreeMap::new();
    // A copy in private text stays masked without the secret, and so is left as it is.
    for SecretCopy { original_index: secret_index, copy } in
        note.secret_copies.iter().filter(|found| !note.is_private_at(found.copy.span))
    {
        copies.entry(*secret_index).or_default().push(Edit::replace(copy.span, copy.placeholder()));
    }
    for (secret_index, secret) in note.secrets.iter().enumerate() {
        if is_likely_sample(note, secret)
            || is_for_local_development(note, secret)
            || is_of_a_made_up_account(note, secret)
        {
            let message = "This looks like a sample password. If it is a real one, redact it and rotate it.";
            // A fix that is marked neither safe nor unsafe is offered only in the editor, so `--fix` leaves a sample.
            let fix = Fix::replace("Redact the secret", secret.span, secret.placeholder());
            cx.report(secret.span, message).severity(Severity::Info).fix(fix);
            continue;
        }
        // All of a file that was skipped, as for its size, is masked as if private. That does not make its secrets less
        // urgent.
        let (severity, consequence) = if note.read_error.is_none() && note.is_private_at(secret.span) {
            (Severity::Warning, "is private, but still plain text on disk")
        } else {
            (Severity::Error, "is replayed into every prompt that loads this file")
        };
        let mut edits = copies.remove(&secret_index).unwrap_or_default();
        edits.push(Edit::replace(secret.span, secret.placeholder()));
        edits.sort_by_key(|edit| edit.span);
        let fix = Fix::edits("Redact the secret", edits).rated_unsafe();
        let name = PublicText::from_outside(&secret.name);
        let message = public!("This secret ({}) {}. Redact it, and rotate it.", name, consequence);
        cx.report(secret.span, message).severity(severity).fix(fix);
    }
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
    const LOCAL_HOSTS: [&str; 2] = ["localhost", "127.0.0.1"];
    const PLAIN_WORDS: &str = "admin app db demo dev development devpass devpassword local pass password postgres \
        root secret test testpass user";
    let after = note.text.after(secret.span.end()).strip_prefix('@').unwrap_or_default();
    let host = leading_host(after);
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

#[cfg(test)]
mod tests {
    use super::*;

    use crate::secrets::samples::github_token;

    #[test]
    fn redacting_keeps_the_yaml_valid() {
        let files = format!(
            "//- memory/a.md\n---\ndescription: {0}\n\
             // < error: This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.\n\
             keys: [{0}, b]\n\
             // < error: This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.\n\
             ---\n```\n{0}\n\
             // < error: This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.\n\
             ```\n",
            github_token()
        );
        check_fix(&RULE, &files, Safety::Unsafe, "description: <REDACTED:github-token>\n");
    }

    #[test]
    fn a_password_in_a_skills_sample_code_is_only_an_info() {
        let code = format!("```\npassword: '{}'", ["Short", "One1!"].concat());
        check_marks(
            &RULE,
            &format!(
                "//- .claude/skills/a/SKILL.md\n{code}\n\
                // < info: This looks like a sample password. If it is a real one, redact it and rotate it.\n```\n\
                //- .cursor/rules/a.mdc\n{code}\n\
                // < error: This secret (password-assignment) is replayed into every prompt that loads this file. Redact it, and rotate it.\n```\n"
            ),
        );
    }

    #[test]
    fn private_text_and_transcripts_get_no_bulk_fix() {
        check_fix(
            &RULE,
            &format!(
                "//- memory/a.md\n<private>{}</private>\n\
                // < warning: This secret (github-token) is private, but still plain text on disk. Redact it, and rotate it.\n",
                github_token()
            ),
            Safety::Choice,
            "<REDACTED:",
        );
        check_fix(
            &RULE,
            &format!(
                "//- memory/sessions/a.md\n## [1] User\n{}\n\
                // < error: This secret (github-token) is replayed into every prompt that loads this file. Redact it, and rotate it.\n",
                github_token()
            ),
            Safety::Choice,
            "<REDACTED:",
        );
    }

    #[test]
    fn redacting_takes_the_copies_too() {
        let files = format!(
            "//- memory/a.md\nUse {0} there.\npassword: {0}\n\
             // < error: This secret (password-assignment) is replayed into every prompt that loads this file. Redact it, and rotate it.\n",
            crate::secrets::samples::random(12)
        );
        check_fix(&RULE, &files, Safety::Unsafe, "Use <REDACTED:password-assignment> there.");
    }

    #[test]
    fn an_allowed_value_is_not_a_secret() {
        check_marks(
            &RULE,
            &format!("//- memls.toml\nsecrets.allow = ['^gh']\n//- memory/a.md\n{}\n", github_token()),
        );
    }
}
