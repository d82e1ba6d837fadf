//! The vectors of a tree's passages, at a byte for each dimension.
//!
//! The sentence model turns a text into a vector, and the cosine of two says how near they are in meaning. Each value
//! is rounded to a signed byte, and one `scale` for each vector turns its bytes back into the values.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// A hash of the text that a vector was made from. The same text has the same id in every file and tree.
pub type VectorId = u64;

#[derive(Default, Serialize, Deserialize)]
pub struct Vectors {
    /// The id of the model that made them.
    pub model: u64,
    /// The cosine that the model gives unrelated texts. `Vectors::cosine` rescales its result so that this becomes 0.
    /// `None` until it is measured.
    pub floor: Option<f32>,
    slots: FxHashMap<VectorId, Slot>,
    /// All the vectors, end to end. The cache writes them as raw bytes beside the serialized fields.
    #[serde(skip)]
    pub values: Vec<u8>,
}

/// Where a vector lies in `Vectors::values`.
#[derive(Serialize, Deserialize)]
struct Slot {
    start: usize,
    len: usize,
    /// What its values are multiplied by.
    scale: f32,
}

/// One vector outside the store, such as a query's. `values` times `scale` has length 1. Each value fits a signed byte,
/// though it is held as an `i16`. `values` is empty if the model cannot read the text.
#[derive(Default)]
pub struct Vector {
    values: Vec<i16>,
    scale: f32,
}

impl Vector {
    /// Returns the direction of the mean of `parts`, rounded so that its largest value just fits a signed byte.
    pub fn mean_of(parts: &[Vec<f32>]) -> Self {
        let mut sum = vec![0.0; parts.first().map_or(0, Vec::len)];
        for part in parts {
            sum.iter_mut().zip(part).for_each(|(total, value)| *total += value);
        }
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        let step = sum.iter().fold(0.0, |largest, value| value.abs().max(largest)) / f32::from(i8::MAX);
        Self { values: sum.iter().map(|value| (value / step).round() as i16).collect(), scale: step / length }
    }

    /// Returns the plain cosine, with no `floor` taken off as in `Vectors::cosine`.
    /// `None` if either vector is empty, or their dimensions differ, as they may between models.
    pub(super) fn cosine(&self, other: &Self) -> Option<f32> {
        let products = self.values.iter().zip(&other.values).map(|(&a, &b)| i32::from(a) * i32::from(b));
        let are_comparable = !self.values.is_empty() && self.values.len() == other.values.len();
        are_comparable.then(|| products.sum::<i32>() as f32 * (self.scale * other.scale))
    }

    /// Returns a bit for the sign of each of the first 384 values, which are all that the default model gives. The
    /// closer two vectors, the fewer of these differ.
    pub(super) fn signs(&self) -> [u64; 6] {
        let mut signs = [0; 6];
        for (bits, values) in signs.iter_mut().zip(self.values.chunks(64)) {
            *bits = values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value > 0));
        }
        signs
    }
}

/// Multiplies stored values, which are signed bytes, with as many of a `Vector`'s.
fn dot_product(stored: &[u8], values: &[i16]) -> i32 {
    /// With runs of a fixed length, the compiler uses wider instructions, which more than doubles the speed.
    const RUN: usize = 32;
    let sum = |stored: &[u8], values: &[i16]| -> i32 {
        stored.iter().zip(values).map(|(&a, &b)| i32::from(a as i8) * i32::from(b)).sum()
    };
    let (stored_runs, stored_rest) = stored.as_chunks::<RUN>();
    let (runs, rest) = values.as_chunks::<RUN>();
    stored_runs.iter().zip(runs).map(|(a, b)| sum(a, b)).sum::<i32>() + sum(stored_rest, rest)
}

impl Vectors {
    pub fn new(model: u64) -> Self {
        Self { model, ..Self::default() }
    }

    pub fn has(&self, id: VectorId) -> bool {
        self.slots.contains_key(&id)
    }

    pub fn add(&mut self, id: VectorId, vector: &Vector) {
        self.slots
            .insert(id, Slot { start: self.values.len(), len: vector.values.len(), scale: vector.scale });
        self.values.extend(vector.values.iter().map(|&value| value as u8));
    }

    /// Returns the vector's bytes and its scale.
    fn stored(&self, id: VectorId) -> Option<(&[u8], f32)> {
        let &Slot { start, len, scale } = self.slots.get(&id)?;
        Some((self.values.get(start..)?.get(..len)?, scale))
    }

    pub fn get(&self, id: VectorId) -> Option<Vector> {
        let (values, scale) = self.stored(id)?;
        Some(Vector { values: values.iter().map(|&value| i16::from(value as i8)).collect(), scale })
    }

    /// Returns how alike the stored vector `id` and `other` are: about 0 for unrelated texts, and 1 for the same text.
    /// `None` if `id` is not stored, either vector is empty, or their dimensions differ.
    pub fn cosine(&self, id: VectorId, other: &Vector) -> Option<f32> {
        let (values, scale) =
            self.stored(id).filter(|(values, _)| !values.is_empty() && values.len() == other.values.len())?;
        let cosine = dot_product(values, &other.values) as f32 * scale * other.scale;
        let floor = self.floor.unwrap_or(0.0);
        Some((cosine - floor) / (1.0 - floor))
    }

    /// Copies those of `wanted` that `other` has and this lacks.
    pub fn copy_from(&mut self, other: &Self, wanted: &FxHashSet<VectorId>) {
        self.floor = self.floor.or(other.floor);
        for &id in wanted {
            if let Some((values, scale)) = other.stored(id).filter(|_| !self.has(id)) {
                self.slots.insert(id, Slot { start: self.values.len(), len: values.len(), scale });
                self.values.extend_from_slice(values);
            }
        }
    }

    /// Drops the vectors that are not in `wanted`, as their text is gone or has become private. Returns whether any
    /// were dropped.
    pub fn keep_only(&mut self, wanted: &FxHashSet<VectorId>) -> bool {
        let count_before = self.slots.len();
        self.slots.retain(|id, slot| {
            wanted.contains(id) && slot.start.saturating_add(slot.len) <= self.values.len()
        });
        if self.slots.len() == count_before {
            return false;
        }
        // The vectors that stay close the gaps in place, as a copy of several megabytes would take longer.
        let mut slots: Vec<&mut Slot> = self.slots.values_mut().collect();
        slots.sort_unstable_by_key(|slot| slot.start);
        let mut end = 0;
        for slot in slots {
            // Slots overlap only in a damaged cache, where this keeps the copy within bounds.
            let start = end.min(slot.start);
            self.values.copy_within(slot.start..slot.start + slot.len, start);
            slot.start = start;
            end = end.max(start + slot.len);
        }
        self.values.truncate(end);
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
        assert!(vectors.keep_only(&FxHashSet::default()) && vectors.values.is_empty());
    }

    #[test]
    fn the_vectors_that_are_kept_stay_the_same_and_the_bytes_of_the_others_go() {
        let vector = |id: u64| Vector::mean_of(&[vec![1.0, id as f32, -2.0]]);
        let mut vectors = Vectors::new(0);
        (0..6).for_each(|id| vectors.add(id, &vector(id)));
        let wanted = FxHashSet::from_iter([1, 2, 5]);
        assert!(vectors.keep_only(&wanted) && !vectors.keep_only(&wanted));
        assert_eq!(vectors.values.len(), 3 * wanted.len());
        for id in 0..6 {
            let expected = wanted.contains(&id).then(|| vector(id).values);
            assert_eq!(vectors.get(id).map(|kept| kept.values), expected);
        }
    }
}
