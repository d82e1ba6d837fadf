//! Collects the names of functions, types and the like that the project's code has now, committed or not. A name that
//! is anywhere in the code, outside a comment, is not stale.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hash;
use super::source::{identifiers, is_compound, without_comment};
use crate::cache::{CacheFile, build_id};
use crate::disk::{Disk, reads};
use crate::progress::Progress;
use crate::vcs;

/// The extensions of files that are skipped, as they only talk about code, and often about code that is gone.
const PROSE_EXTENSIONS: [&str; 10] =
    ["md", "mdx", "mdc", "markdown", "txt", "rst", "log", "jsonl", "patch", "diff"];

/// Returns the hash of each name in the files that git tracks or does not ignore. `None` if git cannot list them.
pub(super) fn names_in_code(
    disk: &Disk,
    checkout: &Path,
    cache: &CacheFile,
    progress: &dyn Progress,
) -> Option<FxHashSet<u64>> {
    let mut files = vcs::code::files(checkout)?;
    files.retain(|file| !is_prose(file));
    // The cache has the names of each file, under a hash of memls's build, the file's path and its time of change.
    let cached_names: FxHashMap<u64, Vec<u64>> = cache.read().unwrap_or_default();
    let done = AtomicU64::new(0);
    let read = |file: &String| {
        let path = checkout.join(file);
        let key = reads::hashed((build_id(), file, disk.modified(&path)?));
        let names = cached_names.get(&key).cloned().unwrap_or_else(|| {
            let text = disk.read_saved(&path).and_then(Result::ok).unwrap_or_default();
            names_in(file, &text)
        });
        Some((key, names))
    };
    let report_progress = |_: &&String| {
        progress.report("Reading the code", done.fetch_add(1, Ordering::Relaxed) + 1, files.len() as u64)
    };
    let by_file: FxHashMap<u64, Vec<u64>> =
        files.par_iter().inspect(report_progress).filter_map(read).collect();
    if by_file != cached_names {
        cache.write(&by_file);
    }
    Some(by_file.into_values().flatten().collect())
}

fn extension(file: &str) -> &str {
    file.rsplit('.').next().unwrap_or_default()
}

fn is_prose(file: &str) -> bool {
    // A rule file, such as `.cursorrules`, holds instructions for an agent.
    let is_rule_file = file.starts_with('.') && file.ends_with("rules");
    // `CMakeLists.txt` is code, despite its extension.
    is_rule_file || (PROSE_EXTENSIONS.contains(&extension(file)) && !file.ends_with("CMakeLists.txt"))
}

/// Returns the hash of each compound name in a file, such as `load_tiles` or `TileSet`. The file's path is searched
/// too, as a module or a component is often named only there.
fn names_in(file: &str, text: &str) -> Vec<u64> {
    let extension = extension(file);
    let code = text.lines().map(|line| without_comment(line, extension)).chain([file]);
    let mut names: Vec<u64> = code.flat_map(identifiers).filter(|word| is_compound(word)).map(hash).collect();
    names.sort_unstable();
    names.dedup();
    names
}
