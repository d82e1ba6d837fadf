//! Reads parts of a `safetensors` file: a length, a JSON table of that length, and then the numbers.
//!
//! The `safetensors` crate needs the whole file in memory, and reading all of it takes longer than answering a search.
//!
//! The length is 8 bytes, little-endian. The table gives each tensor's place among the numbers:
//!
//! ```text
//! {"embeddings.LayerNorm.bias": {"dtype": "F32", "shape": [384], "data_offsets": [0, 1536]}}
//! ```

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::ModelError;

/// A longer table is taken for a sign of another format, and is not read into memory.
const MAX_TABLE_BYTES: u64 = 1 << 24;
/// The size of the length that opens the file.
const LENGTH_BYTES: u64 = 8;
/// The size of an `f32`.
const NUMBER_BYTES: u64 = 4;

/// One item of the table. Every field has a default, as the table also holds `__metadata__`, which has none of them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TensorInfo {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

/// A matrix that is known to lie within the file. A vector is a matrix of one column.
#[derive(Clone, Copy)]
pub struct Tensor {
    /// The offset of its first number in the file.
    start: u64,
    pub rows: usize,
    pub columns: usize,
}

/// An open file of weights. Only its table is kept in memory.
pub struct Weights {
    path: PathBuf,
    file: File,
    table: FxHashMap<String, TensorInfo>,
    numbers_start: u64,
    numbers_bytes: u64,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, ModelError> {
        let unreadable = |error| ModelError::Unreadable { path: path.to_owned(), error };
        let file = File::open(path).map_err(unreadable)?;
        let file_bytes = file.metadata().map_err(unreadable)?.len();
        let mut length = [0; LENGTH_BYTES as usize];
        read_at(&file, &mut length, 0).map_err(unreadable)?;
        let table_bytes = u64::from_le_bytes(length);
        if table_bytes > MAX_TABLE_BYTES || LENGTH_BYTES + table_bytes > file_bytes {
            return Err(ModelError::damaged(path, "it is not in the safetensors format"));
        }
        let mut table = vec![0; table_bytes as usize];
        read_at(&file, &mut table, LENGTH_BYTES).map_err(unreadable)?;
        let table = serde_json::from_slice(&table).map_err(|error| ModelError::damaged(path, error))?;
        let numbers_start = LENGTH_BYTES + table_bytes;
        Ok(Self {
            path: path.to_owned(),
            file,
            table,
            numbers_start,
            numbers_bytes: file_bytes - numbers_start,
        })
    }

    pub fn damaged(&self, reason: impl std::fmt::Display) -> ModelError {
        ModelError::damaged(&self.path, reason)
    }

    /// Finds a tensor of one or two dimensions, which must have this shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, ModelError> {
        // Some models are saved with `bert.` before every name.
        let entry = self.table.get(name).or_else(|| self.table.get(&format!("bert.{name}")));
        let entry = entry.ok_or_else(|| self.damaged(format!("it lacks {name}")))?;
        if entry.dtype != "F32" {
            return Err(ModelError::Unsupported(format!("its weights are {} and not F32", entry.dtype)));
        }
        let (start, end) = entry.data_offsets;
        let bytes = shape.iter().try_fold(NUMBER_BYTES, |bytes, &size| bytes.checked_mul(size as u64));
        if entry.shape != shape || bytes.and_then(|it| it.checked_add(start)) != Some(end) {
            return Err(self.damaged(format!("{name} has the wrong size")));
        }
        if end > self.numbers_bytes {
            return Err(self.damaged("it is cut short"));
        }
        let size = |dimension| shape.get(dimension).copied().unwrap_or(1);
        Ok(Tensor { start: self.numbers_start + start, rows: size(0), columns: size(1) })
    }

    /// Fills `numbers` with the rows from `first_row` on.
    pub fn read_rows(&self, tensor: Tensor, first_row: usize, numbers: &mut [f32]) -> Result<(), ModelError> {
        // Rows past the end are asked for only when a token's id is too large, as with the tokenizer of another model.
        if first_row.saturating_add(numbers.len().div_ceil(tensor.columns)) > tensor.rows {
            return Err(self.damaged("it does not fit the tokenizer"));
        }
        let offset = tensor.start + first_row as u64 * tensor.columns as u64 * NUMBER_BYTES;
        read_at(&self.file, bytemuck::cast_slice_mut(numbers), offset)
            .map_err(|error| ModelError::Unreadable { path: self.path.clone(), error })?;
        if cfg!(target_endian = "big") {
            numbers.iter_mut().for_each(|it| *it = f32::from_bits(it.to_bits().swap_bytes()));
        }
        Ok(())
    }

    pub fn read(&self, tensor: Tensor) -> Result<Vec<f32>, ModelError> {
        let mut numbers = vec![0.0; tensor.rows * tensor.columns];
        self.read_rows(tensor, 0, &mut numbers)?;
        Ok(numbers)
    }
}

/// Uses no shared position in the file, so that threads can read at once.
#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let mut done = 0;
    while let Some(rest) = bytes.get_mut(done..).filter(|rest| !rest.is_empty()) {
        match std::os::windows::fs::FileExt::seek_read(file, rest, offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}
