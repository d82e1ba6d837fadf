//! Reads and writes command pins. A pin tells the agent the one right command for a task, which its heading names
//! with a verb. Pins fill `canonical-commands.md`, or the "Canonical commands" section of an instruction file.
//!
//! ````text
//! ### test
//! ```sh
//! cargo nextest run
//! ```
//! **Why:** The plain runner shares one database between tests.
//! ````

use crate::note::{Kind, Note};
use crate::syntax::text::{Line, is_code_fence, line_at, lines, lines_in};
use crate::syntax::{Slice, Span};

pub const FILE: &str = "canonical-commands.md";
pub const HEADING: &str = "Canonical commands";

#[derive(Debug)]
pub struct Pin {
    /// The text of its heading, such as `test`.
    pub verb: Span,
    /// The heading and all that stands under it.
    pub section: Span,
    /// Its first fenced block. Apart from this and the reason, the section is the user's free prose.
    pub command: Option<Span>,
    /// The rest of the line after its `**Why:**` label, with any lines that the sentence wraps onto.
    pub reason: Option<Span>,
    /// Whether the section has any line of code. `command` does not tell, as its fenced block may be empty.
    pub has_command: bool,
    /// Whether any text follows the `**Why:**` label in the section. It may lie beyond `reason`, as a list does.
    pub has_why: bool,
}

/// Returns the part of the note that holds pins, if it has one.
pub fn region(note: &Note) -> Option<Span> {
    match note.card.kind {
        Kind::Pins => Some(Span::new(note.body_start(), note.text.len())),
        Kind::Instruction => {
            Some(note.markdown.section(&note.text, note.markdown.heading_named(&note.text, HEADING)?))
        }
        _ => None,
    }
}

pub fn pins(note: &Note) -> Vec<Pin> {
    let Some(region) = region(note) else { return Vec::new() };
    let headings = note.markdown.headings.iter().enumerate();
    // Each `###` heading in the region starts a pin, unless it is the region's own heading.
    let verbs = headings.filter(|(_, heading)| {
        heading.level == 3
            && region.covers(heading.span)
            && !note.slice(heading.title).eq_ignore_ascii_case(HEADING)
    });
    let mut pins = Vec::new();
    for (index, heading) in verbs {
        let section = note.markdown.section(&note.text, index);
        let lines = || lines_in(&note.text, section).skip(1).filter(|line| !line.is_blank());
        let after_why = lines().filter(|line| !note.markdown.in_code(line.start)).find_map(|line| {
            let (_, reason) =
                line.text.split_once("**Why:**").or_else(|| line.text.split_once("**Why**:"))?;
            Some(Span::new(note.span_of(reason).start(), section.end()))
        });
        let command = first_fence(note, section);
        let reason = after_why.map(|rest| reason_in(note, rest));
        let is_command =
            |line: Line| note.markdown.in_code(line.start + line.indent()) && !is_code_fence(line.text);
        let has_why = after_why.is_some_and(|reason| !note.slice(reason).trim().is_empty());
        let has_command = lines().any(is_command);
        pins.push(Pin { verb: heading.title, section, command, reason, has_command, has_why });
    }
    pins
}

/// Returns the first fenced block in `section`, from the start of its line.
fn first_fence(note: &Note, section: Span) -> Option<Span> {
    let fence =
        note.markdown.code.iter().find(|code| section.covers(**code) && is_code_fence(note.slice(**code)))?;
    let fence = fence.trimmed(&note.text);
    Some(Span::new(line_at(&note.text, fence.start()).start, fence.end()))
}

/// Returns the rest of the label's line, with the lines that its sentence wraps onto.
fn reason_in(note: &Note, after_label: Span) -> Span {
    const MIN_WRAPPED_LINE_LEN: usize = 70;
    let mut last = line_at(&note.text, after_label.start());
    for line in lines_in(&note.text, Span::new(last.next, after_label.end())) {
        let text = line.text.trim_start();
        // The reason may start below a bare label. After that, a line continues an unfinished sentence if it starts
        // in lower case, or if the line above is long enough to have been wrapped.
        let is_first = note.text.before(last.end()).after(after_label.start()).trim().is_empty();
        let is_open = !last.text.trim_end().ends_with(['.', '!', '?']);
        let is_wrapped =
            is_open && (text.starts_with(char::is_lowercase) || last.text.len() >= MIN_WRAPPED_LINE_LEN);
        if !text.starts_with(char::is_alphabetic) || !(is_first || is_wrapped) {
            break;
        }
        last = line;
    }
    Span::new(after_label.start(), last.end())
}

/// Returns the lines of a fenced block without its fences, and without a shell's `$ ` before a command.
pub fn inside_fence(block: &str) -> String {
    let commands = lines(block).map(|line| line.text.trim()).filter(|line| !is_code_fence(line));
    commands.map(|line| line.strip_prefix("$ ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// Returns the text of a pin. `verb` and `why` are Markdown already.
pub fn pin_text(verb: &str, command: &str, why: &str) -> String {
    format!("### {verb}\n{}\n**Why:** {why}", fenced(command))
}

/// Puts the command in a fence that is longer than any run of backticks in it.
pub fn fenced(command: &str) -> String {
    let longest_run = command.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    // A fence has at least three backticks.
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}sh\n{}\n{fence}", command.trim())
}
