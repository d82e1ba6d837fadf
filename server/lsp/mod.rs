//! The language server. It converts each request from LSP types, calls `ide` or `ops`, and converts the result
//! back. Only this module knows LSP types.
//!
//! | Module | Job |
//! |---|---|
//! | `transport` | Standard input and output |
//! | `frames` | Reads and repairs each incoming message |
//! | `connection` | `Server`, through which a handler reaches the session |
//! | `session` | The workspace and the open documents |
//! | `capabilities` | What the client can do, and what the server offers |
//! | `handlers` | The protocol's methods |
//! | `requests` | Completion, navigation, rename, outline and hints |
//! | `hover` | The text shown for what is under the cursor |
//! | `diagnostics` | Sends findings |
//! | `code_actions` | Offers fixes and refactorings |
//! | `commands` | Runs the `memls.*` commands |
//! | `history` | Shows and restores a note's earlier versions |
//! | `search` | Answers search requests |
//! | `source_files` | The notes that name a source file, and the code that declares a name |
//! | `progress` | Tells the editor how far slow work has got |
//! | `apply_change` | Hands a planned change to the editor |
//! | `convert` | Positions and edits, to LSP's types and back |
//! | `error` | Why a request failed |

pub mod apply_change;
mod capabilities;
mod code_actions;
mod commands;
mod connection;
mod convert;
mod diagnostics;
mod error;
mod frames;
mod handlers;
mod history;
mod hover;
mod progress;
mod requests;
mod search;
mod session;
mod source_files;
mod transport;

use std::process::ExitCode;
use std::sync::atomic::Ordering;

use tower_lsp_server::LspService;

use crate::host::Environment;

#[cfg(feature = "fuzzing")]
pub use frames::{next_frame, repair};

/// Serves on standard input and output until the client leaves.
pub fn run(environment: &Environment) -> ExitCode {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN).init();
    // A panic's own message may quote a note, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("a handler panicked at {:?}", panic.location().map(ToString::to_string))
    }));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let Ok(runtime) = runtime.inspect_err(|error| tracing::error!("{error}")) else {
        return ExitCode::FAILURE;
    };
    let (input, output, transport_state) = transport::open();
    runtime.block_on(async {
        let (service, socket) = LspService::new(|client| connection::Server::new(client, environment));
        // Requests wait until the workspace is first loaded. The limit on running handlers is high, so that waiting
        // requests cannot use it up and hold back edits.
        let serving =
            tower_lsp_server::Server::new(input, output, socket).concurrency_level(256).serve(service);
        // The library can hang after `exit`, so the process ends by itself soon after its input does.
        let abandoned = async {
            transport_state.ended.notified().await;
            tokio::time::sleep(std::time::Duration::from_secs(3)).await;
        };
        tokio::select! { () = serving => {}, () = abandoned => {} }
    });
    // LSP asks for exit code 1 if the client sends `exit` without a `shutdown` request.
    let exited_abruptly = transport_state.exited_abruptly.load(Ordering::SeqCst);
    if exited_abruptly { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
