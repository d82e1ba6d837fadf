//! The `invalid-value` rule, which finds a misspelt or unknown value of a front-matter key that has a fixed set of
//! values. A *loader* is the program by which an agent reads and picks notes.

use super::prelude::*;
use crate::dialect::serena;
use crate::syntax::front_matter::Scalar;

pub static RULE: Rule = Rule {
    name: "invalid-value",
    severity: Severity::Warning,
    applies: super::DIALECTS_WITH_MEMORY_MD,
    summary: "A `type`, `kind`, `relevance`, `origin`, `mode` or relation type outside its vocabulary.",
    details: "Loaders filter on these values, so a note with an unknown one is passed over. A `type` or `kind` that \
        five notes of the tree share is the tree's own, as is one listed under `[vocabulary]`. In a `claude` note only \
        a near miss is a warning. Serena's memories may hold any value.",
    fix: "Choice: each valid value, the nearest first.",
    example: "
//- memory/editor.md
---
name: editor
description: Prefers small commits
type: feedbak
---
Small commits.
",
    check,
    ..Rule::BASE
};

/// A value that this many notes share belongs to the tree's own vocabulary.
const MIN_NOTES_SHARING: usize = 5;
/// The likeness, from 0 to 1, at which a value is taken for a misspelling of a known one.
const NEAR_MISS: f64 = 0.9;

fn check(cx: &mut Check) {
    let note = cx.note;
    // An index is not filtered by these keys, and the Serena agent toolkit filters none of its memories by them.
    if note.card.kind.is_list() || serena::is_memory_folder(&cx.tree.root) {
        return;
    }
    // These are the keys that have a vocabulary.
    for key in ["type", "kind", "relevance", "origin", "mode"] {
        for value in note.list(key) {
            if !is_valid(cx, key, &value.text) {
                report(cx, key, vocabulary::values(key), &value);
            }
        }
    }
    // Each relation is a map, such as `{type: supports, target: b.md}`. A valid type is in `RELATION_TYPES`, or is the
    // name of a front-matter key that holds a link, such as `superseded_by`, which `Role::of_key` knows.
    let relations =
        note.field_index("relations").map(|index| note.front.maps(&note.text, index)).unwrap_or_default();
    let entries = relations.iter().flat_map(|relation| &relation.entries);
    for value in entries.filter(|entry| entry.key == "type").map(|entry| &entry.value) {
        if vocabulary::meaning(vocabulary::RELATION_TYPES, &value.text).is_none()
            && Role::of_key(&value.text).is_none()
        {
            report(cx, "relation type", vocabulary::RELATION_TYPES, value);
        }
    }
}

/// Whether the value is in the key's built-in vocabulary, or in the tree's own.
fn is_valid(cx: &Check, key: &str, value: &str) -> bool {
    // `listed` has the values that the settings allow, and `tree_key` finds the notes that have this value.
    let is_in_tree_vocabulary = |listed: &[String], tree_key| {
        listed.iter().any(|word| word == value) || cx.tree.lookup(tree_key).len() >= MIN_NOTES_SHARING
    };
    // A term that ends in a hyphen, such as `when-touching-`, is only the start of a value.
    if vocabulary::meaning(vocabulary::values(key), value).is_some() && !value.ends_with('-') {
        return true;
    }
    match key {
        // A recap is the summary of one session. Its type is left to the rule `malformed-recap`.
        "type" => {
            cx.note.card.is_recap
                || is_in_tree_vocabulary(&cx.settings.types, Key::Type(value))
                || names_own_folder(cx, value)
        }
        "kind" => is_in_tree_vocabulary(&cx.settings.kinds, Key::NoteKind(value)),
        // Any `when-…` or `during-…` is valid too, whatever condition follows.
        "relevance" => vocabulary::is_relevance(value),
        _ => false,
    }
}

/// Whether the tree sorts its notes into folders by type, as with `type: rule` in `rules/`. Claude Code knows only its
/// own types, wherever the note lies.
fn names_own_folder(cx: &Check, value: &str) -> bool {
    let root = &cx.tree.root;
    let is_claude_codes = cx.tree.layout.is_home_memory(root)
        || root.iter().rev().take(3).any(|name| name == crate::host::claude::FOLDER);
    let plural = value.strip_suffix('y').map_or(format!("{value}s"), |stem| format!("{stem}ies"));
    !is_claude_codes && (cx.note.card.is_under(value) || cx.note.card.is_under(&plural))
}

/// Reports the value with the nearest of `terms`.
fn report(cx: &mut Check, key_name: &'static str, terms: &[vocabulary::Term], value: &Scalar) {
    // A term that ends in a hyphen is only the start of a value, and so is not offered.
    let valid = by_likeness(&value.text, vocabulary::words(terms).filter(|word| !word.ends_with('-')));
    let Some(nearest) = valid.first() else { return };
    // A loader that `Forgives`, as Claude Code's does, gives a meaning only to `type`. A note may use the other keys
    // as it likes, so a value there is reported only if it looks like a misspelling.
    let is_deliberate = cx.dialect.loader == Loader::Forgives && likeness(&value.text, nearest) < NEAR_MISS;
    if is_deliberate && key_name != "type" {
        return;
    }
    let fault = public!("'{}' is not a known {}", cx.quote(value.span), key_name);
    let message =
        public!("{}, so loaders that filter on it pass the note over. The nearest is '{}'.", fault, nearest);
    let change_to = |word: &&'static str| {
        Fix::edits(public!("Change to '{}'", word), [front::replace_text(cx.note, value.span, word)])
    };
    let choices = cx.choices_if_editor_asks(value.span, || valid.iter().map(change_to));
    // Claude Code still reads a note with a type of its writer's own, such as `infra`.
    let severity = if is_deliberate { Severity::Info } else { Severity::Warning };
    cx.report(value.span, message).severity(severity).fixes(choices);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_value_comes_first() {
        let files = "//- memory/a.md\n---\nkind: decison\n\
            //    ^^^^^^^ warning: 'decison' is not a known kind, so loaders that filter on it pass the note over. The nearest is 'decision'.\n\
            relevance: always, when-x, never\n\
            //                         ^^^^^ warning: 'never' is not a known relevance, so loaders that filter on it pass the note over. The nearest is 'on-demand'.\n\
            ---\n";
        check_fix(&RULE, files, Safety::Choice, "kind: decision");
    }

    #[test]
    fn a_trees_own_words_are_fine() {
        let shared: String = (0..5)
            .map(|n| {
                format!("//- memory/{n}.md\n---\nname: n\ndescription: d\ntype: howto\norigin: a call\n---\n")
            })
            .collect();
        check_marks(&RULE, &shared);
    }

    #[test]
    fn a_relation_type_is_checked_too() {
        check_marks(
            &RULE,
            "//- memory/a.md\n---\nscope: a\nrelations:\n  - type: suports\n\
             // < warning: 'suports' is not a known relation type, so loaders that filter on it pass the note over. The nearest is 'supports'.\n    target: b.md\n---\n//- memory/b.md\n---\nsuperseded_by: a.md\n---\n",
        );
    }

    #[test]
    fn serena_has_no_vocabulary() {
        check_marks(&RULE, "//- .serena/memories/a.md\n---\nname: a\ndescription: d\ntype: pattern\n---\n");
    }

    #[test]
    fn a_type_may_be_the_name_of_its_folder() {
        check_marks(&RULE, "//- memory/policies/a.md\n---\nname: a\ndescription: d\ntype: policy\n---\n");
    }
}
