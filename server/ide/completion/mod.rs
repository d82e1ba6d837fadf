//! Completion. It starts from the line being typed, so it works in a half-typed file.
//!
//! - `front`: keys and values in front matter.
//! - `body`: links, comments, tags and index entries below it.
//! - `paths`: a path of the project in backticks.
//! - `offers`: the lists of tags and notes that `front` and `body` share.

mod body;
mod front;
mod offers;
mod paths;

use super::template::template;
use crate::dialect::Template;
use crate::dialect::vocabulary::Term;
use crate::note::{Note, PublicText, public};
use crate::syntax::text::{line_at, with_line_ending_of};
use crate::syntax::{Slice, Span};
use crate::workspace::{Tree, Workspace};

/// The most items in one reply. With more, the client asks again as the user types on.
const MAX_ITEMS: usize = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ItemKind {
    Key,
    #[default]
    Value,
    Tag,
    Note,
    File,
    Folder,
    Template,
}

/// One choice in the editor's list.
#[derive(Clone, Debug, Default)]
pub struct Item {
    /// What the list shows.
    pub label: PublicText,
    /// What is inserted.
    pub text: String,
    /// Where in `text` the cursor goes, if not at its end.
    pub cursor: Option<usize>,
    /// One line of explanation.
    pub detail: PublicText,
    pub kind: ItemKind,
    /// Whether it is a note that another has replaced.
    pub is_superseded: bool,
    /// Whether the item also replaces the line after the cursor, which holds a closing bracket that the editor added.
    pub replaces_rest: bool,
}

#[derive(Debug, Default)]
pub struct Completion {
    /// The text that a chosen item replaces: the typed part of the word, and with `replaces_rest` the rest of the line.
    pub span: Span,
    /// The items, the best first.
    pub items: Vec<Item>,
    /// Whether items were left out, so that the editor must ask again as the user types on.
    pub is_incomplete: bool,
}

impl Item {
    fn new(kind: ItemKind, label: impl Into<PublicText>, detail: impl Into<PublicText>) -> Self {
        let label = label.into();
        Self { text: label.to_string(), label, detail: detail.into(), kind, ..Self::default() }
    }

    /// Makes an item of a word that a dialect defines, with its meaning as the detail.
    fn of_term(&Term { word, meaning }: &Term) -> Self {
        Self::new(ItemKind::Value, word, meaning)
    }

    /// Sets the text to insert, which is otherwise the label. `$0` in `text` marks where the cursor goes.
    fn inserting(self, text: &str) -> Self {
        Self { cursor: text.find("$0"), text: text.replacen("$0", "", 1), ..self }
    }
}

/// Where the user is typing.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    workspace: &'a Workspace,
    tree: &'a Tree,
    note: &'a Note,
    offset: usize,
    /// The line up to the cursor.
    before: &'a str,
    /// The line from the cursor on.
    after: &'a str,
}

/// Returns what may be typed at `offset`: in front matter, a template in a new file, or else in the body. It does not
/// look for code fences, so the caller must rule out a cursor in one.
pub fn complete(workspace: &Workspace, tree: &Tree, note: &Note, offset: usize) -> Completion {
    let line = line_at(&note.text, offset);
    let column = offset.saturating_sub(line.start);
    let before = line.text.before(column);
    let after = line.text.after(column);
    let cursor = Cursor { workspace, tree, note, offset, before, after };
    // The file holds no more than the line being typed.
    let has_only_lines_of_init = note.body().len() <= before.len() && !note.has_front_matter();
    let candidates = match front::lines_above(&cursor) {
        Some(above) => front::complete(&cursor, &above),
        None if has_only_lines_of_init && before.chars().all(char::is_alphanumeric) => templates(&cursor),
        None => body::complete(&cursor),
    };
    let Some((typed, mut items)) = candidates else { return Completion::default() };
    // An item stays if a word of its label starts with the typed text. Items for notes are exempt, as they were
    // matched when they were made, by title as well as by path.
    items.retain(|item| item.kind == ItemKind::Note || offers::starts_a_word(typed, &item.label));
    // More letters in a code span may bring in the files of other folders.
    let is_short_name = typed.len() < paths::MIN_NAME_BYTES
        && before.before(before.len().saturating_sub(typed.len())).ends_with('`');
    let is_incomplete = items.len() > MAX_ITEMS || is_short_name;
    items.truncate(MAX_ITEMS);
    // Text of several lines takes the note's line endings, such as `\r\n`, which may move the cursor's offset.
    for item in items.iter_mut().filter(|item| item.text.contains('\n')) {
        item.cursor = item.cursor.map(|at| with_line_ending_of(&note.text, item.text.before(at)).len());
        item.text = with_line_ending_of(&note.text, &item.text);
    }
    let end = if items.iter().any(|item| item.replaces_rest) { line.end() } else { offset };
    Completion { span: Span::new(offset - typed.len().min(offset), end), items, is_incomplete }
}

/// The part of the word that has been typed, and what may replace it. `None` if the cursor is not in such a word.
type Candidates<'a> = Option<(&'a str, Vec<Item>)>;

/// Offers the one template that suits a new file in this place.
fn templates<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let Template { name, text } = template(cursor.tree, cursor.note)?;
    let item = Item::new(
        ItemKind::Template,
        public!("{} template", name),
        "Start this file in the style of its memory folder",
    );
    Some((cursor.before, vec![item.inserting(&text)]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    const TREE: &str = "
//- memory/db/pool.md
---
name: pool-size
description: Twenty connections
type: howto
scope: [db, billing]
relevance: when-touching-db
---
# Size
<private>
# Walnut
<!-- @tag: walnut -->
</private>
//- memory/cache.md
---
scope: db
kind: lesson
superseded_by: db/pool.md
---
//- memory/a mail.md
Mail.
//- memory/secret.md
---
scope: walnut
private: true
---
";

    /// The line with each item in turn accepted.
    fn accepted(file: &str, text: &str) -> Vec<String> {
        let fixture = Fixture::new(&format!("{TREE}//- memory/{file}\n{text}\n"));
        let (tree, id, offset) = fixture.at_cursor();
        let (note, line) = (tree.note(id), line_at(&tree.note(id).text, offset));
        let found = complete(&fixture.workspace(), &tree, note, offset);
        let part = |start, end| note.slice(Span::new(start, end));
        found
            .items
            .iter()
            .map(|item| [part(line.start, found.span.start()), &item.text, part(offset, line.end())].concat())
            .collect()
    }

    #[test]
    fn the_comments_that_declare_a_trigger() {
        assert_eq!(
            accepted("x.md", "# X\nA <!-- memls-n$0"),
            ["A <!-- memls-never:  -->", "A <!-- memls-never-edit:  -->"]
        );
        assert_eq!(
            accepted("x.md", "# X\n<!-- memls-before: a; $0 -->"),
            ["<!-- memls-before: a; needs:  -->"]
        );
        assert!(accepted("x.md", "# X\n<!-- memls-never: $0").is_empty());
    }

    #[test]
    fn keys_that_are_not_there_yet() {
        assert_eq!(accepted("x.md", "---\nname: a: b\nde$0"), ["description: \"\""]);
        assert!(!accepted("x.md", "---\n$0\nname: a\n---").contains(&"name: ".to_owned()));
        assert_eq!(accepted("x.md", "---\nrelations:\n  - type: supports\n    t$0\n---"), ["    target: "]);
        assert!(
            accepted("x.md", "---\nrelations:\n  $0\n---")
                .contains(&"  - type: supersedes\n    target: ".to_owned())
        );
    }

    #[test]
    fn the_vocabulary_comes_before_the_trees_own_values() {
        assert_eq!(accepted("x.md", "---\nmetadata:\n  type: $0\n---").last().unwrap(), "  type: howto");
        assert_eq!(
            accepted("x.md", "---\nrelevance: always, when-t$0\n---"),
            ["relevance: always, when-touching-", "relevance: always, when-touching-db"]
        );
        assert_eq!(accepted("x.md", "---\ntype:$0\n---")[0], "type: user");
        assert_eq!(accepted("x.md", "---\nrelations:\n  - type: con$0\n---"), ["  - type: contradicts"]);
    }

    #[test]
    fn tags_come_most_used_first_in_any_list() {
        assert_eq!(accepted("x.md", "---\nscope: [$0]\n---"), ["scope: [db]", "scope: [billing]"]);
        assert_eq!(accepted("x.md", "---\nscope:\n  - db\n  - $0\n---"), ["  - billing"]);
        assert_eq!(accepted("x.md", "😀 <!-- @tag: bi$0 -->"), ["😀 <!-- @tag: billing -->"]);
    }

    #[test]
    fn targets_come_by_similarity_and_superseded_ones_last() {
        let expected = ["db/pool.md", "a mail.md", "cache.md"].map(|it| format!("supersedes: {it}"));
        assert_eq!(accepted("x.md", "---\nscope: [db]\nsupersedes: $0"), expected);
    }

    #[test]
    fn links_offer_names_headings_and_paths_but_nothing_private() {
        assert_eq!(accepted("x.md", "[[po$0"), ["[[pool-size]]"]);
        assert_eq!(accepted("x.md", "[[pool#$0]]"), ["[[pool#Size]]"]);
        assert_eq!(accepted("db/x.md", "[m](ma$0)"), ["[m](../a%20mail.md)"]);
        assert!(accepted("x.md", "[[sec$0").is_empty());
    }

    #[test]
    fn the_index_is_offered_whole_lines() {
        assert_eq!(
            accepted("MEMORY.md", "- [[a mail]]\n- $0"),
            ["- [pool-size](db/pool.md) — Twenty connections"]
        );
    }

    #[test]
    fn the_entrys_words_suggest_its_category_and_atoms_have_types() {
        assert_eq!(accepted("x.md", "- Fixed it\n<!-- @category: $0")[0], "<!-- @category: bugfix -->");
        assert_eq!(accepted("refine/x.md", "- A `:fa$0"), ["- A `:fact`"]);
    }

    #[test]
    fn an_empty_file_is_offered_its_template() {
        assert!(
            accepted("feedback_x.md", "$0")[0]
                .starts_with("---\nname: feedback_x\ndescription: \"\"\ntype: feedback\n")
        );
    }
}
