//! Transcripts: commands, written inline with everything that a user sees of them.
//!
//! | A line | Is |
//! |---|---|
//! | `$ memls check 'a b.md'` | A command. Single quotes keep words together, and `cd src && ` may come first |
//! | `$ cat memory/a.md` | A look at a file |
//! | `< text` | A line of standard input, right below its command |
//! | `text` | A line of standard output |
//! | `2> text` | A line of standard error |
//! | `[created a.md]`, `[changed a.md]`, `[removed a.md]` | Each file that the command touched |
//! | `[exit 1]` | The exit code |
//!
//! What differs between runs has a placeholder: the project's folder `[ROOT]`, the home folder `[HOME]`, the
//! folder `[TEMP]` that holds both, Claude Code's name for the project `[SLUG]`, and `[TODAY]`. In the input,
//! `[TOKEN]` is a secret. `·` is a space at the end of a line, and `␍` a carriage return.
//!
//! To add a test, write only its commands and input. `UPDATE_TRANSCRIPTS=1 cargo test --test binary` fills in
//! the rest. Read the diff before you commit it.

use std::collections::BTreeMap;
use std::fs;
use std::panic::Location;
use std::path::Path;

use parking_lot::Mutex;

use crate::project::{BINARY, Project, files_under, finish, today, token};

const INDENT: &str = "        ";

/// All that memls printed in a transcript, on either stream.
pub struct Printed(String);

impl Printed {
    /// States what must never be printed, so that updating the transcript cannot let it in.
    #[track_caller]
    pub fn hides(&self, text: &str) {
        assert!(!self.0.contains(text), "{text:?} is in:\n{}", self.0);
    }
}

impl Project {
    /// Runs the transcript's commands, and fails unless they give the same transcript back.
    #[track_caller]
    pub fn transcript(&self, expected: &str) -> Printed {
        let mut printed = Printed(String::new());
        let mut steps = Vec::new();
        let mut lines = expected.lines().map(|line| line.strip_prefix(INDENT).unwrap_or(line)).peekable();
        while let Some(line) = lines.next() {
            let Some(command) = line.strip_prefix("$ ") else { continue };
            let mut step = format!("{line}\n");
            let mut input = String::new();
            while let Some(line) = lines.next_if(|line| line.starts_with("< ")) {
                step += &format!("{line}\n");
                input += &format!("{}\n", &line[2..]);
            }
            let result = match command.strip_prefix("cat ") {
                Some(name) => visible("", &self.read(self.expand(name))),
                None => self.run_step(&self.expand(command), &self.expand(&input), &mut printed),
            };
            steps.push(step + &self.normalize(&result));
        }
        assert!(!steps.is_empty(), "the transcript has no command; indent it by {} spaces", INDENT.len());
        compare(expected, &indented(&steps.join("\n")));
        printed
    }

    /// Runs one command. Returns the lines that follow its input in the transcript.
    fn run_step(&self, command: &str, input: &str, printed: &mut Printed) -> String {
        let in_folder = command.strip_prefix("cd ").and_then(|rest| rest.split_once(" && "));
        let (folder, command) = in_folder.unwrap_or((".", command));
        let arguments = words(command.strip_prefix("memls ").unwrap());
        let before = self.user_files();
        let ran = finish(self.command(BINARY).current_dir(self.root.join(folder)).args(arguments), input);
        printed.0 += &ran.all;
        let touched = touched_files(&before, &self.user_files());
        let (stdout, stderr) = (visible("", &ran.stdout), visible("2> ", &ran.stderr));
        format!("{stdout}{stderr}{touched}[exit {}]\n", ran.code.unwrap())
    }

    /// Returns the project's files, and Claude Code's in the home folder.
    fn user_files(&self) -> BTreeMap<String, String> {
        let mut files = self.snapshot();
        for (name, text) in files_under(&self.home().join(".claude")) {
            files.insert(format!("[HOME]/.claude/{name}"), text);
        }
        files
    }

    fn placeholders(&self) -> [(&str, String); 4] {
        let spelt = |path: &Path| path.to_string_lossy().replace('\\', "/");
        [
            ("[ROOT]", spelt(&self.root)),
            ("[HOME]", spelt(&self.home())),
            ("[SLUG]", self.slug()),
            ("[TEMP]", spelt(self.root.parent().unwrap())),
        ]
    }

    fn expand(&self, text: &str) -> String {
        let mut text = text.replace("[TOKEN]", &token());
        for (placeholder, value) in self.placeholders() {
            text = text.replace(placeholder, &value);
        }
        text
    }

    fn normalize(&self, text: &str) -> String {
        // The two days differ if the test runs over midnight.
        let mut text = text.replace(&self.first_day, "[TODAY]").replace(&today(), "[TODAY]");
        // On Windows, an error names a file with backslashes.
        let temp = self.root.parent().unwrap().to_string_lossy();
        if cfg!(windows) {
            let respell =
                |word: &str| if word.contains(&*temp) { word.replace('\\', "/") } else { word.to_owned() };
            text = text.split_inclusive([' ', '\n']).map(respell).collect();
        }
        for (placeholder, value) in self.placeholders() {
            text = text.replace(&value, placeholder);
        }
        text
    }
}

/// Splits at spaces, except inside single quotes.
fn words(command: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (number, part) in command.split('\'').enumerate() {
        if number % 2 == 1 {
            words.push(part);
        } else {
            words.extend(part.split_whitespace());
        }
    }
    words
}

/// Puts `prefix` before each line, and marks the white space that an editor would hide or trim.
fn visible(prefix: &str, text: &str) -> String {
    let mut shown = String::new();
    for line in text.split_terminator('\n') {
        let line = format!("{prefix}{}", line.replace('\r', "␍"));
        shown += &match line.strip_suffix(' ') {
            Some(_) if line == prefix => format!("{}\n", prefix.trim_end()),
            Some(start) => format!("{start}·\n"),
            None => format!("{line}\n"),
        };
    }
    if !text.is_empty() && !text.ends_with('\n') {
        shown += "[no final line break]\n";
    }
    shown
}

fn touched_files(before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) -> String {
    let mut lines = String::new();
    for (name, text) in after {
        match before.get(name) {
            None => lines += &format!("[created {name}]\n"),
            Some(old) if old != text => lines += &format!("[changed {name}]\n"),
            Some(_) => {}
        }
    }
    for name in before.keys().filter(|name| !after.contains_key(*name)) {
        lines += &format!("[removed {name}]\n");
    }
    lines
}

/// Lays the text out as it stands between the quotes of a test.
fn indented(text: &str) -> String {
    let indent = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("{INDENT}{line}\n") };
    format!("\n{}{INDENT}", text.lines().map(indent).collect::<String>())
}

#[track_caller]
fn compare(expected: &str, actual: &str) {
    if expected == actual {
        return;
    }
    if std::env::var_os("UPDATE_TRANSCRIPTS").is_some() {
        return rewrite_source(Location::caller(), expected, actual);
    }
    let diff = similar::TextDiff::from_lines(expected, actual);
    let diff = diff.unified_diff().header("expected", "actual").to_string();
    panic!("the transcript differs; if that is meant, run with UPDATE_TRANSCRIPTS=1\n{diff}");
}

fn rewrite_source(call: &'static Location, old: &str, new: &str) {
    // Each earlier rewrite, with the lines that it added, since those have moved the calls below it.
    static REWRITES: Mutex<Vec<(&Location, isize)>> = Mutex::new(Vec::new());
    let mut rewrites = REWRITES.lock();
    let above =
        rewrites.iter().filter(|(other, _)| other.file() == call.file() && other.line() < call.line());
    let line = call.line() as isize + above.map(|(_, added)| added).sum::<isize>();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(call.file());
    let source = fs::read_to_string(&path).unwrap();
    let start: usize = source.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
    let (head, rest) = source.split_at(start);
    assert!(rest.contains(old), "the transcript is not written out below {call}");
    fs::write(path, head.to_owned() + &rest.replacen(old, new, 1)).unwrap();
    rewrites.push((call, new.lines().count() as isize - old.lines().count() as isize));
}
