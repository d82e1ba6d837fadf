//! Text, positions and the readers of YAML and Markdown. Nothing here knows what memory is.
//!
//! - `text`: byte ranges (`Span`), lines, and slicing that cannot panic.
//! - `position`: byte offsets as lines and columns.
//! - `anchors`: the places in a file that a link's `#fragment` can name.
//! - `words`: words, slugs, heading anchors and likeness of spelling.
//! - `dates`: dates as people write them.
//! - `diff`: the differences between two texts.
//! - `paths`: work on paths that does not touch the disk.
//! - `escape`: a user's text made safe for a terminal, a shell, Markdown or a link.
//! - `line_file`: memls's own files that have one value on each line.
//! - `yaml`: reading and writing one YAML value.
//! - `front_matter`: the block of YAML at the top of a note, and its faults.
//! - `markdown`: the links, headings, code and comments of a note's body.
//! - `table`: the rows and cells of a Markdown table.
//! - `shell`: the commands of a shell script.
//! - `shell_wrappers`: the programs that only run another, such as `sudo`.
//! - `document`: a file that is open in the editor, with its tree-sitter tree.

pub mod anchors;
pub mod dates;
pub mod diff;
pub mod document;
pub mod escape;
pub mod front_matter;
pub mod line_file;
pub mod markdown;
pub mod paths;
pub mod position;
pub mod shell;
pub mod shell_wrappers;
pub mod table;
pub mod text;
pub mod words;
pub mod yaml;

pub use text::{Slice, Span};
