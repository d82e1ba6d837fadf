//! Splits text into words, makes slugs and heading anchors of them, and rates how alike two spellings are.

pub use super::dates::date_in;
use super::{Slice, Span};

/// Scripts written without spaces, whose words are found as pairs of characters.
/// Beside Chinese, Japanese and Korean (CJK), the ranges hold Thai and Lao.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{2ffff}')
}

/// Runs of letters and digits; in CJK text, each overlapping pair of characters.
/// For example, `pool连接池` gives `pool`, `连接` and `接池`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    // Whether the last word was a pair of CJK characters, whose second one `rest` now starts with.
    let mut inside_run = false;
    std::iter::from_fn(move || {
        loop {
            if let Some(word) = ascii_word(rest) {
                rest = rest.after(Span::locate(rest, word).end());
                return Some(word);
            }
            let start = rest.find(|c: char| c.is_alphanumeric())?;
            rest = rest.after(start);
            let mut chars = rest.chars();
            let first = chars.next()?;
            if !is_cjk(first) {
                let end = rest.find(|c: char| !c.is_alphanumeric() || is_cjk(c)).unwrap_or(rest.len());
                let word;
                (word, rest) = rest.split_at(end);
                return Some(word);
            }
            let second = chars.next().filter(|&c| is_cjk(c) && c.is_alphanumeric());
            let word = rest.before(first.len_utf8() + second.map_or(0, char::len_utf8));
            rest = rest.after(first.len_utf8());
            // The last character of a run is already in its last pair.
            let is_repeat = inside_run && second.is_none();
            inside_run = second.is_some();
            if !is_repeat {
                return Some(word);
            }
        }
    })
}

/// A quick path for plain ASCII. Returns the first word, or `None` if a non-ASCII character comes before it
/// ends.
fn ascii_word(text: &str) -> Option<&str> {
    let start = text.bytes().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
    let rest = text.get(start..)?;
    let len = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(rest.len());
    rest.get(..len).filter(|_| rest.byte(len).is_none_or(|byte| byte.is_ascii()))
}

/// Lower-case words joined by hyphens, short enough for a file name.
/// For example, "Don't mock the DB" gives `dont-mock-the-db`. A long one is cut between words.
pub fn slug(text: &str) -> String {
    const MAX_BYTES: usize = 72;
    let lower = text.to_lowercase().replace(['\'', '’'], "");
    let parts: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|part| !part.is_empty()).collect();
    let slug = parts.join("-");
    let head = slug.before(MAX_BYTES);
    let end = if head.len() < slug.len() { head.rfind('-').unwrap_or(head.len()) } else { head.len() };
    head.before(end).to_owned()
}

/// The anchor that GitHub and most editors give a heading.
pub fn anchor(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

/// Returns how likely it is, from 0 to 1, that `typed` is a misspelling of `candidate`.
pub fn likeness(typed: &str, candidate: &str) -> f64 {
    // The comparison takes time with the square of the length.
    const MAX_BYTES: usize = 80;
    strsim::jaro_winkler(&typed.before(MAX_BYTES).to_lowercase(), &candidate.before(MAX_BYTES).to_lowercase())
}

/// Whether `list`, which has a space between its words, has this one in any case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| word.as_bytes().eq_ignore_ascii_case(listed))
}

/// Like `is_among`, for a list that is a slice of words.
pub fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| word.eq_ignore_ascii_case(listed))
}

/// Sorts `candidates` so that the one most like `typed` comes first.
pub fn by_likeness<T: std::ops::Deref<Target = str>>(
    typed: &str,
    candidates: impl IntoIterator<Item = T>,
) -> Vec<T> {
    let mut scored: Vec<_> =
        candidates.into_iter().map(|candidate| (likeness(typed, &candidate), candidate)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Returns the first `YYYY-MM-DD` in `text`, whether or not there is such a day.
pub fn date_shape(text: &str) -> Option<&str> {
    const DATE_LEN: usize = "YYYY-MM-DD".len();
    const DASH_POSITIONS: [usize; 2] = [4, 7];
    let fits = |window: &[u8]| {
        window
            .iter()
            .enumerate()
            .all(|(i, b)| if DASH_POSITIONS.contains(&i) { *b == b'-' } else { b.is_ascii_digit() })
    };
    text.as_bytes().windows(DATE_LEN).position(fits).map(|at| text.after(at).before(DATE_LEN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cjk_text_gives_pairs() {
        assert_eq!(
            words("a pool连接池, 二 größe—x2").collect::<Vec<_>>(),
            ["a", "pool", "连接", "接池", "二", "größe", "x2"]
        );
    }

    #[test]
    fn a_slug_is_one_plain_file_name() {
        assert_eq!(slug("../Up](x.md) [y"), "up-x-md-y");
        assert_eq!(slug("Don't 記録"), "dont-記録");
        assert!(slug(&"word ".repeat(99)).ends_with("word"));
    }
}
