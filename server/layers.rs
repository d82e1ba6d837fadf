//! Holds the invariants about layers of `docs/architecture.md`, by reading the source.
#![allow(clippy::disallowed_methods, reason = "the test reads the repository")]

use std::path::Path;

/// A layer may use only those before it.
const LAYERS: [&str; 27] = [
    "syntax",
    "secrets",
    "disk",
    "cache",
    "vcs",
    "trust",
    "host",
    "model",
    "note",
    "dialect",
    "change",
    "workspace",
    "history",
    "drift",
    "refactor",
    "loading",
    "search",
    "ide",
    "rules",
    "engine",
    "write",
    "ops",
    "lsp",
    "hook",
    "mcp",
    "view",
    "cli",
];
const FRONT_ENDS: [&str; 5] = ["lsp", "hook", "mcp", "view", "cli"];

/// Each source file of a layer, without its tests.
fn sources(layer: &str) -> Vec<(String, String)> {
    let files = ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("server").join(layer)).flatten();
    let is_test =
        |path: &Path| ["tests.rs", "properties.rs", "harness.rs"].iter().any(|name| path.ends_with(name));
    let read =
        |path: &Path| std::fs::read_to_string(path).unwrap().split("mod tests {").next().unwrap().to_owned();
    let found: Vec<_> = files
        .filter(|it| it.path().is_file() && !is_test(it.path()))
        .map(|it| (it.path().display().to_string(), read(it.path())))
        .collect();
    assert!(!found.is_empty(), "no source in {layer}");
    found
}

fn assert_absent(layers: &[&str], word: &str) {
    for (path, text) in layers.iter().flat_map(|layer| sources(layer)) {
        assert!(!text.contains(word), "{path} uses {word}");
    }
}

#[test]
fn imports_point_one_way() {
    for (height, layer) in LAYERS.iter().enumerate() {
        assert_absent(&LAYERS[..height], &format!("crate::{layer}::"));
    }
    assert_absent(&LAYERS, "use crate::{");
}

#[test]
fn only_the_server_knows_lsp_types() {
    assert_absent(
        &LAYERS.into_iter().filter(|layer| *layer != "lsp").collect::<Vec<_>>(),
        "tower_lsp_server",
    );
}

#[test]
fn only_the_mcp_server_knows_mcp_types() {
    assert_absent(&LAYERS.into_iter().filter(|layer| *layer != "mcp").collect::<Vec<_>>(), "rmcp");
}

#[test]
fn the_analysis_does_no_io_of_its_own() {
    for word in ["std::fs", "std::io", "std::env", "std::process", "ignore::Walk"] {
        assert_absent(
            &[
                "syntax", "secrets", "note", "dialect", "drift", "refactor", "loading", "search", "ide",
                "rules",
            ],
            word,
        );
    }
}

#[test]
fn no_front_end_builds_a_workspace_or_plans_a_change() {
    let building = ["Workspace::", "Layout::", "Snapshot", "Scan::", "Tree::"];
    let planning = ["crate::refactor", "Draft", "fixer", "Change {", "Change::", "Lock::"];
    for word in building.into_iter().chain(planning) {
        assert_absent(&["lsp", "mcp", "view", "cli"], word);
    }
}

#[test]
fn operations_know_no_front_end() {
    for word in ["clap", "stdout", "stderr", "stdin"] {
        assert_absent(&["engine", "write", "ops"], word);
    }
}

#[test]
fn only_vcs_knows_git() {
    let others: Vec<&str> = LAYERS.into_iter().filter(|layer| *layer != "vcs").collect();
    for word in ["\".git\"", "\".git/", "\".gitignore\"", "Gitignore"] {
        assert_absent(&others, word);
    }
}

/// `from_outside` masks secrets, but cannot know which of a note's words are private.
#[test]
fn a_notes_text_does_not_pass_as_text_from_outside() {
    for (path, text) in LAYERS.iter().flat_map(|layer| sources(layer)) {
        for call in text.split("from_outside(").skip(1).filter_map(|rest| rest.split(')').next()) {
            assert!(
                !call.contains(".slice(") && !call.contains(".text") && !call.contains(".body("),
                "{path}: {call}"
            );
        }
    }
}

#[test]
fn the_files_of_a_front_end_import_one_another_in_no_circle() {
    for layer in FRONT_ENDS.into_iter().chain(["engine"]) {
        let name = |path: &str| Path::new(path).file_stem().unwrap().to_string_lossy().into_owned();
        let mut left: Vec<(String, String)> =
            sources(layer).into_iter().map(|(path, text)| (name(&path), text)).collect();
        let imports = |text: &str, module: &str| {
            let lines = text.lines().filter(|line| line.starts_with("use super::"));
            lines
                .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
                .any(|word| word == module)
        };
        // Files that import none of the rest are taken away in turn. What stays is a circle.
        while let Some(leaf) = left
            .iter()
            .position(|(own, text)| !left.iter().any(|(other, _)| other != own && imports(text, other)))
        {
            left.remove(leaf);
        }
        assert_eq!(left.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>(), [""; 0], "in {layer}");
    }
}
