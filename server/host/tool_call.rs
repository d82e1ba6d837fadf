//! What the tool of a hook's event does: it writes files, runs a shell command or reads files.
//!
//! Only the tool's input is read, which hosts send both before and after the call. What came of a command is in the
//! later payload too:
//!
//! | Host | The output | A failure |
//! |---|---|---|
//! | Claude Code | `tool_response.stdout` and `.stderr` | The event `PostToolUseFailure`, with the output in `error` |
//! | Codex | `tool_response`, a string | Not told |
//! | Gemini CLI | `tool_response.llmContent` | A line `Exit Code: 3` in that text |
//! | Copilot | `tool_result.text_result_for_llm` | That text ends in `completed with exit code 3>` |
//! | OpenCode | `tool_response.output` | `tool_response.exit` is not 0 |

use std::path::Path;

use serde_json::Value;

use super::payload::{Payload, PayloadError};
use super::{Environment, FileWrite, HOSTS, Host};
use crate::syntax::shell::{self, SimpleCommand};

pub(super) enum ToolCall {
    /// The writes have absolute paths.
    Write(Vec<FileWrite>),
    /// The commands of a script, in the order in which they run.
    Shell(Vec<SimpleCommand>),
    /// The paths as the agent gave them.
    Read(Vec<String>),
    /// The event is of some other tool, or of none.
    Other,
}

impl ToolCall {
    /// Reads the tool's input. A tool that `host` is not known to have is looked for among the other hosts' tools.
    pub fn of(
        payload: &Payload,
        host: &Host,
        environment: &Environment,
        cwd: &Path,
    ) -> Result<Self, PayloadError> {
        let name = payload.tool_name();
        let input = payload.value("tool_input");
        let reader =
            host.writing_tool(name).or_else(|| HOSTS.iter().find_map(|host| host.writing_tool(name)));
        if let Some(read) = reader {
            let writes = read(input).ok_or(PayloadError::ToolInput)?;
            Ok(Self::Write(writes.into_iter().map(|write| write.starting_from(cwd)).collect()))
        } else if HOSTS.iter().any(|host| host.shell_tools.contains(&name)) {
            Ok(Self::Shell(shell_commands(input, environment)))
        } else if HOSTS.iter().any(|host| host.read_tools.contains(&name)) {
            Ok(Self::Read(read_paths(input)))
        } else {
            Ok(Self::Other)
        }
    }
}

/// Whether the payload says that a command failed, in any of the ways of the table above.
pub(super) fn has_failed(payload: &Payload) -> bool {
    let response = payload.value("tool_response");
    let gemini_text = response["llmContent"].as_str().unwrap_or_default();
    let gemini_code = gemini_text.lines().rev().find_map(|line| line.strip_prefix("Exit Code: "));
    let copilot_text = payload.value("tool_result")["text_result_for_llm"].as_str().unwrap_or_default();
    let copilot_code =
        copilot_text.trim_end().strip_suffix('>').and_then(|text| text.rsplit_once("with exit code "));
    let written_code =
        gemini_code.or(copilot_code.map(|(_, code)| code)).and_then(|code| code.trim().parse().ok());
    let exit_code = response["exit"].as_i64().or(written_code);
    payload.event_name().eq_ignore_ascii_case("PostToolUseFailure") || exit_code.is_some_and(|code| code != 0)
}

/// Returns the commands in a shell tool's input. A folder that the input names counts as a first `cd`.
fn shell_commands(input: &Value, environment: &Environment) -> Vec<SimpleCommand> {
    let string = |key| input.get(key).and_then(Value::as_str);
    // Each host has its own key for the folder.
    let folder = ["dir_path", "workdir", "working_directory"].into_iter().find_map(string);
    let mut commands = shell::commands(string("command").unwrap_or_default(), &environment.variables);
    for command in &mut commands {
        command.folders.splice(..0, folder.map(str::to_owned));
    }
    commands
}

/// Returns the paths in a reading tool's input. Hosts differ in the key, and Gemini's `include` is a list.
pub fn read_paths(input: &Value) -> Vec<String> {
    let values = ["file_path", "filePath", "path", "include"].into_iter().filter_map(|key| input.get(key));
    let paths = values.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    paths.filter_map(Value::as_str).map(str::to_owned).collect()
}
