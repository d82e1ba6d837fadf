//! `memls mcp`: the Model Context Protocol server, through which an agent searches, reads and saves memory.
//! `tools.rs` declares the tools, `calls.rs` carries them out, `number.rs` reads their numeric arguments, and
//! `replies.rs` words their results. Only this folder knows MCP's types.

mod calls;
mod number;
mod replies;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::disk::Disk;
use crate::host::Environment;
use crate::ops::{
    self,
    live_memory::{HomeScope, LiveMemory},
};
use crate::vcs;
use calls::Memory;

/// What the client tells its model about this server.
const INSTRUCTIONS: &str = "This project's memory: lessons and decisions from earlier sessions. \
    Search it before you start a task, and save what a later session should know.";

/// Why the server could not start, or stopped before its input ended.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Operation(#[from] ops::Error),
    #[error("cannot start the server: {0}")]
    Runtime(#[from] std::io::Error),
    #[error("the client did not start an MCP session")]
    Handshake,
    #[error("an internal error stopped the server")]
    Internal,
}

struct Server {
    /// The lock is fair, so calls that arrive together run in order, and each sees what the last one wrote.
    memory: Arc<tokio::sync::Mutex<Memory>>,
}

/// Serves the project that `folder` is in, on standard input and output, until the input ends.
pub fn run(environment: &Environment, folder: Option<&Path>) -> Result<(), ServeError> {
    // A panic's own message may quote a note, so it is not printed. The client hears of the failure in the reply.
    std::panic::set_hook(Box::new(|_| {}));
    // A client that does not fill in `${workspaceFolder}` passes it on as it is written. That counts as no folder.
    let folder = folder.filter(|folder| !folder.to_string_lossy().starts_with("${"));
    let session_folder = session_folder(environment);
    let folder = folder.or(session_folder.as_deref());
    // `Loaded` adds the home memory that an agent loads in this project.
    let server = Server {
        memory: Arc::new(Memory::new(LiveMemory::start(environment, folder, HomeScope::Loaded)?).into()),
    };
    // Dropping the runtime waits for a call that is under way, so no write is left half done.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(async {
        match server.serve((tokio::io::stdin(), tokio::io::stdout())).await {
            Ok(session) => session.waiting().await.map(drop).map_err(|_| ServeError::Internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(_) => Err(ServeError::Handshake),
        }
    })
}

/// Returns the folder that the client's session began in, if the client has started the server somewhere else. Another
/// worktree of the same repository has its own copy of the memory, so a server that starts in one stays there.
fn session_folder(environment: &Environment) -> Option<PathBuf> {
    let disk = Disk::default();
    let start = environment.session_start_folder().filter(|folder| disk.is_folder(folder))?;
    let repository = |folder: &Path| Some(vcs::main_checkout(&disk, vcs::checkout_of(&disk, folder)?));
    let here = repository(&environment.cwd);
    if here.is_some() && here == repository(&start) { None } else { Some(start) }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("memls", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::TOOLS.iter().map(tools::Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::TOOLS.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params("there is no such tool", None));
        };
        let mut memory = self.memory.clone().lock_owned().await;
        // The first call waits for memory to be read, and the client may cancel it meanwhile (`ct` is the
        // cancellation token).
        memory.live.ready().await;
        if context.ct.is_cancelled() {
            return Err(ErrorData::invalid_request("the call was cancelled", None));
        }
        // The client's name helps to choose the folder for a new note.
        memory.client_name = context.client_info().map(|client| client.name).unwrap_or_default();
        let arguments = request.arguments.unwrap_or_default().into();
        // The notices tell of mistakes in the settings, and of paths that were skipped. They follow the reply.
        let call = move || ((tool.call)(&memory, arguments), memory.new_notices());
        let outcome = tokio::task::spawn_blocking(call).await;
        let (reply, notices) = outcome.map_err(|_| ErrorData::internal_error("an internal error", None))?;
        // A refusal is sent as a result, not as a protocol error, so that the model reads it and can try again.
        let mut result = match reply {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(&*text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(&*replies::error(&error))]),
        };
        result.content.extend(notices.iter().map(|notice| ContentBlock::text(&*notice.escaped())));
        Ok(result.into())
    }
}
