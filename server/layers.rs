//! Tests that read the source and check the invariants about layers in `docs/architecture.md`. A layer is a top-level
//! module.
#![allow(clippy::disallowed_methods, reason = "the test reads the repository")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A layer may use only those before it.
const LAYERS: &[&str] = &[
    "progress",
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
    "activity",
    "drift",
    "triggers",
    "refactor",
    "loading",
    "sessions",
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

/// Whether the file is only compiled for tests or the fuzzers.
fn is_test_file(path: &Path) -> bool {
    let names = ["tests", "properties", "harness", "manual", "fixture", "fuzzing", "layers"];
    path.iter().any(|part| names.iter().any(|name| Path::new(part).file_stem().is_some_and(|it| it == *name)))
}

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The source of every module, without comments and tests.
fn modules() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("server");
    let mut modules = BTreeMap::new();
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        let below = path.strip_prefix(&root).unwrap().with_extension("");
        if path.is_dir() {
            pending.extend(std::fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !is_test_file(&below) {
            let module =
                below.iter().map(|part| part.to_string_lossy().into_owned()).filter(|it| it != "mod");
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("\nmod tests {").next().unwrap().lines();
            let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
            modules.insert(module.collect(), code.join("\n"));
        }
    }
    modules
}

/// Returns each path that the code spells out, with braces expanded: `a::{b, c}` gives `a::b` and `a::c`.
fn paths_in(code: &str) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    // The last entry is the path before the innermost open `::{`.
    let mut prefixes: Vec<String> = vec![String::new()];
    let is_break = |c: char| !c.is_alphanumeric() && c != '_' && c != ':';
    for piece in code.split_inclusive(is_break) {
        let path = format!("{}{}", prefixes.last().unwrap(), piece.trim_end_matches(is_break));
        if piece.ends_with("::{") {
            prefixes.push(path);
            continue;
        }
        if path.contains("::") && !piece.trim_end_matches(is_break).is_empty() {
            paths.push(path.split("::").map(str::to_owned).collect());
        }
        if piece.ends_with('}') && prefixes.len() > 1 {
            prefixes.pop();
        }
    }
    paths
}

/// Returns the module that defines what `path` names in the module `from`. Re-exports are followed.
fn definer(modules: &BTreeMap<Module, String>, from: &Module, path: &[String]) -> Option<Module> {
    let mut module = from.clone();
    for (position, name) in path.iter().enumerate() {
        let child = [module.as_slice(), std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            // The path starts with another crate, or with a name that is in scope already.
            _ if position == 0 => return None,
            // `name` is an item. `module` defines it, unless a `use` there brings it in from elsewhere.
            _ => {
                let uses = modules.get(&module)?.split(';').filter(|it| it.contains("use "));
                let source = uses.flat_map(paths_in).find(|it| it.last() == Some(name));
                return source.and_then(|it| definer(modules, &module, &it)).or(Some(module));
            }
        }
    }
    Some(module)
}

/// Returns each pair of modules of which the first uses the second.
fn imports() -> BTreeSet<(Module, Module)> {
    let modules = modules();
    let mut imports = BTreeSet::new();
    for (from, code) in &modules {
        let used = paths_in(code).into_iter().filter_map(|path| definer(&modules, from, &path));
        imports.extend(used.map(|to| (from.clone(), to)));
    }
    assert!(imports.len() > modules.len(), "the imports were not found");
    imports
}

#[test]
fn imports_point_one_way() {
    let height =
        |module: &Module| LAYERS.iter().position(|layer| Some(*layer) == module.first().map(String::as_str));
    for (from, to) in imports().iter().filter(|(from, _)| !matches!(from[0].as_str(), "lib" | "main")) {
        assert!(height(from).is_some(), "{} is in no layer", from[0]);
        assert!(height(to) <= height(from), "{} uses {}", from.join("::"), to.join("::"));
    }
}

/// A folder's `mod.rs` holds what its files share and also calls them, so it is no part of a circle.
#[test]
fn the_entries_of_a_folder_import_one_another_in_no_circle() {
    let mut edges = BTreeSet::new();
    for (from, to) in imports() {
        // Both paths are cut just after they part, so `a::b::x` using `a::c::y` gives the edge `a/b` -> `a/c`.
        if let Some(depth) = from.iter().zip(&to).position(|(a, b)| a != b) {
            edges.insert((from[..=depth].join("/"), to[..=depth].join("/")));
        }
    }
    let reaches = |start: &String, goal: &String| {
        let mut seen = BTreeSet::from([start]);
        let mut pending = vec![start];
        while let Some(at) = pending.pop() {
            pending.extend(edges.iter().filter(|(from, to)| from == at && seen.insert(to)).map(|(_, to)| to));
        }
        seen.contains(goal)
    };
    let in_circles = edges.iter().filter(|(from, to)| reaches(to, from));
    let lines: Vec<String> = in_circles.map(|(from, to)| format!("{from} -> {to}")).collect();
    assert!(lines.is_empty(), "these imports lie on circles:\n{}", lines.join("\n"));
}

fn assert_absent(layers: &[&str], word: &str) {
    for (module, code) in modules().iter().filter(|(module, _)| layers.contains(&module[0].as_str())) {
        assert!(!code.contains(word), "{} uses {word}", module.join("::"));
    }
}

#[test]
fn only_the_server_knows_lsp_types() {
    assert_absent(
        &LAYERS.iter().copied().filter(|layer| *layer != "lsp").collect::<Vec<_>>(),
        "tower_lsp_server",
    );
}

#[test]
fn only_the_mcp_server_knows_mcp_types() {
    assert_absent(&LAYERS.iter().copied().filter(|layer| *layer != "mcp").collect::<Vec<_>>(), "rmcp");
}

#[test]
fn no_front_end_plans_a_refactoring() {
    assert_absent(&["lsp", "mcp", "view", "cli"], "crate::refactor");
}

#[test]
fn only_vcs_knows_git() {
    let others: Vec<&str> = LAYERS.iter().copied().filter(|layer| *layer != "vcs").collect();
    for word in ["\".git\"", "\".git/", "\".gitignore\"", "Gitignore"] {
        assert_absent(&others, word);
    }
}

/// `from_outside` masks secrets, but cannot know which of a note's words are private.
#[test]
fn a_notes_text_does_not_pass_as_text_from_outside() {
    for (module, text) in modules() {
        for call in text.split("from_outside(").skip(1).filter_map(|rest| rest.split(')').next()) {
            assert!(
                !call.contains(".slice(") && !call.contains(".text") && !call.contains(".body("),
                "{module:?}: {call}"
            );
        }
    }
}
