//! The names that HEAD declares in the source files that have changed since. Git's own comparison with the working
//! tree would run the checkout's filters, so the files are compared here, by their ids.

use std::path::Path;

use super::hash;
use super::removals::FOREIGN_FOLDERS;
use crate::disk::Disk;
use crate::syntax::code::{SOURCE_ENDINGS, declared_name, is_compound};
use crate::vcs::is_sparse;
use crate::vcs::objects::texts;
use crate::vcs::program::{GitError, HISTORY_TIMEOUT, Subcommand, git};

/// A source file at HEAD.
struct Blob<'a> {
    id: &'a str,
    path: &'a str,
}

pub(super) fn names_in_changed_files(disk: &Disk, top: &Path) -> Result<Vec<u64>, GitError> {
    let listing = git(top, Subcommand::LsTree).args(["-r", "HEAD"]).timeout(HISTORY_TIMEOUT).output()?;
    let blobs = listing.split_terminator('\0').filter_map(source_blob);
    let (deleted, present): (Vec<Blob>, Vec<Blob>) =
        blobs.partition(|it| disk.is_missing(&top.join(it.path)));
    let present: Vec<Blob> =
        present.into_iter().filter(|it| disk.try_open(&top.join(it.path)).is_ok()).collect();
    let request = present.iter().map(|blob| format!("./{}\n", blob.path)).collect();
    let ids = git(top, Subcommand::HashFiles).timeout(HISTORY_TIMEOUT).output_for(request)?;
    let ids = String::from_utf8_lossy(&ids);
    let edited = present.iter().zip(ids.lines()).filter(|(blob, id)| blob.id != *id).map(|(blob, _)| blob);
    // The names of a file that cannot be read are not known to be gone.
    let readable =
        edited.filter(|blob| disk.read_saved(&top.join(blob.path)).is_some_and(|text| text.is_ok()));
    let mut changed: Vec<&str> = readable.map(|blob| blob.id).collect();
    if !is_sparse(disk, top) {
        changed.extend(deleted.iter().map(|blob| blob.id));
    }
    let old_texts = texts(top, &changed, HISTORY_TIMEOUT)?;
    let names = old_texts.iter().flatten().flat_map(|text| text.lines()).filter_map(declared_name);
    Ok(names.filter(|name| is_compound(name)).map(hash).collect())
}

/// Reads one entry of `git ls-tree`: a mode, a type and an id, then a tab and the path.
fn source_blob(entry: &str) -> Option<Blob<'_>> {
    let (facts, path) = entry.split_once('\t')?;
    let is_plain_file = facts.starts_with("100");
    let is_source = path.rsplit_once('.').is_some_and(|(_, ending)| SOURCE_ENDINGS.contains(&ending));
    let is_foreign = path.split('/').any(|folder| FOREIGN_FOLDERS.contains(&folder));
    let id = facts.rsplit(' ').next()?;
    (is_plain_file && is_source && !is_foreign && !path.contains('\n')).then_some(Blob { id, path })
}
