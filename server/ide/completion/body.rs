//! Completes in a note's body: links, `<!-- @key: value -->` comments, triggers, tags, index lines, and the types of
//! refine's atoms.

use super::{Candidates, Cursor, Item, ItemKind, offers, paths};
use crate::dialect::claude::LineStyle;
use crate::dialect::{conkeeper, refine};
use crate::ide::public_headings;
use crate::note::comments::entry_above;
use crate::note::{Card, Form, Kind, PublicText, Target, public};
use crate::refactor::index;
use crate::syntax::escape::{destination, percent_decoded};
use crate::syntax::paths::{join, relative, without_extension};
use crate::syntax::text::after_bullet;
use crate::syntax::words::anchor;
use crate::triggers::declared::{BEFORE, NEVER, NEVER_EDIT};
use crate::workspace::{NoteId, status};

/// Finds the construct that the cursor is in, such as a link or a tag. Returns the text typed of it so far, and the
/// items that may replace that text.
pub(super) fn complete<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let in_code_span = cursor.before.matches('`').count() % 2 == 1;
    if in_code_span {
        return atom_type(cursor).or_else(|| paths::complete(cursor));
    }
    wiki_link(cursor)
        .or_else(|| path_link(cursor))
        .or_else(|| comment(cursor))
        .or_else(|| trigger_comment(cursor))
        .or_else(|| tag(cursor))
        .or_else(|| index_line(cursor))
}

/// Returns what is typed after the last `opener`. `None` if one of `closers` has followed it.
fn typed_after<'a>(cursor: &Cursor<'a>, opener: &str, closers: &[char]) -> Option<&'a str> {
    cursor.before.rsplit_once(opener).map(|(_, typed)| typed).filter(|typed| !typed.contains(closers))
}

/// Adds `closer` to each item, unless the line has it further on.
fn with_closer(cursor: &Cursor, mut items: Vec<Item>, closer: &str) -> Vec<Item> {
    // A closer after the next opening bracket belongs to another link or comment.
    let rest_of_link = cursor.after.split(['[', '(', '<']).next().unwrap_or_default();
    if !rest_of_link.contains(closer.trim()) {
        items.iter_mut().for_each(|item| item.text.push_str(closer));
    }
    items
}

/// Offers the headings of the note that `target` names. `to_fragment` turns a heading's title into the text after the
/// link's `#`.
fn headings(cursor: &Cursor, target: &Target, to_fragment: fn(&str) -> String) -> Option<Vec<Item>> {
    let in_this_tree = cursor.tree.resolve(cursor.note.rel(), target).map(|id| (cursor.tree, id));
    let (tree, id) = in_this_tree.or_else(|| {
        // The note may be in another tree. Claude Code's subagents have memory folders side by side, so a wiki link
        // such as `[[reviewer/style]]` starts from the folder above this tree.
        let base = if target.form == Form::Wiki { ".." } else { cursor.note.card.folder() };
        let rel = join(base, &format!("{}.md", without_extension(&target.text)));
        cursor.workspace.find_markdown(&cursor.tree.path_of(&rel))
    })?;
    let note = tree.note(id);
    let item = |title: PublicText| {
        Item::new(ItemKind::Value, title.map(to_fragment), public!("A heading of {}", note.card))
    };
    Some(public_headings(tree, note).into_iter().map(item).collect())
}

/// Completes `[[name` with notes, and `[[name#` with that note's headings.
pub(super) fn wiki_link<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let typed = typed_after(cursor, "[[", &[']', '|'])?;
    if let Some((name, typed)) = typed.split_once('#') {
        let items = headings(cursor, &Target { form: Form::Wiki, text: name.into() }, str::to_owned)?;
        return Some((typed, with_closer(cursor, items, "]]")));
    }
    let resolve =
        |name: &str| cursor.tree.resolve(cursor.note.rel(), &Target { form: Form::Wiki, text: name.into() });
    // A note is offered by its title, or else its file name, or else its path. A title or file name is passed over if
    // it has a character that a wiki link cannot hold, or does not resolve to this same note.
    let name_of = |id: NoteId, card: &Card| {
        let is_usable = |name: &&str| !name.contains(['[', ']', '|', '#']) && resolve(name) == Some(id);
        let short_name = [&*card.title, card.stem()].into_iter().find(is_usable);
        short_name.unwrap_or(without_extension(&card.rel)).to_owned()
    };
    let mut items = offers::notes(cursor, typed, name_of);
    // Sibling notes are those of the other subagents, whose memory folders lie beside this one.
    items.extend(offers::sibling_notes(cursor, typed, |path| without_extension(path).to_owned()));
    Some((typed, with_closer(cursor, items, "]]")))
}

/// Completes `[text](path` with notes, and `[text](path#` with headings. After a colon it is a URL, and gets nothing.
fn path_link<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let typed = typed_after(cursor, "](", &[')', ' ', ':'])?;
    if let Some((path, typed)) = typed.split_once('#') {
        let items = headings(cursor, &Target { form: Form::Path, text: percent_decoded(path) }, anchor)?;
        return Some((typed, with_closer(cursor, items, ")")));
    }
    let path_of = |_, card: &Card| destination(&relative(cursor.note.card.folder(), &card.rel));
    // The path of another subagent's note starts from the folder above this tree.
    let from_here = |path: &str| destination(&relative(cursor.note.card.folder(), &join("..", path)));
    let decoded = percent_decoded(typed);
    let mut items = offers::notes(cursor, &decoded, path_of);
    items.extend(offers::sibling_notes(cursor, &decoded, from_here));
    Some((typed, with_closer(cursor, items, ")")))
}

/// Completes the key or the value of ConKeeper's `<!-- @category: … -->` and `<!-- @tag: … -->`, which label the
/// paragraph or list item above them. The category that the words of that paragraph or item suggest comes first.
fn comment<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let typed = typed_after(cursor, "<!--", &['>'])?.trim_start().strip_prefix('@')?;
    let Some((key, value)) = typed.split_once(':') else {
        let end = if cursor.after.contains("-->") { "" } else { " -->" };
        let keys =
            [("category", "What sort of entry stands above"), ("tag", "A free label for the entry above")];
        let item =
            |(key, meaning)| Item::new(ItemKind::Key, key, meaning).inserting(&format!("{key}: $0{end}"));
        return Some((typed, keys.map(item).into()));
    };
    let typed = value.trim_start();
    let items = match key {
        "tag" => offers::tags(cursor, typed, /* present */ &[]),
        "category" => {
            let suggested =
                conkeeper::suggested_category(cursor.note.slice(entry_above(cursor.note, cursor.offset)));
            let mut categories = conkeeper::categories(&cursor.note.card);
            categories.sort_by_key(|category| Some(category.word) != suggested);
            let custom = cursor.tree.settings.categories.iter().map(PublicText::from_outside);
            let custom = custom.map(|name| Item::new(ItemKind::Value, name, "From the settings"));
            categories.iter().map(Item::of_term).chain(custom).collect()
        }
        _ => return None,
    };
    Some((typed, with_closer(cursor, items, " -->")))
}

/// Completes the keyword of a comment that declares a trigger, and `needs:` after its semicolon.
fn trigger_comment<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let typed = typed_after(cursor, "<!--", &['>'])?.trim_start();
    if let Some((_, clause)) = typed.strip_prefix(BEFORE).and_then(|rest| rest.rsplit_once(';')) {
        let item =
            Item::new(ItemKind::Key, "needs", "The command that must have succeeded since the last edit");
        return Some((clause.trim_start(), vec![item.inserting("needs: $0")]))
            .filter(|_| !clause.contains(':'));
    }
    if !NEVER_EDIT.starts_with(typed) && !BEFORE.starts_with(typed) {
        return None;
    }
    let end = if cursor.after.contains("-->") { "" } else { " -->" };
    let keywords = [
        (NEVER, "Refuse a command every time"),
        (NEVER_EDIT, "Refuse edits of the files that match a glob"),
        (BEFORE, "Show this passage before a command runs"),
    ];
    let item = |(keyword, meaning)| {
        Item::new(ItemKind::Key, keyword, meaning).inserting(&format!("{keyword}: $0{end}"))
    };
    Some((typed, keywords.map(item).into()))
}

/// Completes a tag in a decision record's `**Tags:** a, b`, or a `#Tag` in the Open Forge format, which is the
/// dialect that `has_states`.
fn tag<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    if cursor.note.card.kind == Kind::Record {
        // A `|` ends the list, as fields may share a line: `**Tags:** maps | **Status:** Accepted`.
        let list = typed_after(cursor, "Tags:", &['|'])?.trim_start_matches('*');
        let mut listed: Vec<&str> = list.split(',').map(str::trim_start).collect();
        let typed = listed.pop()?;
        return Some((typed, offers::tags(cursor, typed, &listed)));
    }
    let (head, typed) = cursor.before.rsplit_once('#')?;
    let is_word = typed.chars().all(|c| c.is_alphanumeric() || c == '-');
    // At the start of a line, a bare `#` is the start of a heading.
    let starts_word = head.ends_with(' ') || (head.is_empty() && !typed.is_empty());
    let is_tag = is_word && starts_word && cursor.tree.dialect(&cursor.note.card).has_states;
    if is_tag {
        Some((typed, offers::tags(cursor, typed, /* present */ &[])))
    } else {
        None
    }
}

/// Completes the type that ends an atom, such as `:fact` in backticks, in a note under `refine/`.
fn atom_type<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let typed = typed_after(cursor, "`:", &['`', ' ']).filter(|_| cursor.note.card.is_under("refine"))?;
    Some((typed, with_closer(cursor, refine::ATOM_TYPES.iter().map(Item::of_term).collect(), "`")))
}

/// In an index, on an empty line or a list item that is being typed, offers a whole entry for each current note that
/// no index lists yet.
fn index_line<'a>(cursor: &Cursor<'a>) -> Candidates<'a> {
    let tree = cursor.tree;
    let list = cursor.note;
    // What is typed after the bullet. `cursor.before` and `cursor.after` are the two parts of the cursor's line.
    let typed = if cursor.before.is_empty() { cursor.before } else { after_bullet(cursor.before)? };
    // The editor has added `]` by itself after the user's `[`.
    let is_auto_closed = cursor.after == "]" && typed.starts_with('[');
    let is_at_end = cursor.after.trim().is_empty() || is_auto_closed;
    // Only an index that is kept by hand gets offers, and not a generated one or an archive's. A `]` shows that the
    // line has its link already.
    if !index::is_current_hand_kept_index(&list.card) || typed.contains(']') || !is_at_end {
        return None;
    }
    let lists = tree.notes().filter(|note| note.card.kind.is_list());
    let listed: rustc_hash::FxHashSet<NoteId> =
        lists.flat_map(|note| note.links.iter().filter_map(|link| tree.follow(note, link))).collect();
    let style = LineStyle::of(list);
    let mut items = Vec::new();
    for id in tree.ids_by_path().into_iter().filter(|id| !listed.contains(id)) {
        let card = tree.card(id);
        let is_listable = card.kind == Kind::Note && !card.is_private && status(tree, id).is_current();
        if is_listable && offers::starts_a_word(typed.trim_start_matches('['), &card.title) {
            let line = style.line(card, &relative(list.card.folder(), &card.rel));
            let text = if cursor.before.is_empty() { &line } else { after_bullet(&line).unwrap_or(&line) };
            let offer = Item::new(ItemKind::Note, card.title.clone(), card.description.clone());
            items.push(Item { text: text.to_owned(), replaces_rest: is_auto_closed, ..offer });
        }
    }
    Some((typed, items))
}
