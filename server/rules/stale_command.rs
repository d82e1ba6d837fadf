use super::prelude::*;
use crate::host::Purpose;
use crate::note::mentions::commands_and_spans;
use crate::note::past::{is_said_to_be_gone, sentence_around, tells_of_the_past};
use crate::syntax::paths::{normalize, parent_of};
use crate::syntax::tasks::{Call, Runner, call, commands};
use crate::syntax::text::span_at;
use crate::syntax::words::words;
use crate::workspace::code_paths::{project_files, project_of};

pub static RULE: Rule = Rule {
    name: "stale-command",
    severity: Severity::Warning,
    applies: Applies::Files("all dialects and instruction files"),
    summary: "A command that runs a package script, make target or just recipe that the project does not have.",
    details: "The agent runs it, and it fails. A task in any `package.json`, Makefile or justfile of the \
        project counts. Exempt are history, a sentence that says the task is gone or is only an example, a command \
        for another folder, what may be a program (`pnpm tsc`), and a Makefile that is generated or includes others.",
    fix: "None. Name the task that took its place, or remove the command.",
    example: "
//- package.json
{ \"scripts\": { \"start\": \"vite\" } }
//- AGENTS.md
Preview with `npm run serve`.
",
    check,
};

fn check(cx: &mut Check) {
    let (tree, note) = (cx.tree, cx.note);
    let Some(project) = project_of(tree) else { return };
    if tells_of_the_past(&note.card) || note.card.is_template() || note.purpose == Some(Purpose::Generated) {
        return;
    }
    let mut verdicts = BTreeMap::new();
    for Call { runner, task } in calls(tree, note, project) {
        let span = note.span_of(task);
        let is_missing =
            *verdicts.entry((runner, task)).or_insert_with(|| is_missing(tree, note, project, runner, task));
        if !is_missing || is_said_to_be_gone(note, span) || is_hedged(note, span) {
            continue;
        }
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
        cx.report(span, message);
    }
}

/// Returns the note's calls, but for those that follow a step out of the project in the same piece of code.
fn calls<'a>(tree: &Tree, note: &'a Note, project: &Path) -> Vec<Call<'a>> {
    let is_known = |folder: &str| {
        let path = normalize(&project.join(folder));
        path.starts_with(project) && tree.disk.is_folder(&path) && !tree.layout.is_left_out(&path)
    };
    let (mut calls, mut left_in) = (Vec::new(), None);
    for line in commands_and_spans(note) {
        let code = || span_at(&note.markdown.code, note.span_of(line).start());
        for words in commands(line) {
            match *words {
                ["cd" | "pushd", folder] if is_known(folder) => {}
                ["cd" | "pushd" | "ssh", ..] | ["git", "clone", ..] => left_in = code(),
                _ => calls.extend(call(&words).filter(|_| left_in != code())),
            }
        }
    }
    calls
}

/// Whether the project has files that define such tasks, and none of them can have this one.
fn is_missing(tree: &Tree, note: &Note, project: &Path, runner: Runner, task: &str) -> bool {
    // These are read from the disk, as they may not be committed yet.
    let above = parent_of(&note.path).ancestors().take_while(|it| it.starts_with(project)).chain([project]);
    let near = above.flat_map(|folder| runner.files().iter().map(|name| folder.join(name)));
    let near: Vec<_> = near.filter_map(|path| tree.disk.text(&path)).collect();
    if near.iter().any(|text| runner.may_define(text, task)) {
        return false;
    }
    let Some(files) = project_files(tree).filter(|files| !files.is_sparse) else { return false };
    let named = |names: &'static [&str]| names.iter().flat_map(|name| files.ending_with(name));
    let all: Vec<_> =
        named(runner.files()).filter_map(|path| tree.disk.text(&files.top.join(path))).collect();
    // A submodule's files are not listed, and the command may be meant for one.
    (!near.is_empty() || !all.is_empty())
        && named(runner.opaque_files()).next().is_none()
        && !files.has(".gitmodules")
        && !all.iter().any(|text| runner.may_define(text, task))
}

/// Whether the sentence gives the command as an example or a plan, or says that it may not be there.
pub(super) fn is_hedged(note: &Note, mention: Span) -> bool {
    const SIGNS: [&str; 14] = [
        "example",
        "examples",
        "equivalent",
        "similar",
        "whatever",
        "planned",
        "proposed",
        "future",
        "todo",
        "missing",
        "absent",
        "exists",
        "available",
        "nonexistent",
    ];
    const PHRASES: [&str; 7] = ["e.g", "such as", "is no ", "has no ", "not yet", "no such", "not have"];
    let span = sentence_around(note, mention);
    let (sentence, before) = (note.slice(span).to_lowercase(), note.text.before(mention.start()));
    let word_before_code =
        before.rsplit_once('`').and_then(|(before, _)| before.split_whitespace().next_back());
    let is_denied = word_before_code
        .and_then(|it| words(it).last())
        .is_some_and(|it| ["no", "not", "never"].iter().any(|no| it.eq_ignore_ascii_case(no)));
    is_denied
        || words(&sentence).any(|word| SIGNS.contains(&word))
        || PHRASES.iter().any(|it| sentence.contains(it))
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
    fn tasks_that_cannot_be_listed_are_not_judged() {
        for files in [
            "",
            "//- Makefile\ninclude rules.mk\n//- justfile\nimport 'more.just'\n",
            "//- Makefile\n$(TOOLS):\n",
            "//- Makefile\nall:\n//- CMakeLists.txt\n",
        ] {
            check_marks(&RULE, &format!("{files}//- AGENTS.md\n`make ship` `just ship` `npm run ship`\n"));
        }
    }
}
