//! Finds private text: a file with `private: true`, and blocks between `<private>` tags. When in doubt, text is taken
//! to be private, so a misspelt tag and a flag in broken front matter both count.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::Note;
use crate::syntax::markdown::Markdown;
use crate::syntax::text::lines;
use crate::syntax::words::is_one_of;
use crate::syntax::yaml::{self, Loaded};
use crate::syntax::{Slice, Span};

pub const OPEN: &str = "<private>";
pub const CLOSE: &str = "</private>";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TagFault {
    Unclosed,
    /// An opening tag inside a block that is still open.
    Nested,
    /// A closing tag with no block to close.
    Unopened,
    /// A tag such as `<privte>`. The value is the right spelling, `OPEN` or `CLOSE`.
    Misspelt(&'static str),
}

/// The private blocks of a note, tags included, and the tags that are wrong.
#[derive(Default)]
pub struct Privacy {
    pub blocks: Vec<Span>,
    pub faults: Vec<(Span, TagFault)>,
}

/// Whether `text` has front matter's `---` and a key `private` anywhere. It is quick, as nothing is parsed.
pub fn may_have_flag(text: &str) -> bool {
    static KEY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"(?i-u:private)["' \t]*[:：]"#).ok());
    text.contains("---") && KEY.as_ref().is_some_and(|key| key.is_match(text))
}

/// Whether the front matter makes the whole file private, as `private: true` does.
pub(super) fn is_private_file(note: &Note) -> bool {
    const MAX_BYTES_PAST_FAULT: usize = 4096;
    // If the front matter is broken, or opens with `---` but was not recognised, `private: true` may lie beyond the
    // span that was read as front matter. The search then goes some way into the body.
    let is_in_doubt = !note.front.is_sound() || (!note.has_front_matter() && note.body().starts_with("---"));
    let end = if is_in_doubt { note.front.span.end() + MAX_BYTES_PAST_FAULT } else { note.front.span.end() };
    // The first test takes any value but a clear no. The second looks in more places, so it takes only a clear yes.
    has_top_level_flag(note) || has_true_flag_anywhere(note, note.text.before(end))
}

/// Whether the top-level `private` field holds anything but a clear no. One directly under a wrapper such as
/// `metadata:` counts too.
fn has_top_level_flag(note: &Note) -> bool {
    // A quoted key may be spelt with escapes, as in `"priv\x61te"`.
    let is_flag = |key: &str| {
        key.eq_ignore_ascii_case("private")
            || (key.contains('\\') && yaml::load(&format!("\"{key}\"")) == Loaded::Text("private".into()))
    };
    let mut fields = note.front.fields.iter();
    fields.any(|field| {
        is_flag(note.slice(field.key))
            && note.front.is_top_level(&note.text, field)
            && !is_one_of(
                first_word(note.slice(field.raw)),
                &["", "false", "no", "n", "off", "0", "null", "~"],
            )
    })
}

/// Whether `head`, the start of the note, sets `private` to a yes: at any depth, in any style, sound or not.
fn has_true_flag_anywhere(note: &Note, head: &str) -> bool {
    const MAX_BYTES_BEFORE_KEY: usize = 80;
    const MAX_BYTES_AFTER_KEY: usize = 512;
    let first_brace = head.find('{');
    head.to_ascii_lowercase().match_indices("private").any(|(at, key)| {
        let before = head.before(at).trim_end_matches(['"', '\'']);
        // What stands before the word on its line. Only a short stretch is read on each side, so a huge line stays
        // quick.
        let before_key = before
            .after(before.len().saturating_sub(MAX_BYTES_BEFORE_KEY))
            .rsplit(['\n', '\r'])
            .next()
            .unwrap_or_default();
        // The word is a key after `{` or `,`, as in `{a: b, private: true}`, or first on its line but for YAML's `?`,
        // a `!!tag` or an `&anchor`.
        let in_flow =
            first_brace.is_some_and(|brace| brace < at) && before_key.trim_end().ends_with(['{', ',']);
        let is_key = in_flow || before_key.split_whitespace().all(|word| word.starts_with(['?', '!', '&']));
        let after = head
            .after(at + key.len())
            .before(MAX_BYTES_AFTER_KEY)
            .trim_start_matches(['"', '\''])
            .trim_start();
        let Some(value) = after.strip_prefix([':', '：']).map(first_word) else { return false };
        // An alias such as `*flag` may stand for true. `*word*` is only Markdown's emphasis.
        let is_alias = value.starts_with('*') && value.after(1).starts_with(char::is_alphanumeric);
        let is_true =
            is_one_of(value, &["true", "yes", "y", "on", "1"]) || (is_alias && !value.ends_with('*'));
        is_key && is_true && !note.markdown.in_code(at)
    })
}

/// Returns the first word of a YAML value, past any comment, tag, anchor, block mark or quote.
fn first_word(value: &str) -> &str {
    let mut words = lines(value).flat_map(|line| yaml::without_comment(line.text).split_whitespace());
    let word = words.find(|word| !word.starts_with(['!', '&', '|', '>'])).unwrap_or_default();
    word.split([',', '}']).next().unwrap_or_default().trim_matches(['"', '\''])
}

/// Pairs the private tags. A block that never closes runs to the end of the text.
pub fn scan(note: &Note) -> Privacy {
    let mut privacy = Privacy::default();
    let tags: Vec<Tag> = tags(note).collect();
    let last_close = tags.iter().rfind(|tag| tag.closes).map(|tag| tag.span);
    // The opening tags that are not closed yet. A block ends only when all of them are.
    let mut open: Vec<Span> = Vec::new();
    for &Tag { span, closes } in &tags {
        let spelling = if closes { CLOSE } else { OPEN };
        let is_misspelt = note.slice(span) != spelling;
        // `Key<Private>` is a generic type in code and no misspelt tag, unless a closing tag comes after it.
        let follows_name = note.text.before(span.start()).ends_with(|c: char| c.is_ascii_alphanumeric());
        if is_misspelt && !closes && follows_name && last_close < Some(span) {
            continue;
        }
        // With nothing to close, `<Private />` is an element of someone's mark-up.
        let is_stray = closes && open.is_empty();
        if is_stray && note.slice(span).ends_with("/>") {
            continue;
        }
        if is_misspelt && !is_stray {
            privacy.faults.push((span, TagFault::Misspelt(spelling)));
        }
        if !closes {
            if !open.is_empty() {
                privacy.faults.push((span, TagFault::Nested));
            }
            open.push(span);
        } else if is_stray {
            privacy.faults.push((span, TagFault::Unopened));
        } else if let Some(start) = open.pop()
            && open.is_empty()
        {
            privacy.blocks.push(start.join(span));
        }
    }
    if let Some(&start) = open.first() {
        privacy.blocks.push(Span::new(start.start(), note.text.len()));
        // If a later tag is reported as `Nested`, that fault already explains why the block never closes.
        if !privacy.faults.iter().any(|(span, fault)| *fault == TagFault::Nested && *span > start) {
            privacy.faults.push((start, TagFault::Unclosed));
        }
    }
    privacy
}

/// Finds the private blocks of `text` as if it were a file of its own.
pub fn scan_text(text: &str) -> Privacy {
    // Text with no `<` has no `<private>` tag, and need not be parsed.
    if !text.contains('<') {
        return Privacy::default();
    }
    let markdown = Markdown::read(text, /* body starts at */ 0).0;
    scan(&Note { text: Arc::new(text.to_owned()), markdown, ..Note::default() })
}

/// Whether `text` has a private tag anywhere, even in code. It is quick, as no Markdown is parsed.
pub fn has_tag(text: &str) -> bool {
    text.contains('<') && tags(&without_markdown(text)).next().is_some()
}

/// Returns each opening tag of `text` with all up to its closing tag, even in code. The pairs may lie inside each other.
pub fn closed_pairs(text: &str) -> Vec<Span> {
    let mut open: Vec<Span> = Vec::new();
    let mut pairs = Vec::new();
    for Tag { span, closes } in tags(&without_markdown(text)) {
        if !closes {
            open.push(span);
        } else if let Some(start) = open.pop() {
            pairs.push(start.join(span));
        }
    }
    pairs
}

/// Returns a note in which no part of `text` counts as code.
fn without_markdown(text: &str) -> Note {
    Note { text: Arc::new(text.to_owned()), ..Note::default() }
}

/// Returns the lines of a private block that have words, without the block's tags.
pub fn lines_of_block(block: &str) -> impl Iterator<Item = &str> {
    // Splitting at the brackets leaves the tags' names as pieces of their own, which `has_words` drops.
    let has_words = |piece: &&str| {
        piece.contains(char::is_alphanumeric)
            && !piece.trim_start_matches('/').eq_ignore_ascii_case("private")
    };
    block.split(['<', '>', '\n', '\r']).map(str::trim).filter(has_words)
}

#[derive(Clone, Copy)]
struct Tag {
    span: Span,
    closes: bool,
}

/// Returns each private tag outside code, even with one letter wrong.
fn tags(note: &Note) -> impl Iterator<Item = Tag> {
    const MAX_TAG_BYTES: usize = 120;
    memchr::memchr_iter(b'<', note.text.as_bytes()).filter_map(|at| {
        let (inner, _) = note.text.after(at + 1).before(MAX_TAG_BYTES).split_once('>')?;
        // A tag may have attributes, as in `<private why='pay'>`.
        let name_and_attributes =
            inner.split_once(' ').filter(|(name, attributes)| !name.is_empty() && attributes.contains('='));
        let word = name_and_attributes.map_or(inner, |(name, _)| name).trim_matches([' ', '/', '\\']);
        // The length is a quick first test, as "private" with one letter wrong has six to eight.
        let is_near =
            (6..=8).contains(&word.len()) && strsim::osa_distance(&word.to_ascii_lowercase(), "private") <= 1;
        // A tag in backticks is only an example. The Markdown reader finds code only in the body, so front matter is
        // tested for a backtick here.
        let is_example = note.markdown.in_closed_code(&note.text, at)
            || (note.text.before(at).ends_with('`') && note.front.span.contains(at));
        // "primate" is one letter off, but is a word of its own.
        let is_tag = is_near && !word.eq_ignore_ascii_case("primate") && !is_example;
        // A slash of either kind, anywhere in a tag with no attributes, closes: `</private>`, `<\private>` or
        // `<private/>`.
        let closes = name_and_attributes.is_none() && inner.contains(['/', '\\']);
        is_tag.then_some(Tag { span: Span::sized(at, inner.len() + "<>".len()), closes })
    })
}

#[cfg(test)]
mod tests {
    use crate::note::sample;

    fn private(text: &str) -> Vec<String> {
        let note = sample("a.md", text);
        note.private.iter().map(|span| note.slice(*span).to_owned()).collect()
    }

    #[test]
    fn doubt_means_private() {
        assert_eq!(private("a <Privte>b</private> c <private>d"), ["<Privte>b</private>", "<private>d"]);
        assert_eq!(
            private("<private>a<private>b</private>c</private>d"),
            ["<private>a<private>b</private>c</private>"]
        );
        assert_eq!(private("<private why='a/b'>c</private>\n```\n<private>d</private>").len(), 2);
        for text in [
            "---\nname: a: b\nprivate: True\n---\nx",
            "---\nname: a\n\nprivate: yes\nx",
            "---\nname: a\n---\n---\nprivate: true\n---\n",
        ] {
            assert_eq!(private(text), [text]);
        }
    }

    #[test]
    fn every_spelling_of_the_flag_counts_but_a_clear_no() {
        let is_private =
            |yaml: &str| sample("a.md", &format!("---\nname: a\n{yaml}\n---\nx")).card.is_private;
        for yaml in [
            "private: 1",
            "private: maybe",
            "private: !!bool true",
            "private: &flag TRUE",
            "a: &flag true\nprivate: *flag",
            "private: # why\n  true",
            "private: >-\n  true",
            "? private\n: true",
            "!!str private : y",
            "\"priv\\x61te\": true",
            "metadata: {a: b, \"private\":True}",
            "metadata: {\n  a: b,\n  private: on\n}",
        ] {
            assert!(is_private(yaml), "{yaml}");
        }
        for yaml in
            ["private: false # a", "private: !!bool 'No'", "private:\nb: c", "private: 0", "a: not private"]
        {
            assert!(!is_private(yaml), "{yaml}");
        }
    }

    #[test]
    fn examples_and_types_are_not() {
        assert!(private("`<private>` and Key<Private>\n```\n<private>\n```\nprivate: true").is_empty());
    }
}
