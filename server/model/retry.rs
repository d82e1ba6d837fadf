//! Tries a download again after a failure that may pass, such as a rate limit or a dropped connection.

use std::io::ErrorKind;
use std::time::Duration;

use ureq::http::{HeaderMap, StatusCode};

use super::ModelError;

const MAX_ATTEMPTS: u32 = 5;
/// The wait after the first failure. It doubles after each further one.
const FIRST_WAIT: Duration = Duration::from_millis(250);
/// A server that asks for a longer wait is not tried again, as the command would seem to hang.
const MAX_WAIT: Duration = Duration::from_secs(60);

/// Why one attempt failed.
pub enum AttemptError {
    Permanent(ModelError),
    /// `min_wait` is the wait that the server asked for, or zero.
    Transient {
        error: ModelError,
        min_wait: Duration,
    },
}

impl From<ModelError> for AttemptError {
    fn from(error: ModelError) -> Self {
        Self::Permanent(error)
    }
}

impl AttemptError {
    /// Classifies the `error` of a request that got no answer. It is transient only if `cause` is a dropped connection,
    /// so that a user who is offline is told at once.
    pub fn of_request(error: ModelError, cause: &ureq::Error) -> Self {
        let dropped = [ErrorKind::ConnectionReset, ErrorKind::ConnectionAborted, ErrorKind::UnexpectedEof];
        match cause {
            ureq::Error::Io(cause) if dropped.contains(&cause.kind()) => {
                Self::Transient { error, min_wait: Duration::ZERO }
            }
            _ => Self::Permanent(error),
        }
    }

    /// Classifies `error` as transient or permanent, by the server's answer.
    pub fn of_response(error: ModelError, status: StatusCode, headers: &HeaderMap) -> Self {
        let is_busy = matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
        let min_wait = requested_wait(headers).unwrap_or_default();
        if (is_busy || status.is_server_error()) && min_wait <= MAX_WAIT {
            Self::Transient { error, min_wait }
        } else {
            Self::Permanent(error)
        }
    }
}

/// Reads the seconds in `Retry-After: 30`, or in Hugging Face's `RateLimit: "resolvers";r=0;t=30`. There `r` counts the
/// requests that are left, so the wait `t` applies only with `r=0`.
fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = header("retry-after").or_else(|| Some(header("ratelimit")?.split_once(";r=0;t=")?.1))?;
    seconds.trim().parse().ok().map(Duration::from_secs)
}

/// Runs `attempt` until it succeeds, fails for good, or has run `MAX_ATTEMPTS` times.
pub fn with_retries<T>(mut attempt: impl FnMut() -> Result<T, AttemptError>) -> Result<T, ModelError> {
    let mut attempts = 0;
    let mut wait = FIRST_WAIT;
    loop {
        attempts += 1;
        match attempt() {
            Ok(value) => return Ok(value),
            Err(AttemptError::Transient { min_wait, .. }) if attempts < MAX_ATTEMPTS => {
                std::thread::sleep(wait.max(min_wait));
                wait *= 2;
            }
            Err(AttemptError::Permanent(error) | AttemptError::Transient { error, .. }) => return Err(error),
        }
    }
}
