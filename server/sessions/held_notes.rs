//! Finds the private notes that a text of a session holds, such as a tool's output or an attached file.
//!
//! Such a text seldom says where a file starts or ends, so a note is known by its front matter. Its lines may have a
//! prefix from the tool that printed them:
//!
//! ```text
//!      1→---
//!      2→private: true
//!      3→---
//!      4→The offer from Initech is signed.
//! ```

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::json_strings::strings_in;
use crate::host::{Environment, FileWrite, writes_of};
use crate::note::{Note, privacy};
use crate::secrets::Scanner;
use crate::syntax::paths::{is_markdown, name_of};
use crate::syntax::text::{is_code_fence, lines, without_bom};
use crate::syntax::{Slice, shell};

/// A `---` that is not closed within this many lines opens no front matter.
const MAX_FRONT_MATTER_LINES: usize = 200;
/// With these, tools start or end one of several files in their output.
const FILE_BOUNDARIES: [&str; 6] =
    ["==> ", "diff --git ", "Content from @", "--- ", "</file", "<system-reminder>"];

/// What a tool puts before a file's line: grep's `pay.md:12:`, a reading tool's `12→`, or a patch's `+`.
static TOOL_PREFIX: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(?:\S+?\.md[:-])?(?: *[0-9]+(?:[\t→-]|[:|] ?|\. |\.?$))?\+?").ok());

/// A line of a tool's output.
struct PrintedLine<'a> {
    whole: &'a str,
    /// The line without its `TOOL_PREFIX`.
    bare: &'a str,
}

impl<'a> PrintedLine<'a> {
    fn new(whole: &'a str) -> Self {
        let prefix = TOOL_PREFIX.as_ref().and_then(|pattern| pattern.find(whole));
        Self { whole, bare: whole.after(prefix.map_or(0, |prefix| prefix.end())) }
    }

    fn has_prefix(&self) -> bool {
        self.bare.len() < self.whole.len()
    }

    fn is_dashes(&self) -> bool {
        without_bom(self.bare).trim_end() == "---"
    }
}

/// Returns the text of each private note in `text`. A note in a code fence is only an example, as in a manual.
pub(super) fn in_text(text: &str) -> Vec<String> {
    if !privacy::may_have_flag(text) {
        return Vec::new();
    }
    // An MCP server may answer in JSON, with the note in one of its strings.
    if let Ok(json) = serde_json::from_str::<Value>(text) {
        return strings_in(&json).into_iter().flat_map(in_text).collect();
    }
    let printed: Vec<PrintedLine> = lines(text).map(|line| PrintedLine::new(line.text)).collect();
    let mut notes = Vec::new();
    let mut is_in_code = false;
    let mut rest = printed.as_slice();
    while let Some(line) = rest.first() {
        let mut lines_taken = 1;
        if is_code_fence(line.bare) {
            is_in_code = !is_in_code;
        } else if !is_in_code && let Some(note) = private_note_at(rest) {
            lines_taken = note.len();
            notes.push(note.join("\n"));
        }
        rest = rest.get(lines_taken..).unwrap_or_default();
    }
    notes
}

/// Returns the text of the private note that `write` creates, if it creates one.
pub(super) fn in_write(write: &FileWrite) -> Option<String> {
    let text = write.new_text("");
    if is_markdown(name_of(&write.path)) && is_private_note(&text) { Some(text) } else { None }
}

/// Returns the text of each private note that a shell script writes, as with `cat > pay.md <<EOF`, or hands to a
/// program.
pub(super) fn in_script(script: &str) -> Vec<String> {
    if !privacy::may_have_flag(script) {
        return Vec::new();
    }
    let commands = shell::commands(script, &[]);
    let writes = writes_of(&commands, &Environment::default(), /* cwd */ "".as_ref());
    let mut notes: Vec<String> = writes.iter().filter_map(in_write).collect();
    for command in &commands {
        notes.extend(command.words.iter().flat_map(|word| in_text(&shell::with_c_escapes(word))));
        // A here-document that goes to a file is among the `writes`, where the file's name tells whether it is a note.
        if command.output.is_none() {
            notes.extend(command.input_text.iter().flat_map(|text| in_text(text)));
        }
    }
    notes
}

fn is_private_note(text: &str) -> bool {
    privacy::may_have_flag(text) && Note::of_text(text, &Scanner::default()).card.is_private
}

/// Returns the lines of the private note that starts at the first of `printed`, if one does.
fn private_note_at<'a>(printed: &[PrintedLine<'a>]) -> Option<Vec<&'a str>> {
    let (front, below) = printed.split_at_checked(front_matter_length(printed)?)?;
    // Where the tool adds no prefix, a line such as `2026-05-04 Signed` only seems to have one.
    let has_prefixes = front.first()?.has_prefix();
    let own_text = |line: &PrintedLine<'a>| if has_prefixes { line.bare } else { line.whole };
    let mut note: Vec<&str> = front.iter().map(own_text).collect();
    if !is_private_note(&note.join("\n")) {
        return None;
    }
    for (position, line) in below.iter().enumerate() {
        let has_lost_prefix = has_prefixes && !line.has_prefix() && !line.whole.trim().is_empty();
        let is_boundary = FILE_BOUNDARIES.iter().any(|start| line.whole.starts_with(start));
        if has_lost_prefix || is_boundary || starts_next_note(below.get(position..)?) {
            break;
        }
        note.push(own_text(line));
    }
    if is_yaml_document(note.get(front.len()..)?) { None } else { Some(note) }
}

/// Returns how many lines the front matter at the start of `printed` has, with both of its `---`.
fn front_matter_length(printed: &[PrintedLine]) -> Option<usize> {
    if !printed.first()?.is_dashes() {
        return None;
    }
    let mut numbered = printed.iter().enumerate().take(MAX_FRONT_MATTER_LINES).skip(1);
    let (closing, _) = numbered.find(|(_, line)| line.is_dashes())?;
    let (first_field, _) =
        first_entry(printed.get(1..closing)?.iter().map(|line| line.bare))?.split_once(':')?;
    // In prose, `---` is a horizontal rule, and no key follows it.
    if first_field.trim_end().contains(' ') { None } else { Some(closing + 1) }
}

/// A rule in a note's body may be followed by a label such as `Salary:`, so only a key in lower case counts here.
fn starts_next_note(printed: &[PrintedLine]) -> bool {
    front_matter_length(printed).is_some() && printed.get(1).is_some_and(|line| has_yaml_key(line.bare))
}

/// Whether what follows the closing `---` is not Markdown, but the second document of a YAML file.
fn is_yaml_document(body: &[&str]) -> bool {
    let is_yaml = |line: &&str| line.is_empty() || line.starts_with([' ', '-', '#']) || has_yaml_key(line);
    first_entry(body.iter().copied()).is_some_and(has_yaml_key) && body.iter().all(is_yaml)
}

/// Returns the first line that is neither blank nor a YAML comment.
fn first_entry<'a>(mut lines: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    lines.find(|line| !line.trim().is_empty() && !line.starts_with('#'))
}

/// Whether the line starts with a key as programs write them, such as `apiVersion:`.
fn has_yaml_key(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_lowercase())
        && line.split_whitespace().next().is_some_and(|word| word.ends_with(':'))
}
