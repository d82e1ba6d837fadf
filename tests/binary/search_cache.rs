//! What `memls search` keeps in the cache, and its search by meaning.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::project::{BINARY, Project, files_under, finish, token};
use crate::tiny_model;

const POOL: &str = "---\nname: pool\ndescription: Never raise the database pool above twenty\n---\n\
    The managed database allows one hundred connections, and five workers share them.\n";
const TILES: &str =
    "---\nname: tiles\ndescription: Map tiles are cached for a day\n---\nThe CDN bills by request.\n";

fn shop() -> Project {
    Project::new(&[("memory/pool.md", POOL), ("memory/tiles.md", TILES)])
}

fn with_model(project: Project, folder: PathBuf) -> Project {
    project.write("memls.toml", format!("[search]\nmodel = {}\n", json!(folder)));
    project
}

fn with_tiny_model() -> Project {
    let project = shop();
    let folder = project.home().join("model");
    tiny_model::write(&folder);
    with_model(project, folder)
}

fn with_real_model() -> Project {
    with_model(shop(), std::env::var_os("MEMLS_TEST_MODEL").unwrap().into())
}

fn found(project: &Project, arguments: &[&str]) -> Vec<String> {
    let hits = project.run(&[&["search", "--format", "json"], arguments].concat()).exits(0).json();
    hits["hits"].as_array().unwrap().iter().map(|hit| hit["path"].as_str().unwrap().to_owned()).collect()
}

/// Searches until the files are old enough for the cache to be trusted.
fn warm(project: &Project) {
    std::thread::sleep(std::time::Duration::from_millis(40));
    found(project, &["pool"]);
}

fn cache_files(project: &Project, kind: &str) -> Vec<PathBuf> {
    let folder = project.home().join(".cache/memls").join(kind);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn every_kind_of_change_shows_in_the_next_search() {
    let project = shop();
    warm(&project);
    project.write("memory/tiles.md", TILES.replace("CDN", "ISP"));
    assert_eq!(found(&project, &["isp"]), ["memory/tiles.md"]);
    warm(&project);
    project.write("memory/maps.md", "---\nsupersedes: tiles.md\n---\nNo cache.\n");
    assert_eq!(found(&project, &["isp"]), ["memory/maps.md"]);
    warm(&project);
    fs::remove_file(project.root.join("memory/maps.md")).unwrap();
    assert_eq!(found(&project, &["isp"]), ["memory/tiles.md"]);
    warm(&project);
    project.write("memls.toml", "[[secrets.patterns]]\nname = 'carrier'\nregex = 'ISP'\n");
    assert!(found(&project, &["isp"]).is_empty());
}

#[test]
fn after_each_change_the_cache_answers_as_a_fresh_start_does() {
    let project = shop();
    for name in ["a", "b", "c", "d", "e", "f"] {
        project.write(format!("memory/{name}.md"), format!("Note {name} is about the pool.\n"));
    }
    project.write("memory/MEMORY.md", "- [A](a.md) — harbour\n- [Soon](soon.md) — harbour\n");
    project.write("memory/secret.md", "---\nname: Walnut harbour takeover plans\nprivate: true\n---\n");
    for (path, text) in [
        ("memory/a.md", "The pool is by the quay.\n"),
        ("memory/new.md", "A new pool.\n"),
        ("memory/soon.md", "The pool that was listed first.\n"),
        ("memory/b.md", "- [Walnut harbour takeover plans](secret.md)\n\nThe pool.\n"),
        ("memory/c.md", "---\nsupersedes: d.md\n---\nA larger pool.\n"),
        ("memory/d.md", "The old pool in the harbour.\n"),
        ("memory/c.md", "A larger pool.\n"),
        ("memory/a.md", "---\nprivate: true\n---\nThe pool.\n"),
    ] {
        warm(&project);
        project.write(path, text);
        let answer =
            || project.run(&["search", "harbour pool walnut", "--limit=20", "--format=json"]).exits(0).stdout;
        let updated = answer();
        fs::remove_dir_all(project.home().join(".cache/memls")).unwrap();
        assert_eq!(updated, answer(), "{path}: {text}");
        assert!(!updated.contains("takeover"));
    }
}

#[test]
fn a_file_outside_memory_folders_is_found_once_it_becomes_a_note() {
    let project = shop();
    for number in 0..20 {
        project.write(format!("docs/{number}.md"), "The harbour is dredged.\n");
    }
    warm(&project);
    assert!(found(&project, &["harbour"]).is_empty());
    project.write("docs/7.md", "---\nname: dredging\ndescription: The harbour\ntype: project\n---\n");
    warm(&project);
    assert_eq!(found(&project, &["harbour"]), ["docs/7.md"]);
}

#[test]
fn a_copy_of_a_tree_starts_with_the_vectors_of_the_first() {
    let project = with_tiny_model();
    warm(&project);
    let before = vector_bytes(&project);
    project.write("copy/memory/pool.md", POOL);
    project.write("copy/memory/tiles.md", TILES);
    for number in 0..5 {
        project.write(format!("copy/memory/{number}.md"), format!("# New note {number}\n"));
    }
    project.write("copy/.git/HEAD", "");
    project.write("copy/memls.toml", project.read("memls.toml"));
    // The hook embeds nothing for a prompt that no note matches, so the second file holds only what was copied.
    let event =
        json!({"hook_event_name": "UserPromptSubmit", "cwd": project.root.join("copy"), "prompt": "zebra"});
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0);
    let sizes = Vec::from_iter(
        cache_files(&project, "vectors").iter().map(|file| file.metadata().unwrap().len() as usize),
    );
    assert_eq!(sizes, [before; 2]);
}

#[test]
fn many_new_texts_get_the_vectors_that_another_tree_has() {
    let project = with_tiny_model();
    let add_notes = |folder: &str| {
        for number in 0..60 {
            project.write(format!("{folder}/{number}.md"), format!("# New note {number}\n"));
        }
    };
    project.write("copy/.git/HEAD", "");
    project.write("copy/memls.toml", project.read("memls.toml"));
    project.write("copy/memory/pool.md", POOL);
    let search_copy = || {
        finish(project.command(BINARY).current_dir(project.root.join("copy")).args(["search", "pool"]), "")
    };
    search_copy();
    add_notes("memory");
    warm(&project);
    let sizes =
        || Vec::from_iter(cache_files(&project, "vectors").iter().map(|it| it.metadata().unwrap().len()));
    add_notes("copy/memory");
    project.write("copy/memory/tiles.md", TILES);
    // With its size and time kept, the model counts as the same one, but can make no vector.
    let weights = project.home().join("model/model.safetensors");
    let before = weights.metadata().unwrap();
    fs::write(&weights, vec![0; before.len() as usize]).unwrap();
    fs::File::options().write(true).open(&weights).unwrap().set_modified(before.modified().unwrap()).unwrap();
    search_copy();
    assert_eq!(sizes()[0], sizes()[1]);
}

#[test]
fn an_unchanged_tree_is_answered_from_the_cache() {
    let project = with_tiny_model();
    warm(&project);
    let written = || {
        let files = ["words", "vectors"].into_iter().flat_map(|kind| cache_files(&project, kind));
        files.map(|file| file.metadata().unwrap().modified().unwrap()).collect::<Vec<_>>()
    };
    let before = written();
    assert_eq!(found(&project, &["tiles cached"])[0], "memory/tiles.md");
    assert_eq!((before.len(), before), (2, written()));
}

#[test]
fn the_cache_holds_no_words_and_may_be_damaged() {
    let project = with_tiny_model();
    project.write("memory/walnut.md", format!("Pistachio <private>zebrafish</private> {}\n", token()));
    warm(&project);
    let cached = files_under(&project.home().join(".cache")).into_values().collect::<String>().to_lowercase();
    for word in ["walnut", "pistachio", "zebrafish", &token()[4..].to_lowercase()] {
        assert!(!cached.contains(word), "{word}");
    }
    for file in ["words", "vectors"].into_iter().flat_map(|kind| cache_files(&project, kind)) {
        let bytes = fs::read(&file).unwrap();
        fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
    }
    assert_eq!(found(&project, &["tiles cached"])[0], "memory/tiles.md");
}

fn vector_bytes(project: &Project) -> usize {
    cache_files(project, "vectors")[0].metadata().unwrap().len() as usize
}

#[test]
fn a_note_that_turns_private_loses_its_vector_even_in_a_search_by_words() {
    let project = with_tiny_model();
    warm(&project);
    let before = vector_bytes(&project);
    project.write("memory/tiles.md", TILES.replace("name:", "private: true\nname:"));
    assert!(found(&project, &["tiles", "--lexical"]).is_empty());
    assert!(vector_bytes(&project) <= before - tiny_model::WIDTH);
}

#[test]
fn of_many_new_notes_the_hook_embeds_those_that_the_prompt_is_about() {
    let project = with_tiny_model();
    warm(&project);
    let before = vector_bytes(&project);
    for fruit in ["apples", "pears", "plums", "figs", "limes", "dates"] {
        project.write(format!("memory/{fruit}.md"), format!("# Keep {fruit}\n"));
    }
    let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "plums"});
    finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0);
    assert_eq!((vector_bytes(&project) - before) / tiny_model::WIDTH, 1);
}

#[test]
fn many_searches_at_once_agree() {
    let project = with_tiny_model();
    std::thread::scope(|threads| {
        for _ in 0..6 {
            threads.spawn(|| assert_eq!(found(&project, &["tiles cached"])[0], "memory/tiles.md"));
        }
    });
}

#[test]
fn a_broken_model_leaves_the_search_by_words() {
    let project = with_tiny_model();
    fs::write(project.home().join("model/model.safetensors"), "damaged").unwrap();
    project.run(&["search", "tiles"]).exits(0).says("memory/tiles.md").says("went by words alone");
}

#[test]
fn an_exact_name_beats_its_words_and_a_hit_shows_its_line() {
    let project = Project::new(&[
        (
            "memory/a.md",
            "---\ndescription: Pinned\ndate: 2026-01-02\n---\nThe renderer crashed.\n\nStay on v3.7.12 in `src/maps/tiles.rs`.\n",
        ),
        (
            "memory/b.md",
            "---\ndescription: Retry 3 times, wait 7 seconds, page at 12\ndate: 2026-01-02\n---\n",
        ),
    ]);
    project.transcript(
        r#"
        $ memls search 3.7.12
        memory/a.md:7  (2026-01-02, current, 62 bytes; matches 3.7.12)
          Pinned
          > Stay on v3.7.12 in `src/maps/tiles.rs`.
        memory/b.md:2  (2026-01-02, current, 0 bytes; matches 3, 7, 12)
          Retry 3 times, wait 7 seconds, page at 12
        [exit 0]

        $ memls search --about src/maps/tiles.rs
        memory/a.md:7  (2026-01-02, current, 62 bytes; matches tiles.rs)
          Pinned
          > Stay on v3.7.12 in `src/maps/tiles.rs`.
        [exit 0]

        $ memls search --about src/maps/zoom.rs
        Nothing matches.
        [exit 0]
        "#,
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs git, which Wine lacks")]
fn an_undated_note_has_the_day_of_its_last_commit_until_it_is_edited() {
    let project = shop();
    let commit = [
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@example.com",
        "commit",
        "-qm",
        "start",
        "--date=2021-03-04T12:00:00Z",
    ];
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    for arguments in [&["init", "-q"][..], &["add", "-A"], &commit] {
        finish(project.command("git").args(arguments), "").exits(0);
    }
    assert_eq!(found(&project, &["--before", "2021-03-05"]), ["memory/pool.md", "memory/tiles.md"]);
    project.write("memory/pool.md", POOL.replacen("---\n", "---\ntags: [db]\n", 1));
    assert_eq!(found(&project, &["--before", "2021-03-05"]), ["memory/pool.md", "memory/tiles.md"]);
    for tags in ["db, limits", "limits"] {
        project.write("memory/pool.md", POOL.replacen("---\n", &format!("---\ntags: [{tags}]\n"), 1));
        finish(project.command("git").args(&commit[..5]).args(["-qam", "tag"]), "").exits(0);
        assert_eq!(found(&project, &["--before", "2021-03-05"]), ["memory/pool.md", "memory/tiles.md"]);
    }
    project.write("memory/pool.md", POOL.replace("five", "six"));
    assert_eq!(found(&project, &["--before", "2021-03-05"]), ["memory/tiles.md"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs git, which Wine lacks")]
fn a_move_a_fixed_link_or_a_shallow_clone_does_not_make_a_note_new() {
    let project = shop();
    let git = |arguments: &str| {
        let identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
        finish(project.command("git").args(identity).args(arguments.split(' ')), "").exits(0);
    };
    let old_notes = || found(&project, &["--before", "2021-03-05"]);
    project.write("memory/maps.md", "See [the tiles](tiles.md) first.\n");
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    ["init -q", "add -A", "commit -qm start --date=2021-03-04T12:00:00Z"].into_iter().for_each(git);
    project.write("memory/maps.md", "See [the tiles](cdn.md) first.\n");
    project.write("memory/cdn.md", TILES.replace("name: tiles", "name: cdn"));
    fs::remove_file(project.root.join("memory/tiles.md")).unwrap();
    assert_eq!(old_notes(), ["memory/cdn.md", "memory/maps.md", "memory/pool.md"]);
    ["add -A", "commit -qm move"].into_iter().for_each(git);
    fs::remove_dir_all(project.home().join(".cache/memls")).unwrap();
    assert_eq!(old_notes(), ["memory/cdn.md", "memory/maps.md", "memory/pool.md"]);

    git("clone -q --no-local --depth=1 . shallow");
    let hits = project.run(&["search", "pool", "shallow/memory", "--format=json"]).exits(0).json();
    assert_eq!(
        (&hits["hits"][0]["path"], &hits["hits"][0]["date"]),
        (&json!("shallow/memory/pool.md"), &json!(null))
    );
}

#[cfg(unix)]
#[test]
fn the_notes_of_a_folder_that_has_moved_keep_their_days() {
    let project = shop();
    project.sh("rm -r .git && git init -q && git add -A && git commit -qm start --date=2021-03-04T12:00:00Z");
    project.sh("mkdir .claude && git mv memory .claude && git commit -qm move");
    project.sh("git mv .claude .agents && git commit -qm again");
    assert_eq!(
        found(&project, &["--before", "2021-03-05"]),
        [".agents/memory/pool.md", ".agents/memory/tiles.md"]
    );
}

#[test]
#[ignore = "needs the real model, in the folder that MEMLS_TEST_MODEL names"]
fn with_the_real_model_a_question_in_other_words_finds_its_note() {
    let project = with_real_model();
    let question = "can I open more simultaneous sessions to Postgres?";
    assert_eq!(found(&project, &[question]), ["memory/pool.md"]);
    assert!(found(&project, &[question, "--lexical"]).is_empty());
    assert!(found(&project, &["a recipe for lentil soup"]).is_empty());
}

#[test]
#[ignore = "needs the real model, in the folder that MEMLS_TEST_MODEL names"]
fn with_the_real_model_the_prompt_hook_speaks_only_to_the_point() {
    let project = with_real_model();
    project.write(
        "memory/zh.md",
        "---\nname: 字体\ndescription: 字体文件必须从本地加载\n---\n不要请求外部主机。\n",
    );
    let reply = |prompt: &str| {
        let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": prompt, "prompt": prompt});
        finish(project.command(BINARY).arg("hook"), &event.to_string()).exits(0).stdout
    };
    assert!(reply("raise the pool to 100").contains("memory/pool.md"));
    for unrelated in ["fix the typo in the readme and commit it", "yes", "帮我写一个冒泡排序的例子"]
    {
        assert_eq!(reply(unrelated), "", "{unrelated}");
    }
}
