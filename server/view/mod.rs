//! `memls view`: the viewer, a web site on localhost that shows a project's memory. `routes` lists its pages, and
//! each page has a file in `pages/` and a template in `templates/`. Only this folder knows HTTP and HTML.
//!
//! - `guard`: lets only the user's own browser in.
//! - `app`: the state that requests share.
//! - `page`: the request, the frame around a page, and the error page.
//! - `assets`: the style sheet, the scripts and the icon.
//! - `urls`: the addresses of pages.
//! - `markdown`: a note's text as safe HTML.
//! - `diff`: a diff's lines.
//! - `latest`: values that are too slow to compute for each request.
//! - `live_sessions`: keeps the pages about sessions current.
//! - `outcome`: what recent actions did.
//! - `events`: tells an open page to reload.

mod app;
mod assets;
mod diff;
mod events;
mod guard;
mod latest;
mod live_sessions;
mod markdown;
mod outcome;
mod page;
mod pages;
mod routes;
mod urls;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;

use crate::host::Environment;
use crate::note::{PublicText, public};
use crate::ops::{
    self,
    live_memory::{HomeScope, LiveMemory},
};
use app::App;
use guard::Guard;

pub struct Options {
    /// A folder of the project to show. `None` means the working folder.
    pub folder: Option<PathBuf>,
    /// 0 takes any free port.
    pub port: u16,
    /// How much of the memory in the home folder is shown too.
    pub home_scope: HomeScope,
}

#[derive(Debug, thiserror::Error)]
pub enum ViewError {
    #[error(transparent)]
    Operation(#[from] ops::Error),
    #[error("cannot listen on port {port}: {error}. Leave out --port to take a free one")]
    Port { port: u16, error: std::io::Error },
    #[error("the server failed: {0}")]
    Server(#[from] std::io::Error),
    #[error("the system gives no random numbers, so the viewer could not be kept private")]
    NoRandomness,
}

/// A server that has its port, but answers no request until `serve` is called.
pub struct Server {
    listener: TcpListener,
    guard: Arc<Guard>,
    app: Arc<App>,
}

impl Server {
    pub fn bind(environment: &Environment, options: &Options) -> Result<Self, ViewError> {
        let memory = LiveMemory::start(environment, options.folder.as_deref(), options.home_scope)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port))
            .map_err(|error| ViewError::Port { port: options.port, error })?;
        let guard = Guard::new(listener.local_addr()?.port()).ok_or(ViewError::NoRandomness)?;
        let app = Arc::new(App::new(memory, guard.root().to_owned()));
        Ok(Self { listener, guard: Arc::new(guard), app })
    }

    /// Returns the URL to open, which includes the secret key.
    pub fn address(&self) -> PublicText {
        public!("{}", self.guard.address())
    }

    pub fn open_browser(&self) -> std::io::Result<()> {
        // The browser gets the address on its command line, which the machine's other users can read. So this address
        // has a key that works only once.
        open::that_detached(self.guard.single_use_address().to_string())
    }

    /// Serves until the process is ended.
    pub fn serve(self) -> Result<(), ViewError> {
        // A panic's message may quote a note, so it is not printed. The browser still gets an error page.
        std::panic::set_hook(Box::new(|_| {}));
        let routes = Router::new()
            // Every page lies below a random path, which the guard chooses.
            .nest(&format!("{}/", self.guard.root()), routes::pages())
            .layer(axum::middleware::from_fn_with_state(self.guard, guard::admit))
            .with_state(self.app);
        self.listener.set_nonblocking(true)?;
        // Each thread gets a heap of its own from the allocator, so few threads keep the use of RAM low.
        let runtime =
            tokio::runtime::Builder::new_current_thread().max_blocking_threads(3).enable_all().build()?;
        Ok(runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await
        })?)
    }
}
