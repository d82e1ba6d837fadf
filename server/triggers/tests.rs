use super::*;
use crate::note::{Mask, sample};
use crate::syntax::shell::commands;

fn subjects(text: &str) -> Vec<String> {
    let note = sample("a.md", text);
    of_note(&note).iter().map(|trigger| note.slice(trigger.subject).to_owned()).collect()
}

fn stops(text: &str, script: &str) -> bool {
    let commands = commands(script, &[]);
    let keys: Vec<CommandKey> =
        commands.iter().flat_map(|command| CommandKey::all_of(&command.words)).collect();
    let mut triggers = of_note(&sample("a.md", text));
    triggers.retain(|trigger| commands.iter().any(|command| trigger.is_fired_by(command)));
    // The hook reads only the notes whose keys a command has.
    assert!(triggers.iter().all(|trigger| keys.contains(&trigger.command().unwrap().key())), "{script}");
    !triggers.is_empty()
}

#[test]
fn a_plain_ban_makes_a_trigger() {
    for text in [
        "Never run `git clean`.",
        "- **Do NOT** use `git clean` here, as it takes the fixtures.",
        "You must never\r\nrun a bare `git clean`; ask first.",
        "1. ⚠️ Don’t run `git clean` unless the user asks.",
        "Delete files by name, never `git clean`.",
        "`git clean` is strictly forbidden in this repo.",
        "Never run: `git clean`",
        "**Never run these without asking:**\n\n- `ls`\n- `git clean` (it takes the fixtures)",
        "## Forbidden commands\n* `git clean`\n\nUse these:\n* `git status`",
        "---\nname: a\n---\nTidying\nNever run `git clean`",
        "## Forbidden actions (always)\nThey lose work:\n- `git clean` - the fixtures",
        "These are not allowed:\n\n| Command | Instead |\n|---|---|\n| `git clean` | `git status` |",
        "Do not run:\n1. `ls`\n2. `git clean`",
        "| Tidying | Avoid `git clean` | Use `git status` |",
    ] {
        assert_eq!(subjects(text), ["git clean"], "{text}");
    }
    assert_eq!(
        subjects("Never use `git add .`, `-A`/`as any`, or\n`git add -u`."),
        ["git add .", "git add -u"]
    );
    assert_eq!(subjects("Do not run `shop reseed`."), ["shop reseed"]);
    assert_eq!(subjects("Do not use `shop edit`. See `shop show` and `shop add`."), ["shop edit"]);
}

#[test]
fn other_sentences_with_a_command_make_none() {
    for text in [
        "We did not run `git clean` then.",
        "The job never runs `git clean`.",
        "Hooks must not call `git clean`.",
        "Never skip `git clean`.",
        "Never use `cat`.",
        "Never use `import type`.",
        "Do not use `git clean` to drop one file.",
        "Do not run `git clean` on main.",
        "Never run `git clean`, or the tests, while the server is up.",
        "If the server is up, never run `git clean`.",
        "Never `git clean` directly on main, and never `git gc`, in a worktree.",
        "## Forbidden\nUse these instead:\n- `git clean`",
        "## Forbidden\n| Do | Don't |\n|---|---|\n| `git clean` | That |",
        "In CI, do not run `git clean`.",
        "Never run `git clean` without a backup.",
        "Name the files, to avoid `git clean`.",
        "Write it as \"Never run `git clean`\".",
        "~~Never run `git clean`.~~",
        "Never run `HUSKY=0 git commit`.",
        "Never run `git diff | cat`.",
        "Never run these when the tree is dirty:\n- `git clean`",
        "Never:\n- Push. Instead:\n  - `git clean`",
        "```\nNever run `git clean`.\n```",
        "<!-- Never run `git clean`. -->",
        "<private>Never run `git clean`.</private> <private><!-- memls-never: git clean --></private>",
        "Never run `git clean`. <!-- memls-ignore: trigger -->",
        "<!-- memls-ignore: trigger -->\nText <!-- memls-never: git clean -->",
    ] {
        assert_eq!(subjects(text), [""; 0], "{text}");
    }
}

#[test]
fn a_command_is_matched_as_the_shell_and_the_program_read_it() {
    for (pattern, script) in [
        ("git clean", "(cd web; A=1 /usr/bin/git -C .. --no-pager clean -fd) | tail"),
        ("git clean", "sudo -u ci timeout 5s bash -lc 'ls && git clean'"),
        ("git clean", "echo $(G=git; $G clean)"),
        ("git push --force", "git push -uf origin main"),
        ("rm -rf dist", "rm -f -R build ./dist/"),
        ("npm install", "npm i zod"),
        ("npm run db:*", "npm run db:reset"),
        ("git checkout -- <file>", "git checkout -- a.rs"),
        ("docker compose down -v", "docker compose -f ci.yml down --volumes"),
        ("prisma db push", "npx --yes prisma db push"),
        ("./scripts/ship.sh prod", "bash scripts/ship.sh prod"),
        ("cargo test --jobs", "cargo +nightly test --jobs=4"),
        ("make ship", "make clean ship"),
        ("git\r\nclean", "git.exe clean"),
        ("git clean", "eval 'git clean -f'"),
        ("git commit --no-verify", "git commit -nm x"),
        ("npm test", "npm run test"),
        ("npm run test", "npm test"),
        ("prisma db push", "pnpm exec prisma db push"),
        ("rm -rf", "find . -name x -exec rm -rf {} +"),
    ] {
        assert!(stops(&format!("Never run `{pattern}`."), script), "{script}");
    }
    for (pattern, script) in [
        ("git clean", "echo git clean; git commit -m 'git clean'; git branch clean"),
        ("git clean", "cat > a.sh <<EOF\ngit clean\nEOF"),
        ("git clean", "git clean; echo 'never closed"),
        ("git clean", "git clean --dry-run; git --no-pager log clean"),
        ("git stash", "git stash list"),
        ("git clean -fd", "git clean -nfd"),
        ("pytest tests", "uv run pytest tests"),
        ("git push --force", "git push --force-with-lease"),
        ("git commit -a", "git commit --amend -m '-a fix'"),
        ("git add .", "git add ./a.rs .gitignore"),
        ("rm -rf /*", "rm -rf /tmp/a"),
        ("./ship.sh prod", "bash -n ship.sh prod"),
    ] {
        assert!(!stops(&format!("Never run `{pattern}`."), script), "{script}");
    }
    assert!(stops("<!-- memls-never: git stash -->", "git stash list"));
}

#[test]
fn the_form_that_a_paragraph_asks_for_passes() {
    let narrower = "Never run `cargo test`. Use `cargo test -p <crate>`.";
    assert!(stops(narrower, "cargo test --lib"));
    assert!(!stops(narrower, "cargo test -p shop --lib"));
    let with_option = "Don't use `npm install` without `--ignore-scripts`.";
    assert!(stops(with_option, "npm install"));
    assert!(!stops(with_option, "npm install --ignore-scripts zod"));
    assert!(stops("Never run `git stash`. Do not use `git stash -u` either.", "git stash -u"));
}

#[test]
fn a_comment_may_list_several_subjects_and_needs() {
    assert_eq!(subjects("<!--MEMLS-NEVER : `npm install`, yarn -->"), ["npm install", "yarn"]);
    assert_eq!(subjects("<!-- memls-never: npm i,\r\nyarn,\tbun -->"), ["npm i", "yarn", "bun"]);
    assert_eq!(subjects("<!-- memls-never-edit: *.{js,ts}, /dist/ -->"), ["*.{js,ts}", "/dist/"]);
    let note =
        sample("a.md", "<!-- memls-before: git commit; needs: make fmt, make lint; needs: make test -->");
    let needs: Vec<&str> = of_note(&note)[0].needs().iter().map(|need| note.slice(need.span)).collect();
    assert_eq!(needs, ["make fmt", "make lint", "make test"]);
}

#[test]
fn the_passage_is_the_rule_with_its_reason_and_nothing_hidden() {
    for (text, expected) in [
        (
            "One. Never run `git clean`. It takes\nthe fixtures.\n\nTwo.",
            "Never run `git clean`. It takes the fixtures.",
        ),
        ("- One\n- Use pnpm. <!-- memls-never: npm --> <private>Mine</private>\n- Two", "Use pnpm."),
        ("- One\n<!-- memls-never: npm -->\n- Use pnpm.\n- Two", "Use pnpm."),
        ("- Use pnpm.\n  <!-- memls-never: npm -->\n- Two", "Use pnpm."),
        ("One.\n\n<!-- memls-never: npm -->\n\nUse pnpm. <!-- aside -->\n\nTwo.", "Use pnpm."),
        ("## Never run\n- One\n- `git clean`\n- Two", "Never run `git clean`"),
        ("Use pnpm.\n<!-- memls-never: npm -->\n", "Use pnpm."),
    ] {
        let note = sample("a.md", text);
        assert_eq!(passage(&note, &Mask::of(&note), &of_note(&note)[0]), expected);
    }
}
