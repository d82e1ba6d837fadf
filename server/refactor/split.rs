//! Splits a part of a long note off into a linked note of its own.

use std::collections::BTreeMap;

use super::extract::{Extraction, extract};
use super::{generated, plan_in_draft, unused_rel};
use crate::note::blocks::{blocks, section_body};
use crate::note::{Kind, Mask, Note, PublicText, public};
use crate::refactor::{Plan, Refusal};
use crate::syntax::paths::{file_name, stem};
use crate::syntax::text::{line_at, one_line, shorten};
use crate::syntax::words::slug;
use crate::syntax::{Slice, Span, escape, yaml};
use crate::workspace::{NoteId, Tree, mask_in_tree};

/// A longer heading is cut short in the editor's menu.
const MAX_MENU_TITLE_LEN: usize = 50;

/// A part of a note that could move to a new note: the text under a heading, or the second half.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its heading. `None` for the second half of a note that has no headings.
    pub title: Option<PublicText>,
    pub span: Span,
}

impl Part {
    /// Returns what the editor's menu calls the split.
    pub fn action_title(&self) -> PublicText {
        match &self.title {
            Some(title) => {
                public!(
                    "Split '{}' into a linked note",
                    title.map(|title| shorten(title, MAX_MENU_TITLE_LEN))
                )
            }
            None => "Split the second half into a linked note".into(),
        }
    }
}

/// Returns the parts that could be split off, the largest first. None has private text or a secret. Only the first
/// `MAX_SECTIONS` headings are considered.
pub fn parts(tree: &Tree, note: &Note) -> Vec<Part> {
    const MAX_SECTIONS: usize = 200;
    // A superseded note is not split: the new note would not be marked as superseded, so its text would be in force
    // again.
    if !matches!(note.card.kind, Kind::Note | Kind::Record) || note.card.says_superseded() {
        return Vec::new();
    }
    let mask = mask_in_tree(tree, note);
    let body = note.span_of(note.body());
    let mut parts = Vec::new();
    for (index, heading) in note.markdown.headings.iter().enumerate().take(MAX_SECTIONS) {
        let title = mask.public(heading.title).map(one_line);
        // memls reads a record's status and relations, and an entrypoint's list, from sections with these titles.
        let must_stay =
            ["status", "supersedes", "superseded by", "entries"].contains(&&*title.to_lowercase());
        let is_whole_body = note.markdown.section(&note.text, index).covers(body);
        // A heading that does not start its line is within a quotation or a list item.
        let starts_its_line = line_at(&note.text, heading.span.start()).start == heading.span.start();
        if !must_stay && !is_whole_body && starts_its_line && !mask.hides(heading.span) {
            parts.push(Part { title: Some(title), span: section_body(note, index) });
        }
    }
    // With no section to offer, a plain note is split at the block that starts nearest its middle. The first block
    // always stays.
    if parts.is_empty() && note.card.kind == Kind::Note {
        let all = blocks(note, Span::new(note.body_start(), note.text.len()));
        let half =
            all.iter().skip(1).min_by_key(|block| block.start().abs_diff(body.start() + body.len() / 2));
        parts.extend(half.zip(all.last()).map(|(first, last)| Part { title: None, span: first.join(*last) }));
    }
    parts.retain(|part| !part.span.is_empty() && !mask.hides(part.span));
    parts.sort_by_key(|part| std::cmp::Reverse(part.span.len()));
    parts
}

/// Moves `part` to a new note in the same folder, such as `pool-tuning.md`. Its heading stays behind, above a link.
pub fn split(tree: &Tree, id: NoteId, part: &Part) -> Plan {
    let note = tree.note(id);
    if mask_in_tree(tree, note).hides(part.span) {
        return Err(Refusal::MovesHiddenText);
    }
    let heading = part.title.as_deref();
    let title = heading.map_or_else(|| format!("{}, continued", note.card.title), str::to_owned);
    let topic = heading.map(slug).filter(|topic| !topic.is_empty()).unwrap_or("continued".to_owned());
    let note_stem = note.card.stem();
    let is_record = note.card.kind == Kind::Record;
    // A record's part gets the topic first, as a file such as `0007-cache-options.md` would be taken for record 7.
    let name = if is_record { format!("{topic}-of-{note_stem}") } else { format!("{note_stem}-{topic}") };
    let rel = unused_rel(tree, note.card.folder(), &slug(&name), /* reserved */ &[]);
    // Text of a git-ignored note must not land in a file that git sees.
    if tree.layout.exposes(&note.path, &tree.path_of(&rel)) {
        return Err(Refusal::WouldExpose(note.rel().into(), rel));
    }
    let description = heading.map_or(title.clone(), |heading| format!("{}: {heading}", note.card.title));
    let label = escape::inline(&title);
    let front = front_matter(note, stem(&rel), &description);
    let opening = format!("{front}# {}\n\n", heading.unwrap_or(&label));
    let follows_blank_line = note.text.before(part.span.start()).ends_with(&note.eol().repeat(2));
    // The link that stays behind needs a blank line above it, unless it follows its heading.
    let gap = if heading.is_some() || follows_blank_line { "" } else { note.eol() };
    let pointer = format!("{gap}See [{label}]({}).", escape::destination(file_name(&rel)));
    // The new file starts with `opening`, and `pointer` takes the part's place in the old note.
    let extraction = Extraction { rel: rel.clone(), opening, spans: vec![part.span], pointer };
    plan_in_draft(tree, |draft| {
        draft.apply(extract(tree, id, &[extraction]))?;
        generated::rebuild_around(draft, &[&rel])
    })
}

/// Returns the part's front matter, with the keys that classify the note, which hold for the part too.
fn front_matter(note: &Note, name: &str, description: &str) -> String {
    // A part of a decision record is no record, so it takes none of that front matter.
    if !note.has_front_matter() || note.card.kind == Kind::Record {
        return String::new();
    }
    // `Mask::of` hides the note's own secrets and private text. `mask_in_tree` would add only lines of the body, which
    // are not copied here.
    let mask = Mask::of(note);
    let mut keys = vec![("name", yaml::scalar(name)), ("description", yaml::quoted(description))];
    // The part gets a name or a description only if the note has one.
    keys.retain(|(key, _)| note.field_index(key).is_some());
    for key in ["type", "kind", "scope", "relevance", "tags"] {
        let values: Vec<_> =
            note.list(key).iter().map(|value| yaml::scalar(&mask.public_value(value))).collect();
        match values.as_slice() {
            [] => {}
            // `scope` and `tags` are written as lists even with one value.
            [value] if !matches!(key, "scope" | "tags") => keys.push((key, value.clone())),
            _ => keys.push((key, format!("[{}]", values.join(", ")))),
        }
    }
    // Each key stays under the key that it is nested in, such as Claude Code's `metadata:`.
    let mut by_wrapper: BTreeMap<Option<&str>, Vec<String>> = BTreeMap::new();
    for (key, value) in keys {
        let parent = note.indexed_field(key).and_then(|(_, field)| note.front.fields.get(field.parent()?));
        by_wrapper
            .entry(parent.map(|field| note.slice(field.key)))
            .or_default()
            .push(format!("{key}: {value}\n"));
    }
    let groups = by_wrapper.into_iter().map(|(wrapper, lines)| match wrapper {
        Some(wrapper) => format!("{wrapper}:\n  {}", lines.join("  ")),
        None => lines.concat(),
    });
    format!("---\n{}---\n", groups.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_section_moves_word_for_word_and_links_to_its_headings_follow() {
        let fixture = Fixture::new(
            "
            //- memory/pool.md
            ---
            name: pool
            description: Pools
            metadata:
              type: project
            ---
            # Pool
            See [limits](#limits) and [the guide][g].
            ## Tuning
            Long text, as [the guide][g] has it; [up](#pool).
            ### Limits
            Twenty.

            [g]: https://example.com
            //- memory/other.md
            [[pool#Limits]] [t](pool.md#tuning)
            ",
        );
        let (tree, id) = fixture.note("memory/pool.md");
        fixture.apply(&split(&tree, id, &parts(&tree, tree.note(id))[0]).unwrap());
        let left = "See [limits](pool-tuning.md#limits) and [the guide][g].\n## Tuning\nSee [Tuning](pool-tuning.md).\n\n[g]: https://example.com\n";
        assert!(fixture.read("memory/pool.md").ends_with(left), "{}", fixture.read("memory/pool.md"));
        let new = "---\nname: pool-tuning\ndescription: \"pool: Tuning\"\nmetadata:\n  type: project\n---\n# Tuning\n\nLong text, as [the guide][g] has it; [up](pool.md#pool).\n";
        assert!(fixture.read("memory/pool-tuning.md").starts_with(new));
        assert_eq!(fixture.read("memory/other.md"), "[[pool-tuning#Limits]] [t](pool.md#tuning)\n");
    }

    #[test]
    fn a_footnote_goes_along_whole_with_the_links_that_it_uses() {
        let footnote = "[^why]: It timed out,\nas [the log][l] shows.\n\n    Twice.\n";
        let link = "[l]:\n  https://example.com\n";
        let fixture = Fixture::new(&format!(
            "//- memory/a.md\n# A\n## Part\nTwenty.[^why][^who]\n## Notes\n{footnote}\nAfter.\n\n{link}\n\
             [^who]: Ask\n    <private>the landlord</private>\n"
        ));
        let (tree, id) = fixture.note("memory/a.md");
        let part = parts(&tree, tree.note(id)).into_iter().find(|it| it.title.as_deref() == Some("Part"));
        fixture.apply(&split(&tree, id, &part.unwrap()).unwrap());
        let new = fixture.read("memory/a-part.md");
        assert!(new.ends_with(&format!("Twenty.[^why][^who]\n\n{footnote}\n{link}")), "{new}");
    }

    #[test]
    fn an_ignored_note_is_split_only_into_a_file_that_is_ignored_too() {
        let plan = |ignored: &str| {
            let fixture =
                Fixture::new(&format!("//- .gitignore\n{ignored}\n//- memory/a.md\n# A\nB\n## Part\nC\n"));
            let (tree, id) = fixture.note("memory/a.md");
            split(&tree, id, &parts(&tree, tree.note(id))[0]).map(drop).map_err(|it| it.to_string())
        };
        assert_eq!(
            plan("a.md"),
            Err("git ignores a.md, but not a-part.md. Add that to .gitignore first".to_owned())
        );
        assert_eq!(plan("a*.md"), Ok(()));
        assert_eq!(plan("other.md"), Ok(()));
    }

    #[test]
    fn each_key_keeps_its_level_and_a_superseded_note_is_not_split() {
        let note = crate::note::sample("a.md", "---\nmetadata:\n  type: user\nscope: [db]\n---\n");
        assert_eq!(front_matter(&note, "b", "B"), "---\nscope: [db]\nmetadata:\n  type: user\n---\n");
        let fixture = Fixture::new("//- memory/a.md\n---\nsuperseded_by: b.md\n---\nA\n## Part\nB\n");
        let (tree, id) = fixture.note("memory/a.md");
        assert!(parts(&tree, tree.note(id)).is_empty());
    }
}
