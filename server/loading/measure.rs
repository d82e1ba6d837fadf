//! Measures a file that an agent loads: its size, how near it is to its limit, and what is cut off.

use std::path::PathBuf;

use crate::dialect::claude;
use crate::host::INDEX_REASON;
use crate::note::{Mask, Note, PublicText, list_some, public, public_struct};
use crate::syntax::Span;
use crate::syntax::paths::is_markdown;
use crate::syntax::position::{LineIndex, Unit};
use crate::syntax::text::{Line, shorten};
use crate::workspace::{Tree, mask_in_tree};

/// One file that is loaded.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub path: PathBuf,
    /// Why it loads, such as `instructions` or `import`.
    pub reason: &'static str,
    pub lines: usize,
    pub bytes: usize,
    /// `None` if it has no limit.
    pub share: Option<ShareOfLimit>,
    pub cut: Option<Cut>,
    /// Up to three of the longest lines, for the user to shorten.
    pub costliest: Vec<CostlyLine>,
    /// The text that loads, less private text and secrets.
    pub text: PublicText,
    /// Whether teammates lack the file: it is one person's own, as `CLAUDE.local.md` is, or lies outside the project,
    /// or is imported by such a file.
    pub is_personal: bool,
}

/// How much of its limit a file uses.
#[derive(Clone, Debug)]
pub struct ShareOfLimit {
    pub percent: usize,
    /// The limit in words, such as `200 lines`.
    pub limit: PublicText,
}

#[derive(Clone, Debug)]
pub struct CostlyLine {
    /// Its number, from 1.
    pub line: usize,
    pub characters: usize,
    /// Its opening words.
    pub excerpt: PublicText,
}

/// The part of a file that is over the limit, and does not load.
#[derive(Clone, Debug)]
pub struct Cut {
    /// The first line that is lost, from 1.
    pub line: usize,
    /// The last line that is lost. It is the file's last, unless the host cuts out the middle.
    pub last_line: usize,
    /// How many of the lost lines say something: blank lines and dropped comments are not counted.
    pub lost_lines: usize,
    /// If the file is an index, the notes or headings that the agent never sees.
    pub entries: Vec<PublicText>,
}

// These declare that every field is safe to show.
public_struct!(Loaded: path, reason, lines, bytes, share, cut, costliest, text, is_personal);
public_struct!(ShareOfLimit: percent, limit);
public_struct!(CostlyLine: line, characters, excerpt);
public_struct!(Cut: line, last_line, lost_lines, entries);

/// Measures a `MEMORY.md` as Claude Code loads it.
pub fn index(tree: &Tree, note: &Note) -> Loaded {
    let limits = tree.settings.index_limits;
    let load = claude::load(note, limits);
    let cut_at = load.cut.map(Span::start);
    let mut loaded = measure(
        note,
        &mask_in_tree(tree, note),
        INDEX_REASON,
        // Front matter and lines that are wholly comments do not count towards the limit.
        claude::counted_lines(note),
        cut_at.map(|at| Span::new(at, note.text.len())),
    );
    if let Some((cut, offset)) = loaded.cut.as_mut().zip(cut_at) {
        cut.entries = lost_entries(tree, note, offset);
    }
    Loaded { share: Some(ShareOfLimit { percent: load.percent, limit: load.limit(limits) }), ..loaded }
}

/// Measures `lines` of a note, of which the host drops the text at `cut`.
pub(super) fn measure<'a>(
    note: &Note,
    mask: &Mask,
    reason: &'static str,
    lines: impl Iterator<Item = Line<'a>>,
    cut: Option<Span>,
) -> Loaded {
    // Only a line longer than this is worth naming in `Loaded::costliest`.
    const COSTLY_CHARS: usize = 200;
    const MAX_COSTLIEST: usize = 3;
    let lines: Vec<Line> = lines.collect();
    let (lost, kept): (Vec<Line>, Vec<Line>) =
        lines.iter().partition(|line| cut.is_some_and(|cut| cut.overlaps(line.whole())));
    // A cut may start or end inside a line. If it takes the middle of the file, a line break keeps the two ends
    // apart.
    let text_of = |line: &Line| match cut.filter(|cut| cut.overlaps(line.whole())) {
        None => mask.public(line.whole()),
        Some(cut) => {
            let head = Span::new(line.start, cut.start().max(line.start));
            let tail = Span::new(cut.end().min(line.next), line.next);
            let gap = if !head.is_empty() && cut.end() < note.text.len() { "\n" } else { "" };
            public!("{}{}{}", mask.public(head), gap, mask.public(tail))
        }
    };
    let index = LineIndex::new(&note.text, Unit::Char);
    let lengths = kept.iter().map(|line| (line.text.chars().count(), line));
    let mut longest: Vec<_> = lengths.filter(|(length, _)| *length > COSTLY_CHARS).collect();
    longest.sort_by_key(|(length, _)| std::cmp::Reverse(*length));
    let describe = |(characters, line): (_, &Line)| CostlyLine {
        line: index.line(line.start) + 1,
        characters,
        excerpt: mask.excerpt(line.span()),
    };
    let lost_lines = lost.iter().filter(|line| !line.is_blank()).count();
    Loaded {
        path: note.path.clone(),
        reason,
        lines: kept.len() + lost.len(),
        bytes: note.text.len(),
        share: None,
        cut: cut.map(|cut| Cut {
            line: index.line(cut.start()) + 1,
            last_line: index.line(cut.end().saturating_sub(1)) + 1,
            lost_lines,
            entries: Vec::new(),
        }),
        costliest: longest.into_iter().take(MAX_COSTLIEST).map(describe).collect(),
        is_personal: false,
        text: PublicText::join(lines.iter().map(text_of), ""),
    }
}

/// Returns the notes that an index links to only at or after the byte offset `cut`, where the agent stops reading. If
/// there are no such notes, it returns the headings from `cut` on.
pub fn lost_entries(tree: &Tree, index: &Note, cut: usize) -> Vec<PublicText> {
    const MAX_HEADING_LEN: usize = 40;
    let mask = mask_in_tree(tree, index);
    let mut seen = rustc_hash::FxHashSet::default();
    let mut lost = Vec::new();
    // A link with no path leads to a heading of the index itself.
    for link in index.links.iter().filter(|link| !link.path.is_empty() && !mask.hides(link.span)) {
        // `seen` also takes the notes linked before `cut`, so a later link to one of those notes is not a loss.
        if let Some(id) = tree.follow(index, link).filter(|&id| seen.insert(id) && link.span.start() >= cut) {
            lost.push(public!("{}", tree.card(id)));
        }
    }
    if !lost.is_empty() {
        return lost;
    }
    let headings = index
        .markdown
        .headings
        .iter()
        .filter(|heading| heading.span.start() >= cut && !mask.hides(heading.span));
    headings.map(|heading| mask.excerpt(heading.title).map(|title| shorten(title, MAX_HEADING_LEN))).collect()
}

/// Lists up to `most` of `lost_entries` for a sentence, with quotes around each heading.
pub fn name_lost(entries: &[PublicText], most: usize) -> PublicText {
    // An entry is a note's path, or else a heading.
    let quoted = |entry: &PublicText| if is_markdown(entry) { entry.clone() } else { public!("'{}'", entry) };
    list_some(&entries.iter().map(quoted).collect::<Vec<_>>(), most)
}
