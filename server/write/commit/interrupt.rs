//! Holds back Ctrl-C and a request to terminate while a change is being written, so that it can be rolled back.

use std::io;
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

struct Signals {
    /// While this is true, a signal ends the process as usual.
    is_idle: Arc<AtomicBool>,
    /// The number of the signal that arrived during a write, or 0 if none did.
    held_signal: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { is_idle: Arc::new(true.into()), held_signal: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        let registered = flag::register_conditional_default(signal, signals.is_idle.clone())
            .and_then(|_| flag::register_usize(signal, signals.held_signal.clone(), signal as usize));
        if let Err(error) = registered {
            tracing::warn!("an interrupted write will not be rolled back: {error}");
        }
    }
    signals
});

/// Runs `write`, which should call `check` between its steps and roll back if that fails. A signal that arrives during
/// the write ends the process once `write` has returned.
pub(super) fn with_signals_held_back<T>(write: impl FnOnce() -> T) -> T {
    SIGNALS.is_idle.store(false, SeqCst);
    let result = write();
    SIGNALS.is_idle.store(true, SeqCst);
    // 0 means that no signal came.
    if let Ok(signal @ 1..) = i32::try_from(SIGNALS.held_signal.load(SeqCst)) {
        // This ends the process as the signal would have. It returns only for a signal that it does not know.
        _ = low_level::emulate_default_handler(signal);
    }
    result
}

/// Fails if a signal has been held back.
pub(super) fn check() -> io::Result<()> {
    if SIGNALS.held_signal.load(SeqCst) == 0 { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
}
