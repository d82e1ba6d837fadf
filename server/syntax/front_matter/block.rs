//! Finds where front matter starts and ends, even when one of its two `---` lines, the fences, is missing or misplaced.
//!
//! A *loader* is the YAML parser of whichever program reads the note. `---` is also Markdown's horizontal rule, so
//! most of this file is about telling the two apart.

use super::block_fault::{BlockFault, Repair};
use super::fields::{is_conflict_marker, key_of, malformed_key};
use super::stacked;
use crate::syntax::text::{Line, content_start, line_at, line_ending, lines, lines_from, lines_in};
use crate::syntax::{Slice, Span, yaml};

/// Where a block of front matter lies. `span` includes the fences, and `inner` is the lines between them.
pub struct Block {
    pub span: Span,
    pub inner: Span,
    pub faults: Vec<BlockFault>,
}

/// The most lines that may stand above a misplaced block of front matter for it still to be found.
const MAX_LINES_BEFORE: usize = 10;

/// Returns the front matter of `text`. A block that is not on the first line is returned too, with a fault, if its
/// keys leave no doubt that it was meant as front matter.
pub fn find(text: &str) -> Option<Block> {
    if let Some(block) = block_below_comments(text) {
        return Some(block);
    }
    let opening = lines(text)
        .take(MAX_LINES_BEFORE + 1)
        .take_while(|line| !opens_code_or_comment(line))
        .find(is_fence)?;
    let before = Span::new(content_start(text), opening.start);
    if before.is_empty() {
        return block_at(text, opening);
    }
    let mut block = block_at(text, opening).filter(|block| has_note_keys(text, block.inner))?;
    let is_blank = before.of(text).trim().is_empty();
    // Below prose, only a block with no other fault is taken for front matter rather than for two horizontal rules.
    if !is_blank && !block.faults.is_empty() {
        return None;
    }
    block.faults.push(BlockFault {
        span: opening.span(),
        problem: "Text stands before the front matter, so loaders read none of it. Move the block to the first line.".into(),
        repair: is_blank.then(|| Repair::new("Remove the blank lines before the front matter", before, String::new())),
    });
    Some(block)
}

/// Finds a block with nothing but HTML comments above it, such as a generator's notice.
fn block_below_comments(text: &str) -> Option<Block> {
    let start = content_start(text);
    let mut rest = text.after(start).trim_start().strip_prefix("<!--")?.split_once("-->")?.1.trim_start();
    while let Some(comment) = rest.strip_prefix("<!--") {
        rest = comment.split_once("-->")?.1.trim_start();
    }
    let opening = line_at(text, text.len() - rest.len());
    if !is_fence(&opening) {
        return None;
    }
    let mut block = block_at(text, opening).filter(|block| block.faults.is_empty())?;
    // Unless its first line is a key such as `name:`, this may be prose between two horizontal rules.
    lines_in(text, block.inner).find(has_content).filter(has_usual_key)?;
    let comments = Span::new(start, opening.start).of(text).trim();
    let eol = line_ending(text);
    let moved = format!("{}{eol}{comments}{eol}", block.span.of(text).trim_end());
    // A `memls-ignore:` comment silences findings by where it stands, so once moved it would cover another line.
    let can_move = !comments.contains("memls-ignore:");
    block.faults.push(BlockFault {
        span: opening.span(),
        problem: "A comment stands before the front matter, so loaders read none of it. Move the comment below the block.".into(),
        repair: can_move.then(|| Repair::new("Move the comment below the front matter", Span::new(start, block.span.end()), moved)),
    });
    Some(block)
}

/// Reads the block that starts at the `---` line `opening`. `None` if that is only a horizontal rule above prose.
fn block_at(text: &str, opening: Line) -> Option<Block> {
    let rest = lines_from(text, opening.next);
    // YAML also ends a document with `...`.
    let closing = rest.clone().find(|line| is_fence(line) || line.text.trim_end() == "...");
    let inner = Span::new(opening.next, closing.map_or(text.len(), |line| line.start));
    let mut content = lines_in(text, inner).filter(has_content).peekable();
    let is_yaml = match content.peek().copied() {
        // Two fences with nothing between them are empty front matter.
        None => closing.is_some() && inner.is_empty(),
        Some(first) if has_usual_key(&first) => true,
        // The prose `Note: this matters` after a horizontal rule has a key too. So a block that opens with an unusual
        // key must be closed, start right below the fence, and be all keys or have the keys of a note.
        Some(first) => {
            let all_keys = content.all(|line| line.indent() > 0 || key_of(line.text).is_some());
            let is_closed_with_no_gap = first.start == inner.start() && closing.is_some();
            is_closed_with_no_gap
                && ((all_keys && key_of(first.text).is_some()) || has_note_keys(text, inner))
        }
    };
    if !is_yaml {
        return None;
    }
    if let Some(closing) = closing
        && !holds_prose(text, inner)
    {
        let faults = stacked_block(text, inner, closing).into_iter().collect();
        return Some(Block { span: Span::new(opening.start, closing.next), inner, faults });
    }
    Some(unclosed_block(text, opening, inner))
}

/// Whether prose follows a blank line. The `---` below it is then a horizontal rule in the body, not the closing fence.
fn holds_prose(text: &str, inner: Span) -> bool {
    let mut after_blank = false;
    // A quoted value that is still open may hold blank lines and prose.
    let mut in_quotes = false;
    for line in lines_in(text, inner) {
        if after_blank && !in_quotes && !line.is_blank() && !is_yaml_line(&line) {
            return true;
        }
        after_blank = line.is_blank() || (after_blank && is_comment(&line));
        if let Some((_, value)) = key_of(line.text) {
            in_quotes =
                value.trim_start().starts_with(['"', '\'']) && yaml::quoted_len(value.trim()).is_none();
        }
    }
    false
}

/// Returns a block that has no closing fence, and takes its last line of YAML as its end. `rest` is the text below
/// `opening` in which that line is looked for.
fn unclosed_block(text: &str, opening: Line, rest: Span) -> Block {
    let mut following = lines_in(text, rest).skip_while(|line| !has_content(line)).peekable();
    let mut last = opening;
    while let Some(line) = following.next_if(|line| has_content(line) && is_yaml_line(line)) {
        last = line;
    }
    // If another key follows after a gap, the closing fence could go above or below that key, so no repair is offered.
    let is_certain = following.find(has_content).is_none_or(|line| !has_usual_key(&line));
    let fence = format!("{}---", line_ending(text));
    let fault = BlockFault {
        span: opening.span(),
        problem: "The front matter is never closed, so loaders read none of it. End it with a line of '---'."
            .into(),
        repair: is_certain.then(|| Repair::new("Close the front matter", Span::at(last.end()), fence)),
    };
    let inner = Span::new(opening.next, last.next);
    Block { span: Span::new(opening.start, last.next), inner, faults: vec![fault] }
}

/// Returns a fault if the body opens with a second block of front matter. `first` is the lines between the first
/// block's fences.
fn stacked_block(text: &str, first: Span, first_closing: Line) -> Option<BlockFault> {
    let mut rest = lines_from(text, first_closing.next).skip_while(Line::is_blank);
    let opening = rest.next().filter(is_fence)?;
    rest.next().filter(has_usual_key)?;
    let closing =
        rest.find(|line| is_fence(line) || line.is_blank() || !is_yaml_line(line)).filter(is_fence)?;
    let problem =
        "A second front matter block is read as body text, so its keys are lost. Merge it into the first.";
    // `None` if the two blocks cannot be merged safely, and then no repair is offered.
    let added = stacked::lines_to_add(text, first, Span::new(opening.next, closing.start));
    let repair =
        added.map(|lines| Repair::new("Merge the two blocks", Span::new(first.end(), closing.start), lines));
    Some(BlockFault { span: opening.span(), problem: problem.into(), repair })
}

/// Whether the lines have keys that notes or agents' rule files usually have, and so are surely front matter. One key
/// of a note, such as `name:`, could be chance, so it takes two.
fn has_note_keys(text: &str, inner: Span) -> bool {
    // A block that is never closed runs to the end of the file.
    const MAX_LINES: usize = 50;
    let keys = lines_in(text, inner).take(MAX_LINES).filter_map(|line| key_of(line.text));
    let note_keys = ["name", "description", "type", "tags", "private", "metadata"];
    // An agent's rule file, such as a Cursor rule, often has no key but the one that says where it applies.
    keys.clone().any(|(key, _)| ["paths", "globs", "applyTo", "alwaysApply"].contains(&key))
        || keys.filter(|(key, _)| note_keys.contains(key)).count() >= 2
}

/// Whether the line starts with one lower-case word and a colon, which a sentence seldom does.
/// A common key with a mistyped colon, as in `type:user`, counts too.
fn has_usual_key(line: &Line) -> bool {
    let is_usual = |key: &str| key.starts_with(|c: char| c.is_ascii_lowercase()) && !key.contains(' ');
    key_of(line.text.trim_start()).is_some_and(|(key, _)| is_usual(key)) || malformed_key(line.text).is_some()
}

fn is_yaml_line(line: &Line) -> bool {
    let has_key = key_of(line.text).is_some_and(|(key, _)| !key.contains(' '));
    line.indent() > 0 || is_comment(line) || line.text.starts_with("- ") || has_key || has_usual_key(line)
}

fn has_content(line: &Line) -> bool {
    !line.is_blank() && !is_comment(line)
}

/// A merge's markers count as comments, so that a block with a conflict in it is still found.
fn is_comment(line: &Line) -> bool {
    line.text.trim_start().starts_with('#') || is_conflict_marker(line)
}

fn is_fence(line: &Line) -> bool {
    line.text.trim_end() == "---"
}

/// Whether the line opens a code block or an HTML comment of several lines. A `---` inside one is only an example.
fn opens_code_or_comment(line: &Line) -> bool {
    ["```", "~~~", "<!--"].iter().any(|fence| line.text.trim_start().starts_with(fence))
        && !line.text.contains("-->")
}
