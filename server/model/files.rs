//! Which sentence model the settings name, and where its files are. The files have the names that Hugging Face's
//! `sentence-transformers` gives them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::{Model, ModelError};
use crate::host::Environment;

pub const DEFAULT_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
/// Lists the model's stages, such as the transformer and the pooling after it.
pub const MODULES: &str = "modules.json";
/// Says how the vectors of a text's tokens are combined into one vector.
pub const POOLING_CONFIG: &str = "1_Pooling/config.json";
/// Gives the most tokens that a text may have.
pub const SENTENCE_CONFIG: &str = "sentence_bert_config.json";
/// Has the tokenizer's settings. Newer models give the most tokens of a text here.
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
/// Gives the words to put before a query or a passage.
pub const PROMPTS_CONFIG: &str = "config_sentence_transformers.json";

pub const REQUIRED: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
pub const OPTIONAL: [&str; 5] = [MODULES, POOLING_CONFIG, SENTENCE_CONFIG, TOKENIZER_CONFIG, PROMPTS_CONFIG];

/// Raise this when a change to the code gives the same text another vector.
const VECTORS_VERSION: u32 = 3;

/// What `[search] model` names.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelSource {
    /// A model of Hugging Face's hub, as `owner/name`.
    Hub(String),
    /// A folder of the user's own, which memls only reads.
    Folder(PathBuf),
}

impl ModelSource {
    /// Reads `setting`, the value of `[search] model`. A relative path starts from `base`. A value such as
    /// `models/small` could be a hub name or a folder, and is taken as a folder if that folder holds a model.
    pub fn of(environment: &Environment, setting: Option<&str>, base: &Path) -> Self {
        let Some(setting) = setting else { return Self::Hub(DEFAULT_MODEL.to_owned()) };
        let folder = environment.expand(base, setting);
        if is_hub_name(setting) && !folder.join(CONFIG).is_file() {
            Self::Hub(setting.to_owned())
        } else {
            Self::Folder(folder)
        }
    }

    /// Returns where the model is, or would be once fetched.
    pub fn folder(&self, environment: &Environment) -> Result<PathBuf, ModelError> {
        match self {
            Self::Hub(name) => Ok(models_folder(environment)?.join(name.replace('/', "--"))),
            Self::Folder(folder) => Ok(folder.clone()),
        }
    }
}

pub fn models_folder(environment: &Environment) -> Result<PathBuf, ModelError> {
    Ok(environment.cache_folder.as_ref().ok_or(ModelError::NoCacheFolder)?.join("models"))
}

/// Whether `text` has the form `owner/name`. It comes from a project's settings, and goes into a path and a URL, so
/// only plain characters pass.
fn is_hub_name(text: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
            // In the name of a model's folder, `--` stands for the `/`.
            && !part.contains("--")
    };
    text.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

/// A model that is on the disk. Finding it reads no weights.
#[derive(Clone, Debug)]
pub struct ModelFiles {
    folder: PathBuf,
    id: u64,
    bytes: u64,
}

impl ModelFiles {
    /// Finds the model that `setting`, the value of `[search] model`, names. A relative path starts from `base`, the
    /// folder of the settings. Returns `None` if the model has not been fetched.
    pub fn find(environment: &Environment, setting: Option<&str>, base: &Path) -> Option<Self> {
        Self::in_folder(&ModelSource::of(environment, setting, base).folder(environment).ok()?)
    }

    /// Returns `None` if a required file is missing.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        (VECTORS_VERSION, folder).hash(&mut hasher);
        let mut bytes = 0;
        for name in REQUIRED.into_iter().chain(OPTIONAL) {
            match fs::metadata(folder.join(name)) {
                Ok(file) if file.is_file() => {
                    (name, file.len(), file.modified().ok()).hash(&mut hasher);
                    bytes += file.len();
                }
                _ if REQUIRED.contains(&name) => return None,
                _ => {}
            }
        }
        Some(Self { folder: folder.to_owned(), id: hasher.finish(), bytes })
    }

    /// Returns a hash that changes whenever the model's vectors would, so that cached vectors can be dropped.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Returns the size of all its files.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn load(&self) -> Result<Model, ModelError> {
        Model::open(&self.folder)
    }

    /// Runs the model once, to learn whether it works.
    pub fn smoke_test(&self) -> Result<(), ModelError> {
        // Any text will do.
        self.load()?.embed_query("memory").map(drop)
    }
}

pub fn read_text(path: &Path) -> Result<String, ModelError> {
    fs::read_to_string(path).map_err(|error| ModelError::Unreadable { path: path.to_owned(), error })
}
