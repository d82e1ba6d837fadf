//! Makes the folders in which memls keeps its own files.

use std::fs::DirBuilder;
use std::io;
use std::path::Path;

/// Makes a folder that only its owner can open. Any missing folder above it is made private too, as it may be
/// memls's state folder, where the history will keep the private text of notes.
pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
