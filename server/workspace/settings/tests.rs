use std::sync::Arc;

use serde_json::{Value, json};

use super::*;
use crate::fixture::Fixture;

fn load(toml: &str, editor: Value) -> Arc<Settings> {
    let fixture = Fixture::new(&format!("//- memls.toml\n{toml}"));
    let mut layout = fixture.layout();
    layout.settings.from_editor = read_editor_section(editor);
    layout.settings_at(&fixture.path("memory"))
}

fn messages(settings: &Settings) -> Vec<String> {
    settings.errors.iter().map(ToString::to_string).collect()
}

fn pattern_names(settings: &Settings) -> Vec<&str> {
    settings.scanner.extra.iter().map(|(name, _)| name.as_str()).collect()
}

#[test]
fn the_file_wins_key_by_key() {
    let editor = json!({
        "path": "x", "trace": {"server": "off"},
        "budget": {"body-bytes": 1, "index-lines": 2}, "rules": {"secret": "off", "empty-note": "off"},
    });
    let settings = load("[budget]\nbody-bytes = 9\n[rules]\nsecret = 'info'", editor);
    assert_eq!((settings.body_bytes, settings.index_limits.lines), (Some(9), 2));
    assert_eq!((settings.rules["secret"], settings.rules["empty-note"]), (Some(Severity::Info), None));
    assert!(settings.errors.is_empty());
}

#[test]
fn an_error_names_the_line_and_the_nearest_word() {
    for (toml, expected) in [
        ("\n[budget]\nbody_bytes = 1", "memls.toml:3: unknown key `body_bytes`; did you mean `body-bytes`?"),
        (
            "[rules]\n# secrets\nsecrets = 'off'",
            "memls.toml:3: unknown rule `secrets`; did you mean `secret`?",
        ),
        ("[rules]\nsecret = 'warn'", "memls.toml:2: unknown level `warn`; did you mean `warning`?"),
        ("[secrets]\nallow = ['(']", "memls.toml:2: not a regular expression: unclosed group"),
        ("[secrets]\nallow = 'walnut'", "memls.toml:2: invalid type: string, expected a sequence"),
        ("hook = true", "memls.toml:1: `hook` must be a table"),
    ] {
        assert_eq!(messages(&load(toml, Value::Null)), [expected]);
    }
}

#[test]
fn a_mistake_in_one_key_costs_no_other() {
    let toml = "[secrets]\npatterns = [{ name = 'tile', regex = 't' }]\n[hook]\nrecal = true\nrecap = true";
    let settings = load(toml, json!({"rule": {"a": "off"}, "budget": {"body-bytes": 1}}));
    assert_eq!(pattern_names(&settings), ["tile"]);
    assert!(settings.asks_for_recap && settings.body_bytes == Some(1) && !settings.is_blocked());
    assert_eq!(settings.errors.len(), 2);
}

#[test]
fn only_a_mistake_that_may_drop_a_guard_blocks() {
    for (toml, is_blocked) in [
        ("[hook", true),
        ("exlude = ['diary.md']", true),
        ("exclude = ['[']", true),
        ("include = 'notes'", true),
        ("[hook]\nexclude = ['diary.md']", true),
        ("[secret]\npatterns = []", true),
        ("[secrets]\nregexes = []", true),
        ("[secrets]\npatterns = [{ name = 'a', regex = '(' }]", true),
        ("[secrets]\nalow = []", false),
        ("[rules]\nsecrets = 'off'", false),
        ("[history]\nmax-days = '365'", false),
        ("colour = true", false),
    ] {
        let settings = load(toml, Value::Null);
        assert_eq!((settings.errors.len(), settings.is_blocked()), (1, is_blocked), "{toml}");
    }
}

#[test]
fn a_mistyped_limit_erases_no_history() {
    assert!(load("[history]\nmax_days = 365", Value::Null).history.days >= 365);
}

#[test]
fn a_list_in_the_file_replaces_the_editors_even_if_empty() {
    let settings = load("vocabulary.types = []", json!({"vocabulary": {"types": ["a"], "kinds": ["b"]}}));
    assert!(settings.types.is_empty());
    assert_eq!(settings.kinds, ["b"]);
}

#[test]
fn a_fault_in_the_editors_settings_is_not_blamed_on_the_file() {
    assert_eq!(
        messages(&load("", json!({"rules": {"secrets": "off"}}))),
        ["the editor's memls settings: unknown rule `secrets`; did you mean `secret`?"]
    );
}

#[test]
fn patterns_add_up_and_follow_a_project_into_the_home_folder() {
    let file = |folder, name| {
        format!("//- {folder}memls.toml\nsecrets.patterns = [{{ name = '{name}', regex = '{name}' }}]\n")
    };
    let fixture = Fixture::new(&[file("../", "outer"), file("", "top"), file("web/", "web")].concat());
    let mut layout = fixture.layout();
    layout.add_home_memory();
    assert_eq!(pattern_names(&layout.settings_at(&fixture.path("web/memory"))), ["web", "top", "outer"]);
    let own = layout.roots.home_projects.keys().next().unwrap();
    assert_eq!(pattern_names(&layout.settings_at(&own.join("db"))), ["outer", "top"]);
    assert_eq!(pattern_names(&layout.settings_at(&fixture.path("../home/.claude/memory"))), ["outer"]);
}
