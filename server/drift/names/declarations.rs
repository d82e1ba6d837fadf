//! Finds where the project's code declares a name that a note has in backticks, for the editor's go to definition.
//! The code is read on each request, so that a server keeps no index of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::mentioned::qualified_name;
use super::source::{SOURCE_EXTENSIONS, declared_name, identifiers};
use crate::note::Note;
use crate::syntax::paths::normalize;
use crate::workspace::{Layout, Tree, parallel_map};

/// A name such as `new` may have thousands, which no one would read through.
const MAX_DECLARATIONS: usize = 50;

#[derive(Clone)]
pub struct Declaration {
    pub path: PathBuf,
    /// Counted from 0.
    pub line: u32,
}

/// A search that borrows nothing from the workspace, so that it can run without the engine's lock.
pub struct DeclarationSearch {
    name: String,
    project: PathBuf,
    layout: Arc<Layout>,
}

impl DeclarationSearch {
    /// Prepares the search for the name at `offset`, such as either part of `Map::load(a)` in backticks.
    pub fn at(tree: &Tree, note: &Note, offset: usize) -> Option<Self> {
        let mut names = note.markdown.code_spans(&note.text).filter_map(qualified_name).flat_map(identifiers);
        let name = names.find(|name| note.span_of(name).touches(offset))?;
        Some(Self {
            name: name.to_owned(),
            project: tree.described_project()?.to_owned(),
            layout: tree.layout.clone(),
        })
    }

    /// Returns the declarations in order of path.
    pub fn run(&self) -> Vec<Declaration> {
        let is_source = |file: &&str| {
            file.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
        };
        let Some(files) = self.layout.git.files.wait_for(&self.layout.disk, &self.project) else {
            return Vec::new();
        };
        let mut paths: Vec<PathBuf> =
            files.all().filter(is_source).map(|file| normalize(&files.top.join(file))).collect();
        paths.sort_unstable();
        parallel_map(&paths, |path| self.in_file(path)).into_iter().flatten().take(MAX_DECLARATIONS).collect()
    }

    fn in_file(&self, path: &Path) -> Vec<Declaration> {
        // A symbolic link may lead out of the project.
        if self.layout.disk.is_link(path) {
            return Vec::new();
        }
        let text = self.layout.disk.read_saved(path).and_then(Result::ok).unwrap_or_default();
        let declares = |code: &str| code.contains(&self.name) && declared_name(code) == Some(&self.name);
        let lines = (0..).zip(text.lines()).filter(|(_, code)| declares(code));
        lines.map(|(line, _)| Declaration { path: path.to_owned(), line }).collect()
    }
}
