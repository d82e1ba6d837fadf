//! Recognises commands that run a task, which is a package script, a make target or a just recipe, and reads the
//! files that define tasks. The `stale-command` rule uses both.

use super::word_lists as lists;
use crate::syntax::Slice;
use crate::syntax::words::is_among;

/// The program that runs a task. `Package` is npm, pnpm, yarn or bun.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runner {
    Package,
    Make,
    Just,
}

/// A command that runs one task, as `npm run build` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call<'a> {
    pub runner: Runner,
    pub task: &'a str,
}

impl Call<'_> {
    /// Whether so many projects have the task that general advice names it. Only its first part counts, as
    /// `test` in `test:unit`.
    pub fn is_common(self) -> bool {
        self.task.split([':', '-']).next().is_some_and(|first| is_among(first, lists::COMMON_TASKS))
    }
}

/// With one of these flags, the task is defined in another folder or file, or need not exist.
const ELSEWHERE_FLAGS: [&str; 12] = [
    "--prefix",
    "--workspace",
    "--filter",
    "--cwd",
    "--dir",
    "--file",
    "--makefile",
    "--justfile",
    "--if-present",
    "-w",
    "-C",
    "-f",
];

/// Returns the words of each command in a line of shell, without a prompt, variables or a comment.
pub fn commands(line: &str) -> impl Iterator<Item = Vec<&str>> {
    // A quotation may hold a separator, or a command for another machine.
    let line = line.before(line.find(['#', '"', '\'']).unwrap_or(line.len()));
    line.split(['&', ';', '|']).map(|command| {
        let words = command.trim_start().trim_start_matches('(').split_whitespace();
        words.skip_while(|word| *word == "$" || word.contains('=')).collect()
    })
}

/// Returns the task that a command runs. `None` unless it surely runs one. `words` is one command from `commands`.
pub fn call<'a>(words: &[&'a str]) -> Option<Call<'a>> {
    // "make" and "just" are English too, as in "make tests pass first". Several plain words after the task show that.
    let is_prose =
        |rest: &[&str]| rest.iter().filter(|word| word.chars().all(char::is_alphabetic)).count() > 1;
    let (runner, task) = match *words {
        ["npm" | "pnpm", "run" | "run-script", task, ..] => (Runner::Package, task),
        // `npm test` is short for `npm run test`.
        ["npm", task @ "test", ..] => (Runner::Package, task),
        // If there is no script `tsc`, `yarn tsc` runs the program of that name. So these forms count only when the
        // name has a colon, as `test:unit` does, which no program's name has.
        ["yarn" | "bun", "run", task, ..] | ["pnpm" | "yarn" | "bun", task, ..] if task.contains(':') => {
            (Runner::Package, task)
        }
        ["make", task, ref rest @ ..] if !is_prose(rest) => (Runner::Make, task),
        // With a colon, as in `just db::seed`, the recipe is in a module's file, which is not read.
        ["just", task, ref rest @ ..] if !is_prose(rest) && !task.contains(':') => (Runner::Just, task),
        _ => return None,
    };
    // The task must be a real name, and no placeholder such as `<task>`, `test:xxx` or `my-script`.
    let is_literal = task.starts_with(|c: char| c.is_ascii_lowercase())
        && task.ends_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
        && task.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
        && !is_among(task, lists::NOT_TASKS)
        && task.rsplit([':', '-']).next() != Some("xxx")
        && !lists::SAMPLE_TASK_PREFIXES.iter().any(|prefix| task.starts_with(prefix));
    let is_elsewhere = words.iter().any(|word| ELSEWHERE_FLAGS.iter().any(|flag| word.starts_with(flag)));
    if is_literal && !is_elsewhere { Some(Call { runner, task }) } else { None }
}

impl Runner {
    /// The names of the files that define its tasks.
    pub fn files(self) -> &'static [&'static str] {
        match self {
            Self::Package => &["package.json"],
            Self::Make => &["Makefile", "makefile", "GNUmakefile"],
            Self::Just => &["justfile", "Justfile", ".justfile", "JUSTFILE"],
        }
    }

    /// The names of files that define or generate tasks in a way that memls cannot read. Beside one, any task may
    /// exist.
    pub fn opaque_files(self) -> &'static [&'static str] {
        match self {
            Self::Package => &["package.yaml", "package.json5"],
            Self::Make => &["CMakeLists.txt", "Makefile.am", "Makefile.in", "Makefile.PL", "configure"],
            Self::Just => &[],
        }
    }

    /// Whether a file with this text has any task. One that has none says nothing of how the project is run.
    pub fn has_tasks(self, text: &str) -> bool {
        // Every make target and just recipe has a colon after its name.
        text.contains(if self == Self::Package { "\"scripts\"" } else { ":" })
    }

    /// Whether a file with this text has the task, or might have it. In doubt the answer is yes, as for broken JSON
    /// or a justfile that imports others, so that no working command is reported.
    pub fn may_define(self, text: &str, task: &str) -> bool {
        let names_task = |line: &str| {
            line.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).any(|word| word == task)
        };
        // A line that starts with a tab is a recipe's shell code, and defines nothing.
        let mut outside_recipes = text.lines().filter(|line| !line.starts_with(['\t', '#']));
        match self {
            Self::Package if !text.contains(task) => false,
            Self::Package => serde_json::from_str::<serde_json::Value>(text).map_or(true, |package| {
                package.get("scripts").is_some_and(|scripts| scripts.get(task).is_some())
            }),
            // A colon in a target is escaped, as in `test\:unit:`.
            Self::Make => outside_recipes.any(|line| {
                names_task(line)
                    || line.replace('\\', "").contains(&format!("{task}:"))
                    || may_define_unnamed(line, task)
            }),
            // A justfile may indent a recipe with spaces too. The keywords bring in the recipes of other files.
            Self::Just => outside_recipes.filter(|line| !line.starts_with(' ')).any(|line| {
                names_task(line)
                    || ["import", "mod ", "mod?", "set fallback"]
                        .iter()
                        .any(|keyword| line.starts_with(keyword))
            }),
        }
    }
}

/// Whether a line of a Makefile may bring `task` without naming it. An `include`, an `$(eval …)`, a pattern such as
/// `test-%:`, a target with a variable and `.DEFAULT` all may. An included `.env` holds only variables.
fn may_define_unnamed(line: &str, task: &str) -> bool {
    let line = line.trim_start();
    let includes = ["include ", "-include ", "sinclude "].iter().any(|keyword| line.starts_with(keyword));
    let fits = |target: &str| {
        let fits_pattern =
            target.split_once('%').is_some_and(|(start, end)| task.starts_with(start) && task.ends_with(end));
        fits_pattern || target.contains('$') || target == ".DEFAULT"
    };
    // A line such as `A := b` or `A = b:c` sets a variable, and has no targets.
    let targets =
        line.split_once(':').filter(|(targets, rest)| !targets.contains('=') && !rest.starts_with('='));
    (includes && !line.contains(".env"))
        || line.contains("$(eval")
        || targets.is_some_and(|(targets, _)| targets.split_whitespace().any(fits))
}
