//! What search knows of human languages: which one a text is in, its commonest words, and how its words are stemmed.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use unicode_normalization::char::{decompose_canonical, decompose_compatible, is_combining_mark};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::syntax::Slice;
use crate::syntax::words::words;

/// Each language's stemmer for words in Latin letters, and its stop words, which are too common to tell notes apart.
const LANGUAGES: [(Algorithm, &str); 15] = [
    (
        Algorithm::English,
        "a about after all also an and any are as at be because been before but by can could did do does for from \
         get has have how i if in into is it its me my of on or our should so than that the their then there these \
         they this to us use was we were what when where which who why will with would you your",
    ),
    (
        Algorithm::Danish,
        "af at de den der det efter en er for hvad hvordan hvorfor ikke med og på skal som til",
    ),
    (Algorithm::Dutch, "aan dat de een en het hoe in is met moet niet op te van voor waarom wat wordt zijn"),
    (Algorithm::Finnish, "ei että ja jos kanssa kuin kun miksi mikä miten mutta on ovat se sitä tai tämä"),
    (
        Algorithm::French,
        "au avant avec ce chaque comment dans de des du en est et la le les ne pas pour pourquoi que qui sans sont \
         sur un une",
    ),
    (
        Algorithm::German,
        "auf bei das dem den der die ein eine für im in ist mit nicht oder sind und von vor warum werden wie wird zu",
    ),
    (Algorithm::Hungarian, "a az csak egy ez hogy hogyan is kell meg miért minden nem vagy van és"),
    (
        Algorithm::Italian,
        "che come con da del della di e gli il in la le nel non per perché si sono un una è",
    ),
    (Algorithm::Norwegian, "av de den det en er etter for hva hvordan hvorfor ikke med og på skal som til å"),
    (Algorithm::Portuguese, "a ao as com como da de do dos e em na no não o os para por que se são um uma é"),
    (Algorithm::Romanian, "care ce cu cum de din este la nu pe pentru se sunt să un în și"),
    (Algorithm::Spanish, "a al con cómo de del el en es la las los no para por que qué se son un una y"),
    (Algorithm::Swedish, "att av de den det en ett för hur inte med och på ska som till vad varför är"),
    (Algorithm::Turkish, "ama bir bu da de değil gibi her ile için nasıl neden olarak sonra ve veya önce"),
    // This row is Russian. `stem` picks the Russian stemmer for any Cyrillic word, so the row's stemmer is only for the
    // words in Latin letters, which in a Russian text are mostly English.
    (Algorithm::English, "в для же за и из или как к ли на не но о от по почему при с что это"),
];

pub const LANGUAGE_COUNT: usize = LANGUAGES.len();

/// For each stop word, the languages that have it.
static STOP_WORDS: LazyLock<FxHashMap<&str, Vec<Language>>> = LazyLock::new(|| {
    let mut languages_of: FxHashMap<&str, Vec<Language>> = FxHashMap::default();
    for (position, (_, stop_words)) in LANGUAGES.iter().enumerate() {
        for word in stop_words.split(' ') {
            languages_of.entry(word).or_default().push(Language(position));
        }
    }
    languages_of
});

/// A position in `LANGUAGES`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    /// Returns the language whose stop words the start of the text has most of. In doubt, that is English.
    pub fn of(text: &str) -> Self {
        const MAX_BYTES: usize = 2_000;
        /// A terse English note may have a `de` or a `die` by chance.
        const MIN_STOP_WORDS: usize = 2;
        /// A long English note may have several by chance, so a language also needs one stop word for every this many
        /// different words.
        const MAX_WORDS_PER_STOP_WORD: usize = 25;
        let start = composed(text.before(MAX_BYTES)).to_lowercase();
        let distinct_words: FxHashSet<&str> = words(&start).collect();
        let mut counts = [0; LANGUAGE_COUNT];
        for languages in distinct_words.iter().filter_map(|word| STOP_WORDS.get(word)) {
            // A stop word that English shares, such as "a" or "in", counts for English alone.
            let is_english = languages.contains(&Self::ENGLISH);
            for language in if is_english { &[Self::ENGLISH][..] } else { languages } {
                if let Some(count) = counts.get_mut(language.0) {
                    *count += 1;
                }
            }
        }
        // In a tie `max_by_key` takes the last, so the order is reversed to let English, the first language, win.
        match counts.into_iter().enumerate().rev().max_by_key(|(_, count)| *count) {
            Some((position, count))
                if count >= MIN_STOP_WORDS && count * MAX_WORDS_PER_STOP_WORD >= distinct_words.len() =>
            {
                Self(position)
            }
            _ => Self::ENGLISH,
        }
    }

    pub fn position(self) -> usize {
        self.0
    }

    /// Whether `word`, which must be in lower case, is a stop word of this language.
    pub fn has_stop_word(self, word: &str) -> bool {
        STOP_WORDS.get(word).is_some_and(|languages| languages.contains(&self))
    }

    /// Returns the stem of a word in lower case. A script that has a stemmer of its own overrules the language.
    pub fn stem(self, word: &str) -> Cow<'_, str> {
        let algorithm = match word.chars().next() {
            Some('\u{370}'..='\u{3ff}') => Algorithm::Greek,
            Some('\u{400}'..='\u{4ff}') => Algorithm::Russian,
            Some('\u{600}'..='\u{6ff}') => Algorithm::Arabic,
            Some('\u{b80}'..='\u{bff}') => Algorithm::Tamil,
            _ => LANGUAGES.get(self.0).map_or(Algorithm::English, |(algorithm, _)| *algorithm),
        };
        Stemmer::create(algorithm).stem(word)
    }
}

/// Returns the text in Unicode's composed form (NFC), in which a letter and its accent are one character. A letter of
/// another width, as in `ＡＰＩ`, becomes the usual one. NFKC would do that too, but also turn `CUDA™` into `CUDATM`.
pub fn composed(text: &str) -> Cow<'_, str> {
    let has_other_width = |c: char| ('\u{ff00}'..='\u{ffef}').contains(&c);
    if text.is_ascii() || (is_nfc_quick(text.chars()) == IsNormalized::Yes && !text.contains(has_other_width))
    {
        return text.into();
    }
    let mut usual = String::with_capacity(text.len());
    for c in text.chars() {
        if has_other_width(c) { decompose_compatible(c, |part| usual.push(part)) } else { usual.push(c) }
    }
    usual.nfc().collect::<String>().into()
}

/// Returns a word in lower case as someone types it who leaves out accents. Marks in other scripts than Latin and
/// Greek make another letter, and stay.
pub fn without_accents(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    let mut plain = String::with_capacity(word.len());
    for letter in word.chars() {
        match letter {
            // Unicode does not split these into a letter and an accent.
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            // This is the only Cyrillic letter that loses its mark. The range below does not cover Cyrillic.
            'ё' => plain.push('е'),
            // Latin and Greek, and the two blocks of their further accented letters.
            ..='\u{3ff}' | '\u{1e00}'..='\u{1fff}' => decompose_canonical(letter, |part| {
                if !is_combining_mark(part) {
                    plain.push(part);
                }
            }),
            _ => plain.push(letter),
        }
    }
    plain.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_english_unless_it_plainly_is_not() {
        for english in
            ["", "Run pnpm, die on error", "A no-op as a default", "See the de and en locales in it"]
        {
            assert_eq!(Language::of(english), Language::ENGLISH, "{english}");
        }
        assert_eq!(Language::of("Die Rechnungen werden nicht gelöscht").stem("rechnungen"), "rechnung");
    }
}
