//! The `instructions-drift` rule, which finds a `CLAUDE.md` and an `AGENTS.md` that began as copies and now differ.
//! It compares them line by line, by their words alone, and reports on `AGENTS.md`.

use super::prelude::*;
use crate::host::HOSTS;
use crate::note::links;
use crate::syntax::text::{lines_from, span_at};
use crate::syntax::words::words;
use crate::workspace::imports::read_alone;

pub static RULE: Rule = Rule {
    name: "instructions-drift",
    severity: Severity::Warning,
    applies: Applies::Files("`AGENTS.md`"),
    summary: "`CLAUDE.md` and `AGENTS.md` were copies, and now differ.",
    details: "An edit reached one file only, so two agents work by different rules. The files count as copies when \
        they share eight lines or more, and 70% of each. Lines that name an agent, a section that only one file has, \
        comments, punctuation and line wrapping are not drift. A line that one file merely lacks is an info.",
    fix: "A choice: keep the text of either file in `AGENTS.md`, and import that from `CLAUDE.md`.",
    example: "
//- CLAUDE.md
Use tabs.
Keep functions short.
Name handlers for their routes.
Store amounts as cents.
Log in UTC.
Pin dependencies.
Write the test first.
Commit small steps.
Run `make check`.
//- AGENTS.md
Use tabs.
Keep functions short.
Name handlers for their routes.
Store amounts as cents.
Log in UTC.
Pin dependencies.
Write the test first.
Commit small steps.
Run `make test`.
",
    check,
    ..Rule::BASE
};

/// Two files are copies if they share this many `Row`s, and `MIN_SHARED_PERCENT` of the rows of each.
const MIN_SHARED_ROWS: usize = 8;
const MIN_SHARED_PERCENT: usize = 70;
/// Comparing larger files would hold up typing.
const MAX_BYTES: usize = 200_000;

/// A *row* is a line of a file's body that has words and is not a comment.
struct Row {
    span: Span,
    /// In lower case, with a space before and after each, so that a search for them matches only whole words.
    words: String,
    heading_level: Option<usize>,
}

/// A row that the other file lacks.
struct Difference<'a> {
    row: &'a Row,
    /// The words of the last shared row above it, which place it in both files.
    shared_row_above: &'a str,
    /// Whether it is under a heading that the other file lacks. Such a section was added on purpose.
    is_in_unshared_section: bool,
}

/// Reports the first difference that looks like an oversight: one in a shared section, where no agent is named.
fn check(cx: &mut Check) {
    let layout = &*cx.tree.layout;
    let note = cx.note;
    if note.card.file_name() != "AGENTS.md" || note.text.len() > MAX_BYTES {
        return;
    }
    let Some(claude) = read_alone(layout, &note.path.with_file_name("CLAUDE.md")) else { return };
    let imports =
        |from: &Note, name| links::imports(from).iter().any(|link| from.slice(link.path).ends_with(name));
    // Files that are equal, or of which one imports the other, have not drifted. If the project's ignore files or
    // settings leave out only one of the two, that one is a person's own copy, and may differ.
    if claude.text.len() > MAX_BYTES
        || claude.text == note.text
        || imports(&claude, "AGENTS.md")
        || imports(note, "CLAUDE.md")
        || layout.is_ignored_or_excluded(&claude.path) != layout.is_ignored_or_excluded(&note.path)
    {
        return;
    }
    let agents_rows = rows(note);
    let claude_rows = rows(&claude);
    let (Some(only_in_agents), Some(only_in_claude)) =
        (differences(&agents_rows, &claude_rows), differences(&claude_rows, &agents_rows))
    else {
        return;
    };
    // A differing row that names an agent is meant for that agent alone. So every difference at the same place in
    // either file, that is, below the same shared row, counts as deliberate.
    let for_one_agent = only_in_agents
        .iter()
        .chain(&only_in_claude)
        .filter(|difference| !difference.is_in_unshared_section && names_an_agent(difference.row));
    let deliberate: BTreeSet<&str> = for_one_agent.map(|difference| difference.shared_row_above).collect();
    let is_drift = |difference: &&Difference| {
        !difference.is_in_unshared_section && !deliberate.contains(difference.shared_row_above)
    };
    let in_claude: Vec<&Difference> = only_in_claude.iter().filter(is_drift).collect();
    let in_agents: Vec<&Difference> = only_in_agents.iter().filter(is_drift).collect();
    // Where both files have a row of their own at one place, they disagree. A row that one file merely lacks may be
    // meant for one agent without naming it, as advice on that agent's tools is.
    let at_place_of = |ours: &Difference| {
        in_claude.iter().copied().find(|theirs| theirs.shared_row_above == ours.shared_row_above)
    };
    let (ours, theirs, severity) = match in_agents.iter().find_map(|&ours| Some((ours, at_place_of(ours)?))) {
        Some((ours, theirs)) => (Some(ours), Some(theirs), Severity::Warning),
        None => (in_agents.first().copied(), in_claude.first().copied(), Severity::Info),
    };
    let (span, message) = match (ours, theirs) {
        (Some(extra), _) => (
            extra.row.span,
            "CLAUDE.md is a near copy of this file, but not of this line. Keep one file, and import it.",
        ),
        (None, Some(missing)) => (
            agents_rows
                .iter()
                .find(|row| row.words == missing.shared_row_above)
                .map_or(note.headline(), |row| row.span),
            "CLAUDE.md is a near copy of this file, but says more here. Keep one file, and import it.",
        ),
        (None, None) => return,
    };
    let claude_span = theirs.map_or(claude.headline(), |difference| difference.row.span);
    let fixes = cx.choices_if_editor_asks(span, || {
        keep_either_file(note, &claude, &unshared_sections(&claude, &claude_rows, &only_in_claude))
    });
    cx.report(span, message).severity(severity).related(&claude, claude_span, "The other copy").fixes(fixes);
}

/// Returns the lines of the body that have words, apart from comments.
fn rows(note: &Note) -> Vec<Row> {
    let markdown = &note.markdown;
    let rows = lines_from(&note.text, note.body_start()).filter_map(|line| {
        let text = line.text.to_lowercase();
        let words = format!(" {} ", words(&text).collect::<Vec<_>>().join(" "));
        let is_comment = span_at(&markdown.comments, line.start + line.indent()).is_some();
        let marks = line.text.bytes().take_while(|byte| *byte == b'#').count();
        let heading_level = (marks > 0 && markdown.is_prose(line.start)).then_some(marks);
        if !words.trim().is_empty() && !is_comment {
            Some(Row { span: line.span(), words, heading_level })
        } else {
            None
        }
    });
    rows.collect()
}

/// Returns the rows that `others` lack, or `None` if too few rows are shared for the files to be copies.
fn differences<'a>(rows: &'a [Row], others: &[Row]) -> Option<Vec<Difference<'a>>> {
    let other_words: BTreeSet<&str> = others.iter().map(|row| row.words.as_str()).collect();
    let shared = rows.iter().filter(|row| other_words.contains(row.words.as_str())).count();
    if shared < MIN_SHARED_ROWS || shared * 100 < rows.len() * MIN_SHARED_PERCENT {
        return None;
    }
    // All the other file's words in one line, to find a row that is only wrapped differently there.
    let unwrapped = others.iter().map(|row| row.words.trim_end()).collect::<String>() + " ";
    let mut differences = Vec::new();
    // The words of the last shared row. They are empty above the first one.
    let mut shared_row_above = "";
    // The level of the heading, while the rows are in a section that the other file lacks.
    let mut unshared_section_level = None;
    for (index, row) in rows.iter().enumerate() {
        let is_shared = other_words.contains(row.words.as_str());
        // The title opens no section of its own, and is free to differ.
        if row.heading_level.is_some() && index == 0 {
            continue;
        }
        // An unshared section ends at the next heading of the same or a higher rank, which may itself be unshared.
        if let Some(level) = row
            .heading_level
            .filter(|level| unshared_section_level.is_none_or(|open_level| *level <= open_level))
        {
            unshared_section_level = (!is_shared).then_some(level);
        }
        if unshared_section_level.is_some() || !(is_shared || unwrapped.contains(&row.words)) {
            differences.push(Difference {
                row,
                shared_row_above,
                is_in_unshared_section: unshared_section_level.is_some(),
            });
        } else if is_shared {
            shared_row_above = &row.words;
        }
    }
    Some(differences)
}

fn names_an_agent(row: &Row) -> bool {
    let names = HOSTS.iter().map(|host| host.name).chain(["agent", "agents", "anthropic", "openai"]);
    names.into_iter().any(|name| row.words.split(' ').any(|word| word == name))
}

/// Returns the text of the sections that only `note` has.
fn unshared_sections(note: &Note, rows: &[Row], differences: &[Difference]) -> String {
    let unshared_spans: BTreeSet<Span> = differences
        .iter()
        .filter(|difference| difference.is_in_unshared_section)
        .map(|difference| difference.row.span)
        .collect();
    let ends = rows.iter().skip(1).map(|row| row.span.start()).chain([note.text.len()]);
    let unshared_rows = rows.iter().zip(ends).filter(|(row, _)| unshared_spans.contains(&row.span));
    unshared_rows.map(|(row, end)| note.slice(Span::new(row.span.start(), end))).collect()
}

/// Returns the fixes that keep the text of one file or the other in `AGENTS.md`, and import that from `CLAUDE.md`.
/// `for_claude` is what stays in `CLAUDE.md`, below the import, when the text of `AGENTS.md` is kept.
fn keep_either_file(agents: &Note, claude: &Note, for_claude: &str) -> [Fix; 2] {
    let rewrite =
        |note: &Note, text: &str| Change::editing(note, crate::change::edits::between(&note.text, text));
    let eol = claude.eol();
    let import = format!("@AGENTS.md{eol}");
    let gap = if for_claude.is_empty() { "" } else { eol };
    let keep_agents = rewrite(claude, &format!("{import}{gap}{for_claude}"));
    let mut keep_claude =
        rewrite(agents, &crate::syntax::text::with_line_ending_of(&agents.text, &claude.text));
    // A file that receives text is written first, so a killed process cannot lose what `CLAUDE.md` said.
    keep_claude.amend_file(agents, |file| file.receives_text = true);
    keep_claude.extend(rewrite(claude, &import));
    [
        Fix::planned("Keep this file, and import it in place of the copy in CLAUDE.md", move |_| {
            Ok(keep_agents.clone())
        }),
        Fix::planned("Replace this file's text with that of CLAUDE.md, and import it there", move |_| {
            Ok(keep_claude.clone())
        }),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn copies(claude: &str, agents: &str) -> String {
        let shared: String = (1..=20).map(|number| format!("- Rule {number}.\n")).collect();
        format!("//- CLAUDE.md\n# CLAUDE.md\n{shared}{claude}//- AGENTS.md\n# Rules\n{shared}{agents}")
    }

    #[test]
    fn keeping_one_file_keeps_the_others_own_section() {
        check_fix(
            &RULE,
            &copies(
                "- Run `make check`.\n\n## Hooks\n\n```sh\nlint\n```\n",
                "- Run `make test`.\n\
                 // < warning: CLAUDE.md is a near copy of this file, but not of this line. Keep one file, and import it.\n",
            ),
            Safety::Choice,
            "^@AGENTS.md\n\n## Hooks\n\n```sh\nlint\n```\n",
        );
    }

    #[test]
    fn a_line_that_only_the_other_file_gained_is_an_info() {
        let mark = "// < info: CLAUDE.md is a near copy of this file, but says more here. Keep one file, and import it.\n";
        check_marks(&RULE, &copies("- Pin dependencies.\n", mark));
    }

    #[test]
    fn a_disagreement_is_reported_ahead_of_an_added_line() {
        let mark = "// < warning: CLAUDE.md is a near copy of this file, but not of this line. Keep one file, and import it.\n";
        check_marks(
            &RULE,
            &copies(
                "- Be brief.\n- Use tabs.\n",
                &format!("- Ask first.\n- Be brief.\n- Use spaces.\n{mark}"),
            ),
        );
    }

    #[test]
    fn variants_for_each_agent_are_not_drift() {
        for (claude, agents) in [
            ("Claude runs the tests.\n", "Codex runs the tests.\n"),
            ("Use Claude's own search.\n", "Use rg.\n"),
            ("## Hooks\nThey lint.\n### Order\nFormat first.\n", ""),
            ("One two\nthree *four*.\n", "One two three four\n\n<!-- A copy. -->\n"),
            ("@AGENTS.md\nMore.\n", "Other.\n"),
        ] {
            check_marks(&RULE, &copies(claude, agents));
        }
        check_marks(&RULE, &(copies("Mine.\n", "") + "//- .gitignore\nCLAUDE.md\n"));
        check_marks(&RULE, "//- CLAUDE.md\nUse tabs.\nA\n//- AGENTS.md\nUse tabs.\nB\n");
    }
}
