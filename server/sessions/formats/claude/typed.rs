//! Tells what the user typed from what Claude Code writes in the user's name.

use crate::host::claude::HOST;
use crate::host::without_host_text;
use crate::sessions::recorder::Recorder;

/// How the message starts that the host writes in place of a prompt which a hook has refused.
pub(super) const PROMPT_REFUSED_START: &str = "Operation stopped by hook:";

/// Claude Code writes some messages itself, with the type `user`, and each starts with one of these. They are notices,
/// hooks' replies, and the input and output of commands that it runs without the model, such as `/clear` or `! ls`.
const INJECTED_STARTS: [&str; 11] = [
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    PROMPT_REFUSED_START,
    "Stop hook feedback:",
    "The user wants to clarify these questions.",
    "<user-prompt-submit-hook>",
    "<command-name>",
    "<local-command-",
    "<bash-",
    "<agent-notification>",
    "This session is being continued from a previous conversation",
];

/// The host closes a `<task-notification>` and then adds a line that starts with one of these.
const NOTIFICATION_TRAILERS: [&str; 2] =
    ["Full transcript available at: ", "Read the output file to retrieve the result: "];

/// Returns the `users_words` of a text block, and lets the recorder learn the secrets in the rest.
pub(super) fn read_users_text(text: &str, recorder: &mut Recorder) -> String {
    let words = users_words(text);
    recorder.learn_secrets_left_out(text, &words);
    words
}

/// Returns the part of a user's text block that the user typed.
pub(super) fn users_words(text: &str) -> String {
    let is_notification = text.contains("</task-notification>");
    let mut text = without_host_text(text, &HOST);
    if is_notification {
        let is_trailer = |line: &str| NOTIFICATION_TRAILERS.iter().any(|start| line.starts_with(start));
        text = text.split_inclusive('\n').filter(|line| !is_trailer(line)).collect();
    }
    let text = text.trim();
    if INJECTED_STARTS.iter().any(|start| text.starts_with(start)) {
        return String::new();
    }
    // `/review the pool` is written as `<command-message>review</command-message><command-name>/review</command-name>`
    // and `<command-args>the pool</command-args>`.
    if text.starts_with("<command-message>") {
        return format!("{} {}", element(text, "command-name"), element(text, "command-args"));
    }
    text.to_owned()
}

/// Returns what stands between `<tag>` and `</tag>`, or nothing.
fn element<'a>(text: &'a str, tag: &str) -> &'a str {
    let rest = text.split_once(&format!("<{tag}>")).map_or("", |(_, rest)| rest);
    rest.rsplit_once(&format!("</{tag}>")).map_or(rest, |(inner, _)| inner)
}
