//! Reads what came of a shell command from the payload that follows it.
//!
//! | Host | How the payload shows a failure | Where the command's output is |
//! |---|---|---|
//! | Claude Code | The event `PostToolUseFailure` | `error` |
//! | Codex | It does not show one | |
//! | Gemini CLI | A line `Exit Code: 3` in the output | `tool_response.llmContent` |
//! | Copilot | The output ends in `with exit code 3>`, or `PostToolUseFailure` | `tool_result.text_result_for_llm` |
//! | Cursor | `exitCode` is not 0 in `tool_output`, a string of JSON | `stdout` and `stderr` there |
//! | OpenCode | `tool_response.exit` is not 0 | `tool_response.output` |

use serde::Deserialize;
use serde_json::Value;

use super::payload::Payload;
use crate::syntax::text::without_middle;

/// The bytes that are kept of each end of a long output. The errors in between mostly follow from the first.
const KEPT_AT_EACH_END: usize = 16_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CursorResult {
    exit_code: Option<i64>,
    stdout: String,
    stderr: String,
}

/// Returns both ends of the output, if the payload says that a command failed.
pub(super) fn failure_output(payload: &Payload) -> Option<String> {
    let response = payload.value("tool_response");
    let gemini_text = text(&response["llmContent"]);
    let copilot_text = text(&payload.value("tool_result")["text_result_for_llm"]);
    let cursor_result: CursorResult = serde_json::from_str(payload.text("tool_output")).unwrap_or_default();

    let gemini_code = gemini_text.lines().rev().find_map(|line| line.strip_prefix("Exit Code: "));
    let copilot_code =
        copilot_text.trim_end().strip_suffix('>').and_then(|text| text.rsplit_once("with exit code "));
    let code_in_output =
        gemini_code.or(copilot_code.map(|(_, code)| code)).and_then(|code| code.trim().parse().ok());
    let exit_code = response["exit"].as_i64().or(cursor_result.exit_code).or(code_in_output);
    let is_failure_event = payload.event_name().eq_ignore_ascii_case("PostToolUseFailure");
    if !is_failure_event && exit_code.is_none_or(|code| code == 0) {
        return None;
    }
    // Each host fills only its own fields, and the others are empty.
    let outputs = [
        payload.text("error"),
        gemini_text,
        copilot_text,
        &cursor_result.stdout,
        &cursor_result.stderr,
        text(&response["output"]),
    ];
    Some(outputs.map(|output| without_middle(output, KEPT_AT_EACH_END)).join("\n"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
