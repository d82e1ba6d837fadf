//! The fixture format of the tests: one string that holds several files.
//!
//! `//- path` starts a file, and `crlf` after the path gives it those line endings. A line of the
//! form `// ^^^ error: The whole message.` marks a finding on the line above; with `<` in place of the
//! carets it may start anywhere on that line. `$0` is the cursor. The common indentation is dropped.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "tests set up real files and checkouts"
)]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::change::Change;
use crate::host::Environment;
use crate::syntax::Span;
use crate::syntax::paths::{display, normalize};
use crate::workspace::{Layout, NoteId, Tree, Workspace};

#[derive(Debug)]
pub struct Mark {
    pub file: String,
    /// The text above the carets or, for a `<` mark, the whole line above.
    pub span: Span,
    /// Whether the mark has carets, so that the finding's span must equal `span`.
    pub is_exact: bool,
    /// The severity and the message, as `error: The whole message.`
    pub label: String,
}

pub struct Fixture {
    _folder: tempfile::TempDir,
    root: PathBuf,
    pub marks: Vec<Mark>,
    /// The name of the file that has `$0`, and the byte offset there.
    pub cursor: Option<(String, usize)>,
}

impl Fixture {
    pub fn new(text: &str) -> Self {
        let folder = tempfile::Builder::new().prefix("memls").tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap().join("project");
        fs::create_dir_all(&root).unwrap();
        let mut fixture = Self { _folder: folder, root, marks: Vec::new(), cursor: None };
        let indent =
            text.lines().find(|line| line.contains("//- ")).map_or(0, |line| line.find("//- ").unwrap());
        let lines = text
            .trim_end_matches(' ')
            .lines()
            .map(|line| line.strip_prefix(&" ".repeat(indent)).unwrap_or(line));
        let mut files: Vec<(&str, Vec<&str>)> = Vec::new();
        for line in lines {
            match (line.strip_prefix("//- "), files.last_mut()) {
                (Some(header), _) => files.push((header, Vec::new())),
                (None, Some((_, lines))) => lines.push(line),
                (None, None) => assert!(line.is_empty(), "text before the first file: {line}"),
            }
        }
        files.into_iter().for_each(|(header, lines)| fixture.add(header, &lines));
        fixture
    }

    /// Writes one file without its marks and `$0`, whose places are recorded. `header` is what follows `//- `.
    fn add(&mut self, header: &str, lines: &[&str]) {
        let (name, ending) = header.strip_suffix(" crlf").map_or((header, "\n"), |name| (name, "\r\n"));
        // `last` is the span of the latest line of `text`, to which a mark refers.
        let (mut text, mut last) = (String::new(), Span::default());
        for line in lines {
            let Some(mark) =
                line.strip_prefix("//").map(str::trim_start).filter(|it| it.starts_with(['^', '<']))
            else {
                if let Some(at) = line.find("$0") {
                    self.cursor = Some((name.to_owned(), text.len() + at));
                }
                last = Span::sized(text.len(), line.replace("$0", "").len());
                text.extend([&line.replace("$0", ""), ending]);
                continue;
            };
            let (carets, label) = mark.split_once(' ').unwrap();
            let offset = |column| {
                last.start() + last.of(&text).chars().take(column).map(char::len_utf8).sum::<usize>()
            };
            let column = line.len() - mark.len();
            let span =
                if carets == "<" { last } else { Span::new(offset(column), offset(column + carets.len())) };
            self.marks.push(Mark {
                file: name.to_owned(),
                span,
                is_exact: carets != "<",
                label: label.to_owned(),
            });
        }
        self.write(name, &text);
    }

    pub fn path(&self, name: &str) -> PathBuf {
        normalize(&self.root.join(name))
    }

    pub fn name(&self, path: &Path) -> String {
        display(&self.root, path)
    }

    /// Runs git in the project, and returns what it printed.
    pub fn git(&self, arguments: &str) -> String {
        let mut git = std::process::Command::new("git");
        git.current_dir(self.path("")).env("HOME", self.path("../home")).env_remove("XDG_CONFIG_HOME");
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.org"]).args(arguments.split(' '));
        let output = git.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn remove(&self, name: &str) {
        drop(fs::remove_file(self.path(name)));
    }

    /// Every file of the project, by name.
    pub fn snapshot(&self) -> BTreeMap<String, String> {
        let files = ignore::WalkBuilder::new(&self.root)
            .standard_filters(false)
            .build()
            .flatten()
            .filter(|entry| entry.path().is_file());
        files
            .map(|entry| {
                (
                    self.name(entry.path()),
                    String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned(),
                )
            })
            .collect()
    }

    pub fn layout(&self) -> Layout {
        let environment = Environment {
            home: Some(self.path("../home")),
            state_folder: Some(self.path("../state")),
            ..Environment::default()
        };
        let mut layout = Layout::new(environment, vec![self.root.clone()]);
        layout.settings.rule_names = crate::rules::names();
        layout
    }

    /// Loads a workspace from the files as they are now.
    pub fn workspace(&self) -> Workspace {
        let mut workspace = Workspace::new(self.layout());
        workspace.load(&self.root);
        workspace.update_reach();
        workspace
    }

    /// The note and its tree, as the files are now.
    pub fn note(&self, name: &str) -> (Tree, NoteId) {
        let workspace = self.workspace();
        let (tree, id) = workspace.find(&self.path(name)).unwrap_or_else(|| panic!("{name} is not memory"));
        (tree.clone(), id)
    }

    pub fn at_cursor(&self) -> (Tree, NoteId, usize) {
        let (name, offset) = self.cursor.as_ref().unwrap();
        let (tree, id) = self.note(name);
        (tree, id, *offset)
    }

    pub fn apply(&self, change: &Change) {
        crate::write::apply_for_test(change);
    }

    /// The errors and warnings of the whole project, as `rule path`.
    pub fn problems(&self) -> Vec<String> {
        let all = crate::rules::harness::findings(self)
            .into_iter()
            .filter(|(_, it)| it.severity >= crate::workspace::Severity::Warning);
        all.map(|(name, finding)| format!("{} {name}", finding.rule.name)).collect()
    }
}

/// Returns the settings for a property test of `cases` cases. The seed is fixed, so that a failure is the same on every
/// machine.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}
