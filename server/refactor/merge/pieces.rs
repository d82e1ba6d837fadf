//! Cuts a note into pieces for a merge to compare. Each has the headings and lead-ins that give it its meaning: the same
//! item says the opposite under the lead-in "Never run:" and under "Always run:".

use crate::note::blocks::blocks;
use crate::note::{Note, privacy};
use crate::refactor::wording::plain_words;
use crate::syntax::Span;
use crate::syntax::text::{after_bullet, join_overlapping, line_at, lines, one_line};

/// The level given to a line of bold text that serves as a heading. It is below all six real levels.
const BOLD_LEVEL: u8 = 7;
/// Lead-ins may introduce one another, and only this many of the nearest count.
const MAX_LEAD_INS: usize = 4;
/// A sentence with one of these words may turn the list below it into its opposite, or limit it.
const QUALIFIERS: [&str; 24] = [
    "never",
    "not",
    "no",
    "none",
    // What is left of "don't" once it is split at the apostrophe.
    "don",
    "don't",
    "cannot",
    "avoid",
    "stop",
    "always",
    "only",
    "except",
    "unless",
    "if",
    "when",
    "forbidden",
    "banned",
    "deprecated",
    "wrong",
    "allowed",
    "must",
    "these",
    "following",
    "below",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Heading {
    pub span: Span,
    pub level: u8,
}

/// A heading, paragraph, bulleted item, table or fence, or a whole numbered list.
pub(super) struct Piece<'a> {
    pub span: Span,
    pub text: &'a str,
    pub is_heading: bool,
    /// Whether it introduces what follows, as "Never run:" does.
    pub is_lead_in: bool,
    /// The headings that it stands under, outermost first, and itself if it is one. The note's title is not among them.
    pub heading_path: Vec<Heading>,
    /// The words of those headings, by which two notes' sections are matched.
    pub section: Vec<String>,
    /// The lead-ins that introduce it, outermost first.
    pub lead_ins: Vec<LeadIn>,
}

#[derive(Clone)]
pub(super) struct LeadIn {
    pub span: Span,
    wording: String,
}

/// Two pieces say the same if their keys are equal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    section: Vec<String>,
    lead_ins: Vec<String>,
    wording: String,
}

impl<'a> Piece<'a> {
    pub fn is_item(&self) -> bool {
        !self.is_heading && after_bullet(self.text).is_some() && !is_numbered(self.text)
    }

    pub fn is_paragraph(&self) -> bool {
        // These open a fence, a table, a quotation, indented code, or a tag or comment.
        let is_other_block =
            ["```", "~~~", "|", ">", "    ", "<"].iter().any(|opening| self.text.starts_with(opening));
        !self.is_heading && after_bullet(self.text).is_none() && !self.is_thematic_break() && !is_other_block
    }

    /// Whether it is a horizontal line, such as `---`.
    pub fn is_thematic_break(&self) -> bool {
        self.text.chars().all(|c| "-*_ ".contains(c))
    }

    pub fn key(&self) -> Key {
        Key {
            section: self.section.clone(),
            lead_ins: self.lead_in_wordings().cloned().collect(),
            wording: self.wording(),
        }
    }

    fn lead_in_wordings(&self) -> impl Iterator<Item = &String> {
        self.lead_ins.iter().map(|lead_in| &lead_in.wording)
    }

    /// Whether both stand under the same headings and lead-ins.
    pub fn shares_context(&self, other: &Piece) -> bool {
        self.section == other.section && self.lead_in_wordings().eq(other.lead_in_wordings())
    }

    /// Returns the text in the form that is compared. Wrapping, bullets, backticks and bold make no difference, but
    /// nesting and indentation in code do.
    fn wording(&self) -> String {
        if self.text.contains("```") || self.text.contains("~~~") {
            return lines(self.text).map(|line| line.text.trim_end()).collect::<Vec<_>>().join("\n");
        }
        let nested = lines(self.text).skip(1).filter(|line| after_bullet(line.text).is_some());
        let indents: Vec<usize> = nested.map(|line| line.indent()).collect();
        // Each nested item is recorded only as deeper than, level with or shallower than the item before it. So a list
        // indented by two spaces equals one indented by four.
        let steps: Vec<_> = indents.iter().zip(indents.iter().skip(1)).map(|(a, b)| a.cmp(b)).collect();
        format!("{} {steps:?}", without_marks(&one_line(self.content())))
    }

    fn content(&self) -> &'a str {
        after_bullet(self.text).unwrap_or(self.text)
    }

    /// Whether it is only sentences, with no tag, table, quotation, fence or list within it.
    fn is_sentences(&self) -> bool {
        let has_list = lines(self.text).skip(1).any(|line| after_bullet(line.text).is_some());
        let has_marks = ["<", "|", "```", "~~~"].iter().any(|mark| self.text.contains(mark));
        !self.is_heading && !self.is_lead_in && !has_list && !has_marks && !self.text.starts_with('>')
    }

    /// If this piece opens with all the sentences of `other`, under the same headings and lead-ins, returns the rest of
    /// this piece's text.
    pub fn ending_after(&self, other: &Piece) -> Option<&'a str> {
        if !self.shares_context(other) || !other.text.ends_with(['.', '!', '?']) {
            return None;
        }
        let mut words = other.content().split_whitespace();
        let rest = words.try_fold(self.content(), |rest, word| {
            rest.trim_start().strip_prefix(word).filter(|rest| rest.starts_with(char::is_whitespace))
        })?;
        if self.is_sentences() && other.is_sentences() { Some(rest) } else { None }
    }

    /// Whether `next` takes its meaning from this piece. In doubt the answer is yes, which at worst makes the merge
    /// repeat a line.
    fn introduces(&self, next: &Piece) -> bool {
        let text = self.text.trim_end_matches(['*', '_']);
        if !self.is_paragraph() || next.is_heading || next.is_thematic_break() {
            return false;
        }
        if text.ends_with([':', '：']) {
            return true;
        }
        // A full sentence with no qualifier, such as "It is small.", stands alone. The qualifiers are English, so a
        // sentence in another language never does.
        let is_plain_statement = text.strip_suffix('.').is_some_and(|text| {
            let last_sentence = text.rsplit(". ").next().unwrap_or(text);
            let is_english = !last_sentence.contains(|c: char| c.is_alphabetic() && !c.is_ascii());
            is_english && !plain_words(last_sentence).split(' ').any(|word| QUALIFIERS.contains(&word))
        });
        // Without a colon, it can introduce only a list, a table or the like: no paragraph, and no tag such as
        // `<private>`.
        !is_plain_statement && !next.is_paragraph() && !next.text.starts_with('<')
    }
}

/// Takes out backticks, and the stars around bold text. Stars within code, as in `**/*.rs`, are its own.
fn without_marks(text: &str) -> String {
    let parts = text.split('`').enumerate().map(|(number, part)| {
        let runs: Vec<&str> = part.split("**").collect();
        let mut bold = runs.iter().skip(1).step_by(2);
        // The stars are bold marks only if they come in pairs, each of which opens on a letter or a digit.
        let is_bold = runs.len() % 2 == 1 && bold.all(|run| run.starts_with(char::is_alphanumeric));
        // The even parts are outside backticks.
        if number % 2 == 0 && is_bold { runs.concat() } else { part.to_owned() }
    });
    parts.collect()
}

/// Returns the pieces of the body, in order.
pub(super) fn pieces(note: &Note) -> Vec<Piece<'_>> {
    let private = privacy::scan(note).blocks;
    // `blocks` never cuts private text, so a note that is private as a whole would be a single block. It is therefore
    // given a copy of the note in which only the text between `<private>` tags is private.
    let unmarked_copy = Note { private: private.clone().into(), ..note.clone() };
    let headings = &note.markdown.headings;
    let mut spans = blocks(&unmarked_copy, Span::new(note.body_start(), note.text.len()));
    spans.extend(
        headings.iter().map(|heading| heading.span.join(line_at(&note.text, heading.span.start()).span())),
    );
    spans.extend(private.iter().filter(|span| span.start() >= note.body_start()));
    let title = title_of(note);
    let mut pieces: Vec<Piece> = Vec::new();
    // The headings above the current piece, each with its words.
    let mut open_headings: Vec<(Heading, String)> = Vec::new();
    // Private text is never parted from its tags, even where it starts in a heading.
    for span in with_numbered_lists_whole(note, &join_overlapping(spans)) {
        let text = note.slice(span).trim_end();
        let span = note.span_of(text);
        let markdown_heading = headings.iter().find(|heading| heading.span == span.trimmed(&note.text));
        let heading = markdown_heading
            .map(|heading| (heading.level, note.slice(heading.title)))
            .or(bold_label(text).map(|words| (BOLD_LEVEL, words)));
        if let Some((level, words)) = heading.filter(|_| title != Some(span.trimmed(&note.text))) {
            open_headings.retain(|(above, _)| above.level < level);
            open_headings.push((Heading { span, level }, section_name(words)));
        }
        let (heading_path, section) = open_headings.iter().cloned().unzip();
        let is_heading = heading.is_some();
        let mut piece =
            Piece { span, text, is_heading, is_lead_in: false, heading_path, section, lead_ins: Vec::new() };
        if let Some(previous) = pieces.last_mut() {
            link_to_lead_ins(previous, &mut piece);
        }
        pieces.push(piece);
    }
    pieces
}

/// Joins the items of each numbered list. They may be steps, and a mix of two notes' steps would be a procedure that
/// neither had.
fn with_numbered_lists_whole(note: &Note, spans: &[Span]) -> Vec<Span> {
    let runs = spans.chunk_by(|a, b| is_numbered(note.slice(*a)) && is_numbered(note.slice(*b)));
    runs.filter_map(|run| run.iter().copied().reduce(Span::join)).collect()
}

fn is_numbered(text: &str) -> bool {
    after_bullet(text).is_some() && text.trim_start().starts_with(|c: char| c.is_ascii_digit())
}

/// Decides whether `previous` is a lead-in, and gives `piece` its lead-ins. A lead-in introduces one paragraph, or all
/// the items, tables and fences up to the next paragraph.
fn link_to_lead_ins(previous: &mut Piece, piece: &mut Piece) {
    previous.is_lead_in = previous.introduces(piece);
    if previous.is_lead_in {
        piece.lead_ins = previous.lead_ins.iter().rev().take(MAX_LEAD_INS - 1).rev().cloned().collect();
        piece.lead_ins.push(LeadIn { span: previous.span, wording: previous.wording() });
    } else if !previous.is_paragraph()
        && !piece.is_paragraph()
        && !piece.is_heading
        && !piece.is_thematic_break()
    {
        piece.lead_ins = previous.lead_ins.clone();
    }
}

/// Returns the heading that names the whole note. One of several at the top level, or a bare "Never", is a section.
fn title_of(note: &Note) -> Option<Span> {
    let (first, others) = note.markdown.headings.split_first()?;
    let words = plain_words(note.slice(first.title));
    // "Do not" and "Don't" count too. The apostrophe splits off a "t".
    let is_qualifier =
        words.split_whitespace().all(|word| QUALIFIERS.contains(&word) || word == "do" || word == "t");
    if first.level == 1 && others.iter().all(|heading| heading.level > 1) && !is_qualifier {
        Some(first.span)
    } else {
        None
    }
}

/// Returns the words of a line such as `**Never**`. A bold sentence is no label.
fn bold_label(text: &str) -> Option<&str> {
    let inner = text.trim_end_matches(':').strip_prefix("**")?.strip_suffix("**")?;
    let is_label = !inner.contains(['*', '\n', '<']) && !inner.ends_with(['.', '!']);
    if is_label && inner.contains(char::is_alphanumeric) { Some(inner) } else { None }
}

/// Returns the words by which a heading is matched. Symbols count, as a tick, a cross or the `++` of `C++` may be
/// all that tells two headings apart. Unicode's arrows and pictures start at `←`.
fn section_name(heading: &str) -> String {
    let is_symbol = |c: &char| "+#".contains(*c) || (*c >= '←' && !c.is_alphanumeric());
    plain_words(heading) + &heading.chars().filter(is_symbol).collect::<String>()
}

/// Takes a title that is written as `##` out of the heading paths of `pieces`. `others` are the pieces of the other
/// note of the merge. An opening heading is a title if the other note lacks it, but has one of the sections below it.
pub(super) fn ignore_level_two_title(pieces: &mut [Piece], others: &[Piece]) {
    let Some(title) = pieces.first().and_then(|piece| piece.heading_path.first().copied()) else { return };
    let is_below = |piece: &Piece| piece.heading_path.first() == Some(&title);
    let is_shared_at = |depth: usize| {
        let mut headings =
            pieces.iter().filter(|piece| is_below(piece)).filter_map(|piece| piece.section.get(depth));
        headings.any(|heading| others.iter().any(|other| other.section.first() == Some(heading)))
    };
    // Depth 0 is the opening heading itself, and depth 1 the sections right below it.
    if is_shared_at(0) || !is_shared_at(1) {
        return;
    }
    for piece in pieces.iter_mut().filter(|piece| is_below(piece)) {
        piece.heading_path.remove(0);
        piece.section.remove(0);
    }
}
