//! Diagnostics, the disk, settings, and a client that misbehaves.

use serde_json::{Value, json};

use crate::client::{Client, Editor, uri_of};
use crate::project::{Project, note, token};

#[test]
fn findings_follow_an_edit_across_open_and_closed_files() {
    for editor in Editor::REAL {
        let mut client = Client::start(
            Project::new(&[("memory/new.md", &note("new", "")), ("memory/old.md", &note("old", ""))]),
            editor,
        );
        client.open("memory/new.md");
        client.type_after("memory/new.md", "project\n", "supersedes: old.md\n");
        let shown = client.shows("memory/old.md", &["one-way-supersedes"]);
        assert_eq!(
            (&shown[0]["source"], shown[0]["relatedInformation"].is_array()),
            (&json!("memls"), editor != Editor::Helix)
        );
        client.notify("textDocument/didClose", json!({"textDocument": {"uri": client.uri("memory/new.md")}}));
        client.shows("memory/old.md", &[]);
        assert_eq!(client.asked.contains(&"client/registerCapability".to_owned()), editor != Editor::Neovim);
    }
}

#[test]
fn what_another_program_writes_is_noticed_without_the_editor() {
    let mut client = Client::start(Project::new(&[("memory/a.md", "[b](db/b.md)\n")]), Editor::Bare);
    client.shows("memory/a.md", &["broken-link"]);
    client.project.write("memory/db/b.md", token());
    client.shows("memory/db/b.md", &["secret"]);
    client.shows("memory/a.md", &[]);
    std::fs::remove_dir_all(client.project.root.join("memory/db")).unwrap();
    client.shows("memory/db/b.md", &[]);
    client.shows("memory/a.md", &["broken-link"]);
    for path in
        [client.project.root.join(".claude/agent-memory/qa/a.md"), client.project.home_memory().join("a.md")]
    {
        client.project.write(&path, token());
        client.shows(&path, &["secret"]);
    }
    assert!(
        client.asked.iter().all(|method| method == "textDocument/publishDiagnostics"),
        "{:?}",
        client.asked
    );
}

#[test]
fn a_patch_is_checked_again_when_another_program_mends_the_lower_tier() {
    let patch = ".claude/rules/rust/errors.md";
    let project =
        Project::new(&[(patch, "---\noverride: rust/errors\nmode: patch\n---\n## remove\n- no-unwrap\n")]);
    let lower = project.home().join(".claude/architectural-rules/rust/errors.md");
    project.write(&lower, "- Never panic. <!-- id: no-panic -->\n");
    let mut client = Client::start(project, Editor::Bare);
    client.open(patch);
    client.shows(patch, &["broken-override"]);
    // Once this is shown the server has read the project, so its start cannot be what notices the mend.
    client.project.write("memory/a.md", token());
    client.shows("memory/a.md", &["secret"]);
    client.project.write(&lower, "- Never unwrap. <!-- id: no-unwrap -->\n");
    client.project.run(&["check", patch]).exits(0).says("No problems");
    client.shows(patch, &[]);
}

#[test]
fn an_open_buffer_outranks_the_disk_and_alone_gets_hints() {
    let mut client = Client::start(
        Project::new(&[("memory/a.md", "[[x]] [y](y.md)\n"), ("README.md", &token())]),
        Editor::Zed,
    );
    client.shows("memory/a.md", &["broken-link"]);
    client.open("README.md");
    client.open("memory/a.md");
    client.shows("memory/a.md", &["unresolved-wikilink", "broken-link"]);
    client.project.write("memory/a.md", token());
    client.project.write("memory/y.md", "Y\n");
    client.shows("memory/a.md", &["unresolved-wikilink"]);
    assert!(!client.diagnostics.contains_key(&client.uri("README.md")));
}

#[test]
fn folders_may_be_none_or_several() {
    let mut client = Client::start_in(
        Project::new(&[("memory/a.md", "A\n"), ("memory/b.md", &token()), ("../two/memory/c.md", &token())]),
        Editor::VsCode,
        Value::Null,
    );
    client.open("memory/a.md");
    client.shows("memory/b.md", &["secret"]);
    let two = client.project.root.with_file_name("two");
    let folders = json!([{"uri": uri_of(&two), "name": "two"}]);
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": folders, "removed": []}}));
    client.shows(two.join("memory/c.md"), &["secret"]);
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": [], "removed": folders}}));
    client.shows(two.join("memory/c.md"), &[]);
}

#[test]
fn settings_are_reloaded_and_a_wrong_one_is_reported_once() {
    let mut client = Client::start(Project::new(&[("memory/a.md", &token())]), Editor::VsCode);
    client.shows("memory/a.md", &["secret"]);
    client.settings = json!({"rules": {"secret": "off"}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.shows("memory/a.md", &[]);
    client.project.write("memls.toml", "rules.secret = 'info'");
    assert_eq!(client.shows("memory/a.md", &["secret"])[0]["severity"], 3);
    client.project.write("memls.toml", "rules.secrets = 'info'");
    client.wait_until(|client| !client.messages.is_empty());
    // The editor's own setting still holds.
    client.project.write("memory/b.md", token() + " [a](gone.md)");
    client.shows("memory/b.md", &["broken-link"]);
    assert!(
        matches!(client.messages.as_slice(), [only] if only.contains("memls.toml:1") && only.contains("`secret`")),
        "{:?}",
        client.messages
    );
}

#[test]
fn past_two_hundred_of_a_rule_one_counts_the_rest() {
    let mut client =
        Client::start(Project::new(&[("memory/a.md", &"[a](gone.md)\n".repeat(500))]), Editor::Neovim);
    assert!(
        client.shows("memory/a.md", &["broken-link"; 201])[200]["message"]
            .as_str()
            .unwrap()
            .starts_with("300 more")
    );
}

#[test]
fn no_message_ends_the_server_or_goes_unanswered() {
    let mut client = Client::start(Project::new(&[("memory/a.md", "A\n")]), Editor::Neovim);
    for body in [&b"{"[..], b"[1]", b"\xff\xfe", b"", br#"{"id": 1.5, "method": "x"}"#] {
        client.send_raw(body);
        assert!(
            std::iter::repeat_with(|| client.receive()).find(|it| it["method"].is_null()).unwrap()["error"]
                .is_object()
        );
    }
    for (method, params) in [
        ("nothing/here", json!({})),
        ("textDocument/hover", json!({"position": 1})),
        ("workspace/executeCommand", json!({"command": "x"})),
    ] {
        assert!(client.call(method, params)["error"].is_object(), "{method}");
    }
    let document = json!({"uri": client.uri("memory/a.md"), "version": 2});
    client.open("memory/a.md");
    let far = json!({"start": {"line": 9, "character": 4}, "end": {"line": i32::MAX, "character": 7}});
    let change = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": {"textDocument": document, "contentChanges": [{"range": far, "text": "HALF [b](b.md)"}]}});
    client.send_raw(change.to_string().replace("HALF", "\\ud83d").as_bytes());
    client.shows("memory/a.md", &["broken-link"]);
    for uri in [document["uri"].clone(), json!("untitled:1")] {
        for method in ["hover", "completion", "definition", "prepareRename"] {
            client.request(
                &format!("textDocument/{method}"),
                json!({"textDocument": {"uri": uri}, "position": far["end"]}),
            );
        }
    }
    client.request("shutdown", Value::Null);
    assert_eq!(client.exit(), Some(0));
}

#[test]
fn a_uri_is_echoed_as_the_client_spelt_it_and_shows_once() {
    let mut client = Client::start(Project::new(&[("memory/é [1].md", &token())]), Editor::Helix);
    client.wait_until(|client| !client.diagnostics.is_empty());
    let raw = format!("{}/é [1].md", client.uri("memory"));
    client.notify(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": raw, "languageId": "markdown", "version": 1, "text": "[a](gone.md)"}}),
    );
    client.wait_until(|client| client.diagnostics.get(&raw).is_some_and(|shown| shown.len() == 1));
    assert_eq!(client.diagnostics.values().flatten().count(), 1);
    assert_eq!(client.exit(), Some(1));
}
