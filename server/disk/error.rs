//! Why a file has no text that memls can use.

use std::io;
use std::string::FromUtf8Error;
use std::sync::Arc;

use crate::syntax::front_matter::LimitError;

/// Each message is a clause that follows the file's name in a longer one. An `io::Error` is in an `Arc` so that this
/// can be cloned.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it is over 32 MiB")]
    TooLarge,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is a link to nothing")]
    DanglingLink,
    #[error("git-crypt has encrypted it")]
    Encrypted,
    /// Holds the line of the first invalid byte, counted from 1.
    #[error("it is not UTF-8 (line {0})")]
    NotUtf8(usize),
    #[error("it cannot be read ({0})")]
    File(Arc<io::Error>),
    #[error("the folder cannot be read ({0})")]
    Folder(Arc<io::Error>),
    /// Its front matter is too large or too deep to hand to a YAML parser.
    #[error(transparent)]
    FrontMatter(#[from] LimitError),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::File(error.into())
    }
}

impl From<FromUtf8Error> for ReadError {
    fn from(error: FromUtf8Error) -> Self {
        if error.as_bytes().starts_with(b"\0GITCRYPT\0") {
            return Self::Encrypted;
        }
        let valid = error.as_bytes().iter().take(error.utf8_error().valid_up_to());
        Self::NotUtf8(valid.filter(|&&byte| byte == b'\n').count() + 1)
    }
}
