//! Turns text into a model's tokens, by WordPiece or by Unigram, as its `tokenizer.json` says.
//!
//! No tokenizer crate is used, as its start-up alone is too slow for the hook.
//!
//! A token is the number of a piece of a word. WordPiece marks the pieces that continue a word (`play`, `##ing`), and
//! Unigram those that start one (`▁play`, `ing`).

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::ModelError;
use super::files::{TOKENIZER, read_text};
use super::vocabulary::Vocabulary;

/// No piece is taken to be longer. So to get `n` tokens, it is enough to read `n` times this many characters.
const MAX_PIECE_CHARS: usize = 24;
/// WordPiece turns a word with more characters than this into one unknown token.
const MAX_WORD_CHARS: usize = 100;
/// Far below the score of any piece, so that Unigram takes a character for unknown only if it must.
const UNKNOWN_SCORE: f32 = -100.0;

/// The parts of Hugging Face's `tokenizer.json` that are needed.
#[derive(Deserialize)]
struct TokenizerFile {
    #[serde(default)]
    normalizer: Value,
    model: TokenizerModel,
}

#[derive(Deserialize)]
struct TokenizerModel {
    /// Older files leave this out.
    #[serde(rename = "type")]
    kind: Option<String>,
    /// The unknown token. Only Unigram has this key, which tells it from WordPiece where `type` is missing.
    unk_id: Option<u32>,
    vocab: Vocabulary,
}

enum Algorithm {
    WordPiece { lowercases: bool, strips_accents: bool },
    Unigram,
}

pub struct Tokenizer {
    algorithm: Algorithm,
    vocabulary: Vocabulary,
    /// The token that opens every text.
    start_token: u32,
    /// The token that closes every text.
    end_token: u32,
    /// The token for what the vocabulary cannot spell.
    unknown_token: u32,
}

impl Tokenizer {
    pub fn read(folder: &Path) -> Result<Self, ModelError> {
        let path = folder.join(TOKENIZER);
        let TokenizerFile { normalizer, model } =
            serde_json::from_str(&read_text(&path)?).map_err(|error| ModelError::damaged(&path, error))?;
        let flag = |name| normalizer.get(name).and_then(Value::as_bool);
        let kind =
            model.kind.as_deref().unwrap_or(if model.unk_id.is_some() { "Unigram" } else { "WordPiece" });
        let (algorithm, specials) = match kind {
            "WordPiece" if normalizer.get("type").is_some_and(|it| it == "BertNormalizer") => {
                let lowercases = flag("lowercase").unwrap_or(true);
                let strips_accents = flag("strip_accents").unwrap_or(lowercases);
                (Algorithm::WordPiece { lowercases, strips_accents }, ["[CLS]", "[SEP]", "[UNK]"])
            }
            "Unigram" => (Algorithm::Unigram, ["<s>", "</s>", "<unk>"]),
            _ => return Err(ModelError::Unsupported(format!("its {kind} tokenizer is not one of BERT's"))),
        };
        let [start_token, end_token, unknown_token] = specials.map(|name| match model.vocab.get(name) {
            Some(piece) => Ok(piece.token),
            None => Err(ModelError::Unsupported(format!("its tokenizer has no {name}"))),
        });
        Ok(Self {
            algorithm,
            start_token: start_token?,
            end_token: end_token?,
            unknown_token: unknown_token?,
            vocabulary: model.vocab,
        })
    }

    /// Returns the tokens of `prefix` and `text` between the marks of start and end, cut to `max_tokens` in all.
    /// `prefix` is the text that some models want before a query or a passage, such as `query: `.
    pub fn encode(&self, prefix: &str, text: &str, max_tokens: usize) -> Vec<u32> {
        let characters = prefix.chars().chain(text.trim_start().chars()).take(max_tokens * MAX_PIECE_CHARS);
        let spaced = match self.algorithm {
            Algorithm::WordPiece { lowercases, strips_accents } => {
                bert_pre_tokenize(characters, lowercases, strips_accents)
            }
            Algorithm::Unigram => sentencepiece_normalize(characters),
        };
        let mut tokens = vec![self.start_token];
        for word in spaced.split_whitespace() {
            if tokens.len() >= max_tokens {
                break;
            }
            tokens.extend(match self.algorithm {
                Algorithm::WordPiece { .. } => {
                    self.word_piece_tokens(word).unwrap_or_else(|| vec![self.unknown_token])
                }
                Algorithm::Unigram => self.unigram_tokens(&format!("▁{word}")),
            });
        }
        // This leaves room for the closing token.
        tokens.truncate(max_tokens.saturating_sub(1));
        tokens.push(self.end_token);
        tokens
    }

    /// WordPiece: takes the longest piece that fits, again and again. Returns `None` for an unknown word.
    fn word_piece_tokens(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().count() > MAX_WORD_CHARS {
            return None;
        }
        let (mut tokens, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let mark = if tokens.is_empty() { "" } else { "##" };
            let mut spelling = format!("{mark}{rest}");
            while self.vocabulary.get(&spelling).is_none() {
                spelling.pop()?;
            }
            tokens.push(self.vocabulary.get(&spelling)?.token);
            // A match of no more than the `##` mark spells nothing, so the word is unknown.
            rest = rest.strip_prefix(spelling.strip_prefix(mark).filter(|it| !it.is_empty())?)?;
        }
        Some(tokens)
    }

    /// Unigram: takes the split whose scores have the highest sum.
    fn unigram_tokens(&self, word: &str) -> Vec<u32> {
        struct Split {
            score: f32,
            last_token: u32,
            /// The character at which the last piece starts.
            last_start: usize,
        }
        let bounds: Vec<usize> = word.char_indices().map(|(offset, _)| offset).chain([word.len()]).collect();
        // `best[n]` is the best split of the word's first `n` characters.
        let mut best = vec![Split { score: 0.0, last_token: self.unknown_token, last_start: 0 }];
        for (end, &end_offset) in bounds.iter().enumerate().skip(1) {
            let splits = (end.saturating_sub(MAX_PIECE_CHARS)..end).rev().filter_map(|start| {
                let (last_token, score) =
                    match self.vocabulary.get(word.get(*bounds.get(start)?..end_offset)?) {
                        Some(piece) => (piece.token, piece.score),
                        None if start + 1 == end => (self.unknown_token, UNKNOWN_SCORE),
                        None => return None,
                    };
                Some(Split { score: best.get(start)?.score + score, last_token, last_start: start })
            });
            let winner = splits.max_by(|a, b| a.score.total_cmp(&b.score));
            best.extend(winner);
        }
        let (mut tokens, mut end) = (Vec::new(), best.len() - 1);
        while let Some(split) = best.get(end).filter(|_| end > 0) {
            tokens.push(split.last_token);
            end = split.last_start;
        }
        tokens.reverse();
        // A run of unknown characters is one token.
        tokens.dedup_by(|a, b| *a == self.unknown_token && *b == self.unknown_token);
        tokens
    }
}

/// Cleans text as BERT does, and puts spaces around each punctuation mark and each Chinese character.
fn bert_pre_tokenize(
    characters: impl Iterator<Item = char>,
    lowercases: bool,
    strips_accents: bool,
) -> String {
    use GeneralCategory::{Control, Format, NonspacingMark, PrivateUse};
    // U+FFFD stands in for bytes that were not valid text.
    let is_noise = |c: char| c == '\u{fffd}' || matches!(c.general_category(), Control | Format | PrivateUse);
    let mut text: String = characters.filter(|&c| matches!(c, '\t' | '\n' | '\r') || !is_noise(c)).collect();
    if strips_accents {
        text = text.nfd().filter(|c| c.general_category() != NonspacingMark).collect();
    }
    if lowercases {
        text = text.chars().flat_map(char::to_lowercase).collect();
    }
    let mut spaced = String::new();
    for c in text.chars() {
        let is_punctuation =
            c.is_ascii_punctuation() || c.general_category_group() == GeneralCategoryGroup::Punctuation;
        let is_chinese =
            matches!(c as u32, 0x3400..=0x4dbf | 0x4e00..=0x9fff | 0xf900..=0xfaff | 0x20000..=0x2fa1f);
        if is_punctuation || is_chinese { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
    }
    spaced
}

/// Cleans text as SentencePiece does by default: NFKC, no control characters, and spaces for invisible marks.
fn sentencepiece_normalize(characters: impl Iterator<Item = char>) -> String {
    // These are the zero-width and direction marks, Unigram's own word mark, the byte-order mark and the stand-in for
    // invalid bytes.
    let is_gap = |c| matches!(c, '\u{200b}'..='\u{200f}' | '▁' | '\u{feff}' | '\u{fffd}');
    let visible = characters.filter(|c| c.is_whitespace() || !c.is_control());
    visible.nfkc().map(|c| if is_gap(c) { ' ' } else { c }).collect()
}
