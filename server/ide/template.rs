//! The text that an empty memory file starts with, by its kind and dialect. Completion and a code action offer it.

use crate::change::Edit;
use crate::dialect::new_record::new_record_text;
use crate::dialect::{Template, adr, recap, serena, today};
use crate::note::{Kind, MEMORY_TYPES, Note, record};
use crate::syntax::Span;
use crate::syntax::text::{content_start, with_line_ending_of};
use crate::syntax::words::date_in;
use crate::syntax::yaml;
use crate::workspace::{Key, Tree};

/// Returns the template that suits the file, in which `$0` marks where the cursor goes. A dialect's own template is
/// preferred. Returns `None` for a kind of file that has no template, such as an instruction file.
pub fn template(tree: &Tree, note: &Note) -> Option<Template> {
    let card = &note.card;
    let name = yaml::scalar(card.stem());
    if let Some(template) = (tree.dialect(card).template)(card) {
        return Some(template);
    }
    // Claude Code starts a file's name with its type, as in `feedback_testing.md`.
    let note_type = MEMORY_TYPES.into_iter().find(|prefix| card.rel.starts_with(prefix)).unwrap_or("project");
    let opening = format!("---\nname: {name}\ndescription: \"$0\"\n");
    Some(match card.kind {
        Kind::Record => {
            let mut siblings = tree.lookup(Key::Folder(card.folder())).iter().rev().map(|&id| tree.note(id));
            // A new record copies the style of the last one in its folder that has a title (`record_heading`).
            let record_to_imitate = siblings
                .find(|other| other.card.kind == Kind::Record && record::record_heading(other).is_some());
            // The record's number is taken from its file name, such as `0002-use-redis.md`.
            let digits = record::digits_of(card.file_name());
            let title = card.title_from_file_name();
            Template {
                name: "decision record",
                text: new_record_text(record_to_imitate, digits, &title, /* tags */ &[], &today()) + "$0",
            }
        }
        // The `INDEX.md` of a folder of decision records.
        Kind::RecordIndex => Template { name: "decision index", text: format!("{}$0", adr::NEW_INDEX) },
        Kind::Index => Template { name: "index", text: "# Memory\n\n$0".to_owned() },
        // A note under `sessions/` is a recap, the summary of one session with an agent.
        Kind::Note if card.is_under("sessions") => {
            let date = date_in(card.stem()).map_or_else(today, |date| date.to_string());
            let sections: String =
                recap::SECTIONS.iter().map(|(_, title)| format!("\n## {title}\n")).collect();
            Template {
                name: "recap",
                text: format!("{opening}type: session-recap\nscope: [global]\ndate: {date}\n---\n{sections}"),
            }
        }
        Kind::Note | Kind::TierRule => {
            // `scope` and `relevance` say when to load a note. They belong to tier rules, which are files of coding
            // rules for agents, and to some dialects.
            let has_relevance = card.kind == Kind::TierRule || tree.main_dialect().has_key("relevance");
            let relevance_keys = if has_relevance { "scope: [global]\nrelevance: on-demand\n" } else { "" };
            Template { name: "note", text: format!("{opening}type: {note_type}\n{relevance_keys}---\n") }
        }
        _ => return None,
    })
}

/// Returns the edit that puts the front matter of its template above a note of plain text.
pub fn add_front_matter(tree: &Tree, note: &Note) -> Option<Edit> {
    let card = &note.card;
    // Text that opens with `---` may be front matter that does not parse.
    let is_plain = !note.has_front_matter() && !note.body().starts_with("---");
    let is_ordinary = card.kind == Kind::Note && note.purpose.is_none() && !card.is_readme();
    // Other formats have no front matter, or other keys than the template's.
    let dialect = tree.dialect(card);
    let has_no_format = dialect.is_fallback() && !tree.traits().has_states;
    let takes_template = (dialect.is_indexed || has_no_format) && !serena::is_memory_folder(&tree.root);
    if !is_plain || !is_ordinary || !takes_template {
        return None;
    }
    let text = template(tree, note)?.text;
    let (fields, _body) = text.strip_prefix("---\n")?.split_once("\n---\n")?;
    let (before, after) = fields.split_once("\"$0\"")?;
    let front = format!("---\n{before}{}{after}\n---\n", super::likely_description(tree, note));
    Some(Edit::replace(Span::at(content_start(&note.text)), with_line_ending_of(&note.text, &front)))
}
