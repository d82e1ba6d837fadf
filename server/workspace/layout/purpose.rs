//! Decides what a file is for: by a host's conventions, as a record in the log that `.adr-dir` names, or as a journal.
//!
//! `.adr-dir` is the file in which adr-tools keeps the path of a project's decision records. A *journal* is a file of
//! memory outside any memory folder, such as `tasks/lessons.md`; `journals.rs` lists their places.

use std::path::Path;

use super::Layout;
use crate::host::misnamed::Misnaming;
use crate::host::{HOSTS, Purpose, instruction_paths};
use crate::note::record;
use crate::syntax::front_matter::FrontMatter;
use crate::syntax::paths::{is_markdown, name_of, parent_of, relative_to};
use crate::vcs;
use crate::workspace::journals::{self, Sign};

impl Layout {
    /// Returns what the file is read for, if it is not an ordinary note.
    pub fn purpose_of(&self, path: &Path) -> Option<Purpose> {
        let purpose = self.purpose_unless_journal(path);
        if purpose.is_none() && self.is_journal(path) { Some(Purpose::Journal) } else { purpose }
    }

    /// Like `purpose_of`, but skips the test for a journal. That saves time in a dedicated tree, which has no journals.
    pub(in crate::workspace) fn purpose_unless_journal(&self, path: &Path) -> Option<Purpose> {
        // Some of a host's files are known not by their path, but by the files around them.
        let by_neighbours = || HOSTS.iter().find_map(|host| (host.recognises)(&self.disk, path));
        // An environment variable such as `CODEX_HOME` may move a host's folder. The path is matched as if that folder
        // had its usual name, such as `.codex`.
        Purpose::of(&self.environment.with_default_folders(path))
            .or_else(by_neighbours)
            .or_else(|| self.is_misnamed(path).then_some(Purpose::Misnamed))
            .or_else(|| self.is_in_named_log(path).then_some(Purpose::Record))
    }

    /// Whether a host would read the file if its ending or letter case were right, as with `claude.md` for
    /// `CLAUDE.md`. That never holds for Markdown in a memory folder, which is always a note.
    fn is_misnamed(&self, path: &Path) -> bool {
        Misnaming::of(&self.disk, path).is_some() && {
            let info = self.folder_info(parent_of(path));
            // The file is in a dedicated tree, or below a folder with a name such as `memory`.
            let is_among_notes = info.tree.is_some() || info.memory_named_folder.is_some();
            !(is_among_notes && is_markdown(name_of(path)))
        }
    }

    /// Whether the file is a decision record only because `.adr-dir` names its folder, as `design/0007-pool.md` may
    /// be. One whose path shows it anyway, such as `adr/0007-pool.md`, needs no purpose.
    fn is_in_named_log(&self, path: &Path) -> bool {
        self.roots.named_logs.iter().any(|log| log == parent_of(path))
            && is_markdown(name_of(path))
            && record::number_of(name_of(path)).is_some()
            && !record::is_template_name(name_of(path))
            && !record::is_record_path(path)
    }

    /// Whether the file lies in a journal's place and shows the `Sign` that the place requires, such as a key in
    /// its front matter. A file in a dedicated tree is an ordinary note, and never a journal.
    fn is_journal(&self, path: &Path) -> bool {
        let Some((place, _)) = journals::place_of(path) else { return false };
        let has_sign = match place.sign {
            Sign::Path => true,
            Sign::FrontMatter(keys) => self.has_any_key(path, keys),
            Sign::NamedByInstructions => self.is_named_by_instructions(path),
        };
        has_sign && self.folder_info(parent_of(path)).tree.is_none()
    }

    /// Whether the file's front matter has one of `keys`.
    fn has_any_key(&self, path: &Path, keys: &[&str]) -> bool {
        let Some(Ok(text)) = self.read(path) else { return false };
        let Ok(Some(front)) = FrontMatter::read(&text) else { return false };
        keys.iter().any(|key| front.find(&text, key).is_some())
    }

    /// Whether an instruction or rule file of the file's folder, or of one above it in its project, mentions its path
    /// from there.
    pub fn is_named_by_instructions(&self, path: &Path) -> bool {
        let own_folder = parent_of(path);
        let project = self.folder_info(own_folder).project;
        let top = vcs::checkout_of(&self.disk, own_folder).or(project.as_deref()).unwrap_or(own_folder);
        own_folder.ancestors().take_while(|folder| folder.starts_with(top)).any(|folder| {
            let wanted = relative_to(folder, path);
            let files = instruction_paths(&self.disk, folder).into_iter();
            let mut texts = files.filter_map(|file| self.read(&file)?.ok());
            texts.any(|text| mentions_path(&text, &wanted))
        })
    }
}

/// Whether `text` has `path` whole, and not as the end of a longer one such as `course/LESSONS.md`.
fn mentions_path(text: &str, path: &str) -> bool {
    text.match_indices(path).any(|(at, _)| {
        // A leading `./` or `../` does not make it another path.
        let before = text.get(..at).unwrap_or_default().trim_end_matches(['.', '/']);
        !before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
    })
}
