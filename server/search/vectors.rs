//! The vectors of a tree's chunks, at a byte for each dimension.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::chunks::ChunkId;

#[derive(Default, Serialize, Deserialize)]
pub struct Vectors {
    /// The id of the model that made them.
    pub model: u64,
    dimensions: usize,
    /// Where each chunk's values start, and what they are multiplied by.
    places: FxHashMap<ChunkId, (usize, f32)>,
    #[serde(skip)]
    pub values: Vec<u8>,
}

/// A vector of length 1, in the form in which it is compared with many.
pub struct Vector {
    values: Vec<i16>,
    scale: f32,
}

impl Vector {
    pub fn new(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let scale = largest / f32::from(i8::MAX);
        Self { values: values.iter().map(|value| (value / scale).round() as i16).collect(), scale }
    }
}

impl Vectors {
    pub fn new(model: u64) -> Self {
        Self { model, ..Self::default() }
    }

    pub fn has(&self, chunk: ChunkId) -> bool {
        self.places.contains_key(&chunk)
    }

    pub fn add(&mut self, chunk: ChunkId, vector: &Vector) {
        self.dimensions = vector.values.len();
        self.places.insert(chunk, (self.values.len(), vector.scale));
        self.values.extend(vector.values.iter().map(|&value| value as u8));
    }

    fn stored(&self, chunk: ChunkId) -> Option<(&[u8], f32)> {
        let &(start, scale) = self.places.get(&chunk)?;
        Some((self.values.get(start..)?.get(..self.dimensions)?, scale))
    }

    pub fn get(&self, chunk: ChunkId) -> Option<Vector> {
        let (values, scale) = self.stored(chunk)?;
        Some(Vector { values: values.iter().map(|&value| i16::from(value as i8)).collect(), scale })
    }

    pub(super) fn cosine(&self, chunk: ChunkId, other: &Vector) -> Option<f32> {
        let (values, scale) = self.stored(chunk)?;
        let products = values.iter().zip(&other.values).map(|(&a, &b)| i32::from(a as i8) * i32::from(b));
        Some(products.sum::<i32>() as f32 * scale * other.scale)
    }

    /// Forgets the vectors of text that is gone or has become private. Returns true if there were any.
    pub fn keep_only(&mut self, catalog: &Catalog) -> bool {
        let all = catalog.rows.iter().flat_map(|row| row.chunks.iter().copied());
        let wanted: FxHashSet<ChunkId> = all.filter(|&chunk| self.has(chunk)).collect();
        if wanted.len() == self.places.len() {
            return false;
        }
        let mut kept = Self::new(self.model);
        for (chunk, vector) in wanted.into_iter().filter_map(|chunk| Some((chunk, self.get(chunk)?))) {
            kept.add(chunk, &vector);
        }
        *self = kept;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cosine_survives_being_stored_in_bytes() {
        let mut vectors = Vectors::new(1);
        vectors.add(7, &Vector::new(&[0.6, -0.8, 0.0]));
        let cosine = vectors.cosine(7, &Vector::new(&[0.0, 0.6, 0.8])).unwrap();
        assert!((cosine + 0.48).abs() < 0.01, "{cosine}");
        assert_eq!(vectors.cosine(8, &Vector::new(&[1.0])), None);
        assert!(vectors.keep_only(&Catalog::default()) && vectors.values.is_empty());
    }
}
