//! Finds the pairs of vectors that are close, for the review's list of notes on one subject.
//!
//! Each vector stands for a note's meaning. Its *signs* are one bit for each of its first 384 values, set if the value
//! is positive. The closer two vectors are, the fewer of their signs differ.

use rayon::prelude::*;

use super::vectors::Vector;

/// How many of a vector's nearest neighbours, judged by their signs, are compared in full.
const MAX_COMPARED: usize = 12;

#[derive(Debug, PartialEq)]
pub struct Pair {
    /// The positions of the two notes' vectors in the slice given to `close_pairs`, the lower first.
    pub notes: [usize; 2],
    pub cosine: f32,
    /// How many close neighbours one of the two notes has, whichever has more. It is 1 if they have only each other.
    pub crowd: usize,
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
        let measured = nearest.into_iter().filter_map(|(_, other)| {
            Some((other, (vector.cosine(vectors.get(other)?)? - floor) / (1.0 - floor)))
        });
        measured.filter(|(_, cosine)| *cosine >= min_cosine).collect::<Vec<_>>()
    };
    let neighbours: Vec<_> = vectors.par_iter().zip(&signs).enumerate().map(neighbours_of).collect();
    let mut pairs = Vec::new();
    for (position, close) in neighbours.iter().enumerate() {
        for &(other, cosine) in close {
            let crowd = close.len().max(neighbours.get(other).map_or(0, Vec::len));
            pairs.push(Pair { notes: [position.min(other), position.max(other)], cosine, crowd });
        }
    }
    pairs.sort_by(|a, b| b.cosine.total_cmp(&a.cosine).then(a.notes.cmp(&b.notes)));
    pairs.dedup_by_key(|pair| pair.notes);
    pairs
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
        let found: Vec<_> = close_pairs(&vectors, 0.0, 0.75).iter().map(|it| (it.notes, it.crowd)).collect();
        assert_eq!(found, [([150, 201], 1), ([7, 200], 1)]);
    }
}
