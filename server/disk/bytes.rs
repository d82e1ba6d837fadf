//! Questions about files that need not be text, or may be too large to read whole. All are asked of the saved file,
//! and never of an editor's buffer.

use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use super::{Disk, ReadError, open};

impl Disk {
    /// Returns the first bytes of a file as text. The last line may be cut short. `None` if it cannot be read.
    pub fn read_start_lossy(&self, path: &Path, max_bytes: u64) -> Option<String> {
        let mut bytes = Vec::new();
        let (file, _size) = open(path).ok()?;
        file.take(max_bytes).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Opens a file for a caller that streams it.
    pub fn open_saved(&self, path: &Path) -> Result<fs::File, ReadError> {
        open(path).map(|(file, _size)| file)
    }

    /// Whether both files can be read, and are the same byte for byte.
    pub fn have_same_bytes(&self, first: &Path, second: &Path) -> bool {
        let compare = || -> Result<bool, ReadError> {
            let (first, first_size) = open(first)?;
            let (second, second_size) = open(second)?;
            Ok(first_size == second_size && are_equal(BufReader::new(first), BufReader::new(second))?)
        };
        compare().unwrap_or(false)
    }

    /// Whether the system says that nothing is at `path`. Any other error, such as a denied permission, gives false.
    pub fn is_missing(&self, path: &Path) -> bool {
        fs::symlink_metadata(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }
}

/// Compares only as far as the shorter one goes, so the caller checks the sizes first.
fn are_equal(first: impl BufRead, second: impl BufRead) -> io::Result<bool> {
    for (one, other) in first.bytes().zip(second.bytes()) {
        if one? != other? {
            return Ok(false);
        }
    }
    Ok(true)
}
