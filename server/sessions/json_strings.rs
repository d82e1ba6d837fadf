//! Finds the texts in JSON whose shape is not known, such as the input or the answer of an MCP server's tool.

use serde_json::Value;

/// Returns every string in `json`, at any depth. The keys of objects are left out.
pub(super) fn strings_in(json: &Value) -> Vec<&str> {
    match json {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(members) => members.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
