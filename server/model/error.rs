//! Why a model cannot be fetched or used.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot read {0}: {1}")]
    Unreadable(PathBuf, io::Error),
    #[error("{0} is damaged: {1}")]
    Damaged(PathBuf, String),
    #[error("memls cannot run this model, as {0}; it runs BERT sentence models such as all-MiniLM-L6-v2")]
    Unsupported(String),
    #[error(
        "{0} holds no model; `[search] model` takes a hub name such as `owner/name`, or a folder with \
         config.json, tokenizer.json and model.safetensors"
    )]
    NotAModel(PathBuf),
    #[error("there is no cache folder to keep a model in; set HOME or XDG_CACHE_HOME")]
    NoCacheFolder,
    #[error("cannot write to {0}: {1}")]
    Unwritable(PathBuf, io::Error),
    #[error("HF_HUB_OFFLINE is set, so nothing was fetched")]
    Offline,
    #[error("cannot fetch {0}: {1}")]
    Network(String, String),
    #[error("the hub has no {1} for {0}; check `[search] model`")]
    NotOnHub(String, &'static str),
    #[error("the hub will not give out {0}; check `[search] model`, and HF_TOKEN if the model is private")]
    Denied(String),
    #[error("the hub gave no checksum for {0}, so nothing was kept")]
    NoChecksum(&'static str),
    #[error("{0} does not match its checksum, so nothing was kept; try again")]
    WrongChecksum(&'static str),
}

impl ModelError {
    pub(super) fn damaged(path: &Path, reason: impl Display) -> Self {
        Self::Damaged(path.to_owned(), reason.to_string())
    }
}
