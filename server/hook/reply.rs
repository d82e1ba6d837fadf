//! What the hook can answer, and how each answer is written for a host.

use crate::host::{Event, Host};
use crate::note::{PublicText, public, public_types};
use crate::syntax::Slice;

/// Every reply costs the user tokens. Past 10,000 characters, Claude Code shows the model only a preview of it.
const MAX_REPLY_BYTES: usize = 6_000;

pub enum Reply {
    /// The tool is not to run, for this reason.
    StopWrite(WriteDecision, PublicText),
    /// Text for the model to read.
    Context(PublicText),
    /// The agent is to do this before it ends its turn.
    KeepGoing(PublicText),
}

/// Why a tool is not to run. The stronger objection sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WriteDecision {
    /// The write silences a check, so the user should decide.
    Ask,
    /// The write must not happen.
    Deny,
}

// A host's description holds no text of a user's, so it may be an argument of `PublicText::render`.
public_types!(Host);

impl Reply {
    /// Returns the line of JSON that the event's host understands.
    pub fn to_json(&self, event: &Event) -> PublicText {
        let host = event.host;
        match self {
            Self::StopWrite(decision, reason) => {
                let reason = clipped(reason);
                let (decision, reason) = match decision {
                    WriteDecision::Ask if host.can_ask => ("ask", reason),
                    // A host that cannot ask its user would take `ask` for a yes, so the write is denied.
                    WriteDecision::Ask => {
                        ("deny", public!("{} If that is meant, the user can make the edit.", reason))
                    }
                    WriteDecision::Deny => ("deny", reason),
                };
                PublicText::render(&(host, decision, reason), |(host, decision, reason)| {
                    format!("{}\n", (host.stop_write)(decision, reason))
                })
            }
            Self::Context(text) => {
                PublicText::render(&(host, event.name, clipped(text)), |(host, name, text)| {
                    format!("{}\n", (host.add_context)(name, text))
                })
            }
            Self::KeepGoing(reason) => PublicText::render(&(host, clipped(reason)), |(host, reason)| {
                format!("{}\n", (host.keep_going)(reason))
            }),
        }
    }
}

fn clipped(text: &PublicText) -> PublicText {
    text.map(|text| text.before(MAX_REPLY_BYTES).to_owned())
}

/// Joins the parts that are present. Returns `None` if none is.
pub fn paragraphs(parts: impl IntoIterator<Item = Option<PublicText>>) -> Option<PublicText> {
    let parts: Vec<PublicText> = parts.into_iter().flatten().collect();
    if parts.is_empty() { None } else { Some(PublicText::join(parts, "\n")) }
}
