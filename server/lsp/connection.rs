//! `Server`, which connects the client and the engine. Every handler reaches the session through one of its
//! methods, which take the engine's lock and turn a panic into an error.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};

use super::error::LspError;
use super::session::{Outgoing, Session};
use crate::engine::{self, Engine, Event, Stage};
use crate::host::Environment;
use crate::search::LiveSearcher;

/// How long a request about the whole workspace waits for the walk of a large project.
const WALK_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Server {
    pub client: Client,
    pub engine: Arc<Engine<Session>>,
    /// Empty until the first search, so that a server in which nobody searches holds no search index and no model.
    pub searcher: OnceLock<Arc<LiveSearcher>>,
}

impl Server {
    pub fn new(client: Client, environment: &Environment) -> Self {
        let (outbox, outgoing) = unbounded_channel();
        tokio::spawn(send_outgoing(client.clone(), outgoing));
        Self {
            client,
            engine: engine::start(Session::new(environment, outbox)),
            searcher: Default::default(),
        }
    }

    /// Runs `work` on the session without awaiting anything, so that edits keep their order. A panic becomes an
    /// error, and the panic hook logs it.
    pub fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> T) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| self.engine.with(work))).map_err(|_| Error::internal_error())
    }

    /// Handles a notification with `work`, and then sends `event` to the engine's background thread. Returns `None` if
    /// `work` panicked.
    pub fn notify<T>(&self, event: Event, work: impl FnOnce(&mut Session) -> T) -> Option<T> {
        let result = self.with_session(work).ok();
        self.engine.send(event);
        result
    }

    /// Answers a request about one tree. It waits until the trees of open documents are loaded, and first brings the
    /// notes up to date with the edits that the client has sent.
    pub async fn with_open_trees<T>(&self, work: impl FnOnce(&mut Session) -> T) -> Result<T> {
        self.engine.wait_for(Stage::Usable).await;
        self.with_session(|session| {
            session.live.read_edits();
            work(session)
        })
    }

    /// Answers a request that reads or changes more than one tree. It waits up to `WALK_TIMEOUT` for the whole
    /// workspace, and afterwards wakes the background thread to check what the work changed.
    pub async fn with_whole_workspace<T>(
        &self,
        work: impl FnOnce(&mut Session) -> std::result::Result<T, LspError>,
    ) -> Result<T> {
        // If the walk takes longer, the answer is from what has been read so far.
        _ = tokio::time::timeout(WALK_TIMEOUT, self.engine.wait_for(Stage::Complete)).await;
        let answer = self.with_open_trees(|session| {
            session.live.workspace.update_reach();
            work(session)
        });
        let answer = answer.await;
        self.engine.send(Event::Wake);
        Ok(answer??)
    }
}

/// Runs slow work on another thread, so that edits are read meanwhile, and turns a panic into an error.
pub async fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::internal_error())
}

/// Sends the messages that the session queues. One task sends them all, so the client gets them in order.
async fn send_outgoing(client: Client, mut outgoing: UnboundedReceiver<Outgoing>) {
    while let Some(message) = outgoing.recv().await {
        match message {
            Outgoing::Diagnostics(params) => {
                client.publish_diagnostics(params.uri, params.diagnostics, params.version).await
            }
            Outgoing::Message(level, text) => {
                client.show_message(level, format!("memls: {}", text.escaped())).await
            }
            Outgoing::Refresh(features) => {
                let client = client.clone();
                // These wait for an answer, so they get a task of their own. A client that refuses only shows its
                // old lenses and hints a while longer.
                tokio::spawn(async move {
                    if features.refreshes_lenses {
                        _ = client.code_lens_refresh().await;
                    }
                    if features.refreshes_hints {
                        _ = client.inlay_hint_refresh().await;
                    }
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_in_one_handler_is_an_error_and_the_next_is_served() {
        let (service, _socket) =
            tower_lsp_server::LspService::new(|client| Server::new(client, &Environment::default()));
        assert_eq!(
            service.inner().with_session(|_| panic!("a bug")).map(|()| 0),
            Err(Error::internal_error())
        );
        assert_eq!(service.inner().with_session(|session| session.documents.len()), Ok(0));
    }
}
