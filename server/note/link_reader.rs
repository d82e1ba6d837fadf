//! Collects a note's links from its front matter and its body, for `Note::read`.
//!
//! A link's `Form` is how it is written: `Path` is `[text](a.md)`, `Wiki` is `[[a]]`, `Mem` is the Serena toolkit's
//! `mem:a`, and `Value` is a bare value in front matter. Its `Role` is what it says of the other note, such as
//! `Supersedes`.

use memchr::memmem;

use super::links::{Form, Link, Role, imports, is_external, means_none};
use super::{Kind, Note, supersession};
use crate::host::Purpose;
use crate::syntax::front_matter::Scalar;
use crate::syntax::markdown::{RawLink, wiki_links};
use crate::syntax::paths::is_markdown;
use crate::syntax::{Slice, Span};

/// Returns the links in order of position. `body_links` are those that the Markdown parser found.
pub(super) fn read(note: &Note, body_links: &[RawLink]) -> Vec<Link> {
    let mut links = in_front_matter(note);
    for raw in body_links {
        let target = note.slice(raw.target);
        let (form, target) = match target.strip_prefix("mem:") {
            Some(name) => (Form::Mem, name),
            None if raw.is_wiki => (Form::Wiki, target),
            None if is_external(target) => continue,
            None => (Form::Path, target),
        };
        links.push(Link::new(note, form, Role::Plain, raw.span, target));
    }
    links.extend(mem_links(note));
    match note.card.kind {
        // A record may also say in its text that it supersedes another, or is superseded.
        Kind::Record => supersession::add_supersessions(note, &mut links),
        // `@path` is an import in `CLAUDE.md` and what that imports, but not in a skill or a rule file.
        Kind::Instruction if note.purpose.is_some_and(Purpose::has_imports) => links.extend(imports(note)),
        _ => {}
    }
    // Both the Markdown parser and `mem_links` find `[a](mem:a)`. Of two links with the same `path`, which is the span
    // of the target in the text, only the first is kept.
    links.sort_by_key(|link| link.path);
    links.dedup_by_key(|link| link.path);
    links
}

/// Reads the links of the front matter, which has four sorts:
///
/// ```yaml
/// relations:
///   - type: contradicts
///     target: c.md      # a relation, whose `type` gives the role
/// see: "[[tools]]"      # a wiki link, under any key
/// supersedes: old       # any value, if the key names a role
/// relates_to: [b.md]    # under other keys, a value that looks like a note's name
/// ```
fn in_front_matter(note: &Note) -> Vec<Link> {
    let text = note.text.as_str();
    let mut links = Vec::new();
    let as_link = |role, value: &Scalar| value_link(note, role, value);
    // The items of a list are fields too. They are skipped here, and read along with their list's key.
    for (index, field) in note.front.fields.iter().enumerate().filter(|(_, field)| !field.is_item()) {
        let key = field.key.of(text);
        // A key such as `supersedes` counts only at the top, or directly under a wrapper such as `metadata:`.
        let role = Role::of_key(key).filter(|_| note.front.is_top_level(text, field));
        let parent = field.parent().and_then(|parent| note.front.fields.get(parent));
        let in_list = parent.is_some_and(|parent| parent.is_item());
        if key == "relations" {
            for relation in note.front.maps(text, index) {
                let entry =
                    |name| relation.entries.iter().find(|entry| entry.key == name).map(|entry| &entry.value);
                let role = entry("type").and_then(|value| Role::of_key(&value.text)).unwrap_or(Role::Related);
                links.extend(entry("target").and_then(|target| as_link(role, target)));
            }
        }
        let wiki: Vec<_> = wiki_links(text, field.raw).collect();
        // The `target` of an item of `relations` has been read above, with its role.
        let is_read_as_relation = in_list && key == "target";
        if !wiki.is_empty() && !is_read_as_relation {
            let role = role.unwrap_or(Role::Plain);
            links.extend(
                wiki.iter().map(|raw| Link::new(note, Form::Wiki, role, raw.span, raw.target.of(text))),
            );
        } else if let Some(role) = role {
            links.extend(note.front.list(text, index).iter().filter_map(|value| as_link(role, value)));
        } else if !holds_no_references(key) {
            let values =
                note.front.list(text, index).into_iter().filter(|value| may_name_a_note(key, &value.text));
            links.extend(values.filter_map(|value| as_link(Role::Plain, &value)));
        }
    }
    links
}

/// Whether the key has a known meaning that is no link, even if its value looks like a note's name.
fn holds_no_references(key: &str) -> bool {
    let describes = matches!(key, "name" | "title" | "aliases" | "description" | "tags" | "date");
    let classifies = matches!(key, "type" | "kind" | "scope" | "relevance" | "status" | "override");
    // These say where the note came from, and for which files it loads.
    describes || classifies || matches!(key, "origin" | "originSessionId" | "paths" | "globs")
}

/// Reads a front-matter value as a link: a wiki link, a Markdown link, or a bare name or path.
fn value_link(note: &Note, role: Role, value: &Scalar) -> Option<Link> {
    let written = note.slice(value.span);
    if let Some(raw) = wiki_links(&note.text, value.span).next() {
        return Some(Link::new(note, Form::Wiki, role, value.outer, note.slice(raw.target)));
    }
    if let Some(target) = written.split_once("](").and_then(|(_, rest)| Some(rest.split_once(')')?.0)) {
        return (!is_external(target)).then(|| Link::new(note, Form::Path, role, value.outer, target));
    }
    // `old.md (the first half)` names a file and then remarks on it.
    let target = written.find(".md ").map_or(written, |at| written.before(at + ".md".len()));
    // The values `none` and `true`, a URL and a placeholder such as `{old}` name no note.
    let is_none = means_none(target) || target == "true" || target.contains("://") || target.starts_with('{');
    if !is_none { Some(Link::new(note, Form::Value, role, value.outer, target)) } else { None }
}

/// A bare word counts only under a key made for references: `status: draft` does not name `draft.md`. Under any key,
/// `a.md` and a file-like word such as `db-pool` count. A glob never does.
fn may_name_a_note(key: &str, value: &str) -> bool {
    // A key is made for references if it holds one of these, as `related` and `see_also` do.
    let stems = ["relat", "see", "link", "ref", "depend", "parent", "replace", "amend", "extend", "support"];
    let is_reference_key = stems.iter().any(|stem| key.contains(stem));
    let is_file_stem = value.contains(['-', '_']) && value.starts_with(char::is_alphabetic);
    !value.contains(['*', '\n'])
        && !is_external(value)
        && (is_markdown(value) || (!value.contains(' ') && (is_reference_key || is_file_stem)))
}

/// Returns each `mem:name`, with which the Serena toolkit links its memories. They count in code spans too.
fn mem_links(note: &Note) -> impl Iterator<Item = Link> {
    const PREFIX: &str = "mem:";
    const MAX_NAME_BYTES: usize = 200;
    memmem::find_iter(note.text.as_bytes(), PREFIX).filter_map(|at| {
        let rest = note.text.after(at + PREFIX.len()).before(MAX_NAME_BYTES);
        let name =
            rest.split(|c: char| !c.is_alphanumeric() && !"_-/.".contains(c)).next()?.trim_end_matches('.');
        let starts_word = !note.text.before(at).ends_with(|c: char| c.is_alphanumeric() || c == ':');
        if starts_word && !name.is_empty() {
            let span = Span::sized(at, PREFIX.len() + name.len());
            Some(Link::new(note, Form::Mem, Role::Plain, span, name))
        } else {
            None
        }
    })
}
