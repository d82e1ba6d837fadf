//! Splits a unified diff into the lines that `templates/diff.html` draws, and marks the words that changed in them.

use std::time::{Duration, Instant};

use similar::DiffTag;

use crate::note::PublicText;
use crate::syntax::diff;
use crate::syntax::escape::controls;

/// The most lines that are shown at first. The reader can open the rest.
const MAX_OPEN_LINES: usize = 400;
/// After this time, a diff's marks are still right, but may cover more words than they need to.
const MARKING_TIMEOUT: Duration = Duration::from_millis(200);
/// Lines that keep less than this share of their text are rewritten, and marks in them would only be noise.
const MIN_KEPT_PERCENT: usize = 40;

pub struct Diff {
    pub lines: Vec<DiffLine>,
    /// The lines after the first `MAX_OPEN_LINES`.
    pub rest: Vec<DiffLine>,
}

pub struct DiffLine {
    /// The CSS class.
    pub class: &'static str,
    /// The text. It keeps its `+` or `-`, so that added and removed lines differ by more than their colour.
    pub pieces: Vec<Piece>,
}

pub struct Piece {
    pub text: String,
    /// Whether the lines on the other side of the diff lack these words.
    pub is_marked: bool,
}

impl Diff {
    pub fn new(unified: &PublicText) -> Self {
        // `\ No newline at end of file` is of no interest to a reader.
        let shown = unified.lines().filter(|line| !line.starts_with('\\'));
        let texts: Vec<String> =
            shown.map(|line| controls(&line.replace('\t', "    ")).into_owned()).collect();
        let deadline = Instant::now() + MARKING_TIMEOUT;
        let mut runs = texts.chunk_by(|one, other| class_of(one) == class_of(other)).peekable();
        let is_of = |run: &[String], class| run.first().is_some_and(|line| class_of(line) == class);
        let mut lines = Vec::new();
        while let Some(run) = runs.next() {
            match runs.next_if(|next| is_of(run, "removed") && is_of(next, "added")) {
                Some(added) => lines.extend(with_changes_marked(run, added, deadline)),
                None => lines.extend(run.iter().map(|text| DiffLine::plain(text))),
            }
        }
        let rest = lines.split_off(MAX_OPEN_LINES.min(lines.len()));
        Self { lines, rest }
    }
}

impl DiffLine {
    fn plain(text: &str) -> Self {
        Self { class: class_of(text), pieces: vec![Piece { text: text.to_owned(), is_marked: false }] }
    }
}

fn class_of(line: &str) -> &'static str {
    match line.chars().next() {
        Some('+') => "added",
        Some('-') => "removed",
        Some('@') => "gap",
        _ => "same",
    }
}

/// Returns the removed lines and the added lines that replace them, with the words marked in which they differ.
fn with_changes_marked(removed: &[String], added: &[String], deadline: Instant) -> Vec<DiffLine> {
    let mut old = Side::of(removed);
    let mut new = Side::of(added);
    let ops = diff::ops(&old.tokens, &new.tokens, Some(deadline));
    for op in ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
        old.is_changed.get_mut(op.old_range()).unwrap_or_default().fill(true);
        new.is_changed.get_mut(op.new_range()).unwrap_or_default().fill(true);
    }
    if old.is_rewritten() && new.is_rewritten() {
        return removed.iter().chain(added).map(|text| DiffLine::plain(text)).collect();
    }
    old.lines("-").into_iter().chain(new.lines("+")).collect()
}

/// The removed or the added lines of one place, without their signs, as words and single other characters.
struct Side<'a> {
    /// Each line ends in `LINE_END`.
    tokens: Vec<&'a str>,
    /// For each token, whether the other side lacks it.
    is_changed: Vec<bool>,
}

const LINE_END: &str = "\n";

impl<'a> Side<'a> {
    fn of(lines: &'a [String]) -> Self {
        let mut tokens = Vec::new();
        for line in lines {
            let mut rest = line.get(1..).unwrap_or_default();
            while let Some(first) = rest.chars().next() {
                let word_len = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
                let (token, after) = rest.split_at(word_len.max(first.len_utf8()));
                tokens.push(token);
                rest = after;
            }
            tokens.push(LINE_END);
        }
        Self { is_changed: vec![false; tokens.len()], tokens }
    }

    fn is_rewritten(&self) -> bool {
        let mut all_bytes = 0;
        let mut kept_bytes = 0;
        for (token, &is_changed) in self.tokens.iter().zip(&self.is_changed) {
            all_bytes += token.trim().len();
            kept_bytes += if is_changed { 0 } else { token.trim().len() };
        }
        all_bytes == 0 || kept_bytes * 100 < all_bytes * MIN_KEPT_PERCENT
    }

    fn lines(&self, sign: &str) -> Vec<DiffLine> {
        let mut lines = Vec::new();
        let mut line = DiffLine::plain(sign);
        let is_changed = |at: usize| self.is_changed.get(at) == Some(&true);
        for (at, &token) in self.tokens.iter().enumerate() {
            if token == LINE_END {
                lines.push(std::mem::replace(&mut line, DiffLine::plain(sign)));
                continue;
            }
            // A space between two changed words joins them into one mark.
            let is_joint = token == " " && at > 0 && is_changed(at - 1) && is_changed(at + 1);
            let is_marked = is_changed(at) || is_joint;
            match line.pieces.last_mut().filter(|piece| piece.is_marked == is_marked) {
                Some(piece) => piece.text += token,
                None => line.pieces.push(Piece { text: token.to_owned(), is_marked }),
            }
        }
        lines
    }
}

/// Chinese and Japanese have no spaces between words, so each of their characters is a token of its own.
fn is_in_word(character: char) -> bool {
    const FIRST_CJK_CHARACTER: char = '\u{2e80}';
    character.is_alphanumeric() && character < FIRST_CJK_CHARACTER
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the diff with each mark in braces.
    fn marked(unified: &'static str) -> String {
        let piece =
            |piece: &Piece| if piece.is_marked { format!("{{{}}}", piece.text) } else { piece.text.clone() };
        let line = |line: &DiffLine| line.pieces.iter().map(piece).collect::<String>() + "\n";
        Diff::new(&unified.into()).lines.iter().map(line).collect()
    }

    #[test]
    fn only_the_changed_words_are_marked() {
        for (unified, expected) in [
            (
                " Same\n-Keep ten old workers.\n+Keep two new workers.\n",
                " Same\n-Keep {ten old} workers.\n+Keep {two new} workers.\n",
            ),
            ("-[Pool](pool.md)\n+[Pool](db/pool.md)\n", "-[Pool](pool.md)\n+[Pool]({db/}pool.md)\n"),
            ("-接続は十です\n+接続は百です\n", "-接続は{十}です\n+接続は{百}です\n"),
            ("-Ask Ada first.\n+Nothing alike here\n+\n", "-Ask Ada first.\n+Nothing alike here\n+\n"),
        ] {
            assert_eq!(marked(unified), expected);
        }
    }
}
