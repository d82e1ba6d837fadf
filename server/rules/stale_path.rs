//! The `stale-path` rule, which finds a path in a note that the project no longer has. `drift` decides which paths
//! those are, and this file words the message and the fix for each cause.

use super::prelude::*;
use crate::drift::stale_links::stale_links;
use crate::drift::stale_paths::{PathStatus, ProjectCode, StalePath};
use crate::syntax::paths::{parent_of, relative_to};

pub static RULE: Rule = Rule {
    name: "stale-path",
    severity: Severity::Info,
    applies: Applies::Files("all dialects and instruction files, but not skills"),
    topic: Topic::Outdated,
    summary: "A path in backticks, a command or a link to code that git shows to have moved or gone.",
    details: "The agent goes looking for a file that is not there. A path may start at the project's top, the tree or \
        the note's folder, or be the tail of a longer one. Exempt are history, plans, examples and accounts of work, \
        and a path whose sentence says that it is gone. So is what need not be there: a bare name such as `spec.md`, a \
        path that git never had, and what the project ignores or the note writes to.",
    fix: "Unsafe: the path that git followed the file to. Choice: the one file of that name.",
    example: "
//- src/billing/invoice.rs
//- memory/totals.md
Totals are worked out in `src/invoice.rs`.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    // The files of the project that the notes are about, if there is one.
    let Some(code) = ProjectCode::of(cx.tree) else { return };
    let mentioned = code.stale_paths(cx.note);
    let linked = stale_links(&code, cx.note, &mentioned);
    for StalePath { span, status } in mentioned.into_iter().chain(linked) {
        let link = cx.note.link_at(span.start()).filter(|link| link.path == span);
        let change_to = |path: &str| {
            // `mask_if_hidden_at` withholds a text from the message if the path at `span` is private or a secret.
            let title = public!("Change to {}", cx.mask_if_hidden_at(span, path));
            match link {
                Some(link) => Fix::edits(title, [link_edits::path_edit(cx.note, link, path)]),
                None => Fix::replace(title, span, path),
            }
        };
        let (fate, fixes) = match &status {
            PathStatus::Moved { to, commit } => {
                let shown = cx.mask_if_hidden_at(span, to);
                let commit = cx.mask_if_hidden_at(span, commit);
                // The fix is unsafe, as git detects a move by similar contents and may pair the wrong files.
                (
                    public!("was moved to '{}' in commit {}. Update the path.", shown, commit),
                    vec![change_to(to).rated_unsafe()],
                )
            }
            PathStatus::Deleted { commit } => {
                let advice = "Update what is said of it, or say that it is gone.";
                (
                    public!("was deleted in commit {}. {}", cx.mask_if_hidden_at(span, commit), advice),
                    Vec::new(),
                )
            }
            // The last commit has the file and the disk does not, so git cannot say where it went. If one file has
            // the same name, that file is offered. The search runs only when an editor asks for the fixes.
            PathStatus::Uncommitted => {
                let choices = cx.choices_if_editor_asks(span, || {
                    let found = cx.tree.disk.files_named(code.project, file_name(cx.note.slice(span)));
                    let [only] = &found[..] else { return None };
                    let base = if link.is_some() { parent_of(&cx.note.path) } else { code.project };
                    Some(change_to(&relative_to(base, only)))
                });
                ("has been moved or deleted since the last commit. Update the path.".into(), choices)
            }
            // The project has no commits to consult, but exactly one file, at the path `at`, has the same name.
            PathStatus::Elsewhere { at } => (
                public!(
                    "is not in the project, but '{}' is. Update the path.",
                    cx.mask_if_hidden_at(span, at)
                ),
                vec![change_to(at)],
            ),
        };
        let message = public!("'{}' {}", cx.quote(span), fate);
        cx.report(span, message).fixes(fixes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_one_file_of_that_name_is_offered() {
        check_fix(
            &RULE,
            "//- src/db/pool.rs\n//- memory/a.md\nIn `src/pool.rs:12`.\n\
             //  ^^^^^^^^^^^ info: 'src/pool.rs' is not in the project, but 'src/db/pool.rs' is. Update the path.\n",
            Safety::Choice,
            "`src/db/pool.rs:12`",
        );
    }

    #[test]
    fn what_may_never_have_been_a_file_here_is_left_alone() {
        let text = "`lib/a.rs` `src/*.rs` `src/mod` `src/gen/a.rs` `src/pkg.Type`\nWe deleted `src/b.rs`.";
        check_marks(
            &RULE,
            &format!(
                "//- .gitignore\ngen\n//- src/a.rs\n//- memory/a.md\n{text}\n//- memory/sessions/b.md\n`src/b.rs`\n"
            ),
        );
    }

    #[test]
    fn a_folder_of_ignored_files_or_one_to_write_to_has_not_gone() {
        let files = "//- .gitignore\n*.db\n//- data/a.db\na\n//- lib/b.db\nb\n//- lib/c.rs\nc\n//- plans/d.txt\nd\n\
            //- memory/a.md\nSee `data/` and `lib/`. Save plans to `plans/`.\n";
        let fixture = crate::fixture::Fixture::new(files);
        for step in ["init", "add -f .", "commit -m one", "rm -r data lib plans", "commit -m two"] {
            fixture.git(step);
        }
        let found = crate::rules::harness::findings(&fixture);
        let paths: Vec<_> = found.iter().map(|(_, it)| it.message.split(' ').next().unwrap()).collect();
        assert_eq!(paths, ["'lib/'"]);
    }

    fn reported_paths(fixture: &crate::fixture::Fixture) -> Vec<String> {
        let found = crate::rules::harness::findings(fixture);
        found.iter().map(|(_, it)| it.message.split(' ').next().unwrap().to_owned()).collect()
    }

    #[test]
    fn a_build_folder_that_is_ignored_under_another_parent_has_not_gone() {
        let files = "//- .gitignore\nweb/out/\ntmp/*\n//- tmp/keep\nk\n//- web/a.js\na\n//- site/out/public/b.js\nb\n\
            //- site/src/pages/c.js\nc\n//- memory/a.md\nSee `out/public/` and `src/pages/`.\n";
        let fixture = crate::fixture::Fixture::new(files);
        for step in ["init", "add -f .", "commit -m one", "rm -r site", "commit -m two"] {
            fixture.git(step);
        }
        assert_eq!(reported_paths(&fixture), ["'src/pages/'"]);
    }

    /// Returns the messages for `note` once a commit has made `new` files and taken `steps` in a small project.
    fn messages_after(new: &[&str], steps: &[&str], note: &str) -> Vec<String> {
        let old = [
            "src/a.rs",
            "src/b.rs",
            "src/ui/c.tsx",
            "lib/d.rs",
            "lib/e/mod.rs",
            "package-lock.json",
            "lib/uv.lock",
        ];
        let files: String = old.iter().chain(new).map(|it| format!("//- {it}\n{it}\n")).collect();
        let fixture = crate::fixture::Fixture::new(&format!("{files}//- memory/a.md\n{note}\n"));
        let add_old = format!("add {}", old.join(" "));
        for step in ["init", &add_old, "commit -m one"].iter().chain(steps).chain(&["add .", "commit -m two"])
        {
            fixture.git(step);
        }
        let found = crate::rules::harness::findings(&fixture);
        found.iter().map(|(_, it)| it.message.split(" in commit").next().unwrap().to_owned()).collect()
    }

    #[test]
    fn a_sentence_that_has_the_new_path_too_knows_of_the_move() {
        let note = "- `src/a.rs` → `lib/f.rs`\n- `src/b.rs` → `lib/d.rs`";
        let found = messages_after(&[], &["mv src/a.rs lib/f.rs", "mv src/b.rs lib"], note);
        assert_eq!(found, ["'src/b.rs' was moved to 'lib/b.rs'"]);
    }

    #[test]
    fn a_module_that_was_split_or_joined_has_moved() {
        let note = "Import from `src/ui`. Read `src/ui/`, `src/a.rs` and `lib/e/mod.rs`.";
        let found = messages_after(
            &["src/ui.tsx", "src/a/mod.rs", "lib/e.rs"],
            &["rm -r src/ui src/a.rs lib/e"],
            note,
        );
        let moves = [("src/ui/", "src/ui.tsx"), ("src/a.rs", "src/a/mod.rs"), ("lib/e/mod.rs", "lib/e.rs")];
        assert_eq!(found, moves.map(|(from, to)| format!("'{from}' was moved to '{to}'")));
    }

    #[test]
    fn a_file_of_another_kind_is_not_the_folder_of_its_name() {
        let found = messages_after(&["src/ui.md"], &["rm -r src/ui"], "Read `src/ui/`.");
        assert_eq!(found, ["'src/ui/' was deleted"]);
    }

    #[test]
    fn a_lock_file_a_cited_line_and_what_a_command_removes_need_not_exist() {
        let note = "Mind `package-lock.json` and `lib/uv.lock`. It failed at `src/a.rs:12`. Run `rm lib/d.rs`. Read `src/b.rs`.";
        let found =
            messages_after(&[], &["rm src/a.rs src/b.rs lib/d.rs lib/uv.lock package-lock.json"], note);
        assert_eq!(found, ["'src/b.rs' was deleted"]);
    }

    #[test]
    fn a_label_over_a_list_may_say_that_its_files_are_gone() {
        let note = "Removed:\n- `src/a.rs`\n\nEntry points:\n- `src/b.rs`";
        assert_eq!(messages_after(&[], &["rm src/a.rs src/b.rs"], note), ["'src/b.rs' was deleted"]);
    }

    #[test]
    fn what_left_as_a_submodule_came_may_be_in_it() {
        let files = "//- src/a.rs\na\n//- src/b.rs\nb\n//- memory/a.md\n`src/a.rs` `src/b.rs`\n";
        let fixture = crate::fixture::Fixture::new(files);
        for step in ["init", "add .", "commit -m one", "rm src/a.rs", "commit -m two"] {
            fixture.git(step);
        }
        fixture.write(".gitmodules", "[submodule \"app\"]\n\tpath = app\n");
        for step in ["commit --allow-empty -m three", "rm src/b.rs", "add .", "commit -m four"] {
            fixture.git(step);
        }
        assert_eq!(reported_paths(&fixture), ["'src/a.rs'"]);
    }

    #[test]
    fn the_message_tells_what_git_knows() {
        let files = "//- src/a.rs\na\n//- src/b.rs\nb\n//- src/c.rs\nc\n//- memory/a.md\n`src/a.rs` `src/b.rs` `src/c.rs`\n";
        let fixture = crate::fixture::Fixture::new(files);
        let git = |arguments| fixture.git(arguments);
        let steps = [
            "init",
            "add .",
            "commit -m one",
            "mv src/a.rs src/d.rs",
            "rm src/b.rs",
            "commit -m two",
            "rm src/c.rs",
        ];
        steps.into_iter().for_each(|step| drop(git(step)));
        let commit = git("log -1 --format=%h");
        let found = crate::rules::harness::findings(&fixture);
        let messages: Vec<String> =
            found.iter().map(|(_, it)| it.message.replace(commit.trim(), "ID")).collect();
        assert_eq!(
            messages,
            [
                "'src/a.rs' was moved to 'src/d.rs' in commit ID. Update the path.",
                "'src/b.rs' was deleted in commit ID. Update what is said of it, or say that it is gone.",
                "'src/c.rs' has been moved or deleted since the last commit. Update the path.",
            ]
        );
    }

    #[test]
    fn a_folder_that_a_rule_denies_need_not_exist() {
        let note = "Keep no local `src/ui/` folder. No tests cover `src/a.rs`.";
        assert_eq!(messages_after(&[], &["rm -r src/ui src/a.rs"], note), ["'src/a.rs' was deleted"]);
    }

    #[test]
    fn a_subagents_memory_folder_is_made_again_but_not_its_notes() {
        let files = "//- .claude/agent-memory/qa/flaky_tests.md\nA\n\
            //- CLAUDE.md\nRead `.claude/agent-memory/qa/`.\n\nMind `qa/flaky_tests.md`.\n";
        let fixture = crate::fixture::Fixture::new(files);
        for step in ["init", "add .", "commit -m one", "rm -r .claude", "commit -m two"] {
            fixture.git(step);
        }
        assert_eq!(reported_paths(&fixture), ["'qa/flaky_tests.md'"]);
    }

    #[test]
    fn a_file_goes_with_its_folder_though_git_pairs_it_with_a_namesake() {
        let files = "//- old/api/a.rs\na\n//- old/api/b.rs\nb\n//- old/api/mod.rs\nshared\n\
            //- memory/a.md\nSee `old/api/mod.rs`.\n";
        let fixture = crate::fixture::Fixture::new(files);
        for step in ["init", "add .", "commit -m one", "mv old new"] {
            fixture.git(step);
        }
        fixture.write("new/api/mod.rs", "rewritten\n");
        fixture.write("web/mod.rs", "shared\n");
        for step in ["add .", "commit -m two"] {
            fixture.git(step);
        }
        let found = crate::rules::harness::findings(&fixture);
        assert!(found[0].1.message.contains("moved to 'new/api/mod.rs'"), "{found:?}");
    }
}
