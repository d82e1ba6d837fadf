//! The model for search by meaning: finding it, fetching it, and turning text into vectors.
//!
//! A hook runs in a fresh process, so what counts is the time from nothing to one vector. Loading therefore
//! reads only the settings, the vocabulary and the table of the weights. The weights stay in their file.
//!
//! - `files` finds the model that the settings name.
//! - `hub` downloads its files, `retry` tries that again, and `checksum` checks them.
//! - `store` adds it to the cache folder, or removes it.
//! - `config` reads its shape.
//! - `tokenizer` turns text into tokens.
//! - `vocabulary` holds the pieces of words that tokens stand for.
//! - `weights` reads the file of numbers.
//! - `encoder` turns tokens into a vector.
//! - `quantize` does the encoder's multiplications in 8 bits.
//! - `error` says what can go wrong.
#![allow(clippy::disallowed_methods, reason = "a model's files are no notes, and memls's own to write")]

mod checksum;
mod config;
mod encoder;
mod error;
mod files;
mod hub;
mod quantize;
mod retry;
mod store;
#[cfg(test)]
mod tests;
#[cfg(test)]
#[path = "../../tests/binary/tiny_model.rs"]
pub mod tiny_model;
mod tokenizer;
mod vocabulary;
mod weights;

use std::path::Path;

use rayon::prelude::*;

use config::Config;
use encoder::Encoder;
pub use error::ModelError;
pub use files::{ModelFiles, ModelSource};
pub use store::{fetch, remove};
use tokenizer::Tokenizer;

/// A query is cut to this many tokens, as someone waits for it and its time grows with its length.
const MAX_QUERY_TOKENS: usize = 128;
/// Passages are encoded in batches, each of which reads the weights once. A batch is full at this many tokens.
const BATCH_TOKENS: usize = 384;

pub struct Model {
    config: Config,
    tokenizer: Tokenizer,
    encoder: Encoder,
}

impl Model {
    fn open(folder: &Path) -> Result<Self, ModelError> {
        let config = Config::read(folder)?;
        let (tokenizer, encoder) = rayon::join(|| Tokenizer::read(folder), || Encoder::open(folder, &config));
        Ok(Self { tokenizer: tokenizer?, encoder: encoder?, config })
    }

    /// Whether the text's vector would mean anything. To an English model, any two Chinese or Russian texts are alike.
    pub fn can_read(&self, text: &str) -> bool {
        /// The end of Unicode's block Latin Extended-B.
        const LAST_LATIN: char = '\u{24f}';
        const MIN_MULTILINGUAL_WORDS: usize = 100_000;
        let letters = || text.chars().filter(|c| c.is_alphabetic());
        // At most a fifth of the letters are of another script. A model for many languages is known by its large
        // vocabulary.
        let is_latin = letters().filter(|&c| c > LAST_LATIN).count() * 5 <= letters().count();
        is_latin || self.config.shape.vocabulary_size >= MIN_MULTILINGUAL_WORDS
    }

    /// Returns the floor of similarity: the cosine that this model gives two texts with nothing in common. It is 0 for
    /// most models, but about 0.7 for some.
    pub fn floor(&self) -> Result<f32, ModelError> {
        /// A cosine up to this between the two unrelated sample texts is mere chance, and the floor is then 0.
        const CHANCE: f32 = 0.2;
        let question = self.embed_query("Why does the nightly build fail on the second run?")?;
        let passage = self.embed_passages(&["Soak the lentils, then simmer them with cumin."])?.concat();
        let cosine: f32 = question.iter().zip(passage).map(|(a, b)| a * b).sum();
        // The cap leaves some room between the floor and a perfect match.
        Ok(if cosine > CHANCE { cosine.min(0.95) } else { 0.0 })
    }

    /// Returns a vector of length 1 for a question. Only the start of a long text counts.
    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>, ModelError> {
        let max_tokens = self.config.max_tokens.min(MAX_QUERY_TOKENS);
        // Some models were trained with a fixed text, such as `query: `, before each question.
        let tokens = self.tokenizer.encode(&self.config.query_prefix, text, max_tokens);
        let unpooled = self.unpooled_tokens(&self.config.query_prefix);
        // `rayon::scope` runs the encoder on a thread of rayon's pool. Called from outside the pool, each of the
        // encoder's parallel steps would put the calling thread to sleep and wake it again.
        let mut vectors = rayon::scope(|_| self.encoder.embed(&[tokens], unpooled))?;
        Ok(vectors.pop().unwrap_or_default())
    }

    /// Returns a vector of length 1 for each text, using every core. No vector depends on the other texts.
    pub fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
        let mut batches: Vec<Vec<Vec<u32>>> = Vec::new();
        for text in texts {
            let tokens = self.tokenizer.encode(&self.config.passage_prefix, text, self.config.max_tokens);
            match batches.last_mut() {
                Some(batch) if batch.iter().map(Vec::len).sum::<usize>() < BATCH_TOKENS => batch.push(tokens),
                _ => batches.push(vec![tokens]),
            }
        }
        let unpooled = self.unpooled_tokens(&self.config.passage_prefix);
        let vectors: Result<Vec<_>, _> =
            batches.par_iter().map(|batch| self.encoder.embed(batch, unpooled)).collect();
        Ok(vectors?.into_iter().flatten().collect())
    }

    /// A text's vector is the mean of its tokens' vectors, and some models leave the prefix out of that mean. Returns
    /// how many tokens to leave out at the start of a text that has `prefix`.
    fn unpooled_tokens(&self, prefix: &str) -> usize {
        if self.config.pools_prefix || prefix.is_empty() {
            return 0;
        }
        // The opening token counts as part of the prefix, and the closing token does not.
        self.tokenizer.encode(prefix, "", self.config.max_tokens).len().saturating_sub(1)
    }
}
