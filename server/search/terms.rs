//! Turns text into terms. A term is a hash, so the cache holds none of a note's words.
//!
//! A text gives a term for each word's stem, and a term for each *name*, which is a version, identifier or path taken
//! whole. So a note that mentions `db/pool.ts` is found by "pools", and ranks higher for `pool.ts`.

use std::borrow::Cow;
use std::cell::RefCell;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::language::{Language, composed, without_accents};
use crate::syntax::Slice;
use crate::syntax::words::{is_cjk, words};

pub type Term = u32;

const MAX_NAME_LEN: usize = 300;

/// What a term stands for. The same text gives another term in each class.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Class {
    Stem,
    /// A version, identifier or path, as a whole.
    Name,
    /// A file that the text names, as far as its path is written.
    File,
    /// A folder above such a file.
    Folder,
    /// An occasion on which a typed note is given. See `relevance.rs`.
    Relevance,
    /// This and those below are the values that a search can be filtered by, as in `--type feedback`.
    Type,
    Kind,
    Scope,
    Tag,
    Category,
}

impl Class {
    /// Returns the text's term in this class. Case and Unicode's two forms of an accent make no difference.
    pub fn term(self, text: &str) -> Term {
        let is_plain = text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        let lower = if is_plain { Cow::Borrowed(text) } else { Cow::Owned(composed(text).to_lowercase()) };
        xxh3_64_with_seed(lower.as_bytes(), self as u64) as Term
    }
}

/// Returns the terms of a word's stem: one, or two for some words with accents. A stemmer needs the accents to know
/// some endings, but the word must also be found by someone who types it without them.
pub fn stem_terms(word: &str, language: Language) -> impl Iterator<Item = Term> + use<> {
    const MAX_CACHED_STEMS: usize = 50_000;
    thread_local! {
        /// Stemming is slow, and most words recur.
        static STEM_CACHE: RefCell<FxHashMap<u64, [Term; 2]>> = RefCell::default();
    }
    let stem = || {
        let lower = word.to_lowercase();
        let plain = Class::Stem.term(&language.stem(&without_accents(&lower)));
        if lower.is_ascii() {
            return [plain; 2];
        }
        [plain, Class::Stem.term(&without_accents(&language.stem(&lower)))]
    };
    let [plain, accented] = STEM_CACHE.with_borrow_mut(|cache| {
        if cache.len() > MAX_CACHED_STEMS {
            cache.clear();
        }
        *cache.entry(xxh3_64_with_seed(word.as_bytes(), language.position() as u64)).or_insert_with(stem)
    });
    [plain, accented].into_iter().take(if plain == accented { 1 } else { 2 })
}

/// Calls `visit` with the terms of each word, and of each part of a `camelCase` word. In Chinese, Japanese or Korean
/// (CJK) text, a word is a pair of characters, and each character is a part. Returns how many words there were.
pub fn for_each_word(text: &str, language: Language, mut visit: impl FnMut(Term)) -> usize {
    let mut visit_stem = |word: &str| stem_terms(word, language).for_each(&mut visit);
    let mut count = 0;
    for word in words(&composed(text)) {
        count += 1;
        visit_stem(word);
        if word.starts_with(is_cjk) {
            word.split_inclusive(is_cjk).for_each(&mut visit_stem);
        } else if is_camel_case(word) {
            camel_parts(word).for_each(&mut visit_stem);
        }
    }
    count
}

/// Calls `visit` with the terms of each version, identifier and path. `src/db/pool.ts` also gives the names
/// `db/pool.ts` and `pool.ts`, a file, and the folders `src` and `src/db`.
pub fn for_each_name(text: &str, mut visit: impl FnMut(Term)) {
    let text = &composed(text);
    for name in names(text) {
        tails(&name).for_each(|tail| visit(Class::Name.term(tail)));
        if may_be_path(&name) {
            visit(Class::File.term(&name));
            name.match_indices('/').for_each(|(at, _)| visit(Class::Folder.term(name.before(at))));
        }
    }
    for path in spaced_paths(text) {
        visit(Class::File.term(path));
        // A folder with no space in its path was found above, as part of a name.
        let folders = path.match_indices('/').map(|(at, _)| path.before(at));
        folders.filter(|folder| folder.contains(' ')).for_each(|folder| visit(Class::Folder.term(folder)));
    }
}

/// Returns what may be a path with spaces, such as `My Notes/plan.md`. Only backticks or quotes show where it starts.
fn spaced_paths(text: &str) -> impl Iterator<Item = &str> {
    let marks = memchr::memchr2_iter(b'`', b'"', text.as_bytes());
    let enclosed = marks.clone().zip(marks.skip(1)).map(|(open, close)| text.before(close).after(open + 1));
    let is_path = |text: &&str| {
        text.len() <= MAX_NAME_LEN
            && text.trim() == *text
            && text.contains(' ')
            && !text.contains(['\n', '\r'])
            && may_be_path(text)
    };
    enclosed.filter(is_path).map(|path| path.trim_start_matches("./"))
}

/// Returns the path, and then what is left of it after each slash.
pub fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| path.after(at + 1)))
}

/// Returns the versions, identifiers and paths, such as `3.7.12`, `load_tiles`, `loadTiles` and `src/db/pool.ts`.
pub fn names(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    // A piece with only the letters a to z is no name. Most pieces are such, and a test of their bytes is quick.
    let may_be_name = |piece: &&str| !piece.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_gap = |c: char| is_cjk(c) || !(c.is_alphanumeric() || "_-./\\@$+()[]".contains(c));
    let pieces = text.split_ascii_whitespace().filter(may_be_name).flat_map(move |piece| piece.split(is_gap));
    let unbracketed = pieces.filter(may_be_name).flat_map(|piece| {
        // Brackets end a name, except in a path such as `app/(shop)/[id]`, as web frameworks name folders that way.
        let is_route = piece.contains("/(") || piece.contains("/[");
        piece.split(move |c| !is_route && matches!(c, '(' | ')' | '[' | ']'))
    });
    unbracketed.filter_map(as_name)
}

/// Returns the piece without the punctuation around it, if it is a name and not a plain word. A Windows path gets
/// forward slashes.
fn as_name(piece: &str) -> Option<Cow<'_, str>> {
    let start = piece.find(char::is_alphanumeric)?;
    // The dot of `.env` and the underscores of `__init__.py` belong to the name, but not the dots of `../`.
    let lead = piece.before(start).trim_end_matches('_');
    let name = piece.after(lead.strip_suffix('.').unwrap_or(lead).len());
    let name = name.trim_end_matches(|c: char| !c.is_alphanumeric());
    // `v3.7.12` and `3.7.12` are one version.
    let name =
        name.strip_prefix('v').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(name);
    let is_joined = name.contains(['_', '-', '.', '/', '\\']) || is_camel_case(name) || is_build_file(name);
    // Such as `e.g` and `i.e`, whose last dot was trimmed above.
    let is_abbreviation =
        name.len() == 3 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'.');
    let with_slashes = || if name.contains('\\') { name.replace('\\', "/").into() } else { name.into() };
    (is_joined && !is_abbreviation && name.len() <= MAX_NAME_LEN).then(with_slashes)
}

/// Whether it is a name such as `Makefile` or `Dockerfile`.
fn is_build_file(name: &str) -> bool {
    name.ends_with("file") && name.starts_with(|c: char| c.is_ascii_uppercase())
}

fn may_be_path(name: &str) -> bool {
    name.contains(['/', '.']) || is_build_file(name)
}

fn is_camel_case(word: &str) -> bool {
    word.as_bytes().windows(2).any(|pair| matches!(pair, [b'a'..=b'z', b'A'..=b'Z']))
}

/// Splits a `camelCase` word.
pub fn camel_parts(word: &str) -> impl Iterator<Item = &str> {
    let pairs = word.bytes().zip(word.bytes().skip(1)).enumerate();
    let lower_then_upper =
        pairs.filter(|(_, (first, second))| first.is_ascii_lowercase() && second.is_ascii_uppercase());
    let later_starts = lower_then_upper.map(|(offset, _)| offset + 1);
    let ends = later_starts.clone().chain([word.len()]);
    std::iter::once(0).chain(later_starts).zip(ends).map(move |(start, end)| word.before(end).after(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_without_the_marks_around_them() {
        let text = "Pin v3.7.12, e.g. in `./src/db/pool.ts:12` or [it](../.env). Call loadTiles() or __init__.py, \
            see app/(shop)/[id]/page.tsx and src\\main.rs. The Makefile. Plain words.";
        let expected =
            "3.7.12 src/db/pool.ts .env loadTiles __init__.py app/(shop)/[id]/page.tsx src/main.rs Makefile";
        assert_eq!(names(text).collect::<Vec<_>>().join(" "), expected);
    }
}
