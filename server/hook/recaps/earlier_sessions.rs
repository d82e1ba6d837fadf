//! Names the command that answers a prompt such as "continue where we left off" or "what did we decide?". The reply has
//! none of an earlier session's words, as the present session may send its text to another vendor's model.

use crate::hook::phrases::Words;
use crate::hook::session_marks::SessionMarks;
use crate::host::Event;
use crate::note::PublicText;
use crate::sessions::ProjectSessions;
use crate::workspace::Workspace;

const HOW_TO_CONTINUE: &str = "memls: this project has earlier sessions. If the user means one of them, `memls sessions \
    show last` sums up the latest, and `memls sessions` lists them.";
const HOW_TO_SEARCH: &str = "memls: this project has earlier sessions. If the answer may be in one of them, `memls \
    search --sessions 'WORDS'` finds what was said, and `memls sessions show ID` sums one up.";

/// In a session's first prompt, these phrases refer to an earlier session. In a later prompt they refer to the present
/// session, as after an interruption.
const CONTINUING: &[&str] = &[
    "left off",
    "leave off",
    "where were we",
    "where we were",
    "where we stopped",
    "what were we doing",
    "what were we working on",
    "what was i working on",
];
/// These phrases refer to an earlier session only if one of them is the whole of a session's first prompt.
const BARE_REQUESTS: &[&str] =
    &["continue", "please continue", "let's continue", "carry on", "resume", "keep going"];
const VERBS_OF_CONTINUING: &[&str] = &["continue", "resume", "pick up", "carry on", "finish"];
/// These phrases count only together with one of `VERBS_OF_CONTINUING`. Alone, "last session" may be about the user's
/// own program, such as its login sessions.
const EARLIER_TIMES: &[&str] = &["last session", "previous session", "last time", "yesterday", "yesterday's"];
const ASKING_WHAT_WAS_SAID: &[&str] = &[
    "did we decide",
    "did we agree",
    "did we discuss",
    "did we settle",
    "did we choose",
    "have we decided",
    "what we decided",
    "what we agreed",
    "what was decided",
    "what was agreed",
];

/// Returns the advice that the prompt calls for, if the project has a session other than the present one. Each piece
/// of advice is given once, and again only after the agent's context has been compacted.
pub fn advise(workspace: &Workspace, event: &Event) -> Option<PublicText> {
    let layout = &workspace.layout;
    if event.prompt.is_empty() || layout.settings_at(&event.cwd).is_recall_off {
        return None;
    }
    // `mark` records the key, and is true only the first time.
    let is_first_prompt = SessionMarks::in_session(&layout.environment, event).mark("first prompt");
    let words = Words::of(&event.prompt);
    let names_earlier_work = words.has_any(VERBS_OF_CONTINUING) && words.has_any(EARLIER_TIMES);
    let asks_to_continue = words.has_any(CONTINUING) || words.is_any(BARE_REQUESTS);
    let advice = if words.has_any(ASKING_WHAT_WAS_SAID) {
        HOW_TO_SEARCH
    } else if names_earlier_work || (is_first_prompt && asks_to_continue) {
        HOW_TO_CONTINUE
    } else {
        return None;
    };
    let marks = SessionMarks::in_context(&layout.environment, event);
    let is_due = marks.mark(advice) && ProjectSessions::of(layout, &event.cwd)?.exist(Some(&event.session));
    if is_due { Some(advice.into()) } else { None }
}
