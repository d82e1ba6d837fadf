//! The only place that prints. Colour follows the terminal and `NO_COLOR`.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};

use crate::disk::MAX_FILE_BYTES;
use crate::hook::HookError;
use crate::note::{PublicText, public};
use crate::ops;
use crate::syntax::text::without_bom;

/// Why a command did not exit 0.
#[derive(Debug, thiserror::Error)]
pub enum CliError {
    /// The output has said all that there is to say.
    #[error("there are findings")]
    Findings,
    #[error(transparent)]
    Operation(#[from] ops::Error),
    #[error(transparent)]
    Hook(#[from] HookError),
    #[error(transparent)]
    Mcp(#[from] crate::mcp::ServeError),
    #[error(transparent)]
    View(#[from] crate::view::ViewError),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    #[error("cannot read standard input: {0}")]
    Input(io::Error),
    #[error("standard input is over 64 MiB")]
    InputTooLarge,
}

pub type Exit<T = ()> = Result<T, CliError>;

/// Prints text whose parts are escaped already. A closed pipe is not an error.
pub fn print(text: &PublicText) -> Exit {
    let has_colour = text.contains('\x1b');
    let written =
        if has_colour { write_all(anstream::stdout(), text) } else { write_all(io::stdout(), text) };
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(CliError::Output(error)),
        _ => Ok(()),
    }
}

fn write_all(mut stream: impl Write, text: &PublicText) -> io::Result<()> {
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
}

/// Prints one line, which may hold a user's text.
pub fn say(line: impl Into<PublicText>) -> Exit {
    print(&public!("{}\n", line.into().escaped()))
}

/// Prints one line on standard error. If that fails, there is nowhere left to say so.
pub fn complain(line: impl Into<PublicText>) {
    _ = write_all(io::stderr(), &public!("{}\n", line.into().escaped()));
}

pub fn standard_input() -> Exit<String> {
    if io::stdin().is_terminal() {
        complain("Reading standard input; end it with Ctrl-D.");
    }
    // A hook's payload holds a file as JSON, which can be twice its size.
    let most = 2 * MAX_FILE_BYTES;
    let mut text = String::new();
    if io::stdin().lock().take(most as u64 + 1).read_to_string(&mut text).map_err(CliError::Input)? > most {
        return Err(CliError::InputTooLarge);
    }
    Ok(without_bom(&text).to_owned())
}

/// Asks the person at the terminal for a line. Returns `None` at the end of input.
pub fn ask(question: &'static str) -> Exit<Option<String>> {
    print(&question.into())?;
    let answer = io::stdin().lines().next().transpose().map_err(CliError::Input)?;
    Ok(answer.map(|line| line.trim().to_owned()))
}

/// Asks a question whose usual answer is no. Returns `None` at the end of input.
pub fn confirm(question: &'static str) -> Exit<Option<bool>> {
    Ok(ask(question)?.map(|answer| matches!(&*answer.to_lowercase(), "y" | "yes")))
}

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}
