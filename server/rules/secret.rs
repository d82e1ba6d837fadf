//! The `secret` rule, which reports the credentials that the scanner found when the note was read, and offers to
//! redact them.

use super::prelude::*;
use super::sample_passwords::{is_sample, may_be_mock};
use crate::secrets::SecretCopy;

pub static RULE: Rule = Rule {
    name: "secret",
    severity: Severity::Error,
    applies: Applies::EveryFile,
    topic: Topic::Secret,
    needs_only_the_file: true,
    // The hook refuses an agent's write that adds a warning or an error of this rule. A plain sample password is only
    // an info, and passes.
    min_severity_to_block_agent: Some(Severity::Warning),
    summary: "A credential in the text.",
    details: "Memory is replayed into every later prompt, and often committed. memls knows the \
        prefixed tokens of the common services, private keys, JWTs, bearer tokens, passwords in \
        URLs, assignments, tables, SQL, `.netrc` lines and common commands, labels in some twenty languages, and random values under key-like names, however \
        Markdown or YAML escapes them. Placeholders, variables, \
        hashes, UUIDs and keys that are made for browsers, such as a site key, pass. A short password in the sample code of a skill or a subagent's definition is an \
        info, as is one such as `dev_password_123` in a URL for `localhost`, and the password of \
        an account such as `qa@example.com`. A password that only seems to be for tests, such as `T3st!2026` or any chosen one for \
        `localhost`, is an info too, but no agent or command may write it. Inside private text it is a warning, as the file is still plain \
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
        let mut edits = copies.remove(&secret_index).unwrap_or_default();
        edits.push(Edit::replace(secret.span, secret.placeholder()));
        edits.sort_by_key(|edit| edit.span);
        let is_sample = is_sample(note, secret);
        if is_sample || (may_be_mock(note, secret) && !note.is_private_at(secret.span)) {
            let message = "This looks like a sample password. If it is a real one, redact it and rotate it.";
            // A fix that is marked neither safe nor unsafe is offered only in the editor, so `--fix` leaves a sample.
            let fix = Fix::edits("Redact the secret", edits);
            cx.report(secret.span, message).severity(Severity::Info).fix(fix).always_blocks_writes =
                !is_sample;
            continue;
        }
        // All of a file that was skipped, as for its size, is masked as if private. That does not make its secrets less
        // urgent.
        let (severity, consequence) = if note.read_error.is_none() && note.is_private_at(secret.span) {
            (Severity::Warning, "is private, but still plain text on disk")
        } else {
            (Severity::Error, "is replayed into every prompt that loads this file")
        };
        let fix = Fix::edits("Redact the secret", edits).rated_unsafe();
        let name = PublicText::from_outside(&secret.name);
        let message = public!("This secret ({}) {}. Redact it, and rotate it.", name, consequence);
        cx.report(secret.span, message).severity(severity).fix(fix);
    }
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

    #[test]
    fn a_password_that_seems_to_be_for_tests_is_an_info_that_still_blocks_writes() {
        let judge = |text: &str| {
            // The `|` keeps scanners from flagging this file.
            let files = format!("//- memory/a.md\n{}\n", text.replace('|', ""));
            let findings = crate::rules::harness::findings(&crate::fixture::Fixture::new(&files));
            let (_, finding) = findings.iter().find(|(_, it)| it.rule.name == RULE.name).expect(text);
            assert!(finding.blocks_agent(), "{text}");
            finding.severity
        };
        for mock in [
            "pass|word: Shop_T3st_2026!",
            "## Seed users\npass|word: ShopAdmin123!",
            "postgres:|//shop:walnut_2024@localhost/shop",
            "postgres:|//shop:P@ssw0rd@db/shop",
            "server=localhost,1433;User ID=sa;Pass|word=walnut-server#1A;",
            "ADMIN_PASS|WORD = 'admin1234'",
            "Authorization: Ba|sic dXNlcm5hbWU6|cGFzc3dvcmQ=",
        ] {
            assert_eq!(judge(mock), Severity::Info, "{mock}");
        }
        for real in [
            "pass|word: ShopAdmin123!",
            "## Production\npass|word: Shop_T3st_2026!",
            "## Test account\npass|word: Walnut!1999",
            "postgres:|//shop:P@ssw0rd@db.shop.io/shop",
            "postgres:|//shop:walnut_2024@db.shop.io/shop",
            &format!("postgres:|//shop:{}@localhost/shop", crate::secrets::samples::random(14)),
        ] {
            assert_eq!(judge(real), Severity::Error, "{real}");
        }
    }

    #[test]
    fn a_row_of_bullets_is_no_password() {
        check_marks(&RULE, "//- memory/a.md\npostgres://shop:••••@db.shop.io/shop\n");
    }
}
