//! The pieces of words that a model knows. Their spellings share one `String`, as allocating one for each is slow.
//!
//! They are read from `vocab` in Hugging Face's `tokenizer.json`. That is `{"play": 2377, "##ing": 2075}` for a
//! WordPiece tokenizer, and `[["▁play", -9.1], ["ing", -7.4]]` for a Unigram one.

use std::borrow::Cow;
use std::fmt;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

pub struct Piece {
    /// Where its text starts in `Vocabulary::spellings`.
    start: u32,
    end: u32,
    /// The number by which the model knows it.
    pub token: u32,
    /// The logarithm of its likelihood, in a Unigram model.
    pub score: f32,
}

#[derive(Default)]
pub struct Vocabulary {
    spellings: String,
    pieces: Vec<Piece>,
    /// Indexes into `pieces`, by the hash of the spelling.
    index_by_spelling: HashTable<u32>,
}

impl Vocabulary {
    pub fn get(&self, spelling: &str) -> Option<&Piece> {
        let index = self
            .index_by_spelling
            .find(FxBuildHasher.hash_one(spelling), |&it| self.spelling(it) == spelling)?;
        self.pieces.get(*index as usize)
    }

    fn spelling(&self, index: u32) -> &str {
        let piece = self.pieces.get(index as usize);
        piece.and_then(|it| self.spellings.get(it.start as usize..it.end as usize)).unwrap_or_default()
    }

    fn push(&mut self, spelling: &str, token: u32, score: f32) {
        let start = self.spellings.len() as u32;
        self.spellings.push_str(spelling);
        self.pieces.push(Piece { start, end: self.spellings.len() as u32, token, score });
    }

    /// Builds `index_by_spelling`, once all pieces are pushed. Until then `get` finds nothing.
    fn indexed(self) -> Self {
        let hash = |index: &u32| FxBuildHasher.hash_one(self.spelling(*index));
        let mut index_by_spelling = HashTable::with_capacity(self.pieces.len());
        for index in 0..self.pieces.len() as u32 {
            index_by_spelling.insert_unique(hash(&index), index, hash);
        }
        Self { index_by_spelling, ..self }
    }
}

/// A piece's text. It borrows from the file, unless it has a JSON escape.
#[derive(serde::Deserialize)]
struct Spelling<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// WordPiece maps each spelling to its token. Unigram lists spellings and scores in the order of the tokens.
impl<'de> Visitor<'de> for Vocabulary {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a vocabulary")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Spelling(spelling), token)) = map.next_entry()? {
            self.push(&spelling, token, 0.0);
        }
        Ok(self.indexed())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some((Spelling(spelling), score)) = list.next_element()? {
            self.push(&spelling, self.pieces.len() as u32, score);
        }
        Ok(self.indexed())
    }
}
