//! Adds models to the cache folder and takes them out. A model appears there whole, or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::config::Config;
use super::files::{CONFIG, OPTIONAL, TOKENIZER, WEIGHTS, models_folder};
use super::hub::Hub;
use super::tokenizer::Tokenizer;
use super::{ModelError, ModelFiles, ModelSource};
use crate::host::Environment;
use crate::progress::Progress;

/// The lock on the folder of models, which one process at a time may change. It is held until this is dropped.
struct LockedFolder {
    _lock: File,
    /// The folder that a model is downloaded into. Its name starts with a dot, so it cannot be a model's own folder.
    unfinished: PathBuf,
}

impl LockedFolder {
    /// Waits for the lock, and clears away what an interrupted download left.
    fn lock(folder: &Path) -> Result<Self, ModelError> {
        let open = || -> io::Result<File> {
            fs::create_dir_all(folder)?;
            let file = File::create(folder.join(".lock"))?;
            file.lock()?;
            Ok(file)
        };
        let lock = open().map_err(|error| ModelError::Unwritable { path: folder.to_owned(), error })?;
        let unfinished = folder.join(".unfinished");
        delete(&unfinished)?;
        Ok(Self { _lock: lock, unfinished })
    }
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        // If this fails, the next process to take the lock deletes the folder.
        _ = delete(&self.unfinished);
    }
}

/// Makes sure that a working model is on the disk. Returns it, and whether it had to be downloaded.
pub fn fetch(
    environment: &Environment,
    source: &ModelSource,
    progress: &dyn Progress,
) -> Result<(ModelFiles, bool), ModelError> {
    let folder = source.folder(environment)?;
    // A model is named either on the hub (Hugging Face) or by a folder of the user's own, which is only tested.
    let ModelSource::Hub(name) = source else { return Ok((working_model(&folder)?, false)) };
    let models = LockedFolder::lock(&models_folder(environment)?)?;
    if let Ok(files) = working_model(&folder) {
        return Ok((files, false));
    }
    download(name, &models.unfinished, progress)?;
    // A broken copy may be in the way.
    delete(&folder)?;
    fs::rename(&models.unfinished, &folder)
        .map_err(|error| ModelError::Unwritable { path: folder.clone(), error })?;
    Ok((working_model(&folder)?, true))
}

/// Deletes a fetched model, and returns whether there was one. A folder of the user's own stays.
pub fn remove(environment: &Environment, source: &ModelSource) -> Result<bool, ModelError> {
    if matches!(source, ModelSource::Folder(_)) || !models_folder(environment)?.is_dir() {
        return Ok(false);
    }
    let _models = LockedFolder::lock(&models_folder(environment)?)?;
    delete(&source.folder(environment)?)
}

fn working_model(folder: &Path) -> Result<ModelFiles, ModelError> {
    let files = ModelFiles::in_folder(folder).ok_or_else(|| ModelError::NotAModel(folder.to_owned()))?;
    files.smoke_test()?;
    Ok(files)
}

/// Downloads the model `name` into `folder`. The small files are fetched and parsed first, so that a model which memls
/// cannot run is refused before its weights are downloaded.
fn download(name: &str, folder: &Path, progress: &dyn Progress) -> Result<(), ModelError> {
    let hub = &mut Hub::new(name)?;
    let require = |hub: &mut Hub, file, progress| {
        let is_there = hub.download(file, folder, progress)?;
        if is_there { Ok(()) } else { Err(ModelError::NotOnHub { model: name.to_owned(), file }) }
    };
    // `&()` reports no progress, which only the weights are large enough to need.
    require(hub, CONFIG, &())?;
    for file in OPTIONAL {
        hub.download(file, folder, &())?;
    }
    Config::read(folder)?;
    require(hub, TOKENIZER, &())?;
    Tokenizer::read(folder)?;
    require(hub, WEIGHTS, progress)?;
    working_model(folder).map(drop)
}

/// Deletes the folder, and returns whether it was there. A link is removed, and not followed.
fn delete(folder: &Path) -> Result<bool, ModelError> {
    match fs::remove_dir_all(folder) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(ModelError::Unwritable { path: folder.to_owned(), error }),
    }
}
