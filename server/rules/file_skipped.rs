//! The `file-skipped` rule, which tells the user of a file that memls could not read or parse, so that it does not
//! pass as clean.

use super::absent::may_exist_elsewhere;
use super::prelude::*;
use crate::disk::ReadError;

pub static RULE: Rule = Rule {
    name: "file-skipped",
    severity: Severity::Warning,
    applies: Applies::EveryFile,
    needs_only_the_file: true,
    // It is only a warning, but no command may write a file that memls could not read back.
    blocks_commands: true,
    summary: "A file that could not be checked.",
    details: "It is unreadable, not UTF-8, or past a limit: 32 MiB for a file; 64 KiB, 64 levels or 100 aliases for \
        its front matter. Everything else is still checked. It is an info if only this checkout cannot read it: \
        git-crypt has locked it, or it links to a file that a clone lacks.",
    fix: "None.",
    // `(N times) text` stands for N lines of that text.
    example: "
//- memory/huge.md
---
description: >
(3000 times)   Front matter that goes on and on.
---
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    let Some(reason) = &note.read_error else { return };
    let owner_can_read = match reason {
        ReadError::Encrypted => true,
        ReadError::DanglingLink => may_exist_elsewhere(tree, &note.path),
        _ => false,
    };
    let message = public!("Not checked: {}.", PublicText::from_outside(reason));
    cx.report(Span::at(0), message).severity(if owner_can_read { Severity::Info } else { Severity::Warning });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(bytes: impl AsRef<[u8]>) -> Vec<String> {
        let fixture = crate::fixture::Fixture::new("//- memory/b.md\n[a](a.md)\n");
        fixture.write("memory/a.md", bytes);
        crate::rules::harness::findings(&fixture)
            .into_iter()
            .map(|(_, finding)| finding.message.to_string())
            .collect()
    }

    #[test]
    fn the_cause_is_named_and_nothing_else_is_said() {
        assert_eq!(messages(b"\xff\xfea\0"), ["Not checked: it is not UTF-8 (line 1)."]);
        assert_eq!(
            messages(format!("---\na: {}\n---\n", "x".repeat(70_000))),
            ["Not checked: its front matter is over 64 KiB."]
        );
        assert_eq!(messages(vec![b'a'; (32 << 20) + 1]), ["Not checked: it is over 32 MiB."]);
        assert_eq!(messages(b"a\ncaf\xe9"), ["Not checked: it is not UTF-8 (line 2)."]);
        assert_eq!(
            messages(format!("---\na: {}\n---\n", "[".repeat(65))),
            ["Not checked: its front matter is over 64 levels deep."]
        );
        assert_eq!(
            messages(format!("---\na: &a x\nb: [{}]\n---\n", "*a, ".repeat(101))),
            ["Not checked: its front matter has over 100 aliases."]
        );
    }

    #[test]
    fn stars_in_prose_are_not_aliases() {
        check_marks(
            &RULE,
            &format!("//- memory/a.md\n---\ndescription: \"R&D {}\"\n---\n", "*a ".repeat(200)),
        );
    }
}
