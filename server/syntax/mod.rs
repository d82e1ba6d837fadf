//! Text, positions and the readers of YAML and Markdown. Nothing here knows what memory is.

pub mod dates;
pub mod document;
pub mod escape;
pub mod front_matter;
pub mod markdown;
pub mod paths;
pub mod position;
pub mod shell;
pub mod table;
pub mod text;
pub mod words;
pub mod yaml;

pub use text::{Slice, Span};
