//! Gives `memls refine` the turns of agents' own transcripts, a batch at a time. To `refine`, a turn is a user's
//! message with the replies to it. The type `Turn` is smaller: one message or action. So the code calls the run of
//! `Turn`s that makes one turn of `refine` an *exchange*. It is written like a transcript under `sessions/`:
//!
//! ```text
//! ## [2026-05-04 10:01 UTC] User
//!
//! How should we number the invoices?
//!
//! ## [2026-05-04 10:06 UTC] Assistant
//!
//! Per year, without gaps.
//! ```
//!
//! A turn's id is a hash of that text, so the form must never change. For the same reason the time is in UTC.

use std::collections::BTreeSet;

use super::inbox::Batch;
use crate::dialect::refine::{only_asks_to_refine, opens_message, turn_id};
use crate::sessions::{Event, Listed, Speaker, Turn};
use crate::syntax::{Slice, Span};

/// The most that the inbox, the file from which the agent reads a batch, may hold.
/// It is about 8,000 tokens, which every host lets its agent read at once.
const MAX_BATCH_BYTES: usize = 32_000;
/// A longer turn is cut into pieces, each with an id of its own.
const MAX_PIECE_BYTES: usize = 16_000;

/// Returns the next turns whose ids are not among `handled_ids`. The newest session comes first, as it says most about
/// the project as it is now.
pub(super) fn next_batch(sessions: &[Listed], mut handled_ids: BTreeSet<String>) -> Batch {
    let mut batch = Batch::default();
    for listed in sessions {
        let session = listed.skim();
        for exchange in session.turns.chunk_by(|_, next| !is_from_user(next)) {
            let text = as_transcript(before_refining(exchange));
            if only_asks_to_refine(&text, Span::new(0, text.len())) {
                batch.dropped += 1;
                continue;
            }
            for piece in pieces(&text) {
                let id = turn_id(&piece);
                if !handled_ids.insert(id.clone()) {
                    batch.distilled += 1;
                } else if batch.inbox.len() + piece.len() > MAX_BATCH_BYTES {
                    return Batch { has_more: true, ..batch };
                } else {
                    batch.inbox.extend([piece.trim_end(), "\n\n"]);
                    batch.pending.push(id);
                }
            }
        }
    }
    batch
}

fn is_from_user(turn: &Turn) -> bool {
    turn.message().is_some_and(|message| message.speaker == Speaker::User)
}

/// Returns the exchange without the replies that may only repeat an inbox. Those are the replies after the agent ran
/// `memls refine`, or all replies if its first such command commits an inbox that it already had.
fn before_refining(exchange: &[Turn]) -> &[Turn] {
    let runs = |turn: &Turn, command: &str| matches!(&turn.event, Event::Command { script, .. } if script.contains(command));
    match exchange.iter().enumerate().find(|(_, turn)| runs(turn, "memls refine ")) {
        Some((_, turn)) if runs(turn, "memls refine commit") => exchange.get(..1).unwrap_or_default(),
        Some((position, _)) => exchange.get(..position).unwrap_or_default(),
        None => exchange,
    }
}

fn as_transcript(exchange: &[Turn]) -> String {
    let mut text = String::new();
    for message in exchange.iter().filter_map(Turn::message) {
        let time =
            message.time.map_or("no time".to_owned(), |it| it.strftime("%Y-%m-%d %H:%M UTC").to_string());
        let speaker = if message.speaker == Speaker::User { "User" } else { "Assistant" };
        text += &format!("## [{time}] {speaker}\n\n");
        for line in message.text.lines() {
            // A line of a message that looks like a `## [time] User` heading is escaped with a backslash.
            text.extend([if opens_message(line) { "\\" } else { "" }, line, "\n"]);
        }
        text.push('\n');
    }
    text
}

/// Cuts a turn's text into pieces of about `MAX_PIECE_BYTES` at most. A piece that starts inside a message repeats that
/// message's heading.
fn pieces(turn: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut heading = "";
    let mut rest = turn.trim_end();
    while !rest.is_empty() {
        let window = rest.before(MAX_PIECE_BYTES);
        // If the rest does not fit, the cut is at the last line break, unless that leaves the piece half empty.
        let last_break =
            window.rfind('\n').filter(|at| window.len() < rest.len() && *at > MAX_PIECE_BYTES / 2);
        let piece = window.before(last_break.unwrap_or(window.len()));
        pieces.push(if opens_message(piece) {
            piece.to_owned()
        } else {
            format!("{heading} (continued)\n\n{piece}")
        });
        heading = piece.lines().rfind(|line| opens_message(line)).unwrap_or(heading);
        rest = rest.after(piece.len()).trim_start_matches('\n');
    }
    pieces
}
