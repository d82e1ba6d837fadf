//! The memory that Claude Code keeps outside a project.

use std::path::{Path, PathBuf};

use super::Disk;
use crate::syntax::Slice;
use crate::syntax::paths::{name_of, normalize, parent_of};

#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub home: Option<PathBuf>,
    /// `~/.claude`, or what `CLAUDE_CONFIG_DIR` puts in its place.
    pub claude: Option<PathBuf>,
    /// The names that settings may use.
    pub rule_names: Vec<&'static str>,
}

impl Environment {
    pub fn of_process(rule_names: Vec<&'static str>) -> Self {
        let home = std::env::home_dir();
        let configured = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
        let claude = configured
            .and_then(|it| std::path::absolute(it).ok())
            .or_else(|| Some(home.as_ref()?.join(".claude")));
        Self { home, claude, rule_names }
    }

    /// `path` from `base`, with a leading `~/` as the home folder.
    pub fn expand(&self, base: &Path, path: &str) -> PathBuf {
        let in_home = path.strip_prefix("~/").and_then(|rest| Some(self.home.as_ref()?.join(rest)));
        normalize(&in_home.unwrap_or_else(|| base.join(path)))
    }

    /// Where Claude Code keeps the memory of the project that `folder` is in, whether or not it has any yet.
    pub fn project_memory(&self, disk: &Disk, folder: &Path) -> Option<PathBuf> {
        const LONGEST_SLUG: usize = 200;
        let claude = self.claude.as_ref()?;
        let checkout = folder.ancestors().find(|it| disk.exists(&it.join(".git"))).unwrap_or(folder);
        // As in the host, the settings that a project shares are not asked, only one person's own.
        let files = [checkout.join(".claude/settings.local.json"), claude.join("settings.json")];
        if let Some(chosen) = files.iter().find_map(|file| self.chosen_folder(disk, file)) {
            return Some(chosen);
        }
        let slug = slug(&disk.real_path(&main_checkout(disk, checkout)).to_string_lossy());
        let projects = claude.join("projects");
        let cut_short = || {
            disk.children(&projects).into_iter().find(|it| name_of(it).starts_with(slug.before(LONGEST_SLUG)))
        };
        Some(if slug.len() > LONGEST_SLUG { cut_short()? } else { projects.join(&slug) }.join("memory"))
    }

    fn chosen_folder(&self, disk: &Disk, settings: &Path) -> Option<PathBuf> {
        let text = disk.text(settings).filter(|text| text.contains("autoMemoryDirectory"))?;
        let settings: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        let folder = settings.get("autoMemoryDirectory")?.as_str()?;
        (folder.starts_with("~/") || Path::new(folder).is_absolute())
            .then(|| self.expand(Path::new(""), folder))
    }

    /// The project's own memory and the global one.
    pub fn home_memory(&self, disk: &Disk, folder: &Path) -> Vec<PathBuf> {
        self.project_memory(disk, folder)
            .into_iter()
            .chain(self.claude.iter().map(|claude| claude.join("memory")))
            .collect()
    }
}

/// Worktrees share the memory of the checkout that they were made from.
fn main_checkout(disk: &Disk, checkout: &Path) -> PathBuf {
    let pointer = disk.text(&checkout.join(".git")).unwrap_or_default();
    let git_folder =
        pointer.trim().strip_prefix("gitdir:").map(|path| normalize(&checkout.join(path.trim())));
    let worktrees = git_folder
        .as_deref()
        .map(parent_of)
        .filter(|it| name_of(it) == "worktrees" && name_of(parent_of(it)) == ".git");
    worktrees.map_or(checkout, |it| parent_of(parent_of(it))).to_owned()
}

/// The host works in UTF-16, so a character past the basic plane makes two hyphens.
fn slug(path: &str) -> String {
    path.encode_utf16()
        .map(|unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_slug_keeps_only_ascii_letters_and_digits() {
        assert_eq!(slug(r"C:\Users\zoë\my.app"), "C--Users-zo--my-app");
    }

    #[test]
    fn worktrees_and_sub_folders_share_one_memory_unless_a_setting_moves_it() {
        let fixture = Fixture::new(
            "//- main/.git/HEAD\n//- main/src/a\n//- tree/.git\ngitdir: ../main/.git/worktrees/tree\n",
        );
        let memory =
            |folder| fixture.environment().project_memory(&Disk::default(), &fixture.path(folder)).unwrap();
        assert_eq!(memory("tree"), memory("main/src"));
        assert!(name_of(parent_of(&memory("tree"))).ends_with("-main"));
        fixture.write("../home/.claude/settings.json", r#"{"autoMemoryDirectory": "~/notes"}"#);
        assert_eq!(memory("main"), fixture.path("../home/notes"));
    }
}
