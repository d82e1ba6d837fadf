//! The `stale-command` rule, which finds a command such as `npm run serve` whose task the project does not define. A
//! *task* is a package script, a make target or a just recipe, its *runner* is the program that runs it, and a *call*
//! is one mention of the two.

use std::sync::Arc;

use super::examples::text_above;
use super::prelude::*;
use crate::drift::code_paths::project_files;
use crate::drift::mentions::{commands_and_spans, path_mentions};
use crate::drift::past::{is_an_account_of_work, is_said_to_be_gone, sentence_around, tells_of_the_past};
use crate::drift::samples::{is_hedged, is_sample_file, may_be_third_party};
use crate::drift::tasks::{Call, Runner, call, commands};
use crate::drift::word_lists::{NOT_SET_UP_PHRASES, REPOSITORY_WORDS, has_phrase, has_word};
use crate::host::Purpose;
use crate::host::claude::is_rules_folder;
use crate::syntax::paths::{name_of, normalize, parent_of, relative_to};
use crate::syntax::text::{line_at, span_at};

pub static RULE: Rule = Rule {
    name: "stale-command",
    severity: Severity::Warning,
    applies: Applies::Files("all dialects and instruction files"),
    topic: Topic::Outdated,
    summary: "A command that runs a package script, make target or just recipe that the project does not have.",
    details: "The agent runs it, and it fails. A task in any `package.json`, Makefile or justfile of the project \
        counts. Exempt are history, plans, examples, a command for another folder or repository, and what may be a \
        program (`pnpm tsc`). Nothing is reported where tasks cannot be listed, as with submodules or a Makefile that \
        includes others. A skill, a subagent or a rule file may come from elsewhere, so it must show that it was \
        written for this project. It is an info if the whole Makefile or the like is gone, in a journal, in general \
        advice, in a note that also runs tasks in a folder which the checkout lacks, and beside words such as \"if \
        configured\".",
    fix: "None. Name the task that took its place, or remove the command.",
    example: "
//- package.json
{ \"scripts\": { \"start\": \"vite\" } }
//- AGENTS.md
Preview with `npm run serve`.
",
    check,
    ..Rule::BASE
};

/// Reports each call of a missing task, if the note seems to be about this project and to say that the call works.
fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    let Some(project) = tree.described_project() else { return };
    let calls = calls(tree, note, project);
    // A note about the past, a template, and a sample such as a test's fixture do not claim that a command works here
    // today.
    if calls.is_empty()
        || tells_of_the_past(&note.card)
        || note.card.is_template()
        || is_sample_file(note, project)
    {
        return;
    }
    let distinct: BTreeSet<Call> = calls.iter().copied().collect();
    let statuses: BTreeMap<Call, TaskStatus> =
        distinct.into_iter().map(|call| (call, task_status(tree, note, project, call))).collect();
    let calls_with =
        |wanted| statuses.iter().filter(move |(_, status)| **status == wanted).map(|(call, _)| *call);
    let names_a_defined_task = calls_with(TaskStatus::Defined).next().is_some();
    let gets_half_right = calls_with(TaskStatus::Defined).count() >= calls_with(TaskStatus::Missing).count();
    // A file that names an uncommon task of this project, and gets most tasks right, was written for it.
    let is_written_for_project = calls_with(TaskStatus::Defined).any(|call| !call.is_common())
        && calls_with(TaskStatus::Defined).count() > calls_with(TaskStatus::Missing).count();
    // A note that uses a word such as "repository" may be about another repository than this project's.
    let tells_of_repositories = LazyCell::new(|| has_word(&note.text, REPOSITORY_WORDS));
    // A journal or an account of work may give the command as it was run on that day.
    let may_tell_of_the_past =
        LazyCell::new(|| note.purpose == Some(Purpose::Journal) || is_an_account_of_work(note));
    let runners_elsewhere = LazyCell::new(|| runners_in_absent_folders(note, tree, project));
    for call in calls {
        let Call { runner, task } = call;
        let span = note.span_of(task);
        let Some(status @ (TaskStatus::Missing | TaskStatus::FileGone)) = statuses.get(&call) else {
            continue;
        };
        let has_task_file = !nearby_task_files(tree, note, project, runner).is_empty();
        // The likelier a file is to be about another project, the more proof it takes.
        // A `purpose` says what a host reads the file for. An ordinary note of a memory folder has none.
        let is_about_project = match note.purpose {
            // A skill or a subagent's definition is often installed from elsewhere.
            _ if may_be_third_party(note) => is_written_for_project,
            // A rule file, such as Cursor's, may be copied from elsewhere. Such copies name common tasks like `build`.
            Some(Purpose::Rule) => is_written_for_project || !call.is_common(),
            Some(_) if note.path.ancestors().any(is_rules_folder) => {
                is_written_for_project || !call.is_common()
            }
            // An instruction file is about the folder that it is in, so a task file there or above is proof enough.
            Some(_) => {
                names_a_defined_task || has_task_file || has_lost_task_file(tree, note, project, runner)
            }
            // A note is about this project, unless it shows signs of another.
            None => {
                names_a_defined_task
                    || !(*tells_of_repositories || is_beside_a_foreign_path(tree, note, span))
            }
        };
        // A call is hedged if its sentence gives it only as an example or a plan.
        if !is_about_project || is_said_to_be_gone(note, span) || is_hedged(note, span) {
            continue;
        }
        let may_be_about_another =
            !gets_half_right && (!has_task_file || may_be_general_advice(tree, note, call));
        let is_in_doubt = may_be_about_another
            || *status == TaskStatus::FileGone
            || (!is_written_for_project && is_copy_of_home_memory(tree))
            || is_under_an_absent_folder(tree, note, span)
            || runners_elsewhere.contains(&runner)
            || *may_tell_of_the_past
            || may_not_be_set_up(note, span);
        report(cx, runner, span).severity(if is_in_doubt { Severity::Info } else { Severity::Warning });
    }
}

/// Reports the missing task whose name is at `span`.
fn report<'c>(cx: &'c mut Check, runner: Runner, span: Span) -> &'c mut Finding {
    let (file, kind) = match runner {
        Runner::Package => ("package.json", "script"),
        Runner::Make => ("Makefile", "target"),
        Runner::Just => ("justfile", "recipe"),
    };
    let message = public!(
        "No {} in the project has the {} '{}', so the command will fail. Update it or remove it.",
        file,
        kind,
        cx.quote(span)
    );
    cx.report(span, message)
}

/// Whether a note that gets few of the project's tasks right may give the call for any project, as "run `npm test`
/// first" does in a repository of someone's dotfiles.
fn may_be_general_advice(tree: &Tree, note: &Note, call: Call) -> bool {
    let folder = parent_of(&note.path);
    // `web/.claude/CLAUDE.md` is about `web`.
    let package = if name_of(folder).starts_with('.') { parent_of(folder) } else { folder };
    let is_beside_task_file = || call.runner.files().iter().any(|name| tree.disk.exists(&package.join(name)));
    match note.purpose {
        // Tools install rule files that name their own makers' tasks.
        Some(Purpose::Rule | Purpose::Misnamed) => true,
        Some(Purpose::Instructions) => call.is_common() && !is_beside_task_file(),
        _ => call.is_common(),
    }
}

/// Whether the tree is a backup of Claude Code's `projects/<name>/memory`, and so may be about any project.
fn is_copy_of_home_memory(tree: &Tree) -> bool {
    tree.root.ends_with("memory")
        && name_of(parent_of(parent_of(&tree.root))) == "projects"
        && tree.project.as_ref().is_some_and(|project| parent_of(&tree.root) != project)
        && !tree.layout.is_home_memory(&tree.root)
}

/// Whether the heading over `span` names a folder that this checkout lacks, as "## Backend (`shop-api/`)" does for a
/// repository that is cloned beside it.
fn is_under_an_absent_folder(tree: &Tree, note: &Note, span: Span) -> bool {
    let heading = note.markdown.heading_above(span.start());
    let (Some(heading), Some(project)) = (heading, tree.described_project()) else { return false };
    let is_there = |folder: &str| {
        [project, parent_of(&note.path)].iter().any(|base| tree.disk.is_folder(&base.join(folder)))
    };
    // Every second part of the title is in backticks.
    let mut code = note.slice(heading.title).split('`').skip(1).step_by(2);
    code.any(|path| path.ends_with('/') && !is_there(path))
}

/// Returns the runners that the note uses in a folder which this checkout lacks, as in `cd shop-api && make lint` for a
/// repository that is cloned into this one. The note's other calls may be meant for that folder too.
fn runners_in_absent_folders(note: &Note, tree: &Tree, project: &Path) -> Vec<Runner> {
    // After `git clone`, a note steps into the project itself, under whatever name.
    if note.text.contains("git clone") {
        return Vec::new();
    }
    let is_absent = |folder: &str| {
        folder.starts_with(char::is_alphanumeric)
            && folder != name_of(project)
            && [project, parent_of(&note.path)].iter().all(|base| !tree.disk.is_folder(&base.join(folder)))
    };
    let mut runners = Vec::new();
    let mut block_in_absent_folder = None;
    for line in commands_and_spans(note) {
        let this_block = span_at(&note.markdown.code, note.span_of(line).start());
        for words in commands(line) {
            match *words {
                ["cd", folder] if is_absent(folder) => block_in_absent_folder = this_block,
                _ if this_block == block_in_absent_folder => {
                    runners.extend(call(&words).map(|call| call.runner))
                }
                _ => {}
            }
        }
    }
    runners.dedup();
    runners
}

/// Whether the writer did not count on the task at `span`. Its line, the heading or shell comment over it, or the line
/// over its code block says so, as "# Tests (when configured)" does. Or the line offers a choice, as "`npm test` or
/// `make test`" does.
fn may_not_be_set_up(note: &Note, span: Span) -> bool {
    let line = line_at(&note.text, span.start());
    let label = text_above(note, line).find(|above| above.text.trim_start().starts_with('#'));
    let block = span_at(&note.markdown.code, span.start()).map(|block| line_at(&note.text, block.start()));
    let over_block =
        block.filter(|first| first.start < line.start).and_then(|first| text_above(note, first).next());
    let says_so = |text: &str| has_phrase(&text.to_lowercase(), NOT_SET_UP_PHRASES);
    line.text.contains("` or `")
        || [Some(line), label, over_block].iter().flatten().any(|line| says_so(line.text))
}

/// Returns the note's calls. It leaves out those that follow a step out of the project, such as `cd ../other` or
/// `ssh`, in the same code block or span.
fn calls<'a>(tree: &Tree, note: &'a Note, project: &Path) -> Vec<Call<'a>> {
    // A folder that ignore files or the settings leave out, such as `node_modules`, is not the project's own.
    let is_project_folder = |folder: &str| {
        let path = normalize(&project.join(folder));
        path.starts_with(project) && tree.disk.is_folder(&path) && !tree.layout.is_ignored_or_excluded(&path)
    };
    let mut calls = Vec::new();
    // The latest code block or span in which a command stepped out of the project.
    let mut block_that_left = None;
    for line in commands_and_spans(note) {
        let this_block = || span_at(&note.markdown.code, note.span_of(line).start());
        for words in commands(line) {
            match *words {
                ["cd" | "pushd", folder] if is_project_folder(folder) => {}
                ["cd" | "pushd" | "ssh", ..] | ["git", "clone", ..] => block_that_left = this_block(),
                _ => calls.extend(call(&words).filter(|_| block_that_left != this_block())),
            }
        }
    }
    calls
}

/// Whether the sentence also names a file that the project never had, and so is likely about another project.
fn is_beside_a_foreign_path(tree: &Tree, note: &Note, span: Span) -> bool {
    // Without a list of the project's files nothing can be told. Answering yes avoids a false report.
    let Some(files) = project_files(tree) else { return true };
    let sentence = sentence_around(note, span);
    // A path counts only if it has a folder, as `src/a.rs` has, and is not an argument of a command.
    let mut paths = path_mentions(note).filter(|mention| {
        sentence.covers(mention.span) && !mention.is_in_command && mention.path.contains('/')
    });
    paths.any(|mention| {
        // No file has this path now, and git knows of none that was moved or deleted.
        files.ending_with(mention.path).next().is_none() && files.gone(mention.path).next().is_none()
    })
}

/// Whether the project has a task.
#[derive(Clone, Copy, PartialEq)]
enum TaskStatus {
    Defined,
    /// The project has files that define such tasks, and none of them can have this one.
    Missing,
    /// The project has no file for the runner any more. Whether the one that it had defined the task is not known.
    FileGone,
    /// The project never had a file for the runner, or has one whose tasks cannot be listed.
    Unknown,
}

/// Returns the paths that the runner's files, such as `package.json`, would have in the note's folder and above.
fn nearby_task_paths<'a>(note: &'a Note, project: &'a Path, runner: Runner) -> impl Iterator<Item = PathBuf> {
    let above = parent_of(&note.path)
        .ancestors()
        .take_while(move |folder| folder.starts_with(project) && *folder != project);
    above.chain([project]).flat_map(move |folder| runner.files().iter().map(|name| folder.join(name)))
}

/// Returns the text of the runner's files in the note's folder and above. They need not be committed.
fn nearby_task_files(tree: &Tree, note: &Note, project: &Path, runner: Runner) -> Vec<Arc<String>> {
    let texts = nearby_task_paths(note, project, runner).filter_map(|path| tree.disk.text(&path));
    texts.filter(|text| runner.has_tasks(text)).collect()
}

/// Whether git shows that one of the runner's files has left the note's folder or one above. An ignored file does not
/// count, as it may be generated now.
fn has_lost_task_file(tree: &Tree, note: &Note, project: &Path, runner: Runner) -> bool {
    let Some(files) = project_files(tree) else { return false };
    nearby_task_paths(note, project, runner).any(|path| {
        let from_top = relative_to(&files.top, &path);
        (files.has(&from_top) || files.change_of(&from_top).is_some())
            && !tree.disk.exists(&path)
            && !tree.layout.is_ignored_or_excluded(&path)
    })
}

/// Looks for the task in the files near the note, and then in all of the project's.
fn task_status(tree: &Tree, note: &Note, project: &Path, Call { runner, task }: Call) -> TaskStatus {
    let nearby_files = nearby_task_files(tree, note, project, runner);
    if nearby_files.iter().any(|text| runner.may_define(text, task)) {
        return TaskStatus::Defined;
    }
    // In a sparse checkout, the file that defines it may not be on the disk.
    let Some(files) = project_files(tree).filter(|files| !files.is_sparse) else {
        return TaskStatus::Unknown;
    };
    let named = |names: &'static [&str]| names.iter().flat_map(|name| files.ending_with(name));
    let all = named(runner.files()).filter_map(|path| tree.disk.text(&files.top.join(path)));
    let all: Vec<_> = all.filter(|text| runner.has_tasks(text)).collect();
    // An opaque file, such as `CMakeLists.txt`, makes tasks that memls cannot list. A submodule's files are not
    // listed either, and the command may be meant for one.
    let has_unlisted_tasks =
        named(runner.opaque_files()).next().is_some() || files.has(crate::vcs::SUBMODULES_FILE);
    if all.iter().any(|text| runner.may_define(text, task)) {
        TaskStatus::Defined
    } else if has_unlisted_tasks {
        TaskStatus::Unknown
    } else if !nearby_files.is_empty() || !all.is_empty() {
        TaskStatus::Missing
    } else if has_lost_task_file(tree, note, project, runner) {
        TaskStatus::FileGone
    } else {
        TaskStatus::Unknown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROJECT: &str = "//- package.json\n{\"scripts\": {\"lint\": \"x\"}, \"devDependencies\": {\"serve\": \"1\"}}\n\
        //- web/package.json\n{\"scripts\": {\"e2e\": \"x\"}}\n\
        //- Makefile\n-include .env\nbuild check: deps\n\techo ship\ntest-%:\n\techo\n\
        //- justfile\nalias b := bake\nbake size:\n    echo ship\n";

    #[test]
    fn a_task_that_no_file_defines_is_reported() {
        for (command, missing) in [
            ("`npm run serve`", "package.json in the project has the script 'serve'"),
            ("`cd web && CI=1 pnpm db:seed`", "package.json in the project has the script 'db:seed'"),
            ("`make ship V=1`", "Makefile in the project has the target 'ship'"),
            ("```sh\n$ just ship # now", "justfile in the project has the recipe 'ship'"),
        ] {
            let mark =
                format!("// < warning: No {missing}, so the command will fail. Update it or remove it.");
            check_marks(&RULE, &format!("{PROJECT}//- AGENTS.md\n{command}\n{mark}\n"));
        }
    }

    #[test]
    fn what_may_well_run_is_left_alone() {
        let lines = [
            "`npm run lint` `npm run e2e` `make check` `make test-web` `just b` `just bake 3`",
            "`pnpm tsc` `yarn run tsc` `npm run a --prefix ../b` `npm run a -w b` `pnpm --filter b run a`",
            "`make -C b a` `make a -C b` `make sure` `just keep things small` `npm run <name>` `npm run test:*`",
            "```sh\ncd ../other\nnpm run a\n```",
            "We removed `npm run a`.",
            "Run the checks, e.g. `npm run a`.",
            "Use `make check`, not `make a`.",
        ];
        check_marks(
            &RULE,
            &format!(
                "{PROJECT}//- memory/a.md\n{}\n//- memory/sessions/b.md\n`npm run a`\n",
                lines.join("\n\n")
            ),
        );
    }

    #[test]
    fn a_file_that_may_be_about_another_project_must_show_that_it_is_not() {
        let mark = "// < warning: No package.json in the project has the script 'seed', so the command will fail. Update it or remove it.";
        check_marks(
            &RULE,
            &format!(
                "{PROJECT}//- .claude/skills/any/SKILL.md\n`npm run lint` `npm run seed`\n\
                 //- .claude/skills/own/SKILL.md\n`npm run lint` `just bake` `npm run seed`\n{mark}\n\
                 //- .cursor/rules/any.mdc\n`npm run build`\n//- .cursor/rules/own.mdc\n`npm run lint` `npm run seed`\n{mark}\n\
                 //- memory/other.md\nThe shop's repo has `npm run seed`.\n//- memory/own.md\n`npm run seed`\n{mark}\n\
                 //- memory/shop.md\n`npm run seed` fills `shop/items.json`.\n//- templates/app/AGENTS.md\n`npm run seed`\n"
            ),
        );
    }

    #[test]
    fn a_command_that_its_writer_may_not_count_on_is_an_info() {
        let mark = |level| {
            format!(
                "// < {level}: No package.json in the project has the script 'test', so the command will fail. Update it or remove it."
            )
        };
        for (level, file) in [
            ("info", "AGENTS.md\n`npm test` (if configured)"),
            ("info", "AGENTS.md\n```sh\n# Tests, once added\nnpm test"),
            ("info", "AGENTS.md\n`npm test` or `make check`"),
            ("info", "memory/habits.md\nRun `npm test` first."),
            ("info", "memory/sprint-3.md\n`npm run lint` `npm test`"),
            ("info", "tasks/lessons.md\n`npm run lint` `npm test`"),
            ("warning", "memory/habits.md\n`npm run lint` `npm test`"),
            ("warning", "AGENTS.md\n## Planned\n## Available commands\n`npm test`"),
            ("info", "dotfiles/codex/AGENTS.md\n`npm test`"),
            ("info", "AGENTS.md\n## Backend (`shop-api/`)\n`npm test`"),
            ("warning", "AGENTS.md\n## Site (`web/`)\n`npm test`"),
            ("info", "claude/projects/-home-ann-shop/memory/MEMORY.md\n`npm run lint` `npm test`"),
            ("warning", "tests/AGENTS.md\n`npm run lint` `npm test`"),
        ] {
            check_marks(&RULE, &format!("{PROJECT}//- {file}\n{}\n", mark(level)));
        }
    }

    #[test]
    fn an_uncommon_task_alone_is_an_info_in_a_rule_file_or_far_from_any_task_file() {
        let mark = "// < info: No package.json in the project has the script 'seed', so the command will fail. Update it or remove it.";
        let tool = "//- tools/pdf/package.json\n{\"scripts\": {\"print\": \"x\"}}\n";
        check_marks(&RULE, &format!("{tool}//- memory/shop.md\n`npm run seed`\n{mark}\n"));
        check_marks(&RULE, &format!("{PROJECT}//- .cursor/rules/tool.mdc\n`npm run seed`\n{mark}\n"));
    }

    #[test]
    fn a_template_and_another_projects_instructions_are_left_alone() {
        for folder in ["templates", "cli/_templates", "vendor/shop"] {
            check_marks(&RULE, &format!("{PROJECT}//- {folder}/AGENTS.md\n`npm run seed`\n"));
        }
    }

    #[test]
    fn tasks_that_cannot_be_listed_are_not_judged() {
        for files in [
            "",
            "//- Makefile\n//- package.json\n{}\n",
            "//- Makefile\ninclude rules.mk\n//- justfile\nimport 'more.just'\n",
            "//- Makefile\n$(TOOLS):\n",
            "//- Makefile\nall:\n//- CMakeLists.txt\n",
        ] {
            check_marks(&RULE, &format!("{files}//- AGENTS.md\n`make ship` `just ship` `npm run ship`\n"));
        }
    }

    #[test]
    fn a_task_may_belong_to_a_folder_that_the_checkout_lacks() {
        check_marks(
            &RULE,
            "//- Makefile\nup:\n\techo\n//- CLAUDE.md\nStart with `make up`, and test with `cd shop-api && make check`.\n\nRun `make lint`.\n\
             // < info: No Makefile in the project has the target 'lint', so the command will fail. Update it or remove it.\n",
        );
    }

    #[test]
    fn a_rule_for_claude_code_may_be_a_copy_that_names_common_tasks() {
        check_marks(
            &RULE,
            "//- package.json\n{ \"scripts\": { \"build\": \"vite\" } }\n//- .claude/rules/node.md\nRun `npm run build` and `npm test`.\n",
        );
    }

    #[test]
    fn the_line_over_a_code_block_may_cast_doubt_in_any_language() {
        for label in ["Lint, if configured:", "检查 (如果配置了)"] {
            let files = format!(
                "//- package.json\n{{ \"scripts\": {{ \"build\": \"vite\" }} }}\n//- CLAUDE.md\n{label}\n```sh\n# Style\nnpm run lint\n\
                 // < info: No package.json in the project has the script 'lint', so the command will fail. Update it or remove it.\n```\n"
            );
            check_marks(&RULE, &files);
        }
    }
}
