//! `memls view`.

use std::path::PathBuf;

use super::console::{Exit, complain, say};
use crate::host::Environment;
use crate::ops::live_memory::HomeScope;
use crate::view::{Options, Server};

pub fn run(
    environment: &Environment,
    folder: Option<PathBuf>,
    port: Option<u16>,
    opens_browser: bool,
    home: bool,
    all_projects: bool,
) -> Exit {
    let home_scope = match (all_projects, home) {
        (true, _) => HomeScope::AllProjects,
        (false, true) => HomeScope::Home,
        (false, false) => HomeScope::Project,
    };
    let server = Server::bind(environment, &Options { folder, port: port.unwrap_or(0), home_scope })?;
    say(server.address())?;
    if opens_browser && server.open_browser().is_err() {
        complain("No browser could be started, so open that address yourself.");
    }
    complain("The address holds your key: keep it to yourself. Ctrl-C stops the server.");
    Ok(server.serve()?)
}
