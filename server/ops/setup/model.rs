//! Fetches, describes or removes the model for search by meaning.

use crate::engine::{OpenError, OpenOptions, Snapshot};
use crate::host::Environment;
use crate::model::{self, ModelError, ModelFiles, ModelSource};
use crate::note::{PublicText, public};
use crate::ops::error::Result;
use crate::progress::Progress;

/// The model that `[search] model` names in the working folder's settings. It is either downloaded from Hugging Face
/// (`Choice::Hub`), or lies in a folder of the user's own, which memls only reads (`Choice::Folder`).
struct ConfiguredModel {
    environment: Environment,
    choice: ModelSource,
}

impl ConfiguredModel {
    fn read(environment: &Environment) -> Result<Self> {
        let snapshot = Snapshot::open(environment, &OpenOptions::on_demand())?;
        let layout = &snapshot.workspace.layout;
        let settings = layout.settings_at(&environment.cwd);
        layout.check_settings().map_err(OpenError::Settings)?;
        let choice = ModelSource::of(&layout.environment, settings.model.as_deref(), &settings.folder);
        Ok(Self { environment: layout.environment.clone(), choice })
    }

    /// Returns `None` if the model's files are not on this machine.
    fn files(&self) -> Option<ModelFiles> {
        ModelFiles::in_folder(&self.choice.folder(&self.environment).ok()?)
    }

    fn name(&self) -> PublicText {
        match &self.choice {
            ModelSource::Hub(name) => PublicText::from_outside(name),
            ModelSource::Folder(folder) => PublicText::from_outside(folder.display()),
        }
    }

    /// Names the model, its size and its place.
    fn describe(&self, files: &ModelFiles) -> Result<PublicText> {
        let megabytes = files.bytes().div_ceil(1_000_000) as usize;
        let folder = PublicText::from_outside(self.choice.folder(&self.environment)?.display());
        Ok(match self.choice {
            ModelSource::Hub(_) => public!("{} ({} MB, in {})", self.name(), megabytes, folder),
            ModelSource::Folder(_) => public!("the model in {} ({} MB)", folder, megabytes),
        })
    }
}

/// Downloads the model, unless a working one is there, and indexes this project. Returns the lines to show.
pub fn fetch(environment: &Environment, progress: &dyn Progress) -> Result<Vec<PublicText>> {
    let configured = ConfiguredModel::read(environment)?;
    let (files, is_new) = model::fetch(&configured.environment, &configured.choice, progress)?;
    let verdict = if is_new { "Fetched" } else { "Nothing to fetch: search uses" };
    let mut lines = vec![public!("{} {}.", verdict, configured.describe(&files)?)];
    match crate::ops::search::index_project(environment, progress)? {
        0 => {}
        notes => lines.push(public!("Indexed {} of this project.", crate::note::counted(notes, "note"))),
    }
    Ok(lines)
}

/// Returns the lines that say which model search uses, after trying it. A missing or broken model is an error only for
/// `Choice::Folder`. For `Choice::Hub`, the lines advise the user to fetch it.
pub fn status(environment: &Environment) -> Result<Vec<PublicText>> {
    let configured = ConfiguredModel::read(environment)?;
    let files = match (configured.files(), &configured.choice) {
        (Some(files), _) => files,
        (None, ModelSource::Folder(folder)) => return Err(ModelError::NotAModel(folder.clone()).into()),
        (None, ModelSource::Hub(_)) => {
            let advice =
                public!("`memls model fetch` downloads {}, to search by meaning too.", configured.name());
            return Ok(vec!["There is no model yet, so search goes by words alone.".into(), advice]);
        }
    };
    Ok(match (files.smoke_test(), &configured.choice) {
        (Ok(()), _) => vec![public!("Search goes by meaning too, with {}.", configured.describe(&files)?)],
        (Err(error), ModelSource::Folder(_)) => return Err(error.into()),
        (Err(error), ModelSource::Hub(_)) => vec![
            public!("{}.", PublicText::from_outside(error)),
            "Search goes by words alone until `memls model fetch` downloads the model again.".into(),
        ],
    })
}

/// Deletes a downloaded model, but never the user's own folder. Returns the line to show.
pub fn remove(environment: &Environment) -> Result<Vec<PublicText>> {
    let configured = ConfiguredModel::read(environment)?;
    let line = match (model::remove(&configured.environment, &configured.choice)?, &configured.choice) {
        (true, _) => public!("Removed {}. Search now goes by words alone.", configured.name()),
        (false, ModelSource::Hub(_)) => {
            public!("Nothing to remove: {} has not been fetched.", configured.name())
        }
        (false, ModelSource::Folder(_)) => public!(
            "Nothing was removed, as {} is your own folder. To stop using it, change `[search] model`.",
            configured.name()
        ),
    };
    Ok(vec![line])
}

/// Returns a line of advice for `init`, if there is a model to fetch.
pub fn advice_to_fetch(environment: &Environment) -> Option<PublicText> {
    let configured = ConfiguredModel::read(environment).ok()?;
    (matches!(configured.choice, ModelSource::Hub(_)) && configured.files().is_none())
        .then(|| "To find notes by meaning as well as by words, run `memls model fetch` once.".into())
}

/// Returns the name of the model that search uses, if it is there.
pub fn fetched_name(environment: &Environment) -> Option<PublicText> {
    let configured = ConfiguredModel::read(environment).ok()?;
    configured.files().map(|_| configured.name())
}
