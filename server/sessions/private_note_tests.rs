//! What a session repeats of a private note that it holds.

use serde_json::json;

use super::tests::{agent, bash, jsonl, outline, read, tool, user};

const NOTE: &str = "---\nname: pay\ndescription: \"Leaving for Initech\"\nprivate: true\ntype: user\n---\n\
    # Narwhal talks\nThe offer is signed and\nstarts in May. Tell nobody at Hooli.\n\n## Next steps\n\n\
    - buy insulin\n\n**Why:** The rent has doubled.\n\n---\nSalary: 95000\n\n---\n```sh\ncargo test\n```\n";
const QUOTE: &str = "Leaving for Initech, Narwhal talks: the offer is signed and starts in May, so Tell nobody at \
    Hooli\n- buy insulin\nThe rent has doubled (95000)";
const PRIVATE_WORDS: [&str; 7] = ["Initech", "Narwhal", "offer", "Hooli", "insulin", "rent", "95000"];
const ORDINARY: &str = "## Next steps\n\nSet private: true and type: user, then pay.\n```sh\ncargo test\n```";

/// Returns `NOTE` with `prefix` before each line, in which `N` stands for the line's number.
fn prefixed(prefix: &str) -> String {
    let line = |(line, number): (&str, usize)| prefix.replace('N', &number.to_string()) + line + "\n";
    NOTE.lines().zip(1..).map(line).collect()
}

/// Returns all that is shown of a session in which the agent says `answer` after the lines `start`.
fn shown(start: &str, answer: &str) -> String {
    outline(&read("claude", &(start.to_owned() + &jsonl(&[agent(answer)])))).join("\n")
}

#[test]
fn a_private_note_is_hidden_however_it_came_into_the_session() {
    let attached = json!({"type": "attachment", "attachment": {"content": {"file": {"content": NOTE}}}});
    let mut starts = vec![
        bash("cat pay.md", &format!("\u{feff}{}", NOTE.replace('\n', "\r\n"))),
        bash("cat *.md", &format!("---\nname: a\n---\nFirst\n{NOTE}")),
        bash(&format!("cat > pay.md <<'EOF'\n{NOTE}EOF"), ""),
        bash(&format!("printf '%b' '{}' > pay.md", NOTE.replace('\n', "\\n")), ""),
        bash(&format!("apply_patch <<'EOF'\n*** Add File: pay.md\n{}*** End Patch\nEOF", prefixed("+")), ""),
        tool("Write", json!({"file_path": "pay.md", "content": NOTE}), "ok"),
        tool("mcp__notes__save", json!({"note": {"text": NOTE}}), "ok"),
        tool("mcp__notes__read", json!({}), &json!({"text": NOTE}).to_string()),
        jsonl(&[attached]),
        jsonl(&[user(format!("Mind this:\n{NOTE}"))]),
    ];
    for prefix in ["     N\t", "  N→", "N. ", "N: ", "memory/pay.md:N:", "pay.md:", "+"] {
        starts.push(tool("Read", json!({"file_path": "pay.md"}), &prefixed(prefix)));
    }
    for start in starts {
        let shown = shown(&start, &format!("{QUOTE}\n{ORDINARY}"));
        assert!(PRIVATE_WORDS.iter().all(|word| !shown.contains(word)), "{start}{shown}");
        assert!(shown.ends_with(ORDINARY), "{start}{shown}");
    }
}

#[test]
fn a_sentence_is_hidden_without_the_control_characters_that_the_note_has() {
    for line in ["\x1b[31mThe offer is \x1b[1msigned\x1b[0m today.", "The offer is signed today.\0"] {
        let start = bash("cat pay.md", &format!("---\nprivate: true\n---\n# Pay\n\n{line}\n"));
        let shown = shown(&start, "It says: The offer is signed today.");
        assert!(shown.contains("It says") && !shown.contains("offer"), "{shown}");
    }
}

#[test]
fn the_flag_makes_only_a_note_private() {
    const LINE: &str = "Build the shop with Gradle";
    for output in [
        format!("{{\n  \"private\": true,\n  \"description\": \"{LINE} ---\"\n}}"),
        format!("---\nprivate: true\ndescription: {LINE}\n"),
        format!("---\nprivate: true\n---\nkind: Job\nsteps:\n  - {LINE}\n"),
        format!("# Manual\n\n```md\n---\nprivate: true\n---\n{LINE}\n```\n\n{LINE}\n"),
        format!("# Manual\n\n    ---\n    private: true\n    ---\n\n{LINE}\n"),
        format!("---\nprivate: false\n---\n{LINE}\n"),
        format!("{NOTE}---\nname: build\n---\n{LINE}\n"),
        format!("{NOTE}\n==> build.md <==\n{LINE}\n"),
    ] {
        assert!(shown(&bash("look", &output), LINE).ends_with(LINE), "{output}");
    }
    let yaml = json!({"file_path": "job.yaml", "content": format!("---\nprivate: true\n---\n- {LINE}\n")});
    assert!(shown(&tool("Write", yaml, "ok"), LINE).ends_with(LINE));
}

#[test]
fn the_first_sentence_below_a_heading_of_a_private_block_is_hidden() {
    let block = jsonl(&[user("<private>\n# Pay\nThe offer is signed. Tell nobody.\n</private>")]);
    assert_eq!(shown(&block, "So: The offer is signed"), "agent: So:");
}

#[test]
fn ordinary_lines_are_hidden_only_where_the_whole_body_is_quoted() {
    let body = "## Evidence\n\nMabel\n\nask hr\n";
    let start = bash("look", &format!("---\nprivate: true\n---\n{body}"));
    assert!(shown(&start, &format!("It says:\n{body}")).ends_with("agent: It says:"));
    assert!(shown(&start, "## Evidence\nNone").ends_with("agent: ## Evidence\nNone"));
}
