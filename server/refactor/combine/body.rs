//! Finds the blocks of one note that another lacks, and the place where each belongs in it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::change::Edit;
use crate::note::blocks::blocks;
use crate::note::{Mask, Note, privacy};
use crate::refactor::generated::{plain_words, says_more_than};
use crate::refactor::{Plan, Refusal};
use crate::syntax::Span;
use crate::syntax::text::{after_bullet, line_at, lines, lines_from, one_line, with_line_ending_of};

/// A heading, paragraph, list item, table or fence.
struct Piece<'a> {
    span: Span,
    text: &'a str,
    is_heading: bool,
    /// The headings that it stands under, outermost first, and itself if it is one. The note's title is not among them.
    under: Vec<Span>,
    /// The words of those headings, by which two notes' sections are matched.
    section: Vec<String>,
}

impl<'a> Piece<'a> {
    fn is_item(&self) -> bool {
        !self.is_heading && after_bullet(self.text).is_some()
    }

    /// Whether it introduces what follows, as "Never run:" does.
    fn is_lead_in(&self) -> bool {
        !self.is_heading && !self.is_item() && self.text.trim_end_matches(['*', '_']).ends_with([':', '：'])
    }

    /// Two pieces say the same if this is equal. Wrapping, bullets, backticks and bold make no difference, but
    /// indentation in code does.
    fn key(&self) -> String {
        if self.text.contains("```") || self.text.contains("~~~") {
            return lines(self.text).map(|line| line.text.trim_end()).collect::<Vec<_>>().join("\n");
        }
        without_marks(&one_line(self.content()))
    }

    fn content(&self) -> &'a str {
        after_bullet(self.text).unwrap_or(self.text)
    }

    /// Whether it is only sentences, with no tag, table, quotation, fence or list within it.
    fn is_sentences(&self) -> bool {
        let has_list = lines(self.text).skip(1).any(|line| after_bullet(line.text).is_some());
        let has_marks = ["<", "|", "```", "~~~"].iter().any(|mark| self.text.contains(mark));
        !self.is_heading && !has_list && !has_marks && !self.text.starts_with('>')
    }

    /// If it opens with all the sentences of `other`, in the same section, returns what it goes on to say.
    fn continues(&self, other: &Piece) -> Option<&'a str> {
        let ends_sentence = other.text.ends_with(['.', '!', '?']) && !self.is_lead_in();
        if self.section != other.section || !ends_sentence {
            return None;
        }
        let mut words = other.content().split_whitespace();
        let rest = words.try_fold(self.content(), |rest, word| {
            rest.trim_start().strip_prefix(word).filter(|rest| rest.starts_with(char::is_whitespace))
        })?;
        (self.is_sentences() && other.is_sentences()).then_some(rest)
    }
}

/// Takes out backticks, and the stars around bold text. Stars within code, as in `**/*.rs`, are its own.
fn without_marks(text: &str) -> String {
    let parts = text.split('`').enumerate().map(|(number, part)| {
        let runs: Vec<&str> = part.split("**").collect();
        let mut bold = runs.iter().skip(1).step_by(2);
        let is_bold = runs.len() % 2 == 1 && bold.all(|run| run.starts_with(char::is_alphanumeric));
        if number % 2 == 0 && is_bold { runs.concat() } else { part.to_owned() }
    });
    parts.collect()
}

/// Returns what would swallow the text around it, or show private text, if the note were merged.
pub(super) fn fault_of(note: &Note) -> Option<&'static str> {
    let spills_from_front = |span: &Span| span.start() < note.body_start() && span.end() > note.body_start();
    let is_open_fence = |code: &Span| {
        let text = note.slice(*code).trim();
        let is_fence = text.starts_with("```") || text.starts_with("~~~");
        is_fence && (!text.ends_with(['`', '~']) || text.trim_matches(['`', '~']).is_empty())
    };
    let privacy = privacy::scan(note);
    if !note.front.block_faults.is_empty() {
        Some("broken front matter")
    } else if privacy.faults.iter().any(|(_, fault)| !matches!(fault, privacy::TagFault::Misspelt(_)))
        || privacy.blocks.iter().any(spills_from_front)
    {
        Some("private tags that do not pair up")
    } else if note.markdown.code.iter().any(is_open_fence) {
        Some("a code fence that never closes")
    } else if note.markdown.comments.iter().any(|it| !note.slice(*it).ends_with("-->")) {
        Some("a comment that never closes")
    } else {
        None
    }
}

fn pieces(note: &Note) -> Vec<Piece<'_>> {
    let private = privacy::scan(note).blocks;
    // All of a private note is one private span, which would make it one block.
    let outline = Note { private: private.clone().into(), ..note.clone() };
    let headings = &note.markdown.headings;
    let mut spans = blocks(&outline, Span::new(note.body_start(), note.text.len()));
    spans.extend(headings.iter().map(|it| it.span.join(line_at(&note.text, it.span.start()).span())));
    spans.extend(private.iter().filter(|span| span.start() >= note.body_start()));
    // Private text is never parted from its tags, even where it starts in a heading.
    let spans = crate::syntax::text::join_overlapping(spans);
    let (mut pieces, mut open): (Vec<Piece>, Vec<(u8, Span, String)>) = (Vec::new(), Vec::new());
    for span in spans {
        let text = note.slice(span).trim_end();
        let span = note.span_of(text);
        let heading = headings.iter().find(|it| it.span == span.trimmed(&note.text));
        if let Some(heading) = heading.filter(|it| it.level > 1 || pieces.iter().any(|it| it.is_heading)) {
            open.retain(|(level, ..)| *level < heading.level);
            open.push((heading.level, span, plain_words(note.slice(heading.title))));
        }
        let (under, section) = open.iter().map(|(_, span, words)| (*span, words.clone())).unzip();
        pieces.push(Piece { span, text, is_heading: heading.is_some(), under, section });
    }
    pieces
}

/// Some notes write their title as `##`. An opening heading is a title if the other note lacks it, but has one of the
/// sections below it.
fn drop_low_title(pieces: &mut [Piece], others: &[Piece]) {
    let Some(title) = pieces.first().and_then(|it| it.under.first().copied()) else { return };
    let is_below = |piece: &Piece| piece.under.first() == Some(&title);
    let is_shared_at = |depth: usize| {
        let mut headings = pieces.iter().filter(|it| is_below(it)).filter_map(|it| it.section.get(depth));
        headings.any(|heading| others.iter().any(|it| it.section.first() == Some(heading)))
    };
    if is_shared_at(0) || !is_shared_at(1) {
        return;
    }
    for piece in pieces.iter_mut().filter(|it| is_below(it)) {
        piece.under.remove(0);
        piece.section.remove(0);
    }
}

/// Returns which of `pieces` to add. A lead-in and what it introduces make sense only together.
fn choose(pieces: &[Piece], mut known: BTreeSet<String>) -> BTreeSet<usize> {
    let is_content = |piece: &Piece| {
        let is_rule = piece.text.chars().all(|c| "-*_ ".contains(c));
        // It would silence a rule for all of the survivor.
        let is_file_ignore = piece.text.starts_with("<!-- memls-ignore-file") && piece.text.ends_with("-->");
        !piece.is_heading && !is_rule && !is_file_ignore
    };
    let new = pieces.iter().enumerate().filter(|(_, piece)| is_content(piece) && known.insert(piece.key()));
    let mut chosen: BTreeSet<usize> = new.map(|(index, _)| index).collect();
    for (index, _) in pieces.iter().enumerate().filter(|(_, piece)| piece.is_lead_in()) {
        let mut below = pieces.iter().skip(index + 1).peekable();
        let is_one_block = below.peek().is_some_and(|it| is_content(it) && !it.is_item());
        let count = if is_one_block { 1 } else { below.take_while(|it| it.is_item()).count() };
        let mut introduced = index + 1..index + 1 + count;
        if chosen.contains(&index) {
            chosen.extend(introduced);
        } else if introduced.any(|it| chosen.contains(&it)) {
            chosen.insert(index);
        }
    }
    chosen
}

/// The text that goes in at one place of the survivor.
struct Insertion {
    text: String,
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
    let (mut theirs, mut ours) = (pieces(source), pieces(survivor));
    drop_low_title(&mut theirs, &ours);
    drop_low_title(&mut ours, &theirs);
    // At one offset, a section's own text comes first, and then new sections from the innermost outwards.
    let mut insertions: BTreeMap<(usize, bool, Reverse<usize>), Insertion> = BTreeMap::new();
    let place_after = |last: Option<&Piece>| {
        let offset = last.map_or(survivor.body_start(), |it| line_at(&survivor.text, it.span.end()).end());
        (offset, Insertion { text: String::new(), ends_in_item: last.is_some_and(Piece::is_item) })
    };
    let mut written_headings = BTreeSet::new();
    let (known, endings) = shared_sentences(&theirs, &ours);
    for piece in choose(&theirs, known).iter().filter_map(|&it| theirs.get(it)) {
        let shared = |it: &Piece| it.section.iter().zip(&piece.section).take_while(|(a, b)| a == b).count();
        let depth = ours.iter().map(shared).max().unwrap_or(0);
        let is_new_section = depth < piece.section.len();
        let last =
            ours.iter().rfind(|it| shared(it) == depth && (is_new_section || it.section.len() == depth));
        let (offset, empty) = place_after(last);
        let insertion = insertions.entry((offset, is_new_section, Reverse(depth))).or_insert(empty);
        for &heading in piece.under.iter().skip(depth).filter(|&&it| written_headings.insert(it)) {
            refuse_secret(source, heading)?;
            insertion.push(source.slice(heading), false);
        }
        refuse_secret(source, piece.span)?;
        insertion.push(piece.text, piece.is_item());
    }
    if let Some(description) = differing_description(source, survivor) {
        let (offset, empty) = place_after(ours.iter().rfind(|it| it.section.is_empty()));
        let insertion = insertions.entry((offset, false, Reverse(0))).or_insert(empty);
        insertion.push(&format!("**Also:** {description}"), false);
    }
    let mut by_offset: BTreeMap<usize, String> = BTreeMap::new();
    insertions.into_iter().for_each(|((offset, ..), it)| *by_offset.entry(offset).or_default() += &it.text);
    let mut edits: BTreeMap<usize, Edit> =
        by_offset.into_iter().map(|(offset, text)| (offset, insert(survivor, offset, &text))).collect();
    for (offset, ending) in endings {
        refuse_secret(source, source.span_of(ending))?;
        let below = edits.remove(&offset).map(|edit| edit.text).unwrap_or_default();
        edits.insert(offset, Edit::insert(offset, with_line_ending_of(&survivor.text, ending) + &below));
    }
    Ok(edits.into_values().collect())
}

/// Returns the keys of what the survivor says already. Where one of `theirs` only goes on from one of `ours`, that
/// counts as said, and its ending is returned by the offset at which it belongs.
fn shared_sentences<'a>(
    theirs: &[Piece<'a>],
    ours: &[Piece],
) -> (BTreeSet<String>, BTreeMap<usize, &'a str>) {
    let mut known: BTreeSet<String> = ours.iter().map(Piece::key).collect();
    let mut endings = BTreeMap::new();
    // A piece that both notes have is not the start of another.
    let their_keys: BTreeSet<String> = theirs.iter().map(Piece::key).collect();
    let ours: Vec<&Piece> = ours.iter().filter(|it| !their_keys.contains(&it.key())).collect();
    for piece in theirs {
        if known.contains(&piece.key()) {
            continue;
        }
        let mut free = ours.iter().filter(|it| !endings.contains_key(&it.span.end()));
        let ending = free.find_map(|it| Some((it.span.end(), piece.continues(it)?)));
        if ending.is_some() || ours.iter().any(|it| it.continues(piece).is_some()) {
            known.insert(piece.key());
            endings.extend(ending);
        }
    }
    (known, endings)
}

/// `text` opens with the line breaks that part it from the block above, if there is one.
fn insert(note: &Note, offset: usize, text: &str) -> Edit {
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
    let description = source.value("description").filter(|it| !Mask::of(source).hides(it.span))?;
    let takes_it = survivor.has_front_matter() && survivor.value("description").is_none();
    let is_new = says_more_than(&description.text, &format!("{} {}", survivor.text, source.body()));
    (is_new && !takes_it).then(|| crate::syntax::escape::inline(&description.text))
}

fn refuse_secret(source: &Note, span: Span) -> Plan<()> {
    match source.secrets_and_copies().find(|secret| secret.span.overlaps(span)) {
        Some(secret) => {
            let (place, advice) = ("the text to merge", "Take it out first");
            Err(Refusal::Secret { place, name: secret.name.to_string(), advice })
        }
        None => Ok(()),
    }
}

/// In one file, the first definition of a footnote or a link label would serve both notes' text.
fn refuse_clashing_labels(source: &Note, survivor: &Note) -> Plan<()> {
    let ours = definitions(survivor);
    if definitions(source).iter().any(|(label, text)| ours.get(label).is_some_and(|it| it != text)) {
        return Err(Refusal::ClashingLabels(source.rel().into(), survivor.rel().into()));
    }
    Ok(())
}

fn definitions(note: &Note) -> BTreeMap<String, &str> {
    let prose = lines_from(&note.text, note.body_start()).filter(|line| note.markdown.is_prose(line.start));
    let defined = prose.filter_map(|line| line.text.strip_prefix('[')?.split_once("]:"));
    defined
        .filter(|(label, _)| !label.contains(']'))
        .map(|(label, it)| (label.to_lowercase(), it.trim()))
        .collect()
}
