//! Reads messages before the protocol library sees them, and repairs what editors really send but the library
//! refuses: bytes that are not UTF-8, half of a surrogate pair, a URI with characters such as `[`, and parameters
//! for a method that takes none. Any other bad message gets an error, as it would end the library's server.
//!
//! A *frame* is one message as LSP sends it: a `Content-Length: 2` header, a blank line, and that many bytes of
//! JSON.

use std::io::{BufRead, Read};

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Request, Response};
use tower_lsp_server::ls_types::Uri;

use crate::syntax::escape::without_lone_surrogates;

// The error codes of JSON-RPC.
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

/// A header that claims more than this is skipped like any other rubbish.
const MAX_FRAME_BYTES: u64 = 256 * 1024 * 1024;
/// This keeps input without line breaks from filling the memory.
const MAX_LINE_BYTES: u64 = 64 * 1024;
/// What a URI may not hold, besides control characters and non-ASCII ones.
const NOT_IN_A_URI: &str = " \"<>[]\\^`{|}";

/// Reads the next message's body, skipping whatever is not a frame. Returns `None` at the end of input.
pub fn next_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length: Option<u64> = None;
    loop {
        let mut line = Vec::new();
        input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok().filter(|read| *read > 0)?;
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

/// A URI that was encoded on the way in. Replies must spell it as the client did.
pub struct RespeltUri {
    pub valid: String,
    pub original: String,
}

pub enum Repaired {
    /// A valid message, with each URI that had to be respelt.
    Message(Value, Vec<RespeltUri>),
    /// The error to send back.
    Refused(Value),
}

/// Makes a message's body acceptable to the library, or returns the error with which to answer it.
pub fn repair(body: &[u8]) -> Repaired {
    let refused = |id: Option<&Value>, code: i32, message: &str| {
        Repaired::Refused(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
    };
    let parsed = serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body))));
    let mut message = match parsed {
        Ok(Value::Object(message)) => message,
        Ok(_) => return refused(None, INVALID_REQUEST, "a message must be an object"),
        Err(_) => return refused(None, PARSE_ERROR, "the message is not JSON"),
    };
    let method = message.get("method").and_then(Value::as_str).map(str::to_owned);
    let mut respelt = Vec::new();
    // The library wants no `params` for `shutdown` and `exit`, and an object for `initialized`. Not all editors comply.
    match method.as_deref() {
        Some("shutdown" | "exit") => _ = message.remove("params"),
        Some("initialized") => _ = message.insert("params".into(), json!({})),
        _ => encode_uris(message.get_mut("params").unwrap_or(&mut Value::Null), &mut respelt),
    }
    let message = Value::Object(message);
    // A request or a notification has a method, and a response has none.
    let is_valid = if method.is_some() {
        Request::deserialize(&message).is_ok()
    } else {
        Response::deserialize(&message).is_ok()
    };
    if is_valid {
        Repaired::Message(message, respelt)
    } else {
        refused(message.get("id"), INVALID_REQUEST, "not a request, a notification or a response")
    }
}

/// Percent-encodes each invalid URI in `value`, and adds it to `respelt`.
fn encode_uris(value: &mut Value, respelt: &mut Vec<RespeltUri>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| encode_uris(item, respelt)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match (key.as_str(), &mut *value) {
                    ("uri" | "rootUri", Value::String(uri)) if uri.parse::<Uri>().is_err() => {
                        // `transport.rs` replaces `valid` with `original` in every reply. The server may build the
                        // same encoded URI by itself, and that one must stay encoded. Writing the scheme as
                        // `FILE:`, which means the same, tells the client's URI from the server's.
                        let valid = encode_uri(uri).replacen("file:", "FILE:", 1);
                        let original = std::mem::replace(uri, valid.clone());
                        respelt.push(RespeltUri { valid, original });
                    }
                    _ => encode_uris(value, respelt),
                }
            }
        }
        _ => {}
    }
}

/// Percent-encodes what a URI may not hold, and each `%` that starts no escape.
pub(super) fn encode_uri(uri: &str) -> String {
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
    fn surrogates_and_uris_are_mended() {
        let body = br#"{"jsonrpc":"2.0","method":"m","params":{"text":"\ud83d \ud83d\ude00 \\ud83d","uri":"file:///a b/100%/%C3%A9[1]"}}"#;
        let Repaired::Message(message, respelt) = repair(body) else { panic!("refused") };
        assert_eq!(
            message["params"],
            json!({"text": "\u{fffd} 😀 \\ud83d", "uri": "FILE:///a%20b/100%25/%C3%A9%5B1%5D"})
        );
        assert_eq!(respelt[0].original, "file:///a b/100%/%C3%A9[1]");
    }
}
