//! The `unresolved-wikilink` rule, which finds a `[[name]]` or `[[name#heading]]` that leads nowhere.

use rustc_hash::{FxHashMap, FxHashSet};

use super::prelude::*;
use crate::syntax::escape::percent_decoded;
use crate::syntax::paths::{join, stem, without_extension};
use crate::syntax::words::anchor;

pub static RULE: Rule = Rule {
    name: "unresolved-wikilink",
    severity: Severity::Hint,
    applies: Applies::Notes,
    summary: "A `[[wiki link]]` that names no note or heading.",
    details: "It may be a slip, or a deliberate pointer to a note not yet written. A link resolves by \
        a note's `name`, its file stem or its path, in any letter case, with `-` and `_` \
        swapped, and with a type prefix added or dropped.",
    fix: "Choice: the nearest note or heading, or create the note.",
    example: "
//- memory/retries.md
Then follow [[paging-policy]].
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let Check { tree, note, .. } = *cx;
    // The headings of each linked note, in the form that a link's `#heading` is compared in.
    let mut anchors: FxHashMap<NoteId, FxHashSet<String>> = FxHashMap::default();
    // `Role::Plain` leaves out a link that states a relation, as under `supersedes:`. The rule `broken-relation` checks
    // such links.
    for link in note.links.iter().filter(|link| link.form == Form::Wiki && link.role == Role::Plain) {
        match tree.destination(note, link) {
            Destination::Missing => {
                let choices = cx.choices_if_editor_asks(link.span, || {
                    super::broken_relation::fixes_to_likely_notes(cx, link)
                        .into_iter()
                        .chain(create_note(cx, link))
                });
                let name = cx.quote(link.path);
                let message = public!("No note is called '{}'. Correct the name, or write the note.", name);
                cx.report(link.span, message).fixes(choices);
            }
            // `[[note#^id]]` is Obsidian's link to a block. It names no heading, and so is not checked.
            Destination::Note(id)
                if !link.fragment.is_empty() && !note.slice(link.fragment).starts_with('^') =>
            {
                let target = tree.note(id);
                let target_anchors = anchors.entry(id).or_insert_with(|| {
                    target
                        .markdown
                        .headings
                        .iter()
                        .map(|heading| anchor(target.slice(heading.title)))
                        .collect()
                });
                // A file that could not be read shows no headings, so the link may be right.
                if target.read_error.is_none()
                    && !target_anchors.contains(&anchor(&percent_decoded(note.slice(link.fragment))))
                {
                    report_heading(cx, link, id);
                }
            }
            _ => {}
        }
    }
}

/// Reports that the note `id` lacks the link's heading, and offers its nearest ones.
fn report_heading(cx: &mut Check, link: &Link, id: NoteId) {
    const MAX_CHOICES: usize = 3;
    let target = cx.tree.note(id);
    let wanted = cx.note.slice(link.fragment);
    let choices = cx.choices_if_editor_asks(link.span, || {
        let nearest =
            by_likeness(wanted, crate::ide::public_headings(cx.tree, target)).into_iter().take(MAX_CHOICES);
        nearest
            .map(|title| Fix::replace(public!("Point at '{}'", title), link.fragment, &*title))
            .collect::<Vec<_>>()
    });
    // The file's name is withheld if the link is in private text or a secret, as it would give the link away.
    let file = cx.mask_if_hidden_at(link.path, target.rel());
    let heading = cx.quote(link.fragment);
    let message = public!("{} has no heading '{}'. Correct the link.", file, heading);
    cx.report(link.span, message).fixes(choices);
}

/// Returns the fix that creates the missing note: beside this one, or from the tree's root if the name has a folder.
/// `None` if the name is unfit for a file, or is private or a secret.
fn create_note(cx: &Check, link: &Link) -> Option<Fix> {
    let name = without_extension(cx.note.slice(link.path));
    let is_file_name = name.chars().all(|c| c.is_alphanumeric() || " -_/".contains(c));
    if !is_file_name || mask_in_tree(cx.tree, cx.note).hides(link.path) {
        return None;
    }
    let tree_root = "";
    let folder = if name.contains('/') { tree_root } else { cx.note.card.folder() };
    let rel = join(folder, &format!("{name}.md"));
    let text = crate::syntax::text::with_line_ending_of(&cx.note.text, &format!("# {}\n", stem(&rel)));
    let title = public!("Create {}", cx.mask_if_hidden_at(link.path, &rel));
    Some(Fix::planned(title, move |tree| Ok(Change::creating(tree.path_of(&rel), text.clone()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_note_or_heading_is_offered() {
        check_fix(
            &RULE,
            "//- memory/a.md\n[[pools|x]]\n\
             // < hint: No note is called 'pools'. Correct the name, or write the note.\n\
             //- memory/pool.md\n# Size\n",
            Safety::Choice,
            "[[pool|x]]",
        );
        check_fix(
            &RULE,
            "//- memory/a.md\n[[pool#Sise]]\n\
             // < hint: pool.md has no heading 'Sise'. Correct the link.\n\
             //- memory/pool.md\n# Size\n",
            Safety::Choice,
            "[[pool#Size]]",
        );
    }

    #[test]
    fn every_usual_spelling_resolves() {
        let links = "[[Pool Size]] [[pool_size.md]] [[db/feedback_pool-size#the-size]] [[workers]] [[project_workers]] [[ -f x ]] a[[1]]";
        check_marks(
            &RULE,
            &format!(
                "//- memory/a.md\n{links}\n//- memory/db/feedback_pool-size.md\n---\nname: workers\n---\n# The size\n"
            ),
        );
    }
}
