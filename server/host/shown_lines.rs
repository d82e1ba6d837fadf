//! How many lines from the top of a file a tool or a command shows the agent. Whatever is not known to show a file's
//! top counts as showing none.

use serde_json::Value;

use crate::syntax::shell::SimpleCommand;

const ALL: usize = usize::MAX;
/// What `head` shows unless it is told otherwise.
const HEAD_LINES: usize = 10;

/// Reads a reading tool's input. Hosts give a range as `offset` and `limit`, as `start_line` and `end_line`, or as a
/// `view_range` such as `[1, 40]`, in which -1 stands for the last line.
pub(super) fn by_tool(input: &Value) -> usize {
    let number = |pointers: [&str; 3]| pointers.into_iter().find_map(|it| input.pointer(it)?.as_u64());
    if number(["/offset", "/start_line", "/view_range/0"]).is_some_and(|first_line| first_line > 1) {
        return 0;
    }
    let last_line = number(["/limit", "/end_line", "/view_range/1"]);
    last_line.and_then(|line| usize::try_from(line).ok()).unwrap_or(ALL)
}

/// Reads a command such as `cat a.md`, `head -n 40 a.md` or `sed -n '1,200p' a.md`. `next` is the command after it,
/// which may take its output.
pub(super) fn by_command(command: &SimpleCommand, next: Option<&SimpleCommand>) -> usize {
    if command.output.is_some() || next.is_some_and(|next| next.is_piped) {
        return 0;
    }
    let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
    let count = match words.as_slice() {
        ["cat" | "nl", ..] | ["Get-Content", _] => return ALL,
        ["head", _] => return HEAD_LINES,
        ["head", "-n", count, ..] => Some(*count),
        ["head", count, ..] => count.strip_prefix('-'),
        ["sed", "-n", range, ..] => range.strip_prefix("1,").and_then(|rest| rest.strip_suffix('p')),
        _ => None,
    };
    count.and_then(|count| count.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::syntax::shell;

    #[test]
    fn a_tool_shows_the_top_unless_it_starts_lower() {
        for (input, expected) in [
            (json!({}), ALL),
            (json!({"offset": 0, "limit": 3}), 3),
            (json!({"offset": 20}), 0),
            (json!({"start_line": 1, "end_line": 40}), 40),
            (json!({"view_range": [1, -1]}), ALL),
            (json!({"view_range": [5, 9]}), 0),
        ] {
            assert_eq!(by_tool(&input), expected, "{input}");
        }
    }

    #[test]
    fn a_command_shows_only_what_reaches_the_agent() {
        for (script, expected) in [
            ("cat a.md && ls", ALL),
            ("head a.md", 10),
            ("head -3 a.md", 3),
            ("head -n 40 a.md", 40),
            ("sed -n '1,200p' a.md", 200),
            ("sed -n '5,200p' a.md", 0),
            ("head -c 40 a.md", 0),
            ("cat a.md | wc -l", 0),
            ("cat a.md > b.md", 0),
            ("git add a.md", 0),
        ] {
            let commands = shell::commands(script, &[]);
            assert_eq!(by_command(&commands[0], commands.get(1)), expected, "{script}");
        }
    }
}
