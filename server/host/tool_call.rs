//! What the tool of a hook's event does: it writes files, runs a shell command, reads files or starts a subagent.
//!
//! Only the tool's input is read, which hosts send both before and after the call. `outcome.rs` reads the result.

use std::path::Path;

use serde_json::{Map, Value};

use super::payload::{Payload, PayloadError};
use super::{Environment, FileWrite, HOSTS, Host, shown_lines};
use crate::syntax::shell::{self, SimpleCommand};

pub(super) enum ToolCall {
    /// The writes have absolute paths.
    Write(Vec<FileWrite>),
    /// The commands of a script, in the order in which they run.
    Shell(Vec<SimpleCommand>),
    Read(ToolRead),
    Delegate(Task),
    /// The event is of some other tool, or of none.
    Other,
}

/// What a reading tool was asked for.
#[derive(Debug, Default)]
pub struct ToolRead {
    /// The paths as the agent gave them.
    pub paths: Vec<String>,
    /// How many lines from the top of each file the tool shows.
    pub shown_lines: usize,
}

/// What an agent asks a subagent to do.
#[derive(Debug)]
pub struct Task {
    /// The tool's whole input, whose `prompt` is the task's text.
    pub input: Map<String, Value>,
    /// The name of the subagent's definition. It is empty if the agent leaves the choice to the host.
    pub subagent_name: String,
}

impl ToolCall {
    /// Reads the tool's input. A tool that writes, reads or runs commands is recognised by any host's name for it.
    /// A tool that starts a subagent must be `host`'s own, as only Claude Code's form of that call is supported.
    pub fn of(
        payload: &Payload,
        host: &Host,
        environment: &Environment,
        cwd: &Path,
    ) -> Result<Self, PayloadError> {
        let name = payload.tool_name();
        let input = payload.value("tool_input");
        // For a tool that writes files, this is the function that finds the writes in its input.
        let parser =
            host.writing_tool(name).or_else(|| HOSTS.iter().find_map(|host| host.writing_tool(name)));
        if let Some(parse_writes) = parser {
            let writes = parse_writes(input).ok_or(PayloadError::ToolInput)?;
            Ok(Self::Write(writes.into_iter().map(|write| write.starting_from(cwd)).collect()))
        } else if HOSTS.iter().any(|host| host.shell_tools.contains(&name)) {
            Ok(Self::Shell(shell_commands(input, environment)))
        } else if HOSTS.iter().any(|host| host.read_tools.contains(&name)) {
            Ok(Self::Read(ToolRead { paths: read_paths(input), shown_lines: shown_lines::by_tool(input) }))
        } else if host.subagent_tools.contains(&name) {
            Ok(Self::Delegate(Task {
                input: input.as_object().ok_or(PayloadError::ToolInput)?.clone(),
                subagent_name: input["subagent_type"].as_str().unwrap_or_default().to_owned(),
            }))
        } else {
            Ok(Self::Other)
        }
    }
}

/// Returns the commands in a shell tool's input. If the input names a working folder, each command gets it as
/// the first of its `folders`, as if the script began with a `cd`.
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
