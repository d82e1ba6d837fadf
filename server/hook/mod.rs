//! The agent hook: a host's payload in, its reply out.
//!
//! It never replies `allow`, which would skip the user's own permission prompt. When all is well it says nothing.

mod after_write;
mod before_write;
mod departures;
mod dropped;
mod earlier;
mod known_errors;
mod linked_paths;
mod loss;
mod notices;
mod recall;
mod respond;
pub mod session_marks;
mod session_start;
mod sessions;
mod stop;
mod stranded;
mod watch;

use crate::host::{Environment, Event, Host, PayloadError};
use crate::note::{PublicText, public, public_types};
use crate::syntax::Slice;
use respond::{Reply, WriteDecision};

/// Hosts cut a reply at 10,000 characters, and every one is paid for.
const MAX_REPLY_LEN: usize = 6_000;

public_types!(Host);

/// Returns the reply as a line of JSON, if there is one, and warnings for standard error.
pub fn respond(
    environment: &Environment,
    payload: &str,
) -> Result<(Option<PublicText>, Vec<PublicText>), PayloadError> {
    let mut event = Event::read(payload, &environment.cwd)?;
    let (reply, warnings) = respond::respond(environment, &mut event);
    Ok((reply.map(|reply| as_json(&event, reply)), warnings))
}

fn as_json(event: &Event, reply: Reply) -> PublicText {
    let clipped = |text: PublicText| text.map(|text| text.before(MAX_REPLY_LEN).to_owned());
    match reply {
        Reply::StopWrite(decision, reason) => {
            let (decision, reason) = match (decision, clipped(reason)) {
                (WriteDecision::Ask, reason) if event.host.can_ask => ("ask", reason),
                // Such a host would take `ask` for a yes.
                (WriteDecision::Ask, reason) => {
                    ("deny", public!("{} If that is meant, the user can make the edit.", reason))
                }
                (WriteDecision::Deny, reason) => ("deny", reason),
            };
            PublicText::render(&(event.host, decision, reason), |(host, decision, reason)| {
                format!("{}\n", (host.stop_write)(decision, reason))
            })
        }
        Reply::Context(text) => {
            PublicText::render(&(event.host, event.name, clipped(text)), |(host, name, text)| {
                format!("{}\n", (host.add_context)(name, text))
            })
        }
        Reply::KeepGoing(reason) => PublicText::render(&(event.host, clipped(reason)), |(host, reason)| {
            format!("{}\n", (host.keep_going)(reason))
        }),
    }
}
