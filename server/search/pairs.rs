//! Finds the pairs of vectors that are close, for the review's list of notes on one subject, and compares
//! the passages of such notes.
//!
//! Each vector stands for a note's meaning. Its *signs* are one bit for each of its first 384 values, set if the value
//! is positive. The closer two vectors are, the fewer of their signs differ.

use rayon::prelude::*;

use super::passages;
use super::searcher::Searcher;
use super::vectors::Vector;
use crate::note::Note;
use crate::syntax::Span;

/// How many of a vector's nearest neighbours, judged by their signs, are compared in full.
const MAX_COMPARED: usize = 12;

#[derive(Debug, PartialEq)]
pub struct Pair {
    /// The positions of the two notes' vectors in the slice given to `close_pairs`, the lower first.
    pub notes: [usize; 2],
    pub cosine: f32,
}

/// Returns the pairs whose cosine is `min_cosine` or more, the closest first. `floor` is the cosine that the model gives
/// unrelated texts, and each cosine is rescaled so that `floor` counts as 0.
///
/// Each vector is compared with every other by their signs, which takes a few instructions. The cosine takes hundreds,
/// so it is computed only for a vector's `MAX_COMPARED` nearest neighbours.
pub fn close_pairs(vectors: &[Vector], floor: f32, min_cosine: f32) -> Vec<Pair> {
    let signs: Vec<[u64; 6]> = vectors.iter().map(Vector::signs).collect();
    let neighbours_of = |(position, (vector, own)): (usize, (&Vector, &[u64; 6]))| {
        // Each entry is the number of signs that differ and the other vector's position. The nearest comes first.
        let mut nearest = [(u32::MAX, usize::MAX); MAX_COMPARED];
        for (other, theirs) in signs.iter().enumerate() {
            let distance = own.iter().zip(theirs).map(|(a, b)| (a ^ b).count_ones()).sum();
            let [.., farthest] = &mut nearest;
            let (farthest_distance, _) = *farthest;
            if distance < farthest_distance && other != position {
                *farthest = (distance, other);
                nearest.sort_unstable();
            }
        }
        let measured = nearest
            .into_iter()
            .filter_map(|(_, other)| Some((other, cosine_above(floor, vector, vectors.get(other)?)?)));
        measured.filter(|(_, cosine)| *cosine >= min_cosine).collect::<Vec<_>>()
    };
    let neighbours: Vec<_> = vectors.par_iter().zip(&signs).enumerate().map(neighbours_of).collect();
    let mut pairs = Vec::new();
    for (position, close) in neighbours.iter().enumerate() {
        for &(other, cosine) in close {
            pairs.push(Pair { notes: [position.min(other), position.max(other)], cosine });
        }
    }
    pairs.sort_by(|a, b| b.cosine.total_cmp(&a.cosine).then(a.notes.cmp(&b.notes)));
    pairs.dedup_by_key(|pair| pair.notes);
    pairs
}

/// Returns the cosine, rescaled so that `floor` counts as 0.
fn cosine_above(floor: f32, a: &Vector, b: &Vector) -> Option<f32> {
    Some((a.cosine(b)? - floor) / (1.0 - floor))
}

/// A passage of a note, with its vector.
pub struct EmbeddedPassage {
    pub span: Span,
    vector: Vector,
    floor: f32,
}

impl EmbeddedPassage {
    /// Returns how alike the two are in meaning: about 0 for unrelated texts, and 1 for the same text.
    pub fn cosine(&self, other: &Self) -> f32 {
        cosine_above(self.floor, &self.vector, &other.vector).unwrap_or(0.0)
    }
}

impl Searcher {
    /// Returns the passages of the note that have text for the model. `None` if one of them has no vector yet, or if
    /// the note has changed since it was indexed.
    pub fn embedded_passages(&self, note: &Note) -> Option<Vec<EmbeddedPassage>> {
        let (tree, file) = self.file_at(&note.path).filter(|(_, file)| file.mask(note).is_some())?;
        let vectors = tree.vectors()?;
        let floor = vectors.floor?;
        let document = file.documents.first()?;
        let mut embedded = Vec::new();
        for (passage, indexed) in passages::split(note, document.span(note)).iter().zip(&document.passages) {
            if let Some(id) = indexed.vector {
                embedded.push(EmbeddedPassage { span: passage.span, vector: vectors.get(id)?, floor });
            }
        }
        Some(embedded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_few_close_pairs_among_many_are_found_once() {
        let noise = |seed: u64| -> Vec<f32> {
            let hash = |at: u64| xxhash_rust::xxh3::xxh3_64_with_seed(&at.to_le_bytes(), seed);
            (0..384).map(|at| (hash(at) % 2001) as f32 - 1000.0).collect()
        };
        let mut vectors: Vec<Vector> = (0..200).map(|seed| Vector::mean_of(&[noise(seed)])).collect();
        vectors.push(Vector::mean_of(&[noise(7), noise(7), noise(900)]));
        vectors.push(Vector::mean_of(&[noise(150)]));
        vectors.extend([Vector::default(), Vector::default()]);
        let found: Vec<_> = close_pairs(&vectors, 0.0, 0.75).iter().map(|it| it.notes).collect();
        assert_eq!(found, [[150, 201], [7, 200]]);
    }
}
