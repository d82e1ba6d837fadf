//! The vectors of a tree's passages, at a byte for each dimension.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::embedding_text::GistId;

#[derive(Default, Serialize, Deserialize)]
pub struct Vectors {
    /// The id of the model that made them.
    pub model: u64,
    /// The cosine that the model gives unrelated texts, which counts as 0. `None` until it is measured.
    pub floor: Option<f32>,
    /// Where each vector's values start, how many there are, and what they are multiplied by.
    places: FxHashMap<GistId, (usize, usize, f32)>,
    #[serde(skip)]
    pub values: Vec<u8>,
}

/// A vector of length 1, in the form in which it is compared with many. It is empty if the model cannot read the text.
#[derive(Default)]
pub struct Vector {
    values: Vec<i16>,
    scale: f32,
}

impl Vector {
    /// Returns the direction of the mean of `parts`.
    pub fn mean_of(parts: &[Vec<f32>]) -> Self {
        let mut sum = vec![0.0; parts.first().map_or(0, Vec::len)];
        for part in parts {
            sum.iter_mut().zip(part).for_each(|(total, value)| *total += value);
        }
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        let step = sum.iter().fold(0.0, |largest, value| value.abs().max(largest)) / f32::from(i8::MAX);
        Self { values: sum.iter().map(|value| (value / step).round() as i16).collect(), scale: step / length }
    }

    /// Returns `None` if either is empty, or they are from different models.
    pub(super) fn cosine(&self, other: &Self) -> Option<f32> {
        let products = self.values.iter().zip(&other.values).map(|(&a, &b)| i32::from(a) * i32::from(b));
        let are_comparable = !self.values.is_empty() && self.values.len() == other.values.len();
        are_comparable.then(|| products.sum::<i32>() as f32 * (self.scale * other.scale))
    }

    /// Returns a bit for the sign of each of the first values. The closer two vectors, the fewer of these differ.
    pub(super) fn signs(&self) -> [u64; 6] {
        let mut signs = [0; 6];
        for (bits, values) in signs.iter_mut().zip(self.values.chunks(64)) {
            *bits = values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value > 0));
        }
        signs
    }
}

impl Vectors {
    pub fn new(model: u64) -> Self {
        Self { model, ..Self::default() }
    }

    pub fn has(&self, gist: GistId) -> bool {
        self.places.contains_key(&gist)
    }

    pub fn add(&mut self, gist: GistId, vector: &Vector) {
        self.places.insert(gist, (self.values.len(), vector.values.len(), vector.scale));
        self.values.extend(vector.values.iter().map(|&value| value as u8));
    }

    fn stored(&self, gist: GistId) -> Option<(&[u8], f32)> {
        let &(start, count, scale) = self.places.get(&gist)?;
        Some((self.values.get(start..)?.get(..count)?, scale))
    }

    pub fn get(&self, gist: GistId) -> Option<Vector> {
        let (values, scale) = self.stored(gist)?;
        Some(Vector { values: values.iter().map(|&value| i16::from(value as i8)).collect(), scale })
    }

    /// Returns how alike the two are: about 0 for unrelated texts, and 1 for the same. `None` if either is unknown.
    pub fn cosine(&self, gist: GistId, other: &Vector) -> Option<f32> {
        let (values, scale) =
            self.stored(gist).filter(|(it, _)| !it.is_empty() && it.len() == other.values.len())?;
        let products = values.iter().zip(&other.values).map(|(&a, &b)| i32::from(a as i8) * i32::from(b));
        let (cosine, floor) = (products.sum::<i32>() as f32 * scale * other.scale, self.floor.unwrap_or(0.0));
        Some((cosine - floor) / (1.0 - floor))
    }

    /// Forgets the vectors of text that is gone or has become private. Returns true if there were any.
    pub fn keep_only(&mut self, catalog: &Catalog) -> bool {
        let wanted: FxHashSet<GistId> =
            catalog.rows.iter().map(|row| row.gist).filter(|&it| self.has(it)).collect();
        if wanted.len() == self.places.len() {
            return false;
        }
        let mut kept = Self { floor: self.floor, ..Self::new(self.model) };
        for (gist, vector) in wanted.into_iter().filter_map(|gist| Some((gist, self.get(gist)?))) {
            kept.add(gist, &vector);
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
        let (mut vectors, question) = (Vectors::new(1), Vector::mean_of(&[vec![0.0, 0.6, 0.8]]));
        vectors.add(7, &Vector::mean_of(&[vec![0.6, 0.0, 0.0], vec![0.0, -0.8, 0.0]]));
        let cosine = vectors.cosine(7, &question).unwrap();
        assert!((cosine + 0.48).abs() < 0.01, "{cosine}");
        vectors.add(8, &Vector::default());
        assert_eq!([vectors.cosine(8, &question), vectors.cosine(9, &question)], [None, None]);
        assert!(vectors.keep_only(&Catalog::default()) && vectors.values.is_empty());
    }
}
