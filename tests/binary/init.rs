//! `memls init`.
#![cfg(unix)]

use crate::project::Project;

const INDEX: (&str, &str) = (".claude/memory/MEMORY.md", "# Memory\n\nTwenty connections.\n");

#[test]
fn it_shows_the_change_and_writes_only_when_told() {
    let settings = "{\n    // Ours.\n    \"hooks\": {\n        \"Stop\": [{\"hooks\": [{\"command\": \"make\"}]}]\n    }\n}\n";
    let project = Project::new(&[INDEX, ("CLAUDE.md", "Use tabs.\n"), (".claude/settings.json", settings)]);
    project.transcript(
        r#"
        $ memls init
        --- .claude/settings.json
        +++ .claude/settings.json
        @@ -1,6 +1,24 @@
         {
             ********
             "hooks": {
        -        "Stop": [{"hooks": [{"command": "********"}]}]
        +        "Stop": [{"hooks": [{"command": "********"}]}, {"hooks": [{"type": "command", "command": "memls hook --agent claude; exit 0", "timeout": 30}]}],
        +        "PreToolUse": [
        +            {"matcher": "Write|Edit|MultiEdit|Bash|PowerShell|Agent", "hooks": [{"type": "command", "command": "memls hook --agent claude; exit 0", "timeout": 30}]}
        +        ],
        +        "PostToolUse": [
        +            {"matcher": "Write|Edit|MultiEdit|Bash|PowerShell|Read", "hooks": [{"type": "command", "command": "memls hook --agent claude; exit 0", "timeout": 30}]}
        +        ],
        +        "PostToolUseFailure": [
        +            {"matcher": "Bash|PowerShell", "hooks": [{"type": "command", "command": "memls hook --agent claude; exit 0", "timeout": 30}]}
        +        ],
        +        "SessionStart": [
        +            {"hooks": [{"type": "command", "command": "memls hook --agent claude; exit 0", "timeout": 30}]}
        +        ],
        +        "SubagentStart": [
        +            {"hooks": [{"type": "command", "command": "memls hook --agent claude; exit 0", "timeout": 30}]}
        +        ],
        +        "UserPromptSubmit": [
        +            {"hooks": [{"type": "command", "command": "memls hook --agent claude; exit 0", "timeout": 30}]}
        +        ]
             }
         }
        --- /dev/null
        +++ .mcp.json
        @@ -0,0 +1,5 @@
        +{
        +  "mcpServers": {
        +    "memls": {"command": "memls", "args": ["mcp"]}
        +  }
        +}
        --- CLAUDE.md
        +++ CLAUDE.md
        @@ -1 +1,3 @@
         Use tabs.
        +
        +Project memory (added by memls init): @.claude/memory/MEMORY.md
        2> Nothing was written, as there is no terminal to ask at. Add --yes to make these changes.
        [exit 1]

        $ memls init --yes
        Updated .claude/settings.json
        Created .mcp.json
        Updated CLAUDE.md
        Left for you to do: run `memls init` in each subfolder that you start Claude Code in, as it reads hooks only there.
        Left for you to do: approve the memls server when Claude Code asks.
        To find notes by meaning as well as by words, run `memls model fetch` once.
        [changed .claude/settings.json]
        [created .mcp.json]
        [changed CLAUDE.md]
        [exit 0]

        $ memls init
        Nothing to add for Claude Code.
        To find notes by meaning as well as by words, run `memls model fetch` once.
        [exit 0]

        $ memls init --remove --yes
        Updated .claude/settings.json
        Removed .mcp.json
        Updated CLAUDE.md
        [changed .claude/settings.json]
        [changed CLAUDE.md]
        [removed .mcp.json]
        [exit 0]

        $ memls init --remove
        Nothing to remove.
        [exit 0]
        "#,
    );
    assert_eq!(project.read(".claude/settings.json"), settings);
}

#[test]
fn each_agent_is_set_up_in_its_own_files() {
    Project::new(&[INDEX]).transcript(
        r#"
        $ memls init --agent cursor gemini codex copilot kiro --dry-run
        --- /dev/null
        +++ .codex/config.toml
        @@ -0,0 +1,4 @@
        +[mcp_servers.memls]
        +command = "memls"
        +args = ["mcp"]
        +env_vars = ["XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"]
        --- /dev/null
        +++ .codex/hooks.json
        @@ -0,0 +1,19 @@
        +{
        +  "hooks": {
        +    "PreToolUse": [
        +      {"matcher": "apply_patch|Bash", "hooks": [{"type": "command", "command": "memls hook --agent codex; exit 0", "timeout": 30}]}
        +    ],
        +    "PostToolUse": [
        +      {"matcher": "apply_patch|Bash", "hooks": [{"type": "command", "command": "memls hook --agent codex; exit 0", "timeout": 30}]}
        +    ],
        +    "SessionStart": [
        +      {"hooks": [{"type": "command", "command": "memls hook --agent codex; exit 0", "timeout": 30}]}
        +    ],
        +    "Stop": [
        +      {"hooks": [{"type": "command", "command": "memls hook --agent codex; exit 0", "timeout": 30}]}
        +    ],
        +    "UserPromptSubmit": [
        +      {"hooks": [{"type": "command", "command": "memls hook --agent codex; exit 0", "timeout": 30}]}
        +    ]
        +  }
        +}
        --- /dev/null
        +++ .cursor/hooks.json
        @@ -0,0 +1,23 @@
        +{
        +  "version": 1,
        +  "hooks": {
        +    "preToolUse": [
        +      {"matcher": "Write|StrReplace|ApplyPatch|Shell", "type": "command", "command": "memls hook --agent cursor; exit 0", "timeout": 30}
        +    ],
        +    "postToolUse": [
        +      {"matcher": "Write|StrReplace|ApplyPatch|Shell|Read", "type": "command", "command": "memls hook --agent cursor; exit 0", "timeout": 30}
        +    ],
        +    "sessionStart": [
        +      {"type": "command", "command": "memls hook --agent cursor; exit 0", "timeout": 30}
        +    ],
        +    "stop": [
        +      {"type": "command", "command": "memls hook --agent cursor; exit 0", "timeout": 30}
        +    ],
        +    "beforeSubmitPrompt": [
        +      {"type": "command", "command": "memls hook --agent cursor; exit 0", "timeout": 30}
        +    ],
        +    "preCompact": [
        +      {"type": "command", "command": "memls hook --agent cursor; exit 0", "timeout": 30}
        +    ]
        +  }
        +}
        --- /dev/null
        +++ .cursor/mcp.json
        @@ -0,0 +1,5 @@
        +{
        +  "mcpServers": {
        +    "memls": {"type": "stdio", "command": "memls", "args": ["mcp", "${workspaceFolder}"]}
        +  }
        +}
        --- /dev/null
        +++ .gemini/settings.json
        @@ -0,0 +1,25 @@
        +{
        +  "hooks": {
        +    "BeforeTool": [
        +      {"matcher": "write_file|replace|run_shell_command", "hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ],
        +    "AfterTool": [
        +      {"matcher": "write_file|replace|run_shell_command|read_file|read_many_files", "hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ],
        +    "SessionStart": [
        +      {"hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ],
        +    "AfterAgent": [
        +      {"hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ],
        +    "BeforeAgent": [
        +      {"hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ],
        +    "PreCompress": [
        +      {"matcher": "manual", "hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ]
        +  },
        +  "mcpServers": {
        +    "memls": {"command": "memls", "args": ["mcp"]}
        +  }
        +}
        --- /dev/null
        +++ .github/hooks/memls.json
        @@ -0,0 +1,26 @@
        +{
        +  "version": 1,
        +  "hooks": {
        +    "PreToolUse": [
        +      {"matcher": "Write|Edit|Bash", "type": "command", "command": "memls hook --agent copilot; exit 0", "timeoutSec": 30}
        +    ],
        +    "PostToolUse": [
        +      {"matcher": "Write|Edit|Bash|Read", "type": "command", "command": "memls hook --agent copilot; exit 0", "timeoutSec": 30}
        +    ],
        +    "PostToolUseFailure": [
        +      {"matcher": "Bash", "type": "command", "command": "memls hook --agent copilot; exit 0", "timeoutSec": 30}
        +    ],
        +    "SessionStart": [
        +      {"type": "command", "command": "memls hook --agent copilot; exit 0", "timeoutSec": 30}
        +    ],
        +    "Stop": [
        +      {"type": "command", "command": "memls hook --agent copilot; exit 0", "timeoutSec": 30}
        +    ],
        +    "UserPromptSubmit": [
        +      {"type": "command", "command": "memls hook --agent copilot; exit 0", "timeoutSec": 30}
        +    ],
        +    "PreCompact": [
        +      {"type": "command", "command": "memls hook --agent copilot; exit 0", "timeoutSec": 30}
        +    ]
        +  }
        +}
        --- /dev/null
        +++ .github/mcp.json
        @@ -0,0 +1,5 @@
        +{
        +  "mcpServers": {
        +    "memls": {"command": "memls", "args": ["mcp"]}
        +  }
        +}
        --- /dev/null
        +++ AGENTS.md
        @@ -0,0 +1 @@
        +Project memory (added by memls init): read `.claude/memory/MEMORY.md` before you start.
        --- /dev/null
        +++ GEMINI.md
        @@ -0,0 +1 @@
        +Project memory (added by memls init): @.claude/memory/MEMORY.md
        Left for you to do: start Codex here, trust the project, and trust the new hooks under /hooks.
        Left for you to do: start Gemini CLI at the project's top, and trust the folder if it asks.
        Left for you to do: start GitHub Copilot here, and trust the folder.
        memls has no hook for Kiro; run `memls check` before a commit instead.
        Dry run: nothing was written.
        [exit 0]
        "#,
    );
}

#[test]
fn removing_gives_back_the_bytes_that_were_there() {
    let layouts = [
        ("{\"model\":\"a\"}", "No line ending"),
        ("\u{feff}{\r\n\t\"model\": \"a\", // why\r\n}\r\n", "Windows\r\n\r\n\r\n"),
        ("{\n  \"hooks\": {\"Stop\": [{\"command\": \"make\"}]} /* end */\n}", "# Title\n"),
    ];
    for (settings, text) in layouts {
        let project = Project::new(&[INDEX, ("CLAUDE.md", text), ("AGENTS.md", text)]);
        [".claude/settings.json", ".cursor/hooks.json"].iter().for_each(|name| project.write(name, settings));
        let before = project.snapshot();
        let init = ["init", "--yes", "--agent", "claude,codex,gemini,cursor"];
        project.run(&init).exits(0);
        project.run(&init).exits(0).says("Nothing to add");
        project.run(&["init", "--yes", "--remove"]).exits(0);
        assert_eq!(project.snapshot(), before);
    }
}

#[test]
fn a_wrong_call_or_an_unreadable_file_changes_nothing() {
    Project::new(&[]).transcript(
        r#"
        $ memls init --yes
        2> error: no agent is in use here; name one with --agent: claude, codex, gemini, cursor, copilot, opencode
        [exit 2]

        $ memls init --yes --agent cloud
        2> error: invalid value 'cloud' for '--agent <NAME>...'
        2>   [possible values: claude, codex, gemini, cursor, copilot, opencode, windsurf, kiro, cline, openclaw, hermes, letta]
        2>
        2>   tip: a similar value exists: 'claude'
        2>
        2> For more information, try '--help'.
        [exit 2]
        "#,
    );
    Project::new(&[(".gemini/settings.json", "{\n\"a\": "), (".cursor/hooks.json", "{\"hooks\": []}")])
        .transcript(
            r#"
        $ memls init --yes --agent claude gemini
        2> error: .gemini/settings.json is not a JSON object (at line 2), so nothing was changed; mend it and run this again
        [exit 2]

        $ memls init --yes --agent claude cursor
        2> error: .cursor/hooks.json has `hooks` in a form that its agent does not read, so nothing was changed
        [exit 2]
        "#,
        );
}

#[test]
fn a_hook_for_writes_alone_gains_the_shell() {
    let old = r#"{"hooks": {"AfterTool": [{"matcher": "write_file|replace", "hooks": [{"command": "memls hook"}]}]}}"#;
    let project = Project::new(&[(".gemini/settings.json", old)]);
    for _ in 0..2 {
        project.run(&["init", "--yes"]).exits(0);
        let settings: serde_json::Value =
            serde_json::from_str(&project.read(".gemini/settings.json")).unwrap();
        let entries = settings["hooks"]["AfterTool"].as_array().unwrap();
        let matchers: Vec<_> = entries.iter().map(|entry| &entry["matcher"]).collect();
        assert_eq!(matchers, ["write_file|replace", "run_shell_command|read_file|read_many_files"]);
    }
}

#[test]
fn no_hook_is_given_twice() {
    let project = Project::new(&[]);
    project
        .write(project.home().join(".claude/settings.json"), r#"{"enabledPlugins": {"memls@memls": true}}"#);
    let own = r#"[{"matcher": "write_.*", "hooks": [{"command": "/opt/memls hook"}]}]"#;
    let hooks =
        format!(r#"{{"hooks": {{"BeforeTool": {own}, "SessionStart": {own}, "AfterAgent": {own}}}}}"#);
    project.write(project.home().join(".gemini/settings.json"), hooks);
    project.transcript(
        r#"
        $ memls init --agent claude gemini --dry-run
        --- /dev/null
        +++ .gemini/settings.json
        @@ -0,0 +1,19 @@
        +{
        +  "hooks": {
        +    "BeforeTool": [
        +      {"matcher": "replace|run_shell_command", "hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ],
        +    "AfterTool": [
        +      {"matcher": "write_file|replace|run_shell_command|read_file|read_many_files", "hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ],
        +    "BeforeAgent": [
        +      {"hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ],
        +    "PreCompress": [
        +      {"matcher": "manual", "hooks": [{"type": "command", "command": "echo `# | Out-Null; try { memls hook --agent gemini } catch {}; exit 0 #` >/dev/null; memls hook --agent gemini 2>/dev/null; exit 0", "timeout": 30000}]}
        +    ]
        +  },
        +  "mcpServers": {
        +    "memls": {"command": "memls", "args": ["mcp"]}
        +  }
        +}
        Claude Code has its hooks from the memls plugin.
        Left for you to do: start Gemini CLI at the project's top, and trust the folder if it asks.
        Dry run: nothing was written.
        [exit 0]

        $ memls init --remove
        Claude Code still has hooks from the memls plugin.
        [HOME]/.gemini/settings.json still runs memls, in a hook that was set up by hand.
        Nothing to remove.
        [exit 0]
        "#,
    );
}

#[test]
fn claude_code_keeps_loading_agents_md() {
    let linked = Project::new(&[INDEX, ("AGENTS.md", "Use tabs.\n")]);
    std::os::unix::fs::symlink("AGENTS.md", linked.root.join("CLAUDE.md")).unwrap();
    for project in [linked, Project::new(&[INDEX, ("AGENTS.md", "Use tabs.\n")])] {
        project.run(&["init", "--yes", "--agent", "codex", "claude"]).exits(0);
        let line = "Project memory (added by memls init): @.claude/memory/MEMORY.md";
        assert_eq!(project.read("AGENTS.md"), format!("Use tabs.\n\n{line}\n"));
        project.run(&["context", "--agent", "claude", "--print"]).says("Use tabs").says("Twenty connections");
        project.run(&["init", "--yes", "--remove"]).exits(0);
        assert_eq!(project.read("AGENTS.md"), "Use tabs.\n");
    }
}

#[test]
fn ignored_memory_is_named_only_in_a_personal_file() {
    let project = Project::new(&[INDEX, ("AGENTS.md", "Use tabs.\n"), (".gitignore", ".claude/memory\n")]);
    project.transcript(
        r#"
        $ memls init --yes --agent claude gemini
        Created .claude/settings.json
        Created .gemini/settings.json
        Created .mcp.json
        Created CLAUDE.local.md
        Created GEMINI.md
        Left for you to do: run `memls init` in each subfolder that you start Claude Code in, as it reads hooks only there.
        Left for you to do: approve the memls server when Claude Code asks.
        Left for you to do: have git ignore CLAUDE.local.md, as it does .claude/memory/MEMORY.md.
        Left for you to do: start Gemini CLI at the project's top, and trust the folder if it asks.
        Gemini CLI will not load .claude/memory/MEMORY.md: git ignores it, so no shared file may name it.
        To find notes by meaning as well as by words, run `memls model fetch` once.
        [created .claude/settings.json]
        [created .gemini/settings.json]
        [created .mcp.json]
        [created CLAUDE.local.md]
        [created GEMINI.md]
        [exit 0]

        $ cat CLAUDE.local.md
        Project instructions (added by memls init): @AGENTS.md

        Project memory (added by memls init): @.claude/memory/MEMORY.md

        $ memls init --yes --remove
        Removed .claude/settings.json
        Removed .gemini/settings.json
        Removed .mcp.json
        Removed CLAUDE.local.md
        Removed GEMINI.md
        [removed .claude/settings.json]
        [removed .gemini/settings.json]
        [removed .mcp.json]
        [removed CLAUDE.local.md]
        [removed GEMINI.md]
        [exit 0]
        "#,
    );
}

#[test]
fn removing_one_agent_leaves_anothers_line() {
    let project = Project::new(&[INDEX]);
    project.run(&["init", "--yes", "--agent", "claude", "codex"]).exits(0);
    project.run(&["init", "--yes", "--remove", "--agent", "claude"]).exits(0).says("Removed CLAUDE.md");
    assert!(project.read("AGENTS.md").contains("read `.claude/memory/MEMORY.md`"));
}

#[test]
fn a_link_that_cannot_take_the_line_and_memory_deep_in_the_project_are_left_alone() {
    let deep = ("tests/demo/.claude/memory/MEMORY.md", "# Memory\n");
    Project::new(&[INDEX, deep, ("AGENTS.md", "Use tabs.\n"), ("CLAUDE.md", "AGENTS.md")]).transcript(
        r#"
        $ memls init --yes --agent claude
        Created .claude/settings.json
        Created .mcp.json
        Left for you to do: run `memls init` in each subfolder that you start Claude Code in, as it reads hooks only there.
        Left for you to do: approve the memls server when Claude Code asks.
        tests/demo/.claude/memory/MEMORY.md is left out, as it lies deep in the project. To load it, add its folder to `include` in memls.toml and run this again.
        Left for you to do: CLAUDE.md is a link, so name .claude/memory/MEMORY.md in the file that it leads to.
        To find notes by meaning as well as by words, run `memls model fetch` once.
        [created .claude/settings.json]
        [created .mcp.json]
        [exit 0]
        "#,
    );
}

#[test]
fn a_plain_memory_folder_and_an_included_one_are_wired() {
    let project = Project::new(&[
        ("memory/MEMORY.md", "- [Pool](pool.md) — connections\n"),
        ("memory/pool.md", "Twenty.\n"),
        ("a/b/our notes/MEMORY.md", "Use tabs.\n"),
        ("memls.toml", "include = [\"a/b/our notes\"]\n"),
    ]);
    project.run(&["init", "--yes", "--agent", "claude", "gemini"]).exits(0);
    project.run(&["context", "--agent", "claude", "--print"]).says("connections").says("Use tabs");
    project
        .run(&["context", "--agent", "gemini", "--print"])
        .says("connections")
        .says("read `a/b/our notes/MEMORY.md`");
}

#[test]
fn removing_deletes_no_file_that_was_there_before() {
    let project = Project::new(&[INDEX, (".claude/settings.json", "{}\n"), (".gitattributes", "")]);
    std::fs::remove_file(project.root.join(".git/HEAD")).unwrap();
    for arguments in [["init", "-q"], ["add", "."]] {
        assert!(project.command("git").args(arguments).output().unwrap().status.success());
    }
    project.write("GEMINI.md", "");
    let before = project.snapshot();
    project.run(&["init", "--yes", "--git", "--agent", "claude,codex,gemini"]).exits(0);
    project.run(&["init", "--yes", "--remove"]).exits(0).says("stays, as git tracks it");
    assert_eq!(project.snapshot(), before);
    project.run(&["context"]).hides("Codex");
}

#[test]
fn a_shared_line_goes_with_the_last_agent_that_needs_it() {
    for [first, last] in [["cursor", "codex"], ["claude", "codex"], ["codex", "claude"]] {
        let project = Project::new(&[INDEX, ("AGENTS.md", "Use tabs.\n")]);
        project.run(&["init", "--yes", "--agent", first, last]).exits(0);
        project.run(&["init", "--yes", "--remove", "--agent", first]).exits(0).says("keeps its line");
        assert!(project.read("AGENTS.md").contains(INDEX.0));
        project.run(&["init", "--yes", "--remove", "--agent", last]).exits(0);
        assert_eq!(project.read("AGENTS.md"), "Use tabs.\n");
    }
}

#[test]
fn the_line_stays_out_of_a_block_that_is_left_open() {
    for text in ["A\n\n```sh\nmake\n", "\u{feff}<!-- A\r\n", "---\na: b\n---\n\n<private>\nA\n"] {
        let project = Project::new(&[INDEX, ("CLAUDE.md", text)]);
        project.run(&["init", "--yes"]).exits(0);
        project.run(&["context", "--agent", "claude", "--print"]).says("Twenty connections");
        project.run(&["init", "--yes"]).says("Nothing to add");
        project.run(&["init", "--yes", "--remove"]).exits(0);
        assert_eq!(project.read("CLAUDE.md"), text);
    }
    let project = Project::new(&[INDEX, ("CLAUDE.md", "---\nprivate: true\n---\nA\n")]);
    project.run(&["init", "--yes"]).says("Left for you to do: name the project's memory in CLAUDE.md");
}

#[test]
fn context_advises_init_only_where_that_helps() {
    let index = ("memory/MEMORY.md", "- [Pool](pool.md) — connections\n");
    Project::new(&[index]).run(&["context"]).says("`memls init --agent NAME` sets that up");
    for file in ["AGENTS.md", "AGENTS.override.md"] {
        let project = Project::new(&[index, (file, "See old/memory/MEMORY.md.\n")]);
        project.run(&["context"]).says("`memls init` sets that up");
        project.run(&["init", "--yes"]).exits(0);
        let told = format!("Codex is told to read memory/MEMORY.md, in {file}.");
        project.run(&["context"]).says(&told).hides("No agent loads");
        project.write(file, "Start with [our notes](memory/MEMORY.md).\n");
        project.run(&["context"]).says(&told).hides("No agent loads");
    }
    let linked = Project::new(&[index, ("rules.md", "A\n"), ("CLAUDE.md", "rules.md")]);
    linked.run(&["context"]).says("No agent loads").hides("memls init");
}

#[test]
fn removing_leaves_no_empty_folder() {
    let project = Project::new(&[(".gemini/own.txt", "")]);
    project.run(&["init", "--agent", "codex", "--agent", "gemini", "--yes"]).exits(0);
    project.run(&["init", "--remove", "--yes"]).exits(0);
    assert!(!project.root.join(".codex").exists() && project.root.join(".gemini/own.txt").exists());
}

#[test]
fn serenas_tools_are_watched_only_where_it_is_used() {
    let project = Project::new(&[]);
    for uses_serena in [false, true] {
        if uses_serena {
            project.write(".serena/project.yml", "");
        }
        project.run(&["init", "--agent", "claude", "--yes"]).exits(0);
        assert_eq!(project.read(".claude/settings.json").contains("mcp__serena__write_memory"), uses_serena);
    }
}

#[test]
fn the_diff_shows_no_value_of_another_server() {
    let project = Project::new(&[
        (".mcp.json", r#"{"mcpServers": {"docs": {"command": "npx", "args": ["--login", "walnut"]}}}"#),
        (".claude/settings.json", "{\n  \"env\": {\"LOGIN\": \"walnut\"}\n}\n"),
        (".codex/config.toml", "[mcp_servers.docs]\nargs = ['walnut']\n"),
    ]);
    for more in [&[][..], &["--remove"]] {
        let init = [&["init", "--agent", "claude", "--agent", "codex"], more].concat();
        let shown = project.run(&[&init[..], &["--dry-run"]].concat()).stdout;
        assert!(
            shown.contains("docs") && shown.contains("memls hook") && !shown.contains("walnut"),
            "{shown}"
        );
        project.run(&[&init[..], &["--yes"]].concat()).exits(0);
        assert!(project.read(".mcp.json").contains("walnut"));
    }
}
