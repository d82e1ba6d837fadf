//! Reads a tool's argument that is a whole number. Several clients send `3` as `"3"` or `3.0`.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// For serde's `deserialize_with`. `null` and a blank string count as an argument that was not given. The error names
/// the only two arguments that are numbers, as serde does not say which it is reading.
pub fn deserialize_lenient<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    let written = match Value::deserialize(deserializer)? {
        Value::Null => return Ok(None),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) => text,
        other => other.to_string(),
    };
    let digits = written.trim().trim_end_matches(".0");
    digits.parse().map(Some).map_err(|_| D::Error::custom("`limit` and `line` take a whole number"))
}
