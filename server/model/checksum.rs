//! The checksums by which the Hugging Face hub tags its files: a SHA-256 for a large file, and for a small one its id
//! in git. They come in a header such as `ETag: W/"72b987fd805cfa2b58c4c8c952b274a11bfd5a00"`.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};

const GIT_ID_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;

/// Returns the checksum, or the commit's id, that a header's value holds.
pub fn from_header(value: &str) -> Option<String> {
    // `W/` marks a weak ETag.
    let tag = value.trim_start_matches("W/").trim_matches('"');
    let is_checksum =
        matches!(tag.len(), GIT_ID_DIGITS | SHA256_DIGITS) && tag.chars().all(|c| c.is_ascii_hexdigit());
    if is_checksum { Some(tag.to_lowercase()) } else { None }
}

/// Whether the file has the checksum `expected`. Its length tells whether it is a SHA-256 or a git id, which is a
/// SHA-1.
pub fn matches(path: &Path, expected: &str) -> io::Result<bool> {
    let file = File::open(path)?;
    let mut hash = Context::new(&SHA256);
    if expected.len() == GIT_ID_DIGITS {
        hash = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
        // Git hashes a file with this header before it.
        hash.update(format!("blob {}\0", file.metadata()?.len()).as_bytes());
    }
    let mut reader = BufReader::new(file);
    while let bytes @ [_, ..] = reader.fill_buf()? {
        hash.update(bytes);
        let count = bytes.len();
        reader.consume(count);
    }
    Ok(hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == expected)
}
