//! The words and names of a question, and which of them a text has.
//!
//! A *name* is a version, identifier or path, such as `3.7.12` or `db/pool.ts`. Each word and name is a `QueryTerm`,
//! known by its position in the query. An *index term* (`Term`) is the hash under which a stem or a name was indexed. A
//! *document* is a whole note, or one item of a dialect whose items are found one by one, such as an atom.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::indexed_file::Document;
use super::language::{LANGUAGE_COUNT, Language, composed};
use super::terms::{Class, Term, for_each_name, for_each_word, names, stem_terms};
use crate::note::PublicText;
use crate::syntax::words::words;

#[derive(Default)]
pub struct Query {
    terms: Vec<QueryTerm>,
    /// A question is too short to tell its language, so it is stemmed in that of each note. For each language, this
    /// has the index terms to look for, each with the position of the query's term that it stands for.
    index_terms: [OnceLock<Vec<(Term, usize)>>; LANGUAGE_COUNT],
}

pub struct QueryTerm {
    /// The word as the query has it.
    asked: String,
    pub role: Role,
    /// Longer words that count as this one, as it may not have been typed to its end.
    completions: Vec<String>,
}

/// Whether a query's term is a single word, or one of the two sorts of name.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Word,
    /// Words with hyphens between them, which may be a name or plain English.
    Compound,
    /// A version, identifier or path. A text that has it beats those that only have its words.
    Exact,
}

/// What a query found in one text.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// The position of each of the query's terms that occurs, and its weighted frequency. An occurrence counts by where
    /// it stands: three times in a title, for example, and once in the body.
    found: SmallVec<[(u16, u16); 4]>,
    /// How many words the text has.
    pub length: f32,
}

/// What a query found in one document.
#[derive(Default)]
pub struct DocumentCounts {
    pub whole: Counts,
    /// In its name, description and tags.
    pub header: Counts,
    pub passages: Vec<Counts>,
}

impl Query {
    /// Takes the text's words, and then its names. `db/pool.ts` gives three words and one name.
    pub fn new(text: &str) -> Self {
        const MAX_NAMES: usize = 16;
        let mut query = Self::of_words(text);
        for name in names(&composed(text)).take(MAX_NAMES) {
            let is_prose = name.contains('-') && name.chars().all(|c| c.is_alphabetic() || c == '-');
            let is_same =
                |term: &QueryTerm| term.role != Role::Word && term.asked.eq_ignore_ascii_case(&name);
            if !query.terms.iter().any(is_same) {
                query.add(&name, if is_prose { Role::Compound } else { Role::Exact });
            }
        }
        query
    }

    /// Like `new`, but a name counts only as its words. Stop words, such as "the", are left out unless there are no
    /// others.
    pub fn of_words(text: &str) -> Self {
        const MAX_WORDS: usize = 48;
        // `composed` joins a letter and its separate accent into one character, so that both spellings match.
        let text = composed(text);
        let language = Language::of(&text);
        // The text is split first, as the lower case of `İ` has a separate dot, which would end the word.
        let lower_words = || words(&text).map(str::to_lowercase);
        let is_keyword = |word: &str| !Language::ENGLISH.has_stop_word(word) && !language.has_stop_word(word);
        let has_keyword = lower_words().any(|word| is_keyword(&word));
        let mut query = Self::default();
        for word in lower_words().filter(|word| !has_keyword || is_keyword(word)) {
            if query.position_of_word(&word).is_none() {
                query.add(&word, Role::Word);
            }
            if query.terms.len() == MAX_WORDS {
                break;
            }
        }
        query
    }

    /// Lets each of `completions` count as the query's half-typed word `start`, as "migration" may for "migr".
    pub fn with_completions(self, start: &str, completions: Vec<String>) -> Self {
        let position = self.position_of_word(start);
        let mut terms = self.terms;
        if let Some(term) = position.and_then(|position| terms.get_mut(position)) {
            term.completions = completions;
        }
        Self { terms, ..Self::default() }
    }

    fn add(&mut self, asked: &str, role: Role) {
        self.terms.push(QueryTerm { asked: asked.to_owned(), role, completions: Vec::new() });
    }

    pub fn terms(&self) -> &[QueryTerm] {
        &self.terms
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Returns how many different words it has, stop words aside.
    pub fn word_count(&self) -> usize {
        self.terms.iter().filter(|term| term.role == Role::Word).count()
    }

    /// Finds the query's word with the same English stem, so that "pool" and "pools" are one term.
    fn position_of_word(&self, word: &str) -> Option<usize> {
        let stem_of = |word: &str| stem_terms(word, Language::ENGLISH).next();
        let stem = stem_of(word);
        self.terms.iter().position(|term| term.role == Role::Word && stem_of(&term.asked) == stem)
    }

    /// Returns the positions of the words that a name is made of.
    pub fn words_in<'a>(&'a self, name: &'a QueryTerm) -> impl Iterator<Item = usize> {
        words(&name.asked).filter_map(|word| self.position_of_word(word))
    }

    fn index_terms(&self, language: Language) -> &[(Term, usize)] {
        let work_out = || {
            let mut index_terms = Vec::new();
            for (position, term) in self.terms.iter().enumerate() {
                if term.role != Role::Word {
                    index_terms.push((Class::Name.term(&term.asked), position));
                    continue;
                }
                for word in std::iter::once(&term.asked).chain(&term.completions) {
                    index_terms.extend(stem_terms(word, language).map(|stem| (stem, position)));
                }
            }
            index_terms.sort_unstable();
            index_terms.dedup();
            index_terms
        };
        self.index_terms.get(language.position()).map_or(&[], |known| known.get_or_init(work_out))
    }

    /// Adds the query's words and names that are in `text`, each `weight` times.
    pub fn count_in_text(&self, counts: &mut Counts, text: &str, language: Language, weight: u8) {
        let index_terms = self.index_terms(language);
        let mut add = |found: Term| {
            for (_, position) in index_terms.iter().filter(|(term, _)| *term == found) {
                counts.add(*position, weight.into());
            }
        };
        let length = for_each_word(text, language, &mut add);
        // Names come last in a query. If the query has none, the text need not be searched for names.
        if self.terms.last().is_some_and(|term| term.role != Role::Word) {
            for_each_name(text, add);
        }
        counts.length += length as f32;
    }

    /// Looks the query up in a document of the index.
    pub fn count_in_document(&self, document: &Document, language: Language) -> DocumentCounts {
        let mut counts = DocumentCounts {
            whole: Counts::of_length(document.word_count()),
            header: Counts::of_length(document.header_word_count as f32),
            passages: document
                .passages
                .iter()
                .map(|passage| Counts::of_length(passage.word_count as f32))
                .collect(),
        };
        for &(term, position) in self.index_terms(language) {
            for found in document.occurrences(term) {
                counts.whole.add(position, found.frequency);
                let part = match found.passage {
                    Some(passage) => counts.passages.get_mut(passage),
                    None => Some(&mut counts.header),
                };
                if let Some(part) = part {
                    part.add(position, found.frequency);
                }
            }
        }
        counts
    }

    /// Returns the query's names and words that occur in `counts`. A word is left out if it is part of a name that
    /// occurs, as `pool` is of `db/pool.ts`.
    pub fn words_counted(&self, counts: &Counts) -> Vec<PublicText> {
        let is_found = |position: usize| counts.found().any(|(found, _)| found == position);
        let found = self.terms.iter().enumerate().filter(|(position, _)| is_found(*position));
        let (mut found_words, found_names): (Vec<_>, Vec<_>) =
            found.partition(|(_, term)| term.role == Role::Word);
        for (_, name) in &found_names {
            found_words.retain(|(position, _)| !self.words_in(name).any(|part| part == *position));
        }
        found_names
            .iter()
            .chain(&found_words)
            .map(|(_, term)| PublicText::from_outside(&term.asked))
            .collect()
    }
}

impl Counts {
    fn of_length(length: f32) -> Self {
        Self { length, ..Self::default() }
    }

    fn add(&mut self, position: usize, frequency: f32) {
        match self.found.iter_mut().find(|(found, _)| usize::from(*found) == position) {
            Some((_, total)) => *total = total.saturating_add(frequency as u16),
            None => self.found.push((position as u16, frequency as u16)),
        }
    }

    /// Adds what was found in another text, as if that were part of this one.
    pub fn include(&mut self, other: &Self) {
        self.length += other.length;
        for (position, frequency) in other.found() {
            self.add(position, frequency);
        }
    }

    /// Returns the position in the query of each term that occurs, and its weighted frequency.
    pub fn found(&self) -> impl Iterator<Item = (usize, f32)> {
        self.found.iter().map(|&(position, frequency)| (position.into(), frequency.into()))
    }

    /// Returns how many of the query's terms occur.
    pub fn distinct(&self) -> usize {
        self.found.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matched(query: &str, text: &str) -> Vec<String> {
        let query = Query::new(query);
        let mut counts = Counts::default();
        query.count_in_text(&mut counts, text, Language::of(text), 1);
        query.words_counted(&counts).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn words_match_by_stem_by_part_and_by_pair() {
        assert_eq!(matched("why are the retries pooling", "Retry the POOLS"), ["retries", "pooling"]);
        assert_eq!(matched("compose file", "resolveComposeFiles"), ["compose", "file"]);
        assert_eq!(matched("连接池 库 Память", "数据库连接池 память"), ["连接", "接池", "库", "память"]);
        assert!(matched("pool", "spool poll").is_empty());
    }

    #[test]
    fn a_dotted_capital_and_letters_of_another_width_match() {
        for (query, text) in [
            ("İstanbul", "İstanbul"),
            ("İstanbul", "istanbul"),
            ("API", "ＡＰＩ"),
            ("ﾊﾞｰ", "バー"),
            ("CUDA", "CUDA™"),
        ] {
            assert_eq!(matched(query, text).len(), 1, "{query} in {text}");
        }
    }

    #[test]
    fn a_name_stands_for_its_words_and_a_path_is_found_by_its_tail() {
        assert_eq!(matched("pin 3.7.12", "Pinned to v3.7.12"), ["3.7.12", "pin"]);
        assert_eq!(matched("db/pool.ts", "In `src/db/pool.ts`"), ["db/pool.ts"]);
    }

    #[test]
    fn words_match_without_accents_in_either_unicode_form_and_in_their_own_language() {
        for (query, text) in [
            ("resume", "Attach a résumé"),
            ("café", "The cafe\u{301} closes"),
            ("cafe\u{301}", "The cafe closes"),
            ("strasse lodz", "Straße, Łódź"),
            ("한", "\u{1112}\u{1161}\u{11ab}"),
            ("таблица", "Не удаляйте таблицы"),
            ("rechnung", "Die Rechnungen werden nicht gelöscht"),
            ("configuración", "Las configuraciones del servidor"),
            ("configuracion", "La configuración del servidor"),
        ] {
            assert_eq!(matched(query, text).len(), query.split(' ').count(), "{query}");
        }
        assert!(matched("か", "が").is_empty(), "a mark on a kana makes another letter");
    }
}
