//! Moves lines to the file where they belong. Above all, `memls sync` uses it to empty ConKeeper's
//! `corrections-queue.md`, where each line is something that the user told an agent:
//!
//! ```text
//! - **2026-03-02 09:15:00** | correction | "we chose Postgres" | ref: previous message
//! ```

use super::{new_file, new_record, note_at, plan_in_draft};
use crate::change::{Change, Edit};
use crate::dialect::conkeeper::{Correction, Route};
use crate::note::Note;
use crate::refactor::{Draft, Plan, Refusal};
use crate::syntax::paths::stem;
use crate::syntax::text::{capitalised, line_at, shorten};
use crate::syntax::{Span, escape};
use crate::workspace::{NoteId, Tree, mask_in_tree};

/// How much of a correction becomes the title of its decision record.
const MAX_TITLE_LEN: usize = 60;

/// Adds `lines` to the file at `rel`, under `heading` if one is given, creating the file or the heading if it is
/// missing.
pub(super) fn append(tree: &Tree, rel: &str, heading: Option<&str>, lines: &str) -> Plan {
    let titled = heading.map_or(lines.to_owned(), |heading| format!("## {heading}\n{lines}"));
    let Some(note) = tree.at(rel).map(|id| tree.note(id)) else {
        // A new file gets its title from its name, so `_open-questions.md` is headed "Open questions".
        let title = capitalised(&stem(rel).trim_start_matches('_').replace('-', " "));
        return Ok(new_file(tree, rel, &format!("# {}\n\n{titled}\n", escape::inline(&title))));
    };
    let index = heading.and_then(|title| note.markdown.heading_named(&note.text, title));
    let section = index.map(|index| note.markdown.section(&note.text, index));
    let last = line_at(&note.text, note.span_of(note.body()).end()).text;
    // At the end of the file, a line follows a list item or its `<!-- @category -->` comment directly, and anything
    // else after a blank line. A new heading always gets a blank line.
    let needs_blank_line = heading.is_some() || !last.starts_with(['-', '*', '<']);
    let edit = match section {
        Some(section) => Edit::below(&note.text, section.trimmed(&note.text).end(), lines),
        None => Edit::append(&note.text, &titled, needs_blank_line),
    };
    // In a note that is otherwise public, the lines would land inside a `<private>` block and become private.
    if !note.card.is_private && note.is_private_at(Span::at(edit.span.start())) {
        return Err(Refusal::IntoPrivateBlock(rel.into()));
    }
    let mut change = Change::default();
    change.amend_file(note, |file| file.receives_text = true);
    change.edit(note, [edit]);
    Ok(change)
}

/// Moves the lines at `span`, word for word, to the end of `rel`.
pub fn move_lines(tree: &Tree, note: &Note, span: Span, rel: &str) -> Plan {
    if mask_in_tree(tree, note).hides(span) {
        return Err(Refusal::MovesHiddenText);
    }
    let mut change = append(tree, rel, None, note.slice(span))?;
    change.edit(note, [Edit::delete_lines(&note.text, span)]);
    Ok(change)
}

/// Where the user has chosen to file a line of the queue.
#[derive(Clone, Debug)]
pub enum Routing {
    /// One of ConKeeper's usual places, such as the glossary or a new decision record.
    Route(Route),
    /// A file that is none of the usual ones.
    File(String),
    /// Nowhere: the line is only deleted.
    Reject,
}

/// Takes the answered lines out of the queue, and adds each accepted one to its file.
pub fn apply_routings(tree: &Tree, queue: NoteId, routings: &[(Correction, Routing)]) -> Plan {
    let note = tree.note(queue);
    plan_in_draft(tree, |draft| {
        let deletions =
            routings.iter().map(|(correction, _)| Edit::delete_lines(&note.text, correction.line));
        draft.apply(Change::editing(note, deletions))?;
        routings.iter().try_for_each(|(correction, routing)| deliver(draft, note, correction, routing))
    })
}

/// Adds one correction to its file, as a list item with ConKeeper's category comment. A decision gets a record of
/// its own.
fn deliver(draft: &mut Draft, queue: &Note, correction: &Correction, routing: &Routing) -> Plan<()> {
    let (route, rel) = match routing {
        Routing::Reject => return Ok(()),
        Routing::Route(route) => (*route, route.destination()),
        // A file of the user's choice has no route of its own. `Workflow` stands in, as it forces no heading and no
        // category: the correction's words decide the category.
        Routing::File(rel) => (Route::Workflow, rel.as_str()),
    };
    if mask_in_tree(&draft.tree, queue).hides(correction.line) {
        return Err(Refusal::HiddenQueueLine);
    }
    let words = queue.slice(correction.text);
    let category = route.category(correction, words);
    let quotation = escape::inline(&format!("{words} {}", time_and_source(queue, correction)));
    let entry = format!("- {quotation}\n<!-- @category: {category} -->");
    if route != Route::Decision {
        // ConKeeper keeps conventions in a section of `patterns.md`. Any other correction goes at the end of its file.
        let heading = (route == Route::Conventions).then_some("Code Conventions");
        return draft.step(|tree| append(tree, rel, heading, &entry));
    }
    // If the correction goes on over more lines, its `| ref: …` is still among the words. The title leaves that
    // out.
    let title = words.split_once("| ref:").map_or(words, |(quoted, _)| quoted.trim().trim_matches('"'));
    // The record gets only a title here, with no tags (`&[]`), and goes in the largest log (`None`). The correction is
    // added to it in the next step.
    let rel = new_record::create_in(draft, &shorten(title, MAX_TITLE_LEN), &[], None)?;
    draft.step(|tree| {
        let record = tree.note(note_at(tree, &rel)?);
        let has_heading = |title: &&str| record.markdown.heading_named(&record.text, title).is_some();
        // The new record copies the layout of its log, and one common template (MADR) calls this section
        // "Decision Outcome".
        let heading = ["Decision", "Decision Outcome"].into_iter().find(has_heading).unwrap_or("Decision");
        append(tree, &rel, Some(heading), &format!("\n{entry}"))
    })
}

/// Returns when and where a correction was made, in brackets, or nothing if its line does not say.
fn time_and_source(queue: &Note, correction: &Correction) -> String {
    let mut parts = vec![queue.slice(correction.time).to_owned()];
    if let Some(source) = correction.source.filter(|source| !source.is_empty()) {
        parts.push(format!("ref: {}", queue.slice(source)));
    }
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() { String::new() } else { format!("({})", parts.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dialect::conkeeper::corrections;
    use crate::fixture::Fixture;

    #[test]
    fn each_verdict_takes_its_line_out_of_the_queue() {
        let fixture = Fixture::new(
            r#"
            //- memory/active-context.md
            # Active
            //- memory/corrections-queue.md
            # Queue
            - **2026-03-02 09:15:00** | correction | "we chose a | b" | ref: x
            - **2026-03-02 09:16:00** | friction | "the bug
            came back" | ref: x
            - **2026-03-02 09:17:00** | correction | "no" | ref: x
            "#,
        );
        let (tree, queue) = fixture.note("memory/corrections-queue.md");
        let routings = [Routing::Route(Route::Decision), Routing::Route(Route::Glossary), Routing::Reject];
        fixture.apply(
            &apply_routings(&tree, queue, &corrections(tree.note(queue)).zip(routings).collect::<Vec<_>>())
                .unwrap(),
        );
        assert_eq!(fixture.read("memory/corrections-queue.md"), "# Queue\n");
        assert_eq!(
            fixture.read("memory/glossary.md"),
            "# Glossary\n\n- the bug came back (2026-03-02 09:16:00, ref: x)\n<!-- @category: bugfix -->\n"
        );
        assert!(fixture.read("memory/decisions/ADR-001-we-chose-a-b.md").contains(
            "## Decision\n\n- we chose a | b (2026-03-02 09:15:00, ref: x)\n<!-- @category: decision -->\n"
        ));
    }
}
