//! The `tool-residue` rule, which finds what an agent's tools left in a file by mistake: a tag such as `</invoke>`,
//! or the numbers of a listing such as `12→# Fonts`.

use std::sync::LazyLock;

use regex::Regex;

use super::examples::is_shown_as_example;
use super::prelude::*;
use crate::syntax::text::{Line, line_at, lines_with};

pub static RULE: Rule = Rule {
    name: "tool-residue",
    severity: Severity::Warning,
    applies: Applies::NotesAndInstructions,
    needs_only_the_file: true,
    summary: "A tool's wrapper tags or line numbers, saved with the text.",
    details: "The agent reads such tags as if they came from a tool, and line numbers undo headings and front matter. \
        Code, quotations, sentences about tags, and tags that are paired on purpose pass.",
    fix: "Unsafe: remove the tags or the numbers, and keep the text.",
    example: "
//- memory/export.md
The export reads from the replica.
</persisted-output>
",
    check,
    ..Rule::BASE
};

/// Tags that only a tool writes, around its output.
const OUTPUT_TAGS: [&str; 5] = [
    "persisted-output",
    "tool_use_error",
    "final_file_content",
    "local-command-stdout",
    "environment_details",
];

/// The tags of a tool's call. People write them too, in pairs, to show a call or to mark a part of a prompt.
const CALL_TAGS: [&str; 17] = [
    "content",
    "file",
    "file_content",
    "file_text",
    "function_call",
    "function_calls",
    "function_results",
    "invoke",
    "new_string",
    "output",
    "parameter",
    "result",
    "system-reminder",
    "tool_call",
    "tool_result",
    "tool_use",
    "write_to_file",
];

/// On a line of its own, each of these is more likely a blank to fill in than a tag left open.
const COMMON_WORDS: [&str; 4] = ["content", "file", "output", "result"];

fn check(cx: &mut Check) {
    check_tags(cx);
    check_line_numbers(cx);
}

struct Tag<'a> {
    span: Span,
    name: &'a str,
    is_closing: bool,
}

/// Pairs the tags up. It reports those with no partner that stand apart from the text, and the pairs that only a tool
/// would write.
fn check_tags(cx: &mut Check) {
    let note = cx.note;
    let mut open: BTreeMap<&str, Vec<Tag>> = BTreeMap::new();
    let mut stray = Vec::new();
    for tag in tags(note) {
        if !tag.is_closing {
            open.entry(tag.name).or_default().push(tag);
            continue;
        }
        match open.get_mut(tag.name).and_then(Vec::pop) {
            Some(opening) if is_left_by_a_tool(note, &opening, &tag) => stray.extend([opening, tag]),
            Some(_) => {}
            None if is_set_apart(note, &tag) => stray.push(tag),
            None => {}
        }
    }
    let unclosed = open.into_values().flatten();
    stray.extend(unclosed.filter(|tag| !COMMON_WORDS.contains(&tag.name) && is_set_apart(note, tag)));
    // The tags of one note come from one slip, so they are one finding.
    let Some(first) = stray.iter().map(|tag| tag.span).min() else { return };
    let edits = stray.iter().map(|tag| {
        let line = line_near(note, tag.span);
        Edit::delete(if line.text.trim() == note.slice(tag.span) { line.whole() } else { tag.span })
    });
    let fix = Fix::edits("Remove the tool's tags", edits);
    cx.report(first, "This tag belongs to a tool's call or output, not to the text. Remove it.")
        .fix(fix.rated_unsafe());
}

/// Returns the body's tags whose names are in `OUTPUT_TAGS` or `CALL_TAGS`, outside code and comments.
fn tags(note: &Note) -> impl Iterator<Item = Tag<'_>> {
    const MAX_LEN: usize = 200;
    let body = note.text.after(note.body_start());
    memchr::memchr_iter(b'<', body.as_bytes()).filter_map(move |at| {
        let (inside, _) = body.after(at + 1).before(MAX_LEN).split_once('>')?;
        let written = inside.trim_start_matches('/').split(' ').next()?;
        // Some models put a namespace before the name, as in `</x:function_call>`.
        let name = written.rsplit(':').next()?;
        let span = Span::sized(note.body_start() + at, inside.len() + "<>".len());
        let is_tool_tag = OUTPUT_TAGS.contains(&name) || CALL_TAGS.contains(&name);
        // A tag that closes itself, such as `<file/>`, wraps nothing.
        let is_tag = !inside.ends_with('/') && !inside.contains(['<', '\n', '\r']);
        let tag = Tag { span, name, is_closing: inside.starts_with('/') };
        if is_tool_tag && is_tag && note.markdown.is_prose(span.start()) { Some(tag) } else { None }
    })
}

/// Returns the line of `span`, cut to its neighbourhood so that many tags on one line stay cheap.
fn line_near(note: &Note, span: Span) -> Line<'_> {
    const MAX_DISTANCE: usize = 400;
    let from = note.text.floor_char_boundary(span.start().saturating_sub(MAX_DISTANCE));
    let line = line_at(note.text.before(span.end() + MAX_DISTANCE).after(from), span.start() - from);
    Line { start: line.start + from, next: line.next + from, ..line }
}

/// Whether a tool wrote this pair of tags: only tools use their name, or they wrap the note's whole body.
fn is_left_by_a_tool(note: &Note, opening: &Tag, closing: &Tag) -> bool {
    // An instruction file is a prompt, so its author may use `<system-reminder>` or wrap it in a tag on purpose.
    let is_note = note.card.kind != Kind::Instruction;
    let is_output = OUTPUT_TAGS.contains(&opening.name) || (is_note && opening.name == "system-reminder");
    let wraps_all = || is_note && note.span_of(note.body()) == opening.span.join(closing.span);
    (is_output || wraps_all()) && is_set_apart(note, opening)
}

/// Whether the tag stands as a tool leaves it, rather than as a word in a sentence.
fn is_set_apart(note: &Note, tag: &Tag) -> bool {
    let line = line_near(note, tag.span);
    let before = Span::new(line.start, tag.span.start()).of(&note.text);
    let after = Span::new(tag.span.end(), line.end()).of(&note.text).trim_end();
    // Four spaces would make it a code block.
    let starts_line = before.trim().is_empty() && before.len() < 4;
    let stands_apart = if tag.is_closing {
        // A file's text may run straight into the tag that ends it, as in `done.</content>`. A backslash escapes the
        // tag.
        let is_run_on = before.ends_with(|c: char| !c.is_whitespace() && c != '\\');
        (starts_line || is_run_on) && (after.is_empty() || after.starts_with('<'))
    } else {
        // A space or punctuation after the tag shows that it opens a sentence, as in `<system-reminder> tags are…`.
        starts_line && !after.starts_with([' ', ':', ',', '.'])
    };
    stands_apart && !is_shown_as_example(note, line)
}

/// The number before a line, as a tool that reads files shows it.
#[derive(Clone, Copy)]
struct LineNumber<'a> {
    span: Span,
    number: u32,
    /// What separates the number from the text, such as `→` or a tab.
    mark: &'static str,
    /// Whether the number is filled out to a fixed width.
    is_padded: bool,
    /// The rest of the line.
    text: &'a str,
}

/// A digit and then a mark. It quickly finds the lines that are worth parsing.
static LINE_NUMBER_MARKS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[0-9](?:[→\t|:]| \|)").ok());

/// Parses the number at the start of a line such as `12→text`, `12 | text`, `00012| text` or `12: text`.
fn line_number_of(line: Line<'_>) -> Option<LineNumber<'_>> {
    let from_digits = line.text.trim_start_matches(' ');
    let rest = from_digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = from_digits.before(from_digits.len() - rest.len()).parse().ok()?;
    let mark = ["→", "\t", " |", "|", ":"].into_iter().find(|mark| rest.starts_with(mark))?;
    let text = rest.after(mark.len());
    // Tools put a space after a bar or a colon, but not after an arrow or a tab.
    let text = if matches!(mark, "→" | "\t") { text } else { text.strip_prefix(' ').unwrap_or(text) };
    // Tools pad to five columns or more, with spaces or zeros.
    let is_padded = line.text.len() - rest.len() >= 5 && line.text.starts_with([' ', '0']);
    Some(LineNumber {
        span: Span::sized(line.start, line.text.len() - text.len()),
        number,
        mark,
        is_padded,
        text,
    })
}

/// Reports each run of consecutively numbered lines that looks like a tool's listing.
fn check_line_numbers(cx: &mut Check) {
    const MIN_LINES: usize = 3;
    let note = cx.note;
    let lines = LINE_NUMBER_MARKS.iter().flat_map(|marks| lines_with(&note.text, note.body_start(), marks));
    let numbers: Vec<LineNumber> = lines
        .filter_map(line_number_of)
        .filter(|prefix| note.markdown.is_prose(prefix.span.start()))
        .collect();
    let is_next = |above: &LineNumber, below: &LineNumber| {
        above.number.checked_add(1) == Some(below.number)
            && above.mark == below.mark
            && line_at(&note.text, above.span.start()).next == below.span.start()
    };
    for run in numbers.chunk_by(is_next).filter(|run| run.len() >= MIN_LINES) {
        let Some(first) = run.first() else { continue };
        if is_a_listing(first, run) && !is_shown_as_example(note, line_at(&note.text, first.span.start())) {
            let fix =
                Fix::edits("Remove the line numbers", run.iter().map(|prefix| Edit::delete(prefix.span)));
            let message = "These line numbers were copied from a tool's view of a file, and undo its Markdown. Remove them.";
            cx.report(first.span, message).fix(fix.rated_unsafe());
        }
    }
}

/// Whether numbered lines are a tool's listing of a file, rather than a person's list or table.
fn is_a_listing(first: &LineNumber, run: &[LineNumber]) -> bool {
    let is_heading = |text: &str| text.starts_with('#') && text.trim_start_matches('#').starts_with(' ');
    // Nobody numbers a heading or the `---` of front matter by hand.
    let has_markdown = run.iter().any(|line| line.text == "---" || is_heading(line.text));
    let has_tools_shape = match first.mark {
        // "1→2" is a step between versions, and "1→ Build" an item of a list.
        "→" => run.iter().any(|line| !line.text.starts_with(|c: char| c.is_ascii_digit() || c == ' ')),
        // A table's rows may start so too, but without the padding.
        "\t" | "|" => first.is_padded,
        // People write `1: Build` and `1 | Build` too.
        _ => false,
    };
    has_markdown || has_tools_shape
}

#[cfg(test)]
mod tests {
    use super::*;

    const TAG: &str =
        "// < warning: This tag belongs to a tool's call or output, not to the text. Remove it.";
    const NUMBERS: &str = "// < warning: These line numbers were copied from a tool's view of a file, and undo its Markdown. Remove them.";

    #[test]
    fn tags_go_and_the_text_stays() {
        for text in [
            format!("Text.\n</persisted-output>\n{TAG}\n"),
            format!("Text.</content>\n{TAG}\n</invoke>\n"),
            format!("Text.\n</x:function_call>\n{TAG}\n"),
            format!("<tool_result>\n{TAG}\nText.\n</tool_result>\n"),
            format!("<system-reminder>\n{TAG}\nText.\n</system-reminder>\n"),
        ] {
            check_marks(&RULE, &format!("//- memory/a.md\n{text}"));
        }
        let files = format!("//- CLAUDE.md\nText.</content>\n{TAG}\n<parameter name=\"filePath\">\nMore.\n");
        check_fix(&RULE, &files, Safety::Unsafe, "^Text.\nMore.\n");
    }

    #[test]
    fn line_numbers_go_in_every_tools_style() {
        for prefix in ["     N→", "N→", "     N\t", "N\t", "N | ", "0000N| ", "N: "] {
            let [one, two, three] = ["1", "2", "3"].map(|number| prefix.replace('N', number));
            let files =
                format!("//- memory/a.md\n# A\n{one}# Fonts\n{NUMBERS}\n{two}Bundled.\n{three}Always.\n");
            check_fix(&RULE, &files, Safety::Unsafe, "\n# Fonts\nBundled.\nAlways.\n");
        }
    }

    #[test]
    fn code_prose_lists_and_paired_tags_pass() {
        for text in [
            "```\n</persisted-output>\n     1→a\n     2→b\n     3→c\n```",
            "Strip `</content>` from the end, and a stray </invoke>",
            "<system-reminder> tags come from the harness.",
            "> </persisted-output>",
            "A broken file ends like this:\n</content>",
            "<system-reminder>\nRun the tests.\n</system-reminder>",
            "Call it so:\n<invoke name=\"a\">\n<parameter name=\"b\">c</parameter>\n</invoke>",
            "Reply with\n<content>",
            "1→2 adds tags\n2→3 drops them\n3→4 renames",
            "1: Build\n2: Test\n3: Ship",
            "Step | What\n--- | ---\n1 | Build\n2 | Test\n3 | Ship",
            "1\tBuild\n2\tTest\n3\tShip",
        ] {
            check_marks(&RULE, &format!("//- CLAUDE.md\n{text}\n"));
        }
    }
}
