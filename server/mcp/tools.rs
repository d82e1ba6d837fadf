//! The tools as a client sees them. Every word here is in the model's context for a whole session.

use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use super::calls::{self, Memory, Reply};
use crate::note::MEMORY_TYPES;

/// One MCP tool: what the client is told of it, and the function that carries it out.
pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    /// The schema of each argument, by name.
    arguments: fn() -> Value,
    /// The names of the arguments that must be given.
    required: &'static [&'static str],
    effect: Effect,
    pub call: fn(&Memory, Value) -> Reply,
}

/// What a tool does to memory. A client may go by that in asking the user for permission.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    /// It can replace text, or take a note out of use. MCP calls all but pure additions destructive.
    Writes,
}

pub static TOOLS: [Tool; 6] = [
    Tool {
        name: "search_memory",
        description: "Find the notes in this project's memory that bear on a question or task. Best first.",
        arguments: || {
            json!({
                "query": string_schema("A question, or words such as a file name or an error"),
                "limit": {"type": "integer", "minimum": 1, "maximum": calls::MAX_HITS},
                "sessions": {"type": "boolean", "description": "Search what was said in past sessions instead"},
            })
        },
        required: &["query"],
        effect: Effect::Reads,
        call: calls::search,
    },
    Tool {
        name: "read_memory",
        description: "Read one note, and learn whether it still holds.",
        arguments: || {
            json!({
                "path": string_schema(PATH_DESCRIPTION),
                "line": {"type": "integer", "minimum": 1, "description": "The line to start at"},
            })
        },
        required: &["path"],
        effect: Effect::Reads,
        call: calls::read,
    },
    Tool {
        name: "save_memory",
        description: "Save a lesson or decision as a new note. Search first, as it may be there already. \
            Secrets are refused. If the user forbids a command, end that line of the body with \
            `<!-- memls-never: COMMAND -->`, and it will be refused.",
        arguments: || {
            json!({
                "name": string_schema("A few words; the file is named after them"),
                "description": string_schema("One line, by which a later session finds the note"),
                "type": {"type": "string", "enum": MEMORY_TYPES},
                "body": string_schema("Markdown without front matter: the fact, why, and when it applies"),
                "supersedes": string_schema("The path of a note that this one replaces"),
            })
        },
        required: &["name", "description", "type", "body"],
        effect: Effect::Writes,
        call: calls::save,
    },
    Tool {
        name: "edit_memory",
        description: "Correct or extend a note, by replacing a piece of its text.",
        arguments: || {
            json!({
                "path": string_schema(PATH_DESCRIPTION),
                "old": string_schema("Exact text that the note has once"),
                "new": string_schema("What replaces it; to add text, repeat `old` in it"),
            })
        },
        required: &["path", "old", "new"],
        effect: Effect::Writes,
        call: calls::edit,
    },
    Tool {
        name: "retire_memory",
        description: "Move a note that no longer holds to the archive. Its text is kept.",
        arguments: || json!({"path": string_schema(PATH_DESCRIPTION), "reason": string_schema("Why it no longer holds")}),
        required: &["path", "reason"],
        effect: Effect::Writes,
        call: calls::retire,
    },
    Tool {
        name: "check_memory",
        description: "List the errors and warnings in memory, such as broken links and secrets.",
        arguments: || json!({}),
        required: &[],
        effect: Effect::Reads,
        call: calls::check,
    },
];

const PATH_DESCRIPTION: &str = "As search_memory gives it";

/// Returns the JSON schema of an argument that is a string.
fn string_schema(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

impl Tool {
    /// Returns the tool as MCP's `tools/list` gives it.
    pub fn describe(&self) -> rmcp::model::Tool {
        let schema = JsonObject::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), (self.arguments)()),
            ("required".into(), json!(self.required)),
        ]);
        let writes = self.effect == Effect::Writes;
        // An "open world" tool is one that reaches outside systems, such as the web. None of these does.
        let hints = ToolAnnotations::new().read_only(!writes).destructive(writes).open_world(false);
        rmcp::model::Tool::new(self.name, self.description, schema).with_annotations(hints)
    }
}
