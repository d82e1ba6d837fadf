//! Streams the lines of a transcript, which may be hundreds of megabytes long and still growing.
//!
//! Most of a transcript is tools' output. A `Bookmark` has the offsets of the few lines that are needed again, such as
//! those with a message, a command or a secret, and the offset where the reading stopped. The next reading takes those
//! lines, and goes on from that offset.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use ruzstd::decoding::StreamingDecoder;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::disk::Disk;
use crate::syntax::paths::name_of;

/// A longer line is skipped. A prompt's line may hold several pasted images.
pub(super) const MAX_LINE_BYTES: usize = 16 * 1024 * 1024;
const BUFFER_BYTES: usize = 32 * 1024;

/// The default bookmark has no lines, and stands at the start of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Bookmark {
    kept_lines: Vec<Range<u64>>,
    /// A hash of those lines, which shows whether the file has only grown since.
    checksum: u64,
    /// The end of the last whole line that was read.
    end: u64,
}

impl Bookmark {
    /// Returns a bookmark that skips all before `offset`. If `offset` is within a line, the rest of that line is given
    /// as a line, which a transcript's reader does not recognise and so skips.
    pub fn at(offset: u64) -> Self {
        Self { end: offset, ..Self::default() }
    }
}

pub(super) struct Lines {
    /// The bookmark's lines that `next_line` has yet to return. They are in reverse order, so `pop` gives the next.
    bookmarked: Vec<Vec<u8>>,
    source: Box<dyn BufRead>,
    /// The byte that ends a line.
    delimiter: u8,
    line: Vec<u8>,
    /// Where `line` lies in the file. `None` if it is from `bookmarked`, or has no line ending yet.
    line_range: Option<Range<u64>>,
    bookmark: Bookmark,
    /// Whether a later reading can start at an offset. It cannot in a compressed file, a `.json` file or a stream.
    can_resume: bool,
}

impl Lines {
    /// Opens the file at `bookmark`, or at its start if the file has been rewritten since.
    pub fn open(disk: &Disk, path: &Path, bookmark: &Bookmark) -> io::Result<Self> {
        let mut file = disk.open_saved(path).map_err(io::Error::other)?;
        if name_of(path).ends_with(".zst") {
            let decoder = StreamingDecoder::new(BufReader::new(file)).map_err(io::Error::other)?;
            return Ok(Self::of_stream(decoder));
        }
        if name_of(path).ends_with(".json") {
            // Such a file is one JSON value over many lines. JSON has no NUL, so this gives it as a single line.
            return Ok(Self { delimiter: 0, ..Self::of_stream(file) });
        }
        let (bookmarked, bookmark) = match kept_lines(&mut file, bookmark) {
            Some(lines) => (lines.into_iter().rev().collect(), bookmark.clone()),
            None => (Vec::new(), Bookmark::default()),
        };
        file.seek(SeekFrom::Start(bookmark.end))?;
        Ok(Self { bookmarked, bookmark, can_resume: true, ..Self::of_stream(file) })
    }

    pub fn of_stream(stream: impl Read + 'static) -> Self {
        Self {
            bookmarked: Vec::new(),
            source: Box::new(BufReader::with_capacity(BUFFER_BYTES, stream)),
            delimiter: b'\n',
            line: Vec::new(),
            line_range: None,
            bookmark: Bookmark::default(),
            can_resume: false,
        }
    }

    /// Returns the next line, which is empty if it is too long. An error of the disk counts as the end of the file.
    pub fn next_line(&mut self) -> Option<&[u8]> {
        self.line_range = None;
        if let Some(line) = self.bookmarked.pop() {
            self.line = line;
            return Some(&self.line);
        }
        self.line.clear();
        let mut limited = self.source.by_ref().take(MAX_LINE_BYTES as u64);
        let length = limited.read_until(self.delimiter, &mut self.line).ok().filter(|length| *length > 0)?;
        let start = self.bookmark.end;
        if self.line.last() == Some(&self.delimiter) {
            self.bookmark.end += length as u64;
            self.line_range = Some(start..self.bookmark.end);
        } else if length == MAX_LINE_BYTES {
            self.bookmark.end += (length + self.source.skip_until(self.delimiter).ok()?) as u64;
            self.line.clear();
        } else {
            // The host is still writing this line. Its other half must not be taken for a line of its own.
            self.source = Box::new(io::empty());
        }
        Some(&self.line)
    }

    /// Whether the last line may be only the first part of one that the host is still writing.
    pub fn may_be_half_written(&self) -> bool {
        self.can_resume && !self.line.is_empty() && self.line.last() != Some(&self.delimiter)
    }

    /// Adds the line that `next_line` last returned to the bookmark, so that later readings get that line too.
    pub fn keep_line(&mut self) {
        if let Some(range) = self.line_range.take() {
            self.bookmark.kept_lines.push(range);
            self.bookmark.checksum = xxh3_64_with_seed(&self.line, self.bookmark.checksum);
        }
    }

    pub fn into_bookmark(self) -> Bookmark {
        if self.can_resume { self.bookmark } else { Bookmark::default() }
    }
}

/// Reads the bookmark's lines. Returns `None` if they have changed, or the file has become shorter.
fn kept_lines(file: &mut (impl Read + Seek), bookmark: &Bookmark) -> Option<Vec<Vec<u8>>> {
    if file.seek(SeekFrom::End(0)).ok()? < bookmark.end {
        return None;
    }
    let mut lines = Vec::with_capacity(bookmark.kept_lines.len());
    let mut checksum = 0;
    for range in &bookmark.kept_lines {
        let length = usize::try_from(range.end.checked_sub(range.start)?).ok()?;
        let mut line = vec![0; length.min(MAX_LINE_BYTES)];
        file.seek(SeekFrom::Start(range.start)).ok()?;
        file.read_exact(&mut line).ok()?;
        checksum = xxh3_64_with_seed(&line, checksum);
        lines.push(line);
    }
    if checksum == bookmark.checksum { Some(lines) } else { None }
}
