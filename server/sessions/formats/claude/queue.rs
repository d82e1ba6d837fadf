//! The messages that the user types while the agent is at work. Claude Code puts each in a queue:
//!
//! ```text
//! {"type":"queue-operation","operation":"enqueue","content":"and keep the old mirror"}
//! {"type":"queue-operation","operation":"remove"}
//! ```
//!
//! When the agent gets the message, the host may write it again as an ordinary line, or may not. The `remove` or
//! `dequeue` does not say which message it means. So a message is recorded when it is queued, and taken back when a
//! later line repeats it.

use std::collections::VecDeque;

use super::typed::read_users_text;
use crate::sessions::recorder::{Recorder, TurnId};
use crate::sessions::session::Speaker;

/// Only this many of the latest queued messages are compared with a later line.
const MAX_AWAITED: usize = 16;

/// The queued messages that no line has repeated yet, the earliest first.
#[derive(Default)]
pub(super) struct Queue(VecDeque<Queued>);

struct Queued {
    words: String,
    turn: TurnId,
}

impl Queue {
    pub fn read_operation(&mut self, operation: &str, text: &str, recorder: &mut Recorder) {
        let words = read_users_text(text, recorder);
        match operation {
            "enqueue" if !is_slash_command(&words) => {
                let turn = recorder.provisional_message(Speaker::User, &words);
                self.0.extend(turn.map(|turn| Queued { words, turn }));
                if self.0.len() > MAX_AWAITED {
                    self.0.pop_front();
                }
            }
            // The user has fetched the message back into the prompt, unsent.
            "popAll" => self.take_back_repeated(&words, recorder),
            _ => {}
        }
    }

    /// Takes back a message that a hook has refused, perhaps for a secret that memls cannot recognise.
    pub fn take_back_last(&mut self, recorder: &mut Recorder) {
        if let Some(queued) = self.0.pop_back() {
            recorder.take_back(queued.turn);
        }
    }

    /// Takes back each queued message that `text` has as whole lines. The host may join several into one.
    pub fn take_back_repeated(&mut self, text: &str, recorder: &mut Recorder) {
        if self.0.is_empty() {
            return;
        }
        let lines = format!("\n{text}\n");
        self.0.retain(|queued| {
            let is_repeated = lines.contains(&format!("\n{}\n", queued.words));
            if is_repeated {
                recorder.take_back(queued.turn);
            }
            !is_repeated
        });
    }
}

/// The host runs a command such as `/model` itself, and writes a line of its own for one that goes to the agent. A
/// path such as `/src/main.rs` is no command.
fn is_slash_command(words: &str) -> bool {
    let first_word = words.split_whitespace().next().unwrap_or_default();
    first_word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
}
