//! Why the sentence model for search cannot be fetched or used. "The hub" is Hugging Face's, where models come from.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot read {path}: {error}")]
    Unreadable { path: PathBuf, error: io::Error },
    #[error("{path} is damaged: {reason}")]
    Damaged { path: PathBuf, reason: String },
    /// Holds the reason as a clause, such as "its weights are F16 and not F32".
    #[error("memls cannot run this model, as {0}; it runs BERT sentence models such as all-MiniLM-L6-v2")]
    Unsupported(String),
    #[error(
        "{0} holds no model; `[search] model` takes a hub name such as `owner/name`, or a folder with \
         config.json, tokenizer.json and model.safetensors"
    )]
    NotAModel(PathBuf),
    #[error("there is no cache folder to keep a model in; set HOME or XDG_CACHE_HOME")]
    NoCacheFolder,
    #[error("cannot write to {path}: {error}")]
    Unwritable { path: PathBuf, error: io::Error },
    #[error("HF_HUB_OFFLINE is set, so nothing was fetched")]
    Offline,
    #[error("cannot fetch {address}: {reason}")]
    Network { address: String, reason: String },
    #[error("the hub has no {file} for {model}; check `[search] model`")]
    NotOnHub { model: String, file: &'static str },
    /// Holds the model's name.
    #[error("the hub will not give out {0}; check `[search] model`, and HF_TOKEN if the model is private")]
    Denied(String),
    /// Holds the file's name.
    #[error("the hub gave no checksum for {0}, so nothing was kept")]
    NoChecksum(&'static str),
    /// Holds the file's name.
    #[error("{0} does not match its checksum, so nothing was kept; try again")]
    WrongChecksum(&'static str),
}

impl ModelError {
    pub(super) fn damaged(path: &Path, reason: impl Display) -> Self {
        Self::Damaged { path: path.to_owned(), reason: reason.to_string() }
    }
}
