//! The `stale-name` rule, which finds a function, type or other name that a note mentions and that git shows to have
//! left the code.

use super::prelude::*;
use crate::drift::claims::{is_an_environment_variable, makes_no_claim};
use crate::drift::names::{Removal, mentioned_names, mentions_a_lost_name, removal};
use crate::drift::past::is_said_to_be_gone;

pub static RULE: Rule = Rule {
    name: "stale-name",
    severity: Severity::Info,
    applies: Applies::Files("all dialects and instruction files"),
    topic: Topic::Outdated,
    needs_git_history: true,
    summary: "A name in backticks that the project declared and that no code has now.",
    details: "The agent looks for a function or a type that was renamed or removed. Only a name of several words \
        counts, such as `load_tiles` or `TileSet`, on a line that is older than the removal. Comments, Markdown and \
        logs are not code. Exempt are history, plans, examples, environment variables, a library's names, and a \
        sentence that says the name is gone. The rule reads git's history, so it runs only in `memls review`, under \
        `--select` or `--since`, and in the editor.",
    fix: "None. The message names the commit, which shows what took its place.",
    example: "
//- src/tiles.rs
// This was load_tiles until the last commit.
fn fetch_tiles() {}
//- memory/tiles.md
Always go through `load_tiles()`.
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    const SHORT_ID_LEN: usize = 7;
    let Check { tree, note, .. } = *cx;
    // The names that the project has lost. A check never runs git, so they are `None` until they have been gathered.
    // `described_project` is the project that the notes are about, even if they lie in the home folder.
    let Some(removed) = tree.described_project().and_then(|project| tree.layout.git.names.of(project)) else {
        return;
    };
    if !mentions_a_lost_name(note, |name| removal(&removed, &tree.disk, note, note.span_of(name)).is_some()) {
        return;
    }
    for name in mentioned_names(note) {
        let span = note.span_of(name);
        // There is a removal only if the code lost the name after the note's line was written.
        let Some(removal) = removal(&removed, &tree.disk, note, span) else {
            continue;
        };
        // The note may itself say that the name is gone, or give the name only as an example. An environment variable
        // may still be in use outside the code.
        if is_said_to_be_gone(note, span)
            || makes_no_claim(note, span)
            || is_an_environment_variable(note, span)
        {
            continue;
        }
        let cause = match removal {
            Removal::By(commit) => {
                public!("Commit {}", PublicText::from_outside(commit.id.before(SHORT_ID_LEN)))
            }
            Removal::NotCommitted => "An uncommitted change".into(),
        };
        let message = public!(
            "{} removed '{}', and no code has that name now. Update the name, or remove what is said of it.",
            cause,
            cx.quote(span)
        );
        cx.report(span, message);
    }
}

#[cfg(test)]
#[allow(clippy::disallowed_methods, reason = "the tests run git")]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::rules::{Options, check_note};
    use crate::workspace::Workspace;

    const NOTE: &str = "memory/tiles.md";

    /// Returns the commit's short id.
    fn commit(fixture: &Fixture) -> String {
        fixture.git("add -A");
        fixture.git("commit -qm next");
        fixture.git("rev-parse HEAD").before(7).to_owned()
    }

    /// The rule's example, one commit before the name goes. Also returns the code after that.
    fn project() -> (Fixture, String) {
        let fixture = Fixture::new(RULE.example);
        let later = fixture.read("src/tiles.rs");
        fixture.write("src/tiles.rs", "use serde::from_reader;\nfn load_tiles() {}\n");
        fixture.write(NOTE, fixture.read(NOTE) + "\nPrefer `from_reader`.\n\nWe removed `load_tiles`.\n");
        fixture.git("init -q");
        commit(&fixture);
        (fixture, later)
    }

    fn messages(fixture: &Fixture) -> Vec<String> {
        let mut layout = fixture.layout();
        layout.environment.cache_folder = Some(fixture.path("../cache"));
        let mut workspace = Workspace::new(layout);
        workspace.load(&fixture.path(""));
        let (tree, id) = workspace.find(&fixture.path(NOTE)).unwrap();
        let run =
            || check_note(tree, id, Options { runs: &|rule| rule.needs_git_history, ..Options::default() });
        assert!(run().is_empty(), "a check by itself runs no git");
        crate::rules::wanted_names(workspace.trees()).gather(&());
        run().iter().map(|finding| finding.message.to_string()).collect()
    }

    #[test]
    fn a_removal_is_reported_before_and_after_its_commit_until_the_name_is_back() {
        let rest = " removed 'load_tiles', and no code has that name now. Update the name, or remove what is said of it.";
        let (fixture, later) = project();
        assert_eq!(messages(&fixture), [""; 0]);
        fixture.write("src/tiles.rs", later);
        assert_eq!(messages(&fixture), [format!("An uncommitted change{rest}")]);
        let id = commit(&fixture);
        assert_eq!(messages(&fixture), [format!("Commit {id}{rest}")]);
        fixture.write("src/new.py", "def load_tiles(): pass\n");
        assert_eq!(messages(&fixture), [""; 0]);
    }

    #[test]
    fn a_line_that_is_no_older_than_the_removal_is_left_alone() {
        let (fixture, later) = project();
        fixture.write("src/tiles.rs", later);
        fixture.write(NOTE, "`fetch_tiles` does the work of `load_tiles`.\n");
        commit(&fixture);
        assert_eq!(messages(&fixture), [""; 0]);
    }

    #[test]
    fn a_name_that_left_as_a_submodule_came_is_reported_only_once_that_can_be_searched() {
        let (fixture, later) = project();
        fixture.write("src/tiles.rs", later);
        fixture.write(".gitmodules", "[submodule \"app\"]\n\tpath = app\n");
        commit(&fixture);
        assert_eq!(messages(&fixture).len(), 0);
        fixture.git("init -q app");
        assert_eq!(messages(&fixture).len(), 1);
    }

    #[test]
    fn a_note_outside_git_is_as_old_as_its_file() {
        let (fixture, later) = project();
        fixture.write("src/tiles.rs", later);
        commit(&fixture);
        fixture.write(NOTE, "Mind `load_tiles`.\n");
        assert_eq!(messages(&fixture).len(), 0);
        let file = std::fs::File::options().write(true).open(fixture.path(NOTE)).unwrap();
        file.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
        assert_eq!(messages(&fixture).len(), 1);
    }
}
