//! Standard input, output and error. Every command prints through here, and only `PublicText`. Colour follows the
//! terminal and `NO_COLOR`.

use std::io::{self, BufRead, BufReader, ErrorKind, IsTerminal, Read, Write};

use serde::de::IgnoredAny;

use crate::disk::MAX_FILE_BYTES;
use crate::hook::HookError;
use crate::note::{PublicText, public};
use crate::ops;
use crate::syntax::text::without_bom;

/// A hook's payload holds a file as JSON, which can be twice its size.
const MAX_INPUT_BYTES: usize = 2 * MAX_FILE_BYTES;

/// Why a command did not exit 0.
#[derive(Debug, thiserror::Error)]
pub enum CliError {
    /// The command exits 1, and has already printed why.
    #[error("there are findings")]
    AlreadyReported,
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

pub type CliResult<T = ()> = Result<T, CliError>;

/// Prints text whose parts are escaped already. A closed pipe is not an error.
pub fn print(text: &PublicText) -> CliResult {
    // `anstream` strips the colour codes where they are not wanted. Text without any need not pass through it.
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
pub fn print_line(line: impl Into<PublicText>) -> CliResult {
    print(&public!("{}\n", line.into().escaped()))
}

/// Prints one line on standard error. If that fails, there is nowhere left to say so.
pub fn eprint_line(line: impl Into<PublicText>) {
    _ = write_all(io::stderr(), &public!("{}\n", line.into().escaped()));
}

/// Reads all of standard input.
pub fn standard_input() -> CliResult<String> {
    if io::stdin().is_terminal() {
        eprint_line("Reading standard input; end it with Ctrl-D.");
    }
    let mut text = String::new();
    if io::stdin()
        .lock()
        .take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_string(&mut text)
        .map_err(CliError::Input)?
        > MAX_INPUT_BYTES
    {
        return Err(CliError::InputTooLarge);
    }
    Ok(without_bom(&text).to_owned())
}

/// Reads standard input up to the end of its first JSON object, as a host may leave the input open after that. What
/// comes before the object is dropped, such as the byte order marks that PowerShell adds. Broken or missing JSON is not
/// an error here: the result then fails to parse in the caller.
pub fn json_object_input() -> CliResult<String> {
    if io::stdin().is_terminal() {
        eprint_line("Reading a JSON object from standard input.");
    }
    let mut input = io::stdin().lock().take(MAX_INPUT_BYTES as u64);
    input.skip_until(b'{').map_err(CliError::Input)?;
    let mut recording = RecordingReader { source: b"{".chain(&mut input), bytes: Vec::new() };
    let mut values =
        serde_json::Deserializer::from_reader(BufReader::new(&mut recording)).into_iter::<IgnoredAny>();
    let is_whole = matches!(values.next(), Some(Ok(_)));
    let length = values.byte_offset();
    let mut bytes = recording.bytes;
    if !is_whole && input.limit() == 0 {
        return Err(CliError::InputTooLarge);
    }
    bytes.truncate(length);
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A reader that keeps a copy of all that is read through it.
struct RecordingReader<R> {
    source: R,
    bytes: Vec<u8>,
}

impl<R: Read> Read for RecordingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.bytes.extend_from_slice(buffer.get(..count).unwrap_or_default());
        Ok(count)
    }
}

/// Asks the person at the terminal for a line. Returns `None` at the end of input.
pub fn ask(question: &'static str) -> CliResult<Option<String>> {
    print(&question.into())?;
    let answer = io::stdin().lines().next().transpose().map_err(CliError::Input)?;
    Ok(answer.map(|line| line.trim().to_owned()))
}

#[derive(PartialEq)]
pub enum Confirmation {
    Yes,
    No,
    /// The input ended before a line was typed.
    NoAnswer,
}

/// Asks a question whose usual answer is no.
pub fn confirm(question: &'static str) -> CliResult<Confirmation> {
    Ok(match ask(question)?.map(|answer| answer.to_lowercase()).as_deref() {
        Some("y" | "yes") => Confirmation::Yes,
        Some(_) => Confirmation::No,
        None => Confirmation::NoAnswer,
    })
}

/// Whether a person can both see a question and answer it.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Prints an operation's warnings on standard error.
pub fn print_warnings(warnings: &[ops::Warning]) {
    warnings.iter().for_each(|warning| eprint_line(public!("{}", warning)));
}

/// Exits 1 without a further message if `has_failed`.
pub fn fail_if(has_failed: bool) -> CliResult {
    if has_failed { Err(CliError::AlreadyReported) } else { Ok(()) }
}
