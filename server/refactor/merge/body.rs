//! Finds the blocks of one note that another lacks, and the place where each belongs in it.
//!
//! When notes are merged, the *survivor* stays and receives the text of the *source*. Their pieces are called
//! `ours` and `theirs`. A *piece* is a heading, paragraph, bulleted item, numbered list, table or fence, and a
//! *lead-in* is a sentence that introduces the pieces below it, such as "Never run:".
//!
//! A piece's `section` has the words of the headings above it. Its `Key` is its section, lead-ins and wording, so two
//! pieces with one key say the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::pieces::{Key, Piece, ignore_level_two_title, pieces};
use crate::change::Edit;
use crate::note::{Mask, Note, privacy};
use crate::refactor::wording::says_more_than;
use crate::refactor::{Plan, Refusal};
use crate::syntax::Span;
use crate::syntax::text::{Line, is_code_fence, line_at, lines_from, with_line_ending_of};

/// Describes a fault that must be mended before a merge, as it would swallow the text around it or show private
/// text.
pub(super) fn merge_blocker(note: &Note) -> Option<&'static str> {
    // A private block that opens in the front matter and closes in the body.
    let spills_from_front = |span: &Span| span.start() < note.body_start() && span.end() > note.body_start();
    let is_open_fence = |code: &Span| {
        let text = note.slice(*code).trim();
        // The second case is an opening line with nothing after it.
        is_code_fence(text) && (!text.ends_with(['`', '~']) || text.trim_matches(['`', '~']).is_empty())
    };
    // `is_prose` is false in code and in a closed comment, so a `<!--` in prose is never closed. It swallows the text
    // below only if it starts its line and is not indented as code.
    let opens_unclosed_comment = |line: Line| {
        let text = line.text.trim_start();
        text.starts_with("<!--") && line.indent() < 4 && note.markdown.is_prose(note.span_of(text).start())
    };
    // A misspelt tag is no obstacle, as it still pairs up and its text stays private.
    let privacy = privacy::scan(note);
    if !note.front.block_faults.is_empty() {
        Some("broken front matter")
    } else if privacy.faults.iter().any(|(_, fault)| !matches!(fault, privacy::TagFault::Misspelt(_)))
        || privacy.blocks.iter().any(spills_from_front)
    {
        Some("private tags that do not pair up")
    } else if note.markdown.code.iter().any(is_open_fence) {
        Some("a code fence that never closes")
    } else if lines_from(&note.text, note.body_start()).any(opens_unclosed_comment) {
        Some("a comment that never closes")
    } else {
        None
    }
}

/// Returns which of `pieces` to add. Headings and lead-ins come with what stands under them. `present_keys` has the keys
/// of what the survivor says already.
fn pieces_to_add<'p, 'a>(
    pieces: &'p [Piece<'a>],
    ours: &[Piece],
    present_keys: &BTreeSet<Key>,
) -> Vec<&'p Piece<'a>> {
    let is_new = |(index, piece): &(usize, &Piece)| {
        if piece.is_heading {
            // With nothing under it, a heading is a statement of its own.
            let is_bare =
                pieces.get(index + 1).is_none_or(|next| !next.heading_path.starts_with(&piece.heading_path));
            // A heading with an empty `heading_path` is the note's title, which stays behind.
            return is_bare
                && !ours.iter().any(|our_piece| our_piece.section == piece.section)
                && !piece.heading_path.is_empty();
        }
        // This comment would silence a rule for all of the survivor, so it stays behind.
        let is_file_ignore = piece.text.starts_with("<!-- memls-ignore-file") && piece.text.ends_with("-->");
        !piece.is_thematic_break() && !is_file_ignore && !present_keys.contains(&piece.key())
    };
    pieces.iter().enumerate().filter(is_new).map(|(_, piece)| piece).collect()
}

/// Returns the survivor's piece after which `piece` can go and keep its meaning. `None` stands for the top of the body.
/// `depth` is how many of the headings above `piece`, from the outermost, the survivor has too.
fn piece_to_follow<'p, 'a>(piece: &Piece, ours: &'p [Piece<'a>], depth: usize) -> Option<&'p Piece<'a>> {
    let in_section = ours.iter().filter(|our_piece| shared_depth(our_piece, piece) == depth);
    // The survivor lacks this heading, so the piece starts a new section.
    if let Some(heading) = piece.heading_path.get(depth) {
        // A new `###` section goes before our first `##` heading here, or it would become a part of that section.
        return in_section
            .take_while(|our_piece| {
                our_piece.heading_path.get(depth).is_none_or(|our_heading| our_heading.level >= heading.level)
            })
            .last();
    }
    // The section's own pieces, without those of its subsections.
    let mut direct_pieces = in_section.filter(|our_piece| our_piece.section.len() == depth);
    let last = direct_pieces.clone().next_back()?;
    // At the end of the section, the piece could fall under a lead-in that is not its own: the section ends with a line
    // such as "Never run:", or with a list under such a line, which anything but a paragraph would seem to continue.
    // The piece then goes above that lead-in.
    let would_be_introduced =
        last.text.ends_with(':') || (!last.lead_ins.is_empty() && !piece.is_paragraph());
    if would_be_introduced && piece.lead_ins.is_empty() {
        return direct_pieces.rfind(|our_piece| {
            let introduces_something = our_piece.is_lead_in || our_piece.text.ends_with(':');
            our_piece.is_heading || (our_piece.lead_ins.is_empty() && !introduces_something)
        });
    }
    Some(last)
}

/// Counts the headings, from the outermost, that both pieces stand under.
fn shared_depth(one: &Piece, other: &Piece) -> usize {
    one.section.iter().zip(&other.section).take_while(|(a, b)| a == b).count()
}

/// Orders the insertions. At one offset a section's own text comes first, and then new sections from the innermost
/// outwards.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct InsertionOrder {
    offset: usize,
    is_new_section: bool,
    depth: Reverse<usize>,
}

/// The text that goes in at one place of the survivor.
struct Insertion {
    text: String,
    /// Whether the last block is a list item, which the next item follows without a blank line.
    ends_in_item: bool,
}

impl Insertion {
    fn push(&mut self, block: &str, is_item: bool) {
        self.text += if is_item && self.ends_in_item { "\n" } else { "\n\n" };
        self.text += block;
        self.ends_in_item = is_item;
    }
}

/// Returns the edits that add to `survivor` what `source` has and it lacks: each block at the end of the section with
/// the same heading, or else under its own heading.
pub(super) fn additions(source: &Note, survivor: &Note) -> Plan<Vec<Edit>> {
    refuse_clashing_labels(source, survivor)?;
    let mut theirs = pieces(source);
    let mut ours = pieces(survivor);
    // A title that is written with `##` must not count as a section, or none of the sections below it would match.
    ignore_level_two_title(&mut theirs, &ours);
    ignore_level_two_title(&mut ours, &theirs);
    let mut insertions: BTreeMap<InsertionOrder, Insertion> = BTreeMap::new();
    let empty_insertion_after = |last: Option<&Piece>| {
        let offset = last
            .map_or(survivor.body_start(), |our_piece| line_at(&survivor.text, our_piece.span.end()).end());
        (offset, Insertion { text: String::new(), ends_in_item: last.is_some_and(Piece::is_item) })
    };
    // The source's spans that have been added, so that a heading or lead-in above several pieces comes only once.
    let mut written = BTreeSet::new();
    let Overlap { present_keys, endings } = shared_sentences(&theirs, &ours);
    for piece in pieces_to_add(&theirs, &ours, &present_keys) {
        let depth = ours.iter().map(|our_piece| shared_depth(our_piece, piece)).max().unwrap_or(0);
        // An item joins the survivor's list with the same lead-in, which then need not be repeated.
        let is_introduced_item = piece.is_item() && !piece.lead_ins.is_empty();
        let list_end = ours
            .iter()
            .rfind(|our_piece| is_introduced_item && our_piece.is_item() && our_piece.shares_context(piece));
        let (offset, empty) =
            empty_insertion_after(list_end.or_else(|| piece_to_follow(piece, &ours, depth)));
        let is_new_section = depth < piece.section.len();
        let insertion = insertions
            .entry(InsertionOrder { offset, is_new_section, depth: Reverse(depth) })
            .or_insert(empty);
        let headings = piece.heading_path.iter().skip(depth).map(|heading_above| heading_above.span);
        let lead_ins = piece.lead_ins.iter().filter(|_| list_end.is_none()).map(|lead_in| lead_in.span);
        for span in headings.chain(lead_ins).chain([piece.span]).filter(|&span| written.insert(span)) {
            refuse_secret(source, span)?;
            insertion.push(source.slice(span), span == piece.span && piece.is_item());
        }
    }
    if let Some(description) = differing_description(source, survivor) {
        // The description goes at the end of the text above the first section.
        let (offset, empty) = empty_insertion_after(ours.iter().rfind(|piece| piece.section.is_empty()));

        let insertion = insertions
            .entry(InsertionOrder { offset, is_new_section: false, depth: Reverse(0) })
            .or_insert(empty);
        insertion.push(&format!("**Also:** {description}"), /* is_item */ false);
    }
    let mut by_offset: BTreeMap<usize, String> = BTreeMap::new();
    for (order, insertion) in insertions {
        *by_offset.entry(order.offset).or_default() += &insertion.text;
    }
    let mut edits: BTreeMap<usize, Edit> =
        by_offset.into_iter().map(|(offset, text)| (offset, insert_block(survivor, offset, &text))).collect();
    for (offset, ending) in endings {
        refuse_secret(source, source.span_of(ending))?;
        // An ending continues its sentence, so it goes before any blocks that are added at the same offset.
        let below = edits.remove(&offset).map(|edit| edit.text).unwrap_or_default();
        edits.insert(offset, Edit::insert(offset, with_line_ending_of(&survivor.text, ending) + &below));
    }
    Ok(edits.into_values().collect())
}

/// What the two notes have in common. If ours is "Use 20." and theirs is "Use 20. Never more.", theirs counts as
/// present, and " Never more." is its *ending*.
struct Overlap<'a> {
    /// The keys of what the survivor says already.
    present_keys: BTreeSet<Key>,
    /// Each ending, by the offset in the survivor at which it belongs.
    endings: BTreeMap<usize, &'a str>,
}

fn shared_sentences<'a>(theirs: &[Piece<'a>], ours: &[Piece]) -> Overlap<'a> {
    let mut present_keys: BTreeSet<Key> = ours.iter().map(Piece::key).collect();
    let mut endings = BTreeMap::new();
    // A piece that both notes have word for word is matched already, so it takes no ending.
    let their_keys: BTreeSet<Key> = theirs.iter().map(Piece::key).collect();
    let ours: Vec<&Piece> = ours.iter().filter(|our_piece| !their_keys.contains(&our_piece.key())).collect();
    for piece in theirs {
        if present_keys.contains(&piece.key()) {
            continue;
        }
        // Each of our pieces takes one ending at most.
        let mut free = ours.iter().filter(|our_piece| !endings.contains_key(&our_piece.span.end()));
        let ending = free.find_map(|our_piece| Some((our_piece.span.end(), piece.ending_after(our_piece)?)));
        // If ours is the longer one, it says all that theirs does, and there is no ending to add.
        if ending.is_some() || ours.iter().any(|our_piece| our_piece.ending_after(piece).is_some()) {
            present_keys.insert(piece.key());
            endings.extend(ending);
        }
    }
    Overlap { present_keys, endings }
}

/// Inserts `text` with a blank line between it and what follows. `text` opens with the line breaks that part it from
/// the block above. At the top of the body there is no such block, so those line breaks are dropped.
fn insert_block(note: &Note, offset: usize, text: &str) -> Edit {
    // The top is the start of the body's first line. With no front matter, a byte-order mark may come before it.
    let is_at_top = offset == note.body_start() && line_at(&note.text, offset).start == offset;
    let is_at_top = is_at_top || (offset == note.body_start() && !note.has_front_matter());
    let below = if is_at_top { offset } else { line_at(&note.text, offset).next };
    let next_line = lines_from(&note.text, below).next().filter(|line| !line.is_blank());
    let gap = if next_line.is_some() { "\n" } else { "" };
    let text =
        if is_at_top { format!("{}\n{gap}", text.trim_start_matches('\n')) } else { format!("{text}{gap}") };
    Edit::insert(offset, with_line_ending_of(&note.text, &text))
}

/// Returns the source's description if it has words that neither body has, and cannot become the survivor's own.
fn differing_description(source: &Note, survivor: &Note) -> Option<String> {
    // A description with a secret or private text in it stays behind.
    let description = source.value("description").filter(|value| !Mask::of(source).hides(value.span))?;
    // In this case `fields.rs` makes it the survivor's description.
    let becomes_survivors_description =
        survivor.has_front_matter() && survivor.value("description").is_none();
    let is_new = says_more_than(&description.text, &format!("{} {}", survivor.text, source.body()));
    if is_new && !becomes_survivors_description {
        Some(crate::syntax::escape::inline(&description.text))
    } else {
        None
    }
}

fn refuse_secret(source: &Note, span: Span) -> Plan<()> {
    match source.secrets_and_copies().find(|secret| secret.span.overlaps(span)) {
        Some(secret) => {
            let place = "the text to merge";
            let advice = "Take it out first";
            Err(Refusal::Secret { place, name: secret.name.to_string(), advice })
        }
        None => Ok(()),
    }
}

/// Refuses two notes that define one label differently.
/// In one file, the first definition of a footnote or a link label would serve both notes' text.
fn refuse_clashing_labels(source: &Note, survivor: &Note) -> Plan<()> {
    let ours = definitions(survivor);
    if definitions(source)
        .iter()
        .any(|(label, text)| ours.get(label).is_some_and(|our_text| our_text != text))
    {
        return Err(Refusal::ClashingLabels(source.rel().into(), survivor.rel().into()));
    }
    Ok(())
}

/// Returns each definition such as `[guide]: https://example.com`, by its label in lower case.
fn definitions(note: &Note) -> BTreeMap<String, &str> {
    let prose = lines_from(&note.text, note.body_start()).filter(|line| note.markdown.is_prose(line.start));
    let defined = prose.filter_map(|line| line.text.strip_prefix('[')?.split_once("]:"));
    defined
        .filter(|(label, _)| !label.contains(']'))
        .map(|(label, definition)| (label.to_lowercase(), definition.trim()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::Change;
    use crate::secrets::Scanner;

    fn merged(survivor: &str, source: &str) -> String {
        let [survivor, source] = [survivor, source].map(|text| Note::of_text(text, &Scanner::default()));
        let change = Change::editing(&survivor, additions(&source, &survivor).unwrap());
        change.files.first().map_or(survivor.text.to_string(), |file| file.new_text())
    }

    #[test]
    fn a_comment_that_never_closes_blocks_a_merge() {
        let blocker = |text| merge_blocker(&Note::of_text(text, &Scanner::default()));
        assert_eq!(blocker("One.\n\n<!-- draft\nTwo.\n"), Some("a comment that never closes"));
        for sound in
            ["<!-- a\n<!-- b -->\n", "```\n<!--\n```\n", "It starts with <!-- in HTML.\n", "    <!--\n"]
        {
            assert_eq!(blocker(sound), None, "{sound}");
        }
    }

    #[test]
    fn a_line_is_new_where_its_context_differs() {
        for (survivor, source) in [
            ("## Never\n\n- Restart\n", "## Always\n\n- Restart\n"),
            ("# Never\n\n- Restart\n", "# Always\n\n- Restart\n"),
            ("## ❌ Steps\n\nRestart it.\n", "## ✅ Steps\n\nRestart it.\n"),
            ("**Never**\n\nRestart it.\n", "**Always**\n\nRestart it.\n"),
            ("Always:\n\n- Restart\n", "Never:\n\n- Restart\n"),
            ("- Restart\n", "Do not do any of this.\n\n- Restart\n"),
            ("Run:\n\n```\na\n```\n\n```\nb\n```\n", "Never run:\n\n```\nb\n```\n"),
            ("Allowed:\n\n| a |\n|---|\n| b |\n", "Banned:\n\n| a |\n|---|\n| b |\n"),
            ("| Allowed |\n|---|\n| b |\n", "| Banned |\n|---|\n| b |\n"),
            ("Intro.\n", "## Never\n\n- Restart\n\n## On staging\n\n- Restart\n"),
            ("Intro.\n", "## Never deploy on a Friday\n"),
        ] {
            assert_eq!(merged(survivor, source), format!("{survivor}\n{source}"));
        }
        let (flat, nested) = ("- Do\n  - Never\n  - Restart\n", "- Do\n  - Never\n    - Restart\n");
        assert_eq!(merged(flat, nested), format!("{flat}{nested}"));
        assert_eq!(merged("- Do\n  - a\n", "- Never\n  - a\n"), "- Do\n  - a\n- Never\n  - a\n");
    }

    #[test]
    fn a_line_comes_under_no_heading_or_lead_in_but_its_own() {
        assert_eq!(merged("# A\n\nNever:\n\n- a\n", "- a\n"), "# A\n\n- a\n\nNever:\n\n- a\n");
        assert_eq!(
            merged("# A\n\n## Never\n\n- a\n", "### Tips\n\n- b\n"),
            "# A\n\n### Tips\n\n- b\n\n## Never\n\n- a\n"
        );
        let lists = "Never:\n\n- a\n\nAlways:\n\n- b\n";
        assert_eq!(merged(lists, "Never:\n\n- a\n- c\n"), lists.replace("- a\n", "- a\n- c\n"));
        assert_eq!(merged(lists, lists), lists);
    }

    #[test]
    fn the_steps_of_two_numbered_lists_are_not_mixed() {
        let ours = "1. Migrate\n2. Deploy\n";
        for theirs in ["1. Stop\n2. Migrate\n3. Start\n", "1. Deploy\n2. Migrate\n"] {
            assert_eq!(merged(ours, theirs), format!("{ours}\n{theirs}"));
        }
        assert_eq!(merged(ours, "1. Migrate\n\n2. Deploy\n"), ours);
    }

    #[test]
    fn a_plain_sentence_above_a_list_does_not_repeat_the_list() {
        assert_eq!(
            merged("It is small.\n\n- a\n", "It is tiny.\n\n- a\n"),
            "It is small.\n\n- a\n\nIt is tiny.\n"
        );
    }
}
