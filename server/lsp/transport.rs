//! Standard input and output for the protocol library. A thread reads each message and has `frames.rs` repair it.
//! If the repair percent-encodes a URI, the output puts the client's own spelling back, as the client would not
//! recognise the file otherwise. A *frame* is one message with its `Content-Length` header.

use std::io::{self, Write};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};

use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::{Notify, mpsc};

use super::frames::{Repaired, RespeltUri, next_frame, repair};

/// The state that is shared by the input thread, `Output` and the code that ends the process.
#[derive(Default)]
pub struct TransportState {
    /// Maps each repaired URI to the client's own spelling. Both are quoted as JSON strings, so that `Output` can
    /// replace one with the other in a serialised message.
    spellings: dashmap::DashMap<String, String>,
    /// Signalled once the input has ended, or the client has sent `exit`.
    pub ended: Notify,
    /// The client sent `exit` without `shutdown`.
    pub exited_abruptly: AtomicBool,
}

/// The repaired messages, as a stream of bytes for the library to read.
pub struct Input {
    frames: mpsc::UnboundedReceiver<Vec<u8>>,
    /// The message that the library is part of the way through.
    current: io::Cursor<Vec<u8>>,
}

pub struct Output {
    state: Arc<TransportState>,
}

/// Starts the thread that reads standard input.
pub fn open() -> (Input, Output, Arc<TransportState>) {
    let (sender, frames) = mpsc::unbounded_channel();
    let state = Arc::new(TransportState::default());
    let reader = state.clone();
    std::thread::spawn(move || {
        read_all(&reader, &sender);
        reader.ended.notify_one();
    });
    (Input { frames, current: io::Cursor::default() }, Output { state: state.clone() }, state)
}

/// Forwards each message until `exit` or the end of input. One that cannot be repaired is answered here.
fn read_all(state: &TransportState, sender: &mpsc::UnboundedSender<Vec<u8>>) {
    let mut input = io::stdin().lock();
    let mut is_shut_down = false;
    while let Some(body) = next_frame(&mut input) {
        match repair(&body) {
            // The `if` of this arm sends the error reply. If that fails, the client has gone.
            Repaired::Refused(reply) if write_all(&to_frame(&reply.to_string())).is_err() => return,
            Repaired::Refused(_) => {}
            Repaired::Message(message, respelt) => {
                for RespeltUri { valid, original } in respelt {
                    state.spellings.insert(Value::from(valid).to_string(), Value::from(original).to_string());
                }
                let method = message.get("method").and_then(Value::as_str);
                is_shut_down |= method == Some("shutdown");
                state.exited_abruptly.store(method == Some("exit") && !is_shut_down, Ordering::SeqCst);
                if sender.send(to_frame(&message.to_string())).is_err() || method == Some("exit") {
                    return;
                }
            }
        }
    }
}

fn to_frame(body: &str) -> Vec<u8> {
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

fn write_all(frames: &[u8]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(frames).and_then(|()| output.flush())
}

impl AsyncRead for Input {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if self.current.position() >= self.current.get_ref().len() as u64 {
            // A closed channel gives an empty buffer, which the library reads as the end of input.
            self.current = io::Cursor::new(ready!(self.frames.poll_recv(cx)).unwrap_or_default());
        }
        Pin::new(&mut self.current).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Output {
    /// The library hands over whole frames, and they are written under one lock of standard output. So an error reply
    /// from the input thread never lands in the middle of a frame.
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, frames: &[u8]) -> Poll<io::Result<usize>> {
        let spellings = &self.state.spellings;
        if spellings.is_empty() {
            return Poll::Ready(write_all(frames).map(|()| frames.len()));
        }
        let mut rest = frames;
        let bodies = std::iter::from_fn(|| next_frame(&mut rest))
            .map(|body| String::from_utf8_lossy(&body).into_owned());
        let respelt = bodies.flat_map(|body| {
            to_frame(&spellings.iter().fold(body, |body, pair| body.replace(pair.key(), pair.value())))
        });
        Poll::Ready(write_all(&respelt.collect::<Vec<u8>>()).map(|()| frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
