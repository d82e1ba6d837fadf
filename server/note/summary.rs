//! A note in one line, for a list of notes.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Mask, Note, PublicText};
use crate::syntax::text::{one_line, shorten};
use crate::syntax::{Slice, Span};

/// How much of the body is looked through.
const MAX_BYTES: usize = 4_000;
const MAX_SUMMARY_CHARS: usize = 200;
/// A shorter paragraph, such as `Status: done`, is taken for a label.
const MIN_WORDS: usize = 6;

/// Returns the description, or else the first paragraph or list item of prose. It has no comment, and no markup but the
/// backticks around code.
pub fn summary(note: &Note, mask: &Mask) -> PublicText {
    let text = if note.card.description.is_empty() {
        mask.public_without_comments(note, note.span_of(note.body().before(MAX_BYTES))).map(first_prose)
    } else {
        note.card.description.clone()
    };
    text.map(|text| shorten(text, MAX_SUMMARY_CHARS))
}

/// Returns the first paragraph or item that is long enough, or else the longest.
fn first_prose(markdown: &str) -> String {
    let blocks = prose_blocks(markdown);
    let is_long_enough = |block: &&String| block.split(' ').count() >= MIN_WORDS;
    let longest = || blocks.iter().max_by_key(|block| block.len());
    blocks.iter().find(is_long_enough).or_else(longest).cloned().unwrap_or_default()
}

/// Returns the words of each paragraph and list item, on one line. Headings, tables and blocks of code are left out.
fn prose_blocks(markdown: &str) -> Vec<String> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_WIKILINKS | Options::ENABLE_GFM;
    let mut blocks = Vec::new();
    let mut words = String::new();
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        let written = Span::from(range).of(markdown);
        match event {
            Event::Text(text) | Event::InlineHtml(text) => words.push_str(&text),
            Event::Code(code) => words.extend(["`", &code, "`"]),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            // The parser takes `<REDACTED:token>` for a link, and drops its brackets.
            Event::Start(Tag::Link { .. }) if written.starts_with('<') => words.push('<'),
            Event::End(TagEnd::Link) if written.starts_with('<') => words.push('>'),
            Event::End(TagEnd::Heading(_) | TagEnd::Table | TagEnd::CodeBlock) => words.clear(),
            // An item's own words end where a list or a block within the item starts.
            Event::End(TagEnd::Paragraph | TagEnd::Item)
            | Event::Start(Tag::List(_) | Tag::CodeBlock(_) | Tag::Table(_)) => {
                blocks.push(one_line(&std::mem::take(&mut words)));
            }
            _ => {}
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::sample;

    #[test]
    fn a_summary_is_prose_without_comments_or_markup() {
        for (text, expected) in [
            (
                "# T\n\n- Money is stored in cents, always.\n<!-- @tag: a -->\n- Next",
                "Money is stored in cents, always.",
            ),
            ("<!-- one two three\n\nfour five six seven eight nine -->\nUse pnpm. <!-- b -->", "Use pnpm."),
            (
                "Status: done\n\n**Delete** `*.log` as [the guide](a.md)\nsays.",
                "Delete `*.log` as the guide says.",
            ),
            ("```\na b c d e f\n\ng h i j k l\n```\n\n| a b c d e f |\n|-|\n", ""),
            ("Write `<!-- a -->` for <std::a> in this file", "Write `<!-- a -->` for <std::a> in this file"),
            ("---\ndescription: Short\n---\nOne two three four five six.", "Short"),
        ] {
            let note = sample("a.md", text);
            assert_eq!(summary(&note, &Mask::of(&note)), expected);
        }
    }

    #[test]
    fn a_title_has_no_comment() {
        assert_eq!(sample("a.md", "# Pool size <!-- id: pool -->\n").card.title, "Pool size");
    }
}
