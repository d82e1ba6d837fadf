//! Checks that a merge leaves each line as private or as public as its writer had it.
//!
//! A line is private if it is between `<private>` and `</private>`. `texts` are the three versions that git merges: our
//! side, the common ancestor (the base), and their side.

use std::collections::BTreeSet;

use crate::note::{Note, privacy};
use crate::secrets::Scanner;
use crate::syntax::text::{lines, overlaps_any, without_bom};

/// Whether the merge made a line private or public by accident, as when one side adds a line where the other side puts a
/// private block. If a side wrapped or unwrapped the line on purpose, and the other left it alone, that is no accident.
pub fn changes_privacy(texts: [&str; 3], merged: &str) -> bool {
    let [ours, base, theirs] = texts.map(lines_with_privacy);
    lines_with_privacy(merged).into_iter().any(|same| {
        // `same` is a line with the privacy that the merge gave it, and `opposite` is that line with the other privacy.
        let opposite = LinePrivacy { is_private: !same.is_private, ..same };
        // The side moved the line into or out of a private block, and the merge has undone that.
        let undoes_change_of = |side: &BTreeSet<_>| {
            !side.contains(&same) && side.contains(&opposite) && !base.contains(&opposite)
        };
        // It is also an accident if a side has the line with the opposite privacy, and neither side agrees with the
        // merge.
        let a_side_has_opposite = ours.contains(&opposite) || theirs.contains(&opposite);
        let a_side_has_same = ours.contains(&same) || theirs.contains(&same);
        undoes_change_of(&ours) || undoes_change_of(&theirs) || (a_side_has_opposite && !a_side_has_same)
    })
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LinePrivacy<'a> {
    text: &'a str,
    /// Whether any of the line is private.
    is_private: bool,
}

/// Returns each line that is not blank.
fn lines_with_privacy(text: &str) -> BTreeSet<LinePrivacy<'_>> {
    let text = without_bom(text);
    let blocks = privacy::scan(&Note::of_text(text, &Scanner::default())).blocks;
    let nonblank = lines(text).filter(|line| !line.is_blank());
    nonblank
        .map(|line| LinePrivacy { text: line.text, is_private: overlaps_any(&blocks, line.span()) })
        .collect()
}
