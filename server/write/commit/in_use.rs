//! Windows will not replace or remove a file that another program has open. A virus scanner or a search indexer opens
//! every file that was just written, but only for a moment, so memls waits for it.

use std::io;
use std::time::Duration;

const WAIT: Duration = Duration::from_millis(50);
/// With `WAIT`, this makes two seconds.
const MAX_RETRIES: u32 = 40;

/// The error codes that Windows gives for a file that is open elsewhere. Replacing one gives `ERROR_ACCESS_DENIED`.
const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_SHARING_VIOLATION: i32 = 32;

/// Runs `operation`, and runs it again for as long as its file may be in use, up to `MAX_RETRIES` times.
pub(super) fn retry_while_in_use<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let mut retries = 0;
    loop {
        match operation() {
            Err(error) if may_be_in_use(&error) && retries < MAX_RETRIES => std::thread::sleep(WAIT),
            Err(error) if may_be_in_use(&error) => {
                let message = format!("another program may have it open ({error})");
                return Err(io::Error::new(error.kind(), message));
            }
            result => return result,
        }
        retries += 1;
    }
}

fn may_be_in_use(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
}
