//! Where Claude Code keeps a project's memory and a subagent's, and whether it loads them.
//!
//! A project's folder under `~/.claude/projects` is named by a *slug*, which is made from the project's path:
//! `/home/me/shop` has its memory in `~/.claude/projects/-home-me-shop/memory`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings::{self, Flag};
use super::{FOLDER, HOST};
use crate::disk::Disk;
use crate::host::{Environment, Start, loose_value};
use crate::syntax::Slice;
use crate::syntax::paths::{name_of, stem};
use crate::vcs;

/// This environment variable names the project's folder under `~/.claude/projects`, in place of its slug.
pub(super) const SLUG_VARIABLE: &str = "CLAUDE_CODE_PROJECT_DIR_NAME";
pub(super) const NO_MEMORY_VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
/// The host cuts a longer slug here, and adds a hash of the whole path.
pub const MAX_SLUG_BYTES: usize = 200;
/// The host ignores a longer value of `SLUG_VARIABLE`.
const MAX_CHOSEN_SLUG_BYTES: usize = 64;
/// The folders that hold one memory folder for each subagent.
pub const SUBAGENT_FOLDERS: [&str; 2] = ["agent-memory", "agent-memory-local"];

/// Whether the user has turned the host's own memory off.
pub(super) fn is_off(start: &Start) -> bool {
    // The variable outranks the setting either way, so a value such as `0` keeps memory on.
    match settings::flag(start, NO_MEMORY_VARIABLE) {
        Flag::True => true,
        Flag::False => false,
        Flag::Unset => {
            start.setting(&settings::files(start), "/autoMemoryEnabled") == Some(Value::Bool(false))
        }
    }
}

/// Returns the file that defines a subagent: the project's, else the user's.
pub fn subagent_definition(start: &Start, name: &str) -> Option<PathBuf> {
    let folders = std::iter::once(start.project.join(".claude/agents")).chain(start.at_home(&HOST, "agents"));
    let defines_it = |path: &PathBuf| {
        start
            .disk
            .text(path)
            .is_some_and(|text| loose_value(&text, "name").unwrap_or(stem(name_of(path))) == name)
    };
    folders.flat_map(|folder| start.files_under(&folder, ".md")).find(defines_it)
}

/// Returns a subagent's memory folder, which `memory:` in its definition picks. A subagent from a plugin has no
/// definition that memls can find, so the first folder that exists is taken.
pub fn subagent_memory(start: &Start, name: &str, definition: Option<&Path>) -> Option<PathBuf> {
    let [project, local] = SUBAGENT_FOLDERS.map(|parent| start.project.join(FOLDER).join(parent).join(name));
    let user = start.at_home(&HOST, "agent-memory").map(|parent| parent.join(name));
    let Some(text) = definition.and_then(|path| start.disk.text(path)) else {
        return [project, local].into_iter().chain(user).find(|folder| start.disk.is_folder(folder));
    };
    match loose_value(&text, "memory")? {
        "project" => Some(project),
        "local" => Some(local),
        "user" => user,
        _ => None,
    }
}

/// Returns where the memory of the project that `folder` is in is kept, whether or not it has any yet. The host is
/// taken to start at the project's top.
pub fn project_memory(environment: &Environment, disk: &Disk, folder: &Path) -> Option<PathBuf> {
    let top = vcs::checkout_of(disk, folder).unwrap_or(folder);
    memory_folder(&Start { environment, disk, project: top, folder: top, subagent: None, filter: None })
}

/// Returns the project's memory folder: the one that `autoMemoryDirectory` names, or else the one under its slug.
pub(super) fn memory_folder(start: &Start) -> Option<PathBuf> {
    let projects = start.at_home(&HOST, "projects")?;
    if let Some(chosen) = settings::files(start).into_iter().find_map(|file| memory_setting(start, file)) {
        return Some(chosen);
    }
    let name = match chosen_slug(start.environment) {
        Some(name) => name.to_owned(),
        None => project_slug(&repository_path(start)),
    };
    Some(projects.join(name).join("memory"))
}

/// Returns the path by which the host knows the project. All the worktrees of a repository share that path, which
/// is their main checkout, or a bare repository such as `shop.git`.
pub(super) fn repository_path(start: &Start) -> PathBuf {
    let disk = start.disk;
    let Some(checkout) = vcs::checkout_of(disk, start.folder) else { return disk.real_path(start.folder) };
    let bare = vcs::bare_repository_of(disk, checkout);
    disk.real_path(&bare.unwrap_or_else(|| vcs::main_checkout(disk, checkout)))
}

/// Returns the folders that may hold transcripts of sessions that were started at or below one of `roots`. Such a
/// folder is named after the working folder, and `-shop-api` may be `/shop/api` or another project's `/shop-api`.
pub fn transcript_folders(environment: &Environment, disk: &Disk, roots: &[PathBuf]) -> Vec<PathBuf> {
    let Some(user_folder) = environment.folder_of(&HOST) else { return Vec::new() };
    // Names are compared in lower case, as on Windows one drive may be written `C:` or `c:`.
    let slugs: Vec<String> = roots.iter().map(|root| slug(&root.to_string_lossy()).to_lowercase()).collect();
    let mut folders = disk.children(&user_folder.join("projects"));
    folders.retain(|folder| {
        let name = name_of(folder);
        chosen_slug(environment) == Some(name)
            || slugs.iter().any(|slug| name.to_lowercase().starts_with(slug.before(MAX_SLUG_BYTES)))
    });
    folders
}

/// Returns the value of `SLUG_VARIABLE`. The host heeds it only if it is a plain name, and only if `CLAUDE_CONFIG_DIR`
/// has moved the host's folder.
fn chosen_slug(environment: &Environment) -> Option<&str> {
    let is_moved = environment.moved_folder_of(&HOST).is_some();
    let name = environment.variable(SLUG_VARIABLE)?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_moved && is_plain && name.len() <= MAX_CHOSEN_SLUG_BYTES).then_some(name)
}

/// Reads `autoMemoryDirectory` from a settings file. The host ignores a relative one.
fn memory_setting(start: &Start, file: PathBuf) -> Option<PathBuf> {
    let setting = start.setting(std::slice::from_ref(&file), "/autoMemoryDirectory")?;
    let written = setting.as_str().filter(|path| path.starts_with("~/") || Path::new(path).is_absolute())?;
    // The path is absolute or starts with `~/`, so it needs no base folder.
    let folder = start.environment.expand(Path::new(""), written);
    // A project's settings may have come with a clone, so the folder that they name needs trust. The user's own
    // settings need none, even if they are kept in a repository.
    let is_users = settings::files_outside_project(start).contains(&file);
    (is_users || start.environment.trust.allows_named(start.disk, &file, &folder)).then_some(folder)
}

/// Returns the name of the project's folder under `~/.claude/projects`.
pub fn project_slug(project: &Path) -> String {
    let path = project.to_string_lossy();
    let whole = slug(&path);
    if whole.len() <= MAX_SLUG_BYTES {
        return whole;
    }
    format!("{}-{}", whole.before(MAX_SLUG_BYTES), path_hash(&path))
}

/// Puts a hyphen for each character that is no ASCII letter or digit. The host works in UTF-16, so an emoji makes two
/// hyphens.
pub fn slug(path: &str) -> String {
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.encode_utf16().map(letter).collect()
}

/// Returns the host's hash of a path. It is Java's `String.hashCode`, without its sign, in base 36.
fn path_hash(path: &str) -> String {
    const MULTIPLIER: i32 = 31;
    const BASE: u32 = 36;
    let add = |hash: i32, unit: u16| hash.wrapping_mul(MULTIPLIER).wrapping_add(unit.into());
    let hash = path.encode_utf16().fold(0, add).unsigned_abs();
    let quotients = std::iter::successors(Some(hash), |rest| Some(rest / BASE).filter(|rest| *rest > 0));
    let digits: Vec<char> = quotients.filter_map(|rest| char::from_digit(rest % BASE, BASE)).collect();
    digits.into_iter().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_slug_ends_in_the_hash_that_the_host_gave_it() {
        let path = format!("/tmp/memls-uINbJc/{}/{}", "a".repeat(120), "b😀".repeat(40));
        let slug = project_slug(Path::new(&path));
        assert_eq!(slug.after(MAX_SLUG_BYTES), "-sfbznd");
    }
}
