//! Reads and repairs messages before the protocol library sees them. It would end the server on one
//! bad frame, and silently drop a notification with an odd URI or position.

use std::io::{BufRead, Read};

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Request, Response};

use crate::syntax::escape::without_lone_surrogates;

const MAX_FRAME_BYTES: u64 = 256 * 1024 * 1024;
/// What a URI may not hold, besides control characters and non-ASCII ones.
const NOT_IN_A_URI: &str = " \"<>[]\\^`{|}";

/// Reads the next message's body, skipping whatever is not a frame. Returns `None` at the end of input.
pub fn next_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length: Option<u64> = None;
    loop {
        let mut line = Vec::new();
        input.by_ref().take(64 * 1024).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a frame with a wrong length, the next header starts in the middle of a line.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok().filter(|length| *length <= MAX_FRAME_BYTES);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            return input.take(length).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}

pub enum Repaired {
    /// A valid message, with each URI that had to be respelt and how the client spelt it.
    Message(Value, Vec<(String, String)>),
    /// The error to send back.
    Refused(Value),
}

pub fn repair(body: &[u8]) -> Repaired {
    let refused = |id: Option<&Value>, code: i32, message: &str| {
        Repaired::Refused(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
    };
    let parsed = serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body))));
    let mut message = match parsed {
        Ok(Value::Object(message)) => message,
        Ok(_) => return refused(None, -32600, "a message must be an object"),
        Err(_) => return refused(None, -32700, "the message is not JSON"),
    };
    message.insert("jsonrpc".into(), "2.0".into());
    let method = message.get("method").and_then(Value::as_str).map(str::to_owned);
    let mut respelt = Vec::new();
    match method.as_deref() {
        Some("shutdown" | "exit") => _ = message.remove("params"),
        Some("initialized") => _ = message.insert("params".into(), json!({})),
        Some(method) if method.starts_with("$/") && message.contains_key("id") => {
            return refused(message.get("id"), -32601, "no such method");
        }
        _ => mend(message.get_mut("params").unwrap_or(&mut Value::Null), &mut respelt),
    }
    let message = Value::Object(message);
    let is_valid = if method.is_some() {
        Request::deserialize(&message).is_ok()
    } else {
        Response::deserialize(&message).is_ok()
    };
    if is_valid {
        Repaired::Message(message, respelt)
    } else {
        refused(message.get("id"), -32600, "not a request, a notification or a response")
    }
}

/// Clamps positions and encodes URIs throughout `value`.
fn mend(value: &mut Value, respelt: &mut Vec<(String, String)>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mend(item, respelt)),
        Value::Object(entries) => {
            for (key, value) in entries {
                match (key.as_str(), &mut *value) {
                    ("line" | "character", Value::Number(number)) => {
                        *value =
                            (number.as_f64().unwrap_or(0.0).clamp(0.0, f64::from(i32::MAX)) as u32).into()
                    }
                    ("uri" | "rootUri", Value::String(uri))
                        if uri.parse::<tower_lsp_server::ls_types::Uri>().is_err() =>
                    {
                        // The capitals tell it from the same URI made by the server, which is not respelt.
                        let valid = encode_uri(uri).replacen("file:", "FILE:", 1);
                        respelt.push((valid.clone(), std::mem::replace(uri, valid)));
                    }
                    _ => mend(value, respelt),
                }
            }
        }
        _ => {}
    }
}

/// Percent-encodes what a URI may not hold, and each `%` that starts no escape.
fn encode_uri(uri: &str) -> String {
    let starts_escape = |at: usize| {
        uri.get(at + 1..at + 3).is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))
    };
    let bytes = uri.bytes().enumerate().map(|(at, byte)| {
        let is_allowed = byte.is_ascii_graphic()
            && !NOT_IN_A_URI.contains(char::from(byte))
            && (byte != b'%' || starts_escape(at));
        if is_allowed { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    });
    bytes.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_finds_its_way_back_after_rubbish() {
        let mut input =
            &b"junk\r\n\r\nContent-Length: x\r\n\r\n{}content-length: 2\r\nContent-Type: a\r\n\r\n[]"[..];
        assert_eq!(next_frame(&mut input), Some(b"[]".to_vec()));
        assert_eq!(next_frame(&mut input), None);
    }

    #[test]
    fn surrogates_positions_and_uris_are_mended() {
        let body = br#"{"method":"m","params":{"text":"\ud83d \ud83d\ude00 \\ud83d","line":-1,"uri":"file:///a b/100%/%C3%A9[1]"}}"#;
        let Repaired::Message(message, respelt) = repair(body) else { panic!("refused") };
        assert_eq!(
            message["params"],
            json!({"text": "\u{fffd} 😀 \\ud83d", "line": 0, "uri": "FILE:///a%20b/100%25/%C3%A9%5B1%5D"})
        );
        assert_eq!(respelt[0].1, "file:///a b/100%/%C3%A9[1]");
    }
}
