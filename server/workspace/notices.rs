//! What opening a workspace has to tell the user: the settings that were not used, and the paths that were skipped.

use std::path::Path;

use super::Layout;
use crate::note::{PublicText, public};
use crate::trust::OutsidePath;

/// Says which tracked file leads out of its checkout, and where to: `memory/a.md leads to /srv/a.md`. Paths are shown
/// as seen from `cwd`.
pub fn describe_outside_path(cwd: &Path, path: &OutsidePath) -> PublicText {
    public!("{} leads to {}", PublicText::path(cwd, &path.source), PublicText::path(cwd, &path.target))
}

/// Tells the user that a path outside the checkout was not read, as they have not trusted it.
pub fn skipped_notice(cwd: &Path, path: &OutsidePath) -> PublicText {
    public!(
        "{}, which did not come with this repository, so memls skipped it. The user can allow it with `memls trust`.",
        describe_outside_path(cwd, path)
    )
}

impl Layout {
    /// Returns a sentence for each mistake in the settings and each skipped path that has been found so far.
    pub fn notices(&self) -> Vec<PublicText> {
        let mut notices = Vec::new();
        for error in self.settings.errors() {
            // A mistake is blocking if it may be in a setting that says which files are read or what is secret.
            let effect = if error.is_blocking {
                "Until that is mended, memls cannot tell what is secret, so it does not recall, record or write memory"
            } else {
                "The other settings hold"
            };
            let message = PublicText::from_outside(error);
            // A message that ends in "did you mean `x`?" needs no full stop.
            notices.push(public!("{}{} {}.", message, if message.ends_with('?') { "" } else { "." }, effect));
        }
        let top = self.roots.projects.first().unwrap_or(&self.environment.cwd);
        notices.extend(self.environment.trust.refused_paths().iter().map(|path| skipped_notice(top, path)));
        notices
    }
}
