//! The `invalid-tag` rule, which finds a tag that a search would miss. The ConKeeper dialect writes a tag as a
//! comment, or *marker*: `<!-- @tag: big-exports -->`. Open Forge lists tags in front matter: `tags: [Memory,
//! Contextual]`.

use super::prelude::*;
use crate::note::comments::markers;

pub static RULE: Rule = Rule {
    name: "invalid-tag",
    severity: Severity::Warning,
    // ConKeeper has markers, and Open Forge has states.
    applies: Applies::Dialects(|dialect| dialect.has_marker_comments || dialect.has_states),
    summary: "A tag outside its dialect's grammar.",
    details: "A search by tag misses it. ConKeeper's `@tag` is lower-case letters, digits and hyphens. \
        An Open Forge tag starts with a letter and holds letters, digits and single inner \
        hyphens, with no `#` in front matter.",
    fix: "Safe where one answer exists.",
    example: "
//- .claude/memory/patterns.md
- Exports stream in pages
<!-- @category: pattern -->
<!-- @tag: Big Exports -->
",
    check,
    ..Rule::BASE
};

fn check(cx: &mut Check) {
    let note = cx.note;
    if cx.dialect.has_marker_comments {
        let grammar = "lower-case letters, digits and hyphens, one tag to a comment";
        for marker in markers(note).filter(|marker| marker.key == "tag" && !conkeeper::is_tag(marker.value)) {
            let repaired = join_with_hyphens(&marker.value.to_lowercase());
            report(cx, note.span_of(marker.value), conkeeper::is_tag(&repaired).then_some(repaired), grammar);
        }
        return;
    }
    let Some((index, field)) = note.indexed_field("tags") else { return };
    // YAML reads an unquoted `#Tag` as a comment, so `note.list` misses it. Such a tag is found in `raw`, the value as
    // written: the field's own for `tags: #Tag`, and a child's for a line `- #Tag` below the field.
    let written = [field.raw].into_iter().chain(note.front.children(index).map(|(_, item)| item.raw));
    let hash_tags = written.filter(|raw| note.slice(*raw).strip_prefix('#').is_some_and(open_forge::is_tag));
    let grammar = "letters, digits and single hyphens, with no '#' in front matter";
    for span in note.list("tags").iter().map(|tag| tag.span).chain(hash_tags) {
        // `value_faults` are the values that YAML misreads without quotes, which `unquoted-value` reports.
        if open_forge::is_tag(note.slice(span))
            || note.front.value_faults.iter().any(|fault| fault.span.overlaps(span))
        {
            continue;
        }
        let repaired = join_with_hyphens(note.slice(span));
        report(cx, span, open_forge::is_tag(&repaired).then_some(repaired), grammar);
    }
}

/// Turns `#Big Exports` or `Big_Exports` into `Big-Exports`.
fn join_with_hyphens(tag: &str) -> String {
    let parts = tag.trim_start_matches('#').split([' ', '_', '-']);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

/// `repaired` is the valid tag that was meant, if there is one. `grammar` tells the user what a tag may hold.
fn report(cx: &mut Check, span: Span, repaired: Option<String>, grammar: &'static str) {
    let fix = repaired.map(|tag| {
        Fix::replace(public!("Change to '{}'", cx.mask_if_hidden_at(span, &tag)), span, tag).rated_safe()
    });
    let message =
        public!("'{}' is not a valid tag, so a search by tag misses it. Use {}.", cx.quote(span), grammar);
    cx.report(span, message).fixes(fix);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_never_respelt_as_a_tag() {
        let files = format!(
            "//- memory/active-context.md\n<!-- @tag: {} -->\n",
            crate::secrets::samples::github_token()
        );
        let found = crate::rules::harness::findings(&crate::fixture::Fixture::new(&files));
        assert!(found.iter().any(|(_, it)| it.rule.name == RULE.name && it.bulk_fix().is_none()));
    }

    #[test]
    fn each_dialect_has_its_own_grammar() {
        check_fix(
            &RULE,
            "//- memory/active-context.md\n<!-- @tag: Big_One -->\n\
             // < warning: 'Big_One' is not a valid tag, so a search by tag misses it. Use lower-case letters, digits and hyphens, one tag to a comment.\n\
             <!-- @tag: a, b -->\n\
             // < warning: 'a, b' is not a valid tag, so a search by tag misses it. Use lower-case letters, digits and hyphens, one tag to a comment.\n\
             <!-- @tag: v2-api -->\n",
            Safety::Safe,
            "@tag: big-one ",
        );
        check_fix(
            &RULE,
            "//- memory/emerging/a.md\n---\ntags:\n  - Big-One\n  - #Memory\n\
             // < warning: '#Memory' is not a valid tag, so a search by tag misses it. Use letters, digits and single hyphens, with no '#' in front matter.\n  - \"#Core\"\n\
             // < warning: '#Core' is not a valid tag, so a search by tag misses it. Use letters, digits and single hyphens, with no '#' in front matter.\n\
             ---\n",
            Safety::Safe,
            "  - Memory\n",
        );
    }
}
